//! Decodes the vector ALU: VOP1, VOP2, VOPC, VOP3 and VOP3P, with SDWA and DPP.

use super::registers::{self, FIRST_VGPR, LITERAL};
use super::vector_fields::{dpp, long, sdwa, short};
use super::{Place, Reader, interp};
use crate::table::{VOP2_BASE, by_number, traits::*, vop1_base};
use crate::{
    Class, Feature, Flags, Form, Inst, Opcode, Operand, OperandFlags, OperandKind, OperandType,
    Target, lane_pattern,
};

/// The first result, from its code.
#[inline]
fn result(inst: &Inst, code: u32, target: Target) -> Option<Operand> {
    let shape = inst.opcode.shape();
    match shape.def {
        None => Some(Operand::NONE),
        Some(_) if inst.opcode.writes_only_exec(target) => Some(Operand::NONE),
        Some(ty) if ty == OperandType::LaneMask || shape.has(SCALAR_RESULT) => {
            registers::scalar_at(code, ty.dwords(target), target)
        }
        Some(ty) => {
            let dwords = inst.opcode.operand_dwords(Place::Def(0), ty, target);
            registers::vector_at(shape.register_file(ACC_RESULT), code, dwords)
        }
    }
}

fn flag_if(flag: OperandFlags, is_set: bool) -> OperandFlags {
    if is_set { flag } else { OperandFlags::empty() }
}

#[inline]
pub(super) fn short(reader: &mut Reader) -> Option<Inst> {
    let target = reader.target;
    let number = match reader.get(short::VOP2_OP) {
        short::VOP1 => {
            vop1_base(target) + Some(reader.get(short::VOP1_OP)).filter(|&op| op < 0x80)?
        }
        short::VOPC => reader.get(short::VOPC_OP),
        number => VOP2_BASE + number,
    };
    let mut codes = [reader.get(short::SRC0), FIRST_VGPR + reader.get(short::SRC1)];
    let form = match codes[0] {
        sdwa::MARK => Form::Sdwa,
        dpp::MARK16 => Form::Dpp16,
        dpp::MARK8 | dpp::MARK8_FI => Form::Dpp8,
        _ => Form::E32,
    };
    let mut inst = Inst::bare(by_number(Class::Valu, number, target)?, form);
    let shape = inst.opcode.shape();
    if inst.opcode == Opcode::v_illegal {
        return (reader.bits as u32 == 0).then_some(inst);
    }
    if form != Form::E32 {
        inst.opcode.has_form_as(number, form, target).then_some(())?;
        reader.dwords = 2;
        codes[0] = FIRST_VGPR + reader.get(sdwa::SRC0);
    }
    for (at, code) in codes.iter_mut().enumerate().take(2) {
        let is_scalar = form == Form::Sdwa && reader.is_set(sdwa::IS_SCALAR[at]);
        if is_scalar && target.has(Feature::SdwaScalar) || at == 1 && shape.has(SCALAR_REST) {
            *code = Some(*code - FIRST_VGPR).filter(|&code| code != LITERAL)?;
        }
    }

    let vcc = Operand::vcc(target);
    inst.defs[0] = match inst.opcode.is_compare() {
        true if inst.opcode.writes_only_exec(target) => Operand::NONE,
        true => vcc,
        false => result(&inst, reader.get(short::VDST), target)?,
    };
    if shape.has(CARRY_OUT) {
        inst.defs[1] = vcc;
    }
    for (at, &ty) in shape.srcs().iter().enumerate() {
        inst.srcs[at] = match ty {
            OperandType::LaneMask => vcc,
            _ if shape.is_k(at) => reader.literal(1),
            _ => reader.source(codes[at.min(1)], ty.dwords(target), 1)?,
        };
    }
    if shape.has(ACC_SOURCE) && inst.srcs[0].is_vgpr() {
        inst.srcs[0].kind = OperandKind::Agpr;
    }
    if target.has(Feature::True16) {
        split_halves(&mut inst);
    }
    match form {
        Form::E32 => {}
        Form::Sdwa => sub_dword(reader, &mut inst)?,
        _ => lanes(reader, &mut inst, reader.get(short::SRC0), 1)?,
    }
    Some(inst)
}

