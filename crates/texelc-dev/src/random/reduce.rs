//! Shrinks a failing shader for as long as it goes on failing.

use super::shader::{Exit, Operand, Shader};

/// Each attempt compiles the shader, and a failure that needs a large one would take thousands.
const MAX_ATTEMPTS: u32 = 1000;

struct Reducer<F> {
    shader: Shader,
    fails: F,
    changed: bool,
    attempts_left: u32,
}

pub fn reduce(shader: Shader, fails: impl FnMut(&Shader) -> bool) -> Shader {
    let mut reducer = Reducer { shader, fails, changed: true, attempts_left: MAX_ATTEMPTS };
    while std::mem::take(&mut reducer.changed) {
        reducer.simplify_exits();
        reducer.delete_statements();
        reducer.remove_blocks();
        if !reducer.changed {
            reducer.replace_operands();
        }
    }
    reducer.shader
}

impl<F: FnMut(&Shader) -> bool> Reducer<F> {
    /// Keeps a change if the shader still fails.
    fn attempt(&mut self, change: impl FnOnce(&mut Shader)) -> bool {
        let Some(left) = self.attempts_left.checked_sub(1) else { return false };
        self.attempts_left = left;
        let mut candidate = self.shader.clone();
        change(&mut candidate);
        let fails = (self.fails)(&candidate);
        if fails {
            (self.shader, self.changed) = (candidate, true);
        }
        fails
    }

    fn is_reachable(&self, block: usize) -> bool {
        block == 0 || !self.shader.predecessors()[block].is_empty()
    }

    /// The reachable statements, as a block and an index.
    fn statements(&self) -> Vec<(usize, usize)> {
        let blocks = (0..self.shader.blocks.len()).filter(|&block| self.is_reachable(block));
        blocks
            .flat_map(|block| {
                (0..self.shader.blocks[block].statements.len()).map(move |index| (block, index))
            })
            .collect()
    }

    fn simplify_exits(&mut self) {
        for block in 0..self.shader.blocks.len() {
            let exit = self.shader.blocks[block].exit.clone();
            if matches!(exit, Exit::Jump(_) | Exit::Return) || !self.is_reachable(block) {
                continue;
            }
            // The last target first: it leaves a loop, where the other would make it endless.
            let mut simpler: Vec<Exit> = exit.targets().into_iter().rev().map(Exit::Jump).collect();
            if let Exit::Switch(variable, default, cases) = exit {
                simpler.extend((0..cases.len()).map(|skip| {
                    Exit::Switch(variable, default, [&cases[..skip], &cases[skip + 1..]].concat())
                }));
            }
            simpler.into_iter().any(|exit| self.attempt(|shader| shader.blocks[block].exit = exit));
        }
    }

    fn delete_statements(&mut self) {
        let mut length = self.statements().len().next_power_of_two();
        while length > 1 {
            length /= 2;
            for run in self.statements().rchunks(length) {
                self.attempt(|shader| {
                    run.iter().rev().for_each(|&(block, index)| {
                        drop(shader.blocks[block].statements.remove(index))
                    })
                });
            }
        }
    }

    /// Merges a block into its only predecessor, or goes round it if it is empty.
    fn remove_blocks(&mut self) {
        for block in 1..self.shader.blocks.len() {
            let (predecessors, own) =
                (self.shader.predecessors().swap_remove(block), self.shader.blocks[block].clone());
            match (&predecessors[..], &own.exit) {
                (&[from], _) if matches!(self.shader.blocks[from].exit, Exit::Jump(_)) => self
                    .attempt(|shader| {
                        shader.blocks[from].statements.extend(own.statements);
                        shader.blocks[from].exit = own.exit;
                    }),
                ([_, ..], &Exit::Jump(next)) if own.statements.is_empty() && next != block => self
                    .attempt(|shader| {
                        let targets =
                            shader.blocks.iter_mut().flat_map(|from| from.exit.targets_mut());
                        targets
                            .filter(|target| **target == block)
                            .for_each(|target| *target = next);
                    }),
                _ => false,
            };
        }
    }

    fn replace_operands(&mut self) {
        for (block, index) in self.statements() {
            for (position, operand) in
                self.shader.blocks[block].statements[index].operands.clone().into_iter().enumerate()
            {
                if let Operand::Variable(variable) = operand {
                    let constant =
                        Operand::Constant(self.shader.variables[variable].default.into());
                    self.attempt(|shader| {
                        shader.blocks[block].statements[index].operands[position] = constant
                    });
                }
            }
        }
    }
}
