//! Gives a kernel's addresses the shape of the hardware's (reassociation, and strength reduction):
//!
//! ```text
//! base + unbounded terms   +   bounded terms   +   constant
//!     an SGPR pair             one VGPR            in the instruction
//! ```
//!
//! Terms are added in the order of their loops, outermost first, so that what a loop does not change
//! can leave it. Accesses that differ by a constant get one address, and can then be joined.

mod facts;
mod sum;

use crate::loops::Loops;
use crate::origins::address_operands;
use facts::{Facts, Range};
use rustc_hash::FxHashMap;
use sum::{Sum, Term, Terms};
use texelc_ir::address_space::{CONSTANT, FLAT, GLOBAL, LOCAL};
use texelc_ir::{BinaryOp, BlockId, CastOp, Flags, FunctionBuilder, InstId, Op, TypeId, Value};

/// The bits of the constant in a scalar load.
const SCALAR_OFFSET_BITS: u32 = 20;

/// All of an address but the constant in the instruction.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Shape {
    base: Value,
    wide: Terms,
    wide_constant: i64,
    narrow: Terms,
    narrow_constant: i64,
}

struct Shaper<'a, 'm> {
    b: &'a mut FunctionBuilder<'m>,
    facts: Facts<'a>,
    loops: &'a Loops,
    offset_bits: u32,
    /// The addresses that the current block has.
    made: FxHashMap<Shape, Value>,
    /// The pointers that step through loops.
    stepping: FxHashMap<(Value, Terms), Value>,
    /// Their steps, each for the end of a latch.
    late: Vec<(BlockId, InstId)>,
}

/// It needs blocks without replaced instructions. `offset_bits` is the width of the constant in a
/// global access.
pub fn shape_addresses(b: &mut FunctionBuilder, offset_bits: u32) -> bool {
    let flow = b.flow();
    let loops = Loops::new(b, &flow);
    let facts = Facts::new(b, &flow, &loops);
    let (made, stepping, late) = Default::default();
    let mut shaper = Shaper { b, facts, loops: &loops, offset_bits, made, stepping, late };
    let mut old = Vec::new();
    for &block in &flow.order {
        shaper.block(block, &mut old);
    }
    for (latch, step) in shaper.late {
        b[latch].body.push(step);
    }
    false
}

impl Shaper<'_, '_> {
    fn block(&mut self, block: BlockId, old: &mut Vec<InstId>) {
        self.made.clear();
        self.b.reopen(block, old);
        for &mut id in old {
            let op = self.b[id].op;
            if !matches!(op, Op::Call(_))
                && let Some(operand) = address_operands(op).next()
            {
                self.b.offset = self.b[id].offset;
                if let Some(address) = self.address(self.b.arg(id, operand)) {
                    self.b.args_mut(id)[operand] = address;
                }
            }
            self.b.append(id);
        }
    }

    fn address(&mut self, pointer: Value) -> Option<Value> {
        let (shape, constant) = match self.b.module.types.address_space(self.b.ty(pointer))? {
            GLOBAL | CONSTANT | FLAT => self.in_memory(pointer)?,
            LOCAL => {
                let Sum { base, terms: narrow, constant } =
                    sum::split(self.b, &self.facts, pointer, true);
                (
                    Shape {
                        base,
                        wide: Terms::new(),
                        wide_constant: 0,
                        narrow,
                        narrow_constant: 0,
                    },
                    constant,
                )
            }
            _ => return None,
        };
        let start = match self.made.get(&shape) {
            Some(&known) => known,
            None => {
                let start = self.build(shape.clone());
                *self.made.entry(shape).or_insert(start)
            }
        };
        Some(self.advance(start, constant))
    }

