//! The checks that follow a wave along the path that it executes.
//!
//! They see every instruction just before it runs, whether or not any lane is active.

mod gcn;
mod gfx10;
mod gfx11;
mod sgpr_writes;
mod waits;

use super::launch::{Finding, FindingKind};
use super::machine::Machine;
use super::program::{Program, Step};
use super::registers::Registers;
use rustc_hash::FxHashSet;
use texelc_isa::{Class, Depctr, Feature, Generation, Opcode, OperandKind};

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

impl Machine<'_> {
    /// Reports the hazard `name` if it is `present`.
    #[inline]
    fn hazard(&mut self, present: bool, name: &'static str, cure: &str) {
        if present {
            self.report(FindingKind::Hazard(name), || format!("hazard {name}: {cure}"));
        }
    }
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
#[derive(Default)]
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
    recent: Recent<'a>,
    waits: waits::InFlight,
    clause: Clause,
    gcn: gcn::State,
    gfx10: gfx10::State,
    gfx11: gfx11::State<'a>,
    sgpr_writes: sgpr_writes::State,
}

impl<'a> Checker<'a> {
    pub fn before(&mut self, machine: &mut Machine, step: &'a Step) {
        check_declared(machine, step);
        self.waits.before(machine, step);
        if machine.program.target().has(Feature::Xnack) {
            self.clause.before(machine, step);
        }
        match machine.generation() {
            Generation::Gfx10 => self.gfx10.before(machine, step, &self.recent, &self.waits),
            Generation::Gfx11 => {
                self.gfx11.before(machine, step, &self.recent, &self.waits);
                self.sgpr_writes.after_lane_mask(machine, step);
            }
            Generation::Gfx12 => {
                self.gfx11.before(machine, step, &self.recent, &self.waits);
                self.sgpr_writes.after_vector_read(machine, step);
            }
            _ => self.gcn.before(machine, step, &self.recent, &self.waits),
        }
        self.recent.push(step);
    }

    /// The wave leaves the function with values in its registers.
    pub fn at_return(&self, machine: &mut Machine) {
        self.waits.at_return(machine);
    }
}

fn check_declared(machine: &mut Machine, step: &Step) {
    let (program, config) = (machine.program, machine.program.config());
    // Before GFX10, vcc lies at the top of the declared registers.
    let reserved = if program.uses_vcc && machine.generation() < Generation::Gfx10 { 2 } else { 0 };
    // Image addresses are checked as they are read: the descriptor may tell how long they are.
    for operand in step.inst.defs.iter().chain(&step.inst.srcs) {
        let (letter, declared) = match operand.kind {
            OperandKind::Vgpr => ('v', config.vgprs),
            OperandKind::Sgpr => ('s', config.sgprs.saturating_sub(reserved)),
            _ => continue,
        };
        let last = operand.value + u32::from(operand.dwords.max(1)) - 1;
        if last >= declared {
            machine.report(FindingKind::BeyondDeclared, || {
                format!("it uses {letter}{last}, but the object declares room for only {declared} such registers")
            });
        }
    }
}

/// A run of scalar or of vector memory instructions, which a page fault replays as a whole.
#[derive(Default)]
struct Clause {
    /// Whether it is scalar, if there is one.
    scalar: Option<bool>,
    reads: Registers,
    writes: Registers,
}

impl Clause {
    fn before(&mut self, machine: &mut Machine, step: &Step) {
        let is_memory =
            step.is(Class::Smem) || step.is_vmem() && machine.generation() < Generation::Gfx10;
        if !is_memory {
            self.scalar = None;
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
        machine.hazard(continues && self.reads.meets(&self.writes), "xnack-clause", cure);
    }
}
