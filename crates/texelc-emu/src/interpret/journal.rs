//! What one lane of a wave does to memory, and the ordering that the IR asks for each time.

use super::program::Step;
use super::wave::Wave;
use crate::seeded::{Location, Space};
use rustc_hash::FxHashSet;
use texelc_ir::{Flags, Ordering, Scope};
use texelc_isa::Access;

/// A journal ends after this many events.
const MAX_EVENTS: usize = 1 << 12;
/// In the cache policy of a buffer or image intrinsic.
const VOLATILE_POLICY: u32 = 1 << 31;

/// What the IR says about an access or a fence, beyond its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Order {
    pub ordering: Ordering,
    pub scope: Scope,
    pub flags: Flags,
    /// The cache bits that an intrinsic spells out.
    pub policy: u8,
}

impl Order {
    pub fn plain(flags: Flags) -> Self {
        Self { ordering: Ordering::NotAtomic, scope: Scope::System, flags, policy: 0 }
    }

    pub fn with_policy(mut self, policy: u32) -> Self {
        self.flags.set(Flags::VOLATILE, policy & VOLATILE_POLICY != 0);
        Self { policy: policy as u8, ..self }
    }

    pub fn is_volatile(self) -> bool {
        self.flags.contains(Flags::VOLATILE) && self.ordering == Ordering::NotAtomic
    }

    /// Nothing writes the memory while the shader runs.
    pub fn is_invariant(self) -> bool {
        self.flags.contains(Flags::INVARIANT)
    }

    pub fn is_plain(self) -> bool {
        self.ordering == Ordering::NotAtomic && !self.is_volatile() && self.policy == 0
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Event {
    /// With the first word that it touches.
    Access(Access, Location, Order),
    Fence(Order),
    Barrier,
}

/// The events of the watched lane. Those at an undefined place are left out.
#[derive(Default)]
pub struct Journal {
    pub events: Vec<Event>,
    /// An event names the first word of its access; these are the words of loads' other parts.
    pub also_loaded: FxHashSet<Location>,
    /// Likewise for stores.
    pub also_stored: FxHashSet<Location>,
    /// Some event is missing.
    pub has_gaps: bool,
}

impl Wave<'_> {
    pub(super) fn record(&mut self, event: Event) {
        let journal = &mut self.end.journal;
        match journal.events.len() < MAX_EVENTS {
            true => journal.events.push(event),
            false => journal.has_gaps = true,
        }
    }

    /// Takes note of an access of `lane`, and records it if that is the watched one.
    #[inline]
    pub(super) fn record_access(
        &mut self,
        step: &Step,
        access: Access,
        lane: usize,
        at: Location,
        is_known: bool,
    ) {
        self.notes.undefined_lds_address |= !is_known && at.space == Space::Lds;
        if self.watched != Some(lane) || self.live_thread(lane).is_none() {
            return;
        }
        if at.space == Space::Global && at.offset >> 32 == crate::world::GDS_BASE >> 32 {
            // GDS has no cache, so there is nothing to get wrong.
            return;
        }
        if !is_known {
            self.end.journal.has_gaps = true;
        } else if at.space != Space::Scratch && !at.is_stand_in() && !super::is_constant(at) {
            self.record(Event::Access(access, at.word(), step.order));
        }
    }
}
