//! Encodes the instructions and resolves branches.

use super::branches::inverse;
use super::code::{BlockId, Code, Exit, NodeId};
use super::counters::Depctr;
use super::expand::part;
use super::node::{Bits, Node, Note, Reference, Unit, immediate};
use super::registers::RegSet;
use crate::table::Table;
use crate::{Error, Result};
use texelc_isa::Opcode::{self, *};
use texelc_isa::elf::RelocationKind;
use texelc_isa::{Addresses, Feature, Generation, Inst, Operand, Target};

/// Holds the place of a literal that is not known yet. No inline constant has this value.
pub const PLACEHOLDER: Operand = Operand::literal(0x7e57_ab1e);

/// The most bytes that an instruction takes.
const LONGEST: usize = 20;
/// Bytes that a branch can span, forwards.
const REACH: u32 = 4 * i16::MAX as u32;
/// The most bytes by which a branch grows when it is made long.
const LONG_BRANCH_GROWTH: u32 = 52;

/// A function's bytes, and what they cannot tell. Offsets are in bytes, and rise.
#[derive(Clone, Debug, Default)]
pub struct Binary {
    pub code: Vec<u8>,
    pub instructions: u32,
    /// The offsets of literals that the loader fills in.
    pub references: Vec<(u32, Reference)>,
    /// The address registers of image instructions: the encoding may not hold their number.
    pub addresses: Vec<(u32, Addresses)>,
    /// By offset.
    pub origins: crate::Origins,
    /// Comments for the assembly, each before the instruction at its offset.
    pub remarks: Vec<(u32, String)>,
}

/// A field that depends on where a block starts.
#[derive(Clone, Copy, Debug)]
struct Fixup {
    /// The offset of the field's dword, and the one that the distance counts from.
    offset: u32,
    origin: u32,
    to: BlockId,
    is_long: bool,
}

#[derive(Debug, Default)]
pub struct Encoder {
    starts: Table<BlockId, u32>,
    fixups: Vec<Fixup>,
    /// Room for the longest code so far, of which `length` bytes are filled.
    bytes: Vec<u8>,
    length: usize,
    /// The end of the latest `s_getpc_b64`.
    program_counter: u32,
    /// Every register that the last function names.
    pub used: RegSet,
}

impl Encoder {
    /// `spare` is a pair of SGPRs that long branches may use.
    pub fn run(
        &mut self,
        code: &mut Code,
        spare: Option<Operand>,
        target: Target,
    ) -> Result<Binary> {
        let mut binary = self.encode(code, target)?;
        if self
            .fixups
            .iter()
            .any(|fixup| self.distance(fixup).unsigned_abs() + 4 * self.fixups.len() as u32 > REACH)
        {
            let spare = spare.ok_or_else(|| {
                Error::limit("a branch spans more than 128 KiB, and no two SGPRs are free for it")
                    .with_remedy("split the shader, or use fewer uniform values at once")
            })?;
            self.lengthen_branches(code, spare, target);
            binary = self.encode(code, target)?;
        }
        if target.has(Feature::Offset3fBug) && self.avoid_offset_3f(code, target) {
            binary = self.encode(code, target)?;
        }
        for fixup in &self.fixups {
            let (field, distance) =
                (&mut binary.code[fixup.offset as usize..], self.distance(fixup));
            if fixup.is_long {
                field[..4].copy_from_slice(&distance.to_le_bytes());
            } else {
                let dwords = i16::try_from(distance / 4)
                    .map_err(|_| Error::internal("a branch is out of range"))?;
                field[..2].copy_from_slice(&dwords.to_le_bytes());
            }
        }
        Ok(binary)
    }

    fn distance(&self, fixup: &Fixup) -> i32 {
        self.starts[fixup.to].wrapping_sub(fixup.origin) as i32
    }

    fn encode(&mut self, code: &Code, target: Target) -> Result<Binary> {
        let mut binary = Binary::default();
        binary.origins.reset(code.origins.is_on());
        self.starts.clear();
        self.fixups.clear();
        (self.program_counter, self.length, self.used) = (0, 0, RegSet::EMPTY);
        self.bytes.resize(self.bytes.len().max(LONGEST * code.order.len()), 0);
        for block in code.blocks.keys() {
            self.starts.push(self.length as u32);
            let mut ids = code.ids(block);
            while !ids.is_empty() {
                if !code.origins.is_on() {
                    ids = self.copy_bits(code, ids);
                }
                let Some(&id) = ids.split_off_first() else { break };
                if !matches!(code[id].note, Note::Epilog) {
                    binary.origins.mark(self.length, || code.origins.of(id.as_u32() as usize));
                    self.append(&code[id], &mut binary, target)?;
                }
            }
        }
        binary.code = self.bytes[..self.length].to_vec();
        let epilogs = code.blocks.values().filter(|block| block.exit == Exit::Epilog).count();
        binary.instructions = (code.order.len() - epilogs) as u32;
        Ok(binary)
    }

