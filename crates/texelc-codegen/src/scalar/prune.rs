//! Finds the nodes that matter and counts their uses (dead-code elimination). On the way it drops
//! the phis that have one source, and leads each use past the values that were replaced.

use super::{BlockId, End, Graph, Marks, Node, Op, Value};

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
            let mut next = (node.uses != 0).then_some(cursor);
            while let Some(user) = next {
                self.count_arguments(graph, user, cursor);
                next = self.missed.pop();
            }
        }
    }

    #[inline(always)]
    fn count_arguments(&mut self, graph: &mut Graph, user: Value, cursor: Value) {
        let node = &graph[user];
        if let Op::Part(index) = node.op {
            let tuple = node.only_arg();
            self.count_use(graph, user, 0, tuple, cursor).used_parts |= 1 << index;
        } else if let Some([a, b, c]) = node.short_args() {
            self.count_use(graph, user, 0, a, cursor);
            self.count_use(graph, user, 1, b, cursor);
            self.count_use(graph, user, 2, c, cursor);
        } else {
            for (index, slot) in node.pool_range().enumerate() {
                self.count_use(graph, user, index, graph.arg_pool[slot], cursor);
            }
        }
    }

    /// `arg` is the argument number `index` of `user`. Gives the node that is now read there.
    #[inline(always)]
    fn count_use<'g>(
        &mut self,
        graph: &'g mut Graph,
        user: Value,
        index: usize,
        mut arg: Value,
        cursor: Value,
    ) -> &'g mut Node {
        if matches!(graph[arg].op, Op::Copy) {
            arg = resolve_arg(graph, user, index);
        }
        let node = &mut graph[arg];
        if arg > cursor && node.uses == 0 {
            self.missed.push(arg);
        }
        node.uses += 1;
        node
    }
}

#[cold]
fn resolve_arg(graph: &mut Graph, user: Value, index: usize) -> Value {
    let arg = graph.resolve(graph.arg(user, index));
    graph.args_mut(user)[index] = arg;
    arg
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
