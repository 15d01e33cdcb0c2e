//! Unrolls a loop completely, where its counter shows how often it runs and that pays.
//!
//! A loop that goes round `n` times gets `n` copies before it, and is then left at its first test.
//! If a copy may be left too, the values that are used after the loop pass through allocas, which
//! promotion turns into phis.

use crate::effects::cost;
use crate::fold::evaluated;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};
use texelc_ir::{
    Access, BlockId, EntityRef, Flags, Flow, FunctionBuilder, InstId, Op, PackedOption, Value,
    address_space,
};

/// The instructions that unrolling may add to a function.
pub const GROWTH: usize = 1 << 15;
/// The most rounds, and the greatest cost of all of them, of a loop that is unrolled to save its
/// branches and to let its loads start together. More would crowd the instruction cache.
const PLAIN: (usize, usize) = (16, 320);
/// The same where that may also free an array from scratch memory.
const FREEING: (usize, usize) = (64, 4096);
/// How many instructions deep a test or a counter's step is evaluated.
pub const DEPTH: u32 = 6;
/// How many of a loop's exits are tried.
const TESTS: usize = 4;

struct Loop {
    /// In reverse post order, so the header is first.
    blocks: SmallVec<[BlockId; 16]>,
    latch: BlockId,
    /// The only block outside that leads to the header.
    before: BlockId,
    /// The block whose branch ends the loop, and the side of that branch that leaves.
    test: BlockId,
    exit: usize,
    rounds: usize,
    /// That is the only way out, and no earlier round takes it.
    runs_through: bool,
}

/// What stands for each instruction of a loop in the latest round.
struct Copies(Vec<Value>);

impl Copies {
    #[inline]
    fn of(&self, value: Value) -> Value {
        self.0.get(value.index()).copied().unwrap_or(value)
    }

    #[inline]
    fn set(&mut self, id: InstId, copy: Value) {
        self.0[id.index()] = copy;
    }
}

/// The header's phis that are constants in some round.
type Counters = SmallVec<[(InstId, Value); 4]>;

/// It needs blocks without replaced instructions.
#[inline(never)]
pub fn unroll(b: &mut FunctionBuilder, growth: &mut usize) -> bool {
    let (flow, mut loops) = (b.flow(), Vec::new());
    if !flow.has_cycle {
        return false;
    }
    // For each block, the loop that was last found to hold it, and the one that it is unrolled with.
    let (mut marks, mut owners) = (vec![None; b.block_count()], vec![None; b.block_count()]);
    for &header in flow.order.iter().rev() {
        let Some((found, size)) = plan(b, &flow, header, &mut marks) else { continue };
        if found.rounds * size <= *growth
            && found.blocks.iter().all(|block| owners[block.index()].is_none())
        {
            *growth -= found.rounds * size;
            found.blocks.iter().for_each(|block| owners[block.index()] = Some(loops.len()));
            loops.push(found);
        }
    }
    if loops.is_empty() {
        return false;
    }
    loops.iter_mut().for_each(|each| add_preheader(b, each));
    owners.resize(b.block_count(), None);
    owners.iter_mut().for_each(|owner| *owner = owner.filter(|&index| !loops[index].runs_through));
    if loops.iter().any(|each| !each.runs_through) {
        demote_results(b, &flow.order, &owners);
    }
    let mut copies = Copies((0..b.inst_count()).map(|id| InstId::new(id).into()).collect());
    loops.iter().for_each(|each| peel(b, each, &mut copies));
    true
}

