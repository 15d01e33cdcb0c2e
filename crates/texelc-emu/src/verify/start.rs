//! Draws the state in which a trial starts, for the interpreter and for the machine code.

use super::convention::Convention;
use crate::interpret::{Program, Slot, SystemValue, WaveStart};
use crate::seeded::{Inputs, Kind, mix};
use crate::wave::{FIRST_TTMP, SCRATCH_POINTER, SCRATCH_WAVE_OFFSET, WaveLaunch};
use crate::word::{Word, ones};
use texelc_ir::{CallConv, Function, Intrinsic, Module, Op};
use texelc_isa::Feature;

const MAX_THREADS: u32 = 1024;

/// The shape of a function's workgroups.
pub struct Shape {
    threads: u32,
    /// The slots that look like a compute shader's local ids. Seeded ids would make threads race.
    ids: Vec<Slot>,
    /// All three ids are in one slot, ten bits each.
    packed: bool,
    axes: u32,
}

impl Shape {
    pub fn new(module: &Module, function: &Function, program: &Program) -> Self {
        let is_compute = function.call_conv == CallConv::Cs;
        let stated = function
            .attribute("amdgpu-flat-work-group-size")
            .and_then(|text| text.rsplit(',').next()?.trim().parse().ok());
        let wave = program.target.wave_size();
        let threads =
            stated.unwrap_or(if is_compute { 2 * wave } else { wave }).clamp(1, MAX_THREADS);
        let varying = function
            .params
            .iter()
            .zip(&program.parameters)
            .filter(|(parameter, _)| !parameter.inreg);
        let integers =
            varying.take_while(|(parameter, _)| is_compute && module.types.is_int(parameter.ty));
        let ids: Vec<Slot> = integers
            .flat_map(|(_, slots)| slots.iter().copied())
            .take_while(|&slot| program.width(slot) == 32)
            .take(3)
            .collect();
        let packed = ids.len() == 1 && program.target.has(Feature::PackedTid);
        let last_used =
            ids.iter().rposition(|&slot| program.usage(slot).kind != Kind::Opaque).unwrap_or(0)
                as u32;
        Self {
            threads,
            packed,
            axes: 1 + if packed { last_packed_axis(module, function) } else { last_used },
            ids,
        }
    }

    fn local_id(&self, thread: u32, index: usize) -> u32 {
        let side = match self.axes {
            1 => self.threads,
            axes => 1 << self.threads.ilog2().div_ceil(axes),
        };
        let id = if self.axes == 3 {
            [thread % side, thread / side % side, thread / side / side]
        } else {
            [thread % side, thread / side, 0]
        };
        if self.packed { id[0] | id[1] << 10 | id[2] << 20 } else { id[index] }
    }
}

/// The last of the packed ids that a function takes out of its last parameter.
fn last_packed_axis(module: &Module, function: &Function) -> u32 {
    let instructions = function.block_ids().flat_map(|block| function.block_insts(block));
    let shifts = instructions.filter_map(|id| match (function[id].op, function.args(id)) {
        (Op::Call(Intrinsic::Ubfe) | Op::Binary(texelc_ir::BinaryOp::LShr), [word, shift, ..]) => {
            (word.as_inst()?.as_u32() as usize + 1 == function.params.len())
                .then(|| module.bits_of(*shift))?
        }
        _ => None,
    });
    shifts.map(|shift| (shift + 3).min(20) as u32 / 10).max().unwrap_or(0)
}

/// The lanes that are enabled at the start: often all, and otherwise some, in quads or not.
fn exec_mask(function: &Function, program: &Program, hash: u64, seed: u64, lanes: u32) -> u64 {
    let cooperates = program.traits.has_barrier || program.traits.uses_lds;
    let mask = match (function.call_conv, seed % 3) {
        (_, 0) => u64::MAX,
        (CallConv::Ps, 1) => hash,
        (CallConv::Ps, _) => hash | mix(hash, 1) | mix(hash, 2),
        _ if cooperates => u64::MAX,
        _ => ones(1 + (hash % u64::from(lanes)) as u32),
    };
    if mask & ones(lanes) == 0 { 1 } else { mask & ones(lanes) }
}

