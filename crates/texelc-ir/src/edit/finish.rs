//! Lays an edited function out as a [`Function`].

use super::{Flow, FunctionBuilder, pool, refill, spares};
use crate::check::Order;
use crate::error::{Result, ensure};
use crate::{Block, BlockId, EntityRef, Error, Flags, Function, Inst, InstId, Op, Value, limits};
use std::mem::take;

const NOWHERE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Buffers {
    numbers: Vec<u32>,
    late: Vec<u32>,
    /// For each block, how many of its edges the phi in hand has yet to name.
    edges: Vec<u32>,
}

/// The body as far as it has been laid out.
struct Layout<'a> {
    old: &'a FunctionBuilder<'a>,
    insts: Vec<Inst>,
    args: Vec<Value>,
    targets: Vec<BlockId>,
    /// The new id of each old instruction.
    numbers: &'a mut [u32],
    /// The operands that still have their old ids, since they come before their definitions.
    late: &'a mut Vec<u32>,
    edges: &'a mut [u32],
}

/// A constant keeps its own.
#[inline(always)]
fn number_of(numbers: &[u32], value: Value) -> u32 {
    let number = numbers[value.index_in(numbers)];
    std::hint::select_unpredictable(value.as_const().is_some(), value.0, number)
}

impl Layout<'_> {
    fn add_all(&mut self, ids: &[InstId]) {
        let (old, replacements) = (&self.old.function, &self.old.replacements[..]);
        let (old_insts, old_args, numbers) = (&old.insts[..], &old.args[..], &mut *self.numbers);
        for &id in ids.iter().filter(|&&id| !pool::is_replaced(replacements, id.into())) {
            let (inst, args_start) = (&old_insts[id.index()], self.args.len() as u32);
            for &arg in &old_args[inst.args()] {
                // A replaced instruction has no number.
                let number = number_of(numbers, arg);
                if number == NOWHERE {
                    self.late.push(self.args.len() as u32);
                }
                self.args.push(if number == NOWHERE { arg } else { Value(number) });
            }
            numbers[id.index()] = self.insts.len() as u32;
            self.insts.push(Inst { args_start, args_end: self.args.len() as u32, ..*inst });
        }
    }

    /// Gives it an entry for each edge from a predecessor that it names.
    fn add_phi(&mut self, flow: &Flow, block: BlockId, phi: InstId) {
        let (op, args_start) = (Op::Phi(self.targets.len() as u32), self.args.len() as u32);
        flow.predecessors(block).iter().for_each(|from| self.edges[from.index()] += 1);
        for (from, value) in self.old.incoming(phi) {
            for _ in 0..take(&mut self.edges[from.index()]) {
                self.late.push(self.args.len() as u32);
                self.args.push(value);
                self.targets.push(BlockId(flow.position(from)));
            }
        }
        flow.predecessors(block).iter().for_each(|from| self.edges[from.index()] = 0);
        self.numbers[phi.index()] = self.insts.len() as u32;
        self.insts.push(Inst { op, args_start, args_end: self.args.len() as u32, ..self.old[phi] });
    }

    fn add_block(&mut self, flow: &Flow, block: BlockId) -> Result<Block> {
        let (old, start) = (self.old, self.insts.len() as u32);
        let draft = &old[block];
        ensure!(draft.terminator.is_some(), old.offset, "a block has no terminator");
        for &phi in draft.phis.iter().filter(|&&phi| !old.is_replaced(phi)) {
            self.add_phi(flow, block, phi);
        }
        self.add_all(&draft.body);
        self.add_all(draft.terminator.as_slice());
        let first_target = self.targets.len() as u32;
        draft.successors.iter().for_each(|&next| self.targets.push(BlockId(flow.position(next))));
        let successors = (first_target, self.targets.len() as u32);
        Ok(Block { insts: (start, self.insts.len() as u32), successors, name: draft.name })
    }

    fn renumber_late_operands(&mut self) -> Result<()> {
        for &position in self.late.iter() {
            let arg = &mut self.args[position as usize];
            *arg = self.old.resolve(*arg);
            arg.0 = number_of(self.numbers, *arg);
            if arg.0 == NOWHERE {
                let user = self.insts.partition_point(|inst| inst.args_end <= position);
                let cause = "an operand is not defined on every path to this instruction";
                return Err(Error::at(self.insts[user].offset, cause));
            }
        }
        Ok(())
    }
}

impl FunctionBuilder<'_> {
    /// Drops the unreachable blocks and the replaced instructions, puts the blocks in reverse post
    /// order, and checks the rules that the [crate] states.
    pub fn finish(mut self) -> std::result::Result<Function, Error> {
        self.lay_out_and_check().map_err(|error| *error)
    }

    /// The same, but trusts that definitions dominate their uses.
    pub fn finish_trusted(mut self) -> std::result::Result<Function, Error> {
        self.lay_out().map_err(|error| *error)
    }

    pub(super) fn lay_out_and_check(&mut self) -> Result<Function> {
        let function = self.lay_out()?;
        // A checker that has failed is not used again.
        let mut checker = take(&mut self.spares.checker);
        checker.check(self.module, &function, Order::Any { hoisted: 0 })?;
        self.spares.checker = checker;
        Ok(function)
    }

    fn lay_out(&mut self) -> Result<Function> {
        if let Some(mistake) = self.mistake.take() {
            return Err(mistake);
        }
        let (flow, mut buffers) = (self.flow(), take(&mut self.spares.layout));
        let size = |&block: &BlockId| self[block].phis.len() + self[block].body.len() + 1;
        let count = self.params.len() + flow.order.iter().map(size).sum::<usize>();
        buffers.late.clear();
        let mut layout = Layout {
            old: self,
            insts: Vec::with_capacity(count),
            args: Vec::with_capacity(self.function.args.len().min(3 * count)),
            targets: Vec::with_capacity(4 * (flow.order.len() - 1)),
            numbers: refill(&mut buffers.numbers, self.inst_count(), NOWHERE),
            late: &mut buffers.late,
            edges: refill(&mut buffers.edges, self.block_count, 0),
        };
        layout.add_all(&self.params);
        let mut blocks = Vec::with_capacity(flow.order.len());
        for &block in &flow.order {
            blocks.push(layout.add_block(&flow, block)?);
        }
        let limit = limits::INSTRUCTIONS;
        ensure!(
            layout.insts.len() <= limit,
            self.offset,
            "a module has at most {limit} instructions"
        );
        layout.renumber_late_operands()?;

        let Layout { insts, args, targets, .. } = layout;
        let mut function = std::mem::replace(&mut self.function, Function::empty());
        function.ranges.retain_mut(|(id, ..)| {
            id.0 = buffers.numbers[id.index()];
            insts.get(id.index()).is_some_and(|inst| inst.flags.contains(Flags::RANGE))
        });
        function.ranges.sort_unstable();
        if function.insts.len() <= spares::MOST_KEPT {
            let spares = &mut *self.spares;
            (spares.insts, spares.args) = (take(&mut function.insts), take(&mut function.args));
            (spares.params, spares.blocks) = (take(&mut self.params), take(&mut self.blocks));
            (spares.replacements, spares.flow) = (take(&mut self.replacements), Some(flow));
            spares.layout = buffers;
        }
        Ok(Function { insts, args, blocks, targets, ..function })
    }
}
