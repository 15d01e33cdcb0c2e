//! Scalar arithmetic that the translations of instructions are written in.

use crate::translator::{Scalars, Translator};
use smallvec::SmallVec;
use std::f64::consts::TAU;
use texelc_ir::{
    BinaryOp, CastOp, EntityRef, Flags, FloatPredicate, IntPredicate, Intrinsic, Op, TypeId, Value,
};
use texelc_isa::{Feature, Generation};

/// How many instructions back a product is still fused. Further away, its factors would hold two
/// registers for long in place of one.
const FUSION_REACH: usize = 256;

/// What the module and the current instruction allow.
#[derive(Default)]
pub struct FloatRules {
    /// 32-bit denormals are kept.
    pub keeps_denormals: bool,
    /// The same for 16 and 64 bits, which share a switch, if the module says. They are kept otherwise.
    pub keeps_other_denormals: Option<bool>,
    /// Zeros keep their sign, infinities and NaNs are kept, and nothing is fused.
    pub is_always_exact: bool,
    /// The same for the current instruction.
    pub is_exact: bool,
}

impl FloatRules {
    pub fn begin(&mut self, no_contraction: bool) {
        self.is_exact = self.is_always_exact || no_contraction;
    }

    /// `nsz` marks the instructions that Vulkan lets a compiler rearrange.
    fn flags(&self) -> Flags {
        if self.is_exact { Flags::empty() } else { Flags::NSZ }
    }
}

impl Translator<'_, '_> {
    pub fn width(&self, ty: TypeId) -> u32 {
        self.b.module.types.bits(ty)
    }

    pub fn int_type(&self, bits: u32) -> TypeId {
        match bits {
            ..=8 => TypeId::I8,
            9..=16 => TypeId::I16,
            17..=32 => TypeId::I32,
            _ => TypeId::I64,
        }
    }

    /// An intrinsic whose result has the type of its first argument.
    pub fn apply<const N: usize>(&mut self, intrinsic: Intrinsic, args: [Value; N]) -> Value {
        self.b.call(intrinsic, self.b.ty(args[0]), &args)
    }

    #[inline]
    pub fn bitcast(&mut self, value: Value, ty: TypeId) -> Value {
        self.b.cast(CastOp::Bitcast, value, ty)
    }

    /// An integer in another width.
    pub fn resize(&mut self, value: Value, ty: TypeId, is_signed: bool) -> Value {
        let op = match self.width(self.b.ty(value)) > self.width(ty) {
            true => CastOp::Trunc,
            false if is_signed => CastOp::SExt,
            false => CastOp::ZExt,
        };
        self.b.cast(op, value, ty)
    }

    /// A float in another width.
    pub fn float_resize(&mut self, value: Value, ty: TypeId) -> Value {
        let narrows = self.width(self.b.ty(value)) > self.width(ty);
        self.b.cast(if narrows { CastOp::FpTrunc } else { CastOp::FpExt }, value, ty)
    }

    /// An integer operation with a constant.
    pub fn with(&mut self, op: BinaryOp, a: Value, constant: u64) -> Value {
        let constant = self.b.bits(self.b.ty(a), constant);
        self.b.binary(op, a, constant)
    }

    pub fn compare(&mut self, predicate: IntPredicate, a: Value, constant: u64) -> Value {
        let constant = self.b.bits(self.b.ty(a), constant);
        self.b.icmp(predicate, a, constant)
    }

    pub fn not(&mut self, a: Value) -> Value {
        self.with(BinaryOp::Xor, a, u64::MAX)
    }

    /// `count` bits of an integer, from `first` on.
    pub fn field(&mut self, a: Value, first: u64, count: u64) -> Value {
        let shifted = self.with(BinaryOp::LShr, a, first);
        self.with(BinaryOp::And, shifted, (1 << count) - 1)
    }

    /// The bits of `parts`, lowest first, cut into scalars of type `ty`.
    pub fn repack(&mut self, parts: &[Value], ty: TypeId) -> Scalars {
        let Some(&first) = parts.first() else { return Scalars::new() };
        let (from, to) = (self.width(self.b.ty(first)).max(1), self.width(ty).max(1));
        if from == to {
            return parts.iter().map(|&part| self.bitcast(part, ty)).collect();
        }
        let mut result = Scalars::new();
        for group in parts.chunks((to / from).max(1) as usize) {
            let (whole, pieces) = (self.b.vector(group), (from / to).max(1));
            let pieces_type = self.b.vector_type(ty, pieces);
            match (self.bitcast(whole, pieces_type), pieces) {
                (cast, 1) => result.push(cast),
                (cast, _) => result.extend((0..pieces).map(|index| self.b.extract(cast, index))),
            }
        }
        result
    }

