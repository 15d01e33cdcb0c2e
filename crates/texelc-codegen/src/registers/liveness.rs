//! Which temporaries are live where, and how many registers that takes.
//!
//! Live-in sets come from walking up from each use to the definition (Brandner and others,
//! "Computing Liveness Sets for SSA-Form Programs"), which costs as much as the sets are large. The
//! walk gives up as soon as one set outgrows the register file, so the cost per block is bounded.

use super::graph::{Graph, for_each_output};
use super::{Pressure, reset};
use crate::machine::{Bank, BlockId, Function, InstFlags, OperandFlags, Pseudo, Temp};
use crate::{Error, Result};
use std::ops::Range;

const NONE: u32 = u32::MAX;

/// The stretch of the layout outside which a temporary is not live, as instruction positions.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy)]
struct Uses {
    def_block: BlockId,
    /// The newest entry of [`Liveness::use_blocks`].
    newest: u32,
}

#[derive(Default)]
pub struct Liveness {
    uses: Vec<Uses>,
    /// Linked lists of the blocks, other than its own, that use a temporary.
    use_blocks: Vec<(BlockId, u32)>,
    crossing: Vec<Temp>,
    stack: Vec<BlockId>,
    visited_by: Vec<u32>,
    found: Vec<(u32, Temp)>,
    /// Where each node's set starts in `live_in`.
    starts: Vec<u32>,
    live_in: Vec<Temp>,
    /// The block in which the backward walk last saw the temporary live.
    live_in_block: Vec<BlockId>,
    pub spans: Vec<Span>,
    /// The pressure of each block's live-in sets.
    pub at_entry: Vec<Pressure>,
    pub peak: Pressure,
}

impl Liveness {
    /// The part of a table parallel to all live-in sets that belongs to one of them.
    pub fn live_in_range(&self, graph: Graph, block: BlockId) -> Range<usize> {
        let node = graph.node(block);
        self.starts[node] as usize..self.starts[node + 1] as usize
    }

    /// The temporaries that are live at a block's start, without its phis.
    pub fn live_in(&self, graph: Graph, block: BlockId) -> &[Temp] {
        &self.live_in[self.live_in_range(graph, block)]
    }

    pub fn live_in_total(&self) -> usize {
        self.live_in.len()
    }

    /// Computes the live-in sets. Returns false if one has more than `most` members.
    pub fn find_live_in(&mut self, function: &Function, most: u32) -> Result<bool> {
        reset(&mut self.starts, function.blocks.len() * 2 + 2, 0);
        self.live_in.clear();
        if function.blocks.len() == 1 {
            return Ok(true);
        }
        self.collect_uses(function);
        reset(&mut self.visited_by, function.blocks.len(), NONE);
        self.found.clear();
        for index in 0..self.crossing.len() {
            if !self.walk_up(function, self.crossing[index], most)? {
                return Ok(false);
            }
        }
        // A counting sort. The counts stand two entries late and the cursors one, which leaves the
        // starts in place.
        for node in 2..self.starts.len() {
            self.starts[node] += self.starts[node - 1];
        }
        self.live_in.resize(self.found.len(), Temp(0));
        for &(node, temp) in &self.found {
            let cursor = &mut self.starts[node as usize + 1];
            self.live_in[*cursor as usize] = temp;
            *cursor += 1;
        }
        Ok(true)
    }

    fn collect_uses(&mut self, function: &Function) {
        reset(&mut self.uses, function.temps.len(), Uses { def_block: NONE, newest: NONE });
        self.use_blocks.clear();
        self.crossing.clear();
        for (id, block) in (0..).zip(&function.blocks) {
            for inst in function.block_insts(block) {
                if !inst.is(Pseudo::Phi) {
                    for temp in function.sources(inst).iter().filter_map(|source| source.temp()) {
                        self.note_use(temp, id);
                    }
                }
                for temp in function.defs(inst).iter().filter_map(|def| def.temp()) {
                    self.uses[temp.index()].def_block = id;
                }
            }
            for_each_output(function, id, |input| {
                if let Some(temp) = function.operands[input.source].temp() {
                    self.note_use(temp, id);
                }
            });
        }
    }

    #[inline]
    fn note_use(&mut self, temp: Temp, block: BlockId) {
        let uses = &mut self.uses[temp.index()];
        if uses.def_block == block {
            return;
        }
        if uses.newest == NONE {
            self.crossing.push(temp);
        }
        self.use_blocks.push((block, uses.newest));
        uses.newest = self.use_blocks.len() as u32 - 1;
    }

