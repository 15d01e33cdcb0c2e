//! What only kernels have: a kernarg segment, ids and a dispatch.

use super::{Lowered, Lowering, part_widths};
use crate::hsa::QUEUE_OFFSET;
use crate::interpret::program::{Argument, Slot, Slots, SystemValue};
use crate::interpret::{DISPATCH_ID, KERNARG_BASE, PACKET_BASE};
use texelc_ir::address_space::LOCAL;
use texelc_ir::{CallConv, Intrinsic, Type, TypeId};

/// The most bytes of arguments that are drawn.
const MAX_KERNARG_BYTES: u64 = 1 << 20;

impl Lowering<'_> {
    pub fn is_kernel(&self) -> bool {
        self.outline.frames[0].function.call_conv == CallConv::Kernel
    }

    /// Whether a kernel is given pointers into the LDS beyond its own.
    pub fn takes_lds(&self) -> bool {
        let is_local = |ty| self.module.types.address_space(ty) == Some(LOCAL);
        self.is_kernel() && self.outline.frames[0].function.params.iter().any(|it| is_local(it.ty))
    }

    fn arguments_end(&self) -> u64 {
        self.program.arguments.last().map_or(0, |last| last.bytes.end)
    }

    /// Each argument lies at the next multiple of its alignment.
    pub fn kernel_parameters(&mut self) -> Lowered<()> {
        let (function, types) = (self.function, &self.module.types);
        for (index, parameter) in function.params.iter().enumerate() {
            let ty = parameter.byref.unwrap_or(parameter.ty);
            let stated = Some(parameter.align).filter(|&it| it != 0 && parameter.byref.is_some());
            let start =
                self.arguments_end().next_multiple_of(stated.unwrap_or(types.align(ty)).into());
            let bytes = start..start.saturating_add(types.size(ty));
            if bytes.end > MAX_KERNARG_BYTES {
                return Err("a megabyte of arguments".into());
            }
            let (slots, parts) = if parameter.byref.is_some() {
                (Slots::from_elem(self.constant(KERNARG_BASE + start, 64), 1), Vec::new())
            } else {
                let slots = self.slots(ty)?;
                let parts = slots.iter().copied().zip(self.bit_offsets(ty)?).collect();
                (slots, parts)
            };
            self.uniform_slots.extend(slots.iter().copied());
            self.values[0][index] = slots;
            self.program.arguments.push(Argument { bytes, parts });
        }
        Ok(())
    }

    /// Where each slot of a value starts in memory, in bits.
    fn bit_offsets(&self, ty: TypeId) -> Lowered<Vec<u64>> {
        let types = &self.module.types;
        if matches!(types[ty], Type::Struct(_) | Type::Array(..))
            || types.address_space(ty).is_some()
        {
            return Ok(self.offsets(ty)?.into_iter().map(|byte| 8 * u64::from(byte)).collect());
        }
        let place = |next: &mut u64, width| Some(std::mem::replace(next, *next + u64::from(width)));
        Ok(part_widths(types, ty).into_iter().scan(0, place).collect())
    }

    /// `None` if the intrinsic is of another kind.
    pub fn kernel_value(&mut self, intrinsic: Intrinsic) -> Option<Slot> {
        use Intrinsic::*;
        let mut id = |value| {
            let known = self.program.system_values.iter().find(|it| it.0 == value).map(|it| it.1);
            Some(known.unwrap_or_else(|| self.system_value(value, 32)))
        };
        let address = match intrinsic {
            WorkitemIdX => return id(SystemValue::WorkitemId(0)),
            WorkitemIdY => return id(SystemValue::WorkitemId(1)),
            WorkitemIdZ => return id(SystemValue::WorkitemId(2)),
            WorkgroupIdX => return id(SystemValue::WorkgroupId(0)),
            WorkgroupIdY => return id(SystemValue::WorkgroupId(1)),
            WorkgroupIdZ => return id(SystemValue::WorkgroupId(2)),
            GroupStaticSize => return Some(self.constant(self.placement.own_lds.into(), 32)),
            DispatchPtr => PACKET_BASE,
            QueuePtr => PACKET_BASE + QUEUE_OFFSET,
            KernargSegmentPtr => KERNARG_BASE,
            ImplicitArgPtr => KERNARG_BASE + self.arguments_end().next_multiple_of(8),
            DispatchId => DISPATCH_ID,
            _ => return None,
        };
        Some(self.constant(address, 64))
    }
}
