//! Encodes the vector ALU: VOP1, VOP2, VOPC, VOP3 and VOP3P, with SDWA and DPP.

use super::field::{self, NO_SUCH_MODIFIER};
use super::registers::{self, EXEC_LO, FIRST_VGPR};
use super::sources::Sources;
use super::vector_fields::{dpp, long, sdwa, short};
use super::{EncodeError, Encoded, Place};
use crate::table::{Shape, Short, short_encoding, traits::*};
use crate::{
    Class, Feature, Flags, Form, Generation, Inst, Opcode, Operand, OperandFlags, OperandKind,
    OperandType, Special, Target, lane_pattern,
};

type Result<T> = std::result::Result<T, EncodeError>;

const NO_SUCH_OPERAND_MODIFIER: &str = "this operand does not take the modifier in this form";
const MUST_BE_VECTOR: &str = "in this form the operand must be a vector register";
const MUST_BE_VCC: &str =
    "in this form the lane mask must be `vcc`, or `vcc_lo` in wave32; the `_e64` form takes any";

/// An instruction whose operands have their codes, and are valid in at least one form.
struct Checked<'a> {
    inst: &'a Inst,
    shape: &'static Shape,
    target: Target,
    /// The first result's code, and the carry's.
    defs: [u32; 2],
    srcs: [u32; 3],
    literal: Option<u32>,
}

#[inline(never)]
pub(super) fn encode(inst: &Inst, number: u32, target: Target) -> Result<Encoded> {
    let (opcode, short) = (inst.opcode, short_encoding(number, target));
    let form = match opcode {
        Opcode::v_readlane_b32 | Opcode::v_writelane_b32 if short.is_none() => Form::E64,
        Opcode::v_readlane_b32 | Opcode::v_writelane_b32 | Opcode::v_readfirstlane_b32 => Form::E32,
        _ => inst.form,
    };
    let reason = "the instruction does not have this form on this GPU";
    Place::Opcode.require(opcode.has_form_as(number, form, target), reason)?;
    let checked = Checked::new(inst, target)?;
    match (form, short) {
        (Form::E32, Some(short)) => checked.plain(short),
        (Form::Sdwa, Some(short)) => checked.sdwa(short),
        (Form::Dpp16 | Form::Dpp8, Some(short)) => checked.short_dpp(short),
        _ => checked.long(number, form),
    }
}

impl<'a> Checked<'a> {
    #[inline]
    fn new(inst: &'a Inst, target: Target) -> Result<Self> {
        let shape = inst.opcode.shape();
        let def_count = shape.def.iter().len() + usize::from(shape.has(CARRY_OUT));
        field::no_more_operands(inst, def_count, shape.srcs().len())?;
        let mut this = Self { inst, shape, target, defs: [0; 2], srcs: [0; 3], literal: None };
        this.results()?;
        this.sources()?;
        Ok(this)
    }

    #[inline]
    fn results(&mut self) -> Result<()> {
        let Self { inst, shape, target, .. } = *self;
        let Some(ty) = shape.def else { return Ok(()) };
        let (def, place) = (inst.defs[0], Place::Def(0));
        let dwords = inst.opcode.operand_dwords(place, ty, target);
        self.defs[0] = if inst.opcode.writes_only_exec(target) {
            let is_exec = def.is_none() || def.as_special() == Some(Special::ExecLo);
            place.require(is_exec, "on this GPU `v_cmpx` writes only `exec`")?;
            EXEC_LO
        } else if ty == OperandType::LaneMask || shape.has(SCALAR_RESULT) {
            registers::scalar(def, dwords, place, target)?
        } else {
            registers::vector_of(shape.register_file(ACC_RESULT), def, dwords, place, target)?
        };
        if shape.has(CARRY_OUT) {
            let dwords = OperandType::LaneMask.dwords(target);
            self.defs[1] = registers::scalar(inst.defs[1], dwords, Place::Def(1), target)?;
        }
        Ok(())
    }

