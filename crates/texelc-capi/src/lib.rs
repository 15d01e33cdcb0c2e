//! The C interface of texelc: compile, assemble and disassemble from any thread, with no panic crossing over.
//! The doc comments here become those of `include/texelc.h`.

#![allow(unsafe_code)]
#![warn(clippy::undocumented_unsafe_blocks)]
#![warn(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::unreachable)]

mod machine_code;
mod options;
mod reflection;
mod result;
mod spirv;

use std::ffi::c_char;
use std::sync::{Mutex, PoisonError};

pub use options::TexelcOptions;
use options::{Request, TEXELC_FLAG_CYCLES};
pub use reflection::TexelcReflection;
use result::Outcome;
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
    let compile = |source: &[u8], request: &Request| {
        // SAFETY: the caller vouches for the pointer.
        let output = match unsafe { compiler.as_ref() } {
            Some(shared) => shared.compile(source, &request.options),
            None => texelc::compile(source, &request.options),
        };
        Ok(Outcome::of(output?, request.has(TEXELC_FLAG_CYCLES)))
    };
    // SAFETY: the caller vouches for the pointers.
    unsafe { answer(options, source, length, compile) }
}

/// Assembles `length` bytes of text to an ELF object, or with `TEXELC_FLAG_RAW_CODE` to bare code.
/// Of the options it reads `gpu`, `features` and `flags`. The result is as `texelc_compile`'s.
///
/// # Safety
/// `source` points to `length` bytes. Every other pointer, those in `options` too, is NULL or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn texelc_assemble(
    options: *const TexelcOptions,
    source: *const u8,
    length: usize,
) -> *mut TexelcResult {
    // SAFETY: the caller vouches for the pointers.
    unsafe { answer(options, source, length, machine_code::assemble) }
}

/// Lists an ELF object, or with `TEXELC_FLAG_RAW_CODE` bare code, as assembly. Of the options it
/// reads `gpu`, `features` and `flags`. An object names its GPU, but not its wave size: from GFX10
/// on, wave64 code needs the feature "+wavefrontsize64". The result is as `texelc_compile`'s.
///
/// # Safety
/// `code` points to `length` bytes. Every other pointer, those in `options` too, is NULL or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn texelc_disassemble(
    options: *const TexelcOptions,
    code: *const u8,
    length: usize,
) -> *mut TexelcResult {
    let list = |code: &[u8], request: &Request| {
        machine_code::disassemble(code, request).map_err(|error| vec![error])
    };
    // SAFETY: the caller vouches for the pointers.
    unsafe { answer(options, code, length, list) }
}

/// # Safety
/// `source` is NULL or points to `length` bytes, and `options` is as [`options::read`] takes it.
unsafe fn answer(
    options: *const TexelcOptions,
    source: *const u8,
    length: usize,
    work: impl FnOnce(&[u8], &Request) -> Result<Outcome, Vec<Diagnostic>>,
) -> *mut TexelcResult {
    Box::into_raw(guarded(|| {
        if source.is_null() {
            return Err(vec![Diagnostic::error("the source is NULL")]);
        }
        texelc::check_input_size(length).map_err(|error| vec![error])?;
        // SAFETY: the caller vouches for the pointers.
        let (request, source) =
            unsafe { (options::read(options), std::slice::from_raw_parts(source, length)) };
        work(source, &request.map_err(|error| vec![error])?)
    }))
}

fn guarded(work: impl FnOnce() -> Result<Outcome, Vec<Diagnostic>>) -> Box<TexelcResult> {
    texelc::guard(|| TexelcResult::new(work()))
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
/// `result` is NULL, or came from this library and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn texelc_result_free(result: *mut TexelcResult) {
    if !result.is_null() {
        // SAFETY: the caller hands back the box.
        drop(unsafe { Box::from_raw(result) });
    }
}

#[cfg(test)]
mod tests;
