//! What the integer instructions and intrinsics compute.

use super::pure::{Evaluate, Operands, Pure};
use crate::word::ones;
use texelc_ir::{BinaryOp, Flags, IntPredicate, Intrinsic};

pub const COPY: Pure = Pure::bitwise(1, |x| x.a);
pub const SIGN_EXTEND: Pure = Pure::bitwise(1, |x| x.signed(x.a) as u64);
/// `[if_true, if_false, condition]`
pub const SELECT: Pure = Pure::bitwise(0b11, |x| if x.c != 0 { x.a } else { x.b });
/// `[value, shift]`
pub const FIELD: Pure = Pure::bitwise(1, |x| x.a >> x.b);
/// `[low, high, shift]`
pub const JOIN: Pure = Pure::bitwise(0b11, |x| x.a | x.b << x.c);
/// `[pointer, index, stride]`
pub const SCALED_ADD: Pure = Pure::integer(|x| x.a.wrapping_add(x.b.wrapping_mul(x.c)));

/// All bits if `poison`.
pub fn all_if(poison: bool) -> u64 {
    if poison { u64::MAX } else { 0 }
}

/// Whether an operation's exact result leaves the unsigned and the signed range.
fn overflows(x: &Operands, operation: fn(i128, i128) -> Option<i128>) -> (bool, bool) {
    let unsigned = operation(x.a.into(), x.b.into());
    let signed = operation(x.signed(x.a).into(), x.signed(x.b).into());
    (
        unsigned.is_none_or(|exact| exact != i128::from(exact as u64 & ones(x.width))),
        signed.is_none_or(|exact| exact != i128::from(x.signed(exact as u64))),
    )
}

fn wraps(x: &Operands, (unsigned, signed): (bool, bool)) -> u64 {
    all_if((unsigned && x.flags.contains(Flags::NUW)) || (signed && x.flags.contains(Flags::NSW)))
}

/// The count that hardware uses for a shift.
fn count(x: &Operands) -> u64 {
    x.b % u64::from(x.width.next_power_of_two())
}

fn open_shift_left(x: &Operands) -> u64 {
    let shifted = x.a << count(x) & ones(x.width);
    all_if(x.b >= x.width.into())
        | wraps(x, (shifted >> count(x) != x.a, x.signed(shifted) >> count(x) != x.signed(x.a)))
}

fn open_shift_right(x: &Operands) -> u64 {
    all_if(
        x.b >= x.width.into()
            || (x.flags.contains(Flags::EXACT) && x.a & ones(count(x) as u32) != 0),
    )
}

fn open_division(x: &Operands) -> u64 {
    all_if(x.b == 0 || (x.flags.contains(Flags::EXACT) && !x.a.is_multiple_of(x.b)))
}

fn open_signed_division(x: &Operands) -> u64 {
    let inexact =
        x.flags.contains(Flags::EXACT) && x.signed(x.a).checked_rem(x.signed(x.b)) != Some(0);
    all_if(inexact || overflows(x, i128::checked_div).1)
}

/// `None` for the operations on floats.
pub fn binary(op: BinaryOp) -> Option<Pure> {
    Some(match op {
        BinaryOp::Add => Pure::integer(|x| x.a.wrapping_add(x.b))
            .open(|x| wraps(x, overflows(x, i128::checked_add))),
        BinaryOp::Sub => Pure::integer(|x| x.a.wrapping_sub(x.b))
            .open(|x| wraps(x, overflows(x, i128::checked_sub))),
        BinaryOp::Mul => Pure::integer(|x| x.a.wrapping_mul(x.b))
            .open(|x| wraps(x, overflows(x, i128::checked_mul))),
        BinaryOp::UDiv => {
            Pure::integer(|x| x.a.checked_div(x.b).unwrap_or(u64::MAX)).open(open_division)
        }
        BinaryOp::URem => {
            Pure::integer(|x| x.a.checked_rem(x.b).unwrap_or(x.a)).open(open_division)
        }
        BinaryOp::SDiv => {
            Pure::integer(|x| x.signed(x.a).checked_div(x.signed(x.b)).unwrap_or(-1) as u64)
                .open(open_signed_division)
        }
        BinaryOp::SRem => {
            Pure::integer(|x| x.signed(x.a).checked_rem(x.signed(x.b)).unwrap_or(0) as u64)
                .open(open_signed_division)
        }
        BinaryOp::Shl => Pure::bitwise(1, |x| x.a << count(x)).open(open_shift_left),
        BinaryOp::LShr => Pure::bitwise(1, |x| x.a >> count(x)).open(open_shift_right),
        BinaryOp::AShr => {
            Pure::bitwise(1, |x| (x.signed(x.a) >> count(x)) as u64).open(open_shift_right)
        }
        BinaryOp::And => Pure::bitwise(0b11, |x| x.a & x.b),
        BinaryOp::Or => Pure::bitwise(0b11, |x| x.a | x.b)
            .open(|x| all_if(x.flags.contains(Flags::DISJOINT) && x.a & x.b != 0)),
        BinaryOp::Xor => Pure::bitwise(0b11, |x| x.a ^ x.b),
        _ => return None,
    })
}

