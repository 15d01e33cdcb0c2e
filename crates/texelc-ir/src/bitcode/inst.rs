//! The record of each instruction.

use super::body::label;
use super::{Reader, Record, alignment, entry, signed};
use crate::build::Operand;
use crate::error::Result;
use crate::{
    Access, AtomicOp, BinaryOp, CastOp, Error, Flags, FloatPredicate, IntPredicate, Op, Ordering,
    Scope, TypeId,
};

const BINARY: u64 = 2;
const CAST: u64 = 3;
const EXTRACT_ELEMENT: u64 = 6;
const INSERT_ELEMENT: u64 = 7;
const SHUFFLE: u64 = 8;
const RET: u64 = 10;
const BRANCH: u64 = 11;
const SWITCH: u64 = 12;
const UNREACHABLE: u64 = 15;
const PHI: u64 = 16;
const ALLOCA: u64 = 19;
const LOAD: u64 = 20;
const EXTRACT_VALUE: u64 = 26;
const INSERT_VALUE: u64 = 27;
const COMPARE: u64 = 28;
const SELECT: u64 = 29;
const CALL: u64 = 34;
const FENCE: u64 = 36;
const OLD_ATOMIC: u64 = 38;
const ATOMIC_LOAD: u64 = 41;
const ELEMENT_POINTER: u64 = 43;
const STORE: u64 = 44;
const ATOMIC_STORE: u64 = 45;
const COMPARE_EXCHANGE: u64 = 46;
const NEGATE: u64 = 56;
const FREEZE: u64 = 58;
const ATOMIC: u64 = 59;

/// Whether a record is no instruction: the count of blocks, an operand bundle, or for a debugger.
pub(super) fn is_remark(code: u64) -> bool {
    matches!(code, 1 | 33 | 35 | 55 | 60..=65)
}

pub(super) fn is_terminator(code: u64) -> bool {
    matches!(code, RET | BRANCH | SWITCH | UNREACHABLE)
}

pub(super) fn cast_op(number: u64) -> Result<CastOp> {
    const PTR_TO_ADDR: u64 = 13;
    if number == PTR_TO_ADDR { Ok(CastOp::PtrToInt) } else { entry(CastOp::ALL, number).copied() }
}

pub(super) fn comparison(predicate: u64) -> Result<Op> {
    match predicate.checked_sub(32) {
        Some(index) => entry(IntPredicate::ALL, index).copied().map(Op::ICmp),
        None => entry(FloatPredicate::ALL, predicate).copied().map(Op::FCmp),
    }
}

/// The flags among `meanings` whose bits are set, lowest bit first.
fn flags_of(bits: u64, meanings: &[Flags]) -> Flags {
    meanings
        .iter()
        .enumerate()
        .filter(|(bit, _)| bits >> bit & 1 != 0)
        .map(|(_, &flags)| flags)
        .collect()
}

#[inline(always)]
fn allowed(flags: Flags, opcode: impl Fn() -> &'static str) -> Flags {
    if flags.is_empty() { flags } else { flags & Flags::allowed_after(opcode()) }
}

/// The lowest bit is the old spelling of `fast`.
pub(super) fn fast_math(bits: u64) -> Flags {
    flags_of(bits, &[Flags::FAST]) | Flags::from_bits_truncate((bits >> 1) as u32) & Flags::FAST
}

pub(super) fn pointer_flags(bits: u64) -> Flags {
    // `inbounds` implies `nusw`, and the text then leaves that out.
    flags_of(bits & !((bits & 1) << 1), &[Flags::INBOUNDS, Flags::NSW, Flags::NUW])
}

impl Reader<'_, '_> {
    #[inline(always)]
    pub(super) fn binary_op(&self, number: u64, ty: TypeId) -> Result<BinaryOp> {
        use BinaryOp::*;
        // Those that floats lack are left as they are, for the builder to refuse.
        const OF_FLOATS: [BinaryOp; 7] = [FAdd, FSub, FMul, UDiv, FDiv, URem, FRem];
        match OF_FLOATS.get(number as usize) {
            Some(&op) if self.builder.module.types.is_float(ty) => Ok(op),
            _ => entry(BinaryOp::ALL, number).copied(),
        }
    }

    /// Two operands of one type.
    #[inline(always)]
    fn pair(&mut self, record: &mut Record) -> Result<(Operand, Operand)> {
        let a = self.typed(record)?;
        Ok((a, self.untyped(record, a.ty)?))
    }

