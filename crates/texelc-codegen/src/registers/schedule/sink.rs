//! Delays results until they are needed, where that frees registers.
//!
//! An instruction is put off if it, with the instructions put off for it alone, defines more
//! registers than it frees. It still comes before the last use of each of its sources, so no other
//! lifetime grows.
//!
//! In `a = k + 1; b = a * 2; ..; use b, k`, the first defines a register and frees none, so it is put
//! off. The second frees `a`, but `a` is put off for it alone and holds nothing, so it follows. Both
//! come out just before the use.

use crate::machine::{
    Bank, BlockId, Condition, Exit, Function, Inst, Operand, OperandFlags, Traits, for_each_temp,
};

/// A set of the instructions that are put off, by their entry.
type Entries = u64;

#[derive(Clone, Copy)]
struct Entry {
    inst: Inst,
    position: u32,
    /// Those that must come before it, directly or not.
    after: Entries,
    /// Registers that stay in use while it is put off.
    holds: u32,
}

/// The entries that define and that read a temporary. There are none between blocks.
#[derive(Clone, Copy, Default)]
struct Involved {
    definer: Entries,
    readers: Entries,
    /// Since its definition was put off.
    was_read: bool,
}

#[derive(Default)]
pub struct Sinker {
    entries: Vec<Entry>,
    pending: Entries,
    temps: Vec<Involved>,
    /// Where the next instruction goes. It never overtakes the one being read.
    next: usize,
    changed: bool,
}

fn members(mut set: Entries) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let entry = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        entry
    })
}

impl Sinker {
    /// Scalar loads move only if `scalars` is set. Returns whether anything moved.
    #[inline(never)]
    pub fn run(&mut self, function: &mut Function, block: BlockId, scalars: bool) -> bool {
        let positions = function.blocks[block].insts.clone();
        self.temps.resize(self.temps.len().max(function.temps.len()), Involved::default());
        (self.next, self.changed) = (positions.start as usize, false);
        let on_scc =
            matches!(function.blocks[block].exit, Exit::Branch { condition: Condition::Scc, .. });
        for position in positions.clone() {
            let inst = function.insts[position as usize];
            let (mut after, holds) = match inst.unconstrained(&function.operands) {
                Some((def, sources)) => {
                    let defined = u32::from(!def.has(OperandFlags::LAST));
                    let holds = self.held_by(function, sources, Bank::Vector);
                    (self.waited_for_by(sources), (defined > holds).then_some(holds))
                }
                None => {
                    (self.inputs(function, &inst), self.worth_delaying(function, &inst, scalars))
                }
            };
            if let Some(holds) = holds {
                if self.pending == Entries::MAX {
                    let oldest =
                        members(self.pending).min_by_key(|&entry| self.entries[entry].position);
                    self.release(function, oldest.map_or(0, |entry| 1 << entry));
                }
                after &= self.pending;
                self.delay(function, Entry { inst, position, after, holds });
                continue;
            }
            if inst.summary.has(Traits::WRITES_SCC) && self.pending != 0 {
                // Nothing may come between it and its readers, so their inputs go first.
                let mut end = position + 1;
                for reader in &function.insts[end as usize..positions.end as usize] {
                    if !reader.summary.has(Traits::READS_SCC) {
                        break;
                    }
                    after |= self.inputs(function, reader);
                    end += 1;
                }
                if on_scc && end == positions.end {
                    after = self.pending;
                }
            }
            self.release(function, after);
            for_each_temp(function.sources(&inst), |temp| self.temps[temp.index()].was_read = true);
            self.emit(function, inst, position);
        }
        self.release(function, self.pending);
        self.changed
    }

    /// The entries that must come before an instruction.
    #[inline(never)]
    fn inputs(&self, function: &Function, inst: &Inst) -> Entries {
        if self.pending == 0 {
            return 0;
        }
        let mut inputs = self.waited_for_by(function.sources(inst));
        if !inst.summary.changes.is_empty() {
            let reading = members(self.pending).filter(|&entry| {
                self.entries[entry].inst.summary.reads.intersects(inst.summary.changes)
            });
            inputs |= reading.fold(0, |set, entry| set | 1 << entry);
        }
        inputs
    }

