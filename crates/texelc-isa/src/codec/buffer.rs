//! Buffer instructions: MUBUF and MTBUF, and VBUFFER on GFX12.

use super::anatomy::Parts;
use super::field::{self, ABSENT, CacheBits, Field, bit, bits};
use super::registers::{self, vector_at, vector_of};
use super::sources::Sources;
use super::{EncodeError, Encoded, Place, Reader};
use crate::table::{by_number, traits::*};
use crate::{
    Access, Class, Feature, Flags, Form, Generation, Inst, Opcode, OperandKind, Target, cache,
};

#[derive(Clone, Copy)]
struct Layout {
    dwords: u8,
    prefix: u128,
    opcode: Field,
    /// The fourth bit of a typed opcode on GFX10.
    opcode_high: Field,
    address: Field,
    data: Field,
    descriptor: Field,
    /// How many low bits of the descriptor's register number are left out.
    descriptor_shift: u8,
    scalar_offset: Field,
    offset: Field,
    format: Field,
    accumulates: Field,
    cache: CacheBits,
    flags: [(Flags, Field); 6],
}

const fn flags(offen: u8, addr64: Field, lds: Field, tfe: Field, nv: Field) -> [(Flags, Field); 6] {
    [
        (Flags::OFFEN, bit(offen)),
        (Flags::IDXEN, bit(offen + 1)),
        (Flags::ADDR64, addr64),
        (Flags::LDS, lds),
        (Flags::TFE, tfe),
        (Flags::NV, nv),
    ]
}

const GFX6: Layout = Layout {
    dwords: 2,
    prefix: 0xe000_0000,
    opcode: bits(24, 18),
    opcode_high: ABSENT,
    address: bits(39, 32),
    data: bits(47, 40),
    descriptor: bits(52, 48),
    descriptor_shift: 2,
    scalar_offset: bits(63, 56),
    offset: bits(11, 0),
    format: ABSENT,
    accumulates: ABSENT,
    cache: [bit(14), bit(54), ABSENT, ABSENT, ABSENT],
    flags: flags(12, bit(15), bit(16), bit(55), ABSENT),
};
const GFX8: Layout = Layout {
    cache: [bit(14), bit(17), ABSENT, ABSENT, ABSENT],
    flags: flags(12, ABSENT, bit(16), bit(55), ABSENT),
    ..GFX6
};
const GFX90A: Layout = Layout {
    accumulates: bit(55),
    cache: [bit(14), bit(17), ABSENT, ABSENT, bit(15)],
    flags: flags(12, ABSENT, bit(16), ABSENT, ABSENT),
    ..GFX6
};
const GFX10: Layout =
    Layout { opcode: bits(25, 18), cache: [bit(14), bit(54), bit(15), ABSENT, ABSENT], ..GFX8 };
const GFX11: Layout = Layout {
    cache: [bit(14), bit(12), bit(13), ABSENT, ABSENT],
    flags: flags(54, ABSENT, ABSENT, bit(53), ABSENT),
    ..GFX10
};
/// An untyped instruction has the default format in the format field.
const GFX12: Layout = Layout {
    dwords: 3,
    prefix: 0xc400_0000 | 1 << 55,
    opcode: bits(20, 14),
    address: bits(71, 64),
    data: bits(39, 32),
    descriptor: bits(47, 41),
    descriptor_shift: 0,
    scalar_offset: bits(6, 0),
    offset: bits(94, 72),
    cache: [bit(52), bit(53), bit(54), bit(50), bit(51)],
    flags: flags(62, ABSENT, ABSENT, bit(22), bit(7)),
    ..GFX6
};

const fn typed(untyped: Layout, opcode: Field, cache: CacheBits) -> Layout {
    let mut layout = Layout { prefix: 0xe800_0000, opcode, format: bits(25, 19), cache, ..untyped };
    layout.flags[3].1 = ABSENT;
    layout
}

