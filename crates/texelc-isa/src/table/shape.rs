//! Operand shapes: what the rows of one group of the table have in common.

use crate::{OperandKind, OperandType, Place};

/// The family of encodings that an instruction belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Class {
    /// Scalar ALU with one source.
    Sop1,
    /// Scalar ALU with two sources.
    Sop2,
    /// Scalar compare.
    Sopc,
    /// Scalar ALU with a 16-bit immediate.
    Sopk,
    /// Program control.
    Sopp,
    /// Scalar memory.
    Smem,
    /// Vector ALU and compares: VOP1, VOP2, VOPC and VOP3.
    Valu,
    /// Packed and mixed-precision vector ALU.
    Vop3p,
    /// Interpolation from LDS (up to GFX10).
    Interp,
    /// Interpolation from registers (GFX11 and later).
    Vinterp,
    /// `lds_param_load` and `lds_direct_load`.
    LdsDirect,
    /// LDS and GDS.
    Ds,
    /// Untyped buffer access.
    Buffer,
    /// Buffer access with a format in the instruction.
    TypedBuffer,
    /// Memory through a generic address.
    Flat,
    /// Global memory.
    Global,
    /// Private memory.
    Scratch,
    /// Export.
    Export,
    /// Every image instruction.
    Image,
}

/// What a memory instruction does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Access {
    /// Reads memory.
    Load,
    /// Writes memory.
    Store,
    /// Reads and writes memory.
    Atomic,
    /// Uses a memory unit for something else: caches, clocks, lane permutes.
    Other,
}

/// The meaning of a scalar instruction's immediate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Imm {
    None,
    Decimal,
    Hex,
    /// Left out when 0.
    Optional,
    Branch,
    Waitcnt,
    Depctr,
    Delay,
    Message,
    HardwareRegister,
    IndexMode,
    Version,
}

/// The bits of [`Shape::traits`].
pub(crate) mod traits {
    pub const CLAMP: u64 = 1;
    pub const OMOD: u64 = 1 << 1;
    /// Has `op_sel` from GFX9 on, where it has only the long form.
    pub const OP_SEL: u64 = 1 << 2;
    pub const CARRY_OUT: u64 = 1 << 3;
    /// The result is also an input.
    pub const TIED: u64 = 1 << 4;
    /// The source at this position is always a literal.
    pub const K_FIRST: u64 = 1 << 5;
    pub const K_SECOND: u64 = 1 << 6;
    pub const K_THIRD: u64 = 1 << 7;
    pub const SHORT_ONLY: u64 = 1 << 8;
    /// Takes float modifiers although it moves bits.
    pub const SELECT: u64 = 1 << 9;
    /// `op_sel_hi` chooses between float and half, and `neg_hi` means `abs`.
    pub const MIX: u64 = 1 << 10;
    pub const SCALAR_RESULT: u64 = 1 << 11;
    pub const VECTOR_FIRST: u64 = 1 << 12;
    pub const SCALAR_FIRST: u64 = 1 << 13;
    pub const SCALAR_REST: u64 = 1 << 14;
    /// `op_sel` holds `fi` and `bound_ctrl`.
    pub const PERMLANE: u64 = 1 << 15;
    /// The third source is half a register where halves have names.
    pub const HALF_THIRD: u64 = 1 << 16;
    /// `op_sel` holds the index of a byte.
    pub const BYTE_SELECT: u64 = 1 << 17;
    pub const ACC_SOURCE: u64 = 1 << 18;
    pub const ACC_RESULT: u64 = 1 << 19;
    pub const NO_SDWA: u64 = 1 << 20;
    pub const NO_DPP: u64 = 1 << 21;
    pub const PACKED_DPP: u64 = 1 << 22;
    pub const TRANSCENDENTAL: u64 = 1 << 23;
    /// Can interpolate the high half of an attribute.
    pub const HIGH: u64 = 1 << 24;
    pub const READS_SCC: u64 = 1 << 25;
    pub const WRITES_SCC: u64 = 1 << 26;
    pub const READS_VCC: u64 = 1 << 27;
    pub const READS_EXEC: u64 = 1 << 28;
    pub const WRITES_EXEC: u64 = 1 << 29;
    pub const READS_M0: u64 = 1 << 30;
    pub const WRITES_M0: u64 = 1 << 31;
    pub const NO_ADDRESS: u64 = 1 << 32;
    pub const TWO_OFFSETS: u64 = 1 << 33;
    pub const GDS_ONLY: u64 = 1 << 34;
    pub const NO_GDS: u64 = 1 << 35;
    /// The scalar base is a buffer descriptor.
    pub const DESCRIPTOR: u64 = 1 << 36;
    /// The data field holds a number, written first.
    pub const PROBE: u64 = 1 << 37;
    /// The data field holds a number, written last.
    pub const PREFETCH: u64 = 1 << 38;
    /// The widths count 16-bit channels.
    pub const HALF_CHANNELS: u64 = 1 << 39;
    /// Can load into LDS.
    pub const TO_LDS: u64 = 1 << 40;
    /// The operands are matrices, and their types are those of each register.
    pub const MATRIX: u64 = 1 << 41;
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub traits: u64,
    pub class: Class,
    pub imm: Imm,
    pub def: Option<OperandType>,
    src_types: [OperandType; 3],
    src_count: u8,
    pub access: Option<Access>,
    /// The dwords that a memory instruction returns.
    pub result: u8,
    /// The dwords of each data operand of a memory instruction.
    pub data: [u8; 2],
    /// Whether it is vector arithmetic on whole 32-bit operands with no special rule.
    pub is_plain: bool,
}

