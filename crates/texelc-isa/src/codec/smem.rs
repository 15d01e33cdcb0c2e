//! Scalar memory: SMRD on GFX6 and GFX7, then SMEM.

use super::anatomy::Parts;
use super::field::{self, ABSENT, CacheBits, Field, bit, bits};
use super::registers::{self, LITERAL, scalar_at};
use super::{EncodeError, Encoded, Place, Reader};
use crate::table::{Shape, by_number, traits::*};
use crate::{Access, Class, Flags, Form, Generation, Inst, Operand, Special, Target, cache};

struct Layout {
    prefix: u32,
    opcode: Field,
    /// The first register of the base, halved.
    base: Field,
    data: Field,
    offset: Field,
    /// Whether `offset` is a number, not a register (up to GFX9).
    is_immediate: Field,
    cache: CacheBits,
    flags: &'static [(Flags, Field)],
}

const GFX6: Layout = Layout {
    prefix: 0xc000_0000,
    opcode: bits(26, 22),
    base: bits(14, 9),
    data: bits(21, 15),
    offset: bits(7, 0),
    is_immediate: bit(8),
    cache: [ABSENT; 5],
    flags: &[],
};
const GFX8: Layout = Layout {
    opcode: bits(25, 18),
    base: bits(5, 0),
    data: bits(12, 6),
    offset: bits(51, 32),
    is_immediate: bit(17),
    cache: [bit(16), ABSENT, ABSENT, ABSENT, ABSENT],
    ..GFX6
};
const GFX9: Layout = Layout { offset: bits(52, 32), ..GFX8 };
const GFX10: Layout = Layout {
    prefix: 0xf400_0000,
    is_immediate: ABSENT,
    cache: [bit(16), ABSENT, bit(14), ABSENT, ABSENT],
    ..GFX9
};
const GFX11: Layout = Layout { cache: [bit(14), ABSENT, bit(13), ABSENT, ABSENT], ..GFX10 };
const GFX12: Layout = Layout {
    opcode: bits(18, 13),
    offset: bits(55, 32),
    cache: [bit(23), bit(24), ABSENT, bit(21), bit(22)],
    flags: &[(Flags::NV, bit(20)), (Flags::SCALE_OFFSET, bit(56))],
    ..GFX10
};
static LAYOUTS: [Layout; 7] = [GFX6, GFX6, GFX8, GFX9, GFX10, GFX11, GFX12];

const OFFSET_REGISTER: Field = bits(63, 57);
/// On GFX9, whether `OFFSET_REGISTER` counts.
const HAS_OFFSET_REGISTER: Field = bit(14);

fn base_dwords(shape: &Shape) -> u8 {
    if shape.has(DESCRIPTOR) { 4 } else { 2 }
}

/// The offset's field, and whether it is signed.
fn offset_field(layout: &Layout, shape: &Shape, target: Target) -> (Field, bool) {
    match target.generation() >= Generation::Gfx9 {
        true if shape.has(DESCRIPTOR) => (layout.offset.without_sign(), false),
        is_signed => (layout.offset, is_signed),
    }
}

fn cache_bits<'a>(layout: &'a Layout, shape: &Shape) -> &'a CacheBits {
    if shape.access == Some(Access::Other) { &[ABSENT; 5] } else { &layout.cache }
}

fn returns(inst: &Inst) -> bool {
    inst.opcode.access() != Some(Access::Atomic) || inst.mods.cache() & cache::GLC != 0
}

pub(super) fn encode(inst: &Inst, number: u32, target: Target) -> Result<Encoded, EncodeError> {
    let (shape, mods, generation) = (inst.opcode.shape(), inst.mods, target.generation());
    let layout = &LAYOUTS[generation as usize];
    field::no_more_operands(
        inst,
        (shape.result > 0 && returns(inst)).into(),
        2 + usize::from(shape.data[0] > 0),
    )?;
    field::plain_operands(inst)?;
    let mut all = u128::from(layout.prefix)
        | layout.opcode.put(number)
        | field::put_cache(mods.cache(), cache_bits(layout, shape))?
        | field::put_flags(mods.flags - Flags::ZERO_OFFSET, layout.flags)?;
    let (data, dwords, place) = match shape.data[0] {
        0 => (inst.defs[0], shape.result, Place::Def(0)),
        dwords => (inst.srcs[2], dwords, Place::Src(2)),
    };
    if dwords > 0 {
        let is_special =
            matches!(data.as_special(), Some(Special::M0 | Special::ExecLo | Special::ExecHi));
        place.require(!is_special, "scalar memory cannot move `m0` or `exec`")?;
        let in_place = inst.defs[0].is_none()
            || (inst.defs[0].kind, inst.defs[0].value) == (data.kind, data.value);
        Place::Def(0)
            .require(in_place, "the result of an atomic starts at the register of its data")?;
        all |= layout.data.put(registers::scalar(data, dwords, place, target)?);
    } else if shape.has(PROBE | PREFETCH) {
        all |= layout.data.fit(mods.scalar_count(), "the number has 7 bits")?;
    }
    let length = if generation >= Generation::Gfx8 { 2 } else { 1 };
    if !shape.has(NO_ADDRESS) {
        let base = registers::scalar(inst.srcs[0], base_dwords(shape), Place::Src(0), target)?;
        all |= layout.base.put(base >> 1);
    } else if !shape.has(PREFETCH) {
        field::no_more_operands(inst, 1, 0)?;
        return Ok(Encoded::of(all | ABSENT.fit_offset(mods.offset(), false)?, length));
    }

    let register =
        inst.srcs[1].is_some().then(|| registers::scalar(inst.srcs[1], 1, Place::Src(1), target));
    let (register, offset) = (register.transpose()?, mods.offset());
    let (room, is_signed) = offset_field(layout, shape, target);
    let immediate = layout.is_immediate.put(true);
    all |= match (generation, register) {
        (Generation::Gfx10 | Generation::Gfx11 | Generation::Gfx12, _) => {
            OFFSET_REGISTER.put(register.unwrap_or(registers::null_code(target)))
                | room.fit_offset(offset, is_signed)?
        }
        (_, Some(code)) if offset == 0 && !mods.has(Flags::ZERO_OFFSET) => room.put(code),
        (Generation::Gfx9, Some(code)) => {
            let register = OFFSET_REGISTER.put(code) | HAS_OFFSET_REGISTER.put(true);
            register | immediate | room.fit_offset(offset, is_signed)?
        }
        (_, Some(_)) => {
            return Place::Modifiers
                .refuse("on this GPU the offset is a register or a number, not both");
        }
        (Generation::Gfx6 | Generation::Gfx7, None) => {
            Place::Modifiers
                .require(offset & 3 == 0, "on this GPU the offset counts whole dwords")?;
            let dwords = offset as u32 / 4;
            if dwords > 255 && generation == Generation::Gfx7 {
                return Ok(Encoded::of(all | room.put(LITERAL), 1).then(Some(dwords)));
            }
            immediate | room.fit_offset(dwords as i32, false)?
        }
        (_, None) => immediate | room.fit_offset(offset, is_signed)?,
    };
    Ok(Encoded::of(all, length))
}

