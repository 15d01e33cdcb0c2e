//! Macros, repetitions, conditions and included files.
//!
//! From the first such directive on, the assembler reads a text that grows: each line is appended
//! to it in the order in which it takes effect. So an offset still says which definition of a
//! variable holds, and an expression can be read again at the end. [`Trail`] leads back from that
//! text to the user's.

mod arguments;
mod conditions;
mod trail;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::arguments::{Parameter, Substitution};
use self::conditions::{Conditions, Test};
use self::trail::Place;
pub(super) use self::trail::Trail;
use super::source::{self, Statement};
use super::{Assembler, MAX_ERRORS, Outcome, ReadFile, fail};
use crate::expr::name_length;

/// How deep macros, repetitions and included files may nest.
const MAX_NESTING: usize = 64;
/// The most text that they may make together, in bytes.
const MAX_TEXT: usize = 64 << 20;
/// What a line counts besides its bytes, so that empty ones come to an end too.
const LINE_COST: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keyword {
    Macro,
    EndMacro,
    ExitMacro,
    Purge,
    Alternate(bool),
    Repeat,
    EachWord,
    EachCharacter,
    EndRepeat,
    If(Test),
    ElseIf,
    Else,
    EndIf,
    Include,
    IncludeBytes,
    End,
}

#[rustfmt::skip]
pub(super) const KEYWORDS: &[(&str, Keyword)] = {
    use {Keyword::*, Test::*, std::cmp::Ordering::*};
    &[
        (".macro", Macro), (".endm", EndMacro), (".endmacro", EndMacro), (".exitm", ExitMacro), (".purgem", Purge),
        (".altmacro", Alternate(true)), (".noaltmacro", Alternate(false)),
        (".rept", Repeat), (".rep", Repeat), (".irp", EachWord), (".irpc", EachCharacter), (".endr", EndRepeat),
        (".if", If(Sign(Equal, false))), (".ifne", If(Sign(Equal, false))), (".ifeq", If(Sign(Equal, true))),
        (".iflt", If(Sign(Less, true))), (".ifge", If(Sign(Less, false))),
        (".ifgt", If(Sign(Greater, true))), (".ifle", If(Sign(Greater, false))),
        (".ifb", If(Blank(true))), (".ifnb", If(Blank(false))), (".ifc", If(SameText(true))), (".ifnc", If(SameText(false))),
        (".ifeqs", If(SameString(true))), (".ifnes", If(SameString(false))),
        (".ifdef", If(Defined(true))), (".ifndef", If(Defined(false))), (".ifnotdef", If(Defined(false))),
        (".elseif", ElseIf), (".else", Else), (".endif", EndIf),
        (".include", Include), (".incbin", IncludeBytes), (".end", End),
    ]
};

pub(super) fn keyword(name: &str) -> Option<Keyword> {
    name.strip_prefix('.')?;
    KEYWORDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|found| found.1)
}

/// The lines between a directive and its end.
struct Body {
    text: String,
    file: u32,
    first_line: u32,
    parameters: Vec<Parameter>,
}

struct Macro {
    body: Body,
    title: Rc<str>,
    calls: u64,
}

/// The rounds of a repetition that are still to come.
struct Rounds {
    body: Body,
    /// One for each round; none for `.rept`.
    values: Vec<String>,
    next: u64,
    count: u64,
}

/// A text that is being read.
struct Frame {
    text: Rc<str>,
    at: usize,
    /// Of the line at `at`.
    place: Place,
    /// How many conditions were open when it began.
    conditions: usize,
    is_file: bool,
    rounds: Option<Rounds>,
}

impl Frame {
    /// The next line, as a range of the text.
    fn next_line(&mut self) -> Option<(std::ops::Range<usize>, Place)> {
        let (start, place) = (self.at, self.place);
        let line = source::next_line(&self.text, &mut self.at)?;
        self.place.line += 1;
        Some((start..start + line.len(), place))
    }
}

struct Expander<'a> {
    assembler: &'a mut Assembler,
    read_file: ReadFile<'a>,
    trail: Trail,
    frames: Vec<Frame>,
    macros: FxHashMap<String, Macro>,
    included: FxHashMap<String, (u32, Rc<str>)>,
    conditions: Conditions,
    is_alternate: bool,
    calls: u64,
    room: usize,
}

