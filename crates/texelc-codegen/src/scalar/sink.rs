//! Moves arithmetic and reads of images down into the one side of a branch that needs them (code
//! sinking), where that holds no more VGPRs on the way.

use super::motion::VGPRS;
use super::{AccessFlags, Action, BlockId, Class, End, Graph, Marks, Node, Op, Value};
use crate::flow::layout::Layout;
use crate::table::Table;

/// Steps up the dominator tree for one use. A bound keeps the pass linear.
const REACH: usize = 32;
/// A node may lengthen the lives of this many SGPRs more than its result takes, such as one address.
const SPARE_SGPRS: i32 = 2;
const SAMPLER_SGPRS: i32 = 4;

/// What is known of the uses that the backward walk has passed.
#[derive(Clone, Copy)]
struct Uses {
    /// A block that dominates them, or [`BlockId::NONE`]. The entry means that the node stays.
    dominator: BlockId,
    last: BlockId,
}

impl Uses {
    #[inline(always)]
    fn add(&mut self, new: Uses, layout: &Layout) {
        let (a, b) = (self.dominator.min(new.dominator), self.dominator.max(new.dominator));
        let is_settled = (a == b) | (b == BlockId::NONE) | (a == BlockId::ENTRY);
        let dominator = if is_settled { a } else { near_dominator(layout, a, b) };
        *self = Uses { dominator, last: self.last.max(new.last) };
    }
}

struct Sinker<'a> {
    graph: &'a mut Graph,
    layout: &'a Layout,
    uses: Table<Value, Uses>,
}

#[inline(never)]
pub fn sink(graph: &mut Graph, layout: &Layout) {
    if !graph.blocks.values().any(|block| matches!(block.end, End::Branch { .. })) {
        return;
    }
    let unused = Uses { dominator: BlockId::NONE, last: BlockId::ENTRY };
    let mut sinker = Sinker { uses: Table::filled(graph.nodes.len(), unused), graph, layout };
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

/// The block that dominates `a` and the later `b`, or the entry if that is beyond [`REACH`].
#[inline(never)]
fn near_dominator(layout: &Layout, mut a: BlockId, mut b: BlockId) -> BlockId {
    for _ in 0..REACH {
        let above = layout.places[b].dominator;
        (a, b) = (a.min(above), a.max(above));
        if a == b || a == BlockId::ENTRY {
            return a;
        }
    }
    BlockId::ENTRY
}

impl Sinker<'_> {
    fn note_edges(&mut self) {
        for id in self.graph.blocks.keys() {
            if let End::Branch { condition, .. } = self.graph.blocks[id].end {
                self.note(condition, Uses { dominator: id, last: id });
            }
            let block = &self.graph.blocks[id];
            for &phi in &block.phis {
                for (&arg, &pred) in self.graph.args(phi).iter().zip(&block.preds) {
                    self.uses[arg].add(Uses { dominator: pred, last: pred }, self.layout);
                }
            }
        }
    }

    #[inline(always)]
    fn note(&mut self, value: Value, new: Uses) {
        self.uses[value].add(new, self.layout);
    }

    fn visit(&mut self, previous: Value, value: Value) {
        if let Op::Part(_) = self.graph[value].op {
            return self.note(self.graph[value].only_arg(), self.uses[value]);
        }
        if self.uses[value].dominator > self.graph[value].block
            && let Some(target) = self.target(value)
        {
            self.graph.move_next(previous, self.graph.blocks[target].start);
        }
        // A node that reads other lanes, or runs in more of them, needs its arguments there too.
        let Node { op, marks, block, .. } = self.graph[value];
        if (Marks::PROMISES | Marks::ROOT | Marks::ESCAPES).contains(marks) {
            let here = Uses { dominator: block, last: block };
            match self.graph[value].short_args() {
                Some(args) => args.into_iter().for_each(|arg| self.note(arg, here)),
                None => self
                    .graph
                    .args(value)
                    .iter()
                    .for_each(|&arg| self.uses[arg].add(here, self.layout)),
            }
            return;
        }
        for &arg in self.graph.args(value) {
            let follows = matches!(op, Op::Image(_)) && self.is_loaded_descriptor(arg);
            let dominator = if follows { block } else { BlockId::ENTRY };
            self.uses[arg].add(Uses { dominator, last: block }, self.layout);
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
        let needed = self.uses[value].dominator.some()?;
        let above = std::iter::successors(Some(needed), |&block| Some(places[block].dominator));
        // An empty block often needs no exec of its own.
        let suits = |&block: &BlockId| {
            places[block].in_loop == places[own].in_loop && !graph.is_empty(block)
        };
        let target = above.take(REACH).take_while(|&block| block > own).find(suits);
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