/// Untyped, then typed, for each column of the instruction table.
static LAYOUTS: [[Layout; 2]; 8] = {
    let gfx6 = [GFX6, typed(GFX6, bits(18, 16), GFX6.cache)];
    let gfx8 = [GFX8, typed(GFX8, bits(18, 15), GFX6.cache)];
    [
        gfx6,
        gfx6,
        gfx8,
        gfx8,
        [GFX90A, typed(GFX90A, bits(18, 15), [bit(14), bit(54), ABSENT, ABSENT, bit(53)])],
        [GFX10, Layout { opcode_high: bit(53), ..typed(GFX10, bits(18, 16), GFX10.cache) }],
        [GFX11, typed(GFX11, bits(18, 15), GFX11.cache)],
        [GFX12, Layout { prefix: 0xc420_0000, format: bits(61, 55), ..GFX12 }],
    ]
};

fn layout(is_typed: bool, target: Target) -> &'static Layout {
    &LAYOUTS[crate::table::column(target)][usize::from(is_typed)]
}

/// The registers of the address, the result and the data.
fn widths(inst: &Inst, target: Target) -> [u8; 3] {
    let (opcode, mods) = (inst.opcode, inst.mods);
    let count = |flag| u8::from(mods.has(flag));
    let address = count(Flags::OFFEN) + count(Flags::IDXEN) + 2 * count(Flags::ADDR64);
    let (result, data) = (opcode.result_dwords(target), opcode.data_dwords(target)[0]);
    match opcode.access() {
        _ if mods.has(Flags::LDS) => [address, 0, 0],
        Some(Access::Load) => [address, result + count(Flags::TFE), 0],
        Some(Access::Atomic) if mods.cache() & cache::GLC != 0 => [address, result, data],
        _ => [address, 0, data],
    }
}

/// The flags that the instruction can have, where the encoding has room.
fn known_flags(inst: &Inst, target: Target) -> Flags {
    let shape = inst.opcode.shape();
    let mut known = Flags::OFFEN | Flags::IDXEN | Flags::ADDR64 | Flags::NV;
    let fits_lds = shape.result == 1 || target.has(Feature::Gfx950Insts) && shape.result > 2;
    known.set(Flags::LDS, shape.has(TO_LDS) && fits_lds);
    let has_status = shape.class == Class::Buffer && shape.access == Some(Access::Load);
    known.set(Flags::TFE, has_status && !(known & inst.mods.flags).contains(Flags::LDS));
    match inst.opcode {
        Opcode::buffer_store_lds_dword => Flags::LDS,
        _ if shape.has(NO_ADDRESS) => Flags::empty(),
        _ => known,
    }
}

/// The instructions that invalidate caches have cache bits only on gfx942.
fn cache_bits<'a>(inst: &Inst, layout: &'a Layout, target: Target) -> &'a CacheBits {
    let is_bare = inst.opcode.shape().has(NO_ADDRESS) && !target.has(Feature::Gfx940Insts);
    if is_bare { &[ABSENT; 5] } else { &layout.cache }
}

