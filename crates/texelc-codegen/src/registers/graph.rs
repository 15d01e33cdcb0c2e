//! One view of the linear and the logical graph, so that each pass handles both with the same code.

use super::by_block::ByBlock;
use crate::machine::{Bank, Block, BlockId, Function, Inst, Operand, Pseudo};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u16)]
pub enum Graph {
    Logical,
    Linear,
}

impl Graph {
    pub const BOTH: [Graph; 2] = [Graph::Logical, Graph::Linear];

    /// The graph along which a bank's temporaries live.
    pub fn of(bank: Bank) -> Graph {
        if bank == Bank::Vector { Graph::Logical } else { Graph::Linear }
    }

    pub fn of_phi(function: &Function, phi: &Inst) -> Graph {
        Graph::of(function.temps[function.operands[phi.first as usize].value as usize].bank)
    }

    pub fn preds(self, block: &Block) -> &[BlockId] {
        match self {
            Graph::Logical => &block.logical_preds,
            Graph::Linear => &block.linear_preds,
        }
    }

    #[inline]
    pub fn succs(self, block: &Block) -> SmallVec<[BlockId; 2]> {
        match self {
            Graph::Logical => SmallVec::from_slice(&block.logical_succs),
            Graph::Linear => block.exit.successors().collect(),
        }
    }

    /// The position of a block in a table that has an entry for each graph.
    pub fn node(self, block: BlockId) -> usize {
        block.0 as usize * 2 + self as usize
    }
}

pub fn phis(function: &Function, block: BlockId) -> impl Iterator<Item = &Inst> {
    let insts = function.block_insts(&function.blocks[block]);
    insts.iter().take_while(|inst| inst.is(Pseudo::Phi))
}

/// What a phi does on one edge.
#[derive(Clone, Copy, Debug)]
pub struct PhiInput {
    def: u32,
    source: u32,
    /// The phi's block.
    pub to: BlockId,
    pub graph: Graph,
    /// 1 if the phi has a source after this one. A `bool` would leave padding, which slows each copy.
    later: u16,
}

impl PhiInput {
    /// The position of the phi's result in the function's operands.
    #[inline(always)]
    pub fn def(self) -> usize {
        self.def as usize
    }

    /// That of its source.
    #[inline(always)]
    pub fn source(self) -> usize {
        self.source as usize
    }

    /// Whether the phi has a source after this one.
    #[inline(always)]
    pub fn has_next(self) -> bool {
        self.later != 0
    }
}

/// Visits the inputs of all phis, each with the block that it comes from.
#[inline(always)]
fn for_each_phi_input(function: &Function, mut visit: impl FnMut(BlockId, PhiInput)) {
    for (to, block) in function.blocks.iter() {
        for phi in phis(function, to) {
            let (graph, def) = (Graph::of_phi(function, phi), phi.first);
            let preds = graph.preds(block);
            assert!(preds.len() == phi.source_count as usize, "a phi lacks a source for an edge");
            let mut previous = None;
            for (source, &from) in (def + 1..).zip(preds) {
                // Both sides of a branch may lead here.
                if previous.replace(from) == Some(from) {
                    continue;
                }
                let later = u16::from(source < def + phi.source_count);
                visit(from, PhiInput { def, source, to, graph, later });
            }
        }
    }
}

/// The result and the source of each phi of `to`, on the edge from `from`. The checkers go by this,
/// and not by [`Outputs`].
pub fn phi_copies(
    function: &Function,
    graph: Graph,
    (from, to): (BlockId, BlockId),
) -> impl Iterator<Item = (Operand, Operand)> {
    let preds = graph.preds(&function.blocks[to]);
    #[expect(clippy::expect_used, reason = "the callers walk the graph's own edges")]
    let position = preds.iter().position(|&pred| pred == from).expect("the edge exists");
    let copy = move |phi| (function.defs(phi)[0], function.sources(phi)[position]);
    phis(function, to).filter(move |phi| Graph::of_phi(function, phi) == graph).map(copy)
}

/// For each block, the phi inputs of the edges that leave it. They count as uses at its end.
#[derive(Default)]
pub struct Outputs {
    unsorted: Vec<(BlockId, PhiInput)>,
    sorted: ByBlock<PhiInput>,
}

impl Outputs {
    pub fn find(&mut self, function: &Function) {
        self.unsorted.clear();
        for_each_phi_input(function, |from, input| self.unsorted.push((from, input)));
        self.sorted.fill(function.blocks.len(), self.unsorted.iter().copied());
    }

    #[inline(always)]
    pub fn of(&self, block: BlockId) -> &[PhiInput] {
        self.sorted.of(block)
    }
}
