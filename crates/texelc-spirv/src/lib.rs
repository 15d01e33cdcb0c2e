//! Translates one entry point of a SPIR-V module for Vulkan to one shader in LLVM IR.
//!
//! The translation is a single walk. Every composite value is a flat list of scalars, a call is
//! translated in place, and a variable is an `alloca` that the optimizer promotes. An image or a
//! sampler is the address of its descriptor. The IR leaves no rounding open: it fuses a multiply
//! and an add itself, and names the hardware's approximations, so `verify` can compare bits. The
//! `offset` of an instruction or an error counts words; [`locate`] puts it in the user's terms.

#![warn(missing_docs)]
#![warn(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::unreachable)]

mod arithmetic;
mod atomic;
mod composite;
mod control;
mod convergence;
mod declare;
mod decorations;
mod error;
mod glsl;
mod image;
mod json;
pub mod limits;
mod math;
mod memory;
mod options;
mod origin;
mod outline;
mod pointer;
mod reflection;
mod stage;
mod subgroup;
mod translator;
mod types;
mod variable_pointer;
mod words;

pub use options::{ColorFormat, Options, SpecValue};
pub use origin::{SourceLines, locate};
pub use reflection::{
    Attribute, Binding, ColorTarget, DESCRIPTOR_BYTES, DescriptorKind, Reflection, Register,
    Resources, Semantic, SpecConstant, Stage, UserData, UserValue, Varying,
};
pub use translator::Memory;
pub use words::is_spirv;

use texelc_ir::{Error, Function, FunctionBuilder, Module, Spares};
use texelc_isa::Target;

/// What [`translate`] gives.
pub struct Translation {
    /// One function, named after the entry point.
    pub module: Module,
    /// Its interface. [`Reflection::complete`] adds what only the machine code can tell.
    pub reflection: Reflection,
    /// Options that name nothing in the module.
    pub warnings: Vec<String>,
}

/// What becomes of a variable that never needs a load.
#[derive(Clone, Copy, PartialEq)]
pub enum Unloaded {
    /// It would only cost time.
    Drop,
    /// IR that is read back needs it: by its variables the optimizer tells that it is raw.
    Keep,
}

/// Translates the entry point that `options` choose, for `target`. `finish` gets the function once
/// it has been [checked](FunctionBuilder::checked), and may optimize it.
pub fn translate(
    bytes: &[u8],
    target: Target,
    options: &Options,
    unloaded: Unloaded,
    (spares, memory): (&mut Spares, &mut Memory),
    finish: &mut dyn FnMut(FunctionBuilder) -> Result<Function, Error>,
) -> Result<Translation, Error> {
    let mut words = std::mem::take(&mut memory.words);
    words::decode(bytes, &mut words).map_err(|error| *error)?;
    let mut module = Module { triple: "amdgcn-mesa-mesa3d".into(), ..Module::default() };
    let outline = outline::Outline::read(&words, options).map_err(|error| *error)?;
    let mut translator = translator::Translator::new(
        &mut module,
        (spares, memory),
        &words,
        &outline,
        target,
        options,
    );
    translator.run(unloaded).map_err(|error| *error)?;
    let (builder, reflection) = translator.leave(memory).map_err(|error| *error)?;
    let mut function = finish(builder)?;
    function.offset = outline.offset;
    module.functions = vec![function];
    drop(outline);
    memory.keep_words(words);
    let is_unknown = |id: &u32| reflection.spec_constants.iter().all(|known| known.id != *id);
    let unknown = options.spec_constants.iter().map(|given| given.0).filter(is_unknown);
    let warnings = unknown.map(|id| format!("the module has no specialisation constant {id}"));
    Ok(Translation { warnings: warnings.collect(), module, reflection })
}
