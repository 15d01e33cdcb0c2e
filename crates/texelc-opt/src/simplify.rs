//! One walk that propagates constants, applies identities, numbers values (common subexpression
//! elimination) and decides branches. It assumes nothing about what comes along back edges.

use crate::effects::{Freedom, least_freedom};
use crate::fold::fold_knowing;
use rustc_hash::FxHasher;
use smallvec::SmallVec;
use std::hash::{Hash, Hasher};
use texelc_ir::{
    BlockId, EntityRef, Flow, FunctionBuilder, InstId, Op, PackedOption, Value, refill,
};

struct Simplifier<'a, 'm> {
    b: &'a mut FunctionBuilder<'m>,
    flow: &'a Flow,
    blocks: &'a mut [Visit],
    /// The block of each instruction that has been passed.
    homes: &'a mut [PackedOption<BlockId>],
    /// An open-addressed table, at most half full, of the latest instruction of each kind.
    numbered: &'a mut [(u32, PackedOption<InstId>)],
}

#[derive(Default)]
pub struct Buffers {
    blocks: Vec<Visit>,
    homes: Vec<PackedOption<BlockId>>,
    numbered: Vec<(u32, PackedOption<InstId>)>,
    old: Vec<InstId>,
}

/// What is known of a block that has been passed.
#[derive(Clone, Copy, Default)]
struct Visit {
    is_reached: bool,
    /// The last block that it was found to lead to.
    leads_to: Option<BlockId>,
}

/// Whether a back edge has gone, which another walk would gain from.
#[inline(never)]
pub fn simplify(b: &mut FunctionBuilder, buffers: &mut Buffers) -> bool {
    let (flow, Buffers { blocks, homes, numbered, old }) = (&*b.flow(), buffers);
    let size: usize = flow.order.iter().map(|&block| b[block].body.len()).sum();
    let mut simplifier = Simplifier {
        flow,
        blocks: refill(blocks, b.block_count(), Visit::default()),
        homes: refill(homes, b.inst_count(), None.into()),
        numbered: refill(numbered, (2 * size + 1).next_power_of_two(), (u32::MAX, None.into())),
        b,
    };
    for &block in &flow.order {
        if simplifier.enter(block) {
            simplifier.phis(block);
            simplifier.body(block, old);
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
        let flow = self.flow;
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
        if self.b[block].phis.is_empty() {
            return;
        }
        let mut phis = std::mem::take(&mut self.b[block].phis);
        phis.retain(|&phi| !self.b.is_replaced(phi) && self.keeps_phi(block, phi));
        self.b[block].phis = phis;
    }

    fn keeps_phi(&mut self, block: BlockId, phi: InstId) -> bool {
        let is_live =
            |entry: &(BlockId, Value)| self.blocks[entry.0.index()].leads_to == Some(block);
        let (mut count, mut has_undefined, mut first, mut differ) = (0, false, None, false);
        for (_, value) in self.b.incoming(phi).filter(is_live) {
            count += 1;
            if self.b.is_undef(value) {
                has_undefined = true;
            } else if value != phi.into() {
                differ |= *first.get_or_insert(value) != value;
            }
        }
        let only =
            first.filter(|&first| !differ && (!has_undefined || self.is_known_at(first, block)));
        if first.is_some() && only.is_none() && count < self.b.args(phi).len() {
            let entries: SmallVec<[(BlockId, Value); 8]> =
                self.b.incoming(phi).filter(is_live).collect();
            self.b.set_incoming(phi, &entries);
        }
        let only = if first.is_none() { Some(self.b.undef(self.b[phi].ty)) } else { only };
        only.into_iter().for_each(|value| self.b.replace(phi, value));
        self.homes[phi.index()] = block.into();
        only.is_none()
    }

    fn body(&mut self, block: BlockId, old: &mut Vec<InstId>) {
        let Self { b, flow, homes, numbered, .. } = self;
        b.reopen(block, old);
        simplify_body(b, old, flow, homes, numbered);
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

/// Puts what is left of `old` in the current block.
#[inline(never)]
fn simplify_body(
    b: &mut FunctionBuilder,
    old: &[InstId],
    flow: &Flow,
    homes: &mut [PackedOption<BlockId>],
    numbered: &mut [(u32, PackedOption<InstId>)],
) {
    let block = b.block;
    for &id in old {
        if b.is_replaced(id) {
            continue;
        }
        let (mut operands, mut constants) = (FxHasher::default(), 0);
        b.refresh_and_visit(id, |arg| {
            arg.hash(&mut operands);
            constants += usize::from(arg.as_const().is_some());
        });
        let may_swap = b.args(id).first().is_some_and(|first| first.as_const().is_some());
        b.offset = b[id].offset;
        if let Some(simpler) = fold_knowing(b, id, constants) {
            b.replace(id, simpler);
            continue;
        }
        if least_freedom(b.module, &b[id], || b.args(id)) >= Freedom::Share {
            if may_swap {
                operands = FxHasher::default();
                b.args(id).iter().for_each(|arg| arg.hash(&mut operands));
            }
            let latest = entry_for(b, id, operands, numbered);
            let dominates = |home| flow.dominates(home, block);
            if let Some(earlier) = latest.expand()
                && homes[earlier.index()].expand().is_some_and(dominates)
            {
                // Each flag is a promise, which must now hold for both.
                let flags = b[id].flags;
                b[earlier].flags &= flags;
                b.replace(id, earlier.into());
                continue;
            }
            *latest = id.into();
        }
        homes[id.index()] = block.into();
        b.append(id);
    }
}

/// The place in the table for instructions that equal `id`, whose `operands` have been hashed.
#[inline(always)]
fn entry_for<'t>(
    b: &FunctionBuilder,
    id: InstId,
    mut operands: FxHasher,
    numbered: &'t mut [(u32, PackedOption<InstId>)],
) -> &'t mut PackedOption<InstId> {
    // This leaves out the parts of an operation that have few values.
    operands.write_u32(match b[id].op {
        Op::Shuffle(number)
        | Op::ExtractValue(number)
        | Op::InsertValue(number)
        | Op::PtrAdd { stride: number } => number,
        _ => b[id].ty.as_u32(),
    });
    let (hash, mask) = (operands.finish() as u32, numbered.len() - 1);
    let is_equal = |other: InstId| {
        (b[other].ty, b[other].op) == (b[id].ty, b[id].op) && b.args(other).iter().eq(b.args(id))
    };
    let mut slot = hash as usize & mask;
    while let (own, other) = numbered[slot]
        && other.expand().is_some_and(|other| own != hash || !is_equal(other))
    {
        slot = (slot + 1) & mask;
    }
    numbered[slot].0 = hash;
    &mut numbered[slot].1
}
