//! Instructions that move values between lanes or between registers chosen at run time.

use super::machine::Machine;
use super::state::{M0, Reach, Wave, lanes_of, vector_index};
use texelc_isa::{Flags, Generation, Inst, Opcode, Operand, OperandFlags};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CrossLane {
    ReadLane,
    ReadFirstLane,
    WriteLane,
    /// Within a row of 16, or from the neighbouring row.
    Permute16 {
        other_row: bool,
        per_lane: bool,
    },
    Permute64,
    Swizzle,
    /// Each lane sends its value to the lane that it names.
    Push,
    /// Each lane takes the value of the lane that it names.
    Pull {
        from_inactive: bool,
    },
    Swap,
    MoveRelative,
    MovePair,
}

impl CrossLane {
    pub fn find(opcode: Opcode) -> Option<CrossLane> {
        use Opcode::*;
        Some(match opcode {
            v_readlane_b32 => Self::ReadLane,
            v_readfirstlane_b32 => Self::ReadFirstLane,
            v_writelane_b32 => Self::WriteLane,
            v_permlane16_b32 => Self::Permute16 { other_row: false, per_lane: false },
            v_permlanex16_b32 => Self::Permute16 { other_row: true, per_lane: false },
            v_permlane16_var_b32 => Self::Permute16 { other_row: false, per_lane: true },
            v_permlanex16_var_b32 => Self::Permute16 { other_row: true, per_lane: true },
            v_permlane64_b32 => Self::Permute64,
            ds_swizzle_b32 => Self::Swizzle,
            ds_permute_b32 => Self::Push,
            ds_bpermute_b32 => Self::Pull { from_inactive: false },
            ds_bpermute_fi_b32 => Self::Pull { from_inactive: true },
            v_swap_b32 | v_swap_b16 | v_swaprel_b32 => Self::Swap,
            v_movrels_b32 | v_movreld_b32 | v_movrelsd_b32 | v_movrelsd_2_b32 => Self::MoveRelative,
            v_pk_mov_b32 => Self::MovePair,
            _ => return None,
        })
    }
}

/// The lane that a DPP16 pattern reads for `lane`, if there is one.
pub(super) fn dpp_source(control: u16, lane: usize, generation: Generation) -> Option<usize> {
    let (control, row, column) = (usize::from(control), lane & !15, lane & 15);
    let by = control & 15;
    let whole_wave = generation < Generation::Gfx10;
    match control {
        0..=0xff => Some(lane & !3 | control >> (2 * (lane & 3)) & 3),
        0x100..=0x10f => (column + by < 16).then_some(lane + by),
        0x110..=0x11f => column.checked_sub(by).map(|column| row + column),
        0x120..=0x12f => Some(row + (column + 16 - by) % 16),
        0x130 if whole_wave => (lane < 63).then_some(lane + 1),
        0x134 if whole_wave => Some((lane + 1) % 64),
        0x138 if whole_wave => lane.checked_sub(1),
        0x13c if whole_wave => Some((lane + 63) % 64),
        0x140 => Some(lane ^ 15),
        0x141 => Some(lane ^ 7),
        0x142 if whole_wave => row.checked_sub(1),
        0x143 if whole_wave => (lane >= 32).then_some(31),
        0x150..=0x15f => Some(row + by),
        0x160..=0x16f => Some(lane ^ by),
        _ => None,
    }
}

/// The lane that a `ds_swizzle_b32` pattern reads for `lane`.
fn swizzle_source(pattern: usize, lane: usize, generation: Generation) -> usize {
    let (half, within, mask) = (lane & 32, lane & 31, pattern & 31);
    match pattern {
        0xe000.. if generation >= Generation::Gfx9 => {
            half | usize::from((within as u8).reverse_bits() >> 3) >> mask.count_ones()
                | within & mask
        }
        0xc000.. if generation >= Generation::Gfx9 => {
            let by = pattern >> 5 & 31;
            let rotated = if pattern & 0x400 == 0 { within + by } else { within + 32 - by };
            half | within & mask | rotated & !mask & 31
        }
        0x8000.. => lane & !3 | pattern >> (2 * (lane & 3)) & 3,
        _ => half | (within & mask | pattern >> 5 & 31) ^ pattern >> 10 & 31,
    }
}

