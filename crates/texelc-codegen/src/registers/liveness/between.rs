//! What is live between blocks.
//!
//! A temporary has a bit in the live sets only for the blocks that it spans, so a set's size does
//! not grow with the function. One backward pass and one over the loops then suffice (Brandner and
//! others, "Computing Liveness Sets for SSA-Form Programs").
//!
//! With a loop over blocks 1 to 3, a temporary of block 0 that block 2 uses spans blocks 0 to 3: the
//! next iteration needs it again. The backward pass makes it live into blocks 2 and 1, and the pass
//! over the loops, since it is live into the header, into block 3. From block 4 on its bit is free.

use super::sets::{Chunk, MOST_CHUNKS, locate};
use super::{BlockLiveness, Crossing, LOCAL, Life, Liveness, Span};
use crate::machine::{Bank, Block, BlockId, Function, Temp, TempInfo};
use crate::registers::dead_code::DeadCode;
use crate::registers::graph::Graph;
use crate::registers::pressure::Packed;
use crate::registers::{Pressure, reset};
use crate::{Error, Result};

impl Liveness {
    /// Returns false, and gives up, where far more is live than the registers could hold.
    #[inline(never)]
    pub fn run(&mut self, function: &mut Function, found: &DeadCode) -> Result<bool> {
        let blank = |info: &TempInfo| Life {
            weight: Packed::new(info.bank, info.size.into()),
            span: Span::default(),
            until: 0,
            bit: LOCAL,
        };
        self.lives.clear();
        self.lives.extend(function.temps.iter().map(blank));
        self.blocks.reset(function.blocks.len(), BlockLiveness::default());
        self.before.resize(function.insts.len(), Packed::ZERO);
        self.find_crossing(function, found);
        let Some(width) = self.assign_bits(function) else { return Ok(false) };
        self.sets.reset(function.blocks.len(), width);
        self.seed_sets(function);
        (0..width).for_each(|index| self.propagate(function, index));
        self.finish_exits(function);
        function.blocks.keys().for_each(|block| self.mark_last_uses(function, block));
        if self.sets.of(BlockId::ENTRY).iter().any(|live| live.entering != 0) {
            return Err(Error::internal("a temporary is used where it is not defined"));
        }
        Ok(true)
    }

    #[inline(always)]
    fn enter(&mut self, id: BlockId, block: &Block) {
        while self.loops.pop_if(|inner| inner.1 < id).is_some() {}
        if let Some(last) = block.loop_end {
            self.loops.push((id, last));
        }
    }

    fn find_crossing(&mut self, function: &Function, found: &DeadCode) {
        let count = function.blocks.len();
        self.used.fill(count, found.uses().iter().copied());
        self.outputs.find(function);
        self.crossing.clear();
        self.loops.clear();
        reset(&mut self.places, if count > 1 { function.temps.len() } else { 0 }, 0);
        for (id, block) in function.blocks.iter() {
            self.enter(id, block);
            let mut note_use = |temp: Temp| {
                let place = &mut self.places[temp.index()];
                if *place == 0 {
                    let def_block = found.def_block(temp);
                    self.crossing.push(Crossing { temp, def_block, last_block: id });
                    *place = self.crossing.len() as u32;
                }
                let crossing = &mut self.crossing[*place as usize - 1];
                if crossing.last_block <= id {
                    let around = self.loops.partition_point(|outer| outer.0 <= crossing.def_block);
                    crossing.last_block = self.loops.get(around).map_or(id, |around| around.1);
                }
            };
            self.used.of(id).iter().for_each(|&temp| note_use(temp));
            for output in self.outputs.of(id) {
                if let Some(temp) = function.operands[output.source()].temp() {
                    note_use(temp);
                }
            }
        }
        self.defined.fill(count, self.crossing.iter().map(|it| (it.def_block, it.temp)));
        self.ended.fill(count, self.crossing.iter().map(|it| (it.last_block, it.temp)));
    }

