//! Rounds doubles to 16-bit floats. The `half` crate's own conversions ignore a double's low bits, and
//! take what lies just above a tie for the tie.

use half::{bf16, f16};

/// The half nearest to `value`.
pub fn nearest_half(value: f64) -> f16 {
    f16::from_f32(rounded_to_odd(value))
}

/// The `bfloat` nearest to `value`.
pub fn nearest_bfloat(value: f64) -> bf16 {
    bf16::from_f32(rounded_to_odd(value))
}

/// Cuts the digits off and sets the last one if any is lost, so that a second rounding sees no false tie.
fn rounded_to_odd(value: f64) -> f32 {
    let near = value as f32;
    let cut = near.to_bits() - u32::from(f64::from(near).abs() > value.abs());
    f32::from_bits(cut | u32::from(f64::from(near) != value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_bit_of_a_double_breaks_a_tie() {
        type Format = (fn(u16) -> f64, fn(f64) -> u16, u16);
        let half: Format =
            (|bits| f16::from_bits(bits).into(), |x| nearest_half(x).to_bits(), 0x7bff);
        let bfloat: Format =
            (|bits| bf16::from_bits(bits).into(), |x| nearest_bfloat(x).to_bits(), 0x7f7f);
        for (widen, nearest, greatest) in [half, bfloat] {
            for bits in 0..greatest {
                let tie = widen(bits).midpoint(widen(bits + 1));
                let found = [tie.next_down(), tie, tie.next_up(), -tie.next_up()].map(nearest);
                assert_eq!(found, [bits, bits + bits % 2, bits + 1, (bits + 1) | 0x8000]);
            }
            assert_eq!([1e300, f64::INFINITY].map(nearest), [greatest + 1; 2]);
            assert!(widen(nearest(f64::NAN)).is_nan());
        }
    }
}
