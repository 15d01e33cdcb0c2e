//! Internal to texelc, with no stable interface: LLVM IR to AMD GPU machine code.

pub mod emit;
mod error;
pub mod finish;
pub mod generic;
pub mod machine;
mod options;
pub mod registers;
mod timer;

pub use error::{Error, Result};
pub use options::{Dialect, OptLevel, Options, Os, RegisterLimits};
pub use timer::PassTimer;
