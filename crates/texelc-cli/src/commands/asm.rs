//! `texelc asm`: assembles a file.

use std::path::PathBuf;
use std::process::ExitCode;

use texelc::{Diagnostic, Gpu};

use crate::assembler_flags::AssemblerFlags;
use crate::failure::{Failure, Style};
use crate::input::{Input, is_stream};
use crate::output;
use crate::target::Features;

/// Assemble a file into an ELF object, raw bytes or hex
#[derive(clap::Args)]
#[command(after_help = "Examples:
  texelc asm shader.s --gpu gfx1030                writes shader.o
  texelc asm shader.s --gpu bonaire --emit raw     writes shader.bin
  echo s_endpgm | texelc asm - --gpu gfx900 --emit hex")]
pub struct Args {
    /// The assembly, or `-` for standard input
    file: PathBuf,
    /// The GPU, such as gfx1030 (`texelc gpus` lists them)
    #[arg(long)]
    gpu: Gpu,
    #[command(flatten)]
    features: Features,
    /// What to write
    #[arg(long, value_enum, default_value_t = Emit::Obj)]
    emit: Emit,
    /// Where to write [default: beside FILE as .o or .bin; standard output for hex and for `-`]
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    #[command(flatten)]
    assembler: AssemblerFlags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Emit {
    /// A relocatable ELF object
    Obj,
    /// The bytes of .text
    Raw,
    /// The dwords of .text, as text
    Hex,
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    let target = args.features.apply(args.gpu.into())?;
    let input = Input::read(&args.file)?;
    let assembly = texelc::assemble_with(&input.bytes, target, &args.assembler.options(&args.file))
        .map_err(|errors| Failure::in_file(&input.name, errors))?;
    if args.emit != Emit::Obj && assembly.needs_relocation() {
        let error = Diagnostic::error("the code uses addresses that only a loader knows");
        return Err(input.failure(error.with_help("write an object with `--emit obj`")));
    }
    if assembly.code().is_empty() {
        input.failure(Diagnostic::warning("the section .text is empty")).print(Style::Annotated);
    }
    let path = args.output.unwrap_or_else(|| match args.emit {
        Emit::Obj if !is_stream(&args.file) => args.file.with_extension("o"),
        Emit::Raw if !is_stream(&args.file) => args.file.with_extension("bin"),
        _ => "-".into(),
    });
    output::refuse_overwrite(&args.file, &path)?;
    match args.emit {
        Emit::Obj => output::write_binary(&path, assembly.to_elf()),
        Emit::Raw => output::write_binary(&path, assembly.code()),
        Emit::Hex => output::write(&path, hex(assembly.code())),
    }?;
    Ok(ExitCode::SUCCESS)
}

/// Eight dwords to a line, then any bytes that are left.
fn hex(code: &[u8]) -> String {
    let line = |line: &[u8]| {
        let (words, rest) = line.as_chunks();
        let words = words.iter().map(|&word| format!("{:08x}", u32::from_le_bytes(word)));
        words.chain(rest.iter().map(|byte| format!("{byte:02x}"))).collect::<Vec<_>>().join(" ")
            + "\n"
    };
    code.chunks(32).map(line).collect()
}
