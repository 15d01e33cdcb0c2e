//! The nodes of scalar SSA.

use super::{BlockId, Class};
use crate::machine::Register;
use bitflags::bitflags;
use cranelift_entity::entity_impl;
use texelc_isa::Opcode;

/// A node, and its result.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);
entity_impl!(Value, "value");

/// An entry of [`Graph::machine_ops`](super::Graph).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct MachineId(u32);
entity_impl!(MachineId, "machine");

/// An entry of [`Graph::accesses`](super::Graph).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AccessId(u32);
entity_impl!(AccessId, "access");

/// An entry of [`Graph::images`](super::Graph).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ImageId(u32);
entity_impl!(ImageId, "image");

/// An entry of [`Graph::slots`](super::Graph).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SlotId(u32);
entity_impl!(SlotId, "slot");

impl Value {
    /// Stands for an operand that an instruction leaves out, and for the end of an order. Its uses
    /// are not counted reliably.
    pub const ABSENT: Value = Value(0);
    pub const UNDEFINED: Value = Value(1);
    pub const FALSE: Value = Value(2);
    pub const TRUE: Value = Value(3);
    pub const ZERO: Value = Value(4);

    pub fn undefined(kind: Kind) -> Value {
        if kind == Kind::Bool { Value::FALSE } else { Value::UNDEFINED }
    }

    /// A tuple's parts are made with it, and have the next ids.
    pub fn part(self, index: u32) -> Value {
        Value(self.0 + 1 + index)
    }

    pub fn pair(self) -> [Value; 2] {
        [self.part(0), self.part(1)]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Bool,
    /// Any number of results, or none.
    Tuple,
}

/// Those that the hot loops test for together stand side by side, so that one comparison serves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// These bits; true is all ones. Constants stand in no block.
    Const(u32),
    /// Flips this sign bit.
    Neg(u32),
    /// Clears this sign bit.
    Abs(u32),
    Undefined,
    /// The address of the module's global with this index, which the loader places in LDS.
    LdsSymbol {
        global: u32,
        align_log2: u8,
    },
    /// Heads a block's order, so that every other node follows one. It is no value.
    Start,
    /// What the register holds at entry.
    Argument(Register),
    /// The slot's address in scratch memory, until the frame is laid out.
    StackSlot(SlotId),
    Phi,
    /// This result of a tuple.
    Part(u8),
    /// Its argument. With [`Marks`] it is a place to hang them on; without, uses pass over it.
    Copy,
    /// Its argument as each lane last saw it in a divergent loop (temporal divergence). Stands in
    /// no block.
    Escape,
    /// A 64-bit operand takes two arguments, and a 64-bit result is a tuple.
    Alu(Opcode),
    /// Joins two low halves.
    Pack,
    Add64,
    Sub64,
    And,
    Or,
    Xor,
    /// The first boolean and not the second.
    AndNot,
    Not,
    /// A tuple of the words of a boolean's mask, with 0 for inactive lanes.
    Ballot,
    /// The boolean whose mask is in the arguments.
    FromMask,
    /// True in lanes that are not helpers.
    IsLive,
    /// True in the quads where the argument is true in some lane.
    QuadAny,
    ReadFirstLane,
    /// The first argument in active lanes and the second in the others.
    SetInactive,
    /// Its argument, which is computed in every lane of the wave.
    FromWholeWave,
    /// Hands the arguments to the epilog, in the signature's result registers.
    Return,
    /// Ends the lanes in which the argument is false.
    Kill,
    /// Makes helpers of the lanes in which the argument is false.
    Demote,
    /// Sets exec to the words in the arguments.
    InitExec,
    Machine(MachineId),
    Memory(AccessId),
    Image(ImageId),
}

impl Op {
    pub fn is_constant(self) -> bool {
        matches!(self, Op::Const(_) | Op::Undefined | Op::LdsSymbol { .. })
    }

    /// Whether [`Graph::effects`](super::Graph) may give any.
    #[inline(always)]
    pub fn may_have_effects(self) -> bool {
        matches!(self, Op::Machine(_) | Op::Memory(_) | Op::Image(_))
    }

    #[inline(always)]
    pub fn changes_exec(self) -> bool {
        matches!(self, Op::Kill | Op::Demote | Op::InitExec)
    }

