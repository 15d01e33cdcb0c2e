//! Finds the loops of a shaped graph, and renumbers its blocks in the order that the wave runs
//! them: forward edges go forward, a loop's blocks stand together, and so, as far as that allows,
//! do the blocks that one block dominates.

use super::dominators::Dominators;
use crate::scalar::{Block, BlockId, End, Graph, Marks};
use crate::table::Table;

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

#[derive(Default)]
pub struct Layout {
    pub places: Table<BlockId, Place>,
    // These go by the blocks' old numbers.
    in_loop: Table<BlockId, BlockId>,
    outer_loop: Table<BlockId, BlockId>,
    /// For a header, the outermost loop found around it so far, with shortened paths.
    outermost: Table<BlockId, BlockId>,
    loop_size: Table<BlockId, u32>,
    /// For a header, the first number in its loop that is not given out.
    next_in_loop: Table<BlockId, u32>,
    position: Table<BlockId, BlockId>,
    stack: Vec<BlockId>,
    spare_blocks: Table<BlockId, Block>,
}

impl Layout {
    pub fn run(&mut self, graph: &mut Graph, dominators: &mut Dominators) {
        self.find_loops(graph, dominators);
        self.keep_exit_edges_inside(graph, dominators);
        dominators.arrange(|block| self.tier(graph, block));
        self.number_blocks(dominators);
        self.renumber(graph, dominators);
    }

    /// The loops that an edge leaves, innermost first.
    pub fn loops_left(&self, source: BlockId, target: BlockId) -> impl Iterator<Item = BlockId> {
        let first = self.places[source].in_loop;
        std::iter::successors(first.some(), move |&header| self.places[header].outer_loop.some())
            .take_while(move |&header| self.places[header].latch < target)
    }

    fn find_loops(&mut self, graph: &Graph, dominators: &Dominators) {
        for table in [&mut self.in_loop, &mut self.outer_loop, &mut self.outermost] {
            table.reset(graph.blocks.len(), BlockId::NONE);
        }
        for &header in dominators.order.iter().rev() {
            let &[_, latch] = &graph.blocks[header].preds[..] else { continue };
            if !dominators.is_retreating(latch, header) {
                continue;
            }
            self.in_loop[header] = header;
            self.stack.push(latch);
            while let Some(block) = self.stack.pop() {
                let inner = self.in_loop[block];
                if inner == BlockId::NONE {
                    self.in_loop[block] = header;
                    self.stack.extend(&graph.blocks[block].preds);
                    continue;
                }
                let mut top = inner;
                while self.outermost[top] != BlockId::NONE {
                    top = std::mem::replace(&mut self.outermost[top], header);
                }
                if top != header {
                    self.outer_loop[top] = header;
                    self.outermost[top] = header;
                    self.stack.push(graph.blocks[top].preds[0]);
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
                && self.in_loop[target] != target
                && graph.blocks[target].preds.len() > 1
            {
                self.in_loop[id] = self.in_loop[pred];
            }
        }
    }

    /// Orders the children of a block: its successors come before the joins. An empty one is first
    /// if it leaves the loop, which the latch must end, and otherwise second, next to its join.
    fn tier(&self, graph: &Graph, id: BlockId) -> u8 {
        let block = &graph.blocks[id];
        let &[pred] = &block.preds[..] else { return 4 };
        match block.end {
            End::Jump(target) if graph.is_empty(id) => {
                let (own, theirs) = (self.in_loop[id], self.in_loop[target]);
                if own == theirs || theirs == target { 3 } else { 0 }
            }
            _ if graph.blocks[pred].end.targets()[0] == id => 1,
            _ => 2,
        }
    }

    fn number_blocks(&mut self, dominators: &Dominators) {
        self.loop_size.reset(self.in_loop.len(), 0);
        for &block in dominators.preorder.iter().rev() {
            let (mut around, mut size) = (self.in_loop[block], 1);
            if around == block {
                self.loop_size[block] += 1;
                (around, size) = (self.outer_loop[block], self.loop_size[block]);
            }
            if around != BlockId::NONE {
                self.loop_size[around] += size;
            }
        }

        self.next_in_loop.reset(self.in_loop.len(), 0);
        let (next_in_loop, mut next_outside) = (&mut self.next_in_loop, 0);
        self.position.reset(self.in_loop.len(), BlockId::NONE);
        for &block in &dominators.preorder {
            let is_header = self.in_loop[block] == block;
            let (around, size) = match is_header {
                true => (self.outer_loop[block], self.loop_size[block]),
                false => (self.in_loop[block], 1),
            };
            let next = next_in_loop.get_mut(around).unwrap_or(&mut next_outside);
            let position = std::mem::replace(next, *next + size);
            self.position[block] = BlockId::from_u32(position);
            if is_header {
                next_in_loop[block] = position + 1;
            }
        }
    }

    fn renumber(&mut self, graph: &mut Graph, dominators: &Dominators) {
        let new = |old: BlockId| self.position.get(old).copied().unwrap_or(BlockId::NONE);
        self.stack.clear();
        self.stack.resize(dominators.order.len(), BlockId::NONE);
        dominators.order.iter().for_each(|&old| self.stack[new(old).as_u32() as usize] = old);

        for old in graph.blocks.keys().filter(|&old| !dominators.is_reachable(old)) {
            drop_effects(graph, old);
        }
        std::mem::swap(&mut graph.blocks, &mut self.spare_blocks);
        self.places.clear();
        for old in self.stack.drain(..) {
            let id = new(old);
            let mut block = std::mem::take(&mut self.spare_blocks[old]);
            block.preds.iter_mut().chain(block.end.targets_mut()).for_each(|b| *b = new(*b));
            if id != old {
                move_nodes(graph, &block, id);
            }
            let (in_loop, outer_loop) = (new(self.in_loop[old]), new(self.outer_loop[old]));
            let is_header = in_loop == id;
            let around = if is_header { outer_loop } else { in_loop };
            let depth = self.places.get(around).map_or(0, |place| place.loop_depth);
            self.places.push(Place {
                dominator: new(dominators.parent[old]),
                in_loop,
                outer_loop,
                latch: if is_header { block.preds[1] } else { BlockId::NONE },
                loop_depth: depth.saturating_add(is_header.into()),
                pred_index: 0,
            });
            graph.blocks.push(block);
        }
        self.spare_blocks.clear();
        graph.exit = new(graph.exit);
        for block in graph.blocks.values() {
            for (index, &pred) in block.preds.iter().enumerate() {
                self.places[pred].pred_index = index as u32;
            }
        }
    }
}

fn move_nodes(graph: &mut Graph, block: &Block, id: BlockId) {
    block.phis.iter().for_each(|&phi| graph[phi].block = id);
    let mut next = Some(block.start);
    while let Some(value) = next {
        graph[value].block = id;
        next = graph.next(value);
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
