//! The report as text.

use std::fmt::Write;

use super::{Function, Subject, figures, side_by_side};

/// The registers that one mark of the bar stands for.
const BAR_UNIT: u32 = 4;

pub(super) fn summary(subjects: &[Subject]) -> String {
    let mut out = String::new();
    for group in side_by_side(subjects) {
        let columns: Vec<_> =
            group.iter().map(|(_, subject)| figures::column(subject.function)).collect();
        _ = write!(
            out,
            "{}{}\n{:18}",
            if out.is_empty() { "" } else { "\n" },
            group[0].1.name(),
            ""
        );
        group
            .iter()
            .for_each(|(_, subject)| _ = write!(out, " {:>15}", subject.function.target.gpu()));
        for (row, (heading, _)) in columns[0].iter().enumerate() {
            _ = write!(out, "\n  {heading:16}");
            columns.iter().for_each(|column| _ = write!(out, " {:>15}", column[row].1));
        }
        out.push('\n');
    }
    for subject in subjects {
        for finding in &subject.function.findings {
            _ = writeln!(out, "\n{}: {}", subject.title(), finding.rule);
            for at in finding.cause.into_iter().chain([finding.instruction]) {
                let instruction = &subject.function.instructions[at];
                _ = writeln!(out, "  {:06x}  {}", instruction.offset, instruction.text);
            }
            _ = writeln!(out, "  {}", finding.message);
        }
    }
    out
}

/// What stands beside a block's name.
pub(super) fn describe_block(function: &Function, index: usize) -> String {
    let block = &function.blocks[index];
    let mut parts = Vec::new();
    match block.in_loop.map(|at| &function.loops[at]) {
        Some(own) if own.header == index => {
            parts.push(format!("starts a loop of depth {}", own.depth))
        }
        Some(own) => parts.push(format!("in the loop of B{}", own.header)),
        None => parts.extend((!block.is_reached).then(|| "not reached".to_owned())),
    }
    let successors: Vec<_> = block.successors.iter().map(|next| format!("B{next}")).collect();
    parts.extend((!successors.is_empty()).then(|| format!("goes to {}", successors.join(" or "))));
    parts.join("; ")
}

pub(super) fn listing(subject: &Subject) -> String {
    let function = subject.function;
    let mut out = format!("\n{}\n  offset sgprs vgprs\n", subject.title());
    let width = function.most_live_vgprs().div_ceil(BAR_UNIT) as usize;
    let mut findings = function.findings.iter().peekable();
    for (index, block) in function.blocks.iter().enumerate() {
        _ = writeln!(
            out,
            "{}",
            format!("B{index}: {}", describe_block(function, index)).trim_end()
        );
        for at in block.instructions.clone() {
            let each = &function.instructions[at];
            if let Some(line) = &each.line {
                _ = writeln!(out, "{:1$}; {line}", "", width + 22);
            }
            let (sgprs, vgprs) = (each.live.sgprs(), each.live.vgprs());
            let bar = "#".repeat(vgprs.div_ceil(BAR_UNIT) as usize);
            _ = write!(out, "  {:06x} {sgprs:5} {vgprs:5} {bar:width$} {}", each.offset, each.text);
            while let Some(finding) = findings.next_if(|finding| finding.instruction == at) {
                _ = write!(out, "  <- {}", finding.rule);
            }
            out.push('\n');
        }
    }
    out
}
