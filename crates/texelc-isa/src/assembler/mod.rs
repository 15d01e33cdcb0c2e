//! Assembles a whole file: labels, directives and instructions.
//!
//! One pass reads the statements and lays the bytes down. An instruction's size never depends on
//! a label, so what is unknown then is patched, or becomes a relocation, at the end.

mod directives;
mod fixups;
mod kernel;
mod metadata;
mod source;
mod symbols;

use std::fmt::Write;
use std::ops::Range;

use self::fixups::{Field, Fixup};
use self::source::Statement;
use self::symbols::{Position, Stage, SymbolTable};
use crate::elf::{Object, OsAbi, Section};
use crate::listing::{print_symbolic, push_encoding_comment};
use crate::{ParseError, Target};

/// After this many errors the rest of a file is not read.
pub const MAX_ERRORS: usize = 10_000;

/// What to say about each statement besides assembling it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Echo {
    Nothing,
    /// The statement, with instructions in their usual spelling.
    Text,
    /// The same, with each instruction's bytes in a comment.
    TextAndBytes,
}

/// The result. If there are errors, `object` and `text` hold the statements that had none.
#[derive(Debug)]
pub struct Assembled {
    pub object: Object<'static>,
    /// What [`Echo`] asked for.
    pub text: String,
    /// In the order of the source, with spans into it.
    pub errors: Vec<ParseError>,
}

pub fn assemble(source: &str, target: Target, os_abi: OsAbi, echo: Echo) -> Assembled {
    let source = source::without_block_comments(source);
    let mut object = Object::new(&target, os_abi);
    object.add_section(Section::named(".text", 4, Vec::new()));
    let mut assembler = Assembler {
        source: &source,
        next_line: 0,
        target,
        echo,
        text: String::new(),
        object,
        section: 0,
        padding: 0,
        symbols: SymbolTable::default(),
        fixups: Vec::new(),
        kernels: kernel::Kernels::default(),
        errors: Vec::new(),
    };
    while let Some(statement) = source::next_statement(&source, &mut assembler.next_line) {
        if let Err(error) = assembler.statement(statement) {
            assembler.errors.push(error);
        }
        if assembler.errors.len() == MAX_ERRORS {
            let message = format!("stopped after {MAX_ERRORS} errors");
            assembler.errors.push(ParseError { span: statement.span(), message });
            break;
        }
    }
    if assembler.errors.len() < MAX_ERRORS {
        assembler.finish();
    }
    let Assembler { object, text, mut errors, .. } = assembler;
    errors.sort_by_key(|error| error.span.start);
    Assembled { object, text, errors }
}

struct Assembler<'a> {
    source: &'a str,
    next_line: usize,
    target: Target,
    echo: Echo,
    text: String,
    object: Object<'static>,
    section: usize,
    /// Bytes made so far by fill and alignment directives.
    padding: usize,
    symbols: SymbolTable,
    fixups: Vec<Fixup>,
    kernels: kernel::Kernels,
    errors: Vec<ParseError>,
}

type Outcome<T = ()> = Result<T, ParseError>;

fn fail<T>(span: Range<usize>, message: impl Into<String>) -> Outcome<T> {
    Err(ParseError { span, message: message.into() })
}

impl Assembler<'_> {
    fn statement(&mut self, mut statement: Statement) -> Outcome {
        if self.kernels.is_open() {
            return self.kernel_statement(statement);
        }
        let mut after_name = statement;
        while let Some(name) = after_name.name() {
            if after_name.eat(':') {
                self.symbols.define_label(name, self.position(name.start))?;
                self.echo_line(format_args!("{}:", name.text));
                statement = after_name;
            } else if after_name.eat('=') {
                self.assign(name, &mut after_name)?;
                self.echo_line(format_args!("{}", statement.text));
                return after_name.expect_end();
            } else if name.text.starts_with('.') {
                return self.directive(name, after_name);
            } else {
                break;
            }
        }
        if statement.text.is_empty() { Ok(()) } else { self.instruction(statement) }
    }

    fn instruction(&mut self, statement: Statement) -> Outcome {
        let position = self.position(statement.start);
        let symbols = self.symbols.at(position, Stage::Instruction);
        let parsed = crate::parse_with(statement.text, self.target, &symbols)
            .map_err(|error| statement.locate(error))?;
        let (inst, words, unknown) = (&parsed.inst, &parsed.words, parsed.unknown.clone());
        self.kernels.count_registers(inst);
        let data = self.object.sections[self.section].data.to_mut();
        let start = data.len();
        words.iter().for_each(|word| data.extend_from_slice(&word.to_le_bytes()));

        // A branch's offset is its first two bytes, and a literal is always the last dword.
        let (field, patched) = if inst.opcode.is_branch() {
            (Field::Branch, start..start + 2)
        } else {
            (Field::Literal, data.len() - 4..data.len())
        };
        if self.echo != Echo::Nothing {
            let line_start = self.text.len();
            self.text.push('\t');
            match unknown.clone() {
                Some(span) => {
                    print_symbolic(inst, self.target, &statement.text[span], &mut self.text)
                }
                None => crate::print(inst, self.target, &mut self.text),
            }
            if self.echo == Echo::TextAndBytes {
                let bytes = (start..data.len())
                    .map(|at| (unknown.is_none() || !patched.contains(&at)).then_some(data[at]));
                push_encoding_comment(&mut self.text, line_start, bytes);
            }
            self.text.push('\n');
        }
        if let Some(span) = unknown {
            let span = statement.start + span.start..statement.start + span.end;
            self.fixups.push(Fixup { field, offset: patched.start, span, position });
        }
        Ok(())
    }

    fn position(&self, source: usize) -> Position {
        Position {
            source,
            section: self.section as u32,
            offset: self.object.sections[self.section].data.len() as i64,
        }
    }

    fn data(&mut self) -> &mut Vec<u8> {
        self.object.sections[self.section].data.to_mut()
    }

    fn echo_line(&mut self, line: std::fmt::Arguments) {
        if self.echo != Echo::Nothing {
            // Writing to a string cannot fail.
            let _ = writeln!(self.text, "{line}");
        }
    }
}

#[cfg(test)]
mod tests;
