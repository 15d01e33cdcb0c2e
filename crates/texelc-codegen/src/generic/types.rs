//! Low-level types: a width, a lane count and, for pointers, an address space.

use std::fmt;

use texelc_ir::address_space::pointer_bits;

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
