//! ALU sources, and the limits that they share within one instruction.

use super::registers::{self, FIRST_VGPR, LITERAL};
use super::{EncodeError, Place, Reader};
use crate::{Operand, OperandKind, Special, Target};

/// Encodes the sources of one instruction, and remembers its literal and its scalar reads.
pub(super) struct Sources {
    target: Target,
    pub literal: Option<u32>,
    /// The code and width of each distinct scalar value.
    scalars: [(u8, u8); 2],
    count: u8,
    limit: u8,
}

impl Sources {
    /// `limit` is how many distinct scalar values the instruction can read, at most 2.
    #[inline]
    pub fn new(limit: u8, target: Target) -> Self {
        Self { target, literal: None, scalars: [(0, 0); 2], count: 0, limit }
    }

    /// The 9-bit code of any source.
    #[inline]
    pub fn any(&mut self, operand: Operand, dwords: u8, place: Place) -> Result<u32, EncodeError> {
        if operand.is_vgpr() {
            Ok(FIRST_VGPR + registers::vector(operand, dwords, place, self.target)?)
        } else {
            self.scalar(operand, dwords, place)
        }
    }

    /// The 8-bit code of a scalar register or a constant.
    #[inline]
    pub fn scalar(
        &mut self,
        operand: Operand,
        dwords: u8,
        place: Place,
    ) -> Result<u32, EncodeError> {
        match operand.kind {
            OperandKind::Inline => {
                let known = registers::inline_constant(operand.value, self.target).is_some();
                place.require(known, "this GPU does not have the inline constant")?;
                Ok(operand.value)
            }
            OperandKind::Literal => {
                let is_only = *self.literal.get_or_insert(operand.value) == operand.value;
                place.require(is_only, "an instruction has room for only one literal")?;
                self.count(LITERAL, 1, place).map(|()| LITERAL)
            }
            OperandKind::None => place.refuse("an operand is missing"),
            _ => {
                let code = registers::scalar_source(operand, dwords, place, self.target)?;
                if !matches!(operand.as_special(), Some(Special::Null | Special::LdsDirect)) {
                    self.count(code, dwords, place)?;
                }
                Ok(code)
            }
        }
    }

    /// The constant of `v_fmaak_f32` and its kin, which has no source field.
    #[inline]
    pub fn constant(&mut self, operand: Operand, place: Place) -> Result<(), EncodeError> {
        place.require(operand.kind == OperandKind::Literal, "this operand must be a literal")?;
        self.scalar(operand, 1, place).map(drop)
    }

    #[inline]
    fn count(&mut self, code: u32, dwords: u8, place: Place) -> Result<(), EncodeError> {
        let value = (code as u8, dwords);
        if self.scalars.contains(&value) {
            return Ok(());
        }
        if self.count == self.limit {
            return place.refuse(match self.limit {
                1 => "the instruction can read only one scalar register or literal; move one to a vector register",
                _ => "the instruction can read only two scalar registers or literals; move one to a vector register",
            });
        }
        self.scalars[usize::from(self.count)] = value;
        self.count += 1;
        Ok(())
    }

    /// Makes room for one more scalar value, in an instruction whose fields already bound them.
    #[inline]
    pub fn forget_scalars(&mut self) {
        (self.scalars, self.count) = ([(0, 0); 2], 0);
    }
}

impl Reader {
    /// The literal that follows an instruction of `length` dwords.
    #[inline]
    pub(super) fn literal(&mut self, length: usize) -> Operand {
        self.dwords = length + 1;
        Operand::literal((self.bits >> (32 * length)) as u32)
    }

    /// The source with this code, in an instruction of `length` dwords.
    #[inline]
    pub(super) fn source(&mut self, code: u32, dwords: u8, length: usize) -> Option<Operand> {
        match code {
            FIRST_VGPR.. => registers::vector_at(OperandKind::Vgpr, code - FIRST_VGPR, dwords),
            LITERAL => Some(self.literal(length)),
            _ => self.source_without_literal(code, dwords),
        }
    }

    #[inline]
    pub(super) fn source_without_literal(&self, code: u32, dwords: u8) -> Option<Operand> {
        registers::inline_constant(code, self.target)
            .or_else(|| registers::scalar_at(code, dwords, self.target))
    }
}
