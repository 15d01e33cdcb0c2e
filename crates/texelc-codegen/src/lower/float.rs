//! Basic float arithmetic in all three widths. Without 16-bit instructions, halves are computed as
//! floats.

use super::{Inst, Lowerer, Pair, narrow};
use crate::Result;
use crate::scalar::compare::{Compared, EQUAL, GREATER, LESS, Outcomes, UNORDERED};
use crate::scalar::{Marks, Node, Op, Value};
use crate::types::Type;
use texelc_ir::{BinaryOp, FloatPredicate};
use texelc_isa::Opcode::{self, *};
use texelc_isa::{Feature, Generation, OperandType};

/// One operation on halves, floats and doubles.
pub(super) type FloatOp = [Opcode; 3];

pub(super) const ADD: FloatOp = [v_add_f16, v_add_f32, v_add_f64];
pub(super) const MUL: FloatOp = [v_mul_f16, v_mul_f32, v_mul_f64];
pub(super) const FMA: FloatOp = [v_fma_f16, v_fma_f32, v_fma_f64];
pub(super) const MIN: FloatOp = [v_min_f16, v_min_f32, v_min_f64];
pub(super) const MAX: FloatOp = [v_max_f16, v_max_f32, v_max_f64];
pub(super) const RCP: FloatOp = [v_rcp_f16, v_rcp_f32, v_rcp_f64];
pub(super) const SQRT: FloatOp = [v_sqrt_f16, v_sqrt_f32, v_sqrt_f64];
pub(super) const RSQ: FloatOp = [v_rsq_f16, v_rsq_f32, v_rsq_f64];
pub(super) const LDEXP: FloatOp = [v_ldexp_f16, v_ldexp_f32, v_ldexp_f64];

/// The word that holds the sign, and the sign's bit.
fn sign_place(bits: u32) -> (usize, u32) {
    (usize::from(bits == 64), if bits == 16 { 1 << 15 } else { 1 << 31 })
}

pub(super) fn outcomes_of(predicate: FloatPredicate) -> Outcomes {
    let holds_for = |bit: u8, outcome| if predicate as u8 & bit != 0 { outcome } else { 0 };
    holds_for(1, EQUAL) | holds_for(2, GREATER) | holds_for(4, LESS) | holds_for(8, UNORDERED)
}

