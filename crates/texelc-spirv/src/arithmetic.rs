//! Arithmetic, comparisons, conversions and bit fields, component by component.

use crate::decorations::Marks;
use crate::error::{Result, ensure, invalid, unsupported};
use crate::translator::{Scalars, Translator};
use crate::types::Ty;
use crate::words::Inst;
use spirv::Op;
use texelc_ir::{BinaryOp, CastOp, FloatPredicate, IntPredicate, Intrinsic, TypeId, Value};

fn integer_operation(op: Op) -> Option<BinaryOp> {
    Some(match op {
        Op::IAdd => BinaryOp::Add,
        Op::ISub => BinaryOp::Sub,
        Op::IMul => BinaryOp::Mul,
        Op::UDiv => BinaryOp::UDiv,
        Op::SDiv => BinaryOp::SDiv,
        Op::UMod => BinaryOp::URem,
        Op::SRem => BinaryOp::SRem,
        Op::BitwiseAnd | Op::LogicalAnd => BinaryOp::And,
        Op::BitwiseOr | Op::LogicalOr => BinaryOp::Or,
        Op::BitwiseXor | Op::LogicalNotEqual => BinaryOp::Xor,
        _ => return None,
    })
}

fn integer_predicate(op: Op) -> Option<IntPredicate> {
    Some(match op {
        Op::IEqual => IntPredicate::Eq,
        Op::INotEqual => IntPredicate::Ne,
        Op::UGreaterThan => IntPredicate::Ugt,
        Op::UGreaterThanEqual => IntPredicate::Uge,
        Op::ULessThan => IntPredicate::Ult,
        Op::ULessThanEqual => IntPredicate::Ule,
        Op::SGreaterThan => IntPredicate::Sgt,
        Op::SGreaterThanEqual => IntPredicate::Sge,
        Op::SLessThan => IntPredicate::Slt,
        Op::SLessThanEqual => IntPredicate::Sle,
        _ => return None,
    })
}

fn float_predicate(op: Op) -> Option<FloatPredicate> {
    Some(match op {
        Op::FOrdEqual => FloatPredicate::Oeq,
        Op::FUnordEqual => FloatPredicate::Ueq,
        Op::FOrdNotEqual => FloatPredicate::One,
        Op::FUnordNotEqual => FloatPredicate::Une,
        Op::FOrdLessThan => FloatPredicate::Olt,
        Op::FUnordLessThan => FloatPredicate::Ult,
        Op::FOrdGreaterThan => FloatPredicate::Ogt,
        Op::FUnordGreaterThan => FloatPredicate::Ugt,
        Op::FOrdLessThanEqual => FloatPredicate::Ole,
        Op::FUnordLessThanEqual => FloatPredicate::Ule,
        Op::FOrdGreaterThanEqual => FloatPredicate::Oge,
        Op::FUnordGreaterThanEqual => FloatPredicate::Uge,
        _ => return None,
    })
}

