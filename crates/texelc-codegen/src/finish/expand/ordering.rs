//! Fences, barriers and the program's own waits.

use super::super::counters::{Counter, Counts};
use super::super::node::{Note, immediate};
use super::Expander;
use crate::Result;
use crate::machine::{self, Effects, OperandKind};
use texelc_isa::{Feature, Generation, Inst, Modifiers, Opcode, Operand, cache};

const ONLY_LDS: u32 = 0;
const WORKGROUP: u32 = 1;
const SYSTEM: u32 = 3;

impl Expander<'_> {
    pub(super) fn request(&mut self, counts: Counts) {
        self.push(immediate(Opcode::s_nop, 0)).note = Note::Wait(counts);
    }

    /// *gds-alone*. A wait that the end of the program follows may be passed over.
    pub(super) fn alone_in_gds(&mut self, emit: impl Fn(&mut Self) -> Result<()>) -> Result<()> {
        self.request(Counts::zero(&[Counter::Lds]));
        emit(self)?;
        self.request(Counts::zero(&[Counter::Lds]));
        self.push(immediate(Opcode::s_nop, 0));
        Ok(())
    }

    /// Waits for the volatile access that was just expanded.
    pub(super) fn await_access(&mut self, inst: &machine::Inst) {
        use Counter::*;
        let result = self.function.defs(inst).first();
        let loads = result.is_some_and(|def| def.kind != OperandKind::Absent);
        let counts = Counts::zero(if loads { &[Load, Sample, Bvh] } else { &[Store] });
        self.request(if inst.effects.intersects(Effects::LDS) {
            counts.with(Lds, 0)
        } else {
            counts
        });
    }

    /// The counts are those of `s_waitcnt`'s three fields.
    pub(super) fn explicit_wait(&mut self, counts: [u32; 3]) {
        use Counter::*;
        let [vector, exports, lds] = counts.map(|count| count.min(63) as u8);
        let fields = [
            (Load, vector),
            (Sample, vector),
            (Bvh, vector),
            (Export, exports),
            (Lds, lds),
            (Scalar, lds),
        ];
        self.request(
            fields.into_iter().fold(Counts::NONE, |all, (counter, count)| all.with(counter, count)),
        );
    }

    fn cache_control(&mut self, opcode: Opcode, bits: u8) {
        self.push(Inst::new(opcode, &[], &[]).with_mods(Modifiers::NONE.with_cache(bits)));
    }

    pub(super) fn fence(&mut self, acquire: bool, release: bool, scope: u32) {
        use Counter::*;
        use Opcode::*;
        let (target, generation) = (self.target, self.target.generation());
        // Up to GFX9 a workgroup has one vector cache, which serves accesses in order.
        if scope == ONLY_LDS || scope == WORKGROUP && generation < Generation::Gfx10 {
            return self.request(Counts::zero(&[Lds]));
        }
        let gfx940_bits = if scope == SYSTEM { cache::GLC | cache::SCC } else { cache::SCC };
        let gfx12_bits = (scope as u8) << cache::SCOPE_SHIFT;
        match generation {
            _ if !release => {}
            Generation::Gfx12 if scope == SYSTEM => self.cache_control(global_wb, gfx12_bits),
            _ if target.has(Feature::Gfx940Insts) => self.cache_control(buffer_wbl2, gfx940_bits),
            _ if target.has(Feature::Gfx90aInsts) && scope == SYSTEM => {
                self.cache_control(buffer_wbl2, 0)
            }
            _ => {}
        }
        self.request(Counts::zero(&[Load, Store, Sample, Bvh, Lds]));
        match generation {
            _ if !acquire || scope <= WORKGROUP && target.has(Feature::CuMode) => {}
            Generation::Gfx12 => self.cache_control(global_inv, gfx12_bits),
            Generation::Gfx10 | Generation::Gfx11 => {
                if scope > WORKGROUP {
                    self.cache_control(buffer_gl1_inv, 0);
                }
                self.cache_control(buffer_gl0_inv, 0);
            }
            _ if target.has(Feature::Gfx940Insts) => self.cache_control(buffer_inv, gfx940_bits),
            _ => {
                if target.has(Feature::Gfx90aInsts) && scope == SYSTEM {
                    self.cache_control(buffer_invl2, 0);
                }
                self.cache_control(buffer_wbinvl1, 0);
            }
        }
    }

    pub(super) fn barrier(&mut self) {
        const WHOLE_WORKGROUP: i16 = -1;
        if !self.target.has(Feature::BackOffBarrier) {
            self.request(Counts::zero(&Counter::ALL));
        }
        if self.target.generation() < Generation::Gfx12 {
            self.push(immediate(Opcode::s_barrier, 0));
        } else {
            self.push(Inst::new(
                Opcode::s_barrier_signal,
                &[],
                &[Operand::int(WHOLE_WORKGROUP.into())],
            ));
            self.push(immediate(Opcode::s_barrier_wait, WHOLE_WORKGROUP as u16));
        }
    }
}
