//! Rounding to whole numbers, which GFX6 cannot do for doubles, and square roots.

use super::float::{ADD, FMA, LDEXP, MUL, RSQ, SQRT};
use super::{Lowerer, Pair, narrow};
use crate::scalar::Value;
use texelc_ir::{Flags, FloatPredicate};
use texelc_isa::Feature;
use texelc_isa::Opcode::*;

/// From here on every double is whole.
const TWO_TO_52: f64 = 4_503_599_627_370_496.0;

impl Lowerer<'_> {
    fn can_round(&self, bits: u32) -> bool {
        bits < 64 || self.target.has(Feature::CiInsts)
    }

    pub(super) fn round_to_even(&mut self, bits: u32, x: Pair) -> Pair {
        if self.can_round(bits) {
            return self.float([v_rndne_f16, v_rndne_f32, v_rndne_f64], bits, &[x]);
        }
        let (size, shift) = (self.absolute(64, x), self.float_constant(64, TWO_TO_52));
        let shifted = self.float(ADD, 64, &[size, shift]);
        let rounded = self.subtract(64, shifted, shift);
        let rounded = self.copy_sign(64, rounded, x);
        let has_fraction = self.compare_floats(FloatPredicate::Olt, 64, size, shift);
        self.choose(has_fraction, rounded, x)
    }

    /// Rounds up or down.
    pub(super) fn round_toward(&mut self, up: bool, bits: u32, x: Pair) -> Pair {
        if self.can_round(bits) {
            let op = if up {
                [v_ceil_f16, v_ceil_f32, v_ceil_f64]
            } else {
                [v_floor_f16, v_floor_f32, v_floor_f64]
            };
            return self.float(op, bits, &[x]);
        }
        let nearest = self.round_to_even(64, x);
        let overshot = self.compare_floats(
            if up { FloatPredicate::Olt } else { FloatPredicate::Ogt },
            64,
            nearest,
            x,
        );
        let step = self.float_constant(64, if up { 1.0 } else { -1.0 });
        let stepped = self.float(ADD, 64, &[nearest, step]);
        let rounded = self.choose(overshot, stepped, nearest);
        self.copy_sign(64, rounded, x)
    }

    pub(super) fn truncate(&mut self, bits: u32, x: Pair) -> Pair {
        if self.can_round(bits) {
            return self.float([v_trunc_f16, v_trunc_f32, v_trunc_f64], bits, &[x]);
        }
        let size = self.absolute(64, x);
        let whole = self.round_toward(false, 64, size);
        self.copy_sign(64, whole, x)
    }

    /// Halves go away from zero.
    pub(super) fn round(&mut self, bits: u32, x: Pair) -> Pair {
        let whole = self.truncate(bits, x);
        let fraction = self.subtract(bits, x, whole);
        let (fraction, half, one) = (
            self.absolute(bits, fraction),
            self.float_constant(bits, 0.5),
            self.float_constant(bits, 1.0),
        );
        let rounds_away = self.compare_floats(FloatPredicate::Oge, bits, fraction, half);
        let step = self.choose(rounds_away, one, [Value::ZERO; 2]);
        let step = self.copy_sign(bits, step, x);
        self.float(ADD, bits, &[whole, step])
    }

    /// Correctly rounded, unless the flags allow less.
    pub(super) fn square_root(&mut self, bits: u32, x: Pair) -> Pair {
        let is_loose = self.flags.contains(Flags::AFN)
            || self.flags.contains(Flags::ULP_1) && self.float_mode.flushes_f32();
        if bits == 16 || bits == 32 && is_loose {
            return self.float(SQRT, bits, &[x]);
        }
        // The residuals of a tiny number would underflow, so a number below 2 is scaled up and any
        // other down. The top bit of the exponent tells them apart.
        let scale: i32 = match bits {
            32 if self.float_mode.flushes_f32() => 16,
            32 => 32,
            _ => 128,
        };
        let [place, one, twice, less] = [30, 1, 2 * scale, -scale].map(|n| self.b.word(n as u32));
        let is_large = self.b.alu(v_bfe_u32, &[x[bits as usize / 64], place, one]);
        let down = self.b.alu(v_mad_i32_i24, &[is_large, twice, less]);
        let up = self.b.alu_imm(v_mul_i32_i24, down, -2i32 as u32);
        let scaled = self.float(LDEXP, bits, &[x, narrow(up)]);
        let root = if bits == 32 && self.flags.contains(Flags::ULP_1) {
            // The instruction is close enough, but takes no denormal.
            let root = self.float(SQRT, bits, &[scaled]);
            self.float(LDEXP, bits, &[root, narrow(down)])
        } else {
            self.exact_root(bits, x, scaled, down)
        };
        if bits == 32 {
            self.roots.insert(root[0], x[0]);
        }
        root
    }

    /// The root of `number` by Goldschmidt's iteration, from that of `x` times 2 to the `down`.
    fn exact_root(&mut self, bits: u32, number: Pair, x: Pair, down: Value) -> Pair {
        // Scaling leaves only the zeros and infinity at their size, and these are their own roots.
        let size = self.absolute(bits, number);
        let is_own_root = self.compare_floats(FloatPredicate::Oeq, bits, size, x);

        let (inverse, half) = (self.float(RSQ, bits, &[x]), self.float_constant(bits, 0.5));
        let (root, half_inverse) =
            (self.float(MUL, bits, &[x, inverse]), self.float(MUL, bits, &[half, inverse]));
        let error = self.residual(bits, half, half_inverse, root);
        let [mut root, half_inverse] =
            [root, half_inverse].map(|value| self.float(FMA, bits, &[value, error, value]));
        for _ in 0..bits / 32 {
            let residual = self.residual(bits, x, root, root);
            root = self.float(FMA, bits, &[residual, half_inverse, root]);
        }

        let root = self.float(LDEXP, bits, &[root, narrow(down)]);
        self.choose(is_own_root, x, root)
    }
}
