//! Finds the sections that run in inactive lanes too (whole-wave mode, and strict whole-quad mode):
//! all that feeds an [`Op::FromWholeWave`], back to an [`Op::SetInactive`] or to what cannot.
//! What feeds a dual-source export is such a section too, where its quads may not be whole.

use super::{Class, Graph, Marks, Op, Value};

pub fn mark_sections(graph: &mut Graph) {
    if graph.whole_wave_results.is_empty() && graph.dual_source_words.is_empty() {
        return;
    }
    let mut work = graph.whole_wave_results.clone();
    if !graph.dual_source_words.is_empty() && !quads_stay_whole(graph) {
        work.extend(&graph.dual_source_words);
    }
    work.retain(|&result| graph[result].uses > 0);
    // The whole wave comes first: it serves a node that both kinds of section need.
    work.sort_by_key(|&result| !graph[result].marks.contains(Marks::IN_QUADS));
    while let Some(user) = work.pop() {
        let in_quads = graph[user].marks & Marks::IN_QUADS;
        for index in 0..graph[user].arg_count() {
            let arg = graph.arg(user, index);
            let is_new = !graph[arg].marks.contains(Marks::WHOLE_WAVE);
            if is_new && may_run_in_more_lanes(graph, arg, !in_quads.is_empty()) {
                graph[arg].marks |= Marks::WHOLE_WAVE | Marks::CONVERGENT | in_quads;
                work.push(arg);
            }
        }
    }
}

/// Whether plain whole-quad mode brings every lane of a quad to the dual-source exports.
fn quads_stay_whole(graph: &Graph) -> bool {
    let is_last = |block| block == graph.exit || graph.blocks[graph.exit].preds[..] == [block];
    graph.nodes.values().all(|node| node.op != Op::Kill)
        && graph.dual_source_words.iter().all(|&word| is_last(graph[word].block))
}

fn may_run_in_more_lanes(graph: &Graph, value: Value, in_quads: bool) -> bool {
    let node = &graph[value];
    match node.op {
        Op::Machine(record) => graph.machine_ops[record].effects.is_empty(),
        Op::Memory(_) | Op::Image(_) => !node.marks.contains(Marks::ROOT),
        Op::Part(_) => may_run_in_more_lanes(graph, graph.arg(value, 0), in_quads),
        // A helper lane has inputs, and a lane that was never launched has none.
        Op::Argument(_) => in_quads && node.class != Class::Scalar,
        op => op.is_arithmetic() || op == Op::Copy,
    }
}
