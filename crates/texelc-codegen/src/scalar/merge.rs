//! Joins loads, and stores, that differ only in a small constant offset. Selection then covers the
//! words in use with the widest instructions that it can.

use super::prune::release;
use super::{Access, AccessFlags, Action, Class, Graph, Marks, Node, Op, Space, Value};
use crate::machine::Effects;
use smallvec::SmallVec;

/// Words that a joined access may span.
const WINDOW: i64 = 16;
/// Nodes over which a load may be hoisted; its result holds a register all that way.
const SCALAR_REACH: u32 = 200;
const VECTOR_REACH: u32 = 48;
/// Accesses that wait for a partner at any one time.
const OPEN_LIMIT: usize = 12;

struct Merger<'a> {
    graph: &'a mut Graph,
    open: SmallVec<[Value; OPEN_LIMIT]>,
    /// Pairs of a load that others were joined to, and one of its parts.
    moved_parts: Vec<(Value, Value)>,
    work: Vec<Value>,
}

pub fn merge_accesses(graph: &mut Graph) {
    if graph.accesses.len() < 2 {
        return;
    }
    let mut merger =
        Merger { graph, open: SmallVec::new(), moved_parts: Vec::new(), work: Vec::new() };
    for id in 0..merger.graph.blocks.len() {
        merger.open.clear();
        merger.moved_parts.clear();
        let mut rest = merger.graph.blocks[id].nodes.clone();
        let matters = |node: &Node| {
            matches!(
                node.op,
                Op::Memory | Op::Image | Op::Machine | Op::Kill | Op::Demote | Op::InitExec
            )
        };
        while let Some(value) = merger.graph.next_in(&mut rest, matters) {
            let node = &merger.graph[value];
            match node.op {
                Op::Memory => merger.visit(value),
                Op::Image => merger.close(merger.graph.images[node.imm as usize].effects),
                Op::Machine => merger.close(merger.graph.machine_ops[node.imm as usize].effects),
                _ => merger.close(Effects::all()),
            }
        }
    }
}

fn access(graph: &Graph, value: Value) -> Access {
    graph.accesses[graph[value].imm as usize]
}

fn effects(graph: &Graph, value: Value) -> Effects {
    let access = access(graph, value);
    access.effects(graph.args(value).len() > access.space.address_args())
}

