//! An address as a base plus a sum: a constant, and integers that each have a constant factor.

use super::facts::{Facts, Range};
use smallvec::SmallVec;
use texelc_ir::{BinaryOp, CastOp, Flags, FunctionBuilder, Op, Value};

/// The instructions that are looked at for one address.
const STEPS: u32 = 48;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Term {
    pub value: Value,
    /// How it is extended to the pointer's width.
    pub is_signed: bool,
    pub factor: i64,
}

pub type Terms = SmallVec<[Term; 4]>;

pub struct Sum {
    pub base: Value,
    pub terms: Terms,
    pub constant: i64,
}

struct Splitter<'a, 'm> {
    b: &'a FunctionBuilder<'m>,
    facts: &'a Facts<'a>,
    pointer_bits: u32,
    /// Whether a sum of two variables is taken apart.
    splits_all: bool,
    steps: u32,
    sum: Sum,
}

/// All arithmetic is modulo the pointer's width.
pub fn split(b: &FunctionBuilder, facts: &Facts, pointer: Value, splits_all: bool) -> Sum {
    let sum = Sum { base: pointer, terms: Terms::new(), constant: 0 };
    let pointer_bits = b.module.types.bits(b.ty(pointer));
    let mut splitter = Splitter { b, facts, pointer_bits, splits_all, steps: STEPS, sum };
    while let Some((id, Op::PtrAdd { stride })) = b.definition(splitter.sum.base)
        && splitter.steps > 0
        && b.module.types.bits(b.ty(b.arg(id, 1))) <= 64
        && (splits_all || splitter.sum.terms.is_empty())
    {
        splitter.sum.base = b.arg(id, 0);
        splitter.add(Term { value: b.arg(id, 1), is_signed: true, factor: stride.into() });
    }
    splitter.sum.terms.retain(|term| term.factor != 0);
    splitter.sum
}

impl Term {
    /// The range of the product, if the pointer's width does not matter to it.
    pub fn range(self, b: &FunctionBuilder, facts: &Facts) -> Option<Range> {
        let range = facts.of(b, self.value).range;
        range.times(self.factor).filter(|_| self.is_signed || range.0 >= 0)
    }
}

impl Splitter<'_, '_> {
    /// Recurses at most [`STEPS`] deep.
    fn add(&mut self, term: Term) {
        self.steps = self.steps.saturating_sub(1);
        if let Some(number) = self.constant(term.value, term.is_signed) {
            self.sum.constant = self.sum.constant.wrapping_add(number.wrapping_mul(term.factor));
        } else if self.steps == 0 || self.take_apart(term).is_none() {
            let is_signed = term.is_signed && self.facts.of(self.b, term.value).range.0 < 0;
            match self
                .sum
                .terms
                .iter_mut()
                .find(|own| (own.value, own.is_signed) == (term.value, is_signed))
            {
                Some(own) => own.factor = own.factor.wrapping_add(term.factor),
                None => self.sum.terms.push(Term { is_signed, ..term }),
            }
        }
    }

    fn constant(&self, value: Value, is_signed: bool) -> Option<i64> {
        if is_signed {
            self.b.signed_of(value)
        } else {
            self.b.bits_of(value).map(u64::cast_signed)
        }
    }

    fn take_apart(&mut self, Term { value, is_signed, factor }: Term) -> Option<()> {
        use BinaryOp::*;
        let (b, fact) = (self.b, self.facts.of(self.b, value));
        let (id, op) = b.definition(value)?;
        let (flags, bits) = (b[id].flags, b.module.types.bits(b[id].ty));
        // Without a sign, both extensions are the same.
        let may_be =
            |signed: bool| is_signed == signed || fact.range.0 >= 0 || bits >= self.pointer_bits;
        let op = match op {
            Op::Cast(cast @ (CastOp::ZExt | CastOp::SExt))
                if cast == CastOp::ZExt || may_be(true) =>
            {
                let is_signed = cast == CastOp::SExt || flags.contains(Flags::NNEG);
                self.add(Term { value: b.arg(id, 0), is_signed, factor });
                return Some(());
            }
            Op::Binary(op @ (Add | Sub | Mul | Shl)) => op,
            Op::Binary(Or) if flags.contains(Flags::DISJOINT) => Add,
            _ => return None,
        };
        let keeps_signed = flags.intersects(Flags::NSW | Flags::DISJOINT)
            || fact.is_exact
            || bits >= self.pointer_bits;
        let keeps_unsigned = flags.intersects(Flags::NUW | Flags::DISJOINT);
        let is_signed = match () {
            _ if keeps_signed && may_be(true) => true,
            _ if keeps_unsigned && may_be(false) => false,
            _ => return None,
        };
        let [x, y] = [0, 1].map(|index| b.arg(id, index));
        let term = |value, by: i64| Term { value, is_signed, factor: factor.wrapping_mul(by) };
        match op {
            Mul => self.add(term(x, self.constant(y, is_signed)?)),
            Shl => self.add(term(x, 1 << b.bits_of(y).filter(|&by| by + 1 < bits.into())?)),
            _ if y.as_const().is_none() && !self.is_worth_splitting(value, [x, y]) => return None,
            _ => {
                self.add(term(x, 1));
                self.add(term(y, if op == Sub { -1 } else { 1 }));
            }
        }
        Some(())
    }

    /// The scalar unit adds two unbounded values of one loop more cheaply before they are widened.
    fn is_worth_splitting(&self, sum: Value, addends: [Value; 2]) -> bool {
        let is_unbounded = |&value: &Value| {
            let Range(least, most) = self.facts.of(self.b, value).range;
            most.saturating_sub(least) > i32::MAX.into()
        };
        let [first, second] = addends.map(|value| self.facts.depth(self.b, value));
        self.splits_all
            && (self.facts.varies(sum) || first != second || !addends.iter().all(is_unbounded))
    }
}
