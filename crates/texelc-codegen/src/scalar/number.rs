//! Folds and numbers a whole graph again (constant folding and global value numbering), after a
//! pass has replaced some of its values.

use super::{Builder, Graph, Kind, Marks, Numbering, Op, Value};
use crate::flow::dominators::Dominators;
use smallvec::SmallVec;

/// Walks the live nodes, each after those that it reads. `visit` gets a builder that stands before
/// the node, and may give a value to take its place. The graph must be pruned before and after.
pub fn renumber(
    graph: &mut Graph,
    numbering: &mut Numbering,
    dominators: &mut Dominators,
    mut visit: impl FnMut(&mut Builder, Value) -> Option<Value>,
) {
    dominators.compute_for(graph);
    let nodes = graph.nodes.len();
    let (mut b, mut path) = (Builder::new(graph, numbering, nodes), Vec::new());
    for &block in &dominators.preorder {
        while let Some(done) = path.pop_if(|top| !dominators.dominates(*top, block)) {
            b.hide_block(done);
        }
        path.push(block);
        b.start_block(block);
        while let Some(value) = b.graph.next(b.position()) {
            let is_alive = b.graph[value].uses > 0;
            let better = is_alive.then(|| {
                let has_new_args = b.resolve_args(value);
                visit(&mut b, value).or_else(|| b.simplified(value, has_new_args))
            });
            match better.flatten() {
                Some(better) => {
                    b.graph.remove_after(b.position());
                    b.graph.replace(value, better);
                }
                None => b.move_after(value),
            }
        }
    }
}

impl Builder<'_> {
    /// Returns whether an argument had been replaced.
    fn resolve_args(&mut self, value: Value) -> bool {
        let graph = &mut *self.graph;
        if !graph.any_arg(value, |arg| matches!(arg.op, Op::Copy)) {
            return false;
        }
        let mut has_changed = false;
        for index in 0..graph[value].arg_count() {
            let arg = graph.resolve(graph.arg(value, index));
            has_changed |= std::mem::replace(&mut graph.args_mut(value)[index], arg) != arg;
        }
        has_changed
    }

    /// Another value that equals the node's. Only new arguments can make it fold.
    fn simplified(&mut self, value: Value, has_new_args: bool) -> Option<Value> {
        let node = self.graph[value];
        if let Op::Part(index) = node.op {
            let part = self.graph.arg(value, 0).part(index.into());
            return (has_new_args && part != value).then_some(part);
        }
        if !node.op.is_arithmetic() || !Marks::PROMISES.contains(node.marks) {
            return None;
        }
        if !has_new_args || node.kind == Kind::Tuple {
            return self.number(value);
        }
        self.marks = node.marks;
        let args = SmallVec::<[Value; 8]>::from_slice(self.graph.args(value));
        let remade = match (node.op, &args[..]) {
            (Op::Alu(opcode), _) => self.alu_with(opcode, &args, node.mods),
            (Op::Neg(sign), &[x]) => self.neg(x, sign),
            (Op::Abs(sign), &[x]) => self.abs(x, sign),
            (Op::Pack, &[low, high]) => self.pack(low, high),
            (Op::Not, &[x]) => self.not(x),
            (Op::And, &[a, b]) => self.and(a, b),
            (Op::Or, &[a, b]) => self.or(a, b),
            (Op::Xor, &[a, b]) => self.xor(a, b),
            _ => return self.number(value),
        };
        Some(remade)
    }
}
