//! Times `texelc asm` and `texelc disasm` beside llvm-mc and llvm-objdump.
//!
//! The objects' code is joined into one file, so that starting a process counts for little.

use std::error::Error;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anstream::println;
use clap::Parser;
use texelc_isa::elf::Object;
use texelc_isa::{Listing, Target, decode};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Time the assembler and the disassembler beside LLVM's, on the code of ELF objects
#[derive(Parser)]
struct Args {
    /// Objects for one GPU, from any compiler
    #[arg(required = true)]
    objects: Vec<PathBuf>,
    /// The code's wave size
    #[arg(long, default_value_t = 64)]
    wave_size: u32,
    /// How many copies of the code to join
    #[arg(long, default_value_t = 4)]
    copies: usize,
    #[arg(long, default_value = "target/release/texelc")]
    texelc: PathBuf,
    #[arg(long, default_value = "llvm-mc-22")]
    llvm_mc: PathBuf,
    #[arg(long, default_value = "llvm-objdump-22")]
    llvm_objdump: PathBuf,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let (target, code) = read_code(&args)?;
    let listing = Listing::new(&code, target);
    let folder = tempfile::tempdir()?;
    let [source, ours, theirs] =
        ["all.s", "ours.o", "theirs.o"].map(|name| folder.path().join(name));
    std::fs::write(&source, listing.to_string())?;
    let (gpu, megabytes) = (target.gpu().name(), code.len() as f64 / 1e6);
    println!(
        "{gpu}: {} instructions, {megabytes:.2} MB; CPU time of whole processes",
        listing.lines().count()
    );

    let wave = format!("+wavefrontsize{}", args.wave_size);
    let report = |job, llvm, ours: f64, theirs: f64| {
        let (ours_rate, theirs_rate) = (megabytes / ours, megabytes / theirs);
        println!(
            "{job:<12} texelc {ours_rate:6.1} MB/s   {llvm:<12} {theirs_rate:5.2} MB/s   {:.1} times",
            theirs / ours
        );
    };
    report(
        "assemble",
        "llvm-mc",
        time_tool(
            &args.texelc,
            &["asm", "--gpu", gpu, "--features", &wave, "-o"],
            &[&ours, &source],
        )?,
        time_tool(
            &args.llvm_mc,
            &["-triple=amdgcn", "-mcpu", gpu, "-mattr", &wave, "-filetype=obj", "-o"],
            &[&theirs, &source],
        )?,
    );
    if text_section(&ours)?.1 != text_section(&theirs)?.1 {
        return Err("the two assemblers give different code".into());
    }
    report(
        "disassemble",
        "llvm-objdump",
        time_tool(&args.texelc, &["disasm", "--features", &wave], &[&theirs])?,
        time_tool(&args.llvm_objdump, &["-d", &format!("--mattr={wave}")], &[&theirs])?,
    );
    let seconds = time(|| {
        let mut at = 0;
        while at < code.len() {
            at += black_box(decode(&code[at..], target)).map_or(4, |(_, length)| length);
        }
        Ok(())
    })?;
    println!("decode only  texelc {:6.1} MB/s", megabytes / seconds);
    Ok(())
}

fn read_code(args: &Args) -> Result<(Target, Vec<u8>)> {
    let (gpu, mut code) = text_section(&args.objects[0])?;
    for path in &args.objects[1..] {
        match text_section(path)? {
            (same, more) if same == gpu => code.extend(more),
            (other, _) => {
                return Err(format!("{} is for {other}, not {gpu}", path.display()).into());
            }
        }
    }
    Ok((Target::new(gpu).with_wave_size(args.wave_size)?, code.repeat(args.copies)))
}

fn text_section(path: &Path) -> Result<(texelc_isa::Gpu, Vec<u8>)> {
    let named = |error: &dyn Error| format!("{}: {error}", path.display());
    let bytes = std::fs::read(path).map_err(|error| named(&error))?;
    let object = Object::read(&bytes).map_err(|error| named(&error))?;
    Ok((object.gpu()?, object.section(".text").map(|text| text.data.to_vec()).unwrap_or_default()))
}

fn time_tool(tool: &Path, flags: &[&str], files: &[&Path]) -> Result<f64> {
    time(|| match Command::new(tool).args(flags).args(files).stdout(Stdio::null()).status() {
        Ok(status) if status.success() => Ok(()),
        outcome => Err(format!("{} failed: {outcome:?}", tool.display()).into()),
    })
}

/// The mean CPU seconds of `job`, repeated for at least a second.
fn time(mut job: impl FnMut() -> Result<()>) -> Result<f64> {
    let (start, mut runs) = (cpu_seconds()?, 0.0);
    loop {
        job()?;
        runs += 1.0;
        let spent = cpu_seconds()? - start;
        if spent >= 1.0 {
            return Ok(spent / runs);
        }
    }
}

/// User and system time of this process and its finished children. Linux counts it in hundredths.
fn cpu_seconds() -> Result<f64> {
    let status = std::fs::read_to_string("/proc/self/stat")?;
    let fields = status.rsplit(')').next().unwrap_or_default().split_whitespace();
    Ok(fields.skip(11).take(4).map(str::parse::<f64>).sum::<std::result::Result<f64, _>>()? / 100.0)
}
