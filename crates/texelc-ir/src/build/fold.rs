//! Constant expressions: folded where the result is bits or an address, otherwise instructions.

use super::{Builder, Operand};
use crate::error::Result;
use crate::{BinaryOp, CastOp, Constant, EntityRef, Flags, InstId, Type, TypeId};

impl Builder {
    fn form(&self, operand: Operand) -> Option<Constant> {
        Some(self.module.constants[operand.value.as_const()?])
    }

    pub(super) fn offset_constant(&mut self, base: Operand, bytes: i64) -> Option<Operand> {
        match self.form(base)? {
            Constant::Address(global, offset) => {
                Some(self.constant(base.ty, Constant::Address(global, offset.wrapping_add(bytes))))
            }
            Constant::Bits(bits) if self.module.types.bits(base.ty) <= 64 => {
                self.integer(base.ty, bits as i128 + i128::from(bytes)).ok()
            }
            _ => None,
        }
    }

    pub fn constant_cast(&mut self, op: CastOp, a: Operand, to: TypeId) -> Result<Operand> {
        use CastOp::*;
        self.check_cast(op, a.ty, to)?;
        let types = &self.module.types;
        let to_scalar = !matches!(types[to], Type::Vector(..));
        let keeps_address = to_scalar && !types.is_float(to) && types.bits(to) == types.bits(a.ty);
        match (op, self.form(a)) {
            (Bitcast, _) if a.ty == to => Ok(a),
            // Flat, global and constant addresses are the same numbers.
            (AddrSpaceCast, Some(address @ Constant::Address(..)))
                if keeps_address && types.bits(to) == 64 =>
            {
                Ok(self.constant(to, address))
            }
            (PtrToInt | IntToPtr, Some(address @ Constant::Address(..))) if keeps_address => {
                Ok(self.constant(to, address))
            }
            (Trunc | ZExt | PtrToInt | IntToPtr | Bitcast, Some(Constant::Bits(bits)))
                if to_scalar =>
            {
                self.wide_integer(to, 0, bits)
            }
            _ => self.cast(op, Flags::empty(), a, to),
        }
    }

    pub fn constant_binary(
        &mut self,
        op: BinaryOp,
        flags: Flags,
        a: Operand,
        b: Operand,
    ) -> Result<Operand> {
        let foldable = a.ty == b.ty && matches!(self.module.types[a.ty], Type::Int(..=64));
        let folded = match (op, self.signed(b).filter(|_| foldable)) {
            (BinaryOp::Add, Some(bytes)) => self.offset_constant(a, bytes),
            (BinaryOp::Sub, Some(bytes)) => self.offset_constant(a, bytes.wrapping_neg()),
            _ => None,
        };
        folded.map_or_else(|| self.binary(op, flags, a, b), Ok)
    }

    /// Moves the instructions made for phis' constant expressions to the start of the function,
    /// where they dominate every edge. Gives their number.
    pub(super) fn hoist_misplaced(&mut self) -> usize {
        let moved = std::mem::take(&mut self.misplaced);
        if moved.is_empty() {
            return 0;
        }
        let function = &mut self.function;
        let params = function.params.len() as u32;
        let boundary =
            |old: u32| old + (moved.len() - moved.partition_point(|id| id.0 < old)) as u32;
        let new_id = |old: InstId| match moved.binary_search(&old) {
            Ok(position) => InstId(params + position as u32),
            Err(_) if old.0 < params => old,
            Err(_) => InstId(boundary(old.0)),
        };
        for (old, inst) in function.insts.clone().into_iter().enumerate() {
            function.insts[new_id(InstId::new(old)).index()] = inst;
        }
        for arg in &mut function.args {
            *arg = arg.as_inst().map_or(*arg, |id| new_id(id).into());
        }
        for block in &mut function.blocks {
            block.insts = (boundary(block.insts.0), boundary(block.insts.1));
        }
        function.blocks[0].insts.0 = params;
        for note in self
            .notes
            .iter_mut()
            .rev()
            .take_while(|note| note.function == self.module.functions.len())
        {
            note.inst = new_id(note.inst);
        }
        moved.len()
    }
}
