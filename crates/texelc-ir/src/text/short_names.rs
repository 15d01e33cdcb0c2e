//! A table of the local names that are short and bare, as nearly all are.

use super::cursor::is_name_byte;
use super::locals::{Slot, VACANT};
use super::piece::{Piece, name_bytes, up_to};
use bytemuck::cast;

const FIRST_SIZE: usize = 128;

/// Up to 15 bytes of a name, and then zeros.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Key([u64; 2]);

impl Key {
    /// `None` for a name that does not belong in the table.
    pub fn of(name: &str) -> Option<Self> {
        (1..16).contains(&name.len()).then_some(())?;
        let append = |key: u128, byte| is_name_byte(byte).then(|| key << 8 | u128::from(byte));
        let key = name.bytes().rev().try_fold(0, append)?;
        Some(Self(cast(key.to_le_bytes())))
    }

    /// The name that `text` starts with and its length, if it belongs in the table and is no number.
    #[inline(always)]
    pub fn read(text: &[u8; 16]) -> Option<(Self, usize)> {
        let length = name_bytes(Piece::new(*text)).trailing_ones() as usize;
        ((1..16).contains(&length) && !text[0].is_ascii_digit())
            .then(|| (Self(cast(up_to(Piece::new(*text), length - 1))), length))
    }
}

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        String::from_utf8_lossy(&cast::<_, [u8; 16]>(self.0)).trim_end_matches('\0').fmt(f)
    }
}

/// It is open-addressed and at most half full. The slots of earlier functions count as vacant.
#[derive(Default)]
pub(super) struct ShortNames {
    entries: Vec<(Key, Slot)>,
    count: usize,
}

impl ShortNames {
    pub fn begin_function(&mut self) {
        self.entries.resize(FIRST_SIZE, (Key([0; 2]), VACANT));
        self.count = 0;
    }

    #[inline(always)]
    fn position(&self, key: Key, function: u32) -> usize {
        const FACTOR: u64 = 0x9e37_79b9_7f4a_7c15;
        let hash = (key.0[0] ^ key.0[1].wrapping_mul(FACTOR)).wrapping_mul(FACTOR);
        let mut position = ((u128::from(hash) * self.entries.len() as u128) >> 64) as usize;
        while let Some((own, slot)) = self.entries.get(position)
            && *own != key
            && slot.function == function
        {
            position = (position + 1) & (self.entries.len() - 1);
        }
        position
    }

    #[inline(always)]
    pub fn get(&self, key: Key, function: u32) -> Option<&Slot> {
        let entry = self.entries.get(self.position(key, function));
        entry.map(|entry| &entry.1).filter(|slot| slot.function == function)
    }

    #[inline]
    pub fn slot(&mut self, key: Key, function: u32) -> &mut Slot {
        if 2 * self.count >= self.entries.len() {
            self.grow(function);
        }
        let position = self.position(key, function);
        let (own, slot) = &mut self.entries[position];
        (*own, self.count) = (key, self.count + usize::from(slot.function != function));
        slot
    }

    #[cold]
    fn grow(&mut self, function: u32) {
        let size = (4 * self.entries.len()).max(FIRST_SIZE);
        let present = self.entries.drain(..).filter(|entry| entry.1.function == function);
        let present: Vec<_> = present.collect();
        self.entries.resize(size, (Key([0; 2]), VACANT));
        for entry in present {
            let position = self.position(entry.0, function);
            self.entries[position] = entry;
        }
    }
}
