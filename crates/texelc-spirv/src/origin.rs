//! Puts an offset in a module in the user's terms: the instruction, and its line of source.

use crate::words::{HEADER_WORDS, Inst, decode, instructions};
use rustc_hash::FxHashMap;
use spirv::Op;

/// Instructions of NonSemantic.Shader.DebugInfo.100.
const DEBUG_SOURCE: u32 = 35;
const DEBUG_LINE: u32 = 103;
const DEBUG_NO_LINE: u32 = 104;

/// None unless the header is in order.
fn words_of(bytes: &[u8]) -> Vec<u32> {
    let mut words = Vec::new();
    decode(bytes, &mut words).map(|()| words).unwrap_or_default()
}

/// What `OpLine` and `DebugLine` say about a module. A damaged one is read as far as it goes.
#[derive(Default)]
pub struct SourceLines {
    /// From which offset on each file, as the id of its name, and each line hold.
    spans: Vec<(u32, Option<[u32; 2]>)>,
    names: FxHashMap<u32, String>,
    has_lines: bool,
}

impl SourceLines {
    /// Reads a module's bytes.
    pub fn new(bytes: &[u8]) -> Self {
        let (words, mut lines) = (words_of(bytes), Self::default());
        // A constant's value, and the id of a DebugSource's name.
        let (mut debug_set, mut numbers) = (None, FxHashMap::default());
        for inst in instructions(&words, HEADER_WORDS).map_while(|inst| inst.ok()) {
            match (inst.op, inst.operands) {
                (Op::String, &[id, ..]) => drop(lines.names.insert(id, inst.string(1).0)),
                (Op::ExtInstImport, &[id, ..])
                    if inst.string(1).0.starts_with("NonSemantic.Shader.DebugInfo") =>
                {
                    debug_set = Some(id)
                }
                (Op::Constant, &[_, id, number]) => drop(numbers.insert(id, number)),
                (Op::Line | Op::NoLine | Op::FunctionEnd, _) => {
                    lines.spans.push((inst.end(), inst.first().ok()))
                }
                (Op::ExtInst, &[_, id, set, ref rest @ ..]) if Some(set) == debug_set => {
                    match *rest {
                        [DEBUG_SOURCE, name, ..] => drop(numbers.insert(id, name)),
                        [DEBUG_LINE, source, line, ..] => {
                            let place = numbers.get(&source).zip(numbers.get(&line));
                            lines
                                .spans
                                .push((inst.end(), place.map(|(&name, &line)| [name, line])));
                        }
                        [DEBUG_NO_LINE, ..] => lines.spans.push((inst.end(), None)),
                        _ => {}
                    }
                }
                _ => {}
            }
        }
        lines.has_lines = lines.spans.iter().any(|span| span.1.is_some());
        lines
    }

    /// Whether the module gives no line at all.
    pub fn is_empty(&self) -> bool {
        !self.has_lines
    }

    /// The file, which may be unnamed, and the line of the instruction at `offset`.
    pub fn at(&self, offset: u32) -> Option<(&str, u32)> {
        let begun = self.spans.partition_point(|span| span.0 <= offset);
        let [file, line] = self.spans[..begun].last()?.1?;
        Some((self.names.get(&file).map_or("", String::as_str), line))
    }
}

/// Words such as `word 120 (OpFAdd, blur.frag:14)` for an offset in a module.
pub fn locate(bytes: &[u8], offset: u32) -> String {
    let words = words_of(bytes);
    let inst = Inst::read(&words, offset).ok().filter(|_| offset >= HEADER_WORDS);
    let line = SourceLines::new(bytes).at(offset).map(|place| match place {
        ("", line) => format!("line {line}"),
        (name, line) => format!("{}:{line}", name.escape_debug()),
    });
    let details: Vec<_> =
        inst.map(|inst| format!("Op{:?}", inst.op)).into_iter().chain(line).collect();
    match details.is_empty() {
        true => format!("word {offset}"),
        false => format!("word {offset} ({})", details.join(", ")),
    }
}
