//! Turns hashes into values that suit the way a shader uses them.

use crate::float::{Float, Half};
use smallvec::SmallVec;

/// Combines a hash with one more value.
#[inline]
pub fn mix(hash: u64, value: u64) -> u64 {
    let product =
        u128::from(hash ^ 0x9e37_79b9_7f4a_7c15) * u128::from(value ^ 0xd1b5_4a32_d192_ed03);
    let folded = (product >> 64) as u64 ^ product as u64;
    (folded ^ folded >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(32)
}

/// Combines a hash with many words.
pub fn mix_all(hash: u64, words: &[u32]) -> u64 {
    words.iter().fold(hash, |hash, &word| mix(hash, word.into()))
}

/// What a shader does with a value. Where it does several things, the last kind here wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    /// It only moves the value.
    #[default]
    Opaque,
    /// It takes fields out of the value.
    Packed,
    Integer,
    Half,
    Double,
    Single,
    Address,
    Descriptor,
}

impl Kind {
    pub fn float(width: u32) -> Self {
        match width {
            16 => Self::Half,
            32 => Self::Single,
            _ => Self::Double,
        }
    }
}

/// How a value is used.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub kind: Kind,
    /// What it is compared with: values near these reach other blocks.
    pub constants: SmallVec<[u32; 4]>,
    /// Tells this value from others of the shader.
    pub site: u32,
}

impl Usage {
    const MAX_CONSTANTS: usize = 24;

    pub fn of(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }

