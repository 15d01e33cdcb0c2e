//! A short cut for most instructions: the common operations on single words, which need no look at
//! lanes, widths or odd types.

use super::Lowerer;
use super::float::outcomes_of;
use super::homes::Home;
use crate::scalar::compare::Compared;
use crate::scalar::{Kind, Value};
use crate::types::Type;
use texelc_ir::{self as ir, BinaryOp, CastOp, Flags, Intrinsic, Op, TypeId};
use texelc_isa::Opcode::*;

const SIGN: u32 = 1 << 31;

impl Lowerer<'_> {
    /// Lowers the instruction if it is such a one, and returns whether it is.
    #[inline(always)]
    pub(super) fn word_operation(&mut self, id: ir::InstId, source: &ir::Inst) -> bool {
        let operands = self.function.args(id);
        let (ty, result) = match source.ty {
            TypeId::FLOAT | TypeId::I32 => (Type::S32, self.word_result(source, operands)),
            TypeId::I1 => (Type::S1, self.comparison(source.op, operands)),
            _ => return false,
        };
        result.map(|word| self.homes.set(id, Home::of_word(ty, word))).is_some()
    }

    #[inline(always)]
    fn word_result(&mut self, source: &ir::Inst, operands: &[ir::Value]) -> Option<Value> {
        let word = |operand| self.homes.of(operand).first;
        Some(match (source.op, operands) {
            (Op::Binary(op), &[a, b]) => self.binary_words(op, word(a), word(b))?,
            (Op::Cast(CastOp::Bitcast), &[x]) if self.ty(x).kind() == Kind::Word => word(x),
            (Op::ExtractElement, &[vector, index]) => {
                let lanes = self.ty(vector).lanes().into();
                let index = self.module.bits_of(index).filter(|&index| index < lanes)?;
                self.homes.word_at(vector, index as usize)
            }
            (Op::Select, &[condition, a, b]) => self.b.select(word(condition), word(a), word(b)),
            (Op::FNeg, &[x]) => self.b.neg(word(x), SIGN),
            (Op::Call(Intrinsic::Fma), &[a, b, c]) => {
                self.b.alu(v_fma_f32, &[word(a), word(b), word(c)])
            }
            (Op::Call(Intrinsic::MinNum), &[a, b]) if !self.float_mode.ieee => {
                self.b.alu(v_min_f32, &[word(a), word(b)])
            }
            (Op::Call(Intrinsic::MaxNum), &[a, b]) if !self.float_mode.ieee => {
                self.b.alu(v_max_f32, &[word(a), word(b)])
            }
            (Op::Call(Intrinsic::Fabs), &[x]) => self.b.abs(word(x), SIGN),
            _ => return None,
        })
    }

    #[inline(always)]
    fn binary_words(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        use BinaryOp::*;
        let opcode = match op {
            FAdd => v_add_f32,
            FSub => v_sub_f32,
            FMul => v_mul_f32,
            Add => v_add_nc_u32,
            Sub => v_sub_nc_u32,
            Mul => v_mul_lo_u32,
            And => v_and_b32,
            Or => v_or_b32,
            Xor => v_xor_b32,
            Shl => v_lshlrev_b32,
            LShr => v_lshrrev_b32,
            AShr => v_ashrrev_i32,
            UDiv | SDiv | URem | SRem | FDiv | FRem => return None,
        };
        if op == Add {
            return Some(self.b.add(a, b, self.flags.contains(Flags::NUW)));
        }
        let args = if matches!(op, Shl | LShr | AShr) { [b, a] } else { [a, b] };
        Some(self.b.alu(opcode, &args))
    }

    #[inline(always)]
    fn comparison(&mut self, op: Op, operands: &[ir::Value]) -> Option<Value> {
        // A phi's operands may have no words yet.
        let (Op::FCmp(_) | Op::ICmp(_), &[a, b]) = (op, operands) else { return None };
        let (&Home { ty, first: a, .. }, b) = (self.homes.of(a), self.homes.of(b).first);
        match op {
            Op::FCmp(predicate) if ty == Type::S32 => {
                Some(self.b.alu(Compared::F32.opcode(outcomes_of(predicate))?, &[a, b]))
            }
            Op::ICmp(predicate) if ty == Type::S32 => Some(self.compare_words(predicate, a, b)),
            _ => None,
        }
    }
}
