//! Finds where slices need phis: on the iterated dominance frontier of their writes (Cytron and
//! others, TOPLAS 1991).

use super::NONE;
use texelc_ir::{BlockId, EntityRef, Flow, refill};

/// The work that placing phis may take. Past it, which takes a contrived graph, nothing is promoted.
const BUDGET: usize = 1 << 23;

#[derive(Default)]
pub struct Phis {
    /// Each block that needs a phi with that phi's slice, in order.
    needed: Vec<(BlockId, u32)>,
    /// Where each block's start among those.
    starts: Vec<u32>,
    /// Each block's frontier is a list: the latest link, and for each link its block and the next.
    frontiers: Vec<u32>,
    links: Vec<(BlockId, u32)>,
    last_placed: Vec<u32>,
    work: Vec<BlockId>,
}

impl Phis {
    /// The slices that need a phi in `block`.
    #[inline]
    pub fn of(&self, block: BlockId) -> impl ExactSizeIterator<Item = usize> {
        let range = self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize;
        self.needed[range].iter().map(|phi| phi.1 as usize)
    }

    /// `writes` has each slice with each block that writes it.
    pub fn place(
        &mut self,
        flow: &Flow,
        blocks: usize,
        writes: &mut [(u32, BlockId)],
    ) -> Option<()> {
        self.needed.clear();
        if !writes.is_empty() {
            writes.sort_unstable_by_key(|write| write.0);
            let budget = self.find_frontiers(flow, blocks)?;
            self.follow_frontiers(flow, writes, budget)?;
            self.needed
                .sort_unstable_by_key(|phi| u64::from(phi.0.as_u32()) << 32 | u64::from(phi.1));
        }
        let (starts, mut end) = (refill(&mut self.starts, blocks + 1, 0), 0);
        self.needed.iter().for_each(|phi| starts[phi.0.index() + 1] += 1);
        for start in starts {
            end += *start;
            *start = end;
        }
        Some(())
    }

    /// Gives what is left of the budget.
    fn find_frontiers(&mut self, flow: &Flow, blocks: usize) -> Option<usize> {
        let (frontiers, links) = (refill(&mut self.frontiers, blocks, NONE), &mut self.links);
        links.clear();
        for &block in &flow.order {
            for mut runner in flow.predecessors(block).iter().copied() {
                while runner != flow.dominator(block)
                    && let latest = &mut frontiers[runner.index()]
                    && links.get(*latest as usize).is_none_or(|link| link.0 != block)
                {
                    links.push((block, std::mem::replace(latest, links.len() as u32)));
                    runner = flow.dominator(runner);
                    BUDGET.checked_sub(links.len())?;
                }
            }
        }
        Some(BUDGET - links.len())
    }

    fn follow_frontiers(
        &mut self,
        flow: &Flow,
        writes: &[(u32, BlockId)],
        mut budget: usize,
    ) -> Option<()> {
        let last_placed = refill(&mut self.last_placed, self.frontiers.len(), NONE);
        self.work.clear();
        for &(slice, written) in writes {
            self.work.push(written);
            while let Some(block) = self.work.pop() {
                let mut link = self.frontiers[block.index()];
                while let Some(&(join, next)) = self.links.get(link as usize) {
                    (link, budget) = (next, budget.checked_sub(1)?);
                    if std::mem::replace(&mut last_placed[join.index()], slice) != slice {
                        budget = budget.checked_sub(flow.predecessors(join).len())?;
                        self.needed.push((join, slice));
                        self.work.push(join);
                    }
                }
            }
        }
        Some(())
    }
}
