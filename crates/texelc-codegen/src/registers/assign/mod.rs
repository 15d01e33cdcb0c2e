//! Gives every operand a register, in one forward walk that never spills.
//!
//! A temporary keeps its name when it is moved. A block starts with the registers that its first
//! predecessor ends with, and the other edges get copies that make them agree. Phis stay in the
//! code, with their registers, for the checker.
//!
//! Each instruction is handled in three steps, whose moves form one parallel copy before it: its
//! constrained sources are put in place, its results get registers, and whatever was in the way gets
//! a new home. For `r = image_load (x, y)` with `x` in v0, a live `z` in v1 and `y` in v2, the tuple
//! takes v[0:1], which lifts `z` out; `r` takes v0 if `x` dies; and `z` finds v2 free. The copy before
//! the load is `v1, v2 = v2, v1`.

mod carrier;
mod choose;
mod edges;
mod file;
mod plain;
mod sources;
mod under_way;
mod wishes;

use super::graph::Graph;
use super::liveness::Liveness;
use super::liveness::sets::Chunk;
use super::pressure::{BANKS, Pressure};
use super::slot::{Alignment, Shape, clobbers_early, first_register, slot_at, width};
use super::traits::accumulator;
use crate::machine::{
    Bank, BlockId, Function, Inst, Operand, OperandFlags, OperandKind, Pseudo, Register, Temp,
    Traits,
};
use carrier::Carrier;
use edges::Edges;
use file::{File, NOWHERE, Reservation};
use std::ops::Range;
use texelc_isa::{Feature, Opcode, Target};
use under_way::UnderWay;
use wishes::Wishes;

/// For how many instructions the register of a load's unused result is avoided.
const LOAD_SHADOW: u32 = 24;

/// The bank whose registers ran out, or were too fragmented.
#[derive(Clone, Copy, Debug)]
pub struct Full(pub Bank);

/// One element of a parallel copy.
#[derive(Clone, Copy, Debug)]
struct Move {
    def: Operand,
    source: Operand,
}

fn located(temp: Temp, register: u16) -> Operand {
    Operand { register: Register(register), ..temp.into() }
}

#[derive(Default)]
pub struct Assigner {
    wishes: Wishes,
    file: Box<File>,
    carrier: Carrier,
    edges: Edges,
    moves: Vec<Move>,
    members: Vec<sources::Member>,
    block_ends: Vec<u32>,
}

/// The state of the walk.
struct Walk<'a> {
    function: &'a mut Function,
    liveness: &'a Liveness,
    target: Target,
    alignment: Alignment,
    wishes: &'a mut Wishes,
    file: &'a mut File,
    carrier: &'a mut Carrier,
    edges: &'a mut Edges,
    /// Moves before the instruction, other than those of [`File::moved`].
    moves: &'a mut Vec<Move>,
    members: &'a mut Vec<sources::Member>,
    /// The new instructions, which hold the old ones before the position `copied`.
    insts: Vec<Inst>,
    copied: u32,
    /// The position of the instruction, and those of its block.
    now: u32,
    block: Range<u32>,
    dual_issue: bool,
    /// The register of the latest vector result.
    last_vgpr: u16,
    under_way: UnderWay,
}

impl Assigner {
    /// Returns the registers used. After a failure the function can be allocated again.
    #[inline(never)]
    pub fn run(
        &mut self,
        function: &mut Function,
        liveness: &Liveness,
        target: Target,
        limit: Pressure,
    ) -> Result<Pressure, Full> {
        let alignment = Alignment::new(target);
        self.wishes.collect(function, liveness, alignment);
        // Scalar registers cost no occupancy to speak of, so they are never worth a move.
        let (mut bound, peak) = (limit, liveness.peak());
        for bank in [Bank::Vector, Bank::WholeWave] {
            bound[bank] = bound[bank].min(peak[bank]);
        }
        self.file.start(function, bound, limit);
        self.carrier.start(function.blocks.len());
        self.edges.detours.clear();
        self.moves.clear();
        self.block_ends.clear();
        let Assigner { wishes, file, carrier, edges, moves, members, block_ends } = self;
        let mut walk = Walk {
            insts: function.new_insts(),
            copied: 0,
            function,
            liveness,
            target,
            alignment,
            wishes,
            file,
            carrier,
            edges,
            moves,
            members,
            now: 0,
            block: 0..0,
            dual_issue: target.has(Feature::Vopd) && target.is_wave32(),
            last_vgpr: 0,
            under_way: UnderWay::default(),
        };
        walk.reserve_results();
        for block in walk.function.blocks.keys() {
            walk.block(block)?;
            block_ends.push(walk.insts.len() as u32 + walk.block.end - walk.copied);
        }
        walk.copy_up_to(walk.block.end);
        let insts = walk.insts;
        // Arguments and results are pinned, wherever the limit lies.
        if let Some(bank) = BANKS.into_iter().find(|&bank| self.file.used[bank] > limit[bank]) {
            return Err(Full(bank));
        }
        let mut start = 0;
        for (block, &end) in function.blocks.values_mut().zip(&self.block_ends) {
            block.insts = std::mem::replace(&mut start, end)..end;
        }
        function.replace_insts(insts);
        self.edges.append_blocks(function);
        Ok(self.file.used)
    }
}

