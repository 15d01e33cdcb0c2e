//! Spells arithmetic, comparisons and conversions on one lane.

use texelc_ir::{BinaryOp, CastOp, Flags};
use texelc_isa::Feature;

use super::body::Speller;
use super::lines::{Operand, Value};
use crate::generic::{Inst, Op, Type};

/// The flags that every dialect knows.
const FLAG_NAMES: [(Flags, &str); 10] = [
    (Flags::NNAN, "nnan "),
    (Flags::NINF, "ninf "),
    (Flags::NSZ, "nsz "),
    (Flags::ARCP, "arcp "),
    (Flags::CONTRACT, "contract "),
    (Flags::AFN, "afn "),
    (Flags::REASSOC, "reassoc "),
    (Flags::NUW, "nuw "),
    (Flags::NSW, "nsw "),
    (Flags::EXACT, "exact "),
];

/// `G_` and the name in capitals, after the flags.
pub fn opcode(flags: Flags, name: &str) -> String {
    let flags = FLAG_NAMES.iter().filter(|flag| flags.contains(flag.0)).map(|flag| flag.1);
    format!("{}G_{}", flags.collect::<String>(), name.to_uppercase())
}

impl Speller<'_> {
    /// Whether the GPU computes on scalars of this width.
    pub fn is_native(&self, ty: Type) -> bool {
        matches!(ty.bits(), 32 | 64) || ty.bits() == 16 && self.info.target.has(Feature::Insts16Bit)
    }

    pub fn scalar(&mut self, inst: &Inst, ty: Type, operands: &[Value]) -> Value {
        match (inst.op, operands) {
            (Op::Binary(op), &[a, b]) => self.binary(op, inst.flags, a, b),
            (Op::Cast(cast), &[a]) => self.cast(cast, ty, a),
            (Op::ICmp(predicate), &[a, b]) => {
                self.compare("G_ICMP", &format!("intpred({})", predicate.name()), a, b)
            }
            (Op::FCmp(predicate), &[a, b]) => {
                self.compare("G_FCMP", &format!("floatpred({})", predicate.name()), a, b)
            }
            (Op::Select, &[condition, a, b]) => self.select(condition, a, b),
            (op, _) => {
                let value =
                    self.lines.same(if op == Op::FNeg { "G_FNEG" } else { "G_FREEZE" }, operands);
                self.lines.require(self.is_native(ty));
                value
            }
        }
    }

    pub fn compare(&mut self, opcode: &'static str, predicate: &str, a: Value, b: Value) -> Value {
        let operands = vec![Operand::text(predicate), Operand::Typed(a), Operand::Bare(b)];
        let value = self.lines.push(opcode, &[Type::S1], operands)[0];
        self.lines.require(self.is_native(self.lines.ty(a)));
        value
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        let ty = self.lines.ty(a);
        if ty.bits() < 32 {
            let [a, b] = [a, b].map(|narrow| self.any_extend(Type::S32, narrow));
            let wide = self.select(condition, a, b);
            return self.truncate(ty, wide);
        }
        let operands = vec![Operand::Typed(condition), Operand::Bare(a), Operand::Bare(b)];
        let value = self.lines.push("G_SELECT", &[ty], operands)[0];
        self.lines.require(self.is_native(ty));
        value
    }

    fn binary(&mut self, op: BinaryOp, flags: Flags, a: Value, b: Value) -> Value {
        use BinaryOp::*;
        let ty = self.lines.ty(a);
        let (native, wide) = (self.is_native(ty), ty == Type::S64);
        let legal = match op {
            FDiv if ty == Type::S32 => return self.divide(flags, a, b),
            Add | Sub if wide => return self.with_carry(op, a, b),
            UDiv | URem if ty == Type::S32 => {
                return self.divide_unsigned(a, b)[usize::from(op == URem)];
            }
            SDiv | SRem if ty == Type::S32 => return self.divide_signed(op, a, b),
            Mul if wide => return self.wide_product(a, b),
            FSub if wide => {
                let negated = self.lines.same("G_FNEG", &[b]);
                return self.binary(FAdd, flags, a, negated);
            }
            Shl | LShr | AShr => {
                let amount = if wide { self.truncate(Type::S32, b) } else { b };
                let operands = vec![Operand::Bare(a), Operand::Typed(amount)];
                let value = self.lines.push(opcode(flags, op.name()), &[ty], operands)[0];
                self.lines.require(native);
                return value;
            }
            And | Or | Xor => native || ty == Type::S1,
            Add | Sub | Mul | FAdd | FSub | FMul => native,
            UDiv | SDiv | URem | SRem | FDiv | FRem => false,
        };
        let value = self.lines.same(opcode(flags, op.name()), &[a, b]);
        self.lines.require(legal);
        value
    }

    /// A 64-bit sum or difference, from its halves.
    fn with_carry(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let [first, second] =
            if op == BinaryOp::Add { ["G_UADDO", "G_UADDE"] } else { ["G_USUBO", "G_USUBE"] };
        let [a, b] = [a, b].map(|wide| self.unmerge(wide, Type::S32));
        let results = [Type::S32, Type::S1];
        let low = self.lines.push(first, &results, [a[0], b[0]].map(Operand::Bare).into());
        let high =
            self.lines.push(second, &results, [a[1], b[1], low[1]].map(Operand::Bare).into());
        self.lines.typed("G_MERGE_VALUES", Type::S64, &[low[0], high[0]])
    }

    fn wide_product(&mut self, a: Value, b: Value) -> Value {
        let [a, b] = [a, b].map(|wide| self.unmerge(wide, Type::S32));
        let low = self.lines.same("G_MUL", &[a[0], b[0]]);
        let mut high = self.lines.same("G_UMULH", &[a[0], b[0]]);
        for factors in [[a[0], b[1]], [a[1], b[0]]] {
            let product = self.lines.same("G_MUL", &factors);
            high = self.lines.same("G_ADD", &[high, product]);
        }
        self.lines.typed("G_MERGE_VALUES", Type::S64, &[low, high])
    }

    fn cast(&mut self, cast: CastOp, ty: Type, value: Value) -> Value {
        use CastOp::*;
        let from = self.lines.ty(value);
        let widths = (from.bits(), ty.bits());
        let legal = match cast {
            Trunc => return self.truncate(ty, value),
            ZExt | SExt if matches!(widths, (2..32, 32)) => {
                let wide = self.any_extend(ty, value);
                let high = self.shift("G_SHL", wide, 32 - widths.0);
                return self.shift(
                    if cast == SExt { "G_ASHR" } else { "G_LSHR" },
                    high,
                    32 - widths.0,
                );
            }
            // Narrow numbers convert by way of 32 bits, which hold them exactly.
            ZExt | SExt if widths.0 < 32 && widths.1 != 32 => {
                let dword = self.cast(cast, Type::S32, value);
                return self.cast(if widths.1 < 32 { Trunc } else { cast }, ty, dword);
            }
            FpToUi | FpToSi if widths.0 == 16 => {
                let float = self.cast(FpExt, Type::S32, value);
                return self.cast(cast, ty, float);
            }
            FpToUi | FpToSi if widths.1 < 32 => {
                let dword = self.cast(cast, Type::S32, value);
                return self.truncate(ty, dword);
            }
            UiToFp | SiToFp if widths.1 == 16 => {
                let float = self.cast(cast, Type::S32, value);
                return self.cast(FpTrunc, ty, float);
            }
            // A pointer converts only to and from an integer of its own width.
            PtrToInt if widths.0 != widths.1 => {
                let whole = self.cast(cast, Type::scalar(widths.0), value);
                return self.cast(if widths.0 < widths.1 { ZExt } else { Trunc }, ty, whole);
            }
            IntToPtr if widths.0 != widths.1 => {
                let resize = if widths.0 < widths.1 { ZExt } else { Trunc };
                let whole = self.cast(resize, Type::scalar(widths.1), value);
                return self.cast(cast, ty, whole);
            }
            UiToFp | SiToFp if widths.0 < 32 => {
                let dword = self.cast(if cast == SiToFp { SExt } else { ZExt }, Type::S32, value);
                return self.cast(cast, ty, dword);
            }
            PtrToInt | IntToPtr => self.is_native(ty),
            ZExt | SExt => matches!(widths, (1, 32) | (32, 64)),
            FpToUi | FpToSi => matches!(widths, (32 | 64, 32)),
            UiToFp | SiToFp => matches!(widths, (32, 32 | 64)),
            FpTrunc => matches!(widths, (32, 16) | (64, 32)),
            FpExt => matches!(widths, (16, 32) | (32, 64)),
            Bitcast | AddrSpaceCast => false,
        };
        let name = if cast == AddrSpaceCast { "addrspace_cast" } else { cast.name() };
        let value = self.lines.typed(opcode(Flags::empty(), name), ty, &[value]);
        self.lines.require(legal);
        value
    }
}
