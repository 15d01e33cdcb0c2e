//! `texelc completions`: a completion script for a shell.

use std::process::ExitCode;

use clap::CommandFactory;

use crate::failure::Failure;
use crate::{Cli, output};

/// Print a completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  texelc completions bash > ~/.local/share/bash-completion/completions/texelc
  texelc completions fish > ~/.config/fish/completions/texelc.fish")]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "texelc", &mut script);
    output::print(script)?;
    Ok(ExitCode::SUCCESS)
}
