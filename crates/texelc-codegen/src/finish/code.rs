//! The hardware instructions of one function, in the form that the passes of this folder rewrite.

use super::node::Node;
use crate::table::{Table, position_id};
use std::ops::Range;
use texelc_isa::{Inst, Opcode, Target};

/// An entry of [`Code::nodes`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct NodeId(u32);
cranelift_entity::entity_impl!(NodeId, "node");

impl NodeId {
    /// Stands in the order for a node that a pass has dropped, until the pass ends.
    pub const DROPPED: NodeId = NodeId(u32::MAX);
}

position_id! {
    /// A block's position in [`Code::blocks`].
    BlockId "block"
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// The block ends in `s_endpgm`.
    End,
    /// Runs off the end of the function; only the last block does.
    Epilog,
    Jump(BlockId),
    /// `test` is one of the `s_cbranch_*` opcodes.
    Branch {
        test: Opcode,
        taken: BlockId,
        otherwise: BlockId,
    },
}

impl Exit {
    pub fn successors(self) -> impl Iterator<Item = BlockId> {
        let (pair, count) = match self {
            Exit::End | Exit::Epilog => ([BlockId::ENTRY; 2], 0),
            Exit::Jump(target) => ([target; 2], 1),
            Exit::Branch { taken, otherwise, .. } => ([taken, otherwise], 2),
        };
        pair.into_iter().take(count)
    }

    pub fn retarget(&mut self, map: impl Fn(BlockId) -> BlockId) {
        match self {
            Exit::End | Exit::Epilog => {}
            Exit::Jump(target) => *target = map(*target),
            Exit::Branch { taken, otherwise, .. } => {
                (*taken, *otherwise) = (map(*taken), map(*otherwise));
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Block {
    /// Positions in [`Code::order`].
    pub span: Range<usize>,
    /// Once branches are placed, the block's last instructions carry this out.
    pub exit: Exit,
    /// Holds only the copies of one edge.
    pub is_edge: bool,
    /// Whether allocation has moved registers in it more than once.
    pub has_copies: bool,
}

/// Nodes never move. A pass that adds or drops some writes a new [`Code::order`].
#[derive(Debug, Default)]
pub struct Code {
    pub nodes: Table<NodeId, Node>,
    pub order: Vec<NodeId>,
    /// In layout order.
    pub blocks: Table<BlockId, Block>,
    /// By node.
    pub origins: crate::Origins,
    old_order: Vec<NodeId>,
}

impl std::ops::Index<NodeId> for Code {
    type Output = Node;

    #[inline]
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl Code {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.order.clear();
        self.blocks.clear();
    }

    /// Appends a new node to the order.
    #[inline(always)]
    pub fn push(&mut self, inst: Inst, target: Target) -> &mut Node {
        let node = self.push_blank(inst.opcode);
        node.inst = inst;
        node.describe(target);
        node
    }

    /// [`Code::push`] for a wait or a hint that will get no note. Most are encoded at once.
    #[inline(always)]
    pub fn push_control(&mut self, inst: Inst, target: Target) {
        let node = self.push_blank(inst.opcode);
        node.inst.srcs[0] = inst.srcs[0];
        node.set_immediate(inst.mods.simm16(), target);
    }

    /// Appends a node without operands or facts, in the short form.
    #[inline(always)]
    pub fn push_blank(&mut self, opcode: Opcode) -> &mut Node {
        let id = self.nodes.next_key();
        self.order.push(id);
        self.nodes.push_with(|| Node::ZEROS);
        let node = &mut self.nodes[id];
        node.inst.opcode = opcode;
        node
    }

    /// Takes back the last node.
    pub fn pop(&mut self) {
        self.nodes.truncate(self.nodes.len() - 1);
        self.order.pop();
    }

    /// Makes a block of the nodes that were pushed since the last block ended.
    pub fn end_block(&mut self, exit: Exit) -> &mut Block {
        let start = self.blocks.values().last().map_or(0, |block| block.span.end);
        let id = self.blocks.push(Block {
            span: start..self.order.len(),
            exit,
            is_edge: false,
            has_copies: false,
        });
        &mut self.blocks[id]
    }

    pub fn ids(&self, block: BlockId) -> &[NodeId] {
        &self.order[self.blocks[block].span.clone()]
    }

    pub fn block_nodes(&self, block: BlockId) -> impl DoubleEndedIterator<Item = &Node> {
        self.ids(block).iter().map(|&id| &self[id])
    }

    /// Takes [`NodeId::DROPPED`] out of the order.
    pub fn remove_dropped(&mut self) {
        let mut removed = 0;
        for Block { span, .. } in self.blocks.values_mut() {
            let is_dropped = |id: &&NodeId| **id == NodeId::DROPPED;
            let dropped = self.order[span.clone()].iter().filter(is_dropped).count();
            *span = span.start - removed..span.end - removed - dropped;
            removed += dropped;
        }
        if removed > 0 {
            self.order.retain(|&id| id != NodeId::DROPPED);
        }
    }

    /// Rebuilds the order. `fill` gets each block with its old nodes, and pushes those that it
    /// is to have; the block's span starts at the new place already.
    pub fn rewrite(&mut self, mut fill: impl FnMut(&mut Code, BlockId, &[NodeId])) {
        let old = std::mem::replace(&mut self.order, std::mem::take(&mut self.old_order));
        self.order.clear();
        for block in self.blocks.keys() {
            let Range { start, end } = self.blocks[block].span;
            self.blocks[block].span.start = self.order.len();
            fill(self, block, &old[start..end]);
            self.blocks[block].span.end = self.order.len();
        }
        self.old_order = old;
    }
}
