//! Finds the loops of a shaped graph, and renumbers its blocks in the order that the wave runs
//! them: forward edges go forward, a loop's blocks stand together, and so, as far as that allows,
//! do the blocks that one block dominates.

use super::dominators::Dominators;
use crate::scalar::{BlockId, End, Graph, Marks};
use crate::table::Table;
use cranelift_entity::EntityRef;

/// Where a block stands among the others. A loop is named by its header.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub dominator: BlockId,
    /// The innermost loop that holds the block, or [`BlockId::NONE`].
    pub in_loop: BlockId,
    /// For a header, the loop around its own, or [`BlockId::NONE`].
    pub outer_loop: BlockId,
    /// For a header, the loop's last block; otherwise [`BlockId::NONE`].
    pub latch: BlockId,
    pub loop_depth: u16,
    /// For a block that ends in a jump, its position among its target's predecessors.
    pub pred_index: u32,
}

impl Place {
    pub fn is_header(&self) -> bool {
        self.latch != BlockId::NONE
    }
}

/// What is found out about a block under its old number.
#[derive(Clone, Copy)]
struct Draft {
    in_loop: BlockId,
    outer_loop: BlockId,
    /// For a header, the outermost loop found around it so far, with shortened paths.
    outermost: BlockId,
    loop_size: u32,
    /// For a header, the first number in its loop that is not given out.
    next_in_loop: u32,
    position: BlockId,
}

#[derive(Default)]
pub struct Layout {
    pub places: Table<BlockId, Place>,
    drafts: Table<BlockId, Draft>,
    stack: Vec<BlockId>,
}

impl Layout {
    pub fn run(&mut self, graph: &mut Graph, dominators: &mut Dominators) {
        let none = BlockId::NONE;
        let blank = Draft {
            in_loop: none,
            outer_loop: none,
            outermost: none,
            loop_size: 0,
            next_in_loop: 0,
            position: none,
        };
        self.drafts.reset(graph.blocks.len(), blank);
        if dominators.has_cycles() {
            self.find_loops(graph, dominators);
            self.keep_exit_edges_inside(graph, dominators);
        }
        dominators.arrange(|block| self.leading_children(graph, block));
        if dominators.has_cycles() {
            self.measure_loops(dominators);
        }
        self.number_blocks(dominators);
        self.place_blocks(graph, dominators);
        self.renumber(graph);
    }

    /// The loops that an edge leaves, innermost first.
    pub fn loops_left(&self, source: BlockId, target: BlockId) -> impl Iterator<Item = BlockId> {
        let first = self.places[source].in_loop;
        std::iter::successors(first.some(), move |&header| self.places[header].outer_loop.some())
            .take_while(move |&header| self.places[header].latch < target)
    }

    fn find_loops(&mut self, graph: &Graph, dominators: &Dominators) {
        let Layout { drafts, stack, .. } = self;
        for &header in dominators.order.iter().rev().filter(|&&block| dominators.is_header(block)) {
            drafts[header].in_loop = header;
            stack.push(graph.blocks[header].preds[1]);
            while let Some(block) = stack.pop() {
                let mut top = drafts[block].in_loop;
                if top == BlockId::NONE {
                    drafts[block].in_loop = header;
                    graph.blocks[block].preds.iter().for_each(|&pred| stack.push(pred));
                    continue;
                }
                while drafts[top].outermost != BlockId::NONE {
                    top = std::mem::replace(&mut drafts[top].outermost, header);
                }
                if top != header {
                    (drafts[top].outer_loop, drafts[top].outermost) = (header, header);
                    stack.push(graph.blocks[top].preds[0]);
                }
            }
        }
    }

    /// An empty block on an edge out of a loop holds only phi copies. Run inside the loop, it
    /// needs no mask to be collected over the iterations.
    fn keep_exit_edges_inside(&mut self, graph: &Graph, dominators: &Dominators) {
        for &id in &dominators.order {
            let block = &graph.blocks[id];
            if let (&[pred], End::Jump(target)) = (&block.preds[..], block.end)
                && graph.is_empty(id)
                && block.phis.is_empty()
                && self.drafts[target].in_loop != target
                && graph.blocks[target].preds.len() > 1
            {
                self.drafts[id].in_loop = self.drafts[pred].in_loop;
            }
        }
    }