    /// The shape of a 64-bit address, and the constant that is left for the instruction.
    fn in_memory(&mut self, pointer: Value) -> Option<(Shape, i64)> {
        let Sum { base, mut terms, mut constant } = sum::split(self.b, &self.facts, pointer, true);
        let varies = |value| self.facts.varies(value);
        // A term that varies has the first claim on the 32 bits.
        terms.sort_by_key(|term| !varies(term.value));
        let (mut wide, mut narrow, mut range) = (Terms::new(), Terms::new(), Range(0, 0));
        for term in terms {
            let wider = term.range(self.b, &self.facts).and_then(|own| own.plus(range));
            match wider.filter(|&Range(least, most)| least > -(1 << 30) && most < 1 << 31) {
                Some(wider) => (range, _) = (wider, narrow.push(term)),
                None => wide.push(term),
            }
        }
        if varies(base) || wide.iter().any(|term| varies(term.value)) {
            // Each lane needs a whole address, which is cheapest as the source computes it.
            let Sum { base, terms: wide, constant } =
                sum::split(self.b, &self.facts, pointer, false);
            let shape =
                Shape { base, wide, wide_constant: 0, narrow: Terms::new(), narrow_constant: 0 };
            return Some((shape, constant));
        }
        let is_vector = narrow.iter().any(|term| varies(term.value));
        let low_bits = (1 << if is_vector { self.offset_bits } else { SCALAR_OFFSET_BITS }) - 1;
        let mut narrow_constant = -range.0.min(0);
        constant = constant.wrapping_sub(narrow_constant);
        let mut wide_constant = constant & !low_bits;
        // An addition to the offset is shorter, but one to the base can leave a loop without holding a VGPR.
        if is_vector && (0..1 << 30).contains(&wide_constant) && self.loops.depth(self.b.block) == 0
        {
            narrow_constant += std::mem::take(&mut wide_constant);
        }
        Some((Shape { base, wide, wide_constant, narrow, narrow_constant }, constant & low_bits))
    }

    fn advance(&mut self, pointer: Value, bytes: i64) -> Value {
        let bytes = self.b.bits(self.index_type(pointer), bytes as u64);
        if self.b.bits_of(bytes) == Some(0) { pointer } else { self.b.ptr_add(pointer, bytes, 1) }
    }

    fn index_type(&self, pointer: Value) -> TypeId {
        if self.b.module.types.bits(self.b.ty(pointer)) == 64 { TypeId::I64 } else { TypeId::I32 }
    }

    fn build(
        &mut self,
        Shape { base, mut wide, wide_constant, mut narrow, narrow_constant }: Shape,
    ) -> Value {
        let rank = |term: &Term| {
            (
                self.facts.depth(self.b, term.value),
                self.facts.varies(term.value),
                term.value.as_inst(),
            )
        };
        wide.sort_by_key(rank);
        narrow.sort_by_key(rank);
        let mut pointer = match self.stepping(base, &wide) {
            Some(pointer) => self.advance(pointer, wide_constant),
            None => self.add_wide(base, &wide, wide_constant),
        };
        if let Some(mut offset) = self.total(&narrow, TypeId::I32) {
            if narrow_constant != 0 {
                let constant = self.b.i32(narrow_constant as u32);
                offset = self.b.binary(BinaryOp::Add, offset, constant);
            }
            let offset = self.b.cast(CastOp::ZExt, offset, self.index_type(base));
            pointer = self.b.ptr_add(pointer, offset, 1);
        }
        pointer
    }

    /// Adds the terms loop by loop, and the constant before any that a loop changes.
    fn add_wide(&mut self, mut pointer: Value, mut terms: &[Term], mut constant: i64) -> Value {
        while let Some(first) = terms.first() {
            let depth = self.facts.depth(self.b, first.value);
            let own;
            (own, terms) = terms.split_at(
                terms.partition_point(|term| self.facts.depth(self.b, term.value) == depth),
            );
            if depth > 0 {
                pointer = self.advance(pointer, std::mem::take(&mut constant));
            }
            if let Some(bytes) = self.total(own, TypeId::I64) {
                pointer = self.b.ptr_add(pointer, bytes, 1);
            }
        }
        self.advance(pointer, constant)
    }

