//! Prints generic MIR as `llc -global-isel -stop-after=legalizer` does, so that llc can finish it.
//!
//! Selection takes any operation on any type, but llc's takes only what its own legalizer leaves.
//! So each instruction is *spelled* in those forms. A function that has no such spelling, or that
//! branches (llc structures control flow before it makes MIR), is still printed, but marked
//! `failedISel`: llc then stops on it instead of making wrong code.

mod arithmetic;
mod body;
mod document;
mod expansions;
mod image;
mod intrinsic;
mod lines;
mod memory;
mod vectors;

use texelc_ir as ir;

use super::Translator;
use crate::abi::Abi;
use crate::{Error, Options, Result};

pub struct PrintedMir {
    pub text: String,
    /// Functions that llc cannot finish, or that it finishes with a fault of its own.
    pub warnings: Vec<Error>,
}

/// Translates and legalizes every function of `module`, and prints one MIR file. Memory operands take
/// their names from `text`, which the module was read from, or which is empty.
pub fn print_mir(module: &ir::Module, text: &str, options: &Options) -> Result<PrintedMir> {
    let mut translator = Translator::default();

    let (mut stubs, mut functions, mut warnings) = (String::new(), String::new(), Vec::new());
    for source in &module.functions {
        let abi = Abi::new(module, source, options).map_err(|error| error.or_at(source.offset))?;
        let function = translator.translate(module, source, &abi, options)?;
        let speller = body::Speller::run(module, source, text, function, &abi, options);
        if speller.lacks_immediate.get() {
            return Err(Error::internal("an immediate is no constant").or_at(source.offset));
        }
        let kernel = (source.call_conv == ir::CallConv::Kernel)
            .then_some((source.offset, "its calling convention"));
        let unfinishable = kernel.or(speller.lines.first_illegal()).map(|(offset, what)| {
            Error::unsupported(format!("llc cannot finish the MIR of {:?}, because of {what}", source.name)).or_at(offset)
            .with_remedy(
                "the function is marked failedISel, so that llc stops; compile it to machine code with texelc",
            )
        });
        speller
            .write(unfinishable.is_some(), &mut stubs, &mut functions)
            .map_err(Error::internal)?;
        warnings.extend(unfinishable);
        warnings.extend(speller.warnings);
    }
    let mut text = document::ir_module(module, options, &stubs);
    text += &functions;
    Ok(PrintedMir { text, warnings })
}
