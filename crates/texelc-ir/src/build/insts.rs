//! Type rules of arithmetic, vector, aggregate and control instructions.

use super::{Builder, Operand};
use crate::error::{Result, ensure};
use crate::{
    BinaryOp, CastOp, Constant, EntityRef, Flags, Function, InstId, Op, Scalar, Type, TypeId,
    limits,
};

impl Builder {
    #[inline(always)]
    pub fn binary(
        &mut self,
        op: BinaryOp,
        flags: Flags,
        a: Operand,
        b: Operand,
    ) -> Result<Operand> {
        let types = &self.module.types;
        if !(if op.is_float() { types.is_float(a.ty) } else { types.is_int(a.ty) }) {
            return Err(self.wrong_class(op, a.ty));
        }
        self.expect_type(b, a.ty, "the second operand")?;
        Ok(self.push(Op::Binary(op), a.ty, flags, &[a, b]))
    }

    #[cold]
    fn wrong_class(&self, op: BinaryOp, ty: TypeId) -> Box<crate::Error> {
        let wanted = if op.is_float() { "floats" } else { "integers" };
        self.error(format!("`{}` takes {wanted}, not {}", op.name(), self.show(ty)))
    }

    pub fn fneg(&mut self, flags: Flags, a: Operand) -> Result<Operand> {
        ensure!(
            self.module.types.is_float(a.ty),
            self.offset,
            "`fneg` takes a float, not {}",
            self.show(a.ty)
        );
        Ok(self.push(Op::FNeg, a.ty, flags, &[a]))
    }

    pub fn cast(&mut self, op: CastOp, flags: Flags, a: Operand, to: TypeId) -> Result<Operand> {
        self.check_cast(op, a.ty, to)?;
        Ok(self.push(Op::Cast(op), to, flags, &[a]))
    }

    pub(super) fn check_cast(&self, op: CastOp, from: TypeId, to: TypeId) -> Result<()> {
        let fits = self.module.types.can_cast(op, from, to);
        ensure!(
            fits,
            self.offset,
            "`{}` cannot turn {} into {}",
            op.name(),
            self.show(from),
            self.show(to)
        );
        Ok(())
    }

    /// `op` is [`Op::ICmp`] or [`Op::FCmp`].
    pub fn compare(&mut self, op: Op, flags: Flags, a: Operand, b: Operand) -> Result<Operand> {
        let types = &self.module.types;
        let (fits, rule) = match op {
            Op::FCmp(_) => (types.is_float(a.ty), "`fcmp` takes floats"),
            _ => (
                types.is_int(a.ty) || types.address_space(a.ty).is_some(),
                "`icmp` takes integers or pointers",
            ),
        };
        ensure!(fits, self.offset, "{rule}, not {}", self.show(a.ty));
        self.expect_type(b, a.ty, "the second operand")?;
        let ty = self.module.types.shaped_like(a.ty, TypeId::I1);
        Ok(self.push(op, ty, flags, &[a, b]))
    }

    pub fn select(&mut self, flags: Flags, [condition, a, b]: [Operand; 3]) -> Result<Operand> {
        if condition.ty != TypeId::I1 {
            let wanted = self.module.types.shaped_like(a.ty, TypeId::I1);
            self.expect_type(condition, wanted, "the condition")?;
        }
        self.expect_type(b, a.ty, "the second value")?;
        Ok(self.push(Op::Select, a.ty, flags, &[condition, a, b]))
    }

    fn element_of(&self, vector: Operand) -> Result<TypeId> {
        match self.module.types[vector.ty] {
            Type::Vector(element, _) => Ok(element),
            _ => Err(self.error(format!("expected a vector, not {}", self.show(vector.ty)))),
        }
    }

    pub(super) fn expect_index(&self, index: Operand) -> Result<()> {
        ensure!(
            matches!(self.module.types[index.ty], Type::Int(_)),
            self.offset,
            "an index must be a scalar integer, not {}",
            self.show(index.ty)
        );
        Ok(())
    }

    pub fn extract_element(&mut self, vector: Operand, index: Operand) -> Result<Operand> {
        let element = self.element_of(vector)?;
        self.expect_index(index)?;
        Ok(self.push(Op::ExtractElement, element, Flags::empty(), &[vector, index]))
    }

    pub fn insert_element(&mut self, [vector, element, index]: [Operand; 3]) -> Result<Operand> {
        self.expect_type(element, self.element_of(vector)?, "the new element")?;
        self.expect_index(index)?;
        Ok(self.push(Op::InsertElement, vector.ty, Flags::empty(), &[vector, element, index]))
    }

    pub fn shuffle(&mut self, [a, b, mask]: [Operand; 3]) -> Result<Operand> {
        let element = self.element_of(a)?;
        self.expect_type(b, a.ty, "the second vector")?;
        self.charge(self.module.types.lanes(mask.ty) as usize * size_of::<u32>())?;
        let (types, masks) = (&self.module.types, &mut self.function.masks);
        let (Type::Vector(TypeId::I32, len), Some(mask)) = (types[mask.ty], mask.value.as_const())
        else {
            return Err(self.error("a shuffle's mask must be a constant vector of `i32`"));
        };
        let (start, limit, mut in_range) = (masks.len() as u32, 2 * types.lanes(a.ty), true);
        masks.push(len);
        self.module.constants.for_each_scalar(types, mask, &mut |_, _, lane| match lane {
            Scalar::Undef => masks.push(Function::UNDEFINED_LANE),
            Scalar::Bits(lane) if lane < limit.into() => masks.push(lane as u32),
            _ => in_range = false,
        });
        ensure!(in_range, self.offset, "the mask's lanes must be below {limit}");
        let ty = self.module.types.intern(Type::Vector(element, len));
        Ok(self.push(Op::Shuffle(start), ty, Flags::empty(), &[a, b]))
    }

