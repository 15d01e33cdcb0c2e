//! Turns hashes into values that suit the way a shader uses them.

use super::edges;
use crate::float::{Float, Half};
use crate::wave::SHARED_APERTURE;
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

/// What stands in for a constant that a loader would fill in: a small, aligned offset.
pub fn loader_constant(name: &str) -> u64 {
    name.bytes().fold(0, |hash, byte| mix(hash, byte.into())) & 0xfff0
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
    BFloat,
    Half,
    Double,
    Single,
    /// The number of records in a buffer, which may bound a loop.
    Size,
    /// An address that may lie in LDS or in memory.
    FlatAddress,
    LdsAddress,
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

    /// Whether it says where something lies.
    pub fn is_place(self) -> bool {
        self >= Self::FlatAddress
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
    /// Now and then an edge value.
    Extreme,
}

/// The ranges from which one trial draws. Consecutive seeds go through all styles.
#[derive(Clone, Copy, Debug)]
pub struct Style {
    seed: u64,
    floats: Floats,
    integer_bits: u32,
    /// How many neighbouring lanes get the same inputs, so that whole waves skip blocks.
    pub coherence: u32,
    /// If present, each site draws its own ranges from it: a flag is zero while a size is large.
    variety: Option<u64>,
    /// Halves travel through single precision, which makes a signalling NaN quiet.
    quiet_halves: bool,
}

impl Style {
    /// One seed in this many draws nothing but edge values.
    pub const EDGE_PERIOD: u64 = 16;
    /// In this many of those seeds, one after the other, each input takes every edge value.
    pub const EDGE_SEEDS: u64 = edges::COUNT;

    pub fn walks_edges(seed: u64) -> bool {
        seed % Self::EDGE_PERIOD == Self::EDGE_PERIOD - 2
    }

    pub fn of(seed: u64, quiet_halves: bool) -> Self {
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
        let variety = (seed % 128 >= 8 && floats != Floats::Extreme).then_some(seed);
        Self { seed, floats, integer_bits, coherence, variety, quiet_halves }
    }

    /// The same seed with other ranges at every site.
    pub fn varied(self, variety: u64) -> Self {
        Self { variety: Some(variety), ..self }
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

    /// One word of the value at `place`, which is a hash that does not depend on the seed. `upper`
    /// is the second word of a 64-bit value.
    pub fn word(self, place: u64, usage: &Usage, upper: bool) -> u32 {
        let style = self.at_site(usage.site);
        let word =
            style.edge(place, usage, upper).unwrap_or_else(|| style.draw(place, usage, upper));
        let quieted = |half: u32| half | u32::from(half & 0x7fff > 0x7c00) << 9;
        match usage.kind == Kind::Half && self.quiet_halves {
            true => quieted(word & 0xffff) | quieted(word >> 16) << 16,
            false => word,
        }
    }

    fn edge(self, place: u64, usage: &Usage, upper: bool) -> Option<u32> {
        let walks = Self::walks_edges(self.seed);
        if self.floats != Floats::Extreme || !(walks || mix(!self.seed, place).is_multiple_of(12)) {
            return None;
        }
        // An odd stride comes to every value, and pairs the values of two places in ever new ways.
        let index = |salt: u64| {
            let hash = mix(place, salt);
            let walked = (self.seed / Self::EDGE_PERIOD).wrapping_mul(hash >> 32 | 1);
            (hash.wrapping_add(walked) % edges::COUNT) as usize
        };
        let bits = match usage.kind {
            Kind::Half => edges::float::<Half>(index(0)) | edges::float::<Half>(index(1)) << 16,
            Kind::BFloat => edges::bfloat(index(0)) | edges::bfloat(index(1)) << 16,
            Kind::Single => return Some(edges::float::<f32>(index(upper.into())) as u32),
            Kind::Double => edges::float::<f64>(index(0)),
            Kind::Integer | Kind::Packed => edges::INTEGERS[index(0)],
            _ => return None,
        };
        Some((bits >> (32 * u32::from(upper))) as u32)
    }

    fn draw(self, place: u64, usage: &Usage, upper: bool) -> u32 {
        let whole = mix(self.seed, place);
        let hash = if upper { mix(whole, 1) } else { whole };
        let (random, choice) = (hash as u32, (hash >> 32) as u32);
        let constant = match usage.constants.len() as u32 {
            count if count > 0 && !upper && choice % 8 < 2 + count.min(4) => {
                Some(usage.constants[((choice >> 8) % count) as usize])
            }
            _ => None,
        };
        // In some trials all flat pointers lead to LDS, and in some half of them.
        let in_lds = self.seed % 8 == 1 || (self.seed % 8 == 4 && whole >> 63 != 0);
        let is_null = usage.constants.contains(&0) && (whole >> 32).is_multiple_of(3);
        match (usage.kind, constant) {
            (Kind::Descriptor, _) => random,
            (Kind::Size, _) => 16 * (1 + random % (2 << self.integer_bits.min(5))),
            (Kind::FlatAddress, _) if in_lds && upper => SHARED_APERTURE,
            (Kind::FlatAddress, _) if in_lds => 0x1000 + (random & 0x3fc0),
            // Neighbouring pointers may be `noalias`, so each keeps to a part of its own.
            (Kind::LdsAddress, _) => 0x400 + usage.site % 4 * 0x1800 + random % 96 * 64,
            // A list ends with a null pointer.
            (Kind::Address | Kind::FlatAddress, _) if is_null => 0,
            (Kind::Address | Kind::FlatAddress, _) => {
                random & if upper { 0x3fff } else { 0x0fff_ff00 } | 0x1000
            }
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
            (Kind::BFloat, _) => {
                self.float(hash).to_bits() >> 16 | self.float(mix(hash, 1)).to_bits() & !0xffff
            }
            (Kind::Double, _) if upper => (f64::from(self.float(whole)).to_bits() >> 32) as u32,
            (Kind::Double, _) => random * u32::from(self.floats != Floats::Round),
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
            Floats::Extreme => 8.0 * signed,
        }
    }
}

/// A float above 0 and up to 1.
pub fn unit(random: u32) -> f32 {
    ((random >> 8) + 1) as f32 / (1 << 24) as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_suit_their_use() {
        let style = Style::of(0, false);
        for hash in (0..500).map(|n| mix(1, n)) {
            assert!(style.word(hash, &Usage::of(Kind::Integer), false) < 8);
            assert_eq!(style.word(hash, &Usage::of(Kind::Address), false) % 256, 0);
            let float = f32::from_bits(style.word(hash, &Usage::of(Kind::Single), false));
            assert!(float > 0.0 && float <= 1.0);
        }
    }

    #[test]
    fn each_input_walks_through_every_edge_value() {
        let seeds =
            (100..).filter(|&seed| Style::walks_edges(seed)).take(Style::EDGE_SEEDS as usize);
        let styles: Vec<Style> = seeds.map(|seed| Style::of(seed, false)).collect();
        for place in 0..20 {
            let drawn = |upper| {
                styles.iter().map(move |style| style.word(place, &Usage::of(Kind::Double), upper))
            };
            let doubles = drawn(false)
                .zip(drawn(true))
                .map(|(low, high)| u64::from(high) << 32 | u64::from(low));
            let doubles: Vec<u64> = doubles.collect();
            for edge in [f64::INFINITY, -0.0, f64::NAN, f64::MAX, f64::MIN_POSITIVE, 5e-324] {
                assert!(doubles.contains(&edge.to_bits()), "{edge} at {place}");
            }
        }
    }

    #[test]
    fn compared_constants_come_up() {
        let mut usage = Usage::of(Kind::Integer);
        usage.add_constant(12345);
        let hits = (0..100)
            .filter(|&n| Style::of(0, false).word(mix(1, n), &usage, false) == 12345)
            .count();
        assert!((10..60).contains(&hits), "{hits}");
    }
}
