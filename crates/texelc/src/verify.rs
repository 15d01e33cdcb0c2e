//! Checks machine code against its IR, without a GPU.

use texelc_emu::verify as emu;
use texelc_isa::elf::Object;

use crate::compile::Prepared;
use crate::{Diagnostic, Emit, Gpu, Options, Os, Source, parallel};

/// How [`verify`] runs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct VerifyOptions {
    /// The GPU and its features, and how to compile if no object is given. Without a GPU, the
    /// object's is taken.
    pub compile: Options,
    /// The seed of the first trial. Each further trial takes the next number.
    pub seed: u64,
    /// How many trials to run. `None` runs eight or more on ordinary values, up to 32 on edge
    /// values, and then those that a search finds for the blocks that are left.
    pub trials: Option<u32>,
    /// Checks only the function with this name.
    pub function: Option<String>,
    /// Records [`Verification::trace`].
    pub trace: bool,
    /// How many functions to check at once; 0 means one for each core.
    pub threads: usize,
}

impl VerifyOptions {
    /// The defaults for `gpu`, on the calling thread.
    pub fn new(gpu: Gpu) -> Self {
        Self { compile: Options::new(gpu), threads: 1, ..Self::default() }
    }
}

/// What the trials say about a function's code.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Verdict {
    /// The code does what the IR says in every trial that proves anything, and there is such a trial.
    Agrees,
    /// The code differs from the IR, or breaks a rule of the hardware.
    #[non_exhaustive]
    Wrong {
        /// The seed whose trial shows it.
        seed: u64,
        /// The lane, the output and both values; or the instruction and the rule.
        mistake: String,
    },
    /// Nothing is proved, for this reason.
    Undecided(Diagnostic),
}

/// The result for one function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verification {
    /// The function's name.
    pub function: String,
    /// The conclusion.
    pub verdict: Verdict,
    /// How many trials ran.
    pub trials: u32,
    /// In how many of them the code agreed with the IR.
    pub agreed: u32,
    /// In how many of those some outputs were left out, because races, poison or approximate
    /// operations decide them.
    pub discounted: u32,
    /// The blocks that the function's entry leads to.
    pub blocks: u32,
    /// How many of them ran in a trial that agreed.
    pub blocks_reached: u32,
    /// The machine instructions of the last trial, one to a line, if asked for.
    pub trace: String,
}

/// Runs each function of `source` (LLVM IR) beside its machine code, on generated inputs, and
/// compares exports, results, stores, atomics and killed lanes.
///
/// The code is that of the ELF `object`, from any compiler; or else what [`compile`](crate::compile)
/// makes. Bad input is an error; wrong code is a [`Verdict`].
///
/// ```
/// use texelc::{Gpu, Verdict, VerifyOptions};
///
/// let ir = "define amdgpu_ps float @main(float %x) {
///             %square = fmul float %x, %x
///             ret float %square
///           }";
/// let options = VerifyOptions::new(Gpu::from_name("gfx1030")?);
/// let own = texelc::verify(ir, None, &options).expect("the shader is valid");
/// assert!(matches!(own[0].verdict, Verdict::Agrees));
///
/// let other = texelc::compile(ir.replace("fmul", "fadd"), &options.compile).unwrap();
/// let found = texelc::verify(ir, Some(&other.bytes), &options).unwrap();
/// assert!(matches!(found[0].verdict, Verdict::Wrong { .. }));
/// # Ok::<(), texelc::TargetError>(())
/// ```
pub fn verify(
    source: impl AsRef<[u8]>,
    object: Option<&[u8]>,
    options: &VerifyOptions,
) -> Result<Vec<Verification>, Vec<Diagnostic>> {
    let source = source.as_ref();
    let check = |object: &[u8]| crate::guard(|| verify_object(source, object, options))?;
    let verifications = match object {
        Some(object) => check(object),
        None => {
            let os = options.compile.os.or_else(|| is_bare_kernel(source).then_some(Os::AmdHsa));
            let own = crate::compile(
                source,
                &Options { emit: Emit::Object, os, ..options.compile.clone() },
            )?;
            check(&own.bytes)
        }
    };
    verifications.map_err(|error| vec![error])
}

