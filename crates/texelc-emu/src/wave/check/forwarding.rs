//! GFX11 in wave64 can forward half of a register to a vector instruction that reads two results
//! from both sides of a scalar write of exec.
//!
//! The state is the set of patterns that have begun, so that any number of paths join into one.

use super::widen;
use crate::wave::program::Step;
use crate::wave::registers::Registers;

/// The most vector instructions between the two writes, and between the second and the read.
const TO_SECOND: u8 = 2;
const TO_READ: u8 = 4;

#[derive(Clone, Copy)]
struct Pattern<'a> {
    /// The write before that of exec, and its registers that are not overwritten yet.
    first: &'a Step,
    kept: Registers,
    is_crossed: bool,
    /// The write after that of exec, and what has been written after it.
    second: Option<&'a Step>,
    later: Registers,
    /// The vector instructions since the last of the two.
    age: u8,
}

impl Pattern<'_> {
    fn key(&self) -> (u32, bool, Option<u32>) {
        (self.first.offset, self.is_crossed, self.second.map(|step| step.offset))
    }
}

#[derive(Clone, Default)]
pub(super) struct Forwarding<'a>(Vec<Pattern<'a>>);

impl<'a> Forwarding<'a> {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn after_exec_write(&mut self) {
        self.0.iter_mut().for_each(|pattern| pattern.is_crossed = true);
    }

    /// The first write of a pattern that the vector instruction `step` completes.
    pub fn completed_by(&self, step: &Step) -> Option<&'a Step> {
        let is_read = |registers: &Registers| registers.meets_in_vectors(&step.reads);
        let found = self.0.iter().find(|Pattern { kept, second, later, .. }| {
            second.is_some_and(|second| is_read(&second.writes)) && is_read(kept) && !is_read(later)
        });
        found.map(|pattern| pattern.first)
    }

    pub fn after_valu(&mut self, step: &'a Step) {
        let (writes, later) = (step.writes.vectors(), Registers::default());
        for at in 0..self.0.len() {
            let old = &mut self.0[at];
            (old.kept, old.age) = (old.kept.without(writes), old.age + 1);
            if old.second.is_some() {
                old.later = old.later.union(writes);
            } else if old.is_crossed && !writes.is_empty() {
                let new = Pattern { second: Some(step), age: 0, ..*old };
                self.0.push(new);
            }
        }
        let kept = writes;
        self.0.push(Pattern { first: step, kept, is_crossed: false, second: None, later, age: 0 });
        self.0.retain(|pattern| {
            let most = if pattern.second.is_some() { TO_READ } else { TO_SECOND };
            pattern.age <= most && !pattern.kept.is_empty()
        });
    }

    /// Takes on the patterns of another path, and tells whether any is new or more dangerous.
    pub fn join(&mut self, other: &Self) -> bool {
        let mut is_new = false;
        for pattern in &other.0 {
            let Some(old) = self.0.iter_mut().find(|old| old.key() == pattern.key()) else {
                self.0.push(*pattern);
                is_new = true;
                continue;
            };
            let least = (old.later.common(pattern.later), old.age.min(pattern.age));
            is_new |= widen(&mut old.kept, pattern.kept) || least != (old.later, old.age);
            (old.later, old.age) = least;
        }
        is_new
    }
}
