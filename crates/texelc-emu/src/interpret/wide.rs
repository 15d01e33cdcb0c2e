//! What the operations on integers of 65 to 128 bits compute. Such a value lies in several slots.

use super::Caution;
use super::program::{Program, Step};
use super::registers::Registers;
use crate::float::{Float, FloatMode, Half};
use crate::wave::lanes_of;
use crate::word::Word;
use texelc_ir::{BinaryOp, CastOp, Flags, IntPredicate, Intrinsic, Op};

/// An operation on one element.
#[derive(Clone)]
pub struct Wide {
    pub op: Op,
    pub flags: Flags,
    /// Of each operand.
    pub widths: Vec<u32>,
    /// Of the result. An overflow's flag follows it in a slot of its own.
    pub to: u32,
}

/// A result, whether it has overflowed, and whether it is poison.
#[derive(Default)]
struct Outcome {
    value: u128,
    overflows: bool,
    is_poison: bool,
}

fn ones(width: u32) -> u128 {
    u128::MAX.unbounded_shr(128 - width)
}

fn signed(value: u128, width: u32) -> i128 {
    (value << (128 - width)) as i128 >> (128 - width)
}

impl Wide {
    pub fn is_known(&self, mode: FloatMode) -> bool {
        self.evaluate([1; 3], mode).is_some()
    }

    pub(super) fn run(
        &self,
        program: &Program,
        step: &Step,
        lanes: u64,
        caution: Caution,
        registers: &mut Registers,
    ) {
        let unsure = registers.any_tainted(&step.inputs);
        for lane in lanes_of(lanes) {
            let (mut operands, mut inputs) = ([0; 3], step.inputs.iter());
            for (operand, &width) in operands.iter_mut().zip(&self.widths) {
                let mut filled = 0;
                while let Some(&slot) = (filled < width).then(|| inputs.next()).flatten() {
                    *operand |= u128::from(registers.bits(slot, lane)) << filled;
                    filled += program.width(slot);
                }
            }
            let outcome = self.evaluate(operands, program.mode).unwrap_or_default();
            let is_open = unsure >> lane & 1 != 0 || outcome.is_poison && caution != Caution::Guess;
            let mut done = 0;
            for &slot in &step.outputs {
                let bits = if done < self.to {
                    (outcome.value >> done) as u64
                } else {
                    outcome.overflows.into()
                };
                registers.set(
                    slot,
                    lane,
                    Word::known(bits).doubted_if(is_open),
                    program.width(slot),
                );
                done += program.width(slot);
            }
        }
    }

    /// The wrapped result, and whether the exact one leaves the unsigned and the signed range.
    fn exact(&self, op: BinaryOp, a: u128, b: u128) -> (u128, [bool; 2]) {
        let (width, x, y) = (self.widths[0], signed(a, self.widths[0]), signed(b, self.widths[0]));
        let (wrapped, unsigned, exact) = match op {
            BinaryOp::Add => (a.wrapping_add(b), a.checked_add(b), x.checked_add(y)),
            BinaryOp::Sub => (a.wrapping_sub(b), a.checked_sub(b), x.checked_sub(y)),
            _ => (a.wrapping_mul(b), a.checked_mul(b), x.checked_mul(y)),
        };
        (wrapped, [unsigned != Some(wrapped & ones(width)), exact != Some(signed(wrapped, width))])
    }

    fn wraps(&self, [unsigned, signed]: [bool; 2]) -> bool {
        unsigned && self.flags.contains(Flags::NUW) || signed && self.flags.contains(Flags::NSW)
    }

    fn evaluate(&self, [a, b, c]: [u128; 3], mode: FloatMode) -> Option<Outcome> {
        let (x, y) = (signed(a, self.widths[0]), signed(b, self.widths[0]));
        let (value, is_poison) = match self.op {
            Op::Binary(op) => self.binary(op, a, b)?,
            Op::Cast(cast) => self.cast(cast, a, mode)?,
            Op::Call(intrinsic) => return self.intrinsic(intrinsic, [a, b, c], mode),
            Op::ICmp(predicate) => {
                use IntPredicate::*;
                let order = if predicate >= Sgt { x.cmp(&y) } else { a.cmp(&b) };
                let holds = match predicate {
                    Eq => order.is_eq(),
                    Ne => order.is_ne(),
                    Ugt | Sgt => order.is_gt(),
                    Uge | Sge => order.is_ge(),
                    Ult | Slt => order.is_lt(),
                    Ule | Sle => order.is_le(),
                };
                (holds.into(), self.flags.contains(Flags::SAMESIGN) && x ^ y < 0)
            }
            _ => return None,
        };
        Some(Outcome { value, is_poison, overflows: false })
    }

