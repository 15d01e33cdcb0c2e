//! The table of types.

use super::{Reader, Record, damaged, entry};
use crate::error::Result;
use crate::{Error, TypeId};
use std::ops::Range;

pub(super) enum TypeEntry {
    Value(TypeId),
    /// The numbers of the result's type and, as a part of [`Reader::parameter_types`], the parameters'.
    Function(u64, Range<usize>),
    /// A type that no shader computes with. It is an error only if something uses it.
    Unsupported(Box<Error>),
    /// The same for a label, metadata and the like, which nearly every file has.
    Foreign,
}

impl TypeEntry {
    #[cold]
    fn refusal(&self) -> Box<Error> {
        match self {
            TypeEntry::Unsupported(error) => error.clone(),
            TypeEntry::Foreign => Error::of_file("a value has a type that shaders do not use"),
            _ => damaged("a value has a function's type"),
        }
    }
}

impl Reader<'_, '_> {
    pub(super) fn type_record(&mut self, code: u64, mut record: Record) -> Result<()> {
        const COUNT: u64 = 1;
        const STRUCT_NAME: u64 = 19;
        const FUNCTION: u64 = 21;
        let entry = match code {
            COUNT | STRUCT_NAME => return Ok(()),
            FUNCTION => {
                let (result, first) = (record.take(2)?.0[1], self.parameter_types.len());
                self.parameter_types.extend_from_slice(record.0);
                TypeEntry::Function(result, first..self.parameter_types.len())
            }
            _ => match self.value_type(code, record) {
                Ok(ty) => ty.map_or(TypeEntry::Foreign, TypeEntry::Value),
                Err(error) => TypeEntry::Unsupported(error),
            },
        };
        self.types.push(entry);
        Ok(())
    }

    fn value_type(&mut self, code: u64, mut record: Record) -> Result<Option<TypeId>> {
        const VOID: u64 = 2;
        const FLOAT: u64 = 3;
        const DOUBLE: u64 = 4;
        const INTEGER: u64 = 7;
        const TYPED_POINTER: u64 = 8;
        const HALF: u64 = 10;
        const ARRAY: u64 = 11;
        const VECTOR: u64 = 12;
        const STRUCT: u64 = 18;
        const NAMED_STRUCT: u64 = 20;
        const BFLOAT: u64 = 23;
        const POINTER: u64 = 25;
        let ty = match (code, record.0) {
            (VOID, _) => Ok(TypeId::VOID),
            (HALF, _) => Ok(TypeId::HALF),
            (BFLOAT, _) => Ok(self.builder.bfloat()),
            (FLOAT, _) => Ok(TypeId::FLOAT),
            (DOUBLE, _) => Ok(TypeId::DOUBLE),
            (INTEGER, &[bits]) => self.builder.int_type(bits),
            (TYPED_POINTER, &[_, space]) | (POINTER, &[space]) => {
                Ok(self.builder.pointer_type(space as u32))
            }
            (ARRAY, &[len, element]) => self.builder.array_type(self.type_at(element)?, len),
            (VECTOR, &[len, element]) => self.builder.vector_type(self.type_at(element)?, len),
            (STRUCT | NAMED_STRUCT, _) => {
                let packed = record.next()? != 0;
                let fields = record
                    .0
                    .iter()
                    .map(|&field| self.type_at(field))
                    .collect::<Result<Vec<_>>>()?;
                self.builder.struct_type(&fields, packed)
            }
            _ => return Ok(None),
        };
        ty.map(Some)
    }

    #[inline(always)]
    pub(super) fn type_at(&self, number: u64) -> Result<TypeId> {
        match entry(&self.types, number)? {
            TypeEntry::Value(ty) => Ok(*ty),
            other => Err(other.refusal()),
        }
    }

    /// A function type's result, and its part of [`Reader::parameter_types`].
    #[inline(always)]
    pub(super) fn function_type(&self, number: u64) -> Result<(TypeId, Range<usize>)> {
        match entry(&self.types, number)? {
            TypeEntry::Function(result, params) => Ok((self.type_at(*result)?, params.clone())),
            _ => Err(damaged("a function has no function type")),
        }
    }
}
