//! The three helpers from which a correctly rounded division is built.

use super::{Alu, Ty, float_ty};
use crate::float::{self, Float, FloatMode};

fn biased_exponent<F: Float>(x: F) -> i32 {
    ((x.raw() & F::INFINITY) >> F::FRACTION_BITS) as i32
}

fn bias<F: Float>() -> i32 {
    (F::INFINITY >> (F::FRACTION_BITS + 1)) as i32
}

/// The power of two by which operands are moved away from the ends of the range.
fn step<F: Float>() -> i32 {
    if F::BITS == 64 { 128 } else { 64 }
}

/// Scales the first source, which is the denominator (second) or the numerator (third). The carry
/// says that the quotient is scaled too.
pub(super) fn scale<F: Float>() -> Alu {
    let ty = float_ty::<F>();
    Alu::general(ty, &[ty; 3], |mode, _, [a, b, c, _]| scaled::<F>(mode, [a, b, c]))
}

pub fn scaled<F: Float>(mode: FloatMode, [value, denominator, numerator]: [u64; 3]) -> (u64, bool) {
    let (is_denominator, is_numerator) = (value == denominator, value == numerator);
    let [value, denominator, numerator] = [value, denominator, numerator].map(F::from_raw);
    let below = mode.input(denominator);
    if below == 0.0 || mode.input(numerator) == 0.0 {
        return (F::narrow(f64::NAN).raw(), true);
    }
    let tiny = |x: f64| x.abs() < F::from_raw(1 << F::FRACTION_BITS).widen();
    let gap = biased_exponent(numerator) - biased_exponent(denominator);
    let (direction, quotient_scaled) = if gap >= (bias::<F>() + 1) * 3 / 4 {
        (i32::from(is_denominator), true)
    } else if tiny(below) {
        (1, false)
    } else {
        // The exponents alone decide whether the quotient may be denormal.
        match (tiny(below.recip()), gap <= 1 - bias::<F>()) {
            (true, true) => (-i32::from(is_denominator), true),
            (true, false) => (-1, false),
            (false, true) => (i32::from(is_numerator), true),
            _ => (i32::from(biased_exponent(numerator) <= F::FRACTION_BITS as i32 + 1), false),
        }
    };
    (float::ldexp(FloatMode::IEEE, value, direction * step::<F>()).raw(), quotient_scaled)
}

/// A fused multiply-add that undoes the scaling where vcc is set.
pub(super) fn fmas<F: Float>() -> Alu {
    let ty = float_ty::<F>();
    Alu::general(ty, &[ty, ty, ty, Ty::Mask], |mode, _, [a, b, c, scaled]| {
        (rescaled::<F>(mode, [a, b, c], scaled != 0), false)
    })
}

pub fn rescaled<F: Float>(mode: FloatMode, operands: [u64; 3], scaled: bool) -> u64 {
    let [a, b, c] = operands.map(F::from_raw);
    let direction = if biased_exponent(c) > bias::<F>() { 1 } else { -1 };
    let factor = 2f64.powi(direction * step::<F>() * i32::from(scaled));
    let (a, b, c) = (a.widen(), b.widen(), c.widen());
    let result = match F::BITS {
        64 => scaled_fma(a, b, c, factor),
        _ => float::sum_rounded_to_odd(a * b, c) * factor,
    };
    mode.output::<F>(result).raw()
}

/// `(a * b + c) * factor` for a power of two, rounded once even where the result is denormal.
fn scaled_fma(a: f64, b: f64, c: f64, factor: f64) -> f64 {
    let sum = a.mul_add(b, c);
    let result = sum * factor;
    let dropped = sum - result / factor;
    let is_tie = factor < 1.0 && dropped.abs() * 2.0 == f64::from_bits(1) / factor;
    if !is_tie {
        return result;
    }
    let (rough, lost) = float::exact_sum(a * b, c);
    let error = (rough - sum) + (lost + a.mul_add(b, -(a * b)));
    if error == 0.0 { result } else { (sum + dropped.copysign(error)) * factor }
}

/// Gives the quotient its sign, and replaces it where an operand is a special value.
pub fn fixup<F: Float>(mode: FloatMode, quotient: F, denominator: F, numerator: F) -> F {
    let (below, above) = (mode.input(denominator), mode.input(numerator));
    let ordinary = |x: f64| x.is_finite() && x != 0.0;
    if !ordinary(below) || !ordinary(above) {
        return F::narrow(above / below);
    }
    let gap = biased_exponent(numerator) - biased_exponent(denominator);
    let magnitude = match quotient.widen() {
        _ if gap < -bias::<F>() - F::FRACTION_BITS as i32 => 0.0,
        value if value.is_nan() => f64::INFINITY,
        value => value,
    };
    mode.output(magnitude.copysign(below.signum() * above.signum()))
}
