//! Changes to the edges of a graph that keep its phis right.

use crate::scalar::{BlockId, End, Graph, Value};
use smallvec::SmallVec;

impl Graph {
    pub(super) fn redirect(&mut self, source: BlockId, from: BlockId, to: BlockId) {
        let targets = self.blocks[source].end.targets_mut();
        targets.iter_mut().filter(|target| **target == from).for_each(|target| *target = to);
    }

    /// Puts an empty block on the edge from `target`'s predecessor number `index`.
    pub(super) fn split_edge(&mut self, target: BlockId, index: usize) -> BlockId {
        let middle = self.add_block(End::Jump(target));
        let source = std::mem::replace(&mut self.blocks[target].preds[index], middle);
        self.blocks[middle].preds.push(source);
        self.redirect(source, target, middle);
        middle
    }

    /// Enters a new predecessor, from which phi number *n* takes `incoming(n)`.
    pub(super) fn add_pred(
        &mut self,
        target: BlockId,
        source: BlockId,
        incoming: impl Fn(usize) -> Value,
    ) {
        self.blocks[target].preds.push(source);
        for n in 0..self.blocks[target].phis.len() {
            let phi = self.blocks[target].phis[n];
            let mut args: SmallVec<[Value; 8]> = self.args(phi).into();
            args.push(incoming(n));
            self.set_args(phi, &args);
        }
    }

    /// Drops the predecessors that `keep` refuses, and their phi arguments.
    pub(super) fn retain_preds(&mut self, target: BlockId, keep: impl Fn(BlockId) -> bool) {
        if self.blocks[target].preds.iter().all(|&pred| keep(pred)) {
            return;
        }
        for phi in self.blocks[target].phis.clone() {
            let args = self.incoming_from(phi, &keep);
            self.set_args(phi, &args);
        }
        self.blocks[target].preds.retain(|pred| keep(*pred));
    }

    fn incoming_from(&self, phi: Value, chosen: impl Fn(BlockId) -> bool) -> SmallVec<[Value; 8]> {
        let edges = self.args(phi).iter().zip(&self.blocks[self[phi].block].preds);
        edges.filter(|&(_, &pred)| chosen(pred)).map(|(&arg, _)| arg).collect()
    }

    /// Leads the `chosen` predecessors of `target` to it through one new block.
    pub(super) fn funnel(&mut self, target: BlockId, chosen: impl Fn(BlockId) -> bool) {
        let funnel = self.add_block(End::Jump(target));
        let preds = self.blocks[target].preds.clone();
        for phi in self.blocks[target].phis.clone() {
            let args = self.incoming_from(phi, &chosen);
            self.add_phi(funnel, self[phi].kind, &args);
        }
        for &pred in preds.iter().filter(|&&pred| chosen(pred)) {
            self.redirect(pred, target, funnel);
            self.blocks[funnel].preds.push(pred);
        }
        self.retain_preds(target, |pred| !chosen(pred));
        let merged = self.blocks[funnel].phis.clone();
        self.add_pred(target, funnel, |n| merged[n]);
    }
}
