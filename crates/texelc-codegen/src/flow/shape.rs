//! Brings a graph into the form that the later passes rely on:
//!
//! - every reachable block has only reachable predecessors, and can reach the one that returns;
//! - every cycle is a loop whose header has two predecessors: the preheader, then the latch;
//! - no edge leads from a block with two successors to one with several predecessors.

use super::dominators::Dominators;
use super::irreducible::make_reducible;
use crate::scalar::{BlockId, End, Graph, Kind, Value};

/// Leaves `dominators` valid for the new graph.
pub fn shape(graph: &mut Graph, dominators: &mut Dominators) {
    analyse(graph, dominators);
    for &block in &dominators.order {
        graph.retain_preds(block, |pred| dominators.is_reachable(pred));
    }
    if retreating_edges(graph, dominators).next().is_some() {
        if open_endless_loops(graph, dominators) {
            analyse(graph, dominators);
        }
        if retreating_edges(graph, dominators).any(|(from, to)| !dominators.dominates(to, from)) {
            make_reducible(graph, &dominators.order);
            analyse(graph, dominators);
        }
        simplify_headers(graph, dominators);
    }
    let analysed = dominators.rank.len();
    for block in 0..graph.blocks.len() as BlockId {
        if block as usize >= analysed || dominators.is_reachable(block) {
            split_critical_edges(graph, block);
        }
    }
    if graph.blocks.len() > analysed {
        analyse(graph, dominators);
    }
}

fn analyse(graph: &Graph, dominators: &mut Dominators) {
    let successor = |block: u32, n| graph.blocks[block as usize].end.targets().get(n).copied();
    dominators.compute(graph.blocks.len(), successor);
}

fn retreating_edges(
    graph: &Graph,
    dominators: &Dominators,
) -> impl Iterator<Item = (BlockId, BlockId)> {
    let edges = dominators.order.iter().flat_map(|&source| {
        graph.blocks[source as usize].end.targets().iter().map(move |&target| (source, target))
    });
    edges.filter(|&(source, target)| dominators.is_retreating(source, target))
}

/// Adds an exit that is never taken to each loop that has none. Returns whether there was one.
fn open_endless_loops(graph: &mut Graph, dominators: &Dominators) -> bool {
    let exit = graph.exit;
    graph.retain_preds(exit, |pred| dominators.is_reachable(pred));
    let mut ends = vec![false; graph.blocks.len()];
    let mut mark_from = |graph: &Graph, block: BlockId| {
        let mut stack = vec![block];
        let was_marked = ends[block as usize];
        while let Some(block) = stack.pop() {
            if ends.get_mut(block as usize).is_some_and(|end| !std::mem::replace(end, true)) {
                stack.extend(&graph.blocks[block as usize].preds);
            }
        }
        !was_marked
    };
    mark_from(graph, exit);

    let mut opened = false;
    for &block in dominators.order.iter().rev() {
        if !mark_from(graph, block) {
            continue;
        }
        let target = graph.blocks[block as usize].end.targets()[0];
        let preds = &graph.blocks[target as usize].preds;
        let index = preds.iter().position(|&pred| pred == block).unwrap_or_default();
        let middle = graph.split_edge(target, index);
        graph.blocks[middle as usize].end =
            End::Branch { condition: Value::TRUE, targets: [target, exit] };
        graph.add_pred(exit, middle, |_| Value::undefined(Kind::Word));
        opened = true;
    }
    opened
}

fn simplify_headers(graph: &mut Graph, dominators: &Dominators) {
    for &header in &dominators.order {
        let is_latch = |pred: BlockId| {
            (pred as usize) < dominators.rank.len() && dominators.is_retreating(pred, header)
        };
        let preds = &graph.blocks[header as usize].preds;
        let latches = preds.iter().filter(|&&pred| is_latch(pred)).count();
        if latches == 0 {
            continue;
        }
        if preds.len() - latches > 1 {
            graph.funnel(header, |pred| !is_latch(pred));
        }
        if latches > 1 {
            graph.funnel(header, is_latch);
        }
        let block = &mut graph.blocks[header as usize];
        if is_latch(block.preds[0]) {
            block.preds.swap(0, 1);
            for phi in &block.phis {
                let first = graph.nodes[phi.index()].first as usize;
                graph.arg_pool.swap(first, first + 1);
            }
        }
    }
}

fn split_critical_edges(graph: &mut Graph, block: BlockId) {
    let count = graph.blocks[block as usize].preds.len();
    for index in (0..count).filter(|_| count > 1) {
        let pred = graph.blocks[block as usize].preds[index];
        if matches!(graph.blocks[pred as usize].end, End::Branch { .. }) {
            graph.split_edge(block, index);
        }
    }
}
