//! Simplifies control flow: small branches become selects (if-conversion), a branch to a discard
//! becomes a discard with a condition, and a block joins its only predecessor.

use crate::effects::{Freedom, cost, freedom};
use crate::fold::fold;
use smallvec::SmallVec;
use texelc_ir::{
    BinaryOp, BlockId, EntityRef, FunctionBuilder, InstId, Intrinsic, Op, TypeId, Value, refill,
};

/// The instructions that may run needlessly, in both arms together. A divergent branch costs about
/// half as many in masks and jumps.
const ARM_COST: usize = 10;
/// The selects that one branch may become.
const SELECTS: usize = 12;
/// The blocks and the instructions that are looked at in an arm, free ones included.
const ARM_LENGTH: usize = 64;

/// A chain of blocks that only one side of a branch runs.
struct Arm {
    blocks: SmallVec<[BlockId; 4]>,
    cost: usize,
    /// The first block that is not part of it.
    end: BlockId,
    /// No lane survives it.
    kills: bool,
}

struct Branches<'b, 'm> {
    b: &'b mut FunctionBuilder<'m>,
    /// How many edges lead to each block. It may count some from blocks that have become unreachable.
    entries: &'b mut [u32],
}

/// It needs blocks without replaced instructions.
#[inline(never)]
pub fn simplify_branches(b: &mut FunctionBuilder, buffer: &mut Vec<u32>) -> bool {
    let (flow, entries) = (b.flow(), refill(buffer, b.block_count(), 0));
    let order = &flow.order;
    order.iter().for_each(|&block| entries[block.index()] = flow.predecessors(block).len() as u32);
    let mut branches = Branches { b, entries };
    // Inner branches come first, so that an outer one sees them flat.
    for &block in order.iter().rev() {
        branches.flatten(block);
    }
    order.iter().for_each(|&block| branches.absorb_successors(block));
    false
}

/// Makes the phis after `new` name it in place of `old`.
pub fn rename_predecessor(b: &mut FunctionBuilder, old: BlockId, new: BlockId) {
    for position in 0..b[new].successors.len() {
        let next = b[new].successors[position];
        for index in 0..b[next].phis.len() {
            let named = b.incoming_blocks_mut(b[next].phis[index]).iter_mut();
            named.filter(|from| **from == old).for_each(|from| *from = new);
        }
    }
}

fn entry_from(b: &FunctionBuilder, phi: InstId, block: BlockId) -> Option<Value> {
    b.incoming(phi).find(|entry| entry.0 == block).map(|entry| entry.1)
}

fn discards(op: Op) -> bool {
    matches!(op, Op::Call(Intrinsic::Kill | Intrinsic::WqmDemote))
}

impl Branches<'_, '_> {
    fn arm(&self, first: BlockId) -> Arm {
        let (b, mut length) = (&*self.b, 0);
        let mut arm = Arm { blocks: SmallVec::new(), cost: 0, end: first, kills: false };
        while let (1, [], &[next]) =
            (self.entries[arm.end.index()], &b[arm.end].phis[..], &b[arm.end].successors[..])
        {
            let body = &b[arm.end].body;
            length += 1 + body.len();
            let is_free = |&id: &InstId| discards(b[id].op) || freedom(b, id) == Freedom::Speculate;
            if length > ARM_LENGTH || !body.iter().all(is_free) {
                break;
            }
            let kills = |&id: &InstId| {
                b[id].op == Op::Call(Intrinsic::Kill) && b.bits_of(b.arg(id, 0)) == Some(0)
            };
            arm.kills |= body.iter().any(kills);
            arm.cost += body.iter().map(|&id| cost(b, id)).sum::<usize>();
            arm.blocks.push(std::mem::replace(&mut arm.end, next));
        }
        arm
    }

