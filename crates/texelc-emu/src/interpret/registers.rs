//! The slots of one wave.

use super::program::Slot;
use crate::word::{Word, ones};

pub struct Registers {
    bits: Vec<u64>,
    /// The known bits. Meaningful only in tainted lanes, so that most of it is never touched.
    known: Vec<u64>,
    /// For each slot, the lanes with unknown bits.
    tainted: Vec<u64>,
    /// Room for each slot: 64 lanes, or one that all share.
    lanes: usize,
}

impl Registers {
    /// A lane of a slot is unknown until it is set.
    pub fn new(slots: usize, lanes: usize) -> Self {
        let (bits, known) = (vec![0; slots * lanes], vec![0; slots * lanes]);
        Self { bits, known, tainted: vec![u64::MAX; slots], lanes }
    }

    #[inline(always)]
    fn index(&self, slot: Slot, lane: usize) -> usize {
        slot as usize * self.lanes + (lane & (self.lanes - 1))
    }

    #[inline(always)]
    pub fn bits(&self, slot: Slot, lane: usize) -> u64 {
        self.bits[self.index(slot, lane)]
    }

    #[inline(always)]
    pub fn set_bits(&mut self, slot: Slot, lane: usize, bits: u64) {
        let index = self.index(slot, lane);
        self.bits[index] = bits;
    }

    #[inline(always)]
    pub fn tainted(&self, slot: Slot) -> u64 {
        self.tainted[slot as usize]
    }

    /// The lanes in which any of `slots` has unknown bits.
    pub fn any_tainted(&self, slots: &[Slot]) -> u64 {
        slots.iter().fold(0, |lanes, &slot| lanes | self.tainted(slot))
    }

    #[inline(always)]
    pub fn untaint(&mut self, slot: Slot, lanes: u64) {
        self.tainted[slot as usize] &= !lanes;
    }

    #[inline(always)]
    pub fn get(&self, slot: Slot, lane: usize) -> Word {
        let unknown = if self.tainted(slot) >> lane & 1 != 0 {
            !self.known[self.index(slot, lane)]
        } else {
            0
        };
        Word { bits: self.bits(slot, lane), unknown }
    }

    /// Keeps the lowest `width` bits.
    #[inline(always)]
    pub fn set(&mut self, slot: Slot, lane: usize, word: Word, width: u32) {
        let mask = ones(width);
        self.set_bits(slot, lane, word.bits & mask);
        self.untaint(slot, 1 << lane);
        if word.unknown & mask != 0 {
            self.tainted[slot as usize] |= 1 << lane;
            let index = self.index(slot, lane);
            self.known[index] = !(word.unknown & mask);
        }
    }

    /// The low words of the first `N` of `slots`.
    pub fn words<const N: usize>(&self, slots: &[Slot], lane: usize) -> [u32; N] {
        std::array::from_fn(|index| self.bits(slots[index], lane) as u32)
    }
}
