//! Reorders the instructions of each block: first for fewer registers, then for less waiting.
//!
//! Neither pass builds a dependence graph. An instruction that changes state (memory, exec, M0)
//! keeps its place among its like, and one that reads such state stays between the same two changes.

mod demand;
mod hoist;
mod nodes;
mod profile;
mod sink;
mod timing;

use super::Pressure;
use super::liveness::Liveness;
use crate::machine::{Bank, BlockId, Function, InstFlags, Traits};
use crate::table::Table;
use hoist::{Cycles, Goals};
use texelc_isa::{Feature, Generation, Target};

/// Registers that hoisting leaves below a limit, so that tuples have room to line up.
const SLACK: u32 = 8;
/// Waves are given up only if the time for each falls below this share.
const WORTHWHILE_PERCENT: u64 = 80;

#[derive(Default)]
pub struct Scheduler {
    demand: demand::Demand,
    sinker: sink::Sinker,
    hoister: hoist::Hoister,
    /// For each block, whether it has the order by demand, which sinking would improve little.
    is_by_demand: Table<BlockId, bool>,
    /// The blocks in which loads have waited for VGPRs.
    starved: Vec<(BlockId, Cycles)>,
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
        let unordered = liveness.peak()[Bank::Vector];
        self.reorder_by_demand(function, liveness, sgprs);
        let peak = liveness.peak();
        // That order is one long chain, so up to four of the VGPRs that it saves go to interleaving.
        let saved = unordered.saturating_sub(peak[Bank::Vector]);
        let spare = if target.generation() >= Generation::Gfx10 { (saved / 2).min(4) } else { 0 };
        // Only blocks that come near the peak can lower it.
        let roomy = target.vgprs_for_occupancy(target.max_waves()).min(limit[Bank::Vector]);
        let roomy = if target.generation() >= Generation::Gfx10 { roomy } else { roomy.min(8) };
        let crowded = roomy.max(peak[Bank::Vector] * 15 / 16);
        for block in function.blocks.keys() {
            let own = liveness.blocks[block].peak;
            let scalars = own[Bank::Scalar] > sgprs;
            let vectors = own[Bank::Vector] > crowded && !self.is_by_demand[block];
            if (scalars || vectors) && self.sinker.run(function, block, scalars) {
                liveness.mark_last_uses(function, block);
            }
        }
        let goals = goals(target, liveness.peak()[Bank::Vector], spare, sgprs, limit[Bank::Vector]);
        self.hoister.start(target, goals);
        self.starved.clear();
        let mut cycles = 0;
        for block in function.blocks.keys() {
            self.hoist(function, liveness, block, limit);
            let own = self.hoister.cycles();
            cycles += u64::from(own.all);
            self.starved.extend((own.starved > 0).then_some((block, own)));
        }
        if let Some(vgprs) =
            self.vgprs_worth_waves(function, liveness, target, goals, cycles, limit)
        {
            self.hoister.allow_for_loads(vgprs);
            for index in 0..self.starved.len() {
                self.hoist(function, liveness, self.starved[index].0, limit);
            }
        }
        if target.has(Feature::Xnack) {
            free_lone_loads(function, liveness);
        }
    }

    fn hoist(
        &mut self,
        function: &mut Function,
        liveness: &mut Liveness,
        block: BlockId,
        limit: Pressure,
    ) {
        let before = liveness.blocks[block].peak;
        if !self.hoister.propose(function, liveness, block) {
            return;
        }
        reorder(function, block, &self.hoister.order);
        liveness.mark_last_uses(function, block);
        // The profile may err, but no latency is worth a spill.
        let after = liveness.blocks[block].peak;
        let crowds = |bank| after[bank] > before[bank] && after[bank] + SLACK / 2 > limit[bank];
        if crowds(Bank::Scalar) || crowds(Bank::Vector) {
            restore(function, block);
            liveness.mark_last_uses(function, block);
        }
    }

    /// Finds a higher goal for loads, under which fewer waves get clearly more done. While waves
    /// mostly wait, a SIMD ends one every `cycles / waves`.
    fn vgprs_worth_waves(
        &mut self,
        function: &Function,
        liveness: &Liveness,
        target: Target,
        goals: Goals,
        cycles: u64,
        limit: Pressure,
    ) -> Option<i16> {
        let time = |cycles: u64, vgprs: u32| {
            cycles * 100 / u64::from(target.occupancy(0, vgprs + 1).min(useful_waves(target)))
        };
        let (needed, mut tried) = (liveness.peak()[Bank::Vector], goals.for_loads as u32);
        let waves = target.occupancy(0, tried);
        let starved: u64 = self.starved.iter().map(|(_, own)| u64::from(own.starved)).sum();
        let mut least_time = time(cycles, tried.max(needed)) * WORTHWHILE_PERCENT / 100;
        let mut best = None;
        for eighths in [7, 6, 5, 4, 2] {
            let vgprs = goal_for_waves(target, waves * eighths / 8, limit[Bank::Vector]);
            // Many tuples leave gaps, and those would cost another wave.
            let vgprs = vgprs - vgprs / 16;
            if vgprs <= tried || time(cycles - starved, tried + 1) >= least_time {
                continue;
            }
            tried = vgprs;
            self.hoister.allow_for_loads(vgprs as i16);
            let (mut new_cycles, mut peak, mut is_starved) = (cycles, needed, false);
            for &(block, old) in &self.starved {
                self.hoister.propose(function, liveness, block);
                let new = self.hoister.cycles();
                new_cycles = new_cycles + u64::from(new.all) - u64::from(old.all);
                peak = peak.max(self.hoister.peak());
                is_starved |= new.starved > 0;
            }
            if time(new_cycles, peak) < least_time {
                (best, least_time) = (Some(vgprs as i16), time(new_cycles, peak));
            }
            if !is_starved {
                break;
            }
        }
        best
    }

    /// Tries another order for the most crowded blocks, and keeps it where it saves VGPRs.
    fn reorder_by_demand(&mut self, function: &mut Function, liveness: &mut Liveness, sgprs: u32) {
        const LEAST_GAIN: u32 = 2;
        let crowded = (liveness.peak()[Bank::Vector] * 7 / 8).max(16);
        self.is_by_demand.reset(function.blocks.len(), false);
        for block in function.blocks.keys() {
            let before = liveness.blocks[block].peak;
            if before[Bank::Vector] <= crowded || !self.demand.propose(function, liveness, block) {
                continue;
            }
            reorder(function, block, &self.demand.order);
            liveness.mark_last_uses(function, block);
            let after = liveness.blocks[block].peak;
            if after[Bank::Vector] + LEAST_GAIN > before[Bank::Vector]
                || after[Bank::Scalar] > before[Bank::Scalar].max(sgprs)
            {
                restore(function, block);
                liveness.mark_last_uses(function, block);
            } else {
                self.is_by_demand[block] = true;
            }
        }
    }
}

