//! A position in the text of one instruction, and the tokens that can be read there.

use std::ops::{Range, RangeInclusive};

use crate::Target;
use crate::expr::{self, Symbols, Value};
use crate::suggest::closest;

/// Why text is not an instruction.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct ParseError {
    /// The bytes of the text that are at fault.
    pub span: Range<usize>,
    /// What is wrong, and what would be right.
    pub message: String,
}

pub(super) type Result<T> = std::result::Result<T, ParseError>;

/// Every method skips the blanks before its token.
pub(crate) struct Cursor<'a> {
    pub text: &'a str,
    pub at: usize,
    pub target: Target,
    symbols: &'a dyn Symbols,
    /// The expression whose value is not a number yet.
    pub unknown: Option<Range<usize>>,
}

static IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

#[inline]
pub(super) fn is_in_word(byte: u8) -> bool {
    IN_WORD[usize::from(byte)]
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, target: Target, symbols: &'a dyn Symbols) -> Self {
        Self { text, at: 0, target, symbols, unknown: None }
    }

    /// The byte at `at`; 0 past the end.
    #[inline]
    pub fn byte_at(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    /// Where the next token starts.
    #[inline]
    pub fn start(&mut self) -> usize {
        while matches!(self.byte_at(self.at), b' ' | b'\t' | b'\r' | b'\n') {
            self.at += 1;
        }
        self.at
    }

    /// The next token's first byte; 0 at the end.
    #[inline]
    pub fn peek(&mut self) -> u8 {
        let start = self.start();
        self.byte_at(start)
    }

    #[inline]
    pub fn is_done(&mut self) -> bool {
        self.start() >= self.text.len()
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        // Not `at += usize::from(found)`: when optimizing, rustc 1.95 drops a comparison with a
        // constant that is both converted to a number and branched on. texelc-dev's
        // `tests/all/toolchain.rs` shows it.
        if self.peek() != byte {
            return false;
        }
        self.at += 1;
        true
    }

    #[inline]
    pub fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { self.expected(&format!("`{}`", char::from(byte))) }
    }

    /// The letters, digits and underscores that come next; empty if there are none.
    #[inline]
    pub fn peek_word(&mut self) -> &'a str {
        let start = self.start();
        let rest = &self.text.as_bytes()[start..];
        let length = rest.iter().position(|&byte| !is_in_word(byte)).unwrap_or(rest.len());
        &self.text[start..start + length]
    }

    #[inline]
    pub fn word(&mut self) -> &'a str {
        let word = self.peek_word();
        self.at += word.len();
        word
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let (start, end) = (self.start(), self.at + word.len());
        let found = self.text.as_bytes()[start..].starts_with(word.as_bytes())
            && !is_in_word(self.byte_at(end));
        self.at = if found { end } else { start };
        found
    }

    /// Reads `name(`, or nothing.
    #[inline]
    pub fn eat_call(&mut self, name: &str) -> bool {
        let start = self.start();
        let found = self.eat_word(name) && self.eat(b'(');
        self.at = if found { self.at } else { start };
        found
    }

    /// An error about the text from `start` to here.
    #[cold]
    pub fn fail<T>(&self, start: usize, message: impl Into<String>) -> Result<T> {
        let end = start + self.text.get(start..self.at).map_or(0, |text| text.trim_end().len());
        Err(ParseError { span: start..end, message: message.into() })
    }

    /// An error about the next token.
    #[cold]
    pub fn expected<T>(&mut self, what: &str) -> Result<T> {
        let start = self.start();
        if self.word().is_empty() {
            self.at += self.text[start..].chars().next().map_or(0, char::len_utf8);
        }
        self.fail(start, format!("expected {what}"))
    }

    /// The value of an expression. With `term_only` it stops before any binary operator.
    #[inline]
    pub fn expression(&mut self, term_only: bool) -> Result<Value> {
        if let Some(number) = self.plain_number() {
            return Ok(Value::Number(number));
        }
        let (value, end) = expr::evaluate(self.text, self.at, self.symbols, term_only)?;
        self.at = end;
        Ok(value)
    }

    /// A short decimal or hexadecimal number that no operator follows.
    #[inline]
    fn plain_number(&mut self) -> Option<i64> {
        let start = self.start();
        let (radix, first) = match (self.byte_at(start), self.byte_at(start + 1)) {
            (b'0', b'x') => (16, start + 2),
            (b'0', b'0'..=b'9') => return None,
            _ => (10, start),
        };
        let (mut end, mut value) = (first, 0u32);
        while let Some(digit) = char::from(self.byte_at(end)).to_digit(radix) {
            value = value.checked_mul(radix)?.checked_add(digit)?;
            end += 1;
        }
        let ends = match self.byte_at(end) {
            b' ' => self.byte_at(end + 1).is_ascii_alphabetic(),
            next => matches!(next, 0 | b',' | b')' | b']' | b':'),
        };
        (ends && end > first).then(|| {
            self.at = end;
            value.into()
        })
    }

    /// An expression whose value is known and within `range`. `what` names it in errors.
    #[inline]
    pub fn integer(&mut self, range: RangeInclusive<i64>, what: &str) -> Result<i64> {
        let start = self.start();
        match self.expression(false)? {
            Value::Number(value) if range.contains(&value) => Ok(value),
            Value::Number(value) => {
                let (least, most) = range.into_inner();
                self.fail(start, format!("{what} must be from {least} to {most}, not {value}"))
            }
            _ => self.fail(start, format!("{what} must be a number that is known at this line")),
        }
    }

    /// An integer from 0 to `most`.
    #[inline]
    pub fn unsigned(&mut self, most: u32, what: &str) -> Result<u32> {
        self.integer(0..=most.into(), what).map(|value| value as u32)
    }

    /// Notes that the expression from `start` to here gets its value later.
    pub fn defer(&mut self, start: usize) -> Result<()> {
        match self.unknown.replace(start..self.at) {
            None => Ok(()),
            Some(_) => self.fail(start, "only one operand can depend on a symbol"),
        }
    }

    /// The value of the next word among `names`. `what` names it in errors.
    pub fn choice<T, S: AsRef<str>>(
        &mut self,
        names: impl Iterator<Item = (S, T)> + Clone,
        what: &str,
    ) -> Result<T> {
        let (start, word) = (self.start(), self.word());
        if let Some((_, value)) = names.clone().find(|(name, _)| name.as_ref() == word) {
            return Ok(value);
        }
        let names = names.map(|(name, _)| name);
        let hint =
            closest(word, names.clone()).map(|name| format!("; did you mean `{}`?", name.as_ref()));
        let example =
            || names.into_iter().next().map(|name| format!(", such as `{}`", name.as_ref()));
        self.fail(
            start,
            format!("expected {what} of this GPU{}", hint.or_else(example).unwrap_or_default()),
        )
    }

    /// The index of the next word in `names`.
    pub fn index_in(&mut self, names: &[&str], what: &str) -> Result<u32> {
        self.choice(names.iter().zip(0..), what)
    }

    /// A bracketed list of numbers of `width` bits each, packed from bit 0, and its length.
    pub fn list(
        &mut self,
        lengths: RangeInclusive<u32>,
        width: u32,
        what: &str,
    ) -> Result<(u32, u32)> {
        self.expect(b'[')?;
        let (mut bits, mut count) = (0, 0);
        loop {
            bits |= self.unsigned((1 << width) - 1, what)? << (count * width);
            count += 1;
            if count == *lengths.end() || count >= *lengths.start() && self.peek() != b',' {
                return self.expect(b']').map(|()| (bits, count));
            }
            self.expect(b',')?;
        }
    }

    /// How many operands remain, judging by the commas outside brackets.
    pub fn operands_left(&self) -> usize {
        let (mut depth, mut count) = (0, 1);
        for byte in &self.text.as_bytes()[self.at..] {
            match byte {
                b'[' | b'(' => depth += 1,
                b']' | b')' => depth -= 1i64,
                b',' if depth == 0 => count += 1,
                _ => {}
            }
        }
        count
    }
}
