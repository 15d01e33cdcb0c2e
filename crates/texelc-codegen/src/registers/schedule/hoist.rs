//! Starts loads early, and fills waits with independent work.
//!
//! The pass walks a block with a clock. At times it looks through a window ahead for loads and what
//! they depend on, and where the next instruction would wait it looks for anything that would not. A
//! profile of the pressure still to come tells whether a move stays within the register goal.

use super::state::{Access, State};
use super::timing::Timing;
use crate::machine::{Bank, Condition, Exit, Function, Inst, OperandFlags, Pseudo};
use crate::registers::liveness::Liveness;
use crate::registers::traits::Traits;
use crate::registers::{Pressure, reset};
use texelc_isa::Target;

/// How far ahead loads are looked for, and how often.
const LOAD_WINDOW: usize = 128;
const LOOK_EVERY: usize = 24;
/// How far ahead work is looked for to fill a wait for memory, and one for arithmetic.
const FILL_WINDOW: usize = 48;
const SHORT_FILL_WINDOW: usize = 12;
const NEVER: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Node {
    inst: Inst,
    traits: Traits,
    /// It may move once all instructions before this index are issued; never if that is its own.
    floor: u32,
    /// The first load that it is or that depends on it.
    feeds: u32,
    /// The readers of SCC that follow it, and move with it.
    followers: u32,
    issued: bool,
}

#[derive(Clone, Copy, Default)]
struct Value {
    ready_at: u32,
    uses_left: u32,
    dies_here: bool,
    feeds: u32,
}

#[derive(Default)]
pub struct Hoister {
    nodes: Vec<Node>,
    values: Vec<Value>,
    /// SGPRs and VGPRs in use before each instruction.
    profile: Vec<[i16; 2]>,
    goal: [i16; 2],
    /// The first instruction not yet issued.
    cursor: usize,
    /// Where in the function the next instruction goes.
    next: usize,
    timing: Timing,
    clock: u32,
    /// When the inputs of an instruction that was passed over arrive.
    look_at: u32,
    changed: bool,
}

fn weigh(change: &mut [i16; 2], function: &Function, temp: u32, sign: i16) {
    let info = function.temps[temp as usize];
    let total = &mut change[usize::from(info.bank != Bank::Scalar)];
    *total = total.saturating_add(sign * i16::from(info.size));
}

fn narrow(pressure: Pressure) -> [i16; 2] {
    [Bank::Scalar, Bank::Vector].map(|bank| pressure[bank].min(i16::MAX as u32) as i16)
}

impl Hoister {
    /// Returns whether anything moved.
    pub fn run(
        &mut self,
        function: &mut Function,
        liveness: &Liveness,
        target: Target,
        goal: Pressure,
    ) -> bool {
        reset(&mut self.values, function.temps.len(), Value { feeds: NEVER, ..Value::default() });
        (self.goal, self.clock, self.changed) = (narrow(goal), 0, false);
        self.timing = Timing::new(target);
        for block in 0..function.blocks.len() {
            let insts = function.block_insts(&function.blocks[block]);
            if insts.len() > 2 && insts.iter().any(|inst| self.timing.may_stall(Traits::of(inst))) {
                self.describe(function, block, target, narrow(liveness.at_entry[block]));
                self.issue_all(function);
            }
        }
        self.changed
    }

    fn describe(
        &mut self,
        function: &Function,
        block: usize,
        target: Target,
        mut pressure: [i16; 2],
    ) {
        let block = &function.blocks[block];
        self.nodes.clear();
        self.profile.clear();
        self.next = block.insts.start as usize;
        let mut changed_before = [0; State::all().bits().count_ones() as usize];
        for (index, &inst) in (0..).zip(function.block_insts(block)) {
            let access = Access::of(function, &inst, target);
            let mut floor = 0;
            for (bit, changed_before) in changed_before.iter_mut().enumerate() {
                floor = floor.max(*changed_before * u32::from(access.reads.bits() >> bit & 1));
                if access.changes.bits() >> bit & 1 != 0 {
                    *changed_before = index + 1;
                }
            }
            let floor = if access.is_movable() { floor } else { index };
            let feeds = if access.is_load() && inst.def_count > 0 { index } else { NEVER };
            self.nodes.push(Node {
                inst,
                traits: access.traits,
                floor,
                feeds,
                followers: 0,
                issued: false,
            });
            self.profile.push(pressure);
            for source in function.sources(&inst).iter().filter(|source| source.temp().is_some()) {
                let value = &mut self.values[source.value as usize];
                value.dies_here &= value.uses_left > 0;
                value.uses_left += 1;
                if source.has(OperandFlags::LAST) && !std::mem::replace(&mut value.dies_here, true)
                {
                    weigh(&mut pressure, function, source.value, -1);
                }
            }
            for def in function.defs(&inst).iter().filter(|def| def.temp().is_some()) {
                let value = &mut self.values[def.value as usize];
                (value.ready_at, value.feeds) = (NEVER, NEVER);
                weigh(&mut pressure, function, def.value, i16::from(!def.has(OperandFlags::LAST)));
            }
        }
        let on_scc = matches!(block.exit, Exit::Branch { condition: Condition::Scc, .. });
        // What the readers of SCC that follow need. The branch is one that cannot move.
        let mut group = on_scc.then_some((NEVER, NEVER, 0));
        for (index, node) in self.nodes.iter_mut().enumerate().rev() {
            for temp in function.defs(&node.inst).iter().filter_map(|def| def.temp()) {
                node.feeds = node.feeds.min(self.values[temp.index()].feeds);
            }
            if let Some((floor, feeds, followers)) = group.take() {
                node.floor = node.floor.max(floor).min(index as u32);
                (node.feeds, node.followers) = (node.feeds.min(feeds), followers);
            }
            if node.feeds != NEVER {
                for temp in function.sources(&node.inst).iter().filter_map(|source| source.temp()) {
                    let value = &mut self.values[temp.index()];
                    value.feeds = value.feeds.min(node.feeds);
                }
            }
            if node.traits.contains(Traits::READS_SCC) {
                group = Some((node.floor, node.feeds, node.followers + 1));
                node.floor = index as u32;
            }
        }
    }

