//! The instructions of a function that is being edited, and what has replaced them.

use crate::{EntityRef, Inst, InstId, Module, TypeId, Value, ValueKind};
use std::cell::Cell;

/// The bits in which an instruction's id differs from what has replaced it; none if nothing has.
/// The last link of a table has none, and serves for constants and for later instructions.
pub(super) type Link = Cell<u32>;

/// A builder's instructions, borrowed apart from its blocks. A walk that makes nothing is quicker
/// through this, since the tables cannot move. `pool[id]` gives an [`Inst`].
pub struct Pool<'b> {
    /// Holds the types and constants.
    pub module: &'b Module,
    pub(super) insts: &'b [Inst],
    pub(super) args: &'b mut [Value],
    pub(super) replacements: &'b [Link],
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

#[inline(always)]
fn link(replacements: &[Link], value: Value) -> u32 {
    replacements.get(value.index_in(replacements)).map_or(0, Cell::get)
}

#[inline(always)]
pub(super) fn is_replaced(replacements: &[Link], value: Value) -> bool {
    link(replacements, value) != 0
}

#[inline(always)]
pub(super) fn resolve(replacements: &[Link], value: Value) -> Value {
    if is_replaced(replacements, value) { follow(replacements, value) } else { value }
}

/// What a replaced value stands for.
#[inline(always)]
fn follow(replacements: &[Link], value: Value) -> Value {
    let next = Value(value.0 ^ link(replacements, value));
    if is_replaced(replacements, next) { follow_chain(replacements, value) } else { next }
}

/// The end of a chain of replacements, which is shortened on the way.
#[cold]
fn follow_chain(replacements: &[Link], start: Value) -> Value {
    let (mut value, mut end) = (start, start);
    while is_replaced(replacements, end) {
        end.0 ^= link(replacements, end);
    }
    while value != end {
        value.0 ^= replacements[value.index()].replace(value.0 ^ end.0);
    }
    end
}
