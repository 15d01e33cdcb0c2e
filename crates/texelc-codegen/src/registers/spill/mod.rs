//! Lowers register pressure by keeping temporaries in memory: SGPRs in the lanes of VGPRs, and VGPRs
//! in scratch.
//!
//! The spiller works on spans of the layout rather than on live sets, so it stays linear however
//! much is live. A spilled temporary is stored once, where it is defined. From the point of its
//! eviction on, each block that uses it reloads it under a new name, so the code stays in SSA form.
//!
//! Both banks spill through [`Pseudo::ScratchStore`] and [`Pseudo::ScratchLoad`]. Those of scalar
//! temporaries name a lane, and are expanded after allocation.

mod evict;
mod lanes;
mod layout;
mod phis;
mod rewrite;
mod unspilled;

pub use lanes::Lanes;
pub use unspilled::Unspilled;

use super::budget::Budget;
use super::graph::Outputs;
use super::traits::{touches_vectors, writes_exec};
use crate::machine::{Bank, BlockId, Effects, Function, Inst, Operand, Pseudo, Temp};
use layout::Layout;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use texelc_isa::Target;

/// Spills the banks that the budget names. Scalars go first, since they take VGPRs.
///
/// `outputs` must be those of the function, and are kept so.
pub fn run(
    function: &mut Function,
    outputs: &mut Outputs,
    target: Target,
    budget: &mut Budget,
) -> Lanes {
    let mut lanes = Lanes::default();
    if budget.spills(Bank::Scalar) {
        phis::copy_scalar_sources(function, outputs);
        let spilled = spill_bank(function, outputs, Bank::Scalar, budget);
        let count = spilled.place(function, |word| word);
        function.resources.spilled_sgprs = spilled.registers;
        lanes = Lanes::new(function, target, count, budget.most_lane_vgprs());
        budget.lane_vgprs = lanes.vgprs;
    }
    if budget.spills(Bank::Vector) {
        let spilled = spill_bank(function, outputs, Bank::Vector, budget);
        let base = function.resources.scratch_bytes.next_multiple_of(4);
        let words = spilled.place(function, |word| base + word * 4);
        function.resources.spilled_vgprs = spilled.registers;
        function.resources.scratch_bytes = base + words * 4;
    }
    lanes
}

fn spill_bank(
    function: &mut Function,
    outputs: &mut Outputs,
    bank: Bank,
    budget: &mut Budget,
) -> Slots {
    let goal = budget.spill_goal(bank);
    let mut slots = Slots { first_operand: function.operands.len() as u32, ..Slots::default() };
    phis::move_to_memory(function, outputs, bank, goal / 2, &mut slots);
    let plan = evict::plan(function, outputs, bank, goal);
    budget.allow(bank, plan.needed.max(evict::pinned_extent(function, bank)));
    rewrite::apply(function, outputs, bank, &plan, &mut slots);
    slots
}

/// Places in memory, known by number until all their accesses are made.
#[derive(Default)]
struct Slots {
    /// Instructions with operands from here on are the spiller's.
    first_operand: u32,
    sizes: Vec<u8>,
    registers: u32,
}

impl Slots {
    fn add(&mut self, size: u8) -> u32 {
        self.sizes.push(size);
        self.registers += u32::from(size);
        self.sizes.len() as u32 - 1
    }

    /// The position of the operand that names an instruction's slot.
    fn operand_of(&self, inst: &Inst) -> Option<usize> {
        let accesses = inst.is(Pseudo::ScratchLoad) || inst.is(Pseudo::ScratchStore);
        (accesses && inst.first >= self.first_operand).then(|| inst.source_range().start + 1)
    }

