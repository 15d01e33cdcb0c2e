//! Finds the nodes that matter and counts their uses, and spreads the whole-wave mark.

use super::{End, Graph, Kind, Marks, Node, Op, Value};
use std::ops::Range;

#[derive(Default)]
pub struct Pruner {
    /// Needed nodes that the backward walk has already passed.
    missed: Vec<Value>,
    whole_wave_results: Vec<Value>,
}

impl Pruner {
    pub fn run(&mut self, graph: &mut Graph) {
        for id in 0..graph.blocks.len() {
            let mut phis = std::mem::take(&mut graph.blocks[id].phis);
            phis.retain(|&mut phi| !forward_if_trivial(graph, phi));
            graph.blocks[id].phis = phis;
        }
        for id in 0..graph.blocks.len() {
            let Range { start, end } = graph.blocks[id].nodes;
            let nodes = graph.nodes[start as usize..end as usize].iter_mut();
            nodes
                .filter(|node| node.marks.contains(Marks::ROOT))
                .for_each(|node| add_use(node, Node::KEPT));
            if let End::Branch { condition, mut targets } = graph.blocks[id].end {
                let mut condition = resolve(graph, condition);
                if graph[condition].op == Op::Not {
                    condition = resolve(graph, graph.arg(condition, 0));
                    targets.reverse();
                }
                graph.blocks[id].end = End::Branch { condition, targets };
                add_use(&mut graph[condition], 0);
            }
        }
        // Nearly all arguments stand before their users.
        for cursor in (0..graph.nodes.len() as u32).rev().map(Value) {
            if graph[cursor].uses != 0 {
                self.count_arguments(graph, cursor, cursor);
                while let Some(user) = self.missed.pop() {
                    self.count_arguments(graph, user, cursor);
                }
            }
        }
        for block in &mut graph.blocks {
            block.phis.retain(|phi| graph.nodes[phi.index()].uses > 0);
        }
        self.spread_whole_wave(graph);
    }

    #[inline(always)]
    fn count_arguments(&mut self, graph: &mut Graph, user: Value, cursor: Value) {
        let node = &graph[user];
        if matches!(node.op, Op::FromWholeWave) {
            self.whole_wave_results.push(user);
        }
        let part_bit = 1 << (node.imm & 31);
        for slot in node.arg_range() {
            let mut arg = graph.arg_pool[slot];
            if matches!(graph[arg].op, Op::Copy) {
                arg = resolve(graph, arg);
                graph.arg_pool[slot] = arg;
            }
            let node = &mut graph[arg];
            if arg > cursor && node.uses == 0 {
                self.missed.push(arg);
            }
            add_use(node, part_bit);
        }
    }

    /// Marks the arithmetic, lane exchanges and loads that lead to a whole-wave result. What leads
    /// only to whole-quad results is limited to those quads.
    fn spread_whole_wave(&mut self, graph: &mut Graph) {
        self.whole_wave_results
            .sort_by_key(|&result| !graph[result].marks.contains(Marks::IN_QUADS));
        while let Some(user) = self.whole_wave_results.pop() {
            let in_quads = graph[user].marks & Marks::IN_QUADS;
            for slot in graph[user].arg_range() {
                let arg = graph.arg_pool[slot];
                let is_new = !graph[arg].marks.contains(Marks::WHOLE_WAVE);
                if is_new && may_run_in_more_lanes(graph, arg, !in_quads.is_empty()) {
                    graph[arg].marks |= Marks::WHOLE_WAVE | in_quads;
                    self.whole_wave_results.push(arg);
                }
            }
        }
    }
}

fn may_run_in_more_lanes(graph: &Graph, value: Value, in_quads: bool) -> bool {
    let node = &graph[value];
    match node.op {
        Op::Machine => graph.machine_ops[node.imm as usize].effects.is_empty(),
        Op::Memory | Op::Image => !node.marks.contains(Marks::ROOT),
        Op::Part => may_run_in_more_lanes(graph, graph.arg(value, 0), in_quads),
        // A helper lane has inputs, and a lane that was never launched has none.
        Op::Argument => in_quads && node.class != super::Class::Scalar,
        Op::Alu(_) | Op::Neg | Op::Abs | Op::Pack | Op::Add64 | Op::Sub64 | Op::Copy => true,
        Op::And | Op::Or | Op::Xor | Op::AndNot | Op::Not => true,
        _ => false,
    }
}

#[inline(always)]
fn add_use(node: &mut Node, part_bit: u32) {
    node.uses = if node.kind == Kind::Tuple { node.uses | part_bit } else { node.uses + 1 };
}

/// Takes back one use of `value`, and those of what only it needed.
pub fn release(graph: &mut Graph, value: Value, work: &mut Vec<Value>) {
    work.push(value);
    while let Some(value) = work.pop() {
        graph[value].uses -= 1;
        let node = graph[value];
        // A tuple does not count its parts' uses, and a phi stays in its block's list.
        if node.uses == 0 && !matches!(node.op, Op::Part | Op::Phi) {
            work.extend(graph.args(value));
        }
    }
}

/// A phi that has one source, besides itself, becomes an unmarked copy, which uses pass over.
fn forward_if_trivial(graph: &mut Graph, phi: Value) -> bool {
    let mut sources =
        graph.args(phi).iter().map(|&arg| resolve(graph, arg)).filter(|&arg| arg != phi);
    let source = sources.next().unwrap_or(Value::undefined(graph[phi].kind));
    let is_trivial = sources.all(|other| other == source);
    drop(sources);
    if is_trivial {
        graph[phi].op = Op::Copy;
        graph.set_args(phi, &[source]);
    }
    is_trivial
}

#[inline]
fn resolve(graph: &Graph, mut value: Value) -> Value {
    while graph[value].op == Op::Copy && graph[value].marks.is_empty() {
        value = graph.arg(value, 0);
    }
    value
}
