//! The retired intrinsics around image calls: exports, interpolation, constants and buffers.

use super::Arguments;
use crate::build::{Builder, Operand};
use crate::error::Result;
use crate::{
    Access, AtomicOp, BufferFormat, BufferIntrinsic, BufferOp, CastOp, EntityRef, Flags,
    FloatPredicate, Intrinsic, Op, Ordering, Scope, Type, TypeId, Value,
};

#[derive(Clone, Copy)]
pub(super) enum Helper {
    Export,
    PackHalves,
    Interpolate,
    FlatInput,
    LoadConstant,
    VertexFetch,
    LaneId,
    KillIfNegative,
    Kill,
    Clamp,
    Cube,
    Buffer(BufferIntrinsic),
    /// With arguments for its ordering, scope and volatility.
    OrderedAtomic(AtomicOp),
    Atomic(AtomicOp),
    /// It stands for the bare instruction, and orders nothing.
    RelaxedAtomic(AtomicOp),
    ToHalf,
    FromHalf,
}

impl Helper {
    pub fn from_stem(stem: &str) -> Option<Self> {
        Some(match stem {
            "SI.export" => Self::Export,
            "SI.packf16" => Self::PackHalves,
            "SI.fs.interp" => Self::Interpolate,
            "SI.fs.constant" => Self::FlatInput,
            "SI.load.const" => Self::LoadConstant,
            "SI.vs.load.input" => Self::VertexFetch,
            "SI.tid" => Self::LaneId,
            "AMDGPU.kill" => Self::KillIfNegative,
            "AMDGPU.kilp" => Self::Kill,
            "AMDGPU.clamp" | "AMDIL.clamp" => Self::Clamp,
            "AMDGPU.cube" => Self::Cube,
            "amdgcn.atomic.inc" => Self::OrderedAtomic(AtomicOp::IncWrap),
            "amdgcn.atomic.dec" => Self::OrderedAtomic(AtomicOp::DecWrap),
            "amdgcn.ds.fadd" => Self::OrderedAtomic(AtomicOp::FAdd),
            "amdgcn.ds.fmin" => Self::OrderedAtomic(AtomicOp::FMin),
            "amdgcn.ds.fmax" => Self::OrderedAtomic(AtomicOp::FMax),
            "amdgcn.global.atomic.fadd" | "amdgcn.flat.atomic.fadd" => Self::Atomic(AtomicOp::FAdd),
            "amdgcn.global.atomic.fmin" | "amdgcn.flat.atomic.fmin" => Self::Atomic(AtomicOp::FMin),
            "amdgcn.global.atomic.fmax" | "amdgcn.flat.atomic.fmax" => Self::Atomic(AtomicOp::FMax),
            "amdgcn.global.atomic.csub" => Self::Atomic(AtomicOp::SubSat),
            "amdgcn.atomic.cond.sub.u32" => Self::Atomic(AtomicOp::SubCond),
            "amdgcn.global.atomic.fmin.num" | "amdgcn.flat.atomic.fmin.num" => {
                Self::RelaxedAtomic(AtomicOp::FMin)
            }
            "amdgcn.global.atomic.fmax.num" | "amdgcn.flat.atomic.fmax.num" => {
                Self::RelaxedAtomic(AtomicOp::FMax)
            }
            "convert.to.fp16" => Self::ToHalf,
            "convert.from.fp16" => Self::FromHalf,
            _ => Self::Buffer(
                BufferIntrinsic::from_operation(stem.strip_prefix("amdgcn.")?).filter(
                    |buffer| {
                        buffer.format != BufferFormat::Typed && buffer.op != BufferOp::AtomicLoad
                    },
                )?,
            ),
        })
    }

