//! Texel formats: their numbers on each generation, and their conversions.

use crate::float::{Float, Half};
use std::fmt;
use std::sync::LazyLock;
use texelc_isa::Generation;

/// Four channels: `f32` bits, or integers if the format is an integer one.
pub type Texel = [u32; 4];

/// How bits stand for numbers, with the codes of GFX6 to GFX9.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Number {
    Unorm = 0,
    Snorm = 1,
    Uscaled = 2,
    Sscaled = 3,
    Uint = 4,
    Sint = 5,
    Float = 7,
    Srgb = 9,
}
use Number::{Sint, Snorm, Srgb, Sscaled, Uint, Unorm, Uscaled};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Bits {
    /// The width of each channel, from the lowest bit on.
    Channels(&'static [u8]),
    /// BC1 to BC7.
    Blocks(u8),
}
use Bits::{Blocks, Channels};

/// Formats whose codes follow one another: a name, the bits, the kinds of number, and the first
/// code on GFX6 to GFX9 (the data format), on GFX10, from GFX11 on, and in Vulkan.
struct Family(&'static str, Bits, &'static [Number], [u32; 4]);

const SIX: &[Number] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint];
const SEVEN: &[Number] = &[Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Number::Float];
const WIDE: &[Number] = &[Uint, Sint, Number::Float];

#[rustfmt::skip]
const FAMILIES: &[Family] = &[
    Family("rgba8",   Channels(&[8; 4]),          SIX,              [10,  56,  42,  37]),
    Family("rgba8",   Channels(&[8; 4]),          &[Srgb],          [10, 130,  66,  43]),
    Family("r8",      Channels(&[8]),             SIX,              [ 1,   1,   1,   9]),
    Family("r8",      Channels(&[8]),             &[Srgb],          [ 1, 128,  64,  15]),
    Family("rg8",     Channels(&[8; 2]),          SIX,              [ 3,  14,  14,  16]),
    Family("rg8",     Channels(&[8; 2]),          &[Srgb],          [ 3, 129,  65,  22]),
    Family("r16",     Channels(&[16]),            SEVEN,            [ 2,   7,   7,  70]),
    Family("rg16",    Channels(&[16; 2]),         SEVEN,            [ 5,  23,  23,  77]),
    Family("rgba16",  Channels(&[16; 4]),         SEVEN,            [12,  65,  51,  91]),
    Family("r32",     Channels(&[32]),            WIDE,             [ 4,  20,  20,  98]),
    Family("rg32",    Channels(&[32; 2]),         WIDE,             [11,  62,  48, 101]),
    Family("rgb32",   Channels(&[32; 3]),         WIDE,             [13,  72,  58, 104]),
    Family("rgba32",  Channels(&[32; 4]),         WIDE,             [14,  75,  61, 107]),
    Family("rgb10a2", Channels(&[10, 10, 10, 2]), SIX,              [ 9,  50,  36,  64]),
    Family("rg11b10", Channels(&[11, 11, 10]),    &[Number::Float], [ 6,  36,  30, 122]),
    Family("d16",     Channels(&[16]),            &[Unorm],         [ 2,   7,   7, 124]),
    Family("d24",     Channels(&[24]),            &[Unorm],         [20, 141,  76, 125]),
    Family("d32",     Channels(&[32]),            &[Number::Float], [ 4,  22,  22, 126]),
    Family("bc1",     Blocks(1),                  &[Unorm, Srgb],   [35, 169, 109, 133]),
    Family("bc2",     Blocks(2),                  &[Unorm, Srgb],   [36, 171, 111, 135]),
    Family("bc3",     Blocks(3),                  &[Unorm, Srgb],   [37, 173, 113, 137]),
    Family("bc4",     Blocks(4),                  &[Unorm, Snorm],  [38, 175, 115, 139]),
    Family("bc5",     Blocks(5),                  &[Unorm, Snorm],  [39, 177, 117, 141]),
    Family("bc6h",    Blocks(6),                  &[Unorm, Snorm],  [40, 179, 119, 143]),
    Family("bc7",     Blocks(7),                  &[Unorm, Srgb],   [41, 181, 121, 145]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    family: &'static str,
    bits: Bits,
    number: Number,
    /// The codes in the order of [`Family`]; the first is `data format | number format << 6`.
    codes: [u32; 4],
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.bits, self.number) {
            (Blocks(6), Unorm) => f.write_str("bc6h_ufloat"),
            (Blocks(6), _) => f.write_str("bc6h_sfloat"),
            (_, number) => write!(f, "{}_{}", self.family, format!("{number:?}").to_lowercase()),
        }
    }
}

