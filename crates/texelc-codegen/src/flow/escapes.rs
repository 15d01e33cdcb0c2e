//! Values that are read after a loop which lanes leave at different times (temporal divergence).
//! Each lane must get the value of its own last iteration, which an SGPR or a mask does not keep.

use super::lanes::LaneFlow;
use crate::scalar::{BlockId, Class, End, Graph, Kind, Marks, Node, Op, Value};

/// Whether `user` lies outside a divergent loop that makes `node`. A constant is the entry's.
#[inline(always)]
pub(super) fn escapes(flow: &LaneFlow, node: &Node, user: BlockId) -> bool {
    user > flow.blocks[node.block].escape_after
}

/// Makes each such use read an [`Op::Escape`] of its value.
pub(super) fn route_escapes(graph: &mut Graph, flow: &LaneFlow) {
    if flow.first_escape == BlockId::NONE {
        return;
    }
    for id in graph.blocks.keys() {
        for n in 0..graph.blocks[id].phis.len() {
            let phi = graph.blocks[id].phis[n];
            for index in 0..graph[phi].arg_count() {
                route(graph, flow, phi, index, graph.blocks[id].preds[index]);
            }
        }
        if id <= flow.first_escape {
            continue;
        }
        let mut cursor = graph.blocks[id].start;
        while let Some(user) = graph.advance(&mut cursor, |_| true) {
            if graph.any_arg(user, |arg| escapes(flow, arg, id)) {
                (0..graph[user].arg_count()).for_each(|index| route(graph, flow, user, index, id));
            }
        }
        if let End::Branch { condition, targets } = graph.blocks[id].end
            && escapes(flow, &graph[condition], id)
        {
            let condition = seen_from(graph, condition, id);
            graph.blocks[id].end = End::Branch { condition, targets };
        }
    }
}

/// For the argument number `index` of `user`, which is read in `block`.
#[inline(always)]
fn route(graph: &mut Graph, flow: &LaneFlow, user: Value, index: usize, block: BlockId) {
    let arg = graph.arg(user, index);
    if escapes(flow, &graph[arg], block) {
        graph.args_mut(user)[index] = seen_from(graph, arg, block);
    }
}

/// What stands in `user` for a value that escapes.
fn seen_from(graph: &mut Graph, value: Value, user: BlockId) -> Value {
    let node = graph[value];
    let is_per_lane = node.class == Class::Divergent
        && node.kind != Kind::Bool
        && !node.marks.contains(Marks::WHOLE_WAVE);
    if is_per_lane {
        return value;
    }
    graph[value].marks |= Marks::ESCAPES;
    let escape = graph.add_unplaced(Op::Escape, node.kind, &[value]);
    (graph[escape].class, graph[escape].uses, graph[escape].block) = (Class::Divergent, 1, user);
    escape
}
