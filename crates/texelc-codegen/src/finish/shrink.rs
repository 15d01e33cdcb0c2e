//! Picks the shortest encoding of one instruction, now that its registers are known.

use texelc_isa::Opcode::{self, *};
use texelc_isa::{Class, Flags, Form, Generation, Inst, Target};
use texelc_isa::{Operand, OperandFlags, OperandKind, OperandType};

/// Picks the form, and an opcode that needs fewer bytes where there is one.
#[inline]
pub fn shorten(inst: &mut Inst, target: Target) {
    if inst.opcode.is_salu() {
        return use_scalar_immediate(inst, target);
    } else if let Some(opcodes) = multiply_adds(inst.opcode) {
        shorten_multiply_add(inst, opcodes, target);
    }
    choose_form(inst, target);
}

/// A multiply-add's short forms: onto its result, onto a constant, and by a constant.
#[inline]
pub fn multiply_adds(opcode: Opcode) -> Option<[Opcode; 3]> {
    match opcode {
        v_fma_f32 => Some([v_fmac_f32, v_fmaak_f32, v_fmamk_f32]),
        v_mad_f32 => Some([v_mac_f32, v_madak_f32, v_madmk_f32]),
        _ => None,
    }
}

/// Picks the form of a vector ALU instruction, swapping its sources if that helps.
#[inline]
pub fn choose_form(inst: &mut Inst, target: Target) {
    use_literal_for_constant(inst);
    inst.form = match (inst.opcode.class(), inst.form) {
        (Class::Valu, Form::E32 | Form::E64) => {
            if (inst.srcs[0].flags | inst.srcs[1].flags).contains(OperandFlags::HI)
                && inst.opcode.has_form(Form::Sdwa, target)
            {
                return select_words(inst);
            }
            if inst.srcs[1].is_some()
                && !inst.srcs[1].is_vgpr()
                && inst.srcs[0].is_vgpr()
                && inst.opcode.commuted().is_some()
            {
                let mut swapped = *inst;
                if commute(&mut swapped, target) && fits_short_form(&swapped, target) {
                    return *inst = swapped.with_form(Form::E32);
                }
            }
            // Without a long form, a short one is the usual.
            let is_short = fits_short_form(inst, target)
                || inst.opcode.usual_form() == Form::E32
                    && !inst.opcode.has_form(Form::E64, target);
            if is_short { Form::E32 } else { Form::E64 }
        }
        (Class::Valu | Class::Vop3p, Form::Dpp16) => {
            let mut plain = *inst;
            plain.srcs[..2].iter_mut().for_each(|source| source.flags &= OperandFlags::HI);
            let is_short =
                target.generation() < Generation::Gfx11 || fits_short_form(&plain, target);
            if is_short { Form::Dpp16 } else { Form::E64Dpp16 }
        }
        (Class::Interp, _) if !is_plain(inst) => Form::E64,
        (_, form) => form,
    };
}

/// Turns the marks of high halves into SDWA's selects.
#[cold]
fn select_words(inst: &mut Inst) {
    const HIGH_WORD: u8 = 5;
    let [first, second] = [0, 1].map(|index| inst.srcs[index].has(OperandFlags::HI));
    inst.srcs[..2].iter_mut().for_each(|source| source.flags -= OperandFlags::HI);
    inst.form = Form::Sdwa;
    if first {
        inst.mods = inst.mods.with_src0_sel(HIGH_WORD);
    }
    if second {
        inst.mods = inst.mods.with_src1_sel(HIGH_WORD);
    }
}

/// The constant of `v_fmaak_f32` and its like is a literal whatever its value.
#[inline]
fn use_literal_for_constant(inst: &mut Inst) {
    let position = match inst.opcode {
        v_fmamk_f32 | v_madmk_f32 | v_fmamk_f16 | v_madmk_f16 => 1,
        v_fmaak_f32 | v_madak_f32 | v_fmaak_f16 | v_madak_f16 => 2,
        _ => return,
    };
    let ty = inst.opcode.src_types()[position];
    if let Some(bits) = inst.srcs[position].constant_value(ty) {
        let bits = if ty.is_16_bit() { bits as u16 as u32 } else { bits as u32 };
        inst.srcs[position] = Operand::literal(bits);
    }
}

/// Swaps the first two sources, if some opcode then gives the same result.
pub fn commute(inst: &mut Inst, target: Target) -> bool {
    let twin = inst.opcode.commuted().filter(|twin| twin.is_available(target));
    if let Some(twin) = twin {
        inst.opcode = twin;
        inst.srcs.swap(0, 1);
    }
    twin.is_some()
}

