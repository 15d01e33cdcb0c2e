//! Bit fields of an encoding, and the checks that all encodings share.

use super::{EncodeError, Place, Reader};
use crate::image::BitField;
use crate::{Flags, Inst, Operand};

/// A range of bits within one dword, counted from bit 0 of the first dword.
#[derive(Clone, Copy)]
pub(super) struct Field {
    shift: u8,
    width: u8,
}

/// The bits from `high` down to `low`.
pub(super) const fn bits(high: u8, low: u8) -> Field {
    Field { shift: low, width: high - low + 1 }
}

pub(super) const fn bit(at: u8) -> Field {
    bits(at, at)
}

/// A field that an encoding lacks: it reads as 0, and only 0 fits.
pub(super) const ABSENT: Field = Field { shift: 0, width: 0 };

impl Field {
    #[inline]
    const fn mask(self) -> u32 {
        ((1u64 << self.width) - 1) as u32
    }

    /// `value` in place, without the bits that do not fit.
    #[inline]
    pub fn put(self, value: impl Into<u32>) -> u128 {
        u128::from(value.into() & self.mask()) << self.shift
    }

    /// The field's value, from the first one or two dwords.
    #[inline]
    pub fn of(self, words: impl Into<u64>) -> u32 {
        (words.into() >> self.shift) as u32 & self.mask()
    }

    /// Like [`Field::put`], for a modifier that may be out of range.
    #[inline]
    pub fn fit(self, value: impl Into<u32>, reason: &'static str) -> Result<u128, EncodeError> {
        let value = value.into();
        Place::Modifiers.require(value <= self.mask(), reason)?;
        Ok(self.put(value))
    }

    #[inline]
    pub fn fit_offset(self, offset: i32, signed: bool) -> Result<u128, EncodeError> {
        let half = (self.mask() / 2) as i32;
        let fits = match signed && self.width > 0 {
            true => (-half - 1..=half).contains(&offset),
            false => offset as u32 <= self.mask(),
        };
        let reason = "the offset is out of range for this instruction on this GPU";
        Place::Modifiers.require(fits, reason)?;
        Ok(self.put(offset as u32))
    }

    pub const fn in_next_dword(self) -> Self {
        Self { shift: self.shift + 32, ..self }
    }

    pub fn named(self, name: &'static str, value: u32) -> BitField {
        BitField { name, first_bit: self.shift.into(), width: self.width.into(), value }
    }

    /// The field without its top bit.
    pub const fn without_sign(self) -> Self {
        Self { shift: self.shift, width: self.width.saturating_sub(1) }
    }
}

impl Reader {
    #[inline]
    pub(super) fn get(&self, field: Field) -> u32 {
        (self.bits >> field.shift) as u32 & field.mask()
    }

    #[inline]
    pub(super) fn byte(&self, field: Field) -> u8 {
        self.get(field) as u8
    }

    #[inline]
    pub(super) fn is_set(&self, field: Field) -> bool {
        self.get(field) != 0
    }

    #[inline]
    pub(super) fn offset(&self, field: Field, signed: bool) -> i32 {
        let unused = if signed { (32 - field.width) % 32 } else { 0 };
        (self.get(field) << unused) as i32 >> unused
    }

    #[inline]
    pub(super) fn flags(&self, places: &[(Flags, Field)]) -> Flags {
        let set = places.iter().filter(|(_, field)| self.is_set(*field));
        set.fold(Flags::empty(), |all, (flag, _)| all | *flag)
    }

    #[inline]
    pub(super) fn cache(&self, places: &CacheBits) -> u8 {
        (0..).zip(places).fold(0, |all, (at, &field)| all | self.byte(field) << at)
    }
}

/// Where each bit of [`crate::Modifiers::cache`] goes.
pub(super) type CacheBits = [Field; 5];

/// The fields of the cache policy and of the flags, under their names in assembly.
pub(super) fn modifier_fields(
    cache: CacheBits,
    flags: &[(Flags, Field)],
) -> impl Iterator<Item = (&'static str, Field)> {
    #[rustfmt::skip]
    const NAMES: [(Flags, &str); 12] = [
        (Flags::OFFEN, "offen"), (Flags::IDXEN, "idxen"), (Flags::ADDR64, "addr64"), (Flags::LDS, "lds"),
        (Flags::TFE, "tfe"), (Flags::NV, "nv"), (Flags::SCALE_OFFSET, "scale_offset"), (Flags::GDS, "gds"),
        (Flags::COMPR, "compr"), (Flags::DONE, "done"), (Flags::VM, "vm"), (Flags::ROW_EN, "row_en"),
    ];
    let named = |&(flag, field)| Some((NAMES.iter().find(|name| name.0 == flag)?.1, field));
    ["glc", "slc", "dlc"].into_iter().zip(cache).chain(flags.iter().filter_map(named))
}

#[inline]
pub(super) fn put_cache(cache: u8, places: &CacheBits) -> Result<u128, EncodeError> {
    const REASON: &str = "this GPU or this instruction lacks the cache modifier";
    if cache == 0 {
        return Ok(0);
    }
    Place::Modifiers.require(cache >> places.len() == 0, REASON)?;
    (0..).zip(places).try_fold(0, |all, (at, field)| Ok(all | field.fit(cache >> at & 1, REASON)?))
}

pub(super) const NO_SUCH_MODIFIER: &str =
    "this instruction does not take the modifier in this form on this GPU";

/// Places `flags`, all of which must have a field.
#[inline]
pub(super) fn put_flags(mut flags: Flags, places: &[(Flags, Field)]) -> Result<u128, EncodeError> {
    let mut all = 0;
    if flags.is_empty() {
        return Ok(all);
    }
    for &(flag, field) in places {
        all |= field.fit(flags.contains(flag), NO_SUCH_MODIFIER)?;
        flags.remove(flag);
    }
    Place::Modifiers.require(flags.is_empty(), NO_SUCH_MODIFIER)?;
    Ok(all)
}

pub(super) const SURPLUS: &str = "the instruction has no such operand";

/// Refuses operands beyond the first `defs` and `srcs`.
#[inline]
pub(super) fn no_more_operands(inst: &Inst, defs: usize, srcs: usize) -> Result<(), EncodeError> {
    let surplus = |all: &[Operand], from: usize| {
        let present = all.iter().rfold(0u32, |bits, it| bits << 1 | u32::from(it.is_some()));
        present >> from << from
    };
    match (surplus(&inst.defs, defs), surplus(&inst.srcs, srcs)) {
        (0, 0) => Ok(()),
        (0, places) => Place::Src(places.trailing_zeros() as u8).refuse(SURPLUS),
        (places, _) => Place::Def(places.trailing_zeros() as u8).refuse(SURPLUS),
    }
}

/// Refuses `neg`, `abs` and the like on every operand.
#[inline]
pub(super) fn plain_operands(inst: &Inst) -> Result<(), EncodeError> {
    const REASON: &str = "this operand takes no modifier";
    Place::Def(0).require(inst.defs[0].flags.is_empty(), REASON)?;
    let modified = inst.srcs[..4].iter().position(|src| !src.flags.is_empty());
    modified.map_or(Ok(()), |at| Place::Src(at as u8).refuse(REASON))
}

/// Refuses an atomic that asks for its old value where the GPU cannot give it.
#[inline]
pub(super) fn returning_form(inst: &Inst, target: crate::Target) -> Result<(), EncodeError> {
    let exists = inst.mods.cache() & crate::cache::GLC == 0 || inst.opcode.can_return(target);
    Place::Modifiers.require(exists, "on this GPU the instruction cannot return the old value")
}
