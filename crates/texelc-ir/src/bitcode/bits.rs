//! The numbers of a bitstream, of fixed or variable width. Nothing is allocated on the word of a
//! length field.

use super::damaged;
use crate::error::Result;

/// Few instructions and symbols have so many operands.
const LONG_RECORD: usize = 24;
/// The bits that one look ahead gives at least.
pub(super) const PEEKED_BITS: u32 = 57;

/// A position in a string of bits, lowest bit first.
#[derive(Clone, Copy)]
pub(super) struct Bits<'a> {
    /// They may go on past `end`, so that a whole word can be read up to there.
    bytes: &'a [u8],
    pub position: usize,
    pub end: usize,
}

/// Apart, so that a position can stay in registers.
#[cold]
fn last_bytes(bytes: &[u8], start: usize) -> u64 {
    let rest = bytes.get(start..).unwrap_or_default();
    rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// Room for `length` operands after the first `count`.
#[inline(always)]
pub(super) fn room(buffer: &mut Vec<u64>, count: usize, length: usize) -> &mut [u64] {
    #[cold]
    fn grow(buffer: &mut Vec<u64>, length: usize) {
        buffer.resize(length, 0);
    }
    if buffer.len() < count + length {
        grow(buffer, count + length);
    }
    &mut buffer[count..count + length]
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0, end: bytes.len() * 8 }
    }

    /// The next [`PEEKED_BITS`] at least, of which those past the end mean nothing.
    #[inline(always)]
    pub fn peek(&self) -> u64 {
        let start = self.position / 8;
        let word = match self.bytes.get(start..start + 8).and_then(<[u8]>::first_chunk) {
            Some(&word) => u64::from_le_bytes(word),
            None => last_bytes(self.bytes, start),
        };
        word >> (self.position % 8)
    }

    /// The `take` methods may run past the end. This says, once for a whole record, if they have.
    #[inline(always)]
    pub fn checked<T>(&self, value: T) -> Result<T> {
        if self.position <= self.end { Ok(value) } else { Err(damaged("it ends too soon")) }
    }

    /// `width` is at most 32.
    #[inline(always)]
    pub fn take_fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += width as usize;
        value
    }

    /// [`Self::take_variable`] for the width that nearly all operands have. It does not branch on
    /// the length of a number below 2^20.
    #[inline(always)]
    pub fn take_operand(&mut self) -> u64 {
        self.take_operand_from(self.peek()).0
    }

    /// The same, where `word` has the next 24 bits at least. Also gives the bits after them.
    #[inline(always)]
    pub fn take_operand_from(&mut self, word: u64) -> (u64, u64) {
        let ends = !word & (1 << 5 | 1 << 11 | 1 << 17 | 1 << 23);
        if ends == 0 {
            let value;
            (value, self.position) = self.long_operand();
            return (value, self.peek());
        }
        let length = ends.trailing_zeros() + 1;
        self.position += length as usize;
        let chunks = (word & (ends ^ (ends - 1))) as u32;
        let pairs = chunks & 0x1_f01f | chunks >> 1 & 0x3e_03e0;
        ((pairs & 0x3ff | pairs >> 2 & 0xf_fc00).into(), word >> length)
    }

    /// Its value, and where it ends.
    #[inline(never)]
    fn long_operand(mut self) -> (u64, usize) {
        (self.take_variable(6), self.position)
    }

    /// Chunks of `width` bits, whose top bit says that another follows. A number of more than 64
    /// bits counts as running past the end.
    #[inline(always)]
    pub fn take_variable(&mut self, width: u32) -> u64 {
        let (more, chunk) = (1 << (width - 1), self.take_fixed(width));
        let (mut value, mut shift, mut goes_on) =
            (chunk & (more - 1), width - 1, chunk & more != 0);
        while goes_on {
            if shift >= 64 {
                self.position = self.end + 1;
                break;
            }
            let chunk = self.take_fixed(width);
            value |= (chunk & (more - 1)) << shift;
            (shift, goes_on) = (shift + width - 1, chunk & more != 0);
        }
        value
    }

    #[inline]
    pub fn fixed(&mut self, width: u32) -> Result<u64> {
        let value = self.take_fixed(width);
        self.checked(value)
    }

    pub fn variable(&mut self, width: u32) -> Result<u64> {
        let value = self.take_variable(width);
        self.checked(value)
    }

    /// The length of an array, whose elements have a bit or more.
    #[inline(always)]
    fn plausible(&self, length: u64) -> Result<usize> {
        let most = (self.end.saturating_sub(self.position) as u64).min(crate::limits::OBJECT_BYTES);
        if length <= most { Ok(length as usize) } else { Err(damaged("a record is too long")) }
    }

    /// A length, and that many elements, which go after the first `count` in `buffer`. Gives the
    /// new count.
    #[inline(always)]
    pub fn take_array(
        &mut self,
        buffer: &mut Vec<u64>,
        count: usize,
        element: impl Fn(&mut Self) -> u64,
    ) -> Result<usize> {
        let length = self.take_operand();
        let length = self.plausible(length)?;
        for operand in room(buffer, count, length) {
            *operand = element(self);
        }
        Ok(count + length)
    }

    /// A record without an abbreviation. Gives its code, and how many operands it has. One look at
    /// the bits serves two numbers.
    #[inline(always)]
    pub fn take_plain_record(&mut self, buffer: &mut Vec<u64>) -> Result<(u64, usize)> {
        let (code, rest) = self.take_operand_from(self.peek());
        let length = self.take_operand_from(rest).0;
        let length = self.plausible(length)?;
        let operands = room(buffer, 0, length);
        if length >= LONG_RECORD {
            self.position = self.long_record(operands);
            return Ok((code, length));
        }
        let (pairs, last) = operands.as_chunks_mut();
        for pair in pairs {
            let (first, rest) = self.take_operand_from(self.peek());
            *pair = [first, self.take_operand_from(rest).0];
        }
        if let [last] = last {
            *last = self.take_operand();
        }
        Ok((code, length))
    }

    /// Such a record is mostly text, where each character has two chunks. Gives where it ends.
    #[inline(never)]
    fn long_record(mut self, mut operands: &mut [u64]) -> usize {
        const FIRST_CHUNKS: u64 = 0x0200_2002_0020;
        while !operands.is_empty() {
            let word = self.peek();
            let count = match operands.first_chunk_mut::<4>() {
                Some(four) if word & (FIRST_CHUNKS | FIRST_CHUNKS << 6) == FIRST_CHUNKS => {
                    *four = [0, 12, 24, 36].map(|at| word >> at & 0x1f | word >> at >> 1 & 0x3e0);
                    self.position += 48;
                    4
                }
                _ => {
                    operands[0] = self.take_operand_from(word).0;
                    1
                }
            };
            operands = &mut operands[count..];
        }
        self.position
    }

    /// `length` bytes between 32-bit boundaries.
    pub fn aligned(&mut self, length: u64) -> Result<Self> {
        let start = self.position.next_multiple_of(32);
        let end = usize::try_from(length)
            .ok()
            .and_then(|length| length.checked_mul(8)?.checked_add(start));
        let end = end.filter(|&end| end <= self.end).ok_or_else(|| damaged("it ends too soon"))?;
        self.position = end.next_multiple_of(32).min(self.end);
        Ok(Self { bytes: &self.bytes[start / 8..], position: 0, end: end - start })
    }

    pub fn own_bytes(&self) -> &'a [u8] {
        &self.bytes[..self.end / 8]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_record_is_read_as_its_operands_are() {
        // Characters, with a few bits turned over.
        let is_set = |bit: usize| (0x0a1 >> (bit % 12) & 1 != 0) != bit.is_multiple_of(173);
        let byte = |index: usize| (0..8).map(|bit| u8::from(is_set(8 * index + bit)) << bit).sum();
        let bytes: Vec<u8> = (0..600).map(byte).collect();
        for position in 0..36 {
            let (mut bits, mut found) = (Bits { position, ..Bits::new(&bytes) }, [0; 101]);
            let end = bits.long_record(&mut found);
            assert_eq!(found, std::array::from_fn(|_| bits.take_variable(6)));
            assert_eq!(end, bits.position);
        }
    }
}
