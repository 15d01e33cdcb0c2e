//! Register counts, one for each bank.

use crate::machine::Bank;
use std::ops::{Index, IndexMut};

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
