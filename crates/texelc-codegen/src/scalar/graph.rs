//! A function in scalar SSA: its nodes, its blocks, and the order of the nodes in each block.

use super::{Access, AccessId, Image, ImageId, Kind, MachineId, MachineOp, Marks, Mods};
use super::{Node, Op, SlotId, Value};
use crate::abi::StackSlot;
use crate::machine::assembly::Assembly;
use crate::table::Table;
use cranelift_entity::entity_impl;
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};
use texelc_isa::Opcode;

/// From layout on, blocks are numbered in the order in which the wave runs them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(u32);
entity_impl!(BlockId, "block");

impl BlockId {
    pub const ENTRY: BlockId = BlockId(0);
    /// No block, or no loop. It sorts after every block.
    pub const NONE: BlockId = BlockId(u32::MAX);

    pub fn next(self) -> BlockId {
        BlockId(self.0 + 1)
    }

    pub fn previous(self) -> BlockId {
        BlockId(self.0 - 1)
    }

    /// The blocks from this one to `last`, both included.
    pub fn through(self, last: BlockId) -> impl Iterator<Item = BlockId> {
        (self.0..last.0 + 1).map(BlockId)
    }

    pub fn some(self) -> Option<BlockId> {
        (self != BlockId::NONE).then_some(self)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum End {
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

#[derive(Clone, Debug)]
pub struct Block {
    /// A phi has an argument per predecessor.
    pub phis: SmallVec<[Value; 4]>,
    /// The [`Op::Start`] from which the other nodes are linked, in order.
    pub start: Value,
    pub preds: SmallVec<[BlockId; 4]>,
    pub end: End,
    /// Whether it holds an [`Op::Kill`] or an [`Op::Demote`].
    pub kills: bool,
}

impl Default for Block {
    fn default() -> Block {
        let (phis, preds) = Default::default();
        Block { phis, start: Value::ABSENT, preds, end: End::Return, kills: false }
    }
}

pub struct Graph {
    pub nodes: Table<Value, Node>,
    pub arg_pool: Vec<Value>,
    pub blocks: Table<BlockId, Block>,
    /// The one block that ends in [`End::Return`].
    pub exit: BlockId,
    pub machine_ops: Table<MachineId, MachineOp>,
    pub accesses: Table<AccessId, Access>,
    pub images: Table<ImageId, Image>,
    pub assemblies: Vec<Assembly>,
    pub slots: Table<SlotId, StackSlot>,
    pub arguments: Vec<Value>,
    /// The bits that may be set in the first VGPRs at entry.
    pub vgpr_bits: [u32; 3],
    /// Arguments that are the lower half of an address, each with the constant upper half.
    pub short_pointers: Vec<(Value, u32)>,
    /// Whether any node has [`Marks::WHOLE_QUAD`] or [`Marks::QUAD_DATA`].
    pub may_need_whole_quads: bool,
    /// Whether any node has [`Marks::QUAD_DATA`].
    pub has_quad_data: bool,
    /// Whether any half is converted to a float.
    pub widens_halves: bool,
    /// The nodes that are an [`Op::FromWholeWave`].
    pub whole_wave_results: Vec<Value>,
    /// The size of the frame, once it is laid out.
    pub scratch_bytes: u32,
    /// By node.
    pub origins: crate::Origins,
}

impl Default for Graph {
    fn default() -> Graph {
        Graph {
            nodes: Table::default(),
            arg_pool: Vec::new(),
            blocks: Table::default(),
            exit: BlockId::NONE,
            machine_ops: Table::default(),
            accesses: Table::default(),
            images: Table::default(),
            assemblies: Vec::new(),
            slots: Table::default(),
            arguments: Vec::new(),
            vgpr_bits: [!0; 3],
            short_pointers: Vec::new(),
            may_need_whole_quads: false,
            has_quad_data: false,
            widens_halves: false,
            whole_wave_results: Vec::new(),
            scratch_bytes: 0,
            origins: Default::default(),
        }
    }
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
        self.assemblies.clear();
        self.slots.clear();
        self.arguments.clear();
        self.short_pointers.clear();
        self.whole_wave_results.clear();
        (self.may_need_whole_quads, self.has_quad_data, self.scratch_bytes) = (false, false, 0);
        self.widens_halves = false;
        self.add(Op::Undefined, Kind::Word, &[]);
        self.add(Op::Undefined, Kind::Word, &[]);
        self.add(Op::Const(0), Kind::Bool, &[]);
        self.add(Op::Const(!0), Kind::Bool, &[]);
        self.add(Op::Const(0), Kind::Word, &[]);
    }

    /// A block with no nodes and no predecessors. The caller enters it in its successors' lists.
    pub fn add_block(&mut self, end: End) -> BlockId {
        let block = self.blocks.next_key();
        let start = self.add_node(Node { block, ..Node::new(Op::Start, Kind::Tuple) }, &[]);
        self.blocks.push(Block { start, end, ..Block::default() })
    }

    pub fn add_phi(&mut self, block: BlockId, kind: Kind, incoming: &[Value]) -> Value {
        let phi = self.add_node(Node { block, ..Node::new(Op::Phi, kind) }, incoming);
        self.blocks[block].phis.push(phi);
        phi
    }

    /// Makes a node that stands in no order. A [`Builder`](super::Builder) also simplifies and
    /// places it.
    #[inline]
    pub fn add(&mut self, op: Op, kind: Kind, args: &[Value]) -> Value {
        self.add_node(Node::new(op, kind), args)
    }

    #[inline(always)]
    pub(super) fn add_node(&mut self, node: Node, args: &[Value]) -> Value {
        let (first, count) = (self.arg_pool.len() as u32, args.len() as u32);
        // For so few, this is quicker than a call of `memcpy`.
        args.iter().for_each(|&arg| self.arg_pool.push(arg));
        self.nodes.push(Node { first, count, ..node })
    }

    /// Puts a node that stands in no order right after `previous`, in its block.
    pub fn insert_after(&mut self, previous: Value, value: Value) {
        let (block, next) =
            (self[previous].block, std::mem::replace(&mut self[previous].next, value));
        (self[value].block, self[value].next) = (block, next);
    }

    /// Takes the node after `previous` out of the order.
    pub fn remove_after(&mut self, previous: Value) {
        self[previous].next = self[self[previous].next].next;
    }

    /// Makes all that read `old` read `new`, from the next pruning on. `old` must have left its
    /// order or its block's phis.
    pub fn replace(&mut self, old: Value, new: Value) {
        let node = &mut self[old];
        (node.op, node.marks, node.mods) = (Op::Copy, Marks::empty(), Mods::NONE);
        self.set_args(old, &[new]);
    }

    /// The value that stands for one that may have been replaced.
    #[inline]
    pub fn resolve(&self, mut value: Value) -> Value {
        while self[value].op == Op::Copy && self[value].marks.is_empty() {
            value = self.arg(value, 0);
        }
        value
    }

    #[inline]
    pub fn next(&self, value: Value) -> Option<Value> {
        Some(self[value].next).filter(|&next| next != Value::ABSENT)
    }

    /// A block's nodes in order, without its phis and with the dead ones.
    #[inline]
    pub fn order(&self, block: BlockId) -> impl Iterator<Item = Value> {
        std::iter::successors(self.next(self.blocks[block].start), |&value| self.next(value))
    }

    /// Whether a block has no nodes but phis.
    pub fn is_empty(&self, block: BlockId) -> bool {
        self.next(self.blocks[block].start).is_none()
    }

    /// Moves `cursor` on to the next node of its block that is alive and `is_wanted`. Unlike
    /// [`Self::order`], this lets the caller change the graph between steps.
    #[inline(always)]
    pub fn advance(&self, cursor: &mut Value, is_wanted: impl Fn(&Node) -> bool) -> Option<Value> {
        let mut value = self[*cursor].next;
        while value != Value::ABSENT {
            let node = &self[value];
            if is_wanted(node) && node.uses != 0 {
                *cursor = value;
                return Some(value);
            }
            value = node.next;
        }
        None
    }

    #[inline]
    pub fn args(&self, value: Value) -> &[Value] {
        &self.arg_pool[self[value].arg_range()]
    }

    pub fn args_mut(&mut self, value: Value) -> &mut [Value] {
        &mut self.arg_pool[self.nodes[value].arg_range()]
    }

    #[inline]
    pub fn arg(&self, value: Value, index: usize) -> Value {
        debug_assert!(index < self[value].count as usize);
        self.arg_pool[self[value].first as usize + index]
    }

    pub fn set_args(&mut self, value: Value, args: &[Value]) {
        (self[value].first, self[value].count) = (self.arg_pool.len() as u32, args.len() as u32);
        self.arg_pool.extend_from_slice(args);
    }

    #[inline]
    pub fn constant(&self, value: Value) -> Option<u32> {
        if let Op::Const(bits) = self[value].op { Some(bits) } else { None }
    }

    /// The arguments of `value`, if it is `opcode` without modifiers.
    #[inline]
    pub fn plain<const N: usize>(&self, value: Value, opcode: Opcode) -> Option<[Value; N]> {
        let node = &self[value];
        let is_match = matches!(node.op, Op::Alu(own) if own == opcode) && node.mods == Mods::NONE;
        if is_match { self.args(value).try_into().ok() } else { None }
    }

    /// Whether a node with this operation must have [`Marks::CONVERGENT`].
    pub fn is_convergent(&self, op: Op) -> bool {
        use Op::*;
        match op {
            Ballot | FromMask | IsLive | QuadAny | ReadFirstLane | SetInactive | FromWholeWave => {
                true
            }
            Kill | Demote | InitExec | Machine(_) => true,
            Image(image) => self.images[image].op.takes_derivatives(),
            _ => false,
        }
    }
}

impl Index<Value> for Graph {
    type Output = Node;

    #[inline(always)]
    fn index(&self, value: Value) -> &Node {
        &self.nodes[value]
    }
}

impl IndexMut<Value> for Graph {
    #[inline(always)]
    fn index_mut(&mut self, value: Value) -> &mut Node {
        &mut self.nodes[value]
    }
}