impl Lowerer<'_> {
    #[inline(always)]
    pub(super) fn float(&mut self, op: FloatOp, bits: u32, args: &[Pair]) -> Pair {
        match (bits, args) {
            (32, &[[a, _]]) => narrow(self.b.alu(op[1], &[a])),
            (32, &[[a, _], [b, _]]) => narrow(self.b.alu(op[1], &[a, b])),
            (32, &[[a, _], [b, _], [c, _]]) => narrow(self.b.alu(op[1], &[a, b, c])),
            _ => self.half_or_double(op, bits, args),
        }
    }

    fn half_or_double(&mut self, op: FloatOp, bits: u32, args: &[Pair]) -> Pair {
        let opcode = op[bits as usize / 32];
        if bits == 16 && !opcode.is_available(self.target) {
            return self.promoted(op, args);
        }
        let (mut words, mut count) = ([Value::UNDEFINED; 6], 0);
        for (arg, &ty) in args.iter().zip(opcode.src_types()) {
            words[count..count + 2].copy_from_slice(arg);
            count += 1 + usize::from(ty == OperandType::F64);
        }
        let result = self.b.alu(opcode, &words[..count]);
        if opcode.def_type() == Some(OperandType::F64) { result.pair() } else { narrow(result) }
    }

    /// Rounding twice is harmless for one operation in a float, but a fused one needs a double.
    fn promoted(&mut self, op: FloatOp, args: &[Pair]) -> Pair {
        let bits = if op == FMA { 64 } else { 32 };
        let mut wide = [narrow(Value::UNDEFINED); 3];
        for ((wide, &arg), ty) in wide.iter_mut().zip(args).zip(op[1].src_types()) {
            *wide = if ty.is_float() { self.widen_float(arg, 16, bits) } else { arg };
        }
        let result = self.float(op, bits, &wide[..args.len()]);
        if op[1].def_type() == Some(OperandType::F32) {
            self.narrow_float(result, bits, 16)
        } else {
            result
        }
    }

    pub(super) fn float_constant(&mut self, bits: u32, value: f64) -> Pair {
        self.constant(match bits {
            16 => texelc_isa::rounding::nearest_half(value).to_bits().into(),
            32 => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        })
    }

    pub(super) fn negate(&mut self, bits: u32, mut x: Pair) -> Pair {
        let (word, sign) = sign_place(bits);
        x[word] = self.b.neg(x[word], sign);
        x
    }

    pub(super) fn absolute(&mut self, bits: u32, mut x: Pair) -> Pair {
        let (word, sign) = sign_place(bits);
        x[word] = self.b.abs(x[word], sign);
        x
    }

    pub(super) fn copy_sign(&mut self, bits: u32, mut x: Pair, from: Pair) -> Pair {
        let (word, sign) = sign_place(bits);
        let others = self.b.word(!sign);
        x[word] = self.b.alu(v_bfi_b32, &[others, x[word], from[word]]);
        x
    }

    /// A negation, or else an absolute value.
    pub(super) fn change_sign(&mut self, inst: &Inst, negates: bool) -> Result<()> {
        let ty = inst.ty;
        if ty.is_vector() && ty.element_bits() == 16 && self.target.has(Feature::PackedMath) {
            let (opcode, mask) =
                if negates { (v_xor_b32, 0x8000_8000) } else { (v_and_b32, 0x7fff_7fff) };
            self.map_words(inst, |this, [pair]| this.b.alu_imm(opcode, pair, mask));
            return Ok(());
        }
        self.map_lanes(inst, |this, bits, [x, ..]| {
            Ok(if negates { this.negate(bits, x) } else { this.absolute(bits, x) })
        })
    }

    pub(super) fn subtract(&mut self, bits: u32, a: Pair, b: Pair) -> Pair {
        if bits < 64 {
            return self.float([v_sub_f16, v_sub_f32, v_add_f64], bits, &[a, b]);
        }
        let negated = self.negate(bits, b);
        self.float(ADD, bits, &[a, negated])
    }

    pub(super) fn float_binary(&mut self, inst: &Inst, op: BinaryOp) -> Result<()> {
        let ty = inst.ty;
        match op {
            BinaryOp::FAdd | BinaryOp::FSub if ty.element_bits() == 64 => {
                self.map_lanes(inst, |this, bits, [a, b, _]| {
                    let b = if op == BinaryOp::FSub { this.negate(bits, b) } else { b };
                    let fused = this.fused_doubles(a, b).or_else(|| this.fused_doubles(b, a));
                    Ok(fused.unwrap_or_else(|| this.float(ADD, bits, &[a, b])))
                })
            }
            BinaryOp::FAdd => self.map_float::<2>(inst, ADD, Some(v_pk_add_f16)),
            BinaryOp::FMul => self.map_float::<2>(inst, MUL, Some(v_pk_mul_f16)),
            BinaryOp::FSub
                if ty.is_vector()
                    && ty.element_bits() == 16
                    && self.target.has(Feature::PackedMath) =>
            {
                self.map_words(inst, |this, [a, b]| {
                    let minus_one = this.b.word(0xbc00_bc00);
                    this.b.alu(v_pk_fma_f16, &[b, minus_one, a])
                });
                Ok(())
            }
            BinaryOp::FSub => {
                self.map_lanes(inst, |this, bits, [a, b, _]| Ok(this.subtract(bits, a, b)))
            }
            BinaryOp::FDiv => {
                self.map_lanes(inst, |this, bits, [a, b, _]| Ok(this.divide_floats(bits, a, b)))
            }
            _ => self.map_lanes(inst, |this, bits, [a, b, _]| this.float_remainder(bits, a, b)),
        }
    }

    /// `product + addend` in one instruction, if `product` is one of this block and both allow it.
    /// Narrower floats are fused later, where the uses of a product are known.
    fn fused_doubles(&mut self, [low, mut high]: Pair, addend: Pair) -> Option<Pair> {
        let graph = &*self.b.graph;
        let is_negated = graph[high].op == Op::Neg(1 << 31);
        if is_negated {
            high = graph.arg(high, 0);
        }
        let product = (graph[low].op == Op::Part(0)).then(|| graph.arg(low, 0))?;
        let Node { op, marks, mut mods, block, .. } = graph[product];
        let is_allowed =
            (marks & self.b.marks).contains(Marks::CONTRACT) && block == self.b.block();
        if op != Op::Alu(v_mul_f64) || high != product.part(1) || !is_allowed {
            return None;
        }
        mods.neg ^= u8::from(is_negated);
        let args: super::Words = graph.args(product).iter().copied().chain(addend).collect();
        Some(self.b.alu_with(v_fma_f64, &args, mods).pair())
    }

    /// An operation on `N` floats that is one instruction per lane, or per two.
    pub(super) fn map_float<const N: usize>(
        &mut self,
        inst: &Inst,
        op: FloatOp,
        packed: Option<Opcode>,
    ) -> Result<()> {
        if inst.ty == Type::S32 && inst.operands.len() >= N && !self.options.general_paths {
            let args: [Value; N] = std::array::from_fn(|index| self.operand(inst, index));
            let result = self.b.alu(op[1], &args);
            self.define(inst, &[result]);
            return Ok(());
        }
        if packed.is_some_and(|packed| self.packed::<N>(inst, packed)) {
            return Ok(());
        }
        self.map_lanes(inst, |this, bits, args| Ok(this.float(op, bits, &args[..N])))
    }

    pub(super) fn compare_floats(
        &mut self,
        predicate: FloatPredicate,
        bits: u32,
        a: Pair,
        b: Pair,
    ) -> Value {
        let outcomes = outcomes_of(predicate);
        let op =
            [Compared::F16, Compared::F32, Compared::F64].map(|compared| compared.opcode(outcomes));
        match op {
            [Some(half), Some(float), Some(double)] => {
                self.float([half, float, double], bits, &[a, b])[0]
            }
            _ if outcomes == 0 => Value::FALSE,
            _ => Value::TRUE,
        }
    }

    /// `classes` is a mask as `llvm.is.fpclass` takes it.
    pub(super) fn is_in_class(&mut self, bits: u32, x: Pair, classes: Value) -> Value {
        if bits > 16 || self.target.has(Feature::Insts16Bit) {
            return self.float(
                [v_cmp_class_f16, v_cmp_class_f32, v_cmp_class_f64],
                bits,
                &[x, narrow(classes)],
            )[0];
        }
        // Builds a float of the same class: the exponent's ends stay ends.
        let [ten, five] = [10, 5].map(|bits| self.b.word(bits));
        let exponent = self.b.alu(v_bfe_u32, &[x[0], ten, five]);
        let is_special = self.b.alu_imm(v_cmp_eq_u32, exponent, 31);
        let (size, top) = (self.b.zero_extend(x[0], 15), self.b.word(0x7000_0000));
        let (size, top) =
            (self.b.shift(v_lshlrev_b32, size, 13), self.b.select(is_special, top, Value::ZERO));
        let (size, sign) =
            (self.b.alu(v_or_b32, &[size, top]), self.b.shift(v_lshlrev_b32, x[0], 16));
        let float = self.copy_sign(32, narrow(size), narrow(sign));
        self.is_in_class(32, float, classes)
    }

    pub(super) fn canonicalize(&mut self, bits: u32, x: Pair) -> Pair {
        if bits == 32 && self.is_canonical(x[0], 3) {
            return x;
        }
        let one = self.float_constant(bits, 1.0);
        self.float(MUL, bits, &[one, x])
    }

    fn is_canonical(&self, x: Value, depth: u32) -> bool {
        let (graph, node) = (&*self.b.graph, &self.b.graph[x]);
        let passes_on = |count: usize| {
            depth > 0 && graph.args(x)[..count].iter().all(|&arg| self.is_canonical(arg, depth - 1))
        };
        let selects_only = self.target.generation() < Generation::Gfx9;
        match node.op {
            Op::Const(bits) => f32::from_bits(bits).is_normal() || bits << 1 == 0,
            Op::Neg(sign) | Op::Abs(sign) => sign == 1 << 31 && passes_on(1),
            Op::Alu(v_cndmask_b32) => passes_on(2),
            Op::Alu(v_min_f32 | v_max_f32 | v_med3_f32) if selects_only => {
                passes_on(graph.args(x).len())
            }
            Op::Alu(v_cubesc_f32 | v_cubetc_f32) => false,
            Op::Alu(opcode) => {
                opcode.def_type() == Some(OperandType::F32)
                    && !self.float_mode.f32.are_lost_between()
            }
            _ => false,
        }
    }
}
