//! A short cut for most of what a compiler emits: 32-bit vector arithmetic without output
//! modifiers.

use super::Encoded;
use super::registers::{self, FIRST_VGPR, LITERAL};
use super::vector_fields::{long, short};
use crate::table::{Short, short_encoding};
use crate::{Form, Inst, Modifiers, Operand, OperandFlags, OperandKind, Target};

/// Without branches, which cost more here than the tests that they would spare.
#[inline(always)]
fn is_vgpr(operand: Operand) -> bool {
    operand.is_vgpr() & (operand.dwords == 1) & operand.flags.is_empty() & (operand.value < 256)
}

/// The code of a scalar register or a constant. `None` leaves it to the general encoder.
#[inline(always)]
fn scalar_code(src: Operand, target: Target) -> Option<u32> {
    match src.kind {
        _ if src.dwords != 1 || !src.flags.is_empty() => None,
        OperandKind::Sgpr => (src.value < target.addressable_sgprs()).then_some(src.value),
        OperandKind::Inline => Some(registers::inline_constant(src.value, target)?.value),
        OperandKind::Literal => Some(LITERAL),
        _ => None,
    }
}

#[inline(always)]
fn are_absent(operands: &[Operand]) -> bool {
    operands.iter().fold(true, |all, operand| all & operand.is_none())
}

/// The encoding, if the instruction has plain operands that plainly fit the scalar bus. `None`
/// leaves the instruction, and any error, to the general encoder.
#[inline(always)]
pub(super) fn encode(inst: &Inst, target: Target) -> Option<Encoded> {
    let is_plain = inst.opcode.shape().is_plain
        && (inst.mods == Modifiers::NONE)
            & is_vgpr(inst.defs[0])
            & inst.defs[1].is_none()
            & are_absent(&inst.srcs[3..]);
    match inst.form {
        Form::E32 if is_plain => encode_short(inst, target),
        Form::E64 if is_plain => encode_long(inst, target),
        _ => None,
    }
}

#[inline(always)]
fn encode_short(inst: &Inst, target: Target) -> Option<Encoded> {
    let [first, second, third, ..] = inst.srcs;
    let rest = match (short_encoding(inst.opcode.number(target)?, target)?, inst.opcode.src_types())
    {
        (Short::Vop2(number), [_, _]) if is_vgpr(second) & third.is_none() => {
            short::VOP2_OP.put(number) | short::SRC1.put(second.value)
        }
        (Short::Vop1(number), [_]) if are_absent(&[second, third]) => {
            short::VOP2_OP.put(short::VOP1) | short::VOP1_OP.put(number)
        }
        _ => return None,
    };
    let code = if is_vgpr(first) { FIRST_VGPR + first.value } else { scalar_code(first, target)? };
    let word = (rest | short::VDST.put(inst.defs[0].value) | short::SRC0.put(code)) as u32;
    let literal = if code == LITERAL { first.value } else { 0 };
    Some(Encoded { words: [word, literal, 0, 0, 0], len: 1 + u8::from(code == LITERAL) })
}

#[inline(always)]
fn encode_long(inst: &Inst, target: Target) -> Option<Encoded> {
    let number = inst.opcode.number(target)?;
    let (srcs, absent) = inst.srcs[..3].split_at(inst.opcode.src_types().len());
    (are_absent(absent) && inst.opcode.has_form_as(number, Form::E64, target)).then_some(())?;
    let (mut codes, mut literal, mut on_bus, mut signs) = ([0; 3], None, 0, 0);
    for (at, (code, &src)) in codes.iter_mut().zip(srcs).enumerate() {
        if !src.flags.is_empty() {
            let fits = (OperandFlags::NEG | OperandFlags::ABS).contains(src.flags);
            (fits && inst.opcode.takes_float_modifiers(at)).then_some(())?;
            signs |= long::NEG.put(u32::from(src.has(OperandFlags::NEG)) << at)
                | long::ABS.put(u32::from(src.has(OperandFlags::ABS)) << at);
        }
        if is_vgpr(src.plain()) {
            *code = FIRST_VGPR + src.value;
            continue;
        }
        *code = scalar_code(src.plain(), target)?;
        on_bus += u32::from(src.kind == OperandKind::Sgpr);
        if *code == LITERAL && literal.replace(src.value).is_some() {
            return None;
        }
    }
    inst.opcode.bus_room(Form::E64, target).holds(on_bus, literal.is_some().into()).then_some(())?;
    let fixed = long::prefix(target) | long::opcode(target).put(number);
    let bits = fixed | long::VDST.put(inst.defs[0].value) | long::sources(codes) | signs;
    Some(Encoded::of(
        bits | u128::from(literal.unwrap_or(0)) << 64,
        2 + u8::from(literal.is_some()),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Gpu, Opcode};

    #[test]
    fn the_short_cut_encodes_as_the_general_encoder_does() {
        let (mut random, mut taken) = (fastrand::Rng::with_seed(3), 0);
        let plain = Opcode::ALL.iter().filter(|opcode| opcode.shape().is_plain);
        for (target, &opcode) in Gpu::all()
            .map(Target::new)
            .flat_map(|target| plain.clone().map(move |opcode| (target, opcode)))
        {
            for form in [Form::E32, Form::E64].repeat(6) {
                let mut inst =
                    Inst::new(opcode, &[Operand::vgpr(random.u32(..260))], &[]).with_form(form);
                for src in
                    &mut inst.srcs[..opcode.src_types().len() + usize::from(random.u8(..16) == 0)]
                {
                    let operand = match random.u8(..6) {
                        0 => Operand::sgpr(random.u32(..110)),
                        1 => Operand::int(random.i32(-20..70)),
                        _ => Operand::vgpr(random.u32(..260)),
                    };
                    *src = operand
                        .with(OperandFlags::from_bits_retain(random.u8(..32).saturating_sub(24)));
                }
                if let Some(words) = encode(&inst, target) {
                    assert_eq!(super::super::encode_any(&inst, target), Ok(words), "{inst:?}");
                    taken += 1;
                }
            }
        }
        assert!(taken > 10_000, "{taken}");
    }
}
