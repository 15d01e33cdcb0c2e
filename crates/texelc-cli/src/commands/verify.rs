//! `texelc verify`: checks machine code against its IR.

use std::path::PathBuf;
use std::process::ExitCode;

use texelc::{Gpu, Verdict, Verification, VerifyOptions};

use crate::compiler_flags::CompilerFlags;
use crate::failure::Failure;
use crate::input::Input;
use crate::output;
use crate::spirv_flags::SpirvFlags;
use crate::target::Features;

const WRONG: u8 = 1;
const UNDECIDED: u8 = 2;

/// Check machine code against its SPIR-V or LLVM IR by running both, without a GPU
#[derive(clap::Args)]
#[command(after_help = "\
Exit status: 0 if the code does what the IR says, 1 if it does not, 2 if undecided or on bad input.

Examples:
  texelc verify shader.ll --gpu gfx1030
  texelc verify shader.ll --gpu gfx1030 --object from-llc.o
  texelc verify shader.ll --gpu gfx1030 --seed 5 --trials 1 --trace")]
pub struct Args {
    /// SPIR-V or LLVM IR, or - for standard input
    file: PathBuf,
    /// The GPU that the code is for; `texelc gpus` lists them [default: the object's]
    #[arg(long, value_parser = Gpu::from_name)]
    gpu: Option<Gpu>,
    #[command(flatten)]
    features: Features,
    /// An ELF object from any compiler [default: what texelc compiles]
    #[arg(long, value_name = "CODE.o")]
    object: Option<PathBuf>,
    /// Check only this function
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// The seed of the first trial; each further one takes the next number
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many trials to run [default: ordinary values, edge values, then a search for new blocks]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..))]
    trials: Option<u32>,
    /// List the machine instructions that the last trial executes
    #[arg(long)]
    trace: bool,
    #[command(flatten)]
    flags: CompilerFlags,
    #[command(flatten)]
    spirv: SpirvFlags,
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    verify(args).map_err(|failure| failure.with_status(UNDECIDED))
}

fn verify(args: Args) -> Result<ExitCode, Failure> {
    let input = Input::read(&args.file)?;
    let object = args.object.as_deref().map(Input::read).transpose()?;
    let mut options = VerifyOptions::default();
    options.compile = args.flags.options();
    (options.compile.gpu, options.compile.features) = (args.gpu, args.features.list());
    (options.seed, options.trials, options.trace) = (args.seed, args.trials, args.trace);
    (options.function, options.compile.spirv) = (args.function, args.spirv.options());
    let verifications =
        texelc::verify(&input.bytes, object.as_ref().map(|object| &object.bytes[..]), &options)
            .map_err(|errors| Failure::in_file(&input.name, errors))?;

    let mut text = String::new();
    for verification in &verifications {
        text += &verification.trace;
        text += &summary(&input.name, verification);
    }
    let count =
        |is: fn(&Verdict) -> bool| verifications.iter().filter(|each| is(&each.verdict)).count();
    let (agree, wrong) = (
        count(|verdict| matches!(verdict, Verdict::Agrees)),
        count(|verdict| matches!(verdict, Verdict::Wrong { .. })),
    );
    let undecided = verifications.len() - agree - wrong;
    if verifications.len() > 1 {
        text += &format!(
            "{} functions: {agree} ok, {wrong} wrong, {undecided} undecided\n",
            verifications.len()
        );
    }
    output::print(text)?;
    Ok(ExitCode::from(if wrong > 0 {
        WRONG
    } else if undecided > 0 {
        UNDECIDED
    } else {
        0
    }))
}

fn summary(file: &str, verification: &Verification) -> String {
    let Verification { trials, agreed, discounted, blocks, blocks_reached, .. } = *verification;
    let function = verification.function.escape_debug();
    match &verification.verdict {
        Verdict::Wrong { seed, mistake, .. } => {
            format!(
                "{file}: @{function}: wrong: {mistake}\n  to repeat it, add --seed {seed} --trials 1\n"
            )
        }
        Verdict::Undecided(reason) => {
            let line = reason
                .location
                .as_ref()
                .map_or(String::new(), |location| format!(":{}", location.line));
            format!("{file}{line}: @{function}: undecided: {}\n", reason.message)
        }
        _ => {
            let share = 100 * u64::from(blocks_reached) / u64::from(blocks);
            let partly = if discounted > 0 {
                format!(" ({discounted} only where the IR defines the result)")
            } else {
                String::new()
            };
            format!(
                "{file}: @{function}: ok: {agreed} of {trials} trials agree{partly}; {blocks_reached} of {blocks} blocks reached ({share}%)\n"
            )
        }
    }
}
