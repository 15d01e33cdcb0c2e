//! Gives a short loop several rounds' work in each round (partial unrolling), so that its loads can
//! be joined and wait together. The loop must be one block, and the number of its rounds known.

use crate::effects::cost;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use texelc_ir::{BinaryOp, BlockId, Flags, FunctionBuilder, InstId, IntPredicate, Op, Value};

/// The most copies, and the most that they cost and load together. A loaded word holds a VGPR.
const MAX_COPIES: i64 = 16;
const MAX_COST: i64 = 192;
const MAX_LOADED_BYTES: i64 = 64;

struct Counted {
    counter: InstId,
    next: InstId,
    step: i64,
    rounds: i64,
}

/// It needs blocks without replaced instructions.
pub fn widen(b: &mut FunctionBuilder, growth: &mut usize) -> bool {
    let mut has_changed = false;
    for &block in &b.flow().order {
        let Some(counted) = count(b, block) else { continue };
        let body = &b[block].body;
        let loaded = body.iter().filter(|&&id| matches!(b[id].op, Op::Load(_)));
        let bytes = loaded.map(|&id| b.module.types.size(b[id].ty).max(2)).sum::<u64>() as i64;
        let cost = body.iter().map(|&id| cost(b, id)).sum::<usize>() as i64;
        let most = MAX_COPIES.min(MAX_COST / cost.max(1)).min(MAX_LOADED_BYTES / bytes.max(1));
        // A little more than that is better than none.
        let mut choices = (2..=most).rev().chain(most.max(1) + 1..=most * 3 / 2);
        let copies = choices.find(|copies| counted.rounds % copies == 0);
        if let Some(copies) = copies
            && let Some(left) = growth.checked_sub(copies as usize * body.len())
        {
            (*growth, has_changed) = (left, true);
            repeat_body(b, block, &counted, copies);
        }
    }
    has_changed
}

fn entry(b: &FunctionBuilder, phi: InstId, block: BlockId, is_own: bool) -> Option<Value> {
    b.incoming(phi).find(|entry| (entry.0 == block) == is_own).map(|entry| entry.1)
}

fn count(b: &FunctionBuilder, block: BlockId) -> Option<Counted> {
    use IntPredicate::*;
    let branch = b[block].terminator.filter(|&end| b[end].op == Op::CondBr)?;
    let stays = b[block].successors.iter().position(|&next| next == block)?;
    let (test, Op::ICmp(predicate)) = b.definition(b.arg(branch, 0))? else { return None };
    let (next, Op::Binary(BinaryOp::Add)) = b.definition(b.arg(test, 0))? else { return None };
    let counter = b.arg(next, 0).as_inst().filter(|phi| b[block].phis.contains(phi))?;
    let start = b.signed_of(entry(b, counter, block, false)?).filter(|&start| start >= 0)?;
    let step = b.signed_of(b.arg(next, 1)).filter(|&step| step > 0)?;
    let distance = b.signed_of(b.arg(test, 1))?.checked_sub(start)?;
    let is_counted = matches!((predicate, stays), (Ult | Slt | Ne, 0) | (Uge | Sge | Eq, 1))
        && b[block].phis.iter().all(|&phi| b.incoming(phi).count() == 2)
        && entry(b, counter, block, true) == Some(next.into())
        && distance > 0
        && distance % step == 0;
    is_counted.then_some(Counted { counter, next, step, rounds: distance / step })
}

/// The copies come first, so that what follows the loop still reads the last round's values.
fn repeat_body(b: &mut FunctionBuilder, block: BlockId, counted: &Counted, copies: i64) {
    let (phis, body) = (std::mem::take(&mut b[block].phis), std::mem::take(&mut b[block].body));
    b.block = block;
    let new_phis: Vec<InstId> = phis.iter().map(|&phi| b.empty_phi(block, b[phi].ty)).collect();
    let mut current: Vec<Value> = new_phis.iter().map(|&phi| phi.into()).collect();
    let counter = current[phis.iter().position(|&phi| phi == counted.counter).unwrap_or_default()];
    // Each counter is one addition from the phi, and none passes the loop's bound.
    let after = |b: &mut FunctionBuilder, rounds: i64| {
        let steps = b.bits(b.ty(counter), (rounds * counted.step) as u64);
        b.push(Op::Binary(BinaryOp::Add), b.ty(counter), Flags::NSW | Flags::NUW, &[counter, steps])
    };
    let mut values = FxHashMap::<Value, Value>::default();
    for round in 1..copies {
        values.extend(phis.iter().map(|&phi| Value::from(phi)).zip(current));
        let mapped = |values: &FxHashMap<_, _>, value| values.get(&value).copied().unwrap_or(value);
        for &id in &body {
            let args: SmallVec<[Value; 8]> =
                b.args(id).iter().map(|&arg| mapped(&values, b.resolve(arg))).collect();
            let inst = b[id];
            b.offset = inst.offset;
            let copy = if id == counted.next {
                after(b, round)
            } else {
                b.push(inst.op, inst.ty, inst.flags - Flags::RANGE, &args)
            };
            values.insert(id.into(), copy);
        }
        current = phis
            .iter()
            .filter_map(|&phi| Some(mapped(&values, entry(b, phi, block, true)?)))
            .collect();
    }
    let last = after(b, copies);
    b.replace(counted.next, last);
    b[block].body.extend(body);
    for (&old, &new) in phis.iter().zip(&new_phis) {
        b.set_incoming(new, &b.incoming(old).collect::<SmallVec<[_; 2]>>());
    }
    phis.into_iter().zip(current).for_each(|(old, value)| b.replace(old, value));
}
