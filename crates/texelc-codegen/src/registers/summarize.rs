//! Works out each instruction's [`Summary`], which all later passes of this folder go by.

use super::traits::{is_exec, touches_vectors, traits_of, traits_of_opcode};
use crate::machine::{
    Bank, Effects, Function, Inst, InstFlags, Op, Operand, OperandFlags, OperandKind, Pseudo,
    Register, State, Summary, Traits,
};
use texelc_isa::{Flags, Generation, Opcode, Target};

const BOUND: OperandFlags =
    OperandFlags::JOINED.union(OperandFlags::PINNED).union(OperandFlags::TIED);

/// With `general_paths` no instruction is [`Traits::UNCONSTRAINED`], which turns off the short cuts
/// that liveness, scheduling and allocation take for that trait.
///
/// Returns all that the instructions change.
#[inline(never)]
pub fn run(function: &mut Function, target: Target, general_paths: bool) -> State {
    let mut changed = State::empty();
    let runs_twice = target.generation() >= Generation::Gfx10 && !target.is_wave32();
    let mut insts = std::mem::take(&mut function.insts);
    // Nothing takes that trait away again.
    for inst in insts.iter_mut().filter(|inst| !inst.summary.has(Traits::UNCONSTRAINED)) {
        let mut sources = Occurring::default();
        function.sources(inst).iter().for_each(|&source| sources.add(source));
        inst.summary = match unconstrained(function, inst, sources, target) {
            Some(summary) if !general_paths => summary,
            _ => any(function, inst, sources, target),
        };
        if runs_twice && inst.summary.has(Traits::NAMES_MASK) && may_lose_source(function, inst) {
            inst.flags |= InstFlags::EARLY_CLOBBER;
        }
        changed |= inst.summary.changes;
    }
    function.insts = insts;
    changed
}

/// *wave64-mask-overlap*: from GFX10 on, a wave of 64 runs an instruction as two halves, and the first
/// half's mask must not replace a scalar that the second reads. Only lane masks have two registers.
fn may_lose_source(function: &Function, inst: &Inst) -> bool {
    let has_scalar = |operands: &[Operand], size: u8| {
        let mut infos = operands.iter().filter_map(|it| it.temp()).map(|temp| function.temp(temp));
        infos.any(|info| (info.bank, info.size) == (Bank::Scalar, size))
    };
    has_scalar(function.sources(inst), 1) && has_scalar(function.defs(inst), 2)
}

/// The kinds and the flags that occur among some operands.
#[derive(Clone, Copy, Default)]
struct Occurring {
    kinds: u8,
    flags: OperandFlags,
}

impl Occurring {
    #[inline(always)]
    fn add(&mut self, operand: Operand) {
        self.kinds |= operand.kind as u8;
        self.flags |= operand.flags;
    }

    fn has(self, kind: OperandKind) -> bool {
        self.kinds & kind as u8 != 0
    }
}

/// A short cut for vector arithmetic into one VGPR that nothing else is true of.
#[inline(always)]
fn unconstrained(
    function: &Function,
    inst: &Inst,
    sources: Occurring,
    target: Target,
) -> Option<Summary> {
    let Op::Real(opcode) = inst.op else { return None };
    let (traits, def) = (traits_of_opcode(opcode), *function.operands.get(inst.first as usize)?);
    let is_odd = sources.has(OperandKind::Fixed)
        | sources.has(OperandKind::Undefined)
        | sources.flags.intersects(BOUND);
    let applies = traits.are_plain_vector()
        && inst.flags.is_empty() & inst.effects.is_empty() & (inst.def_count == 1) & !is_odd
        && (def.kind == OperandKind::Temp) & def.flags.difference(OperandFlags::LAST).is_empty()
        && function.temps[def.value as usize].bank == Bank::Vector
        && !opcode.reads_m0(target);
    applies.then_some(unconstrained_summary(opcode))
}

/// For an instruction that is known to be [`Traits::UNCONSTRAINED`].
#[inline(always)]
pub fn unconstrained_summary(opcode: Opcode) -> Summary {
    let traits = traits_of_opcode(opcode) | Traits::UNCONSTRAINED;
    Summary { traits, reads: State::REST | State::EXEC, changes: State::empty() }
}

#[inline(never)]
fn any(function: &Function, inst: &Inst, sources: Occurring, target: Target) -> Summary {
    let mut traits = traits_of(inst);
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
        Op::Real(opcode) => {
            let is_told = inst.modifiers.has(Flags::GDS | Flags::LDS | Flags::ROW_EN);
            reads.set(State::M0, is_told || opcode.reads_m0(target))
        }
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
