//! Scalar SSA: the form between the legalizer and selection.
//!
//! A value is one 32-bit word or one boolean per lane; vectors and 64-bit values are lists of
//! words, and a narrower value lies in a word's low bits with anything above it. Arithmetic is
//! named by its vector opcode, whichever unit will run it. A node with several results is a
//! [`Kind::Tuple`], read through [`Op::Part`].

mod bits;
mod builder;
mod class;
pub mod combine;
pub mod compare;
mod fold;
pub mod merge;
pub mod prune;
mod records;

pub use bits::low_bits;
pub use builder::{Builder, Numbering};
pub use class::{Class, scalar_opcode};
pub use records::{Access, AccessFlags, Action, Image, MachineOp, Need, Space, VectorMemory};

use bitflags::bitflags;
use smallvec::SmallVec;
use std::ops::{Index, IndexMut, Range};
use texelc_isa::Opcode;

pub type BlockId = u32;

/// The result of the node with this index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub u32);

impl Value {
    pub const UNDEFINED: Value = Value(0);
    /// Stands for an operand that an instruction leaves out.
    pub const ABSENT: Value = Value(1);
    pub const FALSE: Value = Value(2);
    pub const TRUE: Value = Value(3);
    pub const ZERO: Value = Value(4);

    pub fn undefined(kind: Kind) -> Value {
        if kind == Kind::Bool { Value::FALSE } else { Value::UNDEFINED }
    }

    /// A tuple's parts are the nodes that follow it.
    pub fn part(self, index: u32) -> Value {
        Value(self.0 + 1 + index)
    }

    pub fn pair(self) -> [Value; 2] {
        [self.part(0), self.part(1)]
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Bool,
    /// Any number of results, or none.
    Tuple,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// The bits are the immediate; true is all ones. Constants belong to no block.
    Const,
    Undefined,
    /// The address of the LDS global that the immediate numbers, which the loader places.
    LdsSymbol,
    /// What the register in the immediate holds at entry.
    Argument,
    Phi,
    /// Result number *immediate* of a tuple.
    Part,
    /// Its argument, as a place to hang [`Marks`] on.
    Copy,
    /// Its argument as each lane last saw it in a divergent loop. Belongs to no block.
    Escape,
    /// A 64-bit operand takes two arguments, and a 64-bit result is a tuple.
    Alu(Opcode),
    /// Flips the sign bit that the immediate gives.
    Neg,
    Abs,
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
    /// Ends the lanes in which the argument is false.
    Kill,
    /// Makes helpers of the lanes in which the argument is false.
    Demote,
    /// Sets exec to the words in the arguments.
    InitExec,
    /// Hands the arguments to the epilog, in [`Graph::result_registers`].
    Return,
    /// The immediate is an index into [`Graph::machine_ops`].
    Machine,
    /// The immediate is an index into [`Graph::accesses`].
    Memory,
    /// The immediate is an index into [`Graph::images`].
    Image,
}

impl Op {
    /// The bits of an [`Op::LdsSymbol`]'s immediate that number the global. Above them is the
    /// logarithm of its alignment.
    pub const LDS_SYMBOL_INDEX: u32 = (1 << 24) - 1;

    pub fn is_constant(self) -> bool {
        matches!(self, Op::Const | Op::Undefined | Op::LdsSymbol)
    }
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Marks: u16 {
        /// Has an effect, and stays even if nothing uses it.
        const ROOT = 1;
        /// Needs helper lanes to have run up to here.
        const WHOLE_QUAD = 1 << 1;
        /// Its users read the other lanes of a quad, active or not.
        const QUAD_DATA = 1 << 2;
        /// Is computed in inactive lanes too.
        const WHOLE_WAVE = 1 << 3;
        /// An [`Op::Escape`] reads it.
        const ESCAPES = 1 << 4;
        /// An addition that does not wrap as unsigned.
        const NO_WRAP = 1 << 5;
        /// May be fused with another operation so marked.
        const CONTRACT = 1 << 6;
        /// The sign of a zero result does not matter.
        const NO_SIGNED_ZERO = 1 << 7;
        /// With `WHOLE_WAVE`: only the quads that have an active lane take part (strict WQM).
        const IN_QUADS = 1 << 8;
    }
}

/// Modifiers of an [`Op::Alu`]; the masks have a bit per operand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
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

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub op: Op,
    pub kind: Kind,
    pub class: Class,
    pub marks: Marks,
    pub mods: Mods,
    pub imm: u32,
    /// The arguments' place in [`Graph::arg_pool`].
    pub first: u32,
    pub count: u32,
    pub block: BlockId,
    /// From [`prune`] on, the number of uses, and 0 for a dead node. A tuple has a bit per used
    /// part instead, and [`Node::KEPT`] if it has an effect.
    pub uses: u32,
}

impl Node {
    pub const KEPT: u32 = 1 << 31;

    #[inline(always)]
    fn new(op: Op, kind: Kind, imm: u32) -> Node {
        let (class, marks, mods) = (Class::Scalar, Marks::empty(), Mods::NONE);
        Node { op, kind, class, marks, mods, imm, first: 0, count: 0, block: 0, uses: 0 }
    }

