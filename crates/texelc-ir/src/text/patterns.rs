//! The table of the lines that [`repeats`](super::repeats) has met.
//!
//! The code generator pushes it out of the cache between modules, so all that a line needs lies
//! together, in one record: a header, the pieces of its text, and its parts.

use super::line::MAX_PIECES;
use super::piece::Piece;
use crate::{ConstId, Constant, Flags, Module, Op, TypeId, Value};
use bytemuck::{cast, cast_mut, cast_slice_mut};
use rustc_hash::FxHashMap;

/// The size of all records, in pieces. It bounds the memory that a file without repeats can take.
const MAX_SIZE: u32 = 1 << 18;
/// With more patterns, the next module starts afresh.
const MAX_KEPT: usize = 1 << 13;
/// Past so many slots a pattern takes the place of another.
const MAX_PROBES: usize = 8;
/// The module of a pattern that has no constants, and serves all.
const EVERY_MODULE: u32 = u32::MAX;

/// What a line's instruction is like.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Value,
    Effect,
    /// A phi, a terminator or a rare operation, of which the builder takes note.
    Noted,
}

/// An instruction without its operands. Many patterns share one.
#[derive(Clone, Copy)]
pub(super) struct Head {
    pub op: Op,
    pub ty: TypeId,
    pub flags: Flags,
    pub shape: Shape,
}

/// An operand or a block of a pattern.
#[derive(Clone, Copy)]
pub(super) enum Part {
    /// The piece that the name follows, and the type that it must have.
    Name(usize, TypeId),
    Constant(ConstId),
}

/// A part as a record holds it: the constant or 0; the name's type or `void`; the name's piece or
/// [`MAX_PIECES`], and above that a constant's form and type; and a constant's bits.
pub(super) type Packed = [u32; 4];

/// Gives the first three of those. They describe a name and a constant alike, which spares a branch.
#[inline(always)]
pub(super) fn unpack(&[constant, ty, piece, _]: &Packed) -> (Value, TypeId, usize) {
    (Value(constant), TypeId::from_u32(ty), piece as usize % (MAX_PIECES + 1))
}

/// Also says whether the part means the same in every module.
fn pack(part: Part, module: &Module) -> (Packed, bool) {
    let id = match part {
        Part::Name(piece, ty) => return ([0, ty.as_u32(), piece as u32, 0], ty.is_universal()),
        Part::Constant(id) => id,
    };
    let (ty, constant) = (module.constants.ty(id), module.constants[id]);
    let (form, bits) = match constant {
        Constant::Bits(bits) => (u32::from(bits > u32::MAX.into()), bits as u32),
        Constant::Undef => (2, 0),
        Constant::Poison => (3, 0),
        _ => (4, 0),
    };
    let packed = [Value::from(id).0, 0, MAX_PIECES as u32 | form << 8 | ty.as_u32() << 16, bits];
    (packed, ty.is_universal() && constant_of(&packed) == (ty, constant))
}

#[inline(always)]
fn constant_of(&[_, _, kind, bits]: &Packed) -> (TypeId, Constant) {
    let constant = match kind >> 8 & 0xff {
        0 => Constant::Bits(bits.into()),
        1 => Constant::Bits((bits as i32 as u64).into()),
        2 => Constant::Undef,
        3 => Constant::Poison,
        _ => Constant::Zero,
    };
    (TypeId::from_u32(kind >> 16), constant)
}

#[derive(Default)]
pub(super) struct Patterns {
    /// An open-addressed table, at most half full: where a record starts, and above that bits of
    /// its hash, which are never all 0.
    slots: Vec<u32>,
    /// A header has the index of the head, the number of parts, the module whose ids the constants
    /// have, and whether they can be given ids in another.
    records: Vec<Piece>,
    /// The hash and the start of each record.
    all: Vec<(u32, u32)>,
    heads: Vec<Head>,
    head_indices: FxHashMap<(Op, TypeId, u32), u32>,
    module: u32,
}

/// What a slot holds beside the start.
#[inline(always)]
fn tag(hash: u32) -> u32 {
    hash & !(MAX_SIZE - 1) | MAX_SIZE
}

