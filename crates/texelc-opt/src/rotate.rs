//! Moves a loop's test from its start to its end (loop rotation), which saves a jump in each round.
//! It is done where the first test is known to pass, and no other leaves the loop.

use crate::effects::{Freedom, freedom};
use crate::loops::Loops;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use texelc_ir::{BlockId, Flow, FunctionBuilder, InstId, Op, Value};

/// The most instructions of a header that are copied.
const HEADER_LENGTH: usize = 16;

#[derive(Clone, Copy)]
struct Rotation {
    header: BlockId,
    latch: BlockId,
    /// The only block after the loop, and the side of the test that leads there.
    exit: BlockId,
    exit_side: usize,
}

/// It needs blocks without replaced instructions. The header's own test is left for others to remove.
pub fn rotate(b: &mut FunctionBuilder) -> bool {
    let flow = b.flow();
    if !flow.has_cycle {
        return false;
    }
    let loops = Loops::new(b, &flow);
    let mut exits = vec![0; loops.all.len()];
    for &block in &flow.order {
        for &next in &b[block].successors {
            loops
                .around(block)
                .take_while(|&own| !loops.holds(own, next))
                .for_each(|own| exits[own] += 1);
        }
    }
    let single = (0..exits.len()).filter(|&index| exits[index] == 1);
    let rotations: Vec<Rotation> =
        single.filter_map(|index| plan(b, &flow, &loops, index)).collect();
    if rotations.is_empty() {
        return false;
    }
    // What each header's value is after the loop, with the block from which on that holds.
    let mut finals = FxHashMap::default();
    for rotation in &rotations {
        finals.extend(
            move_test(b, rotation).into_iter().map(|(old, new)| (old, (new, rotation.exit))),
        );
    }
    let update = |b: &mut FunctionBuilder, user: InstId, index: usize, place: BlockId| {
        if let Some(&(new, exit)) = finals.get(&b.arg(user, index))
            && flow.dominates(exit, place)
        {
            b.args_mut(user)[index] = new;
        }
    };
    for &block in &flow.order {
        for position in 0..b[block].phis.len() {
            let phi = b[block].phis[position];
            for index in 0..b.args(phi).len() {
                let from = b.incoming_blocks_mut(phi)[index];
                update(b, phi, index, from);
            }
        }
        for position in 0..=b[block].body.len() {
            let Some(id) = b[block].body.get(position).copied().or(b[block].terminator) else {
                continue;
            };
            (0..b.args(id).len()).for_each(|index| update(b, id, index, block));
        }
    }
    true
}

fn plan(b: &mut FunctionBuilder, flow: &Flow, loops: &Loops, index: usize) -> Option<Rotation> {
    let (header, (before, latch)) = (loops.all[index].header, loops.all[index].edges?);
    let test = b[header].terminator.filter(|&end| b[end].op == Op::CondBr)?;
    let exit_side = b[header].successors.iter().position(|&next| !loops.holds(index, next))?;
    let (exit, body) = (b[header].successors[exit_side], &b[header].body);
    let is_simple =
        body.len() <= HEADER_LENGTH && body.iter().all(|&id| freedom(b, id) == Freedom::Speculate);
    if !is_simple
        || b[latch].successors.len() != 1
        || flow.predecessors(exit).len() != 1
        || !b[exit].phis.is_empty()
    {
        return None;
    }
    let start = crate::unroll::counters(b, header, before, &[]);
    let first = crate::unroll::value_of(b, b.arg(test, 0), &start, crate::unroll::DEPTH)?;
    (b.bits_of(first)? == u64::from(exit_side == 1)).then_some(Rotation {
        header,
        latch,
        exit,
        exit_side,
    })
}

/// Repeats the header at the end of the latch. Gives a phi in the exit for each of the header's values.
fn move_test(
    b: &mut FunctionBuilder,
    &Rotation { header, latch, exit, exit_side }: &Rotation,
) -> Vec<(Value, Value)> {
    let next_round =
        |&phi: &InstId| Some((phi.into(), b.incoming(phi).find(|entry| entry.0 == latch)?.1));
    let mut copies: Vec<(Value, Value)> = b[header].phis.iter().filter_map(next_round).collect();
    b.block = latch;
    for id in b[header].body.clone().into_iter().chain(b[header].terminator) {
        let copy_of = |&arg: &Value| {
            copies.iter().rfind(|copy| copy.0 == b.resolve(arg)).map_or(arg, |copy| copy.1)
        };
        let (inst, args): (_, SmallVec<[Value; 4]>) =
            (b[id], b.args(id).iter().map(copy_of).collect());
        b.offset = inst.offset;
        if inst.op == Op::CondBr {
            b.terminate(
                inst.op,
                &args,
                &if exit_side == 0 { [exit, header] } else { [header, exit] },
            );
        } else {
            copies.push((id.into(), b.push(inst.op, inst.ty, inst.flags, &args)));
        }
    }
    b.block = header;
    b.branch(b[header].successors[1 - exit_side]);
    b.block = exit;
    copies.into_iter().map(|(old, new)| (old, b.phi(b.ty(old), &[(latch, new)]))).collect()
}
