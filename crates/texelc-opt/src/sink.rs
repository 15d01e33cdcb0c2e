//! Moves the instructions that read inputs and constants down to their first use (sinking).
//!
//! A front end reads these early, and a variable holds them until they are needed. Their operands
//! are in registers anyway, so the later they run, the fewer registers are held. Nothing moves into
//! a loop.

use crate::effects::{Freedom, least_freedom};
use texelc_ir::{
    BlockId, DraftBlock, EntityRef, Flags, Flow, FunctionBuilder, Inst, InstId, Intrinsic, Op,
    PackedOption, Pool, Value, refill,
};

/// How many steps up the dominator tree a common dominator is looked for.
const REACH: usize = 64;

/// Whether it reads an input or a constant.
#[inline(always)]
fn may_sink(inst: &Inst) -> bool {
    use Intrinsic::*;
    match inst.op {
        Op::Call(InterpP1 | InterpP2 | InterpMov | SBufferLoad) => true,
        Op::Load(_) => inst.flags.contains(Flags::INVARIANT),
        _ => false,
    }
}

#[inline(always)]
fn sinks(pool: &Pool, id: InstId) -> bool {
    let has_place = matches!(pool[id].op, Op::Load(_) | Op::Call(Intrinsic::SBufferLoad));
    may_sink(&pool[id]) && (!has_place || reads_fixed_place(pool, id))
}

