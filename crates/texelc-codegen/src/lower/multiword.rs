//! Integers of more than 64 bits, as lists of 64-bit *limbs*, lowest first. The bits above a
//! value's width mean nothing until it is extended.

use super::float::LDEXP;
use super::values::{Lanes, check_lanes};
use super::{Inst, Lowerer, Pair, Words, narrow};
use crate::Result;
use crate::scalar::{End, Kind, Value};
use crate::types::Type;
use smallvec::SmallVec;
use texelc_ir::BinaryOp::{self, *};
use texelc_ir::IntPredicate::{self, *};
use texelc_ir::{self as ir, CastOp, FloatPredicate, Intrinsic};
use texelc_isa::Opcode::*;

type Limbs = SmallVec<[Pair; 4]>;

const ZERO: Pair = [Value::ZERO; 2];

fn is_multiword(ty: Type) -> bool {
    ty.element_bits() > 64 && ty.address_space().is_none()
}

fn limbs_of(words: &[Value]) -> Limbs {
    words.chunks(2).map(|limb| [limb[0], limb.get(1).copied().unwrap_or(Value::ZERO)]).collect()
}

fn one_word(word: Value) -> Limbs {
    Limbs::from_elem([word, Value::ZERO], 1)
}

fn zeros(count: usize) -> Limbs {
    Limbs::from_elem(ZERO, count)
}

