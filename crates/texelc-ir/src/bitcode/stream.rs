//! LLVM's bitstream container: blocks of records, shortened by abbreviations. Nothing is allocated
//! on the word of a length field.

use super::{Record, damaged};
use crate::error::Result;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::sync::Arc;

const BLOCK_INFO: u64 = 0;
/// LLVM's longest abbreviation has a third of this. The limit bounds the work per input bit.
const MAX_ABBREVIATION: u64 = 64;
/// Few instructions and symbols have so many operands.
const LONG_RECORD: usize = 24;
/// The bits that one look ahead gives at least.
const PEEKED_BITS: u32 = 57;

#[derive(Clone, Copy)]
enum Field {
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
enum Tail {
    None,
    Array(Field),
    Blob,
    /// An error only if a record uses it.
    Malformed,
}

struct Abbreviation {
    code: Field,
    /// Each with whether it may lie beyond the bits that were looked at for those before it.
    scalars: SmallVec<[(Field, bool); 5]>,
    tail: Tail,
}

/// A position in a string of bits, lowest bit first.
#[derive(Clone, Copy)]
pub(super) struct Bits<'a> {
    /// They may go on past `end`, so that a whole word can be read up to there.
    bytes: &'a [u8],
    position: usize,
    end: usize,
}

/// Apart, so that a position can stay in registers.
#[cold]
fn last_bytes(bytes: &[u8], start: usize) -> u64 {
    let rest = bytes.get(start..).unwrap_or_default();
    rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// Room for `length` operands after the first `count`.
#[inline(always)]
fn room(buffer: &mut Vec<u64>, count: usize, length: usize) -> &mut [u64] {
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
    fn peek(&self) -> u64 {
        let start = self.position / 8;
        let word = match self.bytes.get(start..start + 8).and_then(<[u8]>::first_chunk) {
            Some(&word) => u64::from_le_bytes(word),
            None => last_bytes(self.bytes, start),
        };
        word >> (self.position % 8)
    }

    /// The `take` methods may run past the end. This says, once for a whole record, if they have.
    #[inline(always)]
    fn checked<T>(&self, value: T) -> Result<T> {
        if self.position <= self.end { Ok(value) } else { Err(damaged("it ends too soon")) }
    }

    /// `width` is at most 32.
    #[inline(always)]
    fn take_fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += width as usize;
        value
    }

    /// [`Self::take_variable`] for the width that nearly all operands have. It does not branch on
    /// the length of a number below 2^20.
    #[inline(always)]
    fn take_operand(&mut self) -> u64 {
        self.take_operand_from(self.peek()).0
    }

    /// The same, where `word` has the next 24 bits at least. Also gives the bits after them.
    #[inline(always)]
    fn take_operand_from(&mut self, word: u64) -> (u64, u64) {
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
    fn take_variable(&mut self, width: u32) -> u64 {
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
    fn fixed(&mut self, width: u32) -> Result<u64> {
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
    fn take_array(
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
    fn take_plain_record(&mut self, buffer: &mut Vec<u64>) -> Result<(u64, usize)> {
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
    fn aligned(&mut self, length: u64) -> Result<Self> {
        let start = self.position.next_multiple_of(32);
        let end = usize::try_from(length)
            .ok()
            .and_then(|length| length.checked_mul(8)?.checked_add(start));
        let end = end.filter(|&end| end <= self.end).ok_or_else(|| damaged("it ends too soon"))?;
        self.position = end.next_multiple_of(32).min(self.end);
        Ok(Self { bytes: &self.bytes[start / 8..], position: 0, end: end - start })
    }

    fn own_bytes(&self) -> &'a [u8] {
        &self.bytes[..self.end / 8]
    }

    /// `word` has the next bits, as far as the field may [reach](Field::reach). Also gives the bits
    /// after it.
    #[inline(always)]
    fn take_scalar_from(&mut self, word: u64, field: Field) -> (u64, u64) {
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
    fn abbreviation(&mut self) -> Result<Abbreviation> {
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
    fn tail(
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

type Abbreviations = Arc<[Abbreviation]>;

/// What some blocks were found to hold, the latest first. The files of one writer have some blocks
/// in common, bit for bit.
#[derive(Default)]
pub(super) struct Known<T>(Vec<(Option<Source>, T)>);

/// A block's width of ids and its bytes, unless its meaning depends on more.
type Source = (u32, Vec<u8>);

impl<T> Known<T> {
    /// Calls `read`, unless the block is one that it was lately called for.
    pub fn get<'a>(
        &mut self,
        block: Block<'a>,
        read: impl FnOnce(Block<'a>) -> Result<T>,
    ) -> Result<&T> {
        const MOST_KEPT: usize = 4;
        let source = block.shared.is_empty().then_some((block.id_width, block.bits.own_bytes()));
        let is_same = |own: &Source| source == Some((own.0, &own.1[..]));
        match self.0.iter().position(|known| known.0.as_ref().is_some_and(is_same)) {
            Some(position) => self.0[..=position].rotate_right(1),
            None => {
                let content = read(block)?;
                self.0.truncate(MOST_KEPT - 1);
                self.0.insert(0, (source.map(|(width, bytes)| (width, bytes.to_vec())), content));
            }
        }
        Ok(&self.0[0].1)
    }
}

/// The abbreviations that the file defines for every block of a kind.
#[derive(Default)]
pub(super) struct BlockInfo {
    by_kind: Known<FxHashMap<u64, Abbreviations>>,
    /// False while the latest are those of an earlier file.
    applies: bool,
}

impl BlockInfo {
    pub fn start_file(&mut self) {
        self.applies = false;
    }

    fn of(&self, kind: u64) -> Abbreviations {
        let latest = self.by_kind.0.first().filter(|_| self.applies);
        latest.and_then(|latest| latest.1.get(&kind)).cloned().unwrap_or_default()
    }
}

pub(super) enum Entry<'r> {
    /// Its code, and its operands in the caller's buffer.
    Record(u64, Record<'r>),
    /// The caller must [enter](Block::enter) it.
    Block,
}

/// A block being read. Dropping it skips the rest.
pub(super) struct Block<'a> {
    pub kind: u64,
    /// The blob of the last record that had one.
    pub blob: &'a [u8],
    bits: Bits<'a>,
    id_width: u32,
    shared: Abbreviations,
    own: Vec<Abbreviation>,
}

impl<'a> Block<'a> {
    /// The outermost level of a file, after its magic number.
    pub fn file(bytes: &'a [u8]) -> Self {
        Self {
            kind: u64::MAX,
            blob: &[],
            bits: Bits::new(bytes),
            id_width: 2,
            shared: Default::default(),
            own: Vec::new(),
        }
    }

    pub fn size(&self) -> usize {
        self.bits.end / 8
    }

    /// Whether no block fits in what is left.
    pub fn is_spent(&self) -> bool {
        self.bits.position / 8 + 8 >= self.bits.end / 8
    }

    /// The next record or inner block; `None` at the end.
    #[inline(always)]
    pub fn next<'r>(&mut self, buffer: &'r mut Vec<u64>) -> Result<Option<Entry<'r>>> {
        loop {
            let mut bits = self.bits;
            let id = bits.take_fixed(self.id_width);
            if id > 2 {
                let (code, record) = self.record(bits, id, buffer)?;
                return Ok(Some(Entry::Record(code, record)));
            }
            self.bits.position = bits.checked(bits.position)?;
            match id {
                0 => return Ok(None),
                1 => return Ok(Some(Entry::Block)),
                _ => self.own.push(self.bits.abbreviation()?),
            }
        }
    }

    /// The inner block that has just been met. One with shared abbreviations is read into `info`.
    #[inline(never)]
    pub fn enter(&mut self, info: &mut BlockInfo) -> Result<Self> {
        let block = self.inner(info)?;
        if block.kind != BLOCK_INFO {
            return Ok(block);
        }
        info.by_kind.get(block, Self::read_block_info)?;
        info.applies = true;
        Ok(Self { kind: BLOCK_INFO, ..Self::file(&[]) })
    }

    fn inner(&mut self, info: &BlockInfo) -> Result<Self> {
        let (kind, id_width) = (self.bits.variable(8)?, self.bits.variable(4)?);
        let words = self.bits.aligned(4)?.fixed(32)?;
        if !(2..=32).contains(&id_width) {
            return Err(damaged("a block has an impossible width"));
        }
        let (bits, shared) = (self.bits.aligned(words * 4)?, info.of(kind));
        Ok(Self { kind, blob: &[], bits, id_width: id_width as u32, shared, own: Vec::new() })
    }

    /// The next record, past any inner blocks; `None` at the end. It is for tables.
    #[inline(never)]
    pub fn next_record<'r>(
        &mut self,
        info: &mut BlockInfo,
        buffer: &'r mut Vec<u64>,
    ) -> Result<Option<(u64, Record<'r>)>> {
        loop {
            match self.next(buffer)? {
                None => return Ok(None),
                Some(Entry::Block) => drop(self.enter(info)?),
                Some(Entry::Record(code, Record(operands))) => {
                    let count = operands.len();
                    return Ok(Some((code, Record(&buffer[..count]))));
                }
            }
        }
    }

    #[inline(never)]
    fn read_block_info(mut self) -> Result<FxHashMap<u64, Abbreviations>> {
        const SET_KIND: u64 = 1;
        let (mut kind, mut all, mut buffer) = (0, FxHashMap::<u64, Vec<_>>::default(), Vec::new());
        loop {
            match self.bits.fixed(self.id_width)? {
                0 => break,
                2 => all.entry(kind).or_default().push(self.bits.abbreviation()?),
                1 => return Err(missing()),
                id => {
                    if let (SET_KIND, mut record) = self.record(self.bits, id, &mut buffer)? {
                        kind = record.optional();
                    }
                }
            }
        }
        Ok(all.into_iter().map(|(kind, abbreviations)| (kind, abbreviations.into())).collect())
    }

    /// `bits` are past the `id`, which is 3 for a record without an abbreviation.
    #[inline(always)]
    fn record<'r>(
        &mut self,
        mut bits: Bits<'a>,
        id: u64,
        buffer: &'r mut Vec<u64>,
    ) -> Result<(u64, Record<'r>)> {
        let (code, count) = if let Some(index) = (id as usize).checked_sub(4) {
            let found = self.shared.get(index).or_else(|| self.own.get(index - self.shared.len()));
            let Abbreviation { code, scalars, tail } = found.ok_or_else(missing)?;
            let code = if let Field::Literal(code) = *code {
                code
            } else {
                bits.take_scalar_from(bits.peek(), *code).0
            };
            let (scalars, mut word) = (&scalars[..], bits.peek());
            for (operand, &(field, is_beyond)) in
                room(buffer, 0, scalars.len()).iter_mut().zip(scalars)
            {
                (*operand, word) =
                    bits.take_scalar_from(if is_beyond { bits.peek() } else { word }, field);
            }
            self.bits.position = bits.position;
            match *tail {
                Tail::None => (code, scalars.len()),
                tail => (code, self.bits.tail(tail, buffer, scalars.len(), &mut self.blob)?),
            }
        } else {
            let read = bits.take_plain_record(buffer)?;
            self.bits.position = bits.position;
            read
        };
        self.bits.checked((code, Record(&buffer[..count])))
    }
}

#[cold]
fn malformed() -> Box<crate::Error> {
    damaged("an abbreviation is malformed")
}

#[cold]
fn missing() -> Box<crate::Error> {
    damaged("an abbreviation is missing")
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
