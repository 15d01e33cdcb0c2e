//! Forward dataflow over the blocks, for wait counts and hazards.

use super::code::{BlockId, Code, NodeId};
use super::node::Node;
use crate::table::Table;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use texelc_isa::Target;

/// What is in flight at one point of the code. The default is the state at entry.
pub trait State: Clone + Default {
    /// What must come before an instruction.
    type Need: Copy + Default + PartialEq;

    /// Says what the instruction needs, and moves past both.
    fn step(&mut self, node: &Node, target: Target) -> Self::Need;

    /// A short cut for [`State::step`]: if it is plain that the instruction needs nothing, moves past
    /// it and returns true. `tests/short_cuts.rs` holds the two equal.
    #[inline(always)]
    fn step_quickly(&mut self, _node: &Node, _target: Target) -> bool {
        false
    }

    /// Adds what is in flight on another path. Returns whether that is news.
    fn merge(&mut self, other: &Self) -> bool;

    /// A state that covers all others.
    fn worst() -> Self;
}

/// A block whose entry state changes this often gets the worst one, which keeps the time linear.
const MAX_VISITS: u8 = 10;

#[derive(Clone, Copy, Debug, Default)]
struct Progress {
    visits: u8,
    queued: bool,
    /// What its last visit found, as a part of [`Solver::needs`].
    needs: (u32, u32),
}

#[derive(Debug, Default)]
pub struct Solver<S: State> {
    /// The instructions that need something, by their position in their block.
    needs: Vec<(usize, S::Need)>,
    entries: Table<BlockId, S>,
    state: S,
    progress: Table<BlockId, Progress>,
    queue: BinaryHeap<Reverse<BlockId>>,
}

impl<S: State> Solver<S> {
    pub fn solve(&mut self, code: &Code, target: Target, general_paths: bool) {
        self.needs.clear();
        self.progress.reset(code.blocks.len(), Progress::default());
        if self.entries.len() < code.blocks.len() {
            self.entries.grow(code.blocks.len(), S::default());
        }
        // Unlike an assignment, this keeps the state's buffers.
        self.state.clone_from(&S::default());
        self.flow_into(BlockId::ENTRY);
        while let Some(Reverse(block)) = self.queue.pop() {
            let progress = &mut self.progress[block];
            (progress.visits, progress.queued) = (progress.visits + 1, false);
            if progress.visits == MAX_VISITS {
                self.entries[block] = S::worst();
            }
            self.state.clone_from(&self.entries[block]);
            let (nodes, first) = (code.nodes.as_slice(), self.needs.len() as u32);
            for (position, id) in code.ids(block).iter().enumerate() {
                let node = &nodes[id.as_u32() as usize];
                if general_paths || !self.state.step_quickly(node, target) {
                    let need = self.state.step(node, target);
                    if need != S::Need::default() {
                        self.needs.push((position, need));
                    }
                }
            }
            self.progress[block].needs = (first, self.needs.len() as u32);
            code.blocks[block].exit.successors().for_each(|next| self.flow_into(next));
        }
    }

    /// A block's instructions that need something, by their position in it.
    pub fn needs_in(&mut self, block: BlockId) -> &mut [(usize, S::Need)] {
        let (first, end) = self.progress[block].needs;
        &mut self.needs[first as usize..end as usize]
    }

    /// Calls `meet` before each node that needs something. The node is dropped if that gives false.
    pub fn meet_needs(
        &mut self,
        code: &mut Code,
        mut meet: impl FnMut(&mut Code, BlockId, NodeId, S::Need) -> bool,
    ) {
        if self.needs.is_empty() {
            return;
        }
        code.rewrite(|code, block, ids| {
            let mut copied = 0;
            for &(position, need) in self.needs_in(block).iter() {
                if need != S::Need::default() {
                    code.order.extend_from_slice(&ids[copied..position]);
                    copied = position + usize::from(!meet(code, block, ids[position], need));
                }
            }
            code.order.extend_from_slice(&ids[copied..]);
        });
    }

    fn flow_into(&mut self, block: BlockId) {
        let (entry, progress) = (&mut self.entries[block], &mut self.progress[block]);
        let changed = match *progress {
            Progress { visits: 0, queued: false, .. } => {
                entry.clone_from(&self.state);
                true
            }
            Progress { visits, .. } => visits < MAX_VISITS && entry.merge(&self.state),
        };
        if changed && !progress.queued {
            progress.queued = true;
            self.queue.push(Reverse(block));
        }
    }
}
