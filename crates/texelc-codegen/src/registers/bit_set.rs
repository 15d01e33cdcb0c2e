//! A set of registers.

use super::slot::{Shape, first_register};
use crate::machine::Bank;
use std::hint::select_unpredictable;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BitSet([u64; BitSet::WORDS]);

impl BitSet {
    pub const BITS: u16 = 768;
    const WORDS: usize = Self::BITS as usize / 64;

    #[inline]
    pub fn has(&self, register: u16) -> bool {
        self.0[usize::from(register / 64)] >> (register % 64) & 1 != 0
    }

    #[inline]
    pub fn has_any(&self, first: u16, size: u16) -> bool {
        let (word, shift) = (usize::from(first / 64), first % 64);
        if shift + size < 64 {
            return size != 0 && self.0[word] >> shift & ((1 << size) - 1) != 0;
        }
        (first..first + size).any(|register| self.has(register))
    }

    /// Adds a temporary's registers. Being aligned, they lie in one word.
    #[inline]
    pub fn insert(&mut self, first: u16, size: u8) {
        self.0[usize::from(first / 64)] |= ((1 << size) - 1) << (first % 64);
    }

    #[inline]
    pub fn remove(&mut self, first: u16, size: u8) {
        self.0[usize::from(first / 64)] &= !(((1 << size) - 1) << (first % 64));
    }

    /// Without a branch, for a temporary of one or two registers.
    #[inline(always)]
    pub fn remove_if(&mut self, condition: bool, first: u16, size: u8) {
        let bits = select_unpredictable(condition, 2 * u64::from(size) - 1, 0);
        self.0[usize::from(first / 64)] &= !(bits << (first % 64));
    }

    /// Beyond the VGPRs if all are there.
    #[inline(always)]
    pub fn lowest_absent_vgpr(&self) -> u16 {
        self.first_absent(first_register(Bank::Vector)).unwrap_or(Self::BITS)
    }

    #[inline]
    pub fn intersection(&self, other: &BitSet) -> BitSet {
        BitSet(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// The lowest bit from `first` on, which starts a word, that is absent.
    #[inline]
    pub fn first_absent(&self, first: u16) -> Option<u16> {
        let word =
            (first / 64..Self::BITS / 64).find(|&word| self.0[usize::from(word)] != u64::MAX)?;
        Some(word * 64 + self.0[usize::from(word)].trailing_ones() as u16)
    }

    #[inline]
    pub fn union(&self, other: &BitSet) -> BitSet {
        BitSet(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    /// The lowest aligned run of absent registers that ends by `end` and that `accept` takes.
    #[inline(always)]
    pub fn first_gap(
        &self,
        shape: Shape,
        end: u16,
        mut accept: impl FnMut(u16) -> bool,
    ) -> Option<u16> {
        for word in first_register(shape.bank) / 64..end.div_ceil(64) {
            let mut absent = !self.0[usize::from(word)];
            absent &= match shape.align {
                1 => u64::MAX,
                2 => 0x5555_5555_5555_5555,
                _ => 0x1111_1111_1111_1111,
            };
            while absent != 0 {
                let first = word * 64 + absent.trailing_zeros() as u16;
                if first + shape.size > end {
                    return None;
                }
                if !self.has_any(first + 1, shape.size - 1) && accept(first) {
                    return Some(first);
                }
                absent &= absent - 1;
            }
        }
        None
    }
}
