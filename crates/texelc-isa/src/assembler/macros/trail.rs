//! Leads from a place in the expanded text back to the user's file, through the chain of macros.

use std::ops::Range;
use std::rc::Rc;

/// How many links of a chain, and how many bytes of a line, an error shows.
const SHOWN_LINKS: usize = 10;
const SHOWN_BYTES: usize = 200;

/// A line of a file, as one expansion reads it.
#[derive(Clone, Copy)]
pub(super) struct Place {
    /// None in the user's file itself.
    expansion: Option<u32>,
    pub file: u32,
    /// An index into [`File::lines`].
    pub line: u32,
}

struct File {
    name: String,
    /// The bytes and the number of each line. A block comment joins the lines that it spans.
    lines: Vec<(Range<u32>, u32)>,
}

pub(in crate::assembler) struct Trail {
    files: Vec<File>,
    /// What is expanded, and where it was called.
    expansions: Vec<(Rc<str>, Place)>,
    /// For each piece of the expanded text: its start, its line, and its column in that.
    marks: Vec<(usize, Place, u32)>,
}

impl Trail {
    /// Gives also the place of the user's file at `start`, where expansion begins.
    pub(super) fn new(original: &str, text: &str, start: usize) -> (Trail, Place) {
        let mut trail = Trail { files: Vec::new(), expansions: Vec::new(), marks: Vec::new() };
        let file = trail.add_file("", original, text);
        let line = memchr::memchr_iter(b'\n', &text.as_bytes()[..start]).count() as u32;
        // A label before the first directive has been read, so the first line may be a part of one.
        if let Some((bytes, _)) = trail.files[0].lines.get_mut(line as usize) {
            bytes.start = start as u32;
        }
        (trail, Place { expansion: None, file, line })
    }

    /// `text` is `original` with blanks for its block comments.
    pub(super) fn add_file(&mut self, name: &str, original: &str, text: &str) -> u32 {
        let (mut start, mut number) = (0, 1);
        let lines = text.split('\n').map(|line| {
            let (end, own) = (start + line.len(), number);
            number +=
                1 + memchr::memchr_iter(b'\n', &original.as_bytes()[start..end]).count() as u32;
            (std::mem::replace(&mut start, end + 1) as u32..end as u32, own)
        });
        self.files.push(File { name: name.to_owned(), lines: lines.collect() });
        self.files.len() as u32 - 1
    }

    pub(super) fn enter(&mut self, what: Rc<str>, caller: Place, file: u32, line: u32) -> Place {
        self.expansions.push((what, caller));
        Place { expansion: Some(self.expansions.len() as u32 - 1), file, line }
    }

    pub(super) fn mark(&mut self, start: usize, place: Place, column: usize) {
        self.marks.push((start, place, column as u32));
    }

    pub(super) fn last_start(&self) -> usize {
        self.marks.last().map_or(0, |mark| mark.0)
    }

    fn line(&self, place: Place) -> (Range<u32>, u32) {
        self.files[place.file as usize].lines.get(place.line as usize).cloned().unwrap_or_default()
    }

    /// Moves `span` from the `expanded` text to the user's file. If it lies in an expansion, it
    /// moves to the outermost call, and the result tells the way from there.
    pub fn retrace(&self, expanded: &str, span: &mut Range<usize>) -> String {
        let passed = self.marks.partition_point(|mark| mark.0 <= span.start);
        let Some(&(start, mut place, column)) = self.marks[..passed].last() else {
            return String::new();
        };
        if place.expansion.is_none() {
            let first = (self.line(place).0.start + column) as usize + span.start - start;
            *span = first..first + span.len();
            return String::new();
        }
        let line = expanded[start..].lines().next().unwrap_or_default().trim();
        let mut links = Vec::new();
        while let Some((what, caller)) = place.expansion.map(|at| &self.expansions[at as usize]) {
            links.push(match (&*self.files[place.file as usize].name, self.line(place).1) {
                ("", number) => format!("at line {number}, in {what}"),
                (name, number) => format!("at {name}:{number}, in {what}"),
            });
            place = *caller;
        }
        if let left_out @ 1.. = links.len().saturating_sub(SHOWN_LINKS) {
            let middle = SHOWN_LINKS / 2;
            links.splice(middle..middle + left_out, [format!("and {left_out} more")]);
        }
        let bytes = self.line(place).0;
        *span = bytes.start as usize..bytes.end as usize;
        let line = &line[..line.floor_char_boundary(SHOWN_BYTES)];
        format!("the fault is in `{line}`\n{}", links.join("\n"))
    }
}
