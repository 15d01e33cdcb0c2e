//! The hazards of GFX6 to GFX9, which software cures by counting wait states.

use super::waits::{Counter, InFlight};
use super::{Host, Recent, widen};
use crate::wave::control::register_field;
use crate::wave::program::Step;
use crate::wave::registers::{EXEC_BITS, M0_BIT, Registers, VCC_BITS};
use texelc_isa::Opcode::*;
use texelc_isa::{Class, Feature, Flags, Form, Generation, Operand, OperandFlags};

#[derive(Clone, Default)]
pub(super) struct State {
    /// A scalar load may have corrupted `vccz`.
    vccz_corrupt: bool,
    /// The scalar registers that hold the condition of a `v_div_scale_f64`.
    scale_conditions: u128,
}

/// Checks the instruction that is about to run against those before it.
struct Distances<'a, 'h, H> {
    host: &'h mut H,
    recent: &'a Recent<'a>,
}

impl<H: Host> Distances<'_, '_, H> {
    /// Requires `states` wait states after any instruction that is a `cause`.
    fn require(&mut self, states: u32, name: &'static str, cause: impl Fn(&Step) -> bool) {
        if let Some(earlier) = self.recent.within(states).find(|earlier| cause(earlier)) {
            let cure =
                format!("put {states} wait states after the instruction at {:#x}", earlier.offset);
            self.host.hazard_at(Some(earlier), name, &cure);
        }
    }

    fn after_valu_write(&mut self, states: u32, name: &'static str, sgprs: u128) {
        self.require(states, name, |earlier| {
            earlier.is_valu() && earlier.writes.scalar & sgprs != 0
        });
    }

    fn after_m0_write(&mut self) {
        self.require(1, "salu-m0", |earlier| {
            earlier.is_salu() && earlier.writes.scalar & M0_BIT != 0
        });
    }
}

impl State {
    pub fn join(&mut self, other: &State) -> bool {
        widen(&mut self.vccz_corrupt, other.vccz_corrupt)
            | widen(&mut self.scale_conditions, other.scale_conditions)
    }

    pub fn before(
        &mut self,
        host: &mut impl Host,
        step: &Step,
        recent: &Recent,
        in_flight: &InFlight,
    ) {
        let mut distances = Distances { host, recent };
        if distances.host.target().has(Feature::Gfx90aInsts) {
            distances.require(3, "dot-result", |earlier| awaits_dot_product(step, earlier));
        }
        if step.is_valu() {
            before_valu(&mut distances, step);
        } else {
            before_other(&mut distances, step);
        }
        let (generation, opcode) = (host.target().generation(), step.inst.opcode);
        if recent.count == 0 {
            let lacks =
                host.target().has(Feature::SgprInitBug) && host.program().config().sgprs < 96;
            host.hazard(lacks, "sgpr-init", "this GPU needs 96 scalar registers declared");
        }
        if generation < Generation::Gfx8 {
            let tests_vccz = matches!(opcode, s_cbranch_vccz | s_cbranch_vccnz);
            let cure = "a scalar load corrupts vccz; wait for it, then write vcc again";
            host.hazard_after(tests_vccz && self.vccz_corrupt, "smem-vccz", cure, |e| {
                e.is(Class::Smem)
            });
            if step.is(Class::Smem) || step.writes.scalar & VCC_BITS != 0 {
                self.vccz_corrupt = in_flight.has(Counter::Scalar);
            }
        }
        if generation == Generation::Gfx6 {
            let cure = "GFX6 computes the condition of v_div_scale_f64 wrongly; compare the exponents instead";
            host.hazard_after(
                step.reads.scalar & self.scale_conditions != 0,
                "div-scale-condition",
                cure,
                |earlier| earlier.inst.opcode == v_div_scale_f64,
            );
            self.scale_conditions &= !step.writes.scalar;
            self.scale_conditions |= if opcode == v_div_scale_f64 { step.writes.scalar } else { 0 };
        }
    }
}

