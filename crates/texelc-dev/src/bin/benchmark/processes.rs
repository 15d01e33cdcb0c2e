//! CPU time and peak memory of whole processes, from text to object.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anstream::{print, println};
use wait4::Wait4;

use crate::{Args, Result};

const ONE_INSTRUCTION: &str = "define amdgpu_cs void @main() {\n  ret void\n}\n";
/// A single start takes too little time to measure well.
const STARTS: u32 = 20;

#[derive(Clone, Copy, Default)]
struct Cost {
    /// User and system time, of all threads.
    cpu: Duration,
    peak_bytes: u64,
}

fn measure(command: &mut Command) -> Result<Cost> {
    let child = command.stdin(Stdio::null()).spawn();
    let ended = child
        .map_err(|error| format!("cannot run {:?}: {error}", command.get_program()))?
        .wait4()?;
    if !ended.status.success() {
        return Err(format!("{command:?} failed").into());
    }
    Ok(Cost { cpu: ended.rusage.utime + ended.rusage.stime, peak_bytes: ended.rusage.maxrss })
}

struct Comparison<'a> {
    args: &'a Args,
    texelc: PathBuf,
    object: PathBuf,
}

impl Comparison<'_> {
    /// Prints both compilers' cost for `inputs`, each in a process of its own.
    fn row(&self, title: &str, inputs: &[PathBuf], runs: u32) -> Result<()> {
        let Args { gpu, triple, llc, .. } = self.args;
        let flags = [
            format!("-mtriple={triple}"),
            format!("-mcpu={gpu}"),
            "-O2".into(),
            "-filetype=obj".into(),
        ];
        let mut costs = [Cost::default(); 2];
        for input in inputs {
            let mut commands = [Command::new(&self.texelc), Command::new(llc)];
            commands[0].arg("llc");
            for (command, cost) in commands.iter_mut().zip(&mut costs) {
                command.args(&flags).arg(input).arg("-o").arg(&self.object);
                let runs = (0..runs).map(|_| measure(command)).collect::<Result<Vec<_>>>()?;
                let fastest = runs.into_iter().min_by_key(|run| run.cpu).unwrap_or_default();
                *cost = Cost {
                    cpu: cost.cpu + fastest.cpu,
                    peak_bytes: cost.peak_bytes.max(fastest.peak_bytes),
                };
            }
        }
        print!("{title:24}");
        for [ours, theirs] in [
            costs.map(|cost| cost.cpu.as_secs_f64() * 1e3),
            costs.map(|cost| cost.peak_bytes as f64 / 1e6),
        ] {
            print!("{ours:>12.2}{theirs:>12.2}{:>8.1}", theirs / ours);
        }
        println!();
        Ok(())
    }
}

/// Gives every symbol but the intrinsics a prefix, so that shaders with the same names can be linked.
fn with_prefix(source: &str, prefix: &str) -> String {
    let mut parts = source.split('@');
    let mut renamed = parts.next().unwrap_or_default().to_owned();
    let mut quoted = renamed.rsplit('\n').next().unwrap_or_default().matches('"').count() % 2 == 1;
    for part in parts {
        let is_name = !quoted && part.starts_with(|c: char| c.is_alphabetic() || c == '_');
        renamed.extend([
            "@",
            if is_name && !part.starts_with("llvm.") { prefix } else { "" },
            part,
        ]);
        quoted = part.chars().fold(quoted, |quoted, c| c != '\n' && quoted != (c == '"'));
    }
    renamed
}

/// Joins the shaders that are text, if any is.
fn link(args: &Args, shaders: &[PathBuf], folder: &Path) -> Result<Option<PathBuf>> {
    let mut parts = Vec::new();
    for (index, path) in shaders.iter().enumerate() {
        if let Ok(text) = texelc::decode_text(&fs::read(path)?) {
            parts.push(folder.join(format!("{index}.ll")));
            fs::write(&parts[parts.len() - 1], with_prefix(&text, &format!("shader{index}_")))?;
        }
    }
    if parts.is_empty() {
        return Ok(None);
    }
    let linked = folder.join("linked.ll");
    measure(Command::new(&args.llvm_link).arg("-S").args(parts).arg("-o").arg(&linked))?;
    Ok(Some(linked))
}

pub fn compare(args: &Args, shaders: &[PathBuf]) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let beside = std::env::current_exe()?.with_file_name("texelc");
    let texelc = args.texelc.clone().unwrap_or(beside);
    let comparison = Comparison { args, texelc, object: folder.path().join("out.o") };
    println!("\n{:24}{:>32}{:>32}", "", "CPU time, ms", "peak memory, MB");
    println!(
        "{:24}{1}{1}",
        "whole processes",
        format_args!("{:>12}{:>12}{:>8}", "texelc", "llc -O2", "ratio")
    );
    let tiny = folder.path().join("tiny.ll");
    fs::write(&tiny, ONE_INSTRUCTION)?;
    comparison.row("one instruction", &[tiny], STARTS * args.runs)?;
    comparison.row("one for each shader", shaders, args.runs)?;
    if let Some(linked) = link(args, shaders, folder.path())? {
        comparison.row("all in one module", &[linked], args.runs)?;
    }
    Ok(())
}

#[test]
fn only_symbols_get_the_prefix() {
    assert_eq!(
        with_prefix("@t = c\"@a@b\"\ncall @llvm.x(@t, @0)", "p_"),
        "@p_t = c\"@a@b\"\ncall @llvm.x(@p_t, @0)"
    );
}
