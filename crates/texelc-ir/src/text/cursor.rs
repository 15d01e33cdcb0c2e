//! Reads tokens in place. Between calls the position is always at the start of a token.

use super::piece::{find, inert_bytes, name_bytes, position, run};
use crate::Error;
use crate::error::{Result, ensure};
use std::borrow::Cow;

const SPACE: u8 = 1;
const KEYWORD: u8 = 2;
const NAME: u8 = 4;

/// For each byte, the kinds of token that it continues. A comment counts as space.
static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte] = match byte as u8 {
            b' ' | b'\t' | b'\r' | b'\n' | b';' | b'/' | 0x0c => SPACE,
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => KEYWORD | NAME,
            b'.' | b'-' | b'$' => NAME,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    position: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut cursor = Self { text, position: 0 };
        cursor.skip_space();
        cursor
    }

    #[inline(always)]
    pub fn offset(&self) -> u32 {
        self.position as u32
    }

    /// A cursor at a token that was passed earlier.
    pub fn at(&self, offset: u32) -> Self {
        Self { text: self.text, position: offset as usize }
    }

    pub fn at_end(&self) -> bool {
        self.position >= self.text.len()
    }

    /// The byte `ahead` places on; 0 past the end.
    #[inline(always)]
    pub fn byte(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.position + ahead).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub fn peek(&self) -> u8 {
        self.byte(0)
    }

    #[inline(always)]
    fn is(&self, ahead: usize, class: u8) -> bool {
        CLASSES[usize::from(self.byte(ahead))] & class != 0
    }

    #[inline(always)]
    pub fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.position..).unwrap_or_default()
    }

    pub fn rest_of_line(&self) -> &'a [u8] {
        let rest = self.rest();
        &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())]
    }

    /// The next `N` bytes, for the shortcuts that take the commonest spellings at a glance. Near
    /// the end of the text there are none, and the general rules do the work.
    #[inline(always)]
    pub fn window<const N: usize>(&self) -> Option<&'a [u8; N]> {
        self.text.as_bytes().get(self.position..)?.first_chunk()
    }

    /// Passes `length` bytes and the space after them.
    #[inline(always)]
    pub fn advance(&mut self, length: usize) {
        self.position += length;
        let is_token = |byte: u8| CLASSES[usize::from(byte)] != SPACE;
        match self.window() {
            Some(&[next, _, _, _]) if is_token(next) => {}
            Some(&[b' ', next, _, _]) if is_token(next) => self.position += 1,
            Some(&[b'\n', b' ', b' ', next]) if is_token(next) => self.position += 3,
            _ => self.skip_space(),
        }
    }

    /// The name after the sigil here, if it is neither quoted nor a number.
    #[inline(always)]
    pub fn peek_bare_name(&self) -> Option<&'a str> {
        let name = self.slice(1, self.run(1, NAME));
        name.starts_with(|first: char| !first.is_ascii_digit()).then_some(name)
    }

    #[inline(never)]
    fn skip_space(&mut self) {
        loop {
            self.position += run(self.rest(), |piece| find(piece, *b" \n"));
            self.position += match self.rest() {
                [b'\t' | b'\r' | 0x0c, ..] => 1,
                rest @ [b';', ..] => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
                [b'/', b'*', rest @ ..] => match memchr::memmem::find(rest, b"*/") {
                    Some(end) => end + 4,
                    None => return,
                },
                _ => return,
            };
        }
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.advance(1);
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected_byte(byte)) }
    }

    #[cold]
    fn expected_byte(&self, byte: u8) -> Box<Error> {
        self.expected(&format!("`{}`", char::from(byte)))
    }

    #[cold]
    pub fn expected(&self, wanted: &str) -> Box<Error> {
        let rest = self.text.get(self.position..).unwrap_or_default();
        let Some(first) = rest.chars().next() else {
            return Error::at(self.offset(), format!("expected {wanted}, but the file ends"));
        };
        let length = if first.is_ascii_alphanumeric() || "%@!#-".contains(first) {
            self.run(1, NAME).min(40)
        } else {
            first.len_utf8()
        };
        let found = rest[..length].replace(char::is_control, "\u{fffd}");
        Error::at(self.offset(), format!("expected {wanted}, found `{found}`"))
    }

    /// The end of the run of `class` that starts `from` bytes on.
    #[inline(always)]
    fn run(&self, from: usize, class: u8) -> usize {
        let rest = self.rest().get(from..).unwrap_or_default();
        if class == NAME {
            return from + run(rest, name_bytes);
        }
        from + rest
            .iter()
            .position(|&byte| CLASSES[usize::from(byte)] & class == 0)
            .unwrap_or(rest.len())
    }

    #[inline(always)]
    fn slice(&self, from: usize, to: usize) -> &'a str {
        self.text.get(self.position + from..self.position + to).unwrap_or_default()
    }

    /// The keyword here, or the empty string.
    #[inline(always)]
    pub fn peek_word(&self) -> &'a str {
        self.slice(0, self.run(0, KEYWORD))
    }

    #[inline(always)]
    pub fn word(&mut self) -> &'a str {
        let word = self.peek_word();
        self.advance(word.len());
        word
    }

    #[inline(always)]
    pub fn at_word(&self, word: &str) -> bool {
        self.rest().starts_with(word.as_bytes())
            && !self.is(word.len(), NAME)
            && self.byte(word.len()) != b':'
    }

    #[inline(always)]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.at_word(word);
        if found {
            self.advance(word.len());
        }
        found
    }

    #[inline(always)]
    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    /// Reads the keyword here if `meaning` knows it.
    #[inline(always)]
    pub fn keyword<T>(&mut self, meaning: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        let word = self.peek_word();
        let found = meaning(word)
            .filter(|_| !self.is(word.len(), NAME) && self.byte(word.len()) != b':')?;
        self.advance(word.len());
        Some(found)
    }

    /// Reads `, word` if that is next.
    #[inline]
    pub fn eat_option(&mut self, word: &str) -> bool {
        let mut ahead = *self;
        let found = ahead.eat(b',') && ahead.eat_word(word);
        if found {
            *self = ahead;
        }
        found
    }

    /// Reads a comma, unless metadata follows it.
    #[inline]
    pub fn eat_operand_comma(&mut self) -> bool {
        let mut ahead = *self;
        let found = ahead.eat(b',') && ahead.peek() != b'!';
        if found {
            *self = ahead;
        }
        found
    }

    /// The value and the end of up to 18 digits that start `from` bytes on, if no name goes on
    /// after them.
    #[inline(always)]
    pub fn small_number(&self, from: usize) -> Option<(u64, usize)> {
        let (mut value, mut end) = (0u64, from);
        while let digit @ 0..=9 = self.byte(end).wrapping_sub(b'0') {
            value = value.wrapping_mul(10).wrapping_add(digit.into());
            end += 1;
        }
        ((1..=18).contains(&(end - from)) && !self.is(end, NAME)).then_some((value, end))
    }

    #[inline]
    pub fn unsigned(&mut self) -> Result<u64> {
        let wide = || self.peek_word().parse().ok().map(|value| (value, self.peek_word().len()));
        let (value, end) =
            self.small_number(0).or_else(wide).ok_or_else(|| self.expected("a number"))?;
        self.advance(end);
        Ok(value)
    }

    /// `(N)`
    pub fn parenthesized_number(&mut self) -> Result<u64> {
        self.expect(b'(')?;
        let value = self.unsigned()?;
        self.expect(b')')?;
        Ok(value)
    }

    /// The text of the numeric literal here.
    #[inline]
    pub fn peek_literal(&self) -> &'a str {
        let end = self.run(1, NAME);
        self.slice(0, if self.byte(end) == b'+' { self.run(end + 1, KEYWORD) } else { end })
    }

    /// The name that starts `from` bytes on, bare or quoted, still escaped; and its end.
    #[inline]
    fn name_at(&self, from: usize) -> Option<(&'a str, usize)> {
        if self.byte(from) == b'"' {
            let end = from + 1 + position(&self.rest()[from + 1..], b'"')?;
            return Some((self.slice(from + 1, end), end + 1));
        }
        let end = self.run(from, NAME);
        (end > from).then(|| (self.slice(from, end), end))
    }

    /// Reads a sigil and the name after it, still escaped.
    #[inline]
    pub fn name(&mut self, sigil: u8) -> Result<&'a str> {
        let name = self.name_at(1).filter(|_| self.peek() == sigil);
        let (name, end) = name.ok_or_else(|| {
            self.expected(&format!("a name that starts with `{}`", char::from(sigil)))
        })?;
        self.advance(end);
        Ok(name)
    }

    /// Reads `name:` if that is next.
    pub fn label(&mut self) -> Option<&'a str> {
        let (name, end) = self.name_at(0).filter(|&(_, end)| self.byte(end) == b':')?;
        self.advance(end + 1);
        Some(name)
    }

    fn quoted(&mut self) -> Result<&'a str> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let (text, end) = self
            .name_at(0)
            .ok_or_else(|| Error::at(self.offset(), "this string has no closing quote"))?;
        self.advance(end);
        Ok(text)
    }

    pub fn bytes(&mut self) -> Result<Cow<'a, [u8]>> {
        self.quoted().map(unescape_bytes)
    }

    pub fn text(&mut self) -> Result<Cow<'a, str>> {
        self.quoted().map(unescape)
    }

    pub fn string(&mut self) -> Result<String> {
        self.text().map(Cow::into_owned)
    }

    /// A string, and where each of its bytes stands. Those of a string that is no UTF-8 are left out.
    pub fn located_string(&mut self) -> Result<(String, Vec<u32>)> {
        let (mut offset, written) = (self.offset() + 1, self.name_at(0).map_or("", |name| name.0));
        let (text, mut offsets, mut rest) = (self.string()?, Vec::new(), written.as_bytes());
        while let Some((_, length)) = first_unescaped(rest) {
            offsets.push(offset);
            (offset, rest) = (offset + length as u32, &rest[length..]);
        }
        offsets.truncate(if offsets.len() == text.len() { text.len() } else { 0 });
        Ok((text, offsets))
    }

    /// Passes one token, or a bracket with all that it holds.
    pub fn skip_group(&mut self) -> Result<()> {
        let (start, mut depth) = (self.offset(), 0usize);
        loop {
            ensure!(!self.at_end(), start, "the file ends before this is complete");
            match self.peek() {
                b'"' => drop(self.quoted()?),
                b'(' | b'[' | b'{' | b'<' => {
                    depth += 1;
                    self.advance(1);
                }
                b')' | b']' | b'}' | b'>' => {
                    depth = depth.checked_sub(1).ok_or_else(|| self.expected("a value"))?;
                    self.advance(1);
                }
                _ if depth == 0 => self.advance(self.run(0, NAME).max(1)),
                _ => self.advance(1 + run(&self.rest()[1..], inert_bytes)),
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }
}

#[inline(always)]
pub(super) fn is_name_byte(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & NAME != 0
}

/// Replaces `\\` and `\XX`.
fn unescape_bytes(text: &str) -> Cow<'_, [u8]> {
    let mut rest = text.as_bytes();
    if !rest.contains(&b'\\') {
        return rest.into();
    }
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some((byte, length)) = first_unescaped(rest) {
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes.into()
}

/// The first byte of a string, and how many spell it.
#[inline]
fn first_unescaped(text: &[u8]) -> Option<(u8, usize)> {
    let digit = |byte: u8| char::from(byte).to_digit(16).unwrap_or(0) as u8;
    match *text {
        [] => None,
        [b'\\', b'\\', ..] => Some((b'\\', 2)),
        [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
            Some((digit(high) << 4 | digit(low), 3))
        }
        [byte, ..] => Some((byte, 1)),
    }
}

pub(super) fn unescape(name: &str) -> Cow<'_, str> {
    match unescape_bytes(name) {
        Cow::Borrowed(_) => name.into(),
        Cow::Owned(bytes) => String::from_utf8_lossy(&bytes).into_owned().into(),
    }
}