impl Format {
    pub fn all() -> impl Iterator<Item = Format> {
        FAMILIES.iter().flat_map(|&Family(family, bits, numbers, [data, gfx10, gfx11, vulkan])| {
            numbers.iter().zip(0..).map(move |(&number, at)| {
                let codes = [data | (number as u32) << 6, gfx10 + at, gfx11 + at, vulkan + at];
                Format { family, bits, number, codes }
            })
        })
    }

    pub fn from_name(name: &str) -> Option<Format> {
        Format::all().find(|format| name.starts_with(format.family) && format.to_string() == name)
    }

    pub fn from_vulkan(code: u32) -> Option<Format> {
        Format::all().find(|format| format.codes[3] == code)
    }

    pub fn from_code(code: u32, generation: Generation) -> Option<Format> {
        Format::all().find(|format| format.code(generation) == code)
    }

    /// What an image descriptor's format field holds.
    pub fn code(self, generation: Generation) -> u32 {
        self.codes[usize::from(generation >= Generation::Gfx10)
            + usize::from(generation >= Generation::Gfx11)]
    }

    /// Whether a buffer can have this format.
    pub fn suits_buffers(self) -> bool {
        self.codes[2] < 64
    }

    pub fn is_integer(self) -> bool {
        matches!(self.number, Uint | Sint)
    }

    pub fn is_signed_integer(self) -> bool {
        self.number == Sint
    }

    pub fn is_unorm(self) -> bool {
        self.number == Unorm
    }

    pub fn is_srgb(self) -> bool {
        self.number == Srgb
    }

    /// The texels along each side of the unit of storage.
    pub fn block_size(self) -> u32 {
        if matches!(self.bits, Blocks(_)) { 4 } else { 1 }
    }

    pub fn block_bytes(self) -> u32 {
        match self.bits {
            Channels([24]) => 4,
            Channels(widths) => u32::from(widths.iter().sum::<u8>() / 8),
            Blocks(1 | 4) => 8,
            Blocks(_) => 16,
        }
    }

    pub fn channels(self) -> usize {
        match self.bits {
            Channels(widths) => widths.len(),
            Blocks(kind @ 4..=6) => usize::from(kind) - 3,
            Blocks(_) => 4,
        }
    }

    /// The value 1 as a channel.
    pub fn one(self) -> u32 {
        if self.is_integer() { 1 } else { 1f32.to_bits() }
    }

    /// The texel at `x` and `y` of the block in the low bits of `block`. Missing channels are 0.
    #[inline]
    pub fn decode(self, mut block: u128, x: u32, y: u32) -> Texel {
        let widths = match self.bits {
            Channels(widths) => widths,
            Blocks(kind) => {
                return self.decode_block(kind, &block.to_le_bytes(), (y * 4 + x) as usize);
            }
        };
        let mut texel = [0; 4];
        for (channel, &bits) in widths.iter().enumerate() {
            texel[channel] = self.number_of(channel).decode(block as u32, bits.into());
            block >>= bits;
        }
        texel
    }

