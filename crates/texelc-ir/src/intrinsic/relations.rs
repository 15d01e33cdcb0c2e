//! What some intrinsics ask of their types beyond what a signature can say.

use super::Intrinsic::{self, *};
use crate::{TypeId, Types};

/// The cause, if a call that matches the signature is still wrong.
pub(crate) fn objection(
    types: &Types,
    intrinsic: Intrinsic,
    result: TypeId,
    args: &[TypeId],
) -> Option<&'static str> {
    let (holds, cause) = match (intrinsic, args) {
        (FpTruncRound, &[from, _]) => (
            types.is_float(result)
                && types.lanes(result) == types.lanes(from)
                && types.bits(result) < types.bits(from),
            "returns narrower floats, as many as it takes",
        ),
        (SCmp | UCmp, _) => (types.bits(types.scalar(result)) >= 2, "returns at least two bits"),
        (PtrMask, &[pointer, mask]) => (
            types.bits(mask) == if types.bits(pointer) == 64 { 64 } else { 32 },
            "takes a mask as wide as the pointer's offsets",
        ),
        (_, [start @ .., vector]) if intrinsic.reduction().is_some() => (
            start.iter().chain([&result]).all(|&ty| ty == types.scalar(*vector)),
            "works on values of the vector's element type",
        ),
        _ => return None,
    };
    (!holds).then_some(cause)
}

impl Intrinsic {
    /// For `llvm.vector.reduce.*`, the operation that joins two elements.
    pub fn reduction(self) -> Option<crate::Op> {
        use crate::BinaryOp;
        use crate::Op::{Binary, Call};
        Some(match self {
            ReduceAdd => Binary(BinaryOp::Add),
            ReduceMul => Binary(BinaryOp::Mul),
            ReduceAnd => Binary(BinaryOp::And),
            ReduceOr => Binary(BinaryOp::Or),
            ReduceXor => Binary(BinaryOp::Xor),
            ReduceFAdd => Binary(BinaryOp::FAdd),
            ReduceFMul => Binary(BinaryOp::FMul),
            ReduceSMin => Call(SMin),
            ReduceSMax => Call(SMax),
            ReduceUMin => Call(UMin),
            ReduceUMax => Call(UMax),
            ReduceFMin => Call(MinNum),
            ReduceFMax => Call(MaxNum),
            ReduceFMinimum => Call(Minimum),
            ReduceFMaximum => Call(Maximum),
            _ => return None,
        })
    }

    /// Whether its last argument is a metadata string; see [`Module::text_of`](crate::Module::text_of).
    #[inline]
    pub fn takes_text(self) -> bool {
        matches!(self, FpTruncRound | RelocConstant | ReadRegister)
    }
}
