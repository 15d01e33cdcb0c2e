//! Which values differ between lanes, and so which unit computes each (uniformity analysis).
//!
//! A branch on such a value masks blocks, and a masked block's phis differ between lanes. So one
//! forward walk finds both, and an outermost loop is walked again until nothing in it changes.

use super::escapes::{escapes, route_escapes};
use super::lanes::LaneFlow;
use super::layout::Layout;
use crate::scalar::{BlockId, Class, End, Graph, Op, Value};
use texelc_isa::Target;

/// After this many walks, all that a loop carries is taken to diverge, which keeps the pass linear.
/// A walk carries divergence through one more phi of a chain. Past the limit the code is slower,
/// not wrong, so any small number serves.
const MAX_WALKS: u32 = 8;

struct Walk<'a> {
    graph: &'a mut Graph,
    layout: &'a Layout,
    flow: &'a mut LaneFlow,
    target: Target,
}

/// Gives every live node its class, and fills `flow`.
pub fn classify(graph: &mut Graph, layout: &Layout, flow: &mut LaneFlow, target: Target) {
    flow.reset(graph, layout);
    let (mut walk, mut first) = (Walk { graph, layout, flow, target }, BlockId::ENTRY);
    while let Some(place) = layout.places.get(first) {
        let last = place.latch.some().unwrap_or(first);
        for count in 1.. {
            let visit = |changed, block| walk.visit(block, count > MAX_WALKS) | changed;
            if !first.through(last).fold(false, visit) {
                break;
            }
        }
        first = last.next();
    }
    route_escapes(graph, flow);
}

impl Walk<'_> {
    /// Returns whether an earlier block must be visited again.
    fn visit(&mut self, id: BlockId, gives_up: bool) -> bool {
        let is_given_up = gives_up && self.layout.places[id].is_header();
        self.flow.enter_block(self.layout, id, is_given_up);
        self.classify_phis(id, self.flow.blocks[id].masked || is_given_up);
        classify_nodes(self.graph, self.flow, id, self.target);
        match self.graph.blocks[id].end {
            End::Jump(header) if header <= id => self.classify_phis(header, false),
            end => {
                let diverges = matches!(end, End::Branch { condition, .. }
                    if self.class_at(condition, id) == Class::Divergent);
                self.flow.follow_edges(self.layout, id, end, diverges)
            }
        }
    }

    /// A value that leaves a divergent loop is the one that each lane saw last.
    fn class_at(&self, value: Value, user: BlockId) -> Class {
        let node = &self.graph[value];
        if escapes(self.flow, node, user) { Class::Divergent } else { node.class }
    }

    /// Returns whether a class rose.
    #[inline(always)]
    fn classify_phis(&mut self, id: BlockId, all_diverge: bool) -> bool {
        let mut rose = false;
        for index in 0..self.graph.blocks[id].phis.len() {
            let block = &self.graph.blocks[id];
            let phi = block.phis[index];
            if self.graph[phi].class == Class::Divergent {
                continue;
            }
            let incoming = self.graph.args(phi).iter().zip(&block.preds);
            let class = match all_diverge {
                true => Some(Class::Divergent),
                false => incoming.map(|(&arg, &pred)| self.class_at(arg, pred)).max(),
            };
            if let Some(class) = class.filter(|&class| class > self.graph[phi].class) {
                self.graph[phi].class = class;
                rose = true;
            }
        }
        rose
    }
}

/// Gives a block's nodes, but for its phis, the classes that follow from their arguments.
#[inline(never)]
fn classify_nodes(graph: &mut Graph, flow: &LaneFlow, id: BlockId, target: Target) {
    let may_read_escapes = id > flow.first_escape;
    let mut cursor = graph.blocks[id].start;
    while let Some(value) = graph.advance(&mut cursor, |node| node.class != Class::Divergent) {
        let node = &graph[value];
        let mut class = match node.short_args() {
            Some([a, b, c]) => graph[a].class.max(graph[b].class).max(graph[c].class),
            None => graph
                .args(value)
                .iter()
                .fold(Class::Scalar, |class, &arg| class.max(graph[arg].class)),
        };
        if may_read_escapes
            && class != Class::Divergent
            && graph.any_arg(value, |arg| escapes(flow, arg, id))
        {
            class = Class::Divergent;
        }
        let is_settled = matches!(node.op, Op::Part(_))
            | matches!(node.op, Op::Alu(_)) & (class == Class::Divergent);
        graph[value].class = if is_settled { class } else { graph.class_of(value, class, target) };
    }
}
