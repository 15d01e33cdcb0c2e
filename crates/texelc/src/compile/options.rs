//! What the caller chooses about a compilation.

pub use texelc_codegen::{Dialect, OptLevel, Os};
use texelc_codegen::{PassSet, RegisterLimits};
use texelc_isa::Gpu;
use texelc_isa::image::Dim;

/// The form of a compilation's result.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Emit {
    /// A relocatable ELF object.
    #[default]
    Object,
    /// Assembly text that assembles to the object's bytes.
    Assembly,
    /// The same, with each instruction's bytes in a comment.
    AssemblyWithEncoding,
    /// Legalized generic MIR for this release of llc, and no machine code.
    Mir(Dialect),
    /// LLVM IR as text, as it was read or made from SPIR-V, before any optimization.
    Ir,
    /// A linked code object (`.hsaco`), which an HSA runtime loads as it is. Input without a triple
    /// is then taken to be for [`Os::AmdHsa`].
    CodeObject,
}

/// The dimension of the retired image calls that do not name theirs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DimHint {
    /// The function that the hint is for, or `None` for those without a hint of their own.
    pub function: Option<String>,
    /// The dimension.
    pub dim: Dim,
}

impl DimHint {
    /// A hint for one function, or for all.
    pub fn new(function: Option<String>, dim: Dim) -> Self {
        Self { function, dim }
    }
}

/// How to compile. Start from [`Options::new`] or [`Options::default`], and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The GPU; `None` takes it from the first `"target-cpu"` attribute in the input.
    pub gpu: Option<Gpu>,
    /// Feature switches such as `+wavefrontsize64,-nsa-encoding`. They override the input's.
    pub features: String,
    /// The driver that loads the code; `None` takes it from the input's `target triple`.
    pub os: Option<Os>,
    /// For [`Os::AmdHsa`], 5 or 6; `None` takes it from the input's module flag, or else is 6.
    pub code_object_version: Option<u32>,
    /// How hard to optimize.
    pub opt_level: OptLevel,
    /// The form of the result.
    pub emit: Emit,
    /// GFX10 and later need these for retired image calls whose dimension cannot be inferred.
    pub dim_hints: Vec<DimHint>,
    /// The entry point and the pipeline's state, for SPIR-V input.
    pub spirv: crate::spirv::Options,
    /// Keeps each [`Shader::lines`](crate::Shader::lines), and marks assembly with them. The code is the same.
    pub lines: bool,
    /// Runs the compiler's own checkers between its passes.
    pub self_check: bool,
    /// Puts the assembly in an object's section `.AMDGPU.disasm`, where Mesa looks for it.
    pub embed_listing: bool,
    #[doc(hidden)]
    pub register_limits: RegisterLimits,
    #[doc(hidden)]
    pub time_passes: bool,
    /// Passes come and go, so these three are for debugging and make no promise.
    #[doc(hidden)]
    pub print_after: PassSet,
    #[doc(hidden)]
    pub skip: PassSet,
    #[doc(hidden)]
    pub general_paths: bool,
}

impl Options {
    /// An optimized object for `gpu`.
    pub fn new(gpu: Gpu) -> Self {
        Self { gpu: Some(gpu), ..Self::default() }
    }
}
