//! Cuts a function into basic blocks.

use crate::wave::program::{Program, Step};
use std::ops::Range;
use texelc_isa::Opcode::*;
use texelc_isa::OperandKind;

/// The most instructions between `s_getpc_b64` and `s_setpc_b64` in a long branch.
const LONG_BRANCH: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub steps: Range<usize>,
    /// Where its last instruction may jump, and the block that it may run on into.
    pub taken: Option<usize>,
    pub next: Option<usize>,
    pub predecessors: Vec<usize>,
    /// It may run off the end of the function, into the next part of the shader.
    pub returns: bool,
    /// It may go to a place that is unknown, or is no instruction of the function.
    pub escapes: bool,
    pub is_reached: bool,
    /// The innermost loop that holds it.
    pub in_loop: Option<usize>,
}

impl Block {
    pub fn successors(&self) -> impl Iterator<Item = usize> + use<> {
        self.next.into_iter().chain(self.taken.filter(|&taken| Some(taken) != self.next))
    }
}

pub(super) fn is_call(step: &Step) -> bool {
    matches!(step.inst.opcode, s_swappc_b64 | s_call_b64)
}

/// The target of `s_getpc_b64`, the addition of a constant, and the `s_setpc_b64` that ends `steps`.
fn long_target(steps: &[Step]) -> Option<i64> {
    let (jump, before) = steps.split_last()?;
    let before = &before[before.len().saturating_sub(LONG_BRANCH)..];
    let pair = jump.inst.srcs[0];
    let first = before
        .iter()
        .rposition(|step| step.inst.opcode == s_getpc_b64 && step.inst.defs[0] == pair)?;
    let sum = before[first..].iter().map(|step| &step.inst).find(|inst| {
        matches!(inst.opcode, s_add_u32 | s_sub_u32)
            && inst.defs[0].value == pair.value
            && inst.srcs[1].kind == OperandKind::Literal
    })?;
    let distance =
        i64::from(sum.srcs[1].value as i32) * if sum.opcode == s_sub_u32 { -1 } else { 1 };
    let origin = i64::from(before[first].offset + before[first].size);
    // A tail call's constant is left to the loader, and points into the sequence meanwhile.
    Some(origin + distance).filter(|target| !(origin..=jump.offset.into()).contains(target))
}

/// For a step that ends a block: where it jumps, if it does, and whether it may also run on.
fn exit(program: &Program, index: usize) -> Option<(Option<Option<usize>>, bool)> {
    let step = &program.steps[index];
    let at = |offset: Option<i64>| Some(offset.and_then(|offset| program.step_at(offset as u64)));
    Some(match step.inst.opcode {
        s_endpgm | s_endpgm_saved | s_endpgm_ordered_ps_done | s_code_end => (None, false),
        s_setpc_b64 => (at(long_target(&program.steps[..=index])), false),
        s_rfe_b64 => (at(None), false),
        s_cbranch_join | s_cbranch_g_fork => (at(None), true),
        opcode if opcode.is_branch() && !is_call(step) => {
            let distance = 4 * i64::from(step.inst.mods.simm16() as i16);
            (at(Some(i64::from(step.offset + step.size) + distance)), opcode != s_branch)
        }
        _ => return None,
    })
}

pub(super) fn blocks(program: &Program) -> Vec<Block> {
    let count = program.steps.len();
    let mut starts = vec![0, count];
    for (index, (target, _)) in (0..count).filter_map(|index| Some((index, exit(program, index)?)))
    {
        starts.extend(target.flatten());
        // Padding is one block.
        let is_padding = |index: usize| {
            program.steps.get(index).is_some_and(|step| step.inst.opcode == s_code_end)
        };
        starts.extend((!is_padding(index) || !is_padding(index + 1)).then_some(index + 1));
    }
    starts.sort_unstable();
    starts.dedup();
    let block_at = |step: usize| starts.binary_search(&step).ok().filter(|_| step < count);
    let block = |&[start, end]: &[usize; 2]| {
        let (target, runs_on) = exit(program, end - 1).unwrap_or((None, true));
        Block {
            steps: start..end,
            taken: target.flatten().and_then(block_at),
            next: block_at(end).filter(|_| runs_on),
            returns: runs_on && end == count || target == Some(Some(count)),
            escapes: target == Some(None),
            ..Block::default()
        }
    };
    let mut blocks: Vec<Block> = starts.array_windows().map(block).collect();
    let mut work = Vec::from_iter((count > 0).then_some(0));
    while let Some(index) = work.pop() {
        if !std::mem::replace(&mut blocks[index].is_reached, true) {
            for successor in blocks[index].successors() {
                blocks[successor].predecessors.push(index);
                work.push(successor);
            }
        }
    }
    blocks
}
