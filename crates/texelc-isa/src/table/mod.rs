//! The instruction table, and the questions that it answers about an [`Opcode`].

mod index;
mod matrix;
mod row;
mod rows;
mod shape;

use std::fmt;

pub(crate) use index::{by_dual_number, by_name, by_number};
pub(crate) use row::column;
pub use rows::Opcode;
pub use shape::{Access, Class};
pub(crate) use shape::{Imm, Shape, traits};

use crate::{Feature, Form, Generation, OperandType, Place, Target};
use traits::*;

/// A 32-bit vector ALU encoding, with the instruction's number in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Short {
    Vop1(u32),
    Vop2(u32),
    Vopc(u32),
}

/// The table's numbers of the first VOP2 and the first VOP1 instruction.
pub(crate) const VOP2_BASE: u32 = 0x100;

#[inline]
pub(crate) fn vop1_base(target: Target) -> u32 {
    if matches!(target.generation(), Generation::Gfx8 | Generation::Gfx9) { 0x140 } else { 0x180 }
}

impl fmt::Debug for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Opcode {
    /// Every opcode, in the order of the variants.
    pub const ALL: &[Opcode] = &index::OPCODES;

    /// The name of the variant.
    pub fn name(self) -> &'static str {
        index::name(self, None)
    }

    /// The name in assembly on `target`, without a suffix for the form.
    #[inline]
    pub fn mnemonic(self, target: Target) -> &'static str {
        index::name(self, Some(target.generation()))
    }

    /// The family of encodings.
    #[inline]
    pub const fn class(self) -> Class {
        self.shape().class
    }

    /// Whether `target` has the instruction, in any form.
    #[inline]
    pub fn is_available(self, target: Target) -> bool {
        self.number(target).is_some() || self == Self::image && target.has(Feature::Images)
    }

    /// Whether `target` has the instruction in `form`. Instructions outside the vector ALU
    /// count as [`Form::E32`].
    #[inline]
    pub fn has_form(self, form: Form, target: Target) -> bool {
        match self.number(target) {
            Some(number) => self.has_form_as(number, form, target),
            None => form == Form::E32 && self.is_available(target),
        }
    }

    /// Whether this atomic has a form that returns the old value. gfx908's float additions have none.
    #[doc(hidden)]
    #[inline]
    pub fn can_return(self, target: Target) -> bool {
        use Opcode::*;
        target.has(Feature::AtomicFaddReturn)
            || !matches!(
                self,
                buffer_atomic_add_f32
                    | buffer_atomic_pk_add_f16
                    | global_atomic_add_f32
                    | global_atomic_pk_add_f16
            )
    }

    /// What it does to memory; none for ALU, export and image instructions.
    #[inline]
    pub const fn access(self) -> Option<Access> {
        self.shape().access
    }

    /// The type of an ALU instruction's first result.
    #[inline]
    pub const fn def_type(self) -> Option<OperandType> {
        self.shape().def
    }

    /// The types of an ALU instruction's sources.
    #[inline]
    pub const fn src_types(self) -> &'static [OperandType] {
        self.shape().srcs()
    }

    /// Whether [`crate::Modifiers::simm16`] is a branch offset.
    pub const fn is_branch(self) -> bool {
        matches!(self.shape().imm, Imm::Branch)
    }

    #[inline]
    pub(crate) const fn shape(self) -> &'static Shape {
        &index::FACTS[self as usize].shape
    }

    #[inline]
    fn passes_gates(self, target: Target) -> bool {
        match index::FACTS[self as usize].gates {
            [None, _] => true,
            gates => gates.iter().flatten().all(|gate| gate.admits(target)),
        }
    }

    /// The number in the table, if `target` has the instruction.
    #[inline]
    pub(crate) fn number(self, target: Target) -> Option<u32> {
        let number = index::FACTS[self as usize].numbers[row::column(target)];
        (number != row::__ && self.passes_gates(target)).then_some(number.into())
    }

    /// Whether it is a `v_cmpx` without a result of its own.
    #[inline]
    pub(crate) fn writes_only_exec(self, target: Target) -> bool {
        self.is_compare() && self.writes_exec() && target.has(Feature::NoSdstCmpx)
    }

    /// Whether it converts from 8-bit floats. LLVM's SDWA syntax names no part of their result.
    pub(crate) fn widens_fp8(self) -> bool {
        use Opcode::*;
        matches!(self, v_cvt_f32_fp8 | v_cvt_f32_bf8 | v_cvt_pk_f32_fp8 | v_cvt_pk_f32_bf8)
    }

    /// The bits of VOP3's `op_sel` that choose a half: one for each source, and 8 for the result.
    pub(crate) fn selectable_halves(self, target: Target) -> u32 {
        let shape = self.shape();
        if self.takes_op_sel(target) {
            return if shape.class == Class::Interp {
                8
            } else {
                8 | ((1 << shape.srcs().len()) - 1)
            };
        }
        let places = [Place::Src(0), Place::Src(1), Place::Src(2), Place::Def(0)];
        let halves = (0..).zip(places).filter(|&(_, place)| shape.is_half(place));
        if target.has(Feature::True16) { halves.map(|(bit, _)| 1 << bit).sum() } else { 0 }
    }

    /// The number in VOPD. Those from 16 on can only be the second of a pair.
    pub(crate) fn dual_number(self) -> Option<u32> {
        index::FACTS[self as usize].dual.map(u32::from)
    }

    #[inline]
    pub(crate) fn has_form_as(self, number: u32, form: Form, target: Target) -> bool {
        match (self.class(), form) {
            (Class::Valu, Form::E32) => short_encoding(number, target).is_some(),
            (Class::Valu, Form::E64) => self.has_long_form(number, target),
            _ => self.has_rarer_form(number, form, target),
        }
    }

    #[inline]
    fn has_long_form(self, number: u32, target: Target) -> bool {
        // GFX10 kept the short form of these, and only that.
        let is_lost = target.generation() >= Generation::Gfx10
            && matches!(self, Self::v_pk_fmac_f16 | Self::v_dot2c_f32_f16 | Self::v_dot4c_i32_i8);
        let is_short_lane_move =
            self.shape().has(SCALAR_REST) && short_encoding(number, target).is_some();
        !(self.shape().has(K_SECOND | K_THIRD | SHORT_ONLY) || is_lost || is_short_lane_move)
    }

    fn has_rarer_form(self, number: u32, form: Form, target: Target) -> bool {
        let (shape, generation) = (self.shape(), target.generation());
        let fixed = shape.has(K_SECOND | K_THIRD | SHORT_ONLY);
        let is_long_dpp = matches!(form, Form::E64Dpp16 | Form::E64Dpp8);
        match shape.class {
            Class::Valu => {}
            Class::Vop3p if is_long_dpp => {
                return shape.has(PACKED_DPP) && generation >= Generation::Gfx11;
            }
            Class::Vop3p | Class::Vinterp => return form == Form::E64,
            Class::Interp if form == Form::E64 => return generation >= Generation::Gfx8,
            Class::Interp => return form == Form::E32 && !shape.has(HIGH),
            _ => return form == Form::E32,
        }
        let short = short_encoding(number, target);
        let is_wide = || {
            let mut types = shape.def.iter().chain(shape.srcs());
            types.any(|&ty| ty != OperandType::LaneMask && ty.dwords(target) > 1)
        };
        let moves_lanes = !fixed
            && !shape.has(NO_DPP)
            && (generation >= Generation::Gfx10 || !shape.has(READS_M0))
            && (generation < Generation::Gfx11
                || shape.def.is_some() && self != Self::v_pk_fmac_f16)
            && (generation >= Generation::Gfx11 || !self.is_compare());
        match form {
            Form::E32 | Form::E64 => self.has_form_as(number, form, target),
            Form::Sdwa => {
                let is_mac = shape.has(TIED) && generation > Generation::Gfx8;
                let is_movrel = shape.has(READS_M0) && generation < Generation::Gfx10;
                let is_excluded = fixed || shape.has(NO_SDWA) || is_mac || is_movrel;
                let fits = !is_wide() || shape.def == Some(OperandType::PackedF32);
                target.has(Feature::Sdwa) && short.is_some() && !is_excluded && fits
            }
            Form::Dpp16 | Form::Dpp8 => {
                let feature = if form == Form::Dpp8 { Feature::Dpp8 } else { Feature::Dpp };
                let fits = !is_wide() || target.has(Feature::Gfx90aInsts);
                target.has(feature) && short.is_some() && moves_lanes && fits
            }
            Form::E64Dpp16 | Form::E64Dpp8 => {
                generation >= Generation::Gfx11
                    && moves_lanes
                    && self.has_long_form(number, target)
                    && !is_wide()
            }
            Form::Dual => self.is_dual_second(target),
        }
    }
}

