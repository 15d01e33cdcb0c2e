//! What is live within a block.

use super::{Liveness, Span};
use crate::machine::{Bank, Function, OperandFlags, OperandKind, Pseudo, TempInfo};
use crate::registers::Pressure;
use crate::registers::pressure::BANKS;
use crate::registers::slot::clobbers_early;

/// A [`Pressure`] in one integer, which the walk can keep in a register.
type Packed = u64;
const FIELD: u32 = 24;

#[inline]
fn weight(info: TempInfo) -> Packed {
    Packed::from(info.size) << (info.bank as u32 * FIELD)
}

#[inline]
fn field(pressure: Packed, bank: Bank) -> u32 {
    (pressure >> (bank as u32 * FIELD)) as u32 & ((1 << FIELD) - 1)
}

impl Liveness {
    /// Sets [`OperandFlags::LAST`], the spans and the pressures. It is called again for a block whose
    /// instructions were reordered.
    pub fn mark_last_uses(&mut self, function: &mut Function, block: usize) {
        let positions = function.blocks[block].insts.clone();
        let sets = &self.blocks[block];
        let (lives, spans) = (&mut self.lives[..], &mut self.spans[..]);
        let mut pressure = BANKS
            .iter()
            .map(|&bank| Packed::from(sets.at_exit[bank]) << (bank as u32 * FIELD))
            .sum();
        let mut peak = BANKS.map(|bank| sets.at_exit[bank]);
        let mut raise =
            |pressure| peak = BANKS.map(|bank| peak[bank as usize].max(field(pressure, bank)));
        let (entered, mut tick) = (self.tick, self.tick);
        let range = positions.start as usize..positions.end as usize;
        let insts = function.insts[range.clone()].iter().zip(&mut self.before[range]);
        for ((inst, before), position) in insts.zip(positions.clone()).rev() {
            tick += 1;
            let operands = &mut function.operands[inst.first as usize..inst.source_range().end];
            let (defs, sources) = operands.split_at_mut(inst.def_count as usize);
            let (after, mut unused, mut defined) = (pressure, 0, 0);
            for def in defs.iter_mut().filter(|def| def.kind == OperandKind::Temp) {
                let (life, span) = (&lives[def.value as usize], &mut spans[def.value as usize]);
                let used = life.seen > entered || sets.live_out.has(life.bit);
                def.flags.set(OperandFlags::LAST, !used);
                defined += weight(life.info);
                if used {
                    span.start = position;
                } else {
                    *span = Span { start: position, end: position };
                    unused += weight(life.info);
                }
            }
            pressure -= defined - unused;
            if unused != 0 && !inst.is(Pseudo::Arguments) {
                raise(after + unused);
            }
            let sources = if inst.is(Pseudo::Phi) { &mut [] } else { sources };
            for source in sources.iter_mut().filter(|source| source.kind == OperandKind::Temp) {
                let life = &mut lives[source.value as usize];
                if life.seen <= entered && !sets.live_out.has(life.bit) {
                    life.seen = tick;
                    pressure += weight(life.info);
                    let span = &mut spans[source.value as usize];
                    if span.end < positions.end {
                        span.end = position;
                    }
                }
                source.flags.set(OperandFlags::LAST, life.seen == tick);
            }
            if clobbers_early(inst) && !sources.iter().any(|source| source.has(OperandFlags::TIED))
            {
                raise(pressure + defined);
            }
            raise(pressure);
            *before = [Bank::Scalar, Bank::Vector]
                .map(|bank| field(pressure, bank).min(i16::MAX as u32 / 2) as i16);
        }
        self.tick = tick;
        self.blocks[block].peak = Pressure::new(peak[0], peak[1], peak[2]);
    }
}
