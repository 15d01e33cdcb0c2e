//! How many registers allocation may use, and how it retreats when they do not suffice.

use super::Pressure;
use crate::machine::{Bank, Resources};
use crate::{Error, RegisterLimits, Result};
use texelc_isa::{Feature, Generation, Target};

/// Room for the lane mask that expansion works in, above all other SGPRs.
const EXEC_SAVE: u32 = 2;
/// The first margin of a bank that spills. It leaves room to line tuples up.
const FIRST_MARGIN: u32 = 4;

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// What the hardware allows.
    most: Pressure,
    /// What the caller allows. It rises where one instruction needs more.
    wanted: Pressure,
    needs_descriptor: bool,
    has_scratch: bool,
    has_destinations: bool,
    /// How far below its limit each bank is spilled; 0 for no spilling. For whole-wave
    /// temporaries, which never spill, the registers beyond their peak.
    margin: Pressure,
    whole_wave_peak: u32,
    /// VGPRs whose lanes hold spilled SGPRs.
    pub lane_vgprs: u32,
}

impl Budget {
    pub fn new(
        target: Target,
        workgroup_size: u32,
        limits: RegisterLimits,
        resources: &Resources,
    ) -> Budget {
        // Where the declared count is capped, VCC and the replay mask must fit within it.
        let sgprs = match target.generation() {
            _ if target.has(Feature::SgprInitBug) => 94 - 2 * u32::from(target.has(Feature::Xnack)),
            Generation::Gfx6 | Generation::Gfx7 => target.addressable_sgprs() - 2,
            _ => target.addressable_sgprs(),
        };
        // All waves of a workgroup must be resident at once.
        let simds = if target.generation() >= Generation::Gfx10 && target.has(Feature::CuMode) {
            2
        } else {
            4
        };
        let vgprs = target.vgprs_for_occupancy(workgroup_size.div_ceil(target.wave_size() * simds));
        let (input_sgprs, input_vgprs) =
            (resources.input_sgprs.into(), resources.input_vgprs.into());
        Budget {
            most: Pressure::new(sgprs - EXEC_SAVE, vgprs, 0),
            wanted: Pressure::new(
                limits.sgprs.unwrap_or(sgprs).max(input_sgprs),
                limits.vgprs.unwrap_or(vgprs).max(input_vgprs),
                0,
            ),
            needs_descriptor: !target.has(Feature::ArchitectedFlatScratch),
            has_scratch: resources.scratch_bytes > 0,
            has_destinations: resources.has_destinations,
            margin: Pressure::default(),
            whole_wave_peak: 0,
            lane_vgprs: 0,
        }
    }

    pub fn spills(&self, bank: Bank) -> bool {
        self.margin[bank] > 0
    }

    fn whole_wave(&self) -> u32 {
        (self.whole_wave_peak + self.margin[Bank::WholeWave]).next_multiple_of(2)
    }

    /// VGPRs that ordinary temporaries cannot have, with one for the alignment of the others.
    fn set_aside(&self) -> u32 {
        self.whole_wave()
            + u32::from(self.whole_wave() > 0)
            + self.lane_vgprs
            + u32::from(self.has_destinations)
    }

    pub fn limit(&self) -> Pressure {
        let mut sgprs = self.most[Bank::Scalar];
        let scratch = self.has_scratch || self.spills(Bank::Scalar) || self.spills(Bank::Vector);
        if scratch && self.needs_descriptor {
            sgprs = sgprs / 4 * 4 - 4;
        }
        let vgprs = self.most[Bank::Vector].min(self.wanted[Bank::Vector]);
        let vgprs = vgprs.saturating_sub(self.set_aside());
        Pressure::new(sgprs.min(self.wanted[Bank::Scalar]), vgprs, self.whole_wave().min(256))
    }

    /// The pressure that spilling must reach.
    pub fn spill_goal(&self, bank: Bank) -> u32 {
        self.limit()[bank].saturating_sub(self.margin[bank])
    }

    /// How many VGPRs may hold spilled SGPRs.
    pub fn most_lane_vgprs(&self) -> u32 {
        (self.most[Bank::Vector].min(self.wanted[Bank::Vector]) / 8).clamp(2, 16)
    }

    /// Raises the caller's limit to what single instructions need.
    pub fn allow(&mut self, bank: Bank, needed: u32) {
        let set_aside = if bank == Bank::Vector { self.set_aside() } else { 0 };
        self.wanted[bank] = self.wanted[bank].max(needed + self.margin[bank] + set_aside);
    }

    /// The first bank in which `peak` is above the limit.
    pub fn exceeded_by(&mut self, peak: Pressure) -> Option<Bank> {
        self.whole_wave_peak = peak[Bank::WholeWave];
        let limit = self.limit();
        [Bank::Scalar, Bank::Vector].into_iter().find(|&bank| peak[bank] > limit[bank])
    }

    /// Makes more room in a bank for the next attempt.
    pub fn retreat(&mut self, bank: Bank) -> Result<()> {
        self.margin[bank] = (self.margin[bank] * 2).max(FIRST_MARGIN);
        if self.margin[bank] <= 128 {
            return Ok(());
        }
        let kind = if bank == Bank::Scalar { "scalar" } else { "vector" };
        Err(Error::limit(format!(
            "the function needs more {kind} registers at once than the GPU has"
        ))
        .with_remedy("use fewer arguments, results or whole-wave values, or a smaller workgroup"))
    }
}