impl Shape {
    pub const fn with(mut self, traits: u64) -> Self {
        use self::traits::*;
        const HARMLESS: u64 = CLAMP | OMOD | TIED | NO_SDWA | NO_DPP | TRANSCENDENTAL;
        self.traits |= traits;
        self.is_plain &= traits & !HARMLESS == 0;
        self
    }

    pub const fn imm(mut self, imm: Imm) -> Self {
        self.imm = imm;
        self
    }

    /// Whether it has any of `traits`.
    #[inline]
    pub const fn has(&self, traits: u64) -> bool {
        self.traits & traits != 0
    }

    #[inline]
    pub const fn srcs(&self) -> &[OperandType] {
        self.src_types.split_at(self.src_count as usize).0
    }

    /// Whether a vector register in this place is half of one, where halves have names.
    #[inline]
    pub fn is_half(&self, place: Place) -> bool {
        let ty = match place {
            _ if self.has(traits::MIX) => None,
            Place::Src(2) if self.has(traits::HALF_THIRD) => return true,
            Place::Src(at) => self.srcs().get(usize::from(at)).copied(),
            Place::Def(0) => self.def,
            _ => None,
        };
        ty.is_some_and(OperandType::is_16_bit)
    }

    /// The accumulation registers if it has the trait `accumulates`, otherwise the vector ones.
    #[inline]
    pub const fn register_file(&self, accumulates: u64) -> OperandKind {
        if self.has(accumulates) { OperandKind::Agpr } else { OperandKind::Vgpr }
    }

    /// Whether source `index` is always a literal.
    #[inline]
    pub const fn is_k(&self, index: usize) -> bool {
        self.has(traits::K_FIRST << index)
    }
}

pub(super) const fn bare(class: Class) -> Shape {
    Shape {
        traits: 0,
        class,
        imm: Imm::None,
        def: None,
        src_types: [OperandType::B32; 3],
        src_count: 0,
        access: None,
        result: 0,
        data: [0; 2],
        is_plain: false,
    }
}

/// An instruction with sources and no result.
pub(super) const fn control(class: Class, srcs: &[OperandType]) -> Shape {
    let mut shape = bare(class);
    shape.src_types.split_at_mut(srcs.len()).0.copy_from_slice(srcs);
    shape.src_count = srcs.len() as u8;
    shape
}

pub(super) const fn scalar(class: Class, def: OperandType, srcs: &[OperandType]) -> Shape {
    Shape { def: Some(def), ..control(class, srcs) }
}

pub(super) const fn vector(def: OperandType, srcs: &[OperandType]) -> Shape {
    Shape { is_plain: are_dwords(&[def]) && are_dwords(srcs), ..scalar(Class::Valu, def, srcs) }
}

const fn are_dwords(types: &[OperandType]) -> bool {
    match types {
        [first, rest @ ..] => {
            matches!(first, OperandType::B32 | OperandType::F32) && are_dwords(rest)
        }
        [] => true,
    }
}

pub(super) const fn packed(def: OperandType, srcs: &[OperandType]) -> Shape {
    scalar(Class::Vop3p, def, srcs)
}

pub(super) const fn interp(def: OperandType, srcs: &[OperandType]) -> Shape {
    scalar(Class::Interp, def, srcs).with(traits::READS_M0)
}

pub(super) const fn register_interp(def: OperandType, srcs: &[OperandType]) -> Shape {
    scalar(Class::Vinterp, def, srcs).with(traits::CLAMP)
}

pub(super) const fn memory(class: Class, access: Access, result: u8, data: u8) -> Shape {
    Shape { access: Some(access), result, data: [data, 0], ..bare(class) }
}

pub(super) const fn lds(access: Access, result: u8, data: [u8; 2]) -> Shape {
    Shape { data, ..memory(Class::Ds, access, result, 0) }
}
