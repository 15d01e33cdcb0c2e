//! What a compilation gives.

use std::time::Duration;

use texelc_codegen::CompiledFunction;
use texelc_isa::Target;

use crate::Diagnostic;
use crate::spirv::Reflection;

/// The result of a compilation.
#[derive(Debug)]
#[non_exhaustive]
pub struct Output {
    /// The object, the assembly or the MIR, as [`Options::emit`](crate::Options::emit) asks. Text is UTF-8.
    pub bytes: Vec<u8>,
    /// The input's functions, in its order. Empty for MIR and IR.
    pub shaders: Vec<Shader>,
    /// Problems that did not stop the work.
    pub warnings: Vec<Diagnostic>,
    #[doc(hidden)]
    pub pass_times: Vec<(&'static str, Duration)>,
    #[doc(hidden)]
    pub ir_instructions: usize,
}

/// One compiled function.
pub struct Shader {
    pub(super) name: String,
    pub(super) compiled: CompiledFunction,
    pub(super) reflection: Option<Box<Reflection>>,
    pub(super) occupancy: u32,
}

impl Shader {
    /// The function's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The GPU, features and wave size that the code is for.
    pub fn target(&self) -> Target {
        self.compiled.info.target
    }

    /// The machine code. Where it names a global variable, a loader must apply the object's
    /// relocations to it.
    pub fn code(&self) -> &[u8] {
        &self.compiled.binary.code
    }

    /// For SPIR-V input: where the shader's resources go, and which registers to program.
    pub fn reflection(&self) -> Option<&Reflection> {
        self.reflection.as_deref()
    }

    /// With [`Options::lines`](crate::Options::lines): offsets in the code, each with the line that
    /// the instructions from there on come from, such as `blur.frag:14`.
    pub fn lines(&self) -> &[(u32, String)] {
        &self.compiled.binary.remarks
    }

    /// Measures the code.
    pub fn statistics(&self) -> Statistics {
        Statistics { cycles: self.compiled.measure().cycles, ..self.statistics_without_cycles() }
    }

    /// The figures that are known without decoding the code; `cycles` is 0.
    #[doc(hidden)]
    pub fn statistics_without_cycles(&self) -> Statistics {
        let resources = &self.compiled.usage;
        Statistics {
            instructions: self.compiled.binary.instructions,
            sgprs: resources.sgprs,
            vgprs: resources.vgprs,
            occupancy: self.occupancy,
            cycles: 0,
            scratch_bytes: resources.scratch_bytes,
            lds_bytes: resources.lds_bytes,
            spilled_sgprs: resources.spilled_sgprs,
            spilled_vgprs: resources.spilled_vgprs,
        }
    }
}

impl std::fmt::Debug for Shader {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Shader").field("name", &self.name).finish_non_exhaustive()
    }
}

/// What a shader needs of the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Machine instructions.
    pub instructions: u32,
    /// Scalar registers.
    pub sgprs: u32,
    /// Vector registers.
    pub vgprs: u32,
    /// Waves that one SIMD can hold at once, given the registers, the LDS and the workgroup.
    pub occupancy: u32,
    /// A static estimate of one wave's cycles. It compares code, and predicts no frame time.
    pub cycles: u64,
    /// Scratch memory for each lane.
    pub scratch_bytes: u32,
    /// LDS that the shader places itself; that of external variables is the loader's to add.
    pub lds_bytes: u32,
    /// Scalar values that did not fit in registers.
    pub spilled_sgprs: u32,
    /// Vector values that did not fit in registers.
    pub spilled_vgprs: u32,
}