    fn walk_up(&mut self, function: &Function, temp: Temp, most: u32) -> Result<bool> {
        let Uses { def_block, mut newest } = self.uses[temp.index()];
        let graph = Graph::of(function.temp(temp).bank);
        self.stack.clear();
        if let Some(visitor) = self.visited_by.get_mut(def_block as usize) {
            *visitor = temp.0;
        }
        while newest != NONE {
            let mut block;
            (block, newest) = self.use_blocks[newest as usize];
            loop {
                if std::mem::replace(&mut self.visited_by[block as usize], temp.0) == temp.0 {
                    let Some(next) = self.stack.pop() else { break };
                    block = next;
                    continue;
                }
                let preds = graph.preds(&function.blocks[block as usize]);
                let Some((&first, others)) = preds.split_first().filter(|_| block > def_block)
                else {
                    return Err(undominated(temp, block));
                };
                let node = graph.node(block);
                self.found.push((node as u32, temp));
                self.starts[node + 2] += 1;
                if self.starts[node + 2] > most {
                    return Ok(false);
                }
                others.iter().for_each(|&pred| self.stack.push(pred));
                block = first;
            }
        }
        Ok(true)
    }

    /// Visits what is live at a block's end, some of it more than once.
    #[inline]
    pub fn for_each_live_out(
        &self,
        function: &Function,
        block: BlockId,
        mut visit: impl FnMut(Temp),
    ) {
        let from = &function.blocks[block as usize];
        for &to in &from.logical_succs {
            self.live_in(Graph::Logical, to).iter().for_each(|&temp| visit(temp));
        }
        for to in from.exit.successors() {
            self.live_in(Graph::Linear, to).iter().for_each(|&temp| visit(temp));
        }
        for_each_output(function, block, |input| {
            function.operands[input.source].temp().into_iter().for_each(&mut visit);
        });
    }

    /// Sets [`OperandFlags::LAST`], the spans and the peak, from the live-in sets.
    pub fn mark_last_uses(&mut self, function: &mut Function) {
        let mut live = std::mem::take(&mut self.live_in_block);
        let mut spans = std::mem::take(&mut self.spans);
        reset(&mut live, function.temps.len(), NONE);
        reset(&mut spans, function.temps.len(), Span::default());
        self.at_entry.resize(function.blocks.len(), Pressure::default());
        let mut peak = Pressure::default();
        for id in (0..function.blocks.len() as BlockId).rev() {
            let positions = function.blocks[id as usize].insts.clone();
            let mut pressure = Pressure::default();
            self.for_each_live_out(function, id, |temp| {
                let seen_in = std::mem::replace(&mut live[temp.index()], id);
                if seen_in != id {
                    pressure.count(function.temp(temp));
                    if seen_in == NONE {
                        spans[temp.index()].end = positions.end;
                    }
                }
            });
            peak.raise(pressure);
            for position in positions.rev() {
                let inst = &function.insts[position as usize];
                let (mut written, mut defined) = (pressure, Pressure::default());
                for def in &mut function.operands[inst.def_range()] {
                    let Some(temp) = def.temp() else { continue };
                    let (info, span) = (function.temps[temp.index()], &mut spans[temp.index()]);
                    let unused = live[temp.index()] != id;
                    def.flags.set(OperandFlags::LAST, unused);
                    span.start = position;
                    defined.count(info);
                    if !unused {
                        pressure.discount(info);
                    } else if !inst.is(Pseudo::Arguments) {
                        span.end = position;
                        written.count(info);
                    }
                }
                if !inst.is(Pseudo::Phi) {
                    // Every mention of a dying temporary gets the flag, so the flags come first.
                    let sources = &mut function.operands[inst.source_range()];
                    let mut dying = false;
                    for source in sources.iter_mut() {
                        let last = source.temp().is_some_and(|temp| live[temp.index()] != id);
                        source.flags.set(OperandFlags::LAST, last);
                        dying |= last;
                    }
                    for source in sources.iter().filter(|s| dying && s.has(OperandFlags::LAST)) {
                        let temp = source.value as usize;
                        let seen_in = std::mem::replace(&mut live[temp], id);
                        if seen_in != id {
                            pressure.count(function.temps[temp]);
                        }
                        if seen_in == NONE {
                            spans[temp].end = position;
                        }
                    }
                }
                if inst.flags.intersects(InstFlags::EARLY_CLOBBER | InstFlags::WATERFALL) {
                    let tied = function.sources(inst).iter().any(|s| s.has(OperandFlags::TIED));
                    if tied {
                        defined[Bank::Vector] = 0;
                    }
                    peak.raise(pressure + defined);
                }
                peak.raise(written);
                peak.raise(pressure);
            }
            self.at_entry[id as usize] = pressure;
        }
        (self.live_in_block, self.spans, self.peak) = (live, spans, peak);
    }
}

#[cold]
fn undominated(temp: Temp, block: BlockId) -> Error {
    Error::internal(format!("%{} is needed in block {block}, where it is not defined", temp.0))
}
