//! Cuts assembly text into statements, and statements into names, strings and commas.

use std::borrow::Cow;
use std::ops::Range;

use super::{Outcome, fail};
use crate::ParseError;
use crate::expr::name_length;

/// What is left of a line without its comment; also a part of one, such as a name.
#[derive(Clone, Copy, Debug)]
pub(super) struct Statement<'a> {
    /// Has no blank at either end.
    pub text: &'a str,
    /// Where `text` starts in the file.
    pub start: usize,
}

/// Turns `/* */` comments into blanks, so that every offset stays the same. One that is never
/// closed stays, and is reported as the statement that it spoils.
pub(super) fn without_block_comments(source: &str) -> Cow<'_, str> {
    if memchr::memmem::find(source.as_bytes(), b"/*").is_none() {
        return source.into();
    }
    let mut clean = String::with_capacity(source.len());
    let mut rest = source;
    while let Some(at) = rest.find([';', '/', '"']) {
        clean.push_str(&rest[..at]);
        rest = &rest[at..];
        let length = if rest.starts_with("/*") {
            let Some(inside) = rest[2..].find("*/") else { break };
            clean.extend(std::iter::repeat_n(' ', inside + 4));
            rest = &rest[inside + 4..];
            continue;
        } else if rest.starts_with('/') && !rest.starts_with("//") {
            1
        } else if let length @ 1.. = name_length(rest) {
            length
        } else {
            rest.find('\n').unwrap_or(rest.len())
        };
        clean.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    clean.push_str(rest);
    clean.into()
}

/// The next line, whole, and moves `at` past it.
pub(super) fn next_line<'a>(source: &'a str, at: &mut usize) -> Option<&'a str> {
    let rest = source.get(*at..).filter(|rest| !rest.is_empty())?;
    let line = &rest[..memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())];
    *at += line.len() + 1;
    Some(line)
}

/// The next line that holds more than a comment.
pub(super) fn next_statement<'a>(source: &'a str, at: &mut usize) -> Option<Statement<'a>> {
    loop {
        let start = *at;
        let rest = source.get(start..).filter(|rest| !rest.is_empty())?;
        // Most lines hold no comment, and one search shows it.
        let line = match memchr::memchr3(b'\n', b';', b'/', rest.as_bytes()) {
            Some(end) if rest.as_bytes()[end] == b'\n' => {
                *at += end + 1;
                &rest[..end]
            }
            _ => next_line(source, at).map(|line| &line[..comment_start(line)])?,
        };
        let text = line.trim_ascii_start();
        let (start, text) = (start + line.len() - text.len(), text.trim_ascii_end());
        if !text.is_empty() && !text.starts_with('#') {
            return Some(Statement { text, start });
        }
    }
}

fn comment_start(line: &str) -> usize {
    let mut at = 0;
    while let Some(found) = memchr::memchr3(b';', b'/', b'"', &line.as_bytes()[at..]) {
        at += found;
        match line.as_bytes()[at..] {
            [b';', ..] | [b'/', b'/', ..] => return at,
            [b'/', ..] => at += 1,
            _ => match name_length(&line[at..]) {
                0 => break,
                length => at += length,
            },
        }
    }
    line.len()
}

impl<'a> Statement<'a> {
    pub fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// Moves an error in `text` to its place in the file.
    pub fn locate(&self, mut error: ParseError) -> ParseError {
        error.span = self.start + error.span.start..self.start + error.span.end;
        error
    }

    /// Splits off the first `length` bytes.
    pub fn take(&mut self, length: usize) -> Statement<'a> {
        let taken = Statement { text: &self.text[..length], start: self.start };
        let rest = self.text[length..].trim_ascii_start();
        *self = Statement { text: rest, start: self.span().end - rest.len() };
        taken
    }

    pub fn eat(&mut self, mark: char) -> bool {
        let found = self.text.starts_with(mark);
        if found {
            self.take(mark.len_utf8());
        }
        found
    }

    /// Takes a plain or quoted name.
    pub fn name(&mut self) -> Option<Statement<'a>> {
        Some(name_length(self.text)).filter(|&length| length > 0).map(|length| self.take(length))
    }

    pub fn expect_name(&mut self) -> Outcome<Statement<'a>> {
        self.name().map_or_else(|| self.expected("a name"), Ok)
    }

    pub fn expect_string(&mut self) -> Outcome<Vec<u8>> {
        match name_length(self.text) {
            length @ 1.. if self.text.starts_with('"') => Ok(unquote(self.take(length).text)),
            _ => self.expected("a string in double quotes"),
        }
    }

    pub fn expect_comma(&mut self) -> Outcome {
        if self.eat(',') { Ok(()) } else { self.expected("a comma") }
    }

    pub fn expect_end(&self) -> Outcome {
        if self.text.is_empty() { Ok(()) } else { self.expected("the end of the line") }
    }

    pub fn expected<T>(&self, what: &str) -> Outcome<T> {
        fail(self.start..self.start, format!("expected {what}"))
    }
}

/// The name that a plain or quoted spelling stands for.
pub(super) fn name_of(spelling: &str) -> Cow<'_, str> {
    if spelling.starts_with('"') {
        String::from_utf8_lossy(&unquote(spelling)).into_owned().into()
    } else {
        spelling.into()
    }
}

/// The bytes of a string that has both its quotes.
fn unquote(quoted: &str) -> Vec<u8> {
    let mut rest = &quoted.as_bytes()[1..quoted.len() - 1];
    let mut bytes = Vec::with_capacity(rest.len());
    loop {
        let (byte, length) = match *rest {
            [] => return bytes,
            [b'\\', b'0'..=b'7', ..] => escaped_number(rest, 1, 3, 8),
            [b'\\', b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit() => {
                escaped_number(rest, 2, usize::MAX, 16)
            }
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b'b', ..] => (8, 2),
            [b'\\', b'f', ..] => (12, 2),
            [b'\\', other, ..] => (other, 2),
            [plain, ..] => (plain, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
}

/// The byte that the digits from `escape[skip]` on stand for, and the whole escape's length.
fn escaped_number(escape: &[u8], skip: usize, most: usize, radix: u8) -> (u8, usize) {
    let digits = escape[skip..]
        .iter()
        .take(most)
        .map_while(|&digit| char::from(digit).to_digit(radix.into()));
    digits.fold((0, skip), |(value, length), digit| {
        (value.wrapping_mul(radix).wrapping_add(digit as u8), length + 1)
    })
}
