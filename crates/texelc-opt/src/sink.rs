//! Moves the instructions that read inputs and constants down to their first use (sinking).
//!
//! A front end reads these early, and a variable holds them until they are needed. Their operands
//! are in registers anyway, so the later they run, the fewer registers are held. Nothing moves into
//! a loop.

use crate::effects::{Freedom, freedom};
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

/// It needs blocks without replaced instructions.
pub fn sink(b: &mut FunctionBuilder) -> bool {
    let flow = b.flow();
    let (mut may_sink, mut any) = (vec![false; b.inst_count()], false);
    for &block in &flow.order {
        for &id in b[block].body.iter().filter(|&&id| sinks(b, id)) {
            (may_sink[id.index()], any) = (true, true);
        }
    }
    if !any {
        return false;
    }
    let cycles = cycle_starts(b, &flow);
    // For each instruction, a block that dominates the uses seen so far.
    let mut needed: Vec<Option<BlockId>> = vec![None; b.inst_count()];
    let mut is_waiting = vec![false; b.inst_count()];
    let mut reads_sinking = vec![false; b.inst_count()];
    let need = |needed: &mut [Option<BlockId>], id: InstId, block| {
        let both =
            needed[id.index()].map_or(Some(block), |other| common_dominator(&flow, block, other));
        needed[id.index()] = both.or(Some(BlockId::ENTRY));
    };
    let sinking = |value: Value| value.as_inst().filter(|id| may_sink[id.index()]);
    for &block in &flow.order {
        let entries = b[block].phis.iter().flat_map(|&phi| b.incoming(phi));
        for (from, value) in entries.filter(|entry| flow.position(entry.0) != u32::MAX) {
            sinking(value).into_iter().for_each(|id| need(&mut needed, id, from));
        }
    }
    let mut arrivals: Vec<Vec<InstId>> = vec![Vec::new(); b.block_count()];
    for &block in flow.order.iter().rev() {
        for &id in b[block].terminator.iter().chain(b[block].body.iter().rev()) {
            let mut place =
                needed[id.index()].filter(|&place| flow.dominates(block, place)).unwrap_or(block);
            while place != block
                && let Some(start) = cycles[flow.position(place) as usize]
            {
                let outside = flow.dominator(flow.order[start as usize]);
                place = if flow.dominates(block, outside) && flow.dominates(outside, place) {
                    outside
                } else {
                    block
                };
            }
            if needed[id.index()].is_some() {
                is_waiting[id.index()] = true;
                arrivals[place.index()].push(id);
            }
            for &arg in b.args(id) {
                if let Some(input) = sinking(b.resolve(arg)) {
                    need(&mut needed, input, place);
                    reads_sinking[id.index()] = true;
                }
            }
        }
    }
    let stays: Vec<bool> = is_waiting.iter().map(|&moves| !moves).collect();
    let (mut stack, mut old) = (Vec::new(), Vec::new());
    for &block in &flow.order {
        let arriving = &arrivals[block.index()];
        if arriving.is_empty() {
            b[block].body.retain(|id| stays[id.index()]);
            continue;
        }
        b.reopen(block, &mut old);
        let own = old.iter().copied();
        // What no instruction here uses comes last, for the blocks that follow.
        for id in own.filter(|id| stays[id.index()]).chain(arriving.iter().rev().copied()) {
            if stays[id.index()] && !reads_sinking[id.index()] {
                b[block].body.push(id);
            } else if stays[id.index()] || std::mem::take(&mut is_waiting[id.index()]) {
                stack.push(id);
            }
            while let Some(&top) = stack.last() {
                let mut operands = b.args(top).iter().filter_map(|&arg| b.resolve(arg).as_inst());
                match operands.find(|arg| std::mem::take(&mut is_waiting[arg.index()])) {
                    Some(operand) => stack.push(operand),
                    None => {
                        stack.pop();
                        b[block].body.push(top);
                    }
                }
            }
        }
    }
    false
}
