//! LLVM's bitstream container: blocks of records, shortened by abbreviations. Nothing is allocated
//! on the word of a length field.

use super::damaged;
use crate::error::Result;
use rustc_hash::FxHashMap;
use std::sync::Arc;

const BLOCK_INFO: u64 = 0;
/// LLVM's longest abbreviation has a third of this. The limit bounds the work per input bit.
const MAX_ABBREVIATION: u64 = 64;

#[derive(Clone, Copy)]
enum Field {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    Char6,
    Array,
    Blob,
}

/// A position in a string of bits, lowest bit first.
#[derive(Clone, Copy)]
pub(super) struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// The next 57 bits at least, with zeros past the end.
    #[inline(always)]
    fn peek(&self) -> u64 {
        let start = self.position / 8;
        let word = match self.bytes.get(start..start + 8).and_then(<[u8]>::first_chunk) {
            Some(&word) => u64::from_le_bytes(word),
            None => self.last_bytes(),
        };
        word >> (self.position % 8)
    }

    #[cold]
    fn last_bytes(&self) -> u64 {
        let rest = self.bytes.get(self.position / 8..).unwrap_or_default();
        rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
    }

    /// The `take` methods may run past the end. This says, once for a whole record, if they have.
    #[inline(always)]
    fn checked<T>(&self, value: T) -> Result<T> {
        match self.position <= self.bytes.len() * 8 {
            true => Ok(value),
            false => Err(damaged("it ends too soon")),
        }
    }

    /// `width` is at most 32.
    #[inline(always)]
    fn take_fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += width as usize;
        value
    }

    /// [`Self::take_variable`] for the width that nearly all operands have. It does not branch on
    /// the length of a number below 2^15.
    #[inline(always)]
    fn take_operand(&mut self) -> u64 {
        let word = self.peek();
        let ends = !word & (1 << 5 | 1 << 11 | 1 << 17);
        if ends == 0 {
            return self.take_variable(6);
        }
        self.position += ends.trailing_zeros() as usize + 1;
        let chunks = word & (ends ^ (ends - 1));
        chunks & 0x1f | chunks >> 1 & 0x1f << 5 | chunks >> 2 & 0x1f << 10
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
                self.position = self.bytes.len() * 8 + 1;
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

    /// A length, and that many elements, each of a bit or more.
    #[inline(always)]
    fn take_array(&mut self, out: &mut Vec<u64>, element: impl Fn(&mut Self) -> u64) -> Result<()> {
        // A copy can stay in registers.
        let mut bits = *self;
        let length = bits.take_operand();
        let left = (bits.bytes.len() * 8).saturating_sub(bits.position) as u64;
        if length > left.min(crate::limits::OBJECT_BYTES) {
            return Err(damaged("a record is too long"));
        }
        out.extend((0..length as usize).map(|_| element(&mut bits)));
        *self = bits;
        Ok(())
    }

    /// `length` bytes between 32-bit boundaries.
    fn aligned(&mut self, length: u64) -> Result<&'a [u8]> {
        let start = self.position.next_multiple_of(32) / 8;
        let bytes =
            self.bytes.get(start..).and_then(|rest| rest.get(..usize::try_from(length).ok()?));
        let bytes = bytes.ok_or_else(|| damaged("it ends too soon"))?;
        self.position = (start + bytes.len()).next_multiple_of(4).min(self.bytes.len()) * 8;
        Ok(bytes)
    }

    #[inline(always)]
    fn take_scalar(&mut self, field: Field) -> Result<u64> {
        match field {
            Field::Literal(value) => Ok(value),
            Field::Fixed(width) => Ok(self.take_fixed(width)),
            Field::Variable(6) => Ok(self.take_operand()),
            Field::Variable(width) => Ok(self.take_variable(width)),
            Field::Char6 => Ok(self.take_char6()),
            Field::Array | Field::Blob => Err(damaged("an abbreviation is malformed")),
        }
    }

    fn take_char6(&mut self) -> u64 {
        const CHAR6: &[u8; 64] =
            b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
        CHAR6[self.take_fixed(6) as usize].into()
    }

    fn abbreviation(&mut self) -> Result<Vec<Field>> {
        let count = self.variable(5)?;
        let mut field = || match self.fixed(1)? {
            1 => self.variable(8).map(Field::Literal),
            _ => match self.fixed(3)? {
                encoding @ (1 | 2) => match (encoding, self.variable(5)?) {
                    (_, 0) => Ok(Field::Literal(0)),
                    (1, width @ ..=32) => Ok(Field::Fixed(width as u32)),
                    (_, width @ 2..=32) => Ok(Field::Variable(width as u32)),
                    _ => Err(damaged("a field has an impossible width")),
                },
                3 => Ok(Field::Array),
                4 => Ok(Field::Char6),
                5 => Ok(Field::Blob),
                _ => Err(damaged("an abbreviation is malformed")),
            },
        };
        if count > MAX_ABBREVIATION {
            return Err(damaged("an abbreviation is too long"));
        }
        (0..count).map(|_| field()).collect()
    }
}

type Abbreviations = Arc<[Vec<Field>]>;

/// What a block was found to hold. The files of one writer have some blocks in common, bit for bit.
#[derive(Default)]
pub(super) struct Known<T> {
    /// The block's width of ids and its bytes, unless its meaning depends on more.
    source: Option<(u32, Vec<u8>)>,
    content: T,
}