    /// The bits of a texel; `None` for a block format.
    pub fn encode(self, texel: Texel) -> Option<u128> {
        let Channels(widths) = self.bits else { return None };
        Some(widths.iter().enumerate().rev().fold(0, |all, (channel, &bits)| {
            all << bits | u128::from(self.number_of(channel).encode(texel[channel], bits.into()))
        }))
    }

    fn number_of(self, channel: usize) -> Number {
        if self.number == Srgb && channel == 3 { Unorm } else { self.number }
    }

    fn decode_block(self, kind: u8, block: &[u8], at: usize) -> Texel {
        let (mut bytes, mut floats, signed) = ([0; 64], [0.0; 48], self.number == Snorm);
        match kind {
            1 => bcdec_rs::bc1(block, &mut bytes, 16),
            2 => bcdec_rs::bc2(block, &mut bytes, 16),
            3 => bcdec_rs::bc3(block, &mut bytes, 16),
            4 => bcdec_rs::bc4_float(block, &mut floats, 4, signed),
            5 => bcdec_rs::bc5_float(block, &mut floats, 8, signed),
            6 => bcdec_rs::bc6h_float(block, &mut floats, 12, signed),
            _ => bcdec_rs::bc7(block, &mut bytes, 16),
        }
        let count = self.channels();
        std::array::from_fn(|channel| match kind {
            4..=6 if channel >= count => 0,
            4 | 5 => floats[at * count + channel].max(-1.0).to_bits(),
            6 => floats[at * count + channel].to_bits(),
            _ => self.number_of(channel).decode(bytes[at * 4 + channel].into(), 8),
        })
    }
}

/// The linear value of each sRGB byte.
static LINEAR: LazyLock<[f32; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| match byte as f32 / 255.0 {
        encoded @ ..=0.04045 => encoded / 12.92,
        encoded => ((encoded + 0.055) / 1.055).powf(2.4),
    })
});

pub fn encode_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
}

impl Number {
    /// The channel in the low `bits` bits of `word`.
    #[inline]
    fn decode(self, word: u32, bits: u32) -> u32 {
        let (unused, most) = (32 - bits, u32::MAX >> (32 - bits));
        let (unsigned, signed) = (word & most, (word << unused) as i32 >> unused);
        let value = match self {
            Uint => return unsigned,
            Sint => return signed as u32,
            Number::Float if bits == 32 => return word,
            // The 11- and 10-bit floats are halves without a sign and with fewer fraction bits.
            Number::Float => Half((unsigned << 15u32.saturating_sub(bits)) as u16).widen() as f32,
            Unorm => unsigned as f32 / most as f32,
            Snorm => (signed as f32 / (most / 2) as f32).max(-1.0),
            Uscaled => unsigned as f32,
            Sscaled => signed as f32,
            Srgb => LINEAR[unsigned as usize],
        };
        value.to_bits()
    }

    fn encode(self, channel: u32, bits: u32) -> u32 {
        let (value, most) = (f32::from_bits(channel), u32::MAX >> (32 - bits));
        let (top, signed_top) = (f64::from(most), f64::from(most / 2));
        let round =
            |x: f64, low: f64, high: f64| x.clamp(low, high).round_ties_even() as i64 as u32 & most;
        match self {
            Uint => channel.min(most),
            Sint => round((channel as i32).into(), -signed_top - 1.0, signed_top),
            Number::Float if bits == 32 => channel,
            Number::Float if bits == 16 => Half::narrow(value.into()).0.into(),
            Number::Float if value.is_nan() => most,
            Number::Float if value > 0.0 => u32::from(Half::narrow(value.into()).0) >> (15 - bits),
            Number::Float => 0,
            Unorm => round(f64::from(value) * top, 0.0, top),
            Snorm => round(f64::from(value) * signed_top, -signed_top, signed_top),
            Uscaled => round(value.into(), 0.0, top),
            Sscaled => round(value.into(), -signed_top - 1.0, signed_top),
            Srgb => round(f64::from(encode_srgb(value)) * top, 0.0, top),
        }
    }
}
