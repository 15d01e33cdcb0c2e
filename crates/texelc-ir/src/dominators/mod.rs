//! Predecessors and dominance.
//!
//! Most graphs come in an order where every backward edge closes a loop. One walk in that order
//! then finds the dominators (Cooper, Harvey and Kennedy, "A simple, fast dominance algorithm",
//! 2001). The others, and those on which that walk would take long, go to [`general`].

mod general;

use crate::{BlockId, EntityRef};

const NONE: u32 = u32::MAX;

/// The blocks that one block dominates, as an interval in a preorder of the dominator tree.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Subtree {
    start: u32,
    size: u32,
}

impl Subtree {
    /// That of an unreachable block.
    pub const EMPTY: Self = Self { start: NONE, size: 0 };
    /// One that holds every reachable block.
    pub const ALL: Self = Self { start: 0, size: NONE };

    #[inline(always)]
    pub fn holds(self, other: Self) -> bool {
        other.start.wrapping_sub(self.start) < self.size
    }
}

#[derive(Clone, Copy)]
struct Place {
    /// In the given order.
    position: u32,
    dominator: BlockId,
    subtree: Subtree,
}

#[derive(Default)]
struct Predecessors {
    starts: Vec<u32>,
    blocks: Vec<BlockId>,
}

impl Predecessors {
    #[inline]
    fn of(&self, block: BlockId) -> &[BlockId] {
        &self.blocks[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }

    fn find<'a>(
        &mut self,
        count: usize,
        order: impl Iterator<Item = BlockId> + Clone,
        successors: impl Fn(BlockId) -> &'a [BlockId],
    ) {
        self.starts.clear();
        self.starts.resize(count + 1, 0);
        let (starts, mut end) = (&mut self.starts[..], 0);
        for from in order.clone() {
            successors(from).iter().for_each(|to| starts[to.index()] += 1);
        }
        for count in starts.iter_mut() {
            end += *count;
            *count = end;
        }
        self.blocks.resize(end as usize, BlockId::ENTRY);
        for from in order {
            for to in successors(from) {
                starts[to.index()] -= 1;
                self.blocks[starts[to.index()] as usize] = from;
            }
        }
    }
}

#[derive(Default)]
pub struct Dominators {
    predecessors: Predecessors,
    places: Vec<Place>,
    backward_edges: Vec<(BlockId, BlockId)>,
    search: general::Search,
}

impl Dominators {
    /// From the last in the given order, with a repeat for each further edge.
    #[inline]
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        self.predecessors.of(block)
    }

    /// In the given order; `u32::MAX` for a block that it leaves out.
    #[inline]
    pub fn position(&self, block: BlockId) -> u32 {
        self.places[block.index()].position
    }

    #[inline]
    pub(crate) fn subtree(&self, block: BlockId) -> Subtree {
        self.places[block.index()].subtree
    }

    /// Whether both are reachable and every path to `b` passes `a`.
    #[inline]
    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        self.subtree(a).holds(self.subtree(b))
    }

    /// The immediate dominator of a reachable block.
    #[inline]
    pub fn parent(&self, block: BlockId) -> BlockId {
        self.places[block.index()].dominator
    }

    /// The reachable blocks, in a preorder of the dominator tree.
    pub fn preorder(&self, order: &mut Vec<BlockId>) {
        order.resize(self.subtree(BlockId::ENTRY).size as usize, BlockId::ENTRY);
        for (block, place) in (0..).zip(&self.places).filter(|it| it.1.subtree.size != 0) {
            order[place.subtree.start as usize] = BlockId(block);
        }
    }

    /// `order` starts with the entry, and holds at least the reachable ones of `count` blocks.
    pub fn compute<'a>(
        &mut self,
        count: usize,
        order: impl DoubleEndedIterator<Item = BlockId> + Clone,
        successors: impl Fn(BlockId) -> &'a [BlockId],
    ) {
        self.predecessors.find(count, order.clone(), &successors);
        let unreached = Place { position: NONE, dominator: BlockId(NONE), subtree: Subtree::EMPTY };
        self.places.clear();
        self.places.resize(count, unreached);
        for (position, block) in (0..).zip(order.clone()) {
            self.places[block.index()].position = position;
        }
        if self.follow_forward_edges(order.clone(), &successors).is_some() {
            measure(&mut self.places, order);
            if self.backward_edges.iter().all(|&(from, to)| self.dominates(to, from)) {
                return;
            }
        }
        self.search.run(count, &self.predecessors, successors);
        self.places.iter_mut().for_each(|place| place.subtree = Subtree::EMPTY);
        for (block, dominator) in self.search.tree() {
            let place = &mut self.places[block.index()];
            (place.dominator, place.subtree.size) = (dominator, 1);
        }
        measure(&mut self.places, self.search.tree().map(|(block, _)| block));
    }

    /// Finds the dominators that the graph has without its backward edges, if it can do so quickly.
    fn follow_forward_edges<'a>(
        &mut self,
        order: impl Iterator<Item = BlockId>,
        successors: impl Fn(BlockId) -> &'a [BlockId],
    ) -> Option<()> {
        let (places, mut budget) = (&mut self.places[..], 8 * self.predecessors.blocks.len());
        self.backward_edges.clear();
        places[0].dominator = BlockId::ENTRY;
        for block in order {
            let own = &mut places[block.index()];
            own.subtree.size = 1;
            let position = (own.dominator.0 != NONE).then_some(own.position)?;
            for &next in successors(block) {
                let (mut a, Place { dominator: mut b, position: later, .. }) =
                    (block, places[next.index()]);
                if later <= position {
                    self.backward_edges.push((block, next));
                    continue;
                }
                while b.0 != NONE && a != b {
                    let (x, y) = (places[a.index()], places[b.index()]);
                    (a, b) =
                        if x.position > y.position { (x.dominator, b) } else { (a, y.dominator) };
                    budget = budget.checked_sub(1)?;
                }
                places[next.index()].dominator = a;
            }
        }
        Some(())
    }
}

/// Gives each subtree, of size 1 so far, its interval. A dominator comes first in `order`.
fn measure(places: &mut [Place], mut order: impl DoubleEndedIterator<Item = BlockId> + Clone) {
    order.next();
    for block in order.clone().rev() {
        let Place { dominator, subtree, .. } = places[block.index()];
        let above = &mut places[dominator.index()].subtree.size;
        let start = std::mem::replace(above, *above + subtree.size);
        places[block.index()].subtree.start = start;
    }
    places[0].subtree.start = 0;
    for block in order {
        let above = places[places[block.index()].dominator.index()].subtree.start;
        places[block.index()].subtree.start += above;
    }
}
