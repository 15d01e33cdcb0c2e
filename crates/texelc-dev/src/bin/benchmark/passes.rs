//! The time of each pass, inside this process and on one thread.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anstream::println;
use texelc::{Compiler, Options};

use crate::{Args, Result};

pub fn profile(args: &Args, shaders: &[PathBuf]) -> Result<()> {
    let mut options = Options::new(args.gpu);
    options.os = Some(texelc::os_of_triple(&args.triple)?);
    options.time_passes = true;
    let mut compiler = Compiler::new();
    let mut passes: Vec<(&str, Duration)> = Vec::new();
    let (mut total, mut instructions) = (Duration::ZERO, 0);
    for path in shaders {
        let source = std::fs::read(path)?;
        let mut runs = Vec::new();
        for _ in 0..args.runs {
            let start = Instant::now();
            let output = compiler.compile(&source, &options);
            runs.push((
                start.elapsed(),
                output.map_err(|errors| format!("{}:{}", path.display(), errors[0]))?,
            ));
        }
        let (time, output) = runs.into_iter().min_by_key(|run| run.0).ok_or("no run")?;
        total += time;
        instructions += output.ir_instructions;
        for (name, time) in output.pass_times {
            match passes.iter_mut().find(|pass| pass.0 == name) {
                Some(pass) => pass.1 += time,
                None => passes.push((name, time)),
            }
        }
    }
    let outside = total.saturating_sub(passes.iter().map(|pass| pass.1).sum());
    println!("\ntexelc's passes on {instructions} IR instructions, wall time");
    println!("{:24}{:>10}{:>8}{:>16}", "pass", "ms", "share", "ns/instruction");
    for (name, time) in
        passes.into_iter().chain([("outside the passes", outside), ("total", total)])
    {
        let (seconds, share) = (time.as_secs_f64(), time.div_duration_f64(total));
        let each = seconds * 1e9 / instructions.max(1) as f64;
        println!("{name:24}{:>10.2}{:>7.1}%{each:>16.0}", seconds * 1e3, share * 100.0);
    }
    Ok(())
}
