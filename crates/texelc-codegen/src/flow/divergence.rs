//! Which values differ between lanes, and so which unit computes each (uniformity analysis).
//!
//! A branch on such a value masks blocks, and a masked block's phis differ between lanes. So one
//! forward walk finds both, and an outermost loop is walked again until nothing in it changes.

use super::escapes::{escapes, route_escapes};
use super::lanes::LaneFlow;
use super::layout::Layout;
use crate::Result;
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
pub fn classify(
    graph: &mut Graph,
    layout: &Layout,
    flow: &mut LaneFlow,
    target: Target,
) -> Result<()> {
    flow.reset(graph, layout)?;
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
    Ok(())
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
    let mut next = graph.next(graph.blocks[id].start);
    while let Some(value) = next {
        let node = &graph[value];
        next = node.next();
        if node.class == Class::Divergent || node.uses == 0 {
            continue;
        }
        let diverges = |arg: Value| graph[arg].class == Class::Divergent;
        graph[value].class = match (node.op, node.short_args()) {
            (Op::Alu(_), Some([a, b, _])) if diverges(a) | diverges(b) => Class::Divergent,
            // It stands beside its tuple.
            (Op::Part(_), _) => graph[node.only_arg()].class,
            _ => class_from_args(graph, flow, value, target),
        };
    }
}

#[inline(never)]
fn class_from_args(graph: &Graph, flow: &LaneFlow, value: Value, target: Target) -> Class {
    let (node, user) = (&graph[value], graph[value].block);
    let mut class = match node.short_args() {
        Some([a, b, c]) => graph[a].class.max(graph[b].class).max(graph[c].class),
        None => {
            graph.args(value).iter().fold(Class::Scalar, |class, &arg| class.max(graph[arg].class))
        }
    };
    if user > flow.first_escape
        && class != Class::Divergent
        && graph.any_arg(value, |arg| escapes(flow, arg, user))
    {
        class = Class::Divergent;
    }
    graph.class_of(value, class, target)
}
