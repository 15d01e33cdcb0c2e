//! Buffer loads, stores and atomics.

use crate::{AtomicOp, Function, InstId, Module, Value};

/// What a buffer intrinsic does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferOp {
    /// Gives data, or `{ data, i32 status }` for a load with TFE.
    Load,
    /// Writes data.
    Store,
    /// Gives the old value.
    Atomic(AtomicOp),
    /// Gives the old value.
    CmpSwap,
}

/// How a buffer's bytes become values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferFormat {
    /// As they are.
    Plain,
    /// By the descriptor's format: `buffer.load.format`.
    Descriptor,
    /// By the call's format: `tbuffer.load`.
    Typed,
}

/// A buffer intrinsic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferIntrinsic {
    /// What it does.
    pub op: BufferOp,
    /// How data is converted.
    pub format: BufferFormat,
    /// It takes an index: `struct` rather than `raw`.
    pub indexed: bool,
    /// The descriptor is a `ptr addrspace(8)` rather than a `<4 x i32>`.
    pub pointer: bool,
}

/// The parts of a buffer call, in the order of its arguments.
#[derive(Clone, Copy, Debug)]
pub struct BufferCall {
    /// What a store or an atomic writes.
    pub data: Option<Value>,
    /// What `cmpswap` compares with.
    pub compare: Option<Value>,
    /// The descriptor.
    pub resource: Value,
    /// The `i32` index of a `struct` call.
    pub index: Option<Value>,
    /// The `i32` byte offset that is checked against the bounds.
    pub offset: Value,
    /// The uniform `i32` byte offset.
    pub scalar_offset: Value,
    /// The format of a typed call, or 0.
    pub format: u32,
    /// Cache policy and swizzle bits, whose meaning depends on the GPU; bit 31 is `volatile`.
    pub cache_policy: u32,
}

impl BufferIntrinsic {
    fn data_count(self) -> usize {
        match self.op {
            BufferOp::Load => 0,
            BufferOp::Store | BufferOp::Atomic(_) => 1,
            BufferOp::CmpSwap => 2,
        }
    }
}

impl Module {
    /// The named parts of the call `id`, whose intrinsic is `buffer`.
    pub fn buffer_call(
        &self,
        function: &Function,
        id: InstId,
        buffer: BufferIntrinsic,
    ) -> BufferCall {
        let (data, rest) = function.args(id).split_at(buffer.data_count());
        let (resource, rest) = (rest[0], &rest[1..]);
        let (index, rest) = rest.split_at(buffer.indexed.into());
        BufferCall {
            data: data.first().copied(),
            compare: data.get(1).copied(),
            resource,
            index: index.first().copied(),
            offset: rest[0],
            scalar_offset: rest[1],
            format: if buffer.format == BufferFormat::Typed { self.immediate(rest[2]) } else { 0 },
            cache_policy: self.immediate(rest[rest.len() - 1]),
        }
    }
}
