//! The table in which bitcode numbers all its values.

use super::constants::Deferred;
use super::entry;
use crate::build::Operand;
use crate::error::Result;
use crate::{TypeId, Value};

#[derive(Clone, Copy)]
pub(super) enum Slot {
    Ready(Operand),
    /// A constant that has not been used yet. Its operands may follow it.
    Deferred(Deferred),
    /// An index into the functions.
    Function(usize),
    Unusable,
}

#[derive(Default)]
pub(super) struct Values {
    /// One of type `label` is the index of one of the others.
    plain: Vec<Operand>,
    others: Vec<Slot>,
}

/// How many values there were at some time.
#[derive(Default)]
pub(super) struct Mark(usize, usize);

impl Values {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.plain.len()
    }

    pub fn reserve(&mut self, count: usize) {
        self.plain.reserve(count);
    }

    pub fn mark(&self) -> Mark {
        Mark(self.plain.len(), self.others.len())
    }

    pub fn truncate(&mut self, mark: Mark) {
        self.plain.truncate(mark.0);
        self.others.truncate(mark.1);
    }

    /// A value that is ready, and that registers can hold.
    #[inline(always)]
    pub fn plain(&self, number: usize) -> Option<Operand> {
        self.plain.get(number).copied().filter(|operand| operand.ty != TypeId::LABEL)
    }

    #[inline(always)]
    pub fn get(&self, number: u64) -> Result<Slot> {
        Ok(match *entry(&self.plain, number)? {
            Operand { value, ty: TypeId::LABEL } => self.others[value.index()],
            operand => Slot::Ready(operand),
        })
    }

    #[inline(always)]
    pub fn push_plain(&mut self, operand: Operand) {
        self.plain.push(operand);
    }

    pub fn push(&mut self, slot: Slot) {
        self.plain.push(Operand { value: Value(self.others.len() as u32), ty: TypeId::LABEL });
        self.others.push(slot);
    }

    /// Keeps a deferred constant that has been built.
    pub fn settle(&mut self, number: usize, constant: Operand, is_plain: bool) {
        match self.plain[number] {
            Operand { value, ty: TypeId::LABEL } if !is_plain => {
                self.others[value.index()] = Slot::Ready(constant)
            }
            _ => self.plain[number] = constant,
        }
    }
}
