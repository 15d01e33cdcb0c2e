//! What one lane of a wave does to memory, with the cache bits and the time at which each access is
//! known to have finished. The verifier holds this to the ordering that the IR asks for.

use super::machine::Machine;
use crate::world::{FormatAccess, ImageAccess, ImageLane, Place};
use texelc_isa::{Access, Class, Inst, Opcode};

/// A longer journal is dropped.
const MAX_ENTRIES: usize = 1 << 14;

/// What an access reaches. Scratch memory is left out, since nobody else sees it.
#[derive(Clone, Debug)]
pub enum Reached {
    Memory { place: Place, bytes: usize },
    Lds { address: u32, bytes: usize },
    Formatted { access: FormatAccess, channels: usize },
    Texel(Box<(ImageAccess, ImageLane)>),
}

#[derive(Clone, Debug)]
pub enum Deed {
    Access(Access, Reached),
    /// An invalidation or a write-back.
    Control(Opcode),
    /// The wave arrives at its workgroup's barrier.
    Barrier,
}

/// One deed. Its position in the journal is its time.
#[derive(Clone, Debug)]
pub struct Entry {
    pub deed: Deed,
    /// The instruction's byte offset in the code.
    pub offset: u32,
    pub cache: u8,
    pub is_scalar: bool,
    /// An earlier vector-memory access may have been unfinished when it started.
    pub overtakes: bool,
    /// The position of the first entry that starts after a wait has shown this one to be finished.
    pub finished: usize,
    /// How many instructions the workgroup had run.
    step: u64,
}

impl Entry {
    /// [`Entry::finished`] of an access for which the wave never waits.
    pub const NEVER: usize = usize::MAX;
}

pub(super) struct Journal {
    /// `None` once nothing is recorded.
    lane: Option<usize>,
    entries: Vec<Entry>,
    /// [`Entry::overtakes`] for the running instruction.
    pub memory_is_busy: bool,
}

impl Journal {
    pub fn new(lane: Option<usize>) -> Self {
        Self { lane, entries: Vec::new(), memory_is_busy: false }
    }

    #[inline]
    pub fn watches(&self, lane: usize) -> bool {
        self.lane == Some(lane)
    }

    /// The instruction of this `step` has finished its work in LDS, or else its other work.
    pub fn finish(&mut self, step: u64, in_lds: bool) {
        let (now, first) = (self.entries.len(), self.entries.partition_point(|e| e.step < step));
        for entry in self.entries[first..].iter_mut().take_while(|entry| entry.step == step) {
            if matches!(entry.deed, Deed::Access(_, Reached::Lds { .. })) == in_lds {
                entry.finished = now;
            }
        }
    }

    pub fn into_entries(self) -> Option<Vec<Entry>> {
        self.lane.map(|_| self.entries)
    }
}

/// Whether an instruction invalidates or writes back a cache of the vector unit.
pub(super) fn controls_cache(opcode: Opcode) -> bool {
    opcode.is_vmem()
        && !matches!(opcode.access(), Some(Access::Load | Access::Store | Access::Atomic))
}

impl Machine<'_> {
    pub(super) fn record(&mut self, inst: &Inst, deed: Deed) {
        let journal = &mut self.wave.journal;
        if journal.lane.is_none() || journal.entries.len() == MAX_ENTRIES {
            journal.lane = None;
            return;
        }
        let has_bits = !matches!(deed, Deed::Barrier) && inst.opcode.class() != Class::Ds;
        journal.entries.push(Entry {
            deed,
            offset: self.offset,
            cache: if has_bits { inst.mods.cache() } else { 0 },
            is_scalar: inst.opcode.class() == Class::Smem,
            overtakes: journal.memory_is_busy,
            finished: Entry::NEVER,
            step: self.group.steps,
        });
    }
}
