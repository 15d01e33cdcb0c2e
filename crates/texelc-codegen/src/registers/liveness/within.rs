//! What is live within a block.

use super::{Liveness, Span};
use crate::machine::{Function, OperandFlags, OperandKind, Pseudo};
use crate::registers::pressure::Packed;
use crate::registers::slot::clobbers_early;

impl Liveness {
    /// Sets [`OperandFlags::LAST`], the spans and the pressures. It is called again for a block whose
    /// instructions were reordered.
    pub fn mark_last_uses(&mut self, function: &mut Function, block: usize) {
        let positions = function.blocks[block].insts.clone();
        let sets = &self.blocks[block];
        let live_out = sets.live_out.lookup();
        let (lives, operands) = (&mut self.lives[..], &mut function.operands[..]);
        let mut pressure = Packed::from(sets.at_exit);
        let mut peak = pressure.peak();
        // Counts up while the walk goes backwards, and goes on counting in the next block.
        let (entered, origin) = (self.tick, self.tick + positions.end);
        let range = positions.start as usize..positions.end as usize;
        let insts = function.insts[range.clone()].iter().zip(&mut self.before[range]);
        let mut position = positions.end;
        for (inst, before) in insts.rev() {
            position -= 1;
            let operands = &mut operands[inst.first as usize..inst.source_range().end];
            let (defs, sources) = operands.split_at_mut(inst.def_count as usize);
            let (tick, after, mut unused) = (origin - position, pressure, Packed::ZERO);
            for def in defs.iter_mut().filter(|def| def.kind == OperandKind::Temp) {
                let life = &mut lives[def.value as usize];
                life.span.start = position;
                if life.seen > entered || live_out.has(life.bit) {
                    def.flags.remove(OperandFlags::LAST);
                    pressure = pressure - life.weight;
                } else {
                    def.flags.insert(OperandFlags::LAST);
                    life.span = Span { start: position, end: position };
                    unused = unused + life.weight;
                }
            }
            if unused != Packed::ZERO && !inst.is(Pseudo::Arguments) {
                peak.raise(after + unused);
            }
            if !inst.is(Pseudo::Phi) {
                let without_results = pressure;
                for source in sources.iter_mut().filter(|source| source.kind == OperandKind::Temp) {
                    let life = &mut lives[source.value as usize];
                    let mut is_last = life.seen == tick;
                    if life.seen <= entered && !live_out.has(life.bit) {
                        (life.seen, is_last) = (tick, true);
                        pressure = pressure + life.weight;
                        if life.span.end < positions.end {
                            life.span.end = position;
                        }
                    }
                    source.flags.set(OperandFlags::LAST, is_last);
                }
                if clobbers_early(inst)
                    && !sources.iter().any(|source| source.has(OperandFlags::TIED))
                {
                    peak.raise(pressure + (after - without_results) + unused);
                }
            }
            peak.raise(pressure);
            *before = pressure;
        }
        self.tick = origin - positions.start;
        self.blocks[block].peak = peak.into();
    }
}
