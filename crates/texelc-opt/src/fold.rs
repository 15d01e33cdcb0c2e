//! Identities on one instruction. They are those that show a constant, free a variable or join two
//! addresses; the code generator has the ones that pick better instructions.

use texelc_ir::{
    BinaryOp, CastOp, Constant, Flags, FunctionBuilder, InstId, IntPredicate, Intrinsic, Op,
    TypeId, Value,
};

/// How many insertions an extraction looks through.
const INSERTIONS: usize = 32;

/// A simpler value for an instruction whose operands are up to date. What it makes goes to the
/// current block. A first operand that is a constant may change places with the second.
pub fn fold(b: &mut FunctionBuilder, id: InstId) -> Option<Value> {
    fold_knowing(b, id, b.args(id).iter().filter(|arg| arg.as_const().is_some()).count())
}

/// The same, for a caller that knows how many operands are constants. Most rules need one.
#[inline(always)]
pub fn fold_knowing(b: &mut FunctionBuilder, id: InstId, constants: usize) -> Option<Value> {
    let has_constant = constants != 0;
    if constants == b.args(id).len()
        && let Some(constant) = evaluated(b, id)
    {
        return Some(constant);
    }
    match b[id].op {
        Op::Binary(op) if !op.is_float() => integer_binary(b, id, op),
        Op::Binary(op) if has_constant => float_binary(b, id, op),
        Op::FNeg | Op::Cast(_) | Op::Select | Op::ExtractValue(_) => others(b, id),
        Op::Call(Intrinsic::Fma | Intrinsic::ReadFirstLane)
        | Op::PtrAdd { .. }
        | Op::ExtractElement
            if has_constant =>
        {
            others(b, id)
        }
        _ => None,
    }
}

/// The constant that an instruction gives, if its operands are constants.
#[inline(never)]
pub fn evaluated(b: &mut FunctionBuilder, id: InstId) -> Option<Value> {
    let (args, count) = match *b.args(id) {
        [x] => ([x; 3], 1),
        [x, y] => ([x, y, y], 2),
        [x, y, z] => ([x, y, z], 3),
        _ => return None,
    };
    b.evaluate(b[id].op, b[id].ty, &args[..count])
}

#[inline(always)]
fn operands(b: &mut FunctionBuilder, id: InstId, op: BinaryOp) -> Option<(Value, Value)> {
    let [x, y] = *b.args(id) else { return None };
    Some(if commutes(op) { constant_last(b, id, x, y) } else { (x, y) })
}

#[inline(never)]
fn integer_binary(b: &mut FunctionBuilder, id: InstId, op: BinaryOp) -> Option<Value> {
    let (x, y) = operands(b, id, op)?;
    integer(b, op, x, y).or_else(|| without_product(b, op, x, y))
}

#[inline(never)]
fn float_binary(b: &mut FunctionBuilder, id: InstId, op: BinaryOp) -> Option<Value> {
    let (x, y) = operands(b, id, op)?;
    Floats { flags: b[id].flags }.binary(b, op, x, y)
}

#[inline(never)]
fn others(b: &mut FunctionBuilder, id: InstId) -> Option<Value> {
    let (ty, flags) = (b[id].ty, b[id].flags);
    match (b[id].op, b.args(id)) {
        (Op::Call(Intrinsic::Fma), &[x, y, z]) => {
            let (x, y) = constant_last(b, id, x, y);
            Floats { flags }.fused(b, x, y, z)
        }
        (Op::Call(Intrinsic::ReadFirstLane), &[x]) => b.bits_of(x).map(|_| x),
        (Op::FNeg, &[x]) => operand_of(b, x, Op::FNeg),
        (Op::Cast(cast), &[x]) => cast_of(b, cast, x, ty),
        (Op::Select, &[condition, x, y]) => match b.bits_of(condition) {
            Some(bits) => Some(if bits == 1 { x } else { y }),
            None if x == y || b.is_undef(y) => Some(x),
            None if b.is_undef(x) => Some(y),
            None => select_of_flags(b, condition, x, y).or_else(|| extreme(b, condition, x, y)),
        },
        (Op::PtrAdd { stride }, &[pointer, index]) => {
            constant_step(b, pointer, index, stride, flags)
        }
        (Op::ExtractElement, &[whole, index]) => part_of(b, whole, b.bits_of(index)?, ty),
        (Op::ExtractValue(index), &[whole]) => part_of(b, whole, index.into(), ty),
        _ => None,
    }
}

fn commutes(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Add | Mul | And | Or | Xor | FAdd | FMul)
}

fn constant_last(b: &mut FunctionBuilder, id: InstId, x: Value, y: Value) -> (Value, Value) {
    if x.as_const().is_none() || y.as_const().is_some() {
        return (x, y);
    }
    b.args_mut(id).swap(0, 1);
    (y, x)
}

