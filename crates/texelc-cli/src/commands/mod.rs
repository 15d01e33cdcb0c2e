//! The commands, one file each: its `Args`, and a `run` that takes them.

mod analyze;
mod asm;
mod compile;
mod completions;
mod disasm;
mod explain;
mod gpus;
mod llc;
mod mc;
mod run;
mod upgrade;
mod verify;

use std::process::ExitCode;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub enum Command {
    Compile(compile::Args),
    Llc(llc::Args),
    Asm(asm::Args),
    Disasm(disasm::Args),
    Analyze(analyze::Args),
    Mc(mc::Args),
    Explain(explain::Args),
    Upgrade(upgrade::Args),
    Gpus(gpus::Args),
    Verify(verify::Args),
    Run(run::Args),
    Completions(completions::Args),
}

impl Command {
    /// The exit status after an internal error. For `verify` and `analyze`, 1 would mean wrong code.
    pub fn status_of_a_bug(&self) -> u8 {
        if matches!(self, Self::Verify(_) | Self::Analyze(_)) { 2 } else { 1 }
    }

    pub fn run(self) -> Result<ExitCode, Failure> {
        match self {
            Self::Compile(args) => compile::run(args),
            Self::Llc(args) => llc::run(args),
            Self::Asm(args) => asm::run(args),
            Self::Disasm(args) => disasm::run(args),
            Self::Analyze(args) => analyze::run(args),
            Self::Mc(args) => mc::run(args),
            Self::Explain(args) => explain::run(args),
            Self::Upgrade(args) => upgrade::run(args),
            Self::Gpus(args) => gpus::run(args),
            Self::Verify(args) => verify::run(args),
            Self::Run(args) => run::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
