//! Structures and arrays as values: the words of their leaves, one leaf after the other.

use super::{Inst, Lowerer};
use crate::scalar::Kind;
use crate::types::{Type, is_aggregate, leaves};
use smallvec::SmallVec;
use texelc_ir::{self as ir, TypeId};

impl Lowerer<'_> {
    /// The type of any IR value. A structure or an array counts as a vector of its words.
    #[inline(always)]
    pub(super) fn whole_type(&self, ty: TypeId) -> Type {
        self.homes.usual_type(ty).unwrap_or_else(|| self.rarer_type(ty))
    }

    fn rarer_type(&self, ty: TypeId) -> Type {
        let types = &self.module.types;
        if is_aggregate(types, ty) {
            self.has_met_odd_type.set(true);
            return Type::S32.with_lanes(self.words_in(ty) as u32);
        }
        let whole = Type::of(types, ty);
        if types.scalar(ty) == TypeId::BFLOAT || whole.element_bits() > 64 && types.is_int(ty) {
            self.has_met_odd_type.set(true);
        }
        whole
    }

    fn words_in(&self, ty: TypeId) -> usize {
        let types = &self.module.types;
        leaves(types, ty).iter().map(|leaf| Type::of(types, leaf.0).words()).sum()
    }

    /// Whether each word of a value is a boolean.
    pub(super) fn kinds(&self, ty: TypeId) -> SmallVec<[Kind; 16]> {
        let types = &self.module.types;
        let of_leaves = leaves(types, ty).into_iter().map(|leaf| Type::of(types, leaf.0));
        of_leaves.flat_map(|ty| std::iter::repeat_n(ty.kind(), ty.words())).collect()
    }

    /// `extractvalue` and `insertvalue`, which only rename words.
    pub(super) fn member(&mut self, inst: &Inst, index: u32) {
        let (types, outer) =
            (&self.module.types, self.module.type_of(self.function, inst.operands[0]));
        let first = match types[outer] {
            ir::Type::Array(element, _) => self.words_in(element) * index as usize,
            _ => types.fields(outer)[..index as usize]
                .iter()
                .map(|&field| self.words_in(field))
                .sum(),
        };
        let mut words = self.words(inst.operands[0]);
        if let Some(&member) = inst.operands.get(1) {
            let member = self.words(member);
            words[first..][..member.len()].copy_from_slice(&member);
            self.define(inst, &words);
        } else {
            self.define(inst, &words[first..][..inst.whole.words()]);
        }
    }
}
