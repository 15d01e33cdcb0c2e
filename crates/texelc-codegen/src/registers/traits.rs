//! What an instruction does that its operands do not show.

use crate::machine::{
    Bank, Effects, Function, Inst, InstFlags, Op, Operand, OperandFlags, OperandKind, Pseudo,
    Register, Summary, Temp, Traits,
};
use texelc_isa::{Access, Class, Opcode};

static OF_OPCODE: [Traits; Opcode::ALL.len()] = {
    let mut table = [Traits::empty(); Opcode::ALL.len()];
    let mut index = 0;
    while index < table.len() {
        table[index] = Traits::of_opcode(Opcode::ALL[index]);
        index += 1;
    }
    table
};

impl Traits {
    const FIXED_IN_PLACE: Traits = Traits::SIDE_EFFECTS.union(Traits::BARRIER);

    const fn with_if(self, condition: bool, more: Traits) -> Traits {
        if condition { self.union(more) } else { self }
    }

    const fn of_opcode(opcode: Opcode) -> Traits {
        let class = opcode.class();
        let writes_nothing =
            opcode.is_salu() && opcode.def_type().is_none() && !opcode.writes_scc();
        let reads_state = matches!(
            opcode,
            Opcode::s_getreg_b32 | Opcode::s_memtime | Opcode::s_memrealtime | Opcode::s_getpc_b64
        );
        let writes = matches!(opcode.access(), Some(Access::Store | Access::Atomic));
        let names_lanes =
            opcode.is_compare() || opcode.has_carry_out() || opcode.has_scalar_result();
        let lane_wise = match class {
            Class::Valu | Class::Vop3p => {
                !names_lanes && !opcode.is_tied() && !matches!(opcode, Opcode::v_permlane64_b32)
            }
            Class::Interp | Class::Vinterp | Class::LdsDirect => true,
            _ => matches!(class, Class::Image | Class::Buffer | Class::TypedBuffer),
        };
        Traits::empty()
            .with_if(lane_wise, Traits::LANE_WISE)
            .with_if(
                opcode.is_compare()
                    || opcode.has_carry_out()
                    || matches!(opcode, Opcode::v_cndmask_b32),
                Traits::NAMES_MASK,
            )
            .with_if(
                matches!(opcode, Opcode::v_fma_f32 | Opcode::v_mad_f32 | Opcode::v_fma_f16),
                Traits::ACCUMULATES,
            )
            .with_if(opcode.reads_scc(), Traits::READS_SCC)
            .with_if(opcode.writes_scc(), Traits::WRITES_SCC)
            .with_if(opcode.reads_exec(), Traits::READS_EXEC)
            .with_if(opcode.writes_exec(), Traits::WRITES_EXEC)
            .with_if(writes || matches!(class, Class::Export), Traits::SIDE_EFFECTS)
            .with_if(writes_nothing || opcode.writes_m0(), Traits::FIXED_IN_PLACE)
            .with_if(reads_state, Traits::BARRIER)
            .with_if(opcode.is_valu(), Traits::VECTOR_ALU)
            .with_if(opcode.is_transcendental(), Traits::TRANSCENDENTAL)
            .with_if(opcode.is_vmem(), Traits::VECTOR_MEMORY)
            .with_if(matches!(class, Class::Smem), Traits::SCALAR_MEMORY)
            .with_if(matches!(class, Class::Ds | Class::LdsDirect), Traits::LDS)
    }
}

#[inline(always)]
pub fn traits_of_opcode(opcode: Opcode) -> Traits {
    OF_OPCODE[opcode as usize]
}

/// The traits that do not depend on the operands.
#[inline]
pub fn traits_of(inst: &Inst) -> Traits {
    const SCRATCH: Traits = Traits::VECTOR_MEMORY.union(Traits::READS_EXEC);
    const CHANGES: Effects = (Effects::WRITES_MEMORY.union(Effects::WRITES_LDS))
        .union(Effects::WRITES_SCRATCH.union(Effects::ORDERED));
    let traits = match inst.op {
        Op::Real(opcode) => traits_of_opcode(opcode),
        Op::Pseudo(Pseudo::Phi) => return Traits::BARRIER,
        Op::Pseudo(Pseudo::Assembly) => Traits::FIXED_IN_PLACE | Traits::WRITES_SCC,
        Op::Pseudo(Pseudo::Copy | Pseudo::LoaderConstant) => Traits::empty(),
        Op::Pseudo(Pseudo::GlobalAddress) => Traits::WRITES_SCC,
        Op::Pseudo(Pseudo::ScratchLoad) => SCRATCH,
        Op::Pseudo(Pseudo::ScratchStore) => SCRATCH | Traits::SIDE_EFFECTS,
        Op::Pseudo(Pseudo::ExitIfNoLanes) => Traits::FIXED_IN_PLACE | Traits::READS_SCC,
        Op::Pseudo(_) => Traits::FIXED_IN_PLACE,
    };
    let clobbers_scc =
        inst.flags.intersects(InstFlags::EXACT | InstFlags::WATERFALL | InstFlags::IN_QUADS);
    traits.with_if(clobbers_scc, Traits::WRITES_SCC).with_if(
        inst.effects.intersects(CHANGES)
            || inst.def_count == 0 && !traits.intersects(Traits::WRITES_SCC),
        Traits::SIDE_EFFECTS,
    )
}

pub fn is_exec(operand: Operand) -> bool {
    operand.kind == OperandKind::Fixed
        && matches!(operand.register, Register::EXEC | Register::EXEC_HI)
}

pub fn writes_exec(function: &Function, inst: &Inst) -> bool {
    traits_of(inst).contains(Traits::WRITES_EXEC)
        || function.defs(inst).iter().any(|&def| is_exec(def))
}

pub fn touches_vectors(function: &Function, inst: &Inst) -> bool {
    let operands = &function.operands[inst.first as usize..inst.source_range().end];
    operands
        .iter()
        .filter_map(|operand| operand.temp())
        .any(|temp| function.temp(temp).bank == Bank::Vector)
}

/// Visits the lane masks that a vector ALU instruction's short form can only have in VCC.
#[inline]
pub fn for_each_mask(function: &Function, inst: &Inst, visit: impl FnMut(Temp)) {
    use Opcode::*;
    let (Op::Real(opcode), true) = (inst.op, inst.summary.has(Traits::NAMES_MASK)) else { return };
    let (def, source) = (|at| function.defs(inst).get(at), |at| function.sources(inst).get(at));
    let masks = match opcode {
        v_cndmask_b32 => [None, source(2)],
        v_add_co_u32 | v_sub_co_u32 | v_subrev_co_u32 => [def(1), None],
        v_add_co_ci_u32 | v_sub_co_ci_u32 | v_subrev_co_ci_u32 => [def(1), source(2)],
        _ if opcode.is_compare() => [def(0), None],
        _ => return,
    };
    masks.into_iter().filter_map(|mask| mask?.temp()).for_each(visit);
}

/// The dying addend of a multiply-add that has a short form which overwrites it.
#[inline]
pub fn accumulator(summary: Summary, sources: &[Operand]) -> Option<Operand> {
    let addend = sources.get(2).filter(|_| summary.has(Traits::ACCUMULATES));
    addend.copied().filter(|addend| addend.has(OperandFlags::LAST))
}