    pub fn arg_range(&self) -> Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }

    pub fn used_parts(&self) -> u32 {
        self.uses & !Node::KEPT
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub enum End {
    #[default]
    Return,
    Jump(BlockId),
    /// To the first target where the condition holds. The targets differ.
    Branch {
        condition: Value,
        targets: [BlockId; 2],
    },
}

impl End {
    pub fn targets(&self) -> &[BlockId] {
        match self {
            End::Return => &[],
            End::Jump(target) => std::slice::from_ref(target),
            End::Branch { targets, .. } => targets,
        }
    }

    pub fn targets_mut(&mut self) -> &mut [BlockId] {
        match self {
            End::Return => &mut [],
            End::Jump(target) => std::slice::from_mut(target),
            End::Branch { targets, .. } => targets,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    /// A phi has an argument per predecessor.
    pub phis: SmallVec<[Value; 4]>,
    /// The other nodes, in order, with constants among them.
    pub nodes: Range<u32>,
    pub preds: SmallVec<[BlockId; 4]>,
    pub end: End,
    /// Whether it holds an [`Op::Kill`] or an [`Op::Demote`].
    pub kills: bool,
}

impl Block {
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.phis.iter().copied().chain(self.nodes.clone().map(Value))
    }
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub arg_pool: Vec<Value>,
    pub blocks: Vec<Block>,
    /// The one block that ends in [`End::Return`].
    pub exit: BlockId,
    pub machine_ops: Vec<MachineOp>,
    pub accesses: Vec<Access>,
    pub images: Vec<Image>,
    pub arguments: Vec<Value>,
    /// Arguments that are the lower half of an address, each with the constant upper half.
    pub short_pointers: Vec<(Value, u32)>,
    pub result_registers: Vec<crate::machine::Register>,
    /// Whether 32-bit float denormals are read and written as zero.
    pub flushes_f32: bool,
    pub may_need_whole_quads: bool,
    /// Whether any node has [`Marks::QUAD_DATA`].
    pub has_quad_data: bool,
    /// Each alloca's block, and where it stands in the source.
    pub allocas: Vec<(BlockId, u32)>,
    pub scratch_bytes: u32,
    pub lds_bytes: u32,
}

impl Graph {
    /// Empties the graph, but for the constants that [`Value`] names.
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.arg_pool.clear();
        self.blocks.clear();
        self.machine_ops.clear();
        self.accesses.clear();
        self.images.clear();
        self.allocas.clear();
        self.arguments.clear();
        self.short_pointers.clear();
        self.result_registers.clear();
        (self.may_need_whole_quads, self.has_quad_data) = (false, false);
        (self.scratch_bytes, self.lds_bytes) = (0, 0);
        self.add(Op::Undefined, Kind::Word, 0, &[]);
        self.add(Op::Undefined, Kind::Word, 0, &[]);
        self.add(Op::Const, Kind::Bool, 0, &[]);
        self.add(Op::Const, Kind::Bool, !0, &[]);
        self.add(Op::Const, Kind::Word, 0, &[]);
    }

    /// Appends a node as it is; [`Builder`] simplifies first.
    #[inline]
    pub fn add(&mut self, op: Op, kind: Kind, imm: u32, args: &[Value]) -> Value {
        self.add_node(Node::new(op, kind, imm), args)
    }

    #[inline(always)]
    fn add_node(&mut self, node: Node, args: &[Value]) -> Value {
        let (first, count) = (self.arg_pool.len() as u32, args.len() as u32);
        // For so few, this is quicker than a call of `memcpy`.
        args.iter().for_each(|&arg| self.arg_pool.push(arg));
        self.nodes.push(Node { first, count, ..node });
        Value(self.nodes.len() as u32 - 1)
    }

    #[inline]
    pub fn args(&self, value: Value) -> &[Value] {
        &self.arg_pool[self[value].arg_range()]
    }

    #[inline]
    pub fn arg(&self, value: Value, index: usize) -> Value {
        debug_assert!(index < self[value].count as usize);
        self.arg_pool[self[value].first as usize + index]
    }

    /// The first node of `range` that is needed and `is_wanted`, which is then no longer in `range`.
    #[inline(always)]
    pub fn next_in(
        &self,
        range: &mut Range<u32>,
        is_wanted: impl Fn(&Node) -> bool,
    ) -> Option<Value> {
        let nodes = &self.nodes[range.start as usize..range.end as usize];
        range.start += nodes.iter().position(|node| is_wanted(node) && node.uses != 0)? as u32 + 1;
        Some(Value(range.start - 1))
    }

    pub fn set_args(&mut self, value: Value, args: &[Value]) {
        (self[value].first, self[value].count) = (self.arg_pool.len() as u32, args.len() as u32);
        self.arg_pool.extend_from_slice(args);
    }

    #[inline]
    pub fn constant(&self, value: Value) -> Option<u32> {
        let node = &self[value];
        (node.op == Op::Const).then_some(node.imm)
    }

    /// The arguments of `value`, if it is `opcode` without modifiers.
    #[inline]
    pub fn plain<const N: usize>(&self, value: Value, opcode: Opcode) -> Option<[Value; N]> {
        let node = &self[value];
        let is_match = node.op == Op::Alu(opcode) && node.mods == Mods::NONE;
        if is_match { self.args(value).try_into().ok() } else { None }
    }
}

impl Index<Value> for Graph {
    type Output = Node;

    #[inline]
    fn index(&self, value: Value) -> &Node {
        &self.nodes[value.index()]
    }
}

impl IndexMut<Value> for Graph {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Node {
        &mut self.nodes[value.index()]
    }
}
