//! The values at which arithmetic goes wrong, which every default run walks through.

use crate::float::Float;

/// How many edge values each type has.
pub const COUNT: u64 = 32;

/// Edge value `index` of a float type.
#[rustfmt::skip]
pub fn float<F: Float>(index: usize) -> u64 {
    let (normal, quiet) = (1 << F::FRACTION_BITS, 1 << (F::FRACTION_BITS - 1));
    let number = |value: f64| F::narrow(value).raw();
    // From here on every float is a whole number.
    let whole = number(2f64.powi(F::FRACTION_BITS as i32));
    let table: [u64; COUNT as usize] = [
        0, F::SIGN, F::INFINITY, F::SIGN | F::INFINITY,
        F::INFINITY | quiet, F::SIGN | F::INFINITY | quiet | 5, F::INFINITY | 9,
        1, F::SIGN | (normal - 1), quiet, normal, F::SIGN | normal,
        F::INFINITY - 1, F::SIGN | (F::INFINITY - 1),
        number(1.0), number(-1.0), number(1.0) - 1, number(1.0) + 1,
        number(0.5), number(-0.5), number(0.5) - 1, number(1.5), number(-2.5), number(2.0),
        whole - 1, whole + 1,
        number(255.5), number(65520.0), number(2f64.powi(31)), number(-(2f64.powi(31))),
        number(2f64.powi(32)) - 1, number(2f64.powi(63)),
    ];
    table[index]
}

/// Edge value `index` of `bfloat`: a float's upper half, with a set bit for what is cut off.
pub fn bfloat(index: usize) -> u64 {
    let single = float::<f32>(index);
    single >> 16 | u64::from(single & 0xffff != 0)
}

/// The low bits of each are an edge of the narrower integers too.
#[rustfmt::skip]
pub const INTEGERS: [u64; COUNT as usize] = [
    0, 1, 2, u64::MAX, u64::MAX - 1, 15, 16, 31, 32, 63, 64,
    0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0xffff, 0x1_0000, 0xffff_ffff_ffff_8000,
    0x7f_ffff, 0x80_0000, 0xff_ffff, 0x100_0001,
    0x7fff_ffff, 0x8000_0000, 0xffff_ffff, 0xffff_ffff_8000_0000, 0x1_8000_8000,
    0x7fff_ffff_ffff_ffff, 0x8000_0000_0000_0000, 0x8000_0001_7fff_8001,
];
