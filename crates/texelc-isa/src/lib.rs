//! AMD GCN and RDNA instructions (GFX6 to GFX12): encode, decode, parse and print.

#[doc(hidden)]
pub mod elf;
pub mod image;
#[doc(hidden)]
pub mod suggest;
mod target;

pub use target::{Feature, Generation, Gpu, Target, TargetError};

mod codec;
mod lane_pattern;
mod constant;
mod expr;
mod counters;
mod inst;
#[allow(dead_code, unused_imports)]
mod table;
mod modifiers;
mod opcode;
mod operand;

pub use codec::{DecodeError, EncodeError, Encoded, Place, decode, encode};
pub use constant::OperandType;
pub use inst::{Addresses, Form, Inst};
pub use modifiers::{Flags, Modifiers, cache};
pub use opcode::*;
pub use table::{Access, Class, Opcode};
#[doc(hidden)]
pub use counters::{Delay, Depctr, Waitcnt};
pub use operand::{Operand, OperandFlags, OperandKind, Special};
