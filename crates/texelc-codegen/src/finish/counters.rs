//! The hardware's counters of outstanding work, and the instructions that wait on them.

use super::node::immediate;
use texelc_isa::{Generation, Inst, Opcode, Operand, Target, Waitcnt};

/// GFX12's counters. Earlier GPUs fold several into one: see [`Counter::on`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counter {
    Load,
    Store,
    Sample,
    Bvh,
    Export,
    Lds,
    Scalar,
}

use Counter::*;

impl Counter {
    pub const ALL: [Counter; 7] = [Load, Store, Sample, Bvh, Export, Lds, Scalar];

    /// The counter that does this one's job on `generation`.
    #[inline]
    pub fn on(self, generation: Generation) -> Counter {
        match self {
            _ if generation >= Generation::Gfx12 => self,
            Store if generation < Generation::Gfx10 => Load,
            Sample | Bvh => Load,
            Scalar => Lds,
            _ => self,
        }
    }

    /// The value of the counter's field that waits for nothing.
    pub fn limit(self, generation: Generation) -> u8 {
        match self.on(generation) {
            Export | Bvh => 7,
            Scalar => 31,
            Load if generation < Generation::Gfx9 => 15,
            Lds if generation < Generation::Gfx10 => 15,
            _ => 63,
        }
    }
}

/// For each counter, how much may stay outstanding. The last byte is a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Counts([u8; 8]);

impl Default for Counts {
    fn default() -> Counts {
        Counts::NONE
    }
}

impl Counts {
    const ANY: u8 = u8::MAX;
    pub const NONE: Counts = Counts([Counts::ANY; 8]);

    /// A wait until `counters` are all zero.
    pub fn zero(counters: &[Counter]) -> Counts {
        counters.iter().fold(Counts::NONE, |counts, &counter| counts.with(counter, 0))
    }

    /// The same wait, but never equal to [`Counts::NONE`].
    #[must_use]
    pub fn marked(mut self) -> Counts {
        self.0[7] = 0;
        self
    }

    pub fn get(self, counter: Counter) -> Option<u8> {
        Some(self.0[counter as usize]).filter(|&count| count != Counts::ANY)
    }

    pub fn take(&mut self, counter: Counter) -> Option<u8> {
        let count = self.get(counter);
        self.0[counter as usize] = Counts::ANY;
        count
    }

    /// The stricter of this wait and one for `count`.
    #[must_use]
    pub fn with(mut self, counter: Counter, count: u8) -> Counts {
        self.0[counter as usize] = self.0[counter as usize].min(count);
        self
    }

    /// A wait for both, if `other` names no further counter.
    pub fn tightened(self, other: Counts) -> Option<Counts> {
        let pairs = || self.0.into_iter().zip(other.0);
        let both = Counts(std::array::from_fn(|index| self.0[index].min(other.0[index])));
        pairs().all(|(own, other)| own != Counts::ANY || other == Counts::ANY).then_some(both)
    }

    /// Calls `emit` with the instructions that wait for these counts, which must be folded.
    pub fn instructions(mut self, target: Target, mut emit: impl FnMut(Inst)) {
        let generation = target.generation();
        if generation >= Generation::Gfx12 {
            for (counter, opcode) in PAIRED_WITH_LDS {
                if let (Some(high), Some(low)) = (self.get(counter), self.get(Lds)) {
                    emit(immediate(opcode, u16::from(high) << 8 | u16::from(low)));
                    self.take(counter);
                    self.take(Lds);
                }
            }
            for (counter, opcode) in SINGLE {
                self.get(counter)
                    .into_iter()
                    .for_each(|count| emit(immediate(opcode, count.into())));
            }
            return;
        }
        let stores = self.take(Store);
        if self.marked() != Counts::NONE.marked() {
            let [vm, exp, lgkm] = [Load, Export, Lds].map(|counter| self.0[counter as usize]);
            emit(immediate(Opcode::s_waitcnt, Waitcnt { vm, exp, lgkm }.pack(target)));
        }
        if let Some(count) = stores {
            let mut wait = immediate(Opcode::s_waitcnt_vscnt, count.into());
            wait.srcs[0] = Operand::NULL;
            emit(wait);
        }
    }

    /// What `inst` waits for.
    pub fn of(inst: &Inst, target: Target) -> Counts {
        let generation = target.generation();
        let bits = inst.mods.simm16();
        let named = |&(_, opcode): &(Counter, Opcode)| opcode == inst.opcode;
        if inst.opcode == Opcode::s_waitcnt {
            let Waitcnt { vm, exp, lgkm } = Waitcnt::unpack(bits, target);
            let waited = [(Load, vm), (Export, exp), (Lds, lgkm)];
            (waited.into_iter().filter(|&(counter, count)| count < counter.limit(generation)))
                .fold(Counts::NONE, |all, (counter, count)| all.with(counter, count))
        } else if inst.opcode == Opcode::s_waitcnt_vscnt {
            Counts::NONE.with(Store, bits as u8)
        } else if let Some((counter, _)) = PAIRED_WITH_LDS.into_iter().find(named) {
            Counts::NONE.with(counter, (bits >> 8) as u8).with(Lds, bits as u8)
        } else {
            let single = SINGLE.into_iter().find(named);
            single.map_or(Counts::NONE, |(counter, _)| Counts::NONE.with(counter, bits as u8))
        }
    }
}

const PAIRED_WITH_LDS: [(Counter, Opcode); 2] =
    [(Load, Opcode::s_wait_loadcnt_dscnt), (Store, Opcode::s_wait_storecnt_dscnt)];

const SINGLE: [(Counter, Opcode); 7] = [
    (Load, Opcode::s_wait_loadcnt),
    (Store, Opcode::s_wait_storecnt),
    (Sample, Opcode::s_wait_samplecnt),
    (Bvh, Opcode::s_wait_bvhcnt),
    (Export, Opcode::s_wait_expcnt),
    (Lds, Opcode::s_wait_dscnt),
    (Scalar, Opcode::s_wait_kmcnt),
];

bitflags::bitflags! {
    /// The fields of `s_waitcnt_depctr` that are to be zero.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Depctr: u16 {
        /// Scalar ALU writes of SGPRs.
        const SA_SDST = 1;
        /// Vector ALU writes of VCC.
        const VA_VCC = 2;
        /// Source reads of vector memory and LDS.
        const VM_VSRC = 7 << 2;
        /// Vector ALU writes of SGPRs.
        const VA_SDST = 7 << 9;
        /// Vector ALU writes of VGPRs.
        const VA_VDST = 15 << 12;
    }
}

impl Depctr {
    pub fn instruction(self, target: Target) -> Inst {
        let has_hold_count = target.has(texelc_isa::Feature::Gfx10BEncoding);
        let idle = if has_hold_count { 0xff9f } else { 0xff1f };
        immediate(Opcode::s_waitcnt_depctr, idle & !self.bits())
    }
}
