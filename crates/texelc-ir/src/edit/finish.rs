//! Lays an edited function out as a [`Function`].

use super::FunctionBuilder;
use crate::check::Checker;
use crate::error::{Result, ensure};
use crate::{Block, BlockId, EntityRef, Error, Flags, Function, Inst, InstId, Op, Value, limits};

const NOWHERE: u32 = u32::MAX;

impl FunctionBuilder<'_> {
    /// Drops the unreachable blocks and the replaced instructions, puts the blocks in reverse post
    /// order, and checks the rules that the [crate] states.
    pub fn finish(mut self) -> std::result::Result<Function, Error> {
        let function = self.lay_out().map_err(|error| *error)?;
        Checker::default().check(self.module, &function, 0).map_err(|error| *error)?;
        Ok(function)
    }

    /// The same, but trusts that definitions dominate their uses.
    pub fn finish_trusted(mut self) -> std::result::Result<Function, Error> {
        self.lay_out().map_err(|error| *error)
    }

    fn placed(&self, block: BlockId) -> impl Iterator<Item = InstId> + '_ {
        let draft = &self[block];
        let all = draft.phis.iter().chain(&draft.body).chain(&draft.terminator);
        all.copied().filter(|&id| !self.is_replaced(id))
    }

    fn lay_out(&mut self) -> Result<Function> {
        if let Some(mistake) = self.mistake.take() {
            return Err(mistake);
        }
        let order = self.reverse_post_order();
        let mut block_numbers = vec![NOWHERE; self.blocks.len()];
        let mut numbers = vec![NOWHERE; self.inst_count()];
        let mut sequence = Vec::with_capacity(self.inst_count());
        sequence.extend_from_slice(&self.params);
        let (mut blocks, mut targets) = (Vec::with_capacity(order.len()), Vec::new());
        (0..).zip(&order).for_each(|(number, block)| block_numbers[block.index()] = number);
        // How many edges lead from one block to another, for the blocks that have phis.
        let mut edges = rustc_hash::FxHashMap::<(BlockId, BlockId), u32>::default();
        for &block in &order {
            let draft = &self[block];
            ensure!(draft.terminator.is_some(), self.offset, "a block has no terminator");
            let (start, first_target) = (sequence.len() as u32, targets.len() as u32);
            sequence.extend(self.placed(block));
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
        (0..).zip(&sequence).for_each(|(number, id)| numbers[id.index()] = number);

        let mut insts = Vec::with_capacity(sequence.len());
        let mut args = Vec::with_capacity(2 * sequence.len());
        let mut named_by = vec![NOWHERE; self.blocks.len()];
        let mut position = 0;
        for (number, &id) in (0..).zip(&sequence) {
            position += usize::from(number == blocks[position].insts.1);
            let (mut inst, args_start) = (self[id], args.len() as u32);
            let renumber = |value: Value| match value.as_inst() {
                Some(id) if numbers[id.index()] == NOWHERE => Err(Error::at(
                    inst.offset,
                    "an operand is not defined on every path to this instruction",
                )),
                Some(id) => Ok(Value(numbers[id.index()])),
                None => Ok(value),
            };
            if let Op::Phi(_) = inst.op {
                let start = targets.len() as u32;
                for (from, value) in self.incoming(id) {
                    let is_new = std::mem::replace(&mut named_by[from.index()], number) != number;
                    let count = edges.get(&(from, order[position])).filter(|_| is_new);
                    for _ in 0..count.copied().unwrap_or(0) {
                        args.push(renumber(value)?);
                        targets.push(BlockId(block_numbers[from.index()]));
                    }
                }
                inst.op = Op::Phi(start);
            } else {
                for &arg in self.args(id) {
                    args.push(renumber(self.resolve(arg))?);
                }
            }
            insts.push(Inst { args_start, args_end: args.len() as u32, ..inst });
        }

        let mut function = std::mem::replace(&mut self.function, Function::empty());
        function.ranges.retain_mut(|(id, ..)| {
            id.0 = numbers[id.index()];
            insts.get(id.index()).is_some_and(|inst| inst.flags.contains(Flags::RANGE))
        });
        function.ranges.sort_unstable();
        Ok(Function { insts, blocks, args, targets, ..function })
    }
}
