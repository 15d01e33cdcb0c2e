//! A variable index into a vector that no register file holds. The vector goes through scratch memory,
//! where a chain of inserts leaves it, instead of costing a compare and a choice for each lane.

use super::memory::Place;
use super::{Inst, Lowerer, Pair};
use crate::Result;
use crate::abi::StackSlot;
use crate::scalar::{BlockId, Op, Space, Value};
use crate::types::Type;
use texelc_ir::{self as ir, Intrinsic};
use texelc_isa::Opcode::{v_lshlrev_b32, v_min_u32};

/// More words than these are spilled in any case.
const MOST_IN_REGISTERS: usize = 256;

#[derive(Default)]
pub(super) struct Indexed {
    /// Whether lanes that are not active run anywhere. They would miss the stores.
    runs_inactive_lanes: Option<bool>,
    slot: Option<Value>,
    /// The vector that the slot holds, while the block lasts.
    held: Option<(ir::Value, BlockId)>,
    /// Whether that vector is nowhere else. The next access is then its only use.
    is_unread: bool,
}

impl Lowerer<'_> {
    pub(super) fn is_indexed_in_memory(&mut self, ty: Type) -> bool {
        use Intrinsic::{StrictWqm, StrictWwm};
        let is_strict = |inst: &ir::Inst| matches!(inst.op, ir::Op::Call(StrictWwm | StrictWqm));
        let scan = || self.function.insts.iter().any(is_strict);
        ty.words() > MOST_IN_REGISTERS
            && matches!(ty.element_bits(), 32 | 64)
            && !*self.homes.indexed.runs_inactive_lanes.get_or_insert_with(scan)
    }

    /// Brings the vector into memory. Gives its place, and that of the lane.
    fn lane_in_memory(&mut self, vector: ir::Value, index: ir::Value) -> Result<[Place; 2]> {
        let (ty, offset) = (self.ty(vector), self.function.offset);
        let slot = self.homes.indexed.slot.unwrap_or_else(|| {
            let slot = self.b.graph.slots.push(StackSlot { size: 0, align: 16, offset });
            self.add_at_entry(Op::StackSlot(slot), &[])
        });
        if let Op::StackSlot(id) = self.b.graph[slot].op {
            let size = &mut self.b.graph.slots[id].size;
            *size = (*size).max(ty.bits() / 8);
        }
        let (whole, held) =
            (Place::new(Space::Scratch, &[slot], 0), Some((vector, self.b.block())));
        self.homes.indexed.slot = Some(slot);
        let is_there = std::mem::replace(&mut self.homes.indexed.held, held) == held;
        if !(is_there | std::mem::take(&mut self.homes.indexed.is_unread)) {
            self.write(&whole, &self.words(vector), ty.bits() / 8);
        }
        let (bits, index) = (self.ty(index).bits(), self.lanes(index)?[0]);
        let index = self.extend(index, bits.min(32), false)[0];
        // An index out of range may pick any lane, but no other memory.
        let index = self.b.alu_imm(v_min_u32, index, ty.lanes() - 1);
        let bytes = self.b.shift(v_lshlrev_b32, index, (ty.element_bits() / 8).ilog2());
        let address = self.b.add(slot, bytes, true);
        Ok([whole, Place::new(Space::Scratch, &[address], 0)])
    }

    pub(super) fn extract_in_memory(
        &mut self,
        vector: ir::Value,
        index: ir::Value,
    ) -> Result<Pair> {
        let [_, lane] = self.lane_in_memory(vector, index)?;
        let words = self.read(&lane, self.ty(vector).element_bits() / 8);
        Ok([words[0], words.get(1).copied().unwrap_or(Value::UNDEFINED)])
    }

    pub(super) fn insert_in_memory(&mut self, inst: &Inst) -> Result<()> {
        let [whole, lane] = self.lane_in_memory(inst.operands[0], inst.operands[2])?;
        self.write(&lane, &self.words(inst.operands[1]), inst.ty.element_bits() / 8);
        self.homes.indexed.held = Some((inst.id.into(), self.b.block()));
        if self.feeds_only_next_insert(inst) {
            self.homes.indexed.is_unread = true;
            // Only the type of these words is looked at.
            self.homes.share(inst.id, inst.ty, inst.operands[0]);
            return Ok(());
        }
        let words = self.read(&whole, inst.ty.bits() / 8);
        self.define(inst, &words);
        Ok(())
    }

    /// Whether the block's next variable index is that of a like insert, and nothing else reads the result.
    fn feeds_only_next_insert(&self, inst: &Inst) -> bool {
        let function = self.function;
        let ends_search = |&id: &ir::InstId| match (function[id].op, function.args(id)) {
            (ir::Op::InsertElement | ir::Op::ExtractElement, &[.., index]) => {
                self.module.bits_of(index).is_none()
            }
            (op, _) => op.is_terminator(),
        };
        let index_type = |index: ir::Value| self.module.type_of(function, index);
        let next = (inst.id.as_u32() + 1..).map(ir::InstId::from_u32).find(ends_search);
        next.is_some_and(|next| {
            matches!((function[next].op, function.args(next)), (ir::Op::InsertElement, &[vector, _, index])
                if vector == inst.id.into() && index_type(index) == index_type(inst.operands[2]))
        }) && self.use_count(inst) == 1
    }
}
