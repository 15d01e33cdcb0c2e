//! Conversions between integers, floats and pointers.

use super::float::{ADD, FMA, LDEXP, MUL};

use super::{Inst, Lowerer, Pair, narrow};
use crate::Result;
use crate::scalar::Value;
use texelc_ir::{CastOp, FloatPredicate, address_space};
use texelc_isa::Opcode::*;

const TWO_TO_32: f64 = 4_294_967_296.0;

impl Lowerer<'_> {
    pub(super) fn cast(&mut self, inst: &Inst, cast: CastOp) -> Result<()> {
        let to = inst.ty.element_bits();
        match cast {
            CastOp::Bitcast if self.ty(inst.operands[0]).kind() == inst.ty.kind() => {
                self.homes.share(inst.id, inst.whole, inst.operands[0]);
                Ok(())
            }
            CastOp::Bitcast => {
                let words = self.raw_words(inst.operands[0]);
                self.define_raw(inst, &words);
                Ok(())
            }
            CastOp::Trunc => self.resize(inst, None),
            CastOp::ZExt | CastOp::PtrToInt | CastOp::IntToPtr => self.resize(inst, Some(false)),
            CastOp::SExt => self.resize(inst, Some(true)),
            CastOp::FpExt => {
                self.map_lanes(inst, |this, from, [x, ..]| Ok(this.widen_float(x, from, to)))
            }
            CastOp::FpTrunc => {
                self.map_lanes(inst, |this, from, [x, ..]| Ok(this.narrow_float(x, from, to)))
            }
            CastOp::FpToUi | CastOp::FpToSi => self.map_lanes(inst, |this, from, [x, ..]| {
                let integer = this.float_to_integer(x, from, to, cast == CastOp::FpToSi);
                Ok(if to == 1 { narrow(this.as_bool(integer[0])) } else { integer })
            }),
            CastOp::UiToFp | CastOp::SiToFp => self.map_lanes(inst, |this, from, [x, ..]| {
                Ok(this.integer_to_float(x, from, to, cast == CastOp::SiToFp))
            }),
            CastOp::AddrSpaceCast => {
                let [from, to] = [self.ty(inst.operands[0]), inst.ty]
                    .map(|ty| ty.address_space().unwrap_or(address_space::FLAT));
                let words = self.change_space(self.words(inst.operands[0]), from, to)?;
                self.define(inst, &words);
                Ok(())
            }
        }
    }

    /// Truncates or extends integers. `is_signed` is `None` if the new bits do not matter.
    pub(super) fn resize(&mut self, inst: &Inst, is_signed: Option<bool>) -> Result<()> {
        let source = inst.operands[0];
        let (from, to) = (self.ty(source), inst.ty);
        if !from.is_vector() && from.bits().max(to.bits()) > 64 {
            let mut words = self.raw_words(source);
            let (last, mut fill) = (words.len() - 1, Value::UNDEFINED);
            if let Some(is_signed) = is_signed.filter(|_| to.bits() > from.bits()) {
                [words[last], fill] =
                    self.extend64(narrow(words[last]), (from.bits() - 1) % 32 + 1, is_signed);
            }
            words.resize(to.bits().div_ceil(32) as usize, fill);
            self.define_raw(inst, &words);
            return Ok(());
        }
        self.map_lanes(inst, |this, from, [x, ..]| {
            Ok(this.resize_lane(x, from, to.element_bits(), is_signed))
        })
    }

    pub(super) fn resize_lane(
        &mut self,
        x: Pair,
        from: u32,
        to: u32,
        is_signed: Option<bool>,
    ) -> Pair {
        match is_signed.filter(|_| to > from) {
            _ if to == 1 && from > 1 => narrow(self.as_bool(x[0])),
            Some(true) if from == 1 => {
                let ones = self.constant(!0);
                self.choose(x[0], ones, [Value::ZERO; 2])
            }
            Some(is_signed) if to > 32 => self.extend64(x, from, is_signed),
            Some(is_signed) => self.extend(x, from, is_signed),
            None => [self.as_word(x[0]), x[1]],
        }
    }

    pub(super) fn widen_float(&mut self, mut x: Pair, from: u32, to: u32) -> Pair {
        if from == 16 && to > 16 {
            self.b.graph.widens_halves = true;
            x = narrow(self.b.alu(v_cvt_f32_f16, &x[..1]));
        }
        if from < 64 && to == 64 {
            let double = self.b.alu(v_cvt_f64_f32, &x[..1]);
            x = double.pair();
        }
        x
    }

    pub(super) fn narrow_float(&mut self, x: Pair, from: u32, to: u32) -> Pair {
        if from == to {
            return x;
        }
        let mut float = if from == 64 { self.b.alu(v_cvt_f32_f64, &x) } else { x[0] };
        if from == 64 && to == 16 {
            // Rounds to odd, so that the second rounding comes out as a single one would.
            let back = self.widen_float(narrow(float), 32, 64);
            let [back, x] = [back, x].map(|value| self.absolute(64, value));
            let (went_up, is_inexact) = (
                self.compare_floats(FloatPredicate::Ogt, 64, back, x),
                self.compare_floats(FloatPredicate::One, 64, back, x),
            );
            let (went_up, is_inexact) = (self.as_word(went_up), self.as_word(is_inexact));
            let truncated = self.b.alu(v_sub_nc_u32, &[float, went_up]);
            float = self.b.alu(v_or_b32, &[truncated, is_inexact]);
        }
        narrow(if to == 16 { self.b.alu(v_cvt_f16_f32, &[float]) } else { float })
    }

    /// A result of at most 32 bits is the 32-bit one, saturated.
    pub(super) fn float_to_integer(
        &mut self,
        x: Pair,
        from: u32,
        to: u32,
        is_signed: bool,
    ) -> Pair {
        let (x, from) = (self.widen_float(x, from, from.max(32)), from.max(32));
        let convert = |is_signed| {
            if is_signed {
                [v_cvt_i32_f32, v_cvt_i32_f32, v_cvt_i32_f64]
            } else {
                [v_cvt_u32_f32, v_cvt_u32_f32, v_cvt_u32_f64]
            }
        };
        if to <= 32 {
            return self.float(convert(is_signed), from, &[x]);
        }
        let size = if is_signed { self.absolute(from, x) } else { x };
        let whole = self.truncate(from, size);
        let [down, up] =
            [TWO_TO_32.recip(), -TWO_TO_32].map(|scale| self.float_constant(from, scale));
        let high = self.float(MUL, from, &[whole, down]);
        let high = self.round_toward(false, from, high);
        let low = self.float(FMA, from, &[high, up, whole]);
        let size = [low, high].map(|word| self.float(convert(false), from, &[word])[0]);
        let sign = if is_signed { self.sign_of(x[usize::from(from == 64)]) } else { Value::ZERO };
        self.negate64_if(size, sign)
    }

    pub(super) fn saturating_to_integer(&mut self, inst: &Inst, is_signed: bool) -> Result<()> {
        let to = inst.ty.element_bits();
        let largest =
            u64::MAX.checked_shr(64u32.saturating_sub(to) + u32::from(is_signed)).unwrap_or(0);
        let least = if is_signed { !largest } else { 0 };
        self.map_lanes(inst, |this, from, [x, ..]| {
            let (x, from) = (this.widen_float(x, from, from.max(32)), from.max(32));
            let mut integer = this.float_to_integer(x, from, to, is_signed);
            let limits = [
                (FloatPredicate::Oge, largest as f64 + 1.0, largest),
                (FloatPredicate::Ole, least as i64 as f64, least),
                (FloatPredicate::Uno, 0.0, 0),
            ];
            for (predicate, limit, result) in limits.into_iter().filter(|_| to != 32) {
                let (limit, result) = (this.float_constant(from, limit), this.constant(result));
                let is_beyond = this.compare_floats(predicate, from, x, limit);
                integer = this.choose(is_beyond, result, integer);
            }
            Ok(if to == 1 { narrow(this.as_bool(integer[0])) } else { integer })
        })
    }

    pub(super) fn integer_to_float(
        &mut self,
        x: Pair,
        from: u32,
        to: u32,
        is_signed: bool,
    ) -> Pair {
        if from == 1 {
            let one = self.float_constant(to, if is_signed { -1.0 } else { 1.0 });
            return self.choose(x[0], one, [Value::ZERO; 2]);
        }
        let [low, high] = self.extend(x, from, is_signed);
        let mut to_double = |word, is_signed| {
            let double = self.b.alu(if is_signed { v_cvt_f64_i32 } else { v_cvt_f64_u32 }, &[word]);
            double.pair()
        };
        let float = match (from > 32, to == 64) {
            (false, true) => return to_double(low, is_signed),
            (true, true) => {
                let (low, high) = (to_double(low, false), to_double(high, is_signed));
                let up = narrow(self.b.word(32));
                let high = self.float(LDEXP, 64, &[high, up]);
                return self.float(ADD, 64, &[high, low]);
            }
            (false, false) => {
                let is_signed = is_signed && self.b.graph.possible_bits(low) >> 31 != 0;
                self.b.alu(if is_signed { v_cvt_f32_i32 } else { v_cvt_f32_u32 }, &[low])
            }
            (true, false) => self.wide_integer_to_float([low, high], is_signed),
        };
        // What a float cannot hold exactly is beyond every half.
        self.narrow_float(narrow(float), 32, to)
    }

    /// Converts the leading 32 bits, with the lowest set if any bit below them is.
    fn wide_integer_to_float(&mut self, x: Pair, is_signed: bool) -> Value {
        let sign = if is_signed { self.sign_of(x[1]) } else { Value::ZERO };
        let size = self.negate64_if(x, sign);
        let zeros = self.count_zeros(narrow(size[1]), 32, true, true);
        let [rest, leading] = self.shift64(texelc_ir::BinaryOp::Shl, size, zeros);
        let sticky = self.b.alu_imm(v_min_u32, rest, 1);
        let leading = self.b.alu(v_or_b32, &[leading, sticky]);
        let (float, width) = (self.b.alu(v_cvt_f32_u32, &[leading]), self.b.word(32));
        let exponent = self.b.alu(v_sub_nc_u32, &[width, zeros]);
        let (float, sign) =
            (self.b.alu(v_ldexp_f32, &[float, exponent]), self.b.alu_imm(v_and_b32, sign, 1 << 31));
        self.b.alu(v_or_b32, &[float, sign])
    }
}
