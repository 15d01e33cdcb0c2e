//! The first attempt at an instruction, which moves nothing and serves nearly every one. It is a
//! policy of its own rather than a short cut: only it alternates even and odd registers for dual issue.

use super::Walk;
use super::file::File;
use crate::machine::{Bank, Inst, OperandFlags, OperandKind, Register, Temp, Traits};
use crate::registers::slot::{bank_of, clobbers_early, width};
use crate::registers::traits::accumulator;

impl Walk<'_> {
    /// A short cut for [`Self::plain_instruction`], if the current one is unconstrained.
    #[inline(always)]
    pub(super) fn unconstrained_instruction(&mut self) -> bool {
        let &Inst { summary, first, source_count, .. } = &self.function.insts[self.now as usize];
        if !summary.has(Traits::UNCONSTRAINED) {
            return false;
        }
        let [def, sources @ ..] =
            &mut self.function.operands[first as usize..][..=source_count as usize]
        else {
            return false;
        };
        if def.has(OperandFlags::LAST) {
            return false;
        }
        let (temp, File { values, after, .. }) = (Temp(def.value), &mut *self.file);
        let values = &values[..];
        for source in &mut *sources {
            if source.kind == OperandKind::Temp {
                let value = &values[source.value as usize];
                source.register = Register(value.at);
                after.remove(value.at, value.size * u8::from(source.has(OperandFlags::LAST)));
            }
        }
        let hint = accumulator(summary, sources).map(|addend| addend.register.0);
        let Some(register) = self.find_single(temp, Bank::Vector, hint) else {
            return self.give_up(&{ self.function.insts[self.now as usize] });
        };
        self.function.operands[first as usize].register = Register(register);
        self.file.define_single(temp, register);
        self.last_vgpr = register;
        true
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
