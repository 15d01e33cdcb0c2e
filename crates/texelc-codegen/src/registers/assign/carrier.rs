//! Knows the registers of the temporaries that enter each block.
//!
//! Most stay in the register that they leave their own block in. Only those that were ever moved
//! after that are recorded per block, and the file is changed only where two live sets differ, so a
//! block costs little however much passes through it.

use super::file::{File, NOBODY};
use crate::machine::{BlockId, Temp};
use crate::registers::graph::Graph;
use crate::registers::liveness::sets::{Chunk, MOST_BITS, MOST_CHUNKS, for_each_bit, locate};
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
    /// Those that may be away from their usual register.
    displaced: [Chunk; MOST_CHUNKS],
    /// Between blocks, those that are in the file.
    present: [Chunk; MOST_CHUNKS],
    /// For each node that an edge has reached, its part of `records`.
    entries: Vec<Option<Range<u32>>>,
    /// Bits in rising order, each with its register.
    records: Vec<(u16, u16)>,
}

impl Carrier {
    pub fn start(&mut self, blocks: usize) {
        self.owners.resize(MOST_BITS, Owner { temp: NOBODY, register: 0 });
        (self.displaced, self.present) = Default::default();
        reset(&mut self.entries, blocks * 2, None);
        self.records.clear();
    }

    pub fn note_move(&mut self, bit: u16) {
        if bit != LOCAL {
            let (index, bit) = locate(bit);
            self.displaced[index] |= bit;
        }
    }

    pub fn is_decided(&self, graph: Graph, block: BlockId) -> bool {
        self.entries[graph.node(block)].is_some()
    }

    /// Not 0 in the half of a graph on which something may leave the block in an unusual register.
    #[inline]
    pub fn unsettled(&self, liveness: &Liveness, block: BlockId) -> Chunk {
        let chunks = liveness.sets.of(block).iter().zip(&self.displaced);
        chunks.fold(0, |all, (live, displaced)| all | live.leaving & displaced)
    }

    /// What [`Self::decide`] would do after a settled block, unless the block is decided.
    pub fn decide_as_usual(&mut self, graph: Graph, block: BlockId) {
        self.entries[graph.node(block)].get_or_insert(0..0);
    }

    /// Makes the registers that the block's live-in set has now those that it starts with.
    pub fn decide(&mut self, file: &File, liveness: &Liveness, graph: Graph, block: BlockId) {
        let start = self.records.len() as u32;
        for (index, live) in liveness.sets.of(block).iter().enumerate() {
            for_each_bit(index, live.entering & graph.half() & self.displaced[index], |bit| {
                let owner = self.owners[usize::from(bit)];
                self.records.push((bit, file.values[owner.temp.index()].at));
            });
        }
        self.entries[graph.node(block)] = Some(start..self.records.len() as u32);
    }

    /// The register in which the owner of a bit enters the block.
    #[inline(always)]
    fn entering(&self, bit: u16, block: BlockId) -> Owner {
        let mut owner = self.owners[usize::from(bit)];
        if let Some(range) = &self.entries[Graph::of_bit(bit).node(block)]
            && !range.is_empty()
            && let records = &self.records[range.start as usize..range.end as usize]
            && let Ok(found) = records.binary_search_by_key(&bit, |record| record.0)
        {
            owner.register = records[found].1;
        }
        owner
    }

    /// Visits what enters the block with its register; with `only_displaced`, just what could be
    /// anywhere else.
    #[inline]
    pub fn for_each_entering(
        &self,
        liveness: &Liveness,
        (graph, block): (Graph, BlockId),
        only_displaced: bool,
        mut visit: impl FnMut(Temp, u16),
    ) {
        for (index, live) in liveness.sets.of(block).iter().enumerate() {
            let wanted = if only_displaced { self.displaced[index] } else { Chunk::MAX };
            for_each_bit(index, live.entering & graph.half() & wanted, |bit| {
                let Owner { temp, register } = self.entering(bit, block);
                visit(temp, register);
            });
        }
    }

    /// Brings the registers of some graphs, given by their halves, into the state in which `block`
    /// starts.
    #[inline]
    pub fn switch(&mut self, file: &mut File, liveness: &Liveness, graphs: Chunk, block: BlockId) {
        let (sets, mut is_complete) = (liveness.sets.of(block), true);
        for (index, live) in sets.iter().enumerate().take(MOST_CHUNKS) {
            let stale = self.present[index] & graphs & (!live.entering | self.displaced[index]);
            self.drop_from(file, index, stale);
            is_complete &= live.entering & graphs & !self.present[index] == 0;
        }
        for (index, live) in sets.iter().enumerate().filter(|_| !is_complete) {
            let missing = live.entering & graphs & !self.present[index];
            self.present[index] |= missing;
            for_each_bit(index, missing, |bit| {
                let Owner { temp, register } = self.entering(bit, block);
                file.put(temp, register);
            });
        }
    }

    /// Frees the registers of those that still have one.
    #[inline(always)]
    fn drop_from(&mut self, file: &mut File, index: usize, chunk: Chunk) {
        self.present[index] &= !chunk;
        for_each_bit(index, chunk, |bit| {
            let temp = self.owners[usize::from(bit)].temp;
            let value = file.values[temp.index()];
            let holds = |register: u16| file.holder[usize::from(register)] == temp;
            if holds(value.at) && holds(value.at + u16::from(value.size) - 1) {
                file.after.remove(value.at, value.size);
            }
        });
    }

    /// Leaves in the file exactly what is live at the block's end.
    #[inline]
    pub fn leave(&mut self, file: &mut File, liveness: &Liveness, block: BlockId) {
        for (index, live) in liveness.sets.of(block).iter().enumerate().take(MOST_CHUNKS) {
            self.drop_from(file, index, live.entering & !live.leaving);
            self.present[index] |= live.leaving;
        }
        for &temp in liveness.defined.of(block) {
            let bit = liveness.bit(temp);
            self.owners[usize::from(bit)] = Owner { temp, register: file.values[temp.index()].at };
            let (index, bit) = locate(bit);
            self.displaced[index] &= !bit;
        }
    }
}
