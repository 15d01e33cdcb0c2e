//! Listings of hardware instructions, for `--print-after`.

use super::Binary;
use super::code::{Code, Exit};
use super::counters::Counter;
use super::node::{Node, Note, Symbol};
use std::fmt::{Result, Write};
use texelc_isa::{Target, decode};

/// Until it `has_branches`, a block ends with a line that says its exit.
pub fn code(code: &Code, has_branches: bool, target: Target, out: &mut String) -> Result {
    for (id, block) in code.blocks.iter() {
        writeln!(out, "{id}:")?;
        code.block_nodes(id).try_for_each(|node| line(node, target, out))?;
        match block.exit {
            Exit::Jump(to) if !has_branches => writeln!(out, "  jump {to}")?,
            Exit::Branch { test, taken, otherwise } if !has_branches => {
                let test = test.name().trim_start_matches("s_cbranch_");
                writeln!(out, "  branch {test}, {taken}, {otherwise}")?;
            }
            _ => {}
        }
    }
    Ok(())
}

fn line(node: &Node, target: Target, out: &mut String) -> Result {
    let mut text = String::new();
    texelc_isa::print(&node.inst, target, &mut text);
    let placeholder = format!("{:#x}", super::encode::PLACEHOLDER.value);
    let text = match node.note {
        Note::Branch(to) => format!("{} {to}", node.inst.opcode.name()),
        Note::Epilog => "; the epilog follows".into(),
        Note::Wait(counts) => {
            let limit = |counter| Some(format!(" {counter:?}({})", counts.get(counter)?));
            let limits: String = Counter::ALL.into_iter().filter_map(limit).collect();
            format!("wait{}", limits.to_lowercase())
        }
        Note::Reference(reference) => {
            let name = match reference.symbol {
                Symbol::Global(index) => format!("global{index}"),
                Symbol::Named(index) => format!("constant{index}"),
                Symbol::ScratchDescriptor(word) => format!("scratch_descriptor{word}"),
            };
            text.replace(&placeholder, &format!("{name}@{:?}", reference.kind).to_lowercase())
        }
        _ => text,
    };
    writeln!(out, "  {text}")
}

/// Each instruction as it decodes, after its offset and its dwords.
pub fn binary(binary: &Binary, target: Target, out: &mut String) -> Result {
    let mut offset = 0;
    while let Some(rest @ [_, ..]) = binary.code.get(offset..) {
        let (mut text, mut length) = (String::new(), 4);
        if let Ok((mut inst, bytes)) = decode(rest, target) {
            if let Ok(found) =
                binary.addresses.binary_search_by_key(&offset, |entry| entry.0 as usize)
            {
                inst.addresses = binary.addresses[found].1;
            }
            texelc_isa::print(&inst, target, &mut text);
            length = bytes;
        }
        let dword = |bytes: &[u8; 4]| format!("{:08x} ", u32::from_le_bytes(*bytes));
        let dwords: String = rest[..length].as_chunks().0.iter().map(dword).collect();
        writeln!(out, "  {offset:04x}  {dwords:27}{text}")?;
        offset += length;
    }
    Ok(())
}
