//! GFX11 and GFX12 can miss a write to a scalar register that the vector unit read before.

use super::{Host, widen};
use crate::wave::program::Step;
use crate::wave::registers::{EXEC_BITS, M0_BIT, Registers, VCC_BITS};
use texelc_isa::Opcode::*;
use texelc_isa::{Class, Depctr, OperandKind};

#[derive(Clone, Default)]
pub(super) struct State {
    /// The registers whose next writes are at risk.
    watched: u128,
    /// Those of them that were written since, by each unit, and not waited for.
    by_scalar: u128,
    by_vector: u128,
}

impl State {
    pub fn join(&mut self, other: &State) -> bool {
        widen(&mut self.watched, other.watched)
            | widen(&mut self.by_scalar, other.by_scalar)
            | widen(&mut self.by_vector, other.by_vector)
    }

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

    /// Checks an ALU instruction's reads against the writes that were not waited for.
    fn check_reads(&mut self, host: &mut impl Host, step: &Step, name: &'static str) {
        let reads = step.reads.scalar;
        if step.is_salu() {
            // The scalar unit waits for the vector unit's results by itself.
            self.by_vector &= if reads & VCC_BITS != 0 { !VCC_BITS } else { !0 };
            self.by_vector &=
                if reads & !(VCC_BITS | EXEC_BITS | M0_BIT) != 0 { VCC_BITS } else { !0 };
        }
        let cure =
            "the scalar unit rewrote a register that the vector unit had read; wait for sa_sdst";
        let early = reads & self.by_scalar;
        host.hazard_after(early != 0, name, cure, |e| e.is_salu() && e.writes.scalar & early != 0);
        let cure =
            "the vector unit rewrote a register that it had read; wait for va_sdst or va_vcc";
        let early = reads & self.by_vector;
        host.hazard_after(early != 0, name, cure, |e| e.is_valu() && e.writes.scalar & early != 0);
    }

    fn record_writes(&mut self, step: &Step) {
        let pending = if step.is_salu() { &mut self.by_scalar } else { &mut self.by_vector };
        *pending |= step.writes.scalar & self.watched;
    }

    /// GFX11 in wave64: a register that served as a lane mask, until its next write.
    pub fn after_lane_mask(&mut self, host: &mut impl Host, step: &Step) {
        let inst = &step.inst;
        if host.target().is_wave32() || !(step.is_valu() || step.is_salu()) {
            return;
        }
        self.apply_waits(step);
        self.check_reads(host, step, "lane-mask-write");
        // Any other scalar operand pushes the mask out of the vector unit.
        let has_literal = || inst.srcs.iter().any(|source| source.kind == OperandKind::Literal);
        if step.is_valu() && (step.reads.scalar & !EXEC_BITS != 0 || has_literal()) {
            self.watched = 0;
        }
        self.record_writes(step);
        let mask = match inst.opcode {
            v_cndmask_b32 | v_cndmask_b16 | v_add_co_ci_u32 | v_sub_co_ci_u32
            | v_subrev_co_ci_u32 => Registers::of([inst.srcs[2]]).scalar,
            v_div_fmas_f32 | v_div_fmas_f64 => VCC_BITS,
            _ => 0,
        };
        self.watched = (self.watched | mask) & !(EXEC_BITS | step.writes.scalar);
    }

    /// GFX12: any register of a pair that the vector unit has ever read.
    pub fn after_vector_read(&mut self, host: &mut impl Host, step: &Step) {
        self.apply_waits(step);
        if step.is(Class::Smem) || step.is_vmem() && !step.is(Class::Flat) {
            (self.by_scalar, self.by_vector) = (0, 0);
        } else if step.is_valu() || step.is_salu() {
            self.check_reads(host, step, "sgpr-read-write");
            if step.is_valu() {
                let reads = step.reads.scalar & !(EXEC_BITS | M0_BIT);
                let even = (reads | reads >> 1) & (u128::MAX / 3);
                self.watched |= even | even << 1;
            }
            self.record_writes(step);
        }
    }
}
