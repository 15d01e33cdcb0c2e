//! One machine instruction, in a layout that is the same on every generation.

use crate::{Modifiers, Opcode, Operand, OperandFlags};

/// Which of its encodings a vector ALU instruction uses. Other instructions have one encoding,
/// and so have `v_readlane_b32` and `v_writelane_b32`: their form is ignored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Form {
    /// VOP1, VOP2, VOPC or VINTRP.
    #[default]
    E32,
    /// VOP3 or VOP3P.
    E64,
    /// [`Form::E32`] with sub-dword selects (GFX8 to GFX10).
    Sdwa,
    /// [`Form::E32`] whose first source comes from another lane of a row of 16.
    Dpp16,
    /// [`Form::E32`] whose first source comes from another lane of a group of 8.
    Dpp8,
    /// [`Form::E64`] with the lane movement of [`Form::Dpp16`] (GFX11 and later).
    E64Dpp16,
    /// [`Form::E64`] with the lane movement of [`Form::Dpp8`] (GFX11 and later).
    E64Dpp8,
    /// Two instructions issued together (VOPD); see [`Inst::dual`].
    Dual,
}

/// A machine instruction.
///
/// Operands stand in fixed positions, whatever the generation and the form. A position that an
/// instruction does not use, or that is `off` in assembly, holds [`Operand::NONE`].
///
/// | class | `defs` | `srcs` |
/// |---|---|---|
/// | scalar ALU | result | sources in assembly order; a 16-bit immediate is [`Modifiers::simm16`] |
/// | `s_cmpk_*`, `s_setreg_b32`, `s_waitcnt_vscnt` | | the register |
/// | `s_setreg_imm32_b32` | | the literal |
/// | vector ALU | result, carry out | sources in assembly order; the carry in or the mask of `v_cndmask_b32` is the third |
/// | compare | lane mask (none for `v_cmpx_*` from GFX10 on) | two sources |
/// | `v_fmaak_*`, `v_fmamk_*` and the like | result | `a`, `b`, `c` of `a * b + c`, the constant as a literal |
/// | `v_interp_*` up to GFX10 | result | barycentric coordinate, then the other register of the 16-bit forms |
/// | scalar memory | result | base or descriptor, offset register, data |
/// | LDS | result | address, data 0, data 1 |
/// | flat, global, scratch | result | vector address, scalar address, data |
/// | buffer | result | vector address, descriptor, scalar offset, data |
/// | image | result | none (see [`Inst::addresses`]), descriptor, sampler, data |
/// | export | | four channels; when compressed, the first two hold the packed pairs |
///
/// The `vcc` of the short forms is explicit, so a short and a long form differ only in `form`.
/// Where the result is also an input (`v_fmac_f32`, `v_writelane_b32`, `s_addk_i32`), it appears
/// only in `defs`. A buffer, image or scalar atomic that returns a value has a result that starts
/// at the same register as its data, and every returning atomic has [`crate::cache::GLC`] set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Inst {
    /// What the instruction does.
    pub opcode: Opcode,
    /// The encoding of a vector ALU instruction.
    pub form: Form,
    /// The registers written.
    pub defs: [Operand; 2],
    /// The values read. Only [`Form::Dual`] uses more than four.
    pub srcs: [Operand; 6],
    /// Everything that is not a register or a constant source.
    pub mods: Modifiers,
    /// The address registers of an image instruction.
    pub addresses: Addresses,
}

impl Inst {
    /// An instruction without modifiers, in the shortest form that its opcode has on GFX10.
    ///
    /// # Panics
    /// If there are more than two results or six sources.
    #[inline]
    pub fn new(opcode: Opcode, defs: &[Operand], srcs: &[Operand]) -> Self {
        let mut inst = Self::bare(opcode, opcode.usual_form());
        inst.defs[..defs.len()].copy_from_slice(defs);
        inst.srcs[..srcs.len()].copy_from_slice(srcs);
        inst
    }

    /// An instruction without operands.
    #[doc(hidden)]
    #[inline]
    pub const fn bare(opcode: Opcode, form: Form) -> Self {
        let (defs, srcs) = ([Operand::NONE; 2], [Operand::NONE; 6]);
        Self { opcode, form, defs, srcs, mods: Modifiers::NONE, addresses: Addresses::NONE }
    }

