//! A snapshot of the control flow of a function that is being edited.

use super::{DraftBlock, FunctionBuilder};
use crate::dominators::{Dominators, Subtree};
use crate::function::{BlockOrder, reverse_post_order};
use crate::{BlockId, EntityRef};
use std::sync::Arc;

const END: BlockId = BlockId(u32::MAX);

/// The order, predecessors and dominators of the blocks that the entry leads to.
#[derive(Default)]
pub struct Flow {
    /// Each block before its successors, except along back edges.
    pub order: BlockOrder,
    /// Whether any edge leads back in that order.
    pub has_cycle: bool,
    block_count: usize,
    dominators: Dominators,
    /// For each block of the order, its successors and then [`END`].
    edges: Vec<BlockId>,
}

impl Flow {
    /// The reachable blocks that branch to `block`, with neighbouring repeats for further edges.
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        self.dominators.predecessors(block)
    }

    /// Where a block stands in [`order`](Self::order); `u32::MAX` if it is not reachable.
    #[inline]
    pub fn position(&self, block: BlockId) -> u32 {
        self.dominators.position(block)
    }

    /// Whether both are reachable and every path to `b` passes `a`.
    #[inline]
    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        self.dominators.dominates(a, b)
    }

    /// The nearest other block that dominates a reachable one; for the entry, the entry.
    #[inline]
    pub fn dominator(&self, block: BlockId) -> BlockId {
        self.dominators.parent(block)
    }

    /// Puts in `order` the reachable blocks, each followed by those that it dominates.
    pub fn dominator_preorder(&self, order: &mut Vec<BlockId>) {
        self.dominators.preorder(order)
    }

    #[inline]
    pub(super) fn subtree(&self, block: BlockId) -> Subtree {
        self.dominators.subtree(block)
    }

    fn describes(&self, blocks: &[DraftBlock]) -> bool {
        let mut edges = self.edges.iter();
        let is_same = |block: &BlockId| {
            blocks[block.index()].successors.iter().all(|next| edges.next() == Some(next))
                && edges.next() == Some(&END)
        };
        self.block_count == blocks.len() && self.order.iter().all(is_same)
    }

    fn analyse(&mut self, blocks: &[DraftBlock]) {
        let successors = |block: BlockId| &blocks[block.index()].successors[..];
        self.block_count = blocks.len();
        reverse_post_order(blocks.len(), successors, &mut self.order);
        self.dominators.compute(blocks.len(), self.order.iter().copied(), successors);
        self.edges.clear();
        self.has_cycle = false;
        for (position, &block) in (0..).zip(&self.order) {
            for &next in successors(block) {
                self.has_cycle |= self.dominators.position(next) <= position;
                self.edges.push(next);
            }
            self.edges.push(END);
        }
    }
}

impl FunctionBuilder<'_> {
    /// Analyses the control flow as it is now. Most passes leave it as it was, and then this is quick.
    pub fn flow(&mut self) -> Arc<Flow> {
        let blocks = &self.blocks[..self.block_count];
        if !self.last_flow.describes(blocks) {
            match Arc::get_mut(&mut self.last_flow) {
                Some(flow) => flow.analyse(blocks),
                None => {
                    self.last_flow = Arc::default();
                    return self.flow();
                }
            }
        }
        self.last_flow.clone()
    }
}
