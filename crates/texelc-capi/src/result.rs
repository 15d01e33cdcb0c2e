//! A compilation's result as C reads it. The library allocates every structure here, and C reaches
//! lists through pointers, so later versions can add fields at the end.

use std::ffi::{CString, c_char};

use texelc::{Diagnostic, Output, Severity, Shader};

/// One problem with the input or the options.
#[repr(C)]
pub struct TexelcDiagnostic {
    /// False for a warning.
    pub is_error: bool,
    /// From 1; both 0 if the problem has no place in a text. The column counts characters.
    pub line: usize,
    pub column: usize,
    /// The cause, in UTF-8.
    pub message: *const c_char,
    /// The remedy; empty if none is known.
    pub help: *const c_char,
}

/// One compiled function.
#[repr(C)]
pub struct TexelcShader {
    pub name: *const c_char,
    /// The machine code. Where it names a global variable, the object's relocations apply to it.
    pub code: *const u8,
    pub code_size: usize,
    /// 32 or 64 lanes.
    pub wave_size: u32,
    pub instructions: u32,
    pub sgprs: u32,
    pub vgprs: u32,
    /// Waves that one SIMD can hold at once.
    pub occupancy: u32,
    /// For each lane.
    pub scratch_bytes: u32,
    /// Without that of external variables, which the loader places.
    pub lds_bytes: u32,
    pub spilled_sgprs: u32,
    pub spilled_vgprs: u32,
}

/// What a result's pointers point into.
#[derive(Default)]
pub struct TexelcStorage {
    bytes: Vec<u8>,
    compiled: Vec<Shader>,
    strings: Vec<CString>,
    shaders: Vec<TexelcShader>,
    diagnostics: Vec<TexelcDiagnostic>,
    shader_list: Vec<*const TexelcShader>,
    diagnostic_list: Vec<*const TexelcDiagnostic>,
}

/// The result of `texelc_compile`. It never changes, so any thread may read it.
#[repr(C)]
pub struct TexelcResult {
    /// Private to the library.
    pub storage: Box<TexelcStorage>,
    /// If false, there are no bytes and no shaders, and at least one diagnostic is an error.
    pub ok: bool,
    /// The object, assembly or MIR. A zero byte, which `size` does not count, follows it.
    pub bytes: *const u8,
    pub size: usize,
    /// The input's functions, in its order.
    pub shaders: *const *const TexelcShader,
    pub shader_count: usize,
    pub diagnostics: *const *const TexelcDiagnostic,
    pub diagnostic_count: usize,
}

impl TexelcResult {
    pub(crate) fn new(result: Result<Output, Vec<Diagnostic>>) -> Box<Self> {
        let ok = result.is_ok();
        let mut storage = Box::<TexelcStorage>::default();
        let diagnostics = result.map_or_else(
            |errors| errors,
            |output| {
                (storage.bytes, storage.compiled) = (output.bytes, output.shaders);
                output.warnings
            },
        );
        storage.fill(&diagnostics);
        Box::new(Self {
            ok,
            bytes: storage.bytes.as_ptr(),
            size: storage.bytes.len() - 1,
            shaders: storage.shader_list.as_ptr(),
            shader_count: storage.shaders.len(),
            diagnostics: storage.diagnostic_list.as_ptr(),
            diagnostic_count: diagnostics.len(),
            storage,
        })
    }
}

impl TexelcStorage {
    fn fill(&mut self, diagnostics: &[Diagnostic]) {
        self.bytes.push(0);
        let mut keep = |text: &str| {
            // A zero in a name is spelled as the IR spells it.
            self.strings.push(CString::new(text.replace('\0', "\\00")).unwrap_or_default());
            self.strings[self.strings.len() - 1].as_ptr()
        };
        for diagnostic in diagnostics {
            let (line, column) =
                diagnostic.location.as_ref().map_or((0, 0), |at| (at.line, at.column));
            self.diagnostics.push(TexelcDiagnostic {
                is_error: diagnostic.severity == Severity::Error,
                line,
                column,
                message: keep(&diagnostic.message),
                help: keep(diagnostic.help.as_deref().unwrap_or_default()),
            });
        }
        for shader in &self.compiled {
            let statistics = shader.statistics();
            self.shaders.push(TexelcShader {
                name: keep(shader.name()),
                code: shader.code().as_ptr(),
                code_size: shader.code().len(),
                wave_size: shader.target().wave_size(),
                instructions: statistics.instructions,
                sgprs: statistics.sgprs,
                vgprs: statistics.vgprs,
                occupancy: statistics.occupancy,
                scratch_bytes: statistics.scratch_bytes,
                lds_bytes: statistics.lds_bytes,
                spilled_sgprs: statistics.spilled_sgprs,
                spilled_vgprs: statistics.spilled_vgprs,
            });
        }
        self.shader_list = self.shaders.iter().map(std::ptr::from_ref).collect();
        self.diagnostic_list = self.diagnostics.iter().map(std::ptr::from_ref).collect();
    }
}