    #[inline(always)]
    fn waited_for_by(&self, sources: &[Operand]) -> Entries {
        let mut inputs = 0;
        for source in sources {
            if let Some(temp) = source.temp() {
                let involved = &self.temps[temp.index()];
                let readers = if source.has(OperandFlags::LAST) { involved.readers } else { 0 };
                inputs |= involved.definer | readers;
            }
        }
        inputs
    }

    /// Returns the registers that the delay keeps in use.
    #[inline(never)]
    fn worth_delaying(&self, function: &Function, inst: &Inst, scalars: bool) -> Option<u32> {
        if !inst.summary.is_movable() || inst.summary.has(Traits::READS_SCC | Traits::WRITES_SCC) {
            return None;
        }
        let bank = if scalars && inst.summary.has(Traits::SCALAR_MEMORY) {
            Bank::Scalar
        } else {
            Bank::Vector
        };
        let mut defined = 0;
        for def in function.defs(inst).iter().filter(|def| !def.has(OperandFlags::LAST)) {
            defined += u32::from(function.temp(def.temp()?).bank == bank);
        }
        if defined == 0 {
            return None;
        }
        let holds = self.held_by(function, function.sources(inst), bank);
        (defined > holds).then_some(holds)
    }

    #[inline(always)]
    fn held_by(&self, function: &Function, sources: &[Operand], bank: Bank) -> u32 {
        let mut holds = 0;
        for source in sources {
            if !source.has(OperandFlags::LAST) {
                continue;
            }
            let (info, involved) =
                (function.temps[source.value as usize], self.temps[source.value as usize]);
            let definer = members(involved.definer).next().map(|entry| &self.entries[entry]);
            holds += match definer {
                Some(definer) if !involved.was_read && definer.inst.def_count == 1 => definer.holds,
                // Masks count too, or SGPRs would pile up for the sake of VGPRs.
                _ => u32::from(info.bank == bank || info.size == 2),
            };
        }
        holds
    }

    fn delay(&mut self, function: &Function, mut entry: Entry) {
        let index = self.pending.trailing_ones() as usize;
        entry.after = self.with_predecessors(entry.after);
        if index == self.entries.len() {
            self.entries.push(entry);
        }
        self.entries[index] = entry;
        self.pending |= 1 << index;
        for_each_temp(function.defs(&entry.inst), |temp| {
            self.temps[temp.index()] = Involved { definer: 1 << index, ..Involved::default() }
        });
        for_each_temp(function.sources(&entry.inst), |temp| {
            let involved = &mut self.temps[temp.index()];
            involved.readers |= 1 << index;
            involved.was_read = true;
        });
    }

    fn with_predecessors(&self, set: Entries) -> Entries {
        members(set).fold(set, |all, entry| all | self.entries[entry].after)
    }

    /// Emits entries, and those that must come before them, in their first order.
    #[inline(always)]
    fn release(&mut self, function: &mut Function, set: Entries) {
        if set != 0 {
            self.release_some(function, set);
        }
    }

    #[inline(never)]
    fn release_some(&mut self, function: &mut Function, set: Entries) {
        let set = self.with_predecessors(set);
        let mut rest = set;
        while let Some(entry) = members(rest).min_by_key(|&entry| self.entries[entry].position) {
            rest &= !(1 << entry);
            let Entry { inst, position, .. } = self.entries[entry];
            for_each_temp(
                &function.operands[inst.first as usize..inst.source_range().end],
                |temp| {
                    let involved = &mut self.temps[temp.index()];
                    involved.definer &= !set;
                    involved.readers &= !set;
                },
            );
            self.emit(function, inst, position);
        }
        self.pending &= !set;
        members(self.pending).for_each(|entry| self.entries[entry].after &= !set);
    }

    fn emit(&mut self, function: &mut Function, inst: Inst, position: u32) {
        if self.next != position as usize {
            function.insts[self.next] = inst;
            self.changed = true;
        }
        self.next += 1;
    }
}