    pub fn add_constant(&mut self, constant: u32) {
        if self.constants.len() < Self::MAX_CONSTANTS && !self.constants.contains(&constant) {
            self.constants.push(constant);
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.kind = self.kind.max(other.kind);
        other.constants.iter().for_each(|&constant| self.add_constant(constant));
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Floats {
    Unit,
    Small,
    Signed,
    /// Often zero, one or another whole number.
    Round,
    /// Many magnitudes.
    Scaled,
    /// Now and then an infinity, a NaN or a denormal.
    Extreme,
}

/// The ranges from which one trial draws. Consecutive seeds go through all styles.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    floats: Floats,
    integer_bits: u32,
    /// How many neighbouring lanes get the same inputs, so that whole waves skip blocks.
    pub coherence: u32,
    /// If present, each site draws its own ranges from it: a flag is zero while a size is large.
    variety: Option<u64>,
}

impl Style {
    pub fn of(seed: u64) -> Self {
        let (floats, integer_bits, coherence) = [
            (Floats::Unit, 3, 1),
            (Floats::Signed, 2, 1),
            (Floats::Round, 5, 1),
            (Floats::Scaled, 1, 1),
            (Floats::Signed, 8, 1),
            (Floats::Unit, 2, 64),
            (Floats::Extreme, 32, 1),
            (Floats::Round, 4, 16),
        ][(seed % 8) as usize];
        Self { floats, integer_bits, coherence, variety: (seed % 128 >= 8).then_some(seed) }
    }

    fn at_site(self, site: u32) -> Self {
        let Some(seed) = self.variety else { return self };
        let hash = mix(seed, site.into()) as usize;
        let floats = [
            Floats::Unit,
            Floats::Unit,
            Floats::Small,
            Floats::Signed,
            Floats::Round,
            Floats::Scaled,
        ];
        let bits = if seed % 2 == 0 { [0, 0, 0, 0, 1, 2, 4, 7] } else { [0, 1, 2, 3, 4, 5, 7, 9] };
        Self { floats: floats[(hash >> 8) % floats.len()], integer_bits: bits[hash % 8], ..self }
    }

    /// One word of a value; `upper` is the second word of a 64-bit one.
    pub fn word(self, hash: u64, usage: &Usage, upper: bool) -> u32 {
        self.at_site(usage.site).draw(hash, usage, upper)
    }

    fn draw(self, hash: u64, usage: &Usage, upper: bool) -> u32 {
        let (random, choice) = (hash as u32, (hash >> 32) as u32);
        let constant = match usage.constants.len() as u32 {
            count if count > 0 && !upper && choice % 8 < 2 + count.min(4) => {
                Some(usage.constants[((choice >> 8) % count) as usize])
            }
            _ => None,
        };
        match (usage.kind, constant) {
            (Kind::Descriptor, _) => random,
            // A list ends with a null pointer.
            (Kind::Address, _) if usage.constants.contains(&0) && (upper || choice % 3 == 0) => 0,
            (Kind::Address, _) => random & if upper { 0x3fff } else { 0x0fff_ff00 } | 0x1000,
            (Kind::Integer | Kind::Packed, Some(constant)) => {
                constant.wrapping_add([0, 0, 0, 0, 0, 0, 1, u32::MAX][random as usize % 8])
            }
            (Kind::Single, Some(constant)) if choice >> 30 == 0 => constant,
            (Kind::Single, Some(constant)) if constant << 1 != 0 => {
                (f32::from_bits(constant) * 2.0 * unit(random)).to_bits()
            }
            (Kind::Single, _) => self.float(hash).to_bits(),
            // What goes through LDS may come back as a flag.
            (Kind::Opaque, _) if self.variety.is_some() && self.integer_bits == 0 => 0,
            (Kind::Opaque, _) => (4.0 * unit(random) - 2.0).to_bits() ^ choice & 0xff,
            (Kind::Half, _) => {
                let half = |hash| u32::from(Half::narrow(self.float(hash).into()).0);
                half(hash) | half(mix(hash, 1)) << 16
            }
            (Kind::Double, _) => (f64::from(self.float(hash)).to_bits() >> 32) as u32,
            (Kind::Packed | Kind::Integer, _) if self.integer_bits == 0 => 0,
            (Kind::Packed, _) if self.integer_bits <= 2 => random & 0x0303_0303,
            (Kind::Packed, _) => random,
            (Kind::Integer, _) if self.integer_bits == 32 => {
                let value = random >> [0, 0, 16, 27][choice as usize >> 30];
                if choice & 0x300 == 0 { value.wrapping_neg() } else { value }
            }
            (Kind::Integer, _) if upper => 0,
            (Kind::Integer, _) => random >> (32 - self.integer_bits),
        }
    }

    fn float(self, hash: u64) -> f32 {
        let (fraction, choice) = (unit(hash as u32), (hash >> 44) as usize);
        let signed = 4.0 * fraction - 2.0;
        match self.floats {
            Floats::Unit => fraction,
            Floats::Small => fraction / 64.0,
            Floats::Signed => signed,
            Floats::Round => [
                0.0,
                1.0,
                0.5,
                (8.0 * fraction).ceil(),
                16.0 * fraction,
                fraction,
                fraction,
                signed,
            ][choice % 8],
            Floats::Scaled => fraction * [0.001, 0.02, 0.2, 1.0, 1.0, 4.0, 50.0, -1.0][choice % 8],
            Floats::Extreme => {
                let specials =
                    [f32::INFINITY, f32::NEG_INFINITY, f32::NAN, -0.0, 0.0, 1e-40, 1e30, -7e4];
                specials.get(choice % 128).copied().unwrap_or(8.0 * signed)
            }
        }
    }
}

/// A float above 0 and up to 1.
fn unit(random: u32) -> f32 {
    ((random >> 8) + 1) as f32 / (1 << 24) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_suit_their_use() {
        let style = Style::of(0);
        for hash in (0..500).map(|n| mix(1, n)) {
            assert!(style.word(hash, &Usage::of(Kind::Integer), false) < 8);
            assert_eq!(style.word(hash, &Usage::of(Kind::Address), false) % 256, 0);
            let float = f32::from_bits(style.word(hash, &Usage::of(Kind::Single), false));
            assert!(float > 0.0 && float <= 1.0);
        }
    }

    #[test]
    fn compared_constants_come_up() {
        let mut usage = Usage::of(Kind::Integer);
        usage.add_constant(12345);
        let hits =
            (0..100).filter(|&n| Style::of(0).word(mix(1, n), &usage, false) == 12345).count();
        assert!((10..60).contains(&hits), "{hits}");
    }
}
