//! Where a pixel shader leaves whole-quad mode (WQM), in which helper lanes run for derivatives.

use super::masks::Masks;
use crate::machine;
use crate::scalar::{BlockId, Graph, Marks, Op, Value};
use texelc_isa::Class;

/// The node after which the mode ends, or the [`Op::Start`] of a block; `None` if nothing needs it.
/// It ends once, at the first place after the last need that all lanes pass, or a little later.
pub fn plan(graph: &mut Graph, masks: &Masks) -> Option<Value> {
    let last = if graph.has_quad_data { last_user_of_data(graph, masks) } else { last_user(graph) };
    let own = graph[last?].block;
    let passed_by_all = own.through(graph.exit).find(|&id: &BlockId| masks.blocks[id].top_level);
    let end = passed_by_all.filter(|&id| id != own).map(|id| graph.blocks[id].start).or(last)?;
    std::iter::successors(Some(end), |&end| last_near_image(graph, end)).last()
}

/// The last node that has [`Marks::WHOLE_QUAD`].
fn last_user(graph: &Graph) -> Option<Value> {
    let users =
        graph.whole_quad_users.iter().map(|&user| &graph[user]).filter(|user| user.uses > 0);
    let block = users.clone().map(|user| user.block).max()?;
    let mut cursor = graph.blocks[block].start;
    for _ in users.filter(|user| user.block == block) {
        graph.advance(&mut cursor, |node| node.marks.contains(Marks::WHOLE_QUAD));
    }
    Some(cursor)
}

/// The same, or a later one that reads [`Marks::QUAD_DATA`]. Data that is read where quads may not be
/// whole is made in all lanes.
fn last_user_of_data(graph: &mut Graph, masks: &Masks) -> Option<Value> {
    let (mut quads_are_whole, mut last) = (true, None);
    for id in graph.blocks.keys() {
        let mut cursor = graph.blocks[id].start;
        while let Some(value) = graph.advance(&mut cursor, |_| true) {
            quads_are_whole &= graph[value].op != Op::Kill;
            let reads_data = graph.any_arg(value, |arg| arg.marks.contains(Marks::QUAD_DATA));
            if reads_data || graph[value].marks.contains(Marks::WHOLE_QUAD) {
                last = Some(value);
            }
            if !reads_data || quads_are_whole && masks.blocks[id].top_level {
                continue;
            }
            for index in 0..graph[value].arg_count() {
                let arg = graph.arg(value, index);
                if graph[arg].marks.contains(Marks::QUAD_DATA) {
                    graph[arg].marks |= Marks::WHOLE_WAVE;
                }
            }
        }
    }
    last
}

/// No read rises above the end of the mode, so it would wait for the samples before it. Those that
/// follow one another closely stay inside, at the price of their helper lanes.
fn last_near_image(graph: &Graph, end: Value) -> Option<Value> {
    const REACH: usize = 96;
    let later = std::iter::successors(graph.next(end), |&value| graph.next(value));
    let is_free = |&value: &Value| {
        !graph[value].marks.intersects(Marks::ROOT | Marks::CONVERGENT) || reads_input(graph, value)
    };
    let near = later.filter(|&value| graph[value].uses > 0).take(REACH).take_while(is_free);
    near.filter(|&value| matches!(graph[value].op, Op::Image(_))).last()
}

/// Whether the node interpolates an input, which gives a lane the same in either mode.
fn reads_input(graph: &Graph, value: Value) -> bool {
    let Op::Machine(record) = graph[value].op else { return false };
    matches!(graph.machine_ops[record].op, machine::Op::Real(opcode)
        if matches!(opcode.class(), Class::Interp | Class::Vinterp | Class::LdsDirect))
}
