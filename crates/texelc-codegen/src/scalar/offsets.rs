//! Splits a 32-bit address into a base and a constant, which an instruction can hold.

use super::{Builder, Marks, Value};
use texelc_isa::Opcode::*;

/// Constant offsets stay below this, so that adding a position within the access cannot overflow.
pub const MAX_OFFSET: u32 = 1 << 29;
/// Operations through which a constant is sought. `base + (i + 1) * 16 + 4` takes four.
const DEPTH: u32 = 4;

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

    fn peel_within(&mut self, address: Value, may_wrap: bool, depth: u32) -> (Value, u32) {
        let (base, offset, fits) = self.split_sum(address);
        if depth == 0 || !(may_wrap || fits) || offset >= MAX_OFFSET >> (DEPTH + 1) {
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

    /// A base, a constant that is added to it, and whether that sum is known not to wrap.
    fn split_sum(&self, value: Value) -> (Value, u32, bool) {
        let graph = &*self.graph;
        if let Some(offset) = graph.constant(value) {
            return (Value::ZERO, offset, true);
        }
        if let Some([base, offset]) = graph.plain(value, v_add_nc_u32)
            && let Some(offset) = graph.constant(offset)
        {
            let fits = graph[value].marks.contains(Marks::NO_WRAP)
                || graph.possible_bits(base).checked_add(offset).is_some();
            return (base, offset, fits);
        }
        if let Some([base, offset]) = graph.plain(value, v_or_b32)
            && let Some(offset) = graph.constant(offset)
            && graph.possible_bits(base) & offset == 0
        {
            return (base, offset, true);
        }
        (value, 0, true)
    }
}
