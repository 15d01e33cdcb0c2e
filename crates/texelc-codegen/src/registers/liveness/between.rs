//! What is live between blocks.
//!
//! A temporary has a bit in the live sets only for the blocks that it spans, so a set's size does
//! not grow with the function. One backward pass and one over the loops then suffice (Brandner and
//! others, "Computing Liveness Sets for SSA-Form Programs").
//!
//! With a loop over blocks 1 to 3, a temporary of block 0 that block 2 uses spans blocks 0 to 3: the
//! next iteration needs it again. The backward pass makes it live into blocks 2 and 1, and the pass
//! over the loops, since it is live into the header, into block 3. From block 4 on its bit is free.

use super::{BlockLiveness, Crossing, LOCAL, Life, Liveness, NONE, Origin, Span};
use crate::machine::{
    Bank, Block, BlockId, Function, Inst, Pseudo, Temp, TempInfo, Traits, for_each_temp,
};
use crate::registers::bit_set::BitSet;
use crate::registers::graph::{Graph, for_each_output};
use crate::registers::pressure::Packed;
use crate::registers::{Pressure, reset};
use crate::{Error, Result};

impl Liveness {
    /// Returns false, and gives up, where far more is live than the registers could hold.
    pub fn run(&mut self, function: &mut Function) -> Result<bool> {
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
        self.crossing.clear();
        if function.blocks.len() > 1 {
            self.collect_uses(function);
            if !self.assign_bits(function) {
                return Ok(false);
            }
            self.propagate(function);
            self.finish_exits(function);
        }
        function.blocks.keys().for_each(|block| self.mark_last_uses(function, block));
        let entry = &self.blocks[BlockId::ENTRY];
        let is_empty = function.blocks[BlockId::ENTRY].insts.is_empty();
        if Packed::ZERO != if is_empty { entry.at_exit.into() } else { self.before[0] } {
            return Err(Error::internal("a temporary is used where it is not defined"));
        }
        Ok(true)
    }

    fn enter(&mut self, id: BlockId, block: &Block) {
        while self.loops.pop_if(|inner| inner.1 < id).is_some() {}
        if let Some(last) = block.loop_end {
            self.loops.push((id, last));
        }
    }

    fn collect_uses(&mut self, function: &Function) {
        let blank = Origin { def_block: BlockId::ENTRY, seen_in: BlockId::ENTRY, crossing: NONE };
        reset(&mut self.origins, function.temps.len(), blank);
        self.uses.clear();
        self.outputs.clear();
        self.loops.clear();
        for (id, block) in function.blocks.iter() {
            self.enter(id, block);
            let first = self.uses.len();
            // A temporary counts to the entry until another block defines it.
            if id != BlockId::ENTRY {
                self.collect_in(function, id, function.block_insts(block));
            }
            self.blocks[id].used = (first as u32, self.uses.len() as u32);
            for index in first..self.uses.len() {
                self.note_use(self.uses[index].1, id);
            }
            for_each_output(function, id, |input| {
                if let Some(temp) = function.operands[input.source].temp() {
                    self.note_use(temp, id);
                    self.outputs.push((id, temp));
                }
            });
        }
    }

    /// Lists each temporary of another block once.
    #[inline(always)]
    fn collect_in(&mut self, function: &Function, id: BlockId, insts: &[Inst]) {
        let (operands, origins) = (&function.operands[..], &mut self.origins[..]);
        for inst in insts {
            let (defs, sources) = inst.split(operands);
            if !inst.is(Pseudo::Phi) {
                for_each_temp(sources, |temp| {
                    if std::mem::replace(&mut origins[temp.index()].seen_in, id) != id {
                        self.uses.push((id, temp));
                    }
                });
            }
            let mut define = |temp: Temp| {
                let origin = &mut origins[temp.index()];
                (origin.def_block, origin.seen_in) = (id, id);
            };
            match defs {
                [def] if inst.summary.has(Traits::UNCONSTRAINED) => define(Temp(def.value)),
                _ => for_each_temp(defs, define),
            }
        }
    }

    #[inline]
    fn note_use(&mut self, temp: Temp, block: BlockId) {
        let origin = &mut self.origins[temp.index()];
        let def_block = origin.def_block;
        if origin.crossing == NONE {
            origin.crossing = self.crossing.len() as u32;
            self.crossing.push(Crossing { temp, def_block, last_block: block });
        }
        let crossing = &mut self.crossing[origin.crossing as usize];
        if crossing.last_block <= block {
            let around = self.loops.partition_point(|outer| outer.0 <= def_block);
            crossing.last_block = self.loops.get(around).map_or(block, |around| around.1);
        }
    }

