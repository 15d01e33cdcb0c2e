//! The reader of LLVM bitcode. The numbers of blocks and records are those of LLVM's "Bitcode File
//! Format".

mod abbreviation;
mod attributes;
mod bits;
mod body;
mod call;
mod constants;
mod inst;
mod metadata;
mod stream;
mod symbols;
mod types;
mod values;

use crate::Error;
use crate::build::{Attachment, Builder, Operand};
use crate::error::Result;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::mem::take;
use std::sync::Arc;
use stream::{Block, BlockInfo, Entry, Known};
use values::{Slot, Values};

const MAGIC: &[u8] = b"BC\xc0\xde";
/// Starts a header that says where the bitcode lies in the file.
const WRAPPER_MAGIC: &[u8] = b"\xde\xc0\x17\x0b";

mod block {
    pub const MODULE: u64 = 8;
    pub const ATTRIBUTE_LISTS: u64 = 9;
    pub const ATTRIBUTE_GROUPS: u64 = 10;
    pub const CONSTANTS: u64 = 11;
    pub const FUNCTION: u64 = 12;
    pub const VALUE_NAMES: u64 = 14;
    pub const METADATA: u64 = 15;
    pub const ATTACHMENTS: u64 = 16;
    pub const TYPES: u64 = 17;
    pub const METADATA_KINDS: u64 = 22;
    pub const STRINGS: u64 = 23;
    pub const SCOPE_NAMES: u64 = 26;
}

/// What the reader keeps for the next module.
#[derive(Default)]
pub(crate) struct Memory {
    info: BlockInfo,
    /// The number of each kind of attachment that means something.
    kinds: Known<Vec<(u64, Attachment)>>,
    /// Spare buffers for the operands of a record.
    records: Vec<Vec<u64>>,
    scope_names: Known<Arc<[String]>>,
    strings: attributes::KnownStrings,
    attributes: attributes::Attributes,
    values: Values,
    /// The result of each record of the function in hand.
    results: Vec<crate::Value>,
}

struct Reader<'a, 'b> {
    builder: &'b mut Builder,
    memory: &'b mut Memory,
    strings: &'a [u8],
    types: Vec<types::TypeEntry>,
    /// The numbers of the types of all functions' parameters.
    parameter_types: Vec<u64>,
    values: Values,
    /// The operands of deferred constants.
    deferred: Vec<u64>,
    symbols: symbols::Symbols<'a>,
    attributes: attributes::Attributes,
    metadata: metadata::Nodes<'a>,
    scope_names: Arc<[String]>,
    /// Stand-ins for the values that are used before their definition, by number.
    early_uses: FxHashMap<usize, Operand>,
    /// A bit for each of those numbers, modulo 64. It spares most definitions the search.
    early_bits: u64,
    operands: Vec<Operand>,
    labels: Vec<Operand>,
}

/// Reads `input` into `builder`.
pub(crate) fn read(input: &[u8], builder: &mut Builder, memory: &mut Memory) -> Result<()> {
    memory.info.start_file();
    let (module, strings) = find_parts(input)?;
    let mut reader = Reader {
        values: take(&mut memory.values),
        attributes: take(&mut memory.attributes),
        builder,
        memory,
        strings,
        types: Vec::with_capacity(48),
        parameter_types: Vec::with_capacity(96),
        deferred: Vec::new(),
        symbols: symbols::Symbols::new(),
        metadata: Default::default(),
        scope_names: Arc::default(),
        early_uses: Default::default(),
        early_bits: 0,
        operands: Vec::with_capacity(16),
        labels: Vec::new(),
    };
    reader.module(module)?;
    reader.values.truncate(Default::default());
    reader.attributes.clear();
    (reader.memory.values, reader.memory.attributes) = (reader.values, reader.attributes);
    Ok(())
}

/// The module and the table of its symbols' names, which follows it.
fn find_parts(input: &[u8]) -> Result<(Block<'_>, &[u8])> {
    let word =
        |index: usize| Some(u32::from_le_bytes(*input.get(index * 4..)?.first_chunk()?) as usize);
    let unwrapped = if input.starts_with(WRAPPER_MAGIC) {
        word(2).zip(word(3)).and_then(|(start, size)| input.get(start..)?.get(..size))
    } else {
        Some(input)
    };
    let mut file = Block::file(
        unwrapped
            .and_then(|bytes| bytes.strip_prefix(MAGIC))
            .ok_or_else(|| damaged("its wrapper holds no bitcode"))?,
    );
    let (mut info, mut operands, mut module, mut strings) =
        (BlockInfo::default(), Vec::new(), None, &[][..]);
    while !file.is_spent() {
        let mut block = match file.next(&mut operands)? {
            Some(Entry::Block) => file.enter(&mut info)?,
            None => break,
            Some(Entry::Record(..)) => return Err(damaged("a record is outside every block")),
        };
        if block.kind == block::STRINGS {
            block.next_record(&mut info, &mut operands)?;
            strings = block.blob;
        } else if block.kind == block::MODULE && module.replace(block).is_some() {
            return Err(Error::of_file("this bitcode holds several modules")
                .help("join them with `llvm-link`"));
        }
    }
    Ok((module.ok_or_else(|| damaged("it holds no module"))?, strings))
}

