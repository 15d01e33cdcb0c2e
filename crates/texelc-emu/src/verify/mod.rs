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
const MIN_TRIALS: u32 = 8;
const MAX_TRIALS: u32 = 48;
/// Further trials stop when this many in a row have reached no new block.
const PATIENCE: u32 = 8;
/// The interpreter's steps for one trial, beyond some for each instruction.
const BASE_STEPS: u64 = 150_000;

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
    let max_steps = BASE_STEPS + 30 * program.steps.len() as u64;
    Ok(Subject { function, program, code, convention, shape, max_steps })
}

fn run_trials(subject: &Subject, options: Options, report: &mut Report) -> Verdict {
    let mut log = Log { trace: options.trace.then(String::new), ..Default::default() };
    let (mut verdict, mut first_void, mut last_progress) = (Verdict::Agrees, None, 0);
    while verdict == Verdict::Agrees
        && options.trials.map_or_else(
            || wants_more(report, last_progress, log.steps / subject.max_steps),
            |trials| report.trials < trials,
        )
    {
        let seed = options.seed.wrapping_add(report.trials.into());
        report.trials += 1;
        match subject.trial(seed, &mut log) {
            Ending::Agrees => report.agreed += 1,
            Ending::AgreesWhereDefined => {
                (report.agreed, report.discounted) = (report.agreed + 1, report.discounted + 1)
            }
            Ending::Wrong(mistake) => verdict = Verdict::Wrong { seed, mistake },
            Ending::Doubtful(reason) => verdict = undecided(format!("{reason} (seed {seed})")),
            Ending::Void(reason) => first_void = first_void.or(Some(reason)),
        }
        let reached = log.reached.iter().filter(|&&reached| reached).count() as u32;
        if std::mem::replace(&mut report.blocks_reached, reached) < reached {
            last_progress = report.trials;
        }
    }
    report.trace = log.trace.unwrap_or_default();
    match first_void {
        Some(reason) if verdict == Verdict::Agrees && report.agreed == 0 => {
            undecided(format!("no trial proves anything: {reason}"))
        }
        None if report.trials == 0 => undecided("no trial has run"),
        _ => verdict,
    }
}

/// `spent` is the work so far, in trials that use all their steps.
fn wants_more(report: &Report, last_progress: u32, spent: u64) -> bool {
    if report.agreed == 0 {
        return report.trials < MAX_TRIALS && spent < 16;
    }
    let exploring = report.blocks_reached < report.blocks
        && report.trials < MAX_TRIALS.min(last_progress + PATIENCE);
    (report.trials < MIN_TRIALS && spent < 6) || (exploring && spent < 3)
}
