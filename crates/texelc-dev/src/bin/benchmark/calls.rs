//! The time of one library call for one shader, on a compiler that has seen the others.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anstream::println;
use texelc::{Compiler, Options};

use crate::{Args, Result};

pub fn time(args: &Args, shaders: &[PathBuf]) -> Result<()> {
    let mut options = Options::new(args.gpu);
    options.os = Some(texelc::os_of_triple(&args.triple)?);
    let sources = shaders.iter().map(std::fs::read).collect::<std::io::Result<Vec<_>>>()?;
    let mut times = vec![Duration::MAX; sources.len()];
    for _ in 0..args.runs {
        // A fresh compiler, so that no shader meets what an earlier run learnt from itself.
        let mut compiler = Compiler::new();
        for ((source, path), least) in sources.iter().zip(shaders).zip(&mut times) {
            let start = Instant::now();
            let output = compiler.compile(source, &options);
            *least = start.elapsed().min(*least);
            output.map_err(|errors| format!("{}:{}", path.display(), errors[0]))?;
        }
    }
    times.sort_unstable();
    let [median, high] = [50, 99].map(|percent| percentile(&times, percent).as_micros());
    println!("\none call, wall time: median {median} µs, 99th percentile {high} µs");
    Ok(())
}

/// By nearest rank.
fn percentile(sorted: &[Duration], percent: usize) -> Duration {
    let rank = (sorted.len() * percent).div_ceil(100);
    sorted.get(rank.saturating_sub(1)).copied().unwrap_or_default()
}

#[test]
fn percentiles_are_members_by_nearest_rank() {
    let times: Vec<_> = (1..=150).map(Duration::from_secs).collect();
    assert_eq!([50, 99].map(|percent| percentile(&times, percent).as_secs()), [75, 149]);
}
