//! The first attempt at an instruction, which moves nothing and serves nearly every one. It is a
//! policy of its own rather than a short cut: only it alternates even and odd registers for dual issue.

use super::Walk;
use super::file::{File, Value};
use super::wishes::Wish;
use crate::machine::{Bank, Inst, Operand, OperandFlags, OperandKind, Register, Temp};
use crate::registers::liveness::Spans;
use crate::registers::slot::{bank_of, clobbers_early, first_register, width};
use crate::registers::traits::accumulator;

/// What a run of unconstrained instructions only reads.
struct Run<'a> {
    wishes: &'a [Wish],
    spans: Spans<'a>,
    now: u32,
}

impl Run<'_> {
    /// Returns how many are done. If the next has only had its sources, it also returns that one's
    /// result and hint. That is so if it has a wish, if the lowest free VGPR is not for it, and
    /// always without `chooses`.
    #[inline(never)]
    fn assign(
        &self,
        insts: &[Inst],
        operands: &mut [Operand],
        file: &mut File,
        chooses: bool,
    ) -> (u32, Option<(Temp, Option<u16>)>) {
        let count = self.spans.len();
        let (wishes, values) = (&self.wishes[..count], &mut file.values[..count]);
        // Up to here a register needs no counting.
        let end = first_register(Bank::Vector)
            + file.used[Bank::Vector].min(file.bound[Bank::Vector]) as u16;
        for (done, inst) in (0..).zip(insts) {
            let Some((def, sources)) = inst.unconstrained_mut(operands) else {
                return (done, None);
            };
            if def.has(OperandFlags::LAST) {
                return (done, None);
            }
            for source in &mut *sources {
                if source.kind == OperandKind::Temp {
                    let Value { at, size, .. } = values[source.value as usize];
                    source.register = Register(at);
                    file.after.remove_if(source.has(OperandFlags::LAST), at, size);
                }
            }
            let temp = Temp(def.value);
            let hint = accumulator(inst.summary, sources).map(|addend| addend.register.0);
            let register = hint.unwrap_or_else(|| file.after.lowest_absent_vgpr());
            let (span, now) = (self.spans.of(temp), self.now + done);
            if !chooses
                || wishes[temp.index()] != Wish::None
                || !(first_register(Bank::Vector)..end.min(512)).contains(&register)
                || file.reserved[usize::from(register)].bars(now, span.end)
            {
                return (done, Some((temp, hint)));
            }
            def.register = Register(register);
            (values[temp.index()].at, values[temp.index()].home) = (register, register);
            file.holder[usize::from(register)] = temp;
            file.after.insert(register, 1);
        }
        (insts.len() as u32, None)
    }
}

