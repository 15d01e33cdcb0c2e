//! Calls. An intrinsic's first is checked in full, and leaves what the later ones need.

use super::inst::fast_math;
use super::{Reader, Record, Slot};
use crate::build::{CalleeId, Operand};
use crate::error::Result;
use crate::{Flags, Inst, Intrinsic, Op, TypeId, Value};

/// A call of an intrinsic whose arguments are all values.
pub(super) struct PlainCall {
    /// The number of its function type.
    signature: u64,
    intrinsic: Intrinsic,
    result: TypeId,
    /// The type of each argument, and whether it must be a constant.
    params: smallvec::SmallVec<[(TypeId, bool); 8]>,
}

impl Reader<'_, '_> {
    #[inline(never)]
    pub(super) fn call(&mut self, mut record: Record) -> Result<Operand> {
        const HAS_FAST_MATH: u64 = 1 << 17;
        let (attributes, convention) = (record.next()?, record.next()?);
        let flags = if convention & HAS_FAST_MATH != 0 {
            fast_math(record.next()?)
        } else {
            Flags::empty()
        };
        let signature = record.next()?;
        let target = self.values.get(self.absolute(record.next()?) as u64)?;
        match self.repeated_call(target, signature, flags, record) {
            Some(result) => Ok(result),
            None => self.any_call(target, signature, attributes, flags, record),
        }
    }

    /// Where it fails, it has changed nothing.
    #[inline(always)]
    fn repeated_call(
        &mut self,
        target: Slot,
        signature: u64,
        flags: Flags,
        record: Record,
    ) -> Option<Operand> {
        let Slot::Function(index) = target else { return None };
        let call = self.symbols.functions[index]
            .last_call
            .as_ref()
            .filter(|it| it.signature == signature)?;
        let (next, builder) = (self.values.len() as u32, &mut *self.builder);
        let (function, written) = (&mut builder.function, record.0.get(..call.params.len())?);
        let args_start = function.args.len() as u32;
        for (&(ty, is_immediate), &relative) in call.params.iter().zip(written) {
            match self.values.plain(next.wrapping_sub(relative as u32) as usize) {
                Some(arg)
                    if arg.ty == ty
                        && (!is_immediate || builder.module.bits_of(arg.value).is_some()) =>
                {
                    function.args.push(arg.value)
                }
                _ => {
                    function.args.truncate(args_start as usize);
                    return None;
                }
            }
        }
        let (op, ty, args_end) =
            (Op::Call(call.intrinsic), call.result, function.args.len() as u32);
        function.insts.push(Inst { op, ty, flags, offset: builder.offset, args_start, args_end });
        Some(Operand { value: Value(function.insts.len() as u32 - 1), ty })
    }

    #[inline(never)]
    fn any_call(
        &mut self,
        target: Slot,
        signature: u64,
        attributes: u64,
        mut flags: Flags,
        mut record: Record,
    ) -> Result<Operand> {
        let record = &mut record;
        let callee =
            if let Slot::Function(index) = target { Some(self.callee(index)?) } else { None };
        let (ty, params) = self.function_type(signature)?;
        let takes_text = callee.is_some_and(|callee| self.builder.takes_text(callee));
        let count = if callee.is_some_and(CalleeId::ignores_arguments) {
            0
        } else {
            params.len().saturating_sub(takes_text.into())
        };
        self.operands.clear();
        for param in params.take(count) {
            let param = self.type_at(self.parameter_types[param])?;
            self.untyped(record, param).map(|arg| self.operands.push(arg))?;
        }
        if takes_text {
            let text = self.metadata.text_of(self.absolute(record.next()?));
            let text = text.ok_or_else(|| {
                self.builder.error("an intrinsic's metadata argument is no string")
            })?;
            self.builder.text_argument(text).map(|arg| self.operands.push(arg))?;
        }
        if let Some(pointers @ 1..) = callee.map(|callee| self.builder.transfer_pointers(callee)) {
            let mut aligns = [0; 2];
            // There is a group for the function, the result and each of four arguments.
            for group in self.attributes.list(attributes, 6)? {
                if let subject @ (1 | 2) = group.subject {
                    aligns[subject as usize - 1] = group.param.align;
                }
            }
            flags |= Flags::of_transfer_align(aligns[0].min(aligns[pointers - 1]));
        }
        let (Some(callee), Slot::Function(index)) = (callee, target) else {
            return self.call_inline_asm(target, ty);
        };
        let result = self.builder.call(callee, ty, flags, &self.operands, &[])?;
        if let Some((intrinsic, immediates)) = self.builder.immediates(callee)
            && !takes_text
            && !Op::Call(intrinsic).is_rare()
        {
            let is_immediate =
                |index| immediates.checked_shr(index).is_some_and(|bits| bits & 1 != 0);
            let params = (0..)
                .zip(&self.operands)
                .map(|(index, arg)| (arg.ty, is_immediate(index)))
                .collect();
            self.symbols.functions[index].last_call =
                Some(PlainCall { signature, intrinsic, result: ty, params });
        }
        Ok(result)
    }
}
