//! Interpolation: VINTRP and its VOP3 form up to GFX10, then VINTERP and the parameter loads.

use super::anatomy::Parts;
use super::field::{self, ABSENT, Field, NO_SUCH_MODIFIER, bit, bits};
use super::registers::{self, FIRST_VGPR};
use super::sources::Sources;
use super::vector_fields::long;
use super::{EncodeError, Encoded, Family, Place, Reader, vector_decode, vector_encode};
use crate::table::{by_number, traits::*};
use crate::{Class, Flags, Form, Generation, Inst, Opcode, Operand, OperandFlags, Target};

/// Where the attribute and its channel are.
type Attribute = [Field; 2];

const SHORT_SOURCE: Field = bits(7, 0);
const SHORT_ATTRIBUTE: Attribute = [bits(15, 10), bits(9, 8)];
const SHORT_OPCODE: Field = bits(17, 16);
const SHORT_OPCODES: [Opcode; 3] =
    [Opcode::v_interp_p1_f32, Opcode::v_interp_p2_f32, Opcode::v_interp_mov_f32];
const SHORT_RESULT: Field = bits(25, 18);
const LONG_ATTRIBUTE: Attribute = [bits(37, 32), bits(39, 38)];
const WAIT_EXP: Field = bits(10, 8);
const WAIT_VDST: Field = bits(19, 16);
const DIRECT_OPCODE: Field = bits(21, 20);
const CLAMP: (Flags, Field) = (Flags::CLAMP, bit(15));

fn long_flags(inst: &Inst) -> [(Flags, Field); 2] {
    [CLAMP, (Flags::HIGH, if inst.opcode.shape().has(HIGH) { bit(40) } else { ABSENT })]
}

fn wait_vsrc(target: Target) -> Field {
    if target.generation() >= Generation::Gfx12 { bit(23) } else { ABSENT }
}

fn put_attribute(inst: &Inst, [attribute, channel]: Attribute) -> Result<u128, EncodeError> {
    const REASON: &str = "the last attribute is 32";
    Place::Modifiers.require(inst.mods.attr() <= 32, REASON)?;
    Ok(attribute.fit(inst.mods.attr(), REASON)?
        | channel.fit(inst.mods.attr_chan(), "an attribute has four channels")?)
}

fn read_attribute(reader: &Reader, inst: &mut Inst, [attribute, channel]: Attribute) {
    inst.mods = inst.mods.with_attr(reader.byte(attribute)).with_attr_chan(reader.byte(channel));
}

fn parameter(inst: &Inst) -> Result<u32, EncodeError> {
    let parameter = inst.mods.interp_param();
    Place::Modifiers.require(parameter < 3, "the parameter is `p10`, `p20` or `p0`")?;
    Ok(parameter.into())
}

fn read_parameter(inst: &mut Inst, code: u32) -> Option<()> {
    inst.mods = inst.mods.with_interp_param(code as u8);
    (code < 3).then_some(())
}

fn source_modifiers(inst: &Inst, known: OperandFlags) -> Result<(), EncodeError> {
    let at = inst.srcs.iter().position(|src| !known.contains(src.flags));
    at.map_or(Ok(()), |at| Place::Src(at as u8).refuse("this operand does not take the modifier"))
}