    fn binary(&self, op: BinaryOp, a: u128, b: u128) -> Option<(u128, bool)> {
        use BinaryOp::*;
        let width = self.widths[0];
        let (x, y, count) = (signed(a, width), signed(b, width), (b % 128) as u32);
        let (is_far, is_exact) = (b >= width.into(), self.flags.contains(Flags::EXACT));
        let loses_bits = is_far || is_exact && a & ones(count) != 0;
        let has_no_quotient = b == 0 || y == -1 && a == 1 << (width - 1);
        let (rest, signed_rest) = (a.checked_rem(b).unwrap_or(0), x.checked_rem(y).unwrap_or(0));
        Some(match op {
            Add | Sub | Mul => {
                let (value, overflows) = self.exact(op, a, b);
                (value, self.wraps(overflows))
            }
            UDiv => (a.checked_div(b).unwrap_or(0), b == 0 || is_exact && rest != 0),
            URem => (rest, b == 0),
            SDiv => (
                x.checked_div(y).unwrap_or(0) as u128,
                has_no_quotient || is_exact && signed_rest != 0,
            ),
            SRem => (signed_rest as u128, has_no_quotient),
            Shl => {
                let value = a << count & ones(width);
                (
                    value,
                    is_far || self.wraps([value >> count != a, signed(value, width) >> count != x]),
                )
            }
            LShr => (a >> count, loses_bits),
            AShr => ((x >> count) as u128, loses_bits),
            _ => return None,
        })
    }

    fn float(&self, bits: u128, mode: FloatMode) -> f64 {
        match self.widths[0] {
            16 => mode.input(Half::from_raw(bits as u64)),
            32 => mode.input(f32::from_raw(bits as u64)),
            _ => mode.input(f64::from_raw(bits as u64)),
        }
    }

    /// The nearest integer of the result's width, and whether the float lies beyond them all.
    fn clamped(&self, bits: u128, is_signed: bool, mode: FloatMode) -> (u128, bool) {
        let (value, magnitude) = (self.float(bits, mode).trunc(), self.to - u32::from(is_signed));
        let (end, largest) = (2f64.powi(magnitude as i32), ones(magnitude));
        match is_signed {
            true => (
                (value as i128).clamp(!largest as i128, largest as i128) as u128,
                !(-end..end).contains(&value),
            ),
            false => ((value as u128).min(largest), !(0.0..end).contains(&value)),
        }
    }

    fn cast(&self, cast: CastOp, a: u128, mode: FloatMode) -> Option<(u128, bool)> {
        let x = signed(a, self.widths[0]);
        let is_poison = self.flags.contains(Flags::NNEG) && x < 0;
        let to_float = |single: f32, double: f64| match self.to {
            16 => Half::narrow(single.into()).raw(),
            32 => single.raw(),
            _ => double.raw(),
        };
        Some(match cast {
            CastOp::Trunc => (a, self.wraps([a & ones(self.to) != a, signed(a, self.to) != x])),
            CastOp::ZExt => (a, is_poison),
            CastOp::SExt => (x as u128, false),
            CastOp::FpToUi | CastOp::FpToSi => self.clamped(a, cast == CastOp::FpToSi, mode),
            CastOp::UiToFp => (to_float(a as f32, a as f64).into(), is_poison),
            CastOp::SiToFp => (to_float(x as f32, x as f64).into(), false),
            _ => return None,
        })
    }

    fn intrinsic(
        &self,
        intrinsic: Intrinsic,
        [a, b, c]: [u128; 3],
        mode: FloatMode,
    ) -> Option<Outcome> {
        use Intrinsic::*;
        let width = self.widths[0];
        let (x, y, unused, count) =
            (signed(a, width), signed(b, width), 128 - width, (c % u128::from(width)) as u32);
        let checked = |op, is_signed: bool| {
            let (value, overflows) = self.exact(op, a, b);
            Some(Outcome { value, overflows: overflows[usize::from(is_signed)], is_poison: false })
        };
        let saturated = |value: i128| value.clamp(i128::MIN >> unused, i128::MAX >> unused) as u128;
        let value = match intrinsic {
            UAddOverflow | SAddOverflow => {
                return checked(BinaryOp::Add, intrinsic == SAddOverflow);
            }
            USubOverflow | SSubOverflow => {
                return checked(BinaryOp::Sub, intrinsic == SSubOverflow);
            }
            UMulOverflow | SMulOverflow => {
                return checked(BinaryOp::Mul, intrinsic == SMulOverflow);
            }
            Abs => x.unsigned_abs(),
            SMin => x.min(y) as u128,
            SMax => x.max(y) as u128,
            UMin => a.min(b),
            UMax => a.max(b),
            SCmp => x.cmp(&y) as i128 as u128,
            UCmp => a.cmp(&b) as i128 as u128,
            Ctpop => a.count_ones().into(),
            Ctlz => (a.leading_zeros() - unused).into(),
            Cttz => a.trailing_zeros().min(width).into(),
            BitReverse => a.reverse_bits() >> unused,
            Bswap => a.swap_bytes() >> unused,
            Fshl => a << count | b.unbounded_shr(width - count),
            Fshr => b >> count | a.unbounded_shl(width - count),
            UAddSat => a.saturating_add(b).min(ones(width)),
            USubSat => a.saturating_sub(b),
            SAddSat => saturated(x.saturating_add(y)),
            SSubSat => saturated(x.saturating_sub(y)),
            FpToUiSat | FpToSiSat => self.clamped(a, intrinsic == FpToSiSat, mode).0,
            _ => return None,
        };
        let is_poison = b != 0
            && (matches!(intrinsic, Ctlz | Cttz) && a == 0
                || intrinsic == Abs && a == 1 << (width - 1));
        Some(Outcome { value, is_poison, overflows: false })
    }
}
