//! 64-bit integer arithmetic on pairs of words.

use super::{Lowerer, Pair};
use crate::scalar::{Kind, Op, Value};
use texelc_ir::BinaryOp;
use texelc_isa::Opcode::{self, *};

impl Lowerer<'_> {
    pub(super) fn constant_of(&self, pair: Pair) -> Option<u64> {
        let graph = &*self.b.graph;
        Some(u64::from(graph.constant(pair[0])?) | u64::from(graph.constant(pair[1])?) << 32)
    }

    /// The operands of the 64-bit addition that gives `pair`.
    #[inline(always)]
    pub(super) fn addends(&self, [low, high]: Pair) -> Option<[Pair; 2]> {
        let graph = &*self.b.graph;
        let sum = |word: Value, part| match graph[word].op {
            Op::Part(own) if own == part => Some(graph[word].only_arg()),
            _ => None,
        };
        let sum = sum(low, 0)
            .filter(|&tuple| matches!(graph[tuple].op, Op::Add64) && Some(tuple) == sum(high, 1))?;
        let args = graph.args(sum);
        Some([[args[0], args[1]], [args[2], args[3]]])
    }

    pub(super) fn add64(&mut self, a: Pair, b: Pair) -> Pair {
        match (self.constant_of(a), self.constant_of(b)) {
            (Some(a), Some(b)) => return self.constant(a.wrapping_add(b)),
            (Some(_), None) => return self.add64(b, a),
            (None, Some(second)) => {
                if let Some([base, first]) = self.addends(a)
                    && let Some(first) = self.constant_of(first)
                {
                    let total = self.constant(first.wrapping_add(second));
                    return self.add64(base, total);
                }
            }
            (None, None) => {}
        }
        if b[0] == Value::ZERO || a[0] == Value::ZERO {
            return self.each_half(v_add_nc_u32, a, b);
        }
        let most = |word| self.b.graph.possible_bits(word);
        if [a[1], b[1]] == [Value::ZERO; 2] && most(a[0]).checked_add(most(b[0])).is_some() {
            return [self.b.add(a[0], b[0], true), Value::ZERO];
        }
        // One instruction adds the whole product of two words, so the rest of a longer one comes after.
        let (b, rest) = self.low_product(b).unwrap_or((b, Value::ZERO));
        let [low, high] = self.b.pure(Op::Add64, Kind::Tuple, [a, b].as_flattened()).pair();
        [low, if rest == Value::ZERO { high } else { self.b.add(high, rest, false) }]
    }

    /// Splits what [`Self::mul64`] has made into the product of the low words, and the rest of the high word.
    fn low_product(&self, [low, high]: Pair) -> Option<(Pair, Value)> {
        let graph = &*self.b.graph;
        let factors = graph.plain::<2>(low, v_mul_lo_u32)?;
        let [upper, rest] = graph.plain(high, v_add_nc_u32)?;
        (graph.plain(upper, v_mul_hi_u32)? == factors).then_some(([low, upper], rest))
    }

    pub(super) fn sub64(&mut self, a: Pair, b: Pair) -> Pair {
        if let Some(b) = self.constant_of(b) {
            let negated = self.constant(b.wrapping_neg());
            return self.add64(a, negated);
        }
        let difference = self.b.pure(Op::Sub64, Kind::Tuple, [a, b].as_flattened());
        difference.pair()
    }

    pub(super) fn each_half(&mut self, opcode: Opcode, a: Pair, b: Pair) -> Pair {
        [0, 1].map(|half| self.b.alu(opcode, &[a[half], b[half]]))
    }

    /// The whole product of two words.
    pub(super) fn product(&mut self, a: Value, b: Value) -> Pair {
        [v_mul_lo_u32, v_mul_hi_u32].map(|opcode| self.b.alu(opcode, &[a, b]))
    }

    /// Whether the high word only repeats the low word's sign.
    fn is_signed_word(&self, [low, high]: Pair) -> bool {
        let graph = &*self.b.graph;
        match (graph.constant(low), graph.plain(high, v_ashrrev_i32)) {
            (Some(low), _) => graph.constant(high) == Some((low as i32 >> 31) as u32),
            (_, Some([amount, word])) => word == low && graph.constant(amount) == Some(31),
            _ => false,
        }
    }

    pub(super) fn mul64(&mut self, a: Pair, b: Pair) -> Pair {
        if let Some(factor) = self.constant_of(b).filter(|factor| factor.is_power_of_two()) {
            let amount = self.b.word(factor.trailing_zeros());
            return self.shift64(BinaryOp::Shl, a, amount);
        }
        if self.is_signed_word(a) && self.is_signed_word(b) {
            return [v_mul_lo_u32, v_mul_hi_i32].map(|opcode| self.b.alu(opcode, &[a[0], b[0]]));
        }
        let [low, high] = self.product(a[0], b[0]);
        let crosses =
            [[a[0], b[1]], [a[1], b[0]]].map(|factors| self.b.alu(v_mul_lo_u32, &factors));
        let rest = self.b.alu(v_add_nc_u32, &crosses);
        [low, self.b.alu(v_add_nc_u32, &[high, rest])]
    }

    /// The upper half of the unsigned 128-bit product.
    pub(super) fn mul64_high(&mut self, a: Pair, b: Pair) -> Pair {
        let lowest = self.b.alu(v_mul_hi_u32, &[a[0], b[0]]);
        let (first, second, highest) =
            (self.product(a[1], b[0]), self.product(a[0], b[1]), self.product(a[1], b[1]));
        let first = self.add64(first, [lowest, Value::ZERO]);
        let second = self.add64(second, [first[0], Value::ZERO]);
        let highest = self.add64(highest, [first[1], Value::ZERO]);
        self.add64(highest, [second[1], Value::ZERO])
    }

    pub(super) fn sign_of(&mut self, word: Value) -> Value {
        self.b.shift(v_ashrrev_i32, word, 31)
    }

    /// `-x` where `sign` is all ones, and `x` where it is 0.
    pub(super) fn negate64_if(&mut self, x: Pair, sign: Value) -> Pair {
        let flipped = self.each_half(v_xor_b32, x, [sign; 2]);
        self.sub64(flipped, [sign; 2])
    }

    pub(super) fn shift64(&mut self, op: BinaryOp, [low, high]: Pair, amount: Value) -> Pair {
        let (narrow, reversed, plain) = match op {
            BinaryOp::Shl => (v_lshlrev_b32, v_lshlrev_b64, v_lshl_b64),
            BinaryOp::LShr => (v_lshrrev_b32, v_lshrrev_b64, v_lshr_b64),
            _ => (v_ashrrev_i32, v_ashrrev_i64, v_ashr_i64),
        };
        let shifted = match (op, self.b.graph.constant(amount).map(|amount| amount & 63)) {
            (_, Some(0)) => return [low, high],
            (BinaryOp::Shl, Some(by @ 32..)) => {
                return [Value::ZERO, self.b.shift(narrow, low, by - 32)];
            }
            (BinaryOp::Shl, Some(by))
                if high == Value::ZERO && self.b.graph.possible_bits(low).leading_zeros() >= by =>
            {
                return [self.b.shift(narrow, low, by), high];
            }
            (BinaryOp::LShr | BinaryOp::AShr, Some(by @ ..32)) if high == Value::ZERO => {
                return [self.b.shift(v_lshrrev_b32, low, by), high];
            }
            (BinaryOp::LShr, Some(by @ 32..)) => {
                return [self.b.shift(narrow, high, by - 32), Value::ZERO];
            }
            (BinaryOp::AShr, Some(by @ 32..)) => {
                return [self.b.shift(narrow, high, by - 32), self.sign_of(high)];
            }
            _ if reversed.is_available(self.target) => self.b.alu(reversed, &[amount, low, high]),
            _ => self.b.alu(plain, &[low, high, amount]),
        };
        shifted.pair()
    }
}
