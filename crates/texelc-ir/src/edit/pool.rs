//! The instructions of a function that is being edited, and what has replaced them.

use crate::{EntityRef, Inst, InstId, Module, TypeId, Value, ValueKind};
use std::cell::Cell;

/// A builder's instructions, borrowed apart from its blocks. A walk that makes nothing is quicker
/// through this, since the tables cannot move. `pool[id]` gives an [`Inst`].
pub struct Pool<'b> {
    /// Holds the types and constants.
    pub module: &'b Module,
    pub(super) insts: &'b [Inst],
    pub(super) args: &'b mut [Value],
    pub(super) replacements: &'b [Cell<Value>],
}

impl std::ops::Index<InstId> for Pool<'_> {
    type Output = Inst;

    #[inline(always)]
    fn index(&self, id: InstId) -> &Inst {
        &self.insts[id.index()]
    }
}

impl Pool<'_> {
    /// An instruction's operands as they were given or last refreshed.
    #[inline(always)]
    pub fn args(&self, id: InstId) -> &[Value] {
        &self.args[self[id].args()]
    }

    /// The type of a value.
    #[inline]
    pub fn ty(&self, value: Value) -> TypeId {
        match value.kind() {
            ValueKind::Inst(id) => self[id].ty,
            ValueKind::Const(id) => self.module.constants.ty(id),
        }
    }

    /// Whether another value has replaced this one.
    #[inline(always)]
    pub fn is_replaced(&self, id: InstId) -> bool {
        is_replaced(self.replacements, id.into())
    }

    /// Applies the replacements to an instruction's operands, and shows each to `visit`.
    #[inline(always)]
    pub fn refresh_and_visit(&mut self, id: InstId, mut visit: impl FnMut(Value)) {
        for arg in &mut self.args[self.insts[id.index()].args()] {
            if is_replaced(self.replacements, *arg) {
                *arg = follow(self.replacements, *arg);
            }
            visit(*arg);
        }
    }
}

/// Constants lie beyond the table, and so may the latest instructions.
#[inline(always)]
pub(super) fn is_replaced(replacements: &[Cell<Value>], value: Value) -> bool {
    replacements.get(value.index()).is_some_and(|link| link.get() != value)
}

#[inline(always)]
pub(super) fn resolve(replacements: &[Cell<Value>], value: Value) -> Value {
    if is_replaced(replacements, value) { follow(replacements, value) } else { value }
}

/// What a replaced value stands for.
#[inline(always)]
fn follow(replacements: &[Cell<Value>], value: Value) -> Value {
    let next = replacements[value.index()].get();
    if is_replaced(replacements, next) { follow_chain(replacements, value) } else { next }
}

/// The end of a chain of replacements, which is shortened on the way.
#[cold]
fn follow_chain(replacements: &[Cell<Value>], start: Value) -> Value {
    let link = |value: Value| replacements.get(value.index()).filter(|link| link.get() != value);
    let (mut value, mut end) = (start, start);
    while let Some(link) = link(end) {
        end = link.get();
    }
    while let Some(link) = link(value) {
        value = link.replace(end);
    }
    end
}
