//! The rules that span instructions: phis match edges, and definitions dominate uses.

use crate::dominators::{Dominators, Subtree};
use crate::error::{Result, ensure};
use crate::{BlockId, Constant, EntityRef, Function, InstId, Module, Op, Value, ValueKind};

/// Buffers that serve each function in turn.
#[derive(Default)]
pub(crate) struct Checker {
    dominators: Dominators,
    /// For each instruction, the blocks that its own dominates.
    homes: Vec<Subtree>,
    /// For each block, its edges to the block being checked that the current phi has yet to name.
    edges: Vec<u32>,
    first_value: Vec<Option<Value>>,
}

/// What the maker of a function knows of its instructions' order.
#[derive(Clone, Copy)]
pub(crate) enum Order {
    /// Phis come first in their blocks, and only they have operands that do not stand before them.
    Plain,
    /// So many instructions at the start stand for constant expressions.
    Any { hoisted: usize },
}

impl Checker {
    pub fn check(&mut self, module: &Module, function: &Function, order: Order) -> Result<()> {
        let successors = |block| function.successors(block);
        self.dominators.compute(
            function.blocks.len(),
            (0..function.blocks.len() as u32).map(BlockId),
            successors,
        );
        if let Some(&block) = self.dominators.predecessors(BlockId::ENTRY).first() {
            return Err(crate::Error::at(
                function[function.terminator(block)].offset,
                "nothing may branch to the entry block",
            ));
        }
        self.homes.clear();
        self.homes.reserve(function.insts.len());
        for block in function.block_ids() {
            let end = function.terminator(block).index() + 1;
            self.homes.resize(end, self.dominators.subtree(block));
        }
        self.edges.resize(function.blocks.len(), 0);
        self.first_value.resize(function.blocks.len(), None);
        let hoisted = if let Order::Any { hoisted } = order { hoisted } else { 0 };
        for block in function.block_ids() {
            let mut first = InstId(function.blocks[block.index()].insts.0);
            while let Op::Phi(_) = function[first].op {
                self.check_phi(module, function, block, first, hoisted)?;
                first.0 += 1;
            }
            if !(matches!(order, Order::Plain)
                && self.reads_only_dominators(function, block, first))
            {
                self.check_body(function, block, first)?;
            }
        }
        Ok(())
    }

    /// For the instructions from `first` on, in [`Order::Plain`].
    fn reads_only_dominators(&self, function: &Function, block: BlockId, first: InstId) -> bool {
        let (start, end) =
            (function[first].args_start, function[function.terminator(block)].args_end);
        // Constants, and what the block has made itself, count as `first`.
        let homes = &self.homes[..=first.index()];
        let home = |arg: &Value| homes[arg.index_in(homes)];
        let (args, own) = (&function.args[start as usize..end as usize], homes[first.index()]);
        block == BlockId::ENTRY || args.iter().all(|arg| home(arg).holds(own))
    }

    fn check_body(&self, function: &Function, block: BlockId, first: InstId) -> Result<()> {
        let ((start, end), own) =
            (function.blocks[block.index()].insts, self.dominators.subtree(block));
        for id in (first.0..end).map(InstId) {
            let offset = function[id].offset;
            ensure!(
                !matches!(function[id].op, Op::Phi(_)),
                offset,
                "phis must come first in their block"
            );
            let is_defined = |arg: &Value| {
                (start..id.0).contains(&arg.0)
                    || self
                        .homes
                        .get(arg.index())
                        .is_none_or(|&home| home != own && home.holds(own))
                    || arg.index() < function.params.len()
                    || own == Subtree::EMPTY
            };
            if let Some(index) = function.args(id).iter().position(|arg| !is_defined(arg)) {
                let cause = format!(
                    "operand {} is not defined on every path to this instruction",
                    index + 1
                );
                return Err(crate::Error::at(offset, cause));
            }
        }
        Ok(())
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
            let from = self.dominators.subtree(from);
            let is_defined = from == Subtree::EMPTY
                || self.homes.get(value.index()).is_none_or(|home| home.holds(from));
            ensure!(
                is_defined,
                offset,
                "the value in entry {index} of this phi is not defined on every path to its edge"
            );
        }
        Ok(())
    }
}
