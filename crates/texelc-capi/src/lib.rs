//! The C interface of texelc: compile SPIR-V or LLVM IR from any thread, with no panic crossing over.
//! The doc comments here become those of `include/texelc.h`.

#![allow(unsafe_code)]
#![warn(clippy::undocumented_unsafe_blocks)]
#![warn(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::unreachable)]

mod options;
mod reflection;
mod result;
mod spirv;

use std::ffi::c_char;
use std::sync::{Mutex, PoisonError};

pub use options::TexelcOptions;
pub use reflection::TexelcReflection;
pub use result::{TexelcDiagnostic, TexelcResult, TexelcShader};
pub use spirv::{TexelcSpecConstant, TexelcSpirvOptions};
use texelc::{Compiler, Diagnostic, Output};

/// Buffers that are kept between compilations. Threads may share one, and then take turns; give
/// each thread its own to compile at the same time.
pub struct TexelcCompiler {
    threads: usize,
    /// Empty before the first call, and after one that panicked.
    idle: Mutex<Option<Compiler>>,
}

/// The library's version, such as "0.1.0".
#[unsafe(no_mangle)]
pub extern "C" fn texelc_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// Makes a compiler that spreads a large input's functions over at most `threads` threads, the
/// calling one included; 0 means one for each core.
#[unsafe(no_mangle)]
pub extern "C" fn texelc_compiler_new(threads: usize) -> *mut TexelcCompiler {
    Box::into_raw(Box::new(TexelcCompiler { threads, idle: Mutex::new(None) }))
}

/// Frees a compiler. Its results stay valid.
///
/// # Safety
/// `compiler` is NULL, or came from `texelc_compiler_new` and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn texelc_compiler_free(compiler: *mut TexelcCompiler) {
    if !compiler.is_null() {
        // SAFETY: the caller hands back the box.
        drop(unsafe { Box::from_raw(compiler) });
    }
}

/// Compiles `length` bytes of SPIR-V, or of LLVM IR as text or bitcode. The result is never NULL,
/// and is freed with `texelc_result_free`. A NULL `compiler` compiles on the calling thread with new
/// buffers; NULL `options` are the defaults.
///
/// # Safety
/// `source` points to `length` bytes. Every other pointer, those in `options` too, is NULL or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn texelc_compile(
    compiler: *const TexelcCompiler,
    options: *const TexelcOptions,
    source: *const u8,
    length: usize,
) -> *mut TexelcResult {
    let compile = || {
        if source.is_null() {
            return Err(vec![Diagnostic::error("the source is NULL")]);
        }
        texelc::check_input_size(length).map_err(|error| vec![error])?;
        // SAFETY: the caller vouches for the three pointers.
        let (compiler, options, source) = unsafe {
            (compiler.as_ref(), options::read(options), std::slice::from_raw_parts(source, length))
        };
        let options = options.map_err(|error| vec![error])?;
        compiler.map_or_else(
            || texelc::compile(source, &options),
            |shared| shared.compile(source, &options),
        )
    };
    Box::into_raw(guarded(compile))
}

fn guarded(compile: impl FnOnce() -> Result<Output, Vec<Diagnostic>>) -> Box<TexelcResult> {
    texelc::guard(|| TexelcResult::new(compile()))
        .unwrap_or_else(|error| TexelcResult::new(Err(vec![error])))
}

impl TexelcCompiler {
    fn compile(&self, source: &[u8], options: &texelc::Options) -> Result<Output, Vec<Diagnostic>> {
        let mut idle = self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let mut compiler = idle.take().unwrap_or_else(|| Compiler::with_threads(self.threads));
        let result = compiler.compile(source, options);
        *idle = Some(compiler);
        result
    }
}

/// Frees a result, and all that it points to.
///
/// # Safety
/// `result` is NULL, or came from `texelc_compile` and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn texelc_result_free(result: *mut TexelcResult) {
    if !result.is_null() {
        // SAFETY: the caller hands back the box.
        drop(unsafe { Box::from_raw(result) });
    }
}

#[cfg(test)]
mod tests;
