//! Reverse postorder and dominators (Cooper, Harvey and Kennedy, "A Simple, Fast Dominance
//! Algorithm") of a graph whose entry is block 0.

use super::NONE;

#[derive(Default)]
pub struct Dominators {
    /// The reachable blocks, in reverse postorder.
    pub order: Vec<u32>,
    /// Each block's position in `order`, or [`NONE`].
    pub rank: Vec<u32>,
    pub parent: Vec<u32>,
    /// The reachable blocks, each followed by all that it dominates.
    pub preorder: Vec<u32>,
    position: Vec<u32>,
    subtree_size: Vec<u32>,
    /// How much of each subtree has been given out.
    filled: Vec<u32>,
    /// Lists of predecessors: the first link of each block, and (block, next link).
    first_pred: Vec<u32>,
    pred_links: Vec<(u32, u32)>,
    stack: Vec<(u32, u32)>,
}

impl Dominators {
    /// `successor(block, n)` gives a block's *n*th successor.
    pub fn compute(&mut self, count: usize, successor: impl Fn(u32, usize) -> Option<u32>) {
        self.search(count, &successor);
        self.first_pred.clear();
        self.first_pred.resize(count, NONE);
        self.pred_links.clear();
        // Latest predecessor first: a join below a long chain then costs one step per edge.
        for &block in &self.order {
            for target in (0..).map_while(|n| successor(block, n)) {
                let first = &mut self.first_pred[target as usize];
                self.pred_links.push((block, *first));
                *first = self.pred_links.len() as u32 - 1;
            }
        }
        self.parent.clear();
        self.parent.resize(count, NONE);
        self.parent[0] = 0;
        self.improve_parents();
        self.arrange(|_| 0);
        // That pass left out the retreating edges. One to a dominator changes nothing.
        let is_reducible = self.order.iter().all(|&block| {
            let mut targets = (0..).map_while(|n| successor(block, n));
            targets
                .all(|target| !self.is_retreating(block, target) || self.dominates(target, block))
        });
        if !is_reducible {
            while self.improve_parents() {}
            self.arrange(|_| 0);
        }
    }

    fn search(&mut self, count: usize, successor: impl Fn(u32, usize) -> Option<u32>) {
        self.order.clear();
        self.rank.clear();
        self.rank.resize(count, NONE);
        self.rank[0] = 0;
        self.stack.push((0, 0));
        while let Some((block, next)) = self.stack.last_mut() {
            *next += 1;
            match successor(*block, *next as usize - 1) {
                Some(target) if self.rank[target as usize] == NONE => {
                    self.rank[target as usize] = 0;
                    self.stack.push((target, 0));
                }
                Some(_) => {}
                None => {
                    self.order.push(*block);
                    self.stack.pop();
                }
            }
        }
        self.order.reverse();
        for (rank, &block) in self.order.iter().enumerate() {
            self.rank[block as usize] = rank as u32;
        }
    }

    /// Returns whether anything changed.
    fn improve_parents(&mut self) -> bool {
        let mut changed = false;
        for &block in &self.order[1..] {
            let (mut common, mut link) = (NONE, self.first_pred[block as usize]);
            while let Some(&(pred, next)) = self.pred_links.get(link as usize) {
                if self.parent[pred as usize] != NONE {
                    common = if common == NONE { pred } else { self.meet(common, pred) };
                }
                link = next;
            }
            changed |= std::mem::replace(&mut self.parent[block as usize], common) != common;
        }
        changed
    }

    fn meet(&self, mut a: u32, mut b: u32) -> u32 {
        while a != b {
            if self.rank[a as usize] > self.rank[b as usize] {
                a = self.parent[a as usize];
            } else {
                b = self.parent[b as usize];
            }
        }
        a
    }

    /// Rebuilds `preorder` with each block's children sorted by `tier`, then in reverse postorder.
    pub fn arrange(&mut self, tier: impl Fn(u32) -> u8) {
        let count = self.rank.len();
        self.subtree_size.clear();
        self.subtree_size.resize(count, 1);
        for &block in self.order[1..].iter().rev() {
            let size = self.subtree_size[block as usize];
            self.subtree_size[self.parent[block as usize] as usize] += size;
        }
        self.preorder.clear();
        self.preorder.extend_from_slice(&self.order);
        self.preorder[1..].sort_by_key(|&block| tier(block));

        // First each block's offset from its parent, then its position.
        let filled = &mut self.filled;
        filled.clear();
        filled.resize(count, 1);
        self.position.clear();
        self.position.resize(count, 0);
        for &block in &self.preorder[1..] {
            let filled = &mut filled[self.parent[block as usize] as usize];
            self.position[block as usize] = *filled;
            *filled += self.subtree_size[block as usize];
        }
        for &block in &self.order[1..] {
            self.position[block as usize] += self.position[self.parent[block as usize] as usize];
            self.preorder[self.position[block as usize] as usize] = block;
        }
    }

    pub fn is_reachable(&self, block: u32) -> bool {
        self.rank[block as usize] != NONE
    }

    /// Both blocks must be reachable.
    pub fn dominates(&self, a: u32, b: u32) -> bool {
        let distance = self.position[b as usize].wrapping_sub(self.position[a as usize]);
        distance < self.subtree_size[a as usize]
    }

    /// Whether an edge from `source` to `target` closes a cycle.
    pub fn is_retreating(&self, source: u32, target: u32) -> bool {
        self.rank[target as usize] <= self.rank[source as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reaches_without(edges: &[Vec<u32>], target: u32, avoided: u32) -> bool {
        let (mut seen, mut stack) = (vec![false; edges.len()], vec![0]);
        while let Some(block) = stack.pop() {
            if block != avoided && !std::mem::replace(&mut seen[block as usize], true) {
                stack.extend(&edges[block as usize]);
            }
        }
        seen[target as usize]
    }

    #[test]
    fn dominance_matches_its_definition_on_random_graphs() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut dominators = Dominators::default();
        for _ in 0..300 {
            let count = rng.u32(2..12);
            let edges: Vec<Vec<u32>> = (0..count)
                .map(|_| (0..rng.u32(0..4)).map(|_| rng.u32(1..count)).collect())
                .collect();
            dominators.compute(edges.len(), |block, n| edges[block as usize].get(n).copied());
            for &a in &dominators.order {
                for &b in &dominators.order {
                    assert_eq!(dominators.dominates(a, b), !reaches_without(&edges, b, a));
                }
            }
        }
    }
}
