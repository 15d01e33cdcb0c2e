//! Puts tuples, pinned sources and tied sources in place.

use super::choose::{MOVE_COST, RESERVED_COST};
use super::file::NOBODY;
use super::{Full, Move, Walk, located};
use crate::machine::{Inst, OperandFlags, OperandKind, Temp};
use crate::registers::bit_set::BitSet;
use crate::registers::slot::{Shape, clobbers_early, slot_at, width};
use std::ops::Range;

/// A part of a constrained source slot.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    /// None where a tied result is longer than its source.
    pub operand: Option<usize>,
    temp: Option<Temp>,
    /// An offset in the slot until the slot is placed.
    pub register: u16,
    pub size: u8,
    overwritten: bool,
    /// Whether the slot gets a copy, and the temporary stays elsewhere.
    pub copied: bool,
}

impl Walk<'_> {
    /// Returns the first register of the tied source, if there is one.
    pub(super) fn place_sources(&mut self, inst: &Inst) -> Result<Option<u16>, Full> {
        self.members.clear();
        let sources = inst.source_range();
        let all = self.function.sources(inst).iter();
        let flags = all.fold(OperandFlags::empty(), |flags, source| flags | source.flags);
        let mut tied = None;
        for turn in [OperandFlags::PINNED, OperandFlags::TIED, OperandFlags::empty()] {
            let mut next = if flags.contains(turn) { sources.start } else { sources.end };
            while next < sources.end {
                let slot = slot_at(self.function, next, sources.end);
                next = slot.end;
                let head = self.function.operands[slot.start];
                let kind = if head.has(OperandFlags::PINNED) {
                    OperandFlags::PINNED
                } else {
                    head.flags & OperandFlags::TIED
                };
                let free =
                    kind.is_empty() && slot.len() == 1 && !self.alignment.binds_singles(inst);
                let allocated = matches!(head.kind, OperandKind::Temp | OperandKind::Undefined);
                if kind != turn || free || !allocated {
                    continue;
                }
                let first = self.place_slot(inst, slot)?;
                if head.has(OperandFlags::TIED) {
                    tied = Some(first);
                }
            }
        }
        Ok(tied)
    }

    fn place_slot(&mut self, inst: &Inst, slot: Range<usize>) -> Result<u16, Full> {
        let head = self.function.operands[slot.start];
        let start = self.members.len();
        let (shape, result) = self.list_members(inst, slot);
        let first = if head.has(OperandFlags::PINNED) {
            head.register.0
        } else if let Some(first) = self.already_in_place(start, shape) {
            for member in &mut self.members[start..] {
                member.register += first;
                self.file.locked.insert(member.register, member.size);
            }
            return Ok(first);
        } else {
            let wished = result.and_then(|result| self.wished_register(result));
            let (all_move, shortcuts) = self.price_of_moving(start);
            self.cheapest_window(shape, |first, to_beat| {
                let missed = u32::from(wished.is_some_and(|wished| wished != first)) * MOVE_COST;
                let least = missed + if shortcuts.has(first) { 0 } else { all_move };
                let cost = self.slot_cost(start, first, to_beat.checked_sub(least)?)?;
                Some(missed + cost)
            })?
        };
        self.file.note_used(first, shape.size);
        // Those that are in place are locked first, so that a twin does not carry them off.
        for member in &mut self.members[start..] {
            member.register += first;
        }
        for in_place in [true, false] {
            for index in start..self.members.len() {
                let member = self.members[index];
                let settled = self.file.locked.has(member.register);
                if !settled && (!in_place || self.holds(member, member.register)) {
                    self.put_member(index, shape);
                }
            }
        }
        Ok(first)
    }

    /// Returns the slot's shape, and the result that is tied to it.
    fn list_members(&mut self, inst: &Inst, slot: Range<usize>) -> (Shape, Option<Temp>) {
        let function = &*self.function;
        let operands = &function.operands[slot.clone()];
        let head = operands[0];
        let mut shape = self.alignment.shape(function, inst, operands);
        let (mut overwritten_size, mut result) = (0, None);
        let defs = function.defs(inst);
        if head.has(OperandFlags::TIED) {
            let def = slot_at(function, inst.first as usize, inst.def_range().end);
            let def_shape = self.alignment.shape(function, inst, &function.operands[def]);
            overwritten_size = def_shape.size;
            result = defs[0].temp();
            if def_shape.size > 0 {
                shape = self.alignment.of(def_shape.bank, def_shape.size.max(shape.size));
                shape.align = shape.align.max(def_shape.align);
            }
        } else if head.has(OperandFlags::PINNED) {
            shape.bank = crate::registers::slot::bank_of(head.register.0);
            let mut pinned = defs.iter().filter(|def| def.has(OperandFlags::PINNED));
            if pinned.any(|def| def.register == head.register) {
                overwritten_size = shape.size;
            }
        }
        let mut offset = 0;
        for (index, &operand) in slot.clone().zip(operands) {
            let overwritten = offset < overwritten_size;
            let read_elsewhere = || {
                let mut others = inst.source_range().filter(|other| !slot.contains(other));
                others.any(|other| function.operands[other].temp() == operand.temp())
            };
            let survives = !operand.has(OperandFlags::LAST);
            let copied = operand.temp().is_some_and(|temp| {
                function.temp(temp).bank != shape.bank
                    || overwritten && (survives || clobbers_early(inst) && read_elsewhere())
            });
            let (operand_index, temp, size) =
                (Some(index), operand.temp(), width(function, operand));
            self.members.push(Member {
                operand: operand_index,
                temp,
                register: offset,
                size: size as u8,
                overwritten,
                copied,
            });
            offset += size;
        }
        self.members.extend((offset..shape.size).map(|register| Member {
            operand: None,
            temp: None,
            register,
            size: 1,
            overwritten: true,
            copied: false,
        }));
        (shape, result)
    }

    fn holds(&self, member: Member, register: u16) -> bool {
        !member.copied
            && member.temp.is_some_and(|temp| self.file.values[temp.index()].at == register)
    }

    fn already_in_place(&self, start: usize, shape: Shape) -> Option<u16> {
        let members = &self.members[start..];
        let first = self.file.values[members[0].temp?.index()].at;
        let in_place = |&member: &Member| {
            let register = first.wrapping_add(member.register);
            self.holds(member, register)
                && self.file.before.has(register)
                && (!self.file.locked.has(register) || self.may_share(member, register))
        };
        let lifted = first == super::file::NOWHERE;
        (!lifted && first.is_multiple_of(shape.align) && members.iter().all(in_place))
            .then_some(first)
    }

    /// Whether a register that another slot has locked serves this member as it is.
    fn may_share(&self, member: Member, register: u16) -> bool {
        !member.overwritten
            && member.temp.is_none_or(|temp| self.file.holder[usize::from(register)] == temp)
            && (member.temp.is_none() || self.holds(member, register))
    }

    /// The price of moving all the members from `start` on, and the first registers at which one
    /// of them need not move.
    fn price_of_moving(&self, start: usize) -> (u32, BitSet) {
        let (mut cost, mut shortcuts) = (0, BitSet::default());
        for member in &self.members[start..] {
            let Some(temp) = member.temp else { continue };
            let from = self.file.origin(temp);
            cost += self.displacement_cost(from) * u32::from(member.size);
            let value = self.file.values[temp.index()];
            for register in [from, value.at, value.home] {
                if let Some(first @ ..BitSet::BITS) = register.checked_sub(member.register) {
                    shortcuts.insert(first, 1);
                }
            }
        }
        (cost, shortcuts)
    }

    /// The price of putting the members from `start` on at `first`, unless what is in their way
    /// alone costs `too_much`.
    fn slot_cost(&self, start: usize, first: u16, too_much: u32) -> Option<u32> {
        let members = &self.members[start..];
        let (mut moving, mut clearing) = (0, 0);
        for &member in members {
            (clearing < too_much).then_some(())?;
            let register = first + member.register;
            if self.file.locked.has_any(register, member.size.into()) {
                self.may_share(member, register).then_some(())?;
                continue;
            }
            if self.holds(member, register) || member.temp.is_none() && !member.overwritten {
                continue;
            }
            if let Some(from) =
                member.temp.map(|temp| self.file.origin(temp)).filter(|&from| from != register)
            {
                moving += self.displacement_cost(from) * u32::from(member.size);
            }
            for register in register..register + u16::from(member.size) {
                if self.file.before.has(register) {
                    // A member that is in the way moves in any case, but perhaps in a cycle.
                    let holder = Some(self.file.holder[usize::from(register)]);
                    let moves = members.iter().any(|other| other.temp == holder && !other.copied);
                    clearing +=
                        if moves { MOVE_COST / 2 } else { self.displacement_cost(register) + 1 };
                } else if self.file.reserved[usize::from(register)].is_firm(self.now) {
                    clearing += RESERVED_COST / 2 + self.waiting_cost(register);
                }
            }
        }
        Some(moving + clearing)
    }

    fn put_member(&mut self, index: usize, shape: Shape) {
        let member = self.members[index];
        let Member { register, size, .. } = member;
        if self.holds(member, register) {
            self.file.locked.insert(register, size);
            return;
        }
        if member.temp.is_none() && !member.overwritten {
            return;
        }
        self.file.claim(register, size.into());
        if let Some(temp) = member.temp {
            let at = self.file.values[temp.index()].at;
            let span = self.liveness.span(temp);
            // Moving what only passes through the block would cost another move on some edge.
            let passes = span.start < self.block.start && span.end >= self.block.end;
            let held = at != super::file::NOWHERE && (self.file.locked.has(at) || passes);
            if !member.copied && !held {
                self.file.lift(temp);
                self.file.settle(temp, register);
                return;
            }
            let from = self.file.origin(temp);
            if from != register {
                let same_bank = self.function.temp(temp).bank == shape.bank;
                let name = if same_bank { temp } else { self.function.new_temp(shape.bank, size) };
                self.moves.push(Move { def: located(name, register), source: located(temp, from) });
            }
        }
        self.members[index].copied = true;
        self.file.before.insert(register, size);
        self.file.after.insert(register, size);
        self.file.holder[usize::from(register)..][..usize::from(size)].fill(NOBODY);
    }
}
