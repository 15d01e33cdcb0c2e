//! The binary form: words, instructions and strings.

use crate::error::{Result, at, ensure, error, invalid, unsupported};
use crate::limits;
use spirv::{MAGIC_NUMBER, Op};
use std::sync::LazyLock;

pub const HEADER_WORDS: u32 = 5;

/// Whether a file starts as a SPIR-V module does, in either byte order.
pub fn is_spirv(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
}

/// The words of a module whose header is in order.
pub fn decode(bytes: &[u8]) -> Result<Vec<u32>> {
    let (chunks, rest) = bytes.as_chunks();
    if !is_spirv(bytes) || !rest.is_empty() || chunks.len() < HEADER_WORDS as usize {
        let message = format!("the SPIR-V module is cut short after {} bytes", bytes.len());
        return Err(at(chunks.len() as u32)(error(message, "copy or build it again")));
    }
    let mut words: Vec<u32> = chunks.iter().map(|&chunk| u32::from_le_bytes(chunk)).collect();
    if words[0] != MAGIC_NUMBER {
        words.iter_mut().for_each(|word| *word = word.swap_bytes());
    }
    let [_, major, minor, _] = words[1].to_be_bytes();
    if major != 1 || minor > 6 {
        let message = format!("SPIR-V {major}.{minor} is not supported");
        return Err(at(1)(error(message, "ask the front end for a version from 1.0 to 1.6")));
    }
    if words[3] > limits::IDS {
        let message = format!("the bound on ids is {}, and the limit {}", words[3], limits::IDS);
        return Err(at(3)(error(message, "renumber them with `spirv-opt --compact-ids`")));
    }
    Ok(words)
}

/// The opcodes of the core come from a table: the search among all takes several steps.
#[inline(always)]
fn opcode(number: u32) -> Option<Op> {
    static CORE: LazyLock<[Option<Op>; 512]> =
        LazyLock::new(|| std::array::from_fn(|number| Op::from_u32(number as u32)));
    CORE.get(number as usize).copied().unwrap_or_else(|| Op::from_u32(number))
}

/// Why the instruction that starts with the word `first` cannot be read from the words that are `left`.
#[cold]
fn unreadable(first: u32, left: usize) -> Box<texelc_ir::Error> {
    if (1..=left).contains(&(first as usize >> 16)) {
        return unsupported(format!("opcode {}", first & 0xffff));
    }
    error(
        format!("an instruction has {} words, and {left} are left", first >> 16),
        "the module is damaged or cut short; copy or build it again",
    )
}

#[derive(Clone, Copy)]
pub struct Inst<'a> {
    pub op: Op,
    pub operands: &'a [u32],
    /// In words, from the start of the module.
    pub offset: u32,
}

impl<'a> Inst<'a> {
    #[inline(always)]
    pub fn read(words: &'a [u32], offset: u32) -> Result<Self> {
        let rest = words.get(offset as usize..).unwrap_or_default();
        let first = rest.first().copied().unwrap_or(0);
        match (opcode(first & 0xffff), rest.get(1..first as usize >> 16)) {
            (Some(op), Some(operands)) => Ok(Self { op, operands, offset }),
            _ => Err(at(offset)(unreadable(first, rest.len()))),
        }
    }

    /// Where the next instruction starts.
    pub fn end(self) -> u32 {
        self.offset + 1 + self.operands.len() as u32
    }

    /// The first `N` operands.
    #[inline]
    pub fn first<const N: usize>(self) -> Result<[u32; N]> {
        let first = self.operands.first_chunk().copied();
        first.ok_or_else(|| invalid(format!("Op{:?} has too few operands", self.op)))
    }

    #[inline]
    pub fn at(self, index: usize) -> Result<u32> {
        ensure!(index < self.operands.len(), "Op{:?} has too few operands", self.op);
        Ok(self.operands[index])
    }

    /// The operands from `index` on.
    pub fn from(self, index: usize) -> &'a [u32] {
        self.operands.get(index..).unwrap_or_default()
    }

    /// The string that starts at operand `index`, and the operands after it.
    pub fn string(self, index: usize) -> (String, &'a [u32]) {
        let bytes = self.from(index).iter().flat_map(|word| word.to_le_bytes());
        let bytes: smallvec::SmallVec<[u8; 64]> = bytes.take_while(|&byte| byte != 0).collect();
        (String::from_utf8_lossy(&bytes).into_owned(), self.from(index + bytes.len() / 4 + 1))
    }
}

/// The instructions from `offset` to the end of the module.
pub fn instructions(words: &[u32], mut offset: u32) -> impl Iterator<Item = Result<Inst<'_>>> {
    std::iter::from_fn(move || {
        let inst = ((offset as usize) < words.len()).then(|| Inst::read(words, offset))?;
        offset = inst.as_ref().map_or(u32::MAX, |inst| inst.end());
        Some(inst)
    })
}

/// An enumerant of the `spirv` crate, or a refusal that names its kind.
pub fn known<T>(from: fn(u32) -> Option<T>, number: u32, kind: &str) -> Result<T> {
    from(number).ok_or_else(|| unsupported(format!("{kind} {number}")))
}
