//! `texelc explain`: shows how an image operation is laid out on each of some GPUs.

use std::process::ExitCode;

use texelc::{Dim, ExplainOptions, Gpu};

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
    options: Options,
}

fn dimension(name: &str) -> Result<Dim, String> {
    Dim::from_name(&name.to_ascii_lowercase())
        .ok_or_else(|| format!("choose from {}", Dim::ALL.map(Dim::name).join(", ")))
}

/// What a name does not say, or says only in its types.
#[derive(clap::Args)]
#[command(next_help_heading = "With a name")]
struct Options {
    /// The channels, such as 0x7 [default: those of the result type]
    #[arg(long, value_parser = dmask)]
    dmask: Option<u8>,
    /// 16-bit coordinates (and gradients)
    #[arg(long)]
    a16: bool,
    /// 16-bit gradients
    #[arg(long)]
    g16: bool,
    /// 16-bit data
    #[arg(long)]
    d16: bool,
    /// Return a status for missing texels
    #[arg(long)]
    tfe: bool,
    /// Return a status for a clamped level of detail
    #[arg(long)]
    lwe: bool,
}

fn dmask(text: &str) -> Result<u8, &'static str> {
    let number = text
        .strip_prefix("0x")
        .map_or_else(|| text.parse(), |digits| u8::from_str_radix(digits, 16));
    number.ok().filter(|&mask| mask <= 15).ok_or("give a number from 0 to 0xf")
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    let targets: Result<Vec<_>, _> =
        args.gpu.iter().map(|&gpu| args.features.apply(gpu.into())).collect();
    let (given, mut options) = (args.options, ExplainOptions::default());
    (options.dim, options.dmask, options.tfe, options.lwe) =
        (args.dim, given.dmask, given.tfe, given.lwe);
    (options.a16, options.g16, options.d16) = (given.a16, given.g16, given.d16);
    let explanation = texelc::explain(&args.what.join(" "), &targets?, &options)?;
    output::print(explanation.text)?;
    Ok(ExitCode::from(u8::from(!explanation.is_possible)))
}
