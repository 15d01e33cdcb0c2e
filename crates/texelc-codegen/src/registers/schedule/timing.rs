//! Rough timings, in cycles, of one wave that runs alone.

use crate::registers::traits::Traits;
use texelc_isa::{Generation, Target};

#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    scalar_issue: u32,
    vector_issue: u32,
    /// From GFX10 on, an instruction can issue before the result of the one before is there.
    pipelined: bool,
}

impl Timing {
    /// A longer wait is one for memory.
    pub const LONGEST_ARITHMETIC: u32 = 10;

    pub fn new(target: Target) -> Timing {
        let pipelined = target.generation() >= Generation::Gfx10;
        let (scalar_issue, vector_issue) =
            if pipelined { (1, target.wave_size() / 32) } else { (4, 4) };
        Timing { scalar_issue, vector_issue, pipelined }
    }

    /// The cycles until the next instruction can issue, and until the result is there.
    #[inline]
    pub fn of(self, traits: Traits) -> (u32, u32) {
        let arithmetic = |latency| if self.pipelined { latency } else { 0 };
        if traits.contains(Traits::TRANSCENDENTAL) {
            (4 * self.vector_issue, arithmetic(Self::LONGEST_ARITHMETIC))
        } else if traits.contains(Traits::VECTOR_ALU) {
            (self.vector_issue, arithmetic(5))
        } else if traits.contains(Traits::VECTOR_MEMORY) {
            (self.vector_issue, 320)
        } else if traits.intersects(Traits::SCALAR_MEMORY | Traits::LDS) {
            (self.scalar_issue, 40)
        } else {
            (self.scalar_issue, arithmetic(2))
        }
    }

    pub fn may_stall(self, traits: Traits) -> bool {
        let (issue, latency) = self.of(traits);
        latency > issue
    }
}