    pub fn signature(self) -> String {
        let text = match self {
            Self::Export => {
                "void enable:#i32 valid_mask:#i32 done:#i32 target:#i32 compressed:#i32 x:f32 y:f32 z:f32 w:f32"
            }
            Self::PackHalves => "i32 low:f32 high:f32",
            Self::Interpolate => "f32 channel:#i32 attribute:#i32 m0:i32 ij:v2i32",
            Self::FlatInput => "f32 channel:#i32 attribute:#i32 m0:i32",
            Self::LoadConstant => "X resource:O offset:i32",
            Self::VertexFetch => "v4f32 resource:O offset:i32 index:i32",
            Self::LaneId => "i32",
            Self::KillIfNegative => "void x:f32",
            Self::Kill => "void",
            Self::Clamp => "S x:S low:S high:S",
            Self::Cube => "v4f32 direction:v4f32",
            Self::OrderedAtomic(_) => "T pointer:P value:T ordering:#i32 scope:#i32 volatile:#i1",
            Self::Atomic(_) | Self::RelaxedAtomic(_) => "T pointer:P value:T",
            Self::ToHalf => "i16 x:S",
            Self::FromHalf => "S bits:i16",
            Self::Buffer(buffer) => {
                let glc = if matches!(buffer.op, BufferOp::Load | BufferOp::Store) {
                    " glc:#i1"
                } else {
                    ""
                };
                return format!(
                    "{} resource:v4i32 index:i32 offset:i32{glc} slc:#i1",
                    buffer.data_signature()
                );
            }
        };
        text.into()
    }
}

impl Builder {
    pub(super) fn retired_helper(
        &mut self,
        helper: Helper,
        ty: TypeId,
        args: &Arguments,
    ) -> Result<Operand> {
        let (values, zero) = (args.values, self.i32(0));
        Ok(match helper {
            Helper::Export => self.export(args)?,
            Helper::PackHalves => {
                let pair = self.module.types.intern(Type::Vector(TypeId::HALF, 2));
                let packed = self.emit(Intrinsic::CvtPkRtz, pair, values);
                self.reinterpret(packed, ty)?
            }
            Helper::Interpolate => {
                let pair = self.module.types.intern(Type::Vector(TypeId::FLOAT, 2));
                let ij = self.reinterpret(values[3], pair).and_then(|ij| self.elements(ij, 2))?;
                let first = self.emit(Intrinsic::InterpP1, ty, &[&ij[..1], &values[..3]].concat());
                self.emit(Intrinsic::InterpP2, ty, &[&[first, ij[1]], &values[..3]].concat())
            }
            Helper::FlatInput => {
                let provoking_vertex = self.i32(2);
                self.emit(Intrinsic::InterpMov, ty, &[&[provoking_vertex], values].concat())
            }
            Helper::LoadConstant => {
                let resource = self.reinterpret(values[0], TypeId::V4I32)?;
                self.emit(Intrinsic::SBufferLoad, ty, &[resource, values[1], zero])
            }
            Helper::VertexFetch => {
                let resource = self.reinterpret(values[0], TypeId::V4I32)?;
                let fetch = BufferIntrinsic {
                    op: BufferOp::Load,
                    format: BufferFormat::Descriptor,
                    indexed: true,
                    pointer: false,
                };
                self.emit(
                    Intrinsic::Buffer(fetch),
                    ty,
                    &[resource, values[2], values[1], zero, zero],
                )
            }
            Helper::LaneId => {
                let all = self.i32(u32::MAX);
                let low = self.emit(Intrinsic::MbcntLo, ty, &[all, zero]);
                self.emit(Intrinsic::MbcntHi, ty, &[all, low])
            }
            Helper::KillIfNegative => {
                let zero = self.bits(TypeId::FLOAT, 0);
                let keep =
                    self.compare(Op::FCmp(FloatPredicate::Oge), Flags::empty(), values[0], zero)?;
                self.emit(Intrinsic::Kill, ty, &[keep])
            }
            Helper::Kill => {
                let keep = self.boolean(false);
                self.emit(Intrinsic::Kill, ty, &[keep])
            }
            Helper::Clamp => {
                let raised = self.emit(Intrinsic::MaxNum, ty, &values[..2]);
                self.emit(Intrinsic::MinNum, ty, &[raised, values[2]])
            }
            Helper::Cube => {
                let direction = self.elements(values[0], 3)?;
                let parts =
                    [Intrinsic::CubeTc, Intrinsic::CubeSc, Intrinsic::CubeMa, Intrinsic::CubeId];
                let parts = parts.map(|part| self.emit(part, TypeId::FLOAT, &direction));
                self.gather(ty, &parts)?
            }
            Helper::Buffer(buffer) => {
                // LLVM leaves the index out of the instruction when it is a literal zero.
                let index = args.get("index").filter(|&index| index != zero);
                let policy = self.i32(self.cache_policy(args));
                let (front, back) = values.split_at(buffer.data_count() + 1);
                let buffer = BufferIntrinsic { indexed: index.is_some(), ..buffer };
                self.emit(
                    Intrinsic::Buffer(buffer),
                    ty,
                    &[front, index.as_slice(), &[back[1], zero, policy]].concat(),
                )
            }
            Helper::ToHalf => {
                let half = self.cast(CastOp::FpTrunc, Flags::empty(), values[0], TypeId::HALF)?;
                self.reinterpret(half, ty)?
            }
            Helper::FromHalf => {
                let half = self.reinterpret(values[0], TypeId::HALF)?;
                self.cast(CastOp::FpExt, Flags::empty(), half, ty)?
            }
            Helper::RelaxedAtomic(op) => {
                let (ordering, scope) = (Ordering::Monotonic, Scope::Workgroup);
                let access = Access { align_log2: self.align_log2(0, ty)?, ordering, scope };
                self.atomic(op, [values[0], values[1]], access, Flags::NO_FINE_GRAINED)?
            }
            Helper::OrderedAtomic(op) | Helper::Atomic(op) => {
                let ordering = match self.number(args, "ordering") {
                    2 => Ordering::Monotonic,
                    4 => Ordering::Acquire,
                    5 => Ordering::Release,
                    6 => Ordering::AcqRel,
                    _ => Ordering::SeqCst,
                };
                let access =
                    Access { align_log2: self.align_log2(0, ty)?, ordering, scope: Scope::Agent };
                let flags =
                    if self.flag(args, "volatile") { Flags::VOLATILE } else { Flags::empty() };
                self.atomic(op, [values[0], values[1]], access, flags)?
            }
        })
    }

