//! One trial: both sides run on the inputs of one seed.
//!
//! The IR first runs with a guess for whatever it leaves open. If the code agrees, it has done
//! something that the IR allows. If not, the IR runs again with all of that unknown, and only a
//! difference that remains is the code's fault.

use super::compare::{Comparison, Difference, Observed};
use super::convention::Convention;
use super::start::{self, Shape};
use crate::interpret::{self, Caution, Program, Run, Stop, WaveStart};
use crate::seeded::{Inputs, Races, SeededWorld};
use crate::wave::{self, End, Finding, FindingKind, Launch};
use std::fmt::Write;
use texelc_ir::Function;

/// Runs of the IR in search of races, each of which may reveal more.
const MAX_RACE_ROUNDS: usize = 4;
/// Machine instructions for each step of the IR. A waterfall loop runs once for each lane.
const STEP_RATIO: u64 = 200;

pub enum Ending {
    Agrees,
    /// It agrees wherever no race, poison or approximation has a say.
    AgreesWhereDefined,
    Wrong(String),
    /// An output is far off, but approximations could be the cause.
    Strays(String),
    /// The trial proves nothing.
    Void(String),
    /// The code may be wrong, whatever other trials find.
    Doubtful(String),
}

/// A function and its code.
pub struct Subject<'a> {
    pub function: &'a Function,
    pub program: Program,
    pub code: wave::Program,
    pub convention: Convention,
    pub shape: Shape,
    pub max_work: u64,
}

/// What trials add up.
#[derive(Default)]
pub struct Log {
    pub work: u64,
    /// For each block, whether a trial that agreed reached it.
    pub reached: Vec<bool>,
    /// The instructions of the last trial, if wanted.
    pub trace: Option<String>,
}

/// A cautious run of the IR, and how it compares.
struct Judgement {
    run: Run,
    compared: Result<u64, Difference>,
}

fn describe(stop: Stop) -> String {
    match stop {
        Stop::OutOfSteps => "the IR runs out of steps".into(),
        Stop::Undefined(reason) => reason.into(),
    }
}

