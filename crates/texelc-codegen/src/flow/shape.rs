//! Brings a graph into the form that the later passes rely on:
//!
//! - every reachable block has only reachable predecessors, and can reach the one that returns;
//! - every cycle is a loop whose header has two predecessors: the preheader, then the latch;
//! - no edge leads from a block with two successors to one with several predecessors.

use super::dominators::Dominators;
use super::irreducible::make_reducible;
use crate::Result;
use crate::scalar::{BlockId, End, Graph, Kind, Value};
use crate::table::Table;
use cranelift_entity::EntityRef;

/// Leaves the order and the parents in `dominators` valid for the new graph.
pub fn shape(graph: &mut Graph, dominators: &mut Dominators) -> Result<()> {
    search(graph, dominators);
    if dominators.order.len() < graph.blocks.len() {
        for &block in &dominators.order {
            graph.retain_preds(block, |pred| dominators.is_reachable(pred));
        }
    }
    if dominators.has_cycles() {
        if open_endless_loops(graph, dominators) {
            search(graph, dominators);
        }
        if !graph.is_reducible {
            if !dominators.compute_for(graph) {
                make_reducible(graph, &dominators.order)?;
            }
            search(graph, dominators);
        }
        simplify_headers(graph, dominators);
    }
    let analysed = dominators.block_count();
    for block in graph.blocks.keys() {
        if graph.blocks[block].preds.len() > 1
            && (block.index() >= analysed || dominators.is_reachable(block))
        {
            split_critical_edges(graph, block);
        }
    }
    if graph.blocks.len() > analysed {
        search(graph, dominators);
    }
    dominators.find_parents(|block| graph.blocks[block].end.targets());
    Ok(())
}

#[inline(never)]
fn search(graph: &Graph, dominators: &mut Dominators) {
    dominators.search(graph.blocks.len(), |block| graph.blocks[block].end.targets());
}

/// Adds an exit that is never taken to each loop that has none. Returns whether there was one.
fn open_endless_loops(graph: &mut Graph, dominators: &Dominators) -> bool {
    let exit = graph.exit;
    graph.retain_preds(exit, |pred| dominators.is_reachable(pred));
    let mut ends = Table::filled(graph.blocks.len(), false);
    let mut stack = Vec::new();
    let mut mark_from = |graph: &Graph, block: BlockId| {
        if ends[block] {
            return false;
        }
        stack.push(block);
        while let Some(block) = stack.pop() {
            if ends.get_mut(block).is_some_and(|end| !std::mem::replace(end, true)) {
                graph.blocks[block].preds.iter().for_each(|&pred| stack.push(pred));
            }
        }
        true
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
    for &header in dominators.order.iter().filter(|&&block| dominators.is_header(block)) {
        let is_latch = |pred: BlockId| {
            pred.index() < dominators.block_count() && dominators.is_retreating(pred, header)
        };
        let preds = &graph.blocks[header].preds;
        let latches = preds.iter().filter(|&&pred| is_latch(pred)).count();
        if preds.len() - latches > 1 {
            graph.funnel(header, |pred| !is_latch(pred));
        }
        if latches > 1 {
            graph.funnel(header, is_latch);
        }
        let block = &mut graph.blocks[header];
        if is_latch(block.preds[0]) {
            block.preds.swap(0, 1);
            for phi in block.phis.clone() {
                graph.args_mut(phi).swap(0, 1);
            }
        }
    }
}

fn split_critical_edges(graph: &mut Graph, block: BlockId) {
    for index in 0..graph.blocks[block].preds.len() {
        let pred = graph.blocks[block].preds[index];
        if matches!(graph.blocks[pred].end, End::Branch { .. }) {
            graph.split_edge(block, index);
        }
    }
}
