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
    type Need: Copy + Default;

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
}

#[derive(Debug, Default)]
pub struct Solver<S: State> {
    pub needs: Table<NodeId, S::Need>,
    entries: Table<BlockId, S>,
    state: S,
    progress: Table<BlockId, Progress>,
    queue: BinaryHeap<Reverse<BlockId>>,
}

impl<S: State> Solver<S> {
    pub fn solve(&mut self, code: &Code, target: Target, general_paths: bool) {
        self.needs.reset(code.nodes.len(), S::Need::default());
        self.progress.reset(code.blocks.len(), Progress::default());
        if self.entries.len() < code.blocks.len() {
            self.entries.grow(code.blocks.len(), S::default());
        }
        // Unlike an assignment, this keeps the state's buffers.
        self.state.clone_from(&S::default());
        self.flow_into(BlockId::ENTRY);
        while let Some(Reverse(block)) = self.queue.pop() {
            let progress = &mut self.progress[block];
            *progress = Progress { visits: progress.visits + 1, queued: false };
            if progress.visits == MAX_VISITS {
                self.entries[block] = S::worst();
            }
            self.state.clone_from(&self.entries[block]);
            for &id in code.ids(block) {
                let node = &code[id];
                let is_quick = !general_paths && self.state.step_quickly(node, target);
                self.needs[id] =
                    if is_quick { S::Need::default() } else { self.state.step(node, target) };
            }
            code.blocks[block].exit.successors().for_each(|next| self.flow_into(next));
        }
    }

    fn flow_into(&mut self, block: BlockId) {
        let (entry, progress) = (&mut self.entries[block], &mut self.progress[block]);
        let changed = match *progress {
            Progress { visits: 0, queued: false } => {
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
