//! The control-flow graphs in Graphviz's language, with a box around each loop.

use std::fmt::Write;

use super::Subject;

/// Graphviz reads no longer string.
const MOST_LINES: usize = 100;

fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

pub(super) fn graphs(subjects: &[Subject]) -> String {
    let mut out = "digraph {\nnode [shape=box, fontname=monospace, fontsize=10];\n".to_owned();
    for (number, subject) in subjects.iter().enumerate() {
        graph(&mut out, number, subject);
    }
    out + "}\n"
}

fn graph(out: &mut String, number: usize, subject: &Subject) {
    enum Item {
        Block(usize),
        Loop(usize),
        Close,
    }
    let function = subject.function;
    // What lies directly in each loop, and last in none.
    let mut members: Vec<Vec<Item>> =
        (0..=function.loops.len()).map(|_| vec![Item::Close]).collect();
    let outside = function.loops.len();
    for (at, each) in function.loops.iter().enumerate().rev() {
        members[each.parent.unwrap_or(outside)].push(Item::Loop(at));
    }
    for (at, block) in function.blocks.iter().enumerate().rev() {
        members[block.in_loop.unwrap_or(outside)].push(Item::Block(at));
    }
    _ = writeln!(out, "subgraph cluster_{number} {{\nlabel=\"{}\";", escaped(&subject.title()));
    let mut stack = std::mem::take(&mut members[outside]);
    while let Some(item) = stack.pop() {
        match item {
            Item::Close => out.push_str("}\n"),
            Item::Loop(at) => {
                _ = writeln!(
                    out,
                    "subgraph cluster_{number}_{at} {{\nlabel=\"loop\"; style=rounded; color=steelblue;"
                );
                stack.append(&mut members[at]);
            }
            Item::Block(at) => {
                let range = &function.blocks[at].instructions;
                let own = &function.instructions[range.clone()];
                let most = own.iter().map(|each| each.live.vgprs()).max().unwrap_or(0);
                _ = write!(out, "f{number}b{at} [label=\"B{at}: up to {most} live VGPRs\\l");
                own.iter()
                    .take(MOST_LINES)
                    .for_each(|each| _ = write!(out, "{}\\l", escaped(&each.text)));
                if let more @ 1.. = own.len().saturating_sub(MOST_LINES) {
                    _ = write!(out, "and {more} more\\l");
                }
                let is_faulty =
                    function.findings.iter().any(|finding| range.contains(&finding.instruction));
                out.push_str(if is_faulty { "\", color=red];\n" } else { "\"];\n" });
            }
        }
    }
    for (at, block) in function.blocks.iter().enumerate() {
        for &next in &block.successors {
            let style = if next <= at { " [color=steelblue, constraint=false]" } else { "" };
            _ = writeln!(out, "f{number}b{at} -> f{number}b{next}{style};");
        }
    }
}
