//! Changes to the edges of a graph that keep its phis right.

use crate::scalar::{Block, BlockId, End, Graph, Kind, Op, Value};
use smallvec::SmallVec;

impl Graph {
    /// A block with no nodes and no predecessors. The caller enters it in its successors' lists.
    pub(super) fn add_empty_block(&mut self, end: End) -> BlockId {
        self.blocks.push(Block { end, ..Block::default() });
        self.blocks.len() as BlockId - 1
    }

    pub(super) fn redirect(&mut self, source: BlockId, from: BlockId, to: BlockId) {
        let targets = self.blocks[source as usize].end.targets_mut();
        targets.iter_mut().filter(|target| **target == from).for_each(|target| *target = to);
    }

    /// Puts an empty block on the edge from `target`'s predecessor number `index`.
    pub(super) fn split_edge(&mut self, target: BlockId, index: usize) -> BlockId {
        let middle = self.add_empty_block(End::Jump(target));
        let source = std::mem::replace(&mut self.blocks[target as usize].preds[index], middle);
        self.blocks[middle as usize].preds.push(source);
        self.redirect(source, target, middle);
        middle
    }

    pub(super) fn add_phi(&mut self, block: BlockId, kind: Kind, incoming: &[Value]) -> Value {
        let phi = self.add(Op::Phi, kind, 0, incoming);
        self.blocks[block as usize].phis.push(phi);
        phi
    }

    /// Enters a new predecessor, from which phi number *n* takes `incoming(n)`.
    pub(super) fn add_pred(
        &mut self,
        target: BlockId,
        source: BlockId,
        incoming: impl Fn(usize) -> Value,
    ) {
        self.blocks[target as usize].preds.push(source);
        for n in 0..self.blocks[target as usize].phis.len() {
            let phi = self.blocks[target as usize].phis[n];
            let mut args: SmallVec<[Value; 8]> = self.args(phi).into();
            args.push(incoming(n));
            self.set_args(phi, &args);
        }
    }

    /// Drops the predecessors that `keep` refuses, and their phi arguments.
    pub(super) fn retain_preds(&mut self, target: BlockId, keep: impl Fn(BlockId) -> bool) {
        let block = &mut self.blocks[target as usize];
        if block.preds.iter().all(|&pred| keep(pred)) {
            return;
        }
        for phi in &block.phis {
            let node = &mut self.nodes[phi.index()];
            let args = &mut self.arg_pool[node.first as usize..];
            node.count = 0;
            for (index, _) in block.preds.iter().enumerate().filter(|&(_, &pred)| keep(pred)) {
                args[node.count as usize] = args[index];
                node.count += 1;
            }
        }
        block.preds.retain(|pred| keep(*pred));
    }

    /// Leads the `chosen` predecessors of `target` to it through one new block.
    pub(super) fn funnel(&mut self, target: BlockId, chosen: impl Fn(BlockId) -> bool) {
        let funnel = self.add_empty_block(End::Jump(target));
        let preds = self.blocks[target as usize].preds.clone();
        for phi in self.blocks[target as usize].phis.clone() {
            let args = self.args(phi).iter().zip(&preds).filter(|&(_, &pred)| chosen(pred));
            let args: SmallVec<[Value; 8]> = args.map(|(&arg, _)| arg).collect();
            self.add_phi(funnel, self[phi].kind, &args);
        }
        for &pred in preds.iter().filter(|&&pred| chosen(pred)) {
            self.redirect(pred, target, funnel);
            self.blocks[funnel as usize].preds.push(pred);
        }
        self.retain_preds(target, |pred| !chosen(pred));
        let merged = self.blocks[funnel as usize].phis.clone();
        self.add_pred(target, funnel, |n| merged[n]);
    }
}
