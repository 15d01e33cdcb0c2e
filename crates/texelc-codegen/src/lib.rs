//! Internal to texelc, with no stable interface: LLVM IR to AMD GPU machine code.
//!
//! ```text
//! IR --> scalar SSA ---------> machine SSA --> registers ---> bytes, text, ELF
//!  |     lower, flow, scalar   select          registers      finish, emit
//!  +---> LLVM's generic MIR, an export (generic)
//! ```
//!
//! `pipeline.rs` runs the passes; `abi` and `image_plan.rs` say where things lie.

#![warn(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::unreachable)]

pub mod abi;
pub mod emit;
mod error;
pub mod finish;
mod flow;
mod forms;
pub mod generic;
mod image_plan;
mod lower;
pub mod machine;
mod options;
mod origins;
mod pass;
mod pipeline;
pub mod registers;
mod scalar;
mod select;
mod table;
mod timer;
mod types;

pub use error::{Error, ErrorKind, Result};
pub use finish::CompiledFunction;
pub use options::{Dialect, OptLevel, Options, Os, RegisterLimits};
pub use origins::Origins;
pub use pass::{Pass, PassSet};
pub use pipeline::{Context, Job, Outcome};
pub use timer::PassTimer;
