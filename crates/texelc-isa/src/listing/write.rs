//! Lays the lines out as assembly.

use std::io;

use super::{Listing, push_name, push_operand_name};

/// The column at which a line's comment starts, with a tab counted as 8.
const ENCODING_COLUMN: usize = 40;
const OFFSET_COLUMN: usize = 64;
/// Small enough to stay in the processor's cache.
const PIECE_BYTES: usize = 48 << 10;

impl Listing {
    /// Appends the assembly. `with_bytes` puts each line's offset and dwords in a comment.
    #[expect(clippy::expect_used, reason = "a listing cannot fail, and takes any bytes")]
    pub fn write_to(&self, out: &mut String, with_bytes: bool) {
        out.reserve(
            self.text.len() + self.entries.len() * if with_bytes { OFFSET_COLUMN } else { 2 },
        );
        let appended = self
            .in_pieces(with_bytes, |piece| str::from_utf8(piece).map(|text| out.push_str(text)));
        appended.expect("a piece is made of whole strings");
    }

    /// Like [`Listing::write_to`], but never holds more than a few lines. `out` needs no buffer.
    ///
    /// # Errors
    /// Those of `out`.
    pub fn stream_to(&self, mut out: impl io::Write, with_bytes: bool) -> io::Result<()> {
        self.in_pieces(with_bytes, |piece| out.write_all(piece))
    }

    fn in_pieces<E>(
        &self,
        with_bytes: bool,
        mut take: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        let (out, name) = (&mut Vec::new(), &mut String::new());
        match self.section() {
            None => {}
            Some(".text") => out.extend_from_slice(b"\t.text\n"),
            Some(section) => {
                out.extend_from_slice(b"\t.section ");
                append_name(section, name, out);
                out.extend_from_slice(b",\"ax\",@progbits\n");
            }
        }
        for line in self.lines() {
            append_labels(line.labels, name, out);
            let start = out.len();
            out.push(b'\t');
            match line.branch_target.and_then(|target| Some((target, line.text.rfind(' ')?))) {
                Some((target, blank)) => {
                    out.extend_from_slice(&line.text.as_bytes()[..=blank]);
                    name.clear();
                    push_operand_name(&self.labels_from(target)[0], name);
                    out.extend_from_slice(name.as_bytes());
                }
                None => out.extend_from_slice(line.text.as_bytes()),
            }
            if with_bytes {
                let end = out.len() + padding(out.len() - start, OFFSET_COLUMN);
                out.extend_from_slice(&[b' '; OFFSET_COLUMN]);
                out.truncate(end);
                self.append_offset(line.offset as u64, out);
                for &word in line.bytes.as_chunks().0 {
                    out.push(b' ');
                    out.extend_from_slice(&hex_digits(u32::from_le_bytes(word)));
                }
            }
            out.push(b'\n');
            if out.len() >= PIECE_BYTES {
                take(out)?;
                out.clear();
            }
        }
        append_labels(self.labels_from(self.code.len()), name, out);
        take(out)
    }

    #[inline(always)]
    fn append_offset(&self, offset: u64, out: &mut Vec<u8>) {
        let mut digits = hex_digits(offset as u32);
        if self.code.len() > 1 << 24 {
            out.extend_from_slice(b"; ");
            out.extend_from_slice(&hex_digits((offset >> 32) as u32));
        } else {
            digits[..2].copy_from_slice(b"; ");
        }
        out.extend_from_slice(&digits);
        out.push(b':');
    }
}

fn append_name(name: &str, scratch: &mut String, out: &mut Vec<u8>) {
    scratch.clear();
    push_name(name, scratch);
    out.extend_from_slice(scratch.as_bytes());
}

#[inline(always)]
fn append_labels(names: &[String], scratch: &mut String, out: &mut Vec<u8>) {
    for name in names {
        append_name(name, scratch, out);
        out.extend_from_slice(b":\n");
    }
}

#[inline(always)]
pub(super) fn hex_digits(value: u32) -> [u8; 8] {
    // Gives each digit a byte, and lifts those above 9 to the letters.
    let halves = (u64::from(value) << 16 | u64::from(value)) & 0x0000_ffff_0000_ffff;
    let bytes = (halves << 8 | halves) & 0x00ff_00ff_00ff_00ff;
    let digits = (bytes << 4 | bytes) & 0x0f0f_0f0f_0f0f_0f0f;
    let letters = (digits + 0x0606_0606_0606_0606) >> 4 & 0x0101_0101_0101_0101;
    (digits + 0x3030_3030_3030_3030 + letters * u64::from(b'a' - b'9' - 1)).to_be_bytes()
}

/// The blanks that take a line of `length` bytes, the first a tab, to a comment's column.
#[inline(always)]
fn padding(length: usize, column: usize) -> usize {
    column.saturating_sub(length + 7).max(1)
}

/// Ends the line that starts with a tab at `line_start` as `llvm-mc -show-encoding` does.
/// A byte that a relocation or a label decides is `None`.
pub fn push_encoding_comment(
    out: &mut String,
    line_start: usize,
    bytes: impl IntoIterator<Item = Option<u8>>,
) {
    out.extend(std::iter::repeat_n(' ', padding(out.len() - line_start, ENCODING_COLUMN)));
    out.push_str("; encoding: [");
    for byte in bytes {
        match byte.map(|byte| hex_digits(byte.into())) {
            Some([.., high, low]) => out.extend([b'0', b'x', high, low, b','].map(char::from)),
            None => out.push_str("A,"),
        }
    }
    out.pop();
    out.push(']');
}
