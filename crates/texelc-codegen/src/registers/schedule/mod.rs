//! Reorders the instructions of each block: first for fewer registers, then for less waiting.
//!
//! Neither pass builds a dependence graph. An instruction that changes state (memory, exec, M0)
//! keeps its place among its like, and one that reads such state stays between the same two changes.

mod hoist;
mod sink;
mod state;
mod timing;

use super::Pressure;
use super::liveness::Liveness;
use crate::machine::{Bank, Function};
use texelc_isa::{Generation, Target};

#[derive(Default)]
pub struct Scheduler {
    sinker: sink::Sinker,
    hoister: hoist::Hoister,
}

impl Scheduler {
    /// Takes and leaves `liveness` up to date.
    pub fn run(
        &mut self,
        function: &mut Function,
        liveness: &mut Liveness,
        target: Target,
        limit: Pressure,
    ) {
        let sgprs = sgpr_goal(target).min(limit[Bank::Scalar]);
        if self.sinker.run(function, target, liveness.peak[Bank::Scalar] > sgprs) {
            liveness.mark_last_uses(function);
        }
        let vgprs = vgpr_goal(target, liveness.peak[Bank::Vector]);
        // Tuples need some room to line up, and hoisting must not cause a spill.
        let vgprs = vgprs.min(limit[Bank::Vector].saturating_sub(4));
        let goal = Pressure::new(sgprs.saturating_sub(8), vgprs, 0);
        if self.hoister.run(function, liveness, target, goal) {
            liveness.mark_last_uses(function);
        }
    }
}

/// Up to GFX9, more SGPRs than this cost waves.
fn sgpr_goal(target: Target) -> u32 {
    if target.generation() >= Generation::Gfx10 { 96 } else { 72 }
}

/// The VGPRs that hiding latency may take: some more than the code needs anyway, but no wave.
fn vgpr_goal(target: Target, needed: u32) -> u32 {
    let same_occupancy = target.vgprs_for_occupancy(target.occupancy(0, needed));
    (needed + needed / 4 + 2).min(same_occupancy.saturating_sub(1)).max(needed)
}
