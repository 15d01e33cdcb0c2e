//! Finds the nodes that matter and counts their uses (dead-code elimination). On the way it drops
//! the phis that have one source, and leads each use past the values that were replaced.

use super::{BlockId, End, Graph, Marks, Op, Value};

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
            let mut phis = std::mem::take(&mut graph.blocks[id].phis);
            phis.retain(|&mut phi| !forward_if_trivial(graph, phi));
            graph.blocks[id].phis = phis;
        }
        for id in graph.blocks.keys() {
            count_branch(graph, id);
        }
        // Nearly all arguments are older than their users. Layout has dropped the roots that no
        // path reaches.
        for cursor in graph.nodes.keys().rev() {
            let node = &mut graph[cursor];
            node.uses += u32::from(node.marks.contains(Marks::ROOT));
            if node.uses != 0 {
                self.count_arguments(graph, cursor, cursor);
                while let Some(user) = self.missed.pop() {
                    self.count_arguments(graph, user, cursor);
                }
            }
        }
        for block in graph.blocks.values_mut() {
            block.phis.retain(|&mut phi| graph.nodes[phi].uses > 0);
        }
    }

    #[inline(always)]
    fn count_arguments(&mut self, graph: &mut Graph, user: Value, cursor: Value) {
        let node = &graph[user];
        let part_bit = if let Op::Part(index) = node.op { 1 << index } else { 0 };
        for slot in node.arg_range() {
            let mut arg = graph.arg_pool[slot];
            if matches!(graph[arg].op, Op::Copy) {
                arg = graph.resolve(arg);
                graph.arg_pool[slot] = arg;
            }
            let node = &mut graph[arg];
            if arg > cursor && node.uses == 0 {
                self.missed.push(arg);
            }
            node.uses += 1;
            node.used_parts |= part_bit;
        }
    }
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
#[inline]
pub fn release(graph: &mut Graph, mut value: Value, work: &mut Vec<Value>) {
    loop {
        let node = &mut graph[value];
        node.uses -= 1;
        // A phi stays in its block's list.
        if node.uses == 0 && node.count > 0 && !matches!(node.op, Op::Phi) {
            work.extend(graph.args(value));
        }
        let Some(next) = work.pop() else { return };
        value = next;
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
