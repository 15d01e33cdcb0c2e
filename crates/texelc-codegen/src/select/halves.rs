//! Reads halves where they lie: the high one of a register, or one that is to become a float. The
//! shift or the conversion that this passes over is then mostly dead.

use super::Selector;
use crate::machine::{Operand, OperandFlags, OperandKind};
use crate::scalar::{Class, Marks, Mods, Value};
use texelc_isa::Opcode::{self, *};
use texelc_isa::{Feature, Form, Generation, OperandType};

impl Selector<'_> {
    /// The arguments of `value`, if it is a plain `opcode` that runs in the usual lanes.
    pub(super) fn passed_over<const N: usize>(
        &self,
        value: Value,
        opcode: Opcode,
    ) -> Option<[Value; N]> {
        let args = self.graph.plain(value, opcode)?;
        let node = &self.graph[value];
        let is_usual = !self.in_whole_wave && !node.marks.contains(Marks::WHOLE_WAVE);
        (is_usual && node.class != Class::Scalar).then_some(args)
    }

    /// The VGPR whose high half `value` is.
    fn high_half(&self, value: Value) -> Option<Operand> {
        let [amount, whole] = self.passed_over(value, v_lshrrev_b32)?;
        let whole = self.word(whole).with(OperandFlags::HIGH);
        (self.graph.constant(amount) == Some(16) && self.is_vgpr(whole)).then_some(whole)
    }

    pub(super) fn suit_sdwa(&self, sources: &[Operand], ty: OperandType) -> bool {
        let takes_constants = self.target.has(Feature::SdwaScalar);
        sources
            .iter()
            .all(|&source| self.is_vgpr(source) || takes_constants && self.is_inline(source, ty))
    }

    /// For an operation on halves. Expansion turns the mark into `op_sel`, or into SDWA.
    pub(super) fn read_high_halves(&self, value: Value, opcode: Opcode, sources: &mut [Operand]) {
        let (target, types) = (self.target, opcode.src_types());
        let can_select = match target.generation() {
            _ if opcode.is_compare() || types.iter().any(|&ty| ty != OperandType::F16) => false,
            Generation::Gfx11 | Generation::Gfx12 if target.has(Feature::RealTrue16) => true,
            _ if opcode.has_form(Form::Sdwa, target) => {
                self.graph[value].mods.omod == 0 && self.suit_sdwa(sources, OperandType::F16)
            }
            _ => opcode.takes_op_sel(target),
        };
        for (source, &arg) in sources.iter_mut().zip(self.graph.args(value)).filter(|_| can_select)
        {
            if let Some(whole) = self.high_half(arg) {
                *source = whole.with(source.flags);
            }
        }
    }

    /// For `v_fma_f32`: lets it read as halves the sources that only it needs as floats. Gives a bit
    /// for each, as `v_fma_mix_f32` takes them.
    pub(super) fn read_mixed(&self, value: Value, sources: &mut [Operand]) -> u8 {
        let Mods { omod: 0, .. } = self.graph[value].mods else { return 0 };
        if sources.iter().any(|source| source.kind != OperandKind::Temp) {
            return 0;
        }
        let mut halves = 0;
        for (index, (source, &arg)) in sources.iter_mut().zip(self.graph.args(value)).enumerate() {
            if let Some([half]) = self.passed_over(arg, v_cvt_f32_f16)
                && self.graph[arg].uses == 1
                && let place = self.high_half(half).unwrap_or(self.word(half))
                && self.is_vgpr(place)
            {
                *source = place.with(source.flags);
                halves |= 1 << index;
            }
        }
        halves
    }
}
