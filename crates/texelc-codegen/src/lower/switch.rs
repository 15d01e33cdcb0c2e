//! Turns a `switch` into a chain of tests or, if it has many cases and few gaps, into a binary search.

use super::blocks::counterpart;
use super::{Lowerer, Pair};
use crate::Result;
use crate::scalar::{BlockId, End, Value};
use texelc_ir::{self as ir, IntPredicate};

/// From this many targets on, a search runs clearly fewer tests than a chain.
const SEARCHED_TARGETS: usize = 12;

/// The values from `first` up to the next stretch's all lead to `target`.
#[derive(Clone, Copy)]
struct Stretch {
    first: u32,
    target: BlockId,
}

/// Covers every word. `cases` must be sorted, and differ.
fn stretches(cases: &[(u32, BlockId)], default: BlockId) -> Vec<Stretch> {
    let mut all = vec![Stretch { first: 0, target: default }];
    for &(value, target) in cases {
        all.pop_if(|gap| gap.first == value);
        all.push(Stretch { first: value, target });
        all.extend(value.checked_add(1).map(|first| Stretch { first, target: default }));
    }
    all.dedup_by_key(|stretch| stretch.target);
    all
}

impl Lowerer<'_> {
    pub(super) fn switch(
        &mut self,
        operands: &[ir::Value],
        successors: &[ir::BlockId],
    ) -> Result<()> {
        let default = counterpart(successors[0]);
        let (bits, tested) = (self.ty(operands[0]).bits(), self.lanes(operands[0])?[0]);
        let cases =
            successors.iter().map(|&target| counterpart(target)).zip(operands.iter().copied());
        let mut cases: Vec<_> = cases.filter(|case| case.0 != default).collect();
        if self.state.ranks.len() == 0 {
            self.state.ranks.reset(self.function.blocks.len(), 0);
            for (rank, block) in (0..).zip(self.function.reverse_post_order()) {
                self.state.ranks[counterpart(block)] = rank;
            }
        }
        cases.sort_by_key(|case| self.state.ranks[case.0]);
        match self.worth_a_search(bits, &cases, default) {
            Some(stretches) => {
                let word = self.extend(tested, bits, false)[0];
                self.search(word, &stretches);
            }
            None => self.chain(bits, tested, &cases, default),
        }
        Ok(())
    }

    /// A search has a test between any two stretches, and must be hardly longer than the chain.
    fn worth_a_search(
        &self,
        bits: u32,
        cases: &[(BlockId, ir::Value)],
        default: BlockId,
    ) -> Option<Vec<Stretch>> {
        let targets = cases.chunk_by(|a, b| a.0 == b.0).count();
        (targets >= SEARCHED_TARGETS && bits <= 32).then_some(())?;
        let numbered = |&(target, case)| Some((self.module.bits_of(case)? as u32, target));
        let mut cases: Vec<_> = cases.iter().map(numbered).collect::<Option<_>>()?;
        cases.sort_unstable();
        Some(stretches(&cases, default)).filter(|all| all.len() <= targets + targets / 4)
    }

    fn search(&mut self, word: Value, stretches: &[Stretch]) {
        let first_test = self.b.block();
        let mut open = vec![(first_test, stretches)];
        while let Some((block, own)) = open.pop() {
            if block != first_test {
                self.b.start_block(block);
            }
            let (below, above) = own.split_at(own.len() / 2);
            let bound = self.b.word(above[0].first);
            let condition = self.compare_words(IntPredicate::Ult, word, bound);
            let targets = [below, above].map(|half| {
                if let [only] = half {
                    return only.target;
                }
                let test = self.add_block();
                open.push((test, half));
                test
            });
            self.end_test(first_test, End::Branch { condition, targets });
        }
    }

    /// One test for each target. A target that may run on into another is tested before it.
    fn chain(&mut self, bits: u32, tested: Pair, cases: &[(BlockId, ir::Value)], default: BlockId) {
        let first_test = self.b.block();
        if cases.is_empty() {
            self.end_block(End::Jump(default));
        }
        let mut groups = cases.chunk_by(|a, b| a.0 == b.0).peekable();
        while let Some(group) = groups.next() {
            let mut condition = Value::FALSE;
            for &(_, case) in group {
                let case = self.lane(case, 0);
                let is_equal = self.compare_integers(IntPredicate::Eq, bits, tested, case);
                condition = self.b.or(condition, is_equal);
            }
            let next = if groups.peek().is_some() { self.add_block() } else { default };
            self.end_test(first_test, End::Branch { condition, targets: [group[0].0, next] });
            if next != default {
                self.b.start_block(next);
            }
        }
    }

    /// Only the first test dominates all targets.
    fn end_test(&mut self, first_test: BlockId, end: End) {
        self.end_block(end);
        if self.b.block() != first_test {
            self.b.hide_block(self.b.block());
        }
    }
}
