//! What the registers hold around the instruction that is being allocated.

use crate::machine::{Bank, Function, Temp, TempInfo};
use crate::registers::Pressure;
use crate::registers::bit_set::BitSet;
use crate::registers::slot::{REGISTERS, bank_of, first_register};

pub const NOWHERE: u16 = u16::MAX;
pub const NOBODY: Temp = Temp(u32::MAX);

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

impl Reservation {
    /// For no temporary: others keep off the register until then, as long as a free one lies
    /// within the bound.
    pub fn weak(from: u32, until: u32) -> Reservation {
        Reservation { from, until, end: 0 }
    }

    /// Whether a temporary is still waiting for the register.
    pub fn is_firm(&self, now: u32) -> bool {
        self.until > now && self.end != 0
    }

    /// Whether a value that lives from `now` to `end` would stand in its way.
    #[inline(always)]
    pub fn bars(&self, now: u32, end: u32) -> bool {
        self.until > now && self.from < end
    }
}

pub struct File {
    pub values: Vec<Value>,
    /// For a free register, the temporary that was there last.
    pub holder: [Temp; REGISTERS],
    /// In use when the instruction reads its sources.
    pub before: BitSet,
    /// In use once it has written its results.
    pub after: BitSet,
    /// Promised to an operand of the instruction.
    pub locked: BitSet,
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
            before: BitSet::default(),
            after: BitSet::default(),
            locked: BitSet::default(),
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
        self.values.clear();
        self.values.extend(function.temps.iter().map(|&TempInfo { bank, size }| Value {
            at,
            home,
            moved_from,
            size,
            bank,
        }));
        self.reserved.fill(Reservation::default());
        self.holder.fill(NOBODY);
        self.moved.clear();
        self.after = BitSet::default();
        (self.bound, self.limit, self.used) = (bound, limit, Pressure::default());
    }

    pub fn begin_instruction(&mut self) {
        self.before = self.after;
        self.locked = BitSet::default();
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

    #[inline]
    pub fn define_single(&mut self, temp: Temp, register: u16) {
        let value = &mut self.values[temp.index()];
        (value.at, value.home) = (register, register);
        self.holder[usize::from(register)] = temp;
        self.after.insert(register, 1);
        self.note_used(register, 1);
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
