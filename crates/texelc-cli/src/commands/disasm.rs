//! `texelc disasm`: lists machine code as assembly or JSON.

use std::path::PathBuf;
use std::process::ExitCode;

use texelc::{CodeFormat, Diagnostic, DisassembleOptions, Gpu};

use crate::assembler_flags::number;
use crate::failure::{Failure, Style};
use crate::input::Input;
use crate::output;
use crate::target::Features;

/// List an ELF object, raw bytes or hex as assembly
#[derive(clap::Args)]
#[command(after_help = "Examples:
  texelc disasm shader.o
  texelc disasm dump.bin --gpu bonaire --json
  texelc disasm memory.bin --gpu liverpool --offset 0x1400 --until-end
  echo bf810000 | texelc disasm - --gpu gfx900")]
pub struct Args {
    /// The machine code, or `-` for standard input
    file: PathBuf,
    /// The GPU, such as gfx1030 [default: the one in the ELF header]
    #[arg(long)]
    gpu: Option<Gpu>,
    #[command(flatten)]
    features: Features,
    /// How the code is stored [default: told from the content]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Start this many bytes into the code
    #[arg(long, value_name = "BYTES", default_value = "0", value_parser = number)]
    offset: usize,
    /// List at most this many bytes
    #[arg(long, value_name = "BYTES", value_parser = number)]
    length: Option<usize>,
    /// Stop after the first s_endpgm that no branch leads past
    #[arg(long)]
    until_end: bool,
    /// Write JSON instead of assembly
    #[arg(long)]
    json: bool,
    /// Leave out the comments with offsets and dwords
    #[arg(long, conflicts_with = "json")]
    no_bytes: bool,
    /// Where to write
    #[arg(short, long, value_name = "PATH", default_value = "-")]
    output: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Elf,
    Raw,
    Hex,
}

impl From<Format> for CodeFormat {
    fn from(format: Format) -> Self {
        match format {
            Format::Elf => CodeFormat::Elf,
            Format::Raw => CodeFormat::Raw,
            Format::Hex => CodeFormat::Hex,
        }
    }
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    output::refuse_overwrite(&args.file, &args.output)?;
    let (input, mut options) = (Input::read(&args.file)?, DisassembleOptions::default());
    (options.format, options.gpu, options.features) =
        (args.format.map(Into::into), args.gpu, args.features.list());
    (options.offset, options.length, options.until_end) =
        (args.offset, args.length, args.until_end);
    for warning in texelc::feature_warnings(&options.features) {
        Failure::from(warning).print(Style::Annotated);
    }
    let found =
        texelc::disassemble_with(&input.bytes, &options).map_err(|error| input.failure(error))?;
    let (listings, target) = (&found.listings, found.target);
    if listings.iter().all(|listing| listing.lines().next().is_none()) {
        let place = if args.offset > 0 || args.length.is_some() { " in that part" } else { "" };
        return Err(input.failure(Diagnostic::error(format!("the file holds no code{place}"))));
    }
    output::stream(&args.output, &|out| {
        if args.json {
            return out.write_all(texelc::report::listings_json(listings, target).as_bytes());
        }
        out.write_all(format!("; {}, wave{}\n", target.gpu(), target.wave_size()).as_bytes())?;
        listings.iter().try_for_each(|listing| listing.stream_to(&mut *out, !args.no_bytes))?;
        out.write_all(found.directives.as_bytes())
    })?;
    Ok(ExitCode::SUCCESS)
}
