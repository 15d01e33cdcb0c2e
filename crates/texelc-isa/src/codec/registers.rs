//! The numbers that stand for registers and constants in operand fields.

use super::field::SURPLUS;
use super::{EncodeError, Place};
use crate::constant::FIRST_FLOAT;
use crate::{Feature, Generation, Operand, OperandKind, Special, Target};

/// The source code of a literal.
pub(crate) const LITERAL: u32 = 255;
/// The source code of `v0`.
pub(crate) const FIRST_VGPR: u32 = 256;
pub(super) const EXEC_LO: u32 = 126;
const TTMP_END: u32 = 124;

fn first_ttmp(target: Target) -> u32 {
    if target.generation() >= Generation::Gfx9 { 108 } else { 112 }
}

/// The code of `null` from GFX10 on.
#[inline]
pub(super) fn null_code(target: Target) -> u32 {
    if target.generation() >= Generation::Gfx11 { 124 } else { 125 }
}

#[inline]
fn special_code(register: Special, target: Target) -> Option<u32> {
    use {Generation::*, Special::*};
    let generation = target.generation();
    let after = |first: Special, code: u32| code + register as u32 - first as u32;
    Some(match register {
        VccLo | VccHi => after(VccLo, 106),
        ExecLo | ExecHi => after(ExecLo, EXEC_LO),
        M0 => null_code(target) ^ 1,
        Null if generation >= Gfx10 => null_code(target),
        FlatScratchLo | FlatScratchHi if generation == Gfx7 => after(FlatScratchLo, 104),
        FlatScratchLo | FlatScratchHi if matches!(generation, Gfx8 | Gfx9) => {
            after(FlatScratchLo, 102)
        }
        XnackMaskLo | XnackMaskHi if generation < Gfx10 && target.has(Feature::XnackSupport) => {
            after(XnackMaskLo, 104)
        }
        TbaLo | TbaHi | TmaLo | TmaHi if generation < Gfx9 => after(TbaLo, 108),
        SharedBase | SharedLimit | PrivateBase | PrivateLimit if generation >= Gfx9 => {
            after(SharedBase, 235)
        }
        PopsExitingWaveId if matches!(generation, Gfx9 | Gfx10) => 239,
        Vccz | Execz if generation < Gfx11 => after(Vccz, 251),
        Scc => 253,
        LdsDirect if generation < Gfx11 && !target.has(Feature::Gfx90aInsts) => 254,
        _ => return None,
    })
}

/// Whether `register` can stand for `dwords` registers.
fn special_has_width(register: Special, dwords: u8) -> bool {
    use Special::*;
    match register {
        Null => true,
        VccLo | ExecLo | FlatScratchLo | XnackMaskLo | TbaLo | TmaLo => dwords <= 2,
        _ => dwords == 1 || dwords == 2 && is_widthless(register),
    }
}

/// Whether the same name serves at 32 and at 64 bits.
fn is_widthless(register: Special) -> bool {
    (Special::Null as u8..Special::LdsDirect as u8).contains(&(register as u8))
}

fn wrong_width(dwords: u8) -> &'static str {
    match dwords {
        1 => "this operand is one register",
        2 => "this operand needs 2 registers",
        3 => "this operand needs 3 registers",
        4 => "this operand needs 4 registers",
        5 => "this operand needs 5 registers",
        8 => "this operand needs 8 registers",
        16 => "this operand needs 16 registers",
        _ => "this operand needs 32 registers",
    }
}

#[inline]
fn is_aligned(index: u32, dwords: u8) -> bool {
    index & (u32::from(dwords.min(3)).next_power_of_two() - 1) == 0
}

/// The code of `dwords` scalar registers, read-only ones included.
#[inline]
pub(super) fn scalar_source(
    operand: Operand,
    dwords: u8,
    place: Place,
    target: Target,
) -> Result<u32, EncodeError> {
    const LACKING: &str = "this GPU does not have the register";
    let (first, end) = match operand.kind {
        OperandKind::Sgpr => (0, target.addressable_sgprs()),
        OperandKind::Ttmp => (first_ttmp(target), TTMP_END),
        OperandKind::Special => {
            let Some(register) = operand.as_special() else { return place.refuse(LACKING) };
            let agrees = operand.dwords == dwords || is_widthless(register);
            place.require(agrees && special_has_width(register, dwords), wrong_width(dwords))?;
            return special_code(register, target).ok_or(EncodeError { place, reason: LACKING });
        }
        _ => return place.refuse("this operand must be a scalar register"),
    };
    if operand.dwords != dwords {
        return place.refuse(wrong_width(dwords));
    }
    place.require(operand.value.saturating_add(dwords.into()) <= end - first, LACKING)?;
    let reason = "a scalar pair starts at an even register, and a longer tuple at a multiple of 4";
    place.require(is_aligned(operand.value, dwords), reason)?;
    Ok(first + operand.value)
}

