//! Compiles LLVM IR shaders.

mod lines;
mod options;
mod output;
mod source;
mod spirv;
mod unit;

pub use options::{Dialect, DimHint, Emit, OptLevel, Options, Os};
pub use output::{Output, Shader, Statistics};
pub(crate) use source::{Memory, Prepared};
pub use source::{Source, feature_warnings, os_of_triple};
use texelc_codegen::{self as codegen, Context, ErrorKind, Job, Outcome, PassTimer};
use unit::Unit;

use crate::guard::{guard, guard_list};
use crate::{Diagnostic, parallel};

/// Fewer IR instructions than this do not pay for starting a thread.
const INSTRUCTIONS_PER_THREAD: usize = 2000;
/// The IR instructions that go through the passes together. More would push each other out of the cache.
const GROUP_INSTRUCTIONS: u64 = 2000;
/// What a function counts for besides its instructions.
const FUNCTION_WEIGHT: u64 = 50;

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
    memory: Option<Box<Memory>>,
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
        Self { threads, contexts: Vec::new(), memory: None, trace: String::new() }
    }

    /// Compiles SPIR-V, or LLVM IR as text or bitcode. A failure gives the reader's error, or one for each
    /// function that cannot be compiled.
    pub fn compile(
        &mut self,
        source: impl AsRef<[u8]>,
        options: &Options,
    ) -> Result<Output, Vec<Diagnostic>> {
        self.compile_together(&[source.as_ref()], options).remove(0)
    }

    /// Gives what [`Self::compile`] would for each input. Small inputs are quicker this way: each step
    /// runs for all of them while its code is in the cache.
    #[doc(hidden)]
    pub fn compile_together(
        &mut self,
        inputs: &[&[u8]],
        options: &Options,
    ) -> Vec<Result<Output, Vec<Diagnostic>>> {
        let read = |&bytes| {
            guard_list(|| {
                // After a panic in a reader, nothing that it has touched is used again.
                let mut memory = self.memory.take().unwrap_or_default();
                let unit = Unit::read(bytes, options, &mut memory);
                self.memory = Some(memory);
                unit
            })
        };
        let mut units: Vec<_> = inputs.iter().map(read).collect();
        for result in &mut units {
            if let Ok(unit) = result
                && let Err(errors) =
                    guard_list(|| unit.optimize(options, self.memory.get_or_insert_default()))
            {
                *result = Err(errors);
            }
        }
        let jobs: Vec<Job> = units.iter().flatten().flat_map(|unit| unit.jobs(options)).collect();
        let mut outcomes = self.generate(&jobs).into_iter();
        self.trace.clear();
        let emit = |unit: Result<Unit, _>| {
            let mut unit = unit?;
            guard_list(|| {
                let compiled = unit.collect(&mut outcomes, options, &mut self.trace)?;
                unit.emit(compiled, options)
            })
        };
        units.into_iter().map(emit).collect()
    }

    /// The listings that the last compilation's `print_after` asked for, even if it failed.
    #[doc(hidden)]
    pub fn trace(&self) -> &str {
        &self.trace
    }

    fn generate(&mut self, jobs: &[Job]) -> Vec<Outcome> {
        let instructions: usize = jobs.iter().map(|job| job.function.insts.len()).sum();
        let useful = jobs.len().min(instructions / INSTRUCTIONS_PER_THREAD);
        let threads = parallel::thread_count(self.threads, useful);
        self.contexts.resize_with(threads.max(self.contexts.len()), Context::default);
        let size = |job: &Job| job.function.insts.len() as u64 + FUNCTION_WEIGHT;
        let contexts = &mut self.contexts[..threads];
        parallel::map_in_groups(contexts, jobs, size, GROUP_INSTRUCTIONS, generate_group)
    }
}

/// A bug met in one function must not take down a batch, or the driver around it.
fn generate_group(context: &mut Context, jobs: &[&Job]) -> Vec<Outcome> {
    guard(|| context.compile(jobs)).unwrap_or_else(|panic| {
        *context = Context::default();
        let [job] = jobs else {
            return jobs.chunks(1).flat_map(|alone| generate_group(context, alone)).collect();
        };
        let cause = format!("{}, in {:?}", panic.message, job.function.name);
        let error = codegen::Error::new(ErrorKind::Internal, cause)
            .with_remedy(panic.help.unwrap_or_default())
            .or_at(job.function.offset);
        vec![Outcome { result: Err(error), trace: String::new(), timer: PassTimer::default() }]
    })
}
