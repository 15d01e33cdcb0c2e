//! Lane masks that change as the wave runs. Each edge of the linear graph carries their current
//! temporaries, from which the phis follow.

use super::masks::NO_LANES;
use crate::machine::Operand;
use crate::scalar::{BlockId, Value};
use smallvec::SmallVec;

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

/// A variable that is not listed has no lanes.
#[derive(Clone, Default)]
pub(super) struct Variables(SmallVec<[(Variable, Operand); 4]>);

impl Variables {
    fn find(&self, variable: Variable) -> Result<usize, usize> {
        self.0.binary_search_by_key(&variable, |entry| entry.0)
    }

    pub fn get(&self, variable: Variable) -> Operand {
        self.find(variable).map_or(NO_LANES, |index| self.0[index].1)
    }

    pub fn set(&mut self, variable: Variable, mask: Operand) {
        match self.find(variable) {
            Ok(index) => self.0[index].1 = mask,
            Err(index) => self.0.insert(index, (variable, mask)),
        }
    }

    pub fn take(&mut self, variable: Variable) -> Operand {
        self.find(variable).map_or(NO_LANES, |index| self.0.remove(index).1)
    }

    pub fn listed(&self) -> impl Iterator<Item = Variable> {
        self.0.iter().map(|entry| entry.0)
    }
}
