//! AMD GCN and RDNA instructions (GFX6 to GFX12): encode, decode, parse and print.

#[doc(hidden)]
pub mod assembler;
#[doc(hidden)]
pub mod elf;
pub mod image;
#[doc(hidden)]
pub mod listing;
#[doc(hidden)]
pub mod suggest;
mod target;

pub use listing::{Line, Listing};
pub use target::{Feature, Generation, Gpu, Target, TargetError};

mod codec;
mod lane_pattern;
mod constant;
mod expr;
mod counters;
mod inst;
mod table;
mod modifiers;
mod syntax;
mod operand;

pub use codec::{DecodeError, EncodeError, Encoded, Place, decode, encode};
pub use constant::OperandType;
pub use inst::{Addresses, Form, Inst};
pub use modifiers::{Flags, Modifiers, cache};
pub use syntax::{ParseError, parse, print};
pub(crate) use syntax::parse_with;
pub use table::{Access, Class, Opcode};
#[doc(hidden)]
pub use counters::{Delay, Depctr, Waitcnt};
pub use operand::{Operand, OperandFlags, OperandKind, Special};
