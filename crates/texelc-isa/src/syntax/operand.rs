//! Sources and results: registers and constants with their modifiers.

use crate::rounding::{nearest_bfloat, nearest_half};

use super::cursor::{Cursor, Result, is_in_word};
use super::register;
use super::text::{push_decimal, push_hex, push_labelled};
use crate::constant::FIRST_FLOAT;
use crate::expr::Value;
use crate::{Operand, OperandFlags, OperandKind, OperandType, Target};

const FLOAT_NAMES: [&str; 9] =
    ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];
/// The constant 1/(2 pi).
const LAST_FLOAT: u32 = FIRST_FLOAT + 8;
const LAST_DOUBLE_NAME: &str = "0.15915494309189532";

/// How one operand of an instruction is written.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub ty: OperandType,
    /// It is a literal whatever its value.
    pub is_k: bool,
    /// A vector register carries `.l` or `.h`.
    pub names_half: bool,
}

fn is_64_bit(ty: OperandType) -> bool {
    matches!(ty, OperandType::B64 | OperandType::I64 | OperandType::F64)
}

/// The constant that an integer in the text stands for, if it fits.
#[inline]
fn integer_constant(value: i64, ty: OperandType, target: Target) -> Option<Operand> {
    let width = if ty.is_16_bit() { 16 } else { 32 };
    let fits = (-1 << (width - 1)..1 << width).contains(&value);
    let inline = |bits: i64, ty| Operand::inline(bits as u64, ty, target);
    let literal = |bits: u32| fits.then_some(Operand::literal(bits));
    match ty {
        OperandType::F64 if fits => {
            inline(value, ty).or_else(|| inline(value << 32, ty)).or(literal(value as u32))
        }
        OperandType::F64 => Operand::constant(value as u64, ty, target),
        _ if !fits && !is_64_bit(ty) => None,
        OperandType::B16 => inline(value, OperandType::B32).or(literal(value as u32)),
        OperandType::F16 | OperandType::BF16 => {
            inline(value, ty).or(literal((value as u16).into()))
        }
        _ => inline(value, ty).or(literal(value as u32)),
    }
}

/// The bits of `value` for an operand of type `ty`, unless it overflows or vanishes.
fn float_bits(value: f64, ty: OperandType) -> Option<u64> {
    let (bits, rounded) = match ty {
        _ if is_64_bit(ty) => (value.to_bits(), value),
        OperandType::F16 | OperandType::PackedF16 => {
            (nearest_half(value).to_bits().into(), nearest_half(value).to_f64())
        }
        // The inline 1/(2 pi) is truncated, not rounded.
        OperandType::BF16 | OperandType::PackedBF16 if value == 0.15915494 => (0x3e22, value),
        OperandType::BF16 | OperandType::PackedBF16 => {
            (nearest_bfloat(value).to_bits().into(), nearest_bfloat(value).to_f64())
        }
        _ => ((value as f32).to_bits().into(), (value as f32).into()),
    };
    (rounded.is_finite() && (rounded == 0.0) == (value == 0.0)).then_some(bits)
}

fn print_constant(operand: Operand, style: Style, target: Target, out: &mut String) {
    match (operand.kind, operand.value) {
        (OperandKind::Literal, bits) => {
            let reads_back =
                integer_constant(bits.into(), style.ty, target) == Some(operand.plain());
            if reads_back || style.is_k {
                return push_hex(bits, out);
            }
            out.push_str("lit(");
            push_hex(bits, out);
            out.push(')');
        }
        (_, code @ 128..=192) => push_decimal(code - 128, out),
        (_, code @ 193..=208) => push_labelled("-", code - 192, out),
        (_, LAST_FLOAT) if is_64_bit(style.ty) => out.push_str(LAST_DOUBLE_NAME),
        (_, code) => {
            out.push_str(FLOAT_NAMES.get(code.wrapping_sub(FIRST_FLOAT) as usize).unwrap_or(&"off"))
        }
    }
}

#[inline]
pub(super) fn print(operand: Operand, style: Style, target: Target, out: &mut String) {
    let is_modified = operand.has(OperandFlags::NEG | OperandFlags::ABS | OperandFlags::SEXT);
    let (before, after) = if is_modified { brackets(operand) } else { ("", "") };
    if is_modified {
        out.push_str(before);
    }
    if operand.is_constant() {
        print_constant(operand, style, target, out);
    } else {
        register::print(operand, out);
        if style.names_half && operand.is_vgpr() {
            out.push_str(if operand.has(OperandFlags::HI) { ".h" } else { ".l" });
        }
    }
    if is_modified {
        out.push_str(after);
    }
}

/// What stands before and after an operand that has modifiers.
fn brackets(operand: Operand) -> (&'static str, &'static str) {
    let [neg, abs, sext] =
        [OperandFlags::NEG, OperandFlags::ABS, OperandFlags::SEXT].map(|flag| operand.has(flag));
    match (neg, abs) {
        (false, false) => ("sext(", ")"),
        (true, false) if sext => ("sext(neg(", "))"),
        (false, true) if sext => ("sext(|", "|)"),
        (true, true) if sext => ("sext(-|", "|)"),
        // `-1` is another constant than `neg(1)`.
        (true, false) if operand.is_constant() => ("neg(", ")"),
        (true, false) => ("-", ""),
        (false, true) => ("|", "|"),
        (true, true) => ("-|", "|"),
    }
}

