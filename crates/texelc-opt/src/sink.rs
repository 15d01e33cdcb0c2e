//! Moves the instructions that read inputs and constants down to their first use (sinking).
//!
//! A front end reads these early, and a variable holds them until they are needed. Their operands
//! are in registers anyway, so the later they run, the fewer registers are held. Nothing moves into
//! a loop.

use crate::effects::{Freedom, freedom};
use smallvec::SmallVec;
use texelc_ir::{BlockId, EntityRef, Flow, FunctionBuilder, InstId, Intrinsic, Op, Value};

/// How many steps up the dominator tree a common dominator is looked for.
const REACH: usize = 64;

fn sinks(b: &FunctionBuilder, id: InstId) -> bool {
    match b[id].op {
        Op::Call(Intrinsic::InterpP1 | Intrinsic::InterpP2 | Intrinsic::InterpMov) => true,
        Op::Load(_) | Op::Call(Intrinsic::SBufferLoad) => {
            let is_fixed = |index| b.arg(id, index).as_const().is_some();
            freedom(b, id) == Freedom::Share
                && (1..b.args(id).len()).all(is_fixed)
                && has_fixed_address(b, id)
        }
        _ => false,
    }
}

fn has_fixed_address(b: &FunctionBuilder, id: InstId) -> bool {
    match b.definition(b.arg(id, 0)) {
        Some((step, Op::PtrAdd { .. })) => b.arg(step, 1).as_const().is_some(),
        _ => true,
    }
}

fn common_dominator(flow: &Flow, mut x: BlockId, mut y: BlockId) -> Option<BlockId> {
    for _ in 0..REACH {
        match flow.position(x).cmp(&flow.position(y)) {
            std::cmp::Ordering::Equal => return Some(x),
            std::cmp::Ordering::Less => y = flow.dominator(y),
            std::cmp::Ordering::Greater => x = flow.dominator(x),
        }
    }
    None
}

/// For each position in the order, the first position of the outermost cycle that spans it.
pub fn cycle_starts(b: &FunctionBuilder, flow: &Flow) -> Vec<Option<u32>> {
    let mut starts = vec![None; flow.order.len()];
    let mut open: Option<u32> = None;
    for (position, &block) in flow.order.iter().enumerate().rev() {
        let back = b[block].successors.iter().map(|&next| flow.position(next));
        open = back.chain(open).filter(|&start| start as usize <= position).min();
        starts[position] = open;
    }
    starts
}

/// What is known of an instruction.
#[derive(Clone, Copy, Default)]
struct Facts {
    may_sink: bool,
    /// It reads an instruction that may sink.
    reads_sinking: bool,
    /// It has yet to be put in its new place.
    is_waiting: bool,
    /// If it moves, a block that dominates the uses seen so far.
    needed: Option<BlockId>,
}

impl Facts {
    fn need(&mut self, flow: &Flow, block: BlockId) {
        let both = self.needed.map_or(Some(block), |other| common_dominator(flow, block, other));
        self.needed = both.or(Some(BlockId::ENTRY));
    }
}

/// It needs blocks without replaced instructions.
pub fn sink(b: &mut FunctionBuilder) -> bool {
    let flow = b.flow();
    let (mut facts, mut count) = (vec![Facts::default(); b.inst_count()], 0);
    for &block in &flow.order {
        for &id in b[block].body.iter().filter(|&&id| sinks(b, id)) {
            (facts[id.index()].may_sink, count) = (true, count + 1);
        }
    }
    if count > 0 {
        let mut arrivals = Vec::with_capacity(count);
        choose_blocks(b, &flow, &mut facts, &mut arrivals);
        arrivals.reverse();
        arrivals.sort_by_key(|arrival| arrival.0);
        rearrange(b, &flow, &mut facts, &arrivals);
    }
    false
}

/// Lists, from the last, the instructions that move, each after the position of its new block.
fn choose_blocks(
    b: &mut FunctionBuilder,
    flow: &Flow,
    facts: &mut [Facts],
    arrivals: &mut Vec<(u32, InstId)>,
) {
    let cycles = cycle_starts(b, flow);
    let note_use = |facts: &mut [Facts], value: Value, block: BlockId| {
        let input = value.as_inst().map(|id| &mut facts[id.index()]).filter(|it| it.may_sink);
        input.map(|input| input.need(flow, block)).is_some()
    };
    for &block in &flow.order {
        let entries = b[block].phis.iter().flat_map(|&phi| b.incoming(phi));
        for (from, value) in entries.filter(|entry| flow.position(entry.0) != u32::MAX) {
            note_use(facts, value, from);
        }
    }
    for &block in flow.order.iter().rev() {
        let (body, end) = (std::mem::take(&mut b[block].body), b[block].terminator);
        for &id in body.iter().chain(&end).rev() {
            let mut place = block;
            if let Some(needed) = facts[id.index()].needed {
                place = outside_cycles(flow, &cycles, block, needed);
                facts[id.index()].is_waiting = true;
                arrivals.push((flow.position(place), id));
            }
            let mut reads_sinking = false;
            b.refresh_and_visit(id, |arg| reads_sinking |= note_use(facts, arg, place));
            facts[id.index()].reads_sinking = reads_sinking;
        }
        b[block].body = body;
    }
}

/// The block nearest to `place` that `home` dominates, in no cycle that `home` is outside of.
fn outside_cycles(flow: &Flow, cycles: &[Option<u32>], home: BlockId, place: BlockId) -> BlockId {
    let mut place = if flow.dominates(home, place) { place } else { home };
    while place != home
        && let Some(start) = cycles[flow.position(place) as usize]
    {
        let outside = flow.dominator(flow.order[start as usize]);
        let is_between = flow.dominates(home, outside) && flow.dominates(outside, place);
        place = if is_between { outside } else { home };
    }
    place
}

/// Puts each arrival just before its first use.
fn rearrange(
    b: &mut FunctionBuilder,
    flow: &Flow,
    facts: &mut [Facts],
    mut arrivals: &[(u32, InstId)],
) {
    let (mut stack, mut old) = (SmallVec::<[InstId; 8]>::new(), Vec::new());
    for (position, &block) in (0..).zip(&flow.order) {
        let arriving;
        (arriving, arrivals) = arrivals.split_at(arrivals.partition_point(|it| it.0 == position));
        b[block].body.retain(|id| facts[id.index()].needed.is_none());
        if arriving.is_empty() {
            continue;
        }
        b.reopen(block, &mut old);
        // What no instruction here uses comes last, for the blocks that follow.
        for id in old.iter().copied().chain(arriving.iter().map(|arrival| arrival.1)) {
            let own = &mut facts[id.index()];
            if own.needed.is_some() && !std::mem::take(&mut own.is_waiting) {
                continue;
            } else if !own.reads_sinking {
                b[block].body.push(id);
                continue;
            }
            stack.push(id);
            while let Some(&top) = stack.last() {
                let mut operands = b.args(top).iter().filter_map(|arg| arg.as_inst());
                match operands.find(|arg| std::mem::take(&mut facts[arg.index()].is_waiting)) {
                    Some(operand) => stack.push(operand),
                    None => {
                        stack.pop();
                        b[block].body.push(top);
                    }
                }
            }
        }
    }
}
