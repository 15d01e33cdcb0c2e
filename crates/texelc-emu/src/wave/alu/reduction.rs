//! `v_trig_preop_f64`, from which the argument of a sine is reduced.

use super::{Alu, Ty};
use crate::float::{self, FloatMode};

/// The first 1,201 bits of the fraction of 2/pi.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000,
];
/// Above this biased exponent, the leading bits would only add whole turns, and are skipped.
const FIRST_SKIP: u32 = 1077;
/// From this one on the result is scaled up, to keep it from becoming denormal.
const FIRST_SCALED: u32 = 1968;

/// The 53 bits of 2/pi that the second source counts to, in their place value.
pub(super) fn segment() -> Alu {
    Alu::new(Ty::F64, &[Ty::F64, Ty::U32], |mode, angle, index, _| segment_of(mode, angle, index))
}

pub fn segment_of(mode: FloatMode, angle: u64, index: u64) -> u64 {
    let exponent = (angle >> 52) as u32 & 0x7ff;
    let skipped = 53 * (index as u32 & 31) + exponent.saturating_sub(FIRST_SKIP);
    let word = |at: u32| TWO_OVER_PI.get(at as usize).map_or(0, |&word| u128::from(word));
    let window = word(skipped / 64) << 64 | word(skipped / 64 + 1);
    let bits = (window << (skipped % 64) >> (128 - 53)) as u64;
    let scale = if exponent >= FIRST_SCALED { 128 } else { 0 } - 53 - skipped as i32;
    // Bits that a denormal cannot hold are dropped, not rounded.
    let dropped = (-1074 - scale).clamp(0, 63);
    let kept = (bits >> dropped << dropped) as f64;
    mode.output::<f64>(float::ldexp(FloatMode::IEEE, kept, scale)).to_bits()
}
