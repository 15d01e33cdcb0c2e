//! Says which line of the source each run of instructions comes from.

use std::collections::HashMap;

use texelc_codegen::CompiledFunction;
use texelc_ir::Module;
use texelc_spirv::SourceLines;

use super::Source;

/// How much of a line or of a file's name a mark shows, in bytes.
const SHOWN_BYTES: usize = 120;

enum Finder<'a> {
    SpirV(SourceLines),
    Bitcode(&'a Module),
    Text {
        text: &'a str,
        /// Where each line starts.
        starts: Vec<usize>,
        /// The nodes of debug information, by number.
        nodes: HashMap<&'a str, &'a str>,
    },
}

fn shown(text: &str) -> String {
    text[..text.floor_char_boundary(SHOWN_BYTES)].replace(char::is_control, " ")
}

fn place(file: &str, line: impl std::fmt::Display) -> String {
    if file.is_empty() { format!("line {line}") } else { format!("{}:{line}", shown(file)) }
}

/// The digits after the last `key` in a line.
fn number_after<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    line.rsplit_once(key)?.1.split(|c: char| !c.is_ascii_digit()).next()
}

impl<'a> Finder<'a> {
    fn new(source: &'a Source, module: &'a Module) -> Self {
        match (source, source.spirv()) {
            (_, Some(bytes)) => Self::SpirV(SourceLines::new(bytes)),
            (Source::Binary(_), None) => Self::Bitcode(module),
            (Source::Text(text), _) => {
                let ends = memchr::memchr_iter(b'\n', text.as_bytes());
                let nodes =
                    text.lines().filter_map(|line| line.strip_prefix('!')?.split_once(" = "));
                let nodes = nodes.filter(|node| node.1.contains("!DI")).collect();
                Self::Text {
                    text,
                    starts: [0].into_iter().chain(ends.map(|end| end + 1)).collect(),
                    nodes,
                }
            }
        }
    }

    fn describe(&self, offset: u32) -> Option<String> {
        match self {
            Self::SpirV(lines) if lines.is_empty() => Some(format!("word {offset}")),
            Self::SpirV(lines) => lines.at(offset).map(|(file, line)| place(file, line)),
            Self::Bitcode(module) => {
                module.debug_lines.at(offset).map(|(file, line)| place(file, line))
            }
            Self::Text { text, starts, nodes } => {
                let number = starts.partition_point(|&start| start <= offset as usize);
                let end = starts.get(number).map_or(text.len(), |next| next - 1);
                let line = text[starts[number - 1]..end].trim_ascii();
                if nodes.is_empty() {
                    return Some(format!("line {number}: {}", shown(line)));
                }
                let node = |line, key| nodes.get(number_after(line, key)?).copied();
                let location = node(line, "!dbg !")?;
                let file = node(location, "scope: !").and_then(|scope| node(scope, "file: !"));
                let name =
                    file.and_then(|file| file.split_once("filename: \"")?.1.split('"').next());
                let line = number_after(location, "line: ").filter(|&line| line != "0")?;
                Some(place(name.unwrap_or_default(), line))
            }
        }
    }
}

/// Fills in each function's remarks.
pub(super) fn mark(source: &Source, module: &Module, functions: &mut [CompiledFunction]) {
    let finder = Finder::new(source, module);
    for binary in functions.iter_mut().map(|function| &mut function.binary) {
        let marks =
            binary.origins.iter().filter_map(|(at, origin)| Some((at, finder.describe(origin)?)));
        binary.remarks = marks.collect();
        binary.remarks.dedup_by(|next, last| next.1 == last.1);
    }
}