/// Truncation, or extension with zeros.
pub const RESIZE: Pure = COPY.open(|x| {
    let kept = x.a & ones(x.to);
    let signed_kept = Operands { width: x.to, ..*x }.signed(kept);
    all_if(x.flags.contains(Flags::NNEG) && x.signed(x.a) < 0)
        | wraps(x, (kept != x.a, signed_kept != x.signed(x.a)))
});

pub fn compare(predicate: IntPredicate) -> Pure {
    let evaluate: Evaluate = match predicate {
        IntPredicate::Eq => |x| (x.a == x.b).into(),
        IntPredicate::Ne => |x| (x.a != x.b).into(),
        IntPredicate::Ugt => |x| (x.a > x.b).into(),
        IntPredicate::Uge => |x| (x.a >= x.b).into(),
        IntPredicate::Ult => |x| (x.a < x.b).into(),
        IntPredicate::Ule => |x| (x.a <= x.b).into(),
        IntPredicate::Sgt => |x| (x.signed(x.a) > x.signed(x.b)).into(),
        IntPredicate::Sge => |x| (x.signed(x.a) >= x.signed(x.b)).into(),
        IntPredicate::Slt => |x| (x.signed(x.a) < x.signed(x.b)).into(),
        IntPredicate::Sle => |x| (x.signed(x.a) <= x.signed(x.b)).into(),
    };
    Pure::integer(evaluate)
        .open(|x| all_if(x.flags.contains(Flags::SAMESIGN) && x.signed(x.a ^ x.b) < 0))
}

/// The operation and the overflow test of `llvm.*.with.overflow`.
pub fn with_overflow(intrinsic: Intrinsic) -> Option<(BinaryOp, Pure)> {
    let (op, test): (_, Evaluate) = match intrinsic {
        Intrinsic::UAddOverflow => (BinaryOp::Add, |x| overflows(x, i128::checked_add).0.into()),
        Intrinsic::SAddOverflow => (BinaryOp::Add, |x| overflows(x, i128::checked_add).1.into()),
        Intrinsic::USubOverflow => (BinaryOp::Sub, |x| overflows(x, i128::checked_sub).0.into()),
        Intrinsic::SSubOverflow => (BinaryOp::Sub, |x| overflows(x, i128::checked_sub).1.into()),
        Intrinsic::UMulOverflow => (BinaryOp::Mul, |x| overflows(x, i128::checked_mul).0.into()),
        Intrinsic::SMulOverflow => (BinaryOp::Mul, |x| overflows(x, i128::checked_mul).1.into()),
        _ => return None,
    };
    Some((op, Pure::integer(test)))
}

/// Limits a value to the signed range of `width` bits.
pub fn saturate(value: i128, width: u32) -> u64 {
    value.clamp(-1 << (width - 1), (1 << (width - 1)) - 1) as u64
}

/// The field of `width` bits at `index` in `bits`.
fn element(bits: u64, index: u32, width: u32, signed: bool) -> i64 {
    let top = bits >> (index * width) << (64 - width);
    if signed { top as i64 >> (64 - width) } else { (top >> (64 - width)) as i64 }
}

fn bit_field(x: &Operands, signed: bool) -> u64 {
    let (offset, width) = (x.b as u32 % x.width, x.c as u32 % x.width);
    let shifted = if signed { (x.signed(x.a) >> offset) as u64 } else { x.a >> offset };
    if width == 0 { 0 } else { element(shifted, 0, width, signed) as u64 }
}

fn product_of_24_bits(x: &Operands, signed: bool) -> i64 {
    element(x.a, 0, 24, signed) * element(x.b, 0, 24, signed)
}

fn sum_of_differences(x: &Operands, width: u32, masked: bool) -> u64 {
    let pairs = (0..32 / width)
        .map(|index| (element(x.a, index, width, false), element(x.b, index, width, false)));
    pairs.filter(|&(_, b)| !masked || b != 0).map(|(a, b)| a.abs_diff(b)).sum()
}

fn each_byte(byte: impl Fn(u32) -> u64) -> u64 {
    (0..4).map(|index| (byte(index) & 0xff) << (8 * index)).sum()
}

fn permute_bytes(x: &Operands) -> u64 {
    let source = x.a << 32 | x.b;
    each_byte(|index| match x.c >> (8 * index) & 0xff {
        selector @ 0..8 => source >> (8 * selector),
        selector @ 8..12 => all_if(source >> (16 * (selector - 8) + 15) & 1 != 0),
        selector => all_if(selector > 12),
    })
}

