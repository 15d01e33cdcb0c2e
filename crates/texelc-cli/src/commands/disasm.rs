//! `texelc disasm`: lists machine code as assembly or JSON.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;
use texelc::{CodeFormat, Diagnostic, Gpu, Line, Listing, Target};

use crate::failure::Failure;
use crate::input::Input;
use crate::output;
use crate::target::Features;

/// List an ELF object, raw bytes or hex as assembly
#[derive(clap::Args)]
#[command(after_help = "Examples:
  texelc disasm shader.o
  texelc disasm dump.bin --gpu bonaire --json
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
enum Format {
    Elf,
    Raw,
    Hex,
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    output::refuse_overwrite(&args.file, &args.output)?;
    let input = Input::read(&args.file)?;
    let format = match args.format {
        Some(Format::Elf) => CodeFormat::Elf,
        Some(Format::Raw) => CodeFormat::Raw,
        Some(Format::Hex) => CodeFormat::Hex,
        None => CodeFormat::of(&input.bytes),
    };
    let target = match args.gpu {
        None if format == CodeFormat::Elf => {
            Some(texelc::object_target(&input.bytes).map_err(|error| input.failure(error))?)
        }
        gpu => gpu.map(Target::new),
    };
    let target = target.map(|target| args.features.apply(target)).transpose()?;
    let listings =
        texelc::disassemble(&input.bytes, format, target).map_err(|error| input.failure(error))?;
    let Some(target) =
        listings.iter().find(|listing| listing.lines().next().is_some()).map(Listing::target)
    else {
        return Err(input.failure(Diagnostic::error("the file holds no code")));
    };
    output::stream(&args.output, &|out| {
        if args.json {
            return out.write_all(as_json(&listings, target).as_bytes());
        }
        out.write_all(format!("; {}, wave{}\n", target.gpu(), target.wave_size()).as_bytes())?;
        listings.iter().try_for_each(|listing| listing.stream_to(&mut *out, !args.no_bytes))
    })?;
    Ok(ExitCode::SUCCESS)
}

/// One document, with each instruction on a line of its own.
fn as_json(listings: &[Listing], target: Target) -> String {
    let mut text = format!(
        r#"{{"version":1,"gpu":"{}","wave_size":{},"sections":["#,
        target.gpu(),
        target.wave_size()
    );
    let comma = |nth| if nth == 0 { "" } else { "," };
    for (nth, listing) in listings.iter().enumerate() {
        let _ = write!(text, "{}\n{{\"name\":{},\"lines\":[", comma(nth), json!(listing.section()));
        for (nth, line) in listing.lines().enumerate() {
            let _ = write!(text, "{}\n{}", comma(nth), line_as_json(line));
        }
        text.push_str("]}");
    }
    text + "]}\n"
}

fn line_as_json(line: Line) -> serde_json::Value {
    json!({
        "offset": line.offset,
        "bytes": line.bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>(),
        "text": line.text,
        "mnemonic": line.text.split(' ').next().filter(|_| !line.is_data),
        "labels": line.labels,
        "branch_target": line.branch_target,
    })
}
