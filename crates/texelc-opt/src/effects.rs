//! What may be done with an instruction.

use texelc_ir::{
    BinaryOp, BufferOp, Flags, FunctionBuilder, Inst, InstId, Intrinsic, Module, Op, Ordering,
    TypeId, Value,
};

/// Each allows all that those before it do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Freedom {
    /// It changes something, and stays.
    None,
    /// It may go if nothing uses it. Its result depends on memory, or on which lanes run.
    Remove,
    /// An equal instruction that dominates it may stand for it.
    Share,
    /// It may also run where the program did not ask for it.
    Speculate,
}

#[inline(always)]
pub fn freedom(b: &FunctionBuilder, id: InstId) -> Freedom {
    use BinaryOp::*;
    match b[id].op {
        Op::Binary(UDiv | SDiv | URem | SRem) => {
            let is_safe = b.signed_of(b.arg(id, 1)).is_some_and(|divisor| divisor > 0);
            if is_safe { Freedom::Speculate } else { Freedom::Share }
        }
        _ => least_freedom(b.module, &b[id], || b.args(id)),
    }
}

/// The same, but it takes every division as one that may fail.
#[inline(always)]
pub fn least_freedom<'a>(module: &Module, inst: &Inst, args: impl Fn() -> &'a [Value]) -> Freedom {
    use BinaryOp::*;
    match inst.op {
        Op::Binary(UDiv | SDiv | URem | SRem) => Freedom::Share,
        Op::Binary(_)
        | Op::FNeg
        | Op::Cast(_)
        | Op::Freeze
        | Op::ICmp(_)
        | Op::FCmp(_)
        | Op::Select
        | Op::ExtractElement
        | Op::InsertElement
        | Op::Shuffle(_)
        | Op::ExtractValue(_)
        | Op::InsertValue(_)
        | Op::PtrAdd { .. } => Freedom::Speculate,
        Op::Alloca { .. } | Op::Phi(_) | Op::Param => Freedom::Remove,
        Op::Load(access)
            if access.ordering == Ordering::NotAtomic && !inst.flags.contains(Flags::VOLATILE) =>
        {
            freedom_of_read(inst)
        }
        Op::Call(Intrinsic::Image(_) | Intrinsic::Buffer(_) | Intrinsic::SBufferLoad) => {
            freedom_of_access(module, inst, args())
        }
        Op::Call(intrinsic) => freedom_of_intrinsic(intrinsic),
        _ => Freedom::None,
    }
}

fn freedom_of_read(inst: &Inst) -> Freedom {
    if inst.flags.contains(Flags::INVARIANT) { Freedom::Share } else { Freedom::Remove }
}

/// For an image or a buffer.
fn freedom_of_access(module: &Module, inst: &Inst, args: &[Value]) -> Freedom {
    // The top bit of a cache policy means `volatile`.
    let policy = args.last().and_then(|&policy| module.bits_of(policy));
    match inst.op {
        _ if policy.is_some_and(|bits| bits >> 31 != 0) => Freedom::None,
        Op::Call(Intrinsic::Image(image))
            if !image.op.writes_memory() && inst.ty != TypeId::VOID =>
        {
            freedom_of_read(inst)
        }
        Op::Call(Intrinsic::Buffer(buffer)) if buffer.op == BufferOp::Load => freedom_of_read(inst),
        Op::Call(Intrinsic::SBufferLoad) => Freedom::Share,
        _ => Freedom::None,
    }
}

