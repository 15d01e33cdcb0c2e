//! Starts loads early, and fills waits with independent work.
//!
//! The pass walks a block with a clock. At times it looks through a window ahead for loads, each with
//! the instructions that it depends on, and where the next instruction would wait it looks for
//! anything that would not. A profile of the pressure still to come tells whether a move stays within
//! the register goals. For a load it assumes that a source's last use stays the last, so it may
//! err a little.

mod fill;

use super::nodes::{NEVER, Nodes};
use super::profile::Profile;
use super::timing::Timing;
use crate::machine::{Bank, BlockId, Function, Inst, InstFlags, Traits};
use crate::registers::liveness::Liveness;
use texelc_isa::Target;

/// How far ahead loads are looked for, and how often.
const LOAD_WINDOW: usize = 160;
const LOOK_EVERY: usize = 24;
const LONGEST_CLAUSE: usize = 8;

/// The registers up to which instructions may be moved.
#[derive(Clone, Copy, Default)]
pub struct Goals {
    pub sgprs: i16,
    pub for_loads: i16,
    /// To fill a short wait, and one for vector memory.
    pub for_filling: i16,
    pub for_long_waits: i16,
}

/// The cycles that a block takes in a proposed order.
#[derive(Clone, Copy, Default)]
pub struct Cycles {
    pub all: u32,
    /// Those of the waits for memory during which more VGPRs would have let another load start, or
    /// the awaited one start sooner.
    pub starved: u32,
}

#[derive(Default)]
pub struct Hoister {
    nodes: Nodes,
    /// Of SGPRs, and of VGPRs.
    profile: [Profile; 2],
    goals: Goals,
    timing: Timing,
    /// The new order, as indices into the old one.
    pub order: Vec<u32>,
    /// Loads that are held back until the addresses of the next ones are computed.
    clause: Vec<usize>,
    /// The first instruction that is not yet issued, and the first such load.
    cursor: usize,
    next_load: usize,
    clock: u32,
    /// The last look ahead found a load that had no VGPRs, and the cycles of the waits after such looks.
    is_full: bool,
    starved: u32,
    /// The latest load that found no VGPRs.
    refused: Option<usize>,
    /// When the inputs of a load that was passed over arrive.
    look_at: u32,
    changed: bool,
}

impl Hoister {
    pub fn start(&mut self, target: Target, goals: Goals) {
        (self.timing, self.goals) = (Timing::new(target), goals);
    }

    pub fn allow_for_loads(&mut self, vgprs: i16) {
        self.goals.for_loads = vgprs;
    }

    /// Of the last proposal.
    pub fn cycles(&self) -> Cycles {
        Cycles { all: self.clock, starved: self.starved }
    }

    /// The most VGPRs that the last proposal is thought to take.
    pub fn peak(&self) -> u32 {
        self.profile[1].counts().iter().fold(0, |peak, &at| at.max(peak)) as u32
    }

    /// Finds another order, and returns whether it differs.
    pub fn propose(&mut self, function: &Function, liveness: &Liveness, block: BlockId) -> bool {
        let (peak, block) = (liveness.blocks[block].peak, &function.blocks[block]);
        let insts = function.block_insts(block);
        if insts.len() <= 2
            || peak[Bank::Scalar].max(peak[Bank::Vector]) > Profile::HIGHEST
            || !insts.iter().any(|inst| self.timing.may_stall(inst.summary.traits))
        {
            let (issue, _) = self.timing.of(Traits::VECTOR_ALU);
            (self.clock, self.starved) = (insts.len() as u32 * issue, 0);
            return false;
        }
        let positions = block.insts.start as usize..block.insts.end as usize;
        self.profile[0].start(&liveness.before[positions.clone()], Bank::Scalar);
        self.profile[1].start(&liveness.before[positions], Bank::Vector);
        self.nodes.describe(function, liveness, block, &self.profile);
        self.order.clear();
        self.issue_all(insts);
        self.changed
    }

