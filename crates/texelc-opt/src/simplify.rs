//! One walk that propagates constants, applies identities, numbers values (common subexpression
//! elimination) and decides branches. It assumes nothing about what comes along back edges.

use crate::effects::{Freedom, freedom};
use crate::fold::fold;
use rustc_hash::FxHasher;
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use texelc_ir::{BlockId, EntityRef, Flow, FunctionBuilder, InstId, Op, PackedOption, Value};

struct Simplifier<'b, 'm> {
    b: &'b mut FunctionBuilder<'m>,
    flow: Rc<Flow>,
    blocks: Vec<Visit>,
    /// The block of each instruction that has been passed.
    homes: Vec<PackedOption<BlockId>>,
    /// An open-addressed table, at most half full, of the latest instruction of each kind.
    numbered: Vec<(u32, PackedOption<InstId>)>,
}

/// What is known of a block that has been passed.
#[derive(Clone, Copy, Default)]
struct Visit {
    is_reached: bool,
    /// The last block that it was found to lead to.
    leads_to: Option<BlockId>,
}

/// Whether a back edge has gone, which another walk would gain from.
pub fn simplify(b: &mut FunctionBuilder) -> bool {
    let (flow, blocks, insts) = (b.flow(), b.block_count(), b.inst_count());
    let size: usize = flow.order.iter().map(|&block| b[block].body.len()).sum();
    let mut simplifier = Simplifier {
        b,
        flow,
        blocks: vec![Visit::default(); blocks],
        homes: vec![None.into(); insts],
        numbered: vec![(0, None.into()); (2 * size + 1).next_power_of_two()],
    };
    let mut old = Vec::with_capacity(size);
    for position in 0..simplifier.flow.order.len() {
        let block = simplifier.flow.order[position];
        if simplifier.enter(block) {
            simplifier.phis(block);
            simplifier.body(block, &mut old);
            simplifier.branch(block);
        }
    }
    simplifier.has_lost_back_edge()
}

impl Simplifier<'_, '_> {
    /// Marks the edges that may still lead here, and says whether the block can be reached.
    fn enter(&mut self, block: BlockId) -> bool {
        let mut is_reached = block == BlockId::ENTRY;
        for &from in self.flow.predecessors(block) {
            let is_later = self.flow.position(from) >= self.flow.position(block);
            if is_later || self.is_open(from, block) {
                self.blocks[from.index()].leads_to = Some(block);
                is_reached |= !self.flow.dominates(block, from);
            }
        }
        self.blocks[block.index()].is_reached = is_reached;
        is_reached
    }

    /// Whether an edge from a block that has been passed can still be taken.
    fn is_open(&self, from: BlockId, to: BlockId) -> bool {
        // A branch that has been decided has one successor.
        self.blocks[from.index()].is_reached
            && !matches!(self.b[from].successors[..], [only] if only != to)
    }

    fn has_lost_back_edge(&self) -> bool {
        let flow = &*self.flow;
        let has_lost = |&block: &BlockId| {
            let is_lost = |&from: &BlockId| {
                flow.position(from) >= flow.position(block) && !self.is_open(from, block)
            };
            self.blocks[block.index()].is_reached && flow.predecessors(block).iter().any(is_lost)
        };
        flow.has_cycle && flow.order.iter().any(has_lost)
    }

    fn is_known_at(&self, value: Value, block: BlockId) -> bool {
        value.as_inst().is_none_or(|id| {
            match self.homes.get(id.index()).and_then(|home| home.expand()) {
                Some(home) => home != block && self.flow.dominates(home, block),
                _ => self.b[id].op == Op::Param,
            }
        })
    }

    fn phis(&mut self, block: BlockId) {
        let mut phis = std::mem::take(&mut self.b[block].phis);
        phis.retain(|&phi| !self.b.is_replaced(phi) && self.keeps_phi(block, phi));
        self.b[block].phis = phis;
    }

