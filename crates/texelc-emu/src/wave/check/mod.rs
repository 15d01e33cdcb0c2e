//! The checks that follow a wave along the path that it executes.
//!
//! They see every instruction just before it runs, whether or not any lane is active. They ask a
//! [`Host`] for all else, so `survey` can also lead them along every path without running any. For
//! that, each state says how it joins that of another path; a new field must take part.

mod forwarding;
mod gcn;
mod gfx10;
mod gfx11;
mod host;
mod sgpr_writes;
mod waits;

pub(super) use self::host::{Cause, Host};
pub(super) use self::waits::InFlight;
use super::launch::{Finding, FindingKind};
use super::program::{Program, Step};
use super::registers::Registers;
use rustc_hash::FxHashSet;
use texelc_isa::{Class, Depctr, Feature, Generation, Opcode, OperandKind, Target};

/// A run keeps no more findings than this.
const MAX_FINDINGS: usize = 100;

#[derive(Default)]
pub(super) struct Findings {
    seen: FxHashSet<(u32, FindingKind)>,
    list: Vec<Finding>,
}

impl Findings {
    pub fn add(
        &mut self,
        program: &Program,
        offset: u32,
        kind: FindingKind,
        message: impl FnOnce() -> String,
    ) {
        if self.list.len() < MAX_FINDINGS && self.seen.insert((offset, kind)) {
            self.list.push(Finding {
                kind,
                offset,
                instruction: program.disassemble(offset),
                message: message(),
            });
        }
    }

    pub fn into_list(self) -> Vec<Finding> {
        self.list
    }
}

/// Adds `more` to a set or a flag, and tells whether that changes it.
fn widen<T: Copy + PartialEq + std::ops::BitOr<Output = T>>(set: &mut T, more: T) -> bool {
    let old = std::mem::replace(set, *set | more);
    old != *set
}

impl Step {
    fn is(&self, class: Class) -> bool {
        self.inst.opcode.class() == class
    }

    fn is_valu(&self) -> bool {
        self.inst.opcode.is_valu()
    }

    fn is_salu(&self) -> bool {
        self.inst.opcode.is_salu()
    }

    fn is_vmem(&self) -> bool {
        self.inst.opcode.is_vmem()
    }

    /// Whether this is a dependency wait that brings `counter` to 0.
    fn drains(&self, counter: Depctr) -> bool {
        self.inst.opcode == Opcode::s_waitcnt_depctr && counter.get(self.inst.mods.simm16()) == 0
    }

    /// How many wait states it puts between its neighbours.
    fn wait_states(&self) -> u32 {
        if self.inst.opcode == Opcode::s_nop {
            u32::from(self.inst.mods.simm16() & 15) + 1
        } else {
            1
        }
    }
}

/// The last few instructions that a wave ran.
#[derive(Clone, Default)]
struct Recent<'a> {
    steps: [Option<&'a Step>; 8],
    count: usize,
}

impl<'a> Recent<'a> {
    fn push(&mut self, step: &'a Step) {
        self.steps[self.count % 8] = Some(step);
        self.count += 1;
    }

    /// The latest first.
    fn iter(&self) -> impl Iterator<Item = &'a Step> {
        (1..=8).map_while(|back| self.steps[(self.count + 8 - back) % 8])
    }

    fn last(&self) -> Option<&'a Step> {
        self.iter().next()
    }

    /// The instructions that fewer than `states` wait states separate from the next one.
    fn within(&self, states: u32) -> impl Iterator<Item = &'a Step> {
        let mut between = 0;
        self.iter().take_while(move |step| {
            let close = between < states;
            between += step.wait_states();
            close
        })
    }
}

/// What the checks remember about one wave.
#[derive(Default)]
pub(super) struct Checker<'a> {
    waits: InFlight,
    hazards: Hazards<'a>,
}

impl<'a> Checker<'a> {
    pub fn before(&mut self, host: &mut impl Host, step: &'a Step) {
        check_declared(host, step);
        self.waits.before(host, step);
        self.hazards.before(host, step, &self.waits);
    }

    /// The wave leaves the function with values in its registers.
    pub fn at_return(&self, host: &mut impl Host) {
        self.waits.at_return(host);
    }
}

