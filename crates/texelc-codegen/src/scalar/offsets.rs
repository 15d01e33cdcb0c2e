//! Splits a 32-bit address into a base and a constant, which an instruction can hold.

use super::{Builder, Marks, Op, Value};
use texelc_isa::Opcode::*;

/// Constant offsets stay below this, so that adding a position within the access cannot overflow.
pub const MAX_OFFSET: u32 = 1 << 29;
/// Operations through which a constant is sought. `base + (i + 1) * 16 + 4` takes four.
const DEPTH: u32 = 4;
/// Each constant stays below this.
const MAX_TERM: u32 = MAX_OFFSET >> (DEPTH + 1);

impl Builder<'_> {
    /// `may_wrap` if the hardware adds in 32 bits.
    pub fn peel_offset(&mut self, address: Value, may_wrap: bool) -> (Value, u32) {
        self.peel_within(address, may_wrap, DEPTH)
    }

    /// For memory that checks the base alone against its bounds, which must then not be negative.
    pub fn peel_checked_offset(&mut self, address: Value) -> (Value, u32) {
        let (base, offset) = self.peel_offset(address, true);
        if self.graph.possible_bits(base) >> 31 == 0 { (base, offset) } else { (address, 0) }
    }

    #[inline(always)]
    fn peel_within(&mut self, address: Value, may_wrap: bool, depth: u32) -> (Value, u32) {
        match self.graph[address].op {
            _ if depth == 0 => (address, 0),
            Op::Const(offset @ ..MAX_TERM) => (Value::ZERO, offset),
            Op::Alu(v_add_nc_u32 | v_or_b32 | v_lshlrev_b32) => {
                self.peel_operation(address, may_wrap, depth)
            }
            _ => (address, 0),
        }
    }

    fn peel_operation(&mut self, address: Value, may_wrap: bool, depth: u32) -> (Value, u32) {
        let (base, offset) = self.split_sum(address, may_wrap);
        if offset >= MAX_TERM {
            return (address, 0);
        }
        if base != address {
            let (base, more) = self.peel_within(base, may_wrap, depth - 1);
            return (base, offset + more);
        }
        if let Some(addends) = self.graph.plain(address, v_add_nc_u32).filter(|_| may_wrap) {
            let [(a, first), (b, second)] =
                addends.map(|addend| self.peel_within(addend, true, depth - 1));
            if first + second > 0 {
                return (self.add(a, b, false), first + second);
            }
        }
        if let Some([amount, x]) = self.graph.plain(address, v_lshlrev_b32).filter(|_| may_wrap)
            && let Some(by @ ..=6) = self.graph.constant(amount)
            && let (x, offset @ 1..=0xffff) = self.peel_within(x, true, depth - 1)
        {
            return (self.alu(v_lshlrev_b32, &[amount, x]), offset << by);
        }
        (address, 0)
    }

    /// A base, and a constant that is added to it.
    fn split_sum(&self, value: Value, may_wrap: bool) -> (Value, u32) {
        let graph = &*self.graph;
        if let Some([base, offset]) = graph.plain(value, v_add_nc_u32)
            && let Some(offset) = graph.constant(offset)
            && (may_wrap
                || graph[value].marks.contains(Marks::NO_WRAP)
                || graph.possible_bits(base).checked_add(offset).is_some())
        {
            return (base, offset);
        }
        if let Some([base, offset]) = graph.plain(value, v_or_b32)
            && let Some(offset) = graph.constant(offset)
            && graph.possible_bits(base) & offset == 0
        {
            return (base, offset);
        }
        (value, 0)
    }
}