impl Cursor<'_> {
    /// A register, a constant or `off`, with any modifiers.
    #[inline]
    pub(super) fn operand(&mut self, style: Style) -> Result<Operand> {
        match self.register()? {
            Some(register) => Ok(self.half(register)),
            None => self.modified_operand(style),
        }
    }

    #[inline]
    fn half(&mut self, register: Operand) -> Operand {
        if self.byte_at(self.at) != b'.'
            || !register.is_vgpr()
            || is_in_word(self.byte_at(self.at + 2))
        {
            return register;
        }
        let half = self.byte_at(self.at + 1);
        if !matches!(half, b'l' | b'h') || !self.target.has(crate::Feature::True16) {
            return register;
        }
        self.at += 2;
        if half == b'h' { register.with(OperandFlags::HI) } else { register }
    }

    fn modified_operand(&mut self, style: Style) -> Result<Operand> {
        if self.peek().is_ascii_digit() {
            return self.constant(style, false);
        }
        let sext = self.eat_call("sext");
        let neg_call = self.eat_call("neg");
        let neg = neg_call || self.eat_negation()?;
        let abs_call = self.eat_call("abs");
        let bars = !abs_call && self.eat(b'|');
        let mut operand = match self.register()? {
            Some(register) => self.half(register),
            None if self.peek() == b'[' => self.register_list()?,
            None if self.eat_word("off") => Operand::NONE,
            None => self.constant(style, bars)?,
        };
        for (opened, closer) in [(bars, b'|'), (abs_call, b')'), (neg_call, b')'), (sext, b')')] {
            if opened {
                self.expect(closer)?;
            }
        }
        operand.flags.set(OperandFlags::SEXT, sext);
        operand.flags.set(OperandFlags::NEG, neg);
        operand.flags.set(OperandFlags::ABS, abs_call || bars);
        Ok(operand)
    }

    /// Reads a minus sign that is a modifier, not a part of a number.
    fn eat_negation(&mut self) -> Result<bool> {
        let start = self.start();
        if !self.eat(b'-') {
            return Ok(false);
        }
        let after = self.at;
        let modifies = matches!(self.peek(), b'|' | b'[')
            || self.eat_call("abs")
            || self.register()?.is_some();
        self.at = if modifies { after } else { start };
        Ok(modifies)
    }

    fn constant(&mut self, style: Style, term_only: bool) -> Result<Operand> {
        let start = self.start();
        if self.is_done() || self.peek() == b',' {
            return self.expected("an operand");
        }
        let is_wrapped = self.eat_call("lit");
        let is_literal = is_wrapped || style.is_k;
        let (inner, ty, target) = (self.start(), style.ty, self.target);
        let constant = if let Some(value) = self.float() {
            let ty = if ty == OperandType::B16 { OperandType::B32 } else { ty };
            float_bits(value, ty).and_then(|bits| match ty {
                OperandType::F64 if is_literal => {
                    (bits as u32 == 0).then(|| Operand::literal((bits >> 32) as u32))
                }
                OperandType::B64 | OperandType::I64 => Operand::inline(bits, ty, target),
                _ if is_literal => Some(Operand::literal(bits as u32)),
                _ => Operand::constant(bits, ty, target),
            })
        } else if let Value::Number(value) = self.expression(term_only && !is_wrapped)? {
            match is_literal {
                true if ty.is_16_bit() && (-0x8000..0).contains(&value) => {
                    Some(Operand::literal((value as u16).into()))
                }
                true => {
                    (-1 << 31..1 << 32).contains(&value).then_some(Operand::literal(value as u32))
                }
                false => integer_constant(value, ty, target),
            }
        } else {
            self.defer(inner)?;
            Some(Operand::literal(0))
        };
        if is_wrapped {
            self.expect(b')')?;
        }
        let message = match ty {
            OperandType::F64 => {
                "a literal holds only the high 32 bits of a double; the low 32 must be 0"
            }
            _ if ty.is_16_bit() => "the number does not fit this 16-bit operand",
            _ => "the number does not fit the 32 bits of a literal",
        };
        constant.map_or_else(|| self.fail(start, message), Ok)
    }

    /// A decimal number with a point or an exponent.
    fn float(&mut self) -> Option<f64> {
        let start = self.start();
        let digits = |cursor: &Self, mut at: usize| {
            while cursor.byte_at(at).is_ascii_digit() {
                at += 1;
            }
            at
        };
        let whole = digits(self, start + usize::from(self.byte_at(start) == b'-'));
        let mut end = if self.byte_at(whole) == b'.' { digits(self, whole + 1) } else { whole };
        if matches!(self.byte_at(end), b'e' | b'E') {
            end = digits(self, end + 1 + usize::from(matches!(self.byte_at(end + 1), b'+' | b'-')));
        }
        let value = Some(&self.text[start..end]).filter(|_| end > whole)?.parse().ok()?;
        self.at = end;
        Some(value)
    }
}
