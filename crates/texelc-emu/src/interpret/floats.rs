//! What the floating-point instructions and intrinsics compute.

use super::integers::{all_if, saturate};
use super::pure::{Operands, Pure};
use crate::float::{self, Float, Half};
use crate::wave::{division, segment_of};
use crate::word::{FloatFields, ones};
use std::f64::consts::TAU;
use texelc_ir::{BinaryOp, CastOp, Flags, Intrinsic};

/// Calls a function of [`float`] at the operands' width.
macro_rules! at_width {
    ($function:ident($($operand:ident),*)) => {
        Pure::float(|x| match x.width {
            16 => float::$function::<Half>(x.mode, $(Float::from_raw(x.$operand)),*).raw(),
            32 => float::$function::<f32>(x.mode, $(Float::from_raw(x.$operand)),*).raw(),
            _ => float::$function::<f64>(x.mode, $(Float::from_raw(x.$operand)),*).raw(),
        })
    };
}

pub const NEGATE: Pure = Pure::bitwise(1, |x| x.a ^ sign(x)).moves_floats(1);
pub const CONVERT: Pure = Pure::float(|x| x.round(x.float(x.a)));
pub const FMA: Pure = Pure::float(|x| x.fused(x.float(x.a), x.float(x.b), x.float(x.c)));
pub const HALF_TOWARDS_ZERO: Pure =
    Pure::float(|x| float::half_towards_zero(x.mode, f32::from_raw(x.a)).raw());
/// `[a, b, predicate]`
pub const COMPARE: Pure = Pure::of_floats(|x| {
    let outcome = x
        .float(x.a)
        .partial_cmp(&x.float(x.b))
        .map_or(3, |order| [2, 0, 1][(order as i8 + 1) as usize]);
    x.c >> outcome
})
.floats(0b11);

fn sign(x: &Operands) -> u64 {
    1 << (x.width - 1)
}

fn single(bits: u64) -> f32 {
    f32::from_raw(bits)
}

/// Whether flags let a compiler compute something near the exact result.
pub fn is_relaxed(flags: Flags) -> bool {
    flags.intersects(Flags::ARCP | Flags::CONTRACT | Flags::AFN | Flags::REASSOC | Flags::ULP_1)
}

/// One of the operations on floats.
pub fn binary(op: BinaryOp, flags: Flags) -> Pure {
    match op {
        BinaryOp::FAdd => Pure::float(|x| x.round(x.float(x.a) + x.float(x.b))),
        BinaryOp::FSub => Pure::float(|x| x.round(x.float(x.a) - x.float(x.b))),
        BinaryOp::FMul => Pure::float(|x| x.round(x.float(x.a) * x.float(x.b))),
        BinaryOp::FDiv if flags.intersects(Flags::AFN | Flags::ULP_2_5) => TIMES_RECIPROCAL,
        BinaryOp::FDiv => Pure::float(|x| x.round(x.float(x.a) / x.float(x.b))),
        _ => Pure::float(|x| x.round(x.float(x.a) % x.float(x.b))).approximate(),
    }
}

const TIMES_RECIPROCAL: Pure =
    Pure::float(|x| x.round(x.float(x.a) * x.float(x.round(x.float(x.b).recip())))).approximate();

/// An integer as a float that rounds to a narrower one as the integer itself would.
fn from_integer(x: &Operands, magnitude: u64, negative: bool) -> u64 {
    let sticky = if x.to < 64 && magnitude >> 53 != 0 {
        magnitude & !0x7ff | u64::from(magnitude & 0x7ff != 0) << 11
    } else {
        magnitude
    };
    x.round(if negative { -(sticky as f64) } else { sticky as f64 })
}

fn to_unsigned(x: &Operands, width: u32) -> u64 {
    (x.float(x.a) as u64).min(ones(width))
}

fn to_signed(x: &Operands, width: u32) -> u64 {
    saturate(x.float(x.a) as i128, width)
}

/// The casts that involve floats.
pub fn cast(op: CastOp) -> Option<Pure> {
    Some(match op {
        CastOp::FpTrunc | CastOp::FpExt => CONVERT,
        CastOp::FpToUi => Pure::of_floats(|x| to_unsigned(x, x.to.max(32)))
            .open(|x| all_if(!(0.0..2f64.powi(x.to as i32)).contains(&x.float(x.a).trunc()))),
        CastOp::FpToSi => Pure::of_floats(|x| to_signed(x, x.to.max(32))).open(|x| {
            let limit = 2f64.powi(x.to as i32 - 1);
            all_if(!(-limit..limit).contains(&x.float(x.a).trunc()))
        }),
        CastOp::UiToFp => Pure::float(|x| from_integer(x, x.a, false))
            .floats(0)
            .open(|x| all_if(x.flags.contains(Flags::NNEG) && x.signed(x.a) < 0)),
        CastOp::SiToFp => {
            Pure::float(|x| from_integer(x, x.signed(x.a).unsigned_abs(), x.signed(x.a) < 0))
                .floats(0)
        }
        _ => return None,
    })
}

