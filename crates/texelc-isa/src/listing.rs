//! Turns a run of machine code into assembly that assembles to it again: branch targets get
//! labels, relocated literals their symbols, and words that are no instruction stay as data.

use std::fmt::{self, Write};

use crate::elf::{Object, Place, Relocation, SymbolKind};
use crate::expr::name_length;
use crate::{DecodeError, Encoded, Inst, Operand, OperandKind, Target, image};

/// The column at which a line's comment starts, with a tab counted as 8.
const ENCODING_COLUMN: usize = 40;
const OFFSET_COLUMN: usize = 64;

/// The disassembly of one section, or of raw code. It prints as assembly.
#[derive(Clone, Debug)]
pub struct Listing {
    section: Option<String>,
    target: Target,
    code: Vec<u8>,
    /// The text of every line, end to end.
    text: String,
    entries: Vec<Entry>,
    /// Sorted by offset, in parallel with `label_names`.
    label_offsets: Vec<usize>,
    label_names: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    offset: usize,
    text_start: usize,
    is_data: bool,
    branch_target: Option<usize>,
}

/// An instruction, or bytes that are none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line<'a> {
    /// Bytes from the start of the code.
    pub offset: usize,
    /// The machine code.
    pub bytes: &'a [u8],
    /// The assembly, with a branch's offset as a number.
    pub text: &'a str,
    /// Whether `text` is a data directive. Where the bytes decode to an instruction that breaks a
    /// rule, a comment after the directive gives both.
    pub is_data: bool,
    /// The symbols and branch labels that stand here.
    pub labels: &'a [String],
    /// The offset of the line that a branch goes to, if it is in this listing or at its end.
    pub branch_target: Option<usize>,
}

impl Listing {
    /// Disassembles raw code.
    pub fn new(code: &[u8], target: Target) -> Listing {
        Listing::build(code, target, Vec::new(), &[], ".L")
    }

