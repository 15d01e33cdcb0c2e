//! Runs a grid, with the result of running its workgroups one after the other.
//!
//! The workgroups of a batch run side by side on memory as it was before the batch. Their stores
//! are then committed in order, and one that may have read what an earlier one stored runs again.

use super::bus::{Bus, Hull, Traffic};
use super::memory::Memory;
use super::{Result, Settings, error};
use crate::hsa::{Dispatch, Kernel};
use crate::wave::{End, Launch, Outcome};
use rustc_hash::FxHashMap;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

pub const ABOUT_FINDINGS: &str =
    "hardware may silently give wrong results; turn `findings` off to run the kernel anyway";
/// The wave instructions that each thread gets in one batch. Fewer do not pay for starting it.
const BATCH_INSTRUCTIONS: u64 = 100_000;
/// What starting a wave costs, in instructions.
const WAVE_COST: u64 = 50;

pub struct Grid<'a> {
    pub kernel: &'a Kernel,
    pub dispatch: Dispatch,
    pub user_sgprs: Vec<u32>,
    pub settings: Settings,
}

/// One run of a workgroup.
struct Attempt {
    instructions: Result<u64>,
    traffic: Traffic,
}

impl Grid<'_> {
    /// Returns how many wave instructions ran.
    pub fn run(
        &self,
        memory: &mut Memory,
        is_interrupted: &mut dyn FnMut() -> bool,
    ) -> Result<u64> {
        let count: u64 = self.dispatch.groups.into_iter().map(u64::from).product();
        let mut threads = match self.settings.threads {
            // A workgroup that waits for an earlier one would spin on stale memory.
            _ if count < 3 || self.kernel.program.may_communicate() => 1,
            0 => thread::available_parallelism().map_or(1, usize::from),
            threads => threads,
        };
        let (mut next, mut total, mut share) = (0, 0, 0);
        while next < count {
            if is_interrupted() {
                return Err(error("the launch was interrupted", ""));
            }
            // The first workgroup runs alone, and shows how long one takes.
            let batch = next..count.min(next + (share * threads as u64).max(1));
            let is_shared = threads > 1 && batch.end - batch.start > (share / 4).max(1);
            let early =
                if is_shared { self.side_by_side(memory, &batch, threads) } else { Vec::new() };
            let (mut early, mut repeated) = (early.into_iter(), 0);
            let mut written = FxHashMap::<u64, Hull>::default();
            for index in batch.clone() {
                let is_fresh = |attempt: &Attempt| {
                    attempt.traffic.footprints.iter().all(|it| {
                        written.get(&it.allocation).is_none_or(|hull| !hull.meets(it.read))
                    })
                };
                let attempt = early.next().and_then(OnceLock::into_inner).filter(is_fresh);
                repeated += u64::from(attempt.is_none());
                let attempt = attempt.unwrap_or_else(|| self.attempt(memory, index));
                total += attempt.instructions?;
                attempt.traffic.commit(memory);
                for footprint in &attempt.traffic.footprints {
                    written.entry(footprint.allocation).or_default().add(footprint.written);
                }
            }
            if is_shared && 2 * repeated >= batch.end - batch.start {
                threads = 1;
            }
            next = batch.end;
            share = BATCH_INSTRUCTIONS.div_ceil(total / next + WAVE_COST * u64::from(self.waves()));
        }
        Ok(total)
    }

    fn waves(&self) -> u32 {
        self.dispatch.threads().div_ceil(self.kernel.descriptor.target.wave_size())
    }

    /// No workgroup starts after one has failed.
    fn side_by_side(
        &self,
        memory: &Memory,
        batch: &Range<u64>,
        threads: usize,
    ) -> Vec<OnceLock<Attempt>> {
        let attempts: Vec<OnceLock<Attempt>> = batch.clone().map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            loop {
                let index = next.fetch_add(1, Relaxed);
                let Some(slot) = attempts.get(index) else { return };
                let attempt = slot.get_or_init(|| self.attempt(memory, batch.start + index as u64));
                if attempt.instructions.is_err() {
                    next.fetch_max(attempts.len(), Relaxed);
                }
            }
        };
        thread::scope(|scope| {
            for _ in 1..threads.min(attempts.len()) {
                // A thread that cannot be started leaves its share to the others.
                _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        attempts
    }

    fn attempt(&self, memory: &Memory, index: u64) -> Attempt {
        let (dispatch, descriptor) = (&self.dispatch, &self.kernel.descriptor);
        let [width, height, _] = dispatch.groups.map(u64::from);
        let group =
            [index % width, index / width % height, index / width / height].map(|id| id as u32);
        let wave = |wave| dispatch.wave(descriptor, &self.user_sgprs, group, wave);
        let launch = Launch {
            waves: (0..self.waves()).map(wave).collect(),
            unchecked: !self.settings.findings,
            is_strict: true,
            lds_limit: Some(descriptor.lds_bytes + dispatch.dynamic_lds),
            seed: index,
            max_steps: self.settings.max_instructions,
            ..Launch::default()
        };
        let mut bus = Bus::new(memory, descriptor.target);
        let outcome = self.kernel.program.run(&launch, &mut bus);
        let instructions = self.judge(outcome).map_err(|mut error| {
            error.cause = format!("workgroup {group:?} {}", error.cause);
            error
        });
        Attempt { instructions, traffic: bus.into_traffic() }
    }

    fn judge(&self, Outcome { end, findings, steps, .. }: Outcome) -> Result<u64> {
        if let Some(finding) = findings.first() {
            return Err(error(format!("breaks a rule {finding}"), ABOUT_FINDINGS));
        }
        Err(match end {
            End::Finished => return Ok(steps),
            End::OutOfSteps => error(
                format!("has not ended after {steps} instructions"),
                "if its loop is not endless, raise `max_instructions`",
            ),
            End::Unsupported { offset, instruction } => {
                error(format!("stops at {offset:#x}: the emulator lacks `{instruction}`"), "")
            }
            End::Fault { offset, reason } => {
                let instruction = self.kernel.program.disassemble(offset);
                error(format!("faults at {offset:#x}, `{instruction}`: {reason}"), "")
            }
        })
    }
}
