//! Two vector instructions issued as one: VOPD.

use super::anatomy::Parts;
use super::field::{self, Field, bits};
use super::registers::{self, FIRST_VGPR};
use super::sources::Sources;
use super::{EncodeError, Encoded, Place, Reader};
use crate::table::{by_dual_number, traits::*};
use crate::{Form, Generation, Inst, Opcode, Operand, OperandType, Target};

struct Half {
    opcode: Field,
    src0: Field,
    src1: Field,
}

const HALVES: [Half; 2] = [
    Half { opcode: bits(25, 22), src0: bits(8, 0), src1: bits(16, 9) },
    Half { opcode: bits(21, 17), src0: bits(40, 32), src1: bits(48, 41) },
];
const FIRST_RESULT: Field = bits(63, 56);
/// Without its lowest bit, which is the opposite of the first result's.
const SECOND_RESULT: Field = bits(55, 49);

pub(super) fn encode(inst: &Inst, target: Target) -> Result<Encoded, EncodeError> {
    let second = Opcode::ALL.get(usize::from(inst.mods.dual_opcode()));
    let Some(&second) =
        second.filter(|y| inst.opcode.is_dual_first(target) && y.is_dual_second(target))
    else {
        return Place::Opcode
            .refuse("these two cannot issue together; that also needs GFX11 and wave32");
    };
    let x = registers::vector(inst.defs[0], 1, Place::Def(0), target)?;
    let y = registers::vector(inst.defs[1], 1, Place::Def(1), target)?;
    Place::Def(1)
        .require((x ^ y) & 1 != 0, "one result must be in an even register and one in an odd")?;
    let is_plain = inst.defs.iter().chain(&inst.srcs).all(|operand| operand.flags.is_empty());
    Place::Modifiers
        .require(is_plain && inst.mods.flags.is_empty(), "a pair takes no modifiers")?;

    let mut all = 0xc800_0000 | FIRST_RESULT.put(x) | SECOND_RESULT.put(y >> 1);
    let mut sources = Sources::new(inst.opcode.bus_room(Form::Dual, target).values, target);
    // The vector register that each half reads through each of the three ports.
    let mut ports = [[None; 3]; 2];
    for (half, opcode) in [inst.opcode, second].into_iter().enumerate() {
        let (fields, shape) = (&HALVES[half], opcode.shape());
        let Some(number) = opcode.dual_number() else {
            return Place::Opcode.refuse("the instruction cannot be half of a pair");
        };
        all |= fields.opcode.put(number);
        for (at, port) in ports[half].iter_mut().enumerate() {
            let (src, place) = (inst.srcs[3 * half + at], Place::Src((3 * half + at) as u8));
            match shape.srcs().get(at) {
                None => place.require(src.is_none(), field::SURPLUS)?,
                Some(OperandType::LaneMask) => {
                    place.require(src == Operand::VCC_LO, "in a pair the lane mask is `vcc_lo`")?;
                    sources.scalar(src, 1, place)?;
                }
                Some(_) if shape.is_k(at) => sources.constant(src, place)?,
                Some(_) if at == 0 => all |= fields.src0.put(sources.any(src, 1, place)?),
                Some(_) => all |= fields.src1.put(registers::vector(src, 1, place, target)?),
            }
            *port = src.is_vgpr().then_some((src.value, place));
        }
        if shape.has(TIED) {
            ports[half][2] = Some((inst.defs[half].value, Place::Def(half as u8)));
        }
    }
    // On GFX12 the second of two moves reads through the third port.
    let are_moves = inst.opcode == Opcode::v_mov_b32 && second == Opcode::v_mov_b32;
    if !(are_moves && target.generation() >= Generation::Gfx12) {
        for (port, bank_mask) in [3, 3, 1].into_iter().enumerate() {
            if let (Some((x, _)), Some((y, place))) = (ports[0][port], ports[1][port]) {
                let reason = "the two halves read this source from the same register bank";
                place.require((x ^ y) & bank_mask != 0, reason)?;
            }
        }
    }
    Ok(Encoded::of(all, 2).then(sources.literal))
}

pub(super) fn decode(reader: &mut Reader) -> Option<Inst> {
    let x = reader.get(FIRST_RESULT);
    let results = [x, reader.get(SECOND_RESULT) << 1 | !x & 1];
    reader.dwords = 2;
    let mut half = |half: usize| {
        let fields = &HALVES[half];
        let opcode = by_dual_number(reader.get(fields.opcode))?;
        opcode.is_dual_second(reader.target).then_some(())?;
        let mut inst = Inst::bare(opcode, Form::E32);
        inst.defs[0] = Operand::vgpr(results[half]);
        for (at, &ty) in opcode.src_types().iter().enumerate() {
            inst.srcs[at] = match ty {
                OperandType::LaneMask => Operand::VCC_LO,
                _ if opcode.shape().is_k(at) => reader.literal(2),
                _ if at == 0 => reader.source(reader.get(fields.src0), 1, 2)?,
                _ => reader.source(FIRST_VGPR + reader.get(fields.src1), 1, 2)?,
            };
        }
        Some(inst)
    };
    Some(Inst::dual(&half(0)?, &half(1)?))
}

pub(super) fn parts(reader: &Reader) -> Parts {
    let [x, y] = &HALVES;
    let has_literal = |half: &Half| {
        let takes_constant = |opcode: Opcode| opcode.shape().has(K_SECOND | K_THIRD);
        reader.get(half.src0) == registers::LITERAL
            || by_dual_number(reader.get(half.opcode)).is_some_and(takes_constant)
    };
    let (number, dwords) = (reader.get(x.opcode), 2 + usize::from(HALVES.iter().any(has_literal)));
    let name = if reader.target.is_wave32() { "VOPD" } else { "wave64 VOPD" };
    let opcode = by_dual_number(number).filter(|_| reader.target.is_wave32());
    let fields = vec![
        ("opy", y.opcode),
        ("srcx0", x.src0),
        ("vsrcx1", x.src1),
        ("srcy0", y.src0),
        ("vsrcy1", y.src1),
    ];
    Parts { name, number, opcode, dwords, fields }
}
