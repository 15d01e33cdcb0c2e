//! Keeps subgroup operations in the loops that they are written in.
//!
//! In SPIR-V the block before a `break` belongs to the loop, and only the lanes of one round run it
//! together. In a plain graph it lies after the loop, where the lanes of all rounds meet. So in a
//! loop with subgroup operations it gets an edge back to the header, which no lane ever takes.

use crate::translator::Translator;
use smallvec::SmallVec;
use texelc_ir::{BlockId, IntPredicate};

struct Loop {
    /// The id of the block after it.
    merge: u32,
    header: BlockId,
    /// How many subgroup operations came before it.
    wave_operations: usize,
}

/// The loops whose header has been met and whose merge block has not.
#[derive(Default)]
pub struct Loops {
    open: Vec<Loop>,
    wave_operations: usize,
    /// The edges that have been added, as source and header.
    edges: Vec<(BlockId, BlockId)>,
    callers: Callers,
}

/// How many of the loops and of the edges belong to the callers of the current function.
#[derive(Clone, Copy, Default)]
pub struct Callers {
    loops: usize,
    edges: usize,
}

impl Loops {
    pub fn open(&mut self, merge: u32, header: BlockId) {
        self.open.push(Loop { merge, header, wave_operations: self.wave_operations });
    }

    fn innermost(&self) -> Option<&Loop> {
        self.open[self.callers.loops..].last()
    }

    pub fn is_left_by(&self, target: u32) -> bool {
        self.innermost().is_some_and(|own| own.merge == target)
    }

    /// The block with this id starts.
    pub fn reach(&mut self, id: u32) {
        if self.is_left_by(id) {
            self.open.pop();
        }
    }

    pub fn is_inside(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn note_wave_operation(&mut self) {
        self.wave_operations += 1;
    }

    /// Gives what [`Translator::leave_call`] takes.
    pub fn enter_call(&mut self) -> Callers {
        let callers = Callers { loops: self.open.len(), edges: self.edges.len() };
        std::mem::replace(&mut self.callers, callers)
    }
}

impl Translator<'_, '_> {
    /// Comes before a branch out of the innermost loop.
    pub fn stay_in_loop(&mut self) {
        let loops = &self.calls.loops;
        let own = loops.innermost().filter(|own| own.wave_operations < loops.wave_operations);
        let Some(&Loop { header, .. }) = own else { return };
        let (always, exit) = (self.b.bool(true), self.b.add_block("leave"));
        let running = self.ballot(always);
        let leaves = self.compare(IntPredicate::Ne, running, 0);
        self.b.branch_if(leaves, exit, header);
        self.calls.loops.edges.push((self.b.block, header));
        self.b.block = exit;
    }

    /// Gives the phis of the function's loops, which have their own entries now, the new edges.
    pub fn leave_call(&mut self, outer: Callers) {
        let loops = &mut self.calls.loops;
        let callers = std::mem::replace(&mut loops.callers, outer);
        loops.open.truncate(callers.loops);
        let mut edges = loops.edges.split_off(callers.edges);
        edges.sort_by_key(|edge| edge.1);
        for edges in edges.chunk_by(|a, b| a.1 == b.1) {
            for phi in self.b[edges[0].1].phis.clone() {
                self.steps += edges.len();
                if self.check_progress().is_err() {
                    return;
                }
                let unchanged = edges.iter().map(|edge| (edge.0, phi.into()));
                let entries: SmallVec<[_; 4]> = self.b.incoming(phi).chain(unchanged).collect();
                self.b.set_incoming(phi, &entries);
            }
        }
    }
}
