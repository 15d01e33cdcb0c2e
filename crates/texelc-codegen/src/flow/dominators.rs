//! Reverse postorder and dominators (Cooper, Harvey and Kennedy, "A Simple, Fast Dominance
//! Algorithm") of a graph whose entry is block 0.

use crate::scalar::{BlockId, Graph};
use crate::table::Table;

const UNREACHED: u32 = u32::MAX;

#[derive(Default)]
pub struct Dominators {
    /// The reachable blocks, in reverse postorder.
    pub order: Vec<BlockId>,
    pub parent: Table<BlockId, BlockId>,
    /// The reachable blocks, each followed by all that it dominates.
    pub preorder: Vec<BlockId>,
    /// Each block's position in `order`, or [`UNREACHED`].
    rank: Table<BlockId, u32>,
    /// Each block's position in `preorder`.
    position: Table<BlockId, u32>,
    subtree_size: Table<BlockId, u32>,
    /// How much of each subtree has been given out.
    filled: Table<BlockId, u32>,
    /// Lists of predecessors: the first link of each block, and (block, next link).
    first_pred: Table<BlockId, u32>,
    pred_links: Vec<(BlockId, u32)>,
    stack: Vec<(BlockId, u32)>,
}

impl Dominators {
    pub fn compute_for(&mut self, graph: &Graph) {
        self.compute(graph.blocks.len(), |block, n| {
            graph.blocks[block].end.targets().get(n).copied()
        });
    }

    /// How many blocks the graph had.
    pub fn block_count(&self) -> usize {
        self.rank.len()
    }

    /// `successor(block, n)` gives a block's *n*th successor.
    pub fn compute(&mut self, count: usize, successor: impl Fn(BlockId, usize) -> Option<BlockId>) {
        self.search(count, &successor);
        self.first_pred.reset(count, u32::MAX);
        self.pred_links.clear();
        // Latest predecessor first: a join below a long chain then costs one step per edge.
        for &block in &self.order {
            for target in (0..).map_while(|n| successor(block, n)) {
                let first = &mut self.first_pred[target];
                self.pred_links.push((block, *first));
                *first = self.pred_links.len() as u32 - 1;
            }
        }
        self.parent.reset(count, BlockId::NONE);
        self.parent[BlockId::ENTRY] = BlockId::ENTRY;
        self.improve_parents();
        self.arrange(|_| 0);
        // That pass left out the retreating edges. One to a dominator changes nothing.
        let is_reducible = self.order.iter().all(|&block| {
            let mut targets = (0..).map_while(|n| successor(block, n));
            targets
                .all(|target| !self.is_retreating(block, target) || self.dominates(target, block))
        });
        if !is_reducible {
            while self.improve_parents() {}
            self.arrange(|_| 0);
        }
    }

    fn search(&mut self, count: usize, successor: impl Fn(BlockId, usize) -> Option<BlockId>) {
        self.order.clear();
        self.rank.reset(count, UNREACHED);
        self.rank[BlockId::ENTRY] = 0;
        self.stack.push((BlockId::ENTRY, 0));
        while let Some((block, next)) = self.stack.last_mut() {
            *next += 1;
            match successor(*block, *next as usize - 1) {
                Some(target) if self.rank[target] == UNREACHED => {
                    self.rank[target] = 0;
                    self.stack.push((target, 0));
                }
                Some(_) => {}
                None => {
                    self.order.push(*block);
                    self.stack.pop();
                }
            }
        }
        self.order.reverse();
        for (rank, &block) in self.order.iter().enumerate() {
            self.rank[block] = rank as u32;
        }
    }

    /// Returns whether anything changed.
    fn improve_parents(&mut self) -> bool {
        let mut changed = false;
        for &block in &self.order[1..] {
            let (mut common, mut link) = (BlockId::NONE, self.first_pred[block]);
            while let Some(&(pred, next)) = self.pred_links.get(link as usize) {
                if self.parent[pred] != BlockId::NONE {
                    common = if common == BlockId::NONE { pred } else { self.meet(common, pred) };
                }
                link = next;
            }
            changed |= std::mem::replace(&mut self.parent[block], common) != common;
        }
        changed
    }

    fn meet(&self, mut a: BlockId, mut b: BlockId) -> BlockId {
        while a != b {
            if self.rank[a] > self.rank[b] {
                a = self.parent[a];
            } else {
                b = self.parent[b];
            }
        }
        a
    }

    /// Rebuilds `preorder` with each block's children sorted by `tier`, then in reverse postorder.
    pub fn arrange(&mut self, tier: impl Fn(BlockId) -> u8) {
        let count = self.rank.len();
        self.subtree_size.reset(count, 1);
        for &block in self.order[1..].iter().rev() {
            let size = self.subtree_size[block];
            self.subtree_size[self.parent[block]] += size;
        }
        self.preorder.clear();
        self.preorder.extend_from_slice(&self.order);
        self.preorder[1..].sort_by_key(|&block| tier(block));

        // First each block's offset from its parent, then its position.
        let filled = &mut self.filled;
        filled.reset(count, 1);
        self.position.reset(count, 0);
        for &block in &self.preorder[1..] {
            let filled = &mut filled[self.parent[block]];
            self.position[block] = *filled;
            *filled += self.subtree_size[block];
        }
        for &block in &self.order[1..] {
            self.position[block] += self.position[self.parent[block]];
            self.preorder[self.position[block] as usize] = block;
        }
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.rank[block] != UNREACHED
    }

    /// Both blocks must be reachable.
    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        let distance = self.position[b].wrapping_sub(self.position[a]);
        distance < self.subtree_size[a]
    }

    /// Whether an edge from `source` to `target` closes a cycle.
    pub fn is_retreating(&self, source: BlockId, target: BlockId) -> bool {
        self.rank[target] <= self.rank[source]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reaches_without(
        edges: &Table<BlockId, Vec<BlockId>>,
        target: BlockId,
        avoided: BlockId,
    ) -> bool {
        let (mut seen, mut stack) = (Table::filled(edges.len(), false), vec![BlockId::ENTRY]);
        while let Some(block) = stack.pop() {
            if block != avoided && !std::mem::replace(&mut seen[block], true) {
                stack.extend(&edges[block]);
            }
        }
        seen[target]
    }

    #[test]
    fn dominance_matches_its_definition_on_random_graphs() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut dominators, mut edges) =
            (Dominators::default(), Table::<BlockId, Vec<_>>::default());
        for _ in 0..300 {
            let count = rng.u32(2..12);
            edges.refill((0..count).map(|_| {
                (0..rng.u32(0..4)).map(|_| BlockId::from_u32(rng.u32(1..count))).collect()
            }));
            dominators.compute(edges.len(), |block, n| edges[block].get(n).copied());
            for &a in &dominators.order {
                for &b in &dominators.order {
                    assert_eq!(dominators.dominates(a, b), !reaches_without(&edges, b, a));
                }
            }
        }
    }
}
