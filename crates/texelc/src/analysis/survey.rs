//! Puts the emulator's survey of one function together with its listing.

use texelc_emu::wave::{Config, FindingKind, Program};

use super::figures::{Declared, statistics};
use super::{Block, Finding, Function, Instruction, Loop, Registers};
use crate::{Diagnostic, Listing, Target};

pub(super) struct Code<'a> {
    pub bytes: &'a [u8],
    pub target: Target,
    pub config: Option<Config>,
    /// With offsets from the start of the function.
    pub listing: Listing,
    pub lines: &'a [(u32, String)],
}

fn rule(kind: FindingKind) -> &'static str {
    match kind {
        FindingKind::Hazard(name) => name,
        FindingKind::BeyondDeclared => "undeclared-register",
        _ => "missing-wait",
    }
}

pub(super) fn survey(code: &Code, declared: &Declared, warnings: &mut Vec<Diagnostic>) -> Function {
    let (name, target) = (&declared.extent.name, code.target);
    let program = Program::from_code(code.bytes, target, code.config.unwrap_or_default());
    let survey = program.survey();
    let mut listed = code.listing.lines().peekable();
    let instructions = survey.steps.iter().map(|step| {
        let start = step.offset as usize;
        let bytes = &code.bytes[start..code.bytes.len().min(start + step.size as usize)];
        while listed.next_if(|line| line.offset < start).is_some() {}
        let text = listed.next_if(|line| line.offset == start).map(|line| line.text.to_owned());
        let inst = texelc_isa::decode(bytes, target).ok().map(|found| found.0);
        let line = code.lines.binary_search_by_key(&step.offset, |line| line.0).ok();
        Instruction {
            offset: step.offset,
            bytes: bytes.to_vec(),
            text: text.unwrap_or_else(|| program.disassemble(step.offset)),
            live: Registers(step.live),
            line: line.map(|at| code.lines[at].1.clone()),
            layout: inst.and_then(|inst| {
                Some(crate::explain::drawing::operands(&inst, inst.image()?, None, target))
            }),
        }
    });
    let mut instructions: Vec<Instruction> = instructions.collect();
    for block in &survey.blocks {
        let last = &mut instructions[block.steps.end - 1].text;
        if let Some((taken, blank)) =
            block.taken.zip(last.rfind(' ')).filter(|_| !last.contains("setpc"))
        {
            last.replace_range(blank + 1.., &format!("B{taken}"));
        }
    }

    let reached = survey.blocks.iter().filter(|block| block.is_reached);
    let unknown =
        reached.flat_map(|block| &survey.steps[block.steps.clone()]).find(|step| step.is_unknown);
    if let Some(step) = unknown {
        let message = format!(
            "in {name:?}, the check passes over bytes that are no known instruction, first at {:#x}",
            step.offset
        );
        warnings.push(Diagnostic::warning(message).with_help(format!(
            "is the code for {}, in wave{}?",
            target.gpu(),
            target.wave_size()
        )));
    }
    if !survey.is_complete {
        let message =
            format!("{name:?} has too many paths or findings, so there may be more findings");
        warnings.push(Diagnostic::warning(message));
    }
    let (statistics, limit) = statistics(code, declared);
    let blocks = survey.blocks.iter().map(|block| Block {
        instructions: block.steps.clone(),
        successors: block.successors().collect(),
        in_loop: block.in_loop,
        is_reached: block.is_reached,
    });
    let loops = survey.loops.iter().map(|each| Loop {
        header: each.header,
        parent: each.parent,
        depth: each.depth,
    });
    let findings = survey.breaches.iter().map(|breach| {
        let (rule, message) = (rule(breach.kind), &breach.message);
        let message =
            message.strip_prefix(&format!("hazard {rule}: ")).unwrap_or(message).to_owned();
        Finding { rule, instruction: breach.step, cause: breach.cause, message }
    });
    Function {
        name: name.clone(),
        target,
        statistics,
        declared_vgprs: code.config.map(|config| config.vgprs),
        limit,
        instructions,
        blocks: blocks.collect(),
        loops: loops.collect(),
        findings: findings.collect(),
        is_checked_whole: survey.is_complete && unknown.is_none(),
    }
}