impl<T> Known<T> {
    /// Calls `read`, unless the block is the one that it was last called for.
    pub fn get<'a>(
        &mut self,
        block: Block<'a>,
        read: impl FnOnce(Block<'a>) -> Result<T>,
    ) -> Result<&T> {
        let source = block.shared.is_empty().then_some((block.id_width, block.bits.bytes));
        if source.is_none() || source != self.source.as_ref().map(|own| (own.0, &own.1[..])) {
            self.content = read(block)?;
            self.source = source.map(|(width, bytes)| (width, bytes.to_vec()));
        }
        Ok(&self.content)
    }
}

/// The abbreviations that the file defines for every block of a kind.
#[derive(Default)]
pub(super) struct BlockInfo {
    by_kind: Known<FxHashMap<u64, Abbreviations>>,
    /// False while they are those of an earlier file.
    applies: bool,
}

impl BlockInfo {
    pub fn start_file(&mut self) {
        self.applies = false;
    }

    fn of(&self, kind: u64) -> Abbreviations {
        self.by_kind.content.get(&kind).filter(|_| self.applies).cloned().unwrap_or_default()
    }
}

pub(super) enum Entry<'a> {
    /// A record with this code; its operands are in the caller's buffer.
    Record(u64),
    Block(Block<'a>),
}

/// A block being read. Dropping it skips the rest.
pub(super) struct Block<'a> {
    pub kind: u64,
    /// The blob of the last record that had one.
    pub blob: &'a [u8],
    bits: Bits<'a>,
    id_width: u32,
    shared: Abbreviations,
    own: Vec<Vec<Field>>,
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

    /// Whether no block fits in what is left.
    pub fn is_spent(&self) -> bool {
        self.bits.position / 8 + 8 >= self.bits.bytes.len()
    }

    /// The next record or inner block; `None` at the end.
    #[inline(always)]
    pub fn next(
        &mut self,
        info: &mut BlockInfo,
        operands: &mut Vec<u64>,
    ) -> Result<Option<Entry<'a>>> {
        loop {
            match self.bits.fixed(self.id_width)? {
                0 => return Ok(None),
                1 => match self.enter(info)? {
                    block if block.kind == BLOCK_INFO => {
                        info.by_kind.get(block, |block| block.read_block_info(operands))?;
                        info.applies = true;
                    }
                    block => return Ok(Some(Entry::Block(block))),
                },
                2 => self.own.push(self.bits.abbreviation()?),
                id => return self.record(id, operands).map(|code| Some(Entry::Record(code))),
            }
        }
    }

    #[inline(never)]
    fn enter(&mut self, info: &BlockInfo) -> Result<Self> {
        let (kind, id_width) = (self.bits.variable(8)?, self.bits.variable(4)?);
        let words = Bits::new(self.bits.aligned(4)?).fixed(32)?;
        if !(2..=32).contains(&id_width) {
            return Err(damaged("a block has an impossible width"));
        }
        let (bits, shared) = (Bits::new(self.bits.aligned(words * 4)?), info.of(kind));
        Ok(Self { kind, blob: &[], bits, id_width: id_width as u32, shared, own: Vec::new() })
    }

    #[inline(never)]
    fn read_block_info(mut self, operands: &mut Vec<u64>) -> Result<FxHashMap<u64, Abbreviations>> {
        const SET_KIND: u64 = 1;
        let (mut kind, mut all) = (0, FxHashMap::<u64, Vec<_>>::default());
        loop {
            match self.bits.fixed(self.id_width)? {
                0 => break,
                2 => all.entry(kind).or_default().push(self.bits.abbreviation()?),
                id if self.record(id, operands)? == SET_KIND => {
                    kind = operands.first().copied().unwrap_or(0)
                }
                _ => {}
            }
        }
        Ok(all.into_iter().map(|(kind, abbreviations)| (kind, abbreviations.into())).collect())
    }

    fn record(&mut self, id: u64, operands: &mut Vec<u64>) -> Result<u64> {
        operands.clear();
        let mut bits = self.bits;
        let Some(index) = (id as usize).checked_sub(4) else {
            let code = bits.take_operand();
            bits.take_array(operands, Bits::take_operand)?;
            self.bits = bits;
            let is_unabbreviated = id == 3;
            return if is_unabbreviated { bits.checked(code) } else { Err(missing()) };
        };
        let fields = self.shared.get(index).or_else(|| self.own.get(index - self.shared.len()));
        let (&first, mut fields) = fields.and_then(|all| all.split_first()).ok_or_else(missing)?;
        let code = bits.take_scalar(first)?;
        while let Some(&field) = fields.split_off_first() {
            match field {
                Field::Array => match *std::mem::take(&mut fields) {
                    [Field::Fixed(width)] => {
                        bits.take_array(operands, |bits| bits.take_fixed(width))
                    }
                    [Field::Variable(width)] => {
                        bits.take_array(operands, |bits| bits.take_variable(width))
                    }
                    [Field::Char6] => bits.take_array(operands, Bits::take_char6),
                    _ => Err(damaged("an abbreviation is malformed")),
                }?,
                Field::Blob => {
                    self.blob = bits.variable(6).and_then(|length| bits.aligned(length))?
                }
                _ => operands.push(bits.take_scalar(field)?),
            }
        }
        self.bits = bits;
        bits.checked(code)
    }
}

fn missing() -> Box<crate::Error> {
    damaged("an abbreviation is missing")
}
