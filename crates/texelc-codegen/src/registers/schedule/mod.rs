//! Reorders the instructions of each block: first for fewer registers, then for less waiting.
//!
//! Neither pass builds a dependence graph. An instruction that changes state (memory, exec, M0)
//! keeps its place among its like, and one that reads such state stays between the same two changes.

mod hoist;
mod nodes;
mod sink;
mod timing;

use super::Pressure;
use super::liveness::Liveness;
use crate::machine::{Bank, Function};
use hoist::Goals;
use texelc_isa::{Generation, Target};

/// Registers that hoisting leaves below a limit, so that tuples have room to line up.
const SLACK: u32 = 8;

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
        let peak = liveness.peak();
        // Only blocks that come near the peak can lower it.
        let roomy = target.vgprs_for_occupancy(target.max_waves()).min(limit[Bank::Vector]);
        let crowded = roomy.max(peak[Bank::Vector] * 3 / 4);
        self.sinker.start(function);
        for block in function.blocks.keys() {
            let own = liveness.blocks[block].peak;
            let scalars = own[Bank::Scalar] > sgprs;
            if (scalars || own[Bank::Vector] > crowded) && self.sinker.run(function, block, scalars)
            {
                liveness.mark_last_uses(function, block);
            }
        }
        self.hoister.start(
            target,
            goals(target, liveness.peak()[Bank::Vector], sgprs, limit[Bank::Vector]),
        );
        for block in function.blocks.keys() {
            let before = liveness.blocks[block].peak;
            if !self.hoister.run(function, liveness, block) {
                continue;
            }
            liveness.mark_last_uses(function, block);
            // The profile may err, but no latency is worth a spill.
            let after = liveness.blocks[block].peak;
            let crowds = |bank| after[bank] > before[bank] && after[bank] + SLACK / 2 > limit[bank];
            if crowds(Bank::Scalar) || crowds(Bank::Vector) {
                self.hoister.exchange(function, block);
                liveness.mark_last_uses(function, block);
            }
        }
    }
}

/// Up to GFX9, more SGPRs than this cost waves.
fn sgpr_goal(target: Target) -> u32 {
    if target.generation() >= Generation::Gfx10 { 96 } else { 72 }
}

/// `needed` is the VGPRs that the code takes as it stands.
fn goals(target: Target, needed: u32, sgprs: u32, limit: u32) -> Goals {
    // Loads may take the occupancy step that these extra VGPRs reach. Steps are finer up to GFX9.
    let extra = if target.generation() >= Generation::Gfx10 { 12 } else { 4 };
    let step = |vgprs| {
        (target.vgprs_for_occupancy(target.occupancy(0, vgprs)) - 1)
            .min(limit.saturating_sub(SLACK))
    };
    Goals {
        sgprs: sgprs.saturating_sub(SLACK) as i16,
        for_loads: step(needed + extra) as i16,
        for_filling: (needed + needed / 16).min(step(needed)).max(needed.min(limit)) as i16,
    }
}
