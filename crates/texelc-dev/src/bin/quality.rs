//! Compares texelc's code with llc's on a folder of shaders, and lists the worst.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anstream::println;
use clap::Parser;
use texelc::{Gpu, Options, Os};
use texelc_codegen::finish::measure;
use texelc_isa::Target;
use texelc_isa::elf::Object;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Compare instructions, VGPRs, estimated cycles and spills with llc -O2's
#[derive(Parser)]
#[command(after_help = "\
Example:
  cargo run --release --bin quality -- examples --gpu gfx1030")]
struct Args {
    /// Holds .ll files of one shader each
    folder: PathBuf,

    #[arg(long, value_parser = Gpu::from_name)]
    gpu: Gpu,

    /// How many of the worst shaders to list for each figure
    #[arg(long, default_value_t = 5)]
    worst: usize,

    /// Keeps llc's objects as NAME.o, and uses those that are there
    #[arg(long)]
    objects: Option<PathBuf>,

    #[arg(long, default_value = "llc-22")]
    llc: PathBuf,
}

const FIGURES: [&str; 3] = ["instructions", "VGPRs", "cycles"];

struct Code {
    /// As in [`FIGURES`].
    figures: [u64; 3],
    spills: bool,
}

/// Measures an object for Mesa, whichever compiler made it.
fn read(bytes: &[u8], target: Target) -> Result<Code> {
    const SPILL_KEYS: [u32; 2] = [4, 8];
    let object = Object::read(bytes)?;
    let section =
        |name| object.section(name).map(|section| &section.data[..]).ok_or(format!("no {name}"));
    let measured = measure(section(".text")?, target);
    let words: Vec<u32> = section(".AMDGPU.config")?
        .as_chunks()
        .0
        .iter()
        .map(|&word| u32::from_le_bytes(word))
        .collect();
    Ok(Code {
        figures: [measured.instructions.into(), measured.vgprs.max(1).into(), measured.cycles],
        spills: words
            .as_chunks()
            .0
            .iter()
            .any(|[key, count]| SPILL_KEYS.contains(key) && *count > 0),
    })
}

fn llc_object(args: &Args, shader: &Path) -> Result<Vec<u8>> {
    let name = shader.with_extension("o");
    let kept =
        args.objects.as_ref().map(|folder| folder.join(name.file_name().unwrap_or_default()));
    if let Some(path) = kept.as_ref().filter(|path| path.exists()) {
        return Ok(std::fs::read(path)?);
    }
    let output = Command::new(&args.llc)
        .args(["-O2", "-mtriple=amdgcn-mesa-mesa3d", "-filetype=obj", "-o", "-"])
        .arg(format!("-mcpu={}", args.gpu))
        .arg(shader)
        .output()
        .map_err(|error| format!("{}: {error}", args.llc.display()))?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    if let Some(path) = kept {
        std::fs::write(path, &output.stdout)?;
    }
    Ok(output.stdout)
}

/// Our code, and llc's.
fn compare(args: &Args, shader: &Path) -> Result<[Code; 2]> {
    let mut options = Options::new(args.gpu);
    options.os = Some(Os::Mesa3d);
    let output = texelc::compile(&std::fs::read(shader)?, &options).map_err(|diagnostics| {
        diagnostics.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n")
    })?;
    let [only] = &output.shaders[..] else { return Err("it must hold exactly one shader".into()) };
    Ok([read(&output.bytes, only.target())?, read(&llc_object(args, shader)?, only.target())?])
}

fn run(args: &Args) -> Result<()> {
    args.objects.iter().try_for_each(std::fs::create_dir_all)?;
    let mut rows = Vec::new();
    for path in texelc_dev::shaders(&args.folder)? {
        let name = path.file_stem().unwrap_or_default().display().to_string();
        rows.push((
            compare(args, &path).map_err(|error| format!("{}: {error}", path.display()))?,
            name,
        ));
    }
    println!("{} shaders for {}; geometric means of texelc over llc -O2", rows.len(), args.gpu);
    for (index, figure) in FIGURES.iter().enumerate() {
        let ratio =
            |[ours, theirs]: &[Code; 2]| ours.figures[index] as f64 / theirs.figures[index] as f64;
        rows.sort_by(|a, b| ratio(&b.0).total_cmp(&ratio(&a.0)));
        let mean = rows.iter().map(|row| ratio(&row.0).ln()).sum::<f64>() / rows.len() as f64;
        println!("{figure}: {:.3}", mean.exp());
        for (codes @ [ours, theirs], name) in rows.iter().take(args.worst) {
            println!(
                "  {:.2} {:>7} {:>7}  {name}",
                ratio(codes),
                ours.figures[index],
                theirs.figures[index]
            );
        }
    }
    let spilling = |side: usize| rows.iter().filter(move |row| row.0[side].spills);
    println!(
        "shaders that spill: {} with texelc, {} with llc",
        spilling(0).count(),
        spilling(1).count()
    );
    for (_, name) in spilling(0).filter(|row| !row.0[1].spills) {
        println!("  only with texelc: {name}");
    }
    Ok(())
}

fn main() -> ExitCode {
    let Err(error) = run(&Args::parse()) else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}
