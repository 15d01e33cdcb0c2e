//! Instructions to dwords and back. Each file serves one family of encodings in both directions,
//! from one description of its fields.
//!
//! The encoder refuses what the hardware would misread. The decoder is lenient: it ignores fields
//! that an instruction does not use, so not everything it returns can be encoded again.

pub(crate) mod anatomy;
mod buffer;
mod bus;
mod dual;
mod export;
mod field;
mod flat;
mod interp;
mod lds;
pub(crate) mod registers;
mod scalar;
mod smem;
mod sources;
pub mod template;
mod vector_decode;
mod vector_encode;
mod vector_fields;
mod vector_plain;

pub use bus::BusRoom;
pub(crate) use registers::{FIRST_VGPR, LITERAL};
pub(crate) use vector_fields::{LongFields, ShortFields};

use crate::{Class, Form, Generation, Inst, Target};

/// The dwords of one instruction, as a slice.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encoded {
    words: [u32; MAX_DWORDS],
    len: u8,
}

const MAX_DWORDS: usize = 5;

impl Encoded {
    #[inline]
    pub(crate) fn push(&mut self, word: u32) {
        self.words[usize::from(self.len)] = word;
        self.len += 1;
    }

    #[inline]
    fn of(bits: u128, dwords: u8) -> Self {
        Self { words: [bits as u32, (bits >> 32) as u32, (bits >> 64) as u32, 0, 0], len: dwords }
    }

    #[inline]
    fn then(mut self, word: Option<u32>) -> Self {
        if let Some(word) = word {
            self.push(word);
        }
        self
    }
}

impl std::ops::Deref for Encoded {
    type Target = [u32];

    #[inline]
    fn deref(&self) -> &[u32] {
        &self.words[..usize::from(self.len)]
    }
}

/// A part of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// The opcode or the form.
    Opcode,
    /// An entry of [`Inst::defs`].
    Def(u8),
    /// An entry of [`Inst::srcs`].
    Src(u8),
    /// [`Inst::mods`].
    Modifiers,
}

impl Place {
    #[inline]
    pub(crate) fn refuse<T>(self, reason: &'static str) -> Result<T, EncodeError> {
        Err(EncodeError { place: self, reason })
    }

    #[inline]
    pub(crate) fn require(self, holds: bool, reason: &'static str) -> Result<(), EncodeError> {
        if holds { Ok(()) } else { self.refuse(reason) }
    }
}

/// Why an instruction has no encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
#[non_exhaustive]
pub struct EncodeError {
    /// The part at fault.
    pub place: Place,
    /// What is wrong with it.
    pub reason: &'static str,
}

/// Why bytes are not an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// More bytes are needed.
    #[error("the code ends inside an instruction")]
    Truncated,
    /// The target has no such instruction or operand.
    #[error("not an instruction of this GPU")]
    Invalid,
}

/// Encodes one instruction. A literal stays a literal even where an inline constant would do.
///
/// # Errors
/// If the target lacks the instruction or its form, or an operand or modifier does not fit:
/// wrong width or alignment, two different literals, too many scalar sources, and the like.
#[inline]
pub fn encode(inst: &Inst, target: Target) -> Result<Encoded, EncodeError> {
    match vector_plain::encode(inst, target) {
        Some(words) => Ok(words),
        None => encode_any(inst, target),
    }
}

#[inline(never)]
fn encode_any(inst: &Inst, target: Target) -> Result<Encoded, EncodeError> {
    let class = inst.opcode.class();
    if class == Class::Image {
        return crate::image::encode(inst, target);
    }
    if inst.form == Form::Dual {
        return dual::encode(inst, target);
    }
    let Some(number) = inst.opcode.number(target) else {
        return Place::Opcode.refuse("this GPU does not have the instruction");
    };
    match class {
        Class::Valu | Class::Vop3p => vector_encode::encode(inst, number, target),
        Class::Interp | Class::Vinterp | Class::LdsDirect => interp::encode(inst, number, target),
        Class::Smem => smem::encode(inst, number, target),
        Class::Ds => lds::encode(inst, number, target),
        Class::Buffer | Class::TypedBuffer => buffer::encode(inst, number, target),
        Class::Flat | Class::Global | Class::Scratch => flat::encode(inst, number, target),
        Class::Export => export::encode(inst, target),
        _ => scalar::encode(inst, number, target),
    }
}