impl Machine<'_> {
    pub(super) fn cross_lane(&mut self, inst: &Inst, op: CrossLane) {
        let generation = self.generation();
        let wave = &mut *self.wave;
        let (exec, def, [a, b, c, ..]) = (wave.exec(), inst.defs[0], inst.srcs);
        let named_lane = wave.word(b) as usize % wave.size;
        // GFX10 and GFX11 permute each half of a wave of 64 on its own.
        let span = if matches!(generation, Generation::Gfx10 | Generation::Gfx11) {
            32
        } else {
            wave.size
        };
        let addressed = |wave: &Wave, lane: usize| {
            let address = wave.lane(a, 0, lane).wrapping_add_signed(inst.mods.offset());
            lane / span * span + address as usize / 4 % span
        };
        let mut from = [None; 64];
        match op {
            CrossLane::ReadLane | CrossLane::ReadFirstLane => {
                let lane = if op == CrossLane::ReadLane {
                    named_lane
                } else {
                    lanes_of(exec).next().unwrap_or(0)
                };
                wave.set_scalar(def, wave.lane(a, 0, lane).into(), Reach::Unknown);
            }
            CrossLane::WriteLane => {
                wave.set_lane(def, 0, named_lane, wave.word(a));
                wave.undefined[def.value as usize] &= !(1 << named_lane);
            }
            CrossLane::Permute16 { other_row, per_lane } => {
                let selectors = u64::from(wave.word(b)) | u64::from(wave.word(c)) << 32;
                let mut written = 0;
                for lane in lanes_of(exec) {
                    let column = if per_lane {
                        wave.lane(b, 0, lane).into()
                    } else {
                        selectors >> (4 * (lane & 15))
                    };
                    let source =
                        (lane & !15 ^ usize::from(other_row) << 4) + (column & 15) as usize;
                    from[lane] =
                        (exec >> source & 1 != 0 || inst.mods.has(Flags::FI)).then_some(source);
                    written |=
                        u64::from(from[lane].is_some() || inst.mods.has(Flags::BOUND_CTRL)) << lane;
                }
                self.gather(def, a, written, &from);
            }
            CrossLane::Permute64 if wave.size == 32 => {}
            CrossLane::Permute64 => {
                self.gather(def, a, exec, &std::array::from_fn(|lane| Some(lane ^ 32)))
            }
            CrossLane::Swizzle => {
                let (pattern, mut sources) = (inst.mods.offset() as u16, 0);
                for lane in lanes_of(exec) {
                    let source = swizzle_source(pattern.into(), lane, generation);
                    from[lane] = (exec >> source & 1 != 0).then_some(source);
                    sources |= 1 << source;
                }
                let data = if a.is_some() { a } else { b };
                if pattern >> 8 == 0x80 {
                    let undefined = wave.undefined_in(data);
                    self.check_quad_sources(sources, undefined | !exec);
                }
                self.gather(def, data, exec, &from);
            }
            CrossLane::Push => {
                lanes_of(exec).for_each(|lane| from[addressed(wave, lane)] = Some(lane));
                self.gather(def, b, exec, &from);
            }
            CrossLane::Pull { from_inactive } => {
                for lane in lanes_of(exec) {
                    from[lane] = Some(addressed(wave, lane))
                        .filter(|at| from_inactive || exec >> at & 1 != 0);
                }
                self.gather(def, b, exec, &from);
            }
            CrossLane::Swap | CrossLane::MoveRelative | CrossLane::MovePair => {
                self.move_registers(inst, op)
            }
        }
    }

    /// Gives each lane in `written` the value of the lane that `from` names, or 0.
    fn gather(&mut self, def: Operand, source: Operand, written: u64, from: &[Option<usize>; 64]) {
        let wave = &mut *self.wave;
        let Some(index) = vector_index(source) else { return };
        let (values, was_undefined, mut undefined) = (wave.vgprs[index], wave.undefined[index], 0);
        for lane in lanes_of(written) {
            wave.set_lane(def, 0, lane, from[lane].map_or(0, |from| values[from]));
            undefined |= from[lane].map_or(0, |from| (was_undefined >> from & 1) << lane);
        }
        wave.mark_written(def, written, undefined);
    }

    fn move_registers(&mut self, inst: &Inst, op: CrossLane) {
        let (exec, m0) = (self.wave.exec(), self.wave.sgprs[M0]);
        let (from, to) = match inst.opcode {
            Opcode::v_movrels_b32 => (m0, 0),
            Opcode::v_movreld_b32 => (0, m0),
            Opcode::v_movrelsd_b32 => (m0, m0),
            Opcode::v_movrelsd_2_b32 | Opcode::v_swaprel_b32 => (m0 & 0x3ff, m0 >> 16 & 0x3ff),
            _ => (0, 0),
        };
        let source =
            if from == 0 { inst.srcs[0] } else { self.relative(inst.srcs[0], from, false) };
        let def = if to == 0 { inst.defs[0] } else { self.relative(inst.defs[0], to, true) };
        let wave = &mut *self.wave;
        let high = |operand: Operand| usize::from(operand.has(OperandFlags::HI));
        let (source_undefined, def_undefined) = (wave.undefined_in(source), wave.undefined_in(def));
        for lane in lanes_of(exec) {
            let read = |operand: Operand, part| match operand.is_constant() {
                true => wave.word(operand),
                false => wave.lane(operand, part, lane),
            };
            if op == CrossLane::MovePair {
                let pair = [source, inst.srcs[1]].map(|operand| read(operand, high(operand)));
                (0..2).for_each(|part| wave.set_lane(def, part, lane, pair[part]));
            } else if inst.opcode == Opcode::v_swap_b16 {
                let half = |operand| read(operand, 0) >> (16 * high(operand)) & 0xffff;
                let difference = half(source) ^ half(def);
                for operand in [source, def] {
                    wave.set_lane(
                        operand,
                        0,
                        lane,
                        wave.lane(operand, 0, lane) ^ difference << (16 * high(operand)),
                    );
                }
            } else {
                let (value, old) = (read(source, 0), read(def, 0));
                wave.set_lane(def, 0, lane, value);
                if op == CrossLane::Swap {
                    wave.set_lane(source, 0, lane, old);
                }
            }
        }
        wave.mark_written(def, exec, source_undefined);
        if op == CrossLane::Swap {
            wave.mark_written(source, exec, def_undefined);
        }
    }
}
