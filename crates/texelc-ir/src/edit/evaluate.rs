//! Computes scalar instructions whose operands are constants.

use super::FunctionBuilder;
use crate::{BinaryOp, CastOp, IntPredicate, Intrinsic, Op, Type, TypeId, Value};
use std::f64::consts::TAU;

impl FunctionBuilder<'_> {
    /// The constant that `op` gives for constant scalars of up to 64 bits. `None` for other
    /// operands, and where the result is undefined or depends on the GPU or its float mode: for
    /// a division by zero, a shift past the width, a denormal or a NaN.
    pub fn evaluate(&mut self, op: Op, ty: TypeId, args: &[Value]) -> Option<Value> {
        let &first = args.first().filter(|_| args.len() <= 3)?;
        let is_small = |ty| matches!(self.module.types.bits(ty), 1..=64) && ty != TypeId::BFLOAT;
        let mut known = [0; 3];
        for (bits, &arg) in known.iter_mut().zip(args) {
            *bits = self.bits_of(arg).filter(|_| is_small(self.ty(arg)))?;
        }
        if !is_small(ty) || self.module.types.scalar(ty) != ty {
            return None;
        }
        let bits = match op {
            Op::Freeze => return Some(first),
            Op::Select => return Some(args[if known[0] == 1 { 1 } else { 2 }]),
            Op::Cast(CastOp::Bitcast) => known[0],
            Op::FNeg => known[0] ^ 1 << (self.module.types.bits(ty) - 1),
            _ if self.module.types.is_float(self.ty(first)) => {
                return self.evaluate_float(op, ty, args);
            }
            _ if !matches!(self.module.types[self.ty(first)], Type::Int(_)) => return None,
            Op::Cast(cast @ (CastOp::UiToFp | CastOp::SiToFp)) => {
                let value = match cast {
                    CastOp::UiToFp => i128::from(known[0]),
                    _ => self.signed_of(first)?.into(),
                };
                // A larger number would be rounded twice.
                return (value.abs() < 1 << 53).then(|| self.float(ty, value as f64));
            }
            _ => evaluate_integer(op, known[0], known[1], self.module.types.bits(self.ty(first)))?,
        };
        Some(self.bits(ty, bits))
    }

    /// The value of a float constant that every GPU and mode reads alike.
    fn plain_float(&self, value: Value) -> Option<f64> {
        let least = match self.ty(value) {
            TypeId::HALF => half::f16::MIN_POSITIVE.to_f64(),
            TypeId::FLOAT => f32::MIN_POSITIVE.into(),
            _ => f64::MIN_POSITIVE,
        };
        self.float_of(value).filter(|&number| number == 0.0 || number.abs() >= least)
    }

    /// A double has over twice a float's digits, so rounding a basic operation twice is harmless.
    fn evaluate_float(&mut self, op: Op, ty: TypeId, args: &[Value]) -> Option<Value> {
        use {BinaryOp::*, Intrinsic::*};
        let mut numbers = [0.0; 3];
        for (number, &arg) in numbers.iter_mut().zip(args) {
            *number = self.plain_float(arg)?;
        }
        let ([a, b, c], is_single) = (numbers, ty == TypeId::FLOAT);
        let result = match op {
            Op::FCmp(predicate) => {
                let outcome = u8::from(a == b) | u8::from(a > b) << 1 | u8::from(a < b) << 2;
                return Some(self.bool(predicate as u8 & outcome != 0));
            }
            Op::Cast(cast @ (CastOp::FpToUi | CastOp::FpToSi)) => {
                let (whole, count) = (a as i128, 1i128 << self.module.types.bits(ty));
                let least = if cast == CastOp::FpToSi { -count / 2 } else { 0 };
                return (least..least + count)
                    .contains(&whole)
                    .then(|| self.bits(ty, whole as u64));
            }
            Op::Cast(CastOp::FpExt) => a,
            Op::Cast(CastOp::FpTrunc) if is_single || f64::from(a as f32) == a => a,
            Op::Binary(FAdd) => a + b,
            Op::Binary(FSub) => a - b,
            Op::Binary(FMul) => a * b,
            Op::Binary(FDiv) => a / b,
            Op::Call(Fma) if is_single => (a as f32).mul_add(b as f32, c as f32).into(),
            Op::Call(Fabs) => a.abs(),
            Op::Call(CopySign) => a.copysign(b),
            Op::Call(Floor) => a.floor(),
            Op::Call(Ceil) => a.ceil(),
            Op::Call(Trunc) => a.trunc(),
            Op::Call(Rint) => a.round_ties_even(),
            Op::Call(MinNum) => std::cmp::min_by(a, b, f64::total_cmp),
            Op::Call(MaxNum) => std::cmp::max_by(a, b, f64::total_cmp),
            Op::Call(FMed3) if a != 0.0 || b != 0.0 => a.min(b).max(a.max(b).min(c)),
            Op::Call(Fract) if a >= 0.0 => a - a.floor(),
            Op::Call(Rcp) if is_single => a.recip(),
            Op::Call(Sqrt | HwSqrt) if is_single => a.sqrt(),
            Op::Call(Rsq) if is_single => a.sqrt().recip(),
            Op::Call(HwExp2) if is_single => a.exp2(),
            Op::Call(HwLog2) if is_single => a.log2(),
            // Near a zero of the function the error in the angle would show.
            Op::Call(HwSin) if is_single && a == 0.0 => a,
            Op::Call(HwSin) if is_single && a.abs() < 256.0 && (2.0 * a).fract() != 0.0 => {
                (a.fract() * TAU).sin()
            }
            Op::Call(HwCos) if is_single && a.abs() < 256.0 && (2.0 * a).fract().abs() != 0.5 => {
                (a.fract() * TAU).cos()
            }
            _ => return None,
        };
        let result = self.float(ty, result);
        self.plain_float(result).map(|_| result)
    }
}