/// Reads the top bit of each 16-bit operand's register number as its half.
#[inline]
fn split_halves(inst: &mut Inst) {
    let shape = inst.opcode.shape();
    let split = |operand: &mut Operand, place| {
        if operand.value & short::HIGH_HALF != 0 && operand.is_vgpr() && shape.is_half(place) {
            *operand = Operand::vgpr(operand.value - short::HIGH_HALF).with(OperandFlags::HI);
        }
    };
    split(&mut inst.defs[0], Place::Def(0));
    for at in 0..3 {
        split(&mut inst.srcs[at], Place::Src(at as u8));
    }
}

fn sub_dword(reader: &Reader, inst: &mut Inst) -> Option<()> {
    let (target, shape) = (reader.target, inst.opcode.shape());
    let is_free = target.has(Feature::SdwaScalar);
    let mut selects = [6; 2];
    for (at, select) in selects.iter_mut().enumerate().take(shape.srcs().len()) {
        *select = reader.byte(sdwa::SEL[at]);
        let is_float = inst.opcode.takes_float_modifiers(at);
        let extends = !is_float || shape.has(SELECT);
        inst.srcs[at].flags = flag_if(OperandFlags::SEXT, extends && reader.is_set(sdwa::SEXT[at]))
            | flag_if(OperandFlags::NEG, is_float && reader.is_set(sdwa::NEG[at]))
            | flag_if(OperandFlags::ABS, is_float && reader.is_set(sdwa::ABS[at]));
    }
    let mut mods = inst.mods.with_src0_sel(selects[0]).with_src1_sel(selects[1]);
    let is_compare = inst.opcode.is_compare();
    if is_compare && is_free {
        if reader.is_set(sdwa::HAS_SDST) {
            inst.defs[0] = result(inst, reader.get(sdwa::SDST), target)?;
        }
    } else if let Some(ty) = shape.def {
        mods = mods.with(reader.flags(&[(Flags::CLAMP, sdwa::CLAMP)]));
        if !is_compare {
            mods = mods.with_dst_sel(reader.byte(sdwa::DST_SEL));
            mods = mods.with_dst_unused(reader.byte(sdwa::DST_UNUSED));
        }
        if is_free && ty.is_float() {
            mods = mods.with_omod(reader.byte(sdwa::OMOD));
        }
    }
    inst.mods = mods;
    (!selects.contains(&7) && mods.dst_sel() < 7 && mods.dst_unused() < 3).then_some(())
}

/// Reads the DPP dword that follows an instruction of `length` dwords.
fn lanes(reader: &Reader, inst: &mut Inst, mark: u32, length: u32) -> Option<()> {
    let word = Reader { bits: reader.bits >> (32 * length), ..*reader };
    if mark != dpp::MARK16 {
        inst.mods = inst.mods.with_dpp8(word.get(dpp::LANES));
        inst.mods.flags.set(Flags::FI, mark == dpp::MARK8_FI);
        return Some(());
    }
    inst.mods = (inst.mods.with(word.flags(&dpp::flags(word.target))))
        .with_dpp_ctrl(word.get(dpp::CONTROL) as u16)
        .with_row_mask(word.byte(dpp::ROW_MASK))
        .with_bank_mask(word.byte(dpp::BANK_MASK));
    for at in (0..2).filter(|&at| length == 1 && inst.opcode.takes_float_modifiers(at)) {
        inst.srcs[at].flags |= flag_if(OperandFlags::NEG, word.is_set(dpp::NEG[at]))
            | flag_if(OperandFlags::ABS, word.is_set(dpp::ABS[at]));
    }
    lane_pattern::exists(inst.mods.dpp_ctrl(), false, word.target).then_some(())
}

