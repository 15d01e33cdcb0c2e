//! AMD GPU shader compiler, assembler, disassembler and verifier, with no LLVM inside.

#![warn(missing_docs, clippy::print_stdout, clippy::print_stderr)]

mod diagnostic;
mod text;

pub use diagnostic::{Diagnostic, Location, Locator, Severity};
pub use text::{MAX_INPUT_BYTES, check_input_size, decode_text};
