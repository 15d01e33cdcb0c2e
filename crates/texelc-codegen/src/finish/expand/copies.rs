//! Orders the moves of a parallel copy. None of the instructions used here writes SCC.
//!
//! A move is ready once no pending move reads its destination. In `v0, v1, v2, v3 = v1, v0, v0, v2`
//! nothing reads v3, so `v3 = v2` goes first, which frees `v2 = v0`. What is then left is the cycle
//! of v0 and v1, which takes a swap or a spare register.

use super::super::encode::PLACEHOLDER;
use super::operands::{hardware, lds_address};
use super::{Expander, Lanes};
use crate::machine::{self, Bank, OperandKind as Kind, Register};
use crate::{Error, Result};
use texelc_isa::{Inst, Opcode, Operand, OperandType};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    Register(Register),
    Constant(u32),
    LdsSymbol(u32),
}

/// The move of one dword.
#[derive(Clone, Copy, Debug)]
struct Move {
    from: Source,
    whole_wave: bool,
}

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    /// The move into the register, until it is done.
    pending: Option<Move>,
    /// The pending moves that read it.
    readers: u16,
}

#[derive(Debug, Default)]
pub struct Buffers {
    /// By register; all empty between copies.
    slots: Vec<Slot>,
    destinations: Vec<Register>,
    ready: Vec<Register>,
}

fn is_vector(register: Register) -> bool {
    register.vgpr_index().is_some()
}

