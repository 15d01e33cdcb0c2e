//! Which trials a function gets, and what they add up to.

use super::search::{Find, search};
use super::start::Crowd;
use super::trial::{Ending, Log, Subject};
use super::{Options, Report, Verdict, undecided};
use crate::seeded::{Inputs, Style};
use std::ops::ControlFlow::{self, Break, Continue};

/// Enough trials to draw from every style of values.
const FIRST_TRIALS: u64 = 8;
/// A function gets this many seeds, and one more for every few steps: an input that is the same in
/// all lanes changes only from trial to trial, and a long function needs many of those to agree
/// before a mistake shows.
const MIN_SEEDS: u64 = 20;
const STEPS_PER_SEED: u64 = 4;
const MAX_SEEDS: u64 = 128;
/// While fewer trials than this have come to some block, it gets up to so many times the seeds.
const ENOUGH_VISITS: u32 = 48;
const SEEDS_FOR_RARE_BLOCKS: u64 = 3;
/// The work that the walk through the edge values may take. A small function gets all of it.
const EDGE_WORK: u64 = 1_500_000;
/// The work after which no further seed is tried, once the first have run.
const SPARE_WORK: u64 = 36_000_000;
/// What a trial costs beside its steps.
const FIXED_WORK: u64 = 10_000;
/// The seed of a trial on the search's `n`th find has `n + 1` above this bit.
const FIND_SHIFT: u32 = 32;

struct Campaign<'a> {
    subject: &'a Subject<'a>,
    report: &'a mut Report,
    log: Log,
    first_void: Option<String>,
    strays: Vec<String>,
}

pub fn run(subject: &Subject, options: Options, report: &mut Report) -> Verdict {
    let log = Log {
        reached: vec![false; subject.program.blocks.len()],
        visits: vec![0; subject.program.blocks.len()],
        trace: options.trace.then(String::new),
        ..Log::default()
    };
    report.blocks = subject.program.reachable_blocks() as u32;
    let mut campaign = Campaign { subject, report, log, first_void: None, strays: Vec::new() };
    let flow = match options.trials {
        Some(count) => (0..count.into())
            .try_for_each(|index| campaign.repeat(options.seed.wrapping_add(index))),
        None => campaign.by_default(options.seed),
    };
    let Campaign { report, log, first_void, strays, .. } = campaign;
    report.trace = log.trace.unwrap_or_default();
    match flow {
        Break(verdict) => verdict,
        // Rounding errors grow large only now and then.
        Continue(()) if strays.len() > report.agreed as usize => undecided(&strays[0]),
        Continue(()) if report.agreed == 0 => undecided(format!(
            "no trial proves anything: {}",
            first_void.as_deref().unwrap_or("none has run")
        )),
        Continue(()) => Verdict::Agrees,
    }
}

