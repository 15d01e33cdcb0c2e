//! Values of which some bits may be unknown.

/// Up to 64 bits. Where `unknown` is set the IR allows either value, and `bits` holds a guess.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Word {
    pub bits: u64,
    pub unknown: u64,
}

/// The lowest `width` bits, for a width from 0 to 64.
#[inline]
pub fn ones(width: u32) -> u64 {
    u64::MAX.checked_shr(64 - width).unwrap_or(0)
}

/// The fields of a float of some width.
#[derive(Clone, Copy)]
pub struct FloatFields {
    pub sign: u64,
    pub exponent: u64,
    pub quiet: u64,
}

impl FloatFields {
    #[inline]
    pub fn of(width: u32) -> Self {
        match width {
            16 => Self { sign: 1 << 15, exponent: 0x1f << 10, quiet: 1 << 9 },
            32 => Self { sign: 1 << 31, exponent: 0xff << 23, quiet: 1 << 22 },
            _ => Self { sign: 1 << 63, exponent: 0x7ff << 52, quiet: 1 << 51 },
        }
    }

    #[inline]
    pub fn is_nan(self, bits: u64) -> bool {
        bits & !self.sign > self.exponent
    }
}

impl Word {
    pub const UNKNOWN: Self = Self { bits: 0, unknown: u64::MAX };

    #[inline]
    pub fn known(bits: impl Into<u64>) -> Self {
        Self { bits: bits.into(), unknown: 0 }
    }

    /// A quiet NaN with any sign and payload.
    pub fn nan(width: u32) -> Self {
        let FloatFields { exponent, quiet, .. } = FloatFields::of(width);
        Self { bits: exponent | quiet, unknown: ones(width) & !(exponent | quiet) }
    }

    #[inline]
    pub fn is_known(self) -> bool {
        self.unknown == 0
    }

    /// The same guess, wholly unknown if `doubtful`.
    pub fn doubted_if(self, doubtful: bool) -> Self {
        if doubtful { Self { unknown: u64::MAX, ..self } } else { self }
    }

    /// A word that allows this one and `other`.
    pub fn or(self, other: Self) -> Self {
        Self { bits: self.bits, unknown: self.unknown | other.unknown | (self.bits ^ other.bits) }
    }

    pub fn allows(self, bits: u64) -> bool {
        (self.bits ^ bits) & !self.unknown == 0
    }

    /// Whether arithmetic can tell what this float is: it is known, or surely a NaN, or surely a
    /// zero or a denormal.
    pub fn is_usable_float(self, width: u32) -> bool {
        let FloatFields { exponent, quiet, .. } = FloatFields::of(width);
        let nan = exponent | quiet;
        self.is_known()
            || self.bits & !self.unknown & nan == nan
            || (self.bits | self.unknown) & exponent == 0
    }
}