/// The loop that `header` starts and its number of instructions, if it is worth unrolling.
fn plan(
    b: &mut FunctionBuilder,
    flow: &Flow,
    header: BlockId,
    marks: &mut [Option<BlockId>],
) -> Option<(Loop, usize)> {
    let (latch, before) = match *flow.predecessors(header) {
        [x, y] if flow.dominates(header, x) => (x, y),
        [x, y] if flow.dominates(header, y) => (y, x),
        _ => return None,
    };
    let mut blocks: SmallVec<[BlockId; 16]> = smallvec![header];
    let (mut size, mut total, mut is_nest) = (0, 0, false);
    marks[header.index()] = Some(header);
    let mut work: SmallVec<[BlockId; 16]> = smallvec![latch];
    while let Some(block) = work.pop() {
        if marks[block.index()].replace(header) != Some(header) {
            blocks.push(block);
            size += 1 + b[block].phis.len() + b[block].body.len();
            work.extend_from_slice(flow.predecessors(block));
            is_nest |= flow
                .predecessors(block)
                .iter()
                .any(|&from| flow.position(from) >= flow.position(block));
            if size > FREEING.1 {
                return None;
            }
        }
    }
    blocks.sort_unstable_by_key(|&block| flow.position(block));
    size += 1 + b[header].phis.len() + b[header].body.len();
    let (start, mut frees) = (counters(b, header, before, &[]), false);
    for &block in &blocks {
        for position in 0..b[block].body.len() {
            let id = b[block].body[position];
            total += cost(b, id);
            let is_scratch = b.module.types.address_space(b[id].ty) == Some(address_space::PRIVATE);
            if let (Op::PtrAdd { .. }, true, false) = (b[id].op, is_scratch, frees) {
                let index = b.arg(id, 1);
                frees = index.as_const().is_none() && value_of(b, index, &start, DEPTH).is_some();
            }
        }
    }
    let (most_rounds, most_cost) = if frees {
        FREEING
    } else if is_nest {
        (1, PLAIN.1)
    } else {
        PLAIN
    };
    let most_rounds = most_rounds.min(most_cost / total.max(1)).max(1);
    let is_outside = |block: BlockId| marks[block.index()] != Some(header);
    let on_every_round = blocks.iter().copied().filter(|&block| flow.dominates(block, latch));
    let tests = on_every_round.filter_map(|test| {
        let branch = b[test].terminator.filter(|&end| b[end].op == Op::CondBr)?;
        Some((
            test,
            b.arg(branch, 0),
            b[test].successors.iter().position(|&next| is_outside(next))?,
        ))
    });
    let tests: SmallVec<[_; TESTS]> = tests.take(TESTS).collect();
    let exits =
        blocks.iter().flat_map(|&block| &b[block].successors).filter(|&&next| is_outside(next));
    let (mut known, mut runs_through) = (start, exits.count() == 1);
    for rounds in 0..=most_rounds {
        for &(test, condition, exit) in &tests {
            let outcome = value_of(b, condition, &known, DEPTH).and_then(|value| b.bits_of(value));
            if outcome == Some(u64::from(exit == 0)) {
                return Some((
                    Loop { blocks, latch, before, test, exit, rounds, runs_through },
                    size,
                ));
            }
            runs_through &= outcome.is_some();
        }
        known = counters(b, header, latch, &known);
        if known.is_empty() {
            break;
        }
    }
    None
}

/// The phis that get a constant along the edge from `from`.
pub fn counters(
    b: &mut FunctionBuilder,
    header: BlockId,
    from: BlockId,
    known: &[(InstId, Value)],
) -> Counters {
    let count = b[header].phis.len().min(FREEING.0);
    let next = |index: usize| {
        let phi = b[header].phis[index];
        let value = b.incoming(phi).find(|entry| entry.0 == from)?.1;
        Some((phi, value_of(b, value, known, DEPTH)?))
    };
    (0..count).filter_map(next).collect()
}

pub fn value_of(
    b: &mut FunctionBuilder,
    value: Value,
    known: &[(InstId, Value)],
    depth: u32,
) -> Option<Value> {
    let Some((id, op)) = b.definition(value) else { return Some(b.resolve(value)) };
    if let Op::Phi(_) = op {
        return known.iter().find(|counter| counter.0 == id).map(|counter| counter.1);
    }
    let (mut args, depth) = ([value; 3], depth.checked_sub(1)?);
    let args = args.get_mut(..b.args(id).len())?;
    for (index, arg) in args.iter_mut().enumerate() {
        *arg = value_of(b, b.args(id)[index], known, depth)?;
    }
    b.evaluate(op, b[id].ty, args)
}

