//! Decodes the code into lines, and labels the targets of its branches.

use std::fmt::Write;
use std::ops::Range;

use super::common::Common;
use super::notes;
use super::symbols::{print_symbolic, reference};
use super::{Entry, Kind, Listing, branch_target};
use crate::Target;
use crate::elf::{Object, Relocation};

/// The most slots for the uncommon lines seen last. Waits and changes of exec come again and again.
const RECENT: usize = 2048;

#[derive(Clone, Copy)]
struct Recent {
    /// The line's one or two dwords.
    bits: u64,
    text_start: usize,
    entry: Entry,
}

struct Lines {
    target: Target,
    text: Vec<u8>,
    entries: Vec<Entry>,
    /// Each branch's line, and the offset after it.
    branches: Vec<(usize, usize)>,
    common: Common,
    recent: Vec<Option<Recent>>,
    line: String,
}

impl Listing {
    /// `references` are in the order of their offsets. New labels start with `prefix`.
    pub(super) fn build(
        code: &[u8],
        part: Range<usize>,
        target: Target,
        mut labels: Vec<(usize, String)>,
        mut references: &[(&Relocation, &Object)],
        prefix: &str,
    ) -> Listing {
        let code = &code[..part.end.min(code.len())];
        let start = part.start.min(code.len());
        labels.retain(|(offset, _)| (start..=code.len()).contains(offset));
        labels.sort_by_key(|&(offset, _)| offset);
        let mut lines = Lines {
            target,
            text: Vec::with_capacity((code.len() - start) * 7),
            entries: Vec::with_capacity((code.len() - start) / 4),
            branches: Vec::new(),
            common: Common::new(target),
            recent: vec![None; (code.len() / 16).next_power_of_two().min(RECENT)],
            line: String::new(),
        };
        // A bit for each offset at which a line starts.
        let mut starts = vec![0u64; code.len() / 64 + 1];
        let mut offset = start;
        // Decoding starts afresh at each symbol, so that data cannot swallow a function's start.
        for end in labels.iter().map(|&(offset, _)| offset).chain([code.len()]) {
            while offset < end {
                starts[offset / 64] |= 1 << (offset % 64);
                while references.first().is_some_and(|next| next.0.offset <= offset as u64) {
                    references = &references[1..];
                }
                let entry = match references.first() {
                    Some(next) if next.0.offset < offset as u64 + 20 => {
                        lines.print(&code[offset..end], offset, references)
                    }
                    _ => lines.print_without_references(&code[offset..end]),
                };
                offset += usize::from(entry.bytes);
                if entry.kind == Kind::Branch {
                    lines.branches.push((lines.entries.len(), offset));
                }
                lines.entries.push(entry);
            }
        }
        starts[offset / 64] |= 1 << (offset % 64);

        let Lines { text, mut entries, branches, .. } = lines;
        let is_start =
            |&at: &usize| starts.get(at / 64).is_some_and(|word| word >> (at % 64) & 1 != 0);
        let mut targets = Vec::new();
        for (line, end) in branches {
            match branch_target(code, end).filter(is_start) {
                Some(target) => targets.push(target),
                None => entries[line].kind = Kind::Instruction,
            }
        }
        targets.sort_unstable();
        targets.dedup();
        targets.retain(|target| labels.binary_search_by_key(target, |label| label.0).is_err());
        labels.extend(targets.into_iter().map(|offset| (offset, format!("{prefix}{offset:x}"))));
        labels.sort_by_key(|&(offset, _)| offset);
        let (label_offsets, label_names) = labels.into_iter().unzip();
        #[expect(clippy::expect_used, reason = "a listing cannot fail, and takes any bytes")]
        let text = String::from_utf8(text).expect("the text is made of strings");
        Listing {
            section: None,
            target,
            code: code.to_vec(),
            start,
            text,
            entries,
            label_offsets,
            label_names,
        }
    }
}

impl Lines {
    /// Appends the text of the line that `code` starts with.
    #[inline(always)]
    fn print_without_references(&mut self, code: &[u8]) -> Entry {
        let text_start = self.text.len();
        match self.common.print(code, &mut self.text) {
            Some(bytes) => {
                let text_length = (self.text.len() - text_start) as u16;
                Entry { text_length, bytes: bytes as u8, kind: Kind::Instruction }
            }
            None => self.print_uncommon(code),
        }
    }