    #[inline(always)]
    pub(super) fn instruction(&mut self, code: u64, mut record: Record) -> Result<Operand> {
        let record = &mut record;
        match code {
            BINARY => {
                let (a, b) = self.pair(record)?;
                let (op, bits) = (self.binary_op(record.next()?, a.ty)?, record.optional());
                let flags = match op {
                    _ if bits == 0 => Flags::empty(),
                    _ if op.is_float() => fast_math(bits),
                    BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl => {
                        flags_of(bits, &[Flags::NUW, Flags::NSW])
                    }
                    BinaryOp::Or => flags_of(bits, &[Flags::DISJOINT]),
                    _ => flags_of(bits, &[Flags::EXACT]),
                };
                self.builder.binary(op, allowed(flags, || op.name()), a, b)
            }
            CAST => {
                let (a, to, op) =
                    (self.typed(record)?, self.type_at(record.next()?)?, cast_op(record.next()?)?);
                let flags = match op {
                    _ if record.0.is_empty() => Flags::empty(),
                    CastOp::Trunc => flags_of(record.optional(), &[Flags::NUW, Flags::NSW]),
                    CastOp::ZExt | CastOp::UiToFp => flags_of(record.optional(), &[Flags::NNEG]),
                    _ => fast_math(record.optional()),
                };
                self.builder.cast(op, allowed(flags, || op.name()), a, to)
            }
            COMPARE => {
                let ((a, b), op, bits) =
                    (self.pair(record)?, comparison(record.next()?)?, record.optional());
                let flags = if matches!(op, Op::FCmp(_)) {
                    fast_math(bits)
                } else {
                    flags_of(bits, &[Flags::SAMESIGN])
                };
                self.builder.compare(op, flags, a, b)
            }
            SELECT => {
                let ((a, b), condition) = (self.pair(record)?, self.typed(record)?);
                self.builder.select(fast_math(record.optional()), [condition, a, b])
            }
            NEGATE => {
                let (a, _operation) = (self.typed(record)?, record.next()?);
                self.builder.fneg(fast_math(record.optional()), a)
            }
            FREEZE => self
                .typed(record)
                .map(|a| self.builder.push(Op::Freeze, a.ty, Flags::empty(), &[a])),
            EXTRACT_ELEMENT => {
                let (vector, index) = (self.typed(record)?, self.typed(record)?);
                self.builder.extract_element(vector, index)
            }
            INSERT_ELEMENT => {
                let vector = self.typed(record)?;
                let args = [
                    vector,
                    self.untyped(record, self.builder.module.types.scalar(vector.ty))?,
                    self.typed(record)?,
                ];
                self.builder.insert_element(args)
            }
            SHUFFLE => {
                let ((a, b), mask) = (self.pair(record)?, self.typed(record)?);
                self.builder.shuffle([a, b, mask])
            }
            EXTRACT_VALUE => self
                .typed(record)
                .and_then(|aggregate| self.builder.extract_value(aggregate, record.0)),
            INSERT_VALUE => {
                let (aggregate, member) = (self.typed(record)?, self.typed(record)?);
                self.builder.insert_value(aggregate, member, record.0)
            }
            CALL => self.call(*record),
            RET | BRANCH | SWITCH | UNREACHABLE | PHI => self.control(code, *record),
            _ => self.memory(code, *record),
        }
    }

    #[inline(never)]
    fn control(&mut self, code: u64, mut record: Record) -> Result<Operand> {
        let record = &mut record;
        self.operands.clear();
        self.labels.clear();
        match (code, record.0.len()) {
            (UNREACHABLE, _) => Ok(self.builder.unreachable()),
            (RET, 0) => self.builder.ret(None),
            (RET, _) => self.typed(record).and_then(|value| self.builder.ret(Some(value))),
            (BRANCH, 1) => label(record).map(|target| self.builder.branch(target)),
            (BRANCH, _) => {
                let (targets, condition) =
                    ([label(record)?, label(record)?], self.untyped(record, TypeId::I1)?);
                self.builder.branch_if(condition, targets)
            }
            (SWITCH, _) => {
                let ty = self.type_at(record.next()?)?;
                let mut value = self.untyped(record, ty)?;
                loop {
                    self.operands.push(value);
                    self.labels.push(label(record)?);
                    let Ok(case) = record.next() else {
                        return self.builder.switch(&self.operands, &self.labels);
                    };
                    value = self.value_at(case, 0)?;
                }
            }
            _ => {
                let (ty, first) =
                    (self.type_at(record.next()?)?, self.builder.function.insts.len());
                while record.0.len() >= 2 {
                    let number = self.absolute(signed(record.next()?) as u64);
                    self.numbered(number, ty).map(|value| self.operands.push(value))?;
                    self.labels.push(label(record)?);
                }
                self.builder.phi(
                    ty,
                    fast_math(record.optional()),
                    &self.operands,
                    &self.labels,
                    first,
                )
            }
        }
    }

