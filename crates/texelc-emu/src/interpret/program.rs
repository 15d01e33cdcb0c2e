//! A function in the form that the interpreter runs: steps on scalar slots.
//!
//! A slot holds up to 64 bits for each lane. A vector is a list of slots, so that most shuffles,
//! casts and member accesses take no step at all.

use super::cross::Cross;
use super::journal::Order;
use super::order::Visit;
use super::pure::{Evaluate, Pure};
use crate::float::FloatMode;
use crate::matrix::Product;
use crate::seeded::{Space, Usage};
use crate::word::Word;
use crate::world::{AtomicOp, Export, ImageAccess};
use smallvec::SmallVec;
use std::ops::Range;
use texelc_ir::GlobalId;
use texelc_isa::Target;
use texelc_isa::image::AddressArg;

pub type Slot = u32;
pub type Slots = SmallVec<[Slot; 4]>;

/// The lanes that run a step, beyond those that reach it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// A compiler may or may not run helper lanes.
    Any,
    /// It feeds a derivative, so helper lanes run.
    Helpers,
    /// All lanes of each quad that has an active lane.
    Quads,
    Wave,
}

/// How the first inputs of a memory step name a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Address {
    /// `[pointer]`
    Pointer(Space),
    /// `[pointer]`, whose high half tells the space.
    Flat,
    /// `[descriptor; 4], index, offset`
    Buffer { indexed: bool },
}

impl Address {
    pub fn inputs(self) -> usize {
        if matches!(self, Self::Pointer(_) | Self::Flat) { 1 } else { 6 }
    }
}

/// An image operation. Its inputs are 8 words of the resource, 4 of the sampler, 4 of data and then
/// `operands`; its outputs are 4 results and the status.
pub struct Image {
    /// Without descriptors and first thread.
    pub access: ImageAccess,
    /// The `da` bit.
    pub array: bool,
    /// It takes derivatives across a quad.
    pub differentiates: bool,
    pub operands: Vec<AddressArg>,
}

/// A WMMA operation. Its inputs are the words of A, B and C, and its outputs those of D.
#[derive(Clone, Copy)]
pub struct Matrix {
    pub product: Product,
    /// The halves of D that hold no sum are those of C, and not undefined.
    pub is_tied: bool,
}

pub enum Action {
    Pure(Pure),
    Wide(Box<super::wide::Wide>),
    Cross(Cross),
    Matrix(Matrix),
    /// A copy to the first kind of address from the second, or a fill.
    Transfer(Address, Option<Address>),
    /// With the byte offset of each output.
    Load(Address, Vec<u32>),
    /// With the byte offset of each input after the address.
    Store(Address, Vec<u32>),
    /// After the address: the operand, and what to compare with. Where hardware lacks the operation,
    /// a function of the old value and the operand stands in for it.
    Atomic(Address, AtomicOp, Option<Evaluate>),
    /// Loads its outputs, or stores the inputs after the address.
    Formatted {
        indexed: bool,
        format: Option<u8>,
        d16: bool,
    },
    Image(Box<Image>),
    /// `[descriptor; 4], node, extent, [origin; 3], [direction; 3], [inverse; 3]`
    Ray,
    /// `[m0]`. Without a vertex, each lane of a quad gets another.
    Attribute {
        attribute: u8,
        channel: u8,
        vertex: Option<u8>,
    },
    /// `[keep]`
    Kill {
        demote: bool,
    },
    /// `[word; 4]`
    Export(Export),
    /// `[m0]`
    Message(u16),
    Fence,
    /// The wave arrives at the barrier.
    Signal,
    /// It waits for the others.
    Barrier,
    EndWave,
}

pub struct Step {
    pub action: Action,
    pub inputs: Slots,
    pub outputs: Slots,
    pub reach: Reach,
    /// It is `llvm.amdgcn.wqm`.
    pub is_derivative: bool,
    /// Its result is used in some way that leads through no derivative.
    pub has_plain_use: bool,
    pub order: Order,
}