fn reads_fixed_place(pool: &Pool, id: InstId) -> bool {
    let [address, others @ ..] = pool.args(id) else { return false };
    let step = address.as_inst().filter(|&step| matches!(pool[step].op, Op::PtrAdd { .. }));
    others.iter().all(|arg| arg.as_const().is_some())
        && least_freedom(pool.module, &pool[id], || pool.args(id)) == Freedom::Share
        && step.is_none_or(|step| pool.args(step)[1].as_const().is_some())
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

// What is known of an instruction.
const MAY_SINK: u8 = 1;
/// It reads an instruction that may sink.
const READS_SINKING: u8 = 2;
const MOVES: u8 = 4;
/// It has yet to be put in its new place.
const WAITS: u8 = 8;

#[derive(Default)]
pub struct Buffers {
    facts: Vec<u8>,
    /// For an instruction that may sink, a block that dominates the uses seen so far.
    needed: Vec<PackedOption<BlockId>>,
    /// The instructions that may sink or read one that may, in order, with their blocks.
    involved: Vec<(BlockId, InstId)>,
    /// The instructions that move, each after the position of its new block.
    arrivals: Vec<(u32, InstId)>,
    stack: Vec<InstId>,
    old: Vec<InstId>,
}

/// It needs blocks without replaced instructions.
#[inline(never)]
pub fn sink(b: &mut FunctionBuilder, buffers: &mut Buffers) -> bool {
    let flow = b.flow();
    // Most kernels have none.
    if !flow.order.iter().any(|&block| b[block].body.iter().any(|&id| may_sink(&b[id]))) {
        return false;
    }
    buffers.find_involved(b, &flow);
    if !buffers.involved.is_empty() {
        buffers.choose_blocks(b, &flow);
        let (blocks, pool) = b.split();
        buffers.rearrange(blocks, &pool, &flow);
    }
    false
}

impl Buffers {
    fn find_involved(&mut self, b: &mut FunctionBuilder, flow: &Flow) {
        let facts = refill(&mut self.facts, b.inst_count() + 1, 0);
        let (blocks, mut pool) = b.split();
        self.involved.clear();
        for &block in &flow.order {
            let draft = &blocks[block.index()];
            for list in [&draft.body, draft.terminator.as_slice()] {
                find_in_list(&mut pool, block, list, facts, &mut self.involved);
            }
        }
    }

    fn choose_blocks(&mut self, b: &FunctionBuilder, flow: &Flow) {
        let cycles = if flow.has_cycle { cycle_starts(b, flow) } else { Vec::new() };
        let (facts, needed) =
            (&mut self.facts[..], refill(&mut self.needed, b.inst_count(), None.into()));
        let note_use = |facts: &[u8], needed: &mut [PackedOption<BlockId>], input: Value, block| {
            let input = input.index_in(facts);
            if facts[input] & MAY_SINK != 0 {
                let both = needed[input]
                    .expand()
                    .map_or(Some(block), |other| common_dominator(flow, block, other));
                needed[input] = both.unwrap_or(BlockId::ENTRY).into();
            }
        };
        for &phi in flow.order.iter().flat_map(|&block| &b[block].phis) {
            for (from, value) in b.incoming(phi).filter(|entry| flow.position(entry.0) != u32::MAX)
            {
                note_use(facts, needed, value, from);
            }
        }
        self.arrivals.clear();
        for &(mut place, id) in self.involved.iter().rev() {
            if let Some(needed) = needed[id.index()].expand() {
                place = outside_cycles(flow, &cycles, place, needed);
                facts[id.index()] |= MOVES | WAITS;
                self.arrivals.push((flow.position(place), id));
            }
            if facts[id.index()] & READS_SINKING != 0 {
                b.args(id).iter().for_each(|&arg| note_use(facts, needed, arg, place));
            }
        }
        self.arrivals.reverse();
        self.arrivals.sort_by_key(|arrival| arrival.0);
    }

    /// Puts each arrival just before its first use.
    fn rearrange(&mut self, blocks: &mut [DraftBlock], pool: &Pool, flow: &Flow) {
        let Self { stack, old, .. } = self;
        let (facts, mut arrivals) = (&mut self.facts[..], &self.arrivals[..]);
        for (position, &block) in (0..).zip(&flow.order) {
            let body = &mut blocks[block.index()].body;
            if arrivals.first().is_none_or(|first| first.0 != position) {
                body.retain(|id| facts[id.index()] & MOVES == 0);
                continue;
            }
            old.clear();
            old.append(body);
            for &id in old.iter() {
                match facts[id.index()] & (MOVES | READS_SINKING) {
                    0 => body.push(id),
                    READS_SINKING => put_with_operands(pool, id, facts, stack, body),
                    _ => {}
                }
            }
            // What no instruction here uses comes last, for the blocks that follow.
            while let Some((&(_, id), rest)) =
                arrivals.split_first().filter(|it| it.0.0 == position)
            {
                arrivals = rest;
                if stops_waiting(facts, id.into()) {
                    put_with_operands(pool, id, facts, stack, body);
                }
            }
        }
    }
}

#[inline(never)]
fn find_in_list(
    pool: &mut Pool,
    block: BlockId,
    list: &[InstId],
    facts: &mut [u8],
    involved: &mut Vec<(BlockId, InstId)>,
) {
    // Each is written, and only those that count are kept.
    let mut count = involved.len();
    involved.resize(count + list.len(), (block, InstId::new(0)));
    let places = &mut involved[..];
    for &id in list {
        let mut read = 0;
        pool.refresh_and_visit(id, |arg| read |= facts[arg.index_in(facts)]);
        let own = (read & MAY_SINK) * READS_SINKING + u8::from(sinks(pool, id));
        (facts[id.index()], places[count].1) = (own, id);
        count += usize::from(own != 0);
    }
    involved.truncate(count);
}

#[inline(always)]
fn stops_waiting(facts: &mut [u8], value: Value) -> bool {
    let own = &mut facts[value.index_in(facts)];
    (*own & WAITS != 0).then(|| *own ^= WAITS).is_some()
}

/// Appends an instruction to `body`, after those of its operands that wait.
#[inline(always)]
fn put_with_operands(
    pool: &Pool,
    mut id: InstId,
    facts: &mut [u8],
    stack: &mut Vec<InstId>,
    body: &mut Vec<InstId>,
) {
    'next: loop {
        for arg in pool.args(id) {
            if stops_waiting(facts, *arg) {
                let operand = InstId::new(arg.index());
                if facts[arg.index()] & READS_SINKING != 0 {
                    stack.push(std::mem::replace(&mut id, operand));
                    continue 'next;
                }
                body.push(operand);
            }
        }
        body.push(id);
        let Some(user) = stack.pop() else { return };
        id = user;
    }
}

/// The block nearest to `place` that `home` dominates, in no cycle that `home` is outside of.
fn outside_cycles(flow: &Flow, cycles: &[Option<u32>], home: BlockId, place: BlockId) -> BlockId {
    let mut place = if flow.dominates(home, place) { place } else { home };
    while place != home
        && let Some(&Some(start)) = cycles.get(flow.position(place) as usize)
    {
        let outside = flow.dominator(flow.order[start as usize]);
        let is_between = flow.dominates(home, outside) && flow.dominates(outside, place);
        place = if is_between { outside } else { home };
    }
    place
}