pub(super) fn encode(inst: &Inst, number: u32, target: Target) -> Result<Encoded, EncodeError> {
    let (shape, mods) = (inst.opcode.shape(), inst.mods);
    let layout = layout(shape.class == Class::TypedBuffer, target);
    field::plain_operands(inst)?;
    field::returning_form(inst, target)?;
    let is_known = known_flags(inst, target).contains(mods.flags);
    Place::Modifiers.require(is_known, field::NO_SUCH_MODIFIER)?;
    let mut all = layout.prefix
        | layout.opcode.put(number)
        | layout.opcode_high.put(number >> 3)
        | field::put_flags(mods.flags, &layout.flags)?
        | field::put_cache(mods.cache(), cache_bits(inst, layout, target))?
        | layout.format.fit(mods.format(), "the instruction has no such format")?;
    if shape.has(NO_ADDRESS) {
        field::no_more_operands(inst, 0, 0)?;
        return Ok(Encoded::of(all | ABSENT.fit_offset(mods.offset(), false)?, layout.dwords));
    }
    field::no_more_operands(inst, 1, 4)?;
    let is_mixed = mods.has(Flags::ADDR64) && mods.has(Flags::OFFEN | Flags::IDXEN);
    Place::Modifiers.require(!is_mixed, "`addr64` goes with neither `offen` nor `idxen`")?;
    let lacks_lds = inst.opcode == Opcode::buffer_store_lds_dword && !mods.has(Flags::LDS);
    Place::Modifiers.require(!lacks_lds, "the instruction needs `lds`")?;

    let [address, result, data] = widths(inst, target);
    let reason = "an address needs `offen`, `idxen` or both; without them write `off`";
    Place::Src(0).require(address > 0 || inst.srcs[0].is_none(), reason)?;
    let kind = registers::data_kind_of([inst.defs[0], inst.srcs[3]], target);
    let stored = vector_of(kind, inst.srcs[3], data, Place::Src(3), target)?;
    let loaded = vector_of(kind, inst.defs[0], result, Place::Def(0), target)?;
    let reason = "the result of an atomic starts at the register of its data";
    Place::Def(0).require(result == 0 || data == 0 || loaded == stored, reason)?;
    let descriptor = registers::scalar(inst.srcs[1], 4, Place::Src(1), target)?;
    Place::Src(1).require(descriptor & 3 == 0, "the descriptor must be four scalar registers")?;
    let scalar_offset = if target.generation() >= Generation::Gfx12 {
        registers::scalar(inst.srcs[2], 1, Place::Src(2), target)?
    } else {
        let reason = "the scalar offset cannot be a literal; use `offset:` or a register";
        Place::Src(2).require(inst.srcs[2].kind != OperandKind::Literal, reason)?;
        Sources::new(1, target).scalar(inst.srcs[2], 1, Place::Src(2))?
    };
    all |= layout.address.put(registers::vector(inst.srcs[0], address, Place::Src(0), target)?)
        | layout.data.put(loaded | stored)
        | layout.accumulates.put(kind == OperandKind::Agpr)
        | layout.descriptor.put(descriptor >> layout.descriptor_shift)
        | layout.scalar_offset.put(scalar_offset)
        | layout.offset.fit_offset(mods.offset(), false)?;
    Ok(Encoded::of(all, layout.dwords))
}

pub(super) fn decode(reader: &mut Reader, is_typed: bool) -> Option<Inst> {
    let target = reader.target;
    let layout = layout(is_typed, target);
    let class = if is_typed { Class::TypedBuffer } else { Class::Buffer };
    let number = reader.get(layout.opcode) | reader.get(layout.opcode_high) << 3;
    let mut inst = Inst::bare(by_number(class, number, target)?, Form::E32);
    reader.dwords = layout.dwords.into();
    inst.mods.flags = reader.flags(&layout.flags);
    inst.mods.flags &= known_flags(&inst, target);
    inst.mods = inst.mods.with_cache(reader.cache(cache_bits(&inst, layout, target)));
    if inst.opcode.shape().has(NO_ADDRESS) {
        return Some(inst);
    }
    inst.mods = inst
        .mods
        .with_offset(reader.offset(layout.offset, false))
        .with_format(reader.byte(layout.format));
    let [address, result, data] = widths(&inst, target);
    let kind = registers::data_kind(reader.is_set(layout.accumulates), target);
    inst.defs[0] = vector_at(kind, reader.get(layout.data), result)?;
    inst.srcs[0] = vector_at(OperandKind::Vgpr, reader.get(layout.address), address)?;
    inst.srcs[1] =
        registers::scalar_at(reader.get(layout.descriptor) << layout.descriptor_shift, 4, target)?;
    inst.srcs[2] = reader.source_without_literal(reader.get(layout.scalar_offset), 1)?;
    inst.srcs[3] = vector_at(kind, reader.get(layout.data), data)?;
    Some(inst)
}

pub(super) fn parts(reader: &Reader, is_typed: bool) -> Parts {
    let layout = layout(is_typed, reader.target);
    let (name, class) =
        if is_typed { ("MTBUF", Class::TypedBuffer) } else { ("MUBUF", Class::Buffer) };
    let number = reader.get(layout.opcode) | reader.get(layout.opcode_high) << 3;
    (reader.parts(name, class, number, layout.dwords.into()))
        .with([("vdata", layout.data), ("vaddr", layout.address), ("srsrc", layout.descriptor)])
        .with([("soffset", layout.scalar_offset), ("offset", layout.offset)])
        .with(field::modifier_fields(layout.cache, &layout.flags))
}
