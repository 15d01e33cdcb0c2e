//! Checks machine code against its IR by running both on seeded inputs.

mod compare;
mod convention;
mod start;
mod trial;

use crate::interpret::{self, Unsupported};
use crate::wave;
use convention::{Convention, Interface};
use start::Shape;
use texelc_ir::{Function, Module};
use texelc_isa::Target;
use texelc_isa::elf::{Object, OsAbi};
use trial::{Ending, Log, Subject};

/// Enough trials to draw from every style of values.
const FIRST_TRIALS: u64 = 8;
/// How many seeds are looked at in search of blocks that no trial has reached.
const MAX_SEEDS: u64 = 256;
/// The interpreter's work for one trial, in operations on one lane: this much, and some for each step.
const BASE_WORK: u64 = 6_000_000;
const WORK_PER_STEP: u64 = 2_000;

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Of the first trial; each further one takes the next.
    pub seed: u64,
    /// `None` goes on while trials reach new blocks.
    pub trials: Option<u32>,
    /// Records [`Report::trace`].
    pub trace: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Agrees,
    Wrong {
        seed: u64,
        mistake: String,
    },
    /// `offset` points at the cause in the source text.
    Undecided {
        reason: String,
        offset: Option<u32>,
    },
}

#[derive(Clone, Debug)]
pub struct Report {
    pub verdict: Verdict,
    pub trials: u32,
    /// The trials in which the code agreed with the IR.
    pub agreed: u32,
    /// Those of them in which races or undefined values had to be left out.
    pub discounted: u32,
    /// The blocks that the entry leads to.
    pub blocks: u32,
    pub blocks_reached: u32,
    /// The machine instructions of the last trial, one to a line.
    pub trace: String,
}

/// Checks the code of `function` in the ELF `object`. The function's own features are added to `target`.
pub fn verify(
    module: &Module,
    function: &Function,
    object: &[u8],
    target: Target,
    options: Options,
) -> Report {
    let blocks = function.reverse_post_order().len() as u32;
    let mut report = Report {
        verdict: Verdict::Agrees,
        trials: 0,
        agreed: 0,
        discounted: 0,
        blocks,
        blocks_reached: 0,
        trace: String::new(),
    };
    report.verdict = match prepare(module, function, object, target) {
        Ok(subject) => run_trials(&subject, options, &mut report),
        Err(verdict) => verdict,
    };
    report
}

fn undecided(reason: impl ToString) -> Verdict {
    Verdict::Undecided { reason: reason.to_string(), offset: None }
}

fn prepare<'a>(
    module: &Module,
    function: &'a Function,
    object: &[u8],
    target: Target,
) -> Result<Subject<'a>, Verdict> {
    let target = target
        .with_features(function.attribute("target-features").unwrap_or(""))
        .map_err(undecided)?;
    let program =
        interpret::lower(module, function, target).map_err(|Unsupported { offset, what }| {
            Verdict::Undecided {
                reason: format!("the interpreter cannot run {what}"),
                offset: Some(offset),
            }
        })?;
    let code = wave::Program::from_elf(object, &function.name, target).map_err(undecided)?;
    let config = code.config();
    let interface = Interface {
        implicit_pointer: Object::read(object).map_err(undecided)?.os_abi == OsAbi::Mesa3d,
        pixel_inputs: config.ps_input_addr.zip(config.ps_input_ena),
    };
    let convention = Convention::new(module, function, target, interface);
    let shape = Shape::new(module, function, &program);
    let max_work = BASE_WORK + WORK_PER_STEP * program.steps.len() as u64;
    Ok(Subject { function, program, code, convention, shape, max_work })
}

fn run_trials(subject: &Subject, options: Options, report: &mut Report) -> Verdict {
    let reached = vec![false; subject.program.blocks.len()];
    let mut log = Log { work: 0, reached, trace: options.trace.then(String::new) };
    let (mut verdict, mut first_void) = (Verdict::Agrees, None);
    // The search may cost a few dozen passes over the whole function after each success.
    let patience = BASE_WORK / 4 + 3 * WORK_PER_STEP * subject.program.steps.len() as u64;
    let (mut last_progress, mut strays) = (0, Vec::new());
    for index in 0..options.trials.map_or(MAX_SEEDS, u64::from) {
        let seed = options.seed.wrapping_add(index);
        if options.trials.is_none() {
            let budget = subject.max_work * if report.agreed == 0 { 16 } else { 6 };
            let searching = index >= FIRST_TRIALS && report.agreed > 0;
            let satisfied =
                report.blocks_reached == report.blocks || log.work > last_progress + patience;
            if log.work > budget || (searching && satisfied) {
                break;
            } else if searching && !subject.is_promising(seed, &mut log) {
                continue;
            }
        }
        report.trials += 1;
        match subject.trial(seed, &mut log) {
            Ending::Agrees => report.agreed += 1,
            Ending::AgreesWhereDefined => {
                report.agreed += 1;
                report.discounted += 1;
            }
            Ending::Wrong(mistake) => verdict = Verdict::Wrong { seed, mistake },
            Ending::Doubtful(reason) => verdict = undecided(format!("{reason} (seed {seed})")),
            Ending::Strays(reason) => strays.push(format!("{reason} (seed {seed})")),
            Ending::Void(reason) => first_void = first_void.or(Some(reason)),
        }
        report.blocks_reached = log.reached.iter().filter(|&&reached| reached).count() as u32;
        last_progress = log.work;
        if verdict != Verdict::Agrees
            || (options.trials.is_none() && report.agreed == 0 && index >= 4 * FIRST_TRIALS)
        {
            break;
        }
    }
    report.trace = log.trace.unwrap_or_default();
    // Rounding errors grow large only now and then.
    if verdict == Verdict::Agrees && strays.len() > report.agreed as usize {
        return undecided(&strays[0]);
    }
    if verdict == Verdict::Agrees && report.agreed == 0 {
        return undecided(format!(
            "no trial proves anything: {}",
            first_void.as_deref().unwrap_or("none has run")
        ));
    }
    verdict
}
