//! What is live within a block.

use super::{Life, Liveness, Span};
use crate::machine::{
    Bank, BlockId, Function, Inst, Operand, OperandFlags, OperandKind, Pseudo, Traits,
};
use crate::registers::bit_set::Lookup;
use crate::registers::pressure::{Packed, Peak};
use crate::registers::slot::clobbers_early;
use std::hint::select_unpredictable;

/// What stays the same during the backward walk through a block.
struct Walk<'a> {
    lives: &'a mut [Life],
    live_out: Lookup,
    end: u32,
    /// The clock when the walk began. It ticks at each instruction, and runs on in the next block.
    entered: u32,
}

impl Liveness {
    /// Sets [`OperandFlags::LAST`], the spans and the pressures. It is called again for a block whose
    /// instructions were reordered.
    pub fn mark_last_uses(&mut self, function: &mut Function, block: BlockId) {
        let (positions, sets) = (function.blocks[block].insts.clone(), &mut self.blocks[block]);
        sets.peak = sets.at_exit;
        if positions.is_empty() {
            return;
        }
        let (live_out, end) = (sets.live_out.lookup(), positions.end);
        let mut walk = Walk { lives: &mut self.lives, live_out, end, entered: self.tick };
        self.tick += positions.len() as u32;
        let mut pressure = Packed::from(sets.at_exit);
        let (mut peak, mut position) = (pressure.peak(), end);
        let range = positions.start as usize..end as usize;
        let (operands, before) = (&mut function.operands[..], &mut self.before[range.clone()]);
        for (inst, before) in function.insts[range].iter().zip(before).rev() {
            position -= 1;
            let operands = &mut operands[inst.first as usize..];
            pressure = if inst.summary.has(Traits::UNCONSTRAINED)
                && walk.define(&mut operands[0], position)
            {
                let sources = &mut operands[1..][..inst.source_count as usize];
                walk.read(sources, position, pressure - Packed::new(Bank::Vector, 1))
            } else {
                // The other banks have only risen since the last instruction that came this way.
                peak.raise(pressure);
                walk.any_instruction(inst, operands, position, pressure, &mut peak)
            };
            peak.raise_vectors(pressure);
            *before = pressure;
        }
        peak.raise(pressure);
        sets.peak = peak.into();
    }
}

impl Walk<'_> {
    /// Returns whether the result is used.
    #[inline(always)]
    fn define(&mut self, def: &mut Operand, position: u32) -> bool {
        let life = &mut self.lives[def.value as usize];
        life.span.start = position;
        def.flags.remove(OperandFlags::LAST);
        life.seen > self.entered || self.live_out.has(life.bit)
    }

    #[inline(always)]
    fn read(&mut self, sources: &mut [Operand], position: u32, mut pressure: Packed) -> Packed {
        let tick = self.entered + (self.end - position);
        for source in sources {
            if source.kind != OperandKind::Temp {
                continue;
            }
            // Whether a use is the last is hard to predict, so there is no branch on it.
            let life = &mut self.lives[source.value as usize];
            let is_new = (life.seen <= self.entered) & !self.live_out.has(life.bit);
            life.seen = select_unpredictable(is_new, tick, life.seen);
            pressure = pressure + select_unpredictable(is_new, life.weight, Packed::ZERO);
            let ends = is_new & (life.span.end < self.end);
            life.span.end = select_unpredictable(ends, position, life.span.end);
            let last =
                select_unpredictable(life.seen == tick, OperandFlags::LAST, OperandFlags::empty());
            source.flags = source.flags.difference(OperandFlags::LAST) | last;
        }
        pressure
    }

    /// Takes the pressure after the instruction, and gives that before it.
    #[inline(always)]
    fn any_instruction(
        &mut self,
        inst: &Inst,
        operands: &mut [Operand],
        position: u32,
        after: Packed,
        peak: &mut Peak,
    ) -> Packed {
        let (defs, rest) = operands.split_at_mut(inst.def_count as usize);
        let (mut used, mut unused) = (Packed::ZERO, Packed::ZERO);
        for def in defs {
            if def.kind != OperandKind::Temp {
                continue;
            }
            if self.define(def, position) {
                used = used + self.lives[def.value as usize].weight;
            } else {
                let life = &mut self.lives[def.value as usize];
                def.flags.insert(OperandFlags::LAST);
                life.span = Span { start: position, end: position };
                unused = unused + life.weight;
            }
        }
        if unused != Packed::ZERO && !inst.is(Pseudo::Arguments) {
            peak.raise(after + unused);
        }
        if inst.is(Pseudo::Phi) {
            return after - used;
        }
        let sources = &mut rest[..inst.source_count as usize];
        let before = self.read(sources, position, after - used);
        if clobbers_early(inst) && !sources.iter().any(|source| source.has(OperandFlags::TIED)) {
            peak.raise(before + used + unused);
        }
        before
    }
}