    #[inline]
    fn sources(&mut self) -> Result<()> {
        let Self { inst, shape, target, .. } = *self;
        let mut sources = Sources::new(inst.opcode.bus_room(inst.form, target).values, target);
        if shape.has(READS_VCC | READS_M0) {
            let hidden = if shape.has(READS_M0) { Operand::M0 } else { Operand::vcc(target) };
            sources.scalar(hidden, hidden.dwords, Place::Opcode)?;
        }
        for (at, &ty) in shape.srcs().iter().enumerate() {
            let (src, place) = (inst.srcs[at], Place::Src(at as u8));
            let dwords = inst.opcode.operand_dwords(place, ty, target);
            if at > 0 && src.kind == OperandKind::Special {
                let reason = "`lds_direct` can only be the first source";
                place.require(src.as_special() != Some(Special::LdsDirect), reason)?;
                // The lane that `m0` selects does not travel on the scalar bus.
                if inst.opcode == Opcode::v_writelane_b32 && src == Operand::M0 {
                    sources.forget_scalars();
                }
            }
            self.srcs[at] = if shape.is_k(at) {
                sources.constant(src, place).map(|()| 0)?
            } else if ty == OperandType::LaneMask {
                place.require(!src.is_constant(), "a lane mask must be a scalar register")?;
                sources.scalar(src, dwords, place)?
            } else if shape.has(if at == 0 { SCALAR_FIRST } else { SCALAR_REST }) {
                sources.scalar(src, dwords, place)?
            } else if shape.has(MATRIX)
                && (at < 2 || src.kind == OperandKind::Literal || !src.is_constant())
            {
                FIRST_VGPR + registers::vector_of(OperandKind::Vgpr, src, dwords, place, target)?
            } else if at == 0 && shape.has(VECTOR_FIRST | ACC_SOURCE) && !is_lds_direct(src) {
                let file = shape.register_file(ACC_SOURCE);
                FIRST_VGPR + registers::vector_of(file, src, dwords, place, target)?
            } else {
                sources.any(src, dwords, place)?
            };
        }
        self.literal = sources.literal;
        Ok(())
    }

    fn no_literal(&self, reason: &'static str) -> Result<()> {
        let at = self.inst.srcs.iter().position(|src| src.kind == OperandKind::Literal);
        at.map_or(Ok(()), |at| Place::Src(at as u8).refuse(reason))
    }

    /// Refuses operand modifiers beyond `float` on float sources and `integer` on the others.
    /// The high half is left to the caller.
    #[inline]
    fn source_modifiers(&self, float: OperandFlags, integer: OperandFlags) -> Result<()> {
        let is_plain = (self.inst.defs[0].flags - OperandFlags::HI).is_empty();
        Place::Def(0).require(is_plain, NO_SUCH_OPERAND_MODIFIER)?;
        for (at, src) in self.inst.srcs[..3].iter().enumerate() {
            if !src.flags.is_empty() {
                let known =
                    if self.inst.opcode.takes_float_modifiers(at) { float } else { integer };
                let fits = (known | OperandFlags::HI).contains(src.flags);
                Place::Src(at as u8).require(fits, NO_SUCH_OPERAND_MODIFIER)?;
            }
        }
        Ok(())
    }

    /// The code of an operand in a short form, where from GFX11 on it also names the half.
    #[inline]
    fn short_code(&self, operand: Operand, code: u32, place: Place) -> Result<u32> {
        let is_high = operand.has(OperandFlags::HI);
        if !(operand.is_vgpr() && self.target.has(Feature::True16) && self.shape.is_half(place)) {
            return place.require(!is_high, NO_SUCH_OPERAND_MODIFIER).map(|()| code);
        }
        let reason =
            "in this form a 16-bit operand must be in v0 to v127; the `_e64` form takes any";
        place.require(code & short::HIGH_HALF == 0, reason)?;
        Ok(code | if is_high { short::HIGH_HALF } else { 0 })
    }

    #[inline]
    fn first_short_code(&self) -> Result<u32> {
        self.short_code(self.inst.srcs[0], self.srcs[0], Place::Src(0))
    }

