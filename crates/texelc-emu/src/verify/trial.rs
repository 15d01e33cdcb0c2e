//! One trial: both sides run on the inputs of one seed.
//!
//! The IR first runs with a guess for whatever it leaves open. If the code agrees, it has done
//! something that the IR allows. If not, the IR runs again with all of that unknown, and only a
//! difference that remains is the code's fault.

use super::compare::{Comparison, Difference, Observed};
use super::convention::Convention;
use super::kernel::Kernel;
use super::ordering::{self, Demands};
use super::start::{Crowd, Shape};
use crate::interpret::{self, Caution, Program, Run, Stop, WaveStart};
use crate::seeded::{Inputs, Races, SeededWorld, Statics};
use crate::wave::{self, End, Finding, FindingKind, Launch};
use std::fmt::Write;
use std::sync::Arc;
use texelc_ir::Function;

/// Runs of the IR in search of races, each of which may reveal more.
const MAX_RACE_ROUNDS: usize = 4;
/// Machine instructions for each step of the IR. A waterfall loop runs once for each lane.
const STEP_RATIO: u64 = 200;
/// The one hazard that the IR may be to blame for.
const MISALIGNED_LDS: FindingKind = FindingKind::Hazard("lds-misaligned");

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
    /// Present for a kernel, whose convention is empty.
    pub kernel: Option<Kernel>,
    pub statics: Arc<Statics>,
    pub shape: Shape,
    /// How much LDS the code gets, if that is known.
    pub lds_limit: Option<u32>,
    pub max_work: u64,
}

/// What trials add up.
#[derive(Default)]
pub struct Log {
    pub work: u64,
    /// The most work that a run of the IR took and yet ended.
    pub longest: u64,
    /// For each block, whether a trial that agreed reached it.
    pub reached: Vec<bool>,
    /// For each block, how many such trials did.
    pub visits: Vec<u32>,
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
    /// Runs both sides, unless the IR takes more than `max_work`.
    pub fn trial(&self, mut inputs: Inputs, crowd: Crowd, max_work: u64, log: &mut Log) -> Ending {
        let (seed, (starts, numbers)) = (inputs.seed, self.draw(&mut inputs, crowd));
        let mut world = SeededWorld::new(&mut inputs, None);
        let run =
            interpret::run(&self.program, &starts, &mut world, Caution::Guess, None, max_work);
        log.work += run.as_ref().map_or(max_work, |run| run.work);
        let run = match run {
            Ok(run) => run,
            Err(stop) => return Ending::Void(describe(stop)),
        };
        log.longest = log.longest.max(run.work);
        let launch = Launch {
            waves: starts
                .iter()
                .zip(numbers)
                .map(|(start, wave)| self.launch_wave(start, wave, crowd, world.inputs))
                .collect(),
            watched_lanes: starts.iter().filter_map(|start| start.watched).collect(),
            pixel_shader: self.program.traits.is_pixel_shader,
            lds: world.inputs.lds(&world.effects, self.lds_size()),
            lds_limit: self.lds_limit,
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
            log.visits
                .iter_mut()
                .zip(&run.reached)
                .for_each(|(count, &now)| *count += u32::from(now));
            log.reached.iter_mut().zip(run.reached).for_each(|(reached, now)| *reached |= now);
        }
        ending
    }

    fn lds_size(&self) -> u32 {
        self.lds_limit.unwrap_or(self.program.target.lds_size())
    }

    /// Whether the IR's own run did the same. `None` for a finding that no IR can bring about.
    fn is_excused(&self, finding: &Finding, run: &Run) -> Option<bool> {
        match finding.kind {
            FindingKind::ScratchOverrun | FindingKind::LdsOverrun => Some(run.notes.out_of_bounds),
            MISALIGNED_LDS => Some(run.notes.undefined_lds_address),
            // A branch on the live mask leaves the helpers' values as they were, on purpose.
            FindingKind::UncomputedDerivative => {
                Some(run.notes.partial_quad || self.program.traits.reads_live_mask)
            }
            _ => None,
        }
    }

    /// What the code does against the rules, where the IR's own run gives it no excuse.
    fn suspicion(&self, run: &Run, observed: &Observed) -> Option<String> {
        let stands = |finding: &&Finding| self.is_excused(finding, run) != Some(true);
        if let Some(finding) = observed.outcome.findings.iter().find(stands) {
            return Some(finding.to_string());
        }
        let target = self.program.target;
        let demands = Demands { target, has_company: self.shape.threads > target.wave_size() };
        run.waves.iter().zip(&observed.outcome.waves).find_map(|(ours, theirs)| {
            ordering::check(demands, &self.code, &ours.journal, theirs.journal.as_ref()?).err()
        })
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
            lds_size: self.lds_size(),
            compared: 0,
        };
        comparison.all(world).map(|()| comparison.compared)
    }

    /// Runs the IR until it has found all races, and compares.
    fn cautiously(
        &self,
        caution: Caution,
        guess: &Run,
        starts: &[WaveStart],
        observed: &Observed,
        inputs: &mut Inputs,
    ) -> Result<Judgement, Stop> {
        let mut races = Races::default();
        for _ in 0..MAX_RACE_ROUNDS {
            let known = races.count();
            let mut world = SeededWorld::new(inputs, Some(&mut races));
            let run = interpret::run(
                &self.program,
                starts,
                &mut world,
                caution,
                Some(guess),
                self.max_work,
            )?;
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
        if let Some(finding) = findings.iter().find(|it| self.is_excused(it, guess).is_none()) {
            return Ending::Wrong(finding.to_string());
        }
        let end = &observed.outcome.end;
        match end {
            End::Unsupported { offset, instruction } => {
                return Ending::Doubtful(format!(
                    "at {offset:#x}, the emulator lacks `{instruction}`"
                ));
            }
            End::Fault { .. } if guess.waves.iter().any(|wave| wave.lost != 0) => {
                return Ending::Void("the IR comes to `unreachable`".into());
            }
            End::Fault { offset, reason } => {
                return Ending::Wrong(format!("at {offset:#x}, {reason}"));
            }
            End::Finished
                if self.suspicion(guess, observed).is_none()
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
            match self.cautiously(Caution::Undefined, guess, starts, observed, world.inputs) {
                Ok(judgement) => judgement,
                Err(stop) => return Ending::Void(describe(stop)),
            };
        let is_whole = run.waves.iter().all(|wave| wave.lost == 0);
        if *end == End::OutOfSteps {
            let reason = "the code runs out of steps, although the IR ends".into();
            return if is_whole { Ending::Doubtful(reason) } else { Ending::Void(reason) };
        }
        let mistake = match (compared, self.suspicion(&run, observed).filter(|_| is_whole)) {
            (Err(difference), Some(_)) if observed.outcome.findings.is_empty() => {
                difference.to_string()
            }
            (_, Some(mistake)) => mistake,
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
        match self.cautiously(Caution::Approximate, guess, starts, observed, world.inputs) {
            Ok(Judgement { compared: Err(difference), .. }) => {
                Ending::Wrong(difference.to_string())
            }
            Ok(Judgement { run, .. })
                if run.waves.iter().all(|wave| wave.lost == 0)
                    && self.suspicion(&run, observed).as_ref() == Some(&mistake) =>
            {
                Ending::Wrong(mistake)
            }
            _ => Ending::Strays(format!("{mistake}, which approximate operations may explain")),
        }
    }
}
