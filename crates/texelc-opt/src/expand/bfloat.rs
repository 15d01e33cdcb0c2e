//! Arithmetic on `bfloat`, which is the upper half of a `float`. It is done in floats, whose 24 bits
//! are enough for a sum, product, quotient or root to be rounded as if once.

use super::repeat;
use smallvec::SmallVec;
use texelc_ir::BinaryOp::{Add, And, LShr, Or, Shl};
use texelc_ir::{
    Access, AtomicOp, BinaryOp, CastOp, Flags, FloatPredicate, FunctionBuilder, InstId,
    IntPredicate, Intrinsic, Op, TypeId, Value,
};

const SIGN: u64 = 0x8000;

pub fn expand(b: &mut FunctionBuilder, id: InstId) -> Option<()> {
    let (inst, types) = (b[id], &b.module.types);
    let first_result = types.fields(inst.ty).first().copied().unwrap_or(inst.ty);
    let mut all_types = b.args(id).iter().map(|&arg| b.ty(arg)).chain([first_result]);
    if !computes(inst.op) || all_types.all(|ty| types.scalar(ty) != TypeId::BFLOAT) {
        return None;
    }
    let args = SmallVec::<[Value; 4]>::from_slice(b.args(id));
    let result = match inst.op {
        Op::AtomicRmw(op, access) => atomic(b, op, access, inst.flags, [args[0], args[1]])?,
        Op::Call(Intrinsic::Frexp) => {
            let members = SmallVec::<[TypeId; 2]>::from_slice(types.fields(inst.ty));
            let pair = b
                .module
                .types
                .intern_struct(&[TypeId::FLOAT, b.module.types.scalar(members[1])], false);
            (0..).zip(members).fold(b.undef(inst.ty), |whole, (index, ty)| {
                let part = by_lanes(b, ty, &args, |b, lane, args| {
                    let wide = widen(b, args[0]);
                    let both = b.push(inst.op, pair, inst.flags, &[wide]);
                    let part = b.extract(both, index);
                    if lane == TypeId::BFLOAT { narrow(b, part) } else { part }
                });
                b.insert(whole, part, index)
            })
        }
        op => by_lanes(b, inst.ty, &args, |b, ty, args| scalar(b, op, ty, inst.flags, args)),
    };
    b.replace(id, result);
    Some(())
}

/// Whether an operation looks at its floats as numbers, and does not just move their bits.
fn computes(op: Op) -> bool {
    use Intrinsic::*;
    match op {
        Op::Cast(cast) => cast != CastOp::Bitcast,
        Op::AtomicRmw(op, _) => op != AtomicOp::Xchg,
        Op::Call(intrinsic) => matches!(
            intrinsic,
            Fabs | CopySign
                | Canonicalize
                | Floor
                | Ceil
                | Trunc
                | Rint
                | Round
                | Sqrt
                | Exp2
                | Exp
                | Exp10
                | Log2
                | Log
                | Log10
                | Sin
                | Cos
                | Pow
                | Powi
                | Fma
                | FMulAdd
                | MinNum
                | MaxNum
                | Minimum
                | Maximum
                | MinimumNum
                | MaximumNum
                | Ldexp
                | Frexp
                | IsFpClass
                | FpToSiSat
                | FpToUiSat
        ),
        _ => matches!(op, Op::Binary(_) | Op::FCmp(_)),
    }
}

/// A result of type `ty`, lane by lane. A scalar operand is the same for each.
fn by_lanes(
    b: &mut FunctionBuilder,
    ty: TypeId,
    args: &[Value],
    mut compute: impl FnMut(&mut FunctionBuilder, TypeId, &[Value]) -> Value,
) -> Value {
    let element = b.module.types.scalar(ty);
    if element == ty {
        return compute(b, ty, args);
    }
    (0..b.module.types.lanes(ty)).fold(b.undef(ty), |vector, lane| {
        let own = |&arg: &Value| {
            if b.module.types.scalar(b.ty(arg)) == b.ty(arg) { arg } else { b.extract(arg, lane) }
        };
        let own: SmallVec<[Value; 4]> = args.iter().map(own).collect();
        let result = compute(b, element, &own);
        b.insert(vector, result, lane)
    })
}

fn with(b: &mut FunctionBuilder, op: BinaryOp, x: Value, constant: u64) -> Value {
    let constant = b.bits(b.ty(x), constant);
    b.binary(op, x, constant)
}

fn scalar(b: &mut FunctionBuilder, op: Op, ty: TypeId, flags: Flags, args: &[Value]) -> Value {
    let float = match op {
        Op::Call(Intrinsic::Fabs | Intrinsic::CopySign) => {
            let bits = b.cast(CastOp::Bitcast, args[0], TypeId::I16);
            let mut bits = with(b, And, bits, SIGN - 1);
            if let Some(&other) = args.get(1) {
                let other = b.cast(CastOp::Bitcast, other, TypeId::I16);
                let sign = with(b, And, other, SIGN);
                bits = b.binary(Or, bits, sign);
            }
            return b.cast(CastOp::Bitcast, bits, ty);
        }
        Op::Cast(CastOp::FpExt) => {
            let float = widen(b, args[0]);
            return b.cast(CastOp::FpExt, float, ty);
        }
        Op::Cast(CastOp::FpTrunc) => to_odd_float(b, args[0]),
        Op::Cast(cast @ (CastOp::SiToFp | CastOp::UiToFp)) => {
            let bits = b.module.types.bits(b.ty(args[0]));
            let integer = if bits > 53 { to_odd_integer(b, args[0], cast) } else { args[0] };
            let exact =
                b.cast(cast, integer, if bits <= 24 { TypeId::FLOAT } else { TypeId::DOUBLE });
            to_odd_float(b, exact)
        }
        _ => {
            let widened =
                |&arg: &Value| if b.ty(arg) == TypeId::BFLOAT { widen(b, arg) } else { arg };
            let args: SmallVec<[Value; 4]> = args.iter().map(widened).collect();
            b.push(op, if ty == TypeId::BFLOAT { TypeId::FLOAT } else { ty }, flags, &args)
        }
    };
    if ty == TypeId::BFLOAT { narrow(b, float) } else { float }
}

