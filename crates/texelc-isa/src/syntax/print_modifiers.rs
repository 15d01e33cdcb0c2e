//! Prints what follows an instruction's operands.

use super::slots::{FLAG_NAMES, SELECTS, UNUSED};
use super::text::{push_fields, push_hex, push_labelled, push_signed, push_signed_hex};
use super::{cache, format, swizzle};
use crate::table::traits::*;
use crate::{
    Access, Class, Flags, Form, Generation, Inst, Modifiers, Opcode, OperandFlags, Target,
    lane_pattern,
};

#[inline]
pub(super) fn print(inst: &Inst, target: Target, out: &mut String) {
    match inst.opcode.class() {
        Class::Valu if inst.form == Form::E32 => {}
        Class::Valu | Class::Vop3p => vector(inst, target, out),
        Class::Interp => {
            flags(inst.mods, Flags::HIGH | Flags::CLAMP, out);
            output_scale(inst.mods, out);
            op_sel(inst, target, out);
        }
        Class::Vinterp => {
            flags(inst.mods, Flags::CLAMP, out);
            op_sel(inst, target, out);
            push_labelled(" wait_exp:", inst.mods.wait_exp(), out);
        }
        Class::LdsDirect if target.generation() >= Generation::Gfx12 => {
            push_labelled(" wait_va_vdst:", inst.mods.wait_vdst(), out);
            push_labelled(" wait_vm_vsrc:", inst.mods.wait_vsrc(), out);
        }
        Class::LdsDirect => push_labelled(" wait_vdst:", inst.mods.wait_vdst(), out),
        Class::Export => flags(inst.mods, Flags::all(), out),
        _ => {
            if let Some(access) = inst.opcode.access() {
                memory(inst, access, target, out);
            }
        }
    }
}

/// Prints those of `wanted` that are set.
#[inline]
fn flags(mods: Modifiers, wanted: Flags, out: &mut String) {
    if mods.has(wanted) {
        for (name, _) in FLAG_NAMES.iter().filter(|(_, flag)| mods.has(*flag & wanted)) {
            out.push(' ');
            out.push_str(name);
        }
    }
}

fn list(name: &str, bits: u32, count: usize, width: usize, out: &mut String) {
    out.extend([" ", name, ":["]);
    push_fields(bits, count, width, out);
    out.push(']');
}

fn output_scale(mods: Modifiers, out: &mut String) {
    if mods.omod() != 0 {
        out.push_str([" mul:2", " mul:4", " div:2"][usize::from(mods.omod() - 1) % 3]);
    }
}

fn vector(inst: &Inst, target: Target, out: &mut String) {
    let mods = inst.mods;
    if inst.opcode.class() == Class::Vop3p {
        packed(inst, out);
    } else if matches!(inst.form, Form::E64 | Form::E64Dpp16 | Form::E64Dpp8) {
        op_sel(inst, target, out);
    }
    flags(mods, Flags::CLAMP, out);
    output_scale(mods, out);
    match inst.form {
        Form::Sdwa => sub_dword(inst, out),
        Form::Dpp16 | Form::E64Dpp16 => lanes(mods, target, out),
        Form::Dpp8 | Form::E64Dpp8 => list("dpp8", mods.dpp8(), 8, 3, out),
        _ => {}
    }
    if mods.has(Flags::FI) && inst.form != Form::E64 {
        out.push_str(" fi:1");
    }
}

/// How many entries of `op_sel` stand before the result's.
pub(super) fn op_sel_sources(opcode: Opcode) -> usize {
    let shape = opcode.shape();
    if shape.class == Class::Interp || shape.has(TIED) && !shape.has(OP_SEL) {
        3
    } else {
        shape.srcs().len()
    }
}

fn op_sel(inst: &Inst, target: Target, out: &mut String) {
    let (shape, mods) = (inst.opcode.shape(), inst.mods);
    let (sources, result) =
        (inst.source_mask(OperandFlags::HI), inst.defs[0].has(OperandFlags::HI));
    let (bits, count) = if shape.has(PERMLANE) {
        (u32::from(mods.has(Flags::FI)) | u32::from(mods.has(Flags::BOUND_CTRL)) << 1, 2)
    } else if shape.has(BYTE_SELECT) && mods.byte_sel() != 0 {
        if target.generation() >= Generation::Gfx12 || !shape.has(TIED) {
            return push_labelled(" byte_sel:", mods.byte_sel(), out);
        }
        (u32::from(mods.byte_sel()) << 2, 4)
    } else if (sources != 0 || result) && !shape.has(SELECT) {
        // An accumulator is listed as a third source.
        let count = op_sel_sources(inst.opcode);
        let accumulator = u32::from(result && shape.has(TIED) && !shape.has(OP_SEL)) << 2;
        let omits_result =
            inst.opcode.is_compare() && (inst.defs[0].is_none() || inst.form != Form::E64);
        (sources | accumulator | u32::from(result) << count, count + usize::from(!omits_result))
    } else {
        return;
    };
    if bits != 0 {
        list("op_sel", bits, count, 1, out);
    }
}