pub(super) fn encode(inst: &Inst, number: u32, target: Target) -> Result<Encoded, EncodeError> {
    let shape = inst.opcode.shape();
    field::no_more_operands(inst, 1, shape.srcs().len())?;
    let result = registers::vector(inst.defs[0], 1, Place::Def(0), target)?;
    let (mods, source) =
        (inst.mods, |at: usize| registers::vector(inst.srcs[at], 1, Place::Src(at as u8), target));
    if shape.class == Class::LdsDirect {
        field::plain_operands(inst)?;
        let has_attribute = inst.opcode == Opcode::lds_param_load;
        let word = 0xce00_0000
            | long::VDST.put(result)
            | DIRECT_OPCODE.put(number)
            | field::put_flags(mods.flags, &[])?
            | put_attribute(inst, if has_attribute { SHORT_ATTRIBUTE } else { [ABSENT; 2] })?
            | WAIT_VDST.fit(mods.wait_vdst(), "the wait is 0 to 15")?
            | wait_vsrc(target).fit(mods.wait_vsrc(), NO_SUCH_MODIFIER)?;
        return Ok(Encoded::of(word, 1));
    }
    let reason = "the instruction does not have this form on this GPU";
    Place::Opcode.require(inst.opcode.has_form_as(number, inst.form, target), reason)?;
    let omod = if shape.has(OMOD) && inst.form == Form::E64 { long::OMOD } else { ABSENT };
    let mut all = omod.fit(mods.omod(), NO_SUCH_MODIFIER)?;
    if inst.form == Form::E32 {
        field::plain_operands(inst)?;
        let is_moved = matches!(target.generation(), Generation::Gfx8 | Generation::Gfx9);
        let word = if is_moved { 0xd400_0000 } else { 0xc800_0000 }
            | SHORT_RESULT.put(result)
            | SHORT_OPCODE.put(number)
            | field::put_flags(mods.flags, &[])?
            | put_attribute(inst, SHORT_ATTRIBUTE)?
            | SHORT_SOURCE.put(if shape.srcs().is_empty() { parameter(inst)? } else { source(0)? });
        return Ok(Encoded::of(word, 1));
    }
    all |= long::VDST.put(result) | long::OP_SEL.put(vector_encode::op_sel(inst, target)?);
    if shape.class == Class::Vinterp {
        source_modifiers(inst, OperandFlags::NEG | OperandFlags::HI)?;
        for at in 0..3 {
            all |= long::SRCS[at].put(FIRST_VGPR + source(at)?);
        }
        all |= 0xcd00_0000
            | long::PACKED_OP.put(number)
            | long::NEG.put(inst.source_mask(OperandFlags::NEG))
            | field::put_flags(mods.flags, &[CLAMP])?
            | WAIT_EXP.fit(mods.wait_exp(), "`wait_exp` is 0 to 7")?;
        return Ok(Encoded::of(all, 2));
    }
    // The attribute takes the first source's field, so the sources move up by one.
    source_modifiers(inst, OperandFlags::NEG | OperandFlags::ABS)?;
    let mut sources = Sources::new(inst.opcode.bus_room(Form::E64, target).values, target);
    sources.scalar(Operand::M0, 1, Place::Opcode)?;
    for at in 0..shape.srcs().len() {
        let (src, place) = (inst.srcs[at], Place::Src(at as u8));
        place.require(!src.is_constant(), "this operand must be a register")?;
        all |= long::SRCS[at + 1].put(sources.any(src, 1, place)?);
    }
    if shape.srcs().is_empty() {
        all |= long::SRCS[1].put(parameter(inst)?);
    }
    all |= long::prefix(target)
        | long::opcode(target).put(number)
        | long::NEG.put(inst.source_mask(OperandFlags::NEG) << 1)
        | long::ABS.put(inst.source_mask(OperandFlags::ABS) << 1)
        | field::put_flags(mods.flags, &long_flags(inst))?
        | put_attribute(inst, LONG_ATTRIBUTE)?;
    Ok(Encoded::of(all, 2))
}

pub(super) fn decode_short(reader: &mut Reader) -> Option<Inst> {
    let opcode = *SHORT_OPCODES.get(reader.get(SHORT_OPCODE) as usize)?;
    let mut inst = Inst::bare(opcode, Form::E32);
    inst.defs[0] = Operand::vgpr(reader.get(SHORT_RESULT));
    read_attribute(reader, &mut inst, SHORT_ATTRIBUTE);
    match opcode.src_types() {
        [] => read_parameter(&mut inst, reader.get(SHORT_SOURCE))?,
        _ => inst.srcs[0] = Operand::vgpr(reader.get(SHORT_SOURCE)),
    }
    opcode.is_available(reader.target).then_some(inst)
}