/// Keeps the copying of one loop from changing the way into the next.
fn add_preheader(b: &mut FunctionBuilder, each: &mut Loop) {
    let (header, old) = (each.blocks[0], each.before);
    each.before = b.add_block("");
    b.block = each.before;
    b.branch(header);
    b[old]
        .successors
        .iter_mut()
        .filter(|next| **next == header)
        .for_each(|next| *next = each.before);
    crate::branches::rename_predecessor(b, old, each.before);
}

/// Sends the values that are used outside their loop through memory.
fn demote_results(b: &mut FunctionBuilder, order: &[BlockId], owners: &[Option<usize>]) {
    let mut homes = vec![PackedOption::default(); b.inst_count()];
    for &block in order.iter().filter(|block| owners[block.index()].is_some()) {
        b[block].phis.iter().chain(&b[block].body).for_each(|id| homes[id.index()] = block.into());
    }
    let (mut slots, mut allocas) = (FxHashMap::default(), Vec::new());
    let foreign_home = |value: Value, place: BlockId| {
        let home: BlockId = homes.get(value.index())?.expand()?;
        (owners[home.index()] != owners[place.index()]).then_some(home)
    };
    let mut reload = |b: &mut FunctionBuilder, user: InstId, index: usize, place: BlockId| {
        let value = b.arg(user, index);
        let Some(home) = foreign_home(value, place) else { return };
        let (ty, types) = (b.ty(value), &b.module.types);
        let (size, access) = (types.size(ty) as u32, Access::plain(types.align(ty)));
        let slot = *slots.entry(value).or_insert_with(|| {
            let pointer = b.module.types.intern(texelc_ir::Type::Ptr(address_space::PRIVATE));
            let op = Op::Alloca { size, align_log2: access.align_log2 };
            let slot = b.create(op, pointer, Flags::empty(), &[]);
            allocas.push(slot);
            b.block = home;
            b.store(value, slot.into(), access);
            slot
        });
        b.block = place;
        b.args_mut(user)[index] = b.load(ty, slot.into(), access);
    };
    let mut old = Vec::new();
    for &block in order {
        for position in 0..b[block].phis.len() {
            let phi = b[block].phis[position];
            for index in 0..b.args(phi).len() {
                let from = b.incoming_blocks_mut(phi)[index];
                reload(b, phi, index, from);
            }
        }
        let ((blocks, mut pool), mut reads_loop) = (b.split(), false);
        for &id in blocks[block.index()].body.iter().chain(&blocks[block.index()].terminator) {
            pool.refresh_and_visit(id, |arg| reads_loop |= foreign_home(arg, block).is_some());
        }
        if !reads_loop {
            continue;
        }
        b.reopen(block, &mut old);
        for id in old.iter().copied().chain(b[block].terminator) {
            if b.args(id).iter().any(|&arg| foreign_home(arg, block).is_some()) {
                (0..b.args(id).len()).for_each(|index| reload(b, id, index, block));
            }
            if !b[id].op.is_terminator() {
                b[block].body.push(id);
            }
        }
    }
    b[BlockId::ENTRY].body.splice(..0, allocas);
}

