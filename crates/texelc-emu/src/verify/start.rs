//! Draws the state in which a trial starts, for the interpreter and for the machine code.

use super::kernel::Kernel;
use super::trial::Subject;
use crate::interpret::{Program, Slot, SystemValue, WaveStart};
use crate::seeded::{Inputs, Kind, mix};
use crate::wave::{FIRST_TTMP, SCRATCH_POINTER, SCRATCH_WAVE_OFFSET, WaveLaunch, lanes_of};
use crate::word::ones;
use std::ops::Range;
use texelc_ir::{CallConv, Function, Intrinsic, Module, Op};
use texelc_isa::Feature;

const MAX_THREADS: u32 = 1024;

/// The shape of a function's workgroups.
pub struct Shape {
    pub threads: u32,
    /// The slots that look like a compute shader's local ids. Seeded ids would make threads race.
    pub ids: Vec<Slot>,
    /// All three ids are in one slot, ten bits each.
    packed: bool,
    axes: u32,
}

impl Shape {
    pub fn of_kernel(kernel: &Kernel, program: &Program) -> Self {
        let ids =
            program.system_values.iter().filter(|it| matches!(it.0, SystemValue::WorkitemId(_)));
        Self {
            threads: kernel.threads[1],
            ids: ids.map(|it| it.1).collect(),
            packed: false,
            axes: 1,
        }
    }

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
        let last_used = ids
            .iter()
            .rposition(|&slot| program.usage(slot).kind != Kind::Opaque)
            .map_or(0, |at| at as u32);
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

/// The threads that a trial runs.
#[derive(Clone, Copy)]
pub enum Crowd {
    /// Those that the seed draws.
    Seeded,
    /// The whole wave of this thread.
    WaveOf(u32),
    Alone(u32),
    /// As `Alone`, in a run of the IR that is quick but rough.
    Probe(u32),
}

impl Subject<'_> {
    /// Draws the waves of one workgroup, each with its number. Waves that cannot meet at a barrier
    /// are tried one at a time.
    pub fn draw(&self, inputs: &mut Inputs, crowd: Crowd) -> (Vec<WaveStart>, Range<u32>) {
        let (size, seed) = (self.program.target.wave_size(), inputs.seed);
        inputs.statics = Some(self.statics.clone());
        let dispatch = self.kernel.as_ref().map(|it| it.dispatch(&self.program, seed, crowd));
        let threads = dispatch.map_or(self.shape.threads, |dispatch| dispatch.threads());
        let count = threads.div_ceil(size);
        let waves = match crowd {
            Crowd::Seeded if self.program.traits.has_barrier => 0..count,
            Crowd::Seeded => {
                let alone = (mix(seed, 0) % u64::from(count)) as u32;
                alone..alone + 1
            }
            Crowd::WaveOf(thread) | Crowd::Alone(thread) | Crowd::Probe(thread) => {
                thread / size..thread / size + 1
            }
        };
        let mut starts: Vec<_> =
            waves.clone().map(|wave| self.draw_wave(inputs, crowd, wave, threads)).collect();
        let kernel = self.kernel.as_ref().zip(dispatch);
        let arguments =
            kernel.map(|(it, dispatch)| it.draw_arguments(&self.program, &dispatch, inputs));
        let group = kernel.map_or(workgroup_id(seed), |(kernel, _)| kernel.group(seed));
        for (start, wave) in starts.iter_mut().zip(waves.clone()) {
            start
                .values
                .extend(arguments.iter().flatten().map(|&(slot, value)| (slot, [value; 64])));
            for &(value, slot) in &self.program.system_values {
                let in_lane = |lane: usize| match value {
                    SystemValue::ImplicitBuffer => SCRATCH_POINTER,
                    SystemValue::WorkgroupId(axis) => group[axis as usize].into(),
                    SystemValue::WorkitemId(axis) => dispatch.map_or(0, |it| {
                        it.local_id(wave * size + lane as u32)[axis as usize].into()
                    }),
                    SystemValue::WaveId => wave.into(),
                };
                start.values.push((slot, std::array::from_fn(in_lane)));
            }
        }
        (starts, waves)
    }