    /// Gives each slot words that no other needs at the time, and returns how many there are.
    fn place(&self, function: &mut Function, address: impl Fn(u32) -> u32) -> u32 {
        let mut spans = vec![(u32::MAX, 0); self.sizes.len()];
        let (mut layout, mut accesses) = (Layout::default(), Vec::new());
        for id in function.blocks.keys() {
            let first = *layout.enter(function, id).start();
            for (position, inst) in (first..).zip(function.block_insts(&function.blocks[id])) {
                if let Some(operand) = self.operand_of(inst) {
                    accesses.push(operand);
                    let (start, end) = &mut spans[function.operands[operand].value as usize];
                    *start = position.min(*start);
                    *end = layout.end_of_use(*start, position).max(*end);
                }
            }
        }
        let mut words = vec![u32::MAX; self.sizes.len()];
        let mut by_start: Vec<usize> = (0..spans.len()).collect();
        by_start.sort_by_key(|&slot| spans[slot].0);
        // For each size, the places by the position after which they are free.
        let mut places: [BinaryHeap<Reverse<(u32, u32)>>; 2] = Default::default();
        let mut count = 0;
        for slot in by_start {
            let ((start, end), size) = (spans[slot], self.sizes[slot]);
            let places = &mut places[usize::from(size - 1)];
            words[slot] = match places.peek() {
                Some(&Reverse((free_after, word))) if free_after < start => {
                    places.pop();
                    word
                }
                _ => {
                    count += u32::from(size);
                    count - u32::from(size)
                }
            };
            places.push(Reverse((end, words[slot])));
        }
        for operand in accesses {
            let slot = &mut function.operands[operand].value;
            *slot = address(words[*slot as usize]);
        }
        count
    }
}

fn load(function: &mut Function, def: Operand, place: u32) -> Inst {
    let sources = [Operand::ABSENT, Operand::constant(place), Operand::constant(4)];
    Inst { effects: Effects::READS_SCRATCH, ..function.make(Pseudo::ScratchLoad, &[def], &sources) }
}

fn store(function: &mut Function, data: Operand, place: u32) -> Inst {
    let sources = [Operand::ABSENT, Operand::constant(place), Operand::constant(4), data];
    Inst { effects: Effects::WRITES_SCRATCH, ..function.make(Pseudo::ScratchStore, &[], &sources) }
}

fn new_like(function: &mut Function, temp: Temp) -> Temp {
    let info = function.temp(temp);
    function.new_temp(info.bank, info.size)
}

/// How many instructions of a block come before the first place for spill code of `bank`: phis or
/// arguments, and for VGPRs the scalar instructions that set the block's exec mask.
fn head_len(function: &Function, insts: &[Inst], bank: Bank) -> usize {
    let entry = insts.iter().take_while(|inst| inst.is(Pseudo::Phi) || inst.is(Pseudo::Arguments));
    let entry = entry.count();
    if bank == Bank::Scalar {
        return entry;
    }
    let scalar = insts[entry..].iter().take_while(|inst| !touches_vectors(function, inst));
    let setting_exec = scalar.zip(1..).filter(|(inst, _)| writes_exec(function, inst));
    entry + setting_exec.last().map_or(0, |(_, count)| count)
}

/// Replaces each block's instructions by those that `write` appends, given the old ones. Meanwhile
/// the function has none.
fn rebuild(
    function: &mut Function,
    mut write: impl FnMut(&mut Function, BlockId, &[Inst], &mut Vec<Inst>),
) {
    let (mut insts, old) = (function.new_insts(), std::mem::take(&mut function.insts));
    let mut ranges = Vec::with_capacity(function.blocks.len());
    insts.reserve(old.len() + old.len() / 8);
    for id in function.blocks.keys() {
        let (start, own) = (insts.len() as u32, function.blocks[id].insts.clone());
        write(function, id, &old[own.start as usize..own.end as usize], &mut insts);
        ranges.push(start..insts.len() as u32);
    }
    (function.insts, function.spare_insts) = (insts, old);
    for (block, range) in function.blocks.values_mut().zip(ranges) {
        block.insts = range;
    }
}
