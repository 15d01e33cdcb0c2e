//! Wide integers, and the intrinsics that take several steps.

use super::{Lowered, Lowering, part_widths};
use crate::float::{Float, FloatMode, Half};
use crate::interpret::cross::Cross;
use crate::interpret::floats;
use crate::interpret::integers::{self, all_if};
use crate::interpret::program::{Action, Slots};
use crate::interpret::pure::{Operands, Pure};
use crate::interpret::wide::Wide;
use crate::seeded::Kind;
use crate::wave::division;
use texelc_ir::{BinaryOp, InstId, Intrinsic, Op, TypeId};

/// `[value, mode]`: a narrower float. The mode has a bit for each sign whose magnitude is rounded up.
const DIRECTED: Pure = Pure::float(|x| {
    let (value, sign) = (x.float(x.a), 1 << (x.to - 1));
    let decode = |bits: u64| {
        if x.to == 16 { Half::from_raw(bits).widen() } else { f32::from_raw(bits).widen() }
    };
    if !value.is_finite() {
        return x.round(value);
    }
    // The order of magnitudes is that of their bits, so bisection finds the last that is not above.
    let below = (0..x.to - 1).rev().fold(0, |bits, bit| {
        if decode(bits | 1 << bit) <= value.abs() { bits | 1 << bit } else { bits }
    });
    let grows = x.b >> u64::from(value.is_sign_negative()) & 1 != 0 && decode(below) != value.abs();
    x.round(decode((below + u64::from(grows)) | if value.is_sign_negative() { sign } else { 0 }))
})
.floats(1);

/// `[value, denominator, numerator]`
fn scaled(x: &Operands) -> (u64, bool) {
    let scale = if x.width == 64 { division::scaled::<f64> } else { division::scaled::<f32> };
    scale(x.mode, [x.a, x.b, x.c])
}

fn rescaled(x: &Operands, is_scaled: bool) -> u64 {
    let rescale = if x.width == 64 { division::rescaled::<f64> } else { division::rescaled::<f32> };
    rescale(x.mode, [x.a, x.b, x.c], is_scaled)
}

/// Hardware looks at the bits of these operands, so a denormal's fate is not the mode's to choose.
fn is_odd(x: &Operands) -> u64 {
    let exact = Operands { mode: FloatMode::IEEE, ..*x };
    all_if(
        [x.a, x.b, x.c]
            .into_iter()
            .any(|bits| exact.float(bits).is_nan() || exact.float(bits) != x.float(bits)),
    )
}

