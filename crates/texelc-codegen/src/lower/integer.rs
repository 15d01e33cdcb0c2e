//! Integer arithmetic of any width up to 64 bits, done in one word or two.

use super::{Inst, Lowerer, Pair, narrow};
use crate::scalar::compare::{Compared, EQUAL, GREATER, LESS, Outcomes};
use crate::scalar::{Mods, Value, low_bits};
use crate::{Error, Result};
use texelc_ir::{BinaryOp, Flags, IntPredicate};
use texelc_isa::Feature;
use texelc_isa::Opcode::{self, *};

fn outcomes_of(predicate: IntPredicate) -> Outcomes {
    use IntPredicate::*;
    match predicate {
        Eq => EQUAL,
        Ne => LESS | GREATER,
        Ugt | Sgt => GREATER,
        Uge | Sge => GREATER | EQUAL,
        Ult | Slt => LESS,
        Ule | Sle => LESS | EQUAL,
    }
}

impl Lowerer<'_> {
    /// Extends the low `bits` to the whole of one word or, from 33 bits on, of two.
    pub(super) fn extend(&mut self, [low, high]: Pair, bits: u32, is_signed: bool) -> Pair {
        let low = self.as_word(low);
        let mut extend = |word, bits| {
            if is_signed { self.b.sign_extend(word, bits) } else { self.b.zero_extend(word, bits) }
        };
        if bits <= 32 { narrow(extend(low, bits)) } else { [low, extend(high, bits - 32)] }
    }

    /// Extends the low `bits` to 64.
    pub(super) fn extend64(&mut self, x: Pair, bits: u32, is_signed: bool) -> Pair {
        match self.extend(x, bits, is_signed) {
            wide if bits > 32 => wide,
            [low, _] if is_signed => [low, self.sign_of(low)],
            [low, _] => [low, Value::ZERO],
        }
    }

    /// Does the operation on both halves of each word at once, if the target can.
    pub(super) fn packed<const N: usize>(&mut self, inst: &Inst, opcode: Opcode) -> bool {
        let ty = inst.ty;
        let packs =
            ty.is_vector() && ty.element_bits() == 16 && self.target.has(Feature::PackedMath);
        if packs {
            self.map_words(inst, |this, args: [Value; N]| this.b.alu(opcode, &args));
        }
        packs
    }

    pub(super) fn integer_binary(&mut self, inst: &Inst, op: BinaryOp) -> Result<()> {
        use BinaryOp::*;
        let is_boolean = inst.ty.element_bits() == 1;
        match op {
            And | Mul if is_boolean => self.map_words(inst, |this, [a, b]| this.b.and(a, b)),
            Or if is_boolean => self.map_words(inst, |this, [a, b]| this.b.or(a, b)),
            Xor | Add | Sub if is_boolean => self.map_words(inst, |this, [a, b]| this.b.xor(a, b)),
            And => self.map_words(inst, |this, args: [Value; 2]| this.b.alu(v_and_b32, &args)),
            Or => self.map_words(inst, |this, args: [Value; 2]| this.b.alu(v_or_b32, &args)),
            Xor => self.map_words(inst, |this, args: [Value; 2]| this.b.alu(v_xor_b32, &args)),
            Add if self.packed::<2>(inst, v_pk_add_u16) => {}
            Sub if self.packed::<2>(inst, v_pk_sub_u16) => {}
            Mul if self.packed::<2>(inst, v_pk_mul_lo_u16) => {}
            _ => {
                return self
                    .map_integers(inst, |this, bits, [a, b, _]| this.arithmetic(op, bits, a, b));
            }
        }
        Ok(())
    }

    /// [`Self::map_lanes`] for a result like the operands, with booleans as 1-bit numbers.
    pub(super) fn map_integers(
        &mut self,
        inst: &Inst,
        mut compute: impl FnMut(&mut Self, u32, [Pair; 3]) -> Pair,
    ) -> Result<()> {
        self.map_lanes(inst, |this, bits, args| {
            if bits > 1 {
                return Ok(compute(this, bits, args));
            }
            let args = args.map(|arg| narrow(this.as_word(arg[0])));
            let result = compute(this, bits, args)[0];
            Ok(narrow(this.as_bool(result)))
        })
    }

    pub(super) fn arithmetic(&mut self, op: BinaryOp, bits: u32, a: Pair, b: Pair) -> Pair {
        use BinaryOp::*;
        let is_wide = bits > 32;
        match op {
            Add if is_wide => self.add64(a, b),
            Sub if is_wide => self.sub64(a, b),
            Mul if is_wide => self.mul64(a, b),
            Add => narrow(self.b.add(a[0], b[0], bits == 32 && self.flags.contains(Flags::NUW))),
            Sub => narrow(self.b.alu(v_sub_nc_u32, &[a[0], b[0]])),
            Mul if bits <= 24 => narrow(self.b.alu(v_mul_u32_u24, &[a[0], b[0]])),
            Mul => narrow(self.b.alu(v_mul_lo_u32, &[a[0], b[0]])),
            Shl | LShr | AShr => {
                // An amount in range has five or six bits, and the hardware reads no more.
                let amount = if bits < 5 { self.b.zero_extend(b[0], bits) } else { b[0] };
                let x = if op == Shl { a } else { self.extend(a, bits, op == AShr) };
                let opcode = match op {
                    _ if is_wide => return self.shift64(op, x, amount),
                    Shl => v_lshlrev_b32,
                    LShr => v_lshrrev_b32,
                    _ => v_ashrrev_i32,
                };
                narrow(self.b.alu(opcode, &[amount, x[0]]))
            }
            _ => self.divide_integers(op, bits, a, b),
        }
    }

    pub(super) fn compare_integers(
        &mut self,
        predicate: IntPredicate,
        bits: u32,
        a: Pair,
        b: Pair,
    ) -> Value {
        use IntPredicate::*;
        if matches!(predicate, Ult | Uge)
            && b[..bits.div_ceil(32) as usize].iter().all(|&word| word == Value::ZERO)
        {
            return if predicate == Uge { Value::TRUE } else { Value::FALSE };
        }
        let is_signed = predicate >= Sgt;
        let (a, b) = (self.extend(a, bits, is_signed), self.extend(b, bits, is_signed));
        if bits <= 32 || !is_signed && a[1] == b[1] {
            return self.compare_as_words(predicate, a[0], b[0]);
        }
        let compared = if is_signed { Compared::I64 } else { Compared::U64 };
        let opcode = compared.opcode(outcomes_of(predicate));
        opcode.map_or(Value::FALSE, |opcode| self.b.alu(opcode, [a, b].as_flattened()))
    }

    /// [`Self::compare_integers`] for 32 bits.
    pub(super) fn compare_words(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        match (predicate, b) {
            (IntPredicate::Ult, Value::ZERO) => Value::FALSE,
            (IntPredicate::Uge, Value::ZERO) => Value::TRUE,
            _ => self.compare_as_words(predicate, a, b),
        }
    }

    #[inline(always)]
    fn compare_as_words(&mut self, predicate: IntPredicate, a: Value, b: Value) -> Value {
        let compared = if predicate >= IntPredicate::Sgt { Compared::I32 } else { Compared::U32 };
        let opcode = compared.opcode(outcomes_of(predicate));
        opcode.map_or(Value::FALSE, |opcode| self.b.alu(opcode, &[a, b]))
    }

    pub(super) fn integer_bound(
        &mut self,
        inst: &Inst,
        packed: Opcode,
        opcode: Opcode,
        keeps_first: IntPredicate,
    ) -> Result<()> {
        if self.packed::<2>(inst, packed) {
            return Ok(());
        }
        self.map_integers(inst, |this, bits, [a, b, _]| this.bound(opcode, keeps_first, bits, a, b))
    }

    pub(super) fn magnitude(&mut self, bits: u32, x: Pair) -> Pair {
        let x = self.extend(x, bits, true);
        let negated = self.arithmetic(BinaryOp::Sub, bits, [Value::ZERO; 2], x);
        self.bound(v_max_i32, IntPredicate::Sgt, bits.next_multiple_of(32), x, negated)
    }

    pub(super) fn count_ones(&mut self, bits: u32, x: Pair) -> Pair {
        let words = self.extend(x, bits, false);
        let words = words[..bits.div_ceil(32) as usize].iter();
        [
            words.fold(Value::ZERO, |sum, &word| self.b.alu(v_bcnt_u32_b32, &[word, sum])),
            Value::ZERO,
        ]
    }

    pub(super) fn zeros_at_end(&mut self, inst: &Inst, leading: bool) -> Result<()> {
        let may_be_zero = self.immediate(inst, 1) == 0;
        self.map_integers(inst, |this, bits, [x, ..]| {
            [this.count_zeros(x, bits, leading, may_be_zero), Value::ZERO]
        })
    }

    pub(super) fn reversal(&mut self, inst: &Inst, by_bytes: bool) -> Result<()> {
        if by_bytes && !inst.ty.element_bits().is_multiple_of(16) {
            return Err(Error::invalid("llvm.bswap needs an even number of bytes")
                .with_remedy("use i16, i32 or i64"));
        }
        self.map_integers(inst, |this, bits, [x, ..]| this.reverse(x, bits, by_bytes))
    }

    pub(super) fn overflowing(&mut self, inst: &Inst, op: BinaryOp, is_signed: bool) -> Result<()> {
        self.map_many_lanes(inst, &mut |this, bits, [a, b, _]| {
            let (result, overflows) = this.with_overflow(op, is_signed, bits, a, b);
            Ok([
                if bits == 1 { narrow(this.as_bool(result[0])) } else { result },
                narrow(overflows),
            ])
        })
    }

    pub(super) fn bound(
        &mut self,
        opcode: Opcode,
        keeps_first: IntPredicate,
        bits: u32,
        a: Pair,
        b: Pair,
    ) -> Pair {
        if bits > 32 {
            let condition = self.compare_integers(keeps_first, bits, a, b);
            return self.choose(condition, a, b);
        }
        let args = [a, b].map(|x| self.extend(x, bits, keeps_first >= IntPredicate::Sgt)[0]);
        narrow(self.b.alu(opcode, &args))
    }

    pub(super) fn count_zeros(
        &mut self,
        x: Pair,
        bits: u32,
        leading: bool,
        may_be_zero: bool,
    ) -> Value {
        let [low, high] = self.extend(x, bits, false);
        let (opcode, whole) =
            (if leading { v_ffbh_u32 } else { v_ffbl_b32 }, bits.next_multiple_of(32));
        // Both instructions give all ones for a zero word.
        let mut count = self.b.alu(opcode, &[if leading && bits > 32 { high } else { low }]);
        if bits > 32 {
            let further = self.b.alu(opcode, &[if leading { low } else { high }]);
            let further = self.b.alu_imm(v_or_b32, further, 32);
            count = self.b.alu(v_min_u32, &[count, further]);
        }
        if may_be_zero {
            count = self.b.alu_imm(v_min_u32, count, if leading { whole } else { bits });
        }
        if leading { self.b.alu_imm(v_sub_nc_u32, count, whole - bits) } else { count }
    }

    pub(super) fn reverse(&mut self, [low, high]: Pair, bits: u32, by_bytes: bool) -> Pair {
        let has_permute = by_bytes && v_perm_b32.is_available(self.target);
        let mut reverse = |word: Value| {
            if !by_bytes {
                return self.b.alu(v_bfrev_b32, &[word]);
            } else if has_permute {
                // A selector of 12 gives a zero byte.
                let selectors = self.b.word(if bits == 16 { 0x0c0c_0001 } else { 0x0001_0203 });
                return self.b.alu(v_perm_b32, &[Value::ZERO, word, selectors]);
            }
            let [eight, twenty_four, mask] = [8, 24, 0x00ff_00ff].map(|bits| self.b.word(bits));
            let [left, right] =
                [twenty_four, eight].map(|by| self.b.alu(v_alignbit_b32, &[word, word, by]));
            self.b.alu(v_bfi_b32, &[mask, left, right])
        };
        let reversed = if bits > 32 { [reverse(high), reverse(low)] } else { narrow(reverse(low)) };
        if has_permute && bits == 16 {
            return reversed;
        }
        let whole = bits.next_multiple_of(32);
        let excess = self.constant((whole - bits).into());
        self.arithmetic(BinaryOp::LShr, whole, reversed, excess)
    }

    pub(super) fn funnel_shift(
        &mut self,
        left: bool,
        bits: u32,
        [high, low, amount]: [Pair; 3],
    ) -> Pair {
        if bits == 32 && !left {
            return narrow(self.b.alu(v_alignbit_b32, &[high[0], low[0], amount[0]]));
        }
        let (whole, width) = (bits.next_multiple_of(32), self.constant(bits.into()));
        let (amount, low) = (self.extend(amount, bits, false), self.extend(low, bits, false));
        let amount = self.divide_integers(BinaryOp::URem, whole, amount, width);
        // The other word moves by the rest of the width, in two steps so that none is too long.
        let (one, most) = (self.constant(1), self.b.word(bits - 1));
        let rest = narrow(self.b.alu(v_sub_nc_u32, &[most, amount[0]]));
        let (near, near_op, far, far_op) = match left {
            true => (high, BinaryOp::Shl, low, BinaryOp::LShr),
            false => (low, BinaryOp::LShr, high, BinaryOp::Shl),
        };
        let near = self.arithmetic(near_op, whole, near, amount);
        let far = self.arithmetic(far_op, whole, far, one);
        let far = self.arithmetic(far_op, whole, far, rest);
        self.each_half(v_or_b32, near, far)
    }

    fn with_overflow(
        &mut self,
        op: BinaryOp,
        is_signed: bool,
        bits: u32,
        a: Pair,
        b: Pair,
    ) -> (Pair, Value) {
        use IntPredicate::*;
        let zero = [Value::ZERO; 2];
        if op == BinaryOp::Mul {
            let (a, b) = (self.extend64(a, bits, is_signed), self.extend64(b, bits, is_signed));
            let product = self.mul64(a, b);
            let kept = self.extend64(product, bits, is_signed);
            let mut overflows = self.compare_integers(Ne, 64, product, kept);
            if bits > 32 {
                let (mut high, mut expected) = (self.mul64_high(a, b), zero);
                for (x, other) in [(a, b), (b, a)].into_iter().filter(|_| is_signed) {
                    let sign = self.sign_of(x[1]);
                    let excess = self.each_half(v_and_b32, other, [sign; 2]);
                    high = self.sub64(high, excess);
                    expected = [self.sign_of(product[1]); 2];
                }
                let spills = self.compare_integers(Ne, 64, high, expected);
                overflows = self.b.or(overflows, spills);
            }
            return (product, overflows);
        }
        let (a, b) = (self.extend(a, bits, is_signed), self.extend(b, bits, is_signed));
        let result = self.arithmetic(op, bits, a, b);
        let overflows = match (op == BinaryOp::Add, is_signed) {
            (true, false) => self.compare_integers(Ult, bits, result, a),
            (false, false) => self.compare_integers(Ult, bits, a, b),
            (adds, true) => {
                let should_fall =
                    self.compare_integers(if adds { Slt } else { Sgt }, bits, b, zero);
                let falls = self.compare_integers(Slt, bits, result, a);
                self.b.xor(should_fall, falls)
            }
        };
        (result, overflows)
    }

    pub(super) fn saturating(
        &mut self,
        op: BinaryOp,
        is_signed: bool,
        bits: u32,
        a: Pair,
        b: Pair,
    ) -> Pair {
        let adds = op == BinaryOp::Add;
        if bits == 32 && !is_signed && self.target.has(Feature::IntClamp) {
            return narrow(self.b.alu_with(
                if adds { v_add_nc_u32 } else { v_sub_nc_u32 },
                &[a[0], b[0]],
                Mods::CLAMP,
            ));
        }
        let (result, overflows) = self.with_overflow(op, is_signed, bits, a, b);
        let limit = if is_signed {
            // A wrapped result has the wrong sign.
            let largest = [low_bits(bits - 1), low_bits((bits - 1).saturating_sub(32))];
            let [largest, least] =
                [largest, largest.map(|word| !word)].map(|pair| pair.map(|word| self.b.word(word)));
            let is_negative =
                self.compare_integers(IntPredicate::Slt, bits, result, [Value::ZERO; 2]);
            self.choose(is_negative, largest, least)
        } else {
            self.constant(if adds { !0 } else { 0 })
        };
        self.choose(overflows, limit, result)
    }
}
