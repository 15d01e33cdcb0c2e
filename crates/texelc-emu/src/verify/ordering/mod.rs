//! Holds the machine code's memory accesses to the ordering and the cache bits that the IR asks for.
//!
//! Both sides keep a journal of one lane. Their accesses are paired by the word that they touch.
//! Compilers merge, drop and repeat plain accesses, so where the pairing is in doubt the one that is
//! kindest to the code is taken.

mod demands;
mod fences;

pub use demands::Demands;

use crate::interpret::{Event, Journal, Order};
use crate::seeded::{Location, Space};
use crate::wave::{Deed, Entry, Program, Reached};
use demands::{Bits, SYSTEM};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use texelc_ir::{Flags, Ordering};
use texelc_isa::{Access, Generation};

/// A mistake, in words.
type Checked = Result<(), String>;

/// A word, and whether it is written.
type Key = (Location, bool);

/// The accesses of both sides to one word, in one direction.
#[derive(Default)]
struct Pairing {
    /// What the IR does.
    orders: SmallVec<[(Access, Order); 2]>,
    /// The positions of the entries that cover the word.
    entries: SmallVec<[usize; 2]>,
    /// The first entry that starts at it.
    starting: Option<usize>,
}

struct Checker<'a> {
    demands: Demands,
    code: &'a Program,
    journal: &'a Journal,
    entries: &'a [Entry],
    pairings: FxHashMap<Key, Pairing>,
}

/// The words that an access covers.
fn words(reached: &Reached, generation: Generation) -> SmallVec<[Location; 4]> {
    let span = |first: Location, bytes: usize| {
        let count = (first.offset as usize % 4 + bytes).div_ceil(4) as u64;
        (0..count).map(|index| first.word().plus(4 * index)).collect()
    };
    match reached {
        &Reached::Memory { place, bytes } => span(Location::of(place), bytes),
        &Reached::Lds { address, bytes } => span(Location::flat(Space::Lds, address.into()), bytes),
        Reached::Formatted { access, channels } => (0..*channels as u32)
            .map(|channel| Location::of_channel(access, channel, generation))
            .collect(),
        Reached::Texel(texel) => span(Location::of_texel(&texel.0, &texel.1), 4),
    }
}

pub fn check(demands: Demands, code: &Program, journal: &Journal, entries: &[Entry]) -> Checked {
    let mut pairings = FxHashMap::<Key, Pairing>::default();
    for event in &journal.events {
        if let &Event::Access(access, at, order) = event {
            pairings.entry((at, access != Access::Load)).or_default().orders.push((access, order));
        }
    }
    for (position, entry) in entries.iter().enumerate() {
        let Deed::Access(access, reached) = &entry.deed else { continue };
        for (index, word) in words(reached, demands.target.generation()).into_iter().enumerate() {
            if let Some(pairing) = pairings.get_mut(&(word, *access != Access::Load)) {
                pairing.entries.push(position);
                pairing.starting = pairing.starting.or((index == 0).then_some(position));
            }
        }
    }
    let checker = Checker { demands, code, journal, entries, pairings };
    checker.volatile_accesses()?;
    // With events missing, an entry may belong to one of those.
    if !journal.has_gaps {
        checker.single_words()?;
        checker.fences()?;
    }
    Ok(())
}

