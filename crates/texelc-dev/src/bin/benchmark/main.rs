//! Times texelc beside llc on a folder of shaders: whole processes, single calls, then passes.

mod calls;
mod passes;
mod processes;

use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;

use anstream::println;
use clap::Parser;
use texelc::Gpu;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Time texelc beside llc on the .ll and .bc files in a folder, or alone if there are .spv files
#[derive(Parser)]
#[command(after_help = "\
Example:
  cargo build --release
  target/release/benchmark examples --gpu gfx1030")]
struct Args {
    folder: PathBuf,

    #[arg(long, value_parser = Gpu::from_name)]
    gpu: Gpu,

    #[arg(long, default_value = "amdgcn-mesa-mesa3d")]
    triple: String,

    /// How often each measurement is made; the fastest counts
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,

    /// Time only texelc's calls and passes, which needs no LLVM
    #[arg(long)]
    passes_only: bool,

    /// The command under test [default: the texelc beside this program]
    #[arg(long)]
    texelc: Option<PathBuf>,

    #[arg(long, default_value = "llc-22")]
    llc: PathBuf,

    /// Joins the text shaders into one module
    #[arg(long, default_value = "llvm-link-22")]
    llvm_link: PathBuf,
}

fn run(args: &Args) -> Result<()> {
    if cfg!(debug_assertions) {
        eprintln!(
            "warning: this is a debug build; build with --release for figures that mean something"
        );
    }
    let shaders = texelc_dev::shaders(&args.folder)?;
    println!("{} shaders for {}, fastest of {} runs", shaders.len(), args.gpu, args.runs);
    let has_spirv = shaders.iter().any(|path| path.extension().is_some_and(|end| end == "spv"));
    // Processes come first: a child's peak memory starts at its parent's, which is still small.
    if !args.passes_only && !has_spirv {
        processes::compare(args, &shaders)?;
    }
    calls::time(args, &shaders)?;
    passes::profile(args, &shaders)
}

fn main() -> ExitCode {
    run(&Args::parse()).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
