//! Checkers of the code that allocation is given and of the code that it leaves.

mod allocation;
mod contract;
mod placement;

pub use allocation::allocation;
pub use contract::contract;

use crate::Error;
use crate::machine::{BlockId, Function, Inst, Stage};

/// An error that shows the instruction at fault.
#[cold]
fn refuse(function: &Function, block: BlockId, inst: Option<&Inst>, cause: &str) -> Error {
    let Some(inst) = inst else { return Error::internal(format!("{block}: {cause}")) };
    Error::internal(format!("{block}: {cause}: {}", function.show(inst, Stage::Assigned)))
}