fn operand_of(b: &FunctionBuilder, value: Value, op: Op) -> Option<Value> {
    b.definition(value).filter(|found| found.1 == op).map(|(id, _)| b.arg(id, 0))
}

fn integer(b: &mut FunctionBuilder, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
    use BinaryOp::*;
    match (op, b.signed_of(y)) {
        (Add | Sub | Or | Xor | Shl | LShr | AShr, Some(0))
        | (Mul | UDiv | SDiv, Some(1))
        | (And, Some(-1)) => Some(x),
        (Mul | And, Some(0)) | (Or, Some(-1)) => Some(y),
        (And | Or, None) if x == y => Some(x),
        (Xor | Add, Some(_)) => {
            let (inner, _) = b.definition(x).filter(|found| found.1 == Op::Binary(op))?;
            let (base, ty) = (b.arg(inner, 0), b.ty(y));
            // Two additions stay apart unless they cancel: one of them may promise not to wrap.
            let both = b.evaluate(Op::Binary(op), ty, &[b.arg(inner, 1), y])?;
            (b.bits_of(both) == Some(0)).then_some(base)
        }
        _ => None,
    }
}

/// Array libraries subtract by multiplying with -1, and choose by multiplying with 0 or 1.
fn without_product(b: &mut FunctionBuilder, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
    if !matches!(op, BinaryOp::Add | BinaryOp::Mul) {
        return None;
    }
    let mut without = |term, other| {
        let (id, inner) = b.definition(term)?;
        match (op, inner) {
            (BinaryOp::Add, Op::Binary(BinaryOp::Mul)) if b.signed_of(b.arg(id, 1)) == Some(-1) => {
                Some(b.binary(BinaryOp::Sub, other, b.arg(id, 0)))
            }
            (BinaryOp::Mul, Op::Cast(CastOp::ZExt))
                if b.ty(b.arg(id, 0)) == TypeId::I1 && b.ty(other) == TypeId::I32 =>
            {
                let zero = b.i32(0);
                Some(b.select(b.arg(id, 0), other, zero))
            }
            _ => None,
        }
    };
    without(x, y).or_else(|| without(y, x))
}

/// The lesser or the greater of two words, written as a choice.
fn extreme(b: &mut FunctionBuilder, condition: Value, x: Value, y: Value) -> Option<Value> {
    use {IntPredicate::*, Intrinsic::*};
    let (test, Op::ICmp(predicate)) = b.definition(condition)? else { return None };
    let [same, swapped] = match predicate {
        Slt | Sle => [SMin, SMax],
        Sgt | Sge => [SMax, SMin],
        Ult | Ule => [UMin, UMax],
        Ugt | Uge => [UMax, UMin],
        Eq | Ne => return None,
    };
    let compared = [b.arg(test, 0), b.arg(test, 1)];
    let intrinsic =
        if compared == [x, y] { same } else { (compared == [y, x]).then_some(swapped)? };
    (b.ty(x) == TypeId::I32).then(|| b.call(intrinsic, TypeId::I32, &[x, y]))
}

fn select_of_flags(b: &mut FunctionBuilder, condition: Value, x: Value, y: Value) -> Option<Value> {
    match (b.ty(x), b.bits_of(x), b.bits_of(y)) {
        (TypeId::I1, Some(1), Some(0)) => Some(condition),
        (TypeId::I1, Some(0), Some(1)) => Some(b.binary(BinaryOp::Xor, condition, y)),
        (TypeId::I1, Some(1), _) => Some(b.binary(BinaryOp::Or, condition, y)),
        (TypeId::I1, _, Some(0)) => Some(b.binary(BinaryOp::And, condition, x)),
        (TypeId::I1, ..) if x == condition => Some(b.binary(BinaryOp::Or, condition, y)),
        (TypeId::I1, ..) if y == condition => Some(b.binary(BinaryOp::And, condition, x)),
        _ => None,
    }
}

fn cast_of(b: &mut FunctionBuilder, cast: CastOp, x: Value, ty: TypeId) -> Option<Value> {
    use CastOp::*;
    if b.is_undef(x) && matches!(cast, Bitcast | Trunc) {
        return Some(b.undef(ty));
    } else if cast == Bitcast && b.ty(x) == ty {
        return Some(x);
    }
    let (inner, Op::Cast(first)) = b.definition(x)? else { return None };
    let source = b.arg(inner, 0);
    let width = |ty| b.module.types.bits(ty);
    match (first, cast) {
        (Bitcast, Bitcast) => Some(b.cast(Bitcast, source, ty)),
        (ZExt | SExt, Trunc) if b.ty(source) == ty => Some(source),
        (PtrToInt, IntToPtr) | (IntToPtr, PtrToInt)
            if b.ty(source) == ty && width(b.ty(x)) == width(ty) =>
        {
            Some(source)
        }
        _ => None,
    }
}

