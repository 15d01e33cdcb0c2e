//! Lane masks that change as the wave runs. Each edge of the linear graph carries their current
//! temporaries, from which the phis follow.

use super::masks::NO_LANES;
use crate::machine::Operand;
use crate::scalar::{BlockId, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Variable(u32);

/// The lanes that are neither helpers nor killed.
pub(super) const LIVE: Variable = Variable(0);
/// In whole-quad mode, the lanes that may still run.
pub(super) const RUNNING: Variable = Variable(1);

impl Variable {
    /// The lanes that have reached a masked block.
    pub fn arrived_at(block: BlockId) -> Variable {
        Variable(1 << 31 | block.as_u32())
    }

    /// Those among them for which a boolean phi is true.
    pub fn true_in(phi: Value) -> Variable {
        Variable(phi.as_u32())
    }
}

/// The masks of all variables at some place: a sorted run of [`Variables::entries`].
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Snapshot {
    start: u32,
    end: u32,
}

/// A variable that is not listed has no lanes.
#[derive(Default)]
pub(super) struct Variables {
    entries: Vec<(Variable, Operand)>,
    current: Snapshot,
    /// Whether no snapshot has the current run, which is then the last and may change in place.
    is_own: bool,
}

impl Variables {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.restore(Snapshot::default());
    }

    /// How much the snapshots so far take, in entries.
    pub fn size(&self) -> usize {
        self.entries.len()
    }

    /// Forgets all snapshots but those that `visit` hands to its argument, which renews them.
    pub fn keep_only(&mut self, visit: impl FnOnce(&mut dyn FnMut(&mut Snapshot))) {
        let old = std::mem::take(&mut self.entries);
        let mut keep = |snapshot: &mut Snapshot| {
            let start = self.entries.len() as u32;
            self.entries.extend(&old[snapshot.start as usize..snapshot.end as usize]);
            *snapshot = Snapshot { start, end: self.entries.len() as u32 };
        };
        visit(&mut keep);
        keep(&mut self.current);
    }

    pub fn snapshot(&mut self) -> Snapshot {
        self.is_own = false;
        self.current
    }

    pub fn restore(&mut self, snapshot: Snapshot) {
        (self.current, self.is_own) = (snapshot, false);
    }

    fn run(&self, Snapshot { start, end }: Snapshot) -> &[(Variable, Operand)] {
        &self.entries[start as usize..end as usize]
    }

    fn find(&self, snapshot: Snapshot, variable: Variable) -> Result<usize, usize> {
        self.run(snapshot).binary_search_by_key(&variable, |entry| entry.0)
    }

    /// Lets the current run change, and gives its start.
    fn make_own(&mut self) -> usize {
        if !std::mem::replace(&mut self.is_own, true) {
            let (Snapshot { start, end }, first) = (self.current, self.entries.len() as u32);
            self.entries.extend_from_within(start as usize..end as usize);
            self.current = Snapshot { start: first, end: first + (end - start) };
        }
        self.current.start as usize
    }

    pub fn get_in(&self, snapshot: Snapshot, variable: Variable) -> Operand {
        self.find(snapshot, variable).map_or(NO_LANES, |index| self.run(snapshot)[index].1)
    }

    pub fn get(&self, variable: Variable) -> Operand {
        self.get_in(self.current, variable)
    }

    pub fn set(&mut self, variable: Variable, mask: Operand) {
        let start = self.make_own();
        match self.find(self.current, variable) {
            Ok(index) => self.entries[start + index].1 = mask,
            Err(index) => {
                self.entries.insert(start + index, (variable, mask));
                self.current.end += 1;
            }
        }
    }

    pub fn take(&mut self, variable: Variable) -> Operand {
        self.find(self.current, variable).map_or(NO_LANES, |index| {
            let start = self.make_own();
            self.current.end -= 1;
            self.entries.remove(start + index).1
        })
    }

    pub fn listed_in(&self, snapshot: Snapshot) -> impl Iterator<Item = Variable> {
        self.run(snapshot).iter().map(|entry| entry.0)
    }

    pub fn listed(&self) -> impl Iterator<Item = Variable> {
        self.listed_in(self.current)
    }

    /// Whether two snapshots are the same in all.
    pub fn agree(&self, a: Snapshot, b: Snapshot) -> bool {
        a == b || self.run(a) == self.run(b)
    }
}
