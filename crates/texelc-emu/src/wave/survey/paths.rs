//! Leads the checks along every path, until no block is entered in a new state.
//!
//! What is in flight joins into one state. The rules that count instructions cannot, so a block
//! keeps a state for each way in which the last few instructions before it may differ.

use super::graph::{Block, is_call};
use crate::wave::check::{Cause, Hazards, Host, InFlight, check_declared};
use crate::wave::launch::FindingKind;
use crate::wave::program::{Program, Step};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeSet, VecDeque};
use texelc_isa::{Class, Opcode, Special};

const MAX_BREACHES: usize = 1000;
/// The most ways into one block that are told apart.
const MAX_WAYS: usize = 200;
/// The work that a function may take, besides [`WORK_PER_STEP`] for each of its instructions.
const WORK: usize = 1 << 22;
const WORK_PER_STEP: usize = 64;
/// How many blocks back the cause of a finding is looked for.
const CAUSE_REACH: usize = 4096;

/// A rule that some path breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breach {
    pub kind: FindingKind,
    /// The step at which it shows.
    pub step: usize,
    /// The earlier step, where the rule is about two.
    pub cause: Option<usize>,
    /// What is wrong, and the cure.
    pub message: String,
}

#[derive(Clone, Default)]
struct State<'p> {
    in_flight: InFlight,
    ways: Vec<Hazards<'p>>,
}

struct Walker<'p> {
    program: &'p Program,
    blocks: &'p [Block],
    /// The block and the step that are being checked.
    place: (usize, usize),
    names_lds: bool,
    /// For each block, whether an LDS-direct load can follow its start.
    loads_directly: Vec<bool>,
    breaches: FxHashMap<(usize, FindingKind), Breach>,
    work: usize,
    is_complete: bool,
}

impl Host for Walker<'_> {
    fn program(&self) -> &Program {
        self.program
    }

    fn found(&mut self, kind: FindingKind, cause: Cause, message: impl FnOnce() -> String) {
        let step = self.place.1;
        let cause = match cause {
            _ if self.breaches.len() == MAX_BREACHES => return self.is_complete = false,
            Cause::Itself => None,
            Cause::At(offset) => self.program.step_at(offset.into()),
            Cause::Last(_) if self.breaches.contains_key(&(step, kind)) => return,
            Cause::Last(is_cause) => self.last_before(is_cause),
        };
        // A later visit knows more paths, so its wait is the one that is enough.
        self.breaches.insert((step, kind), Breach { kind, step, cause, message: message() });
    }

    /// A compiler that knows a flat address to be global does not wait for LDS.
    fn reaches_lds(&self, _: &Step) -> bool {
        self.names_lds
    }
}

impl<'p> Walker<'p> {
    fn last_before(&self, is_cause: &dyn Fn(&Step) -> bool) -> Option<usize> {
        let (mut queue, mut seen) = (VecDeque::from([self.place]), FxHashSet::default());
        while let Some((block, end)) = queue.pop_front().filter(|_| seen.len() < CAUSE_REACH) {
            let Block { steps, predecessors, .. } = &self.blocks[block];
            if let Some(cause) = (steps.start..end).rfind(|&at| is_cause(&self.program.steps[at])) {
                return Some(cause);
            }
            let new = predecessors.iter().filter(|&&from| seen.insert(from));
            queue.extend(new.map(|&from| (from, self.blocks[from].steps.end)));
        }
        None
    }

    /// Whether `way` is new to `ways`, which lead to `block` or into it.
    fn add_way(&mut self, ways: &mut Vec<Hazards<'p>>, way: Hazards<'p>, block: usize) -> bool {
        let (target, count) = (self.program.target(), ways.len());
        self.work += count + way.weight().pow(2);
        match ways.iter_mut().find(|old| old.can_join(&way, target, self.loads_directly[block])) {
            Some(old) => old.join(&way),
            None if count == MAX_WAYS => {
                self.is_complete = false;
                ways[0].join(&way)
            }
            None => {
                ways.push(way);
                true
            }
        }
    }