/// A way out of a block.
#[derive(Default)]
pub struct Edge {
    pub to: u32,
    /// The phis of `to`, each with its source.
    pub moves: Vec<(Slot, Slot)>,
}

#[derive(Default)]
pub enum Exit {
    /// Takes edge `i + 1` if the slot equals case `i`, and otherwise edge 0.
    Branch(Slot, Vec<u64>),
    Return(Slots),
    #[default]
    Unreachable,
}

#[derive(Default)]
pub struct Block {
    pub steps: Range<usize>,
    pub exit: Exit,
    pub edges: Vec<Edge>,
}

/// Memory that the function itself lays out.
pub struct Allocation {
    pub space: Space,
    pub range: Range<u64>,
    /// The contents of a constant.
    pub contents: Option<Vec<u8>>,
}

/// A variable in LDS that the function uses.
pub struct LdsVariable {
    pub name: String,
    /// Among [`crate::seeded::STAND_INS`] if its place is the compiler's choice.
    pub range: Range<u64>,
    pub align: u32,
    /// It has no size, and lies after the others.
    pub is_dynamic: bool,
}

/// What replaces the exec mask with which a wave starts.
#[derive(Clone, Copy)]
pub enum InitialExec {
    Mask(u64),
    /// A count of lanes, at this shift in a parameter.
    Count(Slot, u32),
}

/// What a function does anywhere in it.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    pub is_pixel_shader: bool,
    pub needs_helpers: bool,
    pub writes_memory: bool,
    pub uses_lds: bool,
    /// It is a kernel that is given pointers to LDS.
    pub takes_lds: bool,
    /// Some access is volatile or atomic, or has cache bits.
    pub orders: bool,
    pub computes_floats: bool,
    /// It asks which lanes are helpers.
    pub reads_live_mask: bool,
    pub exports: bool,
    pub has_barrier: bool,
    pub kills: bool,
    pub approximates: bool,
}

/// A value that hardware provides beside the parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SystemValue {
    ImplicitBuffer,
    WorkgroupId(u32),
    WorkitemId(u32),
    WaveId,
}

/// A kernel's explicit argument.
pub struct Argument {
    /// In the kernarg segment.
    pub bytes: Range<u64>,
    /// Each slot with its first bit in those bytes; none if the kernel only gets their address.
    pub parts: Vec<(Slot, u64)>,
}

pub struct Program {
    pub target: Target,
    pub mode: FloatMode,
    pub steps: Vec<Step>,
    pub blocks: Vec<Block>,
    pub order: Vec<Visit>,
    /// Of each slot.
    pub widths: Vec<u32>,
    /// Of each slot.
    pub usages: Vec<Usage>,
    pub constants: Vec<(Slot, Word)>,
    /// A shader has parameters, and a kernel arguments.
    pub parameters: Vec<Slots>,
    pub arguments: Vec<Argument>,
    /// The global variables that the function finds where the loader put them.
    pub variables: Vec<(GlobalId, Range<u64>)>,
    pub system_values: Vec<(SystemValue, Slot)>,
    /// Sorted by space and address.
    pub allocations: Vec<Allocation>,
    pub lds_variables: Vec<LdsVariable>,
    /// The first slot of each pair reaches the second by way of an alloca.
    pub through_stack: Vec<(Slot, Slot)>,
    pub initial_exec: Option<InitialExec>,
    pub traits: Traits,
}

impl Program {
    /// Holds the number of each lane.
    pub const LANE: Slot = 0;

    /// How many blocks the entry leads to.
    pub fn reachable_blocks(&self) -> usize {
        self.order.iter().filter(|visit| matches!(visit, Visit::Block(_))).count()
    }

    pub fn width(&self, slot: Slot) -> u32 {
        self.widths[slot as usize]
    }

    pub fn usage(&self, slot: Slot) -> &Usage {
        &self.usages[slot as usize]
    }
}