    fn member_type(&self, aggregate: Operand, index: u64) -> Result<TypeId> {
        let types = &self.module.types;
        let member = u32::try_from(index).ok().and_then(|index| types.member(aggregate.ty, index));
        match member {
            Some((ty, _)) if types.bits(aggregate.ty) == 0 => Ok(ty),
            _ => Err(self.error(format!(
                "{} is not a structure or array with a member {index}",
                self.show(aggregate.ty)
            ))),
        }
    }

    pub fn extract_value(&mut self, aggregate: Operand, path: &[u64]) -> Result<Operand> {
        ensure!(!path.is_empty(), self.offset, "`extractvalue` needs an index");
        path.iter().try_fold(aggregate, |outer, &index| {
            let ty = self.member_type(outer, index)?;
            Ok(self.push(Op::ExtractValue(index as u32), ty, Flags::empty(), &[outer]))
        })
    }

    /// Recurses no deeper than the aggregate's type nests.
    pub fn insert_value(
        &mut self,
        aggregate: Operand,
        mut member: Operand,
        path: &[u64],
    ) -> Result<Operand> {
        let Some((&index, rest)) = path.split_first() else {
            return Err(self.error("`insertvalue` needs an index"));
        };
        if !rest.is_empty() {
            let inner = self.extract_value(aggregate, &[index])?;
            member = self.insert_value(inner, member, rest)?;
        }
        self.expect_type(member, self.member_type(aggregate, index)?, "the new member")?;
        Ok(self.push(
            Op::InsertValue(index as u32),
            aggregate.ty,
            Flags::empty(),
            &[aggregate, member],
        ))
    }

    /// Instructions from `first` on were made for the phi's constant expressions.
    pub fn phi(
        &mut self,
        ty: TypeId,
        flags: Flags,
        values: &[Operand],
        blocks: &[Operand],
        first: usize,
    ) -> Result<Operand> {
        self.expect_value_type(ty)?;
        values.iter().try_for_each(|&value| self.expect_type(value, ty, "an incoming value"))?;
        self.misplaced.extend((first..self.function.insts.len()).map(InstId::new));
        Ok(self.push_with_blocks(Op::Phi(0), ty, flags, values, blocks))
    }

    pub fn branch(&mut self, target: Operand) -> Operand {
        self.terminate(Op::Br, &[], &[target])
    }

    pub fn branch_if(&mut self, condition: Operand, targets: [Operand; 2]) -> Result<Operand> {
        self.expect_type(condition, TypeId::I1, "the condition")?;
        Ok(self.terminate(Op::CondBr, &[condition], &targets))
    }

    /// The first value is the one tested, and the first target the default.
    pub fn switch(&mut self, values: &[Operand], targets: &[Operand]) -> Result<Operand> {
        let ty = values[0].ty;
        ensure!(
            matches!(self.module.types[ty], Type::Int(..=64)),
            self.offset,
            "`switch` takes an integer of up to 64 bits, not {}",
            self.show(ty)
        );
        let mut cases = Vec::with_capacity(values.len());
        for &case in &values[1..] {
            self.expect_type(case, ty, "a case")?;
            cases.push(
                self.module
                    .bits_of(case.value)
                    .ok_or_else(|| self.error("a case must be a number"))?,
            );
        }
        cases.sort_unstable();
        match cases.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(self.error(format!("case {} appears twice", pair[0]))),
            None => Ok(self.terminate(Op::Switch, values, targets)),
        }
    }

    pub fn ret(&mut self, value: Option<Operand>) -> Result<Operand> {
        let (ty, wanted) =
            (value.map_or(TypeId::VOID, |value| value.ty), self.function.return_type);
        ensure!(
            ty == wanted,
            self.offset,
            "the function returns {}, not {}",
            self.show(wanted),
            self.show(ty)
        );
        Ok(self.terminate(Op::Ret, value.as_slice(), &[]))
    }

    pub fn unreachable(&mut self) -> Operand {
        self.terminate(Op::Unreachable, &[], &[])
    }

    /// A vector with `element` in every lane.
    pub fn splat(&mut self, ty: TypeId, element: Operand) -> Result<Operand> {
        let lanes = self.module.types.lanes(ty).min(limits::VALUE_SCALARS);
        self.aggregate(ty, &vec![element; lanes as usize])
    }

    /// An array of `i8` with these contents.
    pub fn bytes(&mut self, ty: TypeId, bytes: &[u8]) -> Result<Operand> {
        let fits = self.module.types[ty] == Type::Array(TypeId::I8, bytes.len() as u32);
        ensure!(
            fits,
            self.offset,
            "this string is a `[{} x i8]`, not {}",
            bytes.len(),
            self.show(ty)
        );
        Ok(Operand { value: self.module.constants.add_bytes(ty, bytes).into(), ty })
    }

    pub fn undef(&mut self, ty: TypeId) -> Operand {
        self.constant(ty, Constant::Undef)
    }
}
