//! Atomics that have no instruction: a loop around compare-and-swap on the words that hold the value.

use super::float::{ADD, MAX, MIN};
use super::memory::Place;
use super::{Inst, Lowerer, Pair, Words};
use crate::Result;
use crate::scalar::{AccessFlags, End, Kind, Op, Space, Value, low_bits};
use crate::types::Type;
use texelc_ir::{AtomicOp, BinaryOp, CallConv, IntPredicate};
use texelc_isa::Opcode::*;

impl Lowerer<'_> {
    /// Gives the old value, which starts `byte` bytes into `place`. `op` is `None` for `cmpxchg`.
    pub(super) fn atomic_by_loop(
        &mut self,
        inst: &Inst,
        op: Option<AtomicOp>,
        place: &Place,
        byte: Value,
    ) -> Result<Words> {
        let whole = Type::scalar(inst.ty.bits().max(32));
        let shift = self.b.shift(v_lshlrev_b32, byte, 3);
        let mut plain = *place;
        plain.access.flags = AccessFlags::empty();
        let mut old = self.read(&plain, whole.bits() / 8);
        if place.access.space == Space::Scratch {
            // No other lane can see it.
            let new = self.updated_words(inst, op, &old, shift)?;
            self.write(&plain, &new, whole.bits() / 8);
        } else {
            let (body, after) = (self.add_continuation(), self.add_continuation());
            self.end_block(End::Jump(body));
            let guess: Words =
                old.iter().map(|_| self.b.graph.add_phi(body, Kind::Word, &[])).collect();
            self.b.start_block(body);
            let mut data = self.updated_words(inst, op, &guess, shift)?;
            data.extend_from_slice(&guess);
            let found = self
                .atomic_instruction(place, None, whole, data, inst)
                .ok_or_else(|| self.lacks("compare-and-swap"))?;
            let [expected, actual] =
                [&guess, &found].map(|words| [words[0], words[words.len() - 1]]);
            let missed = self.compare_integers(IntPredicate::Ne, whole.bits(), expected, actual);
            // A helper lane takes no part, and would never succeed.
            let is_live = match self.abi.info.call_conv {
                CallConv::Ps => self.b.unique(Op::IsLive, Kind::Bool, &[]),
                _ => Value::TRUE,
            };
            let condition = self.b.and(missed, is_live);
            self.end_block(End::Branch { condition, targets: [body, after] });
            for (index, &phi) in guess.iter().enumerate() {
                self.b.graph.set_args(phi, &[old[index], found[index]]);
            }
            self.b.start_block(after);
            old = found;
        }
        old[0] = self.b.alu(v_lshrrev_b32, &[shift, old[0]]);
        Ok(old)
    }

    /// What memory holds after the operation, if it held `words`.
    fn updated_words(
        &mut self,
        inst: &Inst,
        op: Option<AtomicOp>,
        words: &[Value],
        shift: Value,
    ) -> Result<Words> {
        let (operands, ty) = (inst.operands, inst.ty);
        let mut value = Words::from_slice(words);
        value[0] = self.b.alu(v_lshrrev_b32, &[shift, value[0]]);
        let (mut lanes, first) = (self.split_lanes(ty, &value)?, self.lanes(operands[1])?);
        let last = self.lanes(operands[operands.len() - 1])?;
        for ((lane, first), last) in lanes.iter_mut().zip(first).zip(last) {
            *lane = match op {
                Some(op) => self.apply(op, ty.element_bits(), *lane, first),
                None => {
                    let is_expected =
                        self.compare_integers(IntPredicate::Eq, ty.bits(), *lane, first);
                    self.choose(is_expected, last, *lane)
                }
            };
        }
        let mut new = self.join_lanes(ty, &lanes);
        if ty.bits() < 32 {
            let field = self.b.word(low_bits(ty.bits()));
            let [field, moved] =
                [field, new[0]].map(|word| self.b.alu(v_lshlrev_b32, &[shift, word]));
            new[0] = self.b.alu(v_bfi_b32, &[field, moved, words[0]]);
        }
        Ok(new)
    }

    fn apply(&mut self, op: AtomicOp, bits: u32, old: Pair, data: Pair) -> Pair {
        use IntPredicate::*;
        let (zero, one) = ([Value::ZERO; 2], self.constant(1));
        match op {
            AtomicOp::Xchg => data,
            AtomicOp::Add => self.arithmetic(BinaryOp::Add, bits, old, data),
            AtomicOp::Sub => self.arithmetic(BinaryOp::Sub, bits, old, data),
            AtomicOp::And => self.each_half(v_and_b32, old, data),
            AtomicOp::Or => self.each_half(v_or_b32, old, data),
            AtomicOp::Xor => self.each_half(v_xor_b32, old, data),
            AtomicOp::Nand => {
                self.each_half(v_and_b32, old, data).map(|word| self.b.alu(v_not_b32, &[word]))
            }
            AtomicOp::SMax => self.bound(v_max_i32, Sgt, bits, old, data),
            AtomicOp::SMin => self.bound(v_min_i32, Slt, bits, old, data),
            AtomicOp::UMax => self.bound(v_max_u32, Ugt, bits, old, data),
            AtomicOp::UMin => self.bound(v_min_u32, Ult, bits, old, data),
            AtomicOp::SubSat => self.saturating(BinaryOp::Sub, false, bits, old, data),
            AtomicOp::FAdd => self.float(ADD, bits, &[old, data]),
            AtomicOp::FSub => self.subtract(bits, old, data),
            AtomicOp::FMax => self.bound_of_numbers(MAX, bits, old, data),
            AtomicOp::FMin => self.bound_of_numbers(MIN, bits, old, data),
            AtomicOp::FMaximum => self.bound_or_nan(MAX, bits, old, data),
            AtomicOp::FMinimum => self.bound_or_nan(MIN, bits, old, data),
            AtomicOp::IncWrap => {
                let (wraps, next) = (
                    self.compare_integers(Uge, bits, old, data),
                    self.arithmetic(BinaryOp::Add, bits, old, one),
                );
                self.choose(wraps, zero, next)
            }
            AtomicOp::DecWrap => {
                let previous = self.arithmetic(BinaryOp::Sub, bits, old, one);
                let wraps = self.compare_integers(Uge, bits, previous, data);
                self.choose(wraps, data, previous)
            }
            AtomicOp::SubCond => {
                let (fits, less) = (
                    self.compare_integers(Uge, bits, old, data),
                    self.arithmetic(BinaryOp::Sub, bits, old, data),
                );
                self.choose(fits, less, old)
            }
        }
    }
}
