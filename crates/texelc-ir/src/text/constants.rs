//! Operands: local names, literals, aggregates and constant expressions.

use super::{Reader, moved_to};
use crate::build::Operand;
use crate::error::{Result, ensure};
use crate::{BinaryOp, CastOp, Constant, Error, Flags, Type, TypeId};
use texelc_isa::rounding::{nearest_bfloat, nearest_half};

impl Reader<'_, '_> {
    #[inline(always)]
    pub(super) fn typed_value(&mut self) -> Result<Operand> {
        let ty = self.ty()?;
        self.value(ty)
    }

    /// `N` typed values between commas.
    #[inline]
    pub(super) fn typed_values<const N: usize>(&mut self) -> Result<[Operand; N]> {
        let mut values = [self.typed_value()?; N];
        for value in &mut values[1..] {
            self.cursor.expect(b',')?;
            *value = self.typed_value()?;
        }
        Ok(values)
    }

    #[inline(always)]
    pub(super) fn value(&mut self, ty: TypeId) -> Result<Operand> {
        if self.cursor.peek() == b'%' { self.local(ty) } else { self.constant_value(ty) }
    }

    fn constant_value(&mut self, ty: TypeId) -> Result<Operand> {
        if matches!(ty, TypeId::I32 | TypeId::I64)
            && let Some((number, end)) = self.cursor.small_number(0)
        {
            self.cursor.advance(end);
            return Ok(self
                .builder
                .bits(ty, if ty == TypeId::I32 { number & 0xffff_ffff } else { number }));
        }
        if ty == TypeId::FLOAT
            && let Some((bits, length)) = self.cursor.window().and_then(printed_float)
        {
            self.cursor.advance(length);
            return Ok(self.builder.bits(ty, bits.into()));
        }
        self.builder.expect_value_type(ty)?;
        self.constant(ty)
    }

    /// Unlike a value, a constant may be as large as a global.
    pub(super) fn constant(&mut self, ty: TypeId) -> Result<Operand> {
        let start = self.cursor;
        let shape = self.builder.module.types[ty];
        match start.peek() {
            b'0'..=b'9' | b'-' | b'+' => return self.number(ty),
            b'u' | b's' if start.byte(1) == b'0' => return self.number(ty),
            b'<' | b'[' | b'{' => return self.nested(|reader| reader.aggregate(ty)),
            b'@' => return self.global_address(ty),
            _ => {}
        }
        match (self.cursor.word(), shape) {
            ("true", Type::Int(1)) => Ok(self.builder.bits(ty, 1)),
            ("false", Type::Int(1)) | ("null", Type::Ptr(_)) => Ok(self.builder.bits(ty, 0)),
            ("undef", _) => Ok(self.builder.undef(ty)),
            ("poison", _) => Ok(self.builder.constant(ty, Constant::Poison)),
            ("zeroinitializer", _) => Ok(self.builder.constant(ty, Constant::Zero)),
            ("c", _) => {
                let bytes = self.cursor.bytes()?;
                self.builder.bytes(ty, &bytes).map_err(moved_to(start.offset()))
            }
            (word, _) => match self.nested(|reader| reader.expression(word, ty))? {
                Some(value) => self
                    .builder
                    .expect_type(value, ty, "this expression")
                    .map(|()| value)
                    .map_err(moved_to(start.offset())),
                None => Err(start.expected(&format!("a value of type {}", self.builder.show(ty)))),
            },
        }
    }

    fn typed_constant(&mut self) -> Result<Operand> {
        let ty = self.ty()?;
        ensure!(ty != TypeId::VOID, self.cursor.offset(), "no value has type `void`");
        self.constant(ty)
    }

    fn number(&mut self, ty: TypeId) -> Result<Operand> {
        let (start, text) = (self.cursor, self.cursor.peek_literal());
        self.cursor.advance(text.len());
        let types = &self.builder.module.types;
        let operand = match types[ty] {
            Type::Int(bits) => integer(text, bits > 128).map(|(high, low)| match bits {
                ..=64 => self.builder.integer(ty, low as i128),
                _ => self.builder.wide_integer(ty, high, low),
            }),
            Type::Half | Type::BFloat | Type::Float | Type::Double => {
                float(text, ty).map(|bits| bits.map(|bits| self.builder.bits(ty, bits)))
            }
            _ => None,
        };
        let wrong = || start.expected(&format!("a value of type {}", self.builder.show(ty)));
        operand.ok_or_else(wrong)?.map_err(moved_to(start.offset()))
    }