impl Lowering<'_> {
    /// `None` unless it computes with integers of more than 64 bits.
    pub fn wide(&mut self, id: InstId, args: &[Slots], widths: &[u32]) -> Lowered<Option<Slots>> {
        let (function, types, op) = (self.function, &self.module.types, self.function[id].op);
        let ty = *types.fields(function[id].ty).first().unwrap_or(&function[id].ty);
        let operands = function
            .args(id)
            .iter()
            .map(|&value| types.scalar(self.module.type_of(function, value)));
        let is_wide = |ty: TypeId| types.is_int(ty) && types.bits(ty) > 64;
        if !is_wide(types.scalar(ty)) && !operands.clone().take(1).any(is_wide) {
            return Ok(None);
        }
        if let Op::Binary(op @ (BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)) = op {
            return Ok(Some(self.binary(op, args, widths)));
        }
        let operands: Vec<TypeId> = operands.collect();
        let (to, lanes) = (types.bits(types.scalar(ty)), types.lanes(ty) as usize);
        let wide = Wide {
            op,
            flags: self.flags,
            widths: operands.iter().map(|&ty| types.bits(ty)).collect(),
            to,
        };
        let fits = (1..=3).contains(&operands.len())
            && wide.widths.iter().chain([&to]).all(|width| (1..=128).contains(width));
        // Repacking keeps the bits that are known where others are not.
        let is_repacked = lanes == 1
            && matches!(op, Op::Cast(texelc_ir::CastOp::Trunc | texelc_ir::CastOp::ZExt));
        if !fits
            || is_repacked
            || !wide.is_known(self.program.mode)
            || operands[0] == TypeId::BFLOAT
            || types.scalar(ty) == TypeId::BFLOAT
        {
            return Ok(None);
        }
        self.note(
            &args[0],
            if types.is_float(operands[0]) { Kind::float(wide.widths[0]) } else { Kind::Packed },
        );
        if matches!(op, Op::Binary(BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr)) {
            self.note(&args[1], Kind::Integer);
            // Only with zeros in its upper words is the count in range.
            let upper = args[1].chunks(args[1].len() / lanes).flat_map(|count| &count[1..]);
            upper.for_each(|&slot| self.program.usages[slot as usize].add_constant(0));
        }
        let mut parts = part_widths(types, types.scalar(ty));
        let count = parts.len();
        parts.extend((widths.len() > count * lanes).then_some(1));
        let (mut values, mut flags) = (Slots::new(), Slots::new());
        for lane in 0..lanes {
            let element = |(slots, &ty): (&Slots, &TypeId)| {
                let count = part_widths(types, ty).len();
                Slots::from(&slots[lane * count % slots.len()..][..count])
            };
            let inputs: Slots = args.iter().zip(&operands).flat_map(element).collect();
            let outputs = self.step(Action::Wide(Box::new(wide.clone())), &inputs, &parts);
            values.extend_from_slice(&outputs[..count]);
            flags.extend_from_slice(&outputs[count..]);
        }
        values.extend(flags);
        Ok(Some(values))
    }

    /// `None` if the intrinsic is of another kind.
    pub fn derived(
        &mut self,
        id: InstId,
        intrinsic: Intrinsic,
        args: &[Slots],
        widths: &[u32],
    ) -> Lowered<Option<Slots>> {
        use Intrinsic::*;
        let (function, half) = (self.function, widths.len() / 2);
        let Some(&first) = function.args(id).first() else { return Ok(None) };
        let first = self.module.type_of(function, first);
        let results = match intrinsic {
            _ if intrinsic.reduction().is_some() => {
                let elements = args.concat();
                let mut result = Slots::from_elem(elements[0], 1);
                for &element in &elements[1..] {
                    let pair = [result, Slots::from_elem(element, 1)];
                    result = match intrinsic.reduction() {
                        Some(Op::Binary(op)) => self.binary(op, &pair, &widths[..1]),
                        Some(Op::Call(step)) => self.call(id, step, &pair, &widths[..1])?,
                        _ => return Ok(None),
                    };
                }
                result
            }
            LRint | LRound => {
                let rounding = floats::intrinsic(if intrinsic == LRint { Rint } else { Round });
                let Some((rounding, cast)) = rounding.zip(floats::cast(texelc_ir::CastOp::FpToSi))
                else {
                    return Ok(None);
                };
                let whole =
                    self.each(rounding, args, &vec![self.program.width(args[0][0]); widths.len()]);
                self.each(cast, &[whole], widths)
            }
            Modf => {
                let fraction = Pure::float(|x| {
                    let value = x.float(x.a);
                    x.round(if value.is_infinite() { 0.0 } else { value.fract() }.copysign(value))
                });
                let whole = Pure::float(|x| x.round(x.float(x.a).trunc()));
                [
                    self.each(fraction, args, &widths[..half]),
                    self.each(whole, args, &widths[half..]),
                ]
                .concat()
                .into()
            }
            FpTruncRound => {
                let grows = match self.module.text_of(function.args(id)[1]) {
                    "round.tonearest" | "round.dynamic" => None,
                    "round.towardzero" => Some(0),
                    "round.upward" => Some(1),
                    "round.downward" => Some(2),
                    other => return Err(format!("the rounding {other:?}")),
                };
                match grows.map(|grows| Slots::from_elem(self.constant(grows, 32), 1)) {
                    Some(mode) => self.each(DIRECTED, &[args[0].clone(), mode], widths),
                    None => self.each(floats::CONVERT, &args[..1], widths),
                }
            }
            PtrMask => {
                let mut pointer = self.escaped(&args[0], first);
                let last = pointer.len() - 1;
                pointer[last] = self.binary(
                    BinaryOp::And,
                    &[pointer[last..].into(), args[1].clone()],
                    &widths[last..],
                )[0];
                return Ok(Some(pointer));
            }
            DivScale => {
                let inputs =
                    [args[usize::from(self.immediate(&args[2]) == 0)][0], args[1][0], args[0][0]];
                let value =
                    self.pure(Pure::float(|x| scaled(x).0).open(is_odd), &inputs, widths[0]);
                let flag =
                    self.pure(Pure::of_floats(|x| scaled(x).1.into()).open(is_odd), &inputs, 1);
                Slots::from_slice(&[value, flag])
            }
            DivFmas => {
                let steps =
                    [Pure::float(|x| rescaled(x, true)), Pure::float(|x| rescaled(x, false))];
                let [scaled, plain] =
                    steps.map(|step| self.each(step.open(is_odd), &args[..3], widths)[0]);
                Slots::from_elem(self.select(args[3][0], scaled, plain), 1)
            }
            SWqm | SQuadmask | SBitReplicate => {
                let pure = match intrinsic {
                    SWqm => Pure::integer(|x| {
                        (0..16)
                            .filter(|quad| x.a >> (4 * quad) & 15 != 0)
                            .map(|quad| 15 << (4 * quad))
                            .sum()
                    }),
                    SQuadmask => Pure::integer(|x| {
                        (0..16)
                            .filter(|quad| x.a >> (4 * quad) & 15 != 0)
                            .map(|quad| 1 << quad)
                            .sum()
                    }),
                    _ => Pure::integer(|x| {
                        (0..32).filter(|bit| x.a >> bit & 1 != 0).map(|bit| 3 << (2 * bit)).sum()
                    }),
                };
                let mask = self.cross(Cross::ReadFirst, &args[0], self.program.width(args[0][0]));
                self.note(&[mask], Kind::Packed);
                Slots::from_elem(self.pure(pure, &[mask], widths[0]), 1)
            }
            ReadRegister => {
                let name = self.module.text_of(function.args(id)[0]);
                let shift = ["exec", "exec_lo", "exec_hi"].iter().position(|&known| known == name);
                let shift = shift.ok_or_else(|| format!("the register {name:?}"))? as u64 / 2 * 32;
                let (yes, shift) = (self.constant(1, 1), self.constant(shift, 32));
                let lanes = self.cross(Cross::Ballot, &[yes], 64);
                Slots::from_elem(self.pure(integers::FIELD, &[lanes, shift], widths[0]), 1)
            }
            _ => return Ok(None),
        };
        self.require_arithmetic(&[function[id].ty, first])?;
        Ok(Some(results))
    }
}
