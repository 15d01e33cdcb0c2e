//! `texelc upgrade`: old IR, rewritten for today's LLVM.

use std::path::PathBuf;
use std::process::ExitCode;

use texelc::DimHint;

use crate::compiler_flags::dim_hint;
use crate::failure::{Failure, Style};
use crate::input::Input;
use crate::output;

/// Rewrite IR that calls retired intrinsics as IR that LLVM 22 reads
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  texelc upgrade old.ll -o new.ll
  texelc upgrade old.ll --dim 2d --dim 2darray --dim sky=cube")]
pub struct Args {
    /// LLVM IR; `-` is standard input
    file: PathBuf,

    /// The dimension of image calls that leave it open, for the file or for one function. Of
    /// several, each call takes the one that suits it
    #[arg(long = "dim", value_name = "[FUNCTION=]DIM", value_parser = dim_hint)]
    dim_hints: Vec<DimHint>,

    /// Where to write the new IR
    #[arg(short, long, value_name = "PATH", default_value = "-")]
    output: PathBuf,
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    output::refuse_overwrite(&args.file, &args.output)?;
    let input = Input::read(&args.file)?;
    let (text, warnings) = texelc::upgrade_with_warnings(&input.bytes, &args.dim_hints)
        .map_err(|error| input.failure(error))?;
    Failure::in_file(&input.name, warnings).print(Style::Annotated);
    output::write(&args.output, text)?;
    Ok(ExitCode::SUCCESS)
}