    fn aggregate(&mut self, ty: TypeId) -> Result<Operand> {
        let start = self.cursor;
        let types = &self.builder.module.types;
        let (open, close): (&[u8], &[u8]) = match types[ty] {
            Type::Vector(..) => (b"<", b">"),
            Type::Array(..) => (b"[", b"]"),
            Type::Struct(_) if types.is_packed(ty) => (b"<{", b"}>"),
            Type::Struct(_) => (b"{", b"}"),
            _ => return Err(start.expected(&format!("a value of type {}", self.builder.show(ty)))),
        };
        open.iter().try_for_each(|&byte| self.cursor.expect(byte))?;
        let mut members = smallvec::SmallVec::<[Operand; 16]>::new();
        self.list(close[0], |reader| reader.typed_constant().map(|member| members.push(member)))?;
        close[1..].iter().try_for_each(|&byte| self.cursor.expect(byte))?;
        self.builder.aggregate(ty, &members).map_err(moved_to(start.offset()))
    }

    /// The constant expression that starts with `word`, if any does.
    pub(super) fn expression(&mut self, word: &str, ty: TypeId) -> Result<Option<Operand>> {
        let operation = (CastOp::from_name(word), BinaryOp::from_name(word));
        if operation == (None, None)
            && !matches!(
                word,
                "getelementptr"
                    | "splat"
                    | "select"
                    | "icmp"
                    | "fcmp"
                    | "extractelement"
                    | "insertelement"
                    | "shufflevector"
                    | "fneg"
            )
        {
            return Ok(None);
        }
        let flags = self.flags(word);
        let comparison =
            if word.ends_with("cmp") { Some(self.comparison(word == "fcmp")?) } else { None };
        if self.cursor.eat_word("inrange") {
            self.cursor.skip_group()?;
        }
        self.cursor.expect(b'(')?;
        let mut element = TypeId::VOID;
        if word == "getelementptr" {
            element = self.ty()?;
            self.cursor.expect(b',')?;
        }
        let mut args = Vec::new();
        let mut target = ty;
        self.list(b')', |reader| {
            reader.cursor.eat_word("inrange");
            let arg = reader.typed_constant()?;
            args.push(arg);
            if operation.0.is_some() {
                reader.cursor.expect_word("to")?;
                target = reader.ty()?;
            }
            reader.builder.expect_value_type(arg.ty)
        })?;
        let builder = &mut *self.builder;
        let value = match (operation, word, comparison, &args[..]) {
            ((Some(op), _), .., &[a]) => builder.constant_cast(op, a, target),
            ((_, Some(op)), .., &[a, b]) => builder.constant_binary(op, flags, a, b),
            (.., Some(op), &[a, b]) => builder.compare(op, flags, a, b),
            (_, "getelementptr", _, [base, indices @ ..]) => {
                builder.element_pointer(element, flags, *base, indices, true)
            }
            (_, "splat", _, &[a]) => builder.splat(ty, a),
            (_, "fneg", _, &[a]) => builder.fneg(flags, a),
            (_, "select", _, &[a, b, c]) => builder.select(Flags::empty(), [a, b, c]),
            (_, "extractelement", _, &[a, b]) => builder.extract_element(a, b),
            (_, "insertelement", _, &[a, b, c]) => builder.insert_element([a, b, c]),
            (_, "shufflevector", _, &[a, b, c]) => builder.shuffle([a, b, c]),
            _ => Err(builder.error(format!("`{word}` does not take {} operands", args.len()))),
        };
        value.map(Some)
    }
}