    fn issue_all(&mut self, function: &mut Function) {
        (self.cursor, self.look_at) = (0, 0);
        let mut looked_from = 0;
        while let Some(&node) = self.nodes.get(self.cursor) {
            if node.issued {
                self.cursor += 1;
                continue;
            }
            let ready_at =
                if node.inst.is(Pseudo::Phi) { 0 } else { self.ready_at(function, &node.inst) };
            let awaits_memory = ready_at > self.clock + Timing::LONGEST_ARITHMETIC;
            let starts_load = node.feeds == self.cursor as u32 && !awaits_memory;
            let due = self.clock >= self.look_at || self.cursor >= looked_from + LOOK_EVERY;
            if (awaits_memory || due) && !starts_load && !node.traits.contains(Traits::BARRIER) {
                self.start_loads(function);
                looked_from = self.cursor;
            }
            if ready_at > self.clock {
                self.fill(
                    function,
                    ready_at,
                    if awaits_memory { FILL_WINDOW } else { SHORT_FILL_WINDOW },
                );
            }
            if awaits_memory && self.look_at < ready_at && !node.traits.contains(Traits::BARRIER) {
                self.clock = self.clock.max(self.look_at);
                continue;
            }
            if awaits_memory || node.floor as usize == self.cursor {
                // The wait frees registers, and a change of state may free loads.
                self.look_at = 0;
            }
            self.clock = self.clock.max(ready_at);
            self.issue(function, self.cursor);
        }
    }

    fn start_loads(&mut self, function: &mut Function) {
        self.look_at = NEVER;
        let end = self.nodes.len().min(self.cursor + LOAD_WINDOW);
        for index in self.cursor + 1..end {
            let node = &self.nodes[index];
            if (node.feeds as usize) < end && !node.issued && node.floor as usize <= self.cursor {
                let ready_at = self.group_ready_at(function, index);
                if ready_at > self.clock + Timing::LONGEST_ARITHMETIC {
                    self.look_at = self.look_at.min(ready_at);
                } else if self.may_hoist(function, index) {
                    self.clock = self.clock.max(ready_at);
                    self.issue(function, index);
                }
            }
        }
    }

    fn fill(&mut self, function: &mut Function, until: u32, window: usize) {
        for index in self.cursor + 1..self.nodes.len().min(self.cursor + window) {
            if self.clock >= until {
                break;
            }
            let node = &self.nodes[index];
            if !node.issued
                && node.floor as usize <= self.cursor
                && self.group_ready_at(function, index) <= self.clock
                && self.may_hoist(function, index)
            {
                self.issue(function, index);
            }
        }
    }

    #[inline]
    fn ready_at(&self, function: &Function, inst: &Inst) -> u32 {
        let temps = function.sources(inst).iter().filter_map(|source| source.temp());
        temps.fold(0, |latest, temp| latest.max(self.values[temp.index()].ready_at))
    }

    fn group(&self, index: usize) -> std::ops::Range<usize> {
        index..index + 1 + self.nodes[index].followers as usize
    }

    #[inline]
    fn group_ready_at(&self, function: &Function, index: usize) -> u32 {
        self.nodes[self.group(index)]
            .iter()
            .fold(0, |latest, node| latest.max(self.ready_at(function, &node.inst)))
    }

    /// Enters the move in the profile, unless it would pass the goal.
    fn may_hoist(&mut self, function: &Function, index: usize) -> bool {
        let mut change = [0; 2];
        for node in &self.nodes[self.group(index)] {
            for def in function.defs(&node.inst) {
                if def.temp().is_some() && !def.has(OperandFlags::LAST) {
                    weigh(&mut change, function, def.value, 1);
                }
            }
            for temp in function.sources(&node.inst).iter().filter_map(|source| source.temp()) {
                let value = self.values[temp.index()];
                if value.dies_here && value.uses_left == 1 {
                    weigh(&mut change, function, temp.0, -1);
                }
            }
        }
        let passed = &mut self.profile[self.cursor..=index];
        if change != [0; 2] {
            let peak =
                passed.iter().fold([0; 2], |peak, at| [peak[0].max(at[0]), peak[1].max(at[1])]);
            if (0..2).any(|bank| change[bank] > 0 && peak[bank] > self.goal[bank] - change[bank]) {
                return false;
            }
            passed
                .iter_mut()
                .for_each(|at| *at = [0, 1].map(|bank| at[bank].saturating_add(change[bank])));
        }
        self.changed = true;
        true
    }

    fn issue(&mut self, function: &mut Function, index: usize) {
        for index in self.group(index) {
            let node = &mut self.nodes[index];
            node.issued = true;
            let (issue, latency) = self.timing.of(node.traits);
            for temp in function.sources(&node.inst).iter().filter_map(|source| source.temp()) {
                self.values[temp.index()].uses_left -= 1;
            }
            for temp in function.defs(&node.inst).iter().filter_map(|def| def.temp()) {
                self.values[temp.index()].ready_at = self.clock + latency;
            }
            function.insts[self.next] = node.inst;
            self.next += 1;
            self.clock += issue;
        }
    }
}