impl Campaign<'_> {
    fn by_default(&mut self, first: u64) -> ControlFlow<Verdict> {
        let max_work = self.subject.max_work;
        let seeds = (0..).map(|index| first.wrapping_add(index));
        let count =
            MAX_SEEDS.min(MIN_SEEDS + self.subject.program.steps.len() as u64 / STEPS_PER_SEED);
        for (index, seed) in (0..count * SEEDS_FOR_RARE_BLOCKS).zip(seeds.clone()) {
            let is_rare =
                |&visits: &u32| (1..ENOUGH_VISITS.min(self.report.agreed / 2)).contains(&visits);
            let (has_agreed, work) = (self.report.agreed > 0, self.log.work);
            if work > max_work * if has_agreed { 6 } else { 16 }
                || has_agreed && index >= FIRST_TRIALS && work > SPARE_WORK
                || index >= count && !self.log.visits.iter().any(is_rare)
            {
                break;
            } else if index < FIRST_TRIALS || !Style::walks_edges(seed) {
                // Once the function is known to end, a run that does not is cut short.
                let is_extra = has_agreed && index >= FIRST_TRIALS;
                self.seeded(seed, if is_extra { self.short_run() } else { max_work })?;
            }
        }
        // A loop that an edge value bounds would never end.
        let (end, limit) = (self.log.work + EDGE_WORK, self.short_run());
        let edge_seeds = seeds.skip(FIRST_TRIALS as usize).filter(|&seed| Style::walks_edges(seed));
        for seed in edge_seeds.take(Style::EDGE_SEEDS as usize) {
            if self.log.work < end {
                self.seeded(seed, limit)?;
            }
        }
        if self.report.blocks_reached < self.report.blocks {
            self.steer(first % (1 << FIND_SHIFT))?;
        }
        Continue(())
    }

    /// The work in which a run like the earlier ones ends.
    fn short_run(&self) -> u64 {
        self.subject.max_work.min(4 * self.log.longest + 8 * FIXED_WORK)
    }

    /// Tries the search's finds, first those that reach most of the blocks that are left.
    fn steer(&mut self, first: u64) -> ControlFlow<Verdict> {
        let mut finds: Vec<(u64, Find)> = (1..).zip(search(self.subject, first)).collect();
        loop {
            let gain = |find: &Find| {
                find.reached
                    .iter()
                    .zip(&self.log.reached)
                    .filter(|&(&now, &before)| now && !before)
                    .count()
            };
            let best = finds.iter().enumerate().map(|(index, each)| (gain(&each.1), index)).max();
            let Some((1.., index)) = best else { return Continue(()) };
            let (number, find) = finds.swap_remove(index);
            self.steered(number << FIND_SHIFT | first, &find)?;
        }
    }

    /// The trial that a seed names.
    fn repeat(&mut self, seed: u64) -> ControlFlow<Verdict> {
        let number = (seed >> FIND_SHIFT).checked_sub(1);
        match number.and_then(|number| {
            search(self.subject, seed % (1 << FIND_SHIFT)).into_iter().nth(number as usize)
        }) {
            Some(find) => self.steered(seed, &find),
            None => self.seeded(seed, self.subject.max_work),
        }
    }

    fn seeded(&mut self, seed: u64, max_work: u64) -> ControlFlow<Verdict> {
        let inputs = Inputs::new(seed, self.subject.program.target);
        let ending = self.subject.trial(inputs, Crowd::Seeded, max_work, &mut self.log);
        self.count(seed, ending)
    }

    /// Runs a find with its thread's whole wave, and with the thread alone if that does not do.
    fn steered(&mut self, seed: u64, find: &Find) -> ControlFlow<Verdict> {
        let (subject, route) = (self.subject, &find.route);
        let reached = std::mem::replace(&mut self.log.reached, vec![false; find.reached.len()]);
        let mut ending = Ending::Void(String::new());
        let max_work = subject.max_work.min(32 * find.work + FIXED_WORK);
        for crowd in [Crowd::WaveOf(route.thread), Crowd::Alone(route.thread)] {
            let mut trial = |clears_lds| {
                let mut inputs = Inputs::new(route.seed, subject.program.target);
                (inputs.steering, inputs.clears_lds) = (Some(route.steering.clone()), clears_lds);
                subject.trial(inputs, crowd, max_work, &mut self.log)
            };
            ending = trial(false);
            // No other trial may come here, and junk hides other mistakes than zeros do.
            if subject.program.traits.uses_lds
                && matches!(ending, Ending::Agrees | Ending::AgreesWhereDefined)
                && let wrong @ Ending::Wrong(_) = trial(true)
            {
                ending = wrong;
            }
            let suffices =
                find.reached.iter().zip(&self.log.reached).all(|(&wanted, &got)| got || !wanted);
            if suffices || matches!(ending, Ending::Wrong(_) | Ending::Doubtful(_)) {
                break;
            }
        }
        self.log.reached.iter_mut().zip(reached).for_each(|(now, before)| *now |= before);
        self.count(seed, ending)
    }

    fn count(&mut self, seed: u64, ending: Ending) -> ControlFlow<Verdict> {
        let report = &mut *self.report;
        report.trials += 1;
        report.blocks_reached = self.log.reached.iter().filter(|&&reached| reached).count() as u32;
        self.log.work += FIXED_WORK;
        match ending {
            Ending::Agrees => report.agreed += 1,
            Ending::AgreesWhereDefined => {
                report.agreed += 1;
                report.discounted += 1;
            }
            Ending::Wrong(mistake) => return Break(Verdict::Wrong { seed, mistake }),
            Ending::Doubtful(reason) => return Break(undecided(format!("{reason} (seed {seed})"))),
            // At the edges of the range an approximation may be far off.
            Ending::Strays(_) if Style::walks_edges(seed) => {}
            Ending::Strays(reason) => self.strays.push(format!("{reason} (seed {seed})")),
            Ending::Void(reason) => _ = self.first_void.get_or_insert(reason),
        }
        Continue(())
    }
}
