//! Which blocks lanes may wait for, given which branches diverge.

use super::layout::Layout;
use super::waiting::{Waiting, WaitingSets};
use crate::scalar::{BlockId, End, Graph};
use crate::table::Table;
use crate::{Error, Result};

/// An edge counts once for each loop that it leaves, so deep nests have the square of their size.
const MOST_EXITS: usize = 1 << 24;

#[derive(Clone, Copy, Debug)]
pub struct BlockFlow {
    /// Lanes may wait for the block, so it sets exec on entry.
    pub masked: bool,
    /// The block ends in a branch that parts the lanes by masks, not by jumping.
    pub parts_lanes: bool,
    /// For a header: lanes may leave the loop in different iterations.
    pub divergent_loop: bool,
    /// The first block that other lanes wait for while this one runs, or [`BlockId::NONE`].
    pub next_waiting: BlockId,
    /// The last block of the innermost divergent loop around this one, or [`BlockId::NONE`].
    pub escape_after: BlockId,
    waiting: Waiting,
}

#[derive(Default)]
pub struct LaneFlow {
    pub blocks: Table<BlockId, BlockFlow>,
    /// The least [`BlockFlow::escape_after`].
    pub(super) first_escape: BlockId,
    /// Sorted pairs of a loop and a block outside it that it has an edge to.
    exits: Vec<(BlockId, BlockId)>,
    sets: WaitingSets,
}

impl LaneFlow {
    pub(super) fn reset(&mut self, graph: &Graph, layout: &Layout) -> Result<()> {
        let unknown = BlockFlow {
            masked: false,
            parts_lanes: false,
            divergent_loop: false,
            next_waiting: BlockId::NONE,
            escape_after: BlockId::NONE,
            waiting: Waiting::EMPTY,
        };
        self.blocks.reset(graph.blocks.len(), unknown);
        self.sets.clear();
        self.exits.clear();
        self.first_escape = BlockId::NONE;
        for (source, block) in graph.blocks.iter() {
            if layout.places[source].in_loop == BlockId::NONE {
                continue;
            }
            for &target in block.end.targets() {
                self.exits.extend(layout.loops_left(source, target).map(|header| (header, target)));
            }
            if self.exits.len() > MOST_EXITS {
                let cause = format!("branches leave loops more than {MOST_EXITS} times");
                return Err(Error::limit(cause).with_remedy("nest the loops less deeply"));
            }
        }
        self.exits.sort_unstable();
        self.exits.dedup();
        Ok(())
    }

    /// The blocks outside a loop that it has edges to.
    pub fn exits(&self, header: BlockId) -> impl DoubleEndedIterator<Item = BlockId> {
        let start = self.exits.partition_point(|&(other, _)| other < header);
        let end = self.exits.partition_point(|&(other, _)| other <= header);
        self.exits[start..end].iter().map(|&(_, target)| target)
    }

    /// Works out who waits while a block runs. Throughout a divergent loop, lanes that left in an
    /// earlier iteration wait for its exits.
    pub(super) fn enter_block(&mut self, layout: &Layout, id: BlockId, is_divergent_loop: bool) {
        let (place, mut flow) = (layout.places[id], self.blocks[id]);
        let around = if place.is_header() { place.outer_loop } else { place.in_loop };
        flow.escape_after =
            self.blocks.get(around).map_or(BlockId::NONE, |header| header.escape_after);
        flow.divergent_loop |= is_divergent_loop;
        if flow.divergent_loop {
            flow.escape_after = place.latch;
            self.first_escape = self.first_escape.min(place.latch);
            let exits: smallvec::SmallVec<[BlockId; 4]> = self.exits(id).rev().collect();
            for exit in exits {
                flow.waiting = self.sets.with(flow.waiting, exit);
                self.blocks[exit].masked = true;
            }
        }
        flow.next_waiting = self.sets.split_first(flow.waiting).0;
        self.blocks[id] = flow;
    }

    /// Passes the waiting lanes along a block's forward edges. Returns whether a loop turned out to
    /// be divergent, which must then be walked again.
    ///
    /// The wave never jumps over a block that lanes wait for. Take blocks in the order A to E:
    ///
    /// ```text
    /// A: divergent branch to B or D     B runs with {D} waiting; B and D are masked
    /// B: uniform branch to C or E       C lies before D, so it is entered with {D} waiting
    /// C: jump to E                      E lies behind D, so the wave goes to D with {E} waiting
    /// D: jump to E                      E is what was waited for, and is entered with {}
    /// ```
    pub(super) fn follow_edges(
        &mut self,
        layout: &Layout,
        id: BlockId,
        end: End,
        diverges: bool,
    ) -> bool {
        let (flow, mut parts_lanes, mut has_new_loop) = (self.blocks[id], diverges, false);
        let is_in_loop = layout.places[id].in_loop != BlockId::NONE;
        for &target in if is_in_loop { end.targets() } else { &[] } {
            // Even a uniform exit must not take the wave out while lanes are left in the loop.
            let strands_lanes = |header: BlockId| {
                self.blocks[header].divergent_loop
                    || flow.next_waiting <= layout.places[header].latch
            };
            if parts_lanes || layout.loops_left(id, target).any(strands_lanes) {
                parts_lanes = matches!(end, End::Branch { .. });
                for header in layout.loops_left(id, target) {
                    has_new_loop |=
                        !std::mem::replace(&mut self.blocks[header].divergent_loop, true);
                }
            }
        }
        self.blocks[id].parts_lanes = parts_lanes;

        // Any masked block is entered through its mask, so its skip must be accounted for too.
        let (waited_for, others) = self.sets.split_first(flow.waiting);
        if waited_for != BlockId::NONE {
            self.arrive(waited_for, others);
        }
        if let (true, &[a, b]) = (parts_lanes, end.targets()) {
            let waiting = self.sets.with(flow.waiting, a.max(b));
            self.arrive(a.min(b), waiting);
            (self.blocks[a].masked, self.blocks[b].masked) = (true, true);
            return has_new_loop;
        }
        for &target in end.targets() {
            if target < waited_for {
                self.arrive(target, flow.waiting);
            } else if target > waited_for {
                let waiting = self.sets.with(others, target);
                self.arrive(waited_for, waiting);
                self.blocks[target].masked = true;
            }
        }
        has_new_loop
    }

    #[inline(always)]
    fn arrive(&mut self, block: BlockId, waiting: Waiting) {
        let known = &mut self.blocks[block].waiting;
        *known = self.sets.union(*known, waiting);
    }
}