impl Translator<'_, '_> {
    pub fn arithmetic(&mut self, inst: Inst, ty: Ty) -> Result<Scalars> {
        use Op::*;
        let (op, args, to) = (inst.op, inst.from(2), self.types[ty].element);
        if let Some(op) = integer_operation(op) {
            return self.each(args, |t, [a, b]| t.b.binary(op, a, b));
        } else if let Some(predicate) = integer_predicate(op) {
            return self.each(args, |t, [a, b]| t.b.icmp(predicate, a, b));
        } else if let Some(predicate) = float_predicate(op) {
            return self.each(args, |t, [a, b]| t.b.fcmp(predicate, a, b));
        }
        match op {
            FAdd => self.each(args, |t, [a, b]| t.add(a, b)),
            FSub => self.each(args, |t, [a, b]| t.sub(a, b)),
            FMul => self.each(args, |t, [a, b]| t.mul(a, b)),
            FDiv => self.each(args, |t, [a, b]| t.div(a, b)),
            FNegate => self.each(args, |t, [a]| t.b.fneg(a)),
            FMod | FRem => self.each(args, |t, [a, b]| {
                let quotient = t.div(a, b);
                let whole = t.apply(
                    if op == FMod { Intrinsic::Floor } else { Intrinsic::Trunc },
                    [quotient],
                );
                t.minus_product(a, b, whole)
            }),
            IsNan => self.each(args, |t, [a]| t.b.fcmp(FloatPredicate::Uno, a, a)),
            IsInf => self.each(args, |t, [a]| {
                let size = t.apply(Intrinsic::Fabs, [a]);
                t.compare_float(FloatPredicate::Oeq, size, f64::INFINITY)
            }),
            SNegate => self.each(args, |t, [a]| {
                let zero = t.b.bits(t.b.ty(a), 0);
                t.b.binary(BinaryOp::Sub, zero, a)
            }),
            SMod => self.each(args, |t, [a, b]| t.signed_modulo(a, b)),
            Not | LogicalNot => self.each(args, |t, [a]| t.not(a)),
            LogicalEqual => self.each(args, |t, [a, b]| {
                let differ = t.b.binary(BinaryOp::Xor, a, b);
                t.not(differ)
            }),
            ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic => {
                self.each(args, |t, [a, b]| {
                    let shift = match op {
                        ShiftLeftLogical => BinaryOp::Shl,
                        ShiftRightLogical => BinaryOp::LShr,
                        _ => BinaryOp::AShr,
                    };
                    let amount = t.resize(b, t.b.ty(a), false);
                    t.b.binary(shift, a, amount)
                })
            }
            Any | All => {
                let join = if op == Any { BinaryOp::Or } else { BinaryOp::And };
                let parts = self.get(inst.at(2)?)?.into_iter();
                Ok(parts.reduce(|a, b| self.b.binary(join, a, b)).into_iter().collect())
            }
            Select => self.select(inst),
            BitReverse => self.each(args, |t, [a]| t.apply(Intrinsic::BitReverse, [a])),
            BitCount => self.each(args, |t, [a]| {
                let count = t.apply(Intrinsic::Ctpop, [a]);
                t.resize(count, to, false)
            }),
            BitFieldInsert | BitFieldSExtract | BitFieldUExtract => self.bit_field(inst, to),
            IAddCarry | ISubBorrow | UMulExtended | SMulExtended => self.extended(inst),
            SDot | UDot | SUDot | SDotAccSat | UDotAccSat | SUDotAccSat => {
                self.integer_dot(inst, to)
            }
            ConvertFToU => self.each(args, |t, [a]| t.b.cast(CastOp::FpToUi, a, to)),
            ConvertFToS => self.each(args, |t, [a]| t.b.cast(CastOp::FpToSi, a, to)),
            ConvertUToF => self.each(args, |t, [a]| t.b.cast(CastOp::UiToFp, a, to)),
            ConvertSToF => self.each(args, |t, [a]| t.b.cast(CastOp::SiToFp, a, to)),
            UConvert | SConvert | ConvertPtrToU | ConvertUToPtr => {
                self.each(args, |t, [a]| t.resize(a, to, op == SConvert))
            }
            FConvert if self.decorations.has(inst.at(1)?, Marks::ROUND_TO_ZERO) => {
                let is_single =
                    |t: &Self, parts: Scalars| parts.iter().all(|&x| t.b.ty(x) == TypeId::FLOAT);
                let source = self.get(inst.at(2)?)?;
                if to != TypeId::HALF || !is_single(self, source) {
                    return Err(unsupported(
                        "rounding toward zero, other than from 32 to 16 bits,",
                    ));
                }
                let pair = self.b.vector_type(TypeId::HALF, 2);
                self.each(args, |t, [a]| {
                    let both = t.b.call(Intrinsic::CvtPkRtz, pair, &[a, a]);
                    t.b.extract(both, 0)
                })
            }
            FConvert => self.each(args, |t, [a]| t.float_resize(a, to)),
            QuantizeToF16 => self.each(args, |t, [a]| t.quantize(a)),
            Bitcast => {
                let parts = self.get(inst.at(2)?)?;
                ensure!(parts.len() <= 4 && self.width(to) >= 8, "OpBitcast takes numbers");
                Ok(self.repack(&parts, to))
            }
            other => Err(unsupported(format_args!("Op{other:?}"))),
        }
    }

