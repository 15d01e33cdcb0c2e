//! AMD GPU shader compiler, assembler, disassembler and verifier, with no LLVM inside.

#![warn(missing_docs, clippy::print_stdout, clippy::print_stderr)]

mod compile;
mod diagnostic;
#[doc(hidden)]
pub mod parallel;
mod text;
#[cfg(feature = "emulator")]
mod verify;

pub use compile::{
    Compiler, Dialect, DimHint, Emit, OptLevel, Options, Os, Output, Shader, Source, Statistics,
    compile, os_of_triple,
};
pub use diagnostic::{Diagnostic, Location, Locator, Severity};
pub use texelc_isa::image::Dim;
pub use texelc_isa::{Gpu, Target, TargetError};
pub use text::{MAX_INPUT_BYTES, check_input_size, decode_text};
#[cfg(feature = "emulator")]
pub use verify::{Verdict, Verification, VerifyOptions, verify};
