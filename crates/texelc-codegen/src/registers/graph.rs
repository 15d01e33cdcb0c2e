//! One view of the linear and the logical graph, so that each pass handles both with the same code.

use super::bit_set::BitSet;
use crate::machine::{Bank, Block, BlockId, Function, Inst, Pseudo};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

    /// The bits of a live set that belong to the graph's temporaries.
    #[inline]
    pub fn bits(self) -> &'static BitSet {
        static HALVES: [BitSet; 2] = [BitSet::half(false), BitSet::half(true)];
        &HALVES[self as usize]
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

#[inline(always)]
pub fn has_phis(function: &Function, block: BlockId) -> bool {
    let insts = &function.blocks[block].insts;
    !insts.is_empty() && function.insts[insts.start as usize].is(Pseudo::Phi)
}

/// What a phi does on one edge, as positions in the function's operands.
#[derive(Clone, Copy, Debug)]
pub struct PhiInput {
    pub def: usize,
    pub source: usize,
    /// Whether the phi has a source after this one.
    pub has_next: bool,
}

/// Visits the inputs of the phis of `to` on the edge from `from`.
#[inline(always)]
pub fn for_each_input(
    function: &Function,
    graph: Graph,
    (from, to): (BlockId, BlockId),
    mut visit: impl FnMut(PhiInput),
) {
    if !has_phis(function, to) {
        return;
    }
    let preds = graph.preds(&function.blocks[to]);
    let position = preds.iter().take_while(|&&pred| pred != from).count();
    assert!(position < preds.len(), "an edge is missing among its target's predecessors");
    let has_next = position + 1 < preds.len();
    for phi in phis(function, to) {
        if Graph::of_phi(function, phi) == graph {
            let def = phi.first as usize;
            visit(PhiInput { def, source: def + 1 + position, has_next });
        }
    }
}

/// Visits the phi inputs of every edge that leaves a block. They count as uses at its end.
pub fn for_each_output(function: &Function, block: BlockId, mut visit: impl FnMut(PhiInput)) {
    let from = &function.blocks[block];
    for &to in &from.logical_succs {
        for_each_input(function, Graph::Logical, (block, to), &mut visit);
    }
    for to in from.exit.successors() {
        for_each_input(function, Graph::Linear, (block, to), &mut visit);
    }
}
