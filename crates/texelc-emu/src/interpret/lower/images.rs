//! Image intrinsics of every age.

use super::{Lowered, Lowering};
use crate::interpret::floats;
use crate::interpret::program::{Action, Image, Reach, Slots};
use crate::seeded::Kind;
use crate::world::ImageAccess;
use texelc_ir::{ImageIntrinsic, InstId, Value};
use texelc_isa::Generation;
use texelc_isa::image::{AddressArg, Dim, ImageKind, ImageOp, Packing, RayOp};

fn operands(op: ImageOp, dim: Dim) -> Vec<AddressArg> {
    op.address_layout(dim, Packing::default()).slots().iter().map(|slot| slot.arg).collect()
}

/// The dimension that reads most of a retired call's `words` without passing them.
fn fitting_dim(op: ImageOp, array: bool, words: usize) -> Dim {
    let dims = Dim::ALL.into_iter().filter(|&dim| dim.da() == array && op.takes_dim(dim));
    let sizes = dims.map(|dim| (operands(op, dim).len(), dim));
    let best =
        sizes.max_by_key(|&(size, _)| if size <= words { size as isize } else { -(size as isize) });
    best.map_or(if array { Dim::D1Array } else { Dim::D1 }, |(_, dim)| dim)
}

impl Lowering<'_> {
    fn all_values(&mut self, values: impl IntoIterator<Item = Value>) -> Lowered<Slots> {
        values.into_iter().try_fold(Slots::new(), |mut slots, value| {
            slots.extend(self.value(value)?);
            Ok(slots)
        })
    }

    /// A descriptor as `length` words, the missing ones 0.
    fn descriptor(&mut self, value: Option<Value>, length: usize) -> Lowered<Slots> {
        let slots = self.all_values(value)?;
        let mut words = self.words(&slots);
        self.note(&words, Kind::Descriptor);
        words.resize(length, self.constant(0, 32));
        Ok(words)
    }

    pub fn image(&mut self, id: InstId, image: ImageIntrinsic, widths: &[u32]) -> Lowered<Slots> {
        let (call, op) = (self.module.image_call(self.function, id, image), image.op);
        self.order = self.order.with_policy(call.cache_policy);
        let mut address = self.all_values(call.address.iter().copied())?;
        if let ImageKind::Ray(ray) = op.kind() {
            if !matches!(ray, RayOp::Bvh | RayOp::Bvh64) {
                return Err("a ray query with several nodes".into());
            }
            address[1..]
                .iter()
                .for_each(|&slot| self.note(&[slot], Kind::float(self.program.width(slot))));
            let inputs = [self.descriptor(Some(call.resource), 4)?, address].concat();
            return Ok(self.step(Action::Ray, &inputs, widths));
        }

        let array = image.retired.map_or(image.dim.is_some_and(Dim::da), |retired| retired.da);
        let given =
            address.iter().rposition(|&slot| !self.is_undefined(slot)).map_or(0, |last| last + 1);
        let dim = image.dim.unwrap_or_else(|| fitting_dim(op, array, given));
        let operands = operands(op, dim);
        address.resize(operands.len(), self.undefined(32));
        let a16 = address.last().is_some_and(|&slot| self.program.width(slot) == 16);
        for (slot, &name) in address.iter_mut().zip(&operands) {
            let kind = match name {
                AddressArg::Offset => Kind::Packed,
                _ if op.has_sampler() => Kind::float(self.program.width(*slot)),
                _ => Kind::Integer,
            };
            self.note(&[*slot], kind);
            // With 16-bit addresses the hardware reads only 16 bits of bias.
            if name == AddressArg::Bias && a16 && self.program.width(*slot) == 32 {
                *slot = self.pure(floats::CONVERT, &[*slot], 16);
            }
        }
        // A GPU without the extended operations has no levels of detail to choose from.
        let differentiates = op.takes_derivatives_on(&self.program.target);
        if differentiates {
            self.need(&address, Reach::Helpers);
        }

        let mut data = self.all_values(call.data.into_iter().chain(call.compare))?;
        let has_status = !self.module.types.fields(self.function[id].ty).is_empty();
        let result_widths = &widths[..widths.len() - usize::from(has_status)];
        let first_width =
            data.first().map(|&slot| self.program.width(slot)).or(result_widths.first().copied());
        let d16 = first_width == Some(16) && !op.is_atomic();
        if !d16 {
            data = self.words(&data);
        }
        data.resize(4, self.undefined(32));
        let mut resource = self.descriptor(Some(call.resource), 8)?;
        if image.retired.is_some_and(|retired| retired.r128) {
            resource[4..].fill(self.constant(0, 32));
        }
        let inputs = [resource, self.descriptor(call.sampler, 4)?, data, address].concat();

        let dmask = call.dmask as u8 & 15;
        // On GFX12 only the instructions with a sampler have the LWE bit.
        let has_lwe =
            op.uses_sampler_unit() || self.program.target.generation() < Generation::Gfx12;
        let (unorm, tfe, lwe) = (call.unorm, call.tfe, call.lwe && has_lwe);
        let access = ImageAccess {
            op,
            dim,
            resource: [0; 8],
            sampler: [0; 4],
            dmask,
            unorm,
            d16,
            tfe,
            lwe,
            first_thread: 0,
        };
        let action = Action::Image(Box::new(Image { access, array, differentiates, operands }));
        if op.writes_memory() {
            self.program.traits.writes_memory = true;
            let results = self.step(action, &inputs, &[widths.iter().sum(), 0, 0, 0, 0]);
            return Ok(self.repack(&results[..1], widths));
        }
        let channel = if d16 { 16 } else { 32 };
        let results = self.step(action, &inputs, &[channel, channel, channel, channel, 32]);
        let channels = if dmask == 0 { 0 } else { op.channels(dmask) as usize };
        let mut values = self.repack(&results[..channels], result_widths);
        if has_status {
            values.push(if tfe || lwe { results[4] } else { self.undefined(32) });
        }
        Ok(values)
    }
}
