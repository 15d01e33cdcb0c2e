//! A short cut for most instructions: the common operations on single words, which need no look at
//! lanes, widths or odd types.

use super::Lowerer;
use super::float::outcomes_of;
use super::homes::Home;
use crate::scalar::compare::Compared;
use crate::scalar::{Kind, Value};
use crate::types::Type;
use texelc_ir::{self as ir, BinaryOp, CastOp, Flags, Intrinsic, Op, TypeId};
use texelc_isa::Opcode::{self, *};

const SIGN: u32 = 1 << 31;

fn unary_opcode(intrinsic: Intrinsic) -> Option<Opcode> {
    Some(match intrinsic {
        Intrinsic::Rcp => v_rcp_f32,
        Intrinsic::Rsq => v_rsq_f32,
        Intrinsic::Fract => v_fract_f32,
        Intrinsic::HwSin => v_sin_f32,
        Intrinsic::HwCos => v_cos_f32,
        _ => return None,
    })
}

impl Lowerer<'_> {
    /// Lowers the instruction if it is such a one, and returns whether it is.
    #[inline(always)]
    pub(super) fn word_operation(
        &mut self,
        id: ir::InstId,
        source: &ir::Inst,
        operands: &[ir::Value],
    ) -> bool {
        let (ty, result) = match source.ty {
            TypeId::FLOAT | TypeId::I32 => (Type::S32, self.word_result(source, operands)),
            TypeId::I1 => (Type::S1, self.boolean_result(source.op, operands)),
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
            (Op::Call(intrinsic), &[x]) => self.b.alu(unary_opcode(intrinsic)?, &[word(x)]),
            (Op::Phi(_), _) => self.b.graph.add_phi(self.b.block(), Kind::Word, &[]),
            _ => return None,
        })
    }

    #[inline(always)]
    fn binary_words(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        use BinaryOp::*;
        // A table, since a branch for each would be mispredicted.
        const OPCODES: [Option<Opcode>; BinaryOp::ALL.len()] = {
            let mut table = [None; _];
            table[FAdd as usize] = Some(v_add_f32);
            table[FSub as usize] = Some(v_sub_f32);
            table[FMul as usize] = Some(v_mul_f32);
            table[Add as usize] = Some(v_add_nc_u32);
            table[Sub as usize] = Some(v_sub_nc_u32);
            table[Mul as usize] = Some(v_mul_lo_u32);
            table[And as usize] = Some(v_and_b32);
            table[Or as usize] = Some(v_or_b32);
            table[Xor as usize] = Some(v_xor_b32);
            table[Shl as usize] = Some(v_lshlrev_b32);
            table[LShr as usize] = Some(v_lshrrev_b32);
            table[AShr as usize] = Some(v_ashrrev_i32);
            table
        };
        let opcode = OPCODES[op as usize]?;
        if op == Add {
            return Some(self.b.add(a, b, self.flags.contains(Flags::NUW)));
        }
        let args = if matches!(op, Shl | LShr | AShr) { [b, a] } else { [a, b] };
        Some(self.b.alu(opcode, &args))
    }

    #[inline(always)]
    fn boolean_result(&mut self, op: Op, operands: &[ir::Value]) -> Option<Value> {
        // A phi's operands may have no words yet.
        let (Op::FCmp(_) | Op::ICmp(_) | Op::Binary(_), &[a, b]) = (op, operands) else {
            return None;
        };
        let (&Home { ty, first: a, .. }, b) = (self.homes.of(a), self.homes.of(b).first);
        match op {
            Op::FCmp(predicate) if ty == Type::S32 => {
                Some(self.b.alu(Compared::F32.opcode(outcomes_of(predicate))?, &[a, b]))
            }
            Op::ICmp(predicate) if ty == Type::S32 => Some(self.compare_words(predicate, a, b)),
            Op::Binary(BinaryOp::And) => Some(self.b.and(a, b)),
            Op::Binary(BinaryOp::Or) => Some(self.b.or(a, b)),
            _ => None,
        }
    }
}