/// Joins constant steps, so that equal addresses get one number.
fn constant_step(
    b: &mut FunctionBuilder,
    pointer: Value,
    index: Value,
    stride: u32,
    flags: Flags,
) -> Option<Value> {
    let bytes = b.signed_of(index)?.checked_mul(stride.into())?;
    if bytes == 0 {
        return Some(pointer);
    }
    let (inner, Op::PtrAdd { stride }) = b.definition(pointer)? else { return None };
    let first = b.signed_of(b.arg(inner, 1))?.checked_mul(stride.into())?;
    let sum = i32::try_from(first.checked_add(bytes)?).ok()?;
    let ty = if b.module.types.bits(b.ty(pointer)) == 64 { TypeId::I64 } else { TypeId::I32 };
    let (base, sum) = (b.arg(inner, 0), b.bits(ty, i64::from(sum) as u64));
    let moved = b.ptr_add(base, sum, 1);
    Some(b.flagged(moved, flags & b[inner].flags & Flags::INBOUNDS))
}

fn part_of(b: &mut FunctionBuilder, mut whole: Value, mut index: u64, ty: TypeId) -> Option<Value> {
    for _ in 0..INSERTIONS {
        if let Some(constant) = whole.as_const() {
            return match b.module.constants[constant] {
                Constant::Undef | Constant::Poison => Some(b.undef(ty)),
                Constant::Zero
                    if b.module.types.member_count(ty) == 0 && b.module.types.bits(ty) != 0 =>
                {
                    Some(b.bits(ty, 0))
                }
                _ => b
                    .module
                    .constants
                    .members(constant)
                    .get(index as usize)
                    .map(|&member| member.into()),
            };
        }
        let (id, op) = b.definition(whole)?;
        let written = match op {
            Op::InsertValue(written) => written.into(),
            Op::InsertElement => b.bits_of(b.arg(id, 2))?,
            Op::Shuffle(_) => {
                let lanes = u64::from(b.module.types.lanes(b.ty(b.arg(id, 0))));
                let lane = u64::from(*b.shuffle_mask(id).get(index as usize)?);
                (whole, index) =
                    (b.resolve(*b.args(id).get((lane / lanes) as usize)?), lane % lanes);
                continue;
            }
            _ => return None,
        };
        if written == index {
            return Some(b.arg(id, 1));
        }
        whole = b.arg(id, 0);
    }
    None
}

/// What a float instruction allows.
#[derive(Clone, Copy)]
struct Floats {
    flags: Flags,
}

impl Floats {
    fn adds_nothing(self, b: &FunctionBuilder, x: Value, sign: f64) -> bool {
        let is_neutral =
            |zero: f64| (zero * sign).is_sign_negative() || self.flags.contains(Flags::NSZ);
        b.float_of(x).is_some_and(|number| number == 0.0 && is_neutral(number))
    }

    fn drops_products(self) -> bool {
        self.flags.contains(Flags::NSZ | Flags::NNAN)
    }

    fn make(self, b: &mut FunctionBuilder, op: BinaryOp, x: Value, y: Value) -> Value {
        self.binary(b, op, x, y)
            .unwrap_or_else(|| b.push(Op::Binary(op), b.ty(x), self.flags, &[x, y]))
    }

    fn binary(self, b: &mut FunctionBuilder, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
        match (op, b.float_of(y)) {
            (BinaryOp::FMul | BinaryOp::FDiv, Some(1.0)) => Some(x),
            (BinaryOp::FMul, Some(-1.0)) => Some(b.fneg(x)),
            (BinaryOp::FMul, Some(0.0)) if self.drops_products() => Some(y),
            (BinaryOp::FAdd, _) if self.adds_nothing(b, y, 1.0) => Some(x),
            (BinaryOp::FAdd, _) if self.adds_nothing(b, x, 1.0) => Some(y),
            (BinaryOp::FSub, _) if self.adds_nothing(b, y, -1.0) => Some(x),
            (BinaryOp::FSub, _) if self.adds_nothing(b, x, 1.0) => Some(b.fneg(y)),
            _ => None,
        }
    }

    fn fused(self, b: &mut FunctionBuilder, x: Value, y: Value, z: Value) -> Option<Value> {
        match (b.float_of(x), b.float_of(y)) {
            (_, Some(0.0)) | (Some(0.0), _) if self.drops_products() => Some(z),
            (_, Some(1.0)) => Some(self.make(b, BinaryOp::FAdd, z, x)),
            (_, Some(-1.0)) => Some(self.make(b, BinaryOp::FSub, z, x)),
            // Only a product that needs no rounding is the same apart.
            (Some(first), Some(second)) if b.ty(x) != TypeId::DOUBLE => {
                let product = b.evaluate(Op::Binary(BinaryOp::FMul), b.ty(x), &[x, y])?;
                (b.float_of(product) == Some(first * second))
                    .then(|| self.make(b, BinaryOp::FAdd, z, product))
            }
            _ => self.adds_nothing(b, z, 1.0).then(|| self.make(b, BinaryOp::FMul, x, y)),
        }
    }
}
