//! The seeded world as machine code sees it.

use super::{Location, SeededWorld, Usage};
use crate::wave::lanes_of;
use crate::word::Word;
use crate::world::{
    Atomic, Export, FormatAccess, ImageAccess, ImageLane, Place, Ray, Service, World,
};
use texelc_isa::image::{Dim, ImageOp};

/// Flipped in a texel that was sampled with wrong derivatives: a high fraction bit of either width.
const WRONG_DERIVATIVE: u32 = 0x0020_0100;

impl World for SeededWorld<'_> {
    fn load(&mut self, place: Place, bytes: &mut [u8]) {
        let at = Location::of(place);
        for (offset, chunk) in (0..).step_by(4).zip(bytes.chunks_mut(4)) {
            let value = self.read(None, at.plus(offset), chunk.len() as u32, &Usage::default());
            chunk.copy_from_slice(&value.bits.to_le_bytes()[..chunk.len()]);
        }
    }

    fn store(&mut self, thread: u32, place: Place, bytes: &[u8]) {
        let at = Location::of(place);
        for (offset, chunk) in (0..).step_by(4).zip(bytes.chunks(4)) {
            let value = chunk.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte));
            self.write(thread, at.plus(offset), chunk.len() as u32, Word::known(value));
        }
    }

    fn atomic(&mut self, thread: u32, place: Place, atomic: Atomic) -> u64 {
        self.update(thread, Location::of(place), atomic, true).bits
    }

    fn load_format(&mut self, access: &FormatAccess) -> [u32; 4] {
        [0, 1, 2, 3].map(|channel| {
            self.read_formatted(None, access, channel, &Usage::default()).bits as u32
        })
    }

    fn store_format(&mut self, thread: u32, access: &FormatAccess, channels: &[u32]) {
        for (channel, &value) in (0..).zip(channels) {
            self.write_formatted(thread, access, channel, Word::known(value));
        }
    }

    fn image_dim(&mut self, op: ImageOp, resource: &[u32; 8], array: bool) -> Dim {
        self.inputs.dim(op, resource, array)
    }

    fn image(&mut self, access: &ImageAccess, active: u64, lanes: &mut [ImageLane]) {
        let usage = Usage::default();
        for index in lanes_of(active) {
            let (lane, thread) = (lanes[index], access.first_thread + index as u32);
            if access.op.writes_memory() {
                let old = self.change(thread, access, &lane, lane.data.map(Word::known)).bits;
                lanes[index].data = [old as u32, (old >> 32) as u32, 0, 0];
                continue;
            }
            let [data @ .., status] =
                self.fetch(None, access, &lane, &[&usage; 4]).map(|word| word.bits as u32);
            let quad = &lanes[index & !3..][..4];
            let wrong = access.op.takes_derivatives()
                && self.inputs.is_wrong_quad(access, &lane, thread, quad);
            self.effects.wrong_derivative |= wrong;
            let flipped = if access.d16 { WRONG_DERIVATIVE & 0xffff } else { WRONG_DERIVATIVE };
            lanes[index].data = data.map(|word| if wrong { word ^ flipped } else { word });
            lanes[index].status = status;
        }
    }

    fn intersect_ray(&mut self, descriptor: [u32; 4], ray: &Ray) -> [u32; 4] {
        self.inputs.ray(descriptor, ray)
    }

    fn attribute(
        &mut self,
        thread: u32,
        primitive_mask: u32,
        attribute: u8,
        channel: u8,
    ) -> [u32; 3] {
        [0, 1, 2].map(|vertex| {
            self.vertex(thread, primitive_mask, [attribute, channel, vertex], &Usage::default())
        })
    }

    fn export(&mut self, export: &Export, active: u64, lanes: &[[u32; 4]]) {
        self.record_export(export, active, |lane, index| Word::known(lanes[lane][index]));
    }

    fn service(&mut self, service: Service, operands: &[u32]) -> Option<u64> {
        Some(super::values::mix_all(service as u64, operands))
    }

    fn message(&mut self, wave: u32, message: u16, m0: u32) {
        self.effects.messages.push((wave, message, Word::known(m0)));
    }
}
