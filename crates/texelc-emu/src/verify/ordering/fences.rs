//! Releases and acquires, whether a fence or an atomic access carries them.
//!
//! After a release, the next atomic write or barrier may start only when the stores before the
//! release have finished. After an acquire, a plain load may start only when the caches have been
//! invalidated, which in turn must follow the last atomic read or barrier.

use super::demands::Control;
use super::{Checked, Checker, Key};
use crate::interpret::{Event, Order};
use crate::seeded::{Location, Space};
use crate::wave::{Deed, Entry};
use rustc_hash::FxHashMap;
use texelc_ir::{Flags, Ordering, Scope};
use texelc_isa::{Access, Opcode};

/// Entries, each named by its position.
#[derive(Clone, Copy, Default)]
struct Unfinished {
    /// Of the stores to memory, the one that finishes last; likewise for LDS.
    memory: Option<usize>,
    lds: Option<usize>,
    /// The store to memory that starts last, which a write-back must follow.
    newest: Option<usize>,
}

#[derive(Default)]
struct State {
    stores: Unfinished,
    /// Those that a release has ordered, and the write-back that it needs.
    released: Unfinished,
    write_back: Option<Control>,
    /// The position from which the last atomic read or barrier is over.
    synchronized: usize,
    /// The position of the last invalidation that an acquire needs, and what it is.
    invalidated: Option<(usize, Control)>,
}

fn releases(order: Order) -> bool {
    matches!(order.ordering, Ordering::Release | Ordering::AcqRel | Ordering::SeqCst)
}

fn acquires(order: Order) -> bool {
    matches!(order.ordering, Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst)
}

/// Whether an ordering covers memory, and whether it covers LDS. `space` is that of its access.
fn covers(order: Order, space: Option<Space>) -> (bool, bool) {
    let only_one = order.flags.contains(Flags::ONE_ADDRESS_SPACE);
    let only_lds = order.flags.contains(Flags::ORDERS_ONLY_LDS);
    (!(only_lds || only_one && space == Some(Space::Lds)), !only_one)
}

