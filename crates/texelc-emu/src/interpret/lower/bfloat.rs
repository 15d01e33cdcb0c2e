//! Arithmetic on `bfloat`: it is done on floats, which have more than twice the precision, so
//! rounding their result again gives what rounding once would.

use super::Lowering;
use crate::float::Float;
use crate::interpret::program::{Slot, Slots};
use crate::interpret::pure::Pure;
use crate::interpret::{floats, integers};
use crate::seeded::Kind;
use texelc_ir::{CastOp, InstId, Intrinsic, Op, TypeId};

const WIDEN: Pure = Pure::bitwise(1, |x| x.a << 16);
/// A NaN keeps its upper bits. Arithmetic has made it quiet, so it stays a NaN.
const NARROW: Pure = Pure::bitwise(1, |x| match f32::from_raw(x.a) {
    value if value.is_nan() => x.a >> 16,
    value => crate::float::to_bfloat(value.into()).into(),
})
.open(|x| integers::all_if(x.a << 33 != 0 && x.a & 0x7f80_0000 == 0));
/// A double as a float that rounds to the same `bfloat`.
const TO_SINGLE: Pure = Pure::float(|x| match x.float(x.a) {
    value if value.is_nan() => x.round(value),
    value => u64::from(crate::float::to_bfloat(value)) << 16,
});

impl Lowering<'_> {
    fn is_bfloat(&self, ty: TypeId) -> bool {
        self.module.types.scalar(ty) == TypeId::BFLOAT
    }

    /// Turns the operands of an instruction that computes with `bfloat` into floats, and its
    /// result's widths too. Returns how many of the results are then to be narrowed.
    pub fn widen_bfloats(&mut self, id: InstId, args: &mut [Slots], widths: &mut [u32]) -> usize {
        let (function, types) = (self.function, &self.module.types);
        let inst = function[id];
        let computes = match inst.op {
            Op::Binary(_)
            | Op::FCmp(_)
            | Op::Cast(CastOp::FpExt | CastOp::FpToSi | CastOp::FpToUi) => true,
            Op::Call(Intrinsic::Fabs | Intrinsic::CopySign) => false,
            Op::Call(intrinsic) => {
                intrinsic == Intrinsic::Frexp || floats::intrinsic(intrinsic).is_some()
            }
            _ => false,
        };
        if !computes {
            return 0;
        }
        for (slots, &value) in args.iter_mut().zip(function.args(id)) {
            if self.is_bfloat(self.module.type_of(function, value)) {
                self.note(slots, Kind::BFloat);
                *slots = slots.iter().map(|&slot| self.step_on_bits(WIDEN, slot, 32)).collect();
            }
        }
        let first = types.fields(inst.ty).first().copied().unwrap_or(inst.ty);
        let count = if self.is_bfloat(first) { types.lanes(first) as usize } else { 0 };
        widths[..count].fill(32);
        if count > 0 && inst.op == Op::Call(Intrinsic::Fma) {
            // Its exact result is too long for a float, so it is rounded twice.
            self.flags |= texelc_ir::Flags::CONTRACT;
        }
        count
    }

    pub fn narrow_bfloats(&mut self, slots: &mut [Slot]) {
        slots.iter_mut().for_each(|slot| *slot = self.step_on_bits(NARROW, *slot, 16));
    }

    /// A step to which the instruction's flags do not apply.
    fn step_on_bits(&mut self, pure: Pure, slot: Slot, width: u32) -> Slot {
        self.step(crate::interpret::program::Action::Pure(pure), &[slot], &[width])[0]
    }

    /// `convert` makes a double of each source.
    pub fn cast_to_bfloat(&mut self, convert: Pure, source: &Slots) -> Slots {
        let mut results: Slots = source
            .iter()
            .map(|&slot| {
                let double = self.pure(convert, &[slot], 64);
                self.pure(TO_SINGLE, &[double], 32)
            })
            .collect();
        self.narrow_bfloats(&mut results);
        results
    }
}
