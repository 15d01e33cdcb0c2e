//! `.if` and its kin.

use std::cmp::Ordering;
use std::ops::Range;

use crate::assembler::source::{Statement, name_of};
use crate::assembler::{Assembler, Outcome, fail};

/// What a directive tests, and the answer for which its lines count.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::assembler) enum Test {
    /// Whether a number compares so with 0.
    Sign(Ordering, bool),
    Blank(bool),
    SameText(bool),
    SameString(bool),
    Defined(bool),
}

impl Test {
    pub(super) const IF: Test = Test::Sign(Ordering::Equal, false);

    pub(super) fn holds(self, assembler: &Assembler, rest: &mut Statement) -> Outcome<bool> {
        let holds = match self {
            Test::Sign(sign, wanted) => (assembler.number(rest)?.0.cmp(&0) == sign) == wanted,
            Test::Blank(wanted) => rest.take(rest.text.len()).text.is_empty() == wanted,
            Test::SameText(wanted) => {
                let first = rest.take(rest.text.find(',').unwrap_or(rest.text.len()));
                rest.expect_comma()?;
                (first.text.trim_ascii_end() == rest.take(rest.text.len()).text) == wanted
            }
            Test::SameString(wanted) => {
                let first = rest.expect_string()?;
                rest.expect_comma()?;
                (first == rest.expect_string()?) == wanted
            }
            Test::Defined(wanted) => {
                assembler.symbols.is_defined(&name_of(rest.expect_name()?.text)) == wanted
            }
        };
        rest.expect_end().map(|()| holds)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Arm {
    Taken,
    /// A later arm may be taken.
    Waiting,
    /// No further arm is.
    Over,
}

struct Condition {
    span: Range<usize>,
    arm: Arm,
    has_else: bool,
}

/// The conditions that are open, the outermost first.
#[derive(Default)]
pub(super) struct Conditions(Vec<Condition>);

impl Condition {
    /// After a test that fails with an error no arm is taken, which spares further errors.
    fn try_arm(&mut self, test: impl FnOnce() -> Outcome<bool>) -> Outcome {
        if std::mem::replace(&mut self.arm, Arm::Over) == Arm::Waiting {
            self.arm = if test()? { Arm::Taken } else { Arm::Waiting };
        }
        Ok(())
    }
}

impl Conditions {
    pub fn depth(&self) -> usize {
        self.0.len()
    }

    pub fn is_skipping(&self) -> bool {
        self.0.last().is_some_and(|condition| condition.arm != Arm::Taken)
    }

    pub fn open(&mut self, span: Range<usize>, test: impl FnOnce() -> Outcome<bool>) -> Outcome {
        let arm = if self.is_skipping() { Arm::Over } else { Arm::Waiting };
        self.0.push_mut(Condition { span, arm, has_else: false }).try_arm(test)
    }

    pub fn next_arm(
        &mut self,
        word: Statement,
        is_last: bool,
        test: impl FnOnce() -> Outcome<bool>,
    ) -> Outcome {
        let Some(condition) = self.0.last_mut().filter(|condition| !condition.has_else) else {
            return fail(word.span(), format!("this {} follows no .if or .elseif", word.text));
        };
        condition.has_else = is_last;
        condition.try_arm(test)
    }

    pub fn close(&mut self, word: Statement) -> Outcome {
        self.0.pop().map_or_else(|| fail(word.span(), "this .endif has no .if"), |_| Ok(()))
    }

    /// Closes all but the first `depth`. The error is at the first of them.
    pub fn close_above(&mut self, depth: usize) -> Outcome {
        match self.0.drain(depth.min(self.0.len())..).next() {
            Some(open) => fail(open.span, "this condition has no .endif"),
            None => Ok(()),
        }
    }
}