#[inline]
#[rustfmt::skip]
fn freedom_of_intrinsic(intrinsic: Intrinsic) -> Freedom {
    use Intrinsic::*;
    match intrinsic {
        Fabs | CopySign | Canonicalize | Floor | Ceil | Trunc | Rint | Round | Sqrt | Exp2 | Exp
        | Exp10 | Log2 | Log | Log10 | Sin | Cos | Pow | Powi | Fma | FMulAdd | MinNum | MaxNum
        | Minimum | Maximum | MinimumNum | MaximumNum | Ldexp | Frexp | IsFpClass | FpToSiSat
        | FpToUiSat | Abs | SMin | SMax | UMin | UMax | Ctpop | Ctlz | Cttz | BitReverse | Bswap
        | Fshl | Fshr | UAddSat | USubSat | SAddSat | SSubSat | UAddOverflow | USubOverflow
        | UMulOverflow | SAddOverflow | SSubOverflow | SMulOverflow | Rcp | Rsq | RsqClamp | HwSqrt
        | HwExp2 | HwLog2 | HwSin | HwCos | Fract | FMed3 | FMulLegacy | FmaLegacy | FMadFtz
        | FDivFast | FrexpMant | FrexpExp | Class | CubeId | CubeMa | CubeSc | CubeTc | CvtPkRtz
        | CvtPkNormI16 | CvtPkNormU16 | CvtPkI16 | CvtPkU16 | CvtPkU8F32 | Ubfe | Sbfe | Sffbh
        | MulU24 | MulI24 | MulHiU24 | MulHiI24 | AlignByte | Perm | MbcntLo | MbcntHi
        | InterpMov | InterpP1 | InterpP2 | WorkitemIdX | WorkitemIdY | WorkitemIdZ | WorkgroupIdX
        | WorkgroupIdY | WorkgroupIdZ | WavefrontSize | DispatchPtr | QueuePtr | KernargSegmentPtr
        | ImplicitArgPtr | DispatchId | IsShared | IsPrivate => Freedom::Speculate,
        LRint | LRound | Modf | FpTruncRound | UShlSat | SShlSat | UCmp | SCmp | PtrMask | DivScale
        | DivFmas | DivFixup | TrigPreop | CvtOff | RelocConstant => Freedom::Speculate,
        _ if intrinsic.reduction().is_some() => Freedom::Speculate,
        SWqm | SQuadmask | SBitReplicate | ReadRegister | LdsDirectLoad => Freedom::Remove,
        LdsParamLoad | InterpInregP10 | InterpInregP2 => Freedom::Share,
        PsLive | LiveMask | Wqm | SoftWqm | StrictWqm | StrictWwm | WqmVote | SetInactive | Ballot
        | InverseBallot | ICmpMask | FCmpMask | ReadFirstLane | ReadLane | WriteLane | MovDpp
        | UpdateDpp | MovDpp8 | Permlane16 | PermlaneX16 | Permlane64 | DsSwizzle | DsPermute
        | DsBpermute | WmmaF32F16 | WmmaF32Bf16 | WmmaF16F16 | WmmaBf16Bf16 | WmmaF16F16Tied
        | WmmaBf16Bf16Tied | WmmaIu8 | WmmaIu4 | WmmaIu4Deep => Freedom::Remove,
        _ => Freedom::None,
    }
}

/// Roughly how many machine instructions it becomes.
pub fn cost(b: &FunctionBuilder, id: InstId) -> usize {
    use texelc_ir::CastOp;
    let lanes = b.module.types.lanes(b[id].ty) as usize;
    match b[id].op {
        Op::FNeg
        | Op::Freeze
        | Op::Cast(CastOp::Bitcast | CastOp::Trunc)
        | Op::Call(Intrinsic::Fabs)
        | Op::ExtractValue(_)
        | Op::InsertValue(_)
        | Op::Shuffle(_) => 0,
        Op::ExtractElement | Op::InsertElement | Op::PtrAdd { .. } => usize::from(
            b.args(id).last().is_some_and(|&index| b.resolve(index).as_const().is_none()),
        ),
        Op::Binary(BinaryOp::FDiv | BinaryOp::FRem) => 8 * lanes,
        Op::Binary(BinaryOp::UDiv | BinaryOp::SDiv | BinaryOp::URem | BinaryOp::SRem) => 4 * lanes,
        Op::Binary(_) | Op::Select | Op::Cast(_) => lanes,
        _ => 1,
    }
}
