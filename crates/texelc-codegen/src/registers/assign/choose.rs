//! Chooses the registers of a result: where it is wished for, else in a gap, else at the lowest price.

use super::file::{NOWHERE, Reservation};
use super::wishes::Wish;
use super::{Full, Walk};
use crate::machine::{Bank, Operand, OperandFlags, Pseudo, Register, Temp, Traits};
use crate::registers::slot::{Shape, first_register, width};
use std::ops::Range;

pub const MOVE_COST: u32 = 4;
pub const RESERVED_COST: u32 = 2;
const WAIT_COST: u32 = 32;
/// The price of one more VGPR, and of one that lowers occupancy.
const GROWTH_COST: u32 = 3;
const LOST_WAVE_COST: u32 = 8;
/// How far a chain of phis, copies and ties is followed, and how many sources of each phi are asked.
const CHAIN_LENGTH: usize = 8;
/// A mask that lives for more instructions leaves VCC to others.
const VCC_SPAN: u32 = 32;

/// A slot of results, seen from one of its members.
#[derive(Clone, Copy)]
struct Request {
    shape: Shape,
    offset: u16,
}

impl Walk<'_> {
    pub(super) fn choose(
        &mut self,
        slot: Range<usize>,
        shape: Shape,
        hint: Option<u16>,
    ) -> Result<u16, Full> {
        if let Some(first) = self.find_free(slot.clone(), shape, hint) {
            return Ok(first);
        }
        self.note_arrivals();
        let temps = self.function.operands[slot].iter().filter_map(|def| def.temp());
        let end = temps.map(|temp| self.liveness.span(temp).end).max().unwrap_or(0);
        self.cheapest_window(shape, |first, to_beat| self.eviction_cost(first, shape, end, to_beat))
    }

    /// [`Self::find_free`] for a result of one register, with an eye to dual issue.
    #[inline(always)]
    pub(super) fn find_single(&mut self, temp: Temp, bank: Bank, hint: Option<u16>) -> Option<u16> {
        let shape = Shape { bank, size: 1, align: 1 };
        if self.wishes.of[temp.index()] != Wish::None
            && let Some(register) = self.grant(temp, Request { shape, offset: 0 })
        {
            return Some(register);
        }
        let end = self.liveness.span(temp).end;
        let found = self.first_unreserved(shape, end, hint)?;
        if self.dual_issue
            && bank == Bank::Vector
            && Some(found) != hint
            && (found ^ self.last_vgpr) & 1 == 0
        {
            // Two instructions can only issue as one if they write an even and an odd register.
            let suits = |other| (other ^ found) & 1 != 0 && !self.is_reserved(other, shape, end);
            return self
                .file
                .after
                .first_gap(shape, self.file.bound_end(bank), suits)
                .or(Some(found));
        }
        Some(found)
    }

    #[inline(always)]
    fn first_unreserved(&self, shape: Shape, end: u32, hint: Option<u16>) -> Option<u16> {
        if let Some(first) = hint
            && self.is_free(first, shape)
            && !self.is_reserved(first, shape, end)
        {
            return hint;
        }
        self.file.after.first_gap(
            shape,
            self.file.bound_end(shape.bank),
            #[inline(always)]
            |first| !self.is_reserved(first, shape, end),
        )
    }

    /// Registers that cost nothing.
    #[inline]
    pub(super) fn find_free(
        &mut self,
        slot: Range<usize>,
        shape: Shape,
        hint: Option<u16>,
    ) -> Option<u16> {
        let (mut offset, mut end) = (0, 0);
        for operand in slot {
            let operand = self.function.operands[operand];
            if let Some(temp) = operand.temp() {
                if self.wishes.of[temp.index()] != Wish::None
                    && let Some(first) = self.grant(temp, Request { shape, offset })
                {
                    return Some(first);
                }
                end = end.max(self.liveness.span(temp).end);
            }
            offset += width(self.function, operand);
        }
        if end >= self.block.end
            && shape.size > 1
            && let Some(first) = self.gap_for_leaving_load(shape, end)
        {
            return Some(first);
        }
        self.first_unreserved(shape, end, hint)
    }

    #[inline]
    pub(super) fn is_free(&self, first: u16, shape: Shape) -> bool {
        let is_vcc = first == Register::VCC.0 && shape.bank == Bank::Scalar && shape.size <= 2;
        let last = self.file.bound_end(shape.bank).saturating_sub(shape.size);
        (is_vcc || (first_register(shape.bank)..=last).contains(&first))
            && first & (shape.align - 1) == 0
            && !self.file.after.has_any(first, shape.size)
    }

    /// Whether a value that lives until `end` would stand in the way of a later one.
    #[inline(always)]
    pub(super) fn is_reserved(&self, first: u16, shape: Shape, end: u32) -> bool {
        self.file.reserved[usize::from(first)..][..usize::from(shape.size)]
            .iter()
            .any(|reservation| reservation.bars(self.now, end))
    }

    pub(super) fn reserve(&mut self, register: u16, temp: Temp) {
        let span = self.liveness.span(temp);
        // What flows into a phi is defined earlier, and should find the register free too.
        let is_phi = self.function.insts[span.start as usize].is(Pseudo::Phi);
        let from = if is_phi { self.now } else { span.start };
        let size = usize::from(self.file.values[temp.index()].size);
        for reservation in &mut self.file.reserved[usize::from(register)..][..size] {
            if span.start > self.now && (!reservation.is_firm(self.now) || from < reservation.from)
            {
                *reservation = Reservation { from, until: span.start, end: span.end };
            }
        }
    }

    /// Keeps the registers of the function's results for them.
    pub(super) fn reserve_results(&mut self) {
        let last = self.function.insts.last().filter(|inst| inst.is(Pseudo::Return));
        for operand in last.map_or(0..0, |inst| inst.source_range()) {
            let operand = self.function.operands[operand];
            if let Some(temp) = operand.temp().filter(|_| operand.has(OperandFlags::PINNED)) {
                self.file.note_used(operand.register.0, width(self.function, operand));
                self.reserve(operand.register.0, temp);
            }
        }
    }

    /// The register that a temporary is wished in, as far as that is settled.
    pub(super) fn wished_register(&self, mut temp: Temp) -> Option<u16> {
        for _ in 0..CHAIN_LENGTH {
            match self.wishes.of[temp.index()] {
                Wish::None | Wish::Vcc => break,
                Wish::Register(register) => return Some(register),
                Wish::Member { tuple, offset } => {
                    return Some(self.wishes.tuples[tuple as usize].planned? + offset);
                }
                Wish::Follow(next) => match self.file.values[next.index()].home {
                    NOWHERE => temp = next,
                    home => return Some(home),
                },
            }
        }
        None
    }

    /// The slot's first register if the wish of `temp` can be met.
    fn grant(&mut self, mut temp: Temp, request: Request) -> Option<u16> {
        for _ in 0..CHAIN_LENGTH {
            match self.wishes.of[temp.index()] {
                Wish::None => break,
                Wish::Vcc => {
                    let end = self.liveness.span(temp).end;
                    let brief = end.saturating_sub(self.now) <= VCC_SPAN;
                    return self.fits(Register::VCC.0, request).filter(|_| brief);
                }
                Wish::Register(register) => return self.fits(register, request),
                Wish::Member { tuple, offset } => {
                    return self.plan(tuple as usize, offset, request);
                }
                Wish::Follow(next) => {
                    let home = self.file.values[next.index()].home;
                    if home != NOWHERE {
                        return self.fits(home, request);
                    }
                    if let Some(first) = self.beside_phi_sources(next, request) {
                        return Some(first);
                    }
                    temp = next;
                }
            }
        }
        None
    }

    /// The slot's first register if the member that asks can have `register`.
    fn fits(&self, register: u16, request: Request) -> Option<u16> {
        register.checked_sub(request.offset).filter(|&first| self.is_free(first, request.shape))
    }

    /// A free register that a source of the phi which defines `temp` is in.
    pub(super) fn phi_source_register(&self, temp: Temp, shape: Shape) -> Option<u16> {
        self.beside_phi_sources(temp, Request { shape, offset: 0 })
    }

    fn beside_phi_sources(&self, temp: Temp, request: Request) -> Option<u16> {
        let inst = &self.function.insts[self.liveness.span(temp).start as usize];
        let sources = if inst.is(Pseudo::Phi) { self.function.sources(inst) } else { &[] };
        let temps = sources.iter().take(CHAIN_LENGTH).filter_map(|source| source.temp());
        temps.filter_map(|source| self.fits(self.file.values[source.index()].at, request)).next()
    }

    /// Decides where a tuple will lie, when the first of its members is defined or the plan fails.
    ///
    /// If `y` of `(x, y, z)` is defined first, the cheapest three registers are chosen, say v[4:6].
    /// `y` gets v5 now, and v4 and v6 are reserved until `x` and `z` are defined: meanwhile they
    /// only go to values that end sooner.
    fn plan(&mut self, id: usize, offset: u16, request: Request) -> Option<u16> {
        let tuple = self.wishes.tuples[id].clone();
        let wished = tuple.planned.or_else(|| self.wished_register(tuple.tied_to?));
        if let Some(first) = wished.and_then(|planned| self.fits(planned + offset, request)) {
            return Some(first);
        }
        if tuple.shape.bank != request.shape.bank || tuple.shape.size <= request.shape.size {
            return None;
        }
        self.note_arrivals();
        let operands = tuple.operands.start as usize..tuple.operands.end as usize;
        let limit = self.file.limit_end(request.shape.bank);
        let cost = |planned: u16, to_beat: u32| {
            let first = (planned + offset).checked_sub(request.offset)?;
            let usable = first >= first_register(request.shape.bank)
                && first + request.shape.size <= limit
                && first & (request.shape.align - 1) == 0
                && !self.file.after.has_any(first, request.shape.size);
            usable
                .then(|| self.plan_cost(operands.clone(), tuple.position, planned, offset, to_beat))
        };
        let planned = if tuple.optional {
            let last = self.file.bound_end(tuple.shape.bank).checked_sub(tuple.shape.size)?;
            // Most places fail because the asker's own register is taken.
            (first_register(tuple.shape.bank)..last + 1).find(|&planned| {
                !self.file.after.has(planned + offset) && cost(planned, 1) == Some(0)
            })?
        } else {
            self.cheapest_window(tuple.shape, cost).ok()?
        };
        self.wishes.tuples[id].planned = Some(planned);
        let bound = &mut self.file.bound[tuple.shape.bank];
        *bound = (*bound).max(u32::from(planned % 256 + tuple.shape.size));
        let mut register = planned;
        for operand in operands {
            let operand = self.function.operands[operand];
            if let Some(temp) = operand.temp().filter(|_| register != planned + offset) {
                self.reserve(register, temp);
            }
            register += width(self.function, operand);
        }
        Some(planned + offset - request.offset)
    }

    /// The moves that a tuple used at `position` will need if it starts at `planned`.
    #[inline(never)]
    fn plan_cost(
        &self,
        operands: Range<usize>,
        position: u32,
        planned: u16,
        asker: u16,
        to_beat: u32,
    ) -> u32 {
        let (mut next, mut cost) = (planned, 0);
        for &operand in &self.function.operands[operands] {
            if cost >= to_beat {
                break;
            }
            let register = next;
            next += width(self.function, operand);
            let Some(temp) = operand.temp() else { continue };
            let mut span = self.liveness.span(temp);
            let holder = self.file.holder[usize::from(register)];
            let occupied = self.file.after.has(register);
            if register == planned + asker {
                span.start = self.now;
            } else if span.start < self.now {
                if occupied && holder == temp {
                    continue;
                }
                cost += MOVE_COST;
                span.start = position;
            } else {
                span.start = self.first_need(span.start);
            }
            let holder_span = self.liveness.span_if_any(holder);
            let reservation = self.file.reserved[usize::from(register)];
            if occupied && holder_span.is_none_or(|holder| holder.end > span.start) {
                cost += MOVE_COST + u32::from(holder_span.is_some_and(|it| it.end > position)) * 2;
            } else if reservation.until > self.now
                && reservation.from < span.end
                && reservation.end > span.start
            {
                cost += MOVE_COST;
                if !occupied && reservation.until > span.start {
                    cost += self.waiting_cost(register);
                }
            }
        }
        cost
    }

    /// From where a result that is defined at `position` needs its register: a tied source has it before.
    fn first_need(&self, position: u32) -> u32 {
        let inst = &self.function.insts[position as usize];
        let is_tied = |source: &&Operand| source.has(OperandFlags::TIED);
        let sources =
            if inst.summary.has(Traits::BOUND_SOURCES) { self.function.sources(inst) } else { &[] };
        let tied = sources.iter().find(is_tied).and_then(|source| source.temp());
        let start = tied.map(|temp| self.liveness.span(temp).start);
        start.filter(|&start| start >= self.now).unwrap_or(position)
    }

    fn eviction_cost(&self, first: u16, shape: Shape, end: u32, to_beat: u32) -> Option<u32> {
        let mut cost = 0;
        for register in first..first + shape.size {
            (cost < to_beat).then_some(())?;
            if self.file.after.has(register) {
                (!self.file.locked.has(register)).then_some(())?;
                cost += self.displacement_cost(register) + RESERVED_COST;
            } else if let reservation = self.file.reserved[usize::from(register)]
                && reservation.is_firm(self.now)
                && reservation.bars(self.now, end)
            {
                cost += MOVE_COST;
            }
        }
        Some(cost)
    }

    /// The price of moving what a register holds.
    pub(super) fn displacement_cost(&self, register: u16) -> u32 {
        MOVE_COST + self.waiting_cost(register)
    }

    /// The price of touching a register that a load has yet to write, even with an unused result.
    pub(super) fn waiting_cost(&self, register: u16) -> u32 {
        u32::from(self.is_under_way(register)) * WAIT_COST
    }

    /// The aligned run of registers for which `cost`, and the price of more registers, is least.
    /// `cost` may stop counting at its second argument, which is the figure to beat.
    pub(super) fn cheapest_window(
        &self,
        shape: Shape,
        cost: impl Fn(u16, u32) -> Option<u32>,
    ) -> Result<u16, Full> {
        let (bound, limit) = (self.file.bound_end(shape.bank), self.file.limit_end(shape.bank));
        let mut best = (u32::MAX, Err(Full(shape.bank)));
        let mut first = first_register(shape.bank);
        while first + shape.size <= limit {
            let growth = self.growth_cost(bound, first + shape.size);
            if growth >= best.0 {
                break;
            }
            if let Some(cost) = cost(first, best.0 - growth).filter(|cost| cost + growth < best.0) {
                best = (cost + growth, Ok(first));
            }
            first += shape.align;
        }
        best.1
    }

    #[inline]
    fn growth_cost(&self, bound: u16, end: u16) -> u32 {
        if end <= bound {
            return 0;
        }
        let waves = |end: u16| self.target.occupancy(0, u32::from((end - 1) % 256 + 1));
        let loses_wave = !bound.is_multiple_of(256) && waves(end) < waves(bound);
        u32::from(end - bound) * GROWTH_COST + u32::from(loses_wave) * LOST_WAVE_COST
    }
}
