//! What one builder leaves to the next.

use super::{DraftBlock, Flow};
use crate::check::Checker;
use crate::dominators::Subtree;
use crate::{Attribute, Inst, InstId, Intrinsic, Value};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The buffers of a function with more instructions are freed.
pub(super) const MOST_KEPT: usize = 1 << 14;

/// Buffers and checked signatures from earlier [builders](super::FunctionBuilder). They make the next
/// one quicker, and change no result.
#[derive(Default)]
pub struct Spares {
    pub(super) insts: Vec<Inst>,
    pub(super) args: Vec<Value>,
    pub(super) params: Vec<InstId>,
    pub(super) replacements: Vec<super::pool::Link>,
    pub(super) blocks: Vec<DraftBlock>,
    pub(super) flow: Option<Arc<Flow>>,
    pub(super) layout: super::finish::Buffers,
    pub(super) homes: Vec<Subtree>,
    pub(super) checker: Checker,
    /// By their packed types, those that mean the same in every module, with a bit for each
    /// constant argument.
    pub(super) signatures: FxHashMap<(Intrinsic, u128), u32>,
    attributes: Vec<Attribute>,
}

impl Spares {
    /// A front end sets the same few on every function, which then share their texts.
    pub fn attribute(&mut self, key: &str, value: &str) -> Attribute {
        let is_same = |known: &&Attribute| *known.0 == *key && *known.1 == *value;
        self.attributes.iter().find(is_same).cloned().unwrap_or_else(|| {
            let new: Attribute = (key.into(), value.into());
            self.attributes.truncate(31);
            self.attributes.push(new.clone());
            new
        })
    }
}

/// Takes a buffer out, empty.
pub(super) fn take<T>(buffer: &mut Vec<T>) -> Vec<T> {
    buffer.clear();
    std::mem::take(buffer)
}

/// Makes a buffer into a table of `count` equal entries.
#[inline]
pub fn refill<T: Clone>(buffer: &mut Vec<T>, count: usize, entry: T) -> &mut [T] {
    buffer.clear();
    buffer.resize(count, entry);
    buffer
}
