//! A compilation's result as C reads it. The library allocates every structure here, and C reaches
//! lists through pointers, so later versions can add fields at the end.

use std::any::Any;
use std::ffi::c_char;

use texelc::{Diagnostic, Output, Severity, Shader};

use crate::TexelcReflection;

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
    /// NULL unless the input is SPIR-V.
    pub reflection: *const TexelcReflection,
    /// A static estimate for one wave, to compare code by; 0 without `TEXELC_FLAG_CYCLES`.
    pub cycles: u64,
}

/// What a call that succeeded gives.
#[derive(Default)]
pub(crate) struct Outcome {
    bytes: Vec<u8>,
    shaders: Vec<Shader>,
    diagnostics: Vec<Diagnostic>,
    counts_cycles: bool,
}

impl Outcome {
    pub(crate) fn of(output: Output, counts_cycles: bool) -> Self {
        let Output { bytes, shaders, warnings: diagnostics, .. } = output;
        Self { bytes, shaders, diagnostics, counts_cycles }
    }
}

impl From<Vec<u8>> for Outcome {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, ..Self::default() }
    }
}

/// Owns strings and arrays, which stay where they are until it is dropped.
#[derive(Default)]
pub(crate) struct Arena(Vec<Box<dyn Any>>);

impl Arena {
    fn keep<T: 'static>(&mut self, items: Vec<T>) -> *const T {
        let start = items.as_ptr();
        self.0.push(Box::new(items));
        start
    }

    /// A zero in a name is spelled as the IR spells it.
    pub(crate) fn text(&mut self, text: &str) -> *const c_char {
        self.keep((text.replace('\0', "\\00") + "\0").into_bytes()).cast()
    }

    pub(crate) fn array<S, T: 'static>(
        &mut self,
        sources: &[S],
        convert: impl Fn(&mut Self, &S) -> T,
    ) -> *const T {
        let items = sources.iter().map(|source| convert(self, source)).collect();
        self.keep(items)
    }

    /// An array of pointers.
    fn list<S, T: 'static>(
        &mut self,
        sources: &[S],
        convert: impl Fn(&mut Self, &S) -> T,
    ) -> *const *const T {
        let first = self.array(sources, convert);
        self.keep((0..sources.len()).map(|index| first.wrapping_add(index)).collect())
    }
}

/// What a result's pointers point into.
pub struct TexelcStorage {
    _arena: Arena,
}

/// What a call gives. It never changes, so any thread may read it.
#[repr(C)]
pub struct TexelcResult {
    /// Private to the library.
    pub storage: Box<TexelcStorage>,
    /// If false, there are no bytes and no shaders, and at least one diagnostic is an error.
    pub ok: bool,
    /// The object, the code or the text. A zero byte, which `size` does not count, follows it.
    pub bytes: *const u8,
    pub size: usize,
    /// The compiled functions, in the input's order.
    pub shaders: *const *const TexelcShader,
    pub shader_count: usize,
    pub diagnostics: *const *const TexelcDiagnostic,
    pub diagnostic_count: usize,
}

impl TexelcResult {
    pub(crate) fn new(result: Result<Outcome, Vec<Diagnostic>>) -> Box<Self> {
        let (ok, mut arena) = (result.is_ok(), Arena::default());
        let Outcome { mut bytes, shaders, diagnostics, counts_cycles } =
            result.unwrap_or_else(|diagnostics| Outcome { diagnostics, ..Outcome::default() });
        let size = bytes.len();
        bytes.push(0);
        Box::new(Self {
            ok,
            bytes: arena.keep(bytes),
            size,
            shaders: arena.list(&shaders, |arena, own| shader(arena, own, counts_cycles)),
            shader_count: shaders.len(),
            diagnostics: arena.list(&diagnostics, diagnostic),
            diagnostic_count: diagnostics.len(),
            storage: Box::new(TexelcStorage { _arena: arena }),
        })
    }
}

fn diagnostic(arena: &mut Arena, own: &Diagnostic) -> TexelcDiagnostic {
    let (line, column) = own.location.as_ref().map_or((0, 0), |at| (at.line, at.column));
    TexelcDiagnostic {
        is_error: own.severity == Severity::Error,
        line,
        column,
        message: arena.text(&own.message),
        help: arena.text(own.help.as_deref().unwrap_or_default()),
    }
}

fn shader(arena: &mut Arena, own: &Shader, counts_cycles: bool) -> TexelcShader {
    let statistics = if counts_cycles { own.statistics() } else { own.statistics_without_cycles() };
    let reflection = own.reflection().map(|own| TexelcReflection::new(own, arena));
    TexelcShader {
        name: arena.text(own.name()),
        code: arena.keep(own.code().to_vec()),
        code_size: own.code().len(),
        wave_size: own.target().wave_size(),
        instructions: statistics.instructions,
        sgprs: statistics.sgprs,
        vgprs: statistics.vgprs,
        occupancy: statistics.occupancy,
        scratch_bytes: statistics.scratch_bytes,
        lds_bytes: statistics.lds_bytes,
        spilled_sgprs: statistics.spilled_sgprs,
        spilled_vgprs: statistics.spilled_vgprs,
        reflection: reflection.map_or(std::ptr::null(), |own| arena.keep(vec![own])),
        cycles: statistics.cycles,
    }
}
