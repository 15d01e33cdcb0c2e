//! Compiles LLVM IR shaders.

mod lines;
mod options;
mod output;
mod source;
mod spirv;

pub use options::{Dialect, DimHint, Emit, OptLevel, Options, Os};
pub use output::{Output, Shader, Statistics};
pub(crate) use source::Prepared;
pub use source::{Source, feature_warnings, os_of_triple};
use texelc_codegen::{self as codegen, Pass, PassTimer, generic};
use texelc_codegen::{CompiledFunction, Context, ErrorKind, emit};
use texelc_ir as ir;

use crate::guard::{guard, guard_list};
use crate::{Diagnostic, parallel};

/// Fewer IR instructions than this do not pay for starting a thread.
const INSTRUCTIONS_PER_THREAD: usize = 2000;

/// Compiles SPIR-V, or LLVM IR as text or bitcode, on the calling thread. See [`Compiler`] for many inputs.
///
/// ```
/// use texelc::{Emit, Gpu, Options};
///
/// let ir = "define amdgpu_ps float @main(float %x) {
///             %square = fmul float %x, %x
///             ret float %square
///           }";
/// let mut options = Options::new(Gpu::from_name("gfx1030")?);
/// options.emit = Emit::Assembly;
/// let output = texelc::compile(ir, &options).expect("the shader is valid");
/// assert!(str::from_utf8(&output.bytes)?.contains("v_mul_f32"));
/// assert_eq!(output.shaders[0].statistics().vgprs, 1);
///
/// let errors = texelc::compile(ir.replace("%x, %x", "%x, %y"), &options).unwrap_err();
/// assert_eq!(errors[0].location.as_ref().unwrap().line, 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn compile(source: impl AsRef<[u8]>, options: &Options) -> Result<Output, Vec<Diagnostic>> {
    Compiler::new().compile(source, options)
}

/// A compiler that keeps its buffers, and what its readers learn, between inputs. Its results depend
/// only on the input and the options: not on earlier inputs, nor on the number of threads.
///
/// ```
/// let mut compiler = texelc::Compiler::new();
/// for gpu in ["tonga", "gfx1201"] {
///     let options = texelc::Options::new(texelc::Gpu::from_name(gpu)?);
///     let output = compiler.compile("define amdgpu_cs void @main() { ret void }", &options);
///     assert!(output.unwrap().bytes.starts_with(b"\x7fELF"));
/// }
/// # Ok::<(), texelc::TargetError>(())
/// ```
pub struct Compiler {
    threads: usize,
    contexts: Vec<Context>,
    memory: ir::Memory,
    trace: String,
}

impl Default for Compiler {
    fn default() -> Self {
        Self::new()
    }
}

impl Compiler {
    /// A compiler that works on the calling thread alone.
    pub fn new() -> Self {
        Self::with_threads(1)
    }

    /// A compiler that spreads a large input's functions over at most `threads` threads, the calling
    /// one included; 0 means one for each core. No thread outlives a call.
    pub fn with_threads(threads: usize) -> Self {
        Self { threads, contexts: Vec::new(), memory: ir::Memory::default(), trace: String::new() }
    }

    /// Compiles SPIR-V, or LLVM IR as text or bitcode. A failure gives the reader's error, or one for each
    /// function that cannot be compiled.
    pub fn compile(
        &mut self,
        source: impl AsRef<[u8]>,
        options: &Options,
    ) -> Result<Output, Vec<Diagnostic>> {
        guard_list(|| self.compile_bytes(source.as_ref(), options))
    }

    /// The listings that the last compilation's `print_after` asked for, even if it failed.
    #[doc(hidden)]
    pub fn trace(&self) -> &str {
        &self.trace
    }

