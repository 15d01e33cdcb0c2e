//! The bit fields of the five image encodings. One list for each drives packing, unpacking and
//! `texelc explain`.

use crate::{Addresses, DecodeError, Encoded, Feature, Flags, Generation, Target, cache};

/// An image instruction's fields as numbers, before any rule is applied to them.
#[derive(Clone, Copy, Default)]
pub(super) struct Fields {
    /// GFX12's VSAMPLE encoding rather than VIMAGE.
    pub vsample: bool,
    pub opcode: u8,
    pub dmask: u8,
    pub dim: u8,
    /// Dwords of scattered addresses after the first two (GFX10 and GFX11).
    pub nsa: u8,
    pub flags: Flags,
    pub cache: u8,
    /// The data is in accumulation registers.
    pub acc: bool,
    pub data: u8,
    pub addresses: [u8; Addresses::CAPACITY],
    /// The operand codes of the descriptors' first registers.
    pub resource: u16,
    pub sampler: u16,
}

#[derive(Clone, Copy)]
enum Field {
    /// The opcode, from this bit of it on.
    Opcode(u8),
    Dmask,
    Dim,
    Nsa,
    Flag(Flags),
    /// The cache policy, from this bit of it on.
    Cache(u8),
    Acc,
    Data,
    Address(usize),
    /// A descriptor's operand code, from this bit of it on.
    Resource(u8),
    Sampler(u8),
}

use Field::*;