    /// A short encoding without its first source.
    #[inline]
    fn short(&self, encoding: Short, form: Form) -> Result<u128> {
        let Self { inst, shape, target, .. } = *self;
        let is_vcc = |operand: Operand| operand.as_special() == Some(Special::VccLo);
        let is_free = form == Form::Sdwa && target.has(Feature::SdwaScalar);
        let result = || self.short_code(inst.defs[0], self.defs[0], Place::Def(0));
        let word = match encoding {
            Short::Vop1(number) => {
                let fixed = short::VOP2_OP.put(short::VOP1) | short::VOP1_OP.put(number);
                return Ok(fixed | short::VDST.put(result()?));
            }
            Short::Vop2(_) if inst.opcode == Opcode::v_illegal => return Ok(0),
            Short::Vop2(number) => short::VOP2_OP.put(number) | short::VDST.put(result()?),
            Short::Vopc(number) => {
                let fits = is_free || is_vcc(inst.defs[0]) || inst.opcode.writes_only_exec(target);
                Place::Def(0).require(fits, MUST_BE_VCC)?;
                short::VOP2_OP.put(short::VOPC) | short::VOPC_OP.put(number)
            }
        };
        Place::Def(1).require(!shape.has(CARRY_OUT) || is_vcc(inst.defs[1]), MUST_BE_VCC)?;
        let has_mask = shape.srcs().get(2) == Some(&OperandType::LaneMask);
        Place::Src(2).require(!has_mask || is_vcc(inst.srcs[2]), MUST_BE_VCC)?;
        let at = if shape.has(K_SECOND) { 2 } else { 1 };
        let (src, place) = (inst.srcs[at], Place::Src(at as u8));
        place.require(src.is_vgpr() || is_free || shape.has(SCALAR_REST), MUST_BE_VECTOR)?;
        let has_room = !shape.has(SCALAR_REST) || src.kind != OperandKind::Literal;
        place.require(has_room, "on this GPU the lane cannot be a literal")?;
        Ok(word | short::SRC1.put(self.short_code(src, self.srcs[at], place)?))
    }

    /// Refuses the modifiers that only the long form and SDWA have room for.
    #[inline]
    fn no_output_modifiers(&self) -> Result<()> {
        let mods = self.inst.mods;
        let selects = self.shape.has(BYTE_SELECT) && mods.byte_sel() != 0;
        Place::Modifiers.require(mods.omod() == 0 && !selects, NO_SUCH_MODIFIER)
    }

    #[inline]
    fn plain(&self, encoding: Short) -> Result<Encoded> {
        field::put_flags(self.inst.mods.flags, &[])?;
        self.no_output_modifiers()?;
        self.source_modifiers(OperandFlags::empty(), OperandFlags::empty())?;
        let word = self.short(encoding, Form::E32)? | short::SRC0.put(self.first_short_code()?);
        Ok(Encoded::of(word, 1).then(self.literal))
    }

    fn sdwa(&self, encoding: Short) -> Result<Encoded> {
        let Self { inst, shape, target, .. } = *self;
        let (mods, is_free) = (inst.mods, target.has(Feature::SdwaScalar));
        self.no_literal("SDWA cannot have a literal")?;
        let sext = if shape.has(SELECT) { OperandFlags::SEXT } else { OperandFlags::empty() };
        self.source_modifiers(OperandFlags::NEG | OperandFlags::ABS | sext, OperandFlags::SEXT)?;
        let mut all = self.short(encoding, Form::Sdwa)? | short::SRC0.put(sdwa::MARK);
        all |= sdwa::SRC0.put(self.first_short_code()?);
        let selects = [mods.src0_sel(), mods.src1_sel(), mods.dst_sel()];
        let in_range = selects.iter().all(|&sel| sel <= 6) && mods.dst_unused() <= 2;
        Place::Modifiers.require(in_range, "SDWA has no such select")?;
        for (at, src) in inst.srcs[..shape.srcs().len().min(2)].iter().enumerate() {
            let fits = src.is_vgpr() || is_free && !is_lds_direct(*src);
            Place::Src(at as u8).require(fits, MUST_BE_VECTOR)?;
            all |= sdwa::SEL[at].put(selects[at])
                | sdwa::SEXT[at].put(src.has(OperandFlags::SEXT))
                | sdwa::NEG[at].put(src.has(OperandFlags::NEG))
                | sdwa::ABS[at].put(src.has(OperandFlags::ABS))
                | sdwa::IS_SCALAR[at].put(!src.is_vgpr());
        }
        let (mut clamp, mut omod) = (sdwa::CLAMP, field::ABSENT);
        if inst.opcode.is_compare() {
            clamp = if is_free { field::ABSENT } else { clamp };
            if inst.defs[0].is_some() && inst.defs[0].as_special() != Some(Special::VccLo) {
                all |= sdwa::SDST.put(self.defs[0]) | sdwa::HAS_SDST.put(true);
            }
        } else if let Some(ty) = shape.def {
            let whole = !shape.has(TIED) || mods.dst_sel() == 6;
            Place::Modifiers.require(whole, "an accumulator needs `dst_sel:DWORD`")?;
            all |= sdwa::DST_SEL.put(mods.dst_sel()) | sdwa::DST_UNUSED.put(mods.dst_unused());
            omod = if is_free && ty.is_float() { sdwa::OMOD } else { omod };
        }
        all |= field::put_flags(mods.flags, &[(Flags::CLAMP, clamp)])?;
        Ok(Encoded::of(all | omod.fit(mods.omod(), NO_SUCH_MODIFIER)?, 2))
    }

