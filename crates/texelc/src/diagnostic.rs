//! Errors and warnings as data: what is wrong, where, and what to do about it.

use std::fmt;
use std::ops::Range;

use texelc_codegen::ErrorKind;

/// How much of a very long line a [`Location`] keeps on each side of the fault, in bytes.
const EXCERPT_REACH: usize = 300;

/// Whether a [`Diagnostic`] stops the work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// No result was produced.
    Error,
    /// A result was produced, but may not be the one intended.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

/// A place in a text. It carries the line, so it can be shown without the text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The line number, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// The line without its ending; of a very long line, the part around the fault.
    pub excerpt: String,
    /// The bytes of `excerpt` that are at fault. Empty at the end of a line.
    pub highlight: Range<usize>,
}

/// One problem with an input.
///
/// ```
/// let error = texelc::Diagnostic::error("unknown type").at("a\nb flaot", 4..9).with_help("write `float`");
/// assert_eq!(error.to_string(), "2:3: error: unknown type\nhelp: write `float`");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether the problem stopped the work.
    pub severity: Severity,
    /// The cause, in one line.
    pub message: String,
    /// The remedy, where one is known.
    pub help: Option<String>,
    /// Absent for binary input, and for problems that have no one place.
    pub location: Option<Box<Location>>,
    /// Present for a problem that the code generator found, or a panic.
    #[doc(hidden)]
    pub kind: Option<ErrorKind>,
}

impl Diagnostic {
    /// An error with no place and no remedy.
    pub fn error(message: impl Into<String>) -> Self {
        let (severity, message) = (Severity::Error, message.into());
        Self { severity, message, help: None, location: None, kind: None }
    }

    /// A warning with no place and no remedy.
    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    /// The code generator's error, without its place.
    pub(crate) fn of_codegen(error: &texelc_codegen::Error, new: fn(String) -> Self) -> Self {
        let plain = new(error.cause().into()).with_help(error.remedy().unwrap_or_default());
        Self { kind: Some(error.kind()), ..plain }
    }

    /// Adds the remedy. An empty one is left out.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into()).filter(|help| !help.is_empty());
        self
    }

    /// Points at the bytes `span` of `text`. An empty span marks the word that starts there.
    #[must_use]
    pub fn at(self, text: &str, span: Range<usize>) -> Self {
        Locator::new(text).place(self, span)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{}:{}: ", location.line, location.column)?;
        }
        write!(f, "{}: {}", self.severity, self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "\nhelp: {help}"))
    }
}

impl std::error::Error for Diagnostic {}

/// Places many diagnostics in one text, in linear time when they come in the text's order.
#[doc(hidden)]
pub struct Locator<'a> {
    text: &'a str,
    line: usize,
    line_start: usize,
}

impl<'a> Locator<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, line: 1, line_start: 0 }
    }

    /// Like [`Diagnostic::at`].
    pub fn place(&mut self, mut diagnostic: Diagnostic, span: Range<usize>) -> Diagnostic {
        let text = self.text;
        let start = text.floor_char_boundary(span.start);
        if start < self.line_start {
            *self = Self::new(text);
        }
        let passed = self.line_start;
        for newline in memchr::memchr_iter(b'\n', &text.as_bytes()[passed..start]) {
            self.line += 1;
            self.line_start = passed + newline + 1;
        }
        let first = text.floor_char_boundary(start.saturating_sub(EXCERPT_REACH));
        let first = first.max(self.line_start);
        let rest = &text[start..text.floor_char_boundary(start + EXCERPT_REACH)];
        let rest = rest.split(['\r', '\n']).next().unwrap_or_default();
        let length = match span.end.saturating_sub(start) {
            0 => word_length(rest),
            length => rest.floor_char_boundary(length),
        };
        diagnostic.location = Some(Box::new(Location {
            line: self.line,
            column: text[self.line_start..start].chars().count() + 1,
            excerpt: text[first..start + rest.len()].to_owned(),
            highlight: start - first..start - first + length,
        }));
        diagnostic
    }
}

fn word_length(text: &str) -> usize {
    match text.find(|c: char| c.is_whitespace() || ",()".contains(c)) {
        Some(0) => text.chars().next().map_or(0, char::len_utf8),
        Some(end) => end,
        None => text.len(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(text: &str, span: Range<usize>) -> (usize, usize, String) {
        let location = Diagnostic::error("").at(text, span).location.unwrap();
        (location.line, location.column, location.excerpt[location.highlight].to_owned())
    }

    #[test]
    fn columns_count_characters_and_marks_stay_on_the_line() {
        assert_eq!(marked("a\né bad\r\nc", 5..11), (2, 3, "bad".into()));
        assert_eq!(marked("x %word, y", 2..2), (1, 3, "%word".into()));
    }

    #[test]
    fn spans_past_the_end_or_inside_a_character_are_clamped() {
        assert_eq!(marked("ab\n", 99..100), (2, 1, String::new()));
        assert_eq!(marked("é", 1..2), (1, 1, "é".into()));
    }

    #[test]
    fn a_long_line_is_cut_around_the_fault() {
        let text = format!("{} bad {}", "é".repeat(5000), "é".repeat(5000));
        assert_eq!(marked(&text, 10001..10004), (1, 5002, "bad".into()));
        let location = Diagnostic::error("").at(&text, 10001..10004).location.unwrap();
        assert!(location.excerpt.len() < 1000);
    }

    #[test]
    fn a_locator_can_go_back() {
        let mut locator = Locator::new("a\nb\nc");
        let mut line = |at| locator.place(Diagnostic::error(""), at..at).location.unwrap().line;
        assert_eq!([line(2), line(4), line(0)], [2, 3, 1]);
    }
}
