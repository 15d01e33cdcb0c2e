//! Checkers of the code that allocation is given and of the code that it leaves.

mod allocation;
mod contract;
mod placement;

pub use allocation::allocation;
pub use contract::contract;

use crate::Error;
use crate::machine::{Function, Inst};

/// An error that shows the instruction at fault.
#[cold]
fn refuse(function: &Function, block: usize, inst: Option<&Inst>, cause: &str) -> Error {
    let Some(inst) = inst else { return Error::internal(format!("block {block}: {cause}")) };
    Error::internal(format!("block {block}: {cause}:{}", function.show(inst)))
}