    fn keeps_phi(&mut self, block: BlockId, phi: InstId) -> bool {
        let live = self
            .b
            .incoming(phi)
            .filter(|entry| self.blocks[entry.0.index()].leads_to == Some(block));
        let entries: SmallVec<[(BlockId, Value); 8]> = live.collect();
        let others = entries.iter().map(|entry| entry.1).filter(|&value| value != phi.into());
        let mut defined = others.clone().filter(|&value| !self.b.is_undef(value));
        let has_undefined = others.clone().any(|value| self.b.is_undef(value));
        let only = match defined.next() {
            None => Some(self.b.undef(self.b[phi].ty)),
            Some(first) => Some(first).filter(|_| {
                defined.all(|value| value == first)
                    && (!has_undefined || self.is_known_at(first, block))
            }),
        };
        match only {
            Some(value) => self.b.replace(phi, value),
            None if entries.len() < self.b.args(phi).len() => self.b.set_incoming(phi, &entries),
            None => {}
        }
        self.homes[phi.index()] = block.into();
        only.is_none()
    }

    fn body(&mut self, block: BlockId, old: &mut Vec<InstId>) {
        self.b.reopen(block, old);
        for &mut id in old {
            if self.b.is_replaced(id) {
                continue;
            }
            self.b.refresh(id);
            self.b.offset = self.b[id].offset;
            match fold(self.b, id).or_else(|| self.equal(id, block)) {
                Some(simpler) => self.b.replace(id, simpler),
                None => {
                    self.homes[id.index()] = block.into();
                    self.b[block].body.push(id);
                }
            }
        }
    }

    /// An equal instruction that dominates this one.
    fn equal(&mut self, id: InstId, block: BlockId) -> Option<Value> {
        if freedom(self.b, id) < Freedom::Share {
            return None;
        }
        let (b, mask) = (&mut *self.b, self.numbered.len() - 1);
        let hash = hash_of(b, id);
        let is_equal = |other: InstId| {
            (b[other].op, b[other].ty, b.args(other)) == (b[id].op, b[id].ty, b.args(id))
        };
        let mut slot = hash as usize & mask;
        while let (own, other) = self.numbered[slot]
            && other.expand().is_some_and(|other| own != hash || !is_equal(other))
        {
            slot = (slot + 1) & mask;
        }
        let dominates = |earlier: InstId| {
            self.homes[earlier.index()]
                .expand()
                .is_some_and(|home| self.flow.dominates(home, block))
        };
        let Some(earlier) = self.numbered[slot].1.expand().filter(|&earlier| dominates(earlier))
        else {
            self.numbered[slot] = (hash, id.into());
            return None;
        };
        // Each flag is a promise, which must now hold for both.
        let flags = b[id].flags;
        b[earlier].flags &= flags;
        Some(earlier.into())
    }

    fn branch(&mut self, block: BlockId) {
        let Some(end) = self.b[block].terminator else { return };
        self.b.refresh(end);
        let (args, successors) = (self.b.args(end), &self.b[block].successors);
        let taken = match self.b[end].op {
            Op::CondBr | Op::Switch if successors.iter().all(|&next| next == successors[0]) => 0,
            Op::CondBr if let Some(bits) = self.b.bits_of(args[0]) => usize::from(bits == 0),
            Op::Switch if self.b.bits_of(args[0]).is_some() => {
                (1..args.len()).find(|&case| args[case] == args[0]).unwrap_or(0)
            }
            _ => return,
        };
        let target = successors[taken];
        self.b.offset = self.b[end].offset;
        self.b.branch(target);
    }
}

/// Leaves out the parts of an operation that have few values.
fn hash_of(b: &FunctionBuilder, id: InstId) -> u32 {
    let mut hasher = FxHasher::default();
    hasher.write_u32(match b[id].op {
        Op::Binary(op) => op as u32,
        Op::Shuffle(number)
        | Op::ExtractValue(number)
        | Op::InsertValue(number)
        | Op::PtrAdd { stride: number } => number,
        _ => !b[id].ty.as_u32(),
    });
    b.args(id).iter().for_each(|arg| arg.hash(&mut hasher));
    hasher.finish() as u32
}
