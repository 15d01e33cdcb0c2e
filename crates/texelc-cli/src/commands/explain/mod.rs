//! `texelc explain`: shows how an image operation is laid out on each of some GPUs.

mod call;
mod drawing;

use std::process::ExitCode;

use texelc::{Gpu, Target};
use texelc_isa::image::Dim;
use texelc_isa::{Inst, Opcode};

use self::call::Call;
use crate::failure::Failure;
use crate::output;
use crate::target::Features;

/// Draw an image instruction's address, result and encoding, or say why a GPU lacks it
#[derive(clap::Args)]
#[command(after_help = "The exit status is 1 if none of the GPUs has the instruction.

Examples:
  texelc explain llvm.amdgcn.image.sample.c.d.2d.v4f32.f16.f16 --gpu gfx900,gfx1200
  texelc explain gather4.lz.cube --d16 --tfe --gpu tonga,gfx90a,gfx1030
  texelc explain 'image_load v[0:1], v[2:3], s[0:7] dmask:0x5 dim:2D' --gpu gfx1100
  texelc explain f0800f00 00220400 --gpu bonaire --dim 2d")]
pub struct Args {
    /// An intrinsic's name (`llvm.amdgcn.image.` and the types may be left out), a line of assembly, or hex
    #[arg(required = true)]
    what: Vec<String>,
    /// The GPUs, such as gfx900,gfx1030
    #[arg(long, required = true, value_delimiter = ',')]
    gpu: Vec<Gpu>,
    #[command(flatten)]
    features: Features,
    /// The dimension, such as 2d or cube, where the name or the instruction does not give it
    #[arg(long, value_parser = dimension)]
    dim: Option<Dim>,
    #[command(flatten)]
    options: call::Options,
}

fn dimension(name: &str) -> Result<Dim, String> {
    Dim::from_name(&name.to_ascii_lowercase())
        .ok_or_else(|| format!("choose from {}", Dim::ALL.map(Dim::name).join(", ")))
}

enum Subject {
    Call(Call),
    Assembly(String),
    Bytes(Vec<u8>),
}

impl Subject {
    fn read(args: &Args) -> Result<Subject, Failure> {
        let text = texelc::decode_text(args.what.join(" ").as_bytes())?.trim().to_owned();
        // llvm-mc's output can be pasted whole.
        let line = text.split(';').next().unwrap_or_default().trim_end();
        let subject = if line.starts_with(|first: char| first.is_ascii_digit() || first == '[')
            || texelc::parse_hex(line).is_ok()
        {
            Subject::Bytes(texelc::parse_hex(&text)?)
        } else if line.contains(char::is_whitespace)
            || line.contains('_') && !line.starts_with("image_") && !line.contains('.')
        {
            Subject::Assembly(line.to_owned())
        } else {
            return Call::from_name(line, args.dim, &args.options).map(Subject::Call);
        };
        if args.options != call::Options::default() {
            return Err(Failure::new(
                "--dmask, --a16, --g16, --d16, --tfe and --lwe go with a name",
                "an instruction carries its own modifiers",
            ));
        }
        Ok(subject)
    }

    /// The instructions, or why there are none.
    fn instructions(&self, target: Target) -> Result<Vec<Inst>, String> {
        match self {
            Subject::Call(call) => call.instruction(target).map(|inst| vec![inst]),
            Subject::Assembly(line) => texelc_isa::parse(line, target)
                .map(|inst| vec![inst])
                .map_err(|error| error.to_string()),
            Subject::Bytes(bytes) => {
                let (mut instructions, mut at) = (Vec::new(), 0);
                while at < bytes.len() || instructions.is_empty() {
                    let (inst, length) = texelc_isa::decode(&bytes[at..], target)
                        .map_err(|error| format!("at byte {at}: {error}"))?;
                    instructions.push(inst);
                    at += length;
                }
                Ok(instructions)
            }
        }
    }
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    let subject = Subject::read(&args)?;
    let dim = if let Subject::Call(call) = &subject { Some(call.dim) } else { args.dim };
    let (mut parts, mut legal) = (Vec::new(), false);
    for &gpu in &args.gpu {
        let target = args.features.apply(gpu.into())?;
        match subject.instructions(target) {
            Ok(instructions) => {
                legal = true;
                parts.extend(instructions.iter().map(|inst| explanation(inst, dim, target)));
            }
            Err(reason) => parts.push(format!(
                "{gpu}: not possible\n  {}\n",
                reason.replace(char::is_control, " ")
            )),
        }
    }
    output::print(parts.join("\n"))?;
    Ok(ExitCode::from(u8::from(!legal)))
}

fn explanation(inst: &Inst, dim: Option<Dim>, target: Target) -> String {
    let mut text = format!("{}: ", target.gpu());
    texelc_isa::print(inst, target, &mut text);
    text.push('\n');
    if let Some(image) = inst.image() {
        text += &drawing::operands(inst, image, dim, target);
    }
    match texelc_isa::encode(inst, target) {
        Ok(words) if inst.opcode == Opcode::image => text + &drawing::encoding(&words, target),
        Ok(words) => {
            let words: Vec<_> = words.iter().map(|word| format!("{word:08x}")).collect();
            format!(
                "{text}\n  encoding: {}\n  Only image instructions are drawn.\n",
                words.join(" ")
            )
        }
        Err(error) => format!("{text}\n  It has no encoding: {error}.\n"),
    }
}
