//! The WMMA intrinsics.

use super::{Lowered, Lowering};
use crate::interpret::program::{Action, Matrix, Slots};
use crate::matrix::{Element, Product};
use crate::seeded::Kind;
use texelc_ir::Intrinsic;
use texelc_isa::Generation;

fn kind_of(element: Element) -> Kind {
    match element {
        Element::F16 => Kind::Half,
        Element::Bf16 => Kind::BFloat,
        Element::F32 => Kind::Single,
        Element::Integer(_) => Kind::Packed,
    }
}

impl Lowering<'_> {
    /// `None` if the intrinsic is of another kind.
    pub fn matrix(
        &mut self,
        intrinsic: Intrinsic,
        args: &[Slots],
        widths: &[u32],
    ) -> Option<Lowered<Slots>> {
        let name = intrinsic.name();
        let mut product = Product::named(name.strip_prefix("amdgcn.wmma.")?)?;
        let is_set = |argument: &Slots| self.immediate(argument) != 0;
        let [a, b, c] = if let [a_signed, a, b_signed, b, c, clamp] = args {
            (product.signed, product.clamp) = ([a_signed, b_signed].map(is_set), is_set(clamp));
            [a, b, c]
        } else {
            product.high = args.get(3).is_some_and(is_set);
            [&args[0], &args[1], &args[2]]
        };
        let [a, b, c] =
            [(a, product.factor), (b, product.factor), (c, product.sum)].map(|(slots, element)| {
                self.note(slots, kind_of(element));
                self.words(slots)
            });
        let target = self.program.target;
        let groups = target.wave_size() as usize / 16;
        let sharers = if target.generation() >= Generation::Gfx12 { groups } else { 1 };
        let factor_words = (product.depth * product.factor.bits() / sharers).div_ceil(32);
        if a.len() != factor_words || 32 * c.len() != 16 / groups * product.sum_stride(target) {
            return Some(Err(format!(
                "`llvm.{name}` on vectors that do not suit the GPU and its wave size"
            )));
        }
        let matrix = Matrix { product, is_tied: name.ends_with("tied") };
        let words =
            self.step(Action::Matrix(matrix), &[&a[..], &b, &c].concat(), &vec![32; c.len()]);
        Some(Ok(self.repack(&words, widths)))
    }
}