/// `[a, b, form]`: the dot product of the fields of two words. The form is the fields' width, plus
/// 256 if those of `a` are signed and 512 if those of `b` are.
pub const DOT: Pure = Pure::integer(|x| {
    let width = x.c as u32 & 0xff;
    let product = |index| {
        element(x.a, index, width, x.c & 256 != 0) * element(x.b, index, width, x.c & 512 != 0)
    };
    (0..32 / width).map(product).sum::<i64>() as u64
});

/// The intrinsics that work element by element.
pub fn intrinsic(intrinsic: Intrinsic) -> Option<Pure> {
    use Intrinsic::*;
    let poison_at_zero = |x: &Operands| all_if(x.a == 0 && x.b != 0);
    Some(match intrinsic {
        Abs => Pure::integer(|x| x.signed(x.a).unsigned_abs())
            .open(|x| all_if(x.b != 0 && x.a == 1 << (x.width - 1))),
        SMin => Pure::integer(|x| x.signed(x.a).min(x.signed(x.b)) as u64),
        SMax => Pure::integer(|x| x.signed(x.a).max(x.signed(x.b)) as u64),
        UMin => Pure::integer(|x| x.a.min(x.b)),
        UMax => Pure::integer(|x| x.a.max(x.b)),
        Ctpop => Pure::integer(|x| x.a.count_ones().into()),
        Ctlz => Pure::integer(|x| {
            if x.a == 0 && x.b != 0 {
                u64::MAX
            } else {
                (x.a.leading_zeros() + x.width - 64).into()
            }
        })
        .open(poison_at_zero),
        Cttz => Pure::integer(|x| {
            if x.a == 0 && x.b != 0 { u64::MAX } else { x.a.trailing_zeros().min(x.width).into() }
        })
        .open(poison_at_zero),
        BitReverse => Pure::bitwise(1, |x| x.a.reverse_bits() >> (64 - x.width)),
        Bswap => Pure::bitwise(1, |x| x.a.swap_bytes() >> (64 - x.width)),
        Fshl => Pure::bitwise(0b11, |x| {
            ((u128::from(x.a) << x.width | u128::from(x.b)) << (x.c % u64::from(x.width))
                >> x.width) as u64
        }),
        Fshr => Pure::bitwise(0b11, |x| {
            ((u128::from(x.a) << x.width | u128::from(x.b)) >> (x.c % u64::from(x.width))) as u64
        }),
        UAddSat => Pure::integer(|x| x.a.saturating_add(x.b).min(ones(x.width))),
        USubSat => Pure::integer(|x| x.a.saturating_sub(x.b)),
        SAddSat => Pure::integer(|x| {
            saturate(i128::from(x.signed(x.a)) + i128::from(x.signed(x.b)), x.width)
        }),
        SSubSat => Pure::integer(|x| {
            saturate(i128::from(x.signed(x.a)) - i128::from(x.signed(x.b)), x.width)
        }),
        UCmp => Pure::integer(|x| x.a.cmp(&x.b) as i64 as u64),
        SCmp => Pure::integer(|x| x.signed(x.a).cmp(&x.signed(x.b)) as i64 as u64),
        UShlSat => {
            Pure::integer(|x| (u128::from(x.a) << count(x)).min(ones(x.width).into()) as u64)
                .open(|x| all_if(x.b >= x.width.into()))
        }
        SShlSat => Pure::integer(|x| saturate(i128::from(x.signed(x.a)) << count(x), x.width))
            .open(|x| all_if(x.b >= x.width.into())),
        Ubfe => Pure::bitwise(1, |x| bit_field(x, false)),
        Sbfe => Pure::bitwise(1, |x| bit_field(x, true)),
        Sffbh => Pure::integer(|x| match x.signed(x.a) {
            0 | -1 => u64::MAX,
            value => ((value ^ value >> 63).leading_zeros() + x.width - 64).into(),
        }),
        MulU24 => Pure::integer(|x| product_of_24_bits(x, false) as u64),
        MulI24 => Pure::integer(|x| product_of_24_bits(x, true) as u64),
        MulHiU24 => Pure::integer(|x| (product_of_24_bits(x, false) >> 32) as u64),
        MulHiI24 => Pure::integer(|x| (product_of_24_bits(x, true) >> 32) as u64),
        AlignByte => Pure::bitwise(0b11, |x| (x.a << 32 | x.b) >> (x.c % 4 * 8)),
        Perm => Pure::bitwise(0b11, permute_bytes),
        Lerp => Pure::integer(|x| {
            let byte = |bits, index| element(bits, index, 8, false) as u64;
            each_byte(|index| (byte(x.a, index) + byte(x.b, index) + byte(x.c, index) % 2) / 2)
        }),
        SadU8 => Pure::integer(|x| sum_of_differences(x, 8, false) + x.c),
        SadHiU8 => Pure::integer(|x| (sum_of_differences(x, 8, false) << 16) + x.c),
        SadU16 => Pure::integer(|x| sum_of_differences(x, 16, false) + x.c),
        MsadU8 => Pure::integer(|x| sum_of_differences(x, 8, true) + x.c),
        _ => return None,
    })
}
