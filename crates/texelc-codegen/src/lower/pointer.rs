//! Pointers: their arithmetic, their casts, and the addresses of stack slots.

use super::values::check_lanes;
use super::{Inst, Lowerer, Pair, Words, narrow};
use crate::abi::StackSlot;
use crate::scalar::{Kind, Op, Value};
use crate::types::Type;
use crate::{Error, Result};
use texelc_ir::{BinaryOp, Flags, address_space};

/// The width in which a pointer's offsets are computed.
fn offset_bits(pointer: Type) -> u32 {
    if pointer.bits() == 64 { 64 } else { 32 }
}

impl Lowerer<'_> {
    pub(super) fn stack_slot(&mut self, inst: &Inst, size: u32, align: u32) {
        let slot = self.b.graph.slots.push(StackSlot {
            size,
            align,
            offset: self.function[inst.id].offset,
        });
        let address = self.b.unique(Op::StackSlot(slot), Kind::Word, &[]);
        self.define(inst, &[address]);
    }

    /// `pointer + index * stride`, with a signed index of any width.
    pub(super) fn pointer_add(&mut self, inst: &Inst, stride: u32) -> Result<()> {
        let (pointer, index) = (inst.operands[0], inst.operands[1]);
        let index_bits = self.ty(index).bits();
        let bytes = if let Some(bits) = self.module.bits_of(index) {
            let unused = 64u32.saturating_sub(index_bits);
            let index = (bits << unused).cast_signed() >> unused;
            match index.wrapping_mul(stride.into()) {
                0 => {
                    self.homes.share(inst.id, inst.whole, pointer);
                    return Ok(());
                }
                bytes => self.constant_offset(inst.ty, bytes as u64),
            }
        } else {
            let (words, bits) = (self.homes.words(index), offset_bits(inst.ty));
            let index = [words[0], words.get(1).copied().unwrap_or(Value::UNDEFINED)];
            let (op, factor) = match stride.is_power_of_two() {
                true => (BinaryOp::Shl, stride.ilog2()),
                false => (BinaryOp::Mul, stride),
            };
            let factor = self.constant(factor.into());
            // An offset of one word can stay apart from a uniform base.
            let is_short = (bits, index_bits) == (64, 32)
                && self.b.graph.possible_bits(index[0]) <= i32::MAX as u32 / stride.max(1);
            if is_short {
                [self.arithmetic(op, 32, index, factor)[0], Value::ZERO]
            } else {
                let index = self.resize_lane(index, index_bits, bits, Some(true));
                self.arithmetic(op, bits, index, factor)
            }
        };
        let mut sum = self.words(pointer);
        self.add_to_pointer(inst.ty, &mut sum, bytes)?;
        self.define(inst, &sum);
        Ok(())
    }

    pub(super) fn offset_pointer(
        &mut self,
        ty: Type,
        pointer: &[Value],
        bytes: u64,
    ) -> Result<Words> {
        let mut sum = Words::from_slice(pointer);
        if bytes != 0 {
            let bytes = self.constant_offset(ty, bytes);
            self.add_to_pointer(ty, &mut sum, bytes)?;
        }
        Ok(sum)
    }

    fn constant_offset(&mut self, pointer: Type, bytes: u64) -> Pair {
        if offset_bits(pointer) == 64 {
            self.constant(bytes)
        } else {
            narrow(self.b.word(bytes as u32))
        }
    }

    #[inline(always)]
    fn add_to_pointer(&mut self, ty: Type, pointer: &mut [Value], bytes: Pair) -> Result<()> {
        let mut never_wraps = self.flags.contains(Flags::NUW);
        if ty.address_space() != Some(address_space::BUFFER_FAT) {
            check_lanes(ty)?;
            if let [low, high] = pointer {
                [*low, *high] = self.add64([*low, *high], bytes);
                return Ok(());
            }
            never_wraps |= self.flags.contains(Flags::INBOUNDS)
                && self.b.graph.possible_bits(bytes[0]) >> 31 == 0;
        }
        pointer[0] = self.b.add(pointer[0], bytes[0], never_wraps);
        Ok(())
    }

    /// `addrspacecast`, of one pointer or a vector of them.
    pub(super) fn change_space(&mut self, mut words: Words, from: u32, to: u32) -> Result<Words> {
        use address_space::*;
        match [from, to] {
            [FLAT | GLOBAL | CONSTANT, FLAT | GLOBAL | CONSTANT] => {}
            [FLAT | GLOBAL | CONSTANT, CONSTANT_32BIT] => {
                words = words.iter().copied().step_by(2).collect()
            }
            [CONSTANT_32BIT, FLAT | GLOBAL | CONSTANT] => {
                let high = self.b.word(self.abi.settings.address_high_bits);
                words = words.iter().flat_map(|&low| [low, high]).collect();
            }
            [LOCAL | PRIVATE, FLAT] => words = self.flatten(&words, from)?,
            [FLAT, LOCAL | PRIVATE] => words = self.unflatten(&words),
            [BUFFER_RESOURCE, BUFFER_FAT] if words.len() == 4 => words.insert(0, Value::ZERO),
            _ => {
                return Err(Error::unsupported(format!(
                    "a cast from address space {from} to {to} is not supported"
                ))
                .with_remedy("only a flat pointer can lead into several kinds of memory"));
            }
        }
        Ok(words)
    }
}
