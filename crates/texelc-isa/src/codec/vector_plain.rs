//! A short cut for most of what a compiler emits: 32-bit vector arithmetic without modifiers.

use super::Encoded;
use super::registers::{self, FIRST_VGPR, LITERAL};
use super::vector_fields::{long, short};
use crate::table::{Short, short_encoding};
use crate::{Feature, Form, Inst, Modifiers, Operand, OperandKind, Target};

#[inline]
fn is_vgpr(operand: Operand) -> bool {
    operand.value < 256 && operand == Operand::vgpr(operand.value)
}

/// The encoding, if the instruction has plain operands of which at most one is scalar. `None`
/// leaves the instruction, and any error, to the general encoder.
#[inline]
pub(super) fn encode(inst: &Inst, number: u32, target: Target) -> Option<Encoded> {
    let (result, count) = (inst.defs[0], inst.opcode.src_types().len());
    let (srcs, absent) = inst.srcs.split_at(count);
    let is_plain = inst.opcode.shape().is_plain && inst.mods == Modifiers::NONE && is_vgpr(result);
    if !is_plain || inst.defs[1].is_some() || absent.iter().any(|src| src.is_some()) {
        return None;
    }
    let (mut codes, mut literal, mut scalars) = ([0; 3], None, 0);
    for (code, &src) in codes.iter_mut().zip(srcs) {
        if is_vgpr(src) {
            *code = FIRST_VGPR + src.value;
            continue;
        }
        scalars += 1;
        *code = match src.kind {
            _ if scalars > 1 || src.dwords != 1 || !src.flags.is_empty() => return None,
            OperandKind::Sgpr if src.value < target.addressable_sgprs() => src.value,
            OperandKind::Inline => registers::inline_constant(src.value, target)?.value,
            OperandKind::Literal => {
                literal = Some(src.value);
                LITERAL
            }
            _ => return None,
        };
    }
    let (bits, dwords) = match (inst.form, short_encoding(number, target)) {
        (Form::E32, Some(encoding)) => {
            let rest = match encoding {
                Short::Vop1(number) => short::VOP2_OP.put(short::VOP1) | short::VOP1_OP.put(number),
                Short::Vop2(number) if codes[1] >= FIRST_VGPR => {
                    short::VOP2_OP.put(number) | short::SRC1.put(codes[1])
                }
                _ => return None,
            };
            (rest | short::VDST.put(result.value) | short::SRC0.put(codes[0]), 1)
        }
        (Form::E64, _) if inst.opcode.has_form_as(number, Form::E64, target) => {
            (literal.is_none() || target.has(Feature::Vop3Literal)).then_some(())?;
            let fixed = long::prefix(target) | long::opcode(target).put(number);
            (fixed | long::VDST.put(result.value) | long::sources(codes), 2)
        }
        _ => return None,
    };
    Some(Encoded::of(bits, dwords).then(literal))
}
