//! Assembles a whole file: labels, directives and instructions.
//!
//! One pass reads the statements and lays the bytes down. An instruction's size never depends on
//! a label, so what is unknown then is patched, or becomes a relocation, at the end.

mod directives;
mod fixups;
mod floats;
mod kernel;
mod macros;
mod metadata;
mod source;
mod symbols;

use std::fmt::Write;
use std::ops::Range;
use std::rc::Rc;

use self::fixups::{Field, Fixup};
use self::source::Statement;
use self::symbols::{Position, Stage, SymbolTable};
use crate::elf::{Object, OsAbi, Section};
use crate::expr::Value;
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
    /// For each error, the macros and included files that lead to it; empty if none do.
    pub chains: Vec<String>,
}

/// Gives the bytes of the file with a name, or a message. With `true`, they are clean UTF-8.
pub type ReadFile<'a> = &'a dyn Fn(&str, bool) -> Result<Vec<u8>, String>;

/// What a file may refer to outside itself.
pub struct Environment<'a> {
    pub read_file: ReadFile<'a>,
    /// Variables that are set before the first line.
    pub symbols: &'a [(String, i64)],
}

pub fn assemble(source: &str, target: Target, os_abi: OsAbi, echo: Echo) -> Assembled {
    let read_file = |_: &str, _| Err("no file can be included here".to_owned());
    assemble_in(source, target, os_abi, echo, &Environment { read_file: &read_file, symbols: &[] })
}

/// The value of an expression that names no symbol.
pub fn constant(text: &str) -> Option<i64> {
    match crate::expr::evaluate(text, 0, &crate::expr::NoSymbols, false) {
        Ok((Value::Number(number), end)) if end == text.len() => Some(number),
        _ => None,
    }
}

pub fn assemble_in(
    source: &str,
    target: Target,
    os_abi: OsAbi,
    echo: Echo,
    environment: &Environment,
) -> Assembled {
    let mut object = Object::new(&target, os_abi);
    object.add_section(Section::named(".text", 4, Vec::new()));
    let mut assembler = Assembler {
        source: Rc::new(source::without_block_comments(source).into_owned()),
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
        first_expansion: None,
        is_cut_short: false,
    };
    for (name, value) in environment.symbols {
        let name = Statement { text: name, start: 0 };
        assembler.errors.extend(assembler.symbols.define(name, Value::Number(*value), true).err());
    }
    assembler.statements();
    let trail = (assembler.first_expansion.take())
        .map(|start| macros::expand(&mut assembler, source, start, environment.read_file));
    if let Some(last) = assembler.errors.get(MAX_ERRORS - 1) {
        let message = format!("stopped after {MAX_ERRORS} errors");
        assembler.errors.push(ParseError { span: last.span.clone(), message });
    } else if !assembler.is_cut_short {
        assembler.finish();
    }
    let Assembler { source, object, text, mut errors, .. } = assembler;
    errors.sort_by_key(|error| error.span.start);
    let retrace = |error: &mut ParseError| {
        trail.as_ref().map_or(String::new(), |trail| trail.retrace(&source, &mut error.span))
    };
    let chains = errors.iter_mut().map(retrace).collect();
    Assembled { object, text, errors, chains }
}

struct Assembler {
    /// Shared, so that a statement can be held while the rest changes.
    source: Rc<String>,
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
    /// Where the first directive stands that `macros` has to handle.
    first_expansion: Option<usize>,
    /// A limit was passed, and the rest of the file is unread.
    is_cut_short: bool,
}

type Outcome<T = ()> = Result<T, ParseError>;

fn fail<T>(span: Range<usize>, message: impl Into<String>) -> Outcome<T> {
    Err(ParseError { span, message: message.into() })
}

impl Assembler {
    /// Assembles the source up to its end, or up to the first directive that needs expansion.
    fn statements(&mut self) {
        let source = Rc::clone(&self.source);
        while self.errors.len() < MAX_ERRORS
            && self.first_expansion.is_none()
            && let Some(statement) = source::next_statement(&source, &mut self.next_line)
        {
            if let Err(error) = self.statement(statement) {
                self.errors.push(error);
            }
        }
    }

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