/// The minimum or maximum of two zeros may be either.
fn either_zero(x: &Operands) -> u64 {
    if x.float(x.a) == 0.0 && x.float(x.b) == 0.0 { (x.a ^ x.b) & sign(x) } else { 0 }
}

/// Of two NaNs, a signalling one may come back as it is.
fn both_nan(x: &Operands) -> u64 {
    all_if(x.float(x.a).is_nan() && x.float(x.b).is_nan())
}

/// A median may become a clamp, which treats NaN and the sign of zero in its own way.
fn open_median(x: &Operands) -> u64 {
    let values = [x.a, x.b, x.c].map(|bits| x.float(bits));
    let zeros = values.iter().filter(|&&value| value == 0.0).count();
    all_if(values.iter().any(|value| value.is_nan())) | if zeros > 1 { sign(x) } else { 0 }
}

/// Hardware computes exponentials and logarithms without denormals; a compiler scales to get them.
fn near_denormal(x: &Operands, result: f64) -> u64 {
    let tiny = |value: f64| value != 0.0 && value.abs() < f32::MIN_POSITIVE.into();
    all_if(tiny(x.float(x.a)) || tiny(result))
}

fn classes(x: &Operands) -> u64 {
    let class = match x.width {
        16 => float::class(Half::from_raw(x.a)),
        32 => float::class(single(x.a)),
        _ => float::class(f64::from_raw(x.a)),
    };
    (u64::from(class) & x.b != 0).into()
}

fn cube(x: &Operands) -> float::Cube {
    float::cube(x.mode, single(x.a), single(x.b), single(x.c))
}

fn frexp(x: &Operands) -> (f64, i32) {
    float::frexp(float::FloatMode::IEEE, x.float(x.a))
}

