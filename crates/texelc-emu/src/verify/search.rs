//! Looks for inputs that reach the blocks which seeded trials miss.
//!
//! It is coverage-guided fuzzing of the IR alone, with one thread, which is some fifty times cheaper
//! than a trial. For each branch with a side that nothing has reached, it takes inputs that come to
//! the branch and changes those on which the condition depends.

use super::start::Crowd;
use super::trial::Subject;
use crate::interpret::{self, Caution, Influences, Program, Slicer};
use crate::seeded::{Choice, Draw, Inputs, Kind, SeededWorld, Steering, Style, mix, unit};
use rustc_hash::FxHashMap;

/// Plain seeds that are probed first.
const FIRST_PROBES: u64 = 48;
/// The probes that a branch gets in one round, and the rounds without a find after which it is left.
const PROBES_PER_ROUND: u32 = 16;
const PATIENCE: u32 = 40;
/// The work of the whole search, in the interpreter's units.
const BUDGET: u64 = 150_000_000;

/// Inputs that lead one thread somewhere.
#[derive(Clone)]
pub struct Route {
    pub seed: u64,
    pub thread: u32,
    pub steering: Steering,
}

/// A route, and what became of it.
#[derive(Clone)]
pub struct Find {
    pub route: Route,
    pub reached: Vec<bool>,
    pub work: u64,
    draws: Vec<Draw>,
}

/// A branch with a side to reach.
struct Goal {
    influences: Influences,
    /// The latest inputs that come to the branch.
    parent: Find,
    rounds_left: u32,
}

struct Search<'a> {
    subject: &'a Subject<'a>,
    random: u64,
    work: u64,
    finds: Vec<Find>,
    /// For each block, the first find that reaches it.
    finders: Vec<Option<usize>>,
}

/// Routes that each reach a block which no earlier one does. They depend only on the IR and `seed`.
pub fn search(subject: &Subject, seed: u64) -> Vec<Find> {
    let program = &subject.program;
    let mut search = Search {
        subject,
        random: seed,
        work: 0,
        finds: Vec::new(),
        finders: vec![None; program.blocks.len()],
    };
    for seed in (0..FIRST_PROBES)
        .map(|index| seed.wrapping_add(8 + index))
        .filter(|&seed| !Style::walks_edges(seed))
    {
        let thread = search.thread();
        search.probe(
            Route { seed, thread, steering: Steering::default() },
            40 * program.steps.len() as u64,
        );
    }
    let (slicer, mut goals) = (Slicer::new(program), FxHashMap::<usize, Goal>::default());
    let mut is_hopeful = true;
    while std::mem::take(&mut is_hopeful) {
        for block in 0..program.blocks.len() {
            let Some(finder) = search.finders[block]
                .filter(|_| search.has_new_side(block) && search.work < BUDGET)
            else {
                continue;
            };
            let goal = goals.entry(block).or_insert_with(|| Goal {
                influences: slicer.influences(block),
                parent: search.finds[finder].clone(),
                rounds_left: PATIENCE,
            });
            if goal.rounds_left > 0 {
                search.round(block, goal);
                is_hopeful = true;
            }
        }
    }
    search.finds
}

