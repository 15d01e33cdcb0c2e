use crate::{Inst,Target};
/// Why text is not an instruction.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[allow(missing_docs)]
pub struct ParseError { pub span: std::ops::Range<usize>, pub message: String }
/// Appends the text.
pub fn print(_: &Inst, _: Target, _: &mut String) {}
/// Parses one instruction.
pub fn parse(_: &str, _: Target) -> Result<Inst, ParseError> { Err(ParseError { span: 0..0, message: "no table yet".into() }) }