/// The 7-bit code of `dwords` scalar registers.
#[inline]
pub(crate) fn scalar(
    operand: Operand,
    dwords: u8,
    place: Place,
    target: Target,
) -> Result<u32, EncodeError> {
    let code = scalar_source(operand, dwords, place, target)?;
    place.require(code < 128, "this register can only be an ALU source")?;
    Ok(code)
}

#[inline]
pub(super) fn inline_constant(code: u32, target: Target) -> Option<Operand> {
    let floats = if target.generation() >= Generation::Gfx8 { 9 } else { 8 };
    let known = matches!(code, 128..=208) || code.wrapping_sub(FIRST_FLOAT) < floats;
    known.then_some(Operand::of(OperandKind::Inline, code, 1))
}

/// The scalar registers with this code.
#[inline]
pub(crate) fn scalar_at(code: u32, dwords: u8, target: Target) -> Option<Operand> {
    let end = code + u32::from(dwords);
    if end <= target.addressable_sgprs() {
        is_aligned(code, dwords).then_some(Operand::sgprs(code, dwords))
    } else if code >= first_ttmp(target) && end <= TTMP_END {
        let index = code - first_ttmp(target);
        is_aligned(index, dwords).then_some(Operand::of(OperandKind::Ttmp, index, dwords))
    } else {
        special_at(code, dwords, target)
    }
}

fn special_at(code: u32, dwords: u8, target: Target) -> Option<Operand> {
    let register = Special::ALL.into_iter().find(|&it| special_code(it, target) == Some(code))?;
    let named_dwords = if is_widthless(register) { 1 } else { dwords };
    special_has_width(register, dwords).then_some(Operand::special(register, named_dwords))
}

/// The index of `dwords` vector registers of one `kind`. With no dwords it must be absent.
#[inline]
pub(super) fn vector_of(
    kind: OperandKind,
    operand: Operand,
    dwords: u8,
    place: Place,
    target: Target,
) -> Result<u32, EncodeError> {
    if dwords == 0 {
        return place.require(operand.is_none(), SURPLUS).map(|()| 0);
    }
    if operand.kind != kind {
        return place.refuse(match kind {
            OperandKind::Agpr => "this operand must be an accumulation register",
            _ => "this operand must be a vector register",
        });
    }
    if operand.dwords != dwords {
        return place.refuse(wrong_width(dwords));
    }
    place.require(operand.value <= 256 - u32::from(dwords), "the last vector register is 255")?;
    let is_even = dwords == 1 || operand.value & 1 == 0 || !target.has(Feature::AlignedVgprTuples);
    place.require(is_even, "on this GPU a vector tuple starts at an even register")?;
    Ok(operand.value)
}

#[inline]
pub(super) fn vector(
    operand: Operand,
    dwords: u8,
    place: Place,
    target: Target,
) -> Result<u32, EncodeError> {
    vector_of(OperandKind::Vgpr, operand, dwords, place, target)
}

/// `dwords` registers of one `kind`; with no dwords, the absent operand.
#[inline]
pub(super) fn vector_at(kind: OperandKind, index: u32, dwords: u8) -> Option<Operand> {
    match dwords {
        0 => Some(Operand::NONE),
        _ => (index + u32::from(dwords) <= 256).then_some(Operand::of(kind, index, dwords)),
    }
}

/// The register file of a memory instruction's data and result: gfx90a can choose.
#[inline]
pub(super) fn data_kind(accumulates: bool, target: Target) -> OperandKind {
    if accumulates && target.has(Feature::Gfx90aInsts) {
        OperandKind::Agpr
    } else {
        OperandKind::Vgpr
    }
}

#[inline]
pub(super) fn data_kind_of(operands: [Operand; 2], target: Target) -> OperandKind {
    data_kind(operands.iter().any(|operand| operand.kind == OperandKind::Agpr), target)
}