    fn flatten(&mut self, block: BlockId) -> Option<()> {
        let branch =
            self.b[block].terminator.filter(|&end| matches!(self.b[end].op, Op::CondBr))?;
        let (condition, targets) =
            (self.b.arg(branch, 0), [0, 1].map(|side| self.b[block].successors[side]));
        let arms = targets.map(|target| self.arm(target));
        (self.b.block, self.b.offset) = (block, self.b[branch].offset);
        if let Some(side) = arms.iter().position(|arm| arm.kills) {
            let keep = self.avoids(condition, side);
            self.b.call(Intrinsic::Kill, TypeId::VOID, &[keep]);
            self.b.branch(targets[1 - side]);
            self.remove(&arms[side]);
            self.entries[arms[side].end.index()] -= 1;
            return Some(());
        }
        let join = arms[0].end;
        let sources = [0, 1].map(|side| arms[side].blocks.last().copied().unwrap_or(block));
        let is_small = arms[0].cost + arms[1].cost <= ARM_COST
            && self.entries[join.index()] as usize <= ARM_LENGTH;
        if arms[1].end != join || sources[0] == sources[1] || !is_small {
            return None;
        }
        let choice = |&phi: &InstId| {
            Some((phi, entry_from(self.b, phi, sources[0])?, entry_from(self.b, phi, sources[1])?))
        };
        let choices: SmallVec<[_; 8]> =
            self.b[join].phis.iter().map(choice).collect::<Option<_>>()?;
        let selects = choices.iter().filter(|choice| choice.1 != choice.2);
        let types = &self.b.module.types;
        if selects.map(|choice| types.scalar_count(self.b[choice.0].ty) as usize).sum::<usize>()
            > SELECTS
        {
            return None;
        }
        for (side, arm) in arms.iter().enumerate() {
            self.hoist(arm, condition, side);
        }
        self.entries[join.index()] -= 1;
        for (phi, x, y) in choices {
            let chosen = if x == y { x } else { self.choose(condition, x, y) };
            let others = self
                .b
                .incoming(phi)
                .filter(|entry| !sources.contains(&entry.0) && entry.0 != block);
            let entries: SmallVec<[_; 4]> = others.chain([(block, chosen)]).collect();
            self.b.set_incoming(phi, &entries);
        }
        self.b.branch(join);
        self.resolve_phis(block, join);
        Some(())
    }

    /// A `select`, or what it folds to.
    fn choose(&mut self, condition: Value, x: Value, y: Value) -> Value {
        let select = self.b.select(condition, x, y);
        let Some(id) = select.as_inst() else { return select };
        let block = self.b.block;
        self.b[block].body.pop();
        fold(self.b, id).unwrap_or_else(|| {
            self.b[block].body.push(id);
            select
        })
    }

    /// Whether a lane does not take this side of the branch.
    fn avoids(&mut self, condition: Value, side: usize) -> Value {
        let always = self.b.bool(true);
        if side == 1 { condition } else { self.b.binary(BinaryOp::Xor, condition, always) }
    }

    /// Moves an arm to the current block.
    fn hoist(&mut self, arm: &Arm, condition: Value, side: usize) {
        let to = self.b.block;
        for &block in &arm.blocks {
            for id in std::mem::take(&mut self.b[block].body) {
                if discards(self.b[id].op) {
                    let (elsewhere, always) = (self.avoids(condition, side), self.b.bool(true));
                    self.b.args_mut(id)[0] = self.b.select(elsewhere, always, self.b.arg(id, 0));
                }
                self.b[to].body.push(id);
            }
        }
        self.remove(arm);
    }

    fn remove(&mut self, arm: &Arm) {
        arm.blocks.iter().for_each(|&block| self.b[block].successors.clear());
    }

    /// Replaces the phis of a block that only `from` leads to.
    fn resolve_phis(&mut self, from: BlockId, block: BlockId) {
        if self.entries[block.index()] == 1 && !self.b[block].phis.is_empty() {
            for phi in std::mem::take(&mut self.b[block].phis) {
                let value =
                    entry_from(self.b, phi, from).unwrap_or_else(|| self.b.undef(self.b[phi].ty));
                self.b.replace(phi, value);
            }
        }
    }

    fn absorb_successors(&mut self, block: BlockId) {
        while let [next] = self.b[block].successors[..]
            && self.entries[next.index()] == 1
            && next != block
        {
            self.resolve_phis(block, next);
            let Ok([own, absorbed]) =
                self.b.split().0.get_disjoint_mut([block.index(), next.index()])
            else {
                return;
            };
            own.body.extend_from_slice(&absorbed.body);
            own.terminator = absorbed.terminator;
            std::mem::swap(&mut own.successors, &mut absorbed.successors);
            absorbed.clear();
            self.forget_edges(block);
            rename_predecessor(self.b, next, block);
        }
    }

    /// A back edge that was decided against is still in its header's phis, and must not pass for
    /// one that `block` has just taken over.
    fn forget_edges(&mut self, block: BlockId) {
        for side in 0..self.b[block].successors.len() {
            let next = self.b[block].successors[side];
            for position in 0..self.b[next].phis.len() {
                let phi = self.b[next].phis[position];
                if self.b.incoming_blocks_mut(phi).contains(&block) {
                    let others: SmallVec<[_; 4]> =
                        self.b.incoming(phi).filter(|entry| entry.0 != block).collect();
                    self.b.set_incoming(phi, &others);
                }
            }
        }
    }
}
