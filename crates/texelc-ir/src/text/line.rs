//! Takes a line apart into its local names and the text between them, sixteen bytes at a time.

use super::cursor::Cursor;
use super::locals::Locals;
use super::piece::{Piece, find, up_to};
use crate::build::Operand;
use bytemuck::cast;
use wide::u64x2;

/// Longer lines, and the last of a file, are read in full each time.
const MAX_BYTES: usize = 512;
pub(super) const MAX_PIECES: usize = 63;

/// The text from a cursor on.
pub(super) type Window = [u8; MAX_BYTES + 16];

pub(super) struct Line {
    /// Each has text up to a `%` or a newline and with it, and then zeros; or else as much as fits.
    pub pieces: [Piece; MAX_PIECES],
    /// What the name after each piece stands for, with the type `void` if that is not known yet.
    /// The last is for constants, and stays unknown.
    pub operands: [Operand; MAX_PIECES + 1],
    /// Where those names stand in the window.
    pub places: [u16; MAX_PIECES],
}

#[derive(Clone, Copy)]
pub(super) struct Summary {
    /// Where the newline stands in the window.
    pub end: usize,
    pub pieces: usize,
    pub hash: u32,
}

impl Default for Line {
    fn default() -> Self {
        Self {
            pieces: [Piece::default(); MAX_PIECES],
            operands: [Operand::UNKNOWN; MAX_PIECES + 1],
            places: [0; MAX_PIECES],
        }
    }
}

impl Line {
    /// Takes in the instruction that starts `at` bytes into the window at the cursor.
    #[inline(always)]
    pub fn scan(
        &mut self,
        text: &Window,
        mut at: usize,
        locals: &Locals,
        cursor: &Cursor,
    ) -> Option<Summary> {
        // With the stops found beforehand, no piece has to wait for the one before it.
        let (mut sum, mut first, mut stops) =
            (u64x2::default(), 0, stops_from(text, 0)? >> at << at);
        for index in 0..MAX_PIECES {
            while stops == 0 {
                first += 64;
                stops = stops_from(text, first)?;
            }
            let stop = (first + stops.trailing_zeros() as usize) % MAX_BYTES;
            let last = stop.wrapping_sub(at).min(16);
            let piece = up_to(Piece::new(*text[at % MAX_BYTES..].first_chunk()?), last);
            self.pieces[index] = piece;
            sum = (sum << 5) + sum + cast::<_, u64x2>(piece);
            if last == 16 {
                at += 16;
                continue;
            }
            if text[stop] == b'\n' {
                return Some(Summary {
                    end: stop,
                    pieces: index + 1,
                    hash: hash_of(sum.to_array()),
                });
            }
            self.places[index] = stop as u16;
            let name = || cursor.at(cursor.offset() + stop as u32);
            let (operand, length) = locals.so_far(text[stop + 1..].first_chunk()?, name)?;
            self.operands[index] = operand;
            (at, stops) = (stop + 1 + length, stops & (stops - 1));
        }
        None
    }
}

/// A bit for each `%` and each newline among 64 bytes.
#[inline(always)]
fn stops_from(text: &Window, first: usize) -> Option<u64> {
    let pieces = text.get(first..)?.first_chunk::<64>()?.as_chunks().0;
    Some(
        pieces
            .iter()
            .rfold(0, |stops, &piece| stops << 16 | u64::from(find(Piece::new(piece), *b"%\n"))),
    )
}

#[inline(always)]
fn hash_of([low, high]: [u64; 2]) -> u32 {
    let product =
        u128::from(low ^ 0x9e37_79b9_7f4a_7c15) * u128::from(high ^ 0xc2b2_ae3d_27d4_eb4f);
    ((product >> 64) ^ (product >> 32)) as u32
}