    /// The remainder with the sign of the divisor.
    fn signed_modulo(&mut self, a: Value, b: Value) -> Value {
        if let Some(divisor @ 1..) = self.b.signed_of(b)
            && divisor.count_ones() == 1
        {
            return self.with(BinaryOp::And, a, divisor as u64 - 1);
        }
        let remainder = self.b.binary(BinaryOp::SRem, a, b);
        let signs = self.b.binary(BinaryOp::Xor, remainder, b);
        let differ = self.compare(IntPredicate::Slt, signs, 0);
        let is_inexact = self.compare(IntPredicate::Ne, remainder, 0);
        let is_off = self.b.binary(BinaryOp::And, differ, is_inexact);
        let moved = self.b.binary(BinaryOp::Add, remainder, b);
        self.b.select(is_off, moved, remainder)
    }

    /// What would be a denormal half becomes zero.
    fn quantize(&mut self, a: Value) -> Value {
        let half = self.float_resize(a, TypeId::HALF);
        let (rounded, size) =
            (self.float_resize(half, self.b.ty(a)), self.apply(Intrinsic::Fabs, [a]));
        let is_tiny = self.compare_float(FloatPredicate::Olt, size, 2f64.powi(-14));
        let zero = self.number(a, 0.0);
        let zero = self.apply(Intrinsic::CopySign, [zero, a]);
        self.b.select(is_tiny, zero, rounded)
    }

    fn select(&mut self, inst: Inst) -> Result<Scalars> {
        let [_, _, condition, a, b] = inst.first()?;
        let (conditions, a) = (self.get(condition)?, self.get(a)?);
        let b = self.sized(b, a.len())?;
        let fits = conditions.len() == 1 || conditions.len() == a.len();
        ensure!(fits, "the condition has {} components", conditions.len());
        let choices = conditions.iter().cycle().zip(a.iter().zip(&b));
        Ok(choices.map(|(&condition, (&a, &b))| self.b.select(condition, a, b)).collect())
    }

    fn bit_field(&mut self, inst: Inst, ty: TypeId) -> Result<Scalars> {
        if ty != TypeId::I32 {
            return Err(unsupported("a bit field in an integer of other than 32 bits"));
        }
        let at = if inst.op == Op::BitFieldInsert { 4 } else { 3 };
        let (offset, count) = (self.word(inst.at(at)?)?, self.word(inst.at(at + 1)?)?);
        // The hardware reads five bits of the count.
        let is_whole = self.compare(IntPredicate::Ugt, count, 31);
        if inst.op != Op::BitFieldInsert {
            let extract =
                if inst.op == Op::BitFieldSExtract { Intrinsic::Sbfe } else { Intrinsic::Ubfe };
            return self.each(inst.from(2), |t, [base]| {
                let part = t.apply(extract, [base, offset, count]);
                t.b.select(is_whole, base, part)
            });
        }
        let [offset, count] = [offset, count].map(|amount| self.with(BinaryOp::And, amount, 31));
        let one = self.b.i32(1);
        let power = self.b.binary(BinaryOp::Shl, one, count);
        let ones = self.with(BinaryOp::Sub, power, 1);
        let mask = self.b.binary(BinaryOp::Shl, ones, offset);
        let others = self.not(mask);
        self.each(inst.from(2), |t, [base, insert]| {
            let moved = t.b.binary(BinaryOp::Shl, insert, offset);
            let new = t.b.binary(BinaryOp::And, moved, mask);
            let kept = t.b.binary(BinaryOp::And, base, others);
            let merged = t.b.binary(BinaryOp::Or, new, kept);
            t.b.select(is_whole, insert, merged)
        })
    }