    /// Whether a lane's result follows from its own arguments alone, so that equal nodes are one.
    pub fn is_arithmetic(self) -> bool {
        use Op::*;
        matches!(
            self,
            Alu(_) | Neg(_) | Abs(_) | Pack | Add64 | Sub64 | And | Or | Xor | AndNot | Not
        )
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Marks: u16 {
        /// Has an effect, and stays even if nothing reads it.
        const ROOT = 1;
        /// Depends on which lanes run it, so it may not move to another block or be merged with
        /// its like.
        const CONVERGENT = 1 << 1;
        /// Needs helper lanes to have run up to here.
        const WHOLE_QUAD = 1 << 8;
        /// Its users read the other lanes of a quad, active or not.
        const QUAD_DATA = 1 << 3;
        /// Is computed in inactive lanes too.
        const WHOLE_WAVE = 1 << 9;
        /// With `WHOLE_WAVE`: only the quads that have an active lane take part (strict WQM).
        const IN_QUADS = 1 << 5;
        /// An [`Op::Escape`] reads it.
        const ESCAPES = 1 << 6;
        /// An addition that does not wrap as unsigned.
        const NO_WRAP = 1 << 7;
        /// May be fused with another operation so marked. This and the next have the bits of the
        /// IR's flags, which makes them quick to copy.
        const CONTRACT = 1 << 4;
        /// The sign of a zero result does not matter.
        const NO_SIGNED_ZERO = 1 << 2;
    }
}

impl Marks {
    /// What the source promises or allows. A node that stands for two keeps what both have.
    pub const PROMISES: Marks = Marks::NO_WRAP.union(Marks::CONTRACT).union(Marks::NO_SIGNED_ZERO);
}

/// Modifiers of an [`Op::Alu`]; the masks have a bit per operand.
#[derive(Clone, Copy, Debug, Default, Eq)]
#[repr(C)]
pub struct Mods {
    pub neg: u8,
    pub abs: u8,
    pub clamp: bool,
    pub omod: u8,
}

impl Mods {
    pub const NONE: Mods = Mods { neg: 0, abs: 0, clamp: false, omod: 0 };
    pub const CLAMP: Mods = Mods { clamp: true, ..Mods::NONE };
}

/// As one word, which the derived comparison is not.
impl PartialEq for Mods {
    #[inline(always)]
    fn eq(&self, other: &Mods) -> bool {
        let word = |it: &Mods| u32::from_le_bytes([it.neg, it.abs, it.clamp.into(), it.omod]);
        word(self) == word(other)
    }
}

/// Up to three arguments, padded with [`Value::ABSENT`]. A walk over all three has no branch to
/// mispredict.
pub type ShortArgs = [Value; 3];

/// `None` for more than three.
#[inline(always)]
pub(super) fn short_args(args: &[Value]) -> Option<ShortArgs> {
    match *args {
        [] => Some([Value::ABSENT; 3]),
        [a] => Some([a, Value::ABSENT, Value::ABSENT]),
        [a, b] => Some([a, b, Value::ABSENT]),
        [a, b, c] => Some([a, b, c]),
        _ => None,
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub op: Op,
    pub kind: Kind,
    pub class: Class,
    pub marks: Marks,
    pub mods: Mods,
    /// The arguments or, if there are more than three, first their place in the graph's pool.
    pub(super) args: ShortArgs,
    pub(super) count: u32,
    pub block: BlockId,
    /// The node after this one in its block's order, or [`Value::ABSENT`].
    pub(super) next: Value,
    /// From pruning on: how many arguments and branches read the node, and one more for a root. A
    /// node with none is dead, and the passes step over it.
    pub uses: u32,
    /// From pruning on, for a tuple: a bit for each part that may be read.
    pub used_parts: u32,
}

impl Node {
    #[inline(always)]
    pub fn new(op: Op, kind: Kind) -> Node {
        Node {
            op,
            kind,
            class: Class::Scalar,
            marks: Marks::empty(),
            mods: Mods::NONE,
            args: [Value::ABSENT; 3],
            count: 0,
            block: BlockId::ENTRY,
            next: Value::ABSENT,
            uses: 0,
            used_parts: 0,
        }
    }

    /// There must be a first argument, and none may be [`Value::ABSENT`] itself.
    #[inline(always)]
    pub(super) fn with_short_args(self, args: ShortArgs) -> Node {
        let count = 1 + u32::from(args[1] != Value::ABSENT) + u32::from(args[2] != Value::ABSENT);
        Node { args, count, ..self }
    }

    /// The node after this one in its block's order.
    #[inline(always)]
    pub fn next(&self) -> Option<Value> {
        (self.next != Value::ABSENT).then_some(self.next)
    }

    #[inline(always)]
    pub fn arg_count(&self) -> usize {
        self.count as usize
    }

    /// `None` if it has more arguments.
    #[inline(always)]
    pub fn short_args(&self) -> Option<ShortArgs> {
        (self.count <= 3).then_some(self.args)
    }

    /// The argument of a node that has just one, such as the tuple of a part.
    #[inline(always)]
    pub fn only_arg(&self) -> Value {
        debug_assert_eq!(self.count, 1);
        self.args[0]
    }

    /// Where more than three arguments lie in the graph's pool.
    #[inline(always)]
    pub(super) fn pool_range(&self) -> std::ops::Range<usize> {
        let first = self.args[0].0 as usize;
        first..first + self.count as usize
    }
}
