//! How each masked block gets its lanes, and where a pixel shader leaves whole-quad mode.

use super::NONE;
use super::divergence::Divergence;
use super::layout::Layout;
use crate::scalar::{BlockId, Graph, Marks, Op, Value};

/// Each mask that is being collected takes SGPRs, and a phi wherever the wave's paths meet, so *n*
/// of them cost *n*² in code. No shader of the corpus comes near this many.
const MAX_COLLECTED: i32 = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mask {
    /// The block is not masked.
    #[default]
    Unchanged,
    /// The first side of the branch just before: exec and its condition.
    FirstSide,
    /// The second side of this block's branch: its lanes, less those of the first side, which exec
    /// still holds.
    RestOf(BlockId),
    /// The second side of this block's branch, found from its lanes and its condition.
    SecondSide(BlockId),
    /// All lanes of this block come here, and no others.
    SameAs(BlockId),
    /// The edges into the block add their lanes to a mask.
    Collected,
    /// The edges write the block's number to a VGPR that all such blocks share, where too many masks
    /// would otherwise be collected at once.
    Addressed,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct BlockMask {
    pub mask: Mask,
    /// A later block needs the lanes that this one ends with.
    pub saved: bool,
    /// All lanes that are alive run the block, once.
    pub top_level: bool,
    /// How many earlier blocks kill or demote lanes.
    kills_before: u32,
    /// The first block known to have the same lanes.
    leader: BlockId,
}

#[derive(Default)]
pub struct Masks {
    /// One entry per block, and one after them.
    pub blocks: Vec<BlockMask>,
    /// Whole-quad mode lasts from the entry to just after this node; without a node, to the
    /// block's start.
    pub whole_quad_end: Option<(BlockId, Option<Value>)>,
    /// Blocks and their furthest successor, which falls from the bottom of the stack to its top.
    reaches: Vec<(BlockId, BlockId)>,
}

impl Masks {
    pub fn run(&mut self, graph: &mut Graph, layout: &Layout, flow: &Divergence) {
        self.blocks.clear();
        self.reaches.clear();
        let mut kills_before = 0;
        for (id, block) in (0..).zip(&graph.blocks) {
            while self.reaches.pop_if(|&mut (_, furthest)| furthest <= id).is_some() {}
            let top_level = layout.places[id as usize].in_loop == NONE
                && flow.blocks[id as usize].next_waiting == NONE
                && self.reaches.is_empty();
            self.blocks.push(BlockMask {
                top_level,
                kills_before,
                leader: id,
                ..Default::default()
            });
            self.choose(graph, layout, flow, id);
            self.reaches.extend(block.end.targets().iter().max().map(|&furthest| (id, furthest)));
            kills_before += u32::from(block.kills);
        }
        self.blocks.push(BlockMask { kills_before, ..Default::default() });
        self.address_crowded_blocks(graph, layout);
        self.plan_whole_quad_mode(graph);
    }

    /// Whether a block from `first` up to, but without, `end` kills or demotes lanes.
    pub fn kills_in(&self, first: BlockId, end: BlockId) -> bool {
        self.blocks[first as usize].kills_before != self.blocks[end as usize].kills_before
    }

    fn choose(&mut self, graph: &Graph, layout: &Layout, flow: &Divergence, id: BlockId) {
        let place = layout.places[id as usize];
        let mut twin = place.dominator;
        if let Some(outermost) = layout.loops_left(twin, id).last() {
            twin = outermost - 1;
        }
        // No edge from between the two may pass this block.
        let is_twin = id > 0
            && layout.places[twin as usize].in_loop == place.in_loop
            && self.reaches.last().is_none_or(|&(passer, _)| passer < twin);
        if is_twin {
            self.blocks[id as usize].leader = self.blocks[twin as usize].leader;
        }
        if !flow.blocks[id as usize].masked {
            return;
        }

        let mask = match graph.blocks[id as usize].preds[..] {
            _ if is_twin => Mask::SameAs(twin),
            [pred] if flow.blocks[pred as usize].parts_lanes && pred + 1 == id => Mask::FirstSide,
            [pred] if flow.blocks[pred as usize].parts_lanes && pred == twin => {
                let first_side_ends_whole =
                    self.blocks[id as usize - 1].leader == pred + 1 && !self.kills_in(pred + 1, id);
                // An empty first side often needs no exec of its own.
                if first_side_ends_whole && !graph.blocks[pred as usize + 1].nodes.is_empty() {
                    Mask::RestOf(pred)
                } else {
                    Mask::SecondSide(pred)
                }
            }
            _ => Mask::Collected,
        };
        if let Mask::SameAs(source) | Mask::RestOf(source) | Mask::SecondSide(source) = mask {
            self.blocks[source as usize].saved = true;
        }
        self.blocks[id as usize].mask = mask;
    }

    /// Keeps the masks that are collected at once to [`MAX_COLLECTED`]. Among any more, the first to
    /// end would have seen them all.
    fn address_crowded_blocks(&mut self, graph: &Graph, layout: &Layout) {
        let is_collected = |block: &BlockMask| block.mask == Mask::Collected;
        if self.blocks.iter().filter(|block| is_collected(block)).count() <= MAX_COLLECTED as usize
        {
            return;
        }
        let mut starting = vec![0; self.blocks.len()];
        for (id, block) in (0..).zip(&graph.blocks) {
            let start = |&pred: &BlockId| layout.loops_left(pred, id).last().unwrap_or(pred);
            let first = block.preds.iter().map(start).min();
            if let Some(first) = first.filter(|_| is_collected(&self.blocks[id as usize])) {
                starting[first as usize] += 1;
            }
        }
        let mut open = 0;
        for (block, starting) in self.blocks.iter_mut().zip(starting) {
            if is_collected(block) {
                block.mask = if open > MAX_COLLECTED { Mask::Addressed } else { Mask::Collected };
                open -= 1;
            }
            open += starting;
        }
    }

    fn plan_whole_quad_mode(&mut self, graph: &mut Graph) {
        self.whole_quad_end = None;
        if !graph.may_need_whole_quads {
            return;
        }
        let (mut quads_are_whole, has_quad_data) = (true, graph.has_quad_data);
        let mut last = None;
        for id in 0..graph.blocks.len() {
            let mut rest = graph.blocks[id].nodes.clone();
            while let Some(value) = graph
                .next_in(&mut rest, |node| has_quad_data || node.marks.contains(Marks::WHOLE_QUAD))
            {
                let node = &graph[value];
                quads_are_whole &= node.op != Op::Kill;
                let mut needs_quads = node.marks.contains(Marks::WHOLE_QUAD);
                for slot in if has_quad_data { node.arg_range() } else { 0..0 } {
                    let arg = &mut graph.nodes[graph.arg_pool[slot].index()];
                    if arg.marks.contains(Marks::QUAD_DATA) {
                        needs_quads = true;
                        if !(quads_are_whole && self.blocks[id].top_level) {
                            arg.marks |= Marks::WHOLE_WAVE;
                        }
                    }
                }
                if needs_quads {
                    last = Some((id, value));
                }
            }
        }
        self.whole_quad_end = last.map(|(id, value)| {
            let later = self.blocks[id..].iter().position(|block| block.top_level).unwrap_or(0);
            ((id + later) as BlockId, (later == 0).then_some(value))
        });
    }
}