fn before_valu(distances: &mut Distances<impl Host>, step: &Step) {
    let (inst, target) = (&step.inst, distances.host.target());
    let generation = target.generation();
    match inst.opcode {
        v_readlane_b32 | v_writelane_b32 => {
            distances.after_valu_write(
                4,
                "valu-sgpr-lane-select",
                Registers::of([inst.srcs[1]]).scalar,
            );
        }
        v_div_fmas_f32 | v_div_fmas_f64 => {
            distances.after_valu_write(4, "valu-vcc-div-fmas", VCC_BITS)
        }
        _ => {}
    }
    if inst.form == Form::Dpp16 {
        let source = Registers::of([inst.srcs[0]]);
        distances.require(2, "valu-vgpr-dpp", |earlier| {
            earlier.is_valu() && earlier.writes.meets(&source)
        });
        distances.after_valu_write(5, "valu-exec-dpp", EXEC_BITS);
    }
    if generation == Generation::Gfx9 && step.is(Class::Interp) {
        distances.after_m0_write();
    }
    if generation == Generation::Gfx6 {
        if matches!(inst.opcode, v_readlane_b32 | v_readfirstlane_b32) {
            distances.require(1, "interp-readlane", |e| {
                e.is(Class::Interp) && e.writes.meets(&step.reads)
            });
        }
    } else {
        let states = 1 + u32::from(target.has(Feature::Gfx940Insts));
        distances.require(states, "store-data-overwrite", |earlier| {
            earlier.is_vmem() && step.writes.meets(&Registers::of(late_store_data(earlier)))
        });
    }
    if target.has(Feature::Shift64HighRegBug)
        && matches!(inst.opcode, v_lshlrev_b64 | v_lshrrev_b64 | v_ashrrev_i64)
    {
        // Registers come in blocks of eight, so an earlier end is only where the accumulators start.
        let is_last = inst.srcs[0].is_vgpr()
            && inst.srcs[0].value % 8 == 7
            && inst.srcs[0].value + 1 == distances.host.program().config().vgprs;
        let cure = "the count is in the last allocated register; move it";
        distances.host.hazard(is_last, "shift64-high-register", cure);
    }
    if target.has(Feature::Gfx940Insts) {
        let feeds = |earlier: &Step| earlier.writes.meets_in_vectors(&step.reads);
        if !inst.opcode.is_transcendental() {
            distances
                .require(1, "trans-forwarding", |e| e.inst.opcode.is_transcendental() && feeds(e));
        }
        distances.require(1, "partial-write-forwarding", |earlier| {
            writes_part(earlier) && feeds(earlier)
        });
        distances.after_valu_write(2, "valu-sgpr-valu", step.reads.scalar);
    }
}

fn before_other(distances: &mut Distances<impl Host>, step: &Step) {
    let (inst, target) = (&step.inst, distances.host.target());
    let generation = target.generation();
    if step.is_vmem() {
        distances.after_valu_write(5, "valu-sgpr-vmem", step.reads.scalar);
    }
    if step.is(Class::Scratch) && target.has(Feature::NegativeScratchOffsetBug) {
        let faults = inst.srcs[1].is_some() && inst.mods.offset() < 0;
        distances.host.hazard(
            faults,
            "negative-scratch-offset",
            "add the offset to the base first",
        );
    }
    if step.is(Class::Smem) && generation == Generation::Gfx6 {
        distances.after_valu_write(4, "valu-sgpr-smem", step.reads.scalar);
        if inst.srcs[0].dwords == 4 {
            let descriptor = Registers::of([inst.srcs[0]]);
            distances
                .require(4, "salu-descriptor-smem", |e| e.is_salu() && e.writes.meets(&descriptor));
        }
    }
    let needs_m0 = match inst.opcode {
        s_sendmsg | s_ttracedata => generation >= Generation::Gfx8,
        s_movrels_b32 | s_movrels_b64 | s_movreld_b32 | s_movreld_b64 | ds_read_addtid_b32
        | ds_write_addtid_b32 => generation == Generation::Gfx9,
        _ => generation == Generation::Gfx9 && step.is(Class::Buffer) && inst.mods.has(Flags::LDS),
    };
    if needs_m0 {
        distances.after_m0_write();
    }
    if inst.opcode == s_getreg_b32 {
        distances.require(2, "setreg-getreg", |earlier| {
            matches!(earlier.inst.opcode, s_setreg_b32 | s_setreg_imm32_b32)
                && register_field(&earlier.inst).0 == register_field(inst).0
        });
    }
}

/// Only the addend of a product of the same kind is forwarded.
fn awaits_dot_product(step: &Step, earlier: &Step) -> bool {
    let (opcode, result) = (earlier.inst.opcode, &earlier.writes);
    let is_used = match step.inst.opcode == opcode {
        true => result.meets_in_vectors(&Registers::of([step.inst.srcs[0], step.inst.srcs[1]])),
        false => result.meets_in_vectors(&step.reads) || result.meets_in_vectors(&step.writes),
    };
    is_used && opcode.is_dot_product()
}

/// The data of a store that reads it a cycle late.
fn late_store_data(store: &Step) -> Option<Operand> {
    let inst = &store.inst;
    let (data, late) = match inst.opcode.class() {
        // With a scalar offset in a register, the instruction takes that cycle anyway.
        Class::Buffer | Class::TypedBuffer => (inst.srcs[3], inst.srcs[2].is_constant()),
        Class::Image => (inst.srcs[3], inst.mods.has(Flags::R128)),
        _ => (inst.srcs[2], true),
    };
    (late && data.dwords > 2).then_some(data)
}

fn writes_part(step: &Step) -> bool {
    let inst = &step.inst;
    step.is_valu()
        && (inst.form == Form::Sdwa && inst.mods.dst_sel() != 6
            || inst.defs[0].has(OperandFlags::HI))
}
