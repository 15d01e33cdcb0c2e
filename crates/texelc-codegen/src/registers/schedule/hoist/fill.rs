//! Fills a wait with later instructions that need not wait.

use super::super::nodes::Node;
use super::super::timing::Timing;
use super::Hoister;
use crate::machine::Traits;

/// How far ahead work is looked for to fill a wait for arithmetic, and one for memory.
const SHORT_WINDOW: usize = 20;
const WINDOW: usize = 48;
/// In a wait for vector memory, the window moves on with each find, up to here.
const LONG_WINDOW: usize = 200;

/// The first instruction that was passed over because its input was still on its way, and the
/// soonest time at which any such is ready.
#[derive(Clone, Copy)]
struct Early {
    index: usize,
    ready_at: u32,
}

impl Hoister {
    /// Issues what can run before `until`, when the instruction at the cursor is ready.
    ///
    /// A wait for memory has room for whole chains. So the search goes back for an instruction as soon
    /// as it is ready, rather than on to the start of another chain, which would take another VGPR.
    pub(super) fn fill(&mut self, until: u32, awaits_memory: bool) {
        let is_long = until > self.clock + Timing::LONGEST_NEAR_LOAD;
        let vgprs = if is_long { self.goals.for_long_waits } else { self.goals.for_filling };
        let window = if awaits_memory { WINDOW } else { SHORT_WINDOW };
        // How long a wait of its own an instruction may have, and still be worth coming back for.
        let patience = match (is_long, awaits_memory) {
            (true, _) => Timing::LONGEST_NEAR_LOAD,
            (_, true) => Timing::LONGEST_ARITHMETIC,
            _ => 0,
        };
        let last =
            self.nodes.all.len().min(self.cursor + if is_long { LONG_WINDOW } else { window });
        let (mut from, mut end) = (self.cursor + 1, last.min(self.cursor + window));
        let mut early: Option<Early> = None;
        while self.clock < until {
            let Some(index) = self.candidate(from..end, self.clock + patience) else {
                let Some(early) = early.take() else { return };
                (from, self.clock) = (early.index, self.clock.max(early.ready_at));
                continue;
            };
            from = index + 1;
            let ready_at = self.nodes.group_ready_at(index);
            if ready_at > self.clock {
                if ready_at <= self.clock + patience && ready_at < until {
                    let early = early.get_or_insert(Early { index, ready_at });
                    early.ready_at = early.ready_at.min(ready_at);
                }
            } else if self.hoist_exactly(index, [self.goals.sgprs, vgprs]) {
                self.issue(index);
                end = end.max(last.min(index + window));
                from = early
                    .take_if(|early| early.ready_at <= self.clock)
                    .map_or(from, |early| early.index);
            }
        }
    }

    /// The first node in `range` that may move, and that may be ready by `time`.
    #[inline(always)]
    fn candidate(&self, range: std::ops::Range<usize>, time: u32) -> Option<usize> {
        let (all, cursor) = (&self.nodes.all[..], self.cursor);
        // What needs a new VGPR can as well fill the far longer wait for this load's result.
        let next = &all[cursor + all[cursor].followers as usize];
        let is_before_load = next.traits.contains(Traits::VECTOR_MEMORY) && next.change[1] > 0;
        let may_fill = |(_, node): &(usize, &Node)| {
            self.nodes.may_be_ready(node, time)
                && node.floor as usize <= cursor
                && !(node.change[1] > 0 && (is_before_load || node.is_move && node.followers == 0))
        };
        (range.start..).zip(&all[range]).find(may_fill).map(|found| found.0)
    }

    /// Like [`Self::hoist`], but minds that a source stays alive if the node passes another of its
    /// readers. That one then frees it.
    #[inline]
    fn hoist_exactly(&mut self, index: usize, goals: [i16; 2]) -> bool {
        let Node { change, shared, sharer, .. } = self.nodes.all[index];
        let sharer = sharer as usize;
        if shared == 0 || self.nodes.is_issued(sharer) {
            return self.hoist(index, goals);
        }
        let need = change[1].saturating_add(shared);
        let is_crowded = need > 0 && self.profile[1].peak(self.cursor, sharer) > goals[1] - need;
        if is_crowded || !self.hoist(index, goals) {
            return false;
        }
        self.profile[1].add(self.cursor, sharer, shared);
        self.nodes.all[sharer].change[1] -= shared;
        true
    }
}
