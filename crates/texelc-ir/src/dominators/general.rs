//! Immediate dominators in any graph, by Lengauer and Tarjan's simple algorithm ("A fast algorithm for
//! finding dominators in a flowgraph", 1979), which no graph makes quadratic.

use super::{NONE, Predecessors};
use crate::{BlockId, EntityRef};

/// A reachable block. Nodes are numbered, and refer to each other, in depth-first preorder.
#[derive(Clone, Copy)]
struct Node {
    block: BlockId,
    parent: u32,
    semi: u32,
    dominator: u32,
    /// The link towards the root of the forest that path compression shortens.
    ancestor: u32,
    /// The node with the least semidominator on the compressed path.
    least: u32,
    /// A list of the nodes whose semidominator this is, threaded through `next`.
    bucket: u32,
    next: u32,
}

#[derive(Default)]
pub(super) struct Search {
    node_of: Vec<u32>,
    nodes: Vec<Node>,
    stack: Vec<(u32, u32)>,
}

impl Search {
    /// Each reachable block with its immediate dominator, which comes earlier.
    pub fn tree(&self) -> impl DoubleEndedIterator<Item = (BlockId, BlockId)> + Clone {
        self.nodes.iter().map(|node| (node.block, self.nodes[node.dominator as usize].block))
    }

    #[inline(never)]
    pub fn run<'a>(
        &mut self,
        count: usize,
        predecessors: &Predecessors,
        successors: impl Fn(BlockId) -> &'a [BlockId],
    ) {
        self.number_blocks(count, &successors);
        for node in (1..self.nodes.len()).rev() {
            let Node { block, parent, mut semi, .. } = self.nodes[node];
            for predecessor in predecessors.of(block) {
                let predecessor = self.node_of[predecessor.index()];
                if predecessor != NONE {
                    let least = self.least_on_path(predecessor);
                    semi = semi.min(self.nodes[least as usize].semi);
                }
            }
            let next = std::mem::replace(&mut self.nodes[semi as usize].bucket, node as u32);
            self.nodes[node] = Node { semi, next, ancestor: parent, ..self.nodes[node] };
            let mut waiting = std::mem::replace(&mut self.nodes[parent as usize].bucket, NONE);
            while waiting != NONE {
                let least = self.least_on_path(waiting);
                let least_semi = self.nodes[least as usize].semi;
                let node = &mut self.nodes[waiting as usize];
                node.dominator = if least_semi < node.semi { least } else { parent };
                waiting = node.next;
            }
        }
        self.finish_tree();
    }

    fn number_blocks<'a>(&mut self, count: usize, successors: &impl Fn(BlockId) -> &'a [BlockId]) {
        self.node_of.clear();
        self.node_of.resize(count, NONE);
        self.nodes.clear();
        self.nodes.reserve(count);
        self.stack.push((0, 0));
        while let Some((block, parent)) = self.stack.pop() {
            if self.node_of[block as usize] == NONE {
                let (block, number) = (BlockId(block), self.nodes.len() as u32);
                self.node_of[block.index()] = number;
                self.nodes.push(Node {
                    block,
                    parent,
                    semi: number,
                    dominator: 0,
                    ancestor: NONE,
                    least: number,
                    bucket: NONE,
                    next: NONE,
                });
                self.stack.extend(successors(block).iter().map(|next| (next.0, number)));
            }
        }
    }

    fn least_on_path(&mut self, start: u32) -> u32 {
        let nodes = &mut self.nodes;
        let (mut node, mut ancestor) = (start, nodes[start as usize].ancestor);
        while ancestor != NONE && nodes[ancestor as usize].ancestor != NONE {
            self.stack.push((node, ancestor));
            (node, ancestor) = (ancestor, nodes[ancestor as usize].ancestor);
        }
        while let Some((node, ancestor)) = self.stack.pop() {
            let (node, above) = (node as usize, nodes[ancestor as usize]);
            if nodes[above.least as usize].semi < nodes[nodes[node].least as usize].semi {
                nodes[node].least = above.least;
            }
            nodes[node].ancestor = above.ancestor;
        }
        nodes[start as usize].least
    }

    /// Completes the deferred dominators.
    fn finish_tree(&mut self) {
        let nodes = &mut self.nodes;
        for node in 1..nodes.len() {
            if nodes[node].dominator != nodes[node].semi {
                nodes[node].dominator = nodes[nodes[node].dominator as usize].dominator;
            }
        }
    }
}
