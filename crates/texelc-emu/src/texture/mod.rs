//! The texture unit: descriptors, formats, addressing and filtering.

mod buffer;
mod descriptor;
mod format;
mod image;
mod operation;
mod sample;
#[cfg(test)]
mod tests;

pub use buffer::Buffers;
pub use descriptor::{Buffer, Filter, Image, Sampler, Swizzle};
pub use format::{Format, Texel, encode_srgb};
pub use image::{Choice, Log, TexelRead, View};
pub use operation::{from_register, image_dim, run_image, to_register};

use crate::world::Atomic;

/// Descriptors hold no more of an address.
pub const ADDRESS_BITS: u64 = (1 << 48) - 1;

/// The memory behind descriptors.
pub trait Storage {
    /// The four bytes from `address` on. A narrow texel may have only the first of them.
    fn word(&self, address: u64) -> u32;

    fn read(&self, address: u64, bytes: &mut [u8]) {
        for (at, chunk) in bytes.chunks_mut(4).enumerate() {
            let word = self.word(address.wrapping_add(4 * at as u64)).to_le_bytes();
            chunk.copy_from_slice(&word[..chunk.len()]);
        }
    }

    fn write(&self, address: u64, bytes: &[u8]);

    /// Returns the old value.
    fn atomic(&self, address: u64, atomic: Atomic) -> u64;

    fn is_resident(&self, _address: u64) -> bool {
        true
    }

    /// The table of custom border colours.
    fn borders(&self) -> &[Texel] {
        &[]
    }
}
