//! Prints an instruction's mnemonic and operands.

use super::slots::{self, Slot, Slots};
use super::text::{push_decimal, push_hex, push_labelled, push_signed, push_signed_hex};
use super::{immediate, operand, print_modifiers, register};
use crate::table::{Imm, traits::*};
use crate::{
    Class, Feature, Flags, Form, Generation, Inst, Opcode, Operand, OperandFlags, OperandType,
    Place, Target,
};

/// Appends the text of `inst` to `out`, as LLVM's disassembler writes it, without indentation or
/// a newline. Where LLVM's text would assemble to other bytes, such as for a literal that has the
/// value of an inline constant, it writes text that assembles to the same.
pub fn print(inst: &Inst, target: Target, out: &mut String) {
    if inst.opcode == Opcode::image {
        return crate::image::print(inst, target, out);
    }
    if let Some([x, y]) = inst.halves() {
        print_half(&x, target, out);
        out.push_str(" :: ");
        return print_half(&y, target, out);
    }
    out.push_str(inst.opcode.mnemonic(target));
    if inst.opcode.is_valu() {
        out.push_str(suffix(inst, target));
    } else if inst.opcode == Opcode::exp {
        print_export_target(inst.mods.export_target(), out);
    }
    let names_halves = names_halves(inst, target);
    let slots = Slots::of(inst.opcode, inst.defs[0].is_some(), target);
    for (at, &slot) in slots.as_slice().iter().enumerate() {
        if slot == Slot::Immediate
            && inst.opcode.shape().imm == Imm::Optional
            && inst.mods.simm16() == 0
        {
            break;
        }
        if at > 0 {
            out.push(',');
        }
        out.push(' ');
        print_slot(inst, slot, names_halves, target, out);
    }
    print_modifiers::print(inst, target, out);
}

fn print_half(inst: &Inst, target: Target, out: &mut String) {
    out.push_str("v_dual_");
    out.push_str(slots::dual_name(inst.opcode, target));
    out.push(' ');
    register::print(inst.defs[0], out);
    for (at, _) in
        (0..).zip(inst.opcode.src_types()).filter(|(_, ty)| **ty != OperandType::LaneMask)
    {
        out.push_str(", ");
        print_slot(inst, Slot::Src(at), false, target, out);
    }
}

/// What tells the form from the instruction's others.
#[inline]
fn suffix(inst: &Inst, target: Target) -> &'static str {
    let (opcode, generation) = (inst.opcode, target.generation());
    let has_operands = opcode.def_type().is_some();
    match inst.form {
        _ if opcode.shape().has(SCALAR_REST) => "",
        Form::E32 if has_operands && opcode.has_form(Form::E64, target) => "_e32",
        Form::E64 if opcode.has_form(Form::E32, target) => "_e64",
        Form::Sdwa if !opcode.is_compare() || generation > Generation::Gfx8 => "_sdwa",
        Form::Dpp16 | Form::Dpp8 if has_operands && !opcode.is_compare() => "_dpp",
        Form::E64Dpp16 | Form::E64Dpp8 => "_e64_dpp",
        _ => "",
    }
}

/// Whether 16-bit registers carry `.l` or `.h`: where that is the GPU's syntax, and where nothing
/// else can say that a high half is meant.
#[inline]
fn names_halves(inst: &Inst, target: Target) -> bool {
    let uses_high =
        || inst.defs[0].has(OperandFlags::HI) || inst.source_mask(OperandFlags::HI) != 0;
    let is_short = matches!(inst.form, Form::E32 | Form::Dpp16 | Form::Dpp8);
    target.has(Feature::RealTrue16)
        || target.has(Feature::True16)
            && uses_high()
            && (is_short || !inst.opcode.takes_op_sel(target))
}

fn print_export_target(destination: u8, out: &mut String) {
    let range = slots::EXPORT_TARGETS.iter().rfind(|(_, first, _)| *first <= destination);
    if let Some(&(name, first, count)) = range {
        out.extend([" ", name]);
        if count > 0 || destination > first {
            push_decimal((destination - first).into(), out);
        }
    }
}

#[inline]
fn print_slot(inst: &Inst, slot: Slot, names_halves: bool, target: Target, out: &mut String) {
    let (shape, mods) = (inst.opcode.shape(), inst.mods);
    let (mut operand, place) = match slot {
        Slot::Def(at) => (inst.defs[usize::from(at)], Place::Def(at)),
        Slot::Src(at) => (inst.srcs[usize::from(at)], Place::Src(at)),
        Slot::Immediate => return immediate::print(shape.imm, mods.simm16(), target, out),
        Slot::Attribute => {
            push_labelled("attr", mods.attr(), out);
            return out.extend([".", slots::CHANNELS[usize::from(mods.attr_chan() & 3)]]);
        }
        Slot::Parameter => {
            return out.push_str(
                slots::PARAMETERS.get(usize::from(mods.interp_param())).unwrap_or(&"off"),
            );
        }
        Slot::RegisterOrOffset if inst.srcs[1].is_some() => {
            return register::print(inst.srcs[1], out);
        }
        Slot::RegisterOrOffset if target.generation() < Generation::Gfx8 => {
            return push_hex(mods.offset() as u32 / 4, out);
        }
        Slot::RegisterOrOffset | Slot::Offset => return push_signed_hex(mods.offset(), out),
        Slot::Count if mods.scalar_count() > 64 => {
            return push_hex(mods.scalar_count().into(), out);
        }
        Slot::Count => return push_decimal(mods.scalar_count().into(), out),
    };
    match (shape.class, place) {
        (Class::Vop3p, _) if !shape.has(MIX) => operand = operand.plain(),
        (Class::Export, Place::Src(at)) if mods.has(Flags::COMPR) => {
            operand = inst.srcs[usize::from(at / 2)]
        }
        (Class::Smem, Place::Src(1)) if operand.is_none() => operand = Operand::NULL,
        (Class::Sopk, Place::Src(0)) if shape.has(K_FIRST) => {
            return match operand.value as i32 {
                small @ -16..=64 => push_signed(small, out),
                _ => push_hex(operand.value, out),
            };
        }
        _ => {}
    }
    operand::print(operand, slots::style(shape, place, names_halves), target, out);
}
