//! The hazards of GFX11 and GFX12 that concern vector registers and exports.

use super::forwarding::Forwarding;
use super::gfx10::Permlane;
use super::waits::InFlight;
use super::{Host, Recent, widen};
use crate::wave::control::FREE_VGPRS;
use crate::wave::program::Step;
use crate::wave::registers::{EXEC_BITS, Registers, VCC_BITS};
use std::collections::VecDeque;
use texelc_isa::Opcode::*;
use texelc_isa::{Class, Depctr, Feature, Generation, Operand, OperandFlags, Target};

/// No hazard reaches back over more vector instructions than this.
const WINDOW: usize = 15;
const TRANS_WINDOW: usize = 6;

#[derive(Clone, Default)]
pub(super) struct State<'a> {
    /// The vector instructions that may be unfinished, latest first.
    pipeline: VecDeque<&'a Step>,
    pub forwarding: Forwarding<'a>,
    /// Registers that a vector-memory or LDS instruction may still use.
    used_by_memory: Registers,
    /// What the last vector instruction wrote, if it was a matrix product.
    product: Registers,
    permlane: Permlane,
    priority: u16,
}

/// Whether `step` reads what `earlier` wrote, and not merely the other half of its register.
fn uses_result(step: &Step, earlier: &Step) -> bool {
    let (inst, result) = (&step.inst, earlier.inst.defs[0]);
    let is_other_half = |at: usize, source: &Operand| {
        inst.opcode.src_types().get(at).is_some_and(|ty| ty.is_16_bit())
            && source.has(OperandFlags::HI) != result.has(OperandFlags::HI)
    };
    let misses = || {
        earlier.inst.opcode.def_type().is_some_and(|ty| ty.is_16_bit())
            && step.is(Class::Valu)
            && !inst.opcode.is_tied()
            && inst.srcs.iter().enumerate().all(|(at, source)| {
                !Registers::of([*source]).meets(&earlier.writes) || is_other_half(at, source)
            })
    };
    earlier.writes.meets_in_vectors(&step.reads) && !misses()
}

/// The low half of the result is written before the high half's sources are read.
fn check_wide_multiply(host: &mut impl Host, step: &Step) {
    let ([a, b, addend, ..], result) = (step.inst.srcs, step.inst.defs[0]);
    let present =
        step.writes.meets_in_vectors(&Registers::of([a, b, Operand { dwords: 1, ..addend }]));
    host.hazard(
        present,
        "mad64-overlap",
        "the result overlaps a source; give it registers of its own",
    );
    // Overlapping the addend's high half spoils only the result's, which a 32-bit multiply-add
    // never uses. Spoiling it here makes any use show.
    if !present && step.writes.meets_in_vectors(&step.reads) {
        host.spoil(result);
    }
}

impl<'a> State<'a> {
    /// Whether no rule can tell the two apart but by what [`State::join`] takes.
    pub fn can_join(&self, other: &State, target: Target, loads_directly: bool) -> bool {
        let reach = match loads_directly {
            true => WINDOW,
            false => TRANS_WINDOW * usize::from(target.has(Feature::ValuTransUseHazard)),
        };
        let seen = |state: &State, at| {
            let matters = |step: &&&Step| loads_directly || step.inst.opcode.is_transcendental();
            state.pipeline.get(at).filter(matters).map(|step| step.offset)
        };
        (0..reach).all(|at| seen(self, at) == seen(other, at))
            && (&self.permlane, self.priority) == (&other.permlane, other.priority)
    }

    pub fn join(&mut self, other: &Self) -> bool {
        widen(&mut self.used_by_memory, other.used_by_memory)
            | widen(&mut self.product, other.product)
            | self.forwarding.join(&other.forwarding)
    }

    pub fn before(
        &mut self,
        host: &mut impl Host,
        step: &'a Step,
        recent: &Recent,
        in_flight: &InFlight,
    ) {
        let (inst, target) = (&step.inst, host.target());
        self.permlane.before(host, step);
        if step.is_valu() {
            self.before_valu(host, step);
            self.matrix(host, step);
        } else if step.is(Class::LdsDirect) {
            self.before_direct_load(host, step);
        } else if inst.opcode == s_sendmsg && inst.mods.simm16() == FREE_VGPRS {
            let after_nop = recent.last().is_some_and(|previous| previous.inst.opcode == s_nop);
            let present = !after_nop && target.generation() == Generation::Gfx11;
            host.hazard(present, "free-vgprs", "put an s_nop before the message");
        }
        if target.has(Feature::RequiredExportPriority) {
            self.export_priority(host, step, recent);
        }

        let is_memory = step.is_vmem() || step.is(Class::Ds);
        if is_memory {
            self.used_by_memory = self.used_by_memory.union(step.reads).union(step.writes);
        } else if step.is_valu()
            || step.is(Class::Export)
            || step.drains(Depctr::VmVsrc)
            || !in_flight.has_vector_access()
        {
            self.used_by_memory = Registers::default();
        }
        let drains =
            step.drains(Depctr::VaVdst) || step.is(Class::LdsDirect) && inst.mods.wait_vdst() == 0;
        if step.is_valu() {
            self.pipeline.truncate(WINDOW - 1);
            self.pipeline.push_front(step);
            if target.generation() == Generation::Gfx11 && !target.is_wave32() {
                self.forwarding.after_valu(step);
            }
        } else if is_memory || step.is(Class::Export) || drains {
            self.pipeline.clear();
            self.forwarding.clear();
        } else if step.writes.scalar & EXEC_BITS != 0 {
            self.forwarding.after_exec_write();
        }
    }

