//! Reverse postorder and dominators (Cooper, Harvey and Kennedy, "A Simple, Fast Dominance
//! Algorithm") of a graph whose entry is block 0. The IR's own [`ir::Dominators`] has neither the loops
//! nor the chosen preorder that layout needs, and serves here only for irreducible graphs.

use crate::scalar::{BlockId, Graph};
use crate::table::Table;
use cranelift_entity::EntityRef;
use texelc_ir as ir;

const UNREACHED: u32 = u32::MAX;
/// The rank of a block that the search has entered and not left.
const OPEN: u32 = u32::MAX - 1;
const NO_LINK: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Entry {
    /// The position in [`Dominators::order`], or [`UNREACHED`].
    rank: u32,
    parent: BlockId,
    /// Heads the list of the predecessors.
    last_link: u32,
    /// The block's subtree is this part of [`Dominators::preorder`].
    position: u32,
    size: u32,
    /// The first position in the subtree that is not given out.
    next_free: u32,
    /// The latest of [`Dominators::meets`] that has passed the block.
    met: u32,
    is_header: bool,
}

/// Three steps fill it: [`Self::search`], [`Self::find_parents`] and [`Self::arrange`].
#[derive(Default)]
pub struct Dominators {
    /// The reachable blocks, in reverse postorder.
    pub order: Vec<BlockId>,
    /// The reachable blocks, each followed by all that it dominates.
    pub preorder: Vec<BlockId>,
    /// The edges that close a cycle.
    retreating: Vec<(BlockId, BlockId)>,
    entries: Table<BlockId, Entry>,
    /// A predecessor, and the link to the one before it.
    links: Vec<(BlockId, u32)>,
    stack: Vec<(BlockId, u32)>,
    /// Counts the searches for a common dominator.
    meets: u32,
}

impl Dominators {
    /// Returns whether the graph is reducible.
    pub fn compute_for(&mut self, graph: &Graph) -> bool {
        self.compute(graph.blocks.len(), |block| graph.blocks[block].end.targets())
    }

    /// How many blocks the graph had.
    pub fn block_count(&self) -> usize {
        self.entries.len()
    }

    /// Takes all three steps, for any graph. Returns whether it is reducible.
    pub fn compute<'a, B: EntityRef + 'a>(
        &mut self,
        count: usize,
        successors: impl Fn(BlockId) -> &'a [B],
    ) -> bool {
        self.search(count, &successors);
        self.find_parents(&successors);
        self.arrange(|_| [BlockId::NONE; 2]);
        // A retreating edge to a dominator changes nothing.
        let is_reducible = self.retreating.iter().all(|&(from, to)| self.dominates(to, from));
        if !is_reducible {
            self.find_any_parents(&successors);
            self.arrange(|_| [BlockId::NONE; 2]);
        }
        is_reducible
    }

    /// Finds the reachable blocks, their order and the retreating edges.
    pub fn search<'a, B: EntityRef + 'a>(
        &mut self,
        count: usize,
        successors: impl Fn(BlockId) -> &'a [B],
    ) {
        let unreached = Entry {
            rank: UNREACHED,
            parent: BlockId::ENTRY,
            last_link: NO_LINK,
            position: 0,
            size: 0,
            next_free: 0,
            met: 0,
            is_header: false,
        };
        self.entries.reset(count, unreached);
        self.meets = 0;
        self.order.clear();
        self.retreating.clear();
        let (mut block, mut next) = (BlockId::ENTRY, 0);
        self.entries[block].rank = OPEN;
        loop {
            if let Some(target) = successors(block).get(next as usize) {
                let target = BlockId::new(target.index());
                let entry = &mut self.entries[target];
                next += 1;
                if entry.rank == UNREACHED {
                    entry.rank = OPEN;
                    self.stack.push((block, next));
                    (block, next) = (target, 0);
                } else if entry.rank == OPEN {
                    entry.is_header = true;
                    self.retreating.push((block, target));
                }
                continue;
            }
            self.entries[block].rank = 0;
            self.order.push(block);
            let Some(outer) = self.stack.pop() else { break };
            (block, next) = outer;
        }
        self.order.reverse();
        for (rank, &block) in (0..).zip(&self.order) {
            self.entries[block].rank = rank;
        }
    }