    fn through(&mut self, block: usize, mut state: State<'p>) -> State<'p> {
        let steps = self.blocks[block].steps.clone();
        for (passed, at) in steps.enumerate() {
            let step = &self.program.steps[at];
            self.place = (block, at);
            check_declared(self, step);
            state.in_flight.before(self, step);
            state.ways.iter_mut().for_each(|way| way.before(self, step, &state.in_flight));
            self.work += state.ways.iter().map(Hazards::weight).sum::<usize>()
                + state.in_flight.count() / 16;
            if is_call(step) {
                // A function waits for all that is in flight, at its start and at its end.
                state.in_flight = InFlight::default();
            }
            if state.ways.len() > 1 && passed % 8 == 7 {
                for way in std::mem::take(&mut state.ways) {
                    self.add_way(&mut state.ways, way, block);
                }
            }
        }
        if self.blocks[block].returns {
            state.in_flight.at_return(self);
        }
        state
    }
}

fn before_direct_loads(program: &Program, blocks: &[Block]) -> Vec<bool> {
    let is_load = |at: usize| program.steps[at].inst.opcode.class() == Class::LdsDirect;
    let mut work: Vec<_> =
        (0..blocks.len()).filter(|&at| blocks[at].steps.clone().any(is_load)).collect();
    let mut found = vec![false; blocks.len()];
    while let Some(block) = work.pop() {
        if !std::mem::replace(&mut found[block], true) {
            work.extend(&blocks[block].predecessors);
        }
    }
    found
}

/// Whether the function makes flat addresses in LDS.
fn names_lds(step: &Step) -> bool {
    /// The upper half of the hardware register with the apertures.
    const SHARED_BASE_FIELD: u16 = 15 | 16 << 6 | 15 << 11;
    step.inst.sources().any(|source| source.as_special() == Some(Special::SharedBase))
        || (step.inst.opcode, step.inst.mods.simm16()) == (Opcode::s_getreg_b32, SHARED_BASE_FIELD)
}

/// The findings, and whether they are all.
pub(super) fn check(program: &Program, blocks: &[Block]) -> (Vec<Breach>, bool) {
    let mut walker = Walker {
        program,
        blocks,
        place: (0, 0),
        names_lds: program.steps.iter().any(names_lds),
        loads_directly: before_direct_loads(program, blocks),
        breaches: FxHashMap::default(),
        work: 0,
        is_complete: true,
    };
    let mut entries = vec![State::default(); blocks.len()];
    let mut work = BTreeSet::new();
    if let Some(first) = entries.first_mut() {
        first.ways.push(Hazards::default());
        work.insert(0);
    }
    while walker.work < WORK + WORK_PER_STEP * program.steps.len()
        && let Some(block) = work.pop_first()
    {
        let state = walker.through(block, entries[block].clone());
        for next in blocks[block].successors() {
            let State { in_flight, ways } = &mut entries[next];
            walker.work += state.in_flight.count() * (1 + in_flight.count() / 16);
            let mut is_new = in_flight.join(&state.in_flight);
            for way in &state.ways {
                is_new |= walker.add_way(ways, way.clone(), next);
            }
            work.extend(is_new.then_some(next));
        }
    }
    let mut breaches: Vec<Breach> = walker.breaches.into_values().collect();
    breaches.sort_by(|a, b| (a.step, &a.message).cmp(&(b.step, &b.message)));
    // Every use of one load would repeat its finding, and so would every use of one register.
    let mut seen = FxHashSet::default();
    breaches.retain(|breach| match breach.kind {
        FindingKind::MissingWait => seen.insert((breach.cause, String::new())),
        FindingKind::BeyondDeclared => seen.insert((None, breach.message.clone())),
        _ => true,
    });
    (breaches, walker.is_complete && work.is_empty())
}