/// Assembles the rest of the file from `start` on. `original` is the file with its comments.
pub(super) fn expand(
    assembler: &mut Assembler,
    original: &str,
    start: usize,
    read_file: ReadFile,
) -> Trail {
    let text: Rc<str> = assembler.source.as_str().into();
    Rc::make_mut(&mut assembler.source).truncate(start);
    assembler.next_line = start;
    let (trail, place) = Trail::new(original, &text, start);
    let mut expander = Expander {
        assembler,
        read_file,
        trail,
        room: MAX_TEXT + text.len() + LINE_COST * text.lines().count(),
        frames: vec![Frame { text, at: start, place, conditions: 0, is_file: true, rounds: None }],
        macros: FxHashMap::default(),
        included: FxHashMap::default(),
        conditions: Conditions::default(),
        is_alternate: false,
        calls: 0,
    };
    expander.run();
    expander.trail
}

/// The first word of a line after its labels, and where it starts. An assignment has none.
fn head(line: &str) -> Option<(usize, &str)> {
    let mut rest = source::next_statement(line, &mut 0)?;
    loop {
        let name = rest.name()?;
        if !rest.eat(':') {
            return Some((name.start, name.text)).filter(|_| !rest.text.starts_with('='));
        }
    }
}

/// Labels do not count in the lines that are passed over.
fn leading_keyword(line: &str) -> Option<Keyword> {
    let line = line.trim_ascii_start();
    keyword(&line[..name_length(line)])
}