    /// A compressed export reads two of its four values, but the old compilers counted all four as
    /// uses when they narrowed a dmask.
    fn keep_channels(&mut self, channel: Operand) {
        let function = &mut self.function;
        let defined = |value: Value| value.as_inst().filter(|_| !Self::is_forward(value));
        let extract = defined(channel.value).filter(|&id| function[id].op == Op::ExtractElement);
        if let Some(call) = extract.and_then(|id| defined(function.args(id)[0]))
            && matches!(function[call].op, Op::Call(Intrinsic::Image(image)) if image.retired.is_some())
        {
            function.insts[call.index()].flags |= Flags::KEEPS_CHANNELS;
        }
    }

    fn export(&mut self, args: &Arguments) -> Result<Operand> {
        let (values, mut intrinsic) = (args.values, Intrinsic::Export);
        let mut data = values[5..].to_vec();
        if self.flag(args, "compressed") {
            for &unread in data[2..].iter().filter(|value| !data[..2].contains(value)) {
                self.keep_channels(unread);
            }
            let pair = self.module.types.intern(Type::Vector(TypeId::HALF, 2));
            data = vec![self.reinterpret(data[0], pair)?, self.reinterpret(data[1], pair)?];
            intrinsic = Intrinsic::ExportCompressed;
        }
        let flags = ["done", "valid_mask"].map(|name| self.boolean(self.flag(args, name)));
        Ok(self.emit(
            intrinsic,
            TypeId::VOID,
            &[&[values[3], values[0]], &data[..], &flags].concat(),
        ))
    }
}
