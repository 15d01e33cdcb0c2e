//! Flat, global and scratch instructions.

use super::anatomy::Parts;
use super::field::{self, ABSENT, CacheBits, Field, bit, bits};
use super::registers::{self, vector_at, vector_of};
use super::{EncodeError, Encoded, Place, Reader};
use crate::table::{by_number, traits::*};
use crate::{Access, Class, Feature, Flags, Form, Generation, Inst, OperandKind, Target, cache};

struct Layout {
    dwords: u8,
    prefix: u32,
    opcode: Field,
    segment: Field,
    address: Field,
    scalar_address: Field,
    /// The value of `scalar_address` that means `off`.
    off: u32,
    /// Whether a scratch instruction has a vector address.
    has_address: Option<Field>,
    data: Field,
    result: Field,
    accumulates: Field,
    offset: Field,
    cache: CacheBits,
    flags: &'static [(Flags, Field)],
}

const GFX7: Layout = Layout {
    dwords: 2,
    prefix: 0xdc00_0000,
    opcode: bits(24, 18),
    segment: ABSENT,
    address: bits(39, 32),
    scalar_address: ABSENT,
    off: 0,
    has_address: None,
    data: bits(47, 40),
    result: bits(63, 56),
    accumulates: ABSENT,
    offset: ABSENT,
    cache: [bit(16), bit(17), ABSENT, ABSENT, ABSENT],
    flags: &[],
};
const GFX9: Layout = Layout {
    segment: bits(15, 14),
    scalar_address: bits(54, 48),
    off: 0x7f,
    offset: bits(12, 0),
    flags: &[(Flags::LDS, bit(13))],
    ..GFX7
};
const GFX90A: Layout =
    Layout { accumulates: bit(55), cache: [bit(16), bit(17), ABSENT, ABSENT, bit(25)], ..GFX9 };
const GFX942: Layout = Layout { has_address: Some(bit(13)), flags: GFX7.flags, ..GFX90A };
const GFX10: Layout = Layout {
    off: 0x7d,
    offset: bits(11, 0),
    cache: [bit(16), bit(17), bit(12), ABSENT, ABSENT],
    ..GFX9
};
const GFX11: Layout = Layout {
    segment: bits(17, 16),
    off: 0x7c,
    has_address: Some(bit(55)),
    cache: [bit(14), bit(15), bit(13), ABSENT, ABSENT],
    flags: GFX7.flags,
    ..GFX9
};
const GFX12: Layout = Layout {
    dwords: 3,
    prefix: 0xec00_0000,
    opcode: bits(21, 14),
    segment: bits(25, 24),
    address: bits(71, 64),
    scalar_address: bits(6, 0),
    has_address: Some(bit(49)),
    data: bits(62, 55),
    result: bits(39, 32),
    offset: bits(95, 72),
    cache: [bit(52), bit(53), bit(54), bit(50), bit(51)],
    flags: &[(Flags::NV, bit(7)), (Flags::SCALE_OFFSET, bit(48))],
    ..GFX11
};

const SEGMENTS: [Class; 3] = [Class::Flat, Class::Scratch, Class::Global];
/// On GFX10.3, the scalar address of a scratch instruction that has no address at all.
const NEITHER: u32 = 0x7f;

fn layout(target: Target) -> &'static Layout {
    match target.generation() {
        Generation::Gfx9 if target.has(Feature::Gfx940Insts) => &GFX942,
        Generation::Gfx9 if target.has(Feature::Gfx90aInsts) => &GFX90A,
        Generation::Gfx9 => &GFX9,
        Generation::Gfx10 => &GFX10,
        Generation::Gfx11 => &GFX11,
        Generation::Gfx12 => &GFX12,
        _ => &GFX7,
    }
}

/// The offset's field, and whether it is signed.
fn offset_field(inst: &Inst, layout: &Layout, target: Target) -> (Field, bool) {
    match inst.opcode.class() {
        _ if inst.opcode.access() == Some(Access::Other) => (ABSENT, false),
        Class::Flat if target.generation() < Generation::Gfx12 => {
            (layout.offset.without_sign(), false)
        }
        _ => (layout.offset, true),
    }
}

fn known_flags(inst: &Inst) -> Flags {
    let shape = inst.opcode.shape();
    let is_plain_load =
        shape.access == Some(Access::Load) && shape.result == 1 && !shape.has(TIED | NO_ADDRESS);
    if is_plain_load && shape.class != Class::Flat { Flags::all() } else { !Flags::LDS }
}

fn result_dwords(inst: &Inst) -> u8 {
    let shape = inst.opcode.shape();
    let is_silent = shape.access == Some(Access::Atomic) && inst.mods.cache() & cache::GLC == 0;
    if is_silent || inst.mods.has(Flags::LDS) { 0 } else { shape.result }
}

fn scalar_dwords(class: Class) -> u8 {
    if class == Class::Scratch { 1 } else { 2 }
}