    /// A scalar of any type as one or two `i32`.
    pub fn split_into_words(&mut self, value: Value) -> SmallVec<[Value; 2]> {
        match self.width(self.b.ty(value)) {
            32.. => self.repack(&[value], TypeId::I32).into_iter().collect(),
            bits => {
                let integer = if bits == 16 { self.bitcast(value, TypeId::I16) } else { value };
                SmallVec::from_elem(self.resize(integer, TypeId::I32, false), 1)
            }
        }
    }

    /// The reverse of [`split_into_words`](Self::split_into_words).
    pub fn of_words(&mut self, words: &[Value], ty: TypeId) -> Value {
        let whole = self.b.vector(words);
        let whole = match self.width(ty) {
            32.. => whole,
            16 => self.resize(whole, TypeId::I16, false),
            _ => self.resize(whole, ty, false),
        };
        self.bitcast(whole, ty)
    }

    /// A float constant with the type of `like`.
    pub fn number(&mut self, like: Value, value: f64) -> Value {
        self.b.float(self.b.ty(like), value)
    }

    pub fn compare_float(&mut self, predicate: FloatPredicate, a: Value, constant: f64) -> Value {
        let constant = self.number(a, constant);
        self.b.fcmp(predicate, a, constant)
    }

    fn float_binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let result = self.b.binary(op, a, b);
        self.b.flagged(result, self.float.flags())
    }

    #[inline(always)]
    fn is_zero(&self, value: Value) -> bool {
        value.as_const().is_some() && self.b.float_of(value) == Some(0.0)
    }

    /// Vulkan lets a product with 0 be 0, whatever the other factor.
    pub fn mul(&mut self, a: Value, b: Value) -> Value {
        let zero = [a, b].into_iter().find(|&factor| self.is_zero(factor));
        if let Some(zero) = zero.filter(|_| !self.float.is_exact && self.b.ty(a) == self.b.ty(b)) {
            return zero;
        }
        self.float_binary(BinaryOp::FMul, a, b)
    }

    pub fn scale(&mut self, a: Value, factor: f64) -> Value {
        let factor = self.number(a, factor);
        self.mul(a, factor)
    }

    /// Where `v_mad_f32` exists, the code generator gets the same bits from one instruction.
    fn fuses(&self, ty: TypeId) -> bool {
        let has_mad = self.target.has(Feature::MadMacF32) && !self.float.keeps_denormals;
        !self.float.is_exact
            && match ty {
                TypeId::FLOAT => !has_mad && self.target.has(Feature::FastFmaF32),
                TypeId::HALF => self.generation() >= Generation::Gfx9,
                _ => ty == TypeId::DOUBLE,
            }
    }

    /// The factors of a product that may be fused, and whether it is negated.
    fn factors(&self, value: Value) -> Option<(Value, Value, bool)> {
        let (mut id, op) = self.b.definition(value)?;
        if op == Op::FNeg {
            id = self.b.arg(id, 0).as_inst()?;
        }
        let is_free = self.b[id].flags.contains(Flags::NSZ);
        let is_near = self.b.inst_count() - id.index() <= FUSION_REACH;
        (self.b[id].op == Op::Binary(BinaryOp::FMul) && is_free && is_near)
            .then(|| (self.b.arg(id, 0), self.b.arg(id, 1), op == Op::FNeg))
    }

    fn fused(&mut self, args: [Value; 3]) -> Value {
        let fused = self.b.call_inline(Intrinsic::Fma, self.b.ty(args[0]), &args);
        self.b.flagged(fused, Flags::NSZ)
    }

    fn sum(&mut self, a: Value, b: Value, subtracts: bool) -> Value {
        if self.fuses(self.b.ty(a)) {
            let negated = |this: &mut Self, x, negates| if negates { this.b.fneg(x) } else { x };
            let args = if let Some((x, y, is_negated)) = self.factors(b) {
                Some([negated(self, x, is_negated != subtracts), y, a])
            } else {
                self.factors(a).map(|(x, y, is_negated)| {
                    [negated(self, x, is_negated), y, negated(self, b, subtracts)]
                })
            };
            if let Some(args) = args {
                return self.fused(args);
            }
        }
        self.float_binary(if subtracts { BinaryOp::FSub } else { BinaryOp::FAdd }, a, b)
    }

    pub fn add(&mut self, a: Value, b: Value) -> Value {
        self.sum(a, b, false)
    }

    pub fn sub(&mut self, a: Value, b: Value) -> Value {
        self.sum(a, b, true)
    }

    pub fn offset(&mut self, a: Value, constant: f64) -> Value {
        let constant = self.number(a, constant);
        self.add(a, constant)
    }

    /// `a * b + c`
    pub fn mad(&mut self, a: Value, b: Value, c: Value) -> Value {
        // Matrices are mostly these, and each product by itself would be dead code.
        let has_zero = self.is_zero(a) || self.is_zero(b);
        if self.fuses(self.b.ty(c)) && !has_zero {
            return self.fused([a, b, c]);
        }
        let product = self.mul(a, b);
        self.add(c, product)
    }

    /// `c - a * b`
    pub fn minus_product(&mut self, c: Value, a: Value, b: Value) -> Value {
        let product = self.mul(a, b);
        self.sub(c, product)
    }

    /// The sum of products. It starts at the end, where a position's constant 1 saves a multiply.
    pub fn dot(&mut self, pairs: impl DoubleEndedIterator<Item = (Value, Value)>) -> Value {
        let sum = pairs.rev().fold(None, |sum, (a, b)| match sum {
            None => Some(self.mul(a, b)),
            Some(sum) => Some(self.mad(a, b, sum)),
        });
        sum.unwrap_or_else(|| self.b.undef(TypeId::FLOAT))
    }

    pub fn dot_of(&mut self, a: &[Value], b: &[Value]) -> Value {
        self.dot(a.iter().copied().zip(b.iter().copied()))
    }

    /// Computes a function of halves in 32 bits.
    pub fn widened<const N: usize>(
        &mut self,
        args: [Value; N],
        compute: impl FnOnce(&mut Self, [Value; N]) -> Value,
    ) -> Value {
        if self.b.ty(args[0]) != TypeId::HALF {
            return compute(self, args);
        }
        let args = args.map(|arg| self.float_resize(arg, TypeId::FLOAT));
        let result = compute(self, args);
        self.float_resize(result, TypeId::HALF)
    }

    /// Whether the hardware's approximations, which flush 32-bit denormals, serve for `x`.
    fn approximates(&self, x: Value) -> bool {
        match self.b.ty(x) {
            TypeId::HALF => self.target.has(Feature::Insts16Bit),
            ty => ty == TypeId::FLOAT && !self.float.keeps_denormals,
        }
    }

    /// The hardware's instruction, or else LLVM's more careful function.
    fn approximation(&mut self, hardware: Intrinsic, careful: Intrinsic, x: Value) -> Value {
        if self.approximates(x) {
            return self.apply(hardware, [x]);
        }
        self.widened([x], |this, [x]| {
            this.apply(if this.approximates(x) { hardware } else { careful }, [x])
        })
    }

    pub fn sqrt(&mut self, x: Value) -> Value {
        self.approximation(Intrinsic::HwSqrt, Intrinsic::Sqrt, x)
    }

    pub fn exp2(&mut self, x: Value) -> Value {
        self.approximation(Intrinsic::HwExp2, Intrinsic::Exp2, x)
    }

    pub fn log2(&mut self, x: Value) -> Value {
        self.approximation(Intrinsic::HwLog2, Intrinsic::Log2, x)
    }

    pub fn inverse_sqrt(&mut self, x: Value) -> Value {
        if self.approximates(x) {
            return self.apply(Intrinsic::Rsq, [x]);
        }
        let (one, root) = (self.number(x, 1.0), self.sqrt(x));
        self.div(one, root)
    }

    /// Within the 2.5 ulp that Vulkan asks for, for divisors from 2^-126 to 2^126.
    pub fn div(&mut self, a: Value, b: Value) -> Value {
        self.widened([a, b], |this, [a, b]| {
            if !this.approximates(b) {
                return this.b.binary(BinaryOp::FDiv, a, b);
            }
            let inverse = this.apply(Intrinsic::Rcp, [b]);
            this.mul(a, inverse)
        })
    }

    /// `intrinsic` is the hardware's sine or cosine.
    pub fn circular(&mut self, intrinsic: Intrinsic, radians: Value) -> Value {
        self.widened([radians], |this, [radians]| {
            let mut turns = this.scale(radians, TAU.recip());
            // Before GFX9 the instructions take at most 256 turns.
            if this.target.has(Feature::TrigReducedRange) {
                turns = this.apply(Intrinsic::Fract, [turns]);
            }
            this.apply(intrinsic, [turns])
        })
    }

    pub fn clamp(&mut self, x: Value, low: Value, high: Value) -> Value {
        let raised = self.apply(Intrinsic::MaxNum, [x, low]);
        self.apply(Intrinsic::MinNum, [raised, high])
    }

    pub fn clamp_to(&mut self, x: Value, low: f64, high: f64) -> Value {
        let (low, high) = (self.number(x, low), self.number(x, high));
        self.clamp(x, low, high)
    }

    /// `choices[index]`, or the first for an index that is out of range.
    pub fn choose(&mut self, index: Value, choices: &[Value]) -> Option<Value> {
        let (&first, rest) = choices.split_first()?;
        Some((1..).zip(rest).fold(first, |chosen, (number, &choice)| {
            let is_chosen = self.compare(IntPredicate::Eq, index, number);
            self.b.select(is_chosen, choice, chosen)
        }))
    }
}