    /// The same instruction in another form.
    #[must_use]
    #[inline]
    pub const fn with_form(mut self, form: Form) -> Self {
        self.form = form;
        self
    }

    /// The same instruction with other modifiers.
    #[must_use]
    #[inline]
    pub const fn with_mods(mut self, mods: Modifiers) -> Self {
        self.mods = mods;
        self
    }

    /// Joins two short vector ALU instructions. `y` takes the second result and the last three
    /// sources. Whether the pair is legal is decided by [`crate::encode`].
    #[inline]
    pub fn dual(x: &Inst, y: &Inst) -> Self {
        let mut pair = Self::bare(x.opcode, Form::Dual);
        pair.mods = Modifiers::NONE.with_dual_opcode(y.opcode as u16);
        pair.defs = [x.defs[0], y.defs[0]];
        pair.srcs[..3].copy_from_slice(&x.srcs[..3]);
        pair.srcs[3..].copy_from_slice(&y.srcs[..3]);
        pair
    }

    /// The two halves of a [`Form::Dual`] instruction. Both read their sources before either writes.
    #[inline]
    pub fn halves(&self) -> Option<[Inst; 2]> {
        if self.form != Form::Dual {
            return None;
        }
        let y = *Opcode::ALL.get(usize::from(self.mods.dual_opcode()))?;
        Some([
            Self::new(self.opcode, &self.defs[..1], &self.srcs[..3]),
            Self::new(y, &self.defs[1..], &self.srcs[3..]),
        ])
    }

    /// One bit for each of the first three sources that has `flag`.
    #[inline]
    pub(crate) fn source_mask(&self, flag: OperandFlags) -> u32 {
        (0..3).map(|at| u32::from(self.srcs[at].has(flag)) << at).sum()
    }

    /// Adds `flag` to those of the first three sources that are present and have a bit in `mask`.
    #[inline]
    pub(crate) fn set_source_mask(&mut self, flag: OperandFlags, mask: u32) {
        for (at, src) in self.srcs[..3].iter_mut().enumerate() {
            if mask >> at & 1 != 0 && src.is_some() {
                src.flags |= flag;
            }
        }
    }

    /// Every result that is present.
    #[inline]
    pub fn results(&self) -> impl Iterator<Item = Operand> + '_ {
        self.defs.iter().copied().filter(|def| def.is_some())
    }

    /// Every source that is present, image addresses included.
    #[inline]
    pub fn sources(&self) -> impl Iterator<Item = Operand> + '_ {
        self.addresses.iter().chain(self.srcs.iter().copied().filter(|src| src.is_some()))
    }
}

/// The address operands of an image instruction: one tuple of vector registers, or a scattered
/// list. Only the first five entries of a list can be tuples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Addresses {
    len: u8,
    first: [u8; Self::CAPACITY],
    dwords: [u8; 5],
}

impl Addresses {
    /// The most entries that any GPU takes.
    pub const CAPACITY: usize = 13;
    /// The empty list.
    pub const NONE: Self = Self { len: 0, first: [0; Self::CAPACITY], dwords: [0; 5] };

    /// Appends `dwords` vector registers that start at `first`. Returns false if they do not fit.
    #[must_use]
    #[inline]
    pub fn push(&mut self, first: u8, dwords: u8) -> bool {
        let at = self.len();
        match self.dwords.get_mut(at) {
            Some(width) => *width = dwords,
            None if at < Self::CAPACITY && dwords == 1 => {}
            None => return false,
        }
        self.first[at] = first;
        self.len += 1;
        true
    }

    /// The number of entries.
    #[inline]
    pub const fn len(&self) -> usize {
        self.len as usize
    }

    /// Whether there are no entries.
    #[inline]
    pub const fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The entries, as operands.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Operand> + '_ {
        (0..self.len()).map(|at| {
            Operand::vgprs(self.first[at].into(), self.dwords.get(at).copied().unwrap_or(1))
        })
    }
}
