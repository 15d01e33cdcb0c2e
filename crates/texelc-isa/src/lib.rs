//! AMD GCN and RDNA machine code (GFX6 to GFX12): decode, inspect, encode, print and parse, with
//! no LLVM inside and no tables to build at start-up.
//!
//! A [`Target`] names a GPU with its features and wave size. An [`Inst`] is one instruction: a
//! plain `Copy` value whose [`Opcode`] and operand positions are the same on every generation.
//! [`decode`] and [`encode`] go between instructions and machine code, and [`parse`] and
//! [`print`](fn@print) between instructions and the syntax of LLVM's assembler. [`Listing`] disassembles
//! whole programs, and the module [`image`] describes image instructions.
//!
//! # Decode and inspect
//!
//! ```
//! use texelc_isa::{Opcode, Operand, Target, decode, print};
//!
//! let target = Target::from_name("gfx1030")?;
//! let (inst, length) = decode(&[0x02, 0x06, 0x02, 0x06], target)?;
//! assert_eq!((inst.opcode, length), (Opcode::v_add_f32, 4));
//! assert!(inst.sources().eq([Operand::sgpr(2), Operand::vgpr(3)]));
//!
//! let mut text = String::new();
//! print(&inst, target, &mut text);
//! assert_eq!(text, "v_add_f32_e32 v1, s2, v3");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Build and encode
//!
//! One instruction serves every generation that has it, whatever it is called there.
//!
//! ```
//! use texelc_isa::{Inst, Modifiers, Opcode, Operand, Target, encode};
//!
//! let load = Inst::new(Opcode::s_load_dwordx4, &[Operand::sgprs(4, 4)], &[Operand::sgprs(0, 2)])
//!     .with_mods(Modifiers::NONE.with_offset(16));
//! let (old, new) = (Target::from_name("tahiti")?, Target::from_name("gfx1100")?);
//! assert_eq!(*encode(&load, old)?, [0xc082_0104]);
//! assert_eq!(*encode(&load, new)?, [0xf408_0100, 0xf800_0010]);
//! assert_eq!(load.opcode.mnemonic(new), "s_load_b128");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Parse
//!
//! An error says where in the text it is.
//!
//! ```
//! use texelc_isa::{Target, parse};
//!
//! let text = "s_load_dwordx4 s[4:6], s[0:1], 0x10";
//! let error = parse(text, Target::from_name("gfx900")?).unwrap_err();
//! assert_eq!(&text[error.span], "s[4:6]");
//! assert_eq!(error.message, "this operand needs 4 registers");
//! # Ok::<(), texelc_isa::TargetError>(())
//! ```
//!
//! # Limits
//!
//! MFMA, sparse and 8-bit float matrices, gfx125x, and the scaled conversions and `v_bitop3` of gfx950 are not
//! supported. Encodings are checked against LLVM 22's assembler, not on hardware.

#![warn(missing_docs)]
#![warn(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::unreachable)]

#[doc(hidden)]
pub mod assembler;
mod codec;
mod constant;
mod counters;
#[doc(hidden)]
pub mod elf;
mod expr;
#[doc(hidden)]
pub mod hsa;
pub mod image;
mod inst;
mod lane_pattern;
#[doc(hidden)]
pub mod listing;
mod modifiers;
mod operand;
#[doc(hidden)]
pub mod rounding;
#[doc(hidden)]
pub mod suggest;
mod syntax;
mod table;
mod target;

#[doc(hidden)]
pub use codec::template;
#[doc(hidden)]
pub use codec::{BusRoom, anatomy::refused_length};
pub use codec::{DecodeError, EncodeError, Encoded, Place, decode, encode};
pub use constant::OperandType;
#[doc(hidden)]
pub use counters::{Delay, Depctr, Waitcnt};
pub use inst::{Addresses, Form, Inst};
pub use listing::{Line, Listing};
pub use modifiers::{Flags, Modifiers, cache};
pub use operand::{Operand, OperandFlags, OperandKind, Special};
pub(crate) use syntax::parse_with;
pub use syntax::{ParseError, parse, print};
pub use table::{Access, Class, Opcode};
pub use target::{Feature, Generation, Gpu, Target, TargetError};
