//! The end of assembly: settles what was unknown during the pass, and builds the symbol table.

use std::ops::Range;

use super::symbols::{NAMELESS, Position, Stage};
use super::{Assembler, MAX_ERRORS, Outcome, fail};
use crate::elf::{Binding, Place, Relocation, RelocationKind, Symbol};
use crate::expr::{self, Value};
use crate::hsa::Descriptor;

/// How long a chain of variables, each defined by a later one, may be.
const MAX_FORWARD_CHAIN: usize = 32;

/// What an expression's value is for.
#[derive(Clone, Copy)]
pub(super) enum Field {
    Branch,
    Literal,
    /// Data of this many bytes.
    Data(usize),
    /// The size of this symbol.
    Size(u32),
    /// The distance from a kernel's descriptor to its code.
    Entry,
}

/// An expression to evaluate at the end.
pub(super) struct Fixup {
    pub field: Field,
    /// Where the field lies in the section of `position`.
    pub offset: usize,
    /// The expression's text.
    pub span: Range<usize>,
    pub position: Position,
}

/// A relocation whose symbol is still an entry of the assembler's table.
struct Reference {
    section: usize,
    relocation: Relocation,
    /// The section and offset of the label, if it is one.
    label: Option<(u32, i64)>,
}

/// The low `width` bytes of `value`, if they hold it as a signed or an unsigned number.
pub(super) fn narrowed(value: i64, width: usize, span: Range<usize>) -> Outcome<[u8; 8]> {
    if width < 8 && !(-1 << (8 * width - 1)..1 << (8 * width)).contains(&value) {
        return fail(span, format!("{value} does not fit in {} bits", 8 * width));
    }
    Ok(value.to_le_bytes())
}

impl Assembler {
    pub(super) fn finish(&mut self) {
        self.finish_kernels();
        self.settle_variables();
        let mut references = Vec::new();
        for fixup in std::mem::take(&mut self.fixups) {
            match self.apply(&fixup) {
                Ok(reference) => references.extend(reference),
                Err(error) if self.errors.len() < MAX_ERRORS => self.errors.push(error),
                Err(_) => return,
            }
        }
        self.link(references);
    }

    fn final_value(&self, span: &Range<usize>, position: Position) -> Outcome<Value> {
        let symbols = self.symbols.at(position, Stage::End);
        expr::evaluate(&self.source[..span.end], span.start, &symbols, false)
            .map(|(value, _)| value)
    }

    fn settle_variables(&mut self) {
        let mut pending = std::mem::take(&mut self.symbols.pending);
        for _ in 0..MAX_FORWARD_CHAIN {
            pending.retain(|variable| {
                let value =
                    self.final_value(&variable.span, variable.position).unwrap_or_else(|error| {
                        self.errors.push(error);
                        Value::Number(0)
                    });
                self.symbols.entries()[variable.symbol as usize].definitions[variable.definition]
                    .1 = value;
                value == Value::Unknown
            });
        }
        if let Some(variable) = pending.pop() {
            let message = format!(
                "this value depends on itself, or on a chain of more than {MAX_FORWARD_CHAIN} later definitions"
            );
            self.errors.push(crate::ParseError { span: variable.span, message });
        }
    }

