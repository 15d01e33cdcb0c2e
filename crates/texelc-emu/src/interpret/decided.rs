//! Finds the steps that a branch on a constant may take out of their loop.
//!
//! In `loop { if x { b = ballot; if false { continue } break } }`, the ballot sees the lanes of one
//! round. Once a compiler drops the dead edge, it lies after the loop and sees those of all rounds.
//! Both are right.

use super::Caution;
use super::order::{Visit, sweep};
use super::program::{Action, Block, Exit, Program};
use super::registers::Registers;
use crate::word::Word;

pub fn mark_loose_steps(program: &mut Program) {
    let has_loop = program.order.iter().any(|visit| matches!(visit, Visit::Repeat { .. }));
    if !has_loop || !program.steps.iter().any(|step| matches!(step.action, Action::Cross(_))) {
        return;
    }
    let decided = sweep(&live_successors(program));
    let mut places = vec![usize::MAX; program.blocks.len()];
    // For each head of a loop that remains, that loop's places.
    let mut loops = vec![None; program.blocks.len()];
    for (place, &visit) in decided.iter().enumerate() {
        match visit {
            Visit::Block(block) => places[block as usize] = place,
            Visit::Repeat { head, position } => {
                loops[head as usize] = Some(position as usize..place)
            }
        }
    }
    for (end, &visit) in program.order.iter().enumerate() {
        let Visit::Repeat { head, position } = visit else { continue };
        let Some(remaining) = &loops[head as usize] else { continue };
        for &visit in &program.order[position as usize..end] {
            if let Visit::Block(block) = visit
                && !remaining.contains(&places[block as usize])
            {
                let steps = &mut program.steps[program.blocks[block as usize].steps.clone()];
                steps.iter_mut().for_each(|step| step.may_leave_loop = true);
            }
        }
    }
}

/// Each block's successors, without those that a constant rules out.
fn live_successors(program: &Program) -> Vec<Vec<u32>> {
    let mut registers = Registers::new(program.widths.len(), 1);
    let mut is_constant = vec![false; program.widths.len()];
    for &(slot, word) in &program.constants {
        registers.set(slot, 0, word, program.width(slot));
        is_constant[slot as usize] = true;
    }
    for step in &program.steps {
        if step.inputs.iter().all(|&slot| is_constant[slot as usize]) {
            match &step.action {
                Action::Pure(pure) => pure.run(program, step, 1, Caution::Guess, &mut registers),
                Action::Wide(wide) => wide.run(program, step, 1, Caution::Guess, &mut registers),
                _ => continue,
            }
            step.outputs.iter().for_each(|&slot| is_constant[slot as usize] = true);
        }
    }
    let successors = |block: &Block| match &block.exit {
        Exit::Branch(slot, cases) if is_constant[*slot as usize] => {
            let Word { bits, .. } = registers.get(*slot, 0);
            let edge = cases.iter().position(|&case| case == bits).map_or(0, |case| case + 1);
            vec![block.edges[edge].to]
        }
        _ => block.edges.iter().map(|edge| edge.to).collect(),
    };
    program.blocks.iter().map(successors).collect()
}