/// The operands of VOP3 or VOP3P, with any DPP dword.
#[inline]
fn long_operands(reader: &mut Reader, inst: &mut Inst, number: u32) -> Option<()> {
    let (target, shape) = (reader.target, inst.opcode.shape());
    let mark = reader.get(long::SRCS[0]);
    inst.form = match mark {
        dpp::MARK16 => Form::E64Dpp16,
        dpp::MARK8 | dpp::MARK8_FI => Form::E64Dpp8,
        _ => Form::E64,
    };
    inst.opcode.has_form_as(number, inst.form, target).then_some(())?;
    inst.defs[0] = result(inst, reader.get(long::VDST), target)?;
    let has_literal = inst.form == Form::E64 && target.has(Feature::Vop3Literal);
    for (at, ty) in shape.srcs().iter().enumerate() {
        let code = match reader.get(long::SRCS[at]) {
            _ if at == 0 && inst.form != Form::E64 => FIRST_VGPR + (reader.bits >> 64) as u8 as u32,
            LITERAL if !has_literal => return None,
            code => code,
        };
        let dwords = inst.opcode.operand_dwords(Place::Src(at as u8), *ty, target);
        inst.srcs[at] = reader.source(code, dwords, 2)?;
    }
    if inst.opcode.takes_clamp(target) {
        let clamp = long::clamp(shape.has(CARRY_OUT), target);
        inst.mods.flags = reader.flags(&[(Flags::CLAMP, clamp)]);
    }
    if inst.form != Form::E64 {
        reader.dwords = 3;
        lanes(reader, inst, mark, 2)?;
    }
    Some(())
}

#[inline]
pub(super) fn long(reader: &mut Reader) -> Option<Inst> {
    let target = reader.target;
    let number = reader.get(long::opcode(target));
    let mut inst = Inst::bare(by_number(Class::Valu, number, target)?, Form::E64);
    let shape = inst.opcode.shape();
    reader.dwords = 2;
    if shape.class == Class::Interp {
        return interp::decode_long(reader, inst);
    }
    long_operands(reader, &mut inst, number)?;
    if shape.has(OMOD) {
        inst.mods = inst.mods.with_omod(reader.byte(long::OMOD));
    }
    if reader.is_set(long::NEG) {
        inst.set_source_mask(OperandFlags::NEG, reader.get(long::NEG) & float_sources(&inst));
    }
    if shape.has(CARRY_OUT) {
        let dwords = OperandType::LaneMask.dwords(target);
        inst.defs[1] = registers::scalar_at(reader.get(long::SDST), dwords, target)?;
    } else if reader.is_set(long::SDST) {
        inst.set_source_mask(OperandFlags::ABS, reader.get(long::ABS) & float_sources(&inst));
        op_sel(reader, &mut inst);
    }
    Some(inst)
}

fn float_sources(inst: &Inst) -> u32 {
    (0..3).map(|at| u32::from(inst.opcode.takes_float_modifiers(at)) << at).sum()
}

/// Reads the `op_sel` field of VOP3 and VINTERP.
pub(super) fn op_sel(reader: &Reader, inst: &mut Inst) {
    let (shape, bits) = (inst.opcode.shape(), reader.get(long::OP_SEL));
    if shape.has(PERMLANE) {
        inst.mods.flags.set(Flags::FI, bits & 1 != 0);
        inst.mods.flags.set(Flags::BOUND_CTRL, bits & 2 != 0);
    } else if shape.has(BYTE_SELECT) {
        let byte = if shape.has(TIED) { bits >> 2 } else { bits >> 1 & 1 | (bits & 1) << 1 };
        inst.mods = inst.mods.with_byte_sel(byte as u8);
    } else {
        let halves = bits & inst.opcode.selectable_halves(reader.target);
        inst.set_source_mask(OperandFlags::HI, halves);
        inst.defs[0].flags.set(OperandFlags::HI, halves & long::RESULT_HIGH != 0);
    }
}

pub(super) fn packed(reader: &mut Reader) -> Option<Inst> {
    let number = reader.get(long::PACKED_OP);
    let mut inst = Inst::bare(by_number(Class::Vop3p, number, reader.target)?, Form::E64);
    let shape = inst.opcode.shape();
    reader.dwords = 2;
    long_operands(reader, &mut inst, number)?;
    if shape.has(ACC_SOURCE) && inst.srcs[0].is_vgpr() {
        inst.srcs[0].kind = OperandKind::Agpr;
    }
    let high = if shape.has(MIX) { OperandFlags::ABS } else { OperandFlags::NEG_HI };
    inst.set_source_mask(OperandFlags::NEG, reader.get(long::NEG));
    inst.set_source_mask(high, reader.get(long::ABS));
    inst.set_source_mask(OperandFlags::HI, reader.get(long::OP_SEL));
    let op_sel_hi = reader.byte(long::OP_SEL_HI[0]) | reader.byte(long::OP_SEL_HI[1]) << 2;
    inst.mods = inst.mods.with_op_sel_hi((op_sel_hi | 7 << shape.srcs().len()) & 7);
    Some(inst)
}
