//! The lane patterns of `ds_swizzle_b32`.

use super::cursor::{Cursor, Result};
use super::text::{push_decimal, push_fields, push_labelled};
use crate::{Generation, Target};

const QUAD_PERM: u32 = 0x8000;
const ROTATE: u32 = 0xc000;
const FFT: u32 = 0xe000;
const LANES: u32 = 31;

/// A lane reads from `(lane & and | or) ^ xor`.
fn bitmask(and: u32, or: u32, xor: u32) -> u32 {
    and | or << 5 | xor << 10
}

/// The pattern that a string such as `"01pip"` stands for, highest bit first.
fn from_letters(letters: &[u8]) -> Option<u32> {
    letters.iter().try_fold(0, |pattern, letter| {
        let bit = match letter {
            b'0' => 0,
            b'1' => bitmask(0, 1, 0),
            b'p' => bitmask(1, 0, 0),
            b'i' => bitmask(1, 0, 1),
            _ => return None,
        };
        Some(pattern << 1 | bit)
    })
}

/// Prints the pattern by name where the name gives the same bits again, otherwise as a number.
pub fn print(pattern: u32, target: Target, out: &mut String) {
    let [and, or, xor] = [0, 5, 10].map(|shift| pattern >> shift & LANES);
    let letters = [4, 3, 2, 1, 0].map(|bit| {
        b"0p1??i??"[(and >> bit & 1 | (or >> bit & 1) << 1 | (xor >> bit & 1) << 2) as usize]
    });
    let has_modes = target.generation() >= Generation::Gfx9;
    let group = LANES - and + 1;
    if pattern & !0xff == QUAD_PERM {
        out.push_str("swizzle(QUAD_PERM,");
        push_fields(pattern, 4, 2, out);
    } else if has_modes && pattern & !LANES == FFT {
        push_labelled("swizzle(FFT,", and, out);
    } else if has_modes && pattern & !0x7e0 == ROTATE {
        push_labelled("swizzle(ROTATE,", xor & 1, out);
        push_labelled(",", or, out);
    } else if from_letters(&letters) != Some(pattern) {
        return push_decimal(pattern, out);
    } else if and == LANES && xor.is_power_of_two() {
        push_labelled("swizzle(SWAP,", xor, out);
    } else if and == LANES && xor > 0 && (xor + 1).is_power_of_two() {
        push_labelled("swizzle(REVERSE,", xor + 1, out);
    } else if group > 1 && group.is_power_of_two() && xor == 0 {
        push_labelled("swizzle(BROADCAST,", group, out);
        push_labelled(",", or, out);
    } else {
        out.push_str("swizzle(BITMASK_PERM,\"");
        out.extend(letters.map(char::from));
        out.push('"');
    }
    out.push(')');
}

impl Cursor<'_> {
    /// What follows `swizzle(`.
    pub(super) fn swizzle(&mut self) -> Result<u32> {
        let modes = ["QUAD_PERM", "BITMASK_PERM", "BROADCAST", "SWAP", "REVERSE", "ROTATE", "FFT"];
        let known = if self.target.generation() >= Generation::Gfx9 { 7 } else { 5 };
        let pattern = match modes[self.index_in(&modes[..known], "a swizzle mode")? as usize] {
            "QUAD_PERM" => {
                (0..4).try_fold(QUAD_PERM, |all, lane| Ok(all | self.argument(3)? << (2 * lane)))?
            }
            "BITMASK_PERM" => self.letters()?,
            "BROADCAST" => {
                let group = self.group_size(2, 32)?;
                bitmask(32 - group, self.argument(group - 1)?, 0)
            }
            "SWAP" => bitmask(LANES, 0, self.group_size(1, 16)?),
            "REVERSE" => bitmask(LANES, 0, self.group_size(2, 32)? - 1),
            "ROTATE" => ROTATE | self.argument(1)? << 10 | self.argument(LANES)? << 5,
            _ => FFT | self.argument(LANES)?,
        };
        self.expect(b')').map(|()| pattern)
    }

    fn argument(&mut self, most: u32) -> Result<u32> {
        self.expect(b',')?;
        self.unsigned(most, "this argument")
    }

    fn group_size(&mut self, least: i64, most: i64) -> Result<u32> {
        self.expect(b',')?;
        let (start, size) = (self.start(), self.integer(least..=most, "the group size")? as u32);
        if size.is_power_of_two() {
            Ok(size)
        } else {
            self.fail(start, "the group size must be a power of two")
        }
    }

    fn letters(&mut self) -> Result<u32> {
        self.expect(b',')?;
        self.expect(b'"')?;
        let (start, word) = (self.start(), self.word());
        match from_letters(word.as_bytes()).filter(|_| word.len() == 5) {
            Some(pattern) => self.expect(b'"').map(|()| pattern),
            None => self.fail(start, "expected five of the characters 0, 1, p and i"),
        }
    }
}