/// For operands of `width` bits.
fn evaluate_integer(op: Op, a: u64, b: u64, width: u32) -> Option<u64> {
    use {BinaryOp::*, IntPredicate::*, Intrinsic::*};
    let [x, y] = [a, b].map(|bits| (bits as i64) << (64 - width) >> (64 - width));
    let shift = || (b < width.into()).then_some(b);
    Some(match op {
        Op::Binary(Add) => a.wrapping_add(b),
        Op::Binary(Sub) => a.wrapping_sub(b),
        Op::Binary(Mul) => a.wrapping_mul(b),
        Op::Binary(UDiv) => a.checked_div(b)?,
        Op::Binary(URem) => a.checked_rem(b)?,
        Op::Binary(SDiv) => x.checked_div(y)? as u64,
        Op::Binary(SRem) => x.checked_rem(y)? as u64,
        Op::Binary(Shl) => a << shift()?,
        Op::Binary(LShr) => a >> shift()?,
        Op::Binary(AShr) => (x >> shift()?) as u64,
        Op::Binary(And) => a & b,
        Op::Binary(Or) => a | b,
        Op::Binary(Xor) => a ^ b,
        Op::Cast(CastOp::Trunc | CastOp::ZExt) => a,
        Op::Cast(CastOp::SExt) => x as u64,
        Op::ICmp(predicate) => u64::from(match predicate {
            Eq => a == b,
            Ne => a != b,
            Ugt => a > b,
            Uge => a >= b,
            Ult => a < b,
            Ule => a <= b,
            Sgt => x > y,
            Sge => x >= y,
            Slt => x < y,
            Sle => x <= y,
        }),
        Op::Call(UMin) => a.min(b),
        Op::Call(UMax) => a.max(b),
        Op::Call(SMin) => x.min(y) as u64,
        Op::Call(SMax) => x.max(y) as u64,
        Op::Call(Abs) => x.unsigned_abs(),
        Op::Call(Ctpop) => a.count_ones().into(),
        Op::Call(Cttz) => a.trailing_zeros().min(width).into(),
        Op::Call(Ctlz) => (a.leading_zeros() - (64 - width)).into(),
        Op::Call(BitReverse) => a.reverse_bits() >> (64 - width),
        _ => return None,
    })
}
