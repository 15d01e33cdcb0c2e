//! Looks at sixteen bytes of text at once. A mask has a bit for each byte, the first lowest.

pub(super) type Piece = wide::u8x16;

/// For each place, what keeps the bytes up to there.
static MASKS: [[u8; 16]; 17] = {
    let (mut masks, mut index) = ([[0; 16]; 17], 0);
    while index < 17 * 16 {
        masks[index / 16][index % 16] = if index % 16 <= index / 16 { 0xff } else { 0 };
        index += 1;
    }
    masks
};

/// With zeros after the byte at `last`, which is at most 16.
#[inline(always)]
pub(super) fn up_to(piece: Piece, last: usize) -> Piece {
    piece & Piece::new(MASKS[last])
}

#[inline(always)]
fn is(piece: Piece, byte: u8) -> Piece {
    piece.cmp_eq(Piece::splat(byte))
}

#[inline(always)]
fn is_between(piece: Piece, first: u8, last: u8) -> Piece {
    let above = piece - Piece::splat(first);
    above.min(Piece::splat(last - first)).cmp_eq(above)
}

/// The mask of the bytes that are one of the two.
#[inline(always)]
pub(super) fn find(piece: Piece, [a, b]: [u8; 2]) -> u32 {
    (is(piece, a) | is(piece, b)).move_mask() as u32
}

/// The mask of the bytes that a bare name may have.
#[inline(always)]
pub(super) fn name_bytes(piece: Piece) -> u32 {
    let letters = is_between(piece | Piece::splat(0x20), b'a', b'z');
    let others = is_between(piece, b'0', b'9') | is_between(piece, b'-', b'.');
    (letters | others | is(piece, b'_') | is(piece, b'$')).move_mask() as u32
}

/// The mask of the bytes that are sure to start or end no bracket, string or comment.
#[inline(always)]
pub(super) fn inert_bytes(piece: Piece) -> u32 {
    // The two brackets of a kind differ in a bit, as do square ones and braces.
    let with = |bit: u8, byte: u8| is(piece | Piece::splat(bit), byte);
    let brackets = with(1, b')') | with(2, b'>') | with(0x20, b'{') | with(0x20, b'}');
    (brackets | is(piece, b'"') | is(piece, b';') | is(piece, b'/')).move_mask() as u32 ^ 0xffff
}

/// How many bytes at the start of `text` are of the kind that `mask` finds.
#[inline(always)]
pub(super) fn run(text: &[u8], mask: impl Fn(Piece) -> u32) -> usize {
    #[cold]
    fn padded(rest: &[u8]) -> [u8; 16] {
        std::array::from_fn(|index| rest.get(index).copied().unwrap_or(b';'))
    }
    let mut length = 0;
    loop {
        let rest = &text[length..];
        // No run takes in a semicolon.
        let piece = rest.first_chunk().copied().unwrap_or_else(|| padded(rest));
        let count = mask(Piece::new(piece)).trailing_ones() as usize;
        if count < 16 {
            return length + count;
        }
        length += 16;
    }
}

/// Where a byte first stands. For a near one this is quicker than `memchr` alone.
#[inline(always)]
pub(super) fn position(text: &[u8], byte: u8) -> Option<usize> {
    match text.first_chunk().map_or(0, |&piece| is(Piece::new(piece), byte).move_mask()) {
        0 => memchr::memchr(byte, text),
        found => Some(found.trailing_zeros() as usize),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_agree_with_the_bytes() {
        for byte in 0..=u8::MAX {
            let whole = |holds: bool| if holds { 0xffff } else { 0 };
            assert_eq!(
                name_bytes(Piece::splat(byte)),
                whole(super::super::cursor::is_name_byte(byte))
            );
            assert_eq!(inert_bytes(Piece::splat(byte)), whole(!b"()[]{}<>\";/".contains(&byte)));
        }
        for length in 0..40 {
            let name = "a".repeat(length);
            assert_eq!(run(name.as_bytes(), name_bytes), length);
            assert_eq!(run(format!("{name},{name}").as_bytes(), name_bytes), length);
        }
    }
}