    fn apply(&mut self, fixup: &Fixup) -> Outcome<Option<Reference>> {
        let &Fixup { field, offset, position, .. } = fixup;
        let span = fixup.span.clone();
        let (number, width) = match (field, self.final_value(&span, position)?) {
            // The variable that it depends on has been reported.
            (_, Value::Unknown) => return Ok(None),
            (Field::Size(symbol), Value::Number(size @ 0..)) => {
                self.symbols.entries()[symbol as usize].symbol.size = size as u64;
                return Ok(None);
            }
            (Field::Size(_), _) => {
                return fail(
                    span,
                    "a size must be a number that is not negative, such as `end - start`",
                );
            }
            (Field::Branch, Value::Number(dwords)) => (dwords, 2),
            (
                Field::Branch,
                Value::Address { section: Some((section, label)), addend, kind: None, .. },
            ) if section == position.section => (
                branch_offset(
                    label.wrapping_add(addend).wrapping_sub(offset as i64 + 4),
                    span.clone(),
                )?,
                2,
            ),
            (Field::Branch, _) => {
                return fail(span, "the branch's target is not a label in this section");
            }
            (Field::Entry, Value::Number(_)) => {
                return fail(span, "a kernel's name must be a label");
            }
            (Field::Literal, Value::Number(number)) => (number, 4),
            (Field::Data(width), Value::Number(number)) => (number, width),
            (_, Value::Address { symbol, section: label, addend, kind }) => {
                let (width, usual) = match field {
                    Field::Data(8) => (8, RelocationKind::Abs64),
                    Field::Data(width) => (width, RelocationKind::Abs32),
                    Field::Entry => (8, RelocationKind::Rel64),
                    _ => (4, RelocationKind::Rel32),
                };
                let kind = kind.unwrap_or(usual);
                if kind.width() != width {
                    return fail(
                        span,
                        format!(
                            "this address takes {} bytes, and the field has {width}",
                            kind.width()
                        ),
                    );
                }
                let from_start =
                    if let Field::Entry = field { Descriptor::ENTRY_AT as i64 } else { 0 };
                let addend = addend.wrapping_add(from_start);
                narrowed(addend, width, span)?;
                let relocation =
                    Relocation { offset: offset as u64, symbol: symbol as usize, kind, addend };
                return Ok(Some(Reference {
                    section: position.section as usize,
                    relocation,
                    label,
                }));
            }
        };
        let data = self.object.sections[position.section as usize].data.to_mut();
        data[offset..][..width].copy_from_slice(&narrowed(number, width, span)?[..width]);
        Ok(None)
    }

    /// Moves the symbols and the relocations into the object.
    fn link(&mut self, references: Vec<Reference>) {
        let object = &mut self.object;
        let mut indices = Vec::new();
        for entry in self.symbols.entries() {
            let place = match entry.definitions.last() {
                Some(&(_, Value::Number(value))) => Place::Absolute(value as u64),
                Some(&(_, Value::Address { section: Some((section, offset)), addend, .. })) => {
                    Place::Section {
                        section: section as usize,
                        offset: offset.wrapping_add(addend) as u64,
                    }
                }
                _ => entry.symbol.place,
            };
            let foreign = matches!(place, Place::Undefined | Place::Lds { .. });
            if foreign && entry.is_variable || entry.is_private() && !foreign {
                indices.push(None);
                continue;
            }
            let mut symbol = Symbol { place, ..std::mem::take(&mut entry.symbol) };
            if foreign && symbol.binding == Binding::Local {
                symbol.binding = Binding::Global;
            }
            let shared = symbol.binding != Binding::Local;
            indices.push(Some(object.add_symbol(symbol)).filter(|_| shared));
        }
        let mut section_starts = vec![None; object.sections.len()];
        for Reference { section, mut relocation, label } in references {
            let shared = (relocation.symbol != NAMELESS as usize)
                .then(|| indices[relocation.symbol])
                .flatten();
            relocation.symbol = match (shared, label) {
                (Some(index), _) => index,
                (None, Some((home, offset))) => {
                    relocation.addend = relocation.addend.wrapping_add(offset);
                    *section_starts[home as usize].get_or_insert_with(|| {
                        object.add_symbol(Symbol::section_start(home as usize))
                    })
                }
                #[expect(clippy::unreachable, reason = "the loop above made such symbols global")]
                (None, None) => unreachable!("a symbol that is no label is shared"),
            };
            object.sections[section].relocations.push(relocation);
        }
    }
}

fn branch_offset(bytes: i64, span: Range<usize>) -> Outcome<i64> {
    if bytes % 4 != 0 {
        return fail(
            span,
            "the branch's target is not on a dword boundary; put `.p2align 2` before it",
        );
    }
    if i16::try_from(bytes / 4).is_err() {
        return fail(
            span,
            format!(
                "the target is {} dwords away and a branch reaches 32767; use s_setpc_b64",
                bytes.unsigned_abs() / 4
            ),
        );
    }
    Ok(bytes / 4)
}