impl Checker<'_> {
    fn blame(&self, position: usize, complaint: String) -> Checked {
        let offset = self.entries[position].offset;
        Err(format!("at {offset:#x}, `{}`: {complaint}", self.code.disassemble(offset)))
    }

    fn bits(&self, access: Access, at: Location, order: Order) -> Bits {
        if at.space == Space::Lds { Bits::default() } else { self.demands.bits(access, order) }
    }

    fn lacks(&self, position: usize, bits: Bits) -> Checked {
        self.blame(
            position,
            format!("the IR's access needs the cache bits `{}`", self.demands.spell(bits)),
        )
    }

    /// Every volatile access, and every atomic load and store, is made with its bits. A volatile
    /// one starts only when the one before it has finished.
    fn volatile_accesses(&self) -> Checked {
        // The last volatile access, and the first position that may follow it.
        let (mut last, mut ready) = (None::<usize>, 0);
        // For each word: how many of its entries have served an event.
        let mut served = FxHashMap::<Key, usize>::default();
        for event in &self.journal.events {
            let &Event::Access(access @ (Access::Load | Access::Store), at, order) = event else {
                continue;
            };
            if !order.is_volatile() && order.ordering < Ordering::Monotonic {
                continue;
            }
            let (key, bits) = ((at, access != Access::Load), self.bits(access, at, order));
            let served = served.entry(key).or_default();
            let left = &self.pairings[&key].entries[*served..];
            let fits = |&position: &usize| {
                let entry = &self.entries[position];
                // An atomic on the same word stands for another event.
                let is_atomic = matches!(entry.deed, Deed::Access(Access::Atomic, _));
                self.demands.are_met(bits, entry)
                    && (!entry.is_scalar || entry.cache != 0)
                    && !(is_atomic && order.is_volatile())
            };
            let in_time =
                |position: &usize| fits(position) && (*position >= ready || !order.is_volatile());
            let Some(index) = left.iter().position(in_time) else {
                return match (left.iter().copied().find(fits), last, left.first()) {
                    (Some(early), Some(last), _) => {
                        let offset = self.entries[last].offset;
                        self.blame(early, format!("the volatile access at {offset:#x} may be unfinished; wait for it first"))
                    }
                    (.., Some(&position)) => self.lacks(position, bits),
                    _ => Err(format!("the code leaves out a volatile or atomic access to {at}")),
                };
            };
            *served += index + 1;
            if order.is_volatile() {
                let position = left[index];
                last = Some(position);
                ready = if at.space == Space::Lds {
                    position + 1
                } else {
                    self.entries[position].finished
                };
            }
        }
        Ok(())
    }

    /// The rules that concern the accesses to one word.
    fn single_words(&self) -> Checked {
        let mut keys: Vec<&Key> = self.pairings.keys().collect();
        keys.sort_unstable();
        for key @ &(at, writes) in keys {
            let Pairing { orders, entries, starting } = &self.pairings[key];
            let bits = orders
                .iter()
                .map(|&(access, order)| self.bits(access, at, order))
                .reduce(Bits::common)
                .unwrap_or_default();
            let covering = entries.iter().map(|&position| &self.entries[position]);
            let mut fitting = covering.filter(|entry| self.demands.are_met(bits, entry)).peekable();
            if let Some(position) = starting.filter(|_| fitting.peek().is_none()) {
                return self.lacks(position, bits);
            }
            if writes {
                self.scalar_loads_finish_before(at, entries)?;
            }
            let is_plain = |&(access, order): &(Access, Order)| {
                access == Access::Store && order.ordering == Ordering::NotAtomic
            };
            if self.demands.target.generation() == Generation::Gfx12
                && bits.scope == SYSTEM
                && orders.iter().all(is_plain)
                && fitting.all(|entry| entry.overtakes)
                && let Some(position) = *starting
            {
                return self.blame(
                    position,
                    "a store at system scope must wait for all earlier accesses".into(),
                );
            }
        }
        Ok(())
    }

    /// The scalar unit keeps no order with the vector unit's `stores` to a word.
    fn scalar_loads_finish_before(&self, at: Location, stores: &[usize]) -> Checked {
        let loads = self.pairings.get(&(at, false));
        let Some(loads) =
            loads.filter(|loads| !loads.orders.iter().any(|each| each.1.is_invariant()))
        else {
            return Ok(());
        };
        let is_unclobbered = |each: &(Access, Order)| each.1.flags.contains(Flags::NOCLOBBER);
        if let (Some(&store), Some(&load)) = (stores.first(), loads.entries.last())
            && store < load
            && loads.entries.iter().all(|&load| self.entries[load].is_scalar)
            && !loads.orders.iter().any(is_unclobbered)
        {
            let offset = self.entries[store].offset;
            return self.blame(
                load,
                format!(
                    "the scalar cache may not show the store at {offset:#x}; use a vector load"
                ),
            );
        }
        for &load in loads.entries.iter().filter(|&&load| self.entries[load].is_scalar) {
            let Entry { offset, finished, .. } = self.entries[load];
            if let Some(&store) = stores
                .get(stores.partition_point(|&store| store < load))
                .filter(|&&store| store < finished)
            {
                return self.blame(
                    store,
                    format!(
                        "the scalar load at {offset:#x} may yet read this word; wait for it first"
                    ),
                );
            }
        }
        Ok(())
    }
}
