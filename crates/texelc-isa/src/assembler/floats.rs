//! The numbers of `.float` and `.double`.

use super::source::Statement;
use super::{Outcome, fail};

/// Takes a number, and gives it as a float of `width` bytes.
pub(super) fn float(rest: &mut Statement, width: usize) -> Outcome<[u8; 8]> {
    let word = rest.take(rest.text.find(',').unwrap_or(rest.text.len()));
    let text = word.text.trim_ascii_end().to_ascii_lowercase();
    let digits = text.strip_prefix(['+', '-']).unwrap_or(&text).trim_ascii_start();
    let sign = 1u64 << (8 * width - 1);
    let bits = match (digits.strip_prefix("0x"), width) {
        _ if digits.starts_with(['+', '-']) => None,
        // LLVM sets every bit of the payload.
        _ if digits == "nan" => Some(sign - 1),
        (Some(hex), 4) => hexadecimal(hex).map(|number| (number as f32).to_bits().into()),
        (Some(hex), _) => hexadecimal(hex).map(f64::to_bits),
        (None, 4) => digits.parse().ok().map(|number: f32| number.to_bits().into()),
        (None, _) => digits.parse().ok().map(f64::to_bits),
    };
    let Some(bits) = bits else {
        return fail(word.span(), "expected a number such as 1.5, -2e3, 0x1.8p1 or inf");
    };
    Ok((bits | if text.starts_with('-') { sign } else { 0 }).to_le_bytes())
}

/// `1.8p1`, with at most 53 significant bits.
fn hexadecimal(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let number = u64::from_str_radix(&[whole, fraction].concat(), 16).ok()?;
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - 4 * fraction.len().min(999) as i32;
    // In two steps, each of which is a normal number.
    let halves =
        [exponent / 2, exponent - exponent / 2].map(|half| 2f64.powi(half.clamp(-1022, 1023)));
    (number as f64 as u64 == number).then_some(number as f64 * halves[0] * halves[1])
}
