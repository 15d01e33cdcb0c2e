//! Interpolation, exports, and the rules about helper lanes.

use super::launch::FindingKind;
use super::machine::{Machine, Stop};
use super::state::{EXEC, M0, Reach, lanes_of, whole_quads};
use crate::float::{self, Float, Half};
use crate::world::Export;
use texelc_isa::Opcode::*;
use texelc_isa::{Flags, Generation, Inst, Operand, OperandFlags};

/// The export targets up to this one hold colours or depth, or nothing.
const NULL_TARGET: u8 = 9;
const DUAL_SOURCE_TARGETS: [u8; 2] = [21, 22];

impl Machine<'_> {
    pub(super) fn interpolate(&mut self, inst: &Inst) -> Result<(), Stop> {
        let (exec, def, mods, mode) = (self.wave.exec(), inst.defs[0], inst.mods, self.wave.mode);
        if inst.opcode == lds_direct_load {
            self.direct_load(inst);
            return Ok(());
        }
        if mods.omod() != 0 {
            return Err(Stop::Unsupported);
        }
        let written = if inst.opcode == lds_param_load { whole_quads(exec) } else { exec };
        let from_registers =
            self.generation() >= Generation::Gfx11 && inst.opcode != lds_param_load;
        let half_result = matches!(
            inst.opcode,
            v_interp_p2_f16
                | v_interp_p2_legacy_f16
                | v_interp_p2_f16_f32
                | v_interp_p2_rtz_f16_f32
        );
        let mut undefined = self.wave.undefined_in(inst.srcs[usize::from(from_registers)]);
        if inst.opcode == v_interp_p2_f32 {
            undefined |= self.wave.undefined_in(def);
        } else if inst.opcode == v_interp_p2_f32_inreg {
            undefined |= self.wave.undefined_in(inst.srcs[2]);
        }
        let (mut results, mut parameters, mut quad) = ([0; 64], [0; 3], usize::MAX);
        for lane in lanes_of(written) {
            if !from_registers && quad != lane & !3 {
                quad = lane & !3;
                let (thread, m0) = (self.wave.thread(lane), self.wave.sgprs[M0]);
                parameters = self.world.attribute(thread, m0, mods.attr(), mods.attr_chan());
            }
            let wave = &*self.wave;
            let signed = |operand: Operand, value: f32| {
                let value = if operand.has(OperandFlags::ABS) { value.abs() } else { value };
                if operand.has(OperandFlags::NEG) { -value } else { value }
            };
            let widen = |word: u32, high: bool| {
                mode.input(Half((word >> (16 * u32::from(high))) as u16)) as f32
            };
            let single = |at: usize, lane| {
                signed(inst.srcs[at], f32::from_bits(wave.lane(inst.srcs[at], 0, lane)))
            };
            let half = |at: usize, lane| {
                let operand = inst.srcs[at];
                signed(operand, widen(wave.lane(operand, 0, lane), operand.has(OperandFlags::HI)))
            };
            let [p0, p10, p20] = parameters.map(f32::from_bits);
            let halves = || parameters.map(|word| widen(word, mods.has(Flags::HIGH)));
            let first = lane & !3;
            let (slope, weight, base) = match inst.opcode {
                lds_param_load => {
                    results[lane] = parameters.get(lane & 3).copied().unwrap_or(0);
                    continue;
                }
                v_interp_mov_f32 => {
                    results[lane] = parameters[(usize::from(mods.interp_param()) + 1) % 3];
                    continue;
                }
                v_interp_p1_f32 => (p10, single(0, lane), p0),
                v_interp_p2_f32 => (p20, single(0, lane), f32::from_bits(wave.lane(def, 0, lane))),
                v_interp_p1ll_f16 => (halves()[1], single(0, lane), halves()[0]),
                v_interp_p1lv_f16 => (
                    halves()[1],
                    single(0, lane),
                    widen(wave.lane(inst.srcs[1], 0, lane), mods.has(Flags::HIGH)),
                ),
                v_interp_p2_f16 | v_interp_p2_legacy_f16 => {
                    (halves()[2], single(0, lane), single(1, lane))
                }
                v_interp_p10_f32 => (single(0, first + 1), single(1, lane), single(2, first)),
                v_interp_p2_f32_inreg => (single(0, first + 2), single(1, lane), single(2, lane)),
                v_interp_p10_f16_f32 => (half(0, first + 1), single(1, lane), half(2, first)),
                v_interp_p2_f16_f32 | v_interp_p2_rtz_f16_f32 => {
                    (half(0, first + 2), single(1, lane), single(2, lane))
                }
                _ => return Err(Stop::Unsupported),
            };
            let mut value = float::fma(mode, slope, weight, base);
            if mods.has(Flags::CLAMP) {
                value = float::clamp(mode, value);
            }
            results[lane] = if half_result {
                let half = match inst.opcode {
                    v_interp_p2_rtz_f16_f32 => float::half_towards_zero(mode, value),
                    _ => float::convert(mode, value),
                };
                let shift = 16 * u32::from(def.has(OperandFlags::HI));
                let clears =
                    inst.opcode == v_interp_p2_legacy_f16 || self.generation() == Generation::Gfx8;
                let kept = if clears { 0 } else { wave.lane(def, 0, lane) & !(0xffff << shift) };
                kept | (half.raw() as u32) << shift
            } else {
                value.to_bits()
            };
        }
        lanes_of(written).for_each(|lane| self.wave.set_lane(def, 0, lane, results[lane]));
        self.wave.mark_written(def, written, undefined);
        Ok(())
    }

    pub(super) fn export(&mut self, inst: &Inst) {
        let (exec, mods) = (self.wave.exec(), inst.mods);
        let (target, compressed, done) =
            (mods.export_target(), mods.has(Flags::COMPR), mods.has(Flags::DONE));
        let (mut lanes, mut enabled) = ([[0; 4]; 64], 0);
        for (channel, &source) in inst.srcs[..if compressed { 2 } else { 4 }].iter().enumerate() {
            if source.is_some() {
                enabled |= if compressed { 3 << (2 * channel) } else { 1 << channel };
                lanes_of(exec)
                    .for_each(|lane| lanes[lane][channel] = self.wave.lane(source, 0, lane));
            }
        }
        let valid_mask = mods.has(Flags::VM);
        // From GFX11 on the last export always carries the mask.
        let tells_coverage = valid_mask || done && self.generation() >= Generation::Gfx11;
        let is_pixel = target <= NULL_TARGET || DUAL_SOURCE_TARGETS.contains(&target);
        if self.launch.pixel_shader && is_pixel && tells_coverage {
            self.wave.killed = self.wave.covered & !exec;
        }
        let export = Export {
            target,
            enabled,
            compressed,
            done,
            valid_mask,
            first_thread: self.wave.thread(0),
        };
        self.world.export(&export, exec, &lanes[..self.wave.size]);
    }

    /// A derivative reads the lanes in `sources`, and those in `missing` hold nothing of use.
    pub(super) fn check_quad_sources(&mut self, sources: u64, missing: u64) {
        let wave = &*self.wave;
        // Where the covered lanes have no value either, the source program left it undefined.
        let expected = whole_quads(wave.exec() & wave.covered & !missing);
        let lanes = sources & missing & !wave.covered & expected;
        if lanes != 0 && wave.reach[EXEC] != Reach::WholeWave {
            self.report(FindingKind::UncomputedDerivative, || {
                let lane = lanes.trailing_zeros();
                format!("a derivative reads helper lane {lane}, which was not computed; compute it in whole-quad mode")
            });
        }
    }

    /// The active lanes are about to change memory.
    pub(super) fn check_helper_store(&mut self) {
        let helpers = self.wave.exec() & !self.wave.covered;
        if helpers != 0 {
            self.report(FindingKind::HelperStore, || {
                let lane = helpers.trailing_zeros();
                format!("helper lane {lane} changes memory; switch to the exact mask first")
            });
        }
    }
}
