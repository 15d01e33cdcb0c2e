//! Measures the check of `texelc analyze` on llc's code, whole and with one wait taken out.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anstream::println;
use clap::Parser;
use texelc::analysis::{Function, Options, analyze};
use texelc::{Gpu, Verdict, VerifyOptions};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Analyze llc's code for a folder of shaders, and mutants of it that lose one wait or s_nop
///
/// A wait counts as needed if `verify` accepts the code with it, and refuses the code without it.
#[derive(Parser)]
struct Args {
    /// Holds .ll files of one shader each
    folder: PathBuf,
    #[arg(long, value_parser = Gpu::from_name)]
    gpu: Gpu,
    /// Mutants of each shader
    #[arg(long, default_value_t = 4)]
    each: usize,
    /// Judge by `verify` the mutants of every N-th shader only
    #[arg(long, value_name = "N", default_value = "1")]
    judge: std::num::NonZeroUsize,
    /// The least share of the needed waits whose loss must be found
    #[arg(long, default_value_t = 0.95)]
    share: f64,
    /// Rules that llc is known to break
    #[arg(long, value_delimiter = ',')]
    allow: Vec<String>,
    /// Keeps llc's assembly as NAME.s, and uses what is there
    #[arg(long)]
    listings: Option<PathBuf>,
    /// List the mutants that are not found
    #[arg(long)]
    verbose: bool,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[arg(long, default_value = "llc-22")]
    llc: PathBuf,
}

/// How many mutants are found, of how many.
#[derive(Default)]
struct Tally([u32; 2]);

impl Tally {
    fn add(&mut self, is_found: bool) {
        self.0 = [self.0[0] + u32::from(is_found), self.0[1] + 1];
    }
}

impl Args {
    /// llc's assembly for the extension `s`, and its object for `o`.
    fn code(&self, shader: &Path, folder: &Path, extension: &str) -> Result<Vec<u8>> {
        let path = folder.join(shader.file_name().unwrap_or_default()).with_extension(extension);
        let mut llc = Command::new(&self.llc);
        llc.arg(format!("-mcpu={}", self.gpu)).arg(shader).arg("-o").arg(&path);
        llc.args((extension == "o").then_some("-filetype=obj"));
        if !path.exists() && !llc.status()?.success() {
            return Err(format!("llc fails on {}", shader.display()).into());
        }
        Ok(std::fs::read(path)?)
    }

    fn analyze(&self, code: impl AsRef<[u8]>) -> Result<Function> {
        let analysis = analyze("", code.as_ref(), &Options::new(self.gpu));
        Ok(analysis.map_err(|mut errors| errors.remove(0))?.functions.remove(0))
    }

    /// Whether `verify` accepts the code, if it decides.
    fn verifies(&self, source: &[u8], text: &str, like: &Function) -> Option<bool> {
        let object = texelc::assemble(text, like.target).ok()?.to_elf();
        match texelc::verify(source, Some(&object), &VerifyOptions::new(self.gpu)).ok()?[0].verdict
        {
            Verdict::Agrees => Some(true),
            Verdict::Wrong { .. } => Some(false),
            _ => None,
        }
    }
}

fn main() -> Result<ExitCode> {
    let (args, scratch) = (Args::parse(), tempfile::tempdir()?);
    let folder = args.listings.as_deref().unwrap_or(scratch.path());
    std::fs::create_dir_all(folder)?;
    let (mut random, mut holds) = (fastrand::Rng::with_seed(args.seed), true);
    let (mut all, mut needed, mut rules) =
        (BTreeMap::<_, Tally>::new(), Tally::default(), BTreeMap::new());
    let (shaders, mut ratios) = (texelc_dev::shaders(&args.folder)?, 0.0);
    for (nth, path) in shaders.iter().enumerate() {
        let (source, name) = (std::fs::read(path)?, path.display());
        let text = String::from_utf8(args.code(path, folder, "s")?)?;
        // llc's text for some d16 gathers does not assemble, so they get no mutants.
        let (whole, each) = match args.analyze(&text) {
            Ok(whole) => (whole, args.each),
            Err(_) => (args.analyze(args.code(path, folder, "o")?)?, 0),
        };
        let declared = text.lines().find_map(|line| line.strip_prefix("; NumVgprs: "));
        let (declared, live): (u32, _) =
            (declared.ok_or("llc gives no count")?.parse()?, whole.most_live_vgprs());
        ratios += f64::from(live.max(1)) / f64::from(declared.max(1));
        if live > declared || !whole.is_checked_whole {
            println!(
                "{name}: {live} of {declared} VGPRs are live; checked whole: {}",
                whole.is_checked_whole
            );
            holds = false;
        }
        for finding in &whole.findings {
            *rules.entry(finding.rule).or_insert(0) += 1;
            if !args.allow.iter().any(|rule| rule == finding.rule) {
                let at = &whole.instructions[finding.instruction];
                println!(
                    "{name}: {} at {:#x}, `{}`: {}",
                    finding.rule, at.offset, at.text, finding.message
                );
                holds = false;
            }
        }
        let lines: Vec<&str> = text.lines().collect();
        let is_wait =
            |at: &usize| ["\ts_wait", "\ts_nop"].iter().any(|start| lines[*at].starts_with(start));
        let is_judged = nth % args.judge == 0
            && each > 0
            && args.verifies(&source, &text, &whole) == Some(true);
        for at in random.choose_multiple((0..lines.len()).filter(is_wait), each) {
            let mutant = [&lines[..at], &lines[at + 1..]].concat().join("\n");
            let is_found = args.analyze(&mutant)?.findings.len() > whole.findings.len();
            all.entry(lines[at].split_whitespace().next().unwrap_or_default().to_owned())
                .or_default()
                .add(is_found);
            if is_judged && args.verifies(&source, &mutant, &whole) == Some(false) {
                needed.add(is_found);
            }
            if args.verbose && !is_found {
                println!(
                    "{name}: line {} is not missed:{}",
                    at + 1,
                    lines[at..].iter().take(3).copied().collect::<String>()
                );
            }
        }
    }
    let (gpu, count, Tally([found, of])) = (args.gpu, shaders.len(), needed);
    println!(
        "{gpu}: {count} shaders; findings {rules:?}; on average {:.0}% of llc's VGPRs are live at the peak",
        100.0 * ratios / count as f64
    );
    all.iter().for_each(|(kind, Tally([found, of]))| {
        println!("  without one {kind}: {found} of {of} found")
    });
    println!("  without a needed one: {found} of {of} found");
    Ok(ExitCode::from(u8::from(!holds || f64::from(found) < args.share * f64::from(of))))
}
