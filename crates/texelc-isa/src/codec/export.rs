//! Exports.

use super::anatomy::Parts;
use super::field::{self, Field, bit, bits};
use super::{EncodeError, Encoded, Place, Reader, registers};
use crate::{Flags, Form, Generation, Inst, Opcode, Operand, Target};

const ENABLE: Field = bits(3, 0);
const TARGET: Field = bits(9, 4);
const SOURCES: [Field; 4] = [bits(39, 32), bits(47, 40), bits(55, 48), bits(63, 56)];

fn flags(target: Target) -> &'static [(Flags, Field)] {
    const OLD: &[(Flags, Field)] =
        &[(Flags::COMPR, bit(10)), (Flags::DONE, bit(11)), (Flags::VM, bit(12))];
    const NEW: &[(Flags, Field)] = &[(Flags::DONE, bit(11)), (Flags::ROW_EN, bit(13))];
    if target.generation() >= Generation::Gfx11 { NEW } else { OLD }
}

fn has_destination(destination: u8, target: Target) -> bool {
    let generation = target.generation();
    match destination {
        0..=8 | 12..=15 => true,
        16 | 20 => generation >= Generation::Gfx10,
        21 | 22 => generation >= Generation::Gfx11,
        9 | 32..=63 => generation < Generation::Gfx11,
        _ => false,
    }
}

/// How many sources there are, and the bits of the channel mask that the first one sets.
fn channels(inst: &Inst) -> (usize, u32) {
    if inst.mods.has(Flags::COMPR) { (2, 0b11) } else { (4, 0b1) }
}

pub(super) fn encode(inst: &Inst, target: Target) -> Result<Encoded, EncodeError> {
    let (count, mask) = channels(inst);
    field::no_more_operands(inst, 0, count)?;
    field::plain_operands(inst)?;
    let destination = inst.mods.export_target();
    Place::Modifiers
        .require(has_destination(destination, target), "this GPU lacks the export target")?;
    let is_moved = matches!(target.generation(), Generation::Gfx8 | Generation::Gfx9);
    let mut all = if is_moved { 0xc400_0000 } else { 0xf800_0000 }
        | TARGET.put(destination)
        | field::put_flags(inst.mods.flags, flags(target))?;
    for at in (0..count).filter(|&at| inst.srcs[at].is_some()) {
        all |= ENABLE.put(mask << (at * 4 / count) & !u32::from(inst.mods.export_gaps()))
            | SOURCES[at].put(registers::vector(inst.srcs[at], 1, Place::Src(at as u8), target)?);
    }
    Ok(Encoded::of(all, 2))
}

pub(super) fn decode(reader: &mut Reader) -> Option<Inst> {
    let (target, destination) = (reader.target, reader.byte(TARGET));
    let mut inst = Inst::bare(Opcode::exp, Form::E32);
    reader.dwords = 2;
    inst.mods = inst.mods.with(reader.flags(flags(target))).with_export_target(destination);
    let (count, mask) = channels(&inst);
    for at in (0..count).filter(|at| reader.get(ENABLE) & mask << (at * 4 / count) != 0) {
        inst.srcs[at] = Operand::vgpr(reader.get(SOURCES[at]));
    }
    (Opcode::exp.is_available(target) && has_destination(destination, target)).then_some(inst)
}

pub(super) fn parts(reader: &Reader) -> Parts {
    let opcode = Some(Opcode::exp).filter(|opcode| opcode.is_available(reader.target));
    Parts {
        name: "EXP",
        number: 0,
        opcode,
        dwords: 2,
        fields: vec![("target", TARGET), ("en", ENABLE)],
    }
    .with(["vsrc0", "vsrc1", "vsrc2", "vsrc3"].into_iter().zip(SOURCES))
    .with(field::modifier_fields([field::ABSENT; 5], flags(reader.target)))
}
