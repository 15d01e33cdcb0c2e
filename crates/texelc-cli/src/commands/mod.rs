//! The commands, one file each: its `Args`, and a `run` that takes them.

mod compile;
mod completions;
mod gpus;
mod llc;
mod verify;

use std::process::ExitCode;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub enum Command {
    Compile(compile::Args),
    Llc(llc::Args),
    Gpus(gpus::Args),
    Verify(verify::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> Result<ExitCode, Failure> {
        match self {
            Self::Compile(args) => compile::run(args),
            Self::Llc(args) => llc::run(args),
            Self::Gpus(args) => gpus::run(args),
            Self::Verify(args) => verify::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