    /// Returns how many chunks the sets need.
    fn assign_bits(&mut self, function: &Function) -> Option<usize> {
        let (mut taken, mut width) = ([0u64; 2 * MOST_CHUNKS], 0);
        for block in function.blocks.keys() {
            for &temp in self.defined.of(block) {
                let graph = Graph::of(function.temp(temp).bank);
                let mut words = (0..MOST_CHUNKS).map(|index| 2 * index + graph as usize);
                let word = words.find(|&word| taken[word] != u64::MAX)?;
                self.lives[temp.index()].bit =
                    (64 * word as u32 + taken[word].trailing_ones()) as u16;
                taken[word] |= taken[word] + 1;
                width = width.max(word / 2 + 1);
            }
            for &temp in self.ended.of(block) {
                let bit = self.lives[temp.index()].bit;
                *taken.get_mut(usize::from(bit / 64))? &= !(1 << (bit % 64));
            }
        }
        Some(width)
    }

    fn seed_sets(&mut self, function: &Function) {
        for block in function.blocks.keys() {
            for temp in self.used.of(block) {
                let (index, bit) = locate(self.lives[temp.index()].bit);
                self.sets.at(block, index).entering |= bit;
            }
            for output in self.outputs.of(block) {
                if let Some(temp) = function.operands[output.source()].temp() {
                    let (index, bit) = locate(self.lives[temp.index()].bit);
                    self.sets.at(block, index).leaving |= bit;
                }
            }
        }
    }

    /// Adds what the successors need to what is live at a block's end.
    #[inline(always)]
    fn gather(&mut self, id: BlockId, block: &Block, index: usize) {
        let mut leaving = 0;
        for &to in &block.logical_succs {
            leaving |= self.sets.at(to, index).entering & Graph::Logical.half();
        }
        for to in block.exit.successors() {
            leaving |= self.sets.at(to, index).entering & Graph::Linear.half();
        }
        self.sets.at(id, index).leaving |= leaving;
    }

    /// Solves for the chunks with one index.
    fn propagate(&mut self, function: &Function, index: usize) {
        let mut has_loop = false;
        for (id, block) in function.blocks.iter().rev() {
            self.gather(id, block, index);
            let live = self.sets.at(id, index);
            live.entering |= live.leaving;
            for temp in self.defined.of(id) {
                let (own, bit) = locate(self.lives[temp.index()].bit);
                live.entering &= if own == index { !bit } else { Chunk::MAX };
            }
            has_loop |= block.loop_end.is_some();
        }
        if !has_loop {
            return;
        }
        self.loops.clear();
        for (id, block) in function.blocks.iter() {
            self.enter(id, block);
            if let Some(&(header, _)) = self.loops.iter().rfind(|around| around.0 != id) {
                let graphs = if block.logical { Chunk::MAX } else { Graph::Linear.half() };
                let around = self.sets.at(header, index).entering & graphs;
                self.sets.at(id, index).entering |= around;
            }
        }
        self.loops.clear();
        for (id, block) in function.blocks.iter() {
            self.enter(id, block);
            if !self.loops.is_empty() {
                self.gather(id, block, index);
            }
        }
    }

    /// Weighs what leaves each block, and ends the spans of the crossing temporaries.
    fn finish_exits(&mut self, function: &Function) {
        // Of the linear half.
        let (mut pairs, mut whole_wave) = ([0u64; MOST_CHUNKS], [0u64; MOST_CHUNKS]);
        for (id, block) in function.blocks.iter() {
            for &temp in self.defined.of(id) {
                let ((index, bit), info) = (locate(self.bit(temp)), function.temp(temp));
                let bit = (bit >> 64) as u64;
                let with = |set: u64, is_member| if is_member { set | bit } else { set & !bit };
                pairs[index] = with(pairs[index], info.size == 2);
                whole_wave[index] = with(whole_wave[index], info.bank == Bank::WholeWave);
            }
            let (sets, mut at_exit) = (self.sets.of(id), Pressure::default());
            for (live, (pairs, whole_wave)) in sets.iter().zip(pairs.iter().zip(&whole_wave)) {
                let (logical, linear) = (live.leaving as u64, (live.leaving >> 64) as u64);
                at_exit[Bank::Vector] += logical.count_ones();
                at_exit[Bank::Scalar] +=
                    (linear & !whole_wave).count_ones() + (linear & pairs).count_ones();
                if linear & whole_wave != 0 {
                    at_exit[Bank::WholeWave] += (linear & whole_wave).count_ones();
                }
            }
            self.blocks[id].at_exit = at_exit;
            for temp in self.ended.of(id) {
                let life = &mut self.lives[temp.index()];
                let (index, bit) = locate(life.bit);
                let leaves = sets[index].leaving & bit != 0;
                life.span.end = if leaves { block.insts.end } else { block.insts.start };
            }
        }
    }
}
