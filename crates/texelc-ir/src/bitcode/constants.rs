//! Constants. All but small numbers are built when they are first used, because their operands
//! may follow them and because an expression may have to become instructions.

use super::attributes::skip_range;
use super::inst::{cast_op, comparison, pointer_flags};
use super::stream::Block;
use super::{Reader, Record, Slot, damaged, signed};
use crate::build::Operand;
use crate::error::{Result, ensure};
use crate::{Constant, Error, Flags, Type, TypeId, limits};

const SET_TYPE: u64 = 1;
const NULL: u64 = 2;
const UNDEF: u64 = 3;
const INTEGER: u64 = 4;
const WIDE_INTEGER: u64 = 5;
const FLOAT: u64 = 6;
const AGGREGATE: u64 = 7;
const STRING: u64 = 8;
const C_STRING: u64 = 9;
const BINARY: u64 = 10;
const CAST: u64 = 11;
const OLD_ELEMENT_POINTER: u64 = 12;
const SELECT: u64 = 13;
const EXTRACT_ELEMENT: u64 = 14;
const INSERT_ELEMENT: u64 = 15;
const SHUFFLE: u64 = 16;
const COMPARE: u64 = 17;
const RESIZING_SHUFFLE: u64 = 19;
const OLD_INBOUNDS_POINTER: u64 = 20;
const DATA: u64 = 22;
const NEGATE: u64 = 25;
const POISON: u64 = 26;
const OLD_INLINE_ASM: u64 = 28;
const INLINE_ASM: u64 = 30;
const RANGED_ELEMENT_POINTER: u64 = 31;
const ELEMENT_POINTER: u64 = 32;

#[derive(Clone, Copy)]
pub(super) struct Deferred {
    /// The number of its type; `None` is `i32`.
    ty: Option<u32>,
    code: u32,
    operands: (u32, u32),
}

