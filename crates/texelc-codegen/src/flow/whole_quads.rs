//! Where a pixel shader leaves whole-quad mode (WQM), in which helper lanes run for derivatives.

use super::masks::Masks;
use crate::scalar::{BlockId, Graph, Marks, Op, Value};

/// The node after which the mode ends, or the [`Op::Start`] of a block; `None` if nothing needs it.
/// It ends once, at the first place after the last need that all lanes pass, or a little later.
pub fn plan(graph: &mut Graph, masks: &Masks) -> Option<Value> {
    if !graph.may_need_whole_quads {
        return None;
    }
    let (mut quads_are_whole, has_quad_data) = (true, graph.has_quad_data);
    let mut last = None;
    for id in graph.blocks.keys() {
        let mut cursor = graph.blocks[id].start;
        while let Some(value) = graph
            .advance(&mut cursor, |node| has_quad_data || node.marks.contains(Marks::WHOLE_QUAD))
        {
            let node = &graph[value];
            quads_are_whole &= node.op != Op::Kill;
            let mut needs_quads = node.marks.contains(Marks::WHOLE_QUAD);
            for slot in if has_quad_data { node.arg_range() } else { 0..0 } {
                let arg = &mut graph.nodes[graph.arg_pool[slot]];
                if arg.marks.contains(Marks::QUAD_DATA) {
                    needs_quads = true;
                    if !(quads_are_whole && masks.blocks[id].top_level) {
                        arg.marks |= Marks::WHOLE_WAVE;
                    }
                }
            }
            if needs_quads {
                last = Some(value);
            }
        }
    }
    let own = graph[last?].block;
    let passed_by_all = own.through(graph.exit).find(|&id: &BlockId| masks.blocks[id].top_level);
    let end = passed_by_all.filter(|&id| id != own).map(|id| graph.blocks[id].start).or(last)?;
    std::iter::successors(Some(end), |&end| last_near_image(graph, end)).last()
}

/// No read rises above the end of the mode, so it would wait for the samples before it. Those that
/// follow one another closely stay inside, at the price of their helper lanes.
fn last_near_image(graph: &Graph, end: Value) -> Option<Value> {
    const REACH: usize = 96;
    let later = std::iter::successors(graph.next(end), |&value| graph.next(value));
    let is_free = |&value: &Value| !graph[value].marks.intersects(Marks::ROOT | Marks::CONVERGENT);
    let near = later.filter(|&value| graph[value].uses > 0).take(REACH).take_while(is_free);
    near.filter(|&value| matches!(graph[value].op, Op::Image(_))).last()
}
