//! Which values differ between lanes, which unit computes each, and which blocks are masked.
//!
//! Each answer depends on the others, so one forward walk finds them all, and an outermost loop is
//! walked again until nothing in it changes.

use super::NONE;
use super::layout::Layout;
use super::waiting::{Waiting, WaitingSets};
use crate::scalar::{BlockId, Class, End, Graph, Kind, Marks, Node, Op, Value};
use texelc_isa::Target;

/// After this many walks, all that a loop carries is taken to diverge. It keeps the pass linear.
const MAX_WALKS: u32 = 8;

#[derive(Clone, Copy, Debug)]
pub struct BlockFlow {
    /// Lanes may wait for the block, so it sets exec on entry.
    pub masked: bool,
    /// The block ends in a branch that parts the lanes by masks, not by jumping.
    pub parts_lanes: bool,
    /// For a header: lanes may leave the loop in different iterations.
    pub divergent_loop: bool,
    /// The first block that other lanes wait for while this one runs, or [`NONE`].
    pub next_waiting: BlockId,
    /// The last block of the innermost divergent loop around this one, or [`NONE`].
    pub escape_after: BlockId,
    waiting: Waiting,
}

#[derive(Default)]
pub struct Divergence {
    pub blocks: Vec<BlockFlow>,
    /// Sorted pairs of a loop and a block outside it that it has an edge to.
    exits: Vec<(BlockId, BlockId)>,
    sets: WaitingSets,
    changed: bool,
}

impl Divergence {
    pub fn run(&mut self, graph: &mut Graph, layout: &Layout, target: Target) {
        let unknown = BlockFlow {
            masked: false,
            parts_lanes: false,
            divergent_loop: false,
            next_waiting: NONE,
            escape_after: NONE,
            waiting: Waiting::EMPTY,
        };
        self.blocks.clear();
        self.blocks.resize(graph.blocks.len(), unknown);
        self.sets.clear();
        self.list_exits(graph, layout);

        let mut first = 0;
        while let Some(place) = layout.places.get(first as usize) {
            let last = if place.latch == NONE { first } else { place.latch };
            for walk in 1.. {
                self.changed = false;
                for block in first..=last {
                    self.visit(graph, layout, target, block, walk > MAX_WALKS);
                }
                if !self.changed {
                    break;
                }
            }
            first = last + 1;
        }
        if let Some(first_end) =
            self.blocks.iter().map(|block| block.escape_after).min().filter(|&end| end != NONE)
        {
            self.route_escapes(graph, first_end as usize);
        }
    }

    /// The blocks outside a loop that it has edges to.
    pub fn exits(&self, header: BlockId) -> impl DoubleEndedIterator<Item = BlockId> {
        let start = self.exits.partition_point(|&(other, _)| other < header);
        let end = self.exits.partition_point(|&(other, _)| other <= header);
        self.exits[start..end].iter().map(|&(_, target)| target)
    }

    fn list_exits(&mut self, graph: &Graph, layout: &Layout) {
        self.exits.clear();
        for (source, block) in graph.blocks.iter().enumerate() {
            for &target in block.end.targets() {
                self.exits.extend(layout.loops_left(source as u32, target).map(|l| (l, target)));
            }
        }
        self.exits.sort_unstable();
        self.exits.dedup();
    }

    fn visit(
        &mut self,
        graph: &mut Graph,
        layout: &Layout,
        target: Target,
        id: u32,
        give_up: bool,
    ) {
        let place = layout.places[id as usize];
        let around = if place.latch == NONE { place.in_loop } else { place.outer_loop };
        let mut flow = self.blocks[id as usize];
        flow.escape_after = self.blocks.get(around as usize).map_or(NONE, |l| l.escape_after);
        flow.divergent_loop |= give_up && place.latch != NONE;
        if flow.divergent_loop {
            flow.escape_after = place.latch;
            let exits: smallvec::SmallVec<[BlockId; 4]> = self.exits(id).rev().collect();
            for exit in exits {
                flow.waiting = self.sets.with(flow.waiting, exit);
                self.blocks[exit as usize].masked = true;
            }
        }
        flow.next_waiting = self.sets.split_first(flow.waiting).0;
        self.blocks[id as usize] = flow;

        let all_diverge = flow.masked || (give_up && place.latch != NONE);
        self.classify_phis(graph, id, all_diverge);
        let mut rest = graph.blocks[id as usize].nodes.clone();
        let may_rise =
            |node: &Node| node.class != Class::Divergent && !matches!(node.op, Op::Const);
        while let Some(value) = graph.next_in(&mut rest, may_rise) {
            let args = graph.args(value);
            let class = match args.iter().any(|&arg| graph[arg].class == Class::Divergent) {
                true => Class::Divergent,
                false => args
                    .iter()
                    .fold(Class::Scalar, |class, &arg| class.max(self.class_at(graph, arg, id))),
            };
            let is_settled =
                class == Class::Divergent && matches!(graph[value].op, Op::Alu(_) | Op::Part);
            graph[value].class =
                if is_settled { class } else { graph.class_of(value, class, target) };
        }
        self.follow_edges(graph, layout, id);
    }