/// Whether it has no modifier that only the long form can hold.
#[inline]
fn is_plain(inst: &Inst) -> bool {
    let flags = inst.defs[0].flags | inst.srcs[0].flags | inst.srcs[1].flags | inst.srcs[2].flags;
    flags.is_empty() && inst.mods.omod() == 0 && !inst.mods.has(Flags::CLAMP)
}

#[inline]
fn fits_short_form(inst: &Inst, target: Target) -> bool {
    let opcode = inst.opcode;
    let is_vcc = |operand: Operand| operand == Operand::vcc(target) || operand.is_none();
    let takes_mask = opcode.src_types().get(2) == Some(&OperandType::LaneMask);
    is_plain(inst)
        && (inst.srcs[1].is_vgpr() || inst.srcs[1].is_none())
        && is_vcc(inst.defs[1])
        && (!opcode.is_compare() || is_vcc(inst.defs[0]))
        && (!takes_mask || is_vcc(inst.srcs[2]))
        && opcode.has_form(Form::E32, target)
        && (target.generation() < Generation::Gfx11 || halves_are_in_reach(inst))
}

/// From GFX11 on, the short forms spend a bit of a 16-bit operand's number on the half.
fn halves_are_in_reach(inst: &Inst) -> bool {
    let is_high = |operand: &Operand| operand.is_vgpr() && operand.value >= 128;
    let mut types =
        inst.opcode.def_type().into_iter().chain(inst.opcode.src_types().iter().copied());
    !(is_high(&inst.defs[0]) || inst.srcs[..2].iter().any(is_high))
        || !types.any(OperandType::is_16_bit)
}

fn shorten_multiply_add(
    inst: &mut Inst,
    [accumulate, add_constant, by_constant]: [Opcode; 3],
    target: Target,
) {
    if !is_plain(inst) || !matches!(inst.form, Form::E32 | Form::E64) {
        return;
    }
    let [mut a, mut b, c, ..] = inst.srcs;
    let is_literal = |operand: Operand| operand.kind == OperandKind::Literal;
    if !b.is_vgpr() {
        (a, b) = (b, a);
    }
    let (opcode, sources) = match c {
        _ if b.is_vgpr() && c == inst.defs[0] => (accumulate, [a, b, Operand::NONE]),
        _ if b.is_vgpr() && is_literal(c) => (add_constant, [a, b, c]),
        _ if c.is_vgpr() && is_literal(a) => (by_constant, [b, a, c]),
        _ if c.is_vgpr() && is_literal(b) => (by_constant, [a, b, c]),
        _ => return,
    };
    if opcode.is_available(target) {
        *inst = Inst::new(opcode, &inst.defs, &sources);
    }
}

/// Each compare, with its form that holds a 16-bit constant. The unsigned ones come last.
const COMPARES: [(Opcode, Opcode); 12] = [
    (s_cmp_eq_i32, s_cmpk_eq_i32),
    (s_cmp_lg_i32, s_cmpk_lg_i32),
    (s_cmp_gt_i32, s_cmpk_gt_i32),
    (s_cmp_ge_i32, s_cmpk_ge_i32),
    (s_cmp_lt_i32, s_cmpk_lt_i32),
    (s_cmp_le_i32, s_cmpk_le_i32),
    (s_cmp_eq_u32, s_cmpk_eq_u32),
    (s_cmp_lg_u32, s_cmpk_lg_u32),
    (s_cmp_gt_u32, s_cmpk_gt_u32),
    (s_cmp_ge_u32, s_cmpk_ge_u32),
    (s_cmp_lt_u32, s_cmpk_lt_u32),
    (s_cmp_le_u32, s_cmpk_le_u32),
];

/// Moves a small literal into the instruction word.
fn use_scalar_immediate(inst: &mut Inst, target: Target) {
    let ([def, _], [first, second, ..]) = (inst.defs, inst.srcs);
    let (constant, other) = match (first.kind, second.kind) {
        (_, OperandKind::Literal) => (second.value, first),
        (OperandKind::Literal, _) => (first.value, second),
        _ => return,
    };
    let is_signed = i16::try_from(constant as i32).is_ok();
    let (opcode, source) = match inst.opcode {
        s_mov_b32 if is_signed => (s_movk_i32, Operand::NONE),
        s_add_i32 if is_signed && other == def => (s_addk_i32, Operand::NONE),
        s_mul_i32 if is_signed && other == def => (s_mulk_i32, Operand::NONE),
        opcode if other == first && first.kind == OperandKind::Sgpr => {
            let Some(index) = COMPARES.iter().position(|pair| pair.0 == opcode) else { return };
            if !(if index < 6 { is_signed } else { constant <= 0xffff }) {
                return;
            }
            (COMPARES[index].1, first)
        }
        _ => return,
    };
    if opcode.is_available(target) {
        *inst =
            Inst::new(opcode, &[def], &[source]).with_mods(inst.mods.with_simm16(constant as u16));
    }
}