/// The short encoding of the vector ALU instruction with this number in the table.
#[inline]
pub(crate) fn short_encoding(number: u32, target: Target) -> Option<Short> {
    let vop1 = number.wrapping_sub(vop1_base(target));
    match number {
        0..VOP2_BASE => Some(Short::Vopc(number)),
        VOP2_BASE..0x140 => Some(Short::Vop2(number - VOP2_BASE)),
        _ => (vop1 < 0x80).then_some(Short::Vop1(vop1)),
    }
}

macro_rules! trait_queries {
    ($($(#[$doc:meta])* $name:ident = $traits:ident;)*) => {$(
        $(#[$doc])*
        #[inline]
        pub const fn $name(self) -> bool {
            self.shape().has($traits)
        }
    )*};
}

/// What a compiler and an emulator ask.
#[doc(hidden)]
impl Opcode {
    trait_queries! {
        /// Whether it reads SCC.
        reads_scc = READS_SCC;
        /// Whether it writes SCC.
        writes_scc = WRITES_SCC;
        /// Whether it reads `vcc` although no operand says so.
        reads_vcc = READS_VCC;
        /// Whether it writes `exec` although no operand says so.
        writes_exec = WRITES_EXEC;
        /// Whether it writes `m0` although no operand says so.
        writes_m0 = WRITES_M0;
        /// Whether `defs[1]` is a lane mask that it writes.
        has_carry_out = CARRY_OUT;
        /// Whether it reads `defs[0]` too, or keeps a part of it.
        is_tied = TIED;
        /// Whether it runs on the transcendental unit.
        is_transcendental = TRANSCENDENTAL;
        /// Whether it takes an output modifier.
        takes_omod = OMOD;
        /// Whether this vector instruction's result is one scalar register.
        has_scalar_result = SCALAR_RESULT;
        /// Whether it is an LDS instruction with `offset0` and `offset1`.
        has_two_offsets = TWO_OFFSETS;
    }

    /// Whether it runs on the scalar ALU, program control included.
    #[inline]
    pub const fn is_salu(self) -> bool {
        matches!(self.class(), Class::Sop1 | Class::Sop2 | Class::Sopc | Class::Sopk | Class::Sopp)
    }

    /// Whether it runs on the vector ALU, interpolation included.
    #[inline]
    pub const fn is_valu(self) -> bool {
        matches!(self.class(), Class::Valu | Class::Vop3p | Class::Interp | Class::Vinterp)
    }

    /// Whether it is a buffer, flat, global, scratch or image instruction.
    #[inline]
    pub const fn is_vmem(self) -> bool {
        use Class::*;
        matches!(self.class(), Buffer | TypedBuffer | Flat | Global | Scratch | Image)
    }

    /// Whether it is a vector compare.
    #[inline]
    pub const fn is_compare(self) -> bool {
        matches!(self.shape().def, Some(OperandType::LaneMask))
    }

    /// Whether its effect depends on `exec` although no operand says so.
    #[inline]
    pub const fn reads_exec(self) -> bool {
        let is_scalar = self.is_salu() || matches!(self.class(), Class::Smem);
        let names_lane = matches!(self, Self::v_readlane_b32 | Self::v_writelane_b32);
        self.shape().has(READS_EXEC) || !(is_scalar || names_lane)
    }

    /// Whether it reads `m0` although no operand says so. The `lds` and `gds` modifiers do too.
    #[inline]
    pub fn reads_m0(self, target: Target) -> bool {
        let is_bounded = self.class() == Class::Ds && self.access() != Some(Access::Other);
        self.shape().has(READS_M0) || is_bounded && target.generation() < Generation::Gfx9
    }

    /// Whether it takes `clamp`.
    #[inline]
    pub fn takes_clamp(self, target: Target) -> bool {
        let is_float = self.def_type().is_some_and(OperandType::is_float);
        // GFX10 gave it to every 16-bit instruction that lost its short form.
        let is_moved = self.shape().has(OP_SEL) && target.generation() == Generation::Gfx10;
        let is_too_early = matches!(self, Self::v_alignbit_b32 | Self::v_alignbyte_b32)
            && target.generation() < Generation::Gfx9;
        is_moved
            || self.shape().has(CLAMP)
                && (is_float || target.has(Feature::IntClamp) && !is_too_early)
    }

    /// Whether source `index` takes `neg` and, unless the class is packed, `abs`.
    #[inline]
    pub fn takes_float_modifiers(self, index: usize) -> bool {
        let shape = self.shape();
        let is_float = shape.srcs().get(index).is_some_and(|ty| ty.is_float());
        self.is_valu() && (is_float || shape.has(SELECT) && index < 2)
    }

    /// Whether the long form has `op_sel` in assembly that does not name register halves.
    #[inline]
    pub fn takes_op_sel(self, target: Target) -> bool {
        let selects_pair =
            self.def_type() == Some(OperandType::PackedF32) && target.has(Feature::True16);
        let is_long_only = selects_pair || !self.has_form(Form::E32, target);
        self.class() == Class::Vop3p
            || self.shape().has(OP_SEL) && target.generation() >= Generation::Gfx9 && is_long_only
    }

    /// The opcode that gives the same result with the first two sources swapped: itself if it
    /// commutes. The target may lack it, and `op_sel_hi` must be swapped too.
    #[inline]
    pub const fn commuted(self) -> Option<Opcode> {
        index::FACTS[self as usize].twin
    }

    /// Whether it can be the first of a [`Form::Dual`] pair.
    pub fn is_dual_first(self, target: Target) -> bool {
        self.is_dual_second(target) && self.dual_number() < Some(16)
    }

    /// Whether it can be the second of a [`Form::Dual`] pair.
    pub fn is_dual_second(self, target: Target) -> bool {
        target.has(Feature::Vopd) && target.is_wave32() && self.dual_number().is_some()
    }

    /// The registers that a memory instruction returns, without a status dword.
    #[inline]
    pub fn result_dwords(self, target: Target) -> u8 {
        self.registers_for(self.shape().result, target)
    }

    /// The registers of each data operand of a memory instruction; only LDS has a second.
    #[inline]
    pub fn data_dwords(self, target: Target) -> [u8; 2] {
        self.shape().data.map(|width| self.registers_for(width, target))
    }

    #[inline]
    fn registers_for(self, width: u8, target: Target) -> u8 {
        let packs = self.shape().has(HALF_CHANNELS) && !target.has(Feature::UnpackedD16);
        if packs { width.div_ceil(2) } else { width }
    }

    /// The form that [`crate::Inst::new`] gives: the shortest on GFX10, or on the nearest
    /// generation that has the instruction.
    #[inline]
    pub const fn usual_form(self) -> Form {
        index::FACTS[self as usize].usual_form
    }
}
