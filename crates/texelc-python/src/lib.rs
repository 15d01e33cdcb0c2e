//! `texelc._native`. It takes and gives plain bytes, numbers and dicts; the package in `python/`
//! makes the interface of them. All work is done without the interpreter's lock.

#![cfg(feature = "extension")]
#![warn(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::unreachable)]

mod compiler;
mod emulator;

use pyo3::prelude::*;
use texelc::{Diagnostic, Gpu};

pyo3::import_exception!(texelc._diagnostic, Error);

/// The arguments of Python's `Diagnostic`.
type DiagnosticFields = (String, String, Option<String>, Option<usize>, Option<usize>);

fn fields(diagnostic: &Diagnostic) -> DiagnosticFields {
    let Diagnostic { severity, message, help, location, .. } = diagnostic.clone();
    let (line, column) = location.map(|at| (at.line, at.column)).unzip();
    (severity.to_string(), message, help, line, column)
}

/// Becomes `texelc.Error`.
struct Failure(Vec<Diagnostic>);

type Result<T> = std::result::Result<T, Failure>;

impl From<Vec<Diagnostic>> for Failure {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Failure(diagnostics)
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Failure(vec![diagnostic])
    }
}

impl From<texelc::TargetError> for Failure {
    fn from(error: texelc::TargetError) -> Self {
        Diagnostic::error(error.to_string()).into()
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        Error::new_err((failure.0.iter().map(fields).collect::<Vec<_>>(),))
    }
}

/// The value that a keyword argument names.
fn choose<T: Copy>(keyword: &str, name: &str, choices: &[(&str, T)]) -> Result<T> {
    let found = choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1);
    found.ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        let error = Diagnostic::error(format!("`{keyword}` cannot be {name:?}"));
        error.with_help(format!("choose from {names:?}")).into()
    })
}

#[pyfunction]
fn gpus() -> Vec<&'static str> {
    Gpu::all().map(Gpu::name).collect()
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::compiler::{assemble, compile, disassemble, verify};
    #[pymodule_export]
    use super::emulator::{Emulator, Image, Module};
    #[pymodule_export]
    use super::gpus;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
