//! The WMMA instructions. They work in all lanes, whatever exec says.

use super::alu::Ty;
use super::launch::Lanes;
use super::machine::Machine;
use super::state::{Wave, vector_index};
use crate::matrix::{Element, Product};
use texelc_isa::{Flags, Inst, Operand, OperandFlags};

/// The registers of a matrix, or as many as `dwords` that a constant fills.
fn registers(wave: &Wave, operand: Operand, element: Element, dwords: u8) -> Vec<Lanes> {
    if let Some(first) = vector_index(operand) {
        return wave.vgprs[first..][..operand.dwords.into()].to_vec();
    }
    let is_integer = (-16..=64).contains(&(wave.word(operand) as i32));
    let word = match element {
        Element::F16 => (wave.scalar(operand, Ty::F16) as u32 & 0xffff) * 0x1_0001,
        Element::Bf16 => {
            (wave.word(operand) >> if is_integer { 0 } else { 16 } & 0xffff) * 0x1_0001
        }
        _ => wave.word(operand),
    };
    vec![[word; 64]; dwords.into()]
}

impl Machine<'_> {
    pub(super) fn matrix(&mut self, inst: &Inst, product: Product) {
        let (wave, def, sources) = (&mut *self.wave, inst.defs[0], inst.srcs);
        let has = |at: usize, flag| sources[at].has(flag);
        let product = Product {
            signed: [0, 1].map(|at| has(at, OperandFlags::NEG)),
            clamp: inst.mods.has(Flags::CLAMP),
            high: has(2, OperandFlags::HI),
            ..product
        };
        let [mut a, mut b, mut c] =
            [0, 1, 2].map(|at| registers(wave, sources[at], product.sum, def.dwords));
        if !matches!(product.factor, Element::Integer(_)) {
            // On A and B the two modifiers negate a half each; on C the second takes the magnitude.
            let chosen = |at, flag, signs: u32| if has(at, flag) { signs } else { 0 };
            for (at, matrix) in [&mut a, &mut b].into_iter().enumerate() {
                let signs = chosen(at, OperandFlags::NEG, 1 << 15)
                    | chosen(at, OperandFlags::NEG_HI, 1 << 31);
                matrix.as_flattened_mut().iter_mut().for_each(|word| *word ^= signs);
            }
            let signs = if product.sum == Element::F32 { 1 << 31 } else { 0x8000_8000 };
            for word in c.as_flattened_mut() {
                *word = *word & !chosen(2, OperandFlags::NEG_HI, signs)
                    ^ chosen(2, OperandFlags::NEG, signs);
            }
        }
        let Some(first) = vector_index(def) else { return };
        let result = &mut wave.vgprs[first..][..def.dwords.into()];
        product.multiply(self.program.target(), [&a, &b, &c], result);
        wave.mark_written(def, wave.all_lanes(), 0);
    }
}
