//! Internal to texelc, with no stable interface: LLVM IR to AMD GPU machine code.
//!
//! ```text
//! IR -> generic MIR -> scalar SSA ----------> machine SSA -> registers ---> bytes, text, ELF
//!       generic        lower, flow, scalar    select         registers      finish, emit
//! ```

pub mod abi;
pub mod emit;
mod error;
pub mod finish;
mod flow;
pub mod generic;
mod lower;
pub mod machine;
mod options;
mod pipeline;
pub mod registers;
mod scalar;
mod select;
mod timer;
mod types;

pub use error::{Error, Result};
pub use finish::CompiledFunction;
pub use options::{Dialect, OptLevel, Options, Os, RegisterLimits};
pub use pipeline::Context;
pub use timer::PassTimer;