impl<'a> Reader<'a, '_> {
    fn module(&mut self, mut module: Block<'a>) -> Result<()> {
        let mut operands = self.record_buffer();
        while let Some(entry) = module.next(&mut operands)? {
            match entry {
                Entry::Record(code, record) => self.module_record(code, record)?,
                Entry::Block => match module.enter(&mut self.memory.info)? {
                    inner if inner.kind == block::FUNCTION => self.function(inner)?,
                    inner => self.table(inner)?,
                },
            }
        }
        self.memory.records.push(operands);
        self.finish_symbols()?;
        self.place_globals()?;
        self.named_lists()
    }

    /// Reads a block that holds only records, unless it is of no use.
    fn table(&mut self, block: Block<'a>) -> Result<()> {
        match block.kind {
            block::TYPES => {
                self.records(block, |reader, code, record, _| reader.type_record(code, record))
            }
            block::ATTRIBUTE_GROUPS => self.records(block, |reader, _, record, _| {
                reader.attributes.add_group(record, &mut reader.memory.strings)
            }),
            block::ATTRIBUTE_LISTS => {
                self.records(block, |reader, _, record, _| reader.attributes.add_list(record))
            }
            block::CONSTANTS => self.constants(block),
            block::METADATA => self.records(block, |reader, code, record, blob| {
                reader.metadata.add(code, record, blob)
            }),
            block::METADATA_KINDS => {
                let Memory { info, kinds, .. } = self.memory;
                let kinds = kinds.get(block, |block| metadata::read_kinds(block, info))?;
                self.metadata.kinds.extend(kinds.iter().copied());
                Ok(())
            }
            block::SCOPE_NAMES => {
                let Memory { info, scope_names, .. } = self.memory;
                self.scope_names = scope_names.get(block, |block| read_names(block, info))?.clone();
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn records(
        &mut self,
        mut block: Block<'a>,
        mut read: impl FnMut(&mut Self, u64, Record, &'a [u8]) -> Result<()>,
    ) -> Result<()> {
        let mut operands = self.record_buffer();
        while let Some((code, record)) = block.next_record(&mut self.memory.info, &mut operands)? {
            read(self, code, record, block.blob)?;
        }
        self.memory.records.push(operands);
        Ok(())
    }

    fn record_buffer(&mut self) -> Vec<u64> {
        self.memory.records.pop().unwrap_or_default()
    }
}

fn read_names(mut block: Block, info: &mut BlockInfo) -> Result<Arc<[String]>> {
    let (mut names, mut operands) = (Vec::new(), Vec::new());
    while let Some((_, record)) = block.next_record(info, &mut operands)? {
        names.push(record.text());
    }
    Ok(names.into())
}

/// The operands of a record that have yet to be read.
#[derive(Clone, Copy)]
struct Record<'r>(&'r [u64]);

impl<'r> Record<'r> {
    #[inline(always)]
    fn next(&mut self) -> Result<u64> {
        self.0.split_off_first().copied().ok_or_else(|| damaged("a record is too short"))
    }

    /// An operand that writers leave out when it is zero.
    fn optional(&mut self) -> u64 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    fn take(&mut self, count: u64) -> Result<Record<'r>> {
        let taken = usize::try_from(count).ok().and_then(|count| self.0.split_off(..count));
        taken.map(Record).ok_or_else(|| damaged("a record is too short"))
    }

    /// The entry of `table` that the next operand numbers.
    #[inline]
    fn entry<'t, T>(&mut self, table: &'t [T]) -> Result<&'t T> {
        self.next().and_then(|index| entry(table, index))
    }

    fn bytes(self) -> SmallVec<[u8; 256]> {
        let mut bytes = SmallVec::from_elem(0, self.0.len());
        bytes.iter_mut().zip(self.0).for_each(|(byte, &operand)| *byte = operand as u8);
        bytes
    }

    fn text<T: for<'t> From<&'t str>>(self) -> T {
        T::from(&lossy(&self.bytes()))
    }
}

#[inline]
fn entry<T>(table: &[T], index: u64) -> Result<&T> {
    usize::try_from(index)
        .ok()
        .and_then(|index| table.get(index))
        .ok_or_else(|| damaged("it refers to something that it lacks"))
}

/// Unlike the lossy conversion, the strict one takes ASCII a word at a time.
fn lossy(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into)
}

/// A signed number, which is written with its sign in the lowest bit.
fn signed(written: u64) -> i64 {
    match written {
        1 => i64::MIN,
        _ if written & 1 != 0 => -((written >> 1) as i64),
        _ => (written >> 1) as i64,
    }
}

/// An alignment in bytes, or 0, from its logarithm plus one.
fn alignment(written: u64) -> u64 {
    1 << written.min(40) >> 1
}

#[cold]
fn damaged(cause: &str) -> Box<Error> {
    Error::of_file(format!("cannot read this bitcode: {cause}"))
        .help("it is damaged, or newer than LLVM 22; if `llvm-dis` reads it, use its text")
}
