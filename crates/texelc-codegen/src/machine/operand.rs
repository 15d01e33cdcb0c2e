//! Temporaries, registers and the operands that name them.

use bitflags::bitflags;

/// An SSA value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Temp(pub u32);

impl Temp {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bank {
    Scalar,
    Vector,
    /// A VGPR whose inactive lanes matter. It lives along linear edges, and its register never
    /// holds a [`Bank::Vector`] temporary, whose inactive lanes it would overwrite.
    WholeWave,
}

#[derive(Clone, Copy, Debug)]
pub struct TempInfo {
    pub bank: Bank,
    /// Registers: 1, or 2 for an even-aligned scalar pair.
    pub size: u8,
}

/// SGPRs from 0, VGPRs from 256, and the special registers between.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register(pub u16);

impl Register {
    pub const VCC: Register = Register(106);
    pub const M0: Register = Register(124);
    pub const NULL: Register = Register(125);
    pub const EXEC: Register = Register(126);
    pub const EXEC_HI: Register = Register(127);
    const FIRST_VGPR: u16 = 256;

    pub fn sgpr(index: u16) -> Register {
        Register(index)
    }

    /// A trap temporary, in which GFX12 passes some system values.
    pub const fn ttmp(index: u16) -> Register {
        Register(108 + index)
    }

    pub fn vgpr(index: u16) -> Register {
        Register(Self::FIRST_VGPR + index)
    }

    #[inline]
    pub fn vgpr_index(self) -> Option<u16> {
        self.0.checked_sub(Self::FIRST_VGPR)
    }
}

/// Each kind is a bit, so that a union says which occur.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OperandKind {
    /// `value` is a [`Temp`]; allocation fills in `register`.
    Temp = 1,
    /// Exec, M0 or null, which are not allocated: `value` registers from `register` on.
    Fixed = 2,
    /// `value` holds the bits at the operand's width. A 64-bit operand sign-extends them. Never
    /// part of a tuple, unless the instruction is a phi or a copy.
    Constant = 4,
    /// The address of the LDS global whose index in the module is `value`; always a literal.
    LdsSymbol = 8,
    /// Any vector register will do. It still takes its place in a tuple, and allocation fills in
    /// `register` unless the instruction is a phi or a copy.
    Undefined = 16,
    /// The slot is not used (`off`, or an atomic's dropped result).
    Absent = 32,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct OperandFlags: u8 {
        /// Lies right after the previous operand, in one tuple.
        const JOINED = 1;
        const NEG = 1 << 1;
        const ABS = 1 << 2;
        /// A 16-bit operand in the register's high half, or a constant that is a double's upper word.
        const HIGH = 1 << 3;
        /// The temporary must be in `register` here: an argument, a result, or an implied VCC.
        const PINNED = 1 << 4;
        /// On the first operand of a source slot: the first definition slot starts at the same
        /// register, and overwrites as much of the source as it is long.
        const TIED = 1 << 5;
        /// Set by liveness: a source's last use, or a definition that nothing uses.
        const LAST = 1 << 6;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub value: u32,
    pub register: Register,
    pub kind: OperandKind,
    pub flags: OperandFlags,
}

impl Operand {
    pub const UNDEFINED: Operand = Operand::new(OperandKind::Undefined, 0);
    pub const ABSENT: Operand = Operand::new(OperandKind::Absent, 0);

    #[inline]
    pub const fn new(kind: OperandKind, value: u32) -> Operand {
        Operand { value, register: Register(0), kind, flags: OperandFlags::empty() }
    }

    #[inline]
    pub const fn constant(bits: u32) -> Operand {
        Operand::new(OperandKind::Constant, bits)
    }

    pub const fn fixed(register: Register, size: u8) -> Operand {
        Operand { register, ..Operand::new(OperandKind::Fixed, size as u32) }
    }

    pub fn pinned(self, register: Register) -> Operand {
        Operand { register, ..self.with(OperandFlags::PINNED) }
    }

    #[inline]
    pub fn with(self, flags: OperandFlags) -> Operand {
        Operand { flags: self.flags | flags, ..self }
    }

    #[inline]
    pub fn has(self, flags: OperandFlags) -> bool {
        self.flags.intersects(flags)
    }

    #[inline]
    pub fn temp(self) -> Option<Temp> {
        (self.kind == OperandKind::Temp).then_some(Temp(self.value))
    }
}

impl From<Temp> for Operand {
    #[inline]
    fn from(temp: Temp) -> Operand {
        Operand::new(OperandKind::Temp, temp.0)
    }
}

/// Visits the temporaries among some operands. A `for` loop over `filter_map` takes three times the
/// instructions.
#[inline(always)]
pub fn for_each_temp(operands: &[Operand], mut visit: impl FnMut(Temp)) {
    for operand in operands {
        if operand.kind == OperandKind::Temp {
            visit(Temp(operand.value));
        }
    }
}

/// Groups operands into hardware slots.
pub fn slots(operands: &[Operand]) -> impl Iterator<Item = &[Operand]> {
    operands.chunk_by(|_, next| next.has(OperandFlags::JOINED))
}
