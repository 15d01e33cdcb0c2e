//! Sets of registers, and the sets that an instruction reads and writes.

use super::image::rewritten_ray;
use super::state::{EXEC, FIRST_AGPR, M0, SCALARS, VCC, scalar_index, vector_index};
use std::fmt;
use texelc_isa::{Class, Flags, Form, Inst, Operand, Target};

/// The scalar registers and then the vector registers, a bit each.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Registers {
    pub scalar: u128,
    pub vector: [u128; 4],
}

pub(super) const EXEC_BITS: u128 = 3 << EXEC;
pub(super) const VCC_BITS: u128 = 3 << VCC;
pub(super) const M0_BIT: u128 = 1 << M0;

impl Registers {
    pub fn of(operands: impl IntoIterator<Item = Operand>) -> Self {
        let mut set = Self::default();
        for operand in operands {
            for part in 0..usize::from(operand.dwords) {
                if let Some(first) = vector_index(operand) {
                    set.vector[(first + part) / 128 % 4] |= 1 << ((first + part) % 128);
                } else if let Some(first) = scalar_index(operand) {
                    set.scalar |= 1 << ((first + part) % SCALARS);
                }
            }
        }
        set
    }

    /// What an instruction reads. Exec counts only where it is more than the mask of active lanes.
    pub fn read_by(inst: &Inst, target: Target) -> Self {
        if let Some([x, y]) = inst.halves() {
            return Self::read_by(&x, target).union(Self::read_by(&y, target));
        }
        let opcode = inst.opcode;
        let keeps_part = inst.form == Form::Sdwa && inst.mods.dst_unused() == 2;
        let is_alu = opcode.is_valu() || opcode.is_salu();
        let tied = (is_alu && (opcode.is_tied() || keeps_part)).then_some(inst.defs[0]);
        let mut set = Self::of(inst.sources().chain(tied));
        let mask_bits = if target.is_wave32() { 1 } else { 3 };
        let moves_to_lds = opcode.class() == Class::Buffer && inst.mods.has(Flags::LDS);
        for (reads, bits) in [
            (opcode.reads_vcc(), mask_bits << VCC),
            (opcode.reads_m0(target) || moves_to_lds, M0_BIT),
            (opcode.is_salu() && opcode.reads_exec(), mask_bits << EXEC),
        ] {
            set.scalar |= if reads { bits } else { 0 };
        }
        set
    }

    pub fn written_by(inst: &Inst) -> Self {
        let mut set = Self::of(inst.results().chain(rewritten_ray(inst)));
        set.scalar |= if inst.opcode.writes_exec() { EXEC_BITS } else { 0 };
        set.scalar |= if inst.opcode.writes_m0() { M0_BIT } else { 0 };
        set
    }

    #[inline]
    fn combine(self, other: Self, operation: impl Fn(u128, u128) -> u128) -> Self {
        let (a, b) = (self.vector, other.vector);
        let vector = [
            operation(a[0], b[0]),
            operation(a[1], b[1]),
            operation(a[2], b[2]),
            operation(a[3], b[3]),
        ];
        Self { scalar: operation(self.scalar, other.scalar), vector }
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        self.combine(other, |a, b| a | b)
    }

    #[inline]
    pub fn common(self, other: Self) -> Self {
        self.combine(other, |a, b| a & b)
    }

    #[inline]
    pub fn without(self, other: Self) -> Self {
        self.combine(other, |a, b| a & !b)
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        self.scalar & other.scalar != 0 || self.meets_in_vectors(other)
    }

    #[inline]
    pub fn meets_in_vectors(&self, other: &Self) -> bool {
        let (a, b) = (&self.vector, &other.vector);
        a[0] & b[0] | a[1] & b[1] | a[2] & b[2] | a[3] & b[3] != 0
    }

    pub fn vectors(self) -> Self {
        Self { scalar: 0, ..self }
    }

    pub fn is_empty(self) -> bool {
        self == Self::default()
    }
}

impl std::ops::BitOr for Registers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.union(other)
    }
}

/// Prints the lowest register of the set.
impl fmt::Display for Registers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let vector = self.vector.iter().position(|&bits| bits != 0);
        let vector = vector.map(|at| at * 128 + self.vector[at].trailing_zeros() as usize);
        match (vector, self.scalar.trailing_zeros() as usize) {
            (Some(index @ FIRST_AGPR..), _) => write!(f, "a{}", index - FIRST_AGPR),
            (Some(index), _) => write!(f, "v{index}"),
            (_, EXEC..) => f.write_str("exec"),
            (_, M0) => f.write_str("m0"),
            (_, index) if index & !1 == VCC => f.write_str("vcc"),
            (_, index) => write!(f, "s{index}"),
        }
    }
}