    /// Among the children of a block, its successors come before the joins. An empty one is first if
    /// it leaves the loop, which the latch must end, and otherwise second, next to its join.
    fn leading_children(&self, graph: &Graph, id: BlockId) -> [BlockId; 2] {
        let tier = |side: BlockId, usual: u8| match graph.blocks[side].end {
            End::Jump(target) if graph.is_empty(side) => {
                let (own, theirs) = (self.drafts[side].in_loop, self.drafts[target].in_loop);
                if own == theirs || theirs == target { 3 } else { 0 }
            }
            _ => usual,
        };
        match graph.blocks[id].end {
            End::Branch { targets: [a, b], .. } if tier(a, 1) < tier(b, 2) => [a, b],
            End::Branch { targets: [a, b], .. } => [b, a],
            // A block that jumps has no other child.
            End::Jump(_) | End::Return => [BlockId::NONE; 2],
        }
    }

    fn measure_loops(&mut self, dominators: &Dominators) {
        for &block in dominators.preorder.iter().rev() {
            let draft = &mut self.drafts[block];
            let (mut around, mut size) = (draft.in_loop, 1);
            if around == block {
                draft.loop_size += 1;
                (around, size) = (draft.outer_loop, draft.loop_size);
            }
            if let Some(header) = self.drafts.get_mut(around) {
                header.loop_size += size;
            }
        }
    }

    fn number_blocks(&mut self, dominators: &Dominators) {
        let mut next_outside = 0;
        for &block in &dominators.preorder {
            let Draft { in_loop, outer_loop, loop_size, .. } = self.drafts[block];
            let (around, size) =
                if in_loop == block { (outer_loop, loop_size) } else { (in_loop, 1) };
            let next = self
                .drafts
                .get_mut(around)
                .map_or(&mut next_outside, |header| &mut header.next_in_loop);
            let position = std::mem::replace(next, *next + size);
            let draft = &mut self.drafts[block];
            (draft.position, draft.next_in_loop) = (BlockId::from_u32(position), position + 1);
        }
    }

    /// Fills `places`, and makes the edges name the new numbers.
    fn place_blocks(&mut self, graph: &mut Graph, dominators: &Dominators) {
        let none = BlockId::NONE;
        let new = |old: BlockId| self.drafts.get(old).map_or(none, |draft| draft.position);
        let blank = Place {
            dominator: none,
            in_loop: none,
            outer_loop: none,
            latch: none,
            loop_depth: 0,
            pred_index: 0,
        };
        self.places.reset(dominators.order.len(), blank);
        for &old in &dominators.order {
            let (draft, block) = (self.drafts[old], &mut graph.blocks[old]);
            block.end.targets_mut().iter_mut().for_each(|target| *target = new(*target));
            for (index, pred) in (0..).zip(&mut block.preds) {
                *pred = new(*pred);
                self.places[*pred].pred_index = index;
            }
            let (in_loop, outer_loop) = (new(draft.in_loop), new(draft.outer_loop));
            let is_header = draft.in_loop == old;
            let around = if is_header { outer_loop } else { in_loop };
            let depth = self.places.get(around).map_or(0, |place| place.loop_depth);
            let place = &mut self.places[draft.position];
            *place = Place {
                dominator: new(dominators.parent(old)),
                in_loop,
                outer_loop,
                latch: if is_header { block.preds[1] } else { none },
                loop_depth: depth.saturating_add(is_header.into()),
                pred_index: place.pred_index,
            };
        }
        graph.exit = new(graph.exit);
    }

    /// Moves the blocks to their places, and drops those that no path reaches.
    fn renumber(&mut self, graph: &mut Graph) {
        let mut has_moves = false;
        for (old, draft) in self.drafts.iter() {
            has_moves |= draft.position != old;
            if draft.position == BlockId::NONE {
                drop_effects(graph, old);
            }
        }
        if !has_moves {
            return;
        }
        self.stack.extend(self.drafts.values().map(|draft| draft.position));
        let positions = &mut self.stack[..];
        graph.nodes.values_mut().for_each(|node| node.block = positions[node.block.index()]);
        let blocks = graph.blocks.as_mut_slice();
        for old in 0..blocks.len() {
            while let Some(new) =
                positions[old].some().map(BlockId::index).filter(|&new| new != old)
            {
                blocks.swap(old, new);
                positions[old] = std::mem::replace(&mut positions[new], BlockId::new(new));
            }
        }
        self.stack.clear();
        graph.blocks.truncate(self.places.len());
    }
}

/// Lets pruning take all of a block that no path reaches.
fn drop_effects(graph: &mut Graph, id: BlockId) {
    let mut cursor = graph.blocks[id].start;
    while let Some(value) = graph.next(cursor) {
        graph[value].marks.remove(Marks::ROOT);
        cursor = value;
    }
}
