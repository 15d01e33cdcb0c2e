//! `texelc mc`: the assembler and disassembler behind llvm-mc's flags, streams and exit codes.

use std::path::PathBuf;
use std::process::ExitCode;

use texelc::{Diagnostic, Gpu, Locator, Severity, Target};
use texelc_isa::assembler::{Echo, MAX_ERRORS};
use texelc_isa::elf::OsAbi;
use texelc_isa::listing::{decode_like_llvm, push_encoding_comment};

use crate::assembler_flags::AssemblerFlags;
use crate::failure::{Failure, Style};
use crate::input::{Input, is_stream};
use crate::output;
use crate::target::with_features;

/// Assemble or disassemble with llvm-mc's flags
#[derive(clap::Args)]
#[command(
    args_override_self = true,
    after_help = "Flags take one dash or two. Examples:
  texelc mc -triple=amdgcn -mcpu=gfx1030 -show-encoding shader.s
  texelc mc -triple=amdgcn -mcpu=gfx1030 -filetype=obj shader.s -o shader.o
  echo 0x00,0x00,0x81,0xbf | texelc mc -triple=amdgcn -mcpu=tahiti -disassemble"
)]
pub struct Args {
    /// The input, or `-` for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The target triple, such as amdgcn-mesa-mesa3d
    #[arg(long, default_value = "amdgcn")]
    triple: String,
    /// The architecture
    #[arg(long, value_parser = ["amdgcn"])]
    arch: Option<String>,
    /// The GPU, such as gfx1030
    #[arg(long)]
    mcpu: Option<String>,
    /// Features to turn on or off, such as +wavefrontsize64
    #[arg(long, allow_hyphen_values = true)]
    mattr: Vec<String>,
    /// Show each instruction's bytes
    #[arg(long)]
    show_encoding: bool,
    /// Read a list of bytes, such as 0x00,0x00,0x81,0xbf, and print its instructions
    #[arg(long)]
    disassemble: bool,
    /// Read assembly, which is the default
    #[arg(long, conflicts_with = "disassemble")]
    assemble: bool,
    /// What to write
    #[arg(long, value_enum, default_value_t = FileType::Asm)]
    filetype: FileType,
    /// Where to write
    #[arg(short, value_name = "PATH", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    assembler: AssemblerFlags,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum FileType {
    Asm,
    Obj,
    Null,
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    let target = args.target()?;
    if args.disassemble && args.filetype == FileType::Obj {
        return Err(Failure::new("-disassemble writes text", "leave out -filetype=obj"));
    }
    output::refuse_overwrite(&args.file, &args.output)?;
    let input = Input::read(&args.file)?;
    let (text, diagnostics) = if args.disassemble {
        if let Some(error) = texelc::wrong_kind(&input.bytes, "a list of bytes") {
            return Err(input.failure(error));
        }
        disassemble(&input.text()?, target, args.show_encoding)
    } else {
        let echo = match args.filetype {
            FileType::Asm if args.show_encoding => Echo::TextAndBytes,
            FileType::Asm => Echo::Text,
            _ => Echo::Nothing,
        };
        match texelc::assemble_with_echo(
            &input.bytes,
            target,
            OsAbi::from_triple(&args.triple),
            echo,
            &args.assembler.options(&args.file),
        ) {
            (_, Ok(assembly)) if args.filetype == FileType::Obj => {
                return output::write_binary(&args.output, assembly.to_elf())
                    .map(|()| ExitCode::SUCCESS);
            }
            (text, result) => (text, result.err().unwrap_or_default()),
        }
    };
    let failed = diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error);
    Failure::in_file(&input.name, diagnostics).print(Style::Llvm);
    // Tests of refused lines read the other lines from standard output; a file is all or nothing.
    if args.filetype == FileType::Asm && (!failed || is_stream(&args.output)) {
        output::write(&args.output, text)?;
    }
    Ok(ExitCode::from(u8::from(failed)))
}

