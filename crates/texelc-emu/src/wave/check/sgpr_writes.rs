//! GFX11 and GFX12 can miss a write to a scalar register that the vector unit read before.

use crate::wave::machine::Machine;
use crate::wave::program::Step;
use crate::wave::registers::{EXEC_BITS, M0_BIT, Registers, VCC_BITS};
use texelc_isa::Opcode::*;
use texelc_isa::{Class, Depctr, OperandKind};

#[derive(Default)]
pub(super) struct State {
    /// The registers whose next writes are at risk.
    watched: u128,
    /// Those of them that were written since, by each unit, and not waited for.
    by_scalar: u128,
    by_vector: u128,
}

impl State {
    fn apply_waits(&mut self, step: &Step) {
        if step.drains(Depctr::SaSdst) {
            self.by_scalar = 0;
        }
        if step.drains(Depctr::VaSdst) {
            self.by_vector &= VCC_BITS;
        }
        if step.drains(Depctr::VaVcc) {
            self.by_vector &= !VCC_BITS;
        }
    }

    /// GFX11 in wave64: a register that served as a lane mask.
    pub fn after_lane_mask(&mut self, machine: &mut Machine, step: &Step) {
        let inst = &step.inst;
        if machine.wave.size == 32 || !(step.is_valu() || step.is_salu()) {
            return;
        }
        self.apply_waits(step);
        let cure =
            "the register was a lane mask and has been rewritten; wait for sa_sdst after the write";
        machine.hazard(step.reads.scalar & self.by_scalar != 0, "lane-mask-write", cure);
        if step.is_salu() {
            self.by_scalar |= step.writes.scalar & self.watched;
            self.watched &= !step.writes.scalar;
            return;
        }
        // Any other scalar operand pushes the mask out of the vector unit.
        if step.reads.scalar & !EXEC_BITS != 0
            || inst.sources().any(|source| source.kind == OperandKind::Literal)
        {
            self.watched = 0;
        }
        let mask = match inst.opcode {
            v_cndmask_b32 | v_cndmask_b16 | v_add_co_ci_u32 | v_sub_co_ci_u32
            | v_subrev_co_ci_u32 => Registers::of([inst.srcs[2]]).scalar,
            v_div_fmas_f32 | v_div_fmas_f64 => VCC_BITS,
            _ => 0,
        };
        self.watched |= mask & !EXEC_BITS;
    }

    /// GFX12: any register of a pair that the vector unit has ever read.
    pub fn after_vector_read(&mut self, machine: &mut Machine, step: &Step) {
        self.apply_waits(step);
        let (reads, writes) = (step.reads.scalar & !(EXEC_BITS | M0_BIT), step.writes.scalar);
        if step.is(Class::Smem) || step.is_vmem() && !step.is(Class::Flat) {
            (self.by_scalar, self.by_vector) = (0, 0);
        } else if step.is_valu() {
            let cure = "the register has been rewritten since the vector unit read it; wait with s_wait_alu";
            machine.hazard(reads & (self.by_scalar | self.by_vector) != 0, "sgpr-read-write", cure);
            let even = (reads | reads >> 1) & (u128::MAX / 3);
            self.watched |= even | even << 1;
            self.by_vector |= writes & self.watched;
        } else if step.is_salu() {
            // The scalar unit waits for the vector unit's results by itself.
            self.by_vector &= if reads & VCC_BITS != 0 { !VCC_BITS } else { !0 };
            self.by_vector &= if reads & !VCC_BITS != 0 { VCC_BITS } else { !0 };
            let cure =
                "the register has been rewritten since the vector unit read it; wait for sa_sdst";
            machine.hazard(reads & self.by_scalar != 0, "sgpr-read-write", cure);
            self.by_scalar |= writes & self.watched;
        }
    }
}