impl Walk<'_> {
    /// A short cut for [`Self::plain_instruction`]. Goes on to the block's end, or to the first
    /// instruction that is constrained or finds no register.
    #[inline(always)]
    pub(super) fn unconstrained_instructions(&mut self) {
        loop {
            let (insts, operands) = (&self.function.insts[..], &mut self.function.operands[..]);
            let insts = &insts[self.now as usize..self.block.end as usize];
            let run = Run { wishes: &self.wishes.of, spans: self.liveness.spans(), now: self.now };
            let (done, open) = run.assign(insts, operands, self.file, !self.dual_issue);
            self.now += done;
            let Some((temp, hint)) = open else { return };
            let first = self.function.insts[self.now as usize].first as usize;
            let Some(register) = self.find_single(temp, Bank::Vector, hint) else {
                self.give_up(&{ self.function.insts[self.now as usize] });
                return;
            };
            self.function.operands[first].register = Register(register);
            self.file.define_single(temp, register);
            (self.last_vgpr, self.now) = (register, self.now + 1);
        }
    }

    /// Returns false, with the registers as they were, if the instruction needs the long way.
    #[inline]
    pub(super) fn plain_instruction(&mut self, inst: &Inst) -> bool {
        let Some((flags, tied)) = self.read_in_place(inst) else { return false };
        let defs = inst.def_range();
        let (early, dying) = (clobbers_early(inst), flags.contains(OperandFlags::LAST));
        if let [def] = self.function.operands[defs.clone()]
            && let Some(temp) = def.temp()
            && let value = self.file.values[temp.index()]
            && value.size == 1
            && def.flags.is_empty()
            && !early
            && tied.is_none_or(|register| bank_of(register) == value.bank)
        {
            if dying {
                self.release_in_place(inst);
            }
            let found = tied
                .or_else(|| self.find_single(temp, value.bank, self.source_hint(inst, defs.start)));
            let Some(register) = found else { return self.give_up(inst) };
            self.function.operands[defs.start].register = Register(register);
            self.file.define_single(temp, register);
            if value.bank == Bank::Vector {
                self.last_vgpr = register;
            }
            return true;
        }
        let shape = match self.function.operands[defs.clone()] {
            [] => None,
            [def] if def.kind != OperandKind::Temp && def.kind != OperandKind::Undefined => None,
            [head, ref rest @ ..] => {
                if head.kind != OperandKind::Temp
                    || head.has(OperandFlags::PINNED)
                    || !rest.iter().all(|def| def.has(OperandFlags::JOINED))
                {
                    return false;
                }
                let value = self.file.values[head.value as usize];
                let size = rest
                    .iter()
                    .fold(value.size.into(), |size, &def| size + width(self.function, def));
                Some(self.alignment.of(value.bank, size))
            }
        };
        if tied.is_some() {
            return false;
        }
        if dying && !early {
            self.release_in_place(inst);
        }
        if let Some(shape) = shape {
            let found = self.find_free(defs.clone(), shape, self.source_hint(inst, defs.start));
            let Some(mut register) = found else { return self.give_up(inst) };
            self.file.note_used(register, shape.size);
            for def in defs {
                self.function.operands[def].register = Register(register);
                register += width(self.function, self.function.operands[def]);
            }
        }
        if dying && early {
            self.release_in_place(inst);
        }
        self.finish_defs(inst);
        true
    }

    #[inline(always)]
    fn release_in_place(&mut self, inst: &Inst) {
        for source in self.function.sources(inst).iter().filter(|it| it.has(OperandFlags::LAST)) {
            self.file.after.remove(source.register.0, self.file.values[source.value as usize].size);
        }
    }

    /// Takes back the registers of the sources.
    #[cold]
    fn give_up(&mut self, inst: &Inst) -> bool {
        for source in self.function.sources(inst).iter().filter(|it| it.has(OperandFlags::LAST)) {
            self.file.after.insert(source.register.0, width(self.function, *source) as u8);
        }
        false
    }

    /// Fills in the sources' registers if all are where they must be. Returns all their flags, and
    /// the register of a tied one.
    #[inline]
    fn read_in_place(&mut self, inst: &Inst) -> Option<(OperandFlags, Option<u16>)> {
        if self.alignment.binds_singles(inst) {
            return None;
        }
        let (mut flags, mut tied) = (OperandFlags::empty(), None);
        // The registers of the current slot.
        let (mut first, mut end) = (u16::MAX, u16::MAX);
        for source in &mut self.function.operands[inst.source_range()] {
            flags |= source.flags;
            if source.kind != OperandKind::Temp {
                (source.kind != OperandKind::Undefined).then_some(())?;
                continue;
            }
            let value = self.file.values[source.value as usize];
            let previous_end = std::mem::replace(&mut end, value.at + u16::from(value.size));
            if !source.has(OperandFlags::JOINED | OperandFlags::PINNED | OperandFlags::TIED) {
                first = value.at;
            } else if source.has(OperandFlags::PINNED) {
                return None;
            } else if source.has(OperandFlags::TIED) {
                (source.has(OperandFlags::LAST) && value.bank != Bank::Scalar).then_some(())?;
                (tied, end) = (Some(value.at), u16::MAX);
            } else if value.at != previous_end
                || first & (self.alignment.of(value.bank, end.wrapping_sub(first)).align - 1) != 0
            {
                return None;
            }
            source.register = Register(value.at);
        }
        Some((flags, tied))
    }
}
