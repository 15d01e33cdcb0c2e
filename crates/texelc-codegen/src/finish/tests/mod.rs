//! The passes on short listings. In a listing, `+` marks a line that the pass must add, `-` one
//! that it must remove, and `;` separates lines. Block *n* is labelled `Ln:`.

mod branches;
mod expand;
mod hazards;
mod short_cuts;
mod shorten;
mod waits;

use super::code::{BlockId, Code, Exit};
use super::node::Note;
use texelc_isa::{Opcode, Target, parse, print};

/// A GPU name, and after a space any features.
fn target(name: &str) -> Target {
    let (gpu, features) = name.split_once(' ').unwrap_or((name, ""));
    Target::from_name(gpu).unwrap().with_features(features).unwrap()
}

/// The lines of a listing that do not start with `without`, with their marks removed.
fn lines(listing: &str, without: char) -> impl Iterator<Item = &str> {
    let lines = listing.split([';', '\n']).map(str::trim).filter(|line| !line.is_empty());
    lines
        .filter(move |line| !line.starts_with(without))
        .map(|line| line.trim_start_matches(['+', '-']))
}

fn branch(line: &str) -> Option<(Opcode, BlockId)> {
    let (name, label) = line.split_once(" L")?;
    Some((*Opcode::ALL.iter().find(|opcode| opcode.name() == name)?, BlockId(label.parse().ok()?)))
}

/// Blocks with exits but without branch instructions. A label must follow each branch.
fn read<'a>(lines: impl Iterator<Item = &'a str>, target: Target) -> Code {
    let (mut code, mut exit) = (Code::default(), None);
    for line in lines {
        let next = code.blocks.next_key().next();
        if line.ends_with(':') {
            code.end_block(exit.take().unwrap_or(Exit::Jump(next)));
        } else if let Some((test, taken)) = branch(line) {
            let is_jump = test == Opcode::s_branch;
            exit = Some(if is_jump {
                Exit::Jump(taken)
            } else {
                Exit::Branch { test, taken, otherwise: next }
            });
        } else {
            let inst = parse(line, target).unwrap_or_else(|error| panic!("{line}: {error}"));
            exit = (inst.opcode == Opcode::s_endpgm).then_some(Exit::End);
            code.push(inst, target);
        }
    }
    code.end_block(exit.unwrap_or(Exit::End));
    code
}

/// The instructions, without labels.
fn write(code: &Code, target: Target) -> Vec<String> {
    let line = |node: &super::node::Node| {
        let mut text = String::new();
        match node.note {
            Note::Branch(to) => text = format!("{} L{}", node.inst.opcode.name(), to.0),
            _ => print(&node.inst, target, &mut text),
        }
        text
    };
    code.order.iter().map(|&id| line(&code[id])).collect()
}

#[track_caller]
fn assert_lists(code: &Code, target: Target, listing: &str) {
    let normal = |line: &str| {
        let mut text = String::new();
        match branch(line) {
            Some(_) => text.push_str(line),
            None => print(
                &parse(line, target).unwrap_or_else(|error| panic!("{line}: {error}")),
                target,
                &mut text,
            ),
        }
        text
    };
    let expected: Vec<String> =
        lines(listing, '-').filter(|line| !line.ends_with(':')).map(normal).collect();
    assert_eq!(write(code, target), expected, "on {}", target.gpu().name());
}

/// Runs `passes`, which must place the branches, and compares.
#[track_caller]
fn check(gpu: &str, listing: &str, passes: impl FnOnce(&mut Code, Target)) {
    let target = target(gpu);
    let mut code = read(lines(listing, '+'), target);
    passes(&mut code, target);
    assert_lists(&code, target, listing);
}