pub(super) fn encode(inst: &Inst, number: u32, target: Target) -> Result<Encoded, EncodeError> {
    let (shape, mods, layout) = (inst.opcode.shape(), inst.mods, layout(target));
    field::no_more_operands(inst, 1, 3)?;
    field::plain_operands(inst)?;
    field::returning_form(inst, target)?;
    Place::Modifiers.require(known_flags(inst).contains(mods.flags), field::NO_SUCH_MODIFIER)?;
    let [has_vector, has_scalar] = [0, 1].map(|at| inst.srcs[at].is_some());
    let mut scalar = match shape.class {
        Class::Flat if target.generation() < Generation::Gfx10 => 0,
        _ => layout.off,
    };
    if has_scalar {
        let takes_one = shape.class != Class::Flat && shape.access != Some(Access::Other);
        Place::Src(1).require(takes_one, field::SURPLUS)?;
        scalar =
            registers::scalar(inst.srcs[1], scalar_dwords(shape.class), Place::Src(1), target)?;
        let is_address = scalar != layout.off && scalar != NEITHER;
        Place::Src(1)
            .require(is_address, "this register cannot be an address; write `off` for none")?;
    }
    let mut all = 0;
    let address_dwords = match (shape.class, layout.has_address) {
        _ if shape.has(NO_ADDRESS) => 0,
        (Class::Scratch, Some(has_address)) => {
            all = has_address.put(has_vector);
            has_vector.into()
        }
        (Class::Scratch, None)
            if !has_vector && !has_scalar && target.has(Feature::Gfx10_3Insts) =>
        {
            scalar = NEITHER;
            0
        }
        (Class::Scratch, None) => {
            let reason = "on this GPU a scratch address is either a vector or a scalar register";
            Place::Src(0).require(has_vector != has_scalar, reason)?;
            has_vector.into()
        }
        _ => 2 - u8::from(has_scalar),
    };
    if shape.access == Some(Access::Atomic) {
        let reason =
            "an atomic has a result exactly when it has `glc`, `sc0` or `th:TH_ATOMIC_RETURN`";
        Place::Def(0).require(inst.defs[0].is_some() == (result_dwords(inst) > 0), reason)?;
    }
    let kind = registers::data_kind_of([inst.defs[0], inst.srcs[2]], target);
    let Some(segment) = SEGMENTS.iter().position(|&class| class == shape.class) else {
        return Place::Opcode.refuse("this is no flat, global or scratch instruction");
    };
    let (offset, is_signed) = offset_field(inst, layout, target);
    all |= u128::from(layout.prefix)
        | layout.opcode.put(number)
        | layout.segment.put(segment as u32)
        | layout.scalar_address.put(scalar)
        | layout.address.put(registers::vector(
            inst.srcs[0],
            address_dwords,
            Place::Src(0),
            target,
        )?)
        | layout.result.put(vector_of(
            kind,
            inst.defs[0],
            result_dwords(inst),
            Place::Def(0),
            target,
        )?)
        | layout.data.put(vector_of(kind, inst.srcs[2], shape.data[0], Place::Src(2), target)?)
        | layout.accumulates.put(kind == OperandKind::Agpr)
        | offset.fit_offset(mods.offset(), is_signed)?
        | field::put_flags(mods.flags, layout.flags)?
        | field::put_cache(mods.cache(), &layout.cache)?;
    Ok(Encoded::of(all, layout.dwords))
}

pub(super) fn decode(reader: &mut Reader) -> Option<Inst> {
    let (target, layout) = (reader.target, layout(reader.target));
    let class = *SEGMENTS.get(reader.get(layout.segment) as usize)?;
    let mut inst = Inst::bare(by_number(class, reader.get(layout.opcode), target)?, Form::E32);
    let shape = inst.opcode.shape();
    reader.dwords = layout.dwords.into();
    let (offset, is_signed) = offset_field(&inst, layout, target);
    inst.mods = (inst.mods.with(reader.flags(layout.flags) & known_flags(&inst)))
        .with_cache(reader.cache(&layout.cache))
        .with_offset(reader.offset(offset, is_signed));
    let scalar = reader.get(layout.scalar_address);
    let takes_scalar = class != Class::Flat && shape.access != Some(Access::Other);
    if takes_scalar && scalar != layout.off && scalar != NEITHER {
        inst.srcs[1] = registers::scalar_at(scalar, scalar_dwords(class), target)?;
    }
    let address_dwords = match (class, layout.has_address) {
        _ if shape.has(NO_ADDRESS) => 0,
        (Class::Scratch, Some(has_address)) => reader.byte(has_address),
        (Class::Scratch, None) => (scalar == layout.off).into(),
        _ => 2 - u8::from(inst.srcs[1].is_some()),
    };
    let kind = registers::data_kind(reader.is_set(layout.accumulates), target);
    inst.srcs[0] = vector_at(OperandKind::Vgpr, reader.get(layout.address), address_dwords)?;
    inst.srcs[2] = vector_at(kind, reader.get(layout.data), shape.data[0])?;
    inst.defs[0] = vector_at(kind, reader.get(layout.result), result_dwords(&inst))?;
    Some(inst)
}

pub(super) fn parts(reader: &Reader) -> Parts {
    let layout = layout(reader.target);
    let class = SEGMENTS.get(reader.get(layout.segment) as usize).unwrap_or(&Class::Flat);
    (reader.parts("FLAT", *class, reader.get(layout.opcode), layout.dwords.into()))
        .with([("vdst", layout.result), ("addr", layout.address), ("data", layout.data)])
        .with([
            ("saddr", layout.scalar_address),
            ("offset", layout.offset),
            ("seg", layout.segment),
        ])
        .with(field::modifier_fields(layout.cache, layout.flags))
}
