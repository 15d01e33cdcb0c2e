//! What is live between blocks.
//!
//! A temporary has a bit in the live sets only for the blocks that it spans, so a set's size does
//! not grow with the function. One backward pass and one over the loops then suffice (Brandner and
//! others, "Computing Liveness Sets for SSA-Form Programs").
//!
//! With a loop over blocks 1 to 3, a temporary of block 0 that block 2 uses spans blocks 0 to 3: the
//! next iteration needs it again. The backward pass makes it live into blocks 2 and 1, and the pass
//! over the loops, since it is live into the header, into block 3. From block 4 on its bit is free.

use super::{BlockLiveness, Crossing, LOCAL, Life, Liveness, NO_BLOCK, NONE, Origin, Span};
use crate::machine::{Bank, Block, BlockId, Function, Pseudo, Temp, TempInfo, for_each_temp};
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
            seen: 0,
            bit: LOCAL,
        };
        self.lives.clear();
        self.lives.extend(function.temps.iter().map(blank));
        self.blocks.reset(function.blocks.len(), BlockLiveness::default());
        self.before.resize(function.insts.len(), Packed::ZERO);
        self.crossing.clear();
        self.tick = 0;
        if function.blocks.len() > 1 {
            self.collect_uses(function);
            if !self.assign_bits(function) {
                return Ok(false);
            }
            self.propagate(function);
            if !self.blocks[BlockId::ENTRY].live_in.is_empty() {
                return Err(Error::internal("a temporary is used where it is not defined"));
            }
            self.finish_exits(function);
        }
        function.blocks.keys().for_each(|block| self.mark_last_uses(function, block));
        Ok(true)
    }

    fn enter(&mut self, id: BlockId, block: &Block) {
        while self.loops.pop_if(|inner| inner.1 < id).is_some() {}
        self.loops.extend(block.loop_end.map(|last| (id, last)));
    }

    fn collect_uses(&mut self, function: &Function) {
        reset(&mut self.origins, function.temps.len(), Origin { block: NO_BLOCK, crossing: NONE });
        self.uses.clear();
        self.loops.clear();
        for (id, block) in function.blocks.iter() {
            self.enter(id, block);
            for inst in function.block_insts(block) {
                let operands = &function.operands[inst.first as usize..inst.source_range().end];
                let (defs, sources) = operands.split_at(inst.def_count as usize);
                // Nothing reaches the entry from elsewhere.
                if id != BlockId::ENTRY && !inst.is(Pseudo::Phi) {
                    for_each_temp(sources, |temp| {
                        if self.origins[temp.index()].block != id {
                            self.note_use(temp, id, false);
                        }
                    });
                }
                for_each_temp(defs, |temp| self.origins[temp.index()].block = id);
            }
            for_each_output(function, id, |input| {
                if let Some(temp) = function.operands[input.source].temp() {
                    self.note_use(temp, id, true);
                }
            });
        }
    }

    #[inline]
    fn note_use(&mut self, temp: Temp, block: BlockId, at_exit: bool) {
        let origin = &mut self.origins[temp.index()];
        let def_block = origin.block;
        if origin.crossing == NONE {
            origin.crossing = self.crossing.len() as u32;
            self.crossing.push(Crossing { temp, def_block, last_block: block, used_in: NO_BLOCK });
        }
        let crossing = &mut self.crossing[origin.crossing as usize];
        if std::mem::replace(&mut crossing.used_in, block) == block && !at_exit {
            return;
        }
        if crossing.last_block <= block {
            let around = self.loops.partition_point(|outer| outer.0 <= def_block);
            crossing.last_block = self.loops.get(around).map_or(block, |around| around.1);
        }
        self.uses.push((block, temp, at_exit));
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
            live_out = live_out.union(&self.blocks[to].live_in.intersection(Graph::Logical.bits()));
        }
        for to in block.exit.successors() {
            live_out = live_out.union(&self.blocks[to].live_in.intersection(Graph::Linear.bits()));
        }
        self.blocks[id].live_out = live_out;
    }

    fn propagate(&mut self, function: &Function) {
        for &(block, temp, at_exit) in &self.uses {
            let block = &mut self.blocks[block];
            let set = if at_exit { &mut block.live_out } else { &mut block.live_in };
            set.insert(self.lives[temp.index()].bit, 1);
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
    // A temporary without a definition counts to the last block.
    let (count, last) = (items.len(), function.blocks.len() - 1);
    reset(starts, last + 1, 0);
    items.iter().for_each(|item| starts[last.min(block(item).0 as usize)] += 1);
    starts.iter_mut().fold(0, |next, start| next + std::mem::replace(start, next));
    items.extend_from_within(..);
    let (sorted, unsorted) = items.split_at_mut(count);
    for item in unsorted {
        let start = &mut starts[last.min(block(item).0 as usize)];
        sorted[*start as usize] = *item;
        *start += 1;
    }
    items.truncate(count);
}
