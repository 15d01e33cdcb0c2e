//! Brings a graph into the form that the later passes rely on:
//!
//! - every reachable block has only reachable predecessors, and can reach the one that returns;
//! - every cycle is a loop whose header has two predecessors: the preheader, then the latch;
//! - no edge leads from a block with two successors to one with several predecessors.

use super::dominators::Dominators;
use super::irreducible::make_reducible;
use crate::scalar::{BlockId, End, Graph, Kind, Value};
use crate::table::Table;
use cranelift_entity::EntityRef;

/// Leaves `dominators` valid for the new graph.
pub fn shape(graph: &mut Graph, dominators: &mut Dominators) {
    dominators.compute_for(graph);
    for &block in &dominators.order {
        graph.retain_preds(block, |pred| dominators.is_reachable(pred));
    }
    if retreating_edges(graph, dominators).next().is_some() {
        if open_endless_loops(graph, dominators) {
            dominators.compute_for(graph);
        }
        if retreating_edges(graph, dominators).any(|(from, to)| !dominators.dominates(to, from)) {
            make_reducible(graph, &dominators.order);
            dominators.compute_for(graph);
        }
        simplify_headers(graph, dominators);
    }
    let analysed = dominators.block_count();
    for block in graph.blocks.keys() {
        if block.index() >= analysed || dominators.is_reachable(block) {
            split_critical_edges(graph, block);
        }
    }
    if graph.blocks.len() > analysed {
        dominators.compute_for(graph);
    }
}

fn retreating_edges(
    graph: &Graph,
    dominators: &Dominators,
) -> impl Iterator<Item = (BlockId, BlockId)> {
    let edges = dominators.order.iter().flat_map(|&source| {
        graph.blocks[source].end.targets().iter().map(move |&target| (source, target))
    });
    edges.filter(|&(source, target)| dominators.is_retreating(source, target))
}

/// Adds an exit that is never taken to each loop that has none. Returns whether there was one.
fn open_endless_loops(graph: &mut Graph, dominators: &Dominators) -> bool {
    let exit = graph.exit;
    graph.retain_preds(exit, |pred| dominators.is_reachable(pred));
    let mut ends = Table::filled(graph.blocks.len(), false);
    let mut stack = Vec::new();
    let mut mark_from = |graph: &Graph, block: BlockId| {
        stack.push(block);
        let was_marked = ends[block];
        while let Some(block) = stack.pop() {
            if ends.get_mut(block).is_some_and(|end| !std::mem::replace(end, true)) {
                stack.extend(&graph.blocks[block].preds);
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
        let target = graph.blocks[block].end.targets()[0];
        let Some(index) = graph.blocks[target].preds.iter().position(|&pred| pred == block) else {
            continue;
        };
        let middle = graph.split_edge(target, index);
        graph.blocks[middle].end = End::Branch { condition: Value::TRUE, targets: [target, exit] };
        graph.add_pred(exit, middle, |_| Value::undefined(Kind::Word));
        opened = true;
    }
    opened
}

fn simplify_headers(graph: &mut Graph, dominators: &Dominators) {
    for &header in &dominators.order {
        let is_latch = |pred: BlockId| {
            pred.index() < dominators.block_count() && dominators.is_retreating(pred, header)
        };
        let preds = &graph.blocks[header].preds;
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
        let block = &mut graph.blocks[header];
        if is_latch(block.preds[0]) {
            block.preds.swap(0, 1);
            for phi in &block.phis {
                let first = graph.nodes[*phi].arg_range().start;
                graph.arg_pool.swap(first, first + 1);
            }
        }
    }
}

fn split_critical_edges(graph: &mut Graph, block: BlockId) {
    let count = graph.blocks[block].preds.len();
    for index in (0..count).filter(|_| count > 1) {
        let pred = graph.blocks[block].preds[index];
        if matches!(graph.blocks[pred].end, End::Branch { .. }) {
            graph.split_edge(block, index);
        }
    }
}
