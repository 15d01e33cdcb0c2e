//! Float arithmetic.

use super::{Alu, Name, Shape, Ty, divide, reduction};
use crate::float::{self, Float, FloatMode, max, maximum, min, minimum};

pub(super) fn find<F: Float + 'static>(name: Name) -> Option<Alu> {
    let ty = name.source;
    let fused = || Alu::float::<F>(3, float::fma);
    let unfused = || Alu::float::<F>(3, |_, a, b, c| float::mad(a, b, c));
    let unary = |operation: fn(FloatMode, F) -> F| Alu::float(1, move |m, a, _, _| operation(m, a));
    let rounding = |operation: fn(f64) -> f64| {
        Alu::float::<F>(1, move |m, a, _, _| float::unary(m, a, operation))
    };
    type Pick<F> = fn(FloatMode, F, F) -> F;
    let nested = |inner: Pick<F>, outer: Pick<F>| {
        Alu::float(3, move |m, a, b, c| outer(m, inner(m, a, b), c))
    };
    Some(match name.stem {
        "add" => Alu::float::<F>(2, |m, a, b, _| float::add(m, a, b)),
        "sub" => Alu::float::<F>(2, |m, a, b, _| float::sub(m, a, b)),
        "subrev" => Alu::float::<F>(2, |m, a, b, _| float::sub(m, b, a)),
        "mul" => Alu::float::<F>(2, |m, a, b, _| float::mul(m, a, b)),
        "fma" | "fmaak" | "fmamk" => fused(),
        "fmac" => fused().accumulating(),
        "mad" | "madak" | "madmk" => unfused(),
        "mac" => unfused().accumulating(),
        // On halves, "legacy" only means that the high half of the result is cleared.
        "fma_legacy" if ty == Ty::F16 => fused(),
        "mad_legacy" if ty == Ty::F16 => unfused(),
        "min" => Alu::float::<F>(2, |m, a, b, _| min(m, a, b)),
        "max" => Alu::float::<F>(2, |m, a, b, _| max(m, a, b)),
        "minimum" => Alu::float::<F>(2, |m, a, b, _| minimum(m, a, b)),
        "maximum" => Alu::float::<F>(2, |m, a, b, _| maximum(m, a, b)),
        "min3" => nested(min, min),
        "max3" => nested(max, max),
        "minmax" => nested(min, max),
        "maxmin" => nested(max, min),
        "minimum3" => nested(minimum, minimum),
        "maximum3" => nested(maximum, maximum),
        "minimummaximum" => nested(minimum, maximum),
        "maximumminimum" => nested(maximum, minimum),
        "med3" => Alu::float::<F>(3, float::med3),
        "floor" => rounding(f64::floor),
        "ceil" => rounding(f64::ceil),
        "trunc" => rounding(f64::trunc),
        "rndne" => rounding(f64::round_ties_even),
        "fract" => unary(float::fract),
        "rcp" | "rcp_iflag" => unary(float::rcp),
        "rsq" => unary(float::rsq),
        "sqrt" => unary(float::sqrt),
        "exp" | "exp_legacy" => unary(float::exp2),
        "log" | "log_legacy" => unary(float::log2),
        "sin" => unary(float::sin),
        "cos" => unary(float::cos),
        "rcp_clamp" => unary(|m, a| finite(float::rcp(m, a))),
        "rsq_clamp" => unary(|m, a| finite(float::rsq(m, a))),
        "log_clamp" => unary(|m, a| finite(float::log2(m, a))),
        "rcp_legacy" => unary(|m, a| zero_for_infinity(float::rcp(m, a))),
        "rsq_legacy" => unary(|m, a| zero_for_infinity(float::rsq(m, a))),
        "frexp_mant" => unary(|m, a| float::frexp(m, a).0),
        "frexp_exp" => Alu::new(name.result, &[ty], |m, a, _, _| {
            i64::from(float::frexp(m, F::from_raw(a)).1) as u64
        }),
        "ldexp" => {
            let exponent = if ty == Ty::F16 { Ty::I16 } else { Ty::I32 };
            Alu::new(ty, &[ty, exponent], |m, a, b, _| {
                float::ldexp(m, F::from_raw(a), b as i32).raw()
            })
        }
        "trig_preop" => reduction::segment(),
        "div_scale" => divide::scale::<F>(),
        "div_fmas" => divide::fmas::<F>(),
        "div_fixup" | "div_fixup_legacy" => Alu::float::<F>(3, divide::fixup),
        _ => return single_only(name.stem),
    })
}

fn single_only(stem: &str) -> Option<Alu> {
    let fma_legacy = |m: FloatMode, a: f32, b: f32, c: f32| {
        let zero = m.input(a) == 0.0 || m.input(b) == 0.0;
        if zero { float::add(m, 0.0, c) } else { float::fma(m, a, b, c) }
    };
    let mad_legacy =
        |_, a, b, c| float::add(FloatMode::FLUSH, float::mul_legacy(FloatMode::FLUSH, a, b), c);
    let cube = |part: fn(float::Cube) -> f32| {
        Alu::float(3, move |m, x, y, z| part(float::cube(m, x, y, z)))
    };
    if let Some((operation, part)) = stem.split_once("_mix") {
        let shape = match part {
            "" => Shape::Mix,
            half => Shape::MixToHalf { high: half == "hi" },
        };
        return Some(Alu { shape, ..Alu::find(&format!("{operation}_f32"))? });
    }
    Some(match stem {
        "mul_legacy" => Alu::float(2, |m, a, b, _| float::mul_legacy(m, a, b)),
        "fma_legacy" => Alu::float(3, fma_legacy),
        "fmac_legacy" => Alu::float(3, fma_legacy).accumulating(),
        "mad_legacy" => Alu::float(3, mad_legacy),
        "mac_legacy" => Alu::float(3, mad_legacy).accumulating(),
        "min_legacy" => {
            Alu::float::<f32>(2, |m, a, b, _| if m.input(a) < m.input(b) { a } else { b })
        }
        "max_legacy" => {
            Alu::float::<f32>(2, |m, a, b, _| if m.input(a) >= m.input(b) { a } else { b })
        }
        "mullit" => Alu::float::<f32>(3, |m, a, b, c| {
            let lit = b > f32::MIN && c > 0.0;
            if lit { float::mul_legacy(m, a, b) } else { f32::MIN }
        }),
        "cubeid" => cube(|cube| cube.id),
        "cubesc" => cube(|cube| cube.sc),
        "cubetc" => cube(|cube| cube.tc),
        "cubema" => cube(|cube| cube.ma),
        _ => return None,
    })
}

fn finite<F: Float>(x: F) -> F {
    F::from_raw(x.raw() - u64::from(x.widen().is_infinite()))
}

fn zero_for_infinity<F: Float>(x: F) -> F {
    if x.widen().is_infinite() { F::from_raw(x.raw() & F::SIGN) } else { x }
}
