//! The assembler and the disassembler.

use texelc::{CodeFormat, Diagnostic, Target};

use crate::options::{Request, TEXELC_FLAG_LISTING, TEXELC_FLAG_RAW_CODE};
use crate::result::Outcome;

impl Request {
    /// `fallback` stands in for a GPU that the options do not name.
    fn target(
        &self,
        fallback: impl FnOnce() -> Result<Target, Diagnostic>,
    ) -> Result<Target, Diagnostic> {
        let target = self.options.gpu.map_or_else(fallback, |gpu| Ok(Target::new(gpu)))?;
        let target = target.with_features(&self.options.features);
        target.map_err(|error| Diagnostic::error(error.to_string()))
    }
}

fn no_gpu() -> Result<Target, Diagnostic> {
    Err(Diagnostic::error("no GPU is named").with_help("set `gpu` in the options"))
}

pub(crate) fn assemble(source: &[u8], request: &Request) -> Result<Outcome, Vec<Diagnostic>> {
    let assembly = texelc::assemble(source, request.target(no_gpu).map_err(|error| vec![error])?)?;
    if !request.has(TEXELC_FLAG_RAW_CODE) {
        return Ok(assembly.to_elf().into());
    }
    if assembly.needs_relocation() {
        let error = Diagnostic::error("the code names symbols that only a loader can fill in");
        return Err(vec![error.with_help("leave TEXELC_FLAG_RAW_CODE out, to get an object")]);
    }
    Ok(assembly.code().to_vec().into())
}

pub(crate) fn disassemble(code: &[u8], request: &Request) -> Result<Outcome, Diagnostic> {
    let (format, target) = if request.has(TEXELC_FLAG_RAW_CODE) {
        (CodeFormat::Raw, request.target(no_gpu)?)
    } else {
        (CodeFormat::Elf, request.target(|| texelc::object_target(code))?)
    };
    let mut text = String::new();
    for listing in texelc::disassemble(code, format, Some(target))? {
        listing.write_to(&mut text, request.has(TEXELC_FLAG_LISTING));
    }
    Ok(text.into_bytes().into())
}