    /// Disassembles each code section of an object.
    #[doc(hidden)]
    pub fn of_object(object: &Object, target: Target) -> Vec<Listing> {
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
                ..Listing::build(&section.data, target, labels, &references, &prefix)
            }
        });
        listings.collect()
    }

    fn build(
        code: &[u8],
        target: Target,
        mut labels: Vec<(usize, String)>,
        references: &[(&Relocation, &Object)],
        prefix: &str,
    ) -> Listing {
        labels.sort_by_key(|&(offset, _)| offset);
        let mut text = String::with_capacity(code.len() * 6);
        let mut entries = Vec::with_capacity(code.len() / 4);
        let mut offset = 0;
        // Decoding starts afresh at each symbol, so that data cannot swallow a function's start.
        for end in labels.iter().map(|&(offset, _)| offset).chain([code.len()]) {
            while offset < end {
                let mut entry =
                    Entry { offset, text_start: text.len(), is_data: false, branch_target: None };
                let (length, inst) = legal_instruction(&code[offset..end], target, &mut text);
                offset += length;
                entry.is_data = inst.is_none();
                if let Some(inst) = inst {
                    if inst.opcode.is_branch() {
                        entry.branch_target =
                            offset.checked_add_signed(4 * isize::from(inst.mods.simm16() as i16));
                    }
                    match references
                        .binary_search_by_key(&(offset as u64 - 4), |(relocation, _)| {
                            relocation.offset
                        }) {
                        Ok(at) if length > 4 => print_symbolic(
                            &inst,
                            target,
                            &reference(references[at].0, references[at].1),
                            &mut text,
                        ),
                        _ => crate::print(&inst, target, &mut text),
                    }
                }
                entries.push(entry);
            }
        }

        let mut targets = Vec::new();
        for at in 0..entries.len() {
            let Some(wanted) = entries[at].branch_target else { continue };
            if wanted != code.len()
                && entries.binary_search_by_key(&wanted, |entry| entry.offset).is_err()
            {
                entries[at].branch_target = None;
            } else if labels.binary_search_by_key(&wanted, |&(offset, _)| offset).is_err() {
                targets.push(wanted);
            }
        }
        targets.sort_unstable();
        targets.dedup();
        labels.extend(targets.into_iter().map(|offset| (offset, format!("{prefix}{offset:x}"))));
        labels.sort_by_key(|&(offset, _)| offset);
        let (label_offsets, label_names) = labels.into_iter().unzip();
        Listing {
            section: None,
            target,
            code: code.to_vec(),
            text,
            entries,
            label_offsets,
            label_names,
        }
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
        let mut next_label = 0;
        self.entries.iter().enumerate().map(move |(at, entry)| {
            let next = self.entries.get(at + 1);
            let first_label = next_label;
            next_label += self.label_offsets[first_label..]
                .iter()
                .take_while(|&&offset| offset == entry.offset)
                .count();
            Line {
                offset: entry.offset,
                bytes: &self.code[entry.offset..next.map_or(self.code.len(), |next| next.offset)],
                text: &self.text
                    [entry.text_start..next.map_or(self.text.len(), |next| next.text_start)],
                is_data: entry.is_data,
                labels: &self.label_names[first_label..next_label],
                branch_target: entry.branch_target,
            }
        })
    }

    /// Appends the assembly. `with_bytes` puts each line's offset and dwords in a comment.
    pub fn write_to(&self, out: &mut String, with_bytes: bool) {
        out.reserve(
            self.text.len() + self.entries.len() * if with_bytes { OFFSET_COLUMN } else { 2 },
        );
        match self.section() {
            None => {}
            Some(".text") => out.push_str("\t.text\n"),
            Some(name) => {
                out.push_str("\t.section ");
                push_name(name, out);
                out.push_str(",\"ax\",@progbits\n");
            }
        }
        for line in self.lines() {
            push_labels(line.labels, out);
            let start = out.len();
            out.push('\t');
            match (
                line.branch_target,
                line.text.rsplit_once(' ').filter(|_| line.branch_target.is_some()),
            ) {
                (Some(target), Some((head, _))) => {
                    out.push_str(head);
                    out.push(' ');
                    push_name(&self.labels_from(target)[0], out);
                }
                _ => out.push_str(line.text),
            }
            if with_bytes {
                start_comment(out, start, OFFSET_COLUMN);
                push_hex(line.offset as u64, if self.code.len() > 1 << 24 { 16 } else { 6 }, out);
                out.push(':');
                for &word in line.bytes.as_chunks().0 {
                    out.push(' ');
                    push_hex(u32::from_le_bytes(word).into(), 8, out);
                }
            }
            out.push('\n');
        }
        push_labels(self.labels_from(self.code.len()), out);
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

/// A relocation as an expression, such as `table@abs32@lo+16`.
fn reference(relocation: &Relocation, object: &Object) -> String {
    let symbol = &object.symbols[relocation.symbol];
    let name = match symbol.place {
        Place::Section { section, .. } if symbol.kind == SymbolKind::Section => {
            &object.sections[section].name
        }
        _ => &symbol.name,
    };
    let mut text = String::new();
    // A name that is used many times must not multiply the listing's size without bound.
    push_name(&name[..name.floor_char_boundary(1024)], &mut text);
    text.push_str(relocation.kind.suffix());
    if relocation.addend != 0 {
        let _ = write!(text, "{:+}", relocation.addend);
    }
    text
}

/// The length of the line that `bytes` start with, and its instruction. If there is none that
/// would assemble, the bytes are printed as data instead.
#[inline]
fn legal_instruction(bytes: &[u8], target: Target, out: &mut String) -> (usize, Option<Inst>) {
    let Ok((inst, length)) = crate::decode(bytes, target) else {
        return (print_data(bytes, out), None);
    };
    let Err(error) = crate::encode(&inst, target) else { return (length, Some(inst)) };
    print_data(bytes, out);
    for &word in bytes[4..length].as_chunks().0 {
        out.push_str(", 0x");
        push_hex(u32::from_le_bytes(word).into(), 8, out);
    }
    out.push_str(" ; ");
    crate::print(&inst, target, out);
    out.extend([" (", error.reason, ")"]);
    (length, None)
}

/// Prints the first dword, or else the first byte, and gives its length.
fn print_data(bytes: &[u8], out: &mut String) -> usize {
    let (directive, value, length) = match bytes.first_chunk() {
        Some(&word) => (".long 0x", u32::from_le_bytes(word), 4),
        None => (".byte 0x", bytes[0].into(), 1),
    };
    out.push_str(directive);
    push_hex(value.into(), 2 * length, out);
    length
}

fn push_labels(names: &[String], out: &mut String) {
    for name in names {
        push_name(name, out);
        out.push_str(":\n");
    }
}

fn push_hex(value: u64, digits: usize, out: &mut String) {
    out.extend(
        (0..digits)
            .rev()
            .map(|digit| char::from(b"0123456789abcdef"[(value >> (4 * digit)) as usize & 15])),
    );
}

/// Pads the line that starts with a tab at `line_start`, and opens a comment.
fn start_comment(out: &mut String, line_start: usize, column: usize) {
    const BLANKS: &str = "                                                                ";
    out.push_str(&BLANKS[..column.saturating_sub(out.len() - line_start + 7).max(1)]);
    out.push_str("; ");
}

/// Appends a symbol's name, in quotes and escaped if assembly would read it as something else.
pub fn push_name(name: &str, out: &mut String) {
    let plain = name.starts_with(|first: char| !first.is_ascii_digit() && first != '"')
        && name_length(name) == name.len();
    if plain && name != "." {
        return out.push_str(name);
    }
    out.push('"');
    for character in name.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            _ if character.is_control() => character
                .encode_utf8(&mut [0; 4])
                .bytes()
                .for_each(|byte| _ = write!(out, "\\{byte:03o}")),
            _ => out.push(character),
        }
    }
    out.push('"');
}

/// Ends the line that starts with a tab at `line_start` as `llvm-mc -show-encoding` does.
/// A byte that a relocation or a label decides is `None`.
pub fn push_encoding_comment(
    out: &mut String,
    line_start: usize,
    bytes: impl IntoIterator<Item = Option<u8>>,
) {
    start_comment(out, line_start, ENCODING_COLUMN);
    out.push_str("encoding: [");
    for byte in bytes {
        out.push_str(if byte.is_some() { "0x" } else { "A" });
        byte.inspect(|&byte| push_hex(byte.into(), 2, out));
        out.push(',');
    }
    out.pop();
    out.push(']');
}

/// Prints an instruction with `expression` in place of its branch offset or its literal.
pub fn print_symbolic(inst: &Inst, target: Target, expression: &str, out: &mut String) {
    let start = out.len();
    if inst.opcode.is_branch() {
        crate::print(inst, target, out);
        out.truncate(out[start..].rfind(' ').map_or(out.len(), |blank| start + blank + 1));
        return out.push_str(expression);
    }
    // No other operand or modifier prints as this number, and operands of every width can hold it.
    const MARK: (u32, &str) = (0x7abd, "0x7abd");
    let mut marked = *inst;
    for source in marked.srcs.iter_mut().filter(|source| source.kind == OperandKind::Literal) {
        *source = Operand::literal(MARK.0).with(source.flags);
    }
    let mut text = String::new();
    crate::print(&marked, target, &mut text);
    out.push_str(&text.replace(MARK.1, expression));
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