pub(super) fn decode_long(reader: &mut Reader, mut inst: Inst) -> Option<Inst> {
    let shape = inst.opcode.shape();
    inst.opcode.has_form(Form::E64, reader.target).then_some(())?;
    inst.defs[0] = Operand::vgpr(reader.get(long::VDST));
    read_attribute(reader, &mut inst, LONG_ATTRIBUTE);
    for at in 0..shape.srcs().len() {
        inst.srcs[at] = match reader.get(long::SRCS[at + 1]) {
            code @ FIRST_VGPR.. => Operand::vgpr(code - FIRST_VGPR),
            code => registers::scalar_at(code, 1, reader.target)?,
        };
    }
    if shape.srcs().is_empty() {
        read_parameter(&mut inst, reader.get(long::SRCS[1]))?;
    }
    inst.set_source_mask(OperandFlags::NEG, reader.get(long::NEG) >> 1);
    inst.set_source_mask(OperandFlags::ABS, reader.get(long::ABS) >> 1);
    inst.mods.flags = reader.flags(&long_flags(&inst));
    if shape.has(OMOD) {
        inst.mods = inst.mods.with_omod(reader.byte(long::OMOD));
    }
    vector_decode::op_sel(reader, &mut inst);
    Some(inst)
}

pub(super) fn decode_from_registers(reader: &mut Reader) -> Option<Inst> {
    let opcode = by_number(Class::Vinterp, reader.get(long::PACKED_OP), reader.target)?;
    let mut inst = Inst::bare(opcode, Form::E64);
    reader.dwords = 2;
    inst.defs[0] = Operand::vgpr(reader.get(long::VDST));
    for at in 0..3 {
        inst.srcs[at] = Operand::vgpr(reader.get(long::SRCS[at]).checked_sub(FIRST_VGPR)?);
    }
    inst.set_source_mask(OperandFlags::NEG, reader.get(long::NEG));
    inst.mods = inst.mods.with(reader.flags(&[CLAMP])).with_wait_exp(reader.byte(WAIT_EXP));
    vector_decode::op_sel(reader, &mut inst);
    Some(inst)
}

pub(super) fn decode_direct(reader: &mut Reader) -> Option<Inst> {
    let opcode = by_number(Class::LdsDirect, reader.get(DIRECT_OPCODE), reader.target)?;
    let mut inst = Inst::bare(opcode, Form::E32);
    inst.defs[0] = Operand::vgpr(reader.get(long::VDST));
    if opcode == Opcode::lds_param_load {
        read_attribute(reader, &mut inst, SHORT_ATTRIBUTE);
    }
    inst.mods = inst.mods.with_wait_vdst(reader.byte(WAIT_VDST));
    inst.mods = inst.mods.with_wait_vsrc(reader.byte(wait_vsrc(reader.target)));
    Some(inst)
}

pub(super) fn parts(reader: &Reader, family: Family) -> Parts {
    match family {
        Family::Vinterp => {
            (reader.parts("VINTERP", Class::Vinterp, reader.get(long::PACKED_OP), 2))
                .with(["src0", "src1", "src2"].into_iter().zip(long::SRCS))
                .with([("op_sel", long::OP_SEL)])
        }
        Family::LdsDirect => {
            (reader.parts("LDSDIR", Class::LdsDirect, reader.get(DIRECT_OPCODE), 1))
                .with(["attr", "attr_chan"].into_iter().zip(SHORT_ATTRIBUTE))
        }
        _ => {
            let number = reader.get(SHORT_OPCODE);
            let opcode = SHORT_OPCODES.get(number as usize).copied();
            let opcode = opcode.filter(|opcode| opcode.is_available(reader.target));
            Parts {
                name: "VINTRP",
                number,
                opcode,
                dwords: 1,
                fields: vec![("vsrc", SHORT_SOURCE)],
            }
        }
    }
}