impl Checker<'_> {
    pub(super) fn fences(&self) -> Checked {
        let barriers: Vec<usize> = (0..self.entries.len())
            .filter(|&at| matches!(self.entries[at].deed, Deed::Barrier))
            .collect();
        let wanted =
            self.journal.events.iter().filter(|event| matches!(event, Event::Barrier)).count();
        // A compiler drops the barriers of a workgroup that is one wave.
        let mut barriers = barriers.iter().copied().filter(|_| barriers.len() == wanted);
        let (mut state, mut seen) = (State::default(), FxHashMap::<Key, usize>::default());
        for event in &self.journal.events {
            match *event {
                Event::Fence(order) => {
                    self.acquire(&mut state, order, None);
                    self.release(&mut state, order, None);
                }
                Event::Barrier => {
                    if let Some(position) = barriers.next() {
                        self.publish(&state, position, true)?;
                        state.synchronized = position;
                    }
                }
                Event::Access(access, at, order) => {
                    let key = (at, access != Access::Load);
                    let count = seen.entry(key).or_default();
                    // A compare-and-swap loop starts with a load of its own, and a load of several
                    // parts has an event only for the first.
                    let is_mixed = order.is_plain()
                        && match key.1 {
                            false => self.has_atomic(at) || self.journal.also_loaded.contains(&at),
                            true => self.is_upper_half_of_atomic(key),
                        };
                    let span = self.span(key, *count).filter(|_| !is_mixed);
                    *count += 1;
                    self.access(&mut state, access, at.space, order, span)?;
                }
            }
        }
        Ok(())
    }

    /// Whether an atomic reaches the word, if only with its upper half.
    fn has_atomic(&self, word: Location) -> bool {
        let starts = [word, word.plus(4u64.wrapping_neg())];
        let writes = starts.into_iter().filter_map(|start| self.pairings.get(&(start, true)));
        writes.flat_map(|pairing| &pairing.orders).any(|each| each.0 == Access::Atomic)
    }

    /// Whether the code has an atomic on the word, and the IR has no event for one.
    fn is_upper_half_of_atomic(&self, key: Key) -> bool {
        let pairing = &self.pairings[&key];
        let is_atomic =
            |&at: &usize| matches!(self.entries[at].deed, Deed::Access(Access::Atomic, _));
        pairing.entries.iter().any(is_atomic)
            && pairing.orders.iter().all(|each| each.0 != Access::Atomic)
            && self.has_atomic(key.0)
    }

    /// The earliest and the latest entry that may be this access of the IR to a word.
    fn span(&self, key: Key, index: usize) -> Option<(usize, usize)> {
        let pairing = &self.pairings[&key];
        let spare = pairing.entries.len().checked_sub(pairing.orders.len())?;
        // A scalar load runs without the lane too, and may hide that a later load is gone.
        let scalar = pairing.entries.iter().filter(|&&at| self.entries[at].is_scalar);
        (spare >= scalar.count()).then_some(())?;
        // Where accesses are split, or a loop adds its own, the counts do not show that dead ones are gone.
        let parts = if key.1 { &self.journal.also_stored } else { &self.journal.also_loaded };
        let has_others = spare > 0 || self.has_atomic(key.0) || parts.contains(&key.0);
        let may_be_gone =
            |each: &&(Access, Order)| has_others && each.0 != Access::Atomic && each.1.is_plain();
        let gone = pairing.orders[..index].iter().filter(may_be_gone).count();
        Some((pairing.entries[index - gone], pairing.entries[index + spare]))
    }

    fn access(
        &self,
        state: &mut State,
        access: Access,
        space: Space,
        order: Order,
        span: Option<(usize, usize)>,
    ) -> Checked {
        let is_atomic =
            order.ordering >= Ordering::Monotonic && self.demands.is_shared(order.scope);
        if access != Access::Load {
            self.release(state, order, Some(space));
        }
        let Some((earliest, latest)) = span else { return Ok(()) };
        if is_atomic && access != Access::Load {
            // LDS keeps its own accesses in order.
            self.publish(state, latest, space != Space::Lds)?;
        }
        if is_atomic && access != Access::Store {
            // Only an acquire must wait for its atomic, so an atomic that nothing awaits is over at once.
            let finished = self.entries[earliest].finished;
            let is_awaited = finished != Entry::NEVER || acquires(order);
            state.synchronized =
                if is_awaited && space != Space::Lds { finished } else { earliest };
            self.acquire(state, order, Some(space));
        }
        let entry = &self.entries[latest];
        match (access, state.invalidated) {
            (Access::Load, Some((position, control)))
                if latest < position
                    && order.is_plain()
                    && !order.is_invariant()
                    && space != Space::Lds
                    && !entry.is_scalar =>
            {
                let name = control.0[0].name();
                return self.blame(
                    latest,
                    format!(
                        "an acquire comes first; wait for its atomic, then invalidate with `{name}`"
                    ),
                );
            }
            (Access::Load, _) => {}
            _ if space == Space::Lds => {
                state.stores.lds = self.later(state.stores.lds, Some(earliest))
            }
            _ => {
                state.stores.memory = self.later(state.stores.memory, Some(earliest));
                state.stores.newest = state.stores.newest.max(Some(earliest));
            }
        }
        Ok(())
    }

    /// The one that finishes later.
    fn later(&self, a: Option<usize>, b: Option<usize>) -> Option<usize> {
        a.into_iter().chain(b).max_by_key(|&position| self.entries[position].finished)
    }

    fn find(&self, control: Control, from: usize) -> Option<usize> {
        (from..self.entries.len()).find(|&at| self.demands.performs(control, &self.entries[at]))
    }

    /// An access to LDS synchronizes with its workgroup at most.
    fn scope(order: Order, space: Option<Space>) -> Scope {
        if space == Some(Space::Lds) { order.scope.min(Scope::Workgroup) } else { order.scope }
    }

    fn release(&self, state: &mut State, order: Order, space: Option<Space>) {
        let (scope, (memory, lds)) = (Self::scope(order, space), covers(order, space));
        if !releases(order) {
            return;
        }
        if memory && self.demands.awaits_stores(scope) {
            state.released.memory = state.stores.memory;
            if let Some(control) = self.demands.write_back(scope) {
                (state.write_back, state.released.newest) = (Some(control), state.stores.newest);
            }
        }
        if lds && self.demands.is_shared(scope) {
            state.released.lds = state.stores.lds;
        }
    }

    fn acquire(&self, state: &mut State, order: Order, space: Option<Space>) {
        if !acquires(order) || !covers(order, space).0 {
            return;
        }
        for control in self.demands.invalidations(Self::scope(order, space)) {
            let found = self.find(control, state.synchronized);
            let position = found.unwrap_or(Entry::NEVER);
            if state.invalidated.is_none_or(|(earlier, _)| earlier < position) {
                state.invalidated = Some((position, control));
            }
            // On GFX12 an invalidation takes time as a load does, and a later release covers it.
            if control.0.contains(&Opcode::global_inv) && space.is_some() {
                state.stores.memory = self.later(state.stores.memory, found);
            }
        }
    }

    /// The entry at `position` lets other waves go on.
    fn publish(&self, state: &State, position: usize, overtakes_lds: bool) -> Checked {
        let Unfinished { memory, lds, newest } = state.released;
        let mut written_back = None;
        if let (Some(control), Some(store)) = (state.write_back, newest) {
            written_back = self.find(control, store).filter(|&found| found < position);
            if written_back.is_none() {
                return self.blame(
                    position,
                    format!(
                        "a release comes first; write the cache back with `{}`",
                        control.0[0].name()
                    ),
                );
            }
        }
        let mut earlier =
            [memory, lds.filter(|_| overtakes_lds), written_back].into_iter().flatten();
        match earlier
            .find(|&earlier| earlier != position && self.entries[earlier].finished > position)
        {
            Some(earlier) => {
                let offset = self.entries[earlier].offset;
                self.blame(position, format!("a release comes first, but the instruction at {offset:#x} may be unfinished; wait for it"))
            }
            None => Ok(()),
        }
    }
}
