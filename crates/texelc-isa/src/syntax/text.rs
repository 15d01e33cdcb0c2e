//! Numbers as text, without the cost of `std::fmt`.

const DIGITS: &[u8; 16] = b"0123456789abcdef";

#[inline]
fn push_digit(digit: u32, out: &mut String) {
    // The mask tells the compiler that the character takes one byte.
    out.push(char::from(DIGITS[digit as usize & 15] & 0x7f));
}

#[inline]
pub fn push_decimal(value: u32, out: &mut String) {
    if value >= 100 {
        push_leading_digits(value / 100, out);
    }
    if value >= 10 {
        push_digit(value / 10 % 10, out);
    }
    push_digit(value % 10, out);
}

fn push_leading_digits(value: u32, out: &mut String) {
    push_decimal(value, out);
}

pub fn push_signed(value: i32, out: &mut String) {
    if value < 0 {
        out.push('-');
    }
    push_decimal(value.unsigned_abs(), out);
}

/// With `0x`.
pub fn push_hex(value: u32, out: &mut String) {
    out.push_str("0x");
    for digit in (0..=(value | 1).ilog2() / 4).rev() {
        push_digit(value >> (4 * digit), out);
    }
}

pub fn push_signed_hex(value: i32, out: &mut String) {
    if value < 0 {
        out.push('-');
    }
    push_hex(value.unsigned_abs(), out);
}

/// `prefix`, then a decimal number.
#[inline]
pub fn push_labelled(prefix: &str, value: impl Into<u32>, out: &mut String) {
    out.push_str(prefix);
    push_decimal(value.into(), out);
}

/// The first `count` fields of `width` bits, with commas between.
pub fn push_fields(bits: u32, count: usize, width: usize, out: &mut String) {
    for at in 0..count {
        push_labelled(
            if at > 0 { "," } else { "" },
            bits >> (at * width) & ((1 << width) - 1),
            out,
        );
    }
}
