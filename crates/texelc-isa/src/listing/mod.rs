//! Turns a run of machine code into assembly that assembles to it again: branch targets get
//! labels, relocated literals their symbols, and words that are no instruction stay as data.

mod build;
mod common;
mod notes;
mod symbols;
mod write;

pub use symbols::{print_symbolic, push_name, push_operand_name};
pub use write::push_encoding_comment;

use std::fmt;
use std::ops::Range;

use crate::elf::{Object, Place, Relocation, SymbolKind};
use crate::{DecodeError, Encoded, Inst, Target, image};

/// The disassembly of one section, or of raw code. It prints as assembly.
#[derive(Clone, Debug)]
pub struct Listing {
    section: Option<String>,
    target: Target,
    /// From offset 0 on, though the lines begin at `start`.
    code: Vec<u8>,
    start: usize,
    /// The text of every line, end to end.
    text: String,
    entries: Vec<Entry>,
    /// Sorted by offset, in parallel with `label_names`.
    label_offsets: Vec<usize>,
    label_names: Vec<String>,
}

/// A line. Its place in the code and in the text follows from those before it.
#[derive(Clone, Copy, Debug)]
struct Entry {
    text_length: u16,
    bytes: u8,
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Instruction,
    /// An instruction that goes to a label.
    Branch,
    Data,
}

/// Where the branch that ends at `end` goes, unless that is before the code.
fn branch_target(code: &[u8], end: usize) -> Option<usize> {
    let distance = i16::from_le_bytes([code[end - 4], code[end - 3]]);
    end.checked_add_signed(4 * isize::from(distance))
}

/// An instruction, or bytes that are none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line<'a> {
    /// Bytes from the start of the code.
    pub offset: usize,
    /// The machine code.
    pub bytes: &'a [u8],
    /// The assembly, with a branch's offset as a number. A comment names any set bits that it omits.
    pub text: &'a str,
    /// Whether `text` is a data directive. A comment after it says why.
    pub is_data: bool,
    /// The symbols and branch labels that stand here.
    pub labels: &'a [String],
    /// The offset of the line that a branch goes to, if it is in this listing or at its end.
    pub branch_target: Option<usize>,
}

impl Listing {
    /// Disassembles raw code.
    pub fn new(code: &[u8], target: Target) -> Listing {
        Listing::of_part(code, 0..code.len(), target)
    }

    /// Disassembles a part of raw code. Offsets still count from the start of the whole.
    #[doc(hidden)]
    pub fn of_part(code: &[u8], part: Range<usize>, target: Target) -> Listing {
        Listing::build(code, part, target, Vec::new(), &[], ".L")
    }

    /// Disassembles each code section of an object.
    #[doc(hidden)]
    pub fn of_object(object: &Object, target: Target) -> Vec<Listing> {
        Listing::of_sections(object, target, |code| 0..code.len())
    }

    /// The same, for the part of each section's code that `part` gives.
    #[doc(hidden)]
    pub fn of_sections(
        object: &Object,
        target: Target,
        part: impl Fn(&[u8]) -> Range<usize>,
    ) -> Vec<Listing> {
        let mut labels = vec![Vec::new(); object.sections.len()];
        for symbol in object
            .symbols
            .iter()
            .filter(|symbol| symbol.kind != SymbolKind::Section && !symbol.name.is_empty())
        {
            if let Place::Section { section, offset } = symbol.place {
                labels[section].push((offset as usize, symbol.name.to_string()));
            }
        }
        let sections = object.sections.iter().zip(labels).filter(|(section, _)| section.is_code());
        let listings = sections.enumerate().map(|(nth, (section, labels))| {
            let mut references: Vec<_> =
                section.relocations.iter().map(|relocation| (relocation, object)).collect();
            references.sort_by_key(|(relocation, _)| relocation.offset);
            let prefix = if nth == 0 { ".L".to_owned() } else { format!(".L{nth}_") };
            Listing {
                section: Some(section.name.to_string()),
                ..Listing::build(
                    &section.data,
                    part(&section.data),
                    target,
                    labels,
                    &references,
                    &prefix,
                )
            }
        });
        listings.collect()
    }

    /// Disassembles the `bytes` of one section, with offsets from their start and without labels
    /// from symbols.
    #[doc(hidden)]
    pub fn of_function(
        object: &Object,
        section: usize,
        bytes: Range<usize>,
        target: Target,
    ) -> Listing {
        let (section, start) = (&object.sections[section], bytes.start as u64);
        let own = section.relocations.iter().filter(|each| bytes.contains(&(each.offset as usize)));
        let mut moved: Vec<_> =
            own.map(|each| Relocation { offset: each.offset - start, ..*each }).collect();
        moved.sort_by_key(|relocation| relocation.offset);
        let references: Vec<_> = moved.iter().map(|relocation| (relocation, object)).collect();
        Listing::build(
            &section.data[bytes.clone()],
            0..bytes.len(),
            target,
            Vec::new(),
            &references,
            ".L",
        )
    }

    /// The section's name; `None` for raw code.
    pub fn section(&self) -> Option<&str> {
        self.section.as_deref()
    }

    /// What the code was decoded for.
    pub fn target(&self) -> Target {
        self.target
    }

    /// The lines, in order. Together they cover every byte.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        let (mut end, mut text, mut next_label) = (self.start, self.text.as_str(), 0);
        self.entries.iter().map(move |entry| {
            let (offset, first_label, own);
            (offset, first_label, (own, text)) =
                (end, next_label, text.split_at(entry.text_length.into()));
            end += usize::from(entry.bytes);
            while self.label_offsets.get(next_label) == Some(&offset) {
                next_label += 1;
            }
            Line {
                offset,
                bytes: &self.code[offset..end],
                text: own,
                is_data: entry.kind == Kind::Data,
                labels: &self.label_names[first_label..next_label],
                branch_target: if entry.kind == Kind::Branch {
                    branch_target(&self.code, end)
                } else {
                    None
                },
            }
        })
    }

    fn labels_from(&self, offset: usize) -> &[String] {
        &self.label_names[self.label_offsets.partition_point(|&label| label < offset)..]
    }
}

impl fmt::Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write_to(&mut text, false);
        f.write_str(&text)
    }
}

/// [`crate::decode`], but an image instruction gets the register widths that LLVM prints, and
/// comes with the bytes that LLVM shows for it.
pub fn decode_like_llvm(
    bytes: &[u8],
    target: Target,
) -> Result<(Inst, usize, Option<Encoded>), DecodeError> {
    let mut words = [0; 5];
    let available = words
        .iter_mut()
        .zip(bytes.as_chunks().0)
        .map(|(word, &four)| *word = u32::from_le_bytes(four))
        .count();
    if available > 0 && image::is_image(words[0], target) {
        let (inst, dwords, encoded) = image::decode_like_llvm(&words[..available], target)?;
        return Ok((inst, 4 * dwords, Some(encoded)));
    }
    crate::decode(bytes, target).map(|(inst, length)| (inst, length, None))
}
