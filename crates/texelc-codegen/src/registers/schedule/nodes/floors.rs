//! How far up in its block an instruction may move, as far as state other than temporaries goes.

use crate::machine::{Inst, InstFlags, State, Traits};

/// For each state, the index after its last change. With a store to LDS at index 3 and a write of M0
/// at 5, an LDS load that reads M0 has the floor 6, one that does not has 4, and a buffer load has 0.
#[derive(Default)]
pub struct Floors {
    changed: State,
    after: [u32; 8],
    /// What a lane-wise vector instruction must stay behind.
    lane_wise: u32,
    after_vectors: bool,
}

impl Floors {
    /// The floor of the next instructions, if they are unconstrained.
    #[inline(always)]
    pub fn place_unconstrained(&mut self) -> u32 {
        self.after_vectors = true;
        self.lane_wise
    }

    /// The floor of the next instruction.
    #[inline(always)]
    pub fn place(&mut self, inst: &Inst, index: u32) -> u32 {
        let mut summary = inst.summary;
        if summary.has(Traits::UNCONSTRAINED) {
            return self.place_unconstrained();
        }
        if self.after_vectors && summary.changes == State::EXEC | State::MORE_LANES {
            summary.changes = State::EXEC;
        }
        self.after_vectors |= summary.has(Traits::VECTOR_ALU | Traits::VECTOR_MEMORY)
            && summary.has(Traits::READS_EXEC)
            && !inst.flags.contains(InstFlags::WHOLE_WAVE);
        if summary.is_movable() {
            return self.of(summary.reads, summary.has(Traits::LANE_WISE));
        }
        if !summary.changes.is_empty() {
            self.note(summary.changes, index);
        }
        index
    }

    /// A lane-wise instruction may rise above a write of exec that only turned lanes off.
    #[inline]
    fn of(&self, mut reads: State, is_lane_wise: bool) -> u32 {
        let after = |state: State| self.after[state.bits().trailing_zeros() as usize % 8];
        if is_lane_wise && after(State::EXEC) > after(State::MORE_LANES) {
            reads = reads.difference(State::EXEC).union(State::MORE_LANES);
        }
        let (mut states, mut floor) = ((reads & self.changed).bits(), 0);
        while states != 0 {
            floor = floor.max(after(State::from_bits_retain(states)));
            states &= states - 1;
        }
        floor
    }

    #[inline(never)]
    fn note(&mut self, changes: State, index: u32) {
        self.changed |= changes;
        for (bit, after) in self.after.iter_mut().enumerate() {
            *after = if changes.bits() >> bit & 1 != 0 { index + 1 } else { *after };
        }
        self.lane_wise = self.of(State::REST | State::EXEC, true);
    }
}
