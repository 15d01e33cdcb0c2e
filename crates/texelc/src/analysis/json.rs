//! The report as JSON.

use serde_json::{Value, json};

use super::{Limit, Subject, figures};

/// With each function on a line of its own.
pub(super) fn document(subjects: &[Subject]) -> String {
    let functions: Vec<String> = subjects.iter().map(function).collect();
    format!("{{\"version\":1,\"functions\":[\n{}]}}\n", functions.join(",\n"))
}

fn function(&Subject { file, function }: &Subject) -> String {
    let blocks = function.blocks.iter().map(|block| {
        json!({
            "first": block.instructions.start,
            "count": block.instructions.len(),
            "successors": block.successors,
            "loop": block.in_loop,
            "reached": block.is_reached,
        })
    });
    let loops = function
        .loops
        .iter()
        .map(|each| json!({ "header": each.header, "parent": each.parent, "depth": each.depth }));
    let findings = function.findings.iter().map(|finding| {
        json!({ "rule": finding.rule, "instruction": finding.instruction, "cause": finding.cause, "message": finding.message })
    });
    let mut head = json!({
        "file": file,
        "function": function.name,
        "gpu": function.target.gpu().name(),
        "declared_vgprs": function.declared_vgprs,
        "limited_by": function.limit.map(Limit::name),
        "vgprs_for_more_waves": figures::vgprs_for_more_waves(function),
        "checked_whole": function.is_checked_whole,
        "findings": findings.collect::<Value>(),
        "blocks": blocks.collect::<Value>(),
        "loops": loops.collect::<Value>(),
    });
    figures::numbers(function).for_each(|(name, number)| head[name] = number.into());
    // Written one by one, since a tree of them would take many times the room.
    let lines = function.instructions.iter().map(|each| {
        let line = json!({
            "offset": each.offset,
            "bytes": each.bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>(),
            "text": each.text,
            "live": each.live.to_string(),
            "live_sgprs": each.live.sgprs(),
            "live_vgprs": each.live.vgprs(),
            "line": each.line,
        });
        line.to_string()
    });
    let mut text = head.to_string();
    text.pop();
    format!("{text},\"listing\":[{}]}}", lines.collect::<Vec<_>>().join(","))
}