    fn total(&mut self, terms: &[Term], ty: TypeId) -> Option<Value> {
        // In 64 bits a shift costs as much as an addition, so the common one comes last.
        let common = terms.iter().fold(0, |bits, term| bits | term.factor).trailing_zeros();
        let common = if ty == TypeId::I64 && terms.len() > 1 { common.min(4) } else { 0 };
        let (b, mut total) = (&mut *self.b, None);
        for &Term { value, is_signed, factor } in terms {
            let cast = match is_signed {
                _ if b.module.types.bits(b.ty(value)) > b.module.types.bits(ty) => CastOp::Trunc,
                true => CastOp::SExt,
                false => CastOp::ZExt,
            };
            let (value, subtracts) = (b.cast(cast, value, ty), factor < 0 && total.is_some());
            let factor = factor >> common;
            let product = scaled(b, value, if subtracts { factor.wrapping_neg() } else { factor });
            let op = if subtracts { BinaryOp::Sub } else { BinaryOp::Add };
            total = Some(total.map_or(product, |total| b.binary(op, total, product)));
        }
        Some(scaled(b, total?, 1 << common))
    }

    /// A phi for `base` plus the terms, if the last is a loop's counter and the loop changes no other.
    fn stepping(&mut self, base: Value, terms: &Terms) -> Option<Value> {
        let (&last, others) = terms.split_last()?;
        let (phi, Op::Phi(_)) = self.b.definition(last.value)? else { return None };
        let (fact, here) = (self.facts.of(self.b, last.value), self.b.block);
        let index =
            self.loops.headed_by(fact.block).filter(|&index| self.loops.holds(index, here))?;
        if let Some(&known) = self.stepping.get(&(base, terms.clone())) {
            return Some(known);
        }
        let ((before, latch), counter) =
            (self.loops.all[index].edges?, self.facts.counter(self.b, phi, index)?);
        let flags = self.b[counter.next].flags;
        let is_signed = last.is_signed || fact.range.0 >= 0 && flags.contains(Flags::NSW);
        let never_wraps = flags.contains(if is_signed { Flags::NSW } else { Flags::NUW })
            || self.b[phi].ty == TypeId::I64;
        let mut steady = others.iter().map(|term| term.value).chain([base, counter.step]);
        if !never_wraps || !steady.all(|value| self.facts.precedes(self.b, value, index)) {
            return None;
        }
        self.b.block = before;
        let start: Terms = others
            .iter()
            .copied()
            .chain([Term { value: counter.start, is_signed, ..last }])
            .collect();
        let [start, step] = [&start[..], &[Term { value: counter.step, is_signed, ..last }]]
            .map(|terms| self.total(terms, TypeId::I64));
        let first = self.b.ptr_add(base, start?, 1);
        let pointer = self.b.empty_phi(fact.block, self.b.ty(base));
        // The latch may be the current block, whose other instructions are yet to be put back.
        let next = self.b.create(
            Op::PtrAdd { stride: 1 },
            self.b.ty(base),
            Flags::empty(),
            &[pointer.into(), step?],
        );
        self.late.push((latch, next));
        self.b.set_incoming(pointer, &[(before, first), (latch, next.into())]);
        self.b.block = here;
        self.stepping.insert((base, terms.clone()), pointer.into());
        Some(pointer.into())
    }
}

fn scaled(b: &mut FunctionBuilder, value: Value, factor: i64) -> Value {
    let (op, operand) = match factor {
        1 => return value,
        2.. if factor.count_ones() == 1 => (BinaryOp::Shl, factor.trailing_zeros().into()),
        _ => (BinaryOp::Mul, factor as u64),
    };
    if op == BinaryOp::Shl && operand >= b.module.types.bits(b.ty(value)).into() {
        return b.bits(b.ty(value), 0);
    }
    let operand = b.bits(b.ty(value), operand);
    b.binary(op, value, operand)
}
