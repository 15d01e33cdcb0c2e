//! Dot products of narrow floats that are packed in words.

use crate::float::{Float, FloatMode, Half};

/// A kind of float. Dot products never flush its denormals.
#[derive(Clone, Copy)]
pub enum Narrow {
    Half,
    Brain,
    /// E4M3, which has no infinities.
    Fp8,
    /// E5M2, the upper byte of a half.
    Bf8,
}

impl Narrow {
    fn bits(self) -> u32 {
        if matches!(self, Self::Half | Self::Brain) { 16 } else { 8 }
    }

    /// The number in the low bits of `raw`.
    pub fn value(self, raw: u64) -> f64 {
        match self {
            Self::Half => FloatMode::IEEE.input(Half::from_raw(raw)),
            Self::Brain => f32::from_raw(raw << 16).into(),
            Self::Fp8 if raw & 0x7f == 0x7f => f64::NAN,
            // As a half, whose exponent has a bias that is 8 higher.
            Self::Fp8 => Self::Half.value((raw & 0x80) << 8 | (raw & 0x7f) << 7) * 256.0,
            Self::Bf8 => Self::Half.value(raw << 8),
        }
    }
}

/// The sum of the products of two words' elements.
pub fn products([first, second]: [Narrow; 2], a: u64, b: u64) -> f64 {
    let shifts = (0..32).step_by(first.bits() as usize);
    shifts.map(|shift| first.value(a >> shift) * second.value(b >> shift)).sum()
}
