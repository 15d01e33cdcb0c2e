//! AMD GPU shader compiler, assembler, disassembler and verifier, with no LLVM inside.

#![warn(missing_docs, clippy::print_stdout, clippy::print_stderr)]
#![warn(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::unreachable)]

#[cfg(feature = "emulator")]
pub mod analysis;
mod assemble;
mod compile;
mod diagnostic;
mod disassemble;
#[cfg(feature = "emulator")]
pub mod emulator;
mod explain;
mod functions;
mod guard;
#[doc(hidden)]
pub mod parallel;
pub mod report;
mod text;
mod upgrade;
#[cfg(feature = "emulator")]
mod verify;

/// The options for SPIR-V input, and what a driver must know to run the result.
pub mod spirv {
    pub use texelc_spirv::{
        Attribute, Binding, ColorFormat, ColorTarget, DESCRIPTOR_BYTES, DescriptorKind, Options,
        Reflection, Register, Semantic, SpecConstant, SpecValue, Stage, UserData, UserValue,
        Varying,
    };
}

pub use assemble::{
    AssembleOptions, Assembly, assemble, assemble_with, assemble_with_echo, wrong_kind,
};
pub use compile::{
    Compiler, Dialect, DimHint, Emit, OptLevel, Options, Os, Output, Shader, Source, Statistics,
    compile, feature_warnings, os_of_triple,
};
pub use diagnostic::{Diagnostic, Location, Locator, Severity};
pub use disassemble::{
    CodeFormat, DisassembleOptions, Disassembly, MAX_CODE_BYTES, disassemble, disassemble_with,
    hex_words, object_target, parse_hex,
};
#[cfg(feature = "emulator")]
pub use emulator::Emulator;
pub use explain::{ExplainOptions, Explanation, explain};
pub use guard::guard;
#[doc(hidden)]
pub use texelc_codegen::{ErrorKind, Pass, PassSet};
pub use texelc_isa::image::Dim;
pub use texelc_isa::{Gpu, Target, TargetError};
pub use texelc_isa::{Line, Listing};
pub use text::{MAX_INPUT_BYTES, check_input_size, decode_text};
pub use upgrade::{upgrade, upgrade_with_warnings};
#[cfg(feature = "emulator")]
pub use verify::{Verdict, Verification, VerifyOptions, verify};