fn widen(b: &mut FunctionBuilder, x: Value) -> Value {
    let bits = b.cast(CastOp::Bitcast, x, TypeId::I16);
    let bits = b.cast(CastOp::ZExt, bits, TypeId::I32);
    let bits = with(b, Shl, bits, 16);
    b.cast(CastOp::Bitcast, bits, TypeId::FLOAT)
}

/// Rounds a float to the nearest even `bfloat`. A NaN stays one, and becomes quiet.
fn narrow(b: &mut FunctionBuilder, x: Value) -> Value {
    let bits = b.cast(CastOp::Bitcast, x, TypeId::I32);
    let upper = with(b, LShr, bits, 16);
    let is_odd = with(b, And, upper, 1);
    let nudged = b.binary(Add, bits, is_odd);
    let (rounded, quiet) = (with(b, Add, nudged, 0x7fff), with(b, Or, bits, 1 << 22));
    let is_nan = b.fcmp(FloatPredicate::Uno, x, x);
    let bits = b.select(is_nan, quiet, rounded);
    let upper = with(b, LShr, bits, 16);
    let upper = b.cast(CastOp::Trunc, upper, TypeId::I16);
    b.cast(CastOp::Bitcast, upper, TypeId::BFLOAT)
}

/// Of the two floats around a double that is none, the odd one. That is never a tie for [`narrow`].
fn to_odd_float(b: &mut FunctionBuilder, x: Value) -> Value {
    if b.ty(x) == TypeId::FLOAT {
        return x;
    }
    let nearest = b.cast(CastOp::FpTrunc, x, TypeId::FLOAT);
    let back = b.cast(CastOp::FpExt, nearest, TypeId::DOUBLE);
    let [wanted, got] = [x, back].map(|value| b.call(Intrinsic::Fabs, TypeId::DOUBLE, &[value]));
    let (is_above, is_inexact) =
        (b.fcmp(FloatPredicate::Ogt, got, wanted), b.fcmp(FloatPredicate::One, got, wanted));
    let (bits, step) = (
        b.cast(CastOp::Bitcast, nearest, TypeId::I32),
        b.cast(CastOp::SExt, is_above, TypeId::I32),
    );
    let (truncated, sticky) =
        (b.binary(Add, bits, step), b.cast(CastOp::ZExt, is_inexact, TypeId::I32));
    let odd = b.binary(Or, truncated, sticky);
    b.cast(CastOp::Bitcast, odd, TypeId::FLOAT)
}

/// Likewise an integer that a double holds: in a large one, a single bit stands for the lowest twelve.
fn to_odd_integer(b: &mut FunctionBuilder, x: Value, cast: CastOp) -> Value {
    const LOST: u64 = (1 << 11) - 1;
    let lost = with(b, And, x, LOST);
    let carried = with(b, Add, lost, LOST);
    let joined = b.binary(Or, x, carried);
    let low = with(b, And, joined, LOST);
    let odd = b.binary(BinaryOp::Xor, joined, low);
    let biased = with(b, Add, x, if cast == CastOp::SiToFp { 1 << 52 } else { 0 });
    let limit = b.bits(b.ty(x), 1 << 53);
    let is_small = b.icmp(IntPredicate::Ult, biased, limit);
    b.select(is_small, x, odd)
}

/// A compare-and-swap loop.
fn atomic(
    b: &mut FunctionBuilder,
    op: AtomicOp,
    access: Access,
    flags: Flags,
    [pointer, value]: [Value; 2],
) -> Option<Value> {
    use texelc_ir::Ordering::{AcqRel, Acquire, Monotonic, Release};
    let op = match op {
        AtomicOp::FAdd => Op::Binary(BinaryOp::FAdd),
        AtomicOp::FSub => Op::Binary(BinaryOp::FSub),
        AtomicOp::FMax => Op::Call(Intrinsic::MaxNum),
        AtomicOp::FMin => Op::Call(Intrinsic::MinNum),
        AtomicOp::FMaximum => Op::Call(Intrinsic::Maximum),
        AtomicOp::FMinimum => Op::Call(Intrinsic::Minimum),
        _ => return None,
    };
    let ty = b.ty(value);
    let integer = b.module.types.intern(texelc_ir::Type::Int(b.module.types.bits(ty)));
    let pair = b.module.types.intern_struct(&[integer, TypeId::I1], false);
    let on_failure = match access.ordering {
        Release => Monotonic,
        AcqRel => Acquire,
        same => same,
    };
    let guess = b.load(integer, pointer, Access { ordering: Monotonic, ..access });
    let [old] = repeat(b, [guess], |b, [expected]| {
        let old = b.cast(CastOp::Bitcast, expected, ty);
        let new =
            by_lanes(b, ty, &[old, value], |b, ty, args| scalar(b, op, ty, Flags::empty(), args));
        let new = b.cast(CastOp::Bitcast, new, integer);
        let outcome =
            b.push(Op::CmpXchg(access, on_failure), pair, flags, &[pointer, expected, new]);
        let seen = b.extract(outcome, 0);
        ([seen], b.icmp(IntPredicate::Ne, seen, expected))
    });
    Some(b.cast(CastOp::Bitcast, old, ty))
}
