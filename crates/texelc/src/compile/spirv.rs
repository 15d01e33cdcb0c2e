//! The steps before the code generator: the SPIR-V front end, and the optimizer.

use std::panic::{AssertUnwindSafe, catch_unwind};

use texelc_codegen::{CompiledFunction, PassTimer, emit};
use texelc_ir as ir;
use texelc_isa::Feature;
use texelc_spirv::{Reflection, Resources, Translation, Unloaded};

use super::{Memory, OptLevel, Options, Os};

fn refusal(message: &str, help: &str) -> ir::Error {
    ir::Error { offset: None, message: message.into(), help: Some(help.into()) }
}

/// A bug met in one input must not take down a batch, or the driver around it.
fn guarded<T>(work: impl FnOnce() -> Result<T, ir::Error>) -> Result<T, ir::Error> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(refusal(
            "internal compiler error: a panic before code generation",
            "this is a bug in texelc; please report it with the input",
        ))
    })
}

/// With a `timer`, on which it ends the lap for reading, it optimizes the function too. That spares
/// laying it out in between.
pub(super) fn translate(
    bytes: &[u8],
    options: &Options,
    settled: &texelc_codegen::Options,
    memory: &mut Memory,
    mut timer: Option<&mut PassTimer>,
) -> Result<Translation, ir::Error> {
    let target = settled.target;
    if options.os.is_some_and(|os| os != Os::Mesa3d) || options.emit == super::Emit::CodeObject {
        let help = "leave the driver out; the reflection tells how to load the code";
        return Err(refusal("SPIR-V has an ABI of its own, in an object for mesa3d", help));
    }
    if !target.has(Feature::Export) {
        let message = format!("{} has no graphics pipeline, and takes no SPIR-V", target.gpu());
        return Err(refusal(&message, "name another GPU; `texelc gpus` lists all"));
    }
    let unloaded = if options.emit == super::Emit::Ir { Unloaded::Keep } else { Unloaded::Drop };
    let finish = &mut |builder: ir::FunctionBuilder| match &mut timer {
        None => builder.finish(),
        Some(timer) => {
            timer.lap("read");
            texelc_opt::optimize_draft(builder, &mut memory.optimizer, optimizer_options(settled))
        }
    };
    let buffers = (&mut memory.readers.spares, &mut memory.spirv);
    guarded(|| texelc_spirv::translate(bytes, target, &options.spirv, unloaded, buffers, finish))
}

fn optimizer_options(options: &texelc_codegen::Options) -> texelc_opt::Options {
    texelc_opt::Options {
        is_raw: false,
        is_minimal: options.opt_level == OptLevel::O0,
        checks: options.verify,
        keeps_only_kernels: options.os == Os::AmdHsa,
        offset_bits: options.target.global_offset_bits(),
        takes_unaligned: options.takes_unaligned(),
    }
}

pub(super) fn optimize(
    module: &mut ir::Module,
    memory: &mut Memory,
    options: &texelc_codegen::Options,
) -> Result<(), ir::Error> {
    let Memory { readers, optimizer, .. } = memory;
    guarded(|| {
        texelc_opt::optimize(module, &mut readers.spares, optimizer, optimizer_options(options))
    })
}

/// Adds what only the machine code can tell.
pub(super) fn completed(
    mut reflection: Reflection,
    compiled: &CompiledFunction,
) -> Box<Reflection> {
    reflection.complete(&Resources {
        words: [emit::first_resource_word(compiled), emit::second_resource_word(compiled)],
        ps_input_enable: compiled.info.ps_input_enable,
        ps_input_addr: compiled.info.ps_input_addr,
        scratch_bytes: compiled.usage.scratch_bytes,
        needs_scratch_address: !compiled.info.target.has(Feature::ArchitectedFlatScratch),
    });
    Box::new(reflection)
}
