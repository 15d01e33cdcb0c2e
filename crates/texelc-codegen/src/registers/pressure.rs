//! Register counts, one for each bank.

use crate::machine::Bank;
use std::ops::{Add, Index, IndexMut, Sub};

pub const BANKS: [Bank; 3] = [Bank::Scalar, Bank::Vector, Bank::WholeWave];

/// Sixteen bits would do after spilling, but not before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pressure([u32; 3]);

impl Pressure {
    pub fn new(scalar: u32, vector: u32, whole_wave: u32) -> Pressure {
        Pressure([scalar, vector, whole_wave])
    }

    #[inline]
    pub fn raise(&mut self, other: Pressure) {
        *self = Pressure(std::array::from_fn(|bank| self.0[bank].max(other.0[bank])));
    }
}

impl Index<Bank> for Pressure {
    type Output = u32;

    #[inline]
    fn index(&self, bank: Bank) -> &u32 {
        &self.0[bank as usize]
    }
}

impl IndexMut<Bank> for Pressure {
    #[inline]
    fn index_mut(&mut self, bank: Bank) -> &mut u32 {
        &mut self.0[bank as usize]
    }
}

/// A [`Pressure`] in one integer, which a walk can keep in a register. Vectors are on top.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Packed(u64);

/// The highest counts among some [`Packed`] pressures, each in its place.
#[derive(Clone, Copy)]
pub struct Peak([Packed; 3]);

impl Packed {
    pub const ZERO: Packed = Packed(0);
    /// Where each bank's count starts, and its bits.
    const FIELDS: [(u32, u64); 3] = [(0, 0xff_ffff), (40, 0xff_ffff << 40), (24, 0xffff << 24)];

    #[inline]
    pub fn new(bank: Bank, count: u32) -> Packed {
        Packed(u64::from(count) << Self::FIELDS[bank as usize].0)
    }

    #[inline]
    pub fn of(self, bank: Bank) -> u32 {
        (self.only(bank).0 >> Self::FIELDS[bank as usize].0) as u32
    }

    #[inline]
    fn only(self, bank: Bank) -> Packed {
        Packed(self.0 & Self::FIELDS[bank as usize].1)
    }

    /// The one of the two that has more vectors.
    #[inline]
    pub fn with_most_vectors(self, other: Packed) -> Packed {
        Packed(self.0.max(other.0))
    }

    #[inline]
    pub fn peak(self) -> Peak {
        Peak([self.only(Bank::Scalar), self, self.only(Bank::WholeWave)])
    }
}

impl Peak {
    #[inline]
    pub fn raise(&mut self, pressure: Packed) {
        let other = pressure.peak();
        self.0 = std::array::from_fn(|bank| Packed(self.0[bank].0.max(other.0[bank].0)));
    }
}

impl From<Pressure> for Packed {
    fn from(pressure: Pressure) -> Packed {
        Packed(BANKS.iter().map(|&bank| Packed::new(bank, pressure[bank]).0).sum())
    }
}

impl From<Peak> for Pressure {
    fn from(peak: Peak) -> Pressure {
        Pressure(BANKS.map(|bank| peak.0[bank as usize].of(bank)))
    }
}

impl Add for Packed {
    type Output = Packed;

    #[inline]
    fn add(self, other: Packed) -> Packed {
        Packed(self.0 + other.0)
    }
}

impl Sub for Packed {
    type Output = Packed;

    #[inline]
    fn sub(self, other: Packed) -> Packed {
        Packed(self.0 - other.0)
    }
}