/// Whether the input has a kernel and names no OS, as tinygrad's does. Only HSA's kernels can be run.
fn is_bare_kernel(source: &[u8]) -> bool {
    if memchr::memmem::find(source, b"target triple").is_some() {
        return false;
    }
    let module = crate::guard(|| Source::new(source).ok()?.read().ok()).ok().flatten();
    module.is_some_and(|module| module.triple.is_empty() && module.functions.iter().any(is_kernel))
}

fn is_kernel(function: &texelc_ir::Function) -> bool {
    function.call_conv == texelc_ir::CallConv::Kernel
}

fn verify_object(
    source: &[u8],
    object: &[u8],
    options: &VerifyOptions,
) -> Result<Vec<Verification>, Diagnostic> {
    let source = Source::new(source)?;
    let compile =
        Options { gpu: choose_gpu(object, options.compile.gpu)?, ..options.compile.clone() };
    let Prepared { module, settled, .. } =
        source.prepare(&compile, &mut Default::default()).map_err(|mut errors| errors.remove(0))?;
    let target = settled.target;

    // A function that others call is checked as a part of each of them.
    let mut is_called = vec![false; module.functions.len()];
    for inst in module.functions.iter().flat_map(|function| &function.insts) {
        if let texelc_ir::Op::CallFunction(callee) = inst.op {
            is_called[callee as usize] = true;
        }
    }
    // HSA's objects hold only the kernels.
    let has_kernels = module.functions.iter().any(is_kernel);
    let is_kept = |function: &texelc_ir::Function| {
        !has_kernels || is_kernel(function) || function.call_conv.is_shader()
    };
    let wanted = |&(function, is_called): &(&texelc_ir::Function, bool)| match &options.function {
        Some(name) => *name == function.name,
        None => is_kernel(function) || !is_called && is_kept(function),
    };
    let functions: Vec<_> =
        module.functions.iter().zip(is_called).filter(wanted).map(|each| each.0).collect();
    if functions.is_empty() {
        let named =
            options.function.as_ref().map_or(String::new(), |name| format!(" named {name:?}"));
        return Err(Diagnostic::error(format!("the IR defines no function{named}"))
            .with_help("there is nothing to verify"));
    }
    let settings =
        emu::Options { seed: options.seed, trials: options.trials, trace: options.trace };
    let mut workers = vec![(); parallel::thread_count(options.threads, functions.len())];
    let verifier = emu::Verifier::new(&module, object, target);
    let reports =
        parallel::map(&mut workers, &functions, |(), function| verifier.verify(function, settings));
    let mut locator = source.locator();
    let verifications = functions.iter().zip(reports).map(|(function, report)| {
        let emu::Report { verdict, trials, agreed, discounted, blocks, blocks_reached, trace } =
            report;
        let verdict = match verdict {
            emu::Verdict::Agrees => Verdict::Agrees,
            emu::Verdict::Wrong { seed, mistake } => Verdict::Wrong { seed, mistake },
            emu::Verdict::Undecided { reason, offset } => {
                Verdict::Undecided(source.place(&mut locator, Diagnostic::error(reason), offset))
            }
        };
        Verification {
            function: function.name.clone(),
            verdict,
            trials,
            agreed,
            discounted,
            blocks,
            blocks_reached,
            trace,
        }
    });
    Ok(verifications.collect())
}

fn choose_gpu(object: &[u8], asked: Option<Gpu>) -> Result<Option<Gpu>, Diagnostic> {
    let object = Object::read(object).map_err(|error| {
        Diagnostic::error(format!("the object cannot be read: {error}"))
            .with_help("give an ELF object, as `llc -filetype=obj` and `texelc asm` write it")
    })?;
    match (object.gpu().ok(), asked) {
        (Some(own), Some(asked)) if own != asked => {
            Err(Diagnostic::error(format!("the object is for {own}, not for {asked}"))
                .with_help(format!("verify it for {own}, or compile it for {asked}")))
        }
        (own, asked) => Ok(own.or(asked)),
    }
}