/// A name, a field, its first bit and its width.
type Span = (&'static str, Field, u8, u8);

const GLC: Field = Cache(cache::GLC.ilog2() as u8);
const SLC: Field = Cache(cache::SLC.ilog2() as u8);
const DLC: Field = Cache(cache::DLC.ilog2() as u8);
const SCC: Field = Cache(cache::SCC.ilog2() as u8);

#[rustfmt::skip]
mod spans {
    use super::*;

    pub const MIMG: &[Span] = &[
        ("dmask", Dmask, 8, 4), ("vaddr", Address(0), 32, 8), ("vdata", Data, 40, 8), ("srsrc", Resource(2), 48, 5),
    ];
    pub const UP_TO_GFX10: &[Span] = &[
        ("op.hi", Opcode(7), 0, 1), ("unorm", Flag(Flags::UNORM), 12, 1), ("glc", GLC, 13, 1), ("lwe", Flag(Flags::LWE), 17, 1),
        ("op", Opcode(0), 18, 7), ("slc", SLC, 25, 1), ("ssamp", Sampler(2), 53, 5), ("d16", Flag(Flags::D16), 63, 1),
    ];
    pub const GFX6: &[Span] = &[("da", Flag(Flags::DA), 14, 1), ("r128", Flag(Flags::R128), 15, 1), ("tfe", Flag(Flags::TFE), 16, 1)];
    pub const GFX9: &[Span] = &[("da", Flag(Flags::DA), 14, 1), ("a16", Flag(Flags::A16), 15, 1), ("tfe", Flag(Flags::TFE), 16, 1)];
    pub const GFX90A: &[Span] = &[("scc", SCC, 7, 1), ("da", Flag(Flags::DA), 14, 1), ("a16", Flag(Flags::A16), 15, 1), ("acc", Acc, 16, 1)];
    pub const GFX10: &[Span] = &[
        ("nsa", Nsa, 1, 2), ("dim", Dim, 3, 3), ("dlc", DLC, 7, 1), ("r128", Flag(Flags::R128), 15, 1),
        ("tfe", Flag(Flags::TFE), 16, 1), ("a16", Flag(Flags::A16), 62, 1),
    ];
    pub const GFX11: &[Span] = &[
        ("nsa", Nsa, 0, 1), ("dim", Dim, 2, 3), ("unorm", Flag(Flags::UNORM), 7, 1), ("slc", SLC, 12, 1), ("dlc", DLC, 13, 1),
        ("glc", GLC, 14, 1), ("r128", Flag(Flags::R128), 15, 1), ("a16", Flag(Flags::A16), 16, 1), ("d16", Flag(Flags::D16), 17, 1),
        ("op", Opcode(0), 18, 8), ("tfe", Flag(Flags::TFE), 53, 1), ("lwe", Flag(Flags::LWE), 54, 1), ("ssamp", Sampler(2), 58, 5),
    ];
    pub const GFX12: &[Span] = &[
        ("dim", Dim, 0, 3), ("r128", Flag(Flags::R128), 4, 1), ("d16", Flag(Flags::D16), 5, 1), ("a16", Flag(Flags::A16), 6, 1),
        ("nv", Flag(Flags::NV), 7, 1), ("op", Opcode(0), 14, 8), ("dmask", Dmask, 22, 4), ("vdata", Data, 32, 8), ("rsrc", Resource(0), 41, 9),
        ("scope", Cache(cache::SCOPE_SHIFT), 50, 2), ("th", Cache(0), 52, 3),
        ("vaddr0", Address(0), 64, 8), ("vaddr1", Address(1), 72, 8), ("vaddr2", Address(2), 80, 8), ("vaddr3", Address(3), 88, 8),
    ];
    pub const VIMAGE: &[Span] = &[("tfe", Flag(Flags::TFE), 55, 1), ("vaddr4", Address(4), 56, 8)];
    pub const VSAMPLE: &[Span] = &[
        ("tfe", Flag(Flags::TFE), 3, 1), ("unorm", Flag(Flags::UNORM), 13, 1), ("lwe", Flag(Flags::LWE), 40, 1), ("samp", Sampler(0), 55, 9),
    ];
}

/// The top six bits of the first dword.
const MIMG: u32 = 0x3c;
const VIMAGE: u32 = 0x34;
const VSAMPLE: u32 = 0x39;

/// Whether an instruction that starts with this dword is an image instruction.
#[inline]
pub(crate) fn is_image(first: u32, target: Target) -> bool {
    if target.generation() >= Generation::Gfx12 {
        matches!(first >> 26, VIMAGE | VSAMPLE)
    } else {
        first >> 26 == MIMG
    }
}

struct Layout {
    parts: [&'static [Span]; 3],
    /// The flags and the cache-policy bits that it has room for.
    flags: Flags,
    cache: u8,
    /// The spans again, in a form that takes no branch.
    moves: [Move; 24],
    count: usize,
}

/// Takes bits from one of [`Fields::values`] to a dword.
#[derive(Clone, Copy)]
struct Move {
    mask: u16,
    value: u8,
    from: u8,
    to: u8,
}

impl Field {
    /// Its index in [`Fields::values`], and its first bit there.
    const fn source(self) -> (u8, u8) {
        match self {
            Opcode(shift) => (0, shift),
            Dmask => (1, 0),
            Dim => (2, 0),
            Nsa => (3, 0),
            Flag(flag) => (4, flag.bits().trailing_zeros() as u8),
            Cache(shift) => (5, shift),
            Acc => (6, 0),
            Data => (7, 0),
            Resource(shift) => (8, shift),
            Sampler(shift) => (9, shift),
            Address(at) => (10 + at as u8, 0),
        }
    }
}

impl Layout {
    const fn new(parts: [&'static [Span]; 3]) -> Self {
        let (mut flags, mut cache, mut part) = (Flags::empty(), 0, 0);
        let (mut moves, mut count) = ([Move { mask: 0, value: 0, from: 0, to: 0 }; _], 0);
        while part < parts.len() {
            let mut spans = parts[part];
            while let [(_, field, to, width), rest @ ..] = spans {
                let (value, from) = field.source();
                moves[count] = Move { mask: (1 << *width) - 1, value, from, to: *to };
                count += 1;
                match *field {
                    Flag(flag) => flags = flags.union(flag),
                    Cache(shift) => cache |= ((1 << *width) - 1) << shift,
                    _ => {}
                }
                spans = rest;
            }
            part += 1;
        }
        Self { parts, flags, cache, moves, count }
    }

    fn of(vsample: bool, target: &Target) -> &'static Self {
        use spans::*;
        match target.generation() {
            Generation::Gfx12 if vsample => &const { Self::new([GFX12, VSAMPLE, &[]]) },
            Generation::Gfx12 => &const { Self::new([GFX12, VIMAGE, &[]]) },
            Generation::Gfx11 => &const { Self::new([MIMG, GFX11, &[]]) },
            Generation::Gfx10 => &const { Self::new([MIMG, UP_TO_GFX10, GFX10]) },
            _ if target.has(Feature::Gfx90aInsts) => {
                &const { Self::new([MIMG, UP_TO_GFX10, GFX90A]) }
            }
            _ if target.has(Feature::R128A16) => &const { Self::new([MIMG, UP_TO_GFX10, GFX9]) },
            _ => &const { Self::new([MIMG, UP_TO_GFX10, GFX6]) },
        }
    }
}

fn spans(vsample: bool, target: &Target) -> impl Iterator<Item = Span> {
    Layout::of(vsample, target).parts.into_iter().flatten().copied()
}

/// The flags and the cache-policy bits that an encoding has room for.
pub(super) fn encodable(vsample: bool, target: &Target) -> (Flags, u8) {
    let layout = Layout::of(vsample, target);
    (layout.flags, layout.cache)
}

/// One field of an encoded instruction.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    pub name: &'static str,
    /// Counted from bit 0 of the first dword.
    pub first_bit: u32,
    pub width: u32,
    pub value: u32,
}

/// The fields of the image instruction that `words` hold, lowest bit first.
#[doc(hidden)]
pub fn bit_fields(words: &[u32], target: Target) -> Vec<BitField> {
    const SCATTERED: [&str; 12] = [
        "vaddr1", "vaddr2", "vaddr3", "vaddr4", "vaddr5", "vaddr6", "vaddr7", "vaddr8", "vaddr9",
        "vaddr10", "vaddr11", "vaddr12",
    ];
    let vsample = words.first().is_some_and(|first| first >> 26 == VSAMPLE);
    let scattered = (0..)
        .zip(SCATTERED)
        .map(|(at, name)| (name, 64 + 8 * at, 8))
        .filter(|_| target.generation() < Generation::Gfx12);
    let places = spans(vsample, &target).map(|(name, _, first, width)| (name, first, width));
    let mut fields: Vec<BitField> = places
        .chain([("encoding", 26, 6)])
        .chain(scattered)
        .filter(|&(_, first, _)| usize::from(first / 32) < words.len())
        .map(|(name, first, width)| BitField {
            name,
            first_bit: first.into(),
            width: width.into(),
            value: extract(words, first, width),
        })
        .collect();
    fields.sort_by_key(|field| field.first_bit);
    fields
}

fn extract(words: &[u32], first: u8, width: u8) -> u32 {
    words[usize::from(first / 32)] >> (first % 32) & ((1 << width) - 1)
}

impl Fields {
    /// Splits the instruction at the start of `words`, and gives its length in dwords.
    pub fn unpack(words: &[u32], target: &Target) -> Result<(Fields, usize), DecodeError> {
        let base = base_length(target);
        let head = words.get(..base).ok_or(DecodeError::Truncated)?;
        let mut fields = Fields { vsample: head[0] >> 26 == VSAMPLE, ..Fields::default() };
        for (_, field, first, width) in spans(fields.vsample, target) {
            if let value @ 1.. = extract(head, first, width) {
                fields.set(field, value);
            }
        }
        let length = base + usize::from(fields.nsa);
        let scattered = words.get(base..length).ok_or(DecodeError::Truncated)?;
        for (four, word) in fields.addresses[1..].chunks_mut(4).zip(scattered) {
            four.copy_from_slice(&word.to_le_bytes());
        }
        Ok((fields, length))
    }

    pub fn pack(&self, target: &Target) -> Encoded {
        let encoding = match target.generation() {
            Generation::Gfx12 if self.vsample => VSAMPLE,
            Generation::Gfx12 => VIMAGE,
            _ => MIMG,
        };
        let mut words = [encoding << 26, 0, 0, 0];
        let (layout, values) = (Layout::of(self.vsample, target), self.values());
        for &Move { mask, value, from, to } in &layout.moves[..layout.count] {
            let bits = values[usize::from(value) % values.len()] >> from & u32::from(mask);
            words[usize::from(to / 32) % words.len()] |= bits << (to % 32);
        }
        let mut encoded = Encoded::default();
        words[..base_length(target)].iter().for_each(|&word| encoded.push(word));
        for &four in self.addresses[1..].as_chunks().0.iter().take(self.nsa.into()) {
            encoded.push(u32::from_le_bytes(four));
        }
        encoded
    }

    /// In the order of [`Field::source`].
    fn values(&self) -> [u32; 16] {
        let [a, b, c, d, e, f, ..] = self.addresses.map(u32::from);
        let [opcode, dmask, dim, nsa, cache, data] =
            [self.opcode, self.dmask, self.dim, self.nsa, self.cache, self.data].map(u32::from);
        let (flags, acc) = (self.flags.bits(), self.acc.into());
        let (resource, sampler) = (self.resource.into(), self.sampler.into());
        [opcode, dmask, dim, nsa, flags, cache, acc, data, resource, sampler, a, b, c, d, e, f]
    }

    fn set(&mut self, field: Field, value: u32) {
        match field {
            Opcode(shift) => self.opcode |= (value as u8) << shift,
            Dmask => self.dmask = value as u8,
            Dim => self.dim = value as u8,
            Nsa => self.nsa = value as u8,
            Flag(flag) => self.flags.set(flag, value != 0),
            Cache(shift) => self.cache |= (value as u8) << shift,
            Acc => self.acc = value != 0,
            Data => self.data = value as u8,
            Address(at) => self.addresses[at] = value as u8,
            Resource(shift) => self.resource = (value as u16) << shift,
            Sampler(shift) => self.sampler = (value as u16) << shift,
        }
    }
}

fn base_length(target: &Target) -> usize {
    if target.generation() >= Generation::Gfx12 { 3 } else { 2 }
}
