//! From machine SSA to registers.
//!
//! ```text
//! dead code -> liveness -> schedule -> assign -> check -> finalize
//!                 ^                      | too few registers
//!                 +------- spill <-------+
//! ```
//!
//! Nearly every shader takes the upper path once. One that does not fit is spilled to a little below
//! its limits, and further below them if tuples still find no room. `docs/registers.md` says where the
//! tuning constants of this folder come from.

mod assign;
mod bit_set;
mod budget;
pub(crate) mod check;
mod dead_code;
mod finalize;
mod graph;
mod liveness;
mod m0;
mod pressure;
mod schedule;
mod slot;
mod spill;
mod summarize;
#[cfg(test)]
mod tests;
mod traits;

use crate::machine::{Bank, Function};
use crate::{OptLevel, Options, PassTimer, Result};
use assign::{Assigner, Full};
use budget::Budget;
use dead_code::DeadCode;
use liveness::Liveness;
use pressure::Pressure;
use schedule::Scheduler;
use texelc_isa::Target;

/// The passes between selection and expansion, with the buffers that they reuse.
#[derive(Default)]
pub struct Allocator {
    dead_code: DeadCode,
    liveness: Liveness,
    scheduler: Scheduler,
    assigner: Assigner,
}

impl Allocator {
    /// Gives every operand a register, replaces phis by copies and completes the resources.
    /// `workgroup_size` bounds the VGPRs; it is 0 for a shader without workgroups.
    pub fn run(
        &mut self,
        function: &mut Function,
        target: Target,
        workgroup_size: u32,
        options: &Options,
        timer: &mut PassTimer,
    ) -> Result<()> {
        if options.checks() {
            check::contract(function)?;
        }
        let limits = options.register_limits;
        let mut budget = Budget::new(target, workgroup_size, limits, &function.resources);
        m0::merge_writes(function);
        summarize::run(function, target, options.general_paths);
        self.dead_code.run(function);
        timer.lap("dead code");
        let analysed = self.liveness.run(function)?;
        timer.lap("liveness");
        if analysed && options.opt_level > OptLevel::O0 {
            self.scheduler.run(function, &mut self.liveness, target, budget.limit());
            if options.checks() {
                check::contract(function)?;
            }
            timer.lap("schedule");
        }
        let mut outcome = self.assign(function, target, &mut budget, analysed);
        timer.lap("allocate");
        let mut unspilled = None;
        let mut lanes = spill::Lanes::default();
        let assigned = loop {
            match outcome {
                Ok(assigned) => break assigned,
                Err(Some(Full(bank))) => budget.retreat(bank)?,
                Err(None) => {
                    budget.retreat(Bank::Scalar)?;
                    budget.retreat(Bank::Vector)?;
                }
            }
            match &unspilled {
                Some(unspilled) => function.clone_from(unspilled),
                None => unspilled = Some(function.clone()),
            }
            lanes = spill::run(function, target, &mut budget);
            summarize::run(function, target, options.general_paths);
            self.dead_code.run(function);
            let analysed = self.liveness.run(function)?;
            timer.lap("spill");
            outcome = self.assign(function, target, &mut budget, analysed);
            timer.lap("allocate");
        };
        if options.checks() {
            check::allocation(function, target, assigned.used, assigned.first_move)?;
            timer.lap("check allocation");
        }
        finalize::run(function, target, assigned.used, lanes);
        timer.lap("allocate");
        Ok(())
    }

    /// The error names the bank that is full, if that is known.
    fn assign(
        &mut self,
        function: &mut Function,
        target: Target,
        budget: &mut Budget,
        analysed: bool,
    ) -> Result<Assigned, Option<Full>> {
        if !analysed {
            return Err(None);
        }
        if let Some(bank) = budget.exceeded_by(self.liveness.peak()) {
            return Err(Some(Full(bank)));
        }
        let first_move = function.operands.len() as u32;
        let used = self.assigner.run(function, &self.liveness, target, budget.limit())?;
        Ok(Assigned { used, first_move })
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