/// The bits and length of a `float` in one of the two forms that LLVM prints, if it is an ordinary
/// number: `0x` and 16 digits, or as in `-2.500000e-01`.
fn printed_float(text: &[u8; 19]) -> Option<(u32, usize)> {
    const POWERS: [f64; 16] =
        [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
    let digits = |text: &[u8], radix: u32| {
        text.iter().try_fold(0u64, |value, &byte| {
            Some(value * u64::from(radix) + u64::from(char::from(byte).to_digit(radix)?))
        })
    };
    let (sign, unsigned) = if text[0] == b'-' { (-1.0, &text[1..14]) } else { (1.0, &text[..13]) };
    let (wide, length) = match *unsigned {
        _ if text.starts_with(b"0x") && text[11..18] == *b"0000000" => {
            (f64::from_bits(digits(&text[2..11], 16)? << 28), 18)
        }
        [
            whole @ b'0'..=b'9',
            b'.',
            ref fraction @ ..,
            b'e',
            direction @ (b'+' | b'-'),
            b'0',
            exponent @ b'0'..=b'9',
            _,
        ] => {
            // Both factors are exact, so one operation rounds as a full parser would.
            let mantissa =
                sign * (u64::from(whole - b'0') * 1_000_000 + digits(fraction, 10)?) as f64;
            let exponent = usize::from(exponent - b'0');
            let value = match exponent.checked_sub(6) {
                _ if direction == b'-' => mantissa / POWERS[6 + exponent],
                Some(excess) => mantissa * POWERS[excess],
                None => mantissa / POWERS[6 - exponent],
            };
            (value, if sign < 0.0 { 13 } else { 12 })
        }
        _ => return None,
    };
    let is_whole_token = matches!(text[length], b',' | b')' | b'\n' | b' ');
    (is_whole_token && f64::from(wide as f32) == wide).then_some(((wide as f32).to_bits(), length))
}

/// The upper and the lower half of a number of up to 128 bits, or if it `is_wide` of up to 256.
fn integer(text: &str, is_wide: bool) -> Option<(u128, u128)> {
    let (digits, radix) = match text.as_bytes() {
        [b'u' | b's', b'0', b'x', digits @ ..] => (digits, 16),
        [b'-' | b'+', digits @ ..] | digits => (digits, 10),
    };
    // Fifteen digits at a time fit in a word.
    let append = |(high, low): (u128, u128), digits: &[u8]| {
        let (value, factor) = digits.iter().try_fold((0u64, 1u64), |(value, factor), &digit| {
            let digit = char::from(digit).to_digit(radix)?;
            Some((value * u64::from(radix) + u64::from(digit), factor * u64::from(radix)))
        })?;
        let (low, carry) = low.carrying_mul(factor.into(), value.into());
        Some((high.checked_mul(factor.into())?.checked_add(carry)?, low))
    };
    let (high, low) = digits.chunks(15).try_fold((0, 0), append).filter(|_| !digits.is_empty())?;
    match text.as_bytes()[0] {
        // LLVM takes the highest bit that is set as the sign.
        b's' => {
            let unused = low.leading_zeros() % 128;
            let value = (low as i128) << unused >> unused;
            (high == 0).then_some(((value >> 127) as u128, value as u128))
        }
        b'-' => (is_wide || high == 0 && low <= 1 << 127)
            .then(|| ((!high).wrapping_add((low == 0).into()), low.wrapping_neg())),
        _ => (is_wide || high == 0).then_some((high, low)),
    }
}

/// The bits of a float literal. Unless it is marked `0xH` or `0xR`, it spells a `double`, which
/// the type must hold exactly.
fn float(text: &str, ty: TypeId) -> Option<Result<u64>> {
    let wide = match (text.as_bytes(), ty) {
        ([b'0', b'x', b'H', ..], TypeId::HALF) | ([b'0', b'x', b'R', ..], TypeId::BFLOAT) => {
            return u16::from_str_radix(&text[3..], 16).ok().map(|bits| Ok(bits.into()));
        }
        ([b'0', b'x', ..], _) => f64::from_bits(u64::from_str_radix(&text[2..], 16).ok()?),
        _ if text.as_bytes().contains(&b'.') => text.parse().ok()?,
        _ => return None,
    };
    let (bits, rounded, mantissa, exponent) = match ty {
        TypeId::FLOAT => ((wide as f32).to_bits().into(), f64::from(wide as f32), 23, 8),
        TypeId::HALF => (nearest_half(wide).to_bits().into(), nearest_half(wide).to_f64(), 10, 5),
        TypeId::BFLOAT => {
            (nearest_bfloat(wide).to_bits().into(), nearest_bfloat(wide).to_f64(), 7, 8)
        }
        _ => return Some(Ok(wide.to_bits())),
    };
    Some(if rounded == wide {
        Ok(bits)
    } else if wide.is_nan() && wide.to_bits().trailing_zeros() >= 52 - mantissa {
        // A conversion would make a signalling NaN quiet.
        let magnitude = wide.to_bits() >> (52 - mantissa) & ((1 << (mantissa + exponent)) - 1);
        Ok(wide.to_bits() >> 63 << (mantissa + exponent) | magnitude)
    } else {
        let error = Error::of_file(format!("this type cannot hold {text} exactly"));
        Err(error.help(format!(
            "write the nearest value that it can hold, 0x{:016X}",
            rounded.to_bits()
        )))
    })
}
