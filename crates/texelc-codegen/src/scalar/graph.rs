//! A function in scalar SSA: its nodes, its blocks, and the order of the nodes in each block.

use super::node::short_args;
use super::{Access, AccessId, Image, ImageId, Kind, MachineId, MachineOp, Marks, Mods};
use super::{Node, Op, SlotId, Value};
use crate::abi::StackSlot;
use crate::machine::{Effects, assembly::Assembly};
use crate::table::Table;
use cranelift_entity::{EntityRef, entity_impl};
use smallvec::SmallVec;
use std::ops::{Index, IndexMut};
use texelc_isa::Opcode;

/// From layout on, blocks are numbered in the order in which the wave runs them.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
    /// The arguments of the nodes that have more than three.
    pub(super) arg_pool: Vec<Value>,
    /// The constants and the escapes, which stand in no block.
    pub unplaced: Vec<Value>,
    pub blocks: Table<BlockId, Block>,
    /// The one block that ends in [`End::Return`].
    pub exit: BlockId,
    /// Whether every cycle is known to have one entry.
    pub is_reducible: bool,
    pub machine_ops: Table<MachineId, MachineOp>,
    pub accesses: Table<AccessId, Access>,
    /// The node of each access.
    pub accessors: Table<AccessId, Value>,
    pub images: Table<ImageId, Image>,
    pub assemblies: Vec<Assembly>,
    pub slots: Table<SlotId, StackSlot>,
    pub arguments: Vec<Value>,
    /// The bits that may be set in the first VGPRs at entry.
    pub vgpr_bits: [u32; 3],
    /// Arguments that are the lower half of an address, each with the constant upper half.
    pub short_pointers: Vec<(Value, u32)>,
    /// The nodes that have [`Marks::WHOLE_QUAD`].
    pub whole_quad_users: Vec<Value>,
    /// Whether any node has [`Marks::QUAD_DATA`].
    pub has_quad_data: bool,
    /// Whether any half is converted to a float.
    pub widens_halves: bool,
    /// The nodes that are an [`Op::FromWholeWave`].
    pub whole_wave_results: Vec<Value>,
    /// The copies that the exports of dual-source blending read.
    pub dual_source_words: Vec<Value>,
    /// The nodes that move a word between lanes by DPP.
    pub lane_moves: Vec<Value>,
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
            unplaced: Vec::new(),
            is_reducible: false,
            blocks: Table::default(),
            exit: BlockId::NONE,
            machine_ops: Table::default(),
            accesses: Table::default(),
            accessors: Table::default(),
            images: Table::default(),
            assemblies: Vec::new(),
            slots: Table::default(),
            arguments: Vec::new(),
            vgpr_bits: [!0; 3],
            short_pointers: Vec::new(),
            whole_quad_users: Vec::new(),
            has_quad_data: false,
            widens_halves: false,
            whole_wave_results: Vec::new(),
            dual_source_words: Vec::new(),
            lane_moves: Vec::new(),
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
        self.accessors.clear();
        self.lane_moves.clear();
        self.images.clear();
        self.assemblies.clear();
        self.slots.clear();
        self.arguments.clear();
        self.short_pointers.clear();
        self.whole_wave_results.clear();
        self.dual_source_words.clear();
        self.whole_quad_users.clear();
        self.unplaced.clear();
        (self.is_reducible, self.has_quad_data, self.scratch_bytes) = (false, false, 0);
        self.widens_halves = false;
        self.add_unplaced(Op::Undefined, Kind::Word, &[]);
        self.add_unplaced(Op::Undefined, Kind::Word, &[]);
        self.add_unplaced(Op::Const(0), Kind::Bool, &[]);
        self.add_unplaced(Op::Const(!0), Kind::Bool, &[]);
        self.add_unplaced(Op::Const(0), Kind::Word, &[]);
    }

    /// A block with no nodes and no predecessors. The caller enters it in its successors' lists.
    pub fn add_block(&mut self, end: End) -> BlockId {
        let block = self.blocks.next_key();
        let start = self.add_node(Node { block, ..Node::new(Op::Start, Kind::Tuple) }, &[]);
        self.blocks.push(Block { start, end, ..Block::default() })
    }

    #[inline]
    pub fn add_phi(&mut self, block: BlockId, kind: Kind, incoming: &[Value]) -> Value {
        let phi = self.add_node(Node { block, ..Node::new(Op::Phi, kind) }, incoming);
        self.blocks[block].phis.push(phi);
        phi
    }

    /// Makes a node that stands in no order yet. A [`Builder`](super::Builder) also simplifies and
    /// places it.
    #[inline]
    pub fn add(&mut self, op: Op, kind: Kind, args: &[Value]) -> Value {
        self.add_node(Node::new(op, kind), args)
    }

    /// Makes a constant or an escape.
    #[inline(always)]
    pub fn add_unplaced(&mut self, op: Op, kind: Kind, args: &[Value]) -> Value {
        let value = self.add_node(Node::new(op, kind), args);
        self.unplaced.push(value);
        value
    }

    /// Makes a word with these bits, whether or not there is one.
    pub fn add_word(&mut self, bits: u32) -> Value {
        self.add_unplaced(Op::Const(bits), Kind::Word, &[])
    }

    #[inline(always)]
    fn add_node(&mut self, node: Node, args: &[Value]) -> Value {
        let node = self.reading(node, args);
        self.nodes.push(node)
    }

    /// The node with these arguments.
    #[inline(always)]
    pub(super) fn reading(&mut self, node: Node, args: &[Value]) -> Node {
        let short = short_args(args).unwrap_or_else(|| {
            let first = Value::from_u32(self.arg_pool.len() as u32);
            self.arg_pool.extend_from_slice(args);
            [first, Value::ABSENT, Value::ABSENT]
        });
        Node { args: short, count: args.len() as u32, ..node }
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
            value = self[value].only_arg();
        }
        value
    }

    #[inline]
    pub fn next(&self, value: Value) -> Option<Value> {
        self[value].next()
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
        self.advance_counting(cursor, &mut 0, is_wanted)
    }

    /// The same, which adds to `steps` how far it has gone.
    #[inline(always)]
    pub fn advance_counting(
        &self,
        cursor: &mut Value,
        steps: &mut u32,
        is_wanted: impl Fn(&Node) -> bool,
    ) -> Option<Value> {
        let mut next = self[*cursor].next;
        while next != Value::ABSENT {
            // Most nodes are followed by the next id. Counting on that, a step need not wait for a load.
            let run = &self.nodes.as_slice()[next.index()..];
            for (id, node) in (next.as_u32()..).zip(run) {
                *steps += 1;
                if is_wanted(node) && node.uses != 0 {
                    *cursor = Value::from_u32(id);
                    return Some(*cursor);
                }
                next = node.next;
                if next.as_u32() != id + 1 {
                    break;
                }
            }
        }
        None
    }

    #[inline(always)]
    pub fn args(&self, value: Value) -> &[Value] {
        let node = &self[value];
        node.args.get(..node.arg_count()).unwrap_or_else(|| &self.arg_pool[node.pool_range()])
    }

    /// The same, padded to at least three with [`Value::ABSENT`].
    #[inline(always)]
    pub fn padded_args(&self, value: Value) -> &[Value] {
        let node = &self[value];
        if node.count <= 3 { &node.args } else { &self.arg_pool[node.pool_range()] }
    }

    /// Whether the test holds for an argument. It must not for [`Value::ABSENT`].
    #[inline(always)]
    pub fn any_arg(&self, value: Value, test: impl Fn(&Node) -> bool) -> bool {
        match self[value].short_args() {
            Some([a, b, c]) => test(&self[a]) | test(&self[b]) | test(&self[c]),
            None => self.args(value).iter().any(|&arg| test(&self[arg])),
        }
    }

    #[inline]
    pub fn args_mut(&mut self, value: Value) -> &mut [Value] {
        let node = &mut self.nodes[value];
        match node.arg_count() {
            count @ ..=3 => &mut node.args[..count],
            _ => &mut self.arg_pool[node.pool_range()],
        }
    }

    #[inline(always)]
    pub fn arg(&self, value: Value, index: usize) -> Value {
        let node = &self[value];
        debug_assert!(index < node.arg_count());
        if node.count <= 3 {
            node.args[index]
        } else {
            self.arg_pool[node.pool_range().start + index]
        }
    }

    #[inline]
    pub fn set_args(&mut self, value: Value, args: &[Value]) {
        let Node { args, count, .. } = self.reading(Node::new(Op::Copy, Kind::Word), args);
        let node = &mut self[value];
        (node.args, node.count) = (args, count);
    }

    #[inline]
    pub fn constant(&self, value: Value) -> Option<u32> {
        if let Op::Const(bits) = self[value].op { Some(bits) } else { None }
    }

    /// The arguments of `value`, if it is `opcode` without modifiers.
    #[inline(always)]
    pub fn plain<const N: usize>(&self, value: Value, opcode: Opcode) -> Option<[Value; N]> {
        const { assert!(N <= 3) };
        let node = &self[value];
        let is_match = matches!(node.op, Op::Alu(own) if own == opcode) && node.mods == Mods::NONE;
        (is_match && node.arg_count() == N).then(|| std::array::from_fn(|index| node.args[index]))
    }

    /// What a node reads and writes beyond its arguments and results.
    #[inline(always)]
    pub fn effects(&self, node: &Node) -> Effects {
        match node.op {
            Op::Memory(access) => {
                let access = &self.accesses[access];
                access.effects(node.arg_count() > access.space.address_args())
            }
            Op::Image(image) => self.images[image].effects,
            Op::Machine(record) => self.machine_ops[record].effects,
            _ => Effects::empty(),
        }
    }

    /// Whether a node with this operation must have [`Marks::CONVERGENT`].
    #[inline(always)]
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
