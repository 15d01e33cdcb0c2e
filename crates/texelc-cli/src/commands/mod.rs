//! The commands, one file each: its `Args`, and a `run` that takes them.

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

use std::ffi::OsString;
use std::process::ExitCode;

use crate::failure::Failure;

#[derive(clap::Subcommand)]
pub enum Command {
    Compile(compile::Args),
    Llc(llc::Args),
    Asm(asm::Args),
    Disasm(disasm::Args),
    Mc(mc::Args),
    Explain(explain::Args),
    Upgrade(upgrade::Args),
    Gpus(gpus::Args),
    Verify(verify::Args),
    Run(run::Args),
    Completions(completions::Args),
}

impl Command {
    /// Reads a valid command line of the commands that builds run many times, without the cost of
    /// describing all the others to clap. Help and errors are left to the whole parser.
    pub fn parse_frequent(arguments: &[OsString]) -> Option<Self> {
        fn parse<A: clap::Args>(words: &[OsString]) -> Option<A> {
            let parser = A::augment_args(clap::Command::new("texelc"));
            A::from_arg_matches_mut(&mut parser.try_get_matches_from(words).ok()?).ok()
        }
        let words = arguments.get(1..)?;
        match words.first()?.to_str()? {
            "compile" => parse(words).map(Self::Compile),
            "llc" => parse(words).map(Self::Llc),
            _ => None,
        }
    }

    pub fn run(self) -> Result<ExitCode, Failure> {
        match self {
            Self::Compile(args) => compile::run(args),
            Self::Llc(args) => llc::run(args),
            Self::Asm(args) => asm::run(args),
            Self::Disasm(args) => disasm::run(args),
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
