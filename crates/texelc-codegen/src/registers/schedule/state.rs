//! The state, other than temporaries and SCC, that an instruction reads and changes.

use crate::machine::{Effects, Function, Inst, Op, Operand, OperandKind, Pseudo, Register};
use crate::registers::traits::{Traits, is_exec, touches_vectors};
use bitflags::bitflags;
use texelc_isa::Target;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct State: u8 {
        const MEMORY = 1;
        const LDS = 1 << 1;
        const SCRATCH = 1 << 2;
        const EXEC = 1 << 3;
        const M0 = 1 << 4;
        /// Modes and the like, which every instruction reads.
        const REST = 1 << 5;
        /// Changed with exec, unless that can only turn lanes off. After a block's first vector
        /// instruction, no write of exec does more.
        const MORE_LANES = 1 << 6;
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Access {
    pub traits: Traits,
    pub reads: State,
    pub changes: State,
}

impl Access {
    #[inline(always)]
    pub fn of(function: &Function, inst: &Inst, target: Target) -> Access {
        let traits = Traits::of(inst);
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
        let operands = &function.operands[inst.first as usize..inst.source_range().end];
        for (index, &operand) in
            operands.iter().enumerate().filter(|(_, it)| it.kind == OperandKind::Fixed)
        {
            *(if index < inst.def_count as usize { &mut changes } else { &mut reads }) |=
                named_by(operand);
        }
        if changes.contains(State::EXEC) {
            changes |= State::MORE_LANES;
        }
        Access { traits, reads, changes }
    }

    pub fn is_movable(self) -> bool {
        self.changes.is_empty() && !self.traits.contains(Traits::SIDE_EFFECTS)
    }

    pub fn is_load(self) -> bool {
        self.traits.intersects(Traits::MEMORY)
    }
}

#[inline]
fn named_by(operand: Operand) -> State {
    match (operand.kind, operand.register) {
        (OperandKind::Fixed, Register::M0) => State::M0,
        _ if is_exec(operand) => State::EXEC,
        _ => State::empty(),
    }
}
