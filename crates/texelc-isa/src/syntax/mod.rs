//! Instructions to text and back, in the syntax of LLVM's assembler. A file that serves one kind
//! of operand both prints and parses it.

pub(crate) mod cache;
mod cursor;
mod format;
mod hardware_register;
mod immediate;
mod message;
mod operand;
mod parse;
mod parse_modifiers;
mod print;
mod print_modifiers;
pub(crate) mod register;
mod slots;
mod swizzle;
pub(crate) mod text;

pub(crate) use cursor::Cursor;
pub use cursor::ParseError;
pub use parse::parse;
pub(crate) use parse::parse_with;
pub use print::print;
pub(crate) use register::is_operand_word;