    /// Leaves out the retreating edges, which is right for a reducible graph.
    pub fn find_parents<'a, B: EntityRef + 'a>(&mut self, successors: impl Fn(BlockId) -> &'a [B]) {
        self.links.clear();
        for rank in 0..self.order.len() {
            let block = self.order[rank];
            self.entries[block].parent = self.meet_of_preds(block);
            for target in successors(block) {
                let last = &mut self.entries[BlockId::new(target.index())].last_link;
                let earlier = std::mem::replace(last, self.links.len() as u32);
                self.links.push((block, earlier));
            }
        }
    }

    /// Iterating until nothing changes can take the square of an irreducible graph's size.
    #[cold]
    fn find_any_parents<'a, B: EntityRef + 'a>(&mut self, successors: impl Fn(BlockId) -> &'a [B]) {
        let targets =
            |block| successors(block).iter().map(|to| ir::BlockId::new(to.index())).collect();
        let edges: Vec<Vec<_>> = self.entries.keys().map(targets).collect();
        let order = self.order.iter().map(|block| ir::BlockId::new(block.index()));
        let mut general = ir::Dominators::default();
        general.compute(edges.len(), order.clone(), |block| &edges[block.index()]);
        for (&block, own) in self.order.iter().zip(order) {
            self.entries[block].parent = BlockId::new(general.parent(own).index());
        }
    }

    /// No block is passed twice, so a join below a long chain costs one step for each edge.
    #[inline(always)]
    fn meet_of_preds(&mut self, block: BlockId) -> BlockId {
        let first = self.links.get(self.entries[block].last_link as usize);
        let Some(&(mut common, mut link)) = first else { return BlockId::ENTRY };
        self.meets += 1;
        while let Some(&(mut other, earlier)) = self.links.get(link as usize) {
            while common != other && self.entries[other].met != self.meets {
                let is_lower = self.entries[common].rank > self.entries[other].rank;
                let lower = if is_lower { &mut common } else { &mut other };
                let entry = &mut self.entries[*lower];
                (entry.met, *lower) = (self.meets, entry.parent);
            }
            link = earlier;
        }
        common
    }

    /// Builds `preorder`. A block's children start with those that `leading` gives, unless they are
    /// [`BlockId::NONE`]. The others stand in reverse postorder.
    pub fn arrange(&mut self, leading: impl Fn(BlockId) -> [BlockId; 2]) {
        let entries = &mut self.entries;
        entries.values_mut().for_each(|entry| (entry.position, entry.size) = (0, 1));
        for &block in self.order[1..].iter().rev() {
            let Entry { parent, size, .. } = entries[block];
            entries[parent].size += size;
        }
        self.preorder.resize(self.order.len(), BlockId::ENTRY);
        for &block in &self.order {
            let Entry { parent, mut position, size, .. } = entries[block];
            if position == 0 && block != BlockId::ENTRY {
                position = entries[parent].next_free;
                entries[parent].next_free += size;
            }
            self.preorder[position as usize] = block;
            let mut next_free = position + 1;
            for child in leading(block) {
                if let Some(child) = entries.get_mut(child) {
                    (child.position, next_free) = (next_free, next_free + child.size);
                }
            }
            let entry = &mut entries[block];
            (entry.position, entry.next_free) = (position, next_free);
        }
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.entries[block].rank != UNREACHED
    }

    pub fn has_cycles(&self) -> bool {
        !self.retreating.is_empty()
    }

    /// Whether a retreating edge leads to the block.
    pub fn is_header(&self, block: BlockId) -> bool {
        self.entries[block].is_header
    }

    /// The immediate dominator. The entry is its own.
    pub fn parent(&self, block: BlockId) -> BlockId {
        self.entries[block].parent
    }

    /// Both blocks must be reachable.
    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        let (a, b) = (&self.entries[a], &self.entries[b]);
        b.position.wrapping_sub(a.position) < a.size
    }

    /// Whether an edge from `source` to `target` closes a cycle.
    pub fn is_retreating(&self, source: BlockId, target: BlockId) -> bool {
        self.entries[target].rank <= self.entries[source].rank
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
        for _ in 0..1000 {
            let count = rng.u32(2..20);
            edges.refill((0..count).map(|_| {
                (0..rng.u32(0..4)).map(|_| BlockId::from_u32(rng.u32(1..count))).collect()
            }));
            dominators.compute(edges.len(), |block| &edges[block]);
            for &a in &dominators.order {
                for &b in &dominators.order {
                    assert_eq!(dominators.dominates(a, b), !reaches_without(&edges, b, a));
                }
            }
        }
    }
}