/// A load keeps its results off its address only so that it can be replayed with its neighbours.
fn free_lone_loads(function: &mut Function, liveness: &mut Liveness) {
    for block in function.blocks.keys() {
        let positions = function.blocks[block].insts.clone();
        let insts = &mut function.insts[positions.start as usize..positions.end as usize];
        let mut changed = false;
        for index in 0..insts.len() {
            let is_memory = |at: usize| {
                insts.get(at).is_some_and(|inst| inst.summary.has(Traits::VECTOR_MEMORY))
            };
            if is_memory(index) && !is_memory(index.wrapping_sub(1)) && !is_memory(index + 1) {
                let flags = &mut insts[index].flags;
                if !flags.contains(InstFlags::WATERFALL) {
                    changed |= flags.contains(InstFlags::EARLY_CLOBBER);
                    flags.remove(InstFlags::EARLY_CLOBBER);
                }
            }
        }
        if changed {
            liveness.mark_last_uses(function, block);
        }
    }
}

/// Up to GFX9, more SGPRs than this cost waves.
fn sgpr_goal(target: Target) -> u32 {
    if target.generation() >= Generation::Gfx10 { 96 } else { 72 }
}

/// More waves than this are taken to hide no more waiting.
fn useful_waves(target: Target) -> u32 {
    target.max_waves() / if target.generation() >= Generation::Gfx10 { 2 } else { 1 }
}

fn goal_for_waves(target: Target, waves: u32, limit: u32) -> u32 {
    (target.vgprs_for_occupancy(waves) - 1).min(limit.saturating_sub(SLACK))
}

/// `needed` is the VGPRs that the code takes as it stands; filling may take `spare` more.
fn goals(target: Target, needed: u32, spare: u32, sgprs: u32, limit: u32) -> Goals {
    // Loads may take the occupancy step that these extra VGPRs reach. Steps are finer up to GFX9.
    let extra = if target.generation() >= Generation::Gfx10 { 12 } else { 4 };
    let has_all_waves = target.occupancy(0, needed) == target.max_waves();
    let step = |vgprs| goal_for_waves(target, target.occupancy(0, vgprs), limit);
    let with = |more: u32| (needed + more).min(step(needed)).max(needed.min(limit)) as i16;
    let spare = spare.max(needed / 16);
    Goals {
        sgprs: sgprs.saturating_sub(SLACK) as i16,
        for_loads: step(if has_all_waves { needed } else { needed + extra }) as i16,
        for_filling: with(spare),
        for_long_waits: with(spare.max(target.vgprs_for_occupancy(target.max_waves()) / 6)),
    }
}

/// Puts a block's instructions in another order. The function's spare buffer keeps the old one.
fn reorder(function: &mut Function, block: BlockId, order: &[u32]) {
    let positions = &function.blocks[block].insts;
    let insts = &mut function.insts[positions.start as usize..positions.end as usize];
    let old = &mut function.spare_insts;
    old.clear();
    old.extend_from_slice(insts);
    insts.iter_mut().zip(order).for_each(|(inst, &index)| *inst = old[index as usize]);
}

/// Undoes the last [`reorder`].
fn restore(function: &mut Function, block: BlockId) {
    let positions = &function.blocks[block].insts;
    function.insts[positions.start as usize..positions.end as usize]
        .copy_from_slice(&function.spare_insts);
}