impl Patterns {
    pub fn start_module(&mut self) {
        if self.all.len() > MAX_KEPT || self.module == EVERY_MODULE - 1 {
            *self = Self::default();
        }
        self.module += 1;
    }

    /// The slot that has a pattern with this hash, or else is to get it.
    #[inline(never)]
    fn slot(&self, hash: u32) -> usize {
        let mask = self.slots.len() - 1;
        let mut probes = (0..MAX_PROBES).map(|step| (hash as usize + step) & mask);
        let fits = |&slot: &usize| self.slots[slot] == 0 || self.slots[slot] ^ tag(hash) < MAX_SIZE;
        probes.find(fits).unwrap_or(hash as usize & mask)
    }

    /// The pattern with these pieces, and its parts with the ids that they have in `module`.
    #[inline(always)]
    pub fn find(
        &mut self,
        hash: u32,
        pieces: &[Piece],
        module: &mut Module,
    ) -> Option<(&Head, &[Packed])> {
        let mut start =
            *self.slots.get(hash as usize & self.slots.len().wrapping_sub(1))? ^ tag(hash);
        if start >= MAX_SIZE {
            start = self.slots[self.slot(hash)] ^ tag(hash);
        }
        let (header, rest) = self.records.get_mut(start as usize..)?.split_first_mut()?;
        let (own, rest) = rest.split_at_mut_checked(pieces.len())?;
        // A line ends in a newline, so neither can be the start of the other.
        own.iter().zip(pieces).all(|(a, b)| a == b).then_some(())?;
        let [head, count, last_module, is_lasting] = cast_mut::<_, [u32; 4]>(header);
        let parts = cast_slice_mut(rest.get_mut(..*count as usize)?);
        if *last_module < self.module {
            (*is_lasting != 0).then(|| intern_constants(parts, module))?;
            *last_module = self.module;
        }
        Some((self.heads.get(*head as usize)?, parts))
    }

    /// `is_lasting` says that the line leaves no mark on its module.
    pub fn add(
        &mut self,
        hash: u32,
        pieces: &[Piece],
        head: Head,
        parts: &[Part],
        module: &Module,
        mut is_lasting: bool,
    ) {
        let start = self.records.len();
        if start >= MAX_SIZE as usize {
            return;
        } else if self.records.capacity() - start <= pieces.len() + parts.len() {
            // Room costs nothing until it is used, whereas each move touches fresh memory.
            self.records.reserve(7 * start.max(128));
        }
        let index =
            *self.head_indices.entry((head.op, head.ty, head.flags.bits())).or_insert_with(|| {
                self.heads.push(head);
                self.heads.len() as u32 - 1
            });
        self.records.push(Piece::default());
        pieces.iter().for_each(|&piece| self.records.push(piece));
        for &part in parts {
            let (packed, is_universal) = pack(part, module);
            self.records.push(cast(packed));
            is_lasting &= is_universal;
        }
        is_lasting &= head.ty.is_universal();
        let serves_all = is_lasting && parts.iter().all(|part| matches!(part, Part::Name(..)));
        let last_module = if serves_all { EVERY_MODULE } else { self.module };
        self.records[start] = cast([index, parts.len() as u32, last_module, is_lasting.into()]);
        self.all.push((hash, start as u32));
        let mut first_new = self.all.len() - 1;
        if 2 * self.all.len() > self.slots.len() {
            (self.slots, first_new) = (vec![0; (2 * self.slots.len()).max(1024)], 0);
        }
        for &(hash, start) in &self.all[first_new..] {
            let slot = self.slot(hash);
            self.slots[slot] = tag(hash) | start;
        }
    }
}

/// Gives a pattern's constants their ids in another module.
#[inline(never)]
fn intern_constants(parts: &mut [Packed], module: &mut Module) {
    for part in parts.iter_mut().filter(|part| unpack(part).1 == TypeId::VOID) {
        let (ty, constant) = constant_of(part);
        part[0] = Value::from(module.constants.intern(ty, constant)).0;
    }
}
