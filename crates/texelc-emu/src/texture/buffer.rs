//! Accesses through buffer descriptors: their bounds and their formats.

use super::{Buffer, Format, Storage, Swizzle, from_register, to_register};
use crate::world::{Atomic, BufferPlace, FormatAccess};
use texelc_isa::Generation;

/// Memory as buffer instructions see it. What is out of bounds reads as 0 and is not written.
pub struct Buffers<'a, S>(pub &'a S, pub Generation);

/// How many of `count` bytes are accessed if `room` are in bounds: dwords count one by one.
fn in_bounds(count: usize, room: usize) -> usize {
    if count <= room { count } else { room & !3 }
}

/// A formatted element, and its address if it is in bounds.
type Element = (Format, Swizzle, Option<u64>);

impl<S: Storage> Buffers<'_, S> {
    /// The address of an access, and how many bytes from there on are in bounds.
    fn locate(&self, BufferPlace { descriptor, index, offset }: BufferPlace) -> (u64, usize) {
        let buffer = Buffer::decode(&descriptor, self.1);
        let offset = u64::from(index.unwrap_or(0)) * u64::from(buffer.stride) + u64::from(offset);
        (buffer.address + offset, buffer.bytes.saturating_sub(offset) as usize)
    }

    /// `None` for the format 0, which a null descriptor has.
    fn element(&self, access: &FormatAccess) -> Result<Option<Element>, String> {
        let buffer = Buffer::decode(&access.place.descriptor, self.1);
        let code = access.format.map_or(buffer.format, u32::from);
        let format = match Buffer::format_of(code, self.1).filter(|format| format.suits_buffers()) {
            Some(format) => format,
            None if code == 0 => return Ok(None),
            None => return Err(format!("buffer format {code} is not supported")),
        };
        let swizzle = if access.format.is_some() { Swizzle::plain(format) } else { buffer.swizzle };
        let (address, room) = self.locate(access.place);
        Ok(Some((format, swizzle, (room >= format.block_bytes() as usize).then_some(address))))
    }

    pub fn load(&self, place: BufferPlace, bytes: &mut [u8]) {
        let (address, room) = self.locate(place);
        let (inside, outside) = bytes.split_at_mut(in_bounds(bytes.len(), room));
        self.0.read(address, inside);
        outside.fill(0);
    }

    pub fn store(&self, place: BufferPlace, bytes: &[u8]) {
        let (address, room) = self.locate(place);
        self.0.write(address, &bytes[..in_bounds(bytes.len(), room)]);
    }

    pub fn atomic(&self, place: BufferPlace, atomic: Atomic) -> u64 {
        let (address, room) = self.locate(place);
        if room < 4 << usize::from(atomic.wide) { 0 } else { self.0.atomic(address, atomic) }
    }

    pub fn load_format(&self, access: &FormatAccess) -> Result<[u32; 4], String> {
        let Some((format, swizzle, address)) = self.element(access)? else { return Ok([0; 4]) };
        let mut bytes = [0; 16];
        if let Some(address) = address {
            self.0.read(address, &mut bytes[..format.block_bytes() as usize]);
        }
        let texel = swizzle.apply(format.decode(u128::from_le_bytes(bytes), 0, 0), format);
        Ok(texel.map(|channel| to_register(channel, format, access.d16)))
    }

    pub fn store_format(&self, access: &FormatAccess, channels: &[u32]) -> Result<(), String> {
        let Some((format, swizzle, Some(address))) = self.element(access)? else { return Ok(()) };
        let channel =
            |at: usize| from_register(channels.get(at).copied().unwrap_or(0), format, access.d16);
        let bits = format.encode(swizzle.undo([0, 1, 2, 3].map(channel))).unwrap_or(0);
        self.0.write(address, &bits.to_le_bytes()[..format.block_bytes() as usize]);
        Ok(())
    }
}