impl<'a> Reader<'a, '_> {
    pub(super) fn constants(&mut self, block: Block<'a>) -> Result<()> {
        let mut ty = None;
        self.records(block, |reader, code, mut record, _| {
            if code == SET_TYPE {
                ty = Some(record.next()? as u32);
                return Ok(());
            }
            if let Some(scalar) = reader.small_scalar(code, ty, record) {
                reader.values.push_plain(scalar);
            } else {
                let start = reader.deferred.len() as u32;
                reader.deferred.extend_from_slice(record.0);
                let operands = (start, reader.deferred.len() as u32);
                reader.values.push(Slot::Deferred(Deferred { ty, code: code as u32, operands }));
            }
            let size = reader.deferred.len() + reader.values.len();
            ensure!(
                size as u64 <= limits::OBJECT_BYTES,
                0,
                "constants hold at most {} numbers in all",
                limits::OBJECT_BYTES
            );
            Ok(())
        })
    }

    /// A number of up to 64 bits needs nothing else, and is built at once.
    #[inline(always)]
    fn small_scalar(&mut self, code: u64, ty: Option<u32>, record: Record) -> Option<Operand> {
        let ty = ty.map_or(Some(TypeId::I32), |ty| self.type_at(ty.into()).ok())?;
        let bits = match (code, self.builder.module.types[ty], record.0) {
            (NULL, Type::Int(..=64) | Type::Float, _) => 0,
            (INTEGER, Type::Int(..=64), &[value]) => signed(value).into(),
            (FLOAT, Type::Float, &[bits]) => bits.into(),
            _ => return None,
        };
        self.builder.integer(ty, bits).ok()
    }

    /// The value with this number, which is defined already.
    #[inline]
    pub(super) fn value_at(&mut self, number: u64, depth: u32) -> Result<Operand> {
        match self.values.get(number)? {
            Slot::Ready(operand) => Ok(operand),
            Slot::Deferred(deferred) => self.build_deferred(number as usize, deferred, depth),
            Slot::Function(_) | Slot::Unusable => {
                Err(Error::of_file("the address of a function cannot be taken"))
            }
        }
    }

    fn operands_of(&self, deferred: Deferred) -> &[u64] {
        &self.deferred[deferred.operands.0 as usize..deferred.operands.1 as usize]
    }

    fn build_deferred(&mut self, number: usize, deferred: Deferred, depth: u32) -> Result<Operand> {
        ensure!(depth <= limits::NESTING, 0, "constants nest at most {} deep", limits::NESTING);
        self.builder.expect_room()?;
        let ty = deferred.ty.map_or(Ok(TypeId::I32), |ty| self.type_at(ty.into()))?;
        ensure!(ty != TypeId::VOID, 0, "no value has type `void`");
        let operands = smallvec::SmallVec::<[u64; 8]>::from_slice(self.operands_of(deferred));
        let value = self.build_constant(deferred.code.into(), ty, Record(&operands), depth + 1)?;
        self.builder.expect_type(value, ty, "a constant")?;
        if value.value.as_const().is_some() {
            self.values.settle(number, value, self.builder.is_value_type(ty));
        }
        Ok(value)
    }

    fn build_constant(
        &mut self,
        code: u64,
        ty: TypeId,
        record: Record,
        depth: u32,
    ) -> Result<Operand> {
        let builder = &mut *self.builder;
        match (code, builder.module.types[ty], record.0) {
            (NULL, ..) => Ok(builder.constant(ty, Constant::Zero)),
            (UNDEF, ..) => Ok(builder.undef(ty)),
            (POISON, ..) => Ok(builder.constant(ty, Constant::Poison)),
            (INTEGER | WIDE_INTEGER | FLOAT, Type::Vector(element, _), _) => {
                let element = self.build_constant(code, element, record, depth)?;
                self.builder.splat(ty, element)
            }
            (INTEGER, Type::Int(_), &[value]) => builder.integer(ty, signed(value).into()),
            (WIDE_INTEGER, Type::Int(_), words @ [_, ..]) => {
                let word =
                    |at: usize| u128::from(words.get(at).map_or(0, |&word| signed(word) as u64));
                builder.wide_integer(ty, word(3) << 64 | word(2), word(1) << 64 | word(0))
            }
            (FLOAT, _, &[bits]) if builder.module.types.is_float(ty) => {
                builder.integer(ty, bits.into())
            }
            (STRING, ..) => builder.bytes(ty, &record.bytes()),
            (C_STRING, ..) => builder.bytes(ty, &[&record.bytes()[..], &[0]].concat()),
            (DATA, Type::Vector(element, _) | Type::Array(element, _), _)
                if builder.module.types.bits(element) != 0
                    && builder.module.types.scalar(element) == element =>
            {
                let members = record
                    .0
                    .iter()
                    .map(|&bits| builder.integer(element, bits.into()))
                    .collect::<Result<Vec<_>>>()?;
                builder.aggregate(ty, &members)
            }
            (AGGREGATE, ..) => {
                let members = record
                    .0
                    .iter()
                    .map(|&member| self.value_at(member, depth))
                    .collect::<Result<Vec<_>>>()?;
                self.builder.aggregate(ty, &members)
            }
            (
                OLD_ELEMENT_POINTER
                | OLD_INBOUNDS_POINTER
                | ELEMENT_POINTER
                | RANGED_ELEMENT_POINTER,
                ..,
            ) => self.constant_pointer(code, record, depth),
            _ => self.expression(code, ty, record, depth),
        }
    }

    fn constant_operands<const N: usize>(
        &mut self,
        numbers: [u64; N],
        depth: u32,
    ) -> Result<[Operand; N]> {
        let mut operands = [self.builder.i32(0); N];
        for (operand, number) in operands.iter_mut().zip(numbers) {
            *operand = self.value_at(number, depth)?;
            self.builder.expect_value_type(operand.ty)?;
        }
        Ok(operands)
    }

    fn expression(&mut self, code: u64, ty: TypeId, record: Record, depth: u32) -> Result<Operand> {
        let none = Flags::empty();
        match (code, record.0) {
            (BINARY, &[op, a, b, ..]) => {
                let (op, [a, b]) =
                    (self.binary_op(op, ty)?, self.constant_operands([a, b], depth)?);
                self.builder.constant_binary(op, none, a, b)
            }
            (CAST, &[op, _, a]) => self
                .constant_operands([a], depth)
                .and_then(|[a]| self.builder.constant_cast(cast_op(op)?, a, ty)),
            (NEGATE, &[_, a]) => {
                self.constant_operands([a], depth).and_then(|[a]| self.builder.fneg(none, a))
            }
            (COMPARE, &[_, a, b, predicate]) => self
                .constant_operands([a, b], depth)
                .and_then(|[a, b]| self.builder.compare(comparison(predicate)?, none, a, b)),
            (SELECT, &[a, b, c]) => self
                .constant_operands([a, b, c], depth)
                .and_then(|args| self.builder.select(none, args)),
            (EXTRACT_ELEMENT, &[_, a, _, b]) => self
                .constant_operands([a, b], depth)
                .and_then(|[a, b]| self.builder.extract_element(a, b)),
            (INSERT_ELEMENT, &[a, b, _, c]) => self
                .constant_operands([a, b, c], depth)
                .and_then(|args| self.builder.insert_element(args)),
            (SHUFFLE, &[a, b, c]) | (RESIZING_SHUFFLE, &[_, a, b, c]) => {
                self.constant_operands([a, b, c], depth).and_then(|args| self.builder.shuffle(args))
            }
            _ => Err(damaged("a constant has an unknown form")),
        }
    }

    fn constant_pointer(&mut self, code: u64, mut record: Record, depth: u32) -> Result<Operand> {
        let element = self.type_at(record.next()?)?;
        let flags = pointer_flags(if code >= RANGED_ELEMENT_POINTER {
            record.next()?
        } else {
            (code == OLD_INBOUNDS_POINTER).into()
        });
        if code == RANGED_ELEMENT_POINTER {
            record.next().and_then(|bits| skip_range(&mut record, bits))?;
        }
        let args = record
            .0
            .chunks_exact(2)
            .map(|typed| self.value_at(typed[1], depth))
            .collect::<Result<Vec<_>>>()?;
        let (&base, indices) =
            args.split_first().ok_or_else(|| damaged("a record is too short"))?;
        self.builder.element_pointer(element, flags, base, indices, true)
    }

    /// Calls the inline assembly that `callee` is, with the operands that have been read.
    pub(super) fn call_inline_asm(&mut self, callee: Slot, ty: TypeId) -> Result<Operand> {
        let (code, mut record) = match callee {
            Slot::Deferred(deferred) => (deferred.code.into(), Record(self.operands_of(deferred))),
            _ => (0, Record(&[])),
        };
        ensure!(
            matches!(code, INLINE_ASM | OLD_INLINE_ASM),
            0,
            "calls through pointers are not supported"
        );
        record.take((code == INLINE_ASM).into())?;
        let side_effects = record.next()? & 1 != 0;
        let mut text = || record.next().and_then(|length| record.take(length)).map(Record::text);
        let (text, constraints) = (text()?, text()?);
        self.builder.inline_asm((text, Vec::new()), constraints, side_effects, ty, &self.operands)
    }
}
