//! The table of the lines that [`repeats`](super::repeats) has met.

use super::line::MAX_PIECES;
use super::piece::Piece;
use crate::{Constant, Inst, Module, TypeId, Value};

/// Bounds the memory that a file without repeats can take.
const MAX_PATTERNS: usize = 1 << 15;
/// With more than these, the next module starts afresh, so that the table stays in the cache.
const MAX_KEPT: usize = 1 << 13;
/// Past so many slots a pattern takes the place of another.
const MAX_PROBES: usize = 8;

/// What a line's instruction is like.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Value,
    Effect,
    /// A phi or a terminator.
    Control,
}

/// An operand or a block of a pattern.
#[derive(Clone, Copy)]
pub(super) struct Part {
    /// The piece that its name follows; [`MAX_PIECES`] for a constant.
    pub name: u32,
    /// The type that the name must have; `void` for a constant.
    pub ty: TypeId,
    /// The constant, or 0.
    pub value: Value,
}

impl Part {
    pub fn constant(value: Value) -> Self {
        Self { name: MAX_PIECES as u32, ty: TypeId::VOID, value }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Pattern {
    /// In place of its operands it has its parts.
    pub inst: Inst,
    first_piece: u32,
    pub shape: Shape,
    /// The module whose ids its constants have; [`EVERY_MODULE`] if it has none.
    module: u32,
    /// Where its constants are spelt out; [`NOWHERE`] if it cannot serve other modules.
    spelling: u32,
}

const EVERY_MODULE: u32 = u32::MAX;
const NOWHERE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Patterns {
    /// An open-addressed table, at most half full: a pattern's index, and above it bits of its
    /// hash, which are never all 0.
    slots: Vec<u32>,
    all: Vec<Pattern>,
    hashes: Vec<u32>,
    pieces: Vec<Piece>,
    parts: Vec<Part>,
    constants: Vec<(TypeId, Constant)>,
    module: u32,
}

/// What a slot holds beside the index.
#[inline(always)]
fn tag(hash: u32) -> u32 {
    hash & !(MAX_PATTERNS as u32 - 1) | MAX_PATTERNS as u32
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
        let mask = self.slots.len().wrapping_sub(1);
        let mut slot = hash as usize & mask;
        for _ in 0..MAX_PROBES {
            match self.slots.get(slot) {
                Some(&own) if (own ^ tag(hash)) >= MAX_PATTERNS as u32 && own != 0 => {
                    slot = (slot + 1) & mask
                }
                _ => break,
            }
        }
        slot
    }

    /// The pattern with these pieces, and its parts with the ids that they have in `module`.
    #[inline(always)]
    pub fn find(
        &mut self,
        hash: u32,
        pieces: &[Piece],
        module: &mut Module,
    ) -> Option<(&Pattern, &[Part])> {
        let mut index =
            *self.slots.get(hash as usize & self.slots.len().wrapping_sub(1))? ^ tag(hash);
        if index as usize >= self.all.len() {
            index = self.slots[self.slot(hash)] ^ tag(hash);
        }
        let pattern = self.all.get_mut(index as usize)?;
        let own = self.pieces.get(pattern.first_piece as usize..)?.get(..pieces.len())?;
        // A line ends in a newline, so neither can be the start of the other.
        own.iter().zip(pieces).all(|(a, b)| a == b).then_some(())?;
        let parts = self.parts.get_mut(pattern.inst.args())?;
        if pattern.module < self.module {
            intern_constants(parts, self.constants.get(pattern.spelling as usize..)?, module);
            pattern.module = self.module;
        }
        Some((pattern, parts))
    }

    /// Room costs nothing until it is used, whereas each move touches fresh memory.
    fn reserve(&mut self, count: usize) {
        self.all.reserve_exact(count);
        self.hashes.reserve_exact(count);
        self.pieces.reserve(6 * count);
        self.parts.reserve(4 * count);
        self.constants.reserve(2 * count);
    }

    /// `is_lasting` says that the line leaves no mark on its module.
    pub fn add(
        &mut self,
        hash: u32,
        pieces: &[Piece],
        (inst, shape): (Inst, Shape),
        parts: &[Part],
        module: &Module,
        is_lasting: bool,
    ) {
        if self.all.len() == MAX_PATTERNS {
            return;
        }
        if self.all.len() == self.all.capacity() {
            self.reserve(7 * self.all.len().max(16));
        }
        let first_constant = self.constants.len();
        let is_lasting = is_lasting
            && inst.ty.is_universal()
            && spell_out(parts, module, &mut self.constants).is_some();
        let args_start = self.parts.len() as u32;
        self.all.push(Pattern {
            inst: Inst { args_start, args_end: args_start + parts.len() as u32, ..inst },
            first_piece: self.pieces.len() as u32,
            shape,
            module: if is_lasting && self.constants.len() == first_constant {
                EVERY_MODULE
            } else {
                self.module
            },
            spelling: if is_lasting { first_constant as u32 } else { NOWHERE },
        });
        self.hashes.push(hash);
        self.pieces.extend_from_slice(pieces);
        self.parts.extend_from_slice(parts);
        let mut first_new = self.all.len() - 1;
        if 2 * self.all.len() > self.slots.len() {
            (self.slots, first_new) = (vec![0; (4 * self.slots.len()).max(512)], 0);
        }
        for (index, &hash) in self.hashes.iter().enumerate().skip(first_new) {
            let slot = self.slot(hash);
            self.slots[slot] = tag(hash) | index as u32;
        }
    }
}

/// Gives a pattern's constants their ids in another module.
#[inline(never)]
fn intern_constants(parts: &mut [Part], spelt: &[(TypeId, Constant)], module: &mut Module) {
    for (part, &(ty, form)) in parts.iter_mut().filter(|part| part.ty == TypeId::VOID).zip(spelt) {
        part.value = module.constants.intern(ty, form).into();
    }
}

/// Appends a pattern's constants to `spelt`, if all its parts mean the same in every module.
fn spell_out(parts: &[Part], module: &Module, spelt: &mut Vec<(TypeId, Constant)>) -> Option<()> {
    use Constant::{Bits, Poison, Undef, Zero};
    parts.iter().try_for_each(|part| {
        let Some(id) = part.value.as_const() else { return part.ty.is_universal().then_some(()) };
        let (ty, form) = (module.constants.ty(id), module.constants[id]);
        let is_universal = ty.is_universal() && matches!(form, Bits(_) | Undef | Poison | Zero);
        is_universal.then(|| spelt.push((ty, form)))
    })
}
