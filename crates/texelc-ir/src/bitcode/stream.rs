//! LLVM's bitstream container: blocks of records, shortened by abbreviations.

use super::abbreviation::{Abbreviation, Field, Tail};
use super::bits::{Bits, room};
use super::{Record, damaged};
use crate::error::Result;
use rustc_hash::FxHashMap;
use std::sync::Arc;

const BLOCK_INFO: u64 = 0;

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
fn missing() -> Box<crate::Error> {
    damaged("an abbreviation is missing")
}
