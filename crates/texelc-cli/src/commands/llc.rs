//! `texelc llc`: the compiler behind llc's flags, streams and exit statuses.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::BoolishValueParser;
use texelc::{Compiler, Emit, Gpu, Options};

use super::gpus;
use crate::compiler_flags::{self, CompilerFlags};
use crate::failure::{Failure, Style};
use crate::input::{Input, is_stream};
use crate::output;

/// Compile with llc's flags; they take one dash or two
#[derive(clap::Args)]
#[command(
    version,
    args_override_self = true,
    after_help = "\
Examples:
  texelc llc -mtriple=amdgcn-mesa-mesa3d -mcpu=gfx1030 -filetype=obj shader.ll
  texelc llc -mcpu=gfx900 -global-isel -stop-after=legalizer -o - shader.ll
  ln -s \"$(command -v texelc)\" llc      a link of that name runs this command"
)]
pub struct Args {
    /// LLVM IR as text or bitcode
    #[arg(default_value = "-")]
    file: PathBuf,

    /// The output [default: the input with .s or .o, or standard output for standard input]
    #[arg(short, value_name = "FILE")]
    output: Option<PathBuf>,

    /// amdgcn, amdgcn-mesa-mesa3d, amdgcn-amd-amdpal or amdgcn-amd-amdhsa [default: the input's]
    #[arg(long, value_name = "TRIPLE")]
    mtriple: Option<String>,

    /// The architecture
    #[arg(long, value_name = "ARCH", value_parser = ["amdgcn"])]
    march: Option<String>,

    /// The GPU, or `help` for a list [default: the input's "target-cpu"]
    #[arg(long, value_name = "GPU")]
    mcpu: Option<String>,

    /// Feature switches, such as +wavefrontsize64,-nsa-encoding
    #[arg(long, value_name = "LIST")]
    mattr: Vec<String>,

    /// What to write
    #[arg(long, value_name = "TYPE", default_value = "asm")]
    filetype: FileType,

    /// Show each instruction's bytes in the assembly
    #[arg(long, value_name = "BOOL", require_equals = true, num_args = 0..=1, default_missing_value = "1", value_parser = BoolishValueParser::new())]
    show_mc_encoding: Option<bool>,

    /// Print MIR instead of machine code
    #[arg(long, value_name = "PASS", value_parser = ["legalizer"])]
    stop_after: Option<String>,

    /// Run the compiler's own checkers between its passes
    #[arg(long, value_name = "BOOL", require_equals = true, num_args = 0..=1, default_missing_value = "1", value_parser = BoolishValueParser::new())]
    verify_machineinstrs: Option<bool>,

    /// Accepted and ignored, like -global-isel-abort and -asm-verbose: there is one selector
    #[arg(long, value_name = "VALUE", require_equals = true, num_args = 0..=1, aliases = ["global-isel-abort", "asm-verbose"])]
    global_isel: Vec<String>,

    #[command(flatten)]
    flags: CompilerFlags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum FileType {
    Asm,
    Obj,
    Null,
}

impl Args {
    fn options(&self) -> Result<Options, Failure> {
        let mut options = self.flags.options();
        let gpu = self.mcpu.as_deref().filter(|name| !name.is_empty()).map(Gpu::from_name);
        options.gpu = gpu.transpose().map_err(|error| Failure::new(error.to_string(), ""))?;
        options.os = self.mtriple.as_deref().map(texelc::os_of_triple).transpose()?;
        options.features = self.mattr.join(",");
        options.self_check = self.verify_machineinstrs == Some(true);
        options.emit = match self.filetype {
            _ if self.stop_after.is_some() => Emit::Mir(self.flags.llvm_compat),
            FileType::Asm if self.show_mc_encoding == Some(true) => Emit::AssemblyWithEncoding,
            FileType::Asm => Emit::Assembly,
            FileType::Obj | FileType::Null => Emit::Object,
        };
        Ok(options)
    }

    /// Like llc, replaces `.ll` and `.bc`, and keeps any other extension.
    fn default_output(&self) -> PathBuf {
        let extension = if self.filetype == FileType::Obj { "o" } else { "s" };
        match self.file.extension() {
            _ if is_stream(&self.file) => "-".into(),
            Some(old) if old == "ll" || old == "bc" => self.file.with_extension(extension),
            _ => self.file.with_added_extension(extension),
        }
    }
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    if args.mcpu.as_deref() == Some("help") {
        return gpus::run(gpus::Args::default());
    }
    let options = args.options()?;
    let input = Input::read(&args.file)?;
    let compiler = &mut Compiler::with_threads(0);
    let compiled = compiler_flags::compile(compiler, &[&input.bytes], &options).remove(0);
    let compiled = compiled.map_err(|errors| Failure::in_file(&input.name, errors))?;
    Failure::in_file(&input.name, compiled.warnings).print(Style::Llvm);
    if args.filetype != FileType::Null {
        let path = args.output.clone().unwrap_or_else(|| args.default_output());
        output::refuse_overwrite(&args.file, &path)?;
        let write = if options.emit == Emit::Object { output::write_binary } else { output::write };
        write(&path, &compiled.bytes)?;
    }
    Ok(ExitCode::SUCCESS)
}
