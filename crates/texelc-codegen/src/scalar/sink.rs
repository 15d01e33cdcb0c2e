//! Moves arithmetic and reads of images down into the one side of a branch that needs them (code
//! sinking), where that holds no more VGPRs on the way.

use super::motion::VGPRS;
use super::{AccessFlags, Action, BlockId, Class, End, Graph, Marks, Node, Op, Value};
use crate::flow::layout::Layout;
use crate::table::Table;

/// Steps up the dominator tree in one search. A bound keeps the pass linear.
const REACH: usize = 32;
/// A node may lengthen the lives of this many SGPRs more than its result takes, such as one address.
const SPARE_SGPRS: i32 = 2;
const SAMPLER_SGPRS: i32 = 4;

/// Numbers from a preorder of the dominator tree, both ends included. A block's span starts with
/// its own number, and covers the blocks that it dominates.
#[derive(Clone, Copy)]
struct Span {
    low: u32,
    high: u32,
}

/// What is known of the uses that the backward walk has passed.
#[derive(Clone, Copy)]
struct Uses {
    /// It covers their blocks. One that starts at the entry means that the node stays.
    span: Span,
    last: BlockId,
}

impl Uses {
    const NONE: Uses = Uses { span: Span { low: u32::MAX, high: 0 }, last: BlockId::ENTRY };

    #[inline(always)]
    fn add(&mut self, new: Uses) {
        let (low, high) = (self.span.low.min(new.span.low), self.span.high.max(new.span.high));
        *self = Uses { span: Span { low, high }, last: self.last.max(new.last) };
    }
}

struct Sinker<'a> {
    graph: &'a mut Graph,
    layout: &'a Layout,
    uses: Table<Value, Uses>,
    spans: Table<BlockId, Span>,
}

#[inline(never)]
pub fn sink(graph: &mut Graph, layout: &Layout) {
    if !graph.blocks.values().any(|block| matches!(block.end, End::Branch { .. })) {
        return;
    }
    let (uses, spans) = (Table::filled(graph.nodes.len(), Uses::NONE), dominated_spans(layout));
    let mut sinker = Sinker { graph, layout, uses, spans };
    sinker.note_edges();
    let mut order = Vec::with_capacity(sinker.graph.nodes.len());
    for id in layout.places.keys().rev() {
        order.push(sinker.graph.blocks[id].start);
        order.extend(sinker.graph.order(id));
        for pair in order.windows(2).rev() {
            if sinker.graph[pair[1]].uses > 0 {
                sinker.visit(pair[0], pair[1]);
            }
        }
        order.clear();
    }
}

/// A block comes after its dominator in the layout, so one walk each way numbers the tree.
fn dominated_spans(layout: &Layout) -> Table<BlockId, Span> {
    let mut sizes = Table::<BlockId, u32>::filled(layout.places.len(), 1);
    for id in layout.places.keys().rev().filter(|&id| id != BlockId::ENTRY) {
        let size = sizes[id];
        sizes[layout.places[id].dominator] += size;
    }
    let mut spans = Table::filled(sizes.len(), Span { low: 0, high: 0 });
    for (id, place) in layout.places.iter().skip(1) {
        let low = spans[place.dominator].high + 1;
        spans[place.dominator].high += sizes[id];
        spans[id] = Span { low, high: low };
    }
    spans
}

