//! From machine SSA to registers.
//!
//! ```text
//! dead code -> liveness -> schedule -> allocate -> settle
//!     ^                                   | too few registers
//!     +------------- spill <--------------+
//! ```
//!
//! Nearly every shader takes the upper path once. One that does not fit is spilled to a little below
//! its limits, and further below them if tuples still find no room. `docs/registers.md` says where the
//! tuning constants of this folder come from.

mod assign;
mod bit_set;
mod budget;
mod by_block;
pub(crate) mod check;
mod dead_code;
mod graph;
mod liveness;
mod m0;
mod pressure;
mod schedule;
mod settle;
mod slot;
mod spill;
mod summarize;
#[cfg(test)]
mod tests;
mod traits;

use crate::machine::{Bank, Function, Stage, State};
use crate::pass::{Form, Pass};
use crate::{Error, Options, RegisterLimits, Result};
use assign::{Assigner, Full};
use budget::Budget;
use dead_code::DeadCode;
use liveness::Liveness;
use pressure::Pressure;
use schedule::Scheduler;
use std::fmt::{self, Write};
pub(crate) use summarize::unconstrained_summary;
use texelc_isa::Target;

/// The buffers of the passes between selection and expansion.
#[derive(Default)]
pub struct Allocator {
    dead_code: DeadCode,
    liveness: Liveness,
    scheduler: Scheduler,
    assigner: Assigner,
}

/// One function on its way through those passes, which are the methods.
pub(crate) struct Allocation<'a> {
    function: &'a mut Function,
    buffers: &'a mut Allocator,
    target: Target,
    general_paths: bool,
    budget: Budget,
    /// False where liveness gave up, because far too much is live.
    is_analysed: bool,
    /// Of the last attempt. The error names the bank that is full, if that is known.
    outcome: Result<Assigned, Option<Full>>,
    /// The function before its first spill, from which each further one starts.
    unspilled: Option<spill::Unspilled>,
    lanes: spill::Lanes,
}

impl<'a> Allocation<'a> {
    /// `workgroup_size` bounds the VGPRs; it is 0 for a shader without workgroups.
    pub fn new(
        function: &'a mut Function,
        buffers: &'a mut Allocator,
        target: Target,
        workgroup_size: u32,
        limits: RegisterLimits,
        options: &Options,
    ) -> Self {
        Allocation {
            budget: Budget::new(target, workgroup_size, limits, &function.resources),
            function,
            buffers,
            target,
            general_paths: options.general_paths,
            is_analysed: false,
            outcome: Err(None),
            unspilled: None,
            lanes: spill::Lanes::default(),
        }
    }

    pub fn remove_dead_code(&mut self) -> Result<()> {
        let changed = summarize::run(self.function, self.target, self.general_paths);
        if self.unspilled.is_none() && changed.contains(State::M0) {
            m0::merge_writes(self.function);
        }
        self.buffers.dead_code.run(self.function)
    }

    pub fn find_liveness(&mut self) -> Result<()> {
        self.is_analysed = self.buffers.liveness.run(self.function, &self.buffers.dead_code)?;
        Ok(())
    }

    pub fn schedule(&mut self) -> Result<()> {
        if self.is_analysed {
            let Allocator { scheduler, liveness, .. } = self.buffers;
            scheduler.run(self.function, liveness, self.target, self.budget.limit());
        }
        Ok(())
    }

    /// Tries to give every operand a register. [`Self::fits`] says how that went.
    pub fn assign(&mut self) -> Result<()> {
        let Allocator { assigner, liveness, .. } = self.buffers;
        self.outcome = if !self.is_analysed {
            Err(None)
        } else if let Some(bank) = self.budget.exceeded_by(liveness.peak()) {
            Err(Some(Full(bank)))
        } else {
            let first_move = self.function.operands.len() as u32;
            let used = assigner.run(self.function, liveness, self.target, self.budget.limit());
            used.map(|used| Assigned { used, first_move }).map_err(Some)
        };
        Ok(())
    }

    pub fn fits(&self) -> bool {
        self.outcome.is_ok()
    }

    pub fn spill(&mut self) -> Result<()> {
        if let Err(Some(Full(bank))) = self.outcome {
            self.budget.retreat(bank)?;
        } else {
            self.budget.retreat(Bank::Scalar)?;
            self.budget.retreat(Bank::Vector)?;
        }
        let outputs = &mut self.buffers.liveness.outputs;
        match &self.unspilled {
            Some(unspilled) => {
                unspilled.restore(self.function);
                outputs.find(self.function);
            }
            None => self.unspilled = Some(spill::Unspilled::of(self.function)),
        }
        self.lanes = spill::run(self.function, outputs, self.target, &mut self.budget);
        Ok(())
    }

    /// Replaces phis by the copies that allocation made for them, and completes the resources.
    pub fn settle(&mut self) -> Result<()> {
        let Ok(Assigned { used, .. }) = self.outcome else {
            return Err(Error::internal("the function has no registers yet"));
        };
        settle::run(self.function, self.target, used, std::mem::take(&mut self.lanes));
        Ok(())
    }
}

impl Form for Allocation<'_> {
    fn print(&self, after: Pass, out: &mut String) -> fmt::Result {
        let stage = match (after, &self.outcome) {
            (Pass::Allocate, Err(Some(Full(Bank::Scalar)))) => {
                return writeln!(out, "; too few SGPRs");
            }
            (Pass::Allocate, Err(Some(_))) => return writeln!(out, "; too few VGPRs"),
            (Pass::Allocate, Err(None)) => return writeln!(out, "; far too few registers"),
            (Pass::Allocate, Ok(_)) => Stage::Assigned,
            (Pass::Settle, _) => {
                let resources = &self.function.resources;
                writeln!(out, "; {} SGPRs, {} VGPRs", resources.sgprs, resources.vgprs)?;
                Stage::Registers
            }
            (Pass::Liveness | Pass::Schedule, _) if self.is_analysed => {
                let peak = self.buffers.liveness.peak();
                let vgprs = peak[Bank::Vector] + peak[Bank::WholeWave];
                writeln!(
                    out,
                    "; at most {} SGPRs and {vgprs} VGPRs are live; ! marks a last use",
                    peak[Bank::Scalar]
                )?;
                Stage::LastUses
            }
            _ => Stage::Temporaries,
        };
        write!(out, "{}", self.function.listing(stage))
    }

    fn check(&self, after: Pass) -> Result<()> {
        match (after, &self.outcome) {
            (Pass::Allocate, Ok(Assigned { used, first_move })) => {
                check::allocation(self.function, self.target, *used, *first_move)
            }
            // Spill code may stand between a write of SCC and its read, and leaves SCC alone.
            (Pass::DeadCode | Pass::Schedule, _) if self.unspilled.is_none() => {
                check::contract(self.function)
            }
            _ => Ok(()),
        }
    }
}

struct Assigned {
    used: Pressure,
    /// Operands from this position on belong to the allocator's own copies.
    first_move: u32,
}

/// Fills a reused buffer with `len` copies of `value`.
fn reset<T: Clone>(buffer: &mut Vec<T>, len: usize, value: T) {
    buffer.clear();
    buffer.resize(len, value);
}