    /// Takes the nodes that have their encoding, and gives those from the first that has none.
    #[inline(always)]
    fn copy_bits<'a>(&mut self, code: &Code, mut ids: &'a [NodeId]) -> &'a [NodeId] {
        let (bytes, mut end, mut used) = (&mut self.bytes[..], self.length, self.used);
        while let [id, rest @ ..] = ids
            && let node = &code[*id]
            && let Some(Bits(bits, length)) = node.bits()
        {
            bytes[end..end + 8].copy_from_slice(&bits.to_le_bytes());
            (ids, end, used) = (rest, end + usize::from(length), used | node.reads | node.writes);
        }
        (self.length, self.used) = (end, used);
        ids
    }

    #[inline(never)]
    fn append(&mut self, node: &Node, binary: &mut Binary, target: Target) -> Result<()> {
        if node.unit == Unit::Image {
            binary.addresses.push((self.length as u32, node.inst.addresses));
        }
        let words = texelc_isa::encode(&node.inst, target);
        for word in words.map_err(|error| unencodable(&node.inst, error, target))?.iter() {
            self.bytes[self.length..self.length + 4].copy_from_slice(&word.to_le_bytes());
            self.length += 4;
        }
        self.used |= node.reads | node.writes;
        let end = self.length as u32;
        let (offset, program_counter) = (end - 4, self.program_counter);
        match node.note {
            Note::Branch(to) => self.fixups.push(Fixup { offset, origin: end, to, is_long: false }),
            Note::Distance(to) => {
                self.fixups.push(Fixup { offset, origin: program_counter, to, is_long: true })
            }
            Note::Reference(mut reference) => {
                if !matches!(reference.kind, RelocationKind::Abs32Lo | RelocationKind::Abs32Hi) {
                    reference.addend = (offset - program_counter) as u8;
                }
                self.bytes[offset as usize..self.length]
                    .copy_from_slice(&u32::from(reference.addend).to_le_bytes());
                binary.references.push((offset, reference));
            }
            _ if node.inst.opcode == s_getpc_b64 => self.program_counter = end,
            _ => {}
        }
        Ok(())
    }

    /// Replaces each branch that might be out of range once the others have grown.
    fn lengthen_branches(&mut self, code: &mut Code, spare: Operand, target: Target) {
        let rank = |offset: u32| self.fixups.partition_point(|fixup| fixup.offset < offset) as u32;
        let mut fixups = self.fixups.iter();
        code.rewrite(|code, block, ids| {
            for &id in ids {
                let is_far = |fixup: &&Fixup| {
                    let passed = rank(fixup.origin).abs_diff(rank(self.starts[fixup.to]));
                    self.distance(fixup).unsigned_abs() + passed * LONG_BRANCH_GROWTH > REACH
                };
                match code[id].note {
                    Note::Branch(to) if fixups.next().filter(is_far).is_some() => {
                        long_branch(code, code[id].inst.opcode, to, to <= block, spare, target);
                    }
                    _ => code.order.push(id),
                }
            }
        });
    }

    /// *branch-offset-3f* (GFX10.1): puts an `s_nop` after each such branch. Going backwards,
    /// each is settled once, since it only lengthens those before it.
    fn avoid_offset_3f(&mut self, code: &mut Code, target: Target) -> bool {
        let mut padded: Vec<u32> = Vec::new();
        for fixup in self.fixups.iter().rev().filter(|fixup| !fixup.is_long) {
            let end = self.starts[fixup.to];
            let passed = padded.iter().rev().take(0x40).take_while(|&&offset| offset < end).count();
            if self.distance(fixup) > 0 && self.distance(fixup) / 4 + passed as i32 == 0x3f {
                padded.push(fixup.offset);
            }
        }
        let changed = !padded.is_empty();
        let mut branches = self.fixups.iter().filter(|fixup| !fixup.is_long);
        code.rewrite(|code, _, ids| {
            for &id in ids {
                code.order.push(id);
                if matches!(code[id].note, Note::Branch(_))
                    && branches.next().is_some_and(|fixup| {
                        padded.pop_if(|offset| *offset == fixup.offset).is_some()
                    })
                {
                    code.push(immediate(s_nop, 0), target);
                }
            }
        });
        changed
    }
}

/// Jumps through the program counter. Hazards have been cured already, so it brings its own waits.
fn long_branch(
    code: &mut Code,
    test: Opcode,
    to: BlockId,
    is_backward: bool,
    pair: Operand,
    target: Target,
) {
    let generation = target.generation();
    let (low, high) = (part(pair, 0, 1), part(pair, 1, 1));
    let extend = Inst::new(s_sext_i32_i16, &[high], &[high]);
    let steps = [
        Some(Inst::new(s_getpc_b64, &[pair], &[])),
        (generation >= Generation::Gfx12).then_some(extend),
        Some(Inst::new(s_add_u32, &[low], &[low, PLACEHOLDER])),
        Some(Inst::new(s_addc_u32, &[high], &[high, Operand::int(-i32::from(is_backward))])),
        Some(Inst::new(s_setpc_b64, &[], &[pair])),
    ];
    let wait = |step: &Inst| match generation {
        Generation::Gfx10 if step.opcode == s_getpc_b64 => {
            Some(Depctr::VM_VSRC.instruction(target))
        }
        Generation::Gfx11 | Generation::Gfx12 if step.opcode != s_getpc_b64 => {
            Some(Depctr::SA_SDST.instruction(target))
        }
        _ => None,
    };
    let sequence = || steps.iter().flatten().flat_map(|step| wait(step).into_iter().chain([*step]));
    if test != s_branch {
        let dwords = sequence().count() as u16 + 1;
        code.push(immediate(inverse(test), dwords), target);
    }
    for inst in sequence() {
        code.push(inst, target).note =
            if inst.opcode == s_add_u32 { Note::Distance(to) } else { Note::None };
    }
}

#[cold]
fn unencodable(inst: &Inst, error: texelc_isa::EncodeError, target: Target) -> Error {
    let mut text = String::new();
    texelc_isa::print(inst, target, &mut text);
    Error::internal(format_args!("`{text}` has no encoding on {}: {error}", target.gpu().name()))
}
