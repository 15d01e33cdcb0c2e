//! Lets integer arithmetic read a byte or a half of a register where it lies (SDWA, on GFX8 to
//! GFX10.3). The extraction that this passes over is then dead.

use super::Selector;
use crate::machine::{InstFlags, Operand, OperandFlags};
use crate::scalar::{Mods, Node, Op, Value};
use texelc_isa::Opcode::{self, *};
use texelc_isa::{Form, Modifiers, OperandType};

/// A part of a VGPR, and the number by which SDWA selects it.
struct Field {
    whole: Operand,
    select: u8,
}

#[rustfmt::skip]
pub(super) const fn takes_fields(opcode: Opcode) -> bool {
    matches!(
        opcode,
        v_add_nc_u32 | v_sub_nc_u32 | v_mul_u32_u24 | v_mul_i32_i24 | v_and_b32 | v_or_b32 | v_xor_b32
            | v_min_u32 | v_max_u32 | v_min_i32 | v_max_i32 | v_lshlrev_b32 | v_cvt_f32_u32 | v_cvt_f32_i32
    )
}

impl Selector<'_> {
    /// Whether an argument of `value` is a field that is extracted only for it.
    #[inline(always)]
    pub(super) fn reads_field(&self, value: Value) -> bool {
        let extracts = |arg: &Node| {
            arg.uses == 1
                && matches!(
                    arg.op,
                    Op::Alu(v_bfe_u32 | v_bfe_i32 | v_lshrrev_b32 | v_ashrrev_i32 | v_and_b32)
                )
        };
        self.graph.any_arg(value, extracts)
            && self.graph.args(value).iter().any(|&arg| self.field(value, arg).is_some())
    }

    /// Selects `value` in the SDWA form, if that saves an instruction. Returns whether it did.
    pub(super) fn alu_on_fields(
        &mut self,
        value: Value,
        opcode: Opcode,
        sources: &mut [Operand],
    ) -> bool {
        if !takes_fields(opcode)
            || self.graph[value].mods != Mods::NONE
            || !self.reads_field(value)
            || !opcode.has_form(Form::Sdwa, self.target)
        {
            return false;
        }
        let args = self.graph.args(value);
        let fields = [0, 1].map(|index| self.field(value, *args.get(index)?));
        if !self.suit_sdwa(sources, OperandType::B32) {
            return false;
        }
        let mut modifiers = Modifiers::NONE;
        let setters = [Modifiers::with_src0_sel, Modifiers::with_src1_sel];
        for ((source, field), with_select) in sources.iter_mut().zip(fields).zip(setters) {
            if let Some(Field { whole, select }) = field {
                (*source, modifiers) = (whole, with_select(modifiers, select));
            }
        }
        let result = self.new_vgpr();
        let inst = self.emit(opcode, &[result], sources);
        (inst.flags, inst.modifiers) = (inst.flags | InstFlags::SDWA, modifiers);
        self.define(value, result);
        true
    }

    /// The field that `value` extracts, if it does so only for `user`.
    #[inline(never)]
    fn field(&self, user: Value, value: Value) -> Option<Field> {
        let (graph, node) = (self.graph, &self.graph[value]);
        let Op::Alu(opcode) = node.op else { return None };
        if node.uses != 1 || node.block != graph[user].block {
            return None;
        }
        let (whole, offset, width) = match opcode {
            v_bfe_u32 | v_bfe_i32 => {
                let [whole, offset, width] = self.passed_over(value, opcode)?;
                (whole, graph.constant(offset)?, graph.constant(width)?)
            }
            v_lshrrev_b32 | v_ashrrev_i32 => {
                let [amount, whole] = self.passed_over(value, opcode)?;
                let amount = graph.constant(amount)?;
                (whole, amount, 32u32.checked_sub(amount)?)
            }
            v_and_b32 => {
                let [a, b] = self.passed_over(value, opcode)?;
                let (whole, mask) = [(a, b), (b, a)]
                    .into_iter()
                    .find_map(|(whole, mask)| Some((whole, graph.constant(mask)?)))?;
                (whole, 0, crate::scalar::is_low_mask(mask).then(|| mask.count_ones())?)
            }
            _ => return None,
        };
        let select = match (width, offset) {
            (8, 0 | 8 | 16 | 24) => offset / 8,
            (16, 0 | 16) => 4 + offset / 16,
            _ => return None,
        };
        let mut whole = self.word(whole);
        whole.flags.set(OperandFlags::NEG, matches!(opcode, v_bfe_i32 | v_ashrrev_i32));
        self.is_vgpr(whole).then_some(Field { whole, select: select as u8 })
    }
}
