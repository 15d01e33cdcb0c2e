//! Names and relocations as assembly spells them.

use std::fmt::Write;

use crate::elf::{Object, Place, Relocation, SymbolKind};
use crate::expr::name_length;
use crate::{Inst, Operand, OperandKind, Target};

/// Appends a symbol's name, in quotes and escaped if assembly would read it as something else.
pub fn push_name(name: &str, out: &mut String) {
    let plain = name.starts_with(|first: char| !first.is_ascii_digit() && first != '"')
        && name_length(name) == name.len();
    if plain && name != "." {
        return out.push_str(name);
    }
    out.push('"');
    for character in name.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            _ if character.is_control() => character
                .encode_utf8(&mut [0; 4])
                .bytes()
                .for_each(|byte| _ = write!(out, "\\{byte:03o}")),
            _ => out.push(character),
        }
    }
    out.push('"');
}

/// [`push_name`] for an operand, where a word that could start a register or a modifier needs quotes
/// too. It does not matter whether the GPU has that register.
pub fn push_operand_name(name: &str, out: &mut String) {
    let start = out.len();
    push_name(name, out);
    if !out[start..].starts_with('"') && crate::syntax::is_operand_word(name) {
        out.insert(start, '"');
        out.push('"');
    }
}

/// Prints an instruction with `expression` in place of its branch offset or its literal.
pub fn print_symbolic(inst: &Inst, target: Target, expression: &str, out: &mut String) {
    let start = out.len();
    if inst.opcode.is_branch() {
        crate::print(inst, target, out);
        out.truncate(out[start..].rfind(' ').map_or(out.len(), |blank| start + blank + 1));
        return out.push_str(expression);
    }
    // No other operand or modifier prints as this number, and operands of every width can hold it.
    const MARK: (u32, &str) = (0x7abd, "0x7abd");
    let mut marked = *inst;
    for source in marked.srcs.iter_mut().filter(|source| source.kind == OperandKind::Literal) {
        *source = Operand::literal(MARK.0).with(source.flags);
    }
    let mut text = String::new();
    crate::print(&marked, target, &mut text);
    out.push_str(&text.replace(MARK.1, expression));
}

/// A relocation as an expression, such as `table@abs32@lo+16`.
pub(super) fn reference(relocation: &Relocation, object: &Object) -> String {
    let symbol = &object.symbols[relocation.symbol];
    let name = match symbol.place {
        Place::Section { section, .. } if symbol.kind == SymbolKind::Section => {
            &object.sections[section].name
        }
        _ => &symbol.name,
    };
    let mut text = String::new();
    // A name that is used many times must not multiply the listing's size without bound.
    push_operand_name(&name[..name.floor_char_boundary(1024)], &mut text);
    text.push_str(relocation.kind.suffix());
    if relocation.addend != 0 {
        let _ = write!(text, "{:+}", relocation.addend);
    }
    text
}