    /// A value that leaves a divergent loop is the one that each lane saw last.
    fn class_at(&self, graph: &Graph, value: Value, user: BlockId) -> Class {
        let class = graph[value].class;
        if class != Class::Divergent && self.escapes(graph, value, user) {
            Class::Divergent
        } else {
            class
        }
    }

    fn escapes(&self, graph: &Graph, value: Value, user: BlockId) -> bool {
        let node = &graph[value];
        // A constant's block may be one that was never reached.
        node.block != user
            && !node.op.is_constant()
            && user > self.blocks[node.block as usize].escape_after
    }

    /// Returns whether a class rose.
    fn classify_phis(&self, graph: &mut Graph, id: BlockId, all_diverge: bool) -> bool {
        let mut rose = false;
        for index in 0..graph.blocks[id as usize].phis.len() {
            let block = &graph.blocks[id as usize];
            let phi = block.phis[index];
            let incoming = graph.args(phi).iter().zip(&block.preds);
            let class = match all_diverge {
                true => Some(Class::Divergent),
                false => incoming.map(|(&arg, &pred)| self.class_at(graph, arg, pred)).max(),
            };
            if let Some(class) = class.filter(|&class| class > graph[phi].class) {
                graph[phi].class = class;
                rose = true;
            }
        }
        rose
    }

    fn follow_edges(&mut self, graph: &mut Graph, layout: &Layout, id: BlockId) {
        let flow = self.blocks[id as usize];
        let end = graph.blocks[id as usize].end;
        if let End::Jump(header) = end
            && header <= id
        {
            self.changed |= self.classify_phis(graph, header, false);
            return;
        }
        let mut parts_lanes = matches!(end, End::Branch { condition, .. }
            if self.class_at(graph, condition, id) == Class::Divergent);
        for &target in end.targets() {
            let strands_lanes = |header: BlockId| {
                self.blocks[header as usize].divergent_loop
                    || flow.next_waiting <= layout.places[header as usize].latch
            };
            if parts_lanes || layout.loops_left(id, target).any(strands_lanes) {
                parts_lanes = matches!(end, End::Branch { .. });
                for header in layout.loops_left(id, target) {
                    let divergent = &mut self.blocks[header as usize].divergent_loop;
                    self.changed |= !std::mem::replace(divergent, true);
                }
            }
        }
        self.blocks[id as usize].parts_lanes = parts_lanes;

        // Any masked block is entered through its mask, so its skip must be accounted for too.
        let (waited_for, others) = self.sets.split_first(flow.waiting);
        if waited_for != NONE {
            self.enter(waited_for, others);
        }
        if let (true, &[a, b]) = (parts_lanes, end.targets()) {
            let waiting = self.sets.with(flow.waiting, a.max(b));
            self.enter(a.min(b), waiting);
            self.blocks[a as usize].masked = true;
            self.blocks[b as usize].masked = true;
            return;
        }
        for &target in end.targets() {
            if target < waited_for {
                self.enter(target, flow.waiting);
            } else if target > waited_for {
                let waiting = self.sets.with(others, target);
                self.enter(waited_for, waiting);
                self.blocks[target as usize].masked = true;
            }
        }
    }

    fn enter(&mut self, block: BlockId, waiting: Waiting) {
        let known = &mut self.blocks[block as usize].waiting;
        *known = self.sets.union(*known, waiting);
    }

    /// Makes each use outside a divergent loop read an [`Op::Escape`] of its value.
    fn route_escapes(&self, graph: &mut Graph, first_end: usize) {
        for id in 0..graph.blocks.len() {
            let block = &graph.blocks[id];
            // Before the first such loop ends, only a header's phi can be outside it.
            let (phis, nodes) =
                (block.phis.clone(), if id > first_end { block.nodes.clone() } else { 0..0 });
            for user in phis.into_iter().chain(nodes.map(Value)) {
                let node = graph[user];
                if node.uses == 0 {
                    continue;
                }
                for (index, slot) in node.arg_range().enumerate() {
                    let at =
                        if node.op == Op::Phi { graph.blocks[id].preds[index] } else { id as u32 };
                    graph.arg_pool[slot] = self.seen_from(graph, graph.arg_pool[slot], at);
                }
            }
            if let End::Branch { condition, targets } = graph.blocks[id].end {
                let condition = self.seen_from(graph, condition, id as BlockId);
                graph.blocks[id].end = End::Branch { condition, targets };
            }
        }
    }

    #[inline]
    fn seen_from(&self, graph: &mut Graph, value: Value, user: BlockId) -> Value {
        if !self.escapes(graph, value, user) {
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
        graph[value].uses += 1;
        let escape = graph.add(Op::Escape, node.kind, 0, &[value]);
        (graph[escape].class, graph[escape].uses, graph[escape].block) =
            (Class::Divergent, 1, user);
        escape
    }
}
