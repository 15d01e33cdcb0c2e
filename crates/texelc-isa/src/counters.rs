//! The fields of `s_waitcnt`, `s_waitcnt_depctr` and `s_delay_alu`.

use crate::{Generation, Target};

/// The operand of `s_waitcnt`: how many operations of each kind may still be outstanding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Waitcnt {
    /// Vector memory.
    pub vm: u8,
    /// Exports and GDS.
    pub exp: u8,
    /// LDS, GDS, scalar memory and messages.
    pub lgkm: u8,
}

impl Waitcnt {
    /// The largest counts, which wait for nothing.
    pub fn max(target: Target) -> Self {
        let generation = target.generation();
        Self {
            vm: if generation >= Generation::Gfx9 { 63 } else { 15 },
            exp: 7,
            lgkm: if generation >= Generation::Gfx10 { 63 } else { 15 },
        }
    }

    /// The immediate. A count above the largest waits for nothing.
    pub fn pack(self, target: Target) -> u16 {
        let max = Self::max(target);
        let [vm, exp, lgkm] =
            [self.vm.min(max.vm), self.exp.min(max.exp), self.lgkm.min(max.lgkm)].map(u16::from);
        if target.generation() >= Generation::Gfx11 {
            vm << 10 | lgkm << 4 | exp
        } else {
            vm >> 4 << 14 | lgkm << 8 | exp << 4 | vm & 15
        }
    }

    /// The counts in an immediate.
    pub fn unpack(simm16: u16, target: Target) -> Self {
        let max = Self::max(target);
        let [vm, exp, lgkm] = if target.generation() >= Generation::Gfx11 {
            [simm16 >> 10, simm16, simm16 >> 4]
        } else {
            [simm16 >> 14 << 4 | simm16 & 15, simm16 >> 4, simm16 >> 8]
        };
        Self { vm: vm as u8 & max.vm, exp: exp as u8 & max.exp, lgkm: lgkm as u8 & max.lgkm }
    }
}

/// A counter in the operand of `s_waitcnt_depctr`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)] // Each is named as in assembly.
pub enum Depctr {
    HoldCnt,
    SaSdst,
    VaVdst,
    VaSdst,
    VaSsrc,
    VaVcc,
    VmVsrc,
}

impl Depctr {
    /// The immediate that waits for nothing.
    pub const NO_WAIT: u16 = 0xff9f;

    const fn shift_and_max(self) -> (u16, u16) {
        match self {
            Self::HoldCnt => (7, 1),
            Self::SaSdst => (0, 1),
            Self::VaVdst => (12, 15),
            Self::VaSdst => (9, 7),
            Self::VaSsrc => (8, 1),
            Self::VaVcc => (1, 1),
            Self::VmVsrc => (2, 7),
        }
    }

    /// The count that waits for nothing.
    pub const fn max(self) -> u16 {
        self.shift_and_max().1
    }

    /// This counter in an immediate.
    pub const fn get(self, simm16: u16) -> u16 {
        let (shift, max) = self.shift_and_max();
        simm16 >> shift & max
    }

    /// An immediate with this counter replaced.
    pub const fn set(self, simm16: u16, count: u16) -> u16 {
        let (shift, max) = self.shift_and_max();
        simm16 & !(max << shift) | (count & max) << shift
    }
}

/// The operand of `s_delay_alu`. A dependency is none (0), the vector instruction 1 to 4 back
/// (1 to 4), the transcendental 1 to 3 back (5 to 7), an accumulator cycle (8), or 1 to 3 scalar
/// cycles (9 to 11).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Delay {
    /// What the next instruction depends on.
    pub first: u8,
    /// How many instructions later `second` applies, 0 to 5.
    pub skip: u8,
    /// What that instruction depends on.
    pub second: u8,
}

impl Delay {
    /// The immediate.
    pub const fn pack(self) -> u16 {
        (self.first as u16 & 15) | (self.skip as u16 & 7) << 4 | (self.second as u16 & 15) << 7
    }

    /// The fields of an immediate.
    pub const fn unpack(simm16: u16) -> Self {
        Self {
            first: simm16 as u8 & 15,
            skip: (simm16 >> 4) as u8 & 7,
            second: (simm16 >> 7) as u8 & 15,
        }
    }
}