fn peel(b: &mut FunctionBuilder, each: &Loop, copies: &mut Copies) {
    let (header, counters) = (each.blocks[0], b[each.blocks[0]].phis.clone());
    let from = |b: &FunctionBuilder, block: BlockId| -> SmallVec<[Value; 8]> {
        let value = |&phi: &InstId| {
            b.incoming(phi).find(|entry| entry.0 == block).map_or(phi.into(), |entry| entry.1)
        };
        counters.iter().map(value).collect()
    };
    let (mut current, steps) = (from(b, each.before), from(b, each.latch));
    let mut blocks: FxHashMap<BlockId, BlockId> =
        each.blocks.iter().map(|&block| (block, block)).collect();
    let leaving = each.blocks.iter().filter(|_| !each.runs_through);
    let mut exits: Vec<BlockId> = leaving.flat_map(|&block| b[block].successors.clone()).collect();
    exits.sort_unstable();
    exits.dedup();
    let exit_phis = exits
        .iter()
        .filter(|exit| !blocks.contains_key(exit))
        .flat_map(|&exit| b[exit].phis.clone());
    let mut exit_phis: Vec<(InstId, Vec<_>)> =
        exit_phis.map(|phi| (phi, b.incoming(phi).collect())).collect();
    let mut last = each.before;
    for _ in 0..each.rounds {
        blocks.extend(each.blocks.iter().map(|&block| (block, b.add_block(""))));
        counters.iter().zip(current).for_each(|(&phi, value)| copies.set(phi, value));
        b[last]
            .successors
            .iter_mut()
            .filter(|next| **next == header)
            .for_each(|next| *next = blocks[&header]);
        copy_round(b, each, &blocks, copies);
        let mapped = |value: Value| copies.of(value);
        for (phi, entries) in &mut exit_phis {
            entries.extend(
                b.incoming(*phi)
                    .filter_map(|(from, value)| Some((*blocks.get(&from)?, mapped(value)))),
            );
        }
        (current, last) = (steps.iter().copied().map(mapped).collect(), blocks[&each.latch]);
    }
    exit_phis.iter().for_each(|(phi, entries)| b.set_incoming(*phi, entries));
    counters.iter().zip(current).for_each(|(&phi, value)| b.set_incoming(phi, &[(last, value)]));
    // The next loop may read this one's own values.
    for &block in &each.blocks {
        b[block].phis.iter().chain(&b[block].body).for_each(|&id| copies.set(id, id.into()));
    }
    b.block = each.test;
    b.branch(b[each.test].successors[each.exit]);
}

/// Fills the blocks of one copy. Its back edge still goes to the loop's own header.
fn copy_round(
    b: &mut FunctionBuilder,
    each: &Loop,
    blocks: &FxHashMap<BlockId, BlockId>,
    copies: &mut Copies,
) {
    let (header, mut phis) = (each.blocks[0], SmallVec::<[_; 16]>::new());
    for &block in &each.blocks {
        b.block = blocks[&block];
        for position in 0..if block == header { 0 } else { b[block].phis.len() } {
            let old = b[block].phis[position];
            let new = b.empty_phi(b.block, b[old].ty);
            copies.set(old, new.into());
            phis.push((old, new));
        }
        let (body, copy) = (std::mem::take(&mut b[block].body), b.block);
        b[copy].body.reserve(body.len());
        for &id in &body {
            let new = b.duplicate(id, |arg| copies.of(arg));
            // Counters become constants at once, so that promotion can take the arrays next.
            let is_constant = b.args(new).iter().all(|arg| arg.as_const().is_some());
            let constant = is_constant.then(|| evaluated(b, new)).flatten();
            if constant.is_none() {
                b.append(new);
            }
            copies.set(id, constant.unwrap_or(new.into()));
        }
        b[block].body = body;
        let Some(end) = b[block].terminator else { continue };
        b.offset = b[end].offset;
        let target = |next| blocks.get(&next).copied().filter(|_| next != header).unwrap_or(next);
        if block == each.test && each.runs_through {
            b.branch(target(b[block].successors[1 - each.exit]));
            continue;
        }
        b[copy].terminator = Some(b.duplicate(end, |arg| copies.of(arg)));
        for position in 0..b[block].successors.len() {
            let next = target(b[block].successors[position]);
            b[copy].successors.push(next);
        }
    }
    for (old, new) in phis {
        let entry = |(from, value)| Some((*blocks.get(&from)?, copies.of(value)));
        let entries: SmallVec<[_; 4]> = b.incoming(old).filter_map(entry).collect();
        b.set_incoming(new, &entries);
    }
}
