//! Finds the words whose contents depend on the order in which threads run.

use super::location::{Location, Space};
use crate::world::AtomicOp;
use rustc_hash::{FxHashMap, FxHashSet};

/// What a thread does to a word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Touch {
    Read,
    /// `changes` is false if the word already holds the value.
    Write {
        changes: bool,
    },
    Atomic(AtomicOp),
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Threads {
    #[default]
    None,
    One(u32),
    Many,
}

impl Threads {
    fn has_other_than(self, thread: u32) -> bool {
        self != Self::None && self != Self::One(thread)
    }

    fn add(&mut self, thread: u32) {
        *self = if self.has_other_than(thread) { Self::Many } else { Self::One(thread) };
    }
}

/// Who has touched a word since the last barrier.
#[derive(Default)]
struct History {
    readers: Threads,
    writers: Threads,
    updaters: Threads,
    update: Option<AtomicOp>,
    /// The word has held more than one written value, or has seen more than one kind of atomic.
    varied: bool,
}

/// The races of a trial. They outlast a run, since the first access of a race comes before the
/// one that reveals it.
#[derive(Default)]
pub struct Races {
    recent: FxHashMap<Location, History>,
    racy: FxHashSet<Location>,
    /// Words whose atomics give the same contents in any order, but return other values.
    contended: FxHashSet<Location>,
    /// Resources that were written at an unknown place.
    clobbered: FxHashSet<(Space, u64)>,
    /// Words of which the IR promises that nothing writes them, and words that are written.
    invariant: FxHashSet<Location>,
    changed: FxHashSet<Location>,
}

impl Races {
    /// Grows whenever a race is found.
    pub fn count(&self) -> usize {
        self.racy.len() + self.contended.len() + self.clobbered.len()
    }

    pub fn barrier(&mut self) {
        self.recent.clear();
    }

    pub fn clobber(&mut self, at: Location) {
        self.clobbered.insert((at.space, at.resource));
    }

    pub fn doubt(&mut self, word: Location) {
        self.racy.insert(word);
    }

    pub fn promise_invariant(&mut self, word: Location) {
        if self.invariant.insert(word) && self.changed.contains(&word) {
            self.doubt(word);
        }
    }

    pub fn is_racy(&self, word: Location) -> bool {
        // A pointer may also be used through a descriptor that is made of it.
        let through_pointer =
            word.space == Space::Buffer && self.clobbered.contains(&(Space::Global, 0));
        self.racy.contains(&word)
            || self.clobbered.contains(&(word.space, word.resource))
            || through_pointer
    }

    pub fn is_contended(&self, word: Location) -> bool {
        self.contended.contains(&word)
    }

    pub fn touch(&mut self, thread: u32, word: Location, touch: Touch) {
        if touch != Touch::Read && self.changed.insert(word) && self.invariant.contains(&word) {
            self.doubt(word);
        }
        let history = self.recent.entry(word).or_default();
        let [read, written, updated] = [history.readers, history.writers, history.updaters]
            .map(|threads| threads.has_other_than(thread));
        let racy = match touch {
            Touch::Read => {
                history.readers.add(thread);
                written || updated
            }
            Touch::Write { changes } => {
                history.varied |= changes && history.writers != Threads::None;
                history.writers.add(thread);
                read || updated || (written && history.varied)
            }
            Touch::Atomic(op) => {
                history.varied |= history.update.replace(op).is_some_and(|earlier| earlier != op);
                history.updaters.add(thread);
                if updated {
                    self.contended.insert(word);
                }
                read || written || (updated && (history.varied || !commutes(op)))
            }
        };
        if racy {
            self.racy.insert(word);
        }
    }
}

fn commutes(op: AtomicOp) -> bool {
    use AtomicOp::*;
    matches!(op, Add | Sub | SMin | UMin | SMax | UMax | And | Or | Xor)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn races(touches: &[(u32, Touch)]) -> bool {
        let (mut races, word) = (Races::default(), Location::flat(Space::Lds, 0));
        touches.iter().for_each(|&(thread, touch)| races.touch(thread, word, touch));
        races.is_racy(word)
    }

    #[test]
    fn only_conflicts_between_threads_are_races() {
        let (write, same) = (Touch::Write { changes: true }, Touch::Write { changes: false });
        let (add, swap) = (Touch::Atomic(AtomicOp::Add), Touch::Atomic(AtomicOp::Swap));
        assert!(!races(&[(0, write), (0, Touch::Read), (0, write)]));
        assert!(!races(&[(0, write), (1, same)]));
        assert!(!races(&[(0, add), (1, add)]));
        assert!(races(&[(0, Touch::Read), (1, write)]));
        assert!(races(&[(0, write), (1, write)]));
        assert!(races(&[(0, swap), (1, swap)]));
        assert!(races(&[(0, add), (1, Touch::Read)]));
    }
}
