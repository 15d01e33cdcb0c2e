//! Scalar SSA: the form between lowering and selection.
//!
//! A value is one 32-bit word or one boolean per lane; vectors and 64-bit values are lists of
//! words, and a narrower value lies in a word's low bits with anything above it. Arithmetic is
//! named by its vector opcode, whichever unit will run it. A node with several results is a
//! [`Kind::Tuple`], read through [`Op::Part`].
//!
//! A [`Value`] says what a node is, and its block's *order* says where it stands. To change the
//! graph, make nodes with a [`Builder`] at any place, and [`Graph::replace`] or move the old ones.
//! [`prune`] then counts the uses anew.

mod alu;
mod bits;
mod builder;
mod check;
mod class;
pub mod combine;
pub mod compare;
pub mod dpp;
mod fold;
pub mod frame;
mod graph;
pub mod hoist;
pub mod loads;
mod logic;
pub mod merge;
mod motion;
mod node;
pub mod number;
mod numbering;
mod offsets;
mod print;
pub mod prune;
mod records;
pub mod sink;
pub mod whole_wave;
mod writes;

pub use bits::low_bits;
pub use builder::Builder;
pub use check::{Known, check};
pub use class::{Class, scalar_opcode};
pub use graph::{BlockId, End, Graph};
pub use node::{
    AccessId, ImageId, Kind, MachineId, Marks, Mods, Node, Op, ShortArgs, SlotId, Value,
};
pub use numbering::Numbering;
pub use offsets::MAX_OFFSET;
pub use print::print;
pub use records::{Access, AccessFlags, Action, Image, MachineOp, Need, Space, VectorMemory};

/// Whether an `and` with `bits` keeps a field that starts at bit 0 and is less than the whole word.
pub(crate) fn is_low_mask(bits: u32) -> bool {
    bits != !0 && bits & (bits + 1) == 0
}
