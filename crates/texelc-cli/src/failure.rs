//! Why a command failed, and how that is shown on standard error.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use texelc::{Diagnostic, Location, Severity};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// The message, then the annotated source line.
    Annotated,
    /// `file:line:column: error: message` first, which is what scripts around LLVM's tools match.
    Llvm,
}

#[derive(Debug)]
pub struct Failure {
    file: Option<String>,
    diagnostics: Vec<Diagnostic>,
    status: u8,
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { file: None, diagnostics: vec![diagnostic], status: 1 }
    }
}

impl Failure {
    /// A failure that concerns no file. `help` may be empty.
    pub fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Diagnostic::error(message).with_help(help).into()
    }

    pub fn in_file(file: &str, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Self {
        let diagnostics = diagnostics.into_iter().collect();
        Self { file: Some(file.to_owned()), diagnostics, status: 1 }
    }

    /// Replaces the exit status of 1.
    pub fn with_status(self, status: u8) -> Self {
        Self { status, ..self }
    }

    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(self.status)
    }

    /// Writes to standard error. It also serves for warnings, after which the command goes on.
    pub fn print(&self, style: Style) {
        if self.diagnostics.is_empty() {
            return;
        }
        let mut stderr = std::io::stderr().lock();
        let colour = stderr.is_terminal() && std::env::var_os("NO_COLOR").is_none();
        let file = self.file.as_deref();
        for diagnostic in &self.diagnostics {
            let text = match style {
                Style::Annotated => annotated(file, diagnostic, colour),
                Style::Llvm => like_llvm(file, diagnostic),
            };
            // With standard error closed, the exit status is all that is left.
            let _ = stderr.write_all((text + "\n").as_bytes());
        }
    }
}

fn annotated(file: Option<&str>, diagnostic: &Diagnostic, colour: bool) -> String {
    let level = if diagnostic.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
    let mut group = Group::with_title(level.primary_title(&diagnostic.message));
    if let Some(location) = &diagnostic.location {
        let mark = AnnotationKind::Primary.span(location.highlight.clone());
        let snippet = Snippet::source(&location.excerpt).line_start(location.line).path(file);
        group = group.element(snippet.annotation(mark));
    } else if let Some(file) = file {
        group = group.element(Origin::path(file));
    }
    if let Some(help) = &diagnostic.help {
        group = group.element(Level::HELP.message(printable(help)));
    }
    if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
}

fn like_llvm(file: Option<&str>, diagnostic: &Diagnostic) -> String {
    let Diagnostic { severity, message, .. } = diagnostic;
    let file = file.unwrap_or("texelc");
    let mut text = match diagnostic.location.as_deref() {
        Some(Location { line, column, excerpt, highlight, .. }) => {
            let blank = |character| if character == '\t' { '\t' } else { ' ' };
            let indent: String = excerpt[..highlight.start].chars().map(blank).collect();
            let tail = "~".repeat(excerpt[highlight.clone()].chars().skip(1).count());
            format!("{file}:{line}:{column}: {severity}: {message}\n{excerpt}\n{indent}^{tail}")
        }
        None => format!("{file}: {severity}: {message}"),
    };
    if let Some(help) = &diagnostic.help {
        text = format!("{text}\nhelp: {help}");
    }
    printable(&text)
}

/// Keeps an input's control characters from driving the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Diagnostic {
        Diagnostic::error("no such thing").at("\n\tuse thing\x1b", 6..11).with_help("use another")
    }

    #[test]
    fn llvm_style_leads_with_the_place() {
        assert_eq!(
            like_llvm(Some("a.s"), &sample()),
            "a.s:2:6: error: no such thing\n\tuse thing\u{fffd}\n\t    ^~~~~\nhelp: use another"
        );
    }

    #[test]
    fn annotated_style_has_cause_place_and_remedy() {
        let text = annotated(Some("a.s"), &sample(), false);
        for part in ["error: no such thing", "a.s:2:6", "^^^^^", "help: use another"] {
            assert!(text.contains(part), "{part} is not in {text}");
        }
    }
}