/// Decodes the instruction at the start of `bytes`, and gives its length in bytes. It does not
/// allocate.
///
/// # Errors
/// If the bytes end early, or name an opcode or a register that the target lacks.
#[inline]
pub fn decode(bytes: &[u8], target: Target) -> Result<(Inst, usize), DecodeError> {
    let mut words = [0; MAX_DWORDS];
    let (available, _) = bytes.as_chunks::<4>();
    match available.first_chunk::<MAX_DWORDS>() {
        Some(full) => words = full.map(u32::from_le_bytes),
        None => {
            words.iter_mut().zip(available).for_each(|(to, from)| *to = u32::from_le_bytes(*from))
        }
    }
    if available.is_empty() {
        return Err(DecodeError::Truncated);
    }
    if crate::image::is_image(words[0], target) {
        let words = &words[..available.len().min(MAX_DWORDS)];
        return crate::image::decode(words, target).map(|(inst, dwords)| (inst, 4 * dwords));
    }
    let bits = words[..3].iter().rev().fold(0, |bits, &word| bits << 32 | u128::from(word));
    let mut reader = Reader { bits, dwords: 1, target };
    let inst = reader.instruction();
    match inst {
        _ if reader.dwords > available.len() => Err(DecodeError::Truncated),
        Some(inst) => Ok((inst, 4 * reader.dwords)),
        None => Err(DecodeError::Invalid),
    }
}

/// The next three dwords of code, and how many of them the instruction has used.
struct Reader {
    bits: u128,
    dwords: usize,
    target: Target,
}

/// The encodings that one function decodes.
#[derive(Clone, Copy, PartialEq)]
enum Family {
    Short,
    Long,
    Packed,
    Dual,
    Scalar,
    Smem,
    Export,
    Interp,
    Vinterp,
    LdsDirect,
    Lds,
    Flat,
    Buffer { is_typed: bool },
}

impl Family {
    #[inline(always)]
    fn of(word: u32, target: Target) -> Option<Family> {
        use Generation::*;
        Some(match (word >> 26, target.generation()) {
            (..0x20, _) => Family::Short,
            (0x20..0x30, _) => Family::Scalar,
            (0x30 | 0x31, Gfx6 | Gfx7) | (0x30, Gfx8 | Gfx9) | (0x3d, Gfx10 | Gfx11 | Gfx12) => {
                Family::Smem
            }
            (0x31, Gfx8 | Gfx9) | (0x3e, Gfx6 | Gfx7 | Gfx10 | Gfx11 | Gfx12) => Family::Export,
            (0x32, Gfx6 | Gfx7 | Gfx10) | (0x35, Gfx8 | Gfx9) => Family::Interp,
            (0x32, Gfx11 | Gfx12) => Family::Dual,
            (0x33, Gfx10 | Gfx11 | Gfx12) => match word >> 23 & 7 {
                0 => Family::Packed,
                2 => Family::Vinterp,
                4 | 5 => Family::LdsDirect,
                _ => return None,
            },
            (0x34, Gfx9) if word >> 23 & 7 == 7 => Family::Packed,
            (0x34, Gfx6 | Gfx7 | Gfx8 | Gfx9) | (0x35, Gfx10 | Gfx11 | Gfx12) => Family::Long,
            (0x36, _) => Family::Lds,
            (0x31, Gfx12) => Family::Buffer { is_typed: word >> 21 & 1 != 0 },
            (0x3b, Gfx12) => Family::Flat,
            (_, Gfx12) => return None,
            (0x37, _) => Family::Flat,
            (0x38 | 0x3a, _) => Family::Buffer { is_typed: word >> 27 & 1 != 0 },
            _ => return None,
        })
    }
}

impl Reader {
    #[inline]
    fn instruction(&mut self) -> Option<Inst> {
        match Family::of(self.bits as u32, self.target)? {
            Family::Short => vector_decode::short(self),
            Family::Long => vector_decode::long(self),
            Family::Packed => vector_decode::packed(self),
            Family::Dual => dual::decode(self),
            Family::Scalar => scalar::decode(self),
            Family::Smem => smem::decode(self),
            Family::Export => export::decode(self),
            Family::Interp => interp::decode_short(self),
            Family::Vinterp => interp::decode_from_registers(self),
            Family::LdsDirect => interp::decode_direct(self),
            Family::Lds => lds::decode(self),
            Family::Flat => flat::decode(self),
            Family::Buffer { is_typed } => buffer::decode(self, is_typed),
        }
    }
}
