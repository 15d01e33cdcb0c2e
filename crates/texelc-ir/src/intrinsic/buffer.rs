//! Buffer loads, stores and atomics.

use crate::{AtomicOp, Function, InstId, Module, Value};

/// What a buffer intrinsic does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BufferOp {
    /// Gives data, or `{ data, i32 status }` for a load with TFE.
    Load,
    /// A load that other waves may race with, so it is neither moved nor shared.
    AtomicLoad,
    /// Writes data.
    Store,
    /// Gives the old value.
    Atomic(AtomicOp),
    /// Gives the old value.
    CmpSwap,
}

/// How a buffer's bytes become values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BufferFormat {
    /// As they are.
    Plain,
    /// By the descriptor's format: `buffer.load.format`.
    Descriptor,
    /// By the call's format: `tbuffer.load`.
    Typed,
}

/// A buffer intrinsic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
pub struct BufferCall<T = Value> {
    /// What a store or an atomic writes.
    pub data: Option<T>,
    /// What `cmpswap` compares with.
    pub compare: Option<T>,
    /// The descriptor.
    pub resource: T,
    /// The `i32` index of a `struct` call.
    pub index: Option<T>,
    /// The `i32` byte offset that is checked against the bounds.
    pub offset: T,
    /// The uniform `i32` byte offset.
    pub scalar_offset: T,
    /// The format of a typed call, or 0.
    pub format: u32,
    /// Cache policy and swizzle bits, whose meaning depends on the GPU; bit 31 is `volatile`.
    pub cache_policy: u32,
}

/// Each operation's name after `raw.` or `struct.` and `ptr.`; a row's first name is today's.
const OPERATIONS: [(&str, BufferOp, BufferFormat); 26] = {
    use {AtomicOp::*, BufferFormat::*, BufferOp::*};
    [
        ("buffer.load", Load, Plain),
        ("atomic.buffer.load", AtomicLoad, Plain),
        ("buffer.store", Store, Plain),
        ("buffer.load.format", Load, Descriptor),
        ("buffer.store.format", Store, Descriptor),
        ("tbuffer.load", Load, Typed),
        ("tbuffer.store", Store, Typed),
        ("buffer.atomic.cmpswap", CmpSwap, Plain),
        ("buffer.atomic.swap", Atomic(Xchg), Plain),
        ("buffer.atomic.add", Atomic(Add), Plain),
        ("buffer.atomic.sub", Atomic(Sub), Plain),
        ("buffer.atomic.smin", Atomic(SMin), Plain),
        ("buffer.atomic.umin", Atomic(UMin), Plain),
        ("buffer.atomic.smax", Atomic(SMax), Plain),
        ("buffer.atomic.umax", Atomic(UMax), Plain),
        ("buffer.atomic.and", Atomic(And), Plain),
        ("buffer.atomic.or", Atomic(Or), Plain),
        ("buffer.atomic.xor", Atomic(Xor), Plain),
        ("buffer.atomic.inc", Atomic(IncWrap), Plain),
        ("buffer.atomic.dec", Atomic(DecWrap), Plain),
        ("buffer.atomic.fadd", Atomic(FAdd), Plain),
        ("buffer.atomic.fmin", Atomic(FMin), Plain),
        ("buffer.atomic.fmax", Atomic(FMax), Plain),
        ("buffer.atomic.cond.sub.u32", Atomic(SubCond), Plain),
        ("buffer.atomic.sub.clamp.u32", Atomic(SubSat), Plain),
        ("buffer.atomic.csub", Atomic(SubSat), Plain),
    ]
};

impl BufferIntrinsic {
    pub(super) fn all() -> impl Iterator<Item = Self> {
        OPERATIONS.iter().flat_map(|&(_, op, format)| {
            (0..4).map(move |form| Self {
                op,
                format,
                indexed: form & 1 != 0,
                pointer: form & 2 != 0,
            })
        })
    }

    /// Reads a name such as `amdgcn.raw.ptr.buffer.load`.
    pub(super) fn from_stem(stem: &str) -> Option<Self> {
        let (family, rest) = stem.strip_prefix("amdgcn.")?.split_once('.')?;
        let indexed = ["raw", "struct"].iter().position(|&known| known == family)? == 1;
        let after_pointer = rest.strip_prefix("ptr.");
        let plain = Self::from_operation(after_pointer.unwrap_or(rest))?;
        Some(Self { indexed, pointer: after_pointer.is_some(), ..plain })
    }

    /// The `raw` intrinsic for a name such as `buffer.load`.
    pub(crate) fn from_operation(name: &str) -> Option<Self> {
        let &(_, op, format) = OPERATIONS.iter().find(|row| row.0 == name)?;
        Some(Self { op, format, indexed: false, pointer: false })
    }

    pub(super) fn stem(self) -> String {
        let row = OPERATIONS.iter().find(|row| (row.1, row.2) == (self.op, self.format));
        let family = if self.indexed { "struct" } else { "raw" };
        let pointer = if self.pointer { "ptr." } else { "" };
        format!("amdgcn.{family}.{pointer}{}", row.map_or("buffer", |row| row.0))
    }

    /// The start of the signature: the result and the data.
    pub(crate) fn data_signature(self) -> &'static str {
        match self.op {
            BufferOp::Load => "L",
            BufferOp::AtomicLoad => "T",
            BufferOp::Store => "void data:T",
            BufferOp::Atomic(_) => "T data:T",
            BufferOp::CmpSwap => "T data:T compare:T",
        }
    }

    pub(super) fn signature(self) -> String {
        let data = self.data_signature();
        let resource = if self.pointer { "p8" } else { "v4i32" };
        let index = if self.indexed { " index:i32" } else { "" };
        let format = if self.format == BufferFormat::Typed { " format:#i32" } else { "" };
        format!(
            "{data} resource:{resource}{index} offset:i32 scalar_offset:i32{format} cache_policy:#i32"
        )
    }

    /// Names the arguments of a call, whatever stands for them.
    pub fn split<T: Copy>(self, args: &[T], immediate: impl Fn(T) -> u32) -> BufferCall<T> {
        let (data, rest) = args.split_at(self.data_count());
        let (resource, rest) = (rest[0], &rest[1..]);
        let (index, rest) = rest.split_at(self.indexed.into());
        BufferCall {
            data: data.first().copied(),
            compare: data.get(1).copied(),
            resource,
            index: index.first().copied(),
            offset: rest[0],
            scalar_offset: rest[1],
            format: if self.format == BufferFormat::Typed { immediate(rest[2]) } else { 0 },
            cache_policy: immediate(rest[rest.len() - 1]),
        }
    }

    pub(crate) fn data_count(self) -> usize {
        match self.op {
            BufferOp::Load | BufferOp::AtomicLoad => 0,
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
        buffer.split(function.args(id), |value| self.immediate(value))
    }
}
