//! `texelc gpus`: the GPUs, and what their image instructions can do.

use std::process::ExitCode;

use texelc::report::{gpus_json, gpus_table};

use crate::failure::Failure;
use crate::output;

/// List the GPUs
#[derive(clap::Args, Default)]
#[command(after_help = "\
Examples:
  texelc gpus
  texelc gpus --json      with every feature that --features and -mattr can switch")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    output::print(if args.json { gpus_json() } else { gpus_table() })?;
    Ok(ExitCode::SUCCESS)
}
