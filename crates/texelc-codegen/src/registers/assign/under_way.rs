//! Knows which registers a vector load has yet to write, or an export to read. Whatever touches the
//! first kind must wait, and so must whatever writes the second.

use super::Walk;
use super::file::Reservation;
use crate::machine::{Inst, OperandFlags, Temp, Traits, for_each_temp};
use crate::registers::slot::Shape;
use texelc_isa::Generation;

/// For how many instructions a load counts as under way, unless something reads its result.
const LOAD_FLIGHT: u32 = 48;
/// For how many instructions the registers of an export are avoided.
const EXPORT_SHADOW: u32 = 16;

#[derive(Default)]
pub struct UnderWay {
    /// The loads before this position have arrived.
    arrived: u32,
    /// The position after the latest load.
    started: u32,
    /// The instructions before this position have been searched for reads.
    searched: u32,
}

impl UnderWay {
    pub fn start(&mut self, position: u32) {
        self.started = position + 1;
    }
}

impl Walk<'_> {
    /// Loads arrive in order, so a read of one's result awaits those before it too.
    pub(super) fn note_arrivals(&mut self) {
        let UnderWay { mut arrived, started, searched } = self.under_way;
        arrived = arrived.max(self.now.saturating_sub(LOAD_FLIGHT));
        for position in searched.max(arrived)..=self.now {
            if arrived >= started {
                break;
            }
            let inst = &self.function.insts[position as usize];
            for_each_temp(self.function.sources(inst), |temp| {
                if let Some(load) = self.load_of(temp).filter(|&load| load < position) {
                    arrived = arrived.max(load + 1);
                }
            });
        }
        self.under_way = UnderWay { arrived, started, searched: self.now + 1 };
    }

    pub(super) fn avoid_exported(&mut self, export: &Inst) {
        // From GFX11 on, stores of whole vectors follow a position, and gaps would cost them VGPRs.
        if self.target.generation() >= Generation::Gfx11 {
            return;
        }
        for source in self.function.sources(export).iter().filter(|it| it.has(OperandFlags::LAST)) {
            let reservation = &mut self.file.reserved[usize::from(source.register.0)];
            if !reservation.is_firm(self.now) {
                *reservation = Reservation::weak(self.now, self.now + EXPORT_SHADOW);
            }
        }
    }

    /// For the results of a vector load that outlive its block: a gap without the registers that the
    /// other side of a branch still reads. That side can then start before the load has arrived.
    pub(super) fn gap_for_leaving_load(&self, shape: Shape, end: u32) -> Option<u16> {
        self.function.insts[self.now as usize].summary.has(Traits::VECTOR_MEMORY).then_some(())?;
        let is_read_later = |register: u16| {
            let holder = self.liveness.span_if_any(self.file.holder[usize::from(register)]);
            holder.is_some_and(|span| span.end > self.block.end)
        };
        self.file.after.first_gap(shape, self.file.bound_end(shape.bank), |first| {
            !self.is_reserved(first, shape, end) && !(first..first + shape.size).any(is_read_later)
        })
    }

    /// The position of the vector load that defines a temporary.
    #[inline]
    fn load_of(&self, temp: Temp) -> Option<u32> {
        let position = self.liveness.span_if_any(temp)?.start;
        let is_load = position >= self.under_way.arrived
            && self.function.insts[position as usize].summary.has(Traits::VECTOR_MEMORY);
        is_load.then_some(position)
    }

    /// As of the last [`Self::note_arrivals`]. The register is free if the result is unused.
    #[inline]
    pub(super) fn is_under_way(&self, register: u16) -> bool {
        self.load_of(self.file.holder[usize::from(register)]).is_some()
    }
}
