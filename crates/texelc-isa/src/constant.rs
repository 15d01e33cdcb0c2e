//! Operand types, and the constants that an operand of each type can hold.

use crate::{Generation, Operand, OperandKind, Target};

/// How an ALU instruction interprets an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OperandType {
    /// A 16-bit integer.
    B16,
    /// A half.
    F16,
    /// A bfloat16.
    BF16,
    /// A 32-bit integer, or bits.
    B32,
    /// A float.
    F32,
    /// A 64-bit unsigned integer, or bits.
    B64,
    /// A 64-bit signed integer.
    I64,
    /// A double.
    F64,
    /// Two 16-bit integers.
    PackedB16,
    /// Two halves.
    PackedF16,
    /// Two bfloat16 values.
    PackedBF16,
    /// Two floats in a register pair.
    PackedF32,
    /// Four registers.
    B128,
    /// One bit per lane.
    LaneMask,
}

/// The source code of the first float constant; 1/(2 pi) is the last.
pub(crate) const FIRST_FLOAT: u32 = 240;
const HALVES: [u64; 9] = [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118];
const BFLOATS: [u64; 9] = [0x3f00, 0xbf00, 0x3f80, 0xbf80, 0x4000, 0xc000, 0x4080, 0xc080, 0x3e22];
#[rustfmt::skip]
const FLOATS: [u64; 9] = [
    0x3f00_0000, 0xbf00_0000, 0x3f80_0000, 0xbf80_0000, 0x4000_0000, 0xc000_0000, 0x4080_0000,
    0xc080_0000, 0x3e22_f983,
];
#[rustfmt::skip]
const DOUBLES: [u64; 9] = [
    0x3fe0 << 48, 0xbfe0 << 48, 0x3ff0 << 48, 0xbff0 << 48, 0x4000 << 48, 0xc000 << 48,
    0x4010 << 48, 0xc010 << 48, 0x3fc4_5f30_6dc9_c882,
];

impl OperandType {
    /// How many registers an operand of this type covers.
    #[inline]
    pub fn dwords(self, target: Target) -> u8 {
        match self {
            Self::B64 | Self::I64 | Self::F64 | Self::PackedF32 => 2,
            Self::B128 => 4,
            Self::LaneMask => (target.wave_size() / 32) as u8,
            _ => 1,
        }
    }

    /// Whether it holds floating-point numbers.
    pub const fn is_float(self) -> bool {
        use OperandType::*;
        matches!(self, F16 | BF16 | F32 | F64 | PackedF16 | PackedBF16 | PackedF32)
    }

    /// Whether it is half a register.
    pub const fn is_16_bit(self) -> bool {
        matches!(self, Self::B16 | Self::F16 | Self::BF16)
    }

    /// The width of a constant of this type.
    fn constant_bits(self) -> u32 {
        match self {
            Self::B16 | Self::F16 | Self::BF16 => 16,
            Self::B64 | Self::I64 | Self::F64 | Self::LaneMask => 64,
            _ => 32,
        }
    }

    /// What the float constants read as. A 16-bit integer sees the low half of a float.
    fn float_constants(self) -> &'static [u64; 9] {
        match self {
            Self::F16 | Self::PackedF16 => &HALVES,
            Self::BF16 | Self::PackedBF16 => &BFLOATS,
            Self::B64 | Self::I64 | Self::F64 | Self::LaneMask => &DOUBLES,
            _ => &FLOATS,
        }
    }
}

impl Operand {
    /// The inline constant that an operand of type `ty` reads as `bits`, if there is one.
    /// Bits beyond the type's width are ignored.
    #[inline]
    pub fn inline(bits: u64, ty: OperandType, target: Target) -> Option<Self> {
        let narrow_mask = ty == OperandType::LaneMask && target.wave_size() == 32;
        let ty = if narrow_mask { OperandType::B32 } else { ty };
        let unused = 64 - ty.constant_bits();
        let signed = (bits << unused) as i64 >> unused;
        if (-16..=64).contains(&signed) {
            return Some(Self::int(signed as i32));
        }
        let (bits, floats) = (bits << unused >> unused, ty.float_constants());
        // All but the last are four neighbouring powers of two, each with both signs.
        let (sign, step) = (floats[0] ^ floats[1], floats[2] - floats[0]);
        let above_half = (bits & !sign).wrapping_sub(floats[0]);
        let index = if above_half & !(3 * step) == 0 {
            2 * (above_half >> step.trailing_zeros()) as u32 + u32::from(bits & sign != 0)
        } else if bits == floats[8] && target.generation() >= Generation::Gfx8 {
            8
        } else {
            return None;
        };
        Some(Self::of(OperandKind::Inline, FIRST_FLOAT + index, 1))
    }

    /// The inline constant or literal that an operand of type `ty` reads as `bits`. A 64-bit
    /// value may have neither: a literal is the high half of a double, and is extended to an
    /// integer by the integer's signedness. Only values that either extension gives are offered.
    #[inline]
    pub fn constant(bits: u64, ty: OperandType, target: Target) -> Option<Self> {
        Self::inline(bits, ty, target).or_else(|| match (ty, ty.dwords(target)) {
            (OperandType::F64, _) => (bits as u32 == 0).then(|| Self::literal((bits >> 32) as u32)),
            _ if ty.is_16_bit() => Some(Self::literal(u32::from(bits as u16))),
            (_, 1) => Some(Self::literal(bits as u32)),
            _ => (bits >> 31 == 0).then(|| Self::literal(bits as u32)),
        })
    }

    /// What an operand of type `ty` reads, before modifiers, if this is a constant. Integers are
    /// sign-extended to 32 bits for the narrower types.
    #[inline]
    pub fn constant_value(self, ty: OperandType) -> Option<u64> {
        let wide = ty.constant_bits() == 64;
        let integer = |value: i32| if wide { value as u64 } else { u64::from(value as u32) };
        match (self.kind, self.value) {
            (OperandKind::Inline, 128..=192) => Some(u64::from(self.value - 128)),
            (OperandKind::Inline, 193..=208) => Some(integer(192 - self.value as i32)),
            (OperandKind::Inline, code) => {
                ty.float_constants().get(code.wrapping_sub(FIRST_FLOAT) as usize).copied()
            }
            (OperandKind::Literal, bits) => Some(match ty {
                OperandType::F64 => u64::from(bits) << 32,
                OperandType::I64 => integer(bits as i32),
                _ => bits.into(),
            }),
            _ => None,
        }
    }
}
