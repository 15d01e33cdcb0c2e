//! Moves, logic, shifts, bit fields and byte operations.

use super::Ty::{self, U16, U32};
use super::{Alu, Name, extend};

pub(super) fn find(name: Name) -> Option<Alu> {
    let Name { stem, result: ty, .. } = name;
    let (one, two, three) = (&[ty][..], &[ty; 2][..], &[ty; 3][..]);
    let count = i64::from(ty.bits() - 1);
    let amount = if ty.bits() == 16 { U16 } else { U32 };
    let logical = move |value: i64, by: i64| (value as u64 >> (by & count)) as i64;
    Some(match stem {
        "mov" | "accvgpr_write" | "accvgpr_read" | "accvgpr_mov" => {
            Alu::with_kernel(ty, one, Box::new(|_, _, _| {}))
        }
        "cndmask" => Alu {
            selects: true,
            ..Alu::integer(ty, &[ty, ty, Ty::Mask], |a, b, take| if take != 0 { b } else { a })
        },
        "not" => Alu::integer(ty, one, |a, _, _| !a),
        "and" => Alu::integer(ty, two, |a, b, _| a & b),
        "or" => Alu::integer(ty, two, |a, b, _| a | b),
        "xor" => Alu::integer(ty, two, |a, b, _| a ^ b),
        "xnor" => Alu::integer(ty, two, |a, b, _| !(a ^ b)),
        "or3" => Alu::integer(ty, three, |a, b, c| a | b | c),
        "xor3" => Alu::integer(ty, three, |a, b, c| a ^ b ^ c),
        "and_or" => Alu::integer(ty, three, |a, b, c| a & b | c),
        "xad" => Alu::integer(ty, three, |a, b, c| (a ^ b) + c),
        "lshl" => Alu::integer(ty, &[ty, amount], move |a, b, _| a << (b & count)),
        "lshr" => Alu::integer(ty, &[ty, amount], move |a, b, _| logical(a, b)),
        "ashr" => Alu::integer(ty, &[ty, amount], move |a, b, _| a >> (b & count)),
        "lshlrev" => Alu::integer(ty, &[amount, ty], move |a, b, _| b << (a & count)),
        "lshrrev" => Alu::integer(ty, &[amount, ty], move |a, b, _| logical(b, a)),
        "ashrrev" => Alu::integer(ty, &[amount, ty], move |a, b, _| b >> (a & count)),
        "lshl_add" => Alu::integer(ty, &[ty, U32, ty], |a, b, c| (a << (b & 31)).wrapping_add(c)),
        "add_lshl" => Alu::integer(ty, three, |a, b, c| (a + b) << (c & 31)),
        "lshl_or" => Alu::integer(ty, three, |a, b, c| a << (b & 31) | c),
        "bfe" => Alu::integer(ty, three, move |a, offset, width| match width as u32 & 31 {
            0 => 0,
            width => extend((a >> (offset & 31)) as u64, width, ty.is_signed()) as i64,
        }),
        "bfi" => Alu::integer(ty, three, |mask, b, c| mask & b | !mask & c),
        "bfm" => Alu::integer(ty, two, |width, at, _| ((1 << (width & 31)) - 1) << (at & 31)),
        "bfrev" => Alu::integer(ty, one, |a, _, _| (a as u32).reverse_bits().into()),
        "bcnt" => Alu::integer(ty, two, |a, b, _| i64::from(a.count_ones()) + b),
        "ffbl" => {
            Alu::integer(ty, one, |a, _, _| if a == 0 { -1 } else { a.trailing_zeros().into() })
        }
        "ffbh" => Alu::integer(ty, one, |a, _, _| match (a ^ a >> 63) as u32 {
            0 => -1,
            bits => bits.leading_zeros().into(),
        }),
        "alignbit" => Alu::integer(ty, three, |a, b, c| (a << 32 | b) >> (c & 31)),
        "alignbyte" => Alu::integer(ty, three, |a, b, c| (a << 32 | b) >> (8 * (c & 3))),
        "perm" => Alu::new(ty, three, |_, a, b, selectors| {
            join_bytes(|byte| permuted_byte(a << 32 | b, field(selectors, byte, 8)))
        }),
        "mbcnt_lo" => count_lanes_below(0),
        "mbcnt_hi" => count_lanes_below(32),
        _ => return None,
    })
}

/// The operations whose names do not give their operands' types.
pub(super) fn irregular(mnemonic: &str) -> Option<Alu> {
    let three = &[U32; 3][..];
    Some(match mnemonic {
        "lerp_u8" => Alu::new(U32, three, |_, a, b, c| {
            join_bytes(|at| (field(a, at, 8) + field(b, at, 8) + (field(c, at, 8) & 1)) >> 1)
        }),
        "sad_u8" => Alu::new(U32, three, |_, a, b, c| differences(a, b, 8, false) + c),
        "sad_hi_u8" => Alu::new(U32, three, |_, a, b, c| (differences(a, b, 8, false) << 16) + c),
        "sad_u16" => Alu::new(U32, three, |_, a, b, c| differences(a, b, 16, false) + c),
        "msad_u8" => Alu::new(U32, three, |_, a, b, c| differences(a, b, 8, true) + c),
        "qsad_pk_u16_u8" | "mqsad_pk_u16_u8" => {
            let masked = mnemonic.starts_with('m');
            Alu::new(Ty::U64, &[Ty::U64, U32, Ty::U64], move |_, a, b, c| {
                let sum = |at: u32| differences(a >> (8 * at), b, 8, masked) + field(c, at, 16);
                (0..4).map(|at| (sum(at) & 0xffff) << (16 * at)).sum()
            })
        }
        "mqsad_u32_u8" => {
            let alu = Alu::general(Ty::U64, &[Ty::U64, U32, Ty::U64], |_, _, [a, b, c, pair]| {
                let bytes = a >> (16 * pair);
                let sum = |at: u32| differences(bytes >> (8 * at), b, 8, true) + field(c, at, 32);
                (sum(0) & 0xffff_ffff | sum(1) << 32, false)
            });
            Alu { shape: super::Shape::Quad, ..alu }
        }
        "sat_pk_u8_i16" => Alu::integer(U16, &[U32], |a, _, _| {
            let byte = |half: i64| i64::from((half as i16).clamp(0, 255));
            byte(a) | byte(a >> 16) << 8
        }),
        _ => return None,
    })
}

fn field(word: u64, index: u32, bits: u32) -> u64 {
    extend(word >> (index * bits), bits, false)
}

fn join_bytes(byte: impl Fn(u32) -> u64) -> u64 {
    (0..4).map(|at| (byte(at) & 0xff) << (8 * at)).sum()
}

fn permuted_byte(bytes: u64, selector: u64) -> u64 {
    match selector {
        0..=7 => bytes >> (8 * selector),
        8..=11 => (bytes >> (16 * (selector - 8) + 15) & 1) * 0xff,
        12 => 0,
        _ => 0xff,
    }
}

/// The sum of absolute differences; `masked` leaves out the fields where `reference` is 0.
fn differences(value: u64, reference: u64, bits: u32, masked: bool) -> u64 {
    (0..32 / bits)
        .filter(|&at| !masked || field(reference, at, bits) != 0)
        .map(|at| field(value, at, bits).abs_diff(field(reference, at, bits)))
        .sum()
}

fn count_lanes_below(first_lane: u32) -> Alu {
    Alu::general(U32, &[U32; 2], move |_, lane, [mask, addend, ..]| {
        (u64::from((mask << first_lane & ((1 << lane) - 1)).count_ones()) + addend, false)
    })
}
