//! What a runtime and the command processor do for a kernel of the amdhsa ABI.
//!
//! None of it is shared with the compiler, whose descriptors and metadata it judges.

mod descriptor;
mod dispatch;
mod signature;

pub use descriptor::Descriptor;
pub use dispatch::{Dispatch, QUEUE_OFFSET};
pub use signature::{Parameter, Signature};

use crate::wave::Program;

/// A kernel that is ready to run.
pub struct Kernel {
    pub descriptor: Descriptor,
    /// `None` if the object's metadata does not list the kernel.
    pub signature: Option<Signature>,
    pub program: Program,
}
