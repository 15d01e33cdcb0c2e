//! Abbreviations, which shorten the records of a bitstream: their definitions, and their fields.

use super::bits::{Bits, PEEKED_BITS};
use super::damaged;
use crate::error::Result;
use smallvec::SmallVec;

/// LLVM's longest abbreviation has a third of this. The limit bounds the work per input bit.
const MAX_ABBREVIATION: u64 = 64;

#[derive(Clone, Copy)]
pub(super) enum Field {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    /// The same with a width of 6.
    Operand,
    Char6,
}

impl Field {
    /// The most bits of a look ahead that it uses up. After a rare kind, a new look is taken.
    fn reach(self) -> u32 {
        match self {
            Field::Fixed(width) => width,
            Field::Operand => 24,
            _ => 0,
        }
    }
}

/// One item of an abbreviation's definition. The item after an array is its element.
enum Item {
    Scalar(Field),
    Array,
    Blob,
}

/// What follows the scalars of an abbreviation.
#[derive(Clone, Copy)]
pub(super) enum Tail {
    None,
    Array(Field),
    Blob,
    /// An error only if a record uses it.
    Malformed,
}

pub(super) struct Abbreviation {
    pub code: Field,
    /// Each with whether it may lie beyond the bits that were looked at for those before it.
    pub scalars: SmallVec<[(Field, bool); 5]>,
    pub tail: Tail,
}

impl<'a> Bits<'a> {
    /// `word` has the next bits, as far as the field may [reach](Field::reach). Also gives the bits
    /// after it.
    #[inline(always)]
    pub fn take_scalar_from(&mut self, word: u64, field: Field) -> (u64, u64) {
        match field {
            Field::Operand => self.take_operand_from(word),
            Field::Fixed(width) => {
                self.position += width as usize;
                (word & ((1 << width) - 1), word >> width)
            }
            Field::Literal(value) => (value, word),
            Field::Variable(width) => (self.take_variable(width), self.peek()),
            Field::Char6 => (self.take_char6(), self.peek()),
        }
    }

    #[inline(always)]
    fn take_char6(&mut self) -> u64 {
        const CHAR6: &[u8; 64] =
            b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
        CHAR6[self.take_fixed(6) as usize].into()
    }

    fn item(&mut self) -> Result<Item> {
        if self.fixed(1)? == 1 {
            return self.variable(8).map(|value| Item::Scalar(Field::Literal(value)));
        }
        Ok(match self.fixed(3)? {
            encoding @ (1 | 2) => Item::Scalar(match (encoding, self.variable(5)?) {
                (_, 0) => Field::Literal(0),
                (1, width @ ..=32) => Field::Fixed(width as u32),
                (_, 6) => Field::Operand,
                (_, width @ 2..=32) => Field::Variable(width as u32),
                _ => return Err(damaged("a field has an impossible width")),
            }),
            3 => Item::Array,
            4 => Item::Scalar(Field::Char6),
            5 => Item::Blob,
            _ => return Err(malformed()),
        })
    }

    #[inline(never)]
    pub fn abbreviation(&mut self) -> Result<Abbreviation> {
        let count = self.variable(5)?;
        if count > MAX_ABBREVIATION {
            return Err(damaged("an abbreviation is too long"));
        }
        let (mut code, mut scalars, mut tail) = (None, SmallVec::new(), Tail::None);
        let mut reach = 0;
        for index in 0..count {
            match (self.item()?, tail) {
                (Item::Scalar(field), Tail::None) if index == 0 => code = Some(field),
                (Item::Scalar(field), Tail::None) => {
                    let is_beyond = reach + field.reach() > PEEKED_BITS;
                    reach = field.reach() + if is_beyond { 0 } else { reach };
                    scalars.push((field, is_beyond));
                }
                (Item::Blob, Tail::None) => tail = Tail::Blob,
                (Item::Array, Tail::None) if index + 2 == count => {
                    tail = match self.item()? {
                        Item::Scalar(element) => Tail::Array(element),
                        _ => Tail::Malformed,
                    };
                    break;
                }
                _ => tail = Tail::Malformed,
            }
        }
        let tail = if code.is_some() { tail } else { Tail::Malformed };
        Ok(Abbreviation { code: code.unwrap_or(Field::Literal(0)), scalars, tail })
    }

    /// The rest of a record that has `count` operands so far. Gives the new count.
    #[inline(never)]
    pub fn tail(
        &mut self,
        tail: Tail,
        buffer: &mut Vec<u64>,
        count: usize,
        blob: &mut &'a [u8],
    ) -> Result<usize> {
        // A copy can stay in registers.
        let mut bits = *self;
        let count = match tail {
            Tail::Array(Field::Fixed(width)) => {
                bits.take_array(buffer, count, |bits| bits.take_fixed(width))
            }
            Tail::Array(Field::Operand) => bits.take_array(buffer, count, Bits::take_operand),
            Tail::Array(Field::Variable(width)) => {
                bits.take_array(buffer, count, |bits| bits.take_variable(width))
            }
            Tail::Array(Field::Char6) => bits.take_array(buffer, count, Bits::take_char6),
            Tail::Blob => {
                *blob = self.variable(6).and_then(|length| self.aligned(length))?.own_bytes();
                return Ok(count);
            }
            _ => Err(malformed()),
        };
        self.position = bits.position;
        count
    }
}

#[cold]
fn malformed() -> Box<crate::Error> {
    damaged("an abbreviation is malformed")
}
