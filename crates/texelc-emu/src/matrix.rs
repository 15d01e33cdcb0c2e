//! What a WMMA operation computes, and how a wave's lanes share its matrices.
//!
//! D = A × B + C, where C and D have 16 rows and 16 columns. Lane `l` holds row `l % 16` of A, and
//! that column of B, C and D. GFX11 has all of such a row in each group of 16 lanes, and GFX12
//! spreads it over the groups.

use crate::float::{self, Float, Half};
use crate::wave::Lanes;
use texelc_isa::{Generation, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    F16,
    Bf16,
    F32,
    /// Of this many bits.
    Integer(usize),
}

impl Element {
    pub fn bits(self) -> usize {
        match self {
            Element::F16 | Element::Bf16 => 16,
            Element::F32 => 32,
            Element::Integer(bits) => bits,
        }
    }

    /// The value that starts at a bit of a lane's registers. Every sum of integers is exact.
    fn read(self, registers: &[Lanes], lane: usize, bit: usize, signed: bool) -> f64 {
        let unused = 32 - self.bits();
        let top = registers[bit / 32][lane] >> (bit % 32) << unused;
        match self {
            Element::F16 => Half((top >> 16) as u16).widen(),
            Element::Bf16 | Element::F32 => f32::from_bits(top).into(),
            Element::Integer(_) if signed => (top as i32 >> unused).into(),
            Element::Integer(_) => (top >> unused).into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Product {
    /// Of A and B.
    pub factor: Element,
    /// Of C and D.
    pub sum: Element,
    /// The length of a row of A.
    pub depth: usize,
    /// Whether the integers of A, and of B, are signed.
    pub signed: [bool; 2],
    /// An integer sum saturates.
    pub clamp: bool,
    /// On GFX11, sums of 16 bits lie in the high half of their registers.
    pub high: bool,
}

impl Product {
    /// From a name such as `f32_16x16x16_f16`, in which dots may stand for the underscores.
    pub fn named(name: &str) -> Option<Product> {
        let element = |word| match word {
            "f16" => Some(Element::F16),
            "bf16" => Some(Element::Bf16),
            "f32" => Some(Element::F32),
            "i32" => Some(Element::Integer(32)),
            "iu8" => Some(Element::Integer(8)),
            "iu4" => Some(Element::Integer(4)),
            _ => None,
        };
        let mut words = name.split(['_', '.']);
        let sum = element(words.next()?)?;
        let depth = words.next()?.strip_prefix("16x16x")?.parse().ok()?;
        let factor = element(words.next()?)?;
        Some(Product { factor, sum, depth, signed: [false; 2], clamp: false, high: false })
    }

    /// The bits from one sum to the next in a lane.
    pub fn sum_stride(&self, target: Target) -> usize {
        if target.generation() >= Generation::Gfx12 { self.sum.bits() } else { 32 }
    }

    /// Writes D in every lane. The halves of its registers that hold no sum stay as they are.
    pub fn multiply(&self, target: Target, [a, b, c]: [&[Lanes]; 3], d: &mut [Lanes]) {
        let (size, is_dense) =
            (target.wave_size() as usize, target.generation() >= Generation::Gfx12);
        let (groups, stride, width) = (size / 16, self.sum_stride(target), self.factor.bits());
        let in_a_lane = (32 * a.len() / width).min(self.depth);
        let rows = |registers: &[Lanes], signed: bool| -> Vec<f64> {
            let places = (0..if is_dense { 16 } else { size }).flat_map(|lane| {
                (0..self.depth).map(move |k| (lane + 16 * (k / in_a_lane), k % in_a_lane * width))
            });
            places.map(|(lane, bit)| self.factor.read(registers, lane, bit, signed)).collect()
        };
        let (a, b) = (rows(a, self.signed[0]), rows(b, self.signed[1]));
        for (lane, index) in (0..size).flat_map(|lane| (0..16 / groups).map(move |at| (lane, at))) {
            let group = lane / 16;
            let (row, column) = match is_dense {
                true => (8 * (group & 1) + 4 * (group >> 1) + index, lane % 16),
                false => (16 * group + groups * index + group, lane),
            };
            let bit = index * stride + if self.high && stride > self.sum.bits() { 16 } else { 0 };
            let pairs = a[row * self.depth..][..self.depth].iter().zip(&b[column * self.depth..]);
            let sum = pairs.fold(self.sum.read(c, lane, bit, true), |sum, (a, b)| sum + a * b);
            let bits = match self.sum {
                Element::F16 => Half::narrow(sum).0.into(),
                Element::Bf16 => float::to_bfloat(sum).into(),
                Element::F32 => (sum as f32).to_bits(),
                Element::Integer(_) if self.clamp => sum as i32 as u32,
                Element::Integer(_) => sum as i64 as u32,
            };
            let word = &mut d[bit / 32][lane];
            *word =
                *word & !(u32::MAX >> (32 - self.sum.bits()) << (bit % 32)) | bits << (bit % 32);
        }
    }
}