    fn compile_bytes(
        &mut self,
        bytes: &[u8],
        options: &Options,
    ) -> Result<Output, Vec<Diagnostic>> {
        self.trace.clear();
        let mut timer = PassTimer::default();
        timer.start(options.time_passes);
        let source = Source::new(bytes).map_err(|error| vec![error])?;
        // After a panic in a reader, nothing that it has touched is used again.
        let mut memory = std::mem::take(&mut self.memory);
        let prepared = source.prepare(options, &mut memory);
        self.memory = memory;
        let Prepared { mut module, settled, mut reflection, mut warnings } = prepared?;
        timer.lap("read");
        // The MIR of LLVM IR is to be what llc makes of it.
        let is_mir_of_ir = matches!(options.emit, Emit::Mir(_)) && reflection.is_none();
        if options.emit != Emit::Ir && !is_mir_of_ir {
            module.warnings.clear();
            let optimized = spirv::optimize(&mut module, reflection.is_some(), &settled);
            optimized.map_err(|error| vec![source.reader_error(error)])?;
            warnings.extend(source.reader_warnings(&module));
            timer.lap(Pass::Optimize.name());
            // A retired image call has no text.
            if options.print_after.contains(Pass::Optimize) && !module.calls_retired_images {
                self.trace += &Pass::Optimize.heading("the module");
                self.trace += &format!("{}\n", module.display(source.text()));
            }
        }
        let failure = |errors| source.diagnostics(errors, Diagnostic::error);
        let mut compiled = Vec::new();
        let bytes = if options.emit == Emit::Ir {
            Ok(module.display(source.text()).to_string().into_bytes())
        } else if let Emit::Mir(_) = options.emit {
            generic::print_mir(&module, source.text(), &settled).map(|mir| {
                warnings.extend(source.diagnostics(mir.warnings, Diagnostic::warning));
                mir.text.into_bytes()
            })
        } else {
            compiled = self.functions(&module, &settled, &mut timer).map_err(failure)?;
            let noted = compiled.iter_mut().flat_map(|function| function.warnings.drain(..));
            warnings.extend(source.diagnostics(noted, Diagnostic::warning));
            if options.lines {
                lines::mark(&source, &module, &mut compiled);
            }
            timer.start(options.time_passes);
            match options.emit {
                Emit::Object => emit::object(&module, &compiled, &settled),
                Emit::CodeObject => emit::linked_object(&module, &compiled, &settled),
                form => {
                    emit::assembly(&module, &compiled, &settled, form == Emit::AssemblyWithEncoding)
                        .map(String::into_bytes)
                }
            }
        };
        timer.lap("emit");
        let ir_instructions = instruction_count(&module);
        let occupancies: Vec<u32> = compiled.iter().map(|each| each.occupancy(&module)).collect();
        let shaders = module.functions.into_iter().zip(compiled).zip(occupancies);
        Ok(Output {
            bytes: bytes.map_err(|error| failure(vec![error]))?,
            shaders: shaders
                .map(|((function, compiled), occupancy)| Shader {
                    name: function.name,
                    reflection: reflection.take().map(|own| spirv::completed(own, &compiled)),
                    compiled,
                    occupancy,
                })
                .collect(),
            warnings,
            pass_times: timer.take(),
            ir_instructions,
        })
    }

    fn functions(
        &mut self,
        module: &ir::Module,
        options: &codegen::Options,
        timer: &mut PassTimer,
    ) -> Result<Vec<CompiledFunction>, Vec<codegen::Error>> {
        let useful =
            module.functions.len().min(instruction_count(module) / INSTRUCTIONS_PER_THREAD);
        let threads = parallel::thread_count(self.threads, useful);
        self.contexts.resize_with(threads.max(self.contexts.len()), Context::default);
        let size = |function: &ir::Function| function.insts.len() as u64;
        let contexts = &mut self.contexts[..threads];
        let results =
            parallel::map_largest_first(contexts, &module.functions, size, |context, function| {
                // A bug met in one function must not take down a batch, or the driver around it.
                let result = guard(|| context.compile_function(module, function, options));
                let trace = std::mem::take(&mut context.trace);
                let result = result.unwrap_or_else(|panic| {
                    *context = Context::default();
                    let cause = format!("{}, in {:?}", panic.message, function.name);
                    Err(codegen::Error::new(ErrorKind::Internal, cause)
                        .with_remedy(panic.help.unwrap_or_default()))
                });
                (result.map_err(|error| error.or_at(function.offset)), trace)
            });
        self.trace.extend(results.iter().map(|result| result.1.as_str()));
        for (pass, time) in self.contexts.iter_mut().flat_map(|context| context.timer.take()) {
            timer.add(pass, time);
        }
        let errors: Vec<_> =
            results.iter().filter_map(|result| result.0.as_ref().err().cloned()).collect();
        if errors.is_empty() {
            Ok(results.into_iter().flat_map(|result| result.0).collect())
        } else {
            Err(errors)
        }
    }
}

fn instruction_count(module: &ir::Module) -> usize {
    module.functions.iter().map(|function| function.insts.len() - function.params.len()).sum()
}
