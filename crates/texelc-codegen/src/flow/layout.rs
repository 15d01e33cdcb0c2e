//! Finds the loops of a shaped graph, and renumbers its blocks in the order that the wave runs
//! them: forward edges go forward, a loop's blocks stand together, and so, as far as that allows,
//! do the blocks that one block dominates.

use super::NONE;
use super::dominators::Dominators;
use crate::scalar::{Block, BlockId, End, Graph};

/// Where a block stands among the others. A loop is named by its header.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub dominator: BlockId,
    /// The innermost loop that holds the block, or [`NONE`].
    pub in_loop: BlockId,
    /// For a header, the loop around its own, or [`NONE`].
    pub outer_loop: BlockId,
    /// For a header, the loop's last block; otherwise [`NONE`].
    pub latch: BlockId,
    pub loop_depth: u16,
    /// For a block that ends in a jump, its position among its target's predecessors.
    pub pred_index: u32,
}

#[derive(Default)]
pub struct Layout {
    pub places: Vec<Place>,
    in_loop: Vec<BlockId>,
    outer_loop: Vec<BlockId>,
    outermost: Vec<BlockId>,
    loop_size: Vec<u32>,
    position: Vec<BlockId>,
    stack: Vec<BlockId>,
    spare_blocks: Vec<Block>,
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
        let first = self.places[source as usize].in_loop;
        let named = |header: BlockId| (header != NONE).then_some(header);
        std::iter::successors(named(first), move |&l| named(self.places[l as usize].outer_loop))
            .take_while(move |&header| self.places[header as usize].latch < target)
    }

    fn find_loops(&mut self, graph: &Graph, dominators: &Dominators) {
        for table in [&mut self.in_loop, &mut self.outer_loop, &mut self.outermost] {
            table.clear();
            table.resize(graph.blocks.len(), NONE);
        }
        for &header in dominators.order.iter().rev() {
            let &[_, latch] = &graph.blocks[header as usize].preds[..] else { continue };
            if !dominators.is_retreating(latch, header) {
                continue;
            }
            self.in_loop[header as usize] = header;
            self.stack.push(latch);
            while let Some(block) = self.stack.pop() {
                let inner = self.in_loop[block as usize];
                if inner == NONE {
                    self.in_loop[block as usize] = header;
                    self.stack.extend(&graph.blocks[block as usize].preds);
                    continue;
                }
                let mut top = inner;
                while self.outermost[top as usize] != NONE {
                    top = std::mem::replace(&mut self.outermost[top as usize], header);
                }
                if top != header {
                    self.outer_loop[top as usize] = header;
                    self.outermost[top as usize] = header;
                    self.stack.push(graph.blocks[top as usize].preds[0]);
                }
            }
        }
    }

    /// An empty block on an edge out of a loop holds only phi copies. Run inside the loop, it
    /// needs no mask to be collected over the iterations.
    fn keep_exit_edges_inside(&mut self, graph: &Graph, dominators: &Dominators) {
        for &id in &dominators.order {
            let block = &graph.blocks[id as usize];
            if let (&[pred], End::Jump(target)) = (&block.preds[..], block.end)
                && block.nodes.is_empty()
                && block.phis.is_empty()
                && self.in_loop[target as usize] != target
                && graph.blocks[target as usize].preds.len() > 1
            {
                self.in_loop[id as usize] = self.in_loop[pred as usize];
            }
        }
    }

    /// Orders the children of a block: its successors come before the joins. An empty one is first
    /// if it leaves the loop, which the latch must end, and otherwise second, next to its join.
    fn tier(&self, graph: &Graph, id: BlockId) -> u8 {
        let block = &graph.blocks[id as usize];
        let &[pred] = &block.preds[..] else { return 4 };
        match block.end {
            End::Jump(target) if block.nodes.is_empty() => {
                let (own, theirs) = (self.in_loop[id as usize], self.in_loop[target as usize]);
                if own == theirs || theirs == target { 3 } else { 0 }
            }
            _ if graph.blocks[pred as usize].end.targets()[0] == id => 1,
            _ => 2,
        }
    }

    fn number_blocks(&mut self, dominators: &Dominators) {
        self.loop_size.clear();
        self.loop_size.resize(self.in_loop.len(), 0);
        for &block in dominators.preorder.iter().rev() {
            let (mut around, mut size) = (self.in_loop[block as usize], 1);
            if around == block {
                self.loop_size[block as usize] += 1;
                (around, size) = (self.outer_loop[block as usize], self.loop_size[block as usize]);
            }
            if around != NONE {
                self.loop_size[around as usize] += size;
            }
        }

        let (next_in_loop, mut next_outside) = (&mut self.outermost, 0);
        self.position.clear();
        self.position.resize(self.in_loop.len(), NONE);
        for &block in &dominators.preorder {
            let is_header = self.in_loop[block as usize] == block;
            let (around, size) = match is_header {
                true => (self.outer_loop[block as usize], self.loop_size[block as usize]),
                false => (self.in_loop[block as usize], 1),
            };
            let next = next_in_loop.get_mut(around as usize).unwrap_or(&mut next_outside);
            let position = std::mem::replace(next, *next + size);
            self.position[block as usize] = position;
            if is_header {
                next_in_loop[block as usize] = position + 1;
            }
        }
    }

    fn renumber(&mut self, graph: &mut Graph, dominators: &Dominators) {
        let new = |old: BlockId| self.position.get(old as usize).copied().unwrap_or(NONE);
        self.stack.clear();
        self.stack.resize(dominators.order.len(), NONE);
        dominators.order.iter().for_each(|&old| self.stack[new(old) as usize] = old);

        graph.allocas.iter_mut().for_each(|(block, _)| *block = new(*block));
        std::mem::swap(&mut graph.blocks, &mut self.spare_blocks);
        self.places.clear();
        for (id, old) in self.stack.drain(..).enumerate() {
            let mut block = std::mem::take(&mut self.spare_blocks[old as usize]);
            block.preds.iter_mut().chain(block.end.targets_mut()).for_each(|b| *b = new(*b));
            for value in block.values() {
                graph.nodes[value.index()].block = id as BlockId;
            }
            let (in_loop, outer_loop) =
                (new(self.in_loop[old as usize]), new(self.outer_loop[old as usize]));
            let is_header = in_loop == id as BlockId;
            let around = if is_header { outer_loop } else { in_loop };
            let depth = self.places.get(around as usize).map_or(0, |place| place.loop_depth);
            self.places.push(Place {
                dominator: new(dominators.parent[old as usize]),
                in_loop,
                outer_loop,
                latch: if is_header { block.preds[1] } else { NONE },
                loop_depth: depth.saturating_add(is_header.into()),
                pred_index: 0,
            });
            graph.blocks.push(block);
        }
        self.spare_blocks.clear();
        graph.exit = new(graph.exit);
        for block in &graph.blocks {
            for (index, &pred) in block.preds.iter().enumerate() {
                self.places[pred as usize].pred_index = index as u32;
            }
        }
    }
}
