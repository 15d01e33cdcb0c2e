//! The fields of the vector ALU encodings.

use super::field::{ABSENT, Field, bit, bits};
use super::registers::FIRST_VGPR;
use crate::{Flags, Generation, Target};

/// VOP1, VOP2 and VOPC.
pub mod short {
    use super::*;
    pub const SRC0: Field = bits(8, 0);
    pub const SRC1: Field = bits(16, 9);
    pub const VDST: Field = bits(24, 17);
    pub const VOP1_OP: Field = bits(16, 9);
    pub const VOPC_OP: Field = bits(24, 17);
    pub const VOP2_OP: Field = bits(30, 25);
    /// The values of `VOP2_OP` that stand for the other two.
    pub const VOP1: u32 = 0x3f;
    pub const VOPC: u32 = 0x3e;
    /// In a 16-bit operand from GFX11 on, the bit of a register number that means the high half.
    pub const HIGH_HALF: u32 = 0x80;
}

/// A dword of VOP1, VOP2 or VOPC taken apart without regard to its opcode. Operands are source codes.
#[derive(Clone, Copy)]
pub(crate) struct ShortFields {
    /// Below [`Self::OPCODES`].
    pub opcode: usize,
    opcode_bits: u32,
    pub result: u32,
    pub first: u32,
    pub second: u32,
}

impl ShortFields {
    pub const OPCODES: usize = 64 + 2 * 256;

    #[inline(always)]
    pub fn of(word: u32) -> Option<Self> {
        let (opcode, rest) = match word >> 25 {
            short::VOP1 => (64 + short::VOP1_OP.of(word), short::VOP1_OP),
            short::VOPC => (64 + 256 + short::VOPC_OP.of(word), short::VOPC_OP),
            number @ ..64 => (number, ABSENT),
            _ => return None,
        };
        Some(Self {
            opcode: opcode as usize,
            opcode_bits: word & (short::VOP2_OP.put(u32::MAX) | rest.put(u32::MAX)) as u32,
            result: FIRST_VGPR + short::VDST.of(word),
            first: short::SRC0.of(word),
            second: FIRST_VGPR + short::SRC1.of(word),
        })
    }

    pub fn with_v0_everywhere(self) -> u32 {
        self.opcode_bits | FIRST_VGPR
    }

    /// `v_mov_b32 v0` from a source code, on every generation.
    pub fn move_from(code: u32) -> u32 {
        (short::VOP2_OP.put(short::VOP1) | short::VOP1_OP.put(1u32)) as u32 | code
    }
}

/// Two dwords of VOP3 with no modifier but `neg` and `abs`, taken apart like [`ShortFields`].
#[derive(Clone, Copy)]
pub(crate) struct LongFields {
    /// Below [`Self::OPCODES`].
    pub opcode: usize,
    /// A VGPR's number, or a lane mask's code.
    pub result: u32,
    pub sources: [u32; 3],
    /// A bit for each source.
    pub neg: u32,
    pub abs: u32,
}

impl LongFields {
    pub const OPCODES: usize = 1024;

    #[inline(always)]
    pub fn of(bits: u64, target: Target) -> Option<Self> {
        let fields = Self {
            opcode: long::opcode(target).of(bits) as usize,
            result: long::VDST.of(bits),
            sources: long::SRCS.map(|field| field.of(bits)),
            neg: long::NEG.of(bits),
            abs: long::ABS.of(bits),
        };
        (fields.bits(target) == bits).then_some(fields)
    }

    #[inline(always)]
    pub fn bits(self, target: Target) -> u64 {
        let fixed = long::prefix(target) | long::opcode(target).put(self.opcode as u32);
        let signs = long::NEG.put(self.neg) | long::ABS.put(self.abs);
        (fixed | long::VDST.put(self.result) | long::sources(self.sources) | signs) as u64
    }
}

/// VOP3, VOP3P and VINTERP.
pub mod long {
    use super::*;
    pub const VDST: Field = bits(7, 0);
    /// `neg_hi` in VOP3P.
    pub const ABS: Field = bits(10, 8);
    pub const SDST: Field = bits(14, 8);
    pub const OP_SEL: Field = bits(14, 11);
    pub const SRCS: [Field; 3] = [bits(40, 32), bits(49, 41), bits(58, 50)];
    pub const OMOD: Field = bits(60, 59);
    pub const NEG: Field = bits(63, 61);
    pub const PACKED_OP: Field = bits(22, 16);
    /// `op_sel_hi` of the first two sources, and of the third.
    pub const OP_SEL_HI: [Field; 2] = [bits(60, 59), bit(14)];
    /// The result's bit in `OP_SEL`.
    pub const RESULT_HIGH: u32 = 8;

    #[inline]
    pub fn sources(codes: [u32; 3]) -> u128 {
        SRCS[0].put(codes[0]) | SRCS[1].put(codes[1]) | SRCS[2].put(codes[2])
    }

    #[inline]
    pub fn prefix(target: Target) -> u128 {
        if target.generation() >= Generation::Gfx10 { 0xd400_0000 } else { 0xd000_0000 }
    }

    #[inline]
    pub fn opcode(target: Target) -> Field {
        if target.generation() >= Generation::Gfx8 { bits(25, 16) } else { bits(25, 17) }
    }

    #[inline]
    pub fn clamp(has_carry_out: bool, target: Target) -> Field {
        match target.generation() >= Generation::Gfx8 {
            true => bit(15),
            false if has_carry_out => ABSENT,
            false => bit(11),
        }
    }
}

/// The dword that follows an SDWA instruction.
pub mod sdwa {
    use super::*;
    /// The first source's code.
    pub const MARK: u32 = 0xf9;
    pub const SRC0: Field = bits(39, 32);
    pub const DST_SEL: Field = bits(42, 40);
    pub const DST_UNUSED: Field = bits(44, 43);
    pub const CLAMP: Field = bit(45);
    pub const OMOD: Field = bits(47, 46);
    pub const SDST: Field = bits(46, 40);
    pub const HAS_SDST: Field = bit(47);
    pub const SEL: [Field; 2] = [bits(50, 48), bits(58, 56)];
    pub const SEXT: [Field; 2] = [bit(51), bit(59)];
    pub const NEG: [Field; 2] = [bit(52), bit(60)];
    pub const ABS: [Field; 2] = [bit(53), bit(61)];
    pub const IS_SCALAR: [Field; 2] = [bit(55), bit(63)];
}

/// The dword that follows a DPP instruction, counted from its own start.
pub mod dpp {
    use super::*;
    /// The first source's codes.
    pub const MARK16: u32 = 0xfa;
    pub const MARK8: u32 = 0xe9;
    pub const MARK8_FI: u32 = 0xea;
    pub const SRC0: Field = bits(7, 0);
    pub const CONTROL: Field = bits(16, 8);
    pub const NEG: [Field; 2] = [bit(20), bit(22)];
    pub const ABS: [Field; 2] = [bit(21), bit(23)];
    pub const BANK_MASK: Field = bits(27, 24);
    pub const ROW_MASK: Field = bits(31, 28);
    pub const LANES: Field = bits(31, 8);

    pub fn flags(target: Target) -> [(Flags, Field); 2] {
        let fi = if target.generation() >= Generation::Gfx10 { bit(18) } else { ABSENT };
        [(Flags::FI, fi), (Flags::BOUND_CTRL, bit(19))]
    }
}