impl Lowerer<'_> {
    /// Lowers an instruction that computes with such integers. False if it is another.
    #[cold]
    pub(super) fn multiword(&mut self, inst: &Inst, op: ir::Op) -> Result<bool> {
        use ir::Op as I;
        let first = inst.operands.first().filter(|_| !matches!(op, I::Phi(_)));
        let Some(from) = first.map(|&operand| self.ty(operand)) else { return Ok(false) };
        if !is_multiword(from) && !is_multiword(inst.ty) {
            return Ok(false);
        }
        match op {
            I::Binary(And | Or | Xor) | I::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => {
                return Ok(false);
            }
            I::Cast(CastOp::PtrToInt | CastOp::IntToPtr) => return Ok(false),
            I::Select if !from.is_vector() => return Ok(false),
            I::Binary(_) | I::ICmp(_) | I::Cast(_) | I::Select => {}
            I::Call(intrinsic) if computes(intrinsic) => {}
            I::ExtractElement | I::InsertElement | I::Shuffle(_) => {
                return self.move_elements(inst, op).map(|()| true);
            }
            _ => return Ok(false),
        }
        let operands = inst.operands.iter().map(|&operand| self.limb_lanes(operand));
        let operands = operands.collect::<Result<Vec<_>>>()?;
        let (mut results, mut flags) = (Vec::new(), Words::new());
        for lane in 0..inst.ty.lanes() as usize {
            let args: Vec<&[Pair]> =
                operands.iter().map(|lanes| &lanes[lane % lanes.len()][..]).collect();
            let (result, flag) =
                self.one_lane(op, from.element_bits(), inst.ty.element_bits(), &args);
            results.push(result);
            flags.extend(flag.filter(|_| self.second_type(inst).is_some()));
        }
        let mut words = self.join_limb_lanes(inst.ty, &results)?;
        words.extend(flags);
        self.define(inst, &words);
        Ok(true)
    }

    fn limb_lanes(&mut self, value: ir::Value) -> Result<Vec<Limbs>> {
        let ty = self.ty(value);
        if !is_multiword(ty) || ty.is_vector() && !ty.element().is_whole_words() {
            return Ok(self
                .lanes(value)?
                .into_iter()
                .map(|lane| Limbs::from_elem(lane, 1))
                .collect());
        }
        Ok(self.words(value).chunks(ty.element().words()).map(limbs_of).collect())
    }

    fn join_limb_lanes(&mut self, ty: Type, lanes: &[Limbs]) -> Result<Words> {
        if !is_multiword(ty) || ty.is_vector() && !ty.element().is_whole_words() {
            check_lanes(ty)?;
            return Ok(self.join_lanes(ty, &lanes.iter().map(|lane| lane[0]).collect::<Lanes>()));
        }
        let words = |lane: &Limbs| {
            let all = lane.as_flattened().iter().copied().chain(std::iter::repeat(Value::ZERO));
            all.take(ty.element().words()).collect::<Words>()
        };
        Ok(lanes.iter().flat_map(words).collect())
    }

    fn move_elements(&mut self, inst: &Inst, op: ir::Op) -> Result<()> {
        let mut lanes = self.limb_lanes(inst.operands[0])?;
        let index = inst.operands[inst.operands.len() - 1];
        match op {
            ir::Op::ExtractElement => {
                for (number, lane) in lanes.split_off(1).iter().enumerate() {
                    let is_chosen = self.is_index(index, number + 1)?;
                    lanes[0] = self.choose_limbs(is_chosen, lane, &lanes[0]);
                }
            }
            ir::Op::InsertElement => {
                let element = self.limb_lanes(inst.operands[1])?.remove(0);
                for (number, lane) in lanes.iter_mut().enumerate() {
                    let is_chosen = self.is_index(index, number)?;
                    *lane = self.choose_limbs(is_chosen, &element, lane);
                }
            }
            _ => {
                lanes.extend(self.limb_lanes(inst.operands[1])?);
                let mask = self.function.shuffle_mask(inst.id).iter();
                lanes = mask
                    .map(|&index| lanes.get(index as usize).unwrap_or(&lanes[0]).clone())
                    .collect();
            }
        }
        let words = self.join_limb_lanes(inst.ty, &lanes)?;
        self.define(inst, &words);
        Ok(())
    }

    /// The result and, where the operation tells, whether it overflows. `bits` are the first operand's.
    fn one_lane(
        &mut self,
        op: ir::Op,
        bits: u32,
        to: u32,
        args: &[&[Pair]],
    ) -> (Limbs, Option<Value>) {
        use Intrinsic::*;
        let (a, b) = (args[0], args[1 % args.len()]);
        let result = match op {
            ir::Op::Binary(op) => self.limb_arithmetic(op, bits, a, b),
            ir::Op::ICmp(predicate) => one_word(self.compare_limbs(predicate, bits, a, b)),
            ir::Op::Select => self.choose_limbs(a[0][0], b, args[2]),
            ir::Op::Cast(CastOp::Trunc) if to == 1 => one_word(self.as_bool(a[0][0])),
            ir::Op::Cast(CastOp::Trunc) => a.into(),
            ir::Op::Cast(cast @ (CastOp::UiToFp | CastOp::SiToFp)) => {
                Limbs::from_elem(self.limbs_to_float(a, bits, to, cast == CastOp::SiToFp), 1)
            }
            ir::Op::Cast(CastOp::FpToUi | CastOp::FpToSi) => self.float_to_limbs(a[0], bits, to),
            ir::Op::Call(intrinsic @ (FpToUiSat | FpToSiSat)) => {
                self.float_to_limbs_saturating(a[0], bits, to, intrinsic == FpToSiSat)
            }
            ir::Op::Call(intrinsic) => return self.limb_intrinsic(intrinsic, bits, args),
            _ => self.extend_limbs(
                a,
                bits,
                op == ir::Op::Cast(CastOp::SExt),
                to.div_ceil(64) as usize,
            ),
        };
        (result, None)
    }

    fn limb_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        bits: u32,
        args: &[&[Pair]],
    ) -> (Limbs, Option<Value>) {
        use Intrinsic::*;
        let (a, b, count) = (args[0], args[1 % args.len()], args[0].len());
        let bound = |this: &mut Self, keeps_first| {
            let condition = this.compare_limbs(keeps_first, bits, a, b);
            this.choose_limbs(condition, a, b)
        };
        let result = match intrinsic {
            SMin => bound(self, Slt),
            SMax => bound(self, Sgt),
            UMin => bound(self, Ult),
            UMax => bound(self, Ugt),
            Abs => self.magnitude_of_limbs(a, bits, true).0,
            Ctpop => {
                let words = self.extend_limbs(a, bits, false, count);
                let words = words.as_flattened().iter();
                one_word(
                    words.fold(Value::ZERO, |sum, &word| self.b.alu(v_bcnt_u32_b32, &[word, sum])),
                )
            }
            Ctlz | Cttz => one_word(self.count_limb_zeros(a, bits, intrinsic == Ctlz)),
            BitReverse | Bswap => {
                let reversed: Limbs = a
                    .iter()
                    .rev()
                    .map(|&limb| self.reverse(limb, 64, intrinsic == Bswap))
                    .collect();
                let excess = self.b.word(64 * count as u32 - bits);
                self.shift_limbs(LShr, &reversed, excess)
            }
            Fshl | Fshr => self.funnel_shift_limbs(intrinsic == Fshl, bits, args),
            UAddOverflow | SAddOverflow | USubOverflow | SSubOverflow | UMulOverflow
            | SMulOverflow | UAddSat | SAddSat | USubSat | SSubSat => {
                return self.checked_limbs(intrinsic, bits, a, b);
            }
            _ => {
                let [less, greater] = if intrinsic == SCmp { [Slt, Sgt] } else { [Ult, Ugt] };
                let [less, greater] =
                    [less, greater].map(|predicate| self.compare_limbs(predicate, bits, a, b));
                let order = self.order_of(less, greater);
                self.extend_limbs(&[order], 64, true, 4)
            }
        };
        (result, None)
    }

    /// Computes at twice the width, where nothing overflows.
    fn checked_limbs(
        &mut self,
        intrinsic: Intrinsic,
        bits: u32,
        a: &[Pair],
        b: &[Pair],
    ) -> (Limbs, Option<Value>) {
        use Intrinsic::*;
        let is_signed =
            matches!(intrinsic, SAddOverflow | SSubOverflow | SMulOverflow | SAddSat | SSubSat);
        let (op, count) = match intrinsic {
            UMulOverflow | SMulOverflow => (Mul, 2 * a.len()),
            UAddOverflow | SAddOverflow | UAddSat | SAddSat => (Add, a.len() + 1),
            _ => (Sub, a.len() + 1),
        };
        let whole = 64 * count as u32;
        let [a, b] = [a, b].map(|x| self.extend_limbs(x, bits, is_signed, count));
        let exact = self.limb_arithmetic(op, whole, &a, &b);
        let mut result = self.extend_limbs(&exact, bits, is_signed, count);
        let overflows = self.compare_limbs(Ne, whole, &exact, &result);
        if matches!(intrinsic, UAddSat | SAddSat | USubSat | SSubSat) {
            let is_negative = self.compare_limbs(Slt, whole, &exact, &zeros(count));
            let [least, largest] = self.limb_limits(bits, is_signed);
            let limit = self.choose_limbs(is_negative, &least, &largest);
            result = self.choose_limbs(overflows, &limit, &result);
        }
        (result, Some(overflows))
    }

    fn limb_limits(&mut self, bits: u32, is_signed: bool) -> [Limbs; 2] {
        let value_bits = bits - u32::from(is_signed);
        let largest =
            |limb: u32| u64::MAX.unbounded_shr(64 - value_bits.saturating_sub(64 * limb).min(64));
        let limbs = 0..bits.div_ceil(64);
        let least = limbs
            .clone()
            .map(|limb| self.constant(if is_signed { !largest(limb) } else { 0 }))
            .collect();
        [least, limbs.map(|limb| self.constant(largest(limb))).collect()]
    }

    fn choose_limbs(&mut self, condition: Value, a: &[Pair], b: &[Pair]) -> Limbs {
        a.iter().zip(b).map(|(&a, &b)| self.choose(condition, a, b)).collect()
    }

    /// Extends the low `bits` to `count` limbs.
    fn extend_limbs(&mut self, x: &[Pair], bits: u32, is_signed: bool, count: usize) -> Limbs {
        let top = (bits as usize - 1) / 64;
        let mut limbs = Limbs::from_slice(&x[..=top]);
        limbs[top] = self.extend64(x[top], bits - 64 * top as u32, is_signed);
        let fill = if is_signed { self.sign_of(limbs[top][1]) } else { Value::ZERO };
        limbs.resize(count, [fill; 2]);
        limbs
    }

    fn limb_arithmetic(&mut self, op: BinaryOp, bits: u32, a: &[Pair], b: &[Pair]) -> Limbs {
        match op {
            Add | Sub => self.sum_limbs(op, a, b),
            Mul => self.multiply_limbs(a, b),
            Shl => self.shift_limbs(op, a, b[0][0]),
            LShr | AShr => {
                let a = self.extend_limbs(a, bits, op == AShr, a.len());
                self.shift_limbs(op, &a, b[0][0])
            }
            _ => {
                let [(a, a_sign), (b, b_sign)] =
                    [a, b].map(|x| self.magnitude_of_limbs(x, bits, matches!(op, SDiv | SRem)));
                let (quotient, remainder) = self.divide_limbs(&a, &b);
                if matches!(op, URem | SRem) {
                    return self.negate_limbs_if(a_sign, &remainder);
                }
                let signs_differ = self.b.xor(a_sign, b_sign);
                self.negate_limbs_if(signs_differ, &quotient)
            }
        }
    }

    /// `op` is an addition or a subtraction.
    fn sum_limbs(&mut self, op: BinaryOp, a: &[Pair], b: &[Pair]) -> Limbs {
        let step = |this: &mut Self, a: Pair, b: Pair| {
            if b == ZERO {
                return (a, Value::FALSE);
            }
            let result = if op == Add { this.add64(a, b) } else { this.sub64(a, b) };
            (result, this.compare_integers(if op == Add { Ult } else { Ugt }, 64, result, a))
        };
        let mut carry = Value::FALSE;
        let limb = |(&a, &b): (&Pair, &Pair)| {
            let (partial, first) = step(self, a, b);
            let carried = [self.as_word(carry), Value::ZERO];
            let (result, second) = step(self, partial, carried);
            carry = self.b.or(first, second);
            result
        };
        a.iter().zip(b).map(limb).collect()
    }

    fn multiply_limbs(&mut self, a: &[Pair], b: &[Pair]) -> Limbs {
        let mut sum = zeros(a.len());
        for (i, &a) in a.iter().enumerate().filter(|(_, limb)| **limb != ZERO) {
            for (j, &b) in b[..sum.len() - i].iter().enumerate().filter(|(_, limb)| **limb != ZERO)
            {
                let mut product = zeros(i + j);
                product.extend([self.mul64(a, b), self.mul64_high(a, b)]);
                product.resize(sum.len(), ZERO);
                sum = self.sum_limbs(Add, &product, &sum);
            }
        }
        sum
    }

    fn negate_limbs_if(&mut self, condition: Value, x: &[Pair]) -> Limbs {
        let negated = self.sum_limbs(Sub, &zeros(x.len()), x);
        self.choose_limbs(condition, &negated, x)
    }

    /// The extended magnitude, and whether the value is negative.
    fn magnitude_of_limbs(&mut self, x: &[Pair], bits: u32, is_signed: bool) -> (Limbs, Value) {
        let x = self.extend_limbs(x, bits, is_signed, x.len());
        let is_negative = if is_signed {
            self.b.alu(v_cmp_lt_i32, &[x[x.len() - 1][1], Value::ZERO])
        } else {
            Value::FALSE
        };
        (self.negate_limbs_if(is_negative, &x), is_negative)
    }

    /// Shifts all limbs: by whole words, one bit of the amount at a time, and then by the rest.
    fn shift_limbs(&mut self, op: BinaryOp, x: &[Pair], amount: Value) -> Limbs {
        let mut words = Words::from_slice(x.as_flattened());
        let fill = if op == AShr { self.sign_of(words[words.len() - 1]) } else { Value::ZERO };
        // In this order every word takes from those after it.
        let turn = |words: &mut Words| {
            if op == Shl {
                words.reverse()
            }
        };
        turn(&mut words);
        let after = |words: &Words, index: usize| words.get(index).copied().unwrap_or(fill);
        for step in (0..words.len().next_power_of_two().ilog2()).map(|log2| 1 << log2) {
            let bit = self.b.alu_imm(v_and_b32, amount, 32 * step as u32);
            let moves = self.b.alu(v_cmp_ne_u32, &[bit, Value::ZERO]);
            words = (0..words.len())
                .map(|at| self.b.select(moves, after(&words, at + step), words[at]))
                .collect();
        }
        let rest = self.b.zero_extend(amount, 5);
        let shifted = |at: usize| match op {
            Shl => self.shift64(Shl, [after(&words, at + 1), words[at]], rest)[1],
            _ => self.shift64(LShr, [words[at], after(&words, at + 1)], rest)[0],
        };
        let mut words: Words = (0..words.len()).map(shifted).collect();
        turn(&mut words);
        limbs_of(&words)
    }

    fn funnel_shift_limbs(&mut self, left: bool, bits: u32, args: &[&[Pair]]) -> Limbs {
        let (high, count) = (args[0], args[0].len());
        let low = self.extend_limbs(args[1], bits, false, count);
        let (one, width) = (self.b.word(1), self.b.word(bits));
        let amount = if bits.is_power_of_two() {
            self.b.alu_imm(v_and_b32, args[2][0][0], bits - 1)
        } else {
            let width = self.extend_limbs(&one_word(width), 64, false, count);
            self.limb_arithmetic(URem, bits, args[2], &width)[0][0]
        };
        // The other operand moves by the rest of the width, in two steps so that none is too long.
        let most = self.b.word(bits - 1);
        let rest = self.b.alu(v_sub_nc_u32, &[most, amount]);
        let (near, near_op, far, far_op) =
            if left { (high, Shl, &low[..], LShr) } else { (&low[..], LShr, high, Shl) };
        let (near, far) =
            (self.shift_limbs(near_op, near, amount), self.shift_limbs(far_op, far, one));
        let far = self.shift_limbs(far_op, &far, rest);
        near.into_iter().zip(far).map(|(near, far)| self.each_half(v_or_b32, near, far)).collect()
    }

    fn compare_limbs(
        &mut self,
        predicate: IntPredicate,
        bits: u32,
        a: &[Pair],
        b: &[Pair],
    ) -> Value {
        let count = bits.div_ceil(64) as usize;
        let [a, b] = [a, b].map(|x| self.extend_limbs(x, bits, predicate >= Sgt, count));
        let unsigned = match predicate {
            Sgt => Ugt,
            Sge => Uge,
            Slt => Ult,
            Sle => Ule,
            other => other,
        };
        // The highest limbs that differ decide.
        let mut holds = self.compare_integers(unsigned, 64, a[0], b[0]);
        for at in 1..count {
            let own = self.compare_integers(
                if at + 1 == count { predicate } else { unsigned },
                64,
                a[at],
                b[at],
            );
            let are_equal = self.compare_integers(Eq, 64, a[at], b[at]);
            holds = match predicate {
                Eq => self.b.and(own, holds),
                Ne => self.b.or(own, holds),
                _ => self.b.select(are_equal, holds, own),
            };
        }
        holds
    }

    /// It gives `bits` for 0.
    fn count_limb_zeros(&mut self, x: &[Pair], bits: u32, leading: bool) -> Value {
        let mut limbs = self.extend_limbs(x, bits, false, x.len());
        let (mut count, excess) =
            (self.b.word(bits), if leading { 64 * x.len() as u32 - bits } else { 0 });
        if leading {
            limbs.reverse();
        }
        for (passed, &limb) in limbs.iter().enumerate().rev() {
            let own = self.count_zeros(limb, 64, leading, false);
            let own = self.b.alu_imm(v_add_nc_u32, own, (64 * passed as u32).wrapping_sub(excess));
            let is_zero = self.compare_integers(Eq, 64, limb, ZERO);
            count = self.b.select(is_zero, count, own);
        }
        count
    }

    /// Long division without signs: a loop that finds one bit of the quotient in each round. The
    /// dividend's bits move up into the remainder, and the quotient's follow them.
    fn divide_limbs(&mut self, a: &[Pair], b: &[Pair]) -> (Limbs, Limbs) {
        let (count, one) = (a.len(), self.b.word(1));
        let (bits, mut start) = (64 * count as u32, Words::from_slice(a.as_flattened()));
        start.resize(4 * count, Value::ZERO);
        start.push(self.b.word(bits));
        let (body, after) = (self.add_continuation(), self.add_continuation());
        self.end_block(End::Jump(body));
        let phis: Words =
            start.iter().map(|_| self.b.graph.add_phi(body, Kind::Word, &[])).collect();
        self.b.start_block(body);

        // The remainder is never more than the bits that it has taken, so none falls off its top.
        let mut both = self.shift_limbs(Shl, &limbs_of(&phis[..4 * count]), one);
        let fits = self.compare_limbs(Uge, bits, &both[count..], b);
        let less = self.sum_limbs(Sub, &both[count..], b);
        let (remainder, bit) = (self.choose_limbs(fits, &less, &both[count..]), self.as_word(fits));
        both[count..].copy_from_slice(&remainder);
        both[0][0] = self.b.alu(v_or_b32, &[both[0][0], bit]);

        let rounds = self.b.alu(v_sub_nc_u32, &[phis[4 * count], one]);
        let condition = self.b.alu(v_cmp_ne_u32, &[rounds, Value::ZERO]);
        self.end_block(End::Branch { condition, targets: [body, after] });
        for ((phi, first), &next) in
            phis.into_iter().zip(start).zip(both.as_flattened().iter().chain([&rounds]))
        {
            self.b.graph.set_args(phi, &[first, next]);
        }
        self.b.start_block(after);
        (both[..count].into(), remainder)
    }

    /// Converts the leading 64 bits, with the lowest set if any bit below them is.
    fn limbs_to_float(&mut self, x: &[Pair], bits: u32, to: u32, is_signed: bool) -> Pair {
        let ((size, is_negative), width) =
            (self.magnitude_of_limbs(x, bits, is_signed), to.max(32));
        let whole = 64 * size.len() as u32;
        let zeros = self.count_limb_zeros(&size, whole, true);
        let mut rest = self.shift_limbs(Shl, &size, zeros);
        let mut leading = rest.remove(rest.len() - 1);
        let any = rest
            .as_flattened()
            .iter()
            .fold(Value::ZERO, |any, &word| self.b.alu(v_or_b32, &[any, word]));
        let sticky = self.b.alu_imm(v_min_u32, any, 1);
        leading[0] = self.b.alu(v_or_b32, &[leading[0], sticky]);
        let (float, below) =
            (self.integer_to_float(leading, 64, width, false), self.b.word(whole - 64));
        let exponent = narrow(self.b.alu(v_sub_nc_u32, &[below, zeros]));
        let float = self.float(LDEXP, width, &[float, exponent]);
        let negated = self.negate(width, float);
        let float = self.choose(is_negative, negated, float);
        self.narrow_float(float, width, to)
    }

    /// Shifts a double's significand to its place, with a limb below for the fraction.
    fn float_to_limbs(&mut self, x: Pair, from: u32, to: u32) -> Limbs {
        const BIAS: u32 = 1023;
        let ([low, high], count) = (self.widen_float(x, from, 64), to.div_ceil(64) as usize);
        let biased = self.b.shift(v_lshrrev_b32, high, 20);
        let (biased, fraction) = (self.b.zero_extend(biased, 11), self.b.zero_extend(high, 20));
        let mut significand = zeros(count + 1);
        significand[0] = [low, self.b.alu_imm(v_or_b32, fraction, 1 << 20)];
        let amount = self.b.alu_imm(v_sub_nc_u32, biased, BIAS + 52 - 64);
        let (size, is_small) = (
            self.shift_limbs(Shl, &significand, amount),
            self.b.alu_imm(v_cmp_lt_u32, biased, BIAS),
        );
        let size = self.choose_limbs(is_small, &zeros(count), &size[1..]);
        let is_negative = self.b.alu(v_cmp_lt_i32, &[high, Value::ZERO]);
        self.negate_limbs_if(is_negative, &size)
    }

    fn float_to_limbs_saturating(&mut self, x: Pair, from: u32, to: u32, is_signed: bool) -> Limbs {
        let (x, end) = (self.widen_float(x, from, 64), 2f64.powi(to as i32 - i32::from(is_signed)));
        let (mut integer, [least, largest]) =
            (self.float_to_limbs(x, 64, to), self.limb_limits(to, is_signed));
        for (predicate, limit, result) in [
            (FloatPredicate::Oge, end, largest),
            (FloatPredicate::Ole, if is_signed { -end } else { 0.0 }, least),
            (FloatPredicate::Uno, 0.0, zeros(integer.len())),
        ] {
            let limit = self.float_constant(64, limit);
            let is_beyond = self.compare_floats(predicate, 64, x, limit);
            integer = self.choose_limbs(is_beyond, &result, &integer);
        }
        integer
    }
}

#[rustfmt::skip]
fn computes(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(
        intrinsic,
        Abs | SMin | SMax | UMin | UMax | Ctpop | Ctlz | Cttz | BitReverse | Bswap | Fshl | Fshr
            | UAddSat | USubSat | SAddSat | SSubSat | UAddOverflow | USubOverflow | UMulOverflow
            | SAddOverflow | SSubOverflow | SMulOverflow | FpToSiSat | FpToUiSat | SCmp | UCmp
    )
}