    /// The operations that give a structure of a low and a high part.
    fn extended(&mut self, inst: Inst) -> Result<Scalars> {
        let (args, op) = (inst.from(2), inst.op);
        let low_op = match op {
            Op::IAddCarry => BinaryOp::Add,
            Op::ISubBorrow => BinaryOp::Sub,
            _ => BinaryOp::Mul,
        };
        let mut result = self.each(args, |t, [a, b]| t.b.binary(low_op, a, b))?;
        result.extend(self.each(args, |t, [a, b]| {
            let (less, than) = match op {
                Op::IAddCarry => (t.b.binary(BinaryOp::Add, a, b), a),
                Op::ISubBorrow => (a, b),
                _ => return t.high_product(a, b, op == Op::SMulExtended),
            };
            let carry = t.b.icmp(IntPredicate::Ult, less, than);
            t.resize(carry, t.b.ty(a), false)
        })?);
        Ok(result)
    }

    fn high_product(&mut self, a: Value, b: Value, is_signed: bool) -> Value {
        use BinaryOp::*;
        let (ty, bits) = (self.b.ty(a), self.width(self.b.ty(a)));
        if bits < 64 {
            let [a, b] = [a, b].map(|x| self.resize(x, self.int_type(2 * bits), is_signed));
            let product = self.b.binary(Mul, a, b);
            let high = self.with(LShr, product, bits.into());
            return self.resize(high, ty, false);
        }
        let mut halves = |x| [self.with(And, x, 0xffff_ffff), self.with(LShr, x, 32)];
        let ([a0, a1], [b0, b1]) = (halves(a), halves(b));
        let [lowest, first, second, highest] =
            [(a0, b0), (a1, b0), (a0, b1), (a1, b1)].map(|(x, y)| self.b.binary(Mul, x, y));
        let carried = self.with(LShr, lowest, 32);
        let first = self.b.binary(Add, first, carried);
        let kept = self.with(And, first, 0xffff_ffff);
        let second = self.b.binary(Add, second, kept);
        let mut high = [first, second].into_iter().fold(highest, |sum, middle| {
            let carried = self.with(LShr, middle, 32);
            self.b.binary(Add, sum, carried)
        });
        for (x, y) in [(a, b), (b, a)].into_iter().filter(|_| is_signed) {
            let sign = self.with(AShr, x, 63);
            let excess = self.b.binary(And, sign, y);
            high = self.b.binary(Sub, high, excess);
        }
        high
    }

    fn integer_dot(&mut self, inst: Inst, ty: TypeId) -> Result<Scalars> {
        let signs = match inst.op {
            Op::SDot | Op::SDotAccSat => [true, true],
            Op::UDot | Op::UDotAccSat => [false, false],
            _ => [true, false],
        };
        let mut factors = [self.get(inst.at(2)?)?, self.get(inst.at(3)?)?];
        for (parts, is_signed) in factors.iter_mut().zip(signs) {
            if parts.len() == 1 {
                *parts = self.repack(parts, TypeId::I8);
            }
            parts.iter_mut().for_each(|part| *part = self.resize(*part, ty, is_signed));
        }
        ensure!(factors[0].len() == factors[1].len(), "the vectors differ in length");
        let pairs = factors[0].iter().zip(&factors[1]);
        let products: Scalars = pairs.map(|(&a, &b)| self.b.binary(BinaryOp::Mul, a, b)).collect();
        let sum = products.into_iter().reduce(|a, b| self.b.binary(BinaryOp::Add, a, b));
        let mut sum = sum.ok_or_else(|| invalid("a dot product needs vectors"))?;
        if !matches!(inst.op, Op::SDot | Op::UDot | Op::SUDot) {
            let start = self.scalar(inst.at(4)?)?;
            sum = self.apply(
                if signs[0] { Intrinsic::SAddSat } else { Intrinsic::UAddSat },
                [sum, start],
            );
        }
        Ok(Scalars::from_elem(sum, 1))
    }
}