    #[inline(never)]
    fn memory(&mut self, code: u64, mut record: Record) -> Result<Operand> {
        let record = &mut record;
        let volatile = |bit| flags_of(bit, &[Flags::VOLATILE]);
        match code {
            ELEMENT_POINTER => {
                let (flags, ty, base) = (
                    pointer_flags(record.next()?),
                    self.type_at(record.next()?)?,
                    self.typed(record)?,
                );
                self.operands.clear();
                while !record.0.is_empty() {
                    self.typed(record).map(|index| self.operands.push(index))?;
                }
                self.builder.element_pointer(ty, flags, base, &self.operands, false)
            }
            ALLOCA => {
                let (ty, _count_type, count) = (
                    self.type_at(record.next()?)?,
                    record.next()?,
                    self.value_at(record.next()?, 0)?,
                );
                let align = record.next().map(|bits| alignment(bits & 0x1f | bits >> 3 & 0xe0))?;
                let space =
                    record.0.first().map_or(self.symbols.alloca_space, |&space| space as u32);
                self.builder.alloca(ty, Some(count), align, space)
            }
            LOAD | ATOMIC_LOAD | STORE | ATOMIC_STORE => {
                let pointer = self.typed(record)?;
                let stored = if code >= STORE { Some(self.typed(record)?) } else { None };
                let ty =
                    stored.map_or_else(|| self.type_at(record.next()?), |value| Ok(value.ty))?;
                let (align, flags) = (record.next()?, volatile(record.next()?));
                let (ordering, scope, scoped) = if matches!(code, LOAD | STORE) {
                    (Ordering::NotAtomic, Scope::System, Flags::empty())
                } else {
                    self.ordering_and_scope(record)?
                };
                let access = Access {
                    align_log2: self.builder.align_log2(alignment(align), ty)?,
                    ordering,
                    scope,
                };
                match stored {
                    None => self.builder.load(ty, pointer, access, flags | scoped),
                    Some(value) => self.builder.store(value, pointer, access, flags | scoped),
                }
            }
            ATOMIC | OLD_ATOMIC => {
                let (pointer, value, op, flags) = (
                    self.typed(record)?,
                    self.typed(record)?,
                    *record.entry(AtomicOp::ALL)?,
                    volatile(record.next()?),
                );
                let (ordering, scope, scoped) = self.ordering_and_scope(record)?;
                let align_log2 = self.builder.align_log2(alignment(record.optional()), value.ty)?;
                self.builder.atomic(
                    op,
                    [pointer, value],
                    Access { align_log2, ordering, scope },
                    flags | scoped,
                )
            }
            COMPARE_EXCHANGE => {
                let (pointer, (expected, new), flags) =
                    (self.typed(record)?, self.pair(record)?, volatile(record.next()?));
                let ((ordering, scope, scoped), failure, _weak) = (
                    self.ordering_and_scope(record)?,
                    *record.entry(Ordering::ALL)?,
                    record.optional(),
                );
                let align_log2 = self.builder.align_log2(alignment(record.optional()), new.ty)?;
                self.builder.compare_exchange(
                    [pointer, expected, new],
                    Access { align_log2, ordering, scope },
                    failure,
                    flags | scoped,
                )
            }
            FENCE => self
                .ordering_and_scope(record)
                .and_then(|(ordering, scope, flags)| self.builder.fence(ordering, scope, flags)),
            _ => Err(Error::of_file(format!(
                "an instruction (record {code}) is not supported in shaders"
            ))),
        }
    }

    #[inline(always)]
    fn ordering_and_scope(&self, record: &mut Record) -> Result<(Ordering, Scope, Flags)> {
        let ordering = *record.entry(Ordering::ALL)?;
        let (scope, flags) = self.builder.scope(record.entry(&self.scope_names)?)?;
        Ok((ordering, scope, flags))
    }
}
