//! What is live within a block.

use super::sets::locate;
use super::{Life, Liveness, Span};
use crate::machine::{
    Bank, BlockId, Function, Inst, Operand, OperandFlags, OperandKind, Pseudo, Temp, Traits,
};
use crate::registers::pressure::{Packed, Peak};
use crate::registers::slot::clobbers_early;
use std::hint::select_unpredictable;

impl Liveness {
    /// Sets [`OperandFlags::LAST`], the spans and the pressures. It is called again for a block whose
    /// instructions were reordered.
    pub fn mark_last_uses(&mut self, function: &mut Function, block: BlockId) {
        let (positions, sets) = (function.blocks[block].insts.clone(), &mut self.blocks[block]);
        sets.peak = sets.at_exit;
        if positions.is_empty() {
            return;
        }
        let lives = &mut self.lives[..];
        let (used, live) = (self.used.of(block), self.sets.of(block));
        // The span of what leaves the block ends beyond it, so no use here is taken for the last.
        let mut start_from_exit = |temp: Temp| {
            let life = &mut lives[temp.index()];
            let (index, bit) = locate(life.bit);
            life.until = select_unpredictable(live[index].leaving & bit != 0, life.span.end, 0);
        };
        used.iter().for_each(|&temp| start_from_exit(temp));
        self.defined.of(block).iter().for_each(|&temp| start_from_exit(temp));

        let range = positions.start as usize..positions.end as usize;
        let (insts, before) = (&function.insts[range.clone()], &mut self.before[range]);
        let ends = (positions.start, sets.at_exit.into());
        sets.peak = walk(insts, &mut function.operands, lives, before, ends).into();
        for temp in used {
            let Life { span, until, .. } = &mut lives[temp.index()];
            span.end = select_unpredictable(span.end < positions.end, *until, span.end);
        }
    }
}

/// Goes backwards through a block, from its first position and the pressure at its end.
#[inline(always)]
fn walk(
    mut insts: &[Inst],
    operands: &mut [Operand],
    lives: &mut [Life],
    before: &mut [Packed],
    (start, mut pressure): (u32, Packed),
) -> Peak {
    let mut peak = pressure.peak();
    while let Some(inst) = insts.last() {
        if inst.summary.has(Traits::UNCONSTRAINED) {
            let rest =
                unconstrained_run(insts, operands, lives, before, start, &mut pressure, &mut peak);
            insts = &insts[..rest];
            // The other banks have only risen during the run.
            peak.raise(pressure);
        }
        let Some(inst) = insts.split_off_last() else { break };
        let position = start + insts.len() as u32;
        pressure =
            any_instruction(inst, inst.split_mut(operands), lives, position, pressure, &mut peak);
        peak.raise(pressure);
        before[insts.len()] = pressure;
    }
    peak
}

/// Goes back over the last instructions that are unconstrained and used, and gives how many remain.
#[inline(never)]
fn unconstrained_run(
    insts: &[Inst],
    operands: &mut [Operand],
    lives: &mut [Life],
    before: &mut [Packed],
    start: u32,
    pressure: &mut Packed,
    peak: &mut Peak,
) -> usize {
    let (before, mut rest) = (&mut before[..insts.len()], insts.len());
    let (mut now, mut highest) = (*pressure, *pressure);
    while let Some(index) = rest.checked_sub(1)
        && let Some((def, sources)) = insts[index].unconstrained_mut(operands)
        && let life = &mut lives[def.value as usize]
        && life.until != 0
    {
        let position = start + index as u32;
        define(def, life, position);
        now = read(sources, lives, position, now - Packed::new(Bank::Vector, 1));
        (before[index], highest, rest) = (now, highest.with_most_vectors(now), index);
    }
    peak.raise(highest);
    *pressure = now;
    rest
}

/// Returns whether the result is used.
#[inline(always)]
fn define(def: &mut Operand, life: &mut Life, position: u32) -> bool {
    life.span = Span { start: position, end: life.until };
    def.flags.remove(OperandFlags::LAST);
    std::mem::take(&mut life.until) != 0
}

#[inline(always)]
fn read(
    sources: &mut [Operand],
    lives: &mut [Life],
    position: u32,
    mut pressure: Packed,
) -> Packed {
    for source in sources {
        if source.kind != OperandKind::Temp {
            continue;
        }
        // Whether a use is the last is hard to predict, so there is no branch on it.
        let life = &mut lives[source.value as usize];
        pressure = select_unpredictable(life.until == 0, pressure + life.weight, pressure);
        let marked = source.flags | OperandFlags::LAST;
        let is_last = life.until <= position;
        source.flags = select_unpredictable(is_last, marked, marked - OperandFlags::LAST);
        life.until = select_unpredictable(is_last, position, life.until);
    }
    pressure
}

/// Takes the pressure after the instruction, and gives that before it.
#[inline(always)]
fn any_instruction(
    inst: &Inst,
    (defs, sources): (&mut [Operand], &mut [Operand]),
    lives: &mut [Life],
    position: u32,
    after: Packed,
    peak: &mut Peak,
) -> Packed {
    let (mut used, mut unused) = (Packed::ZERO, Packed::ZERO);
    for def in defs {
        if def.kind != OperandKind::Temp {
            continue;
        }
        let life = &mut lives[def.value as usize];
        if define(def, life, position) {
            used = used + life.weight;
        } else {
            def.flags.insert(OperandFlags::LAST);
            life.span.end = position;
            unused = unused + life.weight;
        }
    }
    if unused != Packed::ZERO && !inst.is(Pseudo::Arguments) {
        peak.raise(after + unused);
    }
    if inst.is(Pseudo::Phi) {
        return after - used;
    }
    let before = read(sources, lives, position, after - used);
    if clobbers_early(inst) && !sources.iter().any(|source| source.has(OperandFlags::TIED)) {
        peak.raise(before + used + unused);
    }
    before
}