    fn assign_bits(&mut self, function: &Function) -> bool {
        sort_by_block(&mut self.crossing, &mut self.block_counts, function, |it| it.def_block);
        self.by_last_block.clear();
        self.by_last_block.extend(self.crossing.iter().map(|it| (it.last_block, it.temp)));
        sort_by_block(&mut self.by_last_block, &mut self.block_counts, function, |entry| entry.0);
        let mut ending = self.by_last_block.iter().peekable();
        let mut taken = BitSet::default();
        for crossing in &self.crossing {
            while let Some((_, temp)) = ending.next_if(|entry| entry.0 < crossing.def_block) {
                taken.remove(self.lives[temp.index()].bit, 1);
            }
            let life = &mut self.lives[crossing.temp.index()];
            let graph = Graph::of(function.temp(crossing.temp).bank);
            match taken.first_absent(graph as u16 * BitSet::BITS / 2) {
                Some(bit) if graph.bits().has(bit) && bit != LOCAL => life.bit = bit,
                _ => return false,
            }
            taken.insert(life.bit, 1);
        }
        true
    }

    /// Adds what the successors need to what is live at a block's end.
    #[inline]
    fn gather(&mut self, id: BlockId, block: &Block) {
        let mut live_out = self.blocks[id].live_out;
        for &to in &block.logical_succs {
            live_out.add_half(&self.blocks[to].live_in, Graph::Logical as usize);
        }
        for to in block.exit.successors() {
            live_out.add_half(&self.blocks[to].live_in, Graph::Linear as usize);
        }
        self.blocks[id].live_out = live_out;
    }

    fn propagate(&mut self, function: &Function) {
        for &(block, temp) in &self.uses {
            self.blocks[block].live_in.insert(self.lives[temp.index()].bit, 1);
        }
        for &(block, temp) in &self.outputs {
            self.blocks[block].live_out.insert(self.lives[temp.index()].bit, 1);
        }
        let mut defined = self.crossing.len();
        for (id, block) in function.blocks.iter().rev() {
            self.gather(id, block);
            let sets = &mut self.blocks[id];
            sets.live_in = sets.live_in.union(&sets.live_out);
            while let Some(crossing) =
                self.crossing[..defined].last().filter(|it| it.def_block >= id)
            {
                sets.live_in.remove(self.lives[crossing.temp.index()].bit, 1);
                defined -= 1;
            }
        }
        self.loops.clear();
        for (id, block) in function.blocks.iter() {
            self.enter(id, block);
            if let Some(&(header, _)) = self.loops.iter().rfind(|around| around.0 != id) {
                let mut around = self.blocks[header].live_in;
                if !block.logical {
                    around = around.intersection(Graph::Linear.bits());
                }
                let sets = &mut self.blocks[id];
                sets.live_in = sets.live_in.union(&around);
            }
        }
    }

    /// Completes the live-out sets, weighs them, and ends the spans of their members.
    fn finish_exits(&mut self, function: &Function) {
        let (mut pairs, mut whole_wave) = (BitSet::default(), BitSet::default());
        let (mut defined, mut ended) = (0, 0);
        self.loops.clear();
        for (id, block) in function.blocks.iter() {
            self.enter(id, block);
            if !self.loops.is_empty() {
                self.gather(id, block);
            }
            let first = defined;
            while let Some(crossing) = self.crossing.get(defined).filter(|it| it.def_block == id) {
                let (bit, info) = (self.bit(crossing.temp), function.temp(crossing.temp));
                for (set, is_member) in
                    [(&mut pairs, info.size == 2), (&mut whole_wave, info.bank == Bank::WholeWave)]
                {
                    if is_member { set.insert(bit, 1) } else { set.remove(bit, 1) }
                }
                defined += 1;
            }
            let sets = &mut self.blocks[id];
            sets.defined = (first as u32, defined as u32);
            let whole_wave = sets.live_out.count_within(&whole_wave);
            let [vector, linear] = sets.live_out.count_halves();
            let scalar = linear + sets.live_out.count_within(&pairs) - whole_wave;
            sets.at_exit = Pressure::new(scalar, vector, whole_wave);
            while let Some((_, temp)) = self.by_last_block.get(ended).filter(|entry| entry.0 == id)
            {
                let leaves = sets.live_out.has(self.lives[temp.index()].bit);
                self.lives[temp.index()].span.end =
                    if leaves { block.insts.end } else { block.insts.start };
                ended += 1;
            }
        }
    }
}

/// A counting sort.
fn sort_by_block<T: Copy>(
    items: &mut Vec<T>,
    starts: &mut Vec<u32>,
    function: &Function,
    block: impl Fn(&T) -> BlockId,
) {
    let count = items.len();
    reset(starts, function.blocks.len(), 0);
    items.iter().for_each(|item| starts[block(item).0 as usize] += 1);
    starts.iter_mut().fold(0, |next, start| next + std::mem::replace(start, next));
    items.extend_from_within(..);
    let (sorted, unsorted) = items.split_at_mut(count);
    for item in unsorted {
        let start = &mut starts[block(item).0 as usize];
        sorted[*start as usize] = *item;
        *start += 1;
    }
    items.truncate(count);
}
