//! Provisional opcode list; the table replaces it.
use crate::{Inst, Target};

/// An instruction's dwords.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Encoded { words: [u32; 5], len: u8 }
impl Encoded {
    pub(crate) fn push(&mut self, word: u32) { self.words[self.len as usize] = word; self.len += 1; }
}
impl std::ops::Deref for Encoded {
    type Target = [u32];
    fn deref(&self) -> &[u32] { &self.words[..self.len as usize] }
}
/// Which part of an instruction is at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Place { Opcode, Def(u8), Src(u8), Modifiers }
/// Why an instruction has no encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
#[allow(missing_docs)]
pub struct EncodeError { pub place: Place, pub reason: &'static str }
/// Why bytes are not an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum DecodeError { #[error("truncated")] Truncated, #[error("invalid")] Invalid }
/// Why text is not an instruction.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[allow(missing_docs)]
pub struct ParseError { pub span: std::ops::Range<usize>, pub message: String }
/// Encodes.
pub fn encode(_: &Inst, _: Target) -> Result<Encoded, EncodeError> { Err(EncodeError { place: Place::Opcode, reason: "no table yet" }) }
/// Decodes the instruction at the start of `bytes`, and gives its length in bytes.
pub fn decode(_: &[u8], _: Target) -> Result<(Inst, usize), DecodeError> { Err(DecodeError::Invalid) }
/// Appends the text.
pub fn print(_: &Inst, _: Target, _: &mut String) {}
/// Parses one instruction.
pub fn parse(_: &str, _: Target) -> Result<Inst, ParseError> { Err(ParseError { span: 0..0, message: "no table yet".into() }) }