/// What the rules about hazards remember of one path.
#[derive(Clone, Default)]
pub(super) struct Hazards<'a> {
    recent: Recent<'a>,
    clause: Clause,
    gcn: gcn::State,
    gfx10: gfx10::State,
    gfx11: gfx11::State<'a>,
    sgpr_writes: sgpr_writes::State,
}

impl<'a> Hazards<'a> {
    pub fn before(&mut self, host: &mut impl Host, step: &'a Step, waits: &InFlight) {
        if host.target().has(Feature::Xnack) {
            self.clause.before(host, step);
        }
        match host.target().generation() {
            Generation::Gfx10 => self.gfx10.before(host, step, &self.recent, waits),
            Generation::Gfx11 => {
                self.gfx11.before(host, step, &self.recent, waits);
                self.sgpr_writes.after_lane_mask(host, step);
            }
            Generation::Gfx12 => {
                self.gfx11.before(host, step, &self.recent, waits);
                self.sgpr_writes.after_vector_read(host, step);
            }
            _ => self.gcn.before(host, step, &self.recent, waits),
        }
        self.recent.push(step);
    }

    /// Whether the two paths end alike, as far as the rules that count instructions look back.
    /// `loads_directly` is whether an LDS-direct load may follow.
    pub fn can_join(&self, other: &Hazards, target: Target, loads_directly: bool) -> bool {
        let states = match target.generation() {
            Generation::Gfx10 => 3,
            Generation::Gfx11 | Generation::Gfx12 => 1,
            _ => 5,
        };
        let offset = |step: &Step| step.offset;
        self.recent.within(states).map(offset).eq(other.recent.within(states).map(offset))
            && self.clause == other.clause
            && self.gfx10.can_join(&other.gfx10)
            && self.gfx11.can_join(&other.gfx11, target, loads_directly)
    }

    /// The work of a step with this state, in units of the least.
    pub fn weight(&self) -> usize {
        1 + self.gfx11.forwarding.count() / 8
    }

    /// Takes on the dangers of a path that it can join, and tells whether any is new.
    pub fn join(&mut self, other: &Self) -> bool {
        self.gcn.join(&other.gcn)
            | self.gfx10.join(&other.gfx10)
            | self.gfx11.join(&other.gfx11)
            | self.sgpr_writes.join(&other.sgpr_writes)
    }
}

pub(super) fn check_declared(host: &mut impl Host, step: &Step) {
    let (config, uses_vcc) = (*host.program().config(), host.program().uses_vcc);
    // Before GFX10, vcc lies at the top of the declared registers.
    let reserved = if uses_vcc && host.target().generation() < Generation::Gfx10 { 2 } else { 0 };
    // Image addresses are checked as they are read: the descriptor may tell how long they are.
    for operand in step.inst.defs.iter().chain(&step.inst.srcs) {
        let (letter, declared) = match operand.kind {
            OperandKind::Vgpr => ('v', config.vgprs),
            OperandKind::Sgpr => ('s', config.sgprs.saturating_sub(reserved)),
            _ => continue,
        };
        let last = operand.value + u32::from(operand.dwords.max(1)) - 1;
        if last >= declared {
            host.found(FindingKind::BeyondDeclared, Cause::Itself, || {
                format!("it uses {letter}{last}, but the object declares room for only {declared} such registers")
            });
        }
    }
}

/// A run of scalar or of vector memory instructions, which a page fault replays as a whole.
#[derive(Clone, Default, PartialEq)]
struct Clause {
    /// Whether it is scalar, if there is one.
    scalar: Option<bool>,
    reads: Registers,
    writes: Registers,
}

impl Clause {
    fn before(&mut self, host: &mut impl Host, step: &Step) {
        let is_memory = step.is(Class::Smem)
            || step.is_vmem() && host.target().generation() < Generation::Gfx10;
        if !is_memory {
            *self = Clause::default();
            return;
        }
        let scalar = Some(step.is(Class::Smem));
        let continues = scalar == self.scalar && !self.writes.is_empty();
        if scalar != self.scalar {
            *self = Clause { scalar, ..Clause::default() };
        }
        (self.reads, self.writes) = (self.reads.union(step.reads), self.writes.union(step.writes));
        let cure =
            "the clause overwrites one of its inputs and may be replayed; break it with s_nop";
        let both = self.reads.common(self.writes);
        host.hazard_after(continues && !both.is_empty(), "xnack-clause", cure, |earlier| {
            (earlier.reads | earlier.writes).meets(&both)
        });
    }
}
