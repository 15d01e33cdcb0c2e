//! Generic instructions.

use std::fmt;
use std::ops::Range;

use texelc_ir::{
    Access, AtomicOp, BinaryOp, CastOp, Flags, FloatPredicate, GlobalId, InstId, IntPredicate,
    Intrinsic, Ordering, Scope,
};

use super::Reg;
use crate::machine::Register;

#[derive(Clone, Copy, Debug)]
pub struct Inst {
    pub op: Op,
    /// Fast-math, wrap and memory flags, as the IR has them.
    pub flags: Flags,
    /// Where the IR instruction starts in the source, in bytes.
    pub offset: u32,
    /// The IR value that a load, a store or an atomic has as its address, unless that is a constant.
    pub pointer: Option<InstId>,
    /// The first result. The others follow it; without results it means nothing.
    pub def: Reg,
    pub def_count: u32,
    pub(super) first_operand: u32,
    pub(super) operand_count: u32,
}

impl Inst {
    #[inline]
    pub fn defs(&self) -> impl ExactSizeIterator<Item = Reg> + Clone + use<> {
        (self.def.0..self.def.0 + self.def_count).map(Reg)
    }

    #[inline]
    pub(super) fn operand_range(&self) -> Range<usize> {
        self.first_operand as usize..(self.first_operand + self.operand_count) as usize
    }
}

/// A register of the hardware, at a function's entry or exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PhysReg {
    Sgpr(u16),
    Vgpr(u16),
}

impl From<Register> for PhysReg {
    fn from(register: Register) -> Self {
        register.vgpr_index().map_or(Self::Sgpr(register.0), Self::Vgpr)
    }
}

/// As MIR spells it.
impl fmt::Display for PhysReg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sgpr(number) => write!(f, "$sgpr{number}"),
            Self::Vgpr(number) => write!(f, "$vgpr{number}"),
        }
    }
}

/// An operation, with its operands in brackets. Arithmetic works lane by lane on vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    /// `[]`: the register's 32 bits at entry, as `s32`, `<2 x s16>` or a pointer.
    Argument(PhysReg),
    /// `[]`: any value.
    Undef,
    /// `[]`: a scalar or pointer of at most 64 bits, zero-extended.
    Constant(u64),
    /// `[]`: the address of a global variable of the IR module.
    GlobalValue(GlobalId),
    /// `[]`: the address of this entry of `stack_slots`.
    FrameIndex(u32),
    /// `[a, b]`
    Binary(BinaryOp),
    /// `[a]`
    FNeg,
    /// `[a]`
    Cast(CastOp),
    /// `[a]`: a scalar widened with bits of any value.
    AnyExt,
    /// `[a]`
    Freeze,
    /// `[a, b]`
    ICmp(IntPredicate),
    /// `[a, b]`
    FCmp(FloatPredicate),
    /// `[condition, if_true, if_false]`; the condition is `s1`, or a vector as long as the values.
    Select,
    /// `[lanes...]`
    BuildVector,
    /// `[vectors...]`, all of one type.
    ConcatVectors,
    /// `[a]`: the first of its 16-bit lanes, then undefined ones. Both types are vectors.
    Resize,
    /// `[a]`: a vector of 16-bit lanes in twos, with an undefined lane after an odd one.
    Pairs,
    /// `[dwords...]`, lowest first: a wide scalar or pointer.
    Merge,
    /// `[a]`: the lanes of a vector, or the dwords of a wide scalar or pointer, lowest first.
    Unmerge,
    /// `[vector, index]`; an index out of range gives poison.
    ExtractElement,
    /// `[vector, element, index]`
    InsertElement,
    /// `[a, b]`; see `Function::shuffle_mask`. Operands and result may be scalars.
    Shuffle(u32),
    /// `[pointer, bytes]`; `bytes` is as wide as the pointer, or 32 bits for a buffer pointer.
    PtrAdd,
    /// `[pointer]`
    Load(Access),
    /// `[value, pointer]`
    Store(Access),
    /// `[pointer, value]`: the old value.
    AtomicRmw(AtomicOp, Access),
    /// `[pointer, expected, new]`: the old value and an `s1` for success. The ordering is that on
    /// failure.
    CmpXchg(Access, Ordering),
    /// `[]`
    Fence(Ordering, Scope),
    /// The arguments that the intrinsic documents; a structure is several results. Never an image.
    Intrinsic(Intrinsic),
    /// A legalized image instruction; see `Function::image` and [`ImageOperands`].
    Image(u32),
    /// `[inputs...]`: this entry of the IR module's `inline_asm`, with one result for each output.
    InlineAsm(u32),
    /// `[values...]`; see `Function::incoming`. One operand for each edge, repeated edges included.
    Phi(u32),
    /// `[]`: goes to the only successor.
    Br,
    /// `[condition]`: goes to successor 0 if it is true, otherwise to successor 1.
    CondBr,
    /// `[value, cases...]`: goes to successor `i` if `value` equals the constant operand `i`
    /// (`i` from 1), otherwise to successor 0.
    Switch,
    /// `[values...]`, 32 bits for each of `FunctionInfo::returns`; a value for an SGPR is the first
    /// active lane's. Without values it ends the program; with them it runs on into an epilog.
    Return,
    /// `[]`
    Unreachable,
}

/// An image instruction's operands. Each is whole dwords as the hardware reads them, or one `s16`
/// in the low half of a dword.
///
/// So is the result: `ImageOp::data_dwords` of them, the status last. An atomic gives the old
/// value; a dual or eight-wide ray also gives the new origin and direction, as two more results.
#[derive(Clone, Copy, Debug)]
pub struct ImageOperands<'a> {
    /// What a store or an atomic writes: `ImageOp::reserved_dwords` of it, without a status. For
    /// `cmpswap`, the new value and then the one to compare with.
    pub data: Option<Reg>,
    /// The address's dwords in order, grouped as llc would: one tuple, or scattered registers of
    /// which the last may be a tuple, or a ray's operands.
    pub address: &'a [Reg],
    pub resource: Reg,
    pub sampler: Option<Reg>,
}