    /// List scheduling that keeps to the old order: `cursor` is the first instruction not yet
    /// issued, and others pass it only as loads that start early, or to fill a wait before it.
    ///
    /// ```text
    /// old order        at the cursor                                   new order
    /// a = load p       a look ahead is due: `a` starts, and so does    a = load p
    /// x = a * a          `b`, with the `q` that it needs               q = p + 4
    /// y = k + 1        `x` awaits memory: `y` is ready, and fills      b = load q
    /// q = p + 4        the clock jumps to where `a` arrives            y = k + 1
    /// b = load q       `y`, `q` and `b` are issued, and passed over    x = a * a
    /// ```
    ///
    /// If `b` needed a result that arrives before `a` does, `look_at` would hold that time. The clock
    /// then stops there first, and `b` starts during the wait for `a`.
    fn issue_all(&mut self, insts: &[Inst]) {
        (self.cursor, self.next_load, self.clock, self.look_at, self.changed) = (0, 0, 0, 0, false);
        (self.starved, self.refused) = (0, None);
        let mut looked_from = 0;
        while let Some(node) = self.nodes.all.get(self.cursor) {
            if self.nodes.is_issued(self.cursor) {
                self.cursor += 1;
                continue;
            }
            let ready_at = match node.is_move {
                true => self.nodes.group_ready_at(self.cursor),
                false => self.nodes.ready_at(node),
            };
            let (open, changes_state) =
                (!node.traits.contains(Traits::BARRIER), node.changes_state);
            let awaits_memory = open && ready_at > self.clock + Timing::LONGEST_ARITHMETIC;
            let due = self.clock >= self.look_at || self.cursor >= looked_from + LOOK_EVERY;
            if awaits_memory || due && open {
                self.start_loads(insts);
                looked_from = self.cursor;
                if self.nodes.is_issued(self.cursor) {
                    continue;
                }
            }
            if ready_at > self.clock && open {
                self.fill(ready_at, awaits_memory);
            }
            if awaits_memory && self.look_at < ready_at {
                self.clock = self.clock.max(self.look_at);
                continue;
            }
            let is_late = |load: usize| (self.clock..=ready_at).contains(&self.nodes.done_at(load));
            if awaits_memory && (self.is_full || self.refused.is_some_and(is_late)) {
                self.starved += ready_at.saturating_sub(self.clock);
            }
            if awaits_memory || changes_state {
                // The wait frees registers, and a change of state may free loads.
                self.look_at = 0;
            }
            self.clock = self.clock.max(ready_at);
            self.issue(self.cursor);
        }
    }

    #[inline(never)]
    fn start_loads(&mut self, insts: &[Inst]) {
        self.look_at = NEVER;
        // Loads keep their order: once one finds no VGPRs, the later ones need not try.
        self.is_full = false;
        for position in self.next_load..self.nodes.loads.len() {
            let load = self.nodes.loads[position];
            if self.nodes.is_issued(load.index as usize) {
                self.next_load += usize::from(position == self.next_load);
                continue;
            }
            if load.index as usize >= self.cursor + LOAD_WINDOW {
                break;
            }
            let needs_vgprs = || self.nodes.all[load.index as usize].change[1] > 0;
            if load.floor as usize > self.cursor || self.is_full && needs_vgprs() {
                continue;
            }
            let goals = [self.goals.sgprs, self.goals.for_loads];
            if self.fits(load.index as usize, load.change, goals) {
                self.start_load(insts, load.first, load.index as usize, goals);
            } else if load.change[1] > 0 {
                (self.is_full, self.refused) = (true, Some(load.index as usize));
            }
        }
        self.issue_clause();
    }

    /// Issues what the load at `load` depends on, from `next` on, as far as that causes no wait.
    fn start_load(&mut self, insts: &[Inst], mut next: u32, load: usize, goals: [i16; 2]) {
        while let Some(node) = self.nodes.all.get(next as usize) {
            let index = std::mem::replace(&mut next, node.next_for_load) as usize;
            if self.nodes.is_issued(index) {
                continue;
            }
            let ready_at = self.nodes.group_ready_at(index);
            if ready_at > self.clock + Timing::LONGEST_ARITHMETIC
                || node.floor as usize > self.cursor
            {
                self.look_at = self.look_at.min(ready_at.max(self.clock + 1));
                return;
            }
            if !self.hoist(index, goals) {
                return;
            }
            // Addresses that must be adjacent are best computed just before their load.
            if index == load && insts[load].flags.contains(InstFlags::SCATTERED) {
                self.clause.push(load);
                if self.clause.len() == LONGEST_CLAUSE {
                    self.issue_clause();
                }
            } else {
                self.clock = self.clock.max(ready_at);
                self.issue(index);
            }
        }
    }

    fn issue_clause(&mut self) {
        for position in 0..self.clause.len() {
            self.issue(self.clause[position]);
        }
        self.clause.clear();
    }

    /// Whether `change` more registers can be had from here to the instruction at `index`.
    #[inline]
    fn fits(&self, index: usize, change: [i16; 2], goals: [i16; 2]) -> bool {
        let fits =
            |bank: usize| self.profile[bank].peak(self.cursor, index) <= goals[bank] - change[bank];
        index == self.cursor || (change[0] <= 0 || fits(0)) && (change[1] <= 0 || fits(1))
    }

    /// Enters a move in the profile, unless it would pass the goals.
    #[inline]
    fn hoist(&mut self, index: usize, goals: [i16; 2]) -> bool {
        let change = self.nodes.all[index].change;
        if !self.fits(index, change, goals) {
            return false;
        }
        if change[0] != 0 {
            self.profile[0].add(self.cursor, index, change[0]);
        }
        if change[1] != 0 {
            self.profile[1].add(self.cursor, index, change[1]);
        }
        true
    }

    #[inline(always)]
    fn issue(&mut self, first: usize) {
        self.changed |= first != self.order.len();
        let (mut index, last) = (first, first + self.nodes.all[first].followers as usize);
        loop {
            let (issue, latency) = self.timing.of(self.nodes.all[index].traits);
            self.nodes.issue(index, self.clock + latency);
            self.clock += issue;
            self.order.push(index as u32);
            if index == last {
                return;
            }
            index += 1;
        }
    }
}
