//! The float intrinsics. Exponentials, logarithms and sines come from the hardware's own
//! approximations, in 32 bits.

use super::float::{ADD, FMA, FloatOp, LDEXP, MAX, MIN, MUL, RSQ};
use super::{Inst, Lowerer, Pair, narrow};
use crate::scalar::Value;
use crate::types::Type;
use crate::{Error, Result};
use std::f64::consts::{LN_2, TAU};
use texelc_ir::{Flags, FloatPredicate};
use texelc_isa::Opcode::{self, *};
use texelc_isa::{Feature, Generation};

const FREXP_MANT: FloatOp = [v_frexp_mant_f16, v_frexp_mant_f32, v_frexp_mant_f64];
const FREXP_EXP: FloatOp = [v_frexp_exp_i16_f16, v_frexp_exp_i32_f32, v_frexp_exp_i32_f64];
const DENORMAL: u32 = 0x90;
const FINITE: u32 = 0x1f8;

fn check_exponent(ty: Type) -> Result<()> {
    match ty.element_bits() {
        1 => Err(Error::invalid("an exponent does not fit in i1").with_remedy("return i32")),
        _ => Ok(()),
    }
}

impl Lowerer<'_> {
    pub(super) fn finite_inverse_root(&mut self, bits: u32, x: Pair) -> Pair {
        let largest = match bits {
            16 => half::f16::MAX.into(),
            32 => f32::MAX.into(),
            _ => f64::MAX,
        };
        let largest = self.float_constant(bits, largest);
        let (root, least) = (self.float(RSQ, bits, &[x]), self.negate(bits, largest));
        let root = self.float(MIN, bits, &[root, largest]);
        self.float(MAX, bits, &[root, least])
    }

    pub(super) fn exponent(&mut self, inst: &Inst) -> Result<()> {
        check_exponent(inst.ty)?;
        self.unary(inst, |this, bits, x| this.split_float(bits, x)[1])
    }

    pub(super) fn significand_and_exponent(&mut self, inst: &Inst) -> Result<()> {
        self.second_type(inst).map_or(Ok(()), check_exponent)?;
        self.map_many_lanes(inst, &mut |this, bits, [x, ..]| Ok(this.split_float(bits, x)))
    }

    pub(super) fn number_bound(&mut self, inst: &Inst, op: FloatOp, packed: Opcode) -> Result<()> {
        match self.float_mode.ieee {
            true => self
                .map_lanes(inst, |this, bits, [a, b, _]| Ok(this.bound_of_numbers(op, bits, a, b))),
            false => self.map_float::<2>(inst, op, Some(packed)),
        }
    }

    /// The minimum or the maximum, passing over a NaN. IEEE mode passes over only quiet ones.
    pub(super) fn bound_of_numbers(&mut self, op: FloatOp, bits: u32, a: Pair, b: Pair) -> Pair {
        let is_ieee = self.float_mode.ieee;
        let args = [a, b].map(|x| if is_ieee { self.canonicalize(bits, x) } else { x });
        self.float(op, bits, &args)
    }

    /// `op` is the minimum or the maximum, which would pass over a NaN.
    pub(super) fn bound_or_nan(&mut self, op: FloatOp, bits: u32, a: Pair, b: Pair) -> Pair {
        let (bound, nan) = (self.float(op, bits, &[a, b]), self.float_constant(bits, f64::NAN));
        let has_nan = self.compare_floats(FloatPredicate::Uno, bits, a, b);
        self.choose(has_nan, nan, bound)
    }

    pub(super) fn has_native_halves(&self, inst: &Inst) -> bool {
        inst.ty.element_bits() == 16 && self.target.has(Feature::Insts16Bit)
    }

    fn refuse_doubles(&self, inst: &Inst) -> Result<()> {
        match inst.ty.element_bits() {
            64 => Err(Error::invalid("the hardware has no such operation on doubles")
                .with_remedy("compute it in float, or link a math library")),
            _ => Ok(()),
        }
    }

    pub(super) fn up_to_32_bits<const N: usize>(
        &mut self,
        inst: &Inst,
        half: Opcode,
        float: Opcode,
    ) -> Result<()> {
        self.refuse_doubles(inst)?;
        self.map_float::<N>(inst, [half, float, float], None)
    }

    /// A function of one or two operands, computed in 32 bits.
    pub(super) fn in_floats(
        &mut self,
        inst: &Inst,
        compute: impl Fn(&mut Self, Value, Value) -> Value,
    ) -> Result<()> {
        self.refuse_doubles(inst)?;
        self.map_lanes(inst, |this, bits, [x, y, _]| {
            let [x, y] = [x, y].map(|arg| this.widen_float(arg, bits, 32)[0]);
            let result = compute(this, x, y);
            Ok(this.narrow_float(narrow(result), 32, bits))
        })
    }

    /// The unfused form, where the fused one is slow; `v_mad_f32` may then take its place.
    pub(super) fn multiply_add(&mut self, inst: &Inst, may_fuse: bool) -> Result<()> {
        let (has_fused, has_unfused) = match inst.ty.element_bits() {
            16 => (self.target.has(Feature::Insts16Bit), self.target.has(Feature::Insts16Bit)),
            32 => (self.target.has(Feature::FastFmaF32), true),
            _ => (true, false),
        };
        if !may_fuse && !has_unfused {
            return Err(self.lacks("unfused multiply-add of this width; use llvm.fmuladd"));
        }
        if may_fuse && has_fused {
            return self.map_float::<3>(inst, FMA, Some(v_pk_fma_f16));
        }
        self.map_lanes(inst, |this, bits, [a, b, c]| {
            let flush = |this: &mut Self, x| if may_fuse { x } else { this.flushed(bits, x) };
            let [a, b, c] = [a, b, c].map(|x| flush(this, x));
            let product = this.float(MUL, bits, &[a, b]);
            let product = flush(this, product);
            let sum = this.float(ADD, bits, &[product, c]);
            Ok(flush(this, sum))
        })
    }

    /// A half or a float as an operation that flushes denormals sees it, whatever the mode.
    fn flushed(&mut self, bits: u32, x: Pair) -> Pair {
        let mode = if bits == 32 { self.float_mode.f32 } else { self.float_mode.f16_f64 };
        if !mode.input && !mode.output {
            return x;
        }
        let classes = self.b.word(DENORMAL);
        let is_denormal = self.is_in_class(bits, x, classes);
        let sign = self.b.alu_imm(v_and_b32, x[0], 1 << (bits - 1));
        narrow(self.b.select(is_denormal, sign, x[0]))
    }

    /// `below` where `x < limit`, and otherwise 0.
    fn if_below(&mut self, x: Value, limit: f32, below: u32) -> Value {
        let (is_below, below) =
            (self.b.alu_imm(v_cmp_lt_f32, x, limit.to_bits()), self.b.word(below));
        self.b.select(is_below, below, Value::ZERO)
    }

    /// The instruction flushes denormals in every mode.
    pub(super) fn exp2(&mut self, x: Value) -> Value {
        if !self.float_mode.f32.output || self.flags.contains(Flags::AFN) {
            return self.b.alu(v_exp_f32, &[x]);
        }
        let (raise, lower) =
            (self.if_below(x, -126.0, 64f32.to_bits()), self.if_below(x, -126.0, -64i32 as u32));
        let raised = self.b.alu(v_add_f32, &[x, raise]);
        let power = self.b.alu(v_exp_f32, &[raised]);
        self.b.alu(v_ldexp_f32, &[power, lower])
    }

    pub(super) fn log2(&mut self, x: Value) -> Value {
        if !self.float_mode.f32.input || self.flags.contains(Flags::AFN) {
            return self.b.alu(v_log_f32, &[x]);
        }
        let (raise, lower) = (
            self.if_below(x, f32::MIN_POSITIVE, 32),
            self.if_below(x, f32::MIN_POSITIVE, 32f32.to_bits()),
        );
        let raised = self.b.alu(v_ldexp_f32, &[x, raise]);
        let logarithm = self.b.alu(v_log_f32, &[raised]);
        self.b.alu(v_sub_f32, &[logarithm, lower])
    }

    /// As near as the reciprocal of the exact root would be, which then need not be computed.
    pub(super) fn inverse_root(&mut self, x: Value) -> Value {
        if !self.float_mode.f32.input {
            return self.b.alu(v_rsq_f32, &[x]);
        }
        let [before, after] = [24, 12].map(|power| self.if_below(x, f32::MIN_POSITIVE, power));
        let raised = self.b.alu(v_ldexp_f32, &[x, before]);
        let inverse = self.b.alu(v_rsq_f32, &[raised]);
        self.b.alu(v_ldexp_f32, &[inverse, after])
    }

    /// `x * factor` as a rounded product and what that leaves out.
    fn long_product(&mut self, x: Value, factor: f64) -> [Value; 2] {
        let [head, tail] = [factor as f32, (factor - f64::from(factor as f32)) as f32]
            .map(|part| self.b.float(part));
        let product = self.b.alu(v_mul_f32, &[x, head]);
        let negated = self.b.neg(product, 1 << 31);
        let rest = self.b.alu(v_fma_f32, &[x, head, negated]);
        [product, self.b.alu(v_fma_f32, &[x, tail, rest])]
    }

    pub(super) fn exponential(&mut self, x: Value, log2_base: f64) -> Value {
        let [product, rest] = self.long_product(x, log2_base);
        let rough = self.exp2(product);
        if self.flags.contains(Flags::AFN) {
            return rough;
        }
        let slope = self.b.alu_imm(v_mul_f32, rest, (LN_2 as f32).to_bits());
        let (refined, finite) =
            (self.b.alu(v_fma_f32, &[rough, slope, rough]), self.b.word(FINITE));
        let is_finite = self.is_in_class(32, narrow(refined), finite);
        let refined = self.b.abs(refined, 1 << 31);
        self.b.select(is_finite, refined, rough)
    }

    pub(super) fn logarithm(&mut self, x: Value, factor: f64) -> Value {
        let binary = self.log2(x);
        let [product, rest] = self.long_product(binary, factor);
        if self.flags.contains(Flags::AFN) {
            return product;
        }
        let (refined, finite) = (self.b.alu(v_add_f32, &[product, rest]), self.b.word(FINITE));
        let is_finite = self.is_in_class(32, narrow(binary), finite);
        self.b.select(is_finite, refined, binary)
    }

    pub(super) fn circular(&mut self, opcode: Opcode, radians: Value) -> Value {
        let mut turns = self.b.alu_imm(v_mul_f32, radians, (TAU.recip() as f32).to_bits());
        if self.target.has(Feature::TrigReducedRange) {
            turns = self.b.alu(v_fract_f32, &[turns]);
        }
        self.b.alu(opcode, &[turns])
    }

    /// As shading languages define it: a negative base gives NaN.
    pub(super) fn power(&mut self, x: Value, y: Value) -> Value {
        let logarithm = self.log2(x);
        let exponent = self.b.alu(v_mul_legacy_f32, &[logarithm, y]);
        self.exp2(exponent)
    }

    pub(super) fn integer_power(&mut self, inst: &Inst) -> Result<()> {
        let exponent_bits = self.ty(inst.operands[1]).element_bits();
        self.refuse_doubles(inst)?;
        self.map_lanes(inst, |this, bits, [x, n, _]| {
            let (x, n) = (this.widen_float(x, bits, 32)[0], this.extend(n, exponent_bits, true)[0]);
            let (size, exponent) = (this.b.abs(x, 1 << 31), this.b.alu(v_cvt_f32_i32, &[n]));
            let (power, odd) = (this.power(size, exponent), this.b.shift(v_lshlrev_b32, n, 31));
            let sign = this.b.alu(v_and_b32, &[x, odd]);
            let power = this.b.alu(v_or_b32, &[power, sign]);
            Ok(this.narrow_float(narrow(power), 32, bits))
        })
    }

    pub(super) fn scale_by_exponent(&mut self, inst: &Inst) -> Result<()> {
        let exponent_bits = self.ty(inst.operands[1]).element_bits();
        if exponent_bits > 32 {
            return Err(Error::unsupported("an exponent wider than 32 bits is not supported")
                .with_remedy("truncate it to i32"));
        }
        self.map_lanes(inst, |this, bits, [x, exponent, _]| {
            let mut exponent = this.extend(exponent, exponent_bits, true)[0];
            if bits == 16 {
                // The instruction reads 16 bits; beyond these the result no longer changes.
                exponent = this.b.alu_imm(v_max_i32, exponent, -64i32 as u32);
                exponent = this.b.alu_imm(v_min_i32, exponent, 64);
            }
            Ok(this.float(LDEXP, bits, &[x, narrow(exponent)]))
        })
    }

    /// The significand and the exponent.
    pub(super) fn split_float(&mut self, bits: u32, x: Pair) -> [Pair; 2] {
        let (mut significand, mut exponent) =
            (self.float(FREXP_MANT, bits, &[x]), self.float(FREXP_EXP, bits, &[x]));
        if self.target.generation() == Generation::Gfx6 {
            // It mishandles infinities and NaNs.
            let finite = self.b.word(FINITE);
            let is_finite = self.is_in_class(bits, x, finite);
            (significand, exponent) = (
                self.choose(is_finite, significand, x),
                self.choose(is_finite, exponent, [Value::ZERO; 2]),
            );
        }
        [significand, self.extend64(exponent, bits.min(32), true)]
    }
}