    /// The first source's code in the instruction, and the dword that follows it.
    fn dpp(&self, src0: u32, flags: Flags) -> Result<(u32, u128)> {
        let Self { inst, shape, target, .. } = *self;
        self.no_literal("DPP cannot have a literal")?;
        Place::Src(0).require(inst.srcs[0].is_vgpr() || shape.def.is_none(), MUST_BE_VECTOR)?;
        let (mods, word) = (inst.mods, dpp::SRC0.put(src0));
        if matches!(inst.form, Form::Dpp8 | Form::E64Dpp8) {
            field::put_flags(flags - Flags::FI, &[])?;
            let mark = if flags.contains(Flags::FI) { dpp::MARK8_FI } else { dpp::MARK8 };
            return Ok((mark, word | dpp::LANES.fit(mods.dpp8(), "DPP8 has eight lanes")?));
        }
        let is_wide =
            inst.srcs[0].dwords > 1 || inst.defs[0].dwords > 1 && !inst.opcode.is_compare();
        let exists = lane_pattern::exists(mods.dpp_ctrl(), is_wide, target);
        Place::Modifiers.require(exists, "this GPU lacks the lane pattern for this instruction")?;
        let word = word
            | dpp::CONTROL.put(mods.dpp_ctrl())
            | dpp::ROW_MASK.fit(mods.row_mask(), "`row_mask` has 4 bits")?
            | dpp::BANK_MASK.fit(mods.bank_mask(), "`bank_mask` has 4 bits")?
            | field::put_flags(flags, &dpp::flags(target))?;
        Ok((dpp::MARK16, word))
    }

    fn short_dpp(&self, encoding: Short) -> Result<Encoded> {
        let inst = self.inst;
        self.no_output_modifiers()?;
        let none = OperandFlags::empty();
        let float =
            if inst.form == Form::Dpp16 { OperandFlags::NEG | OperandFlags::ABS } else { none };
        self.source_modifiers(float, none)?;
        let (mark, mut extra) = self.dpp(self.first_short_code()?, inst.mods.flags)?;
        for (at, src) in inst.srcs[..2].iter().enumerate() {
            extra |= dpp::NEG[at].put(src.has(OperandFlags::NEG))
                | dpp::ABS[at].put(src.has(OperandFlags::ABS));
        }
        Ok(Encoded::of(self.short(encoding, inst.form)? | short::SRC0.put(mark) | extra << 32, 2))
    }

    #[inline]
    fn long(mut self, number: u32, form: Form) -> Result<Encoded> {
        let Self { inst, shape, target, .. } = self;
        if self.literal.is_some() && !inst.opcode.bus_room(Form::E64, target).literal {
            self.no_literal("on this GPU the `_e64` form cannot have a literal")?;
        }
        let mut flags = inst.mods.flags;
        let mut extra = self.literal;
        if form != Form::E64 {
            let fits = inst.srcs[1].is_none()
                || inst.srcs[1].is_vgpr()
                || target.has(Feature::DppSrc1Sgpr);
            Place::Src(1).require(fits, MUST_BE_VECTOR)?;
            let (mark, word) = self.dpp(self.srcs[0], flags - Flags::CLAMP)?;
            (self.srcs[0], extra, flags) = (mark, Some(word as u32), flags & Flags::CLAMP);
        } else if shape.has(PERMLANE) {
            flags -= Flags::FI | Flags::BOUND_CTRL;
        }
        let mut all = long::VDST.put(self.defs[0])
            | long::NEG.put(inst.source_mask(OperandFlags::NEG))
            | long::sources(self.srcs);
        if !flags.is_empty() {
            let clamp = long::clamp(shape.has(CARRY_OUT), target);
            let clamp = if inst.opcode.takes_clamp(target) { clamp } else { field::ABSENT };
            all |= field::put_flags(flags, &[(Flags::CLAMP, clamp)])?;
        }
        let omod = if shape.has(OMOD) { long::OMOD } else { field::ABSENT };
        all |= omod.fit(inst.mods.omod(), NO_SUCH_MODIFIER)?;
        all |= if shape.class == Class::Vop3p { self.packed(number)? } else { self.vop3(number)? };
        Ok(Encoded::of(all, 2).then(extra))
    }