/// The intrinsics that work element by element. An exponent arrives sign-extended to 64 bits.
pub fn intrinsic(intrinsic: Intrinsic) -> Option<Pure> {
    use Intrinsic::*;
    Some(match intrinsic {
        Fabs => Pure::bitwise(1, |x| x.a & !sign(x)).moves_floats(1),
        CopySign => Pure::bitwise(0b11, |x| x.a & !sign(x) | x.b & sign(x)).moves_floats(0b11),
        Canonicalize => Pure { must_flush: true, ..CONVERT },
        Floor => Pure::float(|x| x.round(x.float(x.a).floor())),
        Ceil => Pure::float(|x| x.round(x.float(x.a).ceil())),
        Trunc => Pure::float(|x| x.round(x.float(x.a).trunc())),
        Rint => Pure::float(|x| x.round(x.float(x.a).round_ties_even())),
        Round => Pure::float(|x| x.round(x.float(x.a).round())),
        Sqrt => Pure::float(|x| x.round(x.float(x.a).sqrt())),
        Exp2 => at_width!(exp2(a)).open(|x| near_denormal(x, x.float(x.a).exp2())),
        Log2 => at_width!(log2(a)).open(|x| near_denormal(x, 1.0)),
        Exp => Pure::float(|x| x.round(x.float(x.a).exp())).approximate(),
        Exp10 => Pure::float(|x| x.round(10f64.powf(x.float(x.a)))).approximate(),
        Log => Pure::float(|x| x.round(x.float(x.a).ln())).approximate(),
        Log10 => Pure::float(|x| x.round(x.float(x.a).log10())).approximate(),
        Sin => Pure::float(|x| x.round((turns(x) % 1.0 * TAU).sin())).approximate(),
        Cos => Pure::float(|x| x.round((turns(x) % 1.0 * TAU).cos())).approximate(),
        Pow => Pure::float(|x| {
            let logarithm = x.float(x.round(x.float(x.a).log2()));
            x.round(x.float(x.round(logarithm * x.float(x.b))).exp2())
        })
        .open(|x| all_if(x.float(x.a) <= 0.0))
        .approximate(),
        Powi => Pure::float(|x| x.round(x.float(x.a).powi(x.b as i32))).floats(1).approximate(),
        Fma => FMA,
        FMulAdd => FMA.approximate(),
        MinNum => at_width!(min(a, b)).open(either_zero),
        MaxNum => at_width!(max(a, b)).open(either_zero),
        MinimumNum => Pure { takes_signalling: true, ..at_width!(min(a, b)).open(both_nan) },
        MaximumNum => Pure { takes_signalling: true, ..at_width!(max(a, b)).open(both_nan) },
        Minimum => at_width!(minimum(a, b)),
        Maximum => at_width!(maximum(a, b)),
        Ldexp => Pure::float(|x| {
            let exponent = (x.b as i64).clamp(-5000, 5000) as i32;
            x.round(float::ldexp(float::FloatMode::IEEE, x.float(x.a), exponent))
        })
        .floats(1),
        IsFpClass | Class => Pure::of_floats(classes).floats(1),
        FpToSiSat => Pure::of_floats(|x| to_signed(x, x.to)),
        FpToUiSat => Pure::of_floats(|x| to_unsigned(x, x.to)),
        Rcp => at_width!(rcp(a)).open(|x| near_denormal(x, x.float(x.a).recip())),
        Rsq => at_width!(rsq(a)),
        RsqClamp => Pure::float(|x| {
            let (fields, result) = (FloatFields::of(x.to), x.round(x.float(x.a).sqrt().recip()));
            result - u64::from(result & !fields.sign == fields.exponent)
        })
        .open(|x| near_denormal(x, 1.0) | all_if(x.float(x.a) < 0.0 || x.float(x.a).is_nan())),
        HwSqrt => at_width!(sqrt(a)),
        HwExp2 => at_width!(exp2(a)),
        HwLog2 => at_width!(log2(a)),
        HwSin => at_width!(sin(a)),
        HwCos => at_width!(cos(a)),
        Fract => at_width!(fract(a)),
        FMed3 => at_width!(med3(a, b, c)).open(open_median),
        FMulLegacy => Pure::float(|x| float::mul_legacy(x.mode, single(x.a), single(x.b)).raw()),
        FmaLegacy => Pure::float(|x| {
            let (a, b) = (x.float(x.a), x.float(x.b));
            if a == 0.0 || b == 0.0 {
                x.fused(0.0, 0.0, x.float(x.c))
            } else {
                x.fused(a, b, x.float(x.c))
            }
        }),
        FMadFtz => Pure::float(|x| match x.width {
            16 => float::mad(Half::from_raw(x.a), Half::from_raw(x.b), Half::from_raw(x.c)).raw(),
            _ => float::mad(single(x.a), single(x.b), single(x.c)).raw(),
        }),
        FDivFast => TIMES_RECIPROCAL,
        DivFixup => Pure::float(|x| match x.width {
            16 => division::fixup(
                x.mode,
                Half::from_raw(x.a),
                Half::from_raw(x.b),
                Half::from_raw(x.c),
            )
            .raw(),
            32 => division::fixup(x.mode, single(x.a), single(x.b), single(x.c)).raw(),
            _ => {
                division::fixup(x.mode, f64::from_raw(x.a), f64::from_raw(x.b), f64::from_raw(x.c))
                    .raw()
            }
        }),
        TrigPreop => Pure::float(|x| segment_of(x.mode, x.a, x.b)).floats(1),
        CvtOff => Pure::float(|x| x.round(f64::from((x.a << 4) as i8) / 256.0)).floats(0),
        FrexpMant => Pure::float(|x| x.round(frexp(x).0)),
        FrexpExp => Pure::of_floats(|x| i64::from(frexp(x).1) as u64)
            .open(|x| all_if(!x.float(x.a).is_finite())),
        CubeId => Pure::float(|x| cube(x).id.raw()),
        CubeMa => Pure::float(|x| cube(x).ma.raw()),
        CubeSc => Pure::float(|x| cube(x).sc.raw()),
        CubeTc => Pure::float(|x| cube(x).tc.raw()),
        CvtPkU8F32 => Pure::of_floats(|x| {
            let shift = x.b % 4 * 8;
            x.c & !(0xff << shift) | u64::from(x.float(x.a).round_ties_even() as u8) << shift
        })
        .floats(1),
        _ => return None,
    })
}

/// An angle in radians as turns, rounded as a multiplication by the rounded constant is.
fn turns(x: &Operands) -> f64 {
    x.float(x.round(x.float(x.a) * x.float(x.round(TAU.recip()))))
}

/// The conversions that turn each of two operands into one half of a word.
pub fn packing(intrinsic: Intrinsic) -> Option<Pure> {
    Some(match intrinsic {
        Intrinsic::CvtPkRtz => HALF_TOWARDS_ZERO,
        Intrinsic::CvtPkNormI16 => Pure::of_floats(|x| float::to_snorm16(x.float(x.a)).into()),
        Intrinsic::CvtPkNormU16 => Pure::of_floats(|x| float::to_unorm16(x.float(x.a)).into()),
        Intrinsic::CvtPkI16 => Pure::integer(|x| saturate(x.signed(x.a).into(), 16)),
        Intrinsic::CvtPkU16 => Pure::integer(|x| x.a.min(0xffff)),
        _ => return None,
    })
}
