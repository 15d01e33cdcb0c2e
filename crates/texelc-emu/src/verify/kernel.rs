//! The launches that a kernel is tried with, and what its object must declare.

use super::start::{Crowd, seeded_value};
use crate::hsa::{Descriptor, Dispatch, Signature};
use crate::interpret::{DISPATCH_ID, KERNARG_BASE, PACKET_BASE, Program, Slot, SystemValue};
use crate::seeded::{Inputs, Kind, Location, Space, mix};
use crate::wave::WaveLaunch;
use texelc_ir::Function;

const MAX_THREADS: u32 = 1024;
/// Waves that meet at barriers all run, so that larger workgroups would take too long.
const MAX_MEETING_THREADS: u32 = 256;
/// The most workgroups along an axis.
const MAX_GROUPS: u32 = 8;

pub struct Kernel {
    descriptor: Descriptor,
    signature: Option<Signature>,
    required_size: Option<[u32; 3]>,
    /// The fewest work-items that a workgroup may have, and the most.
    pub threads: [u32; 2],
    /// How many of a work-item's ids matter.
    axes: u32,
    groups: [u32; 3],
}

fn numbers<const N: usize>(function: &Function, attribute: &str) -> Option<[u32; N]> {
    let numbers = function.attribute(attribute)?.split(',').map(|text| text.trim().parse().ok());
    numbers.collect::<Option<Vec<u32>>>()?.try_into().ok()
}

impl Kernel {
    pub fn new(
        function: &Function,
        program: &Program,
        descriptor: Descriptor,
        signature: Option<Signature>,
    ) -> Self {
        let required_size = function.required_size();
        let stated = numbers(function, "amdgpu-flat-work-group-size")
            .filter(|&[least, most]| (1..=most).contains(&least) && most <= MAX_THREADS);
        let threads = required_size.map(|size| [size.iter().product(); 2]).or(stated);
        let axes = program.system_values.iter().map(|(value, _)| match value {
            SystemValue::WorkitemId(axis) => axis + 1,
            _ => 1,
        });
        let groups = numbers(function, "amdgpu-max-num-workgroups").unwrap_or([0; 3]);
        Kernel {
            descriptor,
            signature,
            required_size,
            threads: threads.unwrap_or([1, MAX_THREADS]),
            axes: axes.max().unwrap_or(1),
            groups: groups.map(|most| if most == 0 { MAX_GROUPS } else { most.min(MAX_GROUPS) }),
        }
    }

    /// What a runtime would get wrong if it trusted the object.
    pub fn misdeclared(&self, program: &Program) -> Option<String> {
        let Some(signature) = &self.signature else { return self.descriptor.hazard() };
        let wanted =
            program.arguments.iter().map(|it| it.bytes.clone()).filter(|it| !it.is_empty());
        let declared =
            signature.explicit().filter(|it| it.size > 0).map(|it| it.offset.into()..it.end());
        let (wanted, declared): (Vec<_>, Vec<_>) = (wanted.collect(), declared.collect());
        let end = signature.explicit().map(|it| it.end()).max().unwrap_or(0);
        let (segment, most) = (self.descriptor.kernarg_bytes, self.threads[1]);
        if wanted != declared {
            Some(format!(
                "the metadata has arguments at the bytes {declared:?}, but they lie at {wanted:?}"
            ))
        } else if segment != 0 && end > segment.into() {
            Some(format!(
                "the descriptor declares {segment} bytes of arguments, but they take {end}"
            ))
        } else if let Some(declared) = signature.max_threads.filter(|&declared| declared < most) {
            Some(format!("the metadata allows {declared} work-items, but the IR allows {most}"))
        } else {
            self.descriptor.hazard()
        }
    }

    /// A lone work-item is party to no race, and a large workgroup has high ids.
    fn group_size(&self, program: &Program, seed: u64, crowd: Crowd) -> [u32; 3] {
        let ([least, most], wave) = (self.threads, program.target.wave_size());
        let threads = match (crowd, seed % 5) {
            (Crowd::Seeded, 0) if program.traits.has_barrier => MAX_MEETING_THREADS,
            (Crowd::Seeded, 1) => 1,
            (Crowd::Seeded, 2) => wave,
            (Crowd::Seeded, 3) => 2 * wave,
            (Crowd::Seeded, 4) => 60,
            _ => most,
        };
        let (mut size, mut rest) = ([1; 3], threads.clamp(least, most));
        for (side, axes) in size.iter_mut().zip((1..=self.axes).rev()) {
            let even = if axes == 1 { rest } else { 1 << rest.ilog2().div_ceil(axes) };
            *side = (1..=even).rfind(|side| rest.is_multiple_of(*side)).unwrap_or(1);
            rest /= *side;
        }
        self.required_size.unwrap_or(size)
    }

    pub fn dispatch(&self, program: &Program, seed: u64, crowd: Crowd) -> Dispatch {
        Dispatch {
            groups: self.groups,
            group_size: self.group_size(program, seed, crowd),
            global_offset: [1, 2, 3].map(|axis| mix(!seed, axis) % 4 * (seed % 2)),
            dimensions: 3,
            dynamic_lds: 0x100,
            id: DISPATCH_ID,
            packet: PACKET_BASE,
            kernarg: KERNARG_BASE,
        }
    }

    /// The ids of the workgroup that a trial runs.
    pub fn group(&self, seed: u64) -> [u32; 3] {
        [0, 1, 2].map(|axis| mix(seed, axis as u64 + 1) as u32 % self.groups[axis])
    }

    /// Draws the arguments, and puts them and the packet in memory as a runtime would.
    pub fn draw_arguments(
        &self,
        program: &Program,
        dispatch: &Dispatch,
        inputs: &mut Inputs,
    ) -> Vec<(Slot, u64)> {
        let mut values = Vec::new();
        for argument in &program.arguments {
            let start = 8 * (KERNARG_BASE + argument.bytes.start);
            for &(slot, bit) in &argument.parts {
                let mut value = seeded_value(program, inputs, slot, 0);
                if program.usage(slot).kind == Kind::LdsAddress && program.width(slot) == 32 {
                    value += u64::from(self.descriptor.lds_bytes.next_multiple_of(256));
                }
                // What is left of a byte is clear.
                inputs.preset(start + bit, program.width(slot).next_multiple_of(8).min(64), value);
                values.push((slot, value));
            }
        }
        let parameters = self.signature.iter().flat_map(|signature| &signature.parameters);
        for hidden in parameters.filter(|it| it.is_hidden() && it.size <= 8) {
            let value = dispatch.hidden(&hidden.kind);
            inputs.preset(8 * (KERNARG_BASE + u64::from(hidden.offset)), 8 * hidden.size, value);
        }
        let packet = dispatch.packet_and_queue(&self.descriptor);
        for (address, &word) in (PACKET_BASE..).step_by(4).zip(packet.as_chunks().0) {
            // The rest is seeded, which shows a load from the wrong place better than zeros would.
            if word != [0; 4] {
                inputs.preset(8 * address, 32, u32::from_le_bytes(word).into());
            }
        }
        values
    }

    pub fn launch_wave(&self, dispatch: &Dispatch, inputs: &mut Inputs, wave: u32) -> WaveLaunch {
        let group = self.group(inputs.seed);
        let word = |index| {
            inputs.first(Location::flat(Space::Global, KERNARG_BASE + 4 * u64::from(index)))
        };
        dispatch.wave(&self.descriptor, &dispatch.user_sgprs(&self.descriptor, word), group, wave)
    }
}
