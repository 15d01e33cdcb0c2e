//! What the registers hold around the instruction that is being allocated.

use crate::machine::{Bank, Function, Temp};
use crate::registers::slot::{REGISTERS, Shape, bank_of, first_register};
use crate::registers::{Pressure, reset};

pub const NOWHERE: u16 = u16::MAX;
pub const NOBODY: Temp = Temp(u32::MAX);

#[derive(Clone, Copy, Debug, Default)]
pub struct RegisterSet([u64; REGISTERS / 64]);

impl RegisterSet {
    #[inline]
    pub fn has(&self, register: u16) -> bool {
        self.0[usize::from(register / 64)] >> (register % 64) & 1 != 0
    }

    #[inline]
    pub fn has_any(&self, first: u16, size: u16) -> bool {
        (first..first + size).any(|register| self.has(register))
    }

    /// Adds a temporary's registers. Being aligned, they lie in one word.
    #[inline]
    pub fn insert(&mut self, first: u16, size: u8) {
        self.0[usize::from(first / 64)] |= ((1 << size) - 1) << (first % 64);
    }

    #[inline]
    pub fn remove(&mut self, first: u16, size: u8) {
        self.0[usize::from(first / 64)] &= !(((1 << size) - 1) << (first % 64));
    }

    pub fn meets(&self, other: &RegisterSet) -> bool {
        self.0.iter().zip(other.0).any(|(mine, theirs)| mine & theirs != 0)
    }

    pub fn union(&self, other: &RegisterSet) -> RegisterSet {
        RegisterSet(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    /// The lowest aligned run of absent registers that ends by `end` and that `accept` takes.
    #[inline]
    pub fn first_gap(
        &self,
        shape: Shape,
        end: u16,
        mut accept: impl FnMut(u16) -> bool,
    ) -> Option<u16> {
        for word in first_register(shape.bank) / 64..end.div_ceil(64) {
            let mut absent = !self.0[usize::from(word)];
            absent &= match shape.align {
                1 => u64::MAX,
                2 => 0x5555_5555_5555_5555,
                _ => 0x1111_1111_1111_1111,
            };
            while absent != 0 {
                let first = word * 64 + absent.trailing_zeros() as u16;
                if first + shape.size > end {
                    return None;
                }
                if !self.has_any(first + 1, shape.size - 1) && accept(first) {
                    return Some(first);
                }
                absent &= absent - 1;
            }
        }
        None
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Value {
    /// The register that holds it now, or held it last.
    pub at: u16,
    /// The register that it was defined in.
    pub home: u16,
    /// Where it was before the moves of this instruction, if it is among them.
    pub moved_from: u16,
    pub size: u8,
    pub bank: Bank,
}

/// A register that a temporary not yet defined would like to find free.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reservation {
    /// From where the register should stay free.
    pub from: u32,
    /// Where the temporary is defined, which ends the reservation.
    pub until: u32,
    /// Where the temporary dies.
    pub end: u32,
}

pub struct File {
    pub values: Vec<Value>,
    /// Valid for the registers in `before`.
    pub holder: [Temp; REGISTERS],
    /// In use when the instruction reads its sources.
    pub before: RegisterSet,
    /// In use once it has written its results.
    pub after: RegisterSet,
    /// Promised to an operand of the instruction.
    pub locked: RegisterSet,
    pub reserved: [Reservation; REGISTERS],
    /// Temporaries that change registers before the instruction.
    pub moved: Vec<Temp>,
    /// Registers below this count are free of charge.
    pub bound: Pressure,
    pub limit: Pressure,
    /// The highest register used, plus one.
    pub used: Pressure,
}

impl Default for File {
    fn default() -> File {
        File {
            values: Vec::new(),
            holder: [NOBODY; REGISTERS],
            before: RegisterSet::default(),
            after: RegisterSet::default(),
            locked: RegisterSet::default(),
            reserved: [Reservation::default(); REGISTERS],
            moved: Vec::new(),
            bound: Pressure::default(),
            limit: Pressure::default(),
            used: Pressure::default(),
        }
    }
}

impl File {
    pub fn start(&mut self, function: &Function, bound: Pressure, limit: Pressure) {
        let (at, home, moved_from) = (NOWHERE, NOWHERE, NOWHERE);
        let blank = Value { at, home, moved_from, size: 1, bank: Bank::Scalar };
        reset(&mut self.values, function.temps.len(), blank);
        for (value, info) in self.values.iter_mut().zip(&function.temps) {
            (value.size, value.bank) = (info.size, info.bank);
        }
        self.reserved.fill(Reservation::default());
        self.moved.clear();
        (self.bound, self.limit, self.used) = (bound, limit, Pressure::default());
    }

    pub fn empty(&mut self) {
        self.after = RegisterSet::default();
    }

    pub fn begin_instruction(&mut self) {
        self.before = self.after;
        self.locked = RegisterSet::default();
    }

    pub fn bound_end(&self, bank: Bank) -> u16 {
        first_register(bank) + self.bound[bank] as u16
    }

    pub fn limit_end(&self, bank: Bank) -> u16 {
        first_register(bank) + self.limit[bank] as u16
    }

    /// Counts registers as used. VCC lies beyond every limit, and is not counted.
    #[inline]
    pub fn note_used(&mut self, first: u16, size: u16) {
        let bank = bank_of(first);
        let count = u32::from(first % 256 + size);
        if count > self.used[bank] && first & !1 != crate::machine::Register::VCC.0 {
            self.used[bank] = count;
            self.bound[bank] = self.bound[bank].max(count).min(self.limit[bank]);
        }
    }

    #[inline]
    pub fn put(&mut self, temp: Temp, register: u16) {
        let value = &mut self.values[temp.index()];
        value.at = register;
        self.holder[usize::from(register)] = temp;
        self.holder[usize::from(register) + usize::from(value.size) - 1] = temp;
        self.after.insert(register, value.size);
    }

    /// Takes a temporary out of its register, to be moved before the instruction.
    pub fn lift(&mut self, temp: Temp) {
        let value = &mut self.values[temp.index()];
        if value.at == NOWHERE {
            return;
        }
        if value.moved_from == NOWHERE {
            value.moved_from = value.at;
            self.moved.push(temp);
        }
        self.before.remove(value.at, value.size);
        self.after.remove(value.at, value.size);
        value.at = NOWHERE;
    }

    /// Completes the move of a lifted temporary.
    pub fn settle(&mut self, temp: Temp, register: u16) {
        self.put(temp, register);
        let size = self.values[temp.index()].size;
        self.before.insert(register, size);
        self.note_used(register, size.into());
    }

    /// Lifts whatever would outlive the instruction in these registers, and keeps others out.
    pub fn claim(&mut self, first: u16, size: u16) {
        for register in first..first + size {
            if self.after.has(register) && !self.locked.has(register) {
                self.lift(self.holder[usize::from(register)]);
            }
        }
        (first..first + size).for_each(|register| self.locked.insert(register, 1));
        self.note_used(first, size);
    }

    /// Where the moves before the instruction read a temporary.
    pub fn origin(&self, temp: Temp) -> u16 {
        let value = self.values[temp.index()];
        if value.moved_from == NOWHERE { value.at } else { value.moved_from }
    }
}