    #[inline(never)]
    fn print_uncommon(&mut self, code: &[u8]) -> Entry {
        let Some(both) = code.first_chunk().map(|&bytes| u64::from_le_bytes(bytes)) else {
            return self.print(code, 0, &[]);
        };
        let text_start = self.text.len();
        if self.common.print_long(both, &mut self.text).is_some() {
            let text_length = (self.text.len() - text_start) as u16;
            return Entry { text_length, bytes: 8, kind: Kind::Instruction };
        }
        let last = self.recent.len() - 1;
        let slot = |bits: u64| (bits.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize & last;
        let keys = [(4, both & 0xffff_ffff), (8, both)];
        for (bytes, bits) in keys {
            if let Some(Recent { bits: known, text_start, entry }) = self.recent[slot(bits)]
                && (known, entry.bytes) == (bits, bytes)
            {
                self.text
                    .extend_from_within(text_start..text_start + usize::from(entry.text_length));
                return entry;
            }
        }
        let entry = self.print(code, 0, &[]);
        // Whether a word is data may depend on the words after it.
        if let Some(&(_, bits)) =
            keys.iter().find(|key| key.0 == entry.bytes && entry.kind != Kind::Data)
        {
            self.recent[slot(bits)] = Some(Recent { bits, text_start, entry });
        }
        entry
    }

    /// The general way, for `code` that starts at `offset`. Bytes that hold no instruction which
    /// would assemble are printed as data.
    fn print(
        &mut self,
        code: &[u8],
        offset: usize,
        references: &[(&Relocation, &Object)],
    ) -> Entry {
        let (target, line) = (self.target, &mut self.line);
        line.clear();
        let (bytes, kind) = match &crate::decode(code, target) {
            Err(_) if code.len() < 4 => {
                let bytes = print_data(code, line);
                line.push_str(" ; less than a dword is left");
                (bytes, Kind::Data)
            }
            &Err(error) => {
                let bytes = print_data(&code[..crate::refused_length(code, target)], line);
                line.extend([" ; ", &notes::refusal(code, error, target)]);
                (bytes, Kind::Data)
            }
            &Ok((ref inst, bytes)) => match crate::encode(inst, target) {
                Ok(again) => {
                    let literal = (offset + bytes - 4) as u64;
                    match references.binary_search_by_key(&literal, |next| next.0.offset) {
                        Ok(at) if bytes > 4 => print_symbolic(
                            inst,
                            target,
                            &reference(references[at].0, references[at].1),
                            line,
                        ),
                        _ => crate::print(inst, target, line),
                    }
                    let note = notes::omissions(&code[..bytes], &again, target);
                    line.extend(note.iter().flat_map(|note| [" ; ", note]));
                    let is_branch = inst.opcode.is_branch() && note.is_none();
                    (bytes, if is_branch { Kind::Branch } else { Kind::Instruction })
                }
                Err(error) => {
                    print_data(&code[..bytes], line);
                    line.push_str(" ; ");
                    crate::print(inst, target, line);
                    line.extend([" (", error.reason, ")"]);
                    (bytes, Kind::Data)
                }
            },
        };
        self.text.extend_from_slice(line.as_bytes());
        // Only a symbol makes a line long, and its name has been cut.
        Entry { text_length: line.len() as u16, bytes: bytes as u8, kind }
    }
}

/// Prints the dwords, or else the first byte, and gives their length.
fn print_data(bytes: &[u8], out: &mut String) -> usize {
    let words = bytes.as_chunks().0;
    // Writing to a string cannot fail.
    for (nth, &word) in words.iter().enumerate() {
        let _ = write!(
            out,
            "{} {:#010x}",
            if nth == 0 { ".long" } else { "," },
            u32::from_le_bytes(word)
        );
    }
    if words.is_empty() {
        let _ = write!(out, ".byte {:#04x}", bytes[0]);
    }
    (4 * words.len()).max(1)
}
