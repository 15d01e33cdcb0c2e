//! Division, for which the hardware has only an approximate reciprocal.

use super::{Lowerer, Pair, narrow};
use crate::scalar::Value;
use crate::{Error, Result};
use texelc_ir::{BinaryOp, Flags, FloatPredicate, IntPredicate};
use texelc_isa::Generation;
use texelc_isa::Opcode::*;

use super::float::{ADD, FMA, FloatOp, LDEXP, MUL, RCP};

const TWO_TO_32: f32 = 4_294_967_296.0;

impl Lowerer<'_> {
    pub(super) fn divide_integers(&mut self, op: BinaryOp, bits: u32, a: Pair, b: Pair) -> Pair {
        let is_signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
        let wants_quotient = matches!(op, BinaryOp::SDiv | BinaryOp::UDiv);
        let is_wide = bits > 32;
        let operands = [a, b].map(|x| self.extend(x, bits, is_signed));
        if self.b.graph.constant(operands[1][0]).is_none() && bits <= 16 {
            let [a, b] = operands.map(|x| x[0]);
            let quotient = self.divide_short(a, b);
            let product = self.b.alu(v_mul_i32_i24, &[quotient, b]);
            return narrow(if wants_quotient {
                quotient
            } else {
                self.b.alu(v_sub_nc_u32, &[a, product])
            });
        }
        if is_signed
            && !is_wide
            && let Some(divisor) = self.b.graph.constant(operands[1][0]).map(u32::cast_signed)
            && divisor.unsigned_abs() > 1
        {
            let (quotient, remainder) =
                self.divide_signed_by_constant(operands[0][0], divisor.unsigned_abs());
            return narrow(match wants_quotient {
                true if divisor < 0 => self.b.alu(v_sub_nc_u32, &[Value::ZERO, quotient]),
                true => quotient,
                false => remainder,
            });
        }
        let signs = operands
            .map(|x| if is_signed { self.sign_of(x[usize::from(is_wide)]) } else { Value::ZERO });
        let [a, b] = [0, 1].map(|index| self.negate_if(operands[index], signs[index], is_wide));
        let (quotient, remainder) = match is_wide {
            true if a[1] != Value::ZERO => self.divide64(a, b),
            true if b[1] != Value::ZERO => {
                // A divisor of two words goes no times into one word.
                let (is_greater, (quotient, remainder)) =
                    (self.b.alu(v_cmp_ne_u32, &[b[1], Value::ZERO]), self.divide32(a[0], b[0]));
                let [quotient, remainder] = [(Value::ZERO, quotient), (a[0], remainder)]
                    .map(|(then, otherwise)| self.b.select(is_greater, then, otherwise));
                ([quotient, Value::ZERO], [remainder, Value::ZERO])
            }
            _ => {
                let (quotient, remainder) = self.divide32(a[0], b[0]);
                ([quotient, Value::ZERO], [remainder, Value::ZERO])
            }
        };
        let sign = if wants_quotient { self.b.alu(v_xor_b32, &signs) } else { signs[0] };
        self.negate_if(if wants_quotient { quotient } else { remainder }, sign, is_wide)
    }

    /// For numbers of at most 17 bits with their signs. A quotient that is not whole lies 2^-17 or more
    /// of itself below the next that is. The float is good to 2^-22, so raising it by 2^-20 makes
    /// it no less than the true quotient, and no whole number greater.
    fn divide_short(&mut self, a: Value, b: Value) -> Value {
        let [a, b] = [a, b].map(|x| self.b.alu(v_cvt_f32_i32, &[x]));
        let inverse = self.b.alu(v_rcp_iflag_f32, &[b]);
        let raised = self.b.alu_imm(v_mul_f32, a, (1.0 + 2f32.powi(-20)).to_bits());
        let quotient = self.b.alu(v_mul_f32, &[raised, inverse]);
        self.b.alu(v_cvt_i32_f32, &[quotient])
    }

    fn negate_if(&mut self, x: Pair, sign: Value, is_wide: bool) -> Pair {
        if is_wide {
            return self.negate64_if(x, sign);
        }
        let flipped = self.b.alu(v_xor_b32, &[x[0], sign]);
        narrow(self.b.alu(v_sub_nc_u32, &[flipped, sign]))
    }

    /// By Rodeheffer, "Software Integer Division": a low estimate of the inverse, one Newton step,
    /// and two corrections.
    fn divide32(&mut self, a: Value, b: Value) -> (Value, Value) {
        if let Some(divisor) = self.b.graph.constant(b).filter(|&divisor| divisor > 0) {
            return self.divide32_by_constant(a, divisor);
        }
        let inverse = self.b.alu(v_cvt_f32_u32, &[b]);
        let inverse = self.b.alu(v_rcp_iflag_f32, &[inverse]);
        let inverse = self.b.alu_imm(v_mul_f32, inverse, (TWO_TO_32 - 512.0).to_bits());
        let inverse = self.b.alu(v_cvt_u32_f32, &[inverse]);
        let negated = self.b.alu(v_sub_nc_u32, &[Value::ZERO, b]);
        let error = self.b.alu(v_mul_lo_u32, &[negated, inverse]);
        let step = self.b.alu(v_mul_hi_u32, &[inverse, error]);
        let inverse = self.b.alu(v_add_nc_u32, &[inverse, step]);
        let quotient = self.b.alu(v_mul_hi_u32, &[a, inverse]);
        let (quotient, remainder) =
            self.correct_quotient(32, narrow(a), narrow(b), narrow(quotient));
        (quotient[0], remainder[0])
    }

    /// By Granlund and Montgomery, "Division by Invariant Integers using Multiplication".
    fn divide32_by_constant(&mut self, a: Value, divisor: u32) -> (Value, Value) {
        let log2 = divisor.ilog2();
        if divisor.is_power_of_two() {
            return (self.b.shift(v_lshrrev_b32, a, log2), self.b.zero_extend(a, log2));
        }
        let (wide_divisor, scale) = (u128::from(divisor), 1u128 << (32 + log2));
        let magic = scale.div_ceil(wide_divisor);
        let largest = u128::from(self.b.graph.possible_bits(a));
        let scaled = if (magic * wide_divisor - scale) * largest < scale {
            self.b.alu_imm(v_mul_hi_u32, a, magic as u32)
        } else {
            // The multiplier needs 33 bits; its top bit is added in a way that cannot overflow.
            let low = self.b.alu_imm(v_mul_hi_u32, a, (2 * scale).div_ceil(wide_divisor) as u32);
            let gap = self.b.alu(v_sub_nc_u32, &[a, low]);
            let half = self.b.shift(v_lshrrev_b32, gap, 1);
            self.b.alu(v_add_nc_u32, &[half, low])
        };
        let quotient = self.b.shift(v_lshrrev_b32, scaled, log2);
        let product = self.b.alu_imm(v_mul_lo_u32, quotient, divisor);
        (quotient, self.b.alu(v_sub_nc_u32, &[a, product]))
    }

    /// From the same paper. `divisor` is at least 2.
    fn divide_signed_by_constant(&mut self, a: Value, divisor: u32) -> (Value, Value) {
        if self.b.graph.possible_bits(a) >> 31 == 0 {
            return self.divide32_by_constant(a, divisor);
        }
        let log2 = divisor.ilog2();
        if divisor.is_power_of_two() {
            // A shift rounds down, so a negative number is raised first.
            let sign = if log2 == 1 { a } else { self.sign_of(a) };
            let raise = self.b.shift(v_lshrrev_b32, sign, 32 - log2);
            let raised = self.b.add(a, raise, false);
            let product = self.b.alu_imm(v_and_b32, raised, divisor.wrapping_neg());
            let quotient = self.b.shift(v_ashrrev_i32, raised, log2);
            return (quotient, self.b.alu(v_sub_nc_u32, &[a, product]));
        }
        let magic = |shift: u32| (1u64 << (32 + shift)).div_ceil(divisor.into());
        let is_exact =
            |&shift: &u32| magic(shift) * u64::from(divisor) - (1 << (32 + shift)) <= 2 << shift;
        let shift = (0..log2).find(is_exact).unwrap_or(log2);
        let mut scaled = self.b.alu_imm(v_mul_hi_i32, a, magic(shift) as u32);
        if magic(shift) >> 31 != 0 {
            // The instruction has read the multiplier as 2^32 less.
            scaled = self.b.add(scaled, a, false);
        }
        let floor = self.b.shift(v_ashrrev_i32, scaled, shift);
        let is_negative = self.b.shift(v_lshrrev_b32, a, 31);
        let quotient = self.b.add(floor, is_negative, false);
        let product = self.b.alu_imm(v_mul_lo_u32, quotient, divisor);
        (quotient, self.b.alu(v_sub_nc_u32, &[a, product]))
    }

    fn divide64(&mut self, a: Pair, b: Pair) -> (Pair, Pair) {
        let inverse = match self.constant_of(b) {
            Some(divisor) if divisor.is_power_of_two() => {
                let (amount, mask) = (self.b.word(divisor.ilog2()), self.constant(divisor - 1));
                return (
                    self.shift64(BinaryOp::LShr, a, amount),
                    self.each_half(v_and_b32, a, mask),
                );
            }
            Some(divisor @ 1..) => self.constant(u64::MAX / divisor),
            _ => self.inverse64(b),
        };
        let quotient = self.mul64_high(a, inverse);
        self.correct_quotient(64, a, b, quotient)
    }

    /// Just under 2^64 / `b`.
    fn inverse64(&mut self, b: Pair) -> Pair {
        let [low, high] = b.map(|word| self.b.alu(v_cvt_f32_u32, &[word]));
        let [up, down] = [TWO_TO_32, -TWO_TO_32].map(|scale| self.b.float(scale));
        let estimate = self.b.alu(v_fma_f32, &[high, up, low]);
        let estimate = self.b.alu(v_rcp_f32, &[estimate]);
        let estimate =
            self.b.alu_imm(v_mul_f32, estimate, ((TWO_TO_32 - 2048.0) * TWO_TO_32).to_bits());
        let high = self.b.alu_imm(v_mul_f32, estimate, TWO_TO_32.recip().to_bits());
        let high = self.b.alu(v_trunc_f32, &[high]);
        let low = self.b.alu(v_fma_f32, &[high, down, estimate]);
        let mut inverse = [low, high].map(|word| self.b.alu(v_cvt_u32_f32, &[word]));
        let negated = self.sub64([Value::ZERO; 2], b);
        for _ in 0..2 {
            let error = self.mul64(negated, inverse);
            let step = self.mul64_high(inverse, error);
            inverse = self.add64(inverse, step);
        }
        inverse
    }

    /// The quotient and the remainder, from an estimate that is at most 2 too low.
    fn correct_quotient(
        &mut self,
        bits: u32,
        a: Pair,
        b: Pair,
        mut quotient: Pair,
    ) -> (Pair, Pair) {
        let product = self.arithmetic(BinaryOp::Mul, bits, quotient, b);
        let (mut remainder, one) =
            (self.arithmetic(BinaryOp::Sub, bits, a, product), self.constant(1));
        for _ in 0..2 {
            let is_low = self.compare_integers(IntPredicate::Uge, bits, remainder, b);
            let more = self.arithmetic(BinaryOp::Add, bits, quotient, one);
            let less = self.arithmetic(BinaryOp::Sub, bits, remainder, b);
            (quotient, remainder) =
                (self.choose(is_low, more, quotient), self.choose(is_low, less, remainder));
        }
        (quotient, remainder)
    }

    /// Correctly rounded, unless the flags allow less.
    pub(super) fn divide_floats(&mut self, bits: u32, a: Pair, b: Pair) -> Pair {
        let flushes = self.float_mode.flushes_f32();
        let divisor = self.b.graph.constant(b[0]).map(f32::from_bits).filter(|_| bits == 32);
        if let Some(divisor) =
            divisor.filter(|divisor| divisor.is_normal() && divisor.recip().is_normal())
            && (divisor.to_bits() << 9 == 0 || self.flags.intersects(Flags::ARCP | Flags::ULP_2_5))
        {
            return narrow(self.b.alu_imm(v_mul_f32, a[0], divisor.recip().to_bits()));
        }
        let is_reciprocal = bits == 32 && self.b.graph.constant(a[0]) == Some(1f32.to_bits());
        match bits {
            ..64 if self.flags.contains(Flags::AFN)
                || is_reciprocal && flushes && self.flags.contains(Flags::ULP_1) =>
            {
                let inverse = match self.roots.get(&b[0]).filter(|_| bits == 32) {
                    Some(&number) => narrow(self.inverse_root(number)),
                    None => self.float(RCP, bits, &[b]),
                };
                if is_reciprocal { inverse } else { self.float(MUL, bits, &[a, inverse]) }
            }
            16 => {
                let [a, b] = [a, b].map(|half| self.widen_float(half, 16, 32));
                let inverse = self.float(RCP, 32, &[b]);
                let quotient = self.float(MUL, 32, &[a, inverse]);
                let quotient = self.refine_quotient(32, [a, b], inverse, quotient);
                let quotient = self.b.alu(v_div_fixup_f32, &[quotient[0], b[0], a[0]]);
                self.narrow_float(narrow(quotient), 32, 16)
            }
            32 if flushes && self.flags.contains(Flags::ULP_2_5) => {
                narrow(self.divide_fast(a[0], b[0]))
            }
            // GFX6 cannot split an infinity.
            32 if self.flags.contains(if is_reciprocal {
                Flags::ULP_1
            } else {
                Flags::ULP_2_5
            }) && self.target.generation() > Generation::Gfx6 =>
            {
                self.divide_roughly((!is_reciprocal).then_some(a), b)
            }
            32 if !self.float_mode.f32.output => self.divide_significands(a, b),
            // Scaling a rounded significand into a denormal would round twice.
            32 if !self.float_mode.f32.input => {
                let [a, b] = [a, b].map(|float| self.widen_float(float, 32, 64));
                let quotient = self.divide_scaled(64, a, b);
                self.narrow_float(quotient, 64, 32)
            }
            _ => self.divide_scaled(bits, a, b),
        }
    }

    /// Within 2.5 ulp while denormals are flushed. A huge divisor's inverse would be one.
    pub(super) fn divide_fast(&mut self, a: Value, b: Value) -> Value {
        let size = self.b.abs(b, 1 << 31);
        let is_huge =
            self.b.alu_imm(v_cmp_gt_f32, size, (TWO_TO_32 * TWO_TO_32 * TWO_TO_32).to_bits());
        let [small, one] = [TWO_TO_32.recip(), 1.0].map(|scale| self.b.float(scale));
        let scale = self.b.select(is_huge, small, one);
        let scaled = self.b.alu(v_mul_f32, &[b, scale]);
        let inverse = self.b.alu(v_rcp_f32, &[scaled]);
        let quotient = self.b.alu(v_mul_f32, &[a, inverse]);
        self.b.alu(v_mul_f32, &[scale, quotient])
    }

    /// Within 2.5 ulp, and without a numerator the inverse within 1. The hardware's inverse knows no
    /// denormals, so it gets the significand.
    fn divide_roughly(&mut self, a: Option<Pair>, b: Pair) -> Pair {
        let [significand, exponent] =
            [v_frexp_mant_f32, v_frexp_exp_i32_f32].map(|part| self.b.alu(part, &b[..1]));
        let (mut quotient, mut scale) = (self.b.alu(v_rcp_f32, &[significand]), Value::ZERO);
        if let Some(a) = a {
            let significand = self.b.alu(v_frexp_mant_f32, &a[..1]);
            quotient = self.b.alu(v_mul_f32, &[significand, quotient]);
            scale = self.b.alu(v_frexp_exp_i32_f32, &a[..1]);
        }
        let scale = self.b.alu(v_sub_nc_u32, &[scale, exponent]);
        narrow(self.b.alu(v_ldexp_f32, &[quotient, scale]))
    }

    /// `a - b * quotient`, rounded once.
    pub(super) fn residual(&mut self, bits: u32, a: Pair, b: Pair, quotient: Pair) -> Pair {
        let negated = self.negate(bits, b);
        self.float(FMA, bits, &[negated, quotient, a])
    }

    fn refine_quotient(
        &mut self,
        bits: u32,
        [a, b]: [Pair; 2],
        inverse: Pair,
        quotient: Pair,
    ) -> Pair {
        let residual = self.residual(bits, a, b, quotient);
        self.float(FMA, bits, &[residual, inverse, quotient])
    }

    /// 1 / `b` to nearly full precision.
    fn refined_inverse(&mut self, bits: u32, b: Pair) -> Pair {
        let (one, estimate) = (self.float_constant(bits, 1.0), self.float(RCP, bits, &[b]));
        (0..bits / 32)
            .fold(estimate, |inverse, _| self.refine_quotient(bits, [one, b], inverse, inverse))
    }

    /// The refinement needs denormals, but has none between significands: that saves switching
    /// the float mode, which no instruction could be scheduled across.
    fn divide_significands(&mut self, a: Pair, b: Pair) -> Pair {
        let [x, y] = [a, b].map(|value| narrow(self.b.alu(v_frexp_mant_f32, &value[..1])));
        let exponents = [a, b].map(|value| self.b.alu(v_frexp_exp_i32_f32, &value[..1]));
        let inverse = self.refined_inverse(32, y);
        let estimate = self.float(MUL, 32, &[x, inverse]);
        let quotient = (0..2)
            .fold(estimate, |quotient, _| self.refine_quotient(32, [x, y], inverse, quotient));
        let exponent = self.b.alu(v_sub_nc_u32, &exponents);
        // Scaling could round a quotient under 1 a second time, up to the least normal number. There
        // it becomes 0; the fixup gives the others their sign again.
        let is_at_edge = self.b.alu_imm(v_cmp_eq_u32, exponent, (f32::MIN_EXP - 1) as u32);
        let whole = self.b.alu(v_trunc_f32, &quotient[..1]);
        let one_or_more = self.b.alu(v_mul_f32, &[quotient[0], whole]);
        let quotient = self.b.select(is_at_edge, one_or_more, quotient[0]);
        let quotient = self.b.alu(v_ldexp_f32, &[quotient, exponent]);
        narrow(self.b.alu(v_div_fixup_f32, &[quotient, b[0], a[0]]))
    }

    /// The hardware's own sequence.
    fn divide_scaled(&mut self, bits: u32, a: Pair, b: Pair) -> Pair {
        const FIXUP: FloatOp = [v_div_fixup_f16, v_div_fixup_f32, v_div_fixup_f64];
        let words = bits as usize / 32;
        let (scale, last_step) = if bits == 32 {
            (v_div_scale_f32, v_div_fmas_f32)
        } else {
            (v_div_scale_f64, v_div_fmas_f64)
        };
        let flat = |operands: [Pair; 3]| {
            operands.iter().flat_map(|pair| &pair[..words]).copied().collect::<super::Words>()
        };
        let scaled = [a, b].map(|operand| self.b.alu(scale, &flat([operand, b, a])));
        let [x, y] =
            scaled.map(|tuple| if bits == 32 { narrow(tuple.part(0)) } else { tuple.pair() });
        let inverse = self.refined_inverse(bits, y);
        let mut quotient = self.float(MUL, bits, &[x, inverse]);
        if bits == 32 {
            quotient = self.refine_quotient(bits, [x, y], inverse, quotient);
        }
        let residual = self.residual(bits, x, y, quotient);
        let must_rescale = if bits == 64 && self.target.generation() == Generation::Gfx6 {
            // The instruction's own flag is unusable there: see whether just one operand was scaled.
            let [top, bottom] =
                [(a, x), (b, y)].map(|(old, new)| self.b.alu(v_cmp_eq_u32, &[old[1], new[1]]));
            self.b.xor(top, bottom)
        } else {
            scaled[0].part(words as u32)
        };
        let mut args = flat([residual, inverse, quotient]);
        args.push(must_rescale);
        let quotient = self.b.alu(last_step, &args);
        let quotient = if bits == 32 { narrow(quotient) } else { quotient.pair() };
        self.float(FIXUP, bits, &[quotient, b, a])
    }

    /// Exact for halves and floats: doubles take off 40 bits of the quotient at a time.
    pub(super) fn float_remainder(&mut self, bits: u32, a: Pair, b: Pair) -> Result<Pair> {
        if self.flags.contains(Flags::AFN) {
            let quotient = self.divide_floats(bits, a, b);
            let whole = self.truncate(bits, quotient);
            return Ok(self.residual(bits, a, b, whole));
        }
        if bits == 64 {
            return Err(Error::unsupported("an exact `frem` of doubles is not supported")
                .with_remedy("add the `afn` flag to get a - b * trunc(a / b)"));
        }
        let [mut rest, divisor] = [a, b].map(|x| {
            let size = self.absolute(bits, x);
            self.widen_float(size, bits, 64)
        });
        let inverse = self.refined_inverse(64, divisor);
        for step in (0..if bits == 16 { 2 } else { 7 }).rev() {
            let [up, down] =
                [40 * step, -40 * step].map(|exponent: i32| narrow(self.b.word(exponent as u32)));
            let (multiple, inverse) =
                (self.float(LDEXP, 64, &[divisor, up]), self.float(LDEXP, 64, &[inverse, down]));
            let quotient = self.float(MUL, 64, &[rest, inverse]);
            let quotient = self.round_to_even(64, quotient);
            rest = self.residual(64, rest, multiple, quotient);
        }
        let is_negative = self.compare_floats(FloatPredicate::Olt, 64, rest, [Value::ZERO; 2]);
        let raised = self.float(ADD, 64, &[rest, divisor]);
        let rest = self.choose(is_negative, raised, rest);
        let rest = self.narrow_float(rest, 64, bits);
        let rest = self.copy_sign(bits, rest, a);
        let [size_a, size_b] = [a, b].map(|x| self.absolute(bits, x));
        let is_smaller = self.compare_floats(FloatPredicate::Olt, bits, size_a, size_b);
        Ok(self.choose(is_smaller, a, rest))
    }
}