pub(super) fn decode(reader: &mut Reader) -> Option<Inst> {
    let (target, generation) = (reader.target, reader.target.generation());
    let layout = &LAYOUTS[generation as usize];
    let mut inst =
        Inst::bare(by_number(Class::Smem, reader.get(layout.opcode), target)?, Form::E32);
    let shape = inst.opcode.shape();
    reader.dwords = if generation >= Generation::Gfx8 { 2 } else { 1 };
    inst.mods = inst
        .mods
        .with(reader.flags(layout.flags))
        .with_cache(reader.cache(cache_bits(layout, shape)));
    if shape.result > 0 && returns(&inst) {
        inst.defs[0] = scalar_at(reader.get(layout.data), shape.result, target)?;
    }
    if shape.data[0] > 0 {
        inst.srcs[2] = scalar_at(reader.get(layout.data), shape.data[0], target)?;
    } else if shape.has(PROBE | PREFETCH) {
        inst.mods = inst.mods.with_scalar_count(reader.byte(layout.data));
    }
    if !shape.has(NO_ADDRESS) {
        inst.srcs[0] = scalar_at(reader.get(layout.base) << 1, base_dwords(shape), target)?;
    } else if !shape.has(PREFETCH) {
        return Some(inst);
    }

    let (room, is_signed) = offset_field(layout, shape, target);
    let mut offset = reader.offset(room, is_signed);
    let has_register = generation == Generation::Gfx9 && reader.is_set(HAS_OFFSET_REGISTER);
    if generation >= Generation::Gfx10 || has_register {
        inst.srcs[1] = scalar_at(reader.get(OFFSET_REGISTER), 1, target)?;
        let is_written = shape.has(PREFETCH) || offset == 0 && generation < Generation::Gfx12;
        if inst.srcs[1] == Operand::NULL && !is_written {
            inst.srcs[1] = Operand::NONE;
        }
        if has_register && !reader.is_set(layout.is_immediate) {
            offset = 0;
        } else if has_register && offset == 0 {
            inst.mods.flags |= Flags::ZERO_OFFSET;
        }
    } else if reader.is_set(layout.is_immediate) {
        offset *= if generation < Generation::Gfx8 { 4 } else { 1 };
    } else if generation == Generation::Gfx7 && offset as u32 == LITERAL {
        offset = reader.literal(1).value.checked_mul(4)? as i32;
    } else {
        inst.srcs[1] = scalar_at(std::mem::take(&mut offset) as u32 & 127, 1, target)?;
    }
    inst.mods = inst.mods.with_offset(offset);
    Some(inst)
}

pub(super) fn parts(reader: &Reader) -> Parts {
    let generation = reader.target.generation();
    let layout = &LAYOUTS[generation as usize];
    let parts = reader.parts("SMEM", Class::Smem, reader.get(layout.opcode), 1);
    let has_literal = generation == Generation::Gfx7
        && !reader.is_set(layout.is_immediate)
        && reader.get(layout.offset) == LITERAL
        && !parts.opcode.is_some_and(|opcode| opcode.shape().has(NO_ADDRESS));
    let register = if generation >= Generation::Gfx9 { OFFSET_REGISTER } else { ABSENT };
    Parts { dwords: 1 + usize::from(generation >= Generation::Gfx8 || has_literal), ..parts }
        .with([("sdata", layout.data), ("sbase", layout.base), ("offset", layout.offset)])
        .with([("imm", layout.is_immediate), ("soffset", register)])
        .with(field::modifier_fields(layout.cache, layout.flags))
}
