//! One atomic for a wave whose lanes all add the same number to the same place.
//!
//! The first lane adds the whole wave's share. Each lane's old value is then what it would have
//! been, had the lanes gone in order.

use super::Selector;
use crate::machine::{Operand, Register};
use crate::scalar::{Access, AccessFlags, Action, Class, Value};
use texelc_isa::Opcode::*;

const ONE: Operand = Operand::constant(1);

impl Selector<'_> {
    #[inline]
    pub(super) fn is_wave_sum(&self, value: Value, access: Access) -> bool {
        let Action::Atomic { opcodes, .. } = access.action else { return false };
        let (address, data) = self.graph.args(value).split_at(access.space.address_args());
        matches!(opcodes[0], buffer_atomic_add | global_atomic_add | ds_add_rtn_u32)
            && matches!(*data, [step] if self.graph[step].class == Class::Scalar && !address.contains(&step))
            && !self.diverges(address)
            && !access.flags.contains(AccessFlags::AWAITED)
            && !(self.in_whole_quads || self.in_whole_wave)
    }

    #[inline(never)]
    pub(super) fn wave_sum(&mut self, value: Value, access: Access) {
        let data = self.graph.arg(value, access.space.address_args());
        let (step, place) = (self.defined(data), self.state.places[data]);
        let [count_lanes, find_first, shift] = match self.target.is_wave32() {
            true => [s_bcnt1_i32_b32, s_ff1_i32_b32, s_lshl_b32],
            false => [s_bcnt1_i32_b64, s_ff1_i32_b64, s_lshl_b64],
        };
        let count = self.scalar(count_lanes, [self.exec()]);
        let total = if step == ONE { count } else { self.scalar(s_mul_i32, [step, count]) };
        let first = self.scalar(find_first, [self.exec()]);
        self.chosen_lanes = Some(self.mask_op(shift, ONE, first));
        self.define(data, total);
        self.memory(value, access);
        self.state.places[data] = place;
        if self.graph[value].used_parts == 0 {
            return;
        }
        let result = self.state.places[value].operand.value as usize;
        let old = self.fresh_sgpr(self.state.parts[result]);
        let mut earlier = Operand::constant(0);
        let halves =
            [(v_mbcnt_lo_u32_b32, Register::EXEC), (v_mbcnt_hi_u32_b32, Register::EXEC_HI)];
        for (opcode, half) in halves.into_iter().take(self.mask_ops.size.into()) {
            let more = self.new_vgpr();
            self.emit(opcode, &[more], &[Operand::fixed(half, 1), earlier]);
            earlier = more;
        }
        if step != ONE {
            earlier = self.vector(v_mul_lo_u32, [step, earlier]);
        }
        self.state.parts[result] = self.vector(v_add_nc_u32, [old, earlier]);
    }
}
