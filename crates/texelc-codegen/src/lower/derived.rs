//! Intrinsics of no one target that come down to a few other operations.

use super::float::{ADD, MAX, MIN, MUL};
use super::{Inst, Lowerer, Pair, narrow};
use crate::scalar::Value;
use crate::{Error, Result};
use texelc_ir::IntPredicate::*;
use texelc_ir::{BinaryOp, FloatPredicate, Intrinsic, Op};
use texelc_isa::Opcode::*;

impl Lowerer<'_> {
    /// `llvm.vector.reduce.*`, from the first lane on, as the ordered sums and products must be.
    pub(super) fn reduce(&mut self, inst: &Inst, intrinsic: Intrinsic) -> Result<()> {
        let (bits, mut lanes) = (inst.ty.bits(), Vec::new());
        for &operand in inst.operands {
            lanes.extend(self.lanes(operand)?);
        }
        lanes.iter_mut().for_each(|lane| lane[0] = self.as_word(lane[0]));
        let mut result = lanes[0];
        for &lane in &lanes[1..] {
            result = match intrinsic.reduction() {
                Some(Op::Binary(BinaryOp::And)) => self.each_half(v_and_b32, result, lane),
                Some(Op::Binary(BinaryOp::Or)) => self.each_half(v_or_b32, result, lane),
                Some(Op::Binary(BinaryOp::Xor)) => self.each_half(v_xor_b32, result, lane),
                Some(Op::Binary(BinaryOp::FAdd)) => self.float(ADD, bits, &[result, lane]),
                Some(Op::Binary(BinaryOp::FMul)) => self.float(MUL, bits, &[result, lane]),
                Some(Op::Binary(op)) => self.arithmetic(op, bits, result, lane),
                Some(Op::Call(Intrinsic::SMin)) => self.bound(v_min_i32, Slt, bits, result, lane),
                Some(Op::Call(Intrinsic::SMax)) => self.bound(v_max_i32, Sgt, bits, result, lane),
                Some(Op::Call(Intrinsic::UMin)) => self.bound(v_min_u32, Ult, bits, result, lane),
                Some(Op::Call(Intrinsic::UMax)) => self.bound(v_max_u32, Ugt, bits, result, lane),
                Some(Op::Call(Intrinsic::MinNum)) => self.bound_of_numbers(MIN, bits, result, lane),
                Some(Op::Call(Intrinsic::MaxNum)) => self.bound_of_numbers(MAX, bits, result, lane),
                Some(Op::Call(Intrinsic::Minimum)) => self.bound_or_nan(MIN, bits, result, lane),
                Some(Op::Call(Intrinsic::Maximum)) => self.bound_or_nan(MAX, bits, result, lane),
                _ => return Err(Error::internal("a reduction has no operation")),
            };
        }
        self.define_raw(inst, &result[..inst.ty.words()]);
        Ok(())
    }

    /// -1, 0 or 1.
    pub(super) fn order_of(&mut self, is_less: Value, is_greater: Value) -> Pair {
        let (minus_one, greater) = (self.constant(!0), self.as_word(is_greater));
        self.choose(is_less, minus_one, [greater, Value::ZERO])
    }

    pub(super) fn three_way(&mut self, inst: &Inst, is_signed: bool) -> Result<()> {
        self.map_lanes(inst, |this, bits, [a, b, _]| {
            let predicates = if is_signed { [Slt, Sgt] } else { [Ult, Ugt] };
            let [less, greater] =
                predicates.map(|predicate| this.compare_integers(predicate, bits, a, b));
            Ok(this.order_of(less, greater))
        })
    }

    pub(super) fn saturating_shift(&mut self, inst: &Inst, is_signed: bool) -> Result<()> {
        self.map_integers(inst, |this, bits, [x, amount, _]| {
            let shifted = this.arithmetic(BinaryOp::Shl, bits, x, amount);
            let back = this.arithmetic(
                if is_signed { BinaryOp::AShr } else { BinaryOp::LShr },
                bits,
                shifted,
                amount,
            );
            let mut limit = this.constant(!0);
            if is_signed {
                let [least, largest] =
                    [1 << (bits - 1), (1 << (bits - 1)) - 1].map(|limit| this.constant(limit));
                let is_negative = this.compare_integers(Slt, bits, x, [Value::ZERO; 2]);
                limit = this.choose(is_negative, least, largest);
            }
            let overflows = this.compare_integers(Ne, bits, back, x);
            this.choose(overflows, limit, shifted)
        })
    }

    pub(super) fn round_to_integer(
        &mut self,
        inst: &Inst,
        round: fn(&mut Self, u32, Pair) -> Pair,
    ) -> Result<()> {
        let to = inst.ty.element_bits();
        self.map_lanes(inst, |this, bits, [x, ..]| {
            let whole = round(this, bits, x);
            let integer = this.float_to_integer(whole, bits, to, true);
            Ok(if to == 1 { narrow(this.as_bool(integer[0])) } else { integer })
        })
    }

    pub(super) fn fraction_and_whole(&mut self, inst: &Inst) -> Result<()> {
        self.map_many_lanes(inst, &mut |this, bits, [x, ..]| {
            let whole = this.truncate(bits, x);
            // The difference of two infinities would be no number.
            let is_whole = this.compare_floats(FloatPredicate::Oeq, bits, x, whole);
            let fraction = this.subtract(bits, x, whole);
            let fraction = this.choose(is_whole, [Value::ZERO; 2], fraction);
            Ok([this.copy_sign(bits, fraction, x), whole])
        })
    }

    pub(super) fn mask_pointer(&mut self, inst: &Inst) -> Result<()> {
        let mut words = self.words(inst.operands[0]);
        for (word, mask) in words.iter_mut().zip(self.words(inst.operands[1])) {
            *word = self.b.alu(v_and_b32, &[*word, mask]);
        }
        self.define(inst, &words);
        Ok(())
    }

    /// `llvm.fptrunc.round`. It rounds to nearest and then steps to the neighbour if that went the
    /// wrong way, so the mode register is never changed.
    pub(super) fn narrow_with_rounding(&mut self, inst: &Inst) -> Result<()> {
        let mode = self.module.text_of(inst.operands[1]);
        // Whether a positive and a negative result are rounded away from zero.
        let grows = match mode {
            "round.tonearest" | "round.dynamic" => None,
            "round.towardzero" => Some([false, false]),
            "round.upward" => Some([true, false]),
            "round.downward" => Some([false, true]),
            _ => {
                return Err(Error::unsupported(format!("the rounding {mode:?} is not supported"))
                    .with_remedy(
                        "use round.tonearest, round.towardzero, round.upward or round.downward",
                    ));
            }
        };
        let to = inst.ty.element_bits();
        self.map_lanes(inst, |this, from, [x, ..]| {
            if from == 32 && grows == Some([false; 2]) {
                return Ok(narrow(this.b.alu(v_cvt_pkrtz_f16_f32, &[x[0], Value::ZERO])));
            }
            let nearest = this.narrow_float(x, from, to);
            let Some(grows) = grows else { return Ok(nearest) };
            let back = this.widen_float(nearest, to, from);
            let is_negative = this.compare_integers(Slt, from, x, [Value::ZERO; 2]);
            let [back, size] = [back, x].map(|value| this.absolute(from, value));
            let [shrank, grew] = [FloatPredicate::Olt, FloatPredicate::Ogt].map(|predicate| {
                let holds = this.compare_floats(predicate, from, back, size);
                this.as_word(holds)
            });
            let [positive, negative] = grows.map(|grows| match grows {
                true => this.b.alu(v_add_nc_u32, &[nearest[0], shrank]),
                false => this.b.alu(v_sub_nc_u32, &[nearest[0], grew]),
            });
            let stepped = narrow(this.b.select(is_negative, negative, positive));
            let mode = if to == 32 { this.float_mode.f32 } else { this.float_mode.f16_f64 };
            Ok(if mode.input && mode.output { stepped } else { this.canonicalize(to, stepped) })
        })
    }
}
