//! Works out an instruction's [`Summary`].

use super::traits::{is_exec, touches_vectors};
use crate::machine::{
    Bank, Effects, Function, Inst, InstFlags, Op, Operand, OperandFlags, OperandKind, Pseudo,
    Register, State, Summary, Traits,
};
use texelc_isa::Target;

const BOUND: OperandFlags =
    OperandFlags::JOINED.union(OperandFlags::PINNED).union(OperandFlags::TIED);

/// The kinds and the flags that occur among some operands.
#[derive(Clone, Copy, Default)]
pub struct Occurring {
    kinds: u8,
    flags: OperandFlags,
}

impl Occurring {
    #[inline(always)]
    pub fn add(&mut self, operand: Operand) {
        self.kinds |= operand.kind as u8;
        self.flags |= operand.flags;
    }

    fn has(self, kind: OperandKind) -> bool {
        self.kinds & kind as u8 != 0
    }
}

/// Whether it is vector arithmetic into one VGPR that nothing else is true of.
#[inline(always)]
pub fn is_ordinary(function: &Function, inst: &Inst, traits: Traits, def: Operand) -> bool {
    const WANTED: Traits = Traits::VECTOR_ALU.union(Traits::READS_EXEC).union(Traits::LANE_WISE);
    let harmless = Traits::TRANSCENDENTAL | Traits::NAMES_MASK | Traits::ACCUMULATES;
    traits.difference(harmless) == WANTED
        && inst.flags.is_empty() & inst.effects.is_empty() & (inst.def_count == 1)
        && (def.kind == OperandKind::Temp) & def.flags.difference(OperandFlags::LAST).is_empty()
        && function.temps[def.value as usize].bank == Bank::Vector
}

/// The summary of an instruction that [`is_ordinary`], if its sources are too.
#[inline(always)]
pub fn ordinary(
    inst: &Inst,
    traits: Traits,
    sources: Occurring,
    target: Target,
) -> Option<Summary> {
    let is_odd = sources.has(OperandKind::Fixed)
        | sources.has(OperandKind::Undefined)
        | sources.flags.intersects(BOUND);
    let Op::Real(opcode) = inst.op else { return None };
    (!is_odd && !opcode.reads_m0(target)).then_some(Summary {
        traits: traits | Traits::UNCONSTRAINED,
        reads: State::REST | State::EXEC,
        changes: State::empty(),
    })
}

#[inline(never)]
pub fn any(
    function: &Function,
    inst: &Inst,
    mut traits: Traits,
    sources: Occurring,
    target: Target,
) -> Summary {
    let (mut reads, mut changes) = (State::REST, State::empty());
    reads.set(State::EXEC, traits.contains(Traits::READS_EXEC));
    changes.set(State::EXEC, traits.contains(Traits::WRITES_EXEC));
    if !inst.effects.is_empty() {
        for (state, read, written) in [
            (State::MEMORY, Effects::READS_MEMORY, Effects::WRITES_MEMORY),
            (State::LDS, Effects::READS_LDS, Effects::WRITES_LDS),
            (State::SCRATCH, Effects::READS_SCRATCH, Effects::WRITES_SCRATCH),
        ] {
            reads.set(state, inst.effects.contains(read));
            changes.set(state, inst.effects.contains(written));
        }
    }
    match inst.op {
        Op::Pseudo(Pseudo::Fence | Pseudo::Barrier | Pseudo::Wait) => {
            changes |= State::MEMORY | State::LDS | State::SCRATCH
        }
        _ if traits.contains(Traits::BARRIER) => changes = State::all(),
        Op::Real(opcode) => reads.set(State::M0, opcode.reads_m0(target)),
        Op::Pseudo(_) => {}
    }
    // Allocation may move VGPRs before any instruction that has one, so each depends on exec.
    if (traits.contains(Traits::VECTOR_ALU) && !reads.contains(State::EXEC)
        || inst.is(Pseudo::Copy))
        && touches_vectors(function, inst)
    {
        reads |= State::EXEC;
    }
    if !traits.contains(Traits::VECTOR_MEMORY) {
        changes |= named_by(function.defs(inst));
    }
    if sources.has(OperandKind::Fixed) {
        reads |= named_by(function.sources(inst));
    }
    if changes.contains(State::EXEC) {
        changes |= State::MORE_LANES;
    }
    let shows_lanes = sources.has(OperandKind::Fixed)
        || !inst.effects.is_empty()
        || !(InstFlags::SCATTERED | InstFlags::EARLY_CLOBBER).contains(inst.flags);
    if shows_lanes {
        traits.remove(Traits::LANE_WISE);
    }
    traits.set(Traits::BOUND_SOURCES, sources.flags.intersects(BOUND));
    Summary { traits, reads, changes }
}

fn named_by(operands: &[Operand]) -> State {
    let state = |&operand: &Operand| match (operand.kind, operand.register) {
        (OperandKind::Fixed, Register::M0) => State::M0,
        _ if is_exec(operand) => State::EXEC,
        _ => State::empty(),
    };
    operands.iter().map(state).collect()
}
