//! Rough timings, in cycles, of one wave that runs alone.

use crate::machine::Traits;
use texelc_isa::{Generation, Target};

/// The traits that decide a timing are neighbours, from this bit on.
const FIRST_BIT: u32 = Traits::VECTOR_ALU.bits().trailing_zeros();
const KINDS: usize = (Traits::TRANSCENDENTAL.bits() as usize) >> (FIRST_BIT - 1);

#[derive(Clone, Copy, Debug, Default)]
pub struct Timing([(u16, u16); KINDS]);

impl Timing {
    /// A longer wait is one for memory.
    pub const LONGEST_ARITHMETIC: u32 = 10;
    /// A longer wait is one for vector memory.
    pub const LONGEST_NEAR_LOAD: u32 = 40;

    pub fn new(target: Target) -> Timing {
        // From GFX10 on, an instruction can issue before the result of the one before is there.
        let pipelined = target.generation() >= Generation::Gfx10;
        let (scalar_issue, vector_issue) =
            if pipelined { (1, target.wave_size() as u16 / 32) } else { (4, 4) };
        let arithmetic = |latency| if pipelined { latency } else { 0 };
        Timing(std::array::from_fn(|kind| {
            let traits = Traits::from_bits_retain((kind as u16) << FIRST_BIT);
            if traits.contains(Traits::TRANSCENDENTAL) {
                (4 * vector_issue, arithmetic(Self::LONGEST_ARITHMETIC as u16))
            } else if traits.contains(Traits::VECTOR_ALU) {
                (vector_issue, arithmetic(5))
            } else if traits.contains(Traits::VECTOR_MEMORY) {
                (vector_issue, 320)
            } else if traits.intersects(Traits::SCALAR_MEMORY | Traits::LDS) {
                (scalar_issue, Self::LONGEST_NEAR_LOAD as u16)
            } else {
                (scalar_issue, arithmetic(2))
            }
        }))
    }

    /// The cycles until the next instruction can issue, and until the result is there.
    #[inline]
    pub fn of(&self, traits: Traits) -> (u32, u32) {
        let (issue, latency) = self.0[usize::from(traits.bits() >> FIRST_BIT) % KINDS];
        (issue.into(), latency.into())
    }

    pub fn may_stall(&self, traits: Traits) -> bool {
        let (issue, latency) = self.of(traits);
        latency > issue
    }
}