    #[inline]
    fn vop3(&self, number: u32) -> Result<u128> {
        let Self { inst, shape, target, .. } = *self;
        let fixed = long::prefix(target) | long::opcode(target).put(number);
        let op_sel = op_sel(inst, target)?;
        if shape.has(CARRY_OUT) {
            self.source_modifiers(OperandFlags::NEG, OperandFlags::empty())?;
            return Ok(fixed | long::SDST.put(self.defs[1]));
        }
        self.source_modifiers(OperandFlags::NEG | OperandFlags::ABS, OperandFlags::empty())?;
        Ok(fixed | long::ABS.put(inst.source_mask(OperandFlags::ABS)) | long::OP_SEL.put(op_sel))
    }

    fn packed(&self, number: u32) -> Result<u128> {
        let Self { inst, shape, target, .. } = *self;
        let high = if shape.has(MIX) { OperandFlags::ABS } else { OperandFlags::NEG_HI };
        self.source_modifiers(OperandFlags::NEG | high, OperandFlags::NEG | high)?;
        Place::Def(0).require(inst.defs[0].flags.is_empty(), NO_SUCH_OPERAND_MODIFIER)?;
        // The bits of sources that the instruction lacks are set.
        let op_sel_hi = u32::from(inst.mods.op_sel_hi()) | 7 << shape.srcs().len();
        let prefix =
            if target.generation() >= Generation::Gfx10 { 0xcc00_0000 } else { 0xd380_0000 };
        Ok(prefix
            | long::PACKED_OP.put(number)
            | long::ABS.put(inst.source_mask(high))
            | long::OP_SEL.put(inst.source_mask(OperandFlags::HI))
            | long::OP_SEL_HI[0].put(op_sel_hi)
            | long::OP_SEL_HI[1].put(op_sel_hi >> 2))
    }
}

fn is_lds_direct(operand: Operand) -> bool {
    operand.as_special() == Some(Special::LdsDirect)
}

/// The `op_sel` field of VOP3 and VINTERP.
#[inline]
pub(super) fn op_sel(inst: &Inst, target: Target) -> Result<u32> {
    let (shape, mods) = (inst.opcode.shape(), inst.mods);
    let result = if inst.defs[0].has(OperandFlags::HI) { long::RESULT_HIGH } else { 0 };
    let halves = inst.source_mask(OperandFlags::HI) | result;
    if halves != 0 {
        let surplus = halves & !inst.opcode.selectable_halves(target);
        let at = surplus.trailing_zeros() as u8;
        let place = if at < 3 { Place::Src(at) } else { Place::Def(0) };
        place.require(surplus == 0, "this operand cannot be the high half of a register")?;
    }
    if shape.has(PERMLANE) {
        return Ok(u32::from(mods.has(Flags::FI)) | u32::from(mods.has(Flags::BOUND_CTRL)) << 1);
    }
    if shape.has(BYTE_SELECT) {
        let byte = u32::from(mods.byte_sel());
        Place::Modifiers.require(byte < 4, "`byte_sel` is 0 to 3")?;
        let selectable = shape.has(TIED) || target.generation() >= Generation::Gfx12;
        Place::Modifiers.require(byte == 0 || selectable, NO_SUCH_MODIFIER)?;
        return Ok(if shape.has(TIED) { byte << 2 } else { byte >> 1 | (byte & 1) << 1 });
    }
    Ok(halves)
}
