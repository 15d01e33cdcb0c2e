//! Lays an edited function out as a [`Function`].

use super::{DraftBlock, FunctionBuilder, spares};
use crate::error::{Result, ensure};
use crate::{Block, BlockId, EntityRef, Error, Flags, Function, Inst, InstId, Op, Value, limits};
use std::rc::Rc;

const NOWHERE: u32 = u32::MAX;

type PerBlock = smallvec::SmallVec<[u32; 64]>;

impl FunctionBuilder<'_> {
    /// Drops the unreachable blocks and the replaced instructions, puts the blocks in reverse post
    /// order, and checks the rules that the [crate] states.
    pub fn finish(mut self) -> std::result::Result<Function, Error> {
        let function = self.lay_out().map_err(|error| *error)?;
        // A checker that has failed is not used again.
        let mut checker = std::mem::take(&mut self.spares.checker);
        checker.check(self.module, &function, 0).map_err(|error| *error)?;
        self.spares.checker = checker;
        Ok(function)
    }

    /// The same, but trusts that definitions dominate their uses.
    pub fn finish_trusted(mut self) -> std::result::Result<Function, Error> {
        self.lay_out().map_err(|error| *error)
    }

    fn lay_out(&mut self) -> Result<Function> {
        if let Some(mistake) = self.mistake.take() {
            return Err(mistake);
        }
        let order = self.reverse_post_order();
        let mut block_numbers = PerBlock::from_elem(NOWHERE, self.blocks.len());
        let mut numbers = spares::take(&mut self.spares.numbers);
        numbers.resize(self.inst_count(), NOWHERE);
        let mut sequence = spares::take(&mut self.spares.sequence);
        let mut place = |sequence: &mut Vec<InstId>, ids: &[InstId]| {
            for &id in ids {
                if !self.is_replaced(id) {
                    numbers[id.index()] = sequence.len() as u32;
                    sequence.push(id);
                }
            }
        };
        place(&mut sequence, &self.params);
        let mut blocks = Vec::with_capacity(order.len());
        let mut targets = Vec::with_capacity(2 * order.len());
        (0..).zip(&order).for_each(|(number, block)| block_numbers[block.index()] = number);
        // How many edges lead from one block to another, for the blocks that have phis.
        let mut edges = rustc_hash::FxHashMap::<(BlockId, BlockId), u32>::default();
        for &block in &order {
            let draft = &self[block];
            ensure!(draft.terminator.is_some(), self.offset, "a block has no terminator");
            let (start, first_target) = (sequence.len() as u32, targets.len() as u32);
            for ids in [&draft.phis[..], &draft.body, draft.terminator.as_slice()] {
                place(&mut sequence, ids);
            }
            for &next in &draft.successors {
                targets.push(BlockId(block_numbers[next.index()]));
                if !self[next].phis.is_empty() {
                    *edges.entry((block, next)).or_default() += 1;
                }
            }
            let successors = (first_target, targets.len() as u32);
            blocks.push(Block {
                insts: (start, sequence.len() as u32),
                successors,
                name: draft.name,
            });
        }
        let limit = limits::INSTRUCTIONS;
        ensure!(sequence.len() <= limit, self.offset, "a module has at most {limit} instructions");

        let mut insts: Vec<Inst> = sequence.iter().map(|&id| self[id]).collect();
        let arg_count = insts.iter().map(|inst| (inst.args_end - inst.args_start) as usize).sum();
        let mut args = Vec::with_capacity(arg_count);
        let (mut named_by, mut position) = (PerBlock::from_elem(NOWHERE, self.blocks.len()), 0);
        // A constant lies beyond the table, and a replaced instruction has no number.
        let number_of = |value: Value| numbers.get(value.0 as usize).copied().unwrap_or(value.0);
        let renumber = |value: Value| match number_of(value) {
            NOWHERE => Value(number_of(self.resolve(value))),
            number => Value(number),
        };
        for ((number, &id), inst) in (0..).zip(&sequence).zip(&mut insts) {
            let args_start = args.len() as u32;
            if let Op::Phi(start) = &mut inst.op {
                *start = targets.len() as u32;
                position += blocks[position..].partition_point(|block| block.insts.1 <= number);
                for (from, value) in self.incoming(id) {
                    let is_new = std::mem::replace(&mut named_by[from.index()], number) != number;
                    let count = edges.get(&(from, order[position])).filter(|_| is_new);
                    for _ in 0..count.copied().unwrap_or(0) {
                        args.push(renumber(value));
                        targets.push(BlockId(block_numbers[from.index()]));
                    }
                }
            } else {
                let old = &self.function.args[inst.args_start as usize..inst.args_end as usize];
                args.extend(old.iter().map(|&arg| renumber(arg)));
            }
            (inst.args_start, inst.args_end) = (args_start, args.len() as u32);
        }
        if args.contains(&Value(NOWHERE)) {
            let is_user = |inst: &&Inst| {
                args[inst.args_start as usize..inst.args_end as usize].contains(&Value(NOWHERE))
            };
            let offset = insts.iter().find(is_user).map_or(self.offset, |inst| inst.offset);
            return Err(Error::at(
                offset,
                "an operand is not defined on every path to this instruction",
            ));
        }

        let mut function = std::mem::replace(&mut self.function, Function::empty());
        function.ranges.retain_mut(|(id, ..)| {
            id.0 = numbers[id.index()];
            insts.get(id.index()).is_some_and(|inst| inst.flags.contains(Flags::RANGE))
        });
        function.ranges.sort_unstable();
        let (old_insts, old_args) = (
            std::mem::replace(&mut function.insts, insts),
            std::mem::replace(&mut function.args, args),
        );
        if old_insts.len() <= spares::MOST_KEPT {
            let spares = &mut *self.spares;
            (spares.insts, spares.args) = (old_insts, old_args);
            (spares.numbers, spares.sequence) = (numbers, sequence);
            self.leave_buffers();
        }
        Ok(Function { blocks, targets, ..function })
    }

    fn leave_buffers(&mut self) {
        self.blocks.iter_mut().for_each(DraftBlock::clear);
        // In reverse, so that the entry, which is often long, gets its own lists again.
        self.spares.emptied.extend(self.blocks.drain(..).rev());
        self.spares.blocks = std::mem::take(&mut self.blocks);
        self.spares.replacements = std::mem::take(&mut self.replacements);
        self.spares.called = std::mem::take(&mut self.signatures);
        if let Some(flow) = self.last_flow.take().and_then(Rc::into_inner) {
            self.spares.flow = flow;
        }
    }
}
