//! Low-level types: a width, a lane count and, for pointers, an address space.

use std::fmt;

use crate::scalar::Kind;
use smallvec::SmallVec;
use texelc_ir::address_space::pointer_bits;
use texelc_ir::{self as ir, TypeId};

const NOT_A_POINTER: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type {
    element_bits: u16,
    lanes: u16,
    space: u32,
}

impl Type {
    pub const S1: Self = Self::scalar(1);
    pub const S16: Self = Self::scalar(16);
    pub const S32: Self = Self::scalar(32);
    pub const S64: Self = Self::scalar(64);
    pub const V2S16: Self = Self::S16.with_lanes(2);

    pub const fn scalar(bits: u32) -> Self {
        Self { element_bits: bits as u16, lanes: 1, space: NOT_A_POINTER }
    }

    pub fn pointer(space: u32) -> Self {
        Self { space, ..Self::scalar(pointer_bits(space)) }
    }

    /// The type of an IR scalar or vector. It does not tell floats from integers.
    #[inline(always)]
    pub fn of(types: &ir::Types, ty: TypeId) -> Self {
        if ty == TypeId::FLOAT || ty == TypeId::I32 { Self::S32 } else { Self::of_any(types, ty) }
    }

    fn of_any(types: &ir::Types, ty: TypeId) -> Self {
        let (element, lanes) = match types[ty] {
            ir::Type::Vector(element, lanes) => (element, lanes),
            _ => (ty, 1),
        };
        let space = if let ir::Type::Ptr(space) = types[element] { space } else { NOT_A_POINTER };
        Self { element_bits: types.bits(element) as u16, lanes: lanes as u16, space }
    }

    /// A vector of this type's element; the element itself for one lane.
    pub const fn with_lanes(self, lanes: u32) -> Self {
        Self { lanes: lanes as u16, ..self }
    }

    pub const fn element(self) -> Self {
        self.with_lanes(1)
    }

    /// 1 for a scalar.
    pub const fn lanes(self) -> u32 {
        self.lanes as u32
    }

    pub const fn is_vector(self) -> bool {
        self.lanes > 1
    }

    pub const fn element_bits(self) -> u32 {
        self.element_bits as u32
    }

    pub const fn bits(self) -> u32 {
        self.element_bits() * self.lanes()
    }

    /// How many values of scalar SSA hold it: its words, or one for each boolean.
    #[inline]
    pub fn words(self) -> usize {
        (if self.element_bits == 1 { self.lanes() } else { self.bits().div_ceil(32) }) as usize
    }

    pub fn kind(self) -> Kind {
        if self.element_bits == 1 { Kind::Bool } else { Kind::Word }
    }

    /// Whether none of its values is shared with a neighbour in a vector.
    pub fn is_whole_words(self) -> bool {
        self.element_bits == 1 || self.bits().is_multiple_of(32)
    }

    /// The address space of a pointer or a vector of pointers.
    pub const fn address_space(self) -> Option<u32> {
        if self.space == NOT_A_POINTER { None } else { Some(self.space) }
    }
}

/// As MIR spells it: `s32`, `p4`, `<2 x s16>`.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.address_space() {
            _ if self.is_vector() => write!(f, "<{} x {}>", self.lanes, self.element()),
            Some(space) => write!(f, "p{space}"),
            None => write!(f, "s{}", self.element_bits),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Whether `ty` is a structure, an array or void: anything but one scalar or vector.
#[inline]
pub fn is_aggregate(types: &ir::Types, ty: TypeId) -> bool {
    matches!(types[ty], ir::Type::Struct(_) | ir::Type::Array(..) | ir::Type::Void)
}

pub type Leaves = SmallVec<[(TypeId, u64); 4]>;

/// The *leaves* of a value: each scalar or vector in it, with its byte offset. The readers limit
/// how large a value is, and how deeply types nest.
#[inline(always)]
pub fn leaves(types: &ir::Types, ty: TypeId) -> Leaves {
    fn collect(types: &ir::Types, ty: TypeId, base: u64, found: &mut Leaves) {
        if !is_aggregate(types, ty) {
            found.push((ty, base));
        } else if types.scalar_count(ty) > 0 {
            for (member, offset) in (0..).map_while(|index| types.member(ty, index)) {
                collect(types, member, base + offset, found);
            }
        }
    }
    if !is_aggregate(types, ty) {
        return Leaves::from_buf_and_len([(ty, 0); 4], 1);
    }
    let mut found = Leaves::new();
    collect(types, ty, 0, &mut found);
    found
}
