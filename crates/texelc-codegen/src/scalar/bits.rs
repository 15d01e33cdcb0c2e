//! What is known about a word's bits, from a bounded look at how it is made.

use super::{Action, Graph, Mods, Op, Value};
use texelc_isa::Opcode::*;

/// Enough to see through an address made of an id, a mask, a shift and an addition.
const DEPTH: u32 = 4;
/// Neither LDS nor a lane's scratch memory reaches 256 KiB.
const SMALL_ADDRESS: u32 = 0x3ffff;

/// The lowest `count` bits.
pub fn low_bits(count: u32) -> u32 {
    u32::MAX.checked_shr(32 - count.min(32)).unwrap_or(0)
}

impl Graph {
    /// The bits that may be set.
    pub fn possible_bits(&self, value: Value) -> u32 {
        self.possible_within(value, DEPTH)
    }

    #[inline(always)]
    fn possible_within(&self, value: Value, depth: u32) -> u32 {
        self.constant(value).unwrap_or_else(|| self.possible_in_variable(value, depth))
    }

    fn possible_in_variable(&self, value: Value, depth: u32) -> u32 {
        let node = &self[value];
        let opcode = match node.op {
            Op::LdsSymbol { align_log2, .. } => {
                return SMALL_ADDRESS & !low_bits(align_log2.into());
            }
            Op::StackSlot(slot) => return SMALL_ADDRESS & !(self.slots[slot].align.max(4) - 1),
            Op::Argument(register) => {
                let known =
                    register.vgpr_index().and_then(|index| self.vgpr_bits.get(usize::from(index)));
                return known.copied().unwrap_or(!0);
            }
            Op::Alu(opcode) if depth > 0 && node.mods == Mods::NONE => opcode,
            Op::Part(_) => return self.possible_in_part(node.only_arg()),
            _ => return !0,
        };
        let arg = |index: usize| self.possible_within(node.args[index], depth - 1);
        let amount = |index: usize| self.constant(node.args[index]).map(|amount| amount & 31);
        let up_to = |bound: u64| low_bits(64 - bound.leading_zeros());
        match opcode {
            v_and_b32 => arg(0) & arg(1),
            v_or_b32 | v_xor_b32 | v_cndmask_b32 | v_max_u32 => arg(0) | arg(1),
            v_min_u32 => {
                let (a, b) = (arg(0), arg(1));
                (a | b) & up_to(a.min(b).into())
            }
            v_lshlrev_b32 => amount(0).map_or(!0, |amount| arg(1) << amount),
            v_lshrrev_b32 => amount(0).map_or_else(|| up_to(arg(1).into()), |by| arg(1) >> by),
            v_bfe_u32 => amount(2).map_or(!0, low_bits),
            v_add_nc_u32 => {
                let (a, b) = (arg(0), arg(1));
                up_to(u64::from(a) + u64::from(b)) & !low_bits((a | b).trailing_zeros())
            }
            v_mul_lo_u32 | v_mul_u32_u24 => {
                let (a, b) = (arg(0), arg(1));
                let zeros = a.trailing_zeros() + b.trailing_zeros();
                up_to(u64::from(a) * u64::from(b)) & !low_bits(zeros)
            }
            v_bcnt_u32_b32 | v_mbcnt_lo_u32_b32 | v_mbcnt_hi_u32_b32 => {
                up_to(u64::from(arg(1)) + 32)
            }
            _ => !0,
        }
    }

    fn possible_in_part(&self, tuple: Value) -> u32 {
        let Op::Memory(access) = self[tuple].op else { return !0 };
        let access = &self.accesses[access];
        if access.short_bytes > 0 {
            return low_bits(8 * u32::from(access.short_bytes));
        }
        let Action::Single { opcode, results: 1 } = access.action else { return !0 };
        match opcode {
            ds_read_u8 | buffer_load_ubyte | global_load_ubyte | flat_load_ubyte => 0xff,
            ds_read_u16 | buffer_load_ushort | global_load_ushort | flat_load_ushort => 0xffff,
            _ => !0,
        }
    }
}
