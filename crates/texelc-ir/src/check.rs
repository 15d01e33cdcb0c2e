//! The rules that span instructions: phis match edges, and definitions dominate uses.

use crate::dominators::Dominators;
use crate::error::{Result, ensure};
use crate::{BlockId, Constant, EntityRef, Function, InstId, Module, Op, Value, ValueKind};

/// Buffers that serve each function in turn.
#[derive(Default)]
pub(crate) struct Checker {
    dominators: Dominators,
    block_of: Vec<BlockId>,
    /// For each block, its edges to the block being checked that the current phi has yet to name.
    edges: Vec<u32>,
    first_value: Vec<Option<Value>>,
}

impl Checker {
    /// The first `hoisted` instructions stand for constant expressions.
    pub fn check(&mut self, module: &Module, function: &Function, hoisted: usize) -> Result<()> {
        self.dominators.compute(function.blocks.len(), |block| function.successors(block));
        if let Some(&block) = self.dominators.predecessors(BlockId::ENTRY).first() {
            return Err(crate::Error::at(
                function[function.terminator(block)].offset,
                "nothing may branch to the entry block",
            ));
        }
        self.block_of.clear();
        self.block_of.reserve(function.insts.len());
        for block in function.block_ids() {
            self.block_of.resize(function.terminator(block).index() + 1, block);
        }
        self.edges.resize(function.blocks.len(), 0);
        self.first_value.resize(function.blocks.len(), None);
        for block in function.block_ids() {
            let mut insts = function.block_insts(block).peekable();
            while let Some(phi) = insts.next_if(|&id| matches!(function[id].op, Op::Phi(_))) {
                self.check_phi(module, function, block, phi, hoisted)?;
            }
            let (start, end) = function.blocks[block.index()].insts;
            let first = end - insts.len() as u32;
            for (inst, id) in function.insts[first as usize..end as usize].iter().zip(first..) {
                ensure!(
                    !matches!(inst.op, Op::Phi(_)),
                    inst.offset,
                    "phis must come first in their block"
                );
                let args = &function.args[inst.args_start as usize..inst.args_end as usize];
                let is_defined = |arg: &Value| {
                    arg.as_const().is_some() | (arg.0.wrapping_sub(start) < id - start)
                        || self.reaches(function, *arg, block)
                };
                if let Some(index) = args.iter().position(|arg| !is_defined(arg)) {
                    let cause = format!(
                        "operand {} is not defined on every path to this instruction",
                        index + 1
                    );
                    return Err(crate::Error::at(inst.offset, cause));
                }
            }
        }
        Ok(())
    }

    /// Whether a value is there when `block` starts.
    #[inline(always)]
    fn reaches(&self, function: &Function, value: Value, block: BlockId) -> bool {
        let home = self.block_of[value.0 as usize];
        home != block && self.dominators.dominates(home, block)
            || (value.0 as usize) < function.params.len()
            || !self.dominators.is_reachable(block)
    }

    fn check_phi(
        &mut self,
        module: &Module,
        function: &Function,
        block: BlockId,
        phi: InstId,
        hoisted: usize,
    ) -> Result<()> {
        let (predecessors, incoming) =
            (self.dominators.predecessors(block), function.incoming(phi));
        let offset = function[phi].offset;
        ensure!(
            incoming.len() == predecessors.len() && !incoming.is_empty(),
            offset,
            "this phi has {} entries, but {} edges reach its block",
            incoming.len(),
            predecessors.len()
        );
        for predecessor in predecessors {
            self.edges[predecessor.index()] += 1;
            self.first_value[predecessor.index()] = None;
        }
        // Equal aggregates and constant expressions may have different ids.
        let has_one_id = |value: Value| match value.kind() {
            ValueKind::Inst(id) => {
                !(function.params.len()..function.params.len() + hoisted).contains(&id.index())
            }
            ValueKind::Const(id) => {
                !matches!(module.constants[id], Constant::Aggregate(..) | Constant::Bytes(..))
            }
        };
        for (index, (&from, &value)) in (1..).zip(incoming.iter().zip(function.args(phi))) {
            let edges = &mut self.edges[from.index()];
            ensure!(
                *edges > 0,
                offset,
                "entry {index} of this phi names a block with no further edge to here"
            );
            *edges -= 1;
            let first = *self.first_value[from.index()].get_or_insert(value);
            ensure!(
                first == value || !has_one_id(first) && !has_one_id(value),
                offset,
                "entry {index} of this phi gives another value for the same block"
            );
            let is_defined = value.as_inst().is_none_or(|id| {
                !self.dominators.is_reachable(from)
                    || self.dominators.dominates(self.block_of[id.index()], from)
            });
            ensure!(
                is_defined,
                offset,
                "the value in entry {index} of this phi is not defined on every path to its edge"
            );
        }
        Ok(())
    }
}