/// Draws the waves of one workgroup. Waves that cannot meet at a barrier are tried one at a time.
pub fn draw(
    function: &Function,
    program: &Program,
    convention: &Convention,
    shape: &Shape,
    inputs: &Inputs,
) -> (Vec<WaveStart>, Vec<WaveLaunch>) {
    let (size, seed) = (program.target.wave_size(), inputs.seed);
    let count = shape.threads.div_ceil(size);
    let alone = (mix(seed, 0) % u64::from(count)) as u32;
    let waves = if program.traits.has_barrier { 0..count } else { alone..alone + 1 };
    let draw_wave = |wave: u32| {
        let lanes = (shape.threads - wave * size).min(size);
        let exec = exec_mask(function, program, mix(seed, wave.into()), seed, lanes);
        let mut start = WaveStart { exec, values: Vec::new() };
        let mut launch = WaveLaunch { exec, ..Default::default() };
        launch
            .sgprs
            .extend(convention.scratch_wave_offset.map(|number| (number, SCRATCH_WAVE_OFFSET)));
        system_values(program, convention, seed, wave, &mut start, &mut launch);
        for ((parameter, slots), registers) in
            function.params.iter().zip(&program.parameters).zip(&convention.parameters)
        {
            let first = start.values.len();
            for &slot in slots {
                let id = shape
                    .ids
                    .iter()
                    .position(|&id| id == slot)
                    .filter(|_| program.traits.has_barrier || seed % 4 != 2);
                let value = |lane: usize| match (id, wave * size + lane as u32) {
                    (Some(index), thread) => shape.local_id(thread, index).into(),
                    _ if parameter.inreg => seeded_value(program, inputs, slot, 0),
                    (None, thread) => {
                        seeded_value(program, inputs, slot, 1 + thread / inputs.style.coherence)
                    }
                };
                start.values.push((slot, std::array::from_fn(value)));
            }
            for register in registers {
                let lanes: [u32; 64] = std::array::from_fn(|lane| {
                    let mut bits = mix(mix(!seed, register.number.into()), lane as u64);
                    for &piece in &register.pieces {
                        let placed =
                            piece.place(Word::known(start.values[first + piece.slot].1[lane]));
                        bits = bits & placed.unknown | placed.bits;
                        if slots.len() == 1
                            && piece.width < 32
                            && (parameter.signext || parameter.zeroext)
                        {
                            let negative = parameter.signext && bits >> (piece.width - 1) & 1 != 0;
                            bits = if negative {
                                bits | !ones(piece.width)
                            } else {
                                bits & ones(piece.width)
                            };
                        }
                    }
                    bits as u32
                });
                match register.scalar {
                    true if Some(register.number) == convention.scratch_wave_offset => {
                        start.values[first].1 = [SCRATCH_WAVE_OFFSET.into(); 64]
                    }
                    true => launch.sgprs.push((register.number, lanes[0])),
                    false => launch.vgprs.push((register.number, lanes)),
                }
            }
        }
        (start, launch)
    };
    waves.map(draw_wave).unzip()
}

fn seeded_value(program: &Program, inputs: &Inputs, slot: Slot, variant: u32) -> u64 {
    let (hash, usage) = (mix(mix(inputs.seed, slot.into()), variant.into()), program.usage(slot));
    let (low, high) =
        (inputs.style.word(hash, usage, false), inputs.style.word(mix(hash, 1), usage, true));
    let value = match program.width(slot) {
        1 => hash >> 20,
        // The low half of a seeded `float` could be a signalling NaN.
        16 if usage.kind == Kind::Opaque => u64::from(low) & 0xbfff,
        _ => u64::from(high) << 32 | u64::from(low),
    };
    value & ones(program.width(slot))
}

fn system_values(
    program: &Program,
    convention: &Convention,
    seed: u64,
    wave: u32,
    start: &mut WaveStart,
    launch: &mut WaveLaunch,
) {
    let group = [1, 2, 3].map(|axis| mix(seed, axis) as u32 % 8);
    if convention.implicit_pointer {
        launch.sgprs.extend([(0, SCRATCH_POINTER as u32), (1, (SCRATCH_POINTER >> 32) as u32)]);
    }
    if program.target.has(Feature::ArchitectedSgprs) {
        launch.sgprs.extend([
            (FIRST_TTMP + 7, group[1] | group[2] << 16),
            (FIRST_TTMP + 8, wave << 25),
            (FIRST_TTMP + 9, group[0]),
        ]);
    }
    for &(value, slot) in &program.system_values {
        let bits = match value {
            SystemValue::ImplicitBuffer => SCRATCH_POINTER,
            SystemValue::WorkgroupId(axis) => group[axis as usize].into(),
            SystemValue::WaveId => wave.into(),
        };
        start.values.push((slot, [bits; 64]));
    }
}
