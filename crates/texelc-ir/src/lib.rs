//! LLVM IR for shaders: the data, its readers, its checker and its printer.
//!
//! A [`Module`] that [`read`] returns obeys these rules, and later passes may rely on them:
//!
//! - Operands have the types that [`Op`] and [`Intrinsic`] document, and immediate arguments are
//!   [`Constant::Bits`].
//! - A block is a run of instructions: phis, then others, then one terminator. Nothing branches to
//!   the entry block. A phi has one entry for each edge that reaches its block.
//! - In reachable blocks a definition dominates its uses. Blocks are in source order, so a use may
//!   have a lower id than its definition; [`Function::reverse_post_order`] visits definitions first.
//! - There are no constant expressions, `getelementptr`s, index paths or declarations: the readers
//!   turn them into simpler forms or refuse them.
//! - A [call](Op::CallFunction) names a function that has a body, and has that function's types.
//!
//! A [`FunctionBuilder`] makes and changes functions.

#![warn(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::unreachable)]

mod asm;
mod attributes;
mod bitcode;
mod build;
mod check;
mod constant;
mod debug_lines;
mod dominators;
mod edit;
mod error;
mod function;
mod inst;
mod intrinsic;
mod kind;
pub mod limits;
mod module;
mod print;
mod read;
mod text;
mod types;

pub use asm::{AsmPlace, InlineAsm};
pub use attributes::{Attribute, Attributes};
pub use build::DimHint;
pub use constant::{ConstId, Constant, Constants, Scalar};
pub use cranelift_entity::EntityRef;
pub use cranelift_entity::packed_option::PackedOption;
pub use debug_lines::DebugLines;
pub use dominators::Dominators;
pub use edit::{DraftBlock, Flow, FunctionBuilder, Pool, Spares, refill};
pub use error::Error;
pub use function::{
    Block, BlockId, CallConv, Function, InstId, KernelNote, Param, Value, ValueKind,
};
pub use inst::{
    Access, AtomicOp, BinaryOp, CastOp, Flags, FloatPredicate, Inst, IntPredicate, Op, Ordering,
    Scope,
};
pub use intrinsic::{
    BufferCall, BufferFormat, BufferIntrinsic, BufferOp, ImageCall, ImageIntrinsic, Intrinsic,
    Retired,
};
pub use kind::FileKind;
pub use module::{Global, GlobalId, Linkage, Metadata, Module, Visibility};
pub use print::{escaped, quoted_name, write_binding};
pub use read::{Input, Memory, read, read_upgraded};
pub use text::value_name_at;
pub use types::{Type, TypeId, Types, address_space};
