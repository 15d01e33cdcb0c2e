//! Computes each result just before it is needed, depth first.
//!
//! A product of uniform matrices arrives column by column, and holds sixteen VGPRs or more. Taken from
//! its users backwards, it comes row by row and holds four. Sinking cannot find that order, because it
//! never lets a lifetime grow; this pass may, so its result is kept only where it is better.

use crate::machine::{
    Bank, BlockId, Condition, Exit, Function, Inst, Operand, State, Traits, for_each_temp,
};
use crate::registers::liveness::{Liveness, Spans};

/// A block is tried if it computes at least this many VGPRs from scalars alone.
const LEAST_UNIFORM: usize = 8;

#[derive(Default)]
pub struct Demand {
    /// The new order, as indices into the old one.
    pub order: Vec<u32>,
    /// For an instruction that is put off, the longest chain of such that ends in it; otherwise 0.
    depths: Vec<u32>,
    /// The first instruction that may still be put off.
    oldest: usize,
    stack: Vec<usize>,
}

/// A block's instructions, which name each other by their index among them.
struct Body<'a> {
    operands: &'a [Operand],
    spans: Spans<'a>,
    insts: &'a [Inst],
    start: u32,
}

impl Body<'_> {
    /// The first input of an instruction among those of the greatest depth, with that depth.
    #[inline(always)]
    fn deepest_input(&self, index: usize, depths: &[u32]) -> (usize, u32) {
        let mut deepest = (0, 0);
        let mut visit = |temp| {
            let input = self.spans.of(temp).start.wrapping_sub(self.start) as usize;
            if input < index && depths[input] > deepest.1 {
                deepest = (input, depths[input]);
            }
        };
        match self.insts[index].unconstrained(self.operands) {
            Some((_, sources)) => for_each_temp(sources, &mut visit),
            None => for_each_temp(&self.operands[self.insts[index].source_range()], visit),
        }
        deepest
    }
}

impl Demand {
    /// Finds the other order, unless the block is not of that kind.
    pub fn propose(&mut self, function: &Function, liveness: &Liveness, block: BlockId) -> bool {
        let block = &function.blocks[block];
        let insts = function.block_insts(block);
        let is_uniform = |inst: &&Inst| {
            let mut banks = 0;
            if inst.summary.is_plain_vector() {
                for_each_temp(function.sources(inst), |temp| {
                    banks |= 1 << function.temp(temp).bank as u8
                });
            }
            banks == 1 << Bank::Scalar as u8
        };
        if insts.iter().filter(is_uniform).nth(LEAST_UNIFORM - 1).is_none() {
            return false;
        }
        let body = Body {
            operands: &function.operands,
            spans: liveness.spans(),
            insts,
            start: block.insts.start,
        };
        let on_scc = matches!(block.exit, Exit::Branch { condition: Condition::Scc, .. });
        self.order.clear();
        self.depths.clear();
        self.oldest = 0;
        for (index, inst) in insts.iter().enumerate() {
            if inst.summary.is_plain_vector() {
                self.depths.push(1 + body.deepest_input(index, &self.depths).1);
                continue;
            }
            self.depths.push(0);
            // Nothing may come between a write of SCC and its readers, so they move as one.
            let readers =
                insts[index + 1..].iter().take_while(|next| next.summary.has(Traits::READS_SCC));
            let (count, changes) = readers.fold((0, inst.summary.changes), |(count, all), next| {
                (count + 1, all | next.summary.changes)
            });
            if changes.intersects(State::EXEC | State::REST)
                || on_scc && index + count + 1 == insts.len()
            {
                self.emit_all(&body);
            }
            self.emit(&body, index);
        }
        self.emit_all(&body);
        true
    }

    /// Emits what is put off, from the last results backwards.
    fn emit_all(&mut self, body: &Body) {
        for index in (self.oldest..self.depths.len()).rev() {
            if self.depths[index] != 0 {
                self.emit(body, index);
            }
        }
        self.oldest = self.depths.len();
    }

    /// Emits an instruction after those of its inputs that are put off, the deepest first.
    fn emit(&mut self, body: &Body, index: usize) {
        self.stack.push(index);
        while let Some(&top) = self.stack.last() {
            match body.deepest_input(top, &self.depths) {
                (input, 1..) => self.stack.push(input),
                _ => {
                    self.stack.pop();
                    self.depths[top] = 0;
                    self.order.push(top as u32);
                }
            }
        }
    }
}
