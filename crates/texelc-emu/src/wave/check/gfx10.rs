//! The hazards of GFX10.1 and GFX10.3.

use super::waits::{Counter, InFlight};
use super::{Host, Recent, widen};
use crate::wave::memory_op::MemoryOp;
use crate::wave::program::{Action, Step};
use crate::wave::registers::EXEC_BITS;
use crate::world::AtomicOp;
use texelc_isa::Opcode::*;
use texelc_isa::{Class, Depctr, Feature};

#[derive(Clone, Default)]
pub(super) struct State {
    /// Scalar registers that a vector-memory or LDS instruction may still have to read.
    read_by_vector_memory: u128,
    /// Scalar registers that a scalar load may still have to read.
    read_by_scalar_load: u128,
    exec_read_by_scalar: bool,
    /// Whether the last access was to LDS rather than to memory, and whether a branch followed.
    last_access: Option<(bool, bool)>,
    /// Instructions left in the `s_clause`.
    clause: u16,
    permlane: Permlane,
}

/// `v_permlane` must not be the first vector instruction after `v_cmpx`.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Permlane {
    after_cmpx: bool,
}

impl Permlane {
    pub fn before(&mut self, host: &mut impl Host, step: &Step) {
        if step.is_valu() && step.inst.opcode != v_nop {
            let present = self.after_cmpx
                && step.inst.opcode.name().starts_with("v_permlane")
                && host.target().has(Feature::VcmpxPermlaneHazard);
            host.hazard_after(
                present,
                "vcmpx-permlane",
                "put a vector instruction other than v_nop after the v_cmpx",
                |earlier| {
                    earlier.inst.opcode.is_compare() && earlier.writes.scalar & EXEC_BITS != 0
                },
            );
            self.after_cmpx = step.inst.opcode.is_compare() && step.writes.scalar & EXEC_BITS != 0;
        }
    }
}

fn is_scattered(step: &Step) -> bool {
    step.is(Class::Image) && step.size > 8
}

fn is_wait(step: &Step) -> bool {
    step.inst.opcode.name().starts_with("s_wait")
}

impl State {
    pub fn can_join(&self, other: &State) -> bool {
        (self.last_access, self.clause, &self.permlane)
            == (other.last_access, other.clause, &other.permlane)
    }

    pub fn join(&mut self, other: &State) -> bool {
        widen(&mut self.read_by_vector_memory, other.read_by_vector_memory)
            | widen(&mut self.read_by_scalar_load, other.read_by_scalar_load)
            | widen(&mut self.exec_read_by_scalar, other.exec_read_by_scalar)
    }

    pub fn before(
        &mut self,
        host: &mut impl Host,
        step: &Step,
        recent: &Recent,
        in_flight: &InFlight,
    ) {
        let (inst, target) = (&step.inst, host.target());
        self.permlane.before(host, step);
        if inst.opcode == s_denorm_mode {
            let mut open = recent.within(3).take_while(|e| !e.is_valu() && !is_wait(e));
            host.hazard_at(
                open.find(|earlier| is_float_atomic(earlier)),
                "float-atomic-denorm-mode",
                "put 3 wait states after the atomic",
            );
        }
        let previous = recent.last();
        if target.has(Feature::Gfx10_3Insts) {
            let after_exec =
                previous.is_some_and(|e| e.is_salu() && e.writes.scalar & EXEC_BITS != 0);
            let cure = "put an instruction between the write of exec and this long instruction";
            return host.hazard_at(
                previous.filter(|_| after_exec && is_scattered(step) && step.size >= 16),
                "exec-nsa",
                cure,
            );
        }
        if let Some(previous) = previous {
            let odd_offset = (step.is(Class::Buffer) || step.is(Class::TypedBuffer))
                && inst.mods.offset() & 6 != 0;
            let long =
                is_scattered(previous) && previous.size >= 16 && target.has(Feature::NsaToVmemBug);
            host.hazard_at(
                (long && odd_offset).then_some(previous),
                "nsa-buffer",
                "put an s_nop after the image instruction",
            );
            let after_writelane = previous.inst.opcode == v_writelane_b32;
            host.hazard_at(
                (after_writelane && is_scattered(step)).then_some(previous),
                "writelane-nsa",
                "put an s_nop after the v_writelane",
            );
        }
        let in_clause = self.clause > 0 && target.has(Feature::NsaClauseBug);
        host.hazard_after(
            in_clause && is_scattered(step),
            "nsa-clause",
            "keep scattered addresses out of s_clause",
            |earlier| earlier.inst.opcode == s_clause,
        );
        self.clause = if inst.opcode == s_clause {
            (inst.mods.simm16() & 63) + 1
        } else {
            self.clause.saturating_sub(1)
        };
        let bad_branch = inst.opcode.is_branch()
            && inst.mods.simm16() == 0x3f
            && target.has(Feature::Offset3fBug);
        host.hazard(bad_branch, "branch-offset-3f", "put an s_nop after the branch");
        host.hazard(
            inst.opcode == s_inst_prefetch,
            "instruction-prefetch",
            "it can hang this GPU; leave it out",
        );
        let lost_offset = step.is(Class::Flat)
            && inst.mods.offset() != 0
            && target.has(Feature::FlatSegmentOffsetBug);
        host.hazard(
            lost_offset,
            "flat-offset",
            "this GPU ignores the offset; add it to the address",
        );
        self.scalar_overwrites(host, step, in_flight);
        self.accesses_around_branch(host, step);
    }