fn packed(inst: &Inst, out: &mut String) {
    let (is_mix, count) = (inst.opcode.shape().has(MIX), inst.opcode.src_types().len());
    let all = (1 << count) - 1;
    let lists = [
        ("op_sel", inst.source_mask(OperandFlags::HI), 0),
        ("op_sel_hi", u32::from(inst.mods.op_sel_hi()) & all, if is_mix { 0 } else { all }),
        ("neg_lo", if is_mix { 0 } else { inst.source_mask(OperandFlags::NEG) }, 0),
        ("neg_hi", inst.source_mask(OperandFlags::NEG_HI), 0),
    ];
    for (name, bits, _) in lists.into_iter().filter(|(_, bits, default)| bits != default) {
        list(name, bits, count, 1, out);
    }
}

fn sub_dword(inst: &Inst, out: &mut String) {
    let (mods, sources) = (inst.mods, inst.opcode.src_types().len());
    let is_whole = inst.opcode.widens_fp8() && (mods.dst_sel(), mods.dst_unused()) == (6, 0);
    let has_result = sources > 0 && !inst.opcode.is_compare() && !is_whole;
    let fields = [
        (has_result, " dst_sel:", &SELECTS[..], mods.dst_sel()),
        (has_result, " dst_unused:", &UNUSED, mods.dst_unused()),
        (sources > 0, " src0_sel:", &SELECTS, mods.src0_sel()),
        (sources > 1, " src1_sel:", &SELECTS, mods.src1_sel()),
    ];
    for (_, field, names, value) in fields.into_iter().filter(|(is_present, ..)| *is_present) {
        out.extend([field, names.get(usize::from(value)).unwrap_or(&"off")]);
    }
}

fn lanes(mods: Modifiers, target: Target, out: &mut String) {
    match lane_pattern::describe(mods.dpp_ctrl(), target) {
        None => list("quad_perm", mods.dpp_ctrl().into(), 4, 2, out),
        Some((name, argument)) => {
            out.extend([" ", name]);
            if let Some(argument) = argument {
                push_labelled(":", argument, out);
            }
        }
    }
    out.push_str(" row_mask:");
    push_hex(mods.row_mask().into(), out);
    out.push_str(" bank_mask:");
    push_hex(mods.bank_mask().into(), out);
    if mods.has(Flags::BOUND_CTRL) {
        out.push_str(" bound_ctrl:1");
    }
}

fn memory(inst: &Inst, access: Access, target: Target, out: &mut String) {
    const ADDRESSING: Flags = Flags::IDXEN.union(Flags::OFFEN).union(Flags::ADDR64);
    let (shape, mods, offset) = (inst.opcode.shape(), inst.mods, inst.mods.offset());
    if shape.class == Class::TypedBuffer {
        format::print(mods.format(), target, out);
    }
    flags(mods, ADDRESSING, out);
    if shape.class == Class::Smem {
        let is_written =
            offset != 0 || mods.has(Flags::ZERO_OFFSET) || target.generation() >= Generation::Gfx12;
        if is_written && inst.srcs[1].is_some() && !shape.has(PREFETCH) {
            out.push_str(" offset:");
            push_signed_hex(offset, out);
        }
    } else if offset != 0 {
        out.push_str(if shape.has(TWO_OFFSETS) { " offset0:" } else { " offset:" });
        match inst.opcode {
            Opcode::ds_swizzle_b32 => swizzle::print(offset as u32, target, out),
            _ => push_signed(offset, out),
        }
    }
    if shape.has(TWO_OFFSETS) && mods.offset1() != 0 {
        push_labelled(" offset1:", mods.offset1(), out);
    }
    let early = if inst.opcode == Opcode::buffer_store_lds_dword {
        Flags::LDS
    } else {
        Flags::SCALE_OFFSET
    };
    flags(mods, early, out);
    cache::print(mods.cache(), access, shape.class == Class::Smem, target, out);
    flags(mods, !(ADDRESSING | early), out);
}
