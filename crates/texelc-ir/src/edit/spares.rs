//! What one builder leaves to the next.

use super::typed::Signature;
use super::{DraftBlock, Flow};
use crate::check::Checker;
use crate::{Inst, InstId, Value};
use rustc_hash::FxHashMap;
use std::cell::Cell;

/// The buffers of a function with more instructions are freed.
pub(super) const MOST_KEPT: usize = 1 << 14;

/// Buffers and checked signatures from earlier [builders](super::FunctionBuilder). They make the next
/// one quicker, and change no result.
#[derive(Default)]
pub struct Spares {
    pub(super) insts: Vec<Inst>,
    pub(super) args: Vec<Value>,
    pub(super) replacements: Vec<Cell<Value>>,
    pub(super) blocks: Vec<DraftBlock>,
    /// Blocks that are kept for the room in their lists.
    pub(super) emptied: Vec<DraftBlock>,
    pub(super) flow: Flow,
    pub(super) numbers: Vec<u32>,
    pub(super) sequence: Vec<InstId>,
    pub(super) checker: Checker,
    pub(super) called: Vec<(Signature, u32)>,
    /// Those whose types mean the same in every module, with a bit for each constant argument.
    pub(super) signatures: FxHashMap<Signature, u32>,
}

/// Takes a buffer out, empty.
pub(super) fn take<T>(buffer: &mut Vec<T>) -> Vec<T> {
    buffer.clear();
    std::mem::take(buffer)
}