impl Search<'_> {
    fn next(&mut self) -> u64 {
        self.random = self.random.wrapping_add(1);
        mix(mix(self.random, 1), 2)
    }

    fn below(&mut self, count: usize) -> usize {
        (self.next() % count.max(1) as u64) as usize
    }

    /// An index that is more often small than large.
    fn early(&mut self, count: usize) -> usize {
        let limit = 1 + self.below(count);
        self.below(limit)
    }

    fn thread(&mut self) -> u32 {
        let threads = self.subject.shape.threads;
        [
            0,
            0,
            threads - 1,
            self.below(threads as usize) as u32,
            self.early(threads as usize) as u32,
        ][self.below(5)]
    }

    fn has_new_side(&self, block: usize) -> bool {
        self.subject.program.successors(block).any(|next| self.finders[next].is_none())
    }

    /// Runs a route for about `extra_work` beyond one pass over the function.
    fn probe(&mut self, route: Route, extra_work: u64) -> Option<Find> {
        let program = &self.subject.program;
        let mut inputs = Inputs::new(route.seed, program.target);
        inputs.steering = Some(route.steering.clone());
        let (starts, _) = self.subject.draw(&mut inputs, Crowd::Probe(route.thread));
        let max_work = 20_000 + 20 * program.steps.len() as u64 + extra_work;
        let run = interpret::run(
            program,
            &starts,
            &mut SeededWorld::new(&mut inputs, None),
            Caution::Guess,
            None,
            max_work,
        );
        self.work += run.as_ref().map_or(max_work, |run| run.work)
            + (program.widths.len() + 4 * program.blocks.len()) as u64 / 2;
        let run = run.ok().filter(|run| run.waves.iter().all(|wave| wave.lost == 0))?;
        let find = Find { route, reached: run.reached, work: run.work, draws: inputs.draws };
        let mut is_new = false;
        for (finder, _) in self
            .finders
            .iter_mut()
            .zip(&find.reached)
            .filter(|(finder, reached)| **reached && finder.is_none())
        {
            (*finder, is_new) = (Some(self.finds.len()), true);
        }
        if is_new {
            self.finds.push(find.clone());
        }
        Some(find)
    }

    fn round(&mut self, block: usize, goal: &mut Goal) {
        let known = self.finds.len();
        // A walk that has led nowhere starts again from another way to the branch.
        if goal.rounds_left % 4 == 1 {
            let ways: Vec<usize> =
                (0..known).filter(|&index| self.finds[index].reached[block]).collect();
            let way = ways[self.below(ways.len())];
            goal.parent = self.finds[way].clone();
        }
        for _ in 0..PROBES_PER_ROUND {
            let Some(route) = self.mutate(goal) else { break };
            let found = self.probe(route, goal.parent.work);
            if let Some(find) = found.filter(|find| {
                find.reached[block] && find.work <= goal.parent.work + goal.parent.work / 8
            }) {
                goal.parent = find;
            }
            if !self.has_new_side(block) {
                break;
            }
        }
        goal.rounds_left = if self.finds.len() > known { PATIENCE } else { goal.rounds_left - 1 };
    }

    /// The goal's parent with a few changes; `None` if no input bears on the branch.
    fn mutate(&mut self, goal: &Goal) -> Option<Route> {
        let mut by_site = FxHashMap::<u32, Vec<Draw>>::default();
        goal.parent.draws.iter().for_each(|draw| by_site.entry(draw.site).or_default().push(*draw));
        let is_id = |site: &u32| *site == Program::LANE || self.subject.shape.ids.contains(site);
        let sites: Vec<u32> = goal
            .influences
            .sites
            .iter()
            .copied()
            .filter(|site| is_id(site) || by_site.contains_key(site))
            .collect();
        let mut route = goal.parent.route.clone();
        for _ in 0..1 << self.early(4) {
            let site = *sites.get(self.early(sites.len()))?;
            let Some(draws) = by_site.get(&site) else {
                route.thread = self.thread();
                continue;
            };
            let (draw, how) = (draws[self.below(draws.len())], self.below(8));
            let word = self.word(draw, &goal.influences);
            if how < 4 && draws.len() > 1 {
                route.steering.words.insert(draw.key, word);
                continue;
            }
            draws.iter().for_each(|draw| _ = route.steering.words.remove(&draw.key));
            let is_double = self.subject.program.usage(site).kind == Kind::Double;
            route.steering.sites.insert(
                site,
                if how == 7 || is_double {
                    Choice::Variety(self.next())
                } else {
                    Choice::Word(word)
                },
            );
        }
        Some(route)
    }

    /// A word in place of one that was drawn.
    fn word(&mut self, draw: Draw, influences: &Influences) -> u32 {
        let (usage, random) = (self.subject.program.usage(draw.site), self.next() as u32);
        let is_float = usage.kind == Kind::Single || usage.kind == Kind::Opaque && random % 2 == 0;
        let constants = influences
            .constants
            .iter()
            .filter(|constant| constant.1 == is_float)
            .map(|constant| constant.0);
        let constants: Vec<u32> = usage.constants.iter().copied().chain(constants).collect();
        let constant = constants.get(self.early(constants.len())).copied().unwrap_or(random % 4);
        let (how, shift) = (self.below(12), self.below(32) as u32);
        if usage.kind.is_place() && usage.kind != Kind::Descriptor {
            return draw.word ^ random & 0xf00;
        }
        if is_float {
            let (old, scale) = (f32::from_bits(draw.word), 2f32.powi(shift as i32 / 2 - 8));
            let float = match how {
                0 => 0.0,
                1 => 1.0,
                2 => f32::from_bits(constant),
                3 => f32::from_bits(constant) * 2.0 * unit(random),
                4 => -old,
                5 => old * 2.0 * unit(random),
                6 => (shift % 16) as f32,
                7 => -scale * unit(random),
                8 => unit(random),
                _ => scale * unit(random),
            };
            return float.to_bits();
        }
        match how {
            0 => 0,
            1 => 1,
            2 | 3 => constant,
            4 => constant.wrapping_add(random % 3).wrapping_sub(1),
            5 => draw.word ^ 1 << shift,
            6 => draw.word ^ (constant << (shift / 4 * 4)),
            7 => draw.word.wrapping_add(random % 5).wrapping_sub(2),
            8 => random % 8,
            9 => random >> shift,
            10 => (random >> shift).wrapping_neg(),
            _ => random,
        }
    }
}
