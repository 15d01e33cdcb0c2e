//! Reads a small number with few branches.

/// The value of the one to six digits that `text` starts with, and how many they are.
#[inline(always)]
pub(super) fn leading_number(text: &[u8; 16]) -> Option<(u32, usize)> {
    let digits = u32::from_le_bytes(*text.first_chunk()?) ^ 0x3030_3030;
    let others = (digits.wrapping_add(0x7676_7676) | digits) & 0x8080_8080;
    let bits = others.trailing_zeros() & !7;
    // With the last digit in the top byte, neighbours are joined twice.
    let pairs = digits.checked_shl(32 - bits)?.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff;
    let (number, length) = (pairs.wrapping_mul(100 << 16 | 1) >> 16, bits as usize / 8);
    if text[length].is_ascii_digit() { long_number(number, text) } else { Some((number, length)) }
}

#[cold]
fn long_number(first_four: u32, text: &[u8; 16]) -> Option<(u32, usize)> {
    let length = (5..=6).find(|&length| !text[length].is_ascii_digit())?;
    let append = |number, digit: &u8| 10 * number + u32::from(digit - b'0');
    Some((text[4..length].iter().fold(first_four, append), length))
}