    fn draw_wave(&self, inputs: &mut Inputs, crowd: Crowd, wave: u32, threads: u32) -> WaveStart {
        let (program, seed) = (&self.program, inputs.seed);
        let size = program.target.wave_size();
        let lanes = (threads - wave * size).min(size);
        let exec = match crowd {
            Crowd::Seeded if self.kernel.is_some() => ones(lanes),
            Crowd::Seeded => exec_mask(self.function, program, mix(seed, wave.into()), seed, lanes),
            Crowd::WaveOf(_) => ones(lanes),
            Crowd::Alone(thread) | Crowd::Probe(thread) => 1 << (thread % size),
        };
        let is_probe = matches!(crowd, Crowd::Probe(_));
        // Compilers leave a combined atomic to the first lane, so that one is watched often.
        let skipped = if seed % 2 == 0 { 0 } else { mix(seed, 4) % u64::from(exec.count_ones()) };
        let orders = program.traits.orders || program.traits.writes_memory;
        let watched = lanes_of(exec).nth(skipped as usize).filter(|_| orders && !is_probe);
        let mut start = WaveStart { exec, values: Vec::new(), watched, is_probe };
        let has_real_ids = program.traits.has_barrier || seed % 4 != 2;
        for ((parameter, slots), registers) in
            self.function.params.iter().zip(&program.parameters).zip(&self.convention.parameters)
        {
            let first = start.values.len();
            for &slot in slots {
                let mut values = [0; 64];
                let id = self.shape.ids.iter().position(|&id| id == slot).filter(|_| has_real_ids);
                if parameter.inreg {
                    values.fill(seeded_value(program, inputs, slot, 0));
                }
                for lane in
                    lanes_of(if is_probe { exec } else { ones(size) }).filter(|_| !parameter.inreg)
                {
                    let thread = wave * size + lane as u32;
                    values[lane] = match id {
                        Some(index) => self.shape.local_id(thread, index).into(),
                        None => {
                            seeded_value(program, inputs, slot, 1 + thread / inputs.style.coherence)
                        }
                    };
                }
                start.values.push((slot, values));
            }
            for piece in registers
                .iter()
                .flat_map(|register| &register.pieces)
                .filter(|piece| piece.promoted)
            {
                let values = &mut start.values[first + piece.slot].1;
                *values = values.map(|value| piece.carried(value, program.mode));
            }
            // A merged stage names the register that holds its scratch offset.
            let offset = self.convention.scratch_wave_offset;
            for register in registers
                .iter()
                .filter(|register| register.scalar && Some(register.number) == offset)
            {
                for piece in &register.pieces {
                    let (values, mask) =
                        (&mut start.values[first + piece.slot].1, ones(piece.width) << piece.from);
                    *values = [values[0] & !mask
                        | u64::from(SCRATCH_WAVE_OFFSET) >> piece.to << piece.from & mask;
                        64];
                }
            }
        }
        start
    }

    /// The registers with which the machine code starts.
    pub fn launch_wave(
        &self,
        start: &WaveStart,
        wave: u32,
        crowd: Crowd,
        inputs: &mut Inputs,
    ) -> WaveLaunch {
        let seed = inputs.seed;
        if let Some(kernel) = &self.kernel {
            let dispatch = kernel.dispatch(&self.program, seed, crowd);
            return WaveLaunch { exec: start.exec, ..kernel.launch_wave(&dispatch, inputs, wave) };
        }
        let mut launch = WaveLaunch { exec: start.exec, ..Default::default() };
        let mut first = 0;
        for ((parameter, slots), registers) in self
            .function
            .params
            .iter()
            .zip(&self.program.parameters)
            .zip(&self.convention.parameters)
        {
            for register in registers {
                let extends = slots.len() == 1 && (parameter.signext || parameter.zeroext);
                let word = |lane: usize| {
                    let mut bits = mix(mix(!seed, register.number.into()), lane as u64);
                    for &piece in &register.pieces {
                        bits = bits & !piece.mask()
                            | piece.bits(start.values[first + piece.slot].1[lane]);
                        if extends && piece.width < 32 {
                            let negative = parameter.signext && bits >> (piece.width - 1) & 1 != 0;
                            bits = if negative {
                                bits | !ones(piece.width)
                            } else {
                                bits & ones(piece.width)
                            };
                        }
                    }
                    bits as u32
                };
                match register.scalar {
                    true => launch.sgprs.push((register.number, word(0))),
                    false => launch.vgprs.push((register.number, std::array::from_fn(word))),
                }
            }
            first += slots.len();
        }
        launch.sgprs.extend(
            self.convention.scratch_wave_offset.map(|number| (number, SCRATCH_WAVE_OFFSET)),
        );
        if let Some(first) = self.convention.scratch_base {
            launch.sgprs.extend([
                (first, SCRATCH_POINTER as u32),
                (first + 1, (SCRATCH_POINTER >> 32) as u16 as u32),
            ]);
        }
        if self.convention.implicit_pointer {
            launch.sgprs.extend([(0, SCRATCH_POINTER as u32), (1, (SCRATCH_POINTER >> 32) as u32)]);
        }
        if self.program.target.has(Feature::ArchitectedSgprs) {
            let [x, y, z] = workgroup_id(seed);
            launch.sgprs.extend([
                (FIRST_TTMP + 7, y | z << 16),
                (FIRST_TTMP + 8, wave << 25),
                (FIRST_TTMP + 9, x),
            ]);
        }
        launch
    }
}

fn workgroup_id(seed: u64) -> [u32; 3] {
    [1, 2, 3].map(|axis| mix(seed, axis) as u32 % 8)
}

pub fn seeded_value(program: &Program, inputs: &mut Inputs, slot: Slot, variant: u32) -> u64 {
    let (place, usage, width) =
        (mix(slot.into(), variant.into()), program.usage(slot), program.width(slot));
    let low = u64::from(inputs.draw(place, usage, false));
    let value = match width {
        1 => mix(mix(inputs.seed, place), low) >> 20,
        // The low half of a seeded `float` could be a signalling NaN.
        16 if usage.kind != Kind::Half
            && !program.target.has(Feature::Insts16Bit)
            && low & 0x7c00 == 0x7c00 =>
        {
            low | 0x200
        }
        ..=32 => low,
        _ => u64::from(inputs.draw(place, usage, true)) << 32 | low,
    };
    value & ones(width)
}