impl Merger<'_> {
    /// Forgets the accesses that may not cross an instruction with these effects.
    fn close(&mut self, crossed: Effects) {
        if !crossed.is_empty() {
            self.open.retain(|&mut value| !effects(self.graph, value).conflicts_with(crossed));
        }
    }

    fn visit(&mut self, value: Value) {
        let own = access(self.graph, value);
        let may_join = matches!(own.action, Action::Load | Action::Store)
            && !own.flags.contains(AccessFlags::ALONE);
        let partner =
            may_join.then(|| self.open.iter().rposition(|&other| self.joins(other, value)));
        if let Some(index) = partner.flatten() {
            if own.action == Action::Load {
                // It moves up, and so cannot pass an open store: that closed its partner.
                let earlier = self.open[index];
                self.close(effects(self.graph, value));
                return self.join_loads(earlier, value);
            }
            let earlier = self.open.remove(index);
            self.join_stores(earlier, value);
        }
        self.close(effects(self.graph, value));
        if may_join {
            if self.open.len() == OPEN_LIMIT {
                self.open.remove(0);
            }
            self.open.push(value);
        }
    }

    fn words(&self, value: Value) -> i64 {
        let (node, access) = (&self.graph[value], access(self.graph, value));
        match access.action {
            Action::Load => (32 - node.used_parts().leading_zeros()).into(),
            _ => i64::from(node.count) - access.space.address_args() as i64,
        }
    }

    fn joins(&self, earlier: Value, later: Value) -> bool {
        let (a, b) = (access(self.graph, earlier), access(self.graph, later));
        let address = |value| &self.graph.args(value)[..a.space.address_args()];
        if (a.space, a.action, a.flags, a.cache, a.formats)
            != (b.space, b.action, b.flags, b.cache, b.formats)
        {
            return false;
        }
        let (start_a, start_b) = (i64::from(a.offset), i64::from(b.offset));
        let end = (start_a + 4 * self.words(earlier)).max(start_b + 4 * self.words(later));
        let reach =
            if self.graph[later].class == Class::Scalar { SCALAR_REACH } else { VECTOR_REACH };
        (start_a - start_b) % 4 == 0
            && end - start_a.min(start_b) <= 4 * WINDOW
            && later.0 - earlier.0 <= reach
            && a.space != Space::Scratch
            && address(earlier) == address(later)
            && !(self.graph[earlier].marks | self.graph[later].marks).contains(Marks::WHOLE_WAVE)
    }

    /// Makes `kept` start where the first of the two does. Returns the words by which each lies
    /// beyond that start.
    fn widen(&mut self, kept: Value, other: Value) -> (u32, u32) {
        let (a, b) = (access(self.graph, kept), access(self.graph, other));
        let offset = a.offset.min(b.offset);
        let (shift_a, shift_b) = (a.offset.abs_diff(offset), b.offset.abs_diff(offset));
        let align_at_start = |align: u32, shift: u32| 1 << (align | shift).trailing_zeros();
        let align = align_at_start(a.align, shift_a).max(align_at_start(b.align, shift_b));
        let index = self.graph[kept].imm as usize;
        self.graph.accesses[index] = Access { offset, align, ..a };
        (shift_a / 4, shift_b / 4)
    }

    /// The parts that follow a load and still belong to it.
    fn own_parts(&self, load: Value) -> SmallVec<[Value; 16]> {
        let following = (load.0 + 1..self.graph.nodes.len() as u32).map(Value);
        following.take_while(|&part| self.graph[part].op == Op::Part).collect()
    }

    fn join_loads(&mut self, earlier: Value, later: Value) {
        let (shift, later_shift) = self.widen(earlier, later);
        if shift > 0 {
            let moved = self.moved_parts.iter().rev().take_while(|(_, part)| *part > earlier);
            let moved = moved.filter(|(load, _)| *load == earlier).map(|&(_, part)| part);
            for part in self.own_parts(earlier).into_iter().chain(moved) {
                self.graph[part].imm += shift;
            }
        }
        for part in self.own_parts(later) {
            let slot = self.graph[part].first as usize;
            self.graph.arg_pool[slot] = earlier;
            self.graph[part].imm += later_shift;
            self.moved_parts.push((earlier, part));
        }
        self.graph[earlier].uses =
            self.graph[earlier].uses << shift | self.graph[later].uses << later_shift;
        self.remove(later);
    }

    fn join_stores(&mut self, earlier: Value, later: Value) {
        let (later_shift, shift) = self.widen(later, earlier);
        let address = access(self.graph, later).space.address_args();
        let mut args: SmallVec<[Value; 24]> = self.graph.args(later)[..address].into();
        for (store, shift) in [(earlier, shift), (later, later_shift)] {
            let (data, start) = (&self.graph.args(store)[address..], address + shift as usize);
            args.resize(args.len().max(start + data.len()), Value::ABSENT);
            for (slot, &word) in args[start..].iter_mut().zip(data) {
                *slot = if word == Value::ABSENT { *slot } else { word };
            }
        }
        args.iter().for_each(|&arg| self.graph[arg].uses += 1);
        self.remove(earlier);
        self.remove(later);
        self.graph.set_args(later, &args);
        self.graph[later].uses = Node::KEPT;
    }

    fn remove(&mut self, value: Value) {
        self.graph[value].uses = 0;
        for slot in self.graph[value].arg_range() {
            release(self.graph, self.graph.arg_pool[slot], &mut self.work);
        }
    }
}