impl Expander<'_> {
    fn slot(&mut self, register: Register) -> &mut Slot {
        &mut self.buffers.copies.slots[usize::from(register.0)]
    }

    pub(super) fn parallel_copy(
        &mut self,
        defs: &[machine::Operand],
        sources: &[machine::Operand],
        lanes: Lanes,
    ) -> Result<()> {
        self.buffers.copies.slots.resize(512, Slot::default());
        let mut destinations = std::mem::take(&mut self.buffers.copies.destinations);
        destinations.clear();
        for (def, source) in defs.iter().zip(sources) {
            let is_linear =
                def.temp().is_some_and(|temp| self.function.temp(temp).bank == Bank::WholeWave);
            let whole_wave = is_vector(def.register) && (lanes == Lanes::All || is_linear);
            for dword in 0..u16::from(self.width(def)) {
                let to = Register(def.register.0 + dword);
                let from = match source.kind {
                    Kind::Undefined | Kind::Absent => continue,
                    Kind::Temp | Kind::Fixed if source.register == def.register => continue,
                    Kind::Temp | Kind::Fixed => {
                        Source::Register(Register(source.register.0 + dword))
                    }
                    Kind::Constant if dword == 0 => Source::Constant(source.value),
                    Kind::Constant => Source::Constant((source.value as i32 >> 31) as u32),
                    Kind::LdsSymbol => Source::LdsSymbol(source.value),
                };
                if let Source::Register(register) = from {
                    self.slot(register).readers += 1;
                }
                self.slot(to).pending = Some(Move { from, whole_wave });
                destinations.push(to);
            }
        }
        let result = self.order_moves(&destinations);
        if result.is_err() {
            self.buffers.copies = Buffers::default();
        }
        self.buffers.copies.destinations = destinations;
        result
    }

    fn order_moves(&mut self, destinations: &[Register]) -> Result<()> {
        if destinations.contains(&Register::EXEC) && destinations.iter().any(|&to| is_vector(to)) {
            return Err(Error::internal("one copy writes both exec and a VGPR"));
        }
        for &first in destinations {
            self.buffers.copies.ready.push(first);
            while let Some(to) = self.buffers.copies.ready.pop() {
                if let Slot { pending: Some(single), readers: 0 } = *self.slot(to)
                    && !self.move_pair(to)?
                {
                    self.finish_move(to);
                    self.move_dword(to, single)?;
                }
            }
        }
        // What is left are disjoint cycles.
        for &to in destinations {
            if self.slot(to).pending.is_some() {
                self.rotate(to)?;
            }
        }
        self.buffers.copies.ready.clear();
        Ok(())
    }

    /// Marks the move into `to` as done, which may free its source.
    fn finish_move(&mut self, to: Register) {
        if let Some(Move { from: Source::Register(from), .. }) = self.slot(to).pending.take() {
            self.slot(from).readers -= 1;
            self.buffers.copies.ready.push(from);
        }
    }

    /// Moves the aligned scalar pair that holds `to` with one instruction, if it can.
    fn move_pair(&mut self, to: Register) -> Result<bool> {
        let (low, high) = (Register(to.0 & !1), Register(to.0 | 1));
        let (Slot { pending: Some(first), readers: 0 }, Slot { pending: Some(second), readers: 0 }) =
            (*self.slot(low), *self.slot(high))
        else {
            return Ok(false);
        };
        let source = match (first.from, second.from) {
            _ if is_vector(to) => None,
            (Source::Register(a), Source::Register(b)) => {
                (!is_vector(a) && a.0 % 2 == 0 && b.0 == a.0 + 1).then(|| hardware(a, 2))
            }
            (Source::Constant(a), Source::Constant(b)) => {
                Operand::inline(u64::from(b) << 32 | u64::from(a), OperandType::B64, self.target)
            }
            _ => None,
        };
        let Some(source) = source else { return Ok(false) };
        self.finish_move(low);
        self.finish_move(high);
        self.set_lanes(Lanes::Own)?;
        self.emit(Opcode::s_mov_b64, hardware(low, 2), &[source]);
        Ok(true)
    }

    fn move_dword(&mut self, to: Register, single: Move) -> Result<()> {
        self.set_lanes(if single.whole_wave { Lanes::All } else { Lanes::Own })?;
        let def = hardware(to, 1);
        let opcode = if is_vector(to) { Opcode::v_mov_b32 } else { Opcode::s_mov_b32 };
        match single.from {
            Source::Register(from) if is_vector(from) && !is_vector(to) => {
                self.emit(Opcode::v_readfirstlane_b32, def, &[hardware(from, 1)]);
            }
            Source::Register(from) => _ = self.emit(opcode, def, &[hardware(from, 1)]),
            Source::Constant(bits) => {
                let inline = Operand::inline(bits.into(), OperandType::B32, self.target);
                self.emit(opcode, def, &[inline.unwrap_or(Operand::literal(bits))]);
            }
            Source::LdsSymbol(global) => {
                self.push(Inst::new(opcode, &[def], &[PLACEHOLDER])).note = lds_address(global)
            }
        }
        Ok(())
    }

    /// Carries out the cycle of moves that `start` is in.
    fn rotate(&mut self, start: Register) -> Result<()> {
        // Each register takes the value of the next, in all lanes or in the active ones.
        let mut cycle = smallvec::SmallVec::<[(Register, bool); 8]>::new();
        let mut to = start;
        while let Some(Move { from: Source::Register(from), whole_wave }) = self.slot(to).pending {
            self.finish_move(to);
            cycle.push((to, whole_wave));
            to = from;
        }
        let has_whole_wave = cycle.iter().any(|&(_, whole_wave)| whole_wave);
        let can_swap = cycle
            .iter()
            .all(|&(register, whole_wave)| is_vector(register) && whole_wave == has_whole_wave);
        // The spare SGPR also holds exec during whole-wave moves.
        let spare = match cycle.iter().position(|&(register, _)| !is_vector(register)) {
            Some(scalar) if !has_whole_wave => {
                cycle.rotate_left(scalar);
                Some(Register::sgpr(self.spare(0, 1)?.value as u16))
            }
            _ if can_swap && Opcode::v_swap_b32.is_available(self.target) => None,
            _ => self.spare_vgpr(can_swap),
        };
        if let Some(spare) = spare {
            self.move_dword(
                spare,
                Move { from: Source::Register(cycle[0].0), whole_wave: has_whole_wave },
            )?;
            for (index, &(to, whole_wave)) in cycle.iter().enumerate() {
                let next = cycle.get(index + 1).map_or(spare, |next| next.0);
                self.move_dword(to, Move { from: Source::Register(next), whole_wave })?;
            }
            return Ok(());
        }
        if !can_swap {
            return Err(Error::internal("no register is free for a cycle of whole-wave copies"));
        }
        self.set_lanes(if has_whole_wave { Lanes::All } else { Lanes::Own })?;
        for pair in cycle.windows(2) {
            self.swap(hardware(pair[0].0, 1), hardware(pair[1].0, 1));
        }
        Ok(())
    }

    /// A VGPR above all others. With `only_if_free`, none that would cost a wave.
    fn spare_vgpr(&self, only_if_free: bool) -> Option<Register> {
        let resources = &self.function.resources;
        let used = resources.vgprs.max(resources.input_vgprs);
        let waves = |vgprs: u16| self.target.occupancy(0, vgprs.into());
        let limit = self.info.max_vgprs.unwrap_or(256).min(256);
        (u32::from(used) < limit && (!only_if_free || waves(used + 1) == waves(used)))
            .then(|| Register::vgpr(used))
    }

    fn swap(&mut self, a: Operand, b: Operand) {
        if Opcode::v_swap_b32.is_available(self.target) {
            self.emit(Opcode::v_swap_b32, a, &[b]);
        } else {
            for def in [a, b, a] {
                self.emit(Opcode::v_xor_b32, def, &[a, b]);
            }
        }
    }
}
