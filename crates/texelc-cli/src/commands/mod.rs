//! The commands, one file each: its `Args`, and a `run` that takes them.

mod completions;

use std::process::ExitCode;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub enum Command {
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Result<ExitCode, Failure> {
        match self {
            Self::Completions(args) => completions::run(args),
        }
    }
}
