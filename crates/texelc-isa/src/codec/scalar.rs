//! Scalar ALU and program control: SOP1, SOP2, SOPC, SOPK and SOPP.

use super::anatomy::Parts;
use super::field::{self, Field, bits};
use super::sources::Sources;
use super::{EncodeError, Encoded, Place, Reader, registers};
use crate::table::{Imm, by_number};
use crate::{Class, Form, Generation, Inst, Opcode, Operand, OperandKind, Special, Target};

pub(super) const SOURCES: [Field; 2] = [bits(7, 0), bits(15, 8)];
pub(super) const DESTINATION: Field = bits(22, 16);

/// The fixed bits of a class, and where its opcode goes.
pub(super) const fn layout(class: Class) -> (u32, Field) {
    match class {
        Class::Sop1 => (0xbe80_0000, bits(15, 8)),
        Class::Sopc => (0xbf00_0000, bits(22, 16)),
        Class::Sopp => (0xbf80_0000, bits(22, 16)),
        Class::Sopk => (0xb000_0000, bits(27, 23)),
        _ => (0x8000_0000, bits(29, 23)),
    }
}

const fn immediate(class: Class) -> Field {
    match class {
        Class::Sop1 => SOURCES[0],
        Class::Sopc => SOURCES[1],
        _ => bits(15, 0),
    }
}

#[inline]
pub(super) fn encode(inst: &Inst, number: u32, target: Target) -> Result<Encoded, EncodeError> {
    let shape = inst.opcode.shape();
    let (prefix, opcode) = layout(shape.class);
    let mut word =
        u128::from(prefix) | opcode.put(number) | field::put_flags(inst.mods.flags, &[])?;
    field::no_more_operands(inst, shape.def.iter().len(), shape.srcs().len())?;
    let mut literal = None;
    if shape.def.is_some() || !shape.srcs().is_empty() {
        word |= operands(inst, &mut literal, target)?;
    }
    restrictions(inst, target)?;
    let room = if shape.imm == Imm::None { field::ABSENT } else { immediate(shape.class) };
    word |= room.fit(inst.mods.simm16(), "the immediate is too large for this instruction")?;
    Ok(Encoded::of(word, 1).then(literal))
}

#[inline(never)]
fn operands(inst: &Inst, literal: &mut Option<u32>, target: Target) -> Result<u128, EncodeError> {
    let (shape, mut word) = (inst.opcode.shape(), 0);
    field::plain_operands(inst)?;
    if let Some(ty) = shape.def {
        let code = registers::scalar(inst.defs[0], ty.dwords(target), Place::Def(0), target)?;
        word |= DESTINATION.put(code);
    }
    let mut sources = Sources::new(2, target);
    let mut next = 0;
    for (at, ty) in shape.srcs().iter().enumerate() {
        let (src, dwords, place) = (inst.srcs[at], ty.dwords(target), Place::Src(at as u8));
        sources.forget_scalars();
        if shape.is_k(at) {
            sources.constant(src, place)?;
        } else if shape.class == Class::Sopk {
            word |= DESTINATION.put(registers::scalar(src, dwords, place, target)?);
        } else {
            let reason = "only a vector instruction can read `lds_direct`";
            place.require(src.as_special() != Some(Special::LdsDirect), reason)?;
            word |= SOURCES[next].put(sources.scalar(src, dwords, place)?);
            next += 1;
        }
    }
    *literal = sources.literal;
    Ok(word)
}

/// The few instructions that take less than their fields can hold.
#[inline]
fn restrictions(inst: &Inst, target: Target) -> Result<(), EncodeError> {
    use Opcode::*;
    let (src, place) = (inst.srcs[0], Place::Src(0));
    match inst.opcode {
        s_set_gpr_idx_on | s_set_gpr_idx_mode => {
            Place::Modifiers.require(inst.mods.simm16() < 16, "the index mode has 4 bits")
        }
        s_waitcnt_vscnt | s_waitcnt_vmcnt | s_waitcnt_expcnt | s_waitcnt_lgkmcnt => {
            let fits = src == Operand::NULL || target.generation() < Generation::Gfx11;
            place.require(fits, "on this GPU the register must be `null`")
        }
        s_barrier_signal
        | s_barrier_signal_isfirst
        | s_barrier_init
        | s_barrier_join
        | s_get_barrier_state => {
            let fits = src == Operand::M0 || src.kind == OperandKind::Inline;
            place.require(fits, "a barrier is named by `m0` or by an inline constant")
        }
        s_setpc_b64 | s_rfe_b64 | s_cbranch_join | s_movrels_b32 | s_movrels_b64 => {
            place.require(!src.is_constant(), "this operand must be a scalar register")
        }
        _ => Ok(()),
    }
}

#[inline]
fn class_of(reader: &Reader) -> Class {
    match reader.get(bits(29, 23)) {
        0x7d => Class::Sop1,
        0x7e => Class::Sopc,
        0x7f => Class::Sopp,
        0x60.. => Class::Sopk,
        _ => Class::Sop2,
    }
}

pub(super) fn parts(reader: &Reader) -> Parts {
    let class = class_of(reader);
    let (result, first, second) =
        (("sdst", DESTINATION), ("ssrc0", SOURCES[0]), ("ssrc1", SOURCES[1]));
    let (name, fields, sources) = match class {
        Class::Sop1 => ("SOP1", vec![result, first], 1),
        Class::Sop2 => ("SOP2", vec![result, first, second], 2),
        Class::Sopc => ("SOPC", vec![first, second], 2),
        Class::Sopk => ("SOPK", vec![result, ("simm16", immediate(class))], 0),
        _ => ("SOPP", vec![("simm16", immediate(class))], 0),
    };
    let parts = reader.parts(name, class, reader.get(layout(class).1), 1).with(fields);
    let used = parts.opcode.map_or(sources, |opcode| opcode.src_types().len().min(sources));
    let has_literal = SOURCES[..used].iter().any(|&field| reader.get(field) == registers::LITERAL);
    Parts { dwords: 1 + usize::from(has_literal || parts.has_constant()), ..parts }
}

#[inline]
pub(super) fn decode(reader: &mut Reader) -> Option<Inst> {
    let (target, class) = (reader.target, class_of(reader));
    let mut inst = Inst::bare(by_number(class, reader.get(layout(class).1), target)?, Form::E32);
    let shape = inst.opcode.shape();
    if let Some(ty) = shape.def {
        inst.defs[0] = registers::scalar_at(reader.get(DESTINATION), ty.dwords(target), target)?;
    }
    let mut next = 0;
    for (at, ty) in shape.srcs().iter().enumerate() {
        inst.srcs[at] = if shape.is_k(at) {
            reader.literal(1)
        } else if class == Class::Sopk {
            registers::scalar_at(reader.get(DESTINATION), ty.dwords(target), target)?
        } else {
            next += 1;
            reader.source(reader.get(SOURCES[next - 1]), ty.dwords(target), 1)?
        };
    }
    if shape.imm != Imm::None {
        inst.mods = inst.mods.with_simm16(reader.get(immediate(class)) as u16);
    }
    Some(inst)
}
