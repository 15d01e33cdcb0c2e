//! Image operations. The world gets each operand by name, never as it lies in registers.

use super::program::{Image, Slot, Step};
use super::wave::Wave;
use super::{Caution, Stop};
use crate::float::{Float, Half};
use crate::seeded::{Location, SeededWorld};
use crate::wave::lanes_of;
use crate::word::Word;
use crate::world::{ImageAccess, ImageLane, Ray};
use texelc_isa::image::AddressArg;
use texelc_isa::{Access, Generation};

impl Wave<'_> {
    /// A float operand as `f32`, and whether it is known.
    fn float_operand(&self, slot: Slot, lane: usize) -> (f32, bool) {
        let (word, width) = (self.registers.get(slot, lane), self.program.width(slot));
        let value = if width == 16 {
            Half::from_raw(word.bits).widen() as f32
        } else {
            f32::from_raw(word.bits)
        };
        (value, word.is_usable_float(width))
    }

    /// The operands of a lane, and whether all are known.
    fn image_lane(&self, image: &Image, step: &Step, lane: usize) -> (ImageLane, bool) {
        use AddressArg::*;
        let (mut operands, mut known, mut coordinate) = (ImageLane::default(), true, 0);
        for (&name, &slot) in image.operands.iter().zip(&step.inputs[16..]) {
            let (float, usable) = self.float_operand(slot, lane);
            let (word, is_float) =
                (self.registers.get(slot, lane), image.access.op.has_sampler() && name != Offset);
            known &= if is_float { usable } else { word.is_known() };
            let bits = if is_float { float.to_bits() } else { word.bits as u32 };
            match name {
                Offset => operands.offset = bits,
                Bias => operands.bias = float,
                Compare => operands.compare = float,
                DsDh | DtDh | DrDh => operands.gradients[0][name as usize - DsDh as usize] = float,
                DsDv | DtDv | DrDv => operands.gradients[1][name as usize - DsDv as usize] = float,
                Lod | Clamp | Mip => operands.level = bits,
                _ => {
                    operands.coords[coordinate] = bits;
                    coordinate += 1;
                }
            }
        }
        (operands, known)
    }

    pub(super) fn image(
        &mut self,
        image: &Image,
        step: &Step,
        lanes: u64,
        world: &mut SeededWorld,
    ) -> Result<(), Stop> {
        let (mut operands, mut known) = ([ImageLane::default(); 64], 0);
        for lane in lanes_of(lanes) {
            let is_known;
            (operands[lane], is_known) = self.image_lane(image, step, lane);
            known |= u64::from(is_known) << lane;
        }
        let described = !self.registers.any_tainted(&step.inputs[..12]);
        let (program, op) = (self.program, image.access.op);
        let usages = [0, 1, 2, 3].map(|index| program.usage(step.outputs[index]));
        let mut declared = None;
        for lane in lanes_of(lanes) {
            let (resource, sampler) = (
                self.registers.words(&step.inputs, lane),
                self.registers.words(&step.inputs[8..], lane),
            );
            let access = ImageAccess { resource, sampler, ..image.access };
            if program.target.generation() < Generation::Gfx10
                && declared.replace(resource) != Some(resource)
            {
                self.notes.two_dimensions |= !world.inputs.declare_dim(&access, image.array);
            }
            let (thread, mut sure) = (self.live_thread(lane), (known & described) >> lane & 1 != 0);
            let mut results = [Word::UNKNOWN; 5];
            if !op.has_sampler() && access.kind() != Access::Other && self.watched == Some(lane) {
                self.record_access(
                    step,
                    access.kind(),
                    lane,
                    Location::of_texel(&access, &operands[lane]),
                    sure,
                );
            }
            if !op.writes_memory() {
                results = world.fetch(thread, &access, &operands[lane], &usages);
            } else if let Some(thread) = thread {
                let data =
                    [12, 13, 14, 15].map(|index| self.registers.get(step.inputs[index], lane));
                results[0] = world.change(thread, &access, &operands[lane], data);
                if !sure {
                    self.stray_write(
                        Location::of_texel(&access, &operands[lane]),
                        described >> lane & 1 != 0,
                        world,
                    )?;
                }
            }
            if image.differentiates {
                let quad = lane & !3;
                let whole = known >> quad & 15 == 15;
                self.notes.partial_quad |= !whole;
                if self.caution == Caution::Guess {
                    let thread = self.first_thread + lane as u32;
                    world.inputs.declare_quad(
                        &access,
                        &operands[lane],
                        thread,
                        whole.then(|| &operands[quad..quad + 4]),
                    );
                } else {
                    // The world holds the code to the quad that was guessed.
                    sure &= (lanes & !known | self.lost) >> quad & 15 == 0;
                }
            }
            for (&slot, result) in step.outputs.iter().zip(results) {
                self.set(slot, lane, result.doubted_if(!sure));
            }
        }
        Ok(())
    }

    pub(super) fn ray(&mut self, step: &Step, lanes: u64, world: &mut SeededWorld) {
        let unsure = self.registers.any_tainted(&step.inputs);
        for lane in lanes_of(lanes) {
            let float = |index: usize| self.float_operand(step.inputs[index], lane).0;
            let vector = |first: usize| [first, first + 1, first + 2].map(float);
            let node = self.registers.bits(step.inputs[4], lane);
            let ray = Ray {
                node,
                extent: float(5),
                origin: vector(6),
                direction: vector(9),
                inverse_direction: vector(12),
            };
            let results = world.inputs.ray(self.registers.words(&step.inputs, lane), &ray);
            for (&slot, result) in step.outputs.iter().zip(results) {
                self.set(slot, lane, Word::known(result).doubted_if(unsure >> lane & 1 != 0));
            }
        }
    }
}