impl Expander<'_> {
    fn run(&mut self) {
        while let Some(frame) = self.frames.last_mut() {
            let outcome = match frame.next_line() {
                Some((range, place)) => {
                    let text = Rc::clone(&frame.text);
                    self.line(&text[range], place)
                }
                None => self.end_of_frame(),
            };
            self.assembler.errors.extend(outcome.err());
            if self.assembler.errors.len() >= MAX_ERRORS {
                return;
            }
        }
        self.assembler.statements();
        let unclosed = self.conditions.close_above(0);
        self.assembler.errors.extend(unclosed.err());
    }

    /// Reports a limit at the last line, and reads no more.
    fn stop<T>(&mut self, message: String) -> Outcome<T> {
        self.frames.clear();
        self.conditions = Conditions::default();
        self.assembler.is_cut_short = true;
        fail(self.trail.last_start()..self.trail.last_start(), message)
    }

    fn spend(&mut self, bytes: usize) -> Outcome {
        let Some(room) = self.room.checked_sub(bytes + LINE_COST) else {
            let limit = MAX_TEXT >> 20;
            return self.stop(format!("the expansion is longer than the limit of {limit} MiB"));
        };
        self.room = room;
        Ok(())
    }

    fn append(&mut self, text: &str, place: Place, column: usize) {
        let source = Rc::make_mut(&mut self.assembler.source);
        self.trail.mark(source.len(), place, column);
        source.extend([text, "\n"]);
    }

    fn line(&mut self, line: &str, place: Place) -> Outcome {
        self.spend(line.len())?;
        let is_skipping = self.conditions.is_skipping();
        if is_skipping {
            use Keyword::{Else, ElseIf, EndIf, If};
            let Some(If(_) | ElseIf | Else | EndIf) = leading_keyword(line) else { return Ok(()) };
        }
        let is_ours = |name: &str| self.macros.contains_key(name) || keyword(name).is_some();
        let Some((column, name)) = head(line).filter(|(_, name)| is_ours(name)) else {
            self.append(line, place, 0);
            return Ok(());
        };
        // What comes before may define the symbols that this line needs.
        self.append(&line[..column], place, 0);
        self.assembler.statements();
        self.append(&line[column..], place, column);
        let source = Rc::clone(&self.assembler.source);
        let Some(mut rest) = source::next_statement(&source, &mut self.assembler.next_line) else {
            return Ok(());
        };
        let word = rest.take(name.len());
        match keyword(name).filter(|_| is_skipping || !self.macros.contains_key(name)) {
            Some(keyword) => self.directive(keyword, word, &mut rest, place),
            None => self.call(word, rest, place),
        }
    }

    fn directive(
        &mut self,
        keyword: Keyword,
        word: Statement,
        rest: &mut Statement,
        place: Place,
    ) -> Outcome {
        let assembler = &mut *self.assembler;
        match keyword {
            Keyword::If(test) => {
                return self.conditions.open(word.span(), || test.holds(assembler, rest));
            }
            Keyword::ElseIf => {
                return self.conditions.next_arm(word, false, || Test::IF.holds(assembler, rest));
            }
            Keyword::Else => self.conditions.next_arm(word, true, || Ok(true))?,
            Keyword::EndIf => self.conditions.close(word)?,
            Keyword::Macro => self.define(word, rest)?,
            Keyword::Repeat | Keyword::EachWord | Keyword::EachCharacter => {
                self.repeat(keyword, word, rest, place)?
            }
            Keyword::EndMacro | Keyword::ExitMacro => {
                let Some(depth) = self.frames.iter().rposition(|frame| !frame.is_file) else {
                    return fail(word.span(), format!("{} stands outside any macro", word.text));
                };
                _ = self.conditions.close_above(self.frames[depth].conditions);
                self.frames.truncate(depth);
            }
            Keyword::EndRepeat => return fail(word.span(), "this .endr has no .rept or .irp"),
            Keyword::Purge => {
                let name = rest.expect_name()?;
                if self.macros.remove(name.text).is_none() {
                    return fail(name.span(), format!("there is no macro {}", name.text));
                }
            }
            Keyword::Alternate(is_on) => self.is_alternate = is_on,
            Keyword::Include => self.include(word, rest, place)?,
            Keyword::IncludeBytes => self.include_bytes(rest)?,
            Keyword::End => self.frames.clear(),
        }
        rest.expect_end()
    }

    /// Takes the lines up to the end of what `word` begins.
    fn body(&mut self, word: Statement, end: Keyword) -> Outcome<Body> {
        let begins = |keyword| match end {
            Keyword::EndMacro => keyword == Keyword::Macro,
            _ => matches!(keyword, Keyword::Repeat | Keyword::EachWord | Keyword::EachCharacter),
        };
        if let Some(frame) = self.frames.last_mut() {
            let (start, Place { file, line: first_line, .. }) = (frame.at, frame.place);
            let mut depth = 0;
            while let Some((range, _)) = frame.next_line() {
                match leading_keyword(&frame.text[range.clone()]) {
                    Some(found) if found == end && depth == 0 => {
                        let text = frame.text[start..range.start].to_owned();
                        return Ok(Body { text, file, first_line, parameters: Vec::new() });
                    }
                    Some(found) if found == end => depth -= 1,
                    Some(found) if begins(found) => depth += 1,
                    _ => {}
                }
            }
        }
        let end = if end == Keyword::EndMacro { ".endm" } else { ".endr" };
        fail(word.span(), format!("this {} has no {end}", word.text))
    }

    fn define(&mut self, word: Statement, rest: &mut Statement) -> Outcome {
        let mut body = self.body(word, Keyword::EndMacro)?;
        let name = rest.expect_name()?;
        body.parameters = arguments::parameters(rest)?;
        if self.macros.contains_key(name.text) {
            let message = format!("the macro {} is already defined; .purgem removes it", name.text);
            return fail(name.span(), message);
        }
        let title = format!("the macro {}", name.text).into();
        self.macros.insert(name.text.to_owned(), Macro { body, title, calls: 0 });
        Ok(())
    }

    fn call(&mut self, name: Statement, rest: Statement, caller: Place) -> Outcome {
        let Some(Macro { body, title, calls }) = self.macros.get_mut(name.text) else {
            return Ok(());
        };
        let evaluator = self.is_alternate.then_some(&*self.assembler);
        let values = arguments::bind(name, rest, &body.parameters, evaluator)?;
        let substitution = Substitution {
            parameters: &body.parameters,
            values: &values,
            all_calls: Some(self.calls),
            own_calls: *calls,
            is_alternate: self.is_alternate,
        };
        let (text, cost) = (substitution.apply(&body.text, self.room), body.text.len());
        (*calls, self.calls) = (*calls + 1, self.calls + 1);
        let place = self.trail.enter(Rc::clone(title), caller, body.file, body.first_line);
        self.spend(cost.max(text.len()))?;
        self.enter(text.into(), place, false, None)
    }

    fn repeat(
        &mut self,
        keyword: Keyword,
        word: Statement,
        rest: &mut Statement,
        caller: Place,
    ) -> Outcome {
        let mut body = self.body(word, Keyword::EndRepeat)?;
        let (mut values, count);
        if keyword == Keyword::Repeat {
            let (number, span) = self.assembler.number(rest)?;
            count = u64::try_from(number).or_else(|_| fail(span, "the count is negative"))?;
            values = Vec::new();
        } else {
            body.parameters.push(Parameter::plain(rest.expect_name()?.text));
            rest.expect_comma()?;
            values = arguments::list(rest, self.is_alternate.then_some(&*self.assembler))?;
            if keyword == Keyword::EachCharacter {
                values = values.concat().chars().map(String::from).collect();
            }
            count = values.len() as u64;
        }
        let place = self.trail.enter(word.text.into(), caller, body.file, body.first_line);
        self.enter("".into(), place, false, Some(Rounds { body, values, next: 0, count }))
    }

    fn enter(
        &mut self,
        text: Rc<str>,
        place: Place,
        is_file: bool,
        rounds: Option<Rounds>,
    ) -> Outcome {
        if self.frames.len() > MAX_NESTING {
            let message = "macros, repetitions and included files nest more than";
            return self.stop(format!("{message} {MAX_NESTING} deep; does one never end?"));
        }
        let conditions = self.conditions.depth();
        self.frames.push(Frame { text, at: 0, place, conditions, is_file, rounds });
        Ok(())
    }

    fn end_of_frame(&mut self) -> Outcome {
        let Some(frame) = self.frames.last_mut() else { return Ok(()) };
        let Some(Rounds { body, values, next, .. }) =
            frame.rounds.as_mut().filter(|rounds| rounds.next < rounds.count)
        else {
            self.frames.pop();
            return Ok(());
        };
        let substitution = Substitution {
            parameters: &body.parameters,
            values: values.get(*next as usize..).unwrap_or_default(),
            all_calls: Some(self.calls).filter(|_| !values.is_empty()),
            own_calls: *next,
            is_alternate: self.is_alternate,
        };
        let text = substitution.apply(&body.text, self.room);
        let cost = text.len().max(body.text.len());
        *next += 1;
        (frame.text, frame.at, frame.place.line) = (text.into(), 0, body.first_line);
        self.spend(cost)
    }

    fn file_name(rest: &mut Statement) -> Outcome<(String, std::ops::Range<usize>)> {
        let span = rest.start..rest.start + name_length(rest.text);
        Ok((String::from_utf8_lossy(&rest.expect_string()?).into_owned(), span))
    }

    fn include(&mut self, word: Statement, rest: &mut Statement, caller: Place) -> Outcome {
        let (name, span) = Self::file_name(rest)?;
        let (file, text) = match self.included.get(&name) {
            Some(known) => known.clone(),
            None => {
                let bytes = (self.read_file)(&name, true).or_else(|why| fail(span, why))?;
                self.spend(bytes.len())?;
                let original = String::from_utf8_lossy(&bytes);
                let text: Rc<str> = source::without_block_comments(&original).into();
                let file = self.trail.add_file(&name, &original, &text);
                self.included.entry(name).or_insert((file, text)).clone()
            }
        };
        let place = self.trail.enter(word.text.into(), caller, file, 0);
        self.enter(text, place, true, None)
    }

    fn include_bytes(&mut self, rest: &mut Statement) -> Outcome {
        let (name, span) = Self::file_name(rest)?;
        let whole = (self.read_file)(&name, false).or_else(|why| fail(span.clone(), why))?;
        self.spend(whole.len())?;
        let mut number = |default| match self.assembler.optional_number(rest)? {
            Some((number, span)) => {
                usize::try_from(number).or_else(|_| fail(span, "it is negative"))
            }
            None => Ok(default),
        };
        let (skip, count) = (number(0)?, number(usize::MAX)?);
        let Some(bytes) = whole.get(skip..) else {
            return fail(span, format!("the file has only {} bytes", whole.len()));
        };
        let bytes = &bytes[..count.min(bytes.len())];
        self.assembler.data().extend_from_slice(bytes);
        for row in bytes.chunks(16).take_while(|_| self.assembler.echo != super::Echo::Nothing) {
            let row: Vec<String> = row.iter().map(u8::to_string).collect();
            self.assembler.text += &format!("\t.byte {}\n", row.join(", "));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