impl Args {
    fn target(&self) -> Result<Target, Failure> {
        if self.arch.is_none() && self.triple.split('-').next() != Some("amdgcn") {
            return Err(Failure::new(
                format!("the triple {:?} is not for an AMD GCN or RDNA GPU", self.triple),
                "use -triple=amdgcn",
            ));
        }
        let name = self.mcpu.as_deref().ok_or_else(|| {
            Failure::new(
                "no GPU is given",
                "add one, as in -mcpu=gfx1030; `texelc gpus` lists them",
            )
        })?;
        let gpu = Gpu::from_name(name).map_err(|error| Failure::new(error.to_string(), ""))?;
        with_features(gpu.into(), &self.mattr.join(","), Style::Llvm)
    }
}

/// Bytes run on across lines. Brackets close a group, in which a bad instruction is an error
/// and ends the group; elsewhere it is a warning, and decoding goes on after a dword.
fn disassemble(source: &str, target: Target, show_encoding: bool) -> (String, Vec<Diagnostic>) {
    let mut run = Run {
        target,
        show_encoding,
        bytes: Vec::new(),
        places: Vec::new(),
        text: String::new(),
        faults: Vec::new(),
    };
    let mut grouped = false;
    for (at, word) in texelc::hex_words(source) {
        if matches!(word, "[" | "]") {
            run.flush(grouped);
            if grouped == (word == "[") {
                run.fault(at, Diagnostic::error("brackets must pair up, and cannot nest"));
            }
            grouped = word == "[";
        } else if let Some(byte) = byte(word) {
            run.bytes.push(byte);
            run.places.push(at as u32);
        } else {
            run.flush(grouped);
            run.fault(
                at,
                Diagnostic::error("this is not a byte").with_help(
                    "write numbers from 0x00 to 0xff; `texelc disasm` also reads dwords",
                ),
            );
        }
    }
    run.flush(grouped);
    if grouped {
        run.fault(source.trim_end().len(), Diagnostic::error("a `[` is not closed"));
    }
    let mut locator = Locator::new(source);
    (run.text, run.faults.into_iter().map(|(at, fault)| locator.place(fault, at..at)).collect())
}

fn byte(word: &str) -> Option<u8> {
    match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => u8::from_str_radix(&word[2..], 16),
        [b'0', b'b' | b'B', ..] => u8::from_str_radix(&word[2..], 2),
        [b'0', ..] => u8::from_str_radix(word, 8),
        _ => word.parse(),
    }
    .ok()
}

/// A disassembly in progress.
struct Run {
    target: Target,
    show_encoding: bool,
    /// The bytes that are not decoded yet, and where each stands in the source.
    bytes: Vec<u8>,
    places: Vec<u32>,
    text: String,
    faults: Vec<(usize, Diagnostic)>,
}

impl Run {
    fn fault(&mut self, at: usize, fault: Diagnostic) {
        match self.faults.len() {
            ..MAX_ERRORS => self.faults.push((at, fault)),
            MAX_ERRORS => self.faults.push((
                at,
                Diagnostic::error(format!("faults after the first {MAX_ERRORS} are not shown")),
            )),
            _ => {}
        }
    }

    fn flush(&mut self, grouped: bool) {
        let mut at = 0;
        while at < self.bytes.len() {
            let Ok((inst, length, encoded)) = decode_like_llvm(&self.bytes[at..], self.target)
            else {
                let message = format!("invalid instruction encoding for {}", self.target.gpu());
                self.fault(
                    self.places[at] as usize,
                    if grouped { Diagnostic::error(message) } else { Diagnostic::warning(message) },
                );
                at = if grouped { self.bytes.len() } else { at + 4 };
                continue;
            };
            let start = self.text.len();
            self.text.push('\t');
            texelc_isa::print(&inst, self.target, &mut self.text);
            match encoded {
                _ if !self.show_encoding => {}
                Some(words) => push_encoding_comment(
                    &mut self.text,
                    start,
                    words.iter().flat_map(|word| word.to_le_bytes()).map(Some),
                ),
                None => push_encoding_comment(
                    &mut self.text,
                    start,
                    self.bytes[at..at + length].iter().copied().map(Some),
                ),
            }
            self.text.push('\n');
            at += length;
        }
        self.bytes.clear();
        self.places.clear();
    }
}