impl Sinker<'_> {
    #[inline(always)]
    fn use_in(&self, block: BlockId) -> Uses {
        let low = self.spans[block].low;
        Uses { span: Span { low, high: low }, last: block }
    }

    fn note_edges(&mut self) {
        for id in self.graph.blocks.keys() {
            if let End::Branch { condition, .. } = self.graph.blocks[id].end {
                self.note(condition, self.use_in(id));
            }
            let block = &self.graph.blocks[id];
            for &phi in &block.phis {
                for (&arg, &pred) in self.graph.args(phi).iter().zip(&block.preds) {
                    let new = self.use_in(pred);
                    self.uses[arg].add(new);
                }
            }
        }
    }

    #[inline(always)]
    fn note(&mut self, value: Value, new: Uses) {
        self.uses[value].add(new);
    }

    fn visit(&mut self, previous: Value, value: Value) {
        if let Op::Part(_) = self.graph[value].op {
            return self.note(self.graph[value].only_arg(), self.uses[value]);
        }
        if self.uses[value].span.low > self.spans[self.graph[value].block].low
            && let Some(target) = self.target(value)
        {
            self.graph.move_next(previous, self.graph.blocks[target].start);
        }
        // A node that reads other lanes, or runs in more of them, needs its arguments there too.
        let Node { op, marks, block, .. } = self.graph[value];
        let here = self.use_in(block);
        if (Marks::PROMISES | Marks::ROOT | Marks::ESCAPES).contains(marks) {
            match self.graph[value].short_args() {
                Some(args) => args.into_iter().for_each(|arg| self.note(arg, here)),
                None => self.graph.args(value).iter().for_each(|&arg| self.uses[arg].add(here)),
            }
            return;
        }
        for &arg in self.graph.args(value) {
            let follows = matches!(op, Op::Image(_)) && self.is_loaded_descriptor(arg);
            let span = if follows { here.span } else { self.spans[BlockId::ENTRY] };
            self.uses[arg].add(Uses { span, ..here });
        }
    }

    fn is_invariant_scalar_load(&self, value: Value) -> bool {
        let node = &self.graph[value];
        let Op::Memory(access) = node.op else { return false };
        let access = &self.graph.accesses[access];
        (node.class, access.action, node.marks) == (Class::Scalar, Action::Load, Marks::empty())
            && access.flags == AccessFlags::INVARIANT | AccessFlags::SCALAR
    }

    fn is_loaded_descriptor(&self, word: Value) -> bool {
        matches!(self.graph[word].op, Op::Part(_))
            && self.is_invariant_scalar_load(self.graph.arg(word, 0))
    }

    /// Whether the node gives the same in `target`, which its own block dominates.
    fn may_run_in(&self, value: Value, target: BlockId) -> bool {
        let (graph, node) = (&*self.graph, &self.graph[value]);
        let Op::Image(image) = node.op else {
            return graph.is_free_to_move(value)
                || self.is_invariant_scalar_load(value) && !graph.crosses_escape(value);
        };
        // Derivatives need the quads as they are, so only a branch that the whole wave takes will do.
        let own = &graph.blocks[node.block];
        let keeps_quads = !own.kills
            && graph.blocks[target].preds[..] == [node.block]
            && matches!(own.end, End::Branch { condition, .. } if graph[condition].class == Class::Scalar);
        let harmless =
            if keeps_quads { Marks::CONVERGENT | Marks::WHOLE_QUAD } else { Marks::empty() };
        let image = &graph.images[image];
        image.effects.is_empty()
            && !image.is_awaited
            && harmless.contains(node.marks)
            && !graph.crosses_escape(value)
    }

    #[inline(never)]
    fn target(&self, value: Value) -> Option<BlockId> {
        let (graph, places, own) = (&*self.graph, &self.layout.places, self.graph[value].block);
        let Uses { span, last } = self.uses[value];
        let upwards = |first| {
            let above = std::iter::successors(Some(first), |&block| Some(places[block].dominator));
            above.take(REACH).take_while(|&block| block > own)
        };
        let dominates_uses = |&block: &BlockId| {
            self.spans[block].low <= span.low && span.high <= self.spans[block].high
        };
        let needed = upwards(last).find(dominates_uses)?;
        // An empty block often needs no exec of its own.
        let suits = |&block: &BlockId| {
            places[block].in_loop == places[own].in_loop && !graph.is_empty(block)
        };
        let target = upwards(needed).find(suits);
        let target = target.filter(|&target| self.may_run_in(value, target))?;

        // An image's loaded descriptors follow it, and it is worth holding a sampler for.
        let is_image = matches!(graph[value].op, Op::Image(_));
        let mut room = [if is_image { SAMPLER_SGPRS } else { SPARE_SGPRS }, 0];
        let (file, count) = graph.registers(value);
        room[file] += count;
        let is_free =
            |arg: Value| graph[arg].op.is_constant() || is_image && self.is_loaded_descriptor(arg);
        for &arg in graph.args(value).iter().filter(|&&arg| !is_free(arg)) {
            let (file, count) = graph.registers(arg);
            room[file] -= if self.uses[arg].last < target { count } else { 0 };
        }
        (room[VGPRS] >= 0 && room[1 - VGPRS] >= 0).then_some(target)
    }
}
