//! The binary form: words, instructions and strings.

use crate::error::{Result, at, error, invalid, unsupported};
use crate::limits;
use spirv::{MAGIC_NUMBER, Op};
use std::sync::LazyLock;

pub const HEADER_WORDS: u32 = 5;

/// Whether a file starts as a SPIR-V module does, in either byte order.
pub fn is_spirv(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
}

/// Puts a module in `words`, and checks its header.
pub fn decode(bytes: &[u8], words: &mut Vec<u32>) -> Result<()> {
    let (chunks, rest) = bytes.as_chunks();
    if !is_spirv(bytes) || !rest.is_empty() || chunks.len() < HEADER_WORDS as usize {
        let message = format!("the SPIR-V module is cut short after {} bytes", bytes.len());
        return Err(at(chunks.len() as u32)(error(message, "copy or build it again")));
    }
    words.clear();
    words.extend(chunks.iter().map(|&chunk| u32::from_le_bytes(chunk)));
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
    Ok(())
}

/// The opcodes of the core come from a table: the search among all takes several steps.
static CORE: LazyLock<[Option<Op>; 512]> =
    LazyLock::new(|| std::array::from_fn(|number| other_opcode(number as u32)));

#[inline(never)]
fn other_opcode(number: u32) -> Option<Op> {
    Op::from_u32(number)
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

#[cold]
fn too_short(op: Op) -> Box<texelc_ir::Error> {
    invalid(format!("Op{op:?} has too few operands"))
}

#[derive(Clone, Copy)]
pub struct Inst<'a> {
    pub op: Op,
    pub operands: &'a [u32],
    /// In words, from the start of the module.
    pub offset: u32,
}

impl<'a> Inst<'a> {
    pub fn read(words: &'a [u32], offset: u32) -> Result<Self> {
        instructions(words, offset).read()
    }

    /// Where the next instruction starts.
    pub fn end(self) -> u32 {
        self.offset + 1 + self.operands.len() as u32
    }

    /// The first `N` operands.
    #[inline]
    pub fn first<const N: usize>(self) -> Result<[u32; N]> {
        let first = self.operands.first_chunk().copied();
        first.ok_or_else(|| too_short(self.op))
    }

    #[inline]
    pub fn at(self, index: usize) -> Result<u32> {
        self.operands.get(index).copied().ok_or_else(|| too_short(self.op))
    }

    /// The operands from `index` on.
    pub fn from(self, index: usize) -> &'a [u32] {
        self.operands.get(index..).unwrap_or_default()
    }

    /// The string that starts at operand `index`, and the operands after it.
    pub fn string(self, index: usize) -> (String, &'a [u32]) {
        let words = self.from(index);
        let last = words.iter().position(|word| word.to_le_bytes().contains(&0));
        let own = &words[..last.map_or(words.len(), |last| last + 1)];
        let mut bytes =
            own.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened();
        let start = 4 * last.unwrap_or(own.len());
        bytes.truncate(start + bytes[start..].iter().take_while(|&&byte| byte != 0).count());
        let text = String::from_utf8(bytes);
        (
            text.unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into()),
            &words[own.len()..],
        )
    }
}

/// An iterator that ends at the end of the module, or after an error.
#[derive(Clone, Copy)]
pub struct Instructions<'a> {
    rest: &'a [u32],
    offset: u32,
    core: &'static [Option<Op>; 512],
}

/// The instructions from `offset` to the end of the module.
#[inline]
pub fn instructions(words: &[u32], offset: u32) -> Instructions<'_> {
    Instructions { rest: words.get(offset as usize..).unwrap_or_default(), offset, core: &CORE }
}

impl<'a> Instructions<'a> {
    /// Passes the whole instructions whose opcodes are known, and lie strictly between the two.
    #[inline(always)]
    pub fn pass_between(&mut self, low: Op, high: Op) -> &mut Self {
        let (core, mut at) = (&self.core[low as usize + 1..high as usize], 0);
        while let Some(&first) = self.rest.get(at)
            && let Some(Some(_)) =
                core.get((first as usize & 0xffff).wrapping_sub(low as usize + 1))
            && (first as usize >> 16).wrapping_sub(1) < self.rest.len() - at
        {
            at += first as usize >> 16;
        }
        (self.rest, self.offset) = (&self.rest[at..], self.offset + at as u32);
        self
    }

    #[inline(always)]
    pub fn read(&mut self) -> Result<Inst<'a>> {
        let (rest, offset) = (std::mem::take(&mut self.rest), self.offset);
        let first = rest.first().copied().unwrap_or(0);
        let op = self.core.get(first as usize & 0xffff).copied();
        match (
            op.unwrap_or_else(|| other_opcode(first & 0xffff)),
            rest.split_at_checked(first as usize >> 16),
        ) {
            (Some(op), Some(([_, operands @ ..], after))) => {
                (self.rest, self.offset) = (after, offset + (first >> 16));
                Ok(Inst { op, operands, offset })
            }
            _ => Err(at(offset)(unreadable(first, rest.len()))),
        }
    }
}

impl<'a> Iterator for Instructions<'a> {
    type Item = Result<Inst<'a>>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        (!self.rest.is_empty()).then(|| self.read())
    }
}

/// An enumerant of the `spirv` crate, or a refusal that names its kind.
pub fn known<T>(from: fn(u32) -> Option<T>, number: u32, kind: &str) -> Result<T> {
    from(number).ok_or_else(|| unsupported(format!("{kind} {number}")))
}