impl Walk<'_> {
    fn block(&mut self, block: BlockId) -> Result<(), Full> {
        self.block = self.function.blocks[block].insts.clone();
        let logical = self.function.blocks[block].logical;
        let graphs = if logical { Chunk::MAX } else { Graph::Linear.half() };
        self.carrier.switch(self.file, self.liveness, graphs, block);
        self.now = self.block.start;
        while self.now < self.block.end {
            if self.function.insts[self.now as usize].summary.has(Traits::UNCONSTRAINED) {
                self.unconstrained_instructions();
            }
            if self.now < self.block.end {
                self.any_instruction()?;
                self.now += 1;
            }
        }
        self.now = self.block.end.saturating_sub(1);
        self.leave(block)
    }

    fn copy_up_to(&mut self, end: u32) {
        let start = std::mem::replace(&mut self.copied, end);
        self.insts.extend_from_slice(&self.function.insts[start as usize..end as usize]);
    }

    #[inline(never)]
    fn any_instruction(&mut self) -> Result<(), Full> {
        let inst = &{ self.function.insts[self.now as usize] };
        if inst.is(Pseudo::Phi) || inst.is(Pseudo::Arguments) {
            self.finish_defs(inst);
        } else if !self.plain_instruction(inst) {
            self.instruction_with_moves(inst)?;
        }
        if inst.op == Opcode::exp.into() {
            self.avoid_exported(inst);
        }
        Ok(())
    }

    fn instruction_with_moves(&mut self, inst: &Inst) -> Result<(), Full> {
        self.file.begin_instruction();
        self.note_arrivals();
        if inst.is(Pseudo::Assembly) {
            // No source may settle in a register that it clobbers.
            for def in self.function.defs(inst).iter().filter(|def| def.has(OperandFlags::PINNED)) {
                self.file.claim(def.register.0, 1);
            }
        }
        let constrained =
            inst.summary.has(Traits::BOUND_SOURCES) || self.alignment.binds_singles(inst);
        let tied = if constrained { self.place_sources(inst)? } else { None };
        let early = clobbers_early(inst);
        if !early {
            self.release_sources(inst, constrained);
        }
        self.place_defs(inst, tied)?;
        if !self.file.moved.is_empty() || !self.moves.is_empty() {
            self.rehome(if early { 0..0 } else { inst.source_range() })?;
            self.flush_moves();
        }
        self.fill_sources(inst, constrained);
        if early {
            self.release_sources(inst, constrained);
        }
        self.finish_defs(inst);
        Ok(())
    }

    /// Frees the registers of the sources that die, and of the copies made for the instruction.
    #[inline]
    fn release_sources(&mut self, inst: &Inst, constrained: bool) {
        for source in self.function.sources(inst) {
            if source.has(OperandFlags::LAST) {
                let value = self.file.values[source.value as usize];
                if value.at != NOWHERE {
                    self.file.after.remove(value.at, value.size);
                }
            }
        }
        if constrained {
            for member in self.members.iter().filter(|member| member.copied) {
                self.file.after.remove(member.register, member.size);
            }
        }
    }

    #[inline]
    fn fill_sources(&mut self, inst: &Inst, constrained: bool) {
        for source in &mut self.function.operands[inst.source_range()] {
            match source.kind {
                OperandKind::Temp => {
                    source.register = Register(self.file.values[source.value as usize].at);
                }
                OperandKind::Undefined => source.register = Register::vgpr(0),
                _ => {}
            }
        }
        if constrained {
            for member in self.members.iter() {
                if let Some(operand) = member.operand {
                    self.function.operands[operand].register = Register(member.register);
                }
            }
        }
    }

    fn place_defs(&mut self, inst: &Inst, tied: Option<u16>) -> Result<(), Full> {
        let defs = inst.def_range();
        // Those with no choice go first.
        for fixed_turn in [true, false] {
            let mut next = defs.start;
            while next < defs.end {
                let slot = slot_at(self.function, next, defs.end);
                next = slot.end;
                let head = self.function.operands[slot.start];
                let fixed = match tied {
                    Some(register) if slot.start == defs.start => Some(register),
                    _ => head.has(OperandFlags::PINNED).then_some(head.register.0),
                };
                let allocated = matches!(head.kind, OperandKind::Temp | OperandKind::Undefined);
                if fixed.is_some() != fixed_turn || !allocated {
                    continue;
                }
                let operands = &self.function.operands[slot.clone()];
                let shape = self.alignment.shape(self.function, inst, operands);
                let register = match fixed {
                    Some(register) => register,
                    None => self.choose(slot.clone(), shape, self.source_hint(inst, slot.start))?,
                };
                self.take(slot, register, shape);
            }
        }
        Ok(())
    }

    /// The source whose register makes a copy vanish, or a multiply-add shorter.
    #[inline]
    fn source_hint(&self, inst: &Inst, def: usize) -> Option<u16> {
        let source = if inst.is(Pseudo::Copy) {
            self.function.operands[def + inst.def_count as usize]
        } else {
            accumulator(inst.summary, self.function.sources(inst))?
        };
        source.temp().map(|temp| self.file.values[temp.index()].at)
    }

    /// Gives registers to a slot of results.
    #[inline]
    fn take(&mut self, slot: Range<usize>, first: u16, shape: Shape) {
        self.file.claim(first, shape.size);
        let mut register = first;
        for operand in slot {
            let size = width(self.function, self.function.operands[operand]);
            self.function.operands[operand].register = Register(register);
            self.file.after.insert(register, size as u8);
            register += size;
        }
    }

    #[inline]
    fn finish_defs(&mut self, inst: &Inst) {
        let arguments = inst.is(Pseudo::Arguments);
        if inst.summary.has(Traits::VECTOR_MEMORY) {
            self.under_way.start(self.now);
        }
        for def in self.function.defs(inst) {
            let register = def.register.0;
            match def.temp() {
                Some(temp) if !def.has(OperandFlags::LAST) => {
                    self.file.put(temp, register);
                    self.file.values[temp.index()].home = register;
                    if arguments {
                        self.file.note_used(register, width(self.function, *def));
                    }
                }
                Some(temp) if inst.summary.has(Traits::MEMORY) => {
                    self.file.holder[usize::from(register)] = temp;
                    // Whatever is written here next must wait for the load.
                    self.file.after.remove(register, width(self.function, *def) as u8);
                    let (from, until) = (self.now, self.now + LOAD_SHADOW);
                    self.file.reserved[usize::from(register)] =
                        Reservation { from, until, end: until };
                }
                _ => self.file.after.remove(register, width(self.function, *def) as u8),
            }
        }
    }

    /// Finds registers for the temporaries that were lifted out of the way. Those that die in
    /// `sources` may share them with the results.
    fn rehome(&mut self, sources: Range<usize>) -> Result<(), Full> {
        // Pairs first: they may have to displace single registers in turn.
        for size in [2, 1] {
            let mut index = 0;
            while let Some(&temp) = self.file.moved.get(index) {
                index += 1;
                let value = self.file.values[temp.index()];
                if value.at != NOWHERE || value.size != size {
                    continue;
                }
                let dies = self.function.operands[sources.clone()]
                    .iter()
                    .any(|source| source.temp() == Some(temp) && source.has(OperandFlags::LAST));
                let register = self.new_home(temp, dies)?;
                let after = self.file.after;
                self.file.settle(temp, register);
                if dies {
                    self.file.after = after;
                }
            }
        }
        Ok(())
    }

    fn new_home(&mut self, temp: Temp, dies: bool) -> Result<u16, Full> {
        let value = self.file.values[temp.index()];
        let shape = self.alignment.of(value.bank, value.size.into());
        let file = &self.file;
        let taken = if dies { file.before } else { file.before.union(&file.after) };
        let (bound, limit) = (file.bound_end(shape.bank), file.limit_end(shape.bank));
        let end = self.liveness.span(temp).end;
        let found = (taken.first_gap(shape, bound, |first| !self.is_reserved(first, shape, end)))
            .or_else(|| taken.first_gap(shape, limit, |first| !self.is_under_way(first)))
            .or_else(|| taken.first_gap(shape, limit, |_| true));
        if let Some(register) = found {
            return Ok(register);
        }
        let is_single = |register: u16| {
            !taken.has(register)
                || file.values[file.holder[usize::from(register)].index()].size == 1
        };
        let first = (first_register(shape.bank)..limit.saturating_sub(1))
            .step_by(2)
            .find(|&first| {
                shape.size == 2
                    && !file.locked.has_any(first, 2)
                    && is_single(first)
                    && is_single(first + 1)
            })
            .ok_or(Full(shape.bank))?;
        for register in [first, first + 1] {
            if self.file.before.has(register) {
                self.file.lift(self.file.holder[usize::from(register)]);
            }
        }
        Ok(first)
    }

    /// Turns the changes of register into moves.
    fn collect_moves(&mut self) {
        for temp in self.file.moved.drain(..) {
            let value = &mut self.file.values[temp.index()];
            let from = std::mem::replace(&mut value.moved_from, NOWHERE);
            if from != value.at {
                self.carrier.note_move(self.liveness.bit(temp));
                self.moves.push(Move { def: located(temp, value.at), source: located(temp, from) });
            }
        }
    }

    fn flush_moves(&mut self) {
        self.collect_moves();
        if !self.moves.is_empty() {
            self.copy_up_to(self.now);
            self.insts.push(make_copy(self.function, self.moves));
            self.moves.clear();
        }
    }
}

fn make_copy(function: &mut Function, moves: &[Move]) -> Inst {
    let (first, count) = (function.operands.len() as u32, moves.len() as u32);
    function.operands.extend(moves.iter().map(|element| element.def));
    function.operands.extend(moves.iter().map(|element| element.source));
    Inst::new(Pseudo::Copy.into(), first, count, count)
}
