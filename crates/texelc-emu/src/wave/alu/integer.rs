//! Integer arithmetic. Sources arrive extended to 64 bits, so one rule serves every type.

use super::{Alu, Name, Ty};

pub(super) fn find(name: Name) -> Option<Alu> {
    let Name { stem, result, source } = name;
    let (two, three) = (&[source; 2][..], &[source; 3][..]);
    let with_addend = &[source, source, result][..];
    let with_carry = &[source, source, Ty::Mask][..];
    Some(match stem.strip_suffix("_nc").unwrap_or(stem) {
        "add" => Alu::integer(result, two, |a, b, _| a.wrapping_add(b)),
        "sub" => Alu::integer(result, two, |a, b, _| a.wrapping_sub(b)),
        "subrev" => Alu::integer(result, two, |a, b, _| b.wrapping_sub(a)),
        "add3" => Alu::integer(result, three, |a, b, c| a + b + c),
        "add_co" => carrying(two, |a, b, _| a + b),
        "sub_co" => carrying(two, |a, b, _| a - b),
        "subrev_co" => carrying(two, |a, b, _| b - a),
        "add_co_ci" => carrying(with_carry, |a, b, carry| a + b + carry),
        "sub_co_ci" => carrying(with_carry, |a, b, borrow| a - b - borrow),
        "subrev_co_ci" => carrying(with_carry, |a, b, borrow| b - a - borrow),
        "mul" | "mul_lo" => Alu::integer(result, two, |a, b, _| a.wrapping_mul(b)),
        "mul_hi" => Alu::integer(result, two, |a, b, _| a.wrapping_mul(b) >> 32),
        "mad" | "mad_co" if result.bits() == 64 => wide_multiply_add(result, with_addend),
        "mad" | "mad_legacy" => Alu::integer(result, with_addend, |a, b, c| a * b + c),
        "min" => Alu::integer(result, two, |a, b, _| a.min(b)),
        "max" => Alu::integer(result, two, |a, b, _| a.max(b)),
        "min3" => Alu::integer(result, three, |a, b, c| a.min(b).min(c)),
        "max3" => Alu::integer(result, three, |a, b, c| a.max(b).max(c)),
        "minmax" => Alu::integer(result, three, |a, b, c| a.min(b).max(c)),
        "maxmin" => Alu::integer(result, three, |a, b, c| a.max(b).min(c)),
        "med3" => Alu::integer(result, three, |a, b, c| a.min(b).max(a.max(b).min(c))),
        "sad" if source == Ty::U32 => Alu::integer(result, three, |a, b, c| (a - b).abs() + c),
        _ => return None,
    })
}

fn carrying(sources: &[Ty], exact: fn(i64, i64, i64) -> i64) -> Alu {
    Alu::general(Ty::U32, sources, move |_, _, [a, b, c, _]| {
        let value = exact(a as i64, b as i64, c as i64) as u64;
        (value, value >> 32 != 0)
    })
}

/// The carry is bit 64 of the exact result.
fn wide_multiply_add(result: Ty, sources: &[Ty]) -> Alu {
    Alu::general(result, sources, move |_, _, [a, b, c, _]| {
        let addend = if result.is_signed() { i128::from(c as i64) } else { c.into() };
        let exact = i128::from(a as i64) * i128::from(b as i64) + addend;
        (exact as u64, exact >> 64 & 1 != 0)
    })
}
