//! Compiles and verifies random shaders, and writes a reduced file for each kind of failure.

use anstream::{print, println};
use clap::Parser;
use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use texelc::{Gpu, parallel};
use texelc_dev::random::{Case, Compiler, Features, GPUS, Outcome, replay};

/// Compile and verify random shaders, and reduce those that fail
#[derive(Parser)]
struct Args {
    /// Check these files, as an earlier run wrote them, instead of new shaders
    files: Vec<PathBuf>,
    /// The first shader's seed
    #[arg(long, default_value_t = 0)]
    seed: u32,
    #[arg(long, default_value_t = 1000)]
    count: u32,
    /// The GPUs, which take turns
    #[arg(long, value_delimiter = ',', value_parser = Gpu::from_name, default_value = GPUS)]
    gpus: Vec<Gpu>,
    /// Features to leave out, such as irreducible,half
    #[arg(long, value_delimiter = ',', value_parser = feature)]
    without: Vec<Features>,
    /// Check the code of this llc instead of texelc's
    #[arg(long, value_name = "COMMAND")]
    llc: Option<PathBuf>,
    /// How many failures of each kind to reduce
    #[arg(long, default_value_t = 1)]
    reduce: usize,
    /// Where reduced shaders go
    #[arg(long, default_value = "target/random-shaders")]
    output: PathBuf,
    /// How many threads to use; 0 means one for each core
    #[arg(short, long, default_value_t = 0)]
    jobs: usize,
    /// Print the first shader and stop
    #[arg(long)]
    print: bool,
}

fn feature(name: &str) -> Result<Features, String> {
    let names =
        || Features::OPTIONAL.iter_names().map(|(name, _)| name.to_lowercase()).collect::<Vec<_>>();
    Features::from_name(&name.to_uppercase())
        .ok_or_else(|| format!("the features are {}", names().join(", ")))
}

fn main() -> ExitCode {
    let args = Args::parse();
    let compiler = args.llc.clone().map_or(Compiler::Texelc, Compiler::Llc);
    match if args.files.is_empty() {
        explore(&args, &compiler)
    } else {
        replay_files(&args, &compiler)
    } {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

fn replay_files(args: &Args, compiler: &Compiler) -> Result<bool, Box<dyn Error>> {
    let mut passed = true;
    for path in &args.files {
        let outcome = std::fs::read_to_string(path)
            .map_err(|error| error.to_string())
            .and_then(|text| replay(&text, compiler));
        let outcome = outcome.map_err(|error| format!("{}: {error}", path.display()))?;
        println!("{}: {outcome:?}", path.display());
        passed &= outcome == Outcome::Agrees;
    }
    Ok(passed)
}

/// Passes if no shader is refused or wrong, and at most one in a hundred is undecided.
fn explore(args: &Args, compiler: &Compiler) -> Result<bool, Box<dyn Error>> {
    let mut allowed = Features::all() - args.without.iter().copied().collect();
    // llc inlines nothing, and the emulator runs no calls.
    allowed
        .set(Features::UNOPTIMIZED, allowed.contains(Features::UNOPTIMIZED) && args.llc.is_none());
    let case = |seed: u64| Case::new(seed, &args.gpus, allowed);
    if args.print {
        print!("{}", case(args.seed.into()).text());
        return Ok(true);
    }
    let seeds: Vec<u64> = (u64::from(args.seed)..).take(args.count as usize).collect();
    let mut workers = vec![(); parallel::thread_count(args.jobs, seeds.len())];
    let outcomes = parallel::map(&mut workers, &seeds, |(), &seed| case(seed).check(compiler));
    let mut kinds: BTreeMap<String, Vec<u64>> = BTreeMap::new();
    for (&seed, outcome) in
        seeds.iter().zip(&outcomes).filter(|(_, outcome)| **outcome != Outcome::Agrees)
    {
        kinds.entry(outcome.kind()).or_default().push(seed);
    }
    for (kind, seeds) in &mut kinds {
        // The smallest shaders are the quickest to reduce.
        seeds.sort_by_cached_key(|&seed| case(seed).text().len());
        println!("{} x {kind}; seeds {:?}", seeds.len(), &seeds[..seeds.len().min(8)]);
    }
    for seeds in kinds.values() {
        let chosen = &seeds[..seeds.len().min(args.reduce)];
        for reduced in parallel::map(&mut workers, chosen, |(), &seed| case(seed).reduce(compiler))
        {
            let path = args.output.join(format!("{}-{}.ll", reduced.gpu, reduced.seed));
            std::fs::create_dir_all(&args.output)?;
            std::fs::write(&path, reduced.text())?;
            println!("  {}: {:?}", path.display(), reduced.check(compiler));
        }
    }
    let count = |is: fn(&Outcome) -> bool| outcomes.iter().filter(|outcome| is(outcome)).count();
    let (agree, undecided) = (
        count(|outcome| *outcome == Outcome::Agrees),
        count(|outcome| matches!(outcome, Outcome::Undecided(_))),
    );
    let failed = outcomes.len() - agree - undecided;
    println!(
        "{} shaders: {agree} ok, {failed} wrong or refused, {undecided} undecided",
        outcomes.len()
    );
    Ok(failed == 0 && 100 * undecided <= outcomes.len())
}
