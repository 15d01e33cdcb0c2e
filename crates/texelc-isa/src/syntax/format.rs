//! The `format:` of typed buffer instructions.

use super::cursor::{Cursor, Result};
use super::text::push_labelled;
use crate::{Generation, Target};

/// The format of an instruction that names none.
pub const DEFAULT: u8 = 1;

const ALL: u8 = 0xbf;
const FIXED: u8 = 0x3f;
const WIDE: u8 = 0xb0;

/// Each data format, with a bit for each number format that it pairs with on GFX10 and from GFX11.
const DATA: [(&str, [u8; 2]); 16] = [
    ("INVALID", [0, 0]),
    ("8", [FIXED; 2]),
    ("16", [ALL; 2]),
    ("8_8", [FIXED; 2]),
    ("32", [WIDE; 2]),
    ("16_16", [ALL; 2]),
    ("10_11_11", [ALL, 0x80]),
    ("11_11_10", [ALL, 0x80]),
    ("10_10_10_2", [FIXED, 0x33]),
    ("2_10_10_10", [FIXED; 2]),
    ("8_8_8_8", [FIXED; 2]),
    ("32_32", [WIDE; 2]),
    ("16_16_16_16", [ALL; 2]),
    ("32_32_32", [WIDE; 2]),
    ("32_32_32_32", [WIDE; 2]),
    ("RESERVED_15", [0, 0]),
];

fn number_name(number: u8, target: Target) -> &'static str {
    let sixth = if target.generation() < Generation::Gfx8 { "SNORM_OGL" } else { "RESERVED_6" };
    ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", sixth, "FLOAT"]
        [usize::from(number & 7)]
}

/// The data and number format of each unified format, from number 1 on.
fn unified(target: Target) -> impl Iterator<Item = (u8, u8)> {
    let era = usize::from(target.generation() >= Generation::Gfx11);
    let pairs = (0..16).flat_map(|data| (0..8).map(move |number| (data, number)));
    pairs.filter(move |&(data, number)| DATA[usize::from(data)].1[era] >> number & 1 != 0)
}

/// [`crate::Modifiers::format`] for a data and a number format, if the target pairs them.
fn join(data: u8, number: u8, target: Target) -> Option<u8> {
    if target.generation() < Generation::Gfx10 {
        return Some(data | number << 4);
    }
    unified(target).position(|pair| pair == (data, number)).map(|at| at as u8 + 1)
}

pub fn print(format: u8, target: Target, out: &mut String) {
    let data_name = |data: u8| DATA[usize::from(data & 15)].0;
    if format == DEFAULT {
        return;
    }
    if target.generation() < Generation::Gfx10 {
        let (data, number) = (format & 15, format >> 4);
        out.push_str(" format:[");
        if data != DEFAULT {
            out.extend(["BUF_DATA_FORMAT_", data_name(data), if number != 0 { "," } else { "" }]);
        }
        if number != 0 {
            out.extend(["BUF_NUM_FORMAT_", number_name(number, target)]);
        }
        return out.push(']');
    }
    match format.checked_sub(1).map(|at| unified(target).nth(at.into())) {
        None => out.push_str(" format:[BUF_FMT_INVALID]"),
        Some(None) => push_labelled(" format:", format, out),
        Some(Some((data, number))) => {
            out.extend([
                " format:[BUF_FMT_",
                data_name(data),
                "_",
                number_name(number, target),
                "]",
            ]);
        }
    }
}

impl Cursor<'_> {
    /// What follows `format:`.
    pub(super) fn format(&mut self) -> Result<u8> {
        let (start, target) = (self.start(), self.target);
        if !self.eat(b'[') {
            return self.unsigned(127, "the format").map(|format| format as u8);
        }
        let find_data = |name: &str| (0..16).find(|&data| DATA[usize::from(data)].0 == name);
        let find_number = |name: &str| (0..8).find(|&number| number_name(number, target) == name);
        let is_unified = target.generation() >= Generation::Gfx10;
        let mut pair = Some((DEFAULT, 0));
        loop {
            let word = self.word();
            pair = pair.and_then(|(data, number)| {
                if let Some(name) = word.strip_prefix("BUF_DATA_FORMAT_") {
                    Some((find_data(name)?, number))
                } else if let Some(name) = word.strip_prefix("BUF_NUM_FORMAT_") {
                    Some((data, find_number(name)?))
                } else {
                    let (data, number) =
                        word.strip_prefix("BUF_FMT_").filter(|_| is_unified)?.rsplit_once('_')?;
                    Some((find_data(data)?, find_number(number)?))
                }
            });
            if !self.eat(b',') {
                self.expect(b']')?;
                let is_invalid = is_unified && word == "BUF_FMT_INVALID";
                let format = pair
                    .and_then(|(data, number)| join(data, number, target))
                    .or(is_invalid.then_some(0));
                let example = if is_unified {
                    "BUF_FMT_32_FLOAT"
                } else {
                    "BUF_DATA_FORMAT_32,BUF_NUM_FORMAT_FLOAT"
                };
                return format.map_or_else(
                    || {
                        self.fail(
                            start,
                            format!("expected a format of this GPU, such as `[{example}]`"),
                        )
                    },
                    Ok,
                );
            }
        }
    }
}
