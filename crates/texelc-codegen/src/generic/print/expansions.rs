//! Spells the operations that llc's legalizer builds from the hardware's approximations.

use texelc_ir::{BinaryOp, Flags, Intrinsic};
use texelc_isa::Feature;

use super::body::Speller;
use super::lines::{Operand, Value};
use crate::Dialect;
use crate::generic::Type;

/// The `s_setreg` field of the mode register's two bits for `float` denormals.
const DENORMAL_FIELD: u32 = 1 | 4 << 6 | 1 << 11;
/// Both zeros and positive infinity, as a mask of float classes.
const ZERO_OR_INFINITY: u32 = 0x260;

impl Speller<'_> {
    fn float(&mut self, number: f32) -> Value {
        let text = format!("float 0x{:016X}", f64::from(number).to_bits());
        self.lines.push("G_FCONSTANT", &[Type::S32], vec![Operand::Text(text)])[0]
    }

    fn with_number(&mut self, opcode: &'static str, x: Value, number: f32) -> Value {
        let number = self.float(number);
        self.lines.same(opcode, &[x, number])
    }

    fn is_below(&mut self, x: Value, limit: f32) -> Value {
        let limit = self.float(limit);
        self.compare("G_FCMP", "floatpred(olt)", x, limit)
    }

    /// `x op number` in the lanes of `condition`, and `x` in the others.
    fn adjust(&mut self, condition: Value, opcode: &'static str, x: Value, number: f32) -> Value {
        let adjusted = self.with_number(opcode, x, number);
        self.select(condition, adjusted, x)
    }

    fn fma(&mut self, a: Value, b: Value, c: Value) -> Value {
        self.lines.same("G_FMA", &[a, b, c])
    }

    /// `c - a * b`
    fn residual(&mut self, a: Value, b: Value, c: Value) -> Value {
        let negated = self.lines.same("G_FNEG", &[a]);
        self.fma(negated, b, c)
    }

    fn hardware(&mut self, name: &str, x: Value) -> Value {
        self.call("G_INTRINSIC", name, &[Type::S32], vec![Operand::Typed(x)])[0]
    }

    /// The intrinsics that need more than one instruction; `None` for the others.
    pub fn float_function(
        &mut self,
        intrinsic: Intrinsic,
        flags: Flags,
        operands: &[Value],
    ) -> Option<Value> {
        let x = operands[0];
        // LLVM 14 selects these three as they are, and less exactly.
        let expands = self.options.dialect > Dialect::Llvm14;
        let rough = flags.contains(Flags::AFN);
        let scales = self.info.float_mode.f32.input && !rough;
        Some(match intrinsic {
            Intrinsic::Sqrt if expands && rough => self.hardware("amdgcn.sqrt", x),
            Intrinsic::Sqrt if expands => self.square_root(x),
            Intrinsic::Exp2 if expands && scales => {
                let tiny = self.is_below(x, -126.0);
                let raised = self.adjust(tiny, "G_FADD", x, 64.0);
                let power = self.hardware("amdgcn.exp2", raised);
                self.adjust(tiny, "G_FMUL", power, 2f32.powi(-64))
            }
            Intrinsic::Log2 if expands && scales => {
                let tiny = self.is_below(x, f32::MIN_POSITIVE);
                let raised = self.adjust(tiny, "G_FMUL", x, 2f32.powi(32));
                let logarithm = self.hardware("amdgcn.log", raised);
                self.adjust(tiny, "G_FSUB", logarithm, 32.0)
            }
            Intrinsic::Exp2 if expands => self.hardware("amdgcn.exp2", x),
            Intrinsic::Log2 if expands => self.hardware("amdgcn.log", x),
            Intrinsic::Pow if expands => {
                let logarithm = self.float_function(Intrinsic::Log2, flags, &[x])?;
                let factors = [logarithm, operands[1]].map(Operand::Typed).into();
                let exponent =
                    self.call("G_INTRINSIC", "amdgcn.fmul.legacy", &[Type::S32], factors);
                self.float_function(Intrinsic::Exp2, flags, &exponent)?
            }
            Intrinsic::CopySign => {
                let parts = [(x, 0x7fff_ffff), (operands[1], 0x8000_0000)].map(|(value, mask)| {
                    let mask = self.lines.constant(Type::S32, mask);
                    self.lines.same("G_AND", &[value, mask])
                });
                self.lines.same("G_OR", &parts)
            }
            Intrinsic::Sin | Intrinsic::Cos => {
                let mut turns = self.with_number("G_FMUL", x, 0.5 * std::f32::consts::FRAC_1_PI);
                if self.info.target.has(Feature::TrigReducedRange) {
                    turns = self.hardware("amdgcn.fract", turns);
                }
                self.hardware(&format!("amdgcn.{}", intrinsic.name()), turns)
            }
            _ => return None,
        })
    }

    /// Goldschmidt's iteration from the reciprocal root, on an input scaled away from denormals.
    fn square_root(&mut self, x: Value) -> Value {
        let tiny = self.is_below(x, 2f32.powi(-96));
        let x = self.adjust(tiny, "G_FMUL", x, 2f32.powi(64));
        let (reciprocal, half) = (self.hardware("amdgcn.rsq", x), self.float(0.5));
        let [root, slope] =
            [x, half].map(|factor| self.lines.same("G_FMUL", &[reciprocal, factor]));
        let error = self.residual(slope, root, half);
        let [root, slope] = [root, slope].map(|estimate| self.fma(estimate, error, estimate));
        let error = self.residual(root, root, x);
        let root = self.fma(error, slope, root);
        let root = self.adjust(tiny, "G_FMUL", root, 2f32.powi(-32));
        let classes = vec![Operand::Typed(x), Operand::text(ZERO_OR_INFINITY)];
        let own_root = self.lines.push("G_IS_FPCLASS", &[Type::S1], classes)[0];
        self.select(own_root, x, root)
    }

    /// The quotient and the remainder. A refined reciprocal gives a quotient at most two too small.
    pub fn divide_unsigned(&mut self, a: Value, b: Value) -> [Value; 2] {
        let divisor = self.lines.typed("G_UITOFP", Type::S32, &[b]);
        let reciprocal = self.lines.same("G_AMDGPU_RCP_IFLAG", &[divisor]);
        // Just under 2^32, so that the estimate is never too large.
        let scaled = self.with_number("G_FMUL", reciprocal, f32::from_bits(0x4f7f_fffe));
        let estimate = self.lines.typed("G_FPTOUI", Type::S32, &[scaled]);
        let [zero, one] = [0, 1].map(|number| self.lines.constant(Type::S32, number));
        let lines = &mut self.lines;
        let negated = lines.same("G_SUB", &[zero, b]);
        let error = lines.same("G_MUL", &[negated, estimate]);
        let correction = lines.same("G_UMULH", &[estimate, error]);
        let inverse = lines.same("G_ADD", &[estimate, correction]);
        let mut quotient = lines.same("G_UMULH", &[a, inverse]);
        let product = lines.same("G_MUL", &[quotient, b]);
        let mut remainder = lines.same("G_SUB", &[a, product]);
        for _ in 0..2 {
            let short = self.compare("G_ICMP", "intpred(uge)", remainder, b);
            let more = self.lines.same("G_ADD", &[quotient, one]);
            let less = self.lines.same("G_SUB", &[remainder, b]);
            quotient = self.select(short, more, quotient);
            remainder = self.select(short, less, remainder);
        }
        [quotient, remainder]
    }

    pub fn divide_signed(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        let signs = [a, b].map(|value| self.shift("G_ASHR", value, 31));
        let [a, b] = [a, b].map(|value| self.lines.same("G_ABS", &[value]));
        let [quotient, remainder] = self.divide_unsigned(a, b);
        let (magnitude, sign) = match op {
            BinaryOp::SDiv => (quotient, self.lines.same("G_XOR", &signs)),
            _ => (remainder, signs[0]),
        };
        let flipped = self.lines.same("G_XOR", &[magnitude, sign]);
        self.lines.same("G_SUB", &[flipped, sign])
    }

    /// The hardware's division sequence, whose middle needs denormals.
    pub fn divide(&mut self, flags: Flags, numerator: Value, denominator: Value) -> Value {
        if flags.contains(Flags::AFN) {
            let reciprocal = self.hardware("amdgcn.rcp", denominator);
            return self.lines.same("G_FMUL", &[numerator, reciprocal]);
        }
        let [bottom, top] = [0, -1].map(|which| {
            let operands =
                vec![Operand::Typed(numerator), Operand::Typed(denominator), Operand::text(which)];
            self.call("G_INTRINSIC", "amdgcn.div.scale", &[Type::S32, Type::S1], operands)
        });
        let (reciprocal, one) = (self.hardware("amdgcn.rcp", bottom[0]), self.float(1.0));
        let mode = self.info.float_mode.bits() >> 4 & 3;
        let set_mode = |speller: &mut Self, bits: u32| {
            if mode != 3 {
                let line = format!(
                    "S_SETREG_IMM32_B32 {bits}, {DENORMAL_FIELD}, implicit-def $mode, implicit $mode"
                );
                speller.lines.push(line, &[], Vec::new());
            }
        };
        set_mode(self, 3);
        let error = self.residual(bottom[0], reciprocal, one);
        let reciprocal = self.fma(error, reciprocal, reciprocal);
        let quotient = self.lines.same("G_FMUL", &[top[0], reciprocal]);
        let error = self.residual(bottom[0], quotient, top[0]);
        let quotient = self.fma(error, reciprocal, quotient);
        let error = self.residual(bottom[0], quotient, top[0]);
        set_mode(self, mode);
        let operands = [error, reciprocal, quotient, top[1]].map(Operand::Typed);
        let quotient =
            self.call("G_INTRINSIC", "amdgcn.div.fmas", &[Type::S32], operands.into())[0];
        let operands = [quotient, denominator, numerator].map(Operand::Typed);
        self.call("G_INTRINSIC", "amdgcn.div.fixup", &[Type::S32], operands.into())[0]
    }
}