impl Subject<'_> {
    /// Whether the IR reaches a new block with this seed. That is far cheaper to learn than a trial.
    pub fn is_promising(&self, seed: u64, log: &mut Log) -> bool {
        let mut inputs = Inputs::new(seed, self.program.target);
        let (starts, _) =
            start::draw(self.function, &self.program, &self.convention, &self.shape, &inputs);
        let (mut world, max_work) = (SeededWorld::new(&mut inputs, None), self.max_work / 2);
        let run = interpret::run(&self.program, &starts, &mut world, Caution::Guess, max_work);
        log.work += run.as_ref().map_or(max_work, |run| run.work)
            + 64 * (self.program.constants.len() * starts.len()) as u64;
        run.is_ok_and(|run| {
            run.reached.iter().zip(&log.reached).any(|(&now, &before)| now && !before)
        })
    }

    pub fn trial(&self, seed: u64, log: &mut Log) -> Ending {
        let mut inputs = Inputs::new(seed, self.program.target);
        let (starts, waves) =
            start::draw(self.function, &self.program, &self.convention, &self.shape, &inputs);
        let mut world = SeededWorld::new(&mut inputs, None);
        let run = interpret::run(&self.program, &starts, &mut world, Caution::Guess, self.max_work);
        log.work += run.as_ref().map_or(self.max_work, |run| run.work);
        let run = match run {
            Ok(run) => run,
            Err(stop) => return Ending::Void(describe(stop)),
        };
        let traits = self.program.traits;
        let mut lds = world.inputs.lds(if traits.uses_lds {
            self.program.target.lds_size() as usize
        } else {
            0
        });
        if traits.lds_layout_unknown {
            lds.fill(0);
        }
        let launch = Launch {
            waves,
            pixel_shader: traits.is_pixel_shader,
            lds,
            seed,
            max_steps: STEP_RATIO * run.steps + 100_000,
            trace: log.trace.is_some(),
            float_mode: self.program.mode,
            ..Default::default()
        };
        let mut machine = SeededWorld::new(world.inputs, None);
        let outcome = self.code.run(&launch, &mut machine);
        let observed = Observed { outcome, effects: machine.effects };
        if let Some(trace) = &mut log.trace {
            trace.clear();
            for step in &observed.outcome.trace {
                let text = self.code.disassemble(step.offset);
                let _ = writeln!(
                    trace,
                    "wave {} exec {:016x} {:06x}: {text}",
                    step.wave, step.exec, step.offset
                );
            }
        }
        let ending = self.judge(&run, &starts, &observed, &mut world);
        if matches!(ending, Ending::Agrees | Ending::AgreesWhereDefined) {
            log.reached.iter_mut().zip(run.reached).for_each(|(reached, now)| *reached |= now);
        }
        ending
    }

    fn compare(
        &self,
        run: &Run,
        observed: &Observed,
        world: &mut SeededWorld,
        tolerant: bool,
    ) -> Result<u64, Difference> {
        let mut comparison = Comparison {
            program: &self.program,
            convention: &self.convention,
            run,
            observed,
            tolerant,
            compared: 0,
        };
        comparison.all(world).map(|()| comparison.compared)
    }

    /// Runs the IR until it has found all races, and compares.
    fn cautiously(
        &self,
        caution: Caution,
        starts: &[WaveStart],
        observed: &Observed,
        inputs: &mut Inputs,
    ) -> Result<Judgement, Stop> {
        let mut races = Races::default();
        for _ in 0..MAX_RACE_ROUNDS {
            let known = races.count();
            let mut world = SeededWorld::new(inputs, Some(&mut races));
            let run = interpret::run(&self.program, starts, &mut world, caution, self.max_work)?;
            if world.races.as_ref().is_some_and(|races| races.count() == known) {
                let compared =
                    self.compare(&run, observed, &mut world, self.program.traits.approximates);
                return Ok(Judgement { run, compared });
            }
        }
        Err(Stop::Undefined("one race leads to another"))
    }

    fn judge(
        &self,
        guess: &Run,
        starts: &[WaveStart],
        observed: &Observed,
        world: &mut SeededWorld,
    ) -> Ending {
        let findings = &observed.outcome.findings;
        let depends_on_source = |finding: &&Finding| {
            matches!(finding.kind, FindingKind::UncomputedDerivative | FindingKind::ScratchOverrun)
        };
        if let Some(finding) = findings.iter().find(|finding| !depends_on_source(finding)) {
            return Ending::Wrong(finding.to_string());
        }
        let suspicion = |run: &Run| {
            let excused = |finding: &Finding| {
                if finding.kind == FindingKind::ScratchOverrun {
                    run.notes.out_of_bounds
                } else {
                    run.notes.partial_quad
                }
            };
            findings.iter().find(|finding| !excused(finding))
        };
        let end = &observed.outcome.end;
        match end {
            End::Unsupported { offset, instruction } => {
                return Ending::Doubtful(format!(
                    "at {offset:#x}, the emulator lacks `{instruction}`"
                ));
            }
            End::Fault { offset, reason } => {
                return Ending::Wrong(format!("at {offset:#x}, {reason}"));
            }
            End::Finished
                if suspicion(guess).is_none()
                    && self.compare(guess, observed, world, false).is_ok() =>
            {
                return Ending::Agrees;
            }
            End::Finished | End::OutOfSteps => {}
        }
        if guess.notes.two_dimensions {
            return Ending::Void("one descriptor serves for images of two dimensions".into());
        }
        let Judgement { run, compared } =
            match self.cautiously(Caution::Undefined, starts, observed, world.inputs) {
                Ok(judgement) => judgement,
                Err(stop) => return Ending::Void(describe(stop)),
            };
        let is_whole = run.waves.iter().all(|wave| wave.lost == 0);
        if *end == End::OutOfSteps {
            let reason = "the code runs out of steps, although the IR ends".into();
            return if is_whole { Ending::Doubtful(reason) } else { Ending::Void(reason) };
        }
        let mistake = match (compared, suspicion(&run).filter(|_| is_whole)) {
            (_, Some(finding)) => finding.to_string(),
            (Ok(0), None) => {
                return Ending::Void("every output depends on a race or an undefined value".into());
            }
            (Ok(_), None) => return Ending::AgreesWhereDefined,
            (Err(difference), None) if observed.effects.wrong_derivative => {
                format!("{difference}; a sample took its derivatives from wrong values")
            }
            (Err(difference), None) => difference.to_string(),
        };
        if !self.program.traits.approximates {
            return Ending::Wrong(mistake);
        }
        match self.cautiously(Caution::Approximate, starts, observed, world.inputs) {
            Ok(Judgement { compared: Err(difference), .. }) => {
                Ending::Wrong(difference.to_string())
            }
            _ => Ending::Strays(format!("{mistake}, which approximate operations may explain")),
        }
    }
}
