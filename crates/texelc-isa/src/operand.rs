//! Registers and constants, with the modifiers that belong to one operand.

/// What an [`Operand`] is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OperandKind {
    /// Absent, or `off`.
    #[default]
    None,
    /// Scalar registers.
    Sgpr,
    /// Vector registers.
    Vgpr,
    /// Accumulation registers (gfx908, gfx90a and gfx942).
    Agpr,
    /// The trap handler's scalar registers.
    Ttmp,
    /// A [`Special`] register.
    Special,
    /// A constant that the source field itself holds.
    Inline,
    /// A dword that follows the instruction.
    Literal,
}

/// A named register. A pair such as `vcc` is its low half with two dwords.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs)] // Each is named as in assembly.
pub enum Special {
    VccLo,
    VccHi,
    ExecLo,
    ExecHi,
    FlatScratchLo,
    FlatScratchHi,
    XnackMaskLo,
    XnackMaskHi,
    TbaLo,
    TbaHi,
    TmaLo,
    TmaHi,
    M0,
    Null,
    Scc,
    Vccz,
    Execz,
    SharedBase,
    SharedLimit,
    PrivateBase,
    PrivateLimit,
    PopsExitingWaveId,
    LdsDirect,
}

impl Special {
    #[rustfmt::skip]
    pub(crate) const ALL: [Special; 23] = {
        use Special::*;
        [
            VccLo, VccHi, ExecLo, ExecHi, FlatScratchLo, FlatScratchHi, XnackMaskLo, XnackMaskHi,
            TbaLo, TbaHi, TmaLo, TmaHi, M0, Null, Scc, Vccz, Execz, SharedBase, SharedLimit,
            PrivateBase, PrivateLimit, PopsExitingWaveId, LdsDirect,
        ]
    };
}

bitflags::bitflags! {
    /// The modifiers of one operand.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct OperandFlags: u8 {
        /// Negate, after `ABS`. In packed arithmetic, `neg_lo`.
        const NEG = 1;
        /// Take the absolute value.
        const ABS = 2;
        /// Sign-extend the part that SDWA selects.
        const SEXT = 4;
        /// The high half of the register: the operand's `op_sel` bit, or `.h`.
        const HI = 8;
        /// In packed arithmetic, negate the input of the high half.
        const NEG_HI = 16;
    }
}

/// A register range or a constant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Operand {
    /// What the operand is.
    pub kind: OperandKind,
    /// How many registers it covers; 1 for a constant.
    pub dwords: u8,
    /// Its modifiers.
    pub flags: OperandFlags,
    /// The first register's index, a [`Special`] as a number, a literal's bits, or an inline
    /// constant's source code (128 to 208 and 240 to 248).
    pub value: u32,
}

impl Operand {
    /// No operand.
    pub const NONE: Self = Self::of(OperandKind::None, 0, 0);
    /// Both halves of `vcc`.
    pub const VCC: Self = Self::special(Special::VccLo, 2);
    /// `vcc_lo`.
    pub const VCC_LO: Self = Self::special(Special::VccLo, 1);
    /// `vcc_hi`.
    pub const VCC_HI: Self = Self::special(Special::VccHi, 1);
    /// Both halves of `exec`.
    pub const EXEC: Self = Self::special(Special::ExecLo, 2);
    /// `exec_lo`.
    pub const EXEC_LO: Self = Self::special(Special::ExecLo, 1);
    /// `exec_hi`.
    pub const EXEC_HI: Self = Self::special(Special::ExecHi, 1);
    /// `m0`.
    pub const M0: Self = Self::special(Special::M0, 1);
    /// `null`, which serves at any width.
    pub const NULL: Self = Self::special(Special::Null, 1);
    /// `src_scc`.
    pub const SCC: Self = Self::special(Special::Scc, 1);

    #[inline]
    pub(crate) const fn of(kind: OperandKind, value: u32, dwords: u8) -> Self {
        Self { kind, dwords, flags: OperandFlags::empty(), value }
    }

    /// `vcc` as a lane mask: both halves, or `vcc_lo` in wave32.
    #[inline]
    pub fn vcc(target: crate::Target) -> Self {
        if target.is_wave32() { Self::VCC_LO } else { Self::VCC }
    }

    /// One scalar register.
    #[inline]
    pub const fn sgpr(index: u32) -> Self {
        Self::sgprs(index, 1)
    }

    /// Consecutive scalar registers.
    #[inline]
    pub const fn sgprs(first: u32, dwords: u8) -> Self {
        Self::of(OperandKind::Sgpr, first, dwords)
    }

    /// One vector register.
    #[inline]
    pub const fn vgpr(index: u32) -> Self {
        Self::vgprs(index, 1)
    }

    /// Consecutive vector registers.
    #[inline]
    pub const fn vgprs(first: u32, dwords: u8) -> Self {
        Self::of(OperandKind::Vgpr, first, dwords)
    }

    /// A named register, or with two dwords the pair that it starts.
    #[inline]
    pub const fn special(register: Special, dwords: u8) -> Self {
        Self::of(OperandKind::Special, register as u32, dwords)
    }

    /// A literal dword. [`Operand::constant`] picks an inline constant where there is one.
    #[inline]
    pub const fn literal(bits: u32) -> Self {
        Self::of(OperandKind::Literal, bits, 1)
    }

    /// An integer: inline from -16 to 64, otherwise a literal.
    #[inline]
    pub const fn int(value: i32) -> Self {
        match value {
            0..=64 => Self::of(OperandKind::Inline, 128 + value as u32, 1),
            -16..=-1 => Self::of(OperandKind::Inline, (192 - value) as u32, 1),
            _ => Self::literal(value as u32),
        }
    }

    /// The same operand with `flags` added.
    #[must_use]
    #[inline]
    pub const fn with(mut self, flags: OperandFlags) -> Self {
        self.flags = self.flags.union(flags);
        self
    }

    /// The same operand without modifiers.
    #[must_use]
    #[inline]
    pub const fn plain(self) -> Self {
        Self::of(self.kind, self.value, self.dwords)
    }

    /// Whether any of `flags` is set.
    #[inline]
    pub const fn has(self, flags: OperandFlags) -> bool {
        self.flags.intersects(flags)
    }

    /// Whether the operand is present.
    #[inline]
    pub const fn is_some(self) -> bool {
        !self.is_none()
    }

    /// Whether the operand is absent.
    #[inline]
    pub const fn is_none(self) -> bool {
        matches!(self.kind, OperandKind::None)
    }

    /// Whether it is one or more vector registers.
    #[inline]
    pub const fn is_vgpr(self) -> bool {
        matches!(self.kind, OperandKind::Vgpr)
    }

    /// Whether it is an inline constant or a literal.
    #[inline]
    pub const fn is_constant(self) -> bool {
        matches!(self.kind, OperandKind::Inline | OperandKind::Literal)
    }

    /// The named register, if it is one.
    #[inline]
    pub fn as_special(self) -> Option<Special> {
        let named = self.kind == OperandKind::Special;
        Special::ALL.get(self.value as usize).copied().filter(|_| named)
    }
}
