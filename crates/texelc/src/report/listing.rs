//! A disassembly as JSON.

use std::fmt::Write;

use serde_json::{Value, json};
use texelc_isa::{Inst, Operand, OperandKind, OperandType};

use crate::{Line, Listing, Target};

/// The document of `disasm --json`, with each instruction on a line of its own.
pub fn listings_json(listings: &[Listing], target: Target) -> String {
    let mut text = format!(
        r#"{{"version":1,"gpu":"{}","wave_size":{},"sections":["#,
        target.gpu(),
        target.wave_size()
    );
    let comma = |nth| if nth == 0 { "" } else { "," };
    for (nth, listing) in listings.iter().enumerate() {
        let _ = write!(text, "{}\n{{\"name\":{},\"lines\":[", comma(nth), json!(listing.section()));
        for (nth, each) in listing.lines().enumerate() {
            let _ = write!(text, "{}\n{}", comma(nth), line(each, listing.target()));
        }
        text.push_str("]}");
    }
    text + "]}\n"
}

fn line(line: Line, target: Target) -> Value {
    let inst =
        texelc_isa::decode(line.bytes, target).ok().filter(|_| !line.is_data).map(|found| found.0);
    json!({
        "offset": line.offset,
        "bytes": line.bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>(),
        "text": line.text,
        "mnemonic": line.text.split(' ').next().filter(|_| !line.is_data),
        "labels": line.labels,
        "branch_target": line.branch_target,
        "results": inst.map(|inst| inst.results().map(|result| operand(result, None)).collect::<Vec<_>>()),
        "sources": inst.map(|inst| sources(&inst)),
    })
}

fn sources(inst: &Inst) -> Vec<Value> {
    if let Some(halves) = inst.halves() {
        return halves.iter().flat_map(sources).collect();
    }
    let typed = inst
        .srcs
        .iter()
        .enumerate()
        .map(|(at, &source)| (source, inst.opcode.src_types().get(at).copied()));
    let all = inst.addresses.iter().map(|address| (address, None)).chain(typed);
    all.filter(|source| source.0.is_some()).map(|(source, ty)| operand(source, ty)).collect()
}

/// `VccLo` as `vcc_lo`.
fn snake_case(name: String) -> String {
    let words = name.char_indices().flat_map(|(at, letter)| {
        (at > 0 && letter.is_uppercase()).then_some('_').into_iter().chain(letter.to_lowercase())
    });
    words.collect()
}

fn operand(operand: Operand, ty: Option<OperandType>) -> Value {
    let kind = snake_case(format!("{:?}", operand.kind));
    let mut value = match operand.as_special() {
        Some(register) => {
            json!({ "kind": kind, "name": snake_case(format!("{register:?}")), "count": operand.dwords })
        }
        None if operand.kind == OperandKind::Literal => {
            json!({ "kind": kind, "bits": format!("{:#x}", operand.value) })
        }
        None if operand.is_constant() => {
            let bits = operand.constant_value(ty.unwrap_or(OperandType::B32));
            json!({ "kind": kind, "bits": bits.map(|bits| format!("{bits:#x}")) })
        }
        None => json!({ "kind": kind, "first": operand.value, "count": operand.dwords }),
    };
    if !operand.flags.is_empty() {
        value["modifiers"] = operand.flags.iter_names().map(|flag| flag.0.to_lowercase()).collect();
    }
    value
}
