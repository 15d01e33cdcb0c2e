//! Predecessors and dominance, by Lengauer and Tarjan's simple algorithm ("A fast algorithm for
//! finding dominators in a flowgraph", 1979), which no graph makes quadratic.

use crate::{BlockId, EntityRef};

const NONE: u32 = u32::MAX;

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
    /// The dominator subtree occupies `start..start + size` in a preorder of that tree.
    start: u32,
    size: u32,
}

#[derive(Default)]
pub(crate) struct Dominators {
    predecessor_starts: Vec<u32>,
    predecessors: Vec<BlockId>,
    node_of: Vec<u32>,
    nodes: Vec<Node>,
    stack: Vec<(u32, u32)>,
}

impl Dominators {
    /// With a repeat for each further edge.
    pub fn predecessors(&self, block: BlockId) -> &[BlockId] {
        &self.predecessors[self.predecessor_starts[block.index()] as usize
            ..self.predecessor_starts[block.index() + 1] as usize]
    }

    pub fn is_reachable(&self, block: BlockId) -> bool {
        self.node_of[block.index()] != NONE
    }

    /// Whether both are reachable and every path to `b` passes `a`.
    #[inline]
    pub fn dominates(&self, a: BlockId, b: BlockId) -> bool {
        let node = |block: BlockId| self.nodes.get(self.node_of[block.index()] as usize);
        node(a).zip(node(b)).is_some_and(|(a, b)| b.start.wrapping_sub(a.start) < a.size)
    }

    /// The immediate dominator of a reachable block.
    pub fn parent(&self, block: BlockId) -> BlockId {
        self.nodes[self.nodes[self.node_of[block.index()] as usize].dominator as usize].block
    }

    /// The reachable blocks, in a preorder of the dominator tree.
    pub fn preorder(&self) -> Vec<BlockId> {
        let mut order = vec![BlockId::ENTRY; self.nodes.len()];
        self.nodes.iter().for_each(|node| order[node.start as usize] = node.block);
        order
    }

    pub fn compute<'a>(&mut self, count: usize, successors: impl Fn(BlockId) -> &'a [BlockId]) {
        self.find_predecessors(count, &successors);
        self.number_blocks(count, &successors);
        for node in (1..self.nodes.len()).rev() {
            let Node { block, parent, mut semi, .. } = self.nodes[node];
            for position in 0..self.predecessors(block).len() {
                let predecessor = self.node_of[self.predecessors(block)[position].index()];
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

    fn find_predecessors<'a>(
        &mut self,
        count: usize,
        successors: &impl Fn(BlockId) -> &'a [BlockId],
    ) {
        let edges = || {
            (0..count as u32)
                .map(BlockId)
                .flat_map(|from| successors(from).iter().map(move |to| (from, to.index())))
        };
        let starts = &mut self.predecessor_starts;
        starts.clear();
        starts.resize(count + 1, 0);
        edges().for_each(|(_, to)| starts[to] += 1);
        let mut end = 0;
        for count in starts.iter_mut() {
            end += *count;
            *count = end;
        }
        self.predecessors.resize(end as usize, BlockId::ENTRY);
        for (from, to) in edges() {
            starts[to] -= 1;
            self.predecessors[starts[to] as usize] = from;
        }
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
                    start: 0,
                    size: 1,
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

    /// Completes the deferred dominators, then gives each subtree its interval.
    fn finish_tree(&mut self) {
        let nodes = &mut self.nodes;
        for node in 1..nodes.len() {
            if nodes[node].dominator != nodes[node].semi {
                nodes[node].dominator = nodes[nodes[node].dominator as usize].dominator;
            }
        }
        for node in (1..nodes.len()).rev() {
            let Node { dominator, size, .. } = nodes[node];
            nodes[node].start = nodes[dominator as usize].size;
            nodes[dominator as usize].size += size;
        }
        for node in 1..nodes.len() {
            nodes[node].start += nodes[nodes[node].dominator as usize].start;
        }
    }
}
