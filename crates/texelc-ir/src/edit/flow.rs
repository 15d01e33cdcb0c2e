//! A snapshot of the control flow of a function that is being edited.

use super::FunctionBuilder;
use crate::dominators::Dominators;
use crate::{BlockId, EntityRef};

/// The order, predecessors and dominators of the blocks that the entry leads to.
pub struct Flow {
    /// Each block before its successors, except along back edges.
    pub order: Vec<BlockId>,
    positions: Vec<u32>,
    dominators: Dominators,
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
        self.positions[block.index()]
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

    /// The reachable blocks, each followed by those that it dominates.
    pub fn dominator_preorder(&self) -> Vec<BlockId> {
        self.dominators.preorder()
    }
}

impl FunctionBuilder<'_> {
    /// The reachable blocks, each before its successors except along back edges.
    pub fn reverse_post_order(&self) -> Vec<BlockId> {
        crate::function::reverse_post_order(self.blocks.len(), |block| &self[block].successors)
    }

    /// Analyses the control flow as it is now.
    pub fn flow(&self) -> Flow {
        let order = self.reverse_post_order();
        let mut positions = vec![u32::MAX; self.blocks.len()];
        (0..).zip(&order).for_each(|(position, block)| positions[block.index()] = position);
        let mut dominators = Dominators::default();
        dominators.compute(self.blocks.len(), |block| match positions[block.index()] {
            u32::MAX => &[],
            _ => &self[block].successors,
        });
        Flow { order, positions, dominators }
    }
}
