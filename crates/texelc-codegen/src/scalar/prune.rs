//! Finds the nodes that matter and counts their uses (dead-code elimination). On the way it drops
//! the phis that have one source, and leads each use past the values that were replaced.

use super::{BlockId, End, Graph, Marks, Node, Op, Value};
use cranelift_entity::EntityRef;

#[derive(Default)]
pub struct Pruner {
    /// Needed nodes that the backward walk has already passed.
    missed: Vec<Value>,
}

impl Pruner {
    /// Prunes a graph whose uses were counted before.
    pub fn run_again(&mut self, graph: &mut Graph) {
        graph.nodes.values_mut().for_each(|node| (node.uses, node.used_parts) = (0, 0));
        self.run(graph);
    }

    pub fn run(&mut self, graph: &mut Graph) {
        for id in graph.blocks.keys() {
            if graph.blocks[id].phis.is_empty() {
                continue;
            }
            let mut phis = std::mem::take(&mut graph.blocks[id].phis);
            phis.retain(|&mut phi| !forward_if_trivial(graph, phi));
            graph.blocks[id].phis = phis;
        }
        for id in graph.blocks.keys() {
            count_branch(graph, id);
        }
        self.count_uses(graph);
        for block in graph.blocks.values_mut().filter(|block| !block.phis.is_empty()) {
            block.phis.retain(|&mut phi| graph.nodes[phi].uses > 0);
        }
    }

    /// Nearly all arguments are older than their users. Layout has dropped the roots that no path
    /// reaches.
    #[inline(never)]
    fn count_uses(&mut self, graph: &mut Graph) {
        for cursor in graph.nodes.keys().rev() {
            let node = &mut graph[cursor];
            node.uses += u32::from(node.marks.contains(Marks::ROOT));
            if node.uses != 0 && !count_if_usual(graph, cursor) {
                self.count_any(graph, cursor);
            }
        }
    }

    /// Counts the arguments of `cursor`, and those of the later nodes that this shows to be needed.
    #[inline(never)]
    fn count_any(&mut self, graph: &mut Graph, cursor: Value) {
        let mut next = Some(cursor);
        while let Some(user) = next {
            let part_bit = if let Op::Part(index) = graph[user].op { 1 << index } else { 0 };
            for index in 0..graph[user].arg_count() {
                let arg = graph.resolve(graph.arg(user, index));
                graph.args_mut(user)[index] = arg;
                let node = &mut graph[arg];
                if arg > cursor && node.uses == 0 {
                    self.missed.push(arg);
                }
                node.uses += 1;
                node.used_parts |= part_bit;
            }
            next = self.missed.pop();
        }
    }
}

/// Counts a node's arguments if all are older and none is a copy, and returns whether that is so.
#[inline(always)]
fn count_if_usual(graph: &mut Graph, user: Value) -> bool {
    let (node, nodes) = (graph[user], graph.nodes.as_mut_slice());
    let older = &mut nodes[..user.index()];
    let is_usual = |older: &[Node], arg: Value| {
        older.get(arg.index()).is_some_and(|arg| !matches!(arg.op, Op::Copy))
    };
    match (node.op, node.short_args()) {
        (Op::Part(index), _) if is_usual(older, node.only_arg()) => {
            let tuple = &mut older[node.only_arg().index()];
            tuple.uses += 1;
            tuple.used_parts |= 1 << index;
        }
        (Op::Part(_), _) => return false,
        (_, Some([a, b, c])) if is_usual(older, a) && is_usual(older, b) && is_usual(older, c) => {
            older[a.index()].uses += 1;
            older[b.index()].uses += 1;
            older[c.index()].uses += 1;
        }
        (_, None)
            if let args = &graph.arg_pool[node.pool_range()]
                && args.iter().all(|&arg| is_usual(older, arg)) =>
        {
            args.iter().for_each(|arg| older[arg.index()].uses += 1);
        }
        _ => return false,
    }
    true
}

/// A branch on a negation becomes one on what is negated.
fn count_branch(graph: &mut Graph, id: BlockId) {
    let End::Branch { condition, mut targets } = graph.blocks[id].end else { return };
    let mut condition = graph.resolve(condition);
    if graph[condition].op == Op::Not {
        condition = graph.resolve(graph.arg(condition, 0));
        targets.reverse();
    }
    graph.blocks[id].end = End::Branch { condition, targets };
    graph[condition].uses += 1;
}

/// Takes back one use of `value`, and those of what only it needed.
#[inline(always)]
pub fn release(graph: &mut Graph, value: Value, work: &mut Vec<Value>) {
    graph[value].uses -= 1;
    if graph[value].uses == 0 {
        release_args_of_dead(graph, value, work);
    }
}

fn release_args_of_dead(graph: &mut Graph, value: Value, work: &mut Vec<Value>) {
    let mut next = Some(value);
    while let Some(dead) = next {
        // A phi stays in its block's list.
        let count = if matches!(graph[dead].op, Op::Phi) { 0 } else { graph[dead].arg_count() };
        for index in 0..count {
            let arg = graph.arg(dead, index);
            graph[arg].uses -= 1;
            work.extend((graph[arg].uses == 0).then_some(arg));
        }
        next = work.pop();
    }
}

/// Replaces a phi that has one source besides itself.
fn forward_if_trivial(graph: &mut Graph, phi: Value) -> bool {
    let mut sources =
        graph.args(phi).iter().map(|&arg| graph.resolve(arg)).filter(|&arg| arg != phi);
    let source = sources.next().unwrap_or(Value::undefined(graph[phi].kind));
    let is_trivial = sources.all(|other| other == source);
    drop(sources);
    if is_trivial {
        graph.replace(phi, source);
    }
    is_trivial
}
