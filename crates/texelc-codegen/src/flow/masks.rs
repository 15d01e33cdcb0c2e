//! How each masked block gets its lanes (exec mask insertion).

use super::lanes::LaneFlow;
use super::layout::Layout;
use crate::scalar::{BlockId, Graph};
use crate::table::Table;

/// Each mask that is being collected takes SGPRs, and a phi wherever the wave's paths meet, so *n*
/// of them cost *n*² in code. Eight take 16 SGPRs in wave64, about a sixth of the file.
const MAX_COLLECTED: i32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mask {
    /// The block is not masked.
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

#[derive(Clone, Copy, Debug)]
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
    pub blocks: Table<BlockId, BlockMask>,
    /// Blocks and their furthest successor, which falls from the bottom of the stack to its top.
    reaches: Vec<(BlockId, BlockId)>,
}

impl Masks {
    pub fn run(&mut self, graph: &Graph, layout: &Layout, flow: &LaneFlow) {
        self.blocks.clear();
        self.blocks.reserve(graph.blocks.len() + 1);
        self.reaches.clear();
        let mut kills_before = 0;
        for (id, block) in graph.blocks.iter() {
            while self.reaches.pop_if(|&mut (_, furthest)| furthest <= id).is_some() {}
            let top_level = layout.places[id].in_loop == BlockId::NONE
                && flow.blocks[id].next_waiting == BlockId::NONE
                && self.reaches.is_empty();
            self.blocks.push(BlockMask {
                mask: Mask::Unchanged,
                saved: false,
                top_level,
                kills_before,
                leader: id,
            });
            self.choose(graph, layout, flow, id);
            self.reaches.extend(block.end.targets().iter().max().map(|&furthest| (id, furthest)));
            kills_before += u32::from(block.kills);
        }
        self.blocks.push(BlockMask { kills_before, ..self.blocks[BlockId::ENTRY] });
        self.address_crowded_blocks(graph, layout);
    }

    /// Whether a block from `first` up to, but without, `end` kills or demotes lanes.
    pub fn kills_in(&self, first: BlockId, end: BlockId) -> bool {
        self.blocks[first].kills_before != self.blocks[end].kills_before
    }

    /// Picks the cheapest way to a block's lanes. A block's *twin* is an earlier one that exactly the
    /// same lanes run: its dominator, or the block before the loops that it follows, if no edge from
    /// between the two passes it.
    ///
    /// ```text
    /// A: divergent branch to B or C     saved, for C and G
    /// B: jump to D                      FirstSide:  exec = exec & condition
    /// C: divergent branch to E or F     RestOf(A):  exec = A's lanes & ~exec
    /// E: jump to D                      FirstSide
    /// F: jump to G                      RestOf(C)
    /// D: jump to G                      Collected: B and E add their lanes to a mask
    /// G:                                SameAs(A):  exec = A's lanes
    /// ```
    ///
    /// Had B ended with fewer lanes than it began with, C would be `SecondSide(A)`: A's lanes and
    /// not its condition.
    fn choose(&mut self, graph: &Graph, layout: &Layout, flow: &LaneFlow, id: BlockId) {
        let place = layout.places[id];
        let mut twin = place.dominator;
        if let Some(outermost) = layout.loops_left(twin, id).last() {
            twin = outermost.previous();
        }
        // No edge from between the two may pass this block.
        let is_twin = id != BlockId::ENTRY
            && layout.places[twin].in_loop == place.in_loop
            && self.reaches.last().is_none_or(|&(passer, _)| passer < twin);
        if is_twin {
            self.blocks[id].leader = self.blocks[twin].leader;
        }
        if !flow.blocks[id].masked {
            return;
        }

        let mask = match graph.blocks[id].preds[..] {
            _ if is_twin => Mask::SameAs(twin),
            [pred] if flow.blocks[pred].parts_lanes && pred.next() == id => Mask::FirstSide,
            [pred] if flow.blocks[pred].parts_lanes && pred == twin => {
                let first_side_ends_whole = self.blocks[id.previous()].leader == pred.next()
                    && !self.kills_in(pred.next(), id);
                // An empty first side often needs no exec of its own.
                if first_side_ends_whole && !graph.is_empty(pred.next()) {
                    Mask::RestOf(pred)
                } else {
                    Mask::SecondSide(pred)
                }
            }
            _ => Mask::Collected,
        };
        if let Mask::SameAs(source) | Mask::RestOf(source) | Mask::SecondSide(source) = mask {
            self.blocks[source].saved = true;
        }
        self.blocks[id].mask = mask;
    }

    /// Keeps the masks that are collected at once to [`MAX_COLLECTED`]. Among any more, the first to
    /// end would have seen them all.
    fn address_crowded_blocks(&mut self, graph: &Graph, layout: &Layout) {
        let is_collected = |block: &BlockMask| block.mask == Mask::Collected;
        if self.blocks.values().filter(|block| is_collected(block)).count()
            <= MAX_COLLECTED as usize
        {
            return;
        }
        let mut starting = Table::<BlockId, i32>::filled(self.blocks.len(), 0);
        for (id, block) in graph.blocks.iter() {
            let start = |&pred: &BlockId| layout.loops_left(pred, id).last().unwrap_or(pred);
            let first = block.preds.iter().map(start).min();
            if let Some(first) = first.filter(|_| is_collected(&self.blocks[id])) {
                starting[first] += 1;
            }
        }
        let mut open = 0;
        for (block, starting) in self.blocks.values_mut().zip(starting.values()) {
            if is_collected(block) {
                block.mask = if open > MAX_COLLECTED { Mask::Addressed } else { Mask::Collected };
                open -= 1;
            }
            open += starting;
        }
    }
}
