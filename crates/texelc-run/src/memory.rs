//! The GPU's memory, which all threads share.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use texelc_emu::texture::{ADDRESS_BITS, Storage, Texel};
use texelc_emu::world::Atomic;

/// The first address. Its high half is the one that Mesa gives to 32-bit pointers.
const BASE: u64 = 0xffff_8000_0001_0000;
pub const MAX_BYTES: u64 = 1 << 30;

#[derive(Default)]
pub struct Memory {
    words: Vec<AtomicU32>,
    /// The offsets of each allocation, without its padding.
    extents: Vec<Range<u64>>,
    /// Offsets that have no pages behind them.
    absent: Vec<Range<u64>>,
    /// Makes an atomic of two words one step.
    atomics: Mutex<()>,
    /// The table of custom border colours.
    pub borders: Vec<[u32; 4]>,
}

fn offset_of(address: u64) -> u64 {
    address.wrapping_sub(BASE) & ADDRESS_BITS
}

impl Memory {
    /// The address of `bytes` new zero bytes, unless they would pass [`MAX_BYTES`].
    pub fn allocate(&mut self, bytes: u64) -> Option<u64> {
        let start = 4 * self.words.len() as u64;
        let end = start + bytes.clamp(1, MAX_BYTES + 1).next_multiple_of(256);
        let more = (end <= MAX_BYTES).then_some((end - start) as usize / 4)?;
        self.words.try_reserve(more).ok()?;
        self.words.resize_with(end as usize / 4, AtomicU32::default);
        self.extents.push(start..start + bytes);
        Some(BASE + start)
    }

    /// Whether `bytes` bytes from `address` on lie within one allocation.
    pub fn holds(&self, address: u64, bytes: u64) -> bool {
        let offset = offset_of(address);
        let begun = &self.extents[..self.extents.partition_point(|extent| extent.start <= offset)];
        begun.last().is_some_and(|extent| offset + bytes <= extent.end)
    }

    pub fn unmap(&mut self, addresses: Range<u64>) {
        self.absent.push(offset_of(addresses.start)..offset_of(addresses.end));
    }
}

impl Storage for Memory {
    fn borders(&self) -> &[Texel] {
        &self.borders
    }

    #[inline]
    fn is_resident(&self, address: u64) -> bool {
        !self.absent.iter().any(|range| range.contains(&offset_of(address)))
    }

    /// It is 0 where there is no memory.
    #[inline]
    fn word(&self, address: u64) -> u32 {
        let offset = offset_of(address);
        let aligned =
            |index: u64| self.words.get(index as usize).map_or(0, |word| word.load(Relaxed));
        match 8 * (offset % 4) {
            0 => aligned(offset / 4),
            shift => aligned(offset / 4) >> shift | aligned(offset / 4 + 1) << (32 - shift),
        }
    }

    /// What falls outside memory is dropped.
    fn write(&self, address: u64, mut bytes: &[u8]) {
        let mut offset = offset_of(address) as usize;
        while !bytes.is_empty() {
            let Some(word) = self.words.get(offset / 4) else { return };
            let (part, rest) = bytes.split_at(bytes.len().min(4 - offset % 4));
            word.update(Relaxed, Relaxed, |old| {
                let mut new = old.to_le_bytes();
                new[offset % 4..][..part.len()].copy_from_slice(part);
                u32::from_le_bytes(new)
            });
            (offset, bytes) = (offset + part.len(), rest);
        }
    }

    fn atomic(&self, address: u64, atomic: Atomic) -> u64 {
        let _alone = self.atomics.lock();
        let (mut old, count) = ([0; 8], if atomic.wide { 8 } else { 4 });
        self.read(address, &mut old[..count]);
        self.write(address, &atomic.apply(u64::from_le_bytes(old)).to_le_bytes()[..count]);
        u64::from_le_bytes(old)
    }
}