    /// A product takes many cycles, in which it goes on reading its factors and writing its result.
    fn matrix(&mut self, host: &mut impl Host, step: &Step) {
        let earlier = std::mem::take(&mut self.product);
        if step.inst.opcode.is_matrix() {
            let factors = Registers::of([step.inst.srcs[0], step.inst.srcs[1]]);
            let cure = "a factor is the result of the product before it; put v_nop between them";
            host.hazard_after(factors.meets(&earlier), "wmma", cure, |it| {
                it.inst.opcode.is_matrix()
            });
            let cure = "the result overlaps a factor; give it registers of its own";
            host.hazard(factors.meets(&step.writes), "wmma-overlap", cure);
            self.product = step.writes;
        }
    }

    fn before_valu(&self, host: &mut impl Host, step: &Step) {
        let (inst, target) = (&step.inst, host.target());
        if target.has(Feature::ValuTransUseHazard) {
            let earlier = self.pipeline.iter().take(TRANS_WINDOW).copied();
            let mut transcendentals = earlier.filter(|e| e.inst.opcode.is_transcendental()).take(2);
            host.hazard_at(
                transcendentals.find(|earlier| uses_result(step, earlier)),
                "trans-use",
                "it reads a fresh transcendental result; wait for va_vdst 0",
            );
        }
        if target.has(Feature::MadIntraFwdBug)
            && matches!(inst.opcode, v_mad_u64_u32 | v_mad_i64_i32)
        {
            check_wide_multiply(host, step);
        }
        let cure =
            "it reads registers written on both sides of a write of exec; wait for va_vdst 0";
        host.hazard_at(self.forwarding.completed_by(step), "partial-forwarding", cure);
        if let Some([x, y]) = inst.halves().filter(|_| target.generation() == Generation::Gfx11) {
            let alike = |(a, b): (&Operand, &Operand)| {
                a.is_vgpr() && b.is_vgpr() && (a.value ^ b.value) & 1 == 0
            };
            let cure = "two first or two second sources are both even or both odd, so one may be read too early; do not pair them";
            host.hazard(x.srcs.iter().zip(&y.srcs).take(2).any(alike), "dual-parity", cure);
        }
        if inst.opcode.has_scalar_result() && inst.opcode.name().starts_with("v_s_") {
            host.hazard(
                step.writes.scalar & VCC_BITS != 0,
                "scalar-trans-vcc",
                "choose a result other than vcc",
            );
        }
    }

    fn before_direct_load(&mut self, host: &mut impl Host, step: &Step) {
        let uses = |earlier: &Step| {
            earlier.reads.meets(&step.writes) || earlier.writes.meets(&step.writes)
        };
        if let Some(distance) = self.pipeline.iter().position(|entry| uses(entry)) {
            // Transcendentals run beside the other instructions, so counts mean nothing then.
            let unordered = self
                .pipeline
                .iter()
                .take(distance + 1)
                .any(|entry| entry.inst.opcode.is_transcendental());
            let allowed = if unordered { 0 } else { distance };
            let cure = "a vector instruction may still use the register; lower the instruction's wait for va_vdst";
            host.hazard_at(
                (usize::from(step.inst.mods.wait_vdst()) > allowed)
                    .then(|| self.pipeline[distance]),
                "lds-direct-valu",
                cure,
            );
        }
        if host.target().generation() >= Generation::Gfx12 && step.inst.mods.wait_vsrc() == 0 {
            self.used_by_memory = Registers::default();
        }
        let cure = "a memory instruction may still use the register; wait for vm_vsrc 0";
        host.hazard_after(self.used_by_memory.meets(&step.writes), "lds-direct-vmem", cure, |e| {
            (e.is_vmem() || e.is(Class::Ds)) && uses(e)
        });
    }

    fn export_priority(&mut self, host: &mut impl Host, step: &Step, recent: &Recent) {
        let lowers = step.inst.opcode == s_setprio && step.inst.mods.simm16() == 0;
        if step.is(Class::Export) {
            host.hazard(
                self.priority == 0,
                "export-priority",
                "raise the priority with s_setprio before exporting",
            );
        } else if recent.last().is_some_and(|previous| previous.is(Class::Export)) {
            host.hazard_at(
                recent.last().filter(|_| !lowers),
                "export-priority",
                "end each run of exports with s_setprio 0",
            );
        }
        if step.inst.opcode == s_setprio {
            self.priority = step.inst.mods.simm16() & 3;
        }
    }
}