    fn scalar_overwrites(&mut self, host: &mut impl Host, step: &Step, in_flight: &InFlight) {
        let writes = step.writes.scalar;
        if step.is_vmem() || step.is(Class::Ds) {
            self.read_by_vector_memory |= step.reads.scalar | EXEC_BITS;
        } else if step.is_valu() || step.drains(Depctr::VmVsrc) || !in_flight.has_vector_access() {
            self.read_by_vector_memory = 0;
        } else {
            let cure = "a memory instruction may still read the register; put a vector instruction or a vm_vsrc wait between";
            host.hazard_after(
                writes & self.read_by_vector_memory != 0,
                "vmem-scalar-write",
                cure,
                |e| (e.is_vmem() || e.is(Class::Ds)) && (e.reads.scalar | EXEC_BITS) & writes != 0,
            );
        }

        let is_real_salu = step.is_salu() && !step.is(Class::Sopp) && !is_wait(step);
        if step.is(Class::Smem) {
            self.read_by_scalar_load |= step.reads.scalar;
        } else if is_real_salu || !in_flight.has(Counter::Scalar) {
            self.read_by_scalar_load = 0;
        } else if step.is_valu() {
            let cure =
                "a scalar load may still read the register; put a scalar ALU instruction between";
            host.hazard_after(
                writes & self.read_by_scalar_load != 0,
                "smem-vector-write",
                cure,
                |e| e.is(Class::Smem) && e.reads.scalar & writes != 0,
            );
        }

        if step.is_valu() {
            let present = writes & EXEC_BITS != 0 && self.exec_read_by_scalar;
            host.hazard_after(present, "exec-read-vector-write", "wait for sa_sdst first", |e| {
                !e.is_valu() && e.reads.scalar & EXEC_BITS != 0
            });
            self.exec_read_by_scalar &= writes == 0;
        } else {
            self.exec_read_by_scalar &= !step.drains(Depctr::SaSdst);
            self.exec_read_by_scalar |= step.reads.scalar & EXEC_BITS != 0;
        }
    }

    fn accesses_around_branch(&mut self, host: &mut impl Host, step: &Step) {
        let inst = &step.inst;
        if step.is(Class::Ds) || step.is_vmem() && !step.is(Class::Flat) {
            let is_lds = step.is(Class::Ds);
            let cure =
                "LDS and memory are accessed on opposite sides of a branch; wait for vscnt 0";
            host.hazard_after(
                self.last_access == Some((!is_lds, true)),
                "lds-branch-vmem",
                cure,
                |e| {
                    if is_lds { e.is_vmem() } else { e.is(Class::Ds) }
                },
            );
            self.last_access = Some((is_lds, false));
        } else if inst.opcode.is_branch() {
            self.last_access = self.last_access.map(|(is_lds, _)| (is_lds, true));
        } else if inst.opcode == s_waitcnt_vscnt && inst.mods.simm16() == 0 {
            self.last_access = None;
        }
    }
}

fn is_float_atomic(step: &Step) -> bool {
    use texelc_isa::image::{AtomicOp as Image, ImageKind};
    match step.action {
        Action::Memory(MemoryOp::Atomic { op, .. }) => {
            matches!(op, AtomicOp::FAdd | AtomicOp::FMin | AtomicOp::FMax | AtomicOp::FCompareSwap)
        }
        Action::Image => matches!(
            step.inst.image().map(|view| view.op().kind()),
            Some(ImageKind::Atomic(Image::FMin | Image::FMax | Image::FCmpSwap))
        ),
        _ => false,
    }
}
