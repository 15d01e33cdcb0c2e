//! LDS and GDS instructions.

use super::anatomy::Parts;
use super::field::{self, ABSENT, Field, bit, bits};
use super::registers::{self, vector_at, vector_of};
use super::{EncodeError, Encoded, Place, Reader};
use crate::table::{Shape, by_number, traits::*};
use crate::{Class, Feature, Flags, Form, Generation, Inst, Opcode, OperandKind, Target};

const ADDRESS: Field = bits(39, 32);
const DATA: [Field; 2] = [bits(47, 40), bits(55, 48)];
const RESULT: Field = bits(63, 56);
const ACCUMULATES: Field = bit(25);

/// The opcode and the `gds` bit.
fn layout(target: Target) -> (Field, Field) {
    match target.generation() {
        Generation::Gfx8 | Generation::Gfx9 => (bits(24, 17), bit(16)),
        _ => (bits(25, 18), bit(17)),
    }
}

fn offsets(opcode: Opcode) -> [Field; 2] {
    match opcode {
        Opcode::ds_nop => [ABSENT; 2],
        _ if opcode.has_two_offsets() => [bits(7, 0), bits(15, 8)],
        _ => [bits(15, 0), ABSENT],
    }
}

fn gds(shape: &Shape, target: Target) -> [(Flags, Field); 1] {
    let exists = shape.has(GDS_ONLY) || target.has(Feature::Gds) && !shape.has(NO_GDS);
    [(Flags::GDS, if exists { layout(target).1 } else { ABSENT })]
}

/// The wave-sync instructions keep their data where others have the address.
fn first_data(shape: &Shape) -> Field {
    if shape.has(NO_ADDRESS) && shape.has(GDS_ONLY) && shape.result == 0 {
        ADDRESS
    } else {
        DATA[0]
    }
}

pub(super) fn encode(inst: &Inst, number: u32, target: Target) -> Result<Encoded, EncodeError> {
    let (shape, mods) = (inst.opcode.shape(), inst.mods);
    field::no_more_operands(inst, 1, 3)?;
    field::plain_operands(inst)?;
    Place::Modifiers
        .require(mods.has(Flags::GDS) || !shape.has(GDS_ONLY), "the instruction needs `gds`")?;
    let kind = registers::data_kind_of([inst.defs[0], inst.srcs[1]], target);
    let address =
        registers::vector(inst.srcs[0], (!shape.has(NO_ADDRESS)).into(), Place::Src(0), target)?;
    let [offset0, offset1] = offsets(inst.opcode);
    let all = 0xd800_0000
        | layout(target).0.put(number)
        | field::put_flags(mods.flags, &gds(shape, target))?
        | field::put_cache(mods.cache(), &[ABSENT; 5])?
        | offset0.fit_offset(mods.offset(), false)?
        | offset1.fit_offset(mods.offset1().into(), false)?
        | ACCUMULATES.put(kind == OperandKind::Agpr)
        | ADDRESS.put(address)
        | RESULT.put(vector_of(kind, inst.defs[0], shape.result, Place::Def(0), target)?)
        | first_data(shape).put(vector_of(
            kind,
            inst.srcs[1],
            shape.data[0],
            Place::Src(1),
            target,
        )?)
        | DATA[1].put(vector_of(kind, inst.srcs[2], shape.data[1], Place::Src(2), target)?);
    Ok(Encoded::of(all, 2))
}

pub(super) fn decode(reader: &mut Reader) -> Option<Inst> {
    let target = reader.target;
    let mut inst =
        Inst::bare(by_number(Class::Ds, reader.get(layout(target).0), target)?, Form::E32);
    let shape = inst.opcode.shape();
    reader.dwords = 2;
    let kind = registers::data_kind(reader.is_set(ACCUMULATES), target);
    inst.defs[0] = vector_at(kind, reader.get(RESULT), shape.result)?;
    inst.srcs[0] =
        vector_at(OperandKind::Vgpr, reader.get(ADDRESS), (!shape.has(NO_ADDRESS)).into())?;
    inst.srcs[1] = vector_at(kind, reader.get(first_data(shape)), shape.data[0])?;
    inst.srcs[2] = vector_at(kind, reader.get(DATA[1]), shape.data[1])?;
    let [offset0, offset1] = offsets(inst.opcode);
    inst.mods = (inst.mods.with(reader.flags(&gds(shape, target))))
        .with_offset(reader.offset(offset0, false))
        .with_offset1(reader.byte(offset1));
    (inst.mods.has(Flags::GDS) || !shape.has(GDS_ONLY)).then_some(inst)
}

pub(super) fn parts(reader: &Reader) -> Parts {
    let (opcode, gds) = layout(reader.target);
    (reader.parts("DS", Class::Ds, reader.get(opcode), 2))
        .with([("vdst", RESULT), ("addr", ADDRESS), ("data0", DATA[0]), ("data1", DATA[1])])
        .with([("offset", bits(15, 0)), ("gds", gds)])
}
