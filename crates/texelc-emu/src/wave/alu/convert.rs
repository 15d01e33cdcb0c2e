//! Conversions and packing.

use super::Ty::{self, F32, U32};
use super::{Alu, Name, extend, read_float, write_float};
use crate::float::{self, Float, FloatMode};

pub(super) fn find(name: Name) -> Option<Alu> {
    let Name { stem, result, source } = name;
    let to_integer = |round: fn(f64) -> f64| {
        Alu::new(result, &[source], move |m, a, _, _| {
            result.saturate(round(read_float(m, source, a)) as i64) as u64
        })
    };
    let normalized = move |m: FloatMode, a: u64| {
        let convert = if result.is_signed() { float::to_snorm16 } else { float::to_unorm16 };
        u64::from(convert(read_float(m, source, a)))
    };
    Some(match (stem, source.is_float(), result.is_float()) {
        ("cvt", true, true) => Alu::new(result, &[source], move |m, a, _, _| {
            write_float(m, result, read_float(m, source, a))
        }),
        ("cvt", false, true) => {
            Alu::new(result, &[source], move |m, a, _, _| write_float(m, result, a as i64 as f64))
        }
        ("cvt", true, false) => to_integer(f64::trunc),
        ("cvt", false, false) => Alu::integer(result, &[source], |a, _, _| a),
        ("cvt_flr", ..) => to_integer(f64::floor),
        ("cvt_rpi", ..) => to_integer(|x| (x + 0.5).floor()),
        ("cvt_norm", ..) => Alu::new(result, &[source], move |m, a, _, _| normalized(m, a)),
        ("cvt_pknorm", ..) => pair(source, normalized),
        ("cvt_pkrtz" | "cvt_pk_rtz", ..) => {
            pair(source, |m, a| float::half_towards_zero(m, f32::from_raw(a)).raw())
        }
        ("cvt_pk", false, false) => pair(source, move |_, a| result.saturate(a as i64) as u64),
        ("cvt_pk", true, false) => {
            pair(source, move |m, a| result.saturate(read_float(m, source, a) as i64) as u64)
        }
        ("pack", ..) => pair(source, move |m, a| match float::is_nan(float::Half::from_raw(a)) {
            true => a,
            false => write_float(m, source, read_float(m, source, a)),
        }),
        _ => return None,
    })
}

fn pair(source: Ty, half: impl Fn(FloatMode, u64) -> u64 + Send + Sync + 'static) -> Alu {
    Alu::new(U32, &[source; 2], move |m, a, b, _| half(m, a) & 0xffff | (half(m, b) & 0xffff) << 16)
}

/// The conversions whose names do not give their operands' types.
pub(super) fn irregular(mnemonic: &str) -> Option<Alu> {
    if let Some(byte) = mnemonic.strip_prefix("cvt_f32_ubyte") {
        let shift = 8 * byte.parse::<u32>().ok()?;
        return Some(Alu::new(F32, &[U32], move |_, a, _, _| f32::from((a >> shift) as u8).raw()));
    }
    let insert_byte = || {
        Alu::new(U32, &[F32, U32, U32], |_, value, byte, word| {
            let (value, shift) = (f32::from_raw(value).round_ties_even() as u8, 8 * (byte & 3));
            word & !(0xff << shift) | u64::from(value) << shift
        })
    };
    Some(match mnemonic {
        "cvt_off_f32_i4" => {
            Alu::new(F32, &[U32], |_, a, _, _| (extend(a, 4, true) as i64 as f32 / 16.0).raw())
        }
        "cvt_hi_f32_f16" => {
            Alu::new(F32, &[U32], |m, a, _, _| write_float(m, F32, read_float(m, Ty::F16, a >> 16)))
        }
        "cvt_pk_u8_f32" => insert_byte(),
        "cvt_pkaccum_u8_f32" => insert_byte().accumulating(),
        _ => return None,
    })
}
