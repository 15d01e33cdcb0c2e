//! A snapshot of the control flow of a function that is being edited.

use super::FunctionBuilder;
use crate::dominators::Dominators;
use crate::function::BlockOrder;
use crate::{BlockId, EntityRef};
use std::rc::Rc;

/// The order, predecessors and dominators of the blocks that the entry leads to.
#[derive(Default)]
pub struct Flow {
    /// Each block before its successors, except along back edges.
    pub order: BlockOrder,
    /// Whether any edge leads back in that order.
    pub has_cycle: bool,
    positions: Vec<u32>,
    dominators: Dominators,
    /// For each block of the order, its successors and then the entry, which is no block's successor.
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
    /// The last analysis, if it still holds.
    fn known_flow(&self) -> Option<&Rc<Flow>> {
        let flow = self.last_flow.as_ref()?;
        let mut edges = flow.edges.iter();
        let is_same = |&block: &BlockId| {
            self[block].successors.iter().all(|next| edges.next() == Some(next))
                && edges.next() == Some(&BlockId::ENTRY)
        };
        (flow.positions.len() == self.blocks.len() && flow.order.iter().all(is_same))
            .then_some(flow)
    }

    /// The reachable blocks, each before its successors except along back edges.
    pub fn reverse_post_order(&self) -> BlockOrder {
        let successors = |block: BlockId| &self[block].successors[..];
        match self.known_flow() {
            Some(flow) => BlockOrder::from_slice(&flow.order),
            None => crate::function::reverse_post_order(self.blocks.len(), successors),
        }
    }

    /// Analyses the control flow as it is now.
    pub fn flow(&mut self) -> Rc<Flow> {
        if let Some(flow) = self.known_flow() {
            return flow.clone();
        }
        let old = self.last_flow.take().and_then(Rc::into_inner);
        let Flow { mut positions, mut dominators, mut edges, .. } =
            old.unwrap_or_else(|| std::mem::take(&mut self.spares.flow));
        let order = self.reverse_post_order();
        positions.clear();
        positions.resize(self.blocks.len(), u32::MAX);
        edges.clear();
        edges.reserve(3 * order.len());
        let mut has_cycle = false;
        for (position, &block) in (0..).zip(&order) {
            positions[block.index()] = position;
            has_cycle |=
                self[block].successors.iter().any(|next| positions[next.index()] <= position);
            edges.extend(self[block].successors.iter().copied().chain([BlockId::ENTRY]));
        }
        dominators.compute(self.blocks.len(), |block| match positions[block.index()] {
            u32::MAX => &[],
            _ => &self[block].successors,
        });
        self.last_flow
            .insert(Rc::new(Flow { order, has_cycle, positions, dominators, edges }))
            .clone()
    }
}
