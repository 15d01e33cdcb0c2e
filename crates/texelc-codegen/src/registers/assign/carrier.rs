//! Knows the registers of the temporaries that enter each block.
//!
//! Most stay in the register that they leave their own block in. Only those that were ever moved
//! after that are recorded per block, and the file is changed only where two live sets differ, so a
//! block costs little however much passes through it.

use super::file::{File, NOBODY};
use crate::machine::{BlockId, Temp};
use crate::registers::bit_set::BitSet;
use crate::registers::graph::Graph;
use crate::registers::liveness::{LOCAL, Liveness};
use crate::registers::reset;
use std::ops::Range;

/// The temporary that has a bit of the live sets now, and its usual register.
#[derive(Clone, Copy)]
struct Owner {
    temp: Temp,
    register: u16,
}

#[derive(Default)]
pub struct Carrier {
    owners: Vec<Owner>,
    /// How many of the crossing temporaries are defined.
    defined: usize,
    /// Those that may be away from their usual register.
    displaced: BitSet,
    /// Between blocks, those that are in the file.
    present: BitSet,
    /// For each node that an edge has reached, its part of `records`.
    entries: Vec<Option<Range<u32>>>,
    /// Bits in rising order, each with its register.
    records: Vec<(u16, u16)>,
}

impl Carrier {
    pub fn start(&mut self, blocks: usize) {
        self.owners.resize(BitSet::BITS.into(), Owner { temp: NOBODY, register: 0 });
        (self.defined, self.displaced, self.present) = Default::default();
        reset(&mut self.entries, blocks * 2, None);
        self.records.clear();
    }

    pub fn note_move(&mut self, bit: u16) {
        if bit != LOCAL {
            self.displaced.insert(bit, 1);
        }
    }

    pub fn is_decided(&self, graph: Graph, block: BlockId) -> bool {
        self.entries[graph.node(block)].is_some()
    }

    /// Whether all that leaves the block on this graph is in its usual register.
    #[inline]
    pub fn is_settled(&self, liveness: &Liveness, graph: Graph, block: BlockId) -> bool {
        let live_out = liveness.blocks[block].live_out.intersection(graph.bits());
        live_out.intersection(&self.displaced).is_empty()
    }

    /// What [`Self::decide`] would do after a settled block, unless the block is decided.
    pub fn decide_as_usual(&mut self, graph: Graph, block: BlockId) {
        self.entries[graph.node(block)].get_or_insert(0..0);
    }

    /// Makes the registers that the block's live-in set has now those that it starts with.
    pub fn decide(&mut self, file: &File, liveness: &Liveness, graph: Graph, block: BlockId) {
        let start = self.records.len() as u32;
        let live_in = liveness.blocks[block].live_in.intersection(graph.bits());
        live_in.intersection(&self.displaced).for_each(|bit| {
            let owner = self.owners[usize::from(bit)];
            self.records.push((bit, file.values[owner.temp.index()].at));
        });
        self.entries[graph.node(block)] = Some(start..self.records.len() as u32);
    }

    /// Visits the members of `set` with the registers in which they enter the block.
    #[inline]
    fn visit(&self, set: &BitSet, block: BlockId, mut visit: impl FnMut(Temp, u16)) {
        let mut records = Graph::BOTH.map(|graph| {
            let range = self.entries[graph.node(block)].clone().unwrap_or_default();
            &self.records[range.start as usize..range.end as usize]
        });
        set.for_each(|bit| {
            let Owner { temp, mut register } = self.owners[usize::from(bit)];
            let records = &mut records[usize::from(bit >= BitSet::BITS / 2)];
            if let [(recorded, entry), rest @ ..] = *records
                && *recorded == bit
            {
                (register, *records) = (*entry, rest);
            }
            visit(temp, register);
        });
    }

    pub fn for_each_entering(
        &self,
        liveness: &Liveness,
        graph: Graph,
        block: BlockId,
        visit: impl FnMut(Temp, u16),
    ) {
        self.visit(&liveness.blocks[block].live_in.intersection(graph.bits()), block, visit);
    }

    /// Like [`Self::for_each_entering`], but leaves out those that cannot be anywhere else.
    pub fn for_each_displaced(
        &self,
        liveness: &Liveness,
        graph: Graph,
        block: BlockId,
        visit: impl FnMut(Temp, u16),
    ) {
        let live_in = liveness.blocks[block].live_in.intersection(graph.bits());
        self.visit(&live_in.intersection(&self.displaced), block, visit);
    }

    /// Brings the registers of these graphs into the state in which `block` starts.
    #[inline]
    pub fn switch(
        &mut self,
        file: &mut File,
        liveness: &Liveness,
        graphs: &[Graph],
        block: BlockId,
    ) {
        let bits = graphs.iter().fold(BitSet::default(), |bits, graph| bits.union(graph.bits()));
        let wanted = liveness.blocks[block].live_in.intersection(&bits);
        let kept = wanted.intersection(&self.present).without(&self.displaced);
        self.drop_from(file, &self.present.intersection(&bits).without(&kept));
        self.visit(&wanted.without(&kept), block, |temp, register| file.put(temp, register));
        self.present = self.present.without(&bits).union(&wanted);
    }

    /// Frees the registers of those that still have one.
    #[inline]
    fn drop_from(&self, file: &mut File, set: &BitSet) {
        set.for_each(|bit| {
            let temp = self.owners[usize::from(bit)].temp;
            let value = file.values[temp.index()];
            let mut registers = value.at..value.at + u16::from(value.size);
            if registers.all(|register| file.holder[usize::from(register)] == temp) {
                file.after.remove(value.at, value.size);
            }
        });
    }

    /// Leaves in the file exactly what is live at the block's end.
    pub fn leave(&mut self, file: &mut File, liveness: &Liveness, block: BlockId) {
        let sets = &liveness.blocks[block];
        let stale = sets.live_in.without(&sets.live_out);
        self.drop_from(file, &stale);
        self.present = self.present.without(&stale).union(&sets.live_out);
        while let Some(crossing) =
            liveness.crossing.get(self.defined).filter(|it| it.def_block == block)
        {
            let (temp, bit) = (crossing.temp, liveness.bit(crossing.temp));
            self.owners[usize::from(bit)] = Owner { temp, register: file.values[temp.index()].at };
            self.displaced.remove(bit, 1);
            self.defined += 1;
        }
    }
}
