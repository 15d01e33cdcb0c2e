//! Sets of hardware registers, as bits.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub, SubAssign};
use texelc_isa::{Operand, OperandKind, Special};

/// A set of scalar registers: SGPRs from bit 0, and the named ones below.
pub type Scalars = u128;

pub const SGPRS: Scalars = (1 << 106) - 1;
pub const VCC: Scalars = 3 << 106;
pub const M0: Scalars = 1 << 124;
pub const SCC: Scalars = 1 << 125;
pub const EXEC: Scalars = 3 << 126;

const FIRST_VGPR: u32 = 128;

/// Two words of [`Scalars`], then four of VGPRs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(16))]
pub struct RegSet([u64; 6]);

impl RegSet {
    pub const EMPTY: RegSet = RegSet([0; 6]);
    pub const ALL: RegSet = RegSet([u64::MAX; 6]);

    pub fn of(operand: Operand) -> RegSet {
        let mut set = RegSet::EMPTY;
        set.insert(operand);
        set
    }

    /// Adds the operand's registers, if it has any that code can write.
    #[inline(always)]
    pub fn insert(&mut self, operand: Operand) {
        if operand.is_some() {
            self.insert_present(operand);
        }
    }

    #[inline]
    fn insert_present(&mut self, operand: Operand) {
        let first = match operand.kind {
            OperandKind::Vgpr => FIRST_VGPR + operand.value,
            OperandKind::Sgpr => operand.value,
            OperandKind::Special => match operand.as_special() {
                Some(Special::VccLo) => 106,
                Some(Special::VccHi) => 107,
                Some(Special::M0) => 124,
                Some(Special::Scc) => 125,
                Some(Special::ExecLo) => 126,
                Some(Special::ExecHi) => 127,
                _ => return,
            },
            _ => return,
        };
        let (word, shift) = (first as usize / 64, first % 64);
        let bits = (1u64 << (operand.dwords % 64)) - 1;
        if let Some(low) = self.0.get_mut(word) {
            *low |= bits << shift;
        }
        if shift + u32::from(operand.dwords) > 64
            && let Some(high) = self.0.get_mut(word + 1)
        {
            *high |= bits >> (64 - shift);
        }
    }

    /// Adds a register or an aligned pair by the number that machine IR has for it.
    #[inline(always)]
    pub fn insert_numbered(&mut self, number: u16, dwords: u8) {
        let word = usize::from(number / 64 % 4 + number / 256 % 2 * 2);
        self.0[word] |= (2 * u64::from(dwords) - 1) << (number % 64);
    }

    #[inline]
    pub fn insert_scalars(&mut self, scalars: Scalars) {
        self.0[0] |= scalars as u64;
        self.0[1] |= (scalars >> 64) as u64;
    }

    #[inline]
    pub fn remove_scalars(&mut self, scalars: Scalars) {
        self.0[0] &= !scalars as u64;
        self.0[1] &= !(scalars >> 64) as u64;
    }

    #[inline]
    pub fn scalars(&self) -> Scalars {
        Scalars::from(self.0[0]) | Scalars::from(self.0[1]) << 64
    }

    /// The set without its scalar registers.
    #[inline]
    pub fn vectors(mut self) -> RegSet {
        self.0[..2].fill(0);
        self
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) == 0
    }

    #[inline]
    pub fn overlaps(&self, other: &RegSet) -> bool {
        !(*self & *other).is_empty()
    }

    pub fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// The highest SGPR, plus one.
    pub fn sgpr_end(&self) -> u32 {
        Scalars::BITS - (self.scalars() & SGPRS).leading_zeros()
    }

    /// The highest VGPR, plus one.
    pub fn vgpr_end(&self) -> u32 {
        let words = self.0[2..].iter().zip(1..5u32);
        words
            .rev()
            .find(|(word, _)| **word != 0)
            .map_or(0, |(word, n)| 64 * n - word.leading_zeros())
    }

    /// The bit of each member, all below [`RegSet::CAPACITY`].
    pub fn members(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().enumerate().flat_map(|(index, word)| {
            std::iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)))
                .take_while(|&rest| rest != 0)
                .map(move |rest| 64 * index + rest.trailing_zeros() as usize)
        })
    }

    pub const CAPACITY: usize = 384;

    #[inline]
    fn zip(self, other: RegSet, combine: impl Fn(u64, u64) -> u64) -> RegSet {
        let ([a, b, c, d, e, f], [g, h, i, j, k, l]) = (self.0, other.0);
        let op = combine;
        RegSet([op(a, g), op(b, h), op(c, i), op(d, j), op(e, k), op(f, l)])
    }
}

impl BitOr for RegSet {
    type Output = RegSet;
    #[inline]
    fn bitor(self, other: RegSet) -> RegSet {
        self.zip(other, |a, b| a | b)
    }
}

impl BitAnd for RegSet {
    type Output = RegSet;
    #[inline]
    fn bitand(self, other: RegSet) -> RegSet {
        self.zip(other, |a, b| a & b)
    }
}

impl Sub for RegSet {
    type Output = RegSet;
    #[inline]
    fn sub(self, other: RegSet) -> RegSet {
        self.zip(other, |a, b| a & !b)
    }
}

impl BitOrAssign for RegSet {
    #[inline]
    fn bitor_assign(&mut self, other: RegSet) {
        *self = *self | other;
    }
}

impl SubAssign for RegSet {
    #[inline]
    fn sub_assign(&mut self, other: RegSet) {
        *self = *self - other;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tuple_may_straddle_two_words() {
        let set = RegSet::of(Operand::vgprs(62, 4)) | RegSet::of(Operand::VCC);
        assert_eq!(set.members().collect::<Vec<_>>(), [106, 107, 190, 191, 192, 193]);
        assert_eq!((set.sgpr_end(), set.vgpr_end(), set.scalars()), (0, 66, VCC));
    }
}
