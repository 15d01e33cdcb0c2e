//! Values that are read after a loop which lanes leave at different times (temporal divergence).
//! Each lane must get the value of its own last iteration, which an SGPR or a mask does not keep.

use super::lanes::LaneFlow;
use crate::scalar::{BlockId, Class, End, Graph, Kind, Marks, Op, Value};

/// Whether `user` lies outside a divergent loop that makes `value`.
#[inline]
pub(super) fn escapes(graph: &Graph, flow: &LaneFlow, value: Value, user: BlockId) -> bool {
    let node = &graph[value];
    node.block != user && !node.op.is_constant() && user > flow.blocks[node.block].escape_after
}

/// Makes each such use read an [`Op::Escape`] of its value.
pub(super) fn route_escapes(graph: &mut Graph, flow: &LaneFlow) {
    let Some(first_end) = flow.blocks.values().filter_map(|block| block.escape_after.some()).min()
    else {
        return;
    };
    for id in graph.blocks.keys() {
        for phi in graph.blocks[id].phis.clone() {
            for (index, slot) in graph[phi].arg_range().enumerate() {
                let pred = graph.blocks[id].preds[index];
                graph.arg_pool[slot] = seen_from(graph, flow, graph.arg_pool[slot], pred);
            }
        }
        if id <= first_end {
            continue;
        }
        let mut cursor = graph.blocks[id].start;
        while let Some(user) = graph.advance(&mut cursor, |_| true) {
            for slot in graph[user].arg_range() {
                graph.arg_pool[slot] = seen_from(graph, flow, graph.arg_pool[slot], id);
            }
        }
        if let End::Branch { condition, targets } = graph.blocks[id].end {
            let condition = seen_from(graph, flow, condition, id);
            graph.blocks[id].end = End::Branch { condition, targets };
        }
    }
}

#[inline]
fn seen_from(graph: &mut Graph, flow: &LaneFlow, value: Value, user: BlockId) -> Value {
    if !escapes(graph, flow, value, user) {
        return value;
    }
    let node = graph[value];
    let is_per_lane = node.class == Class::Divergent
        && node.kind != Kind::Bool
        && !node.marks.contains(Marks::WHOLE_WAVE);
    if is_per_lane {
        return value;
    }
    graph[value].marks |= Marks::ESCAPES;
    let escape = graph.add(Op::Escape, node.kind, &[value]);
    (graph[escape].class, graph[escape].uses, graph[escape].block) = (Class::Divergent, 1, user);
    escape
}
