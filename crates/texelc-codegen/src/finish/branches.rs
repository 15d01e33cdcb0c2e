//! Simplifies the blocks' exits and turns them into branch instructions.

use super::code::{BlockId, Code, Exit};
use super::node::{Node, Note, immediate};
use crate::table::Table;
use texelc_isa::Opcode::{self, *};
use texelc_isa::Target;

/// Up to this many instructions cost less to run with no lanes than to branch over.
const SKIP_THRESHOLD: usize = 12;

#[derive(Debug, Default)]
pub struct Branches {
    renamed: Table<BlockId, BlockId>,
    predecessors: Table<BlockId, u32>,
    stack: Vec<BlockId>,
}

impl Branches {
    /// Leaves the fewest blocks and exits that do the same.
    pub fn simplify(&mut self, code: &mut Code) {
        if code.blocks.len() > 1 {
            drop_short_skips(code);
            self.thread_empty_blocks(code);
            self.count_predecessors(code);
            self.drop_and_merge_blocks(code);
        }
    }

    fn thread_empty_blocks(&mut self, code: &mut Code) {
        self.renamed.refill(code.blocks.keys());
        for id in code.blocks.keys().rev() {
            let block = &mut code.blocks[id];
            block.exit.retarget(|next| self.renamed[next]);
            match block.exit {
                Exit::Branch { taken, otherwise, .. } if taken == otherwise => {
                    block.exit = Exit::Jump(taken)
                }
                _ => {}
            }
            if let (Exit::Jump(next), true) = (block.exit, block.span.is_empty()) {
                self.renamed[id] = next;
            }
        }
        // Back edges come before their targets in that walk.
        code.blocks.values_mut().for_each(|block| block.exit.retarget(|next| self.renamed[next]));
    }

    fn count_predecessors(&mut self, code: &Code) {
        self.predecessors.reset(code.blocks.len(), 0);
        self.stack.push(BlockId::ENTRY);
        while let Some(block) = self.stack.pop() {
            self.predecessors[block] += 1;
            if self.predecessors[block] == 1 {
                self.stack.extend(code.blocks[block].exit.successors());
            }
        }
    }

    fn drop_and_merge_blocks(&mut self, code: &mut Code) {
        if code
            .blocks
            .iter()
            .any(|(id, block)| self.predecessors[id] == 0 && !block.span.is_empty())
        {
            code.rewrite(|code, block, ids| {
                if self.predecessors[block] > 0 {
                    code.order.extend(ids);
                }
            });
        }
        let mut kept = BlockId::ENTRY;
        for id in code.blocks.keys().filter(|&id| self.predecessors[id] > 0) {
            let block = code.blocks[id].clone();
            match code.blocks.as_mut_slice()[..kept.0 as usize].last_mut() {
                Some(previous) if previous.exit == Exit::Jump(id) && self.predecessors[id] == 1 => {
                    (previous.span.end, previous.exit) = (block.span.end, block.exit);
                }
                _ => {
                    (code.blocks[kept], self.renamed[id]) = (block, kept);
                    kept = kept.next();
                }
            }
        }
        code.blocks.truncate(kept.0 as usize);
        code.blocks.values_mut().for_each(|block| block.exit.retarget(|next| self.renamed[next]));
    }
}

/// Whether running it with no lanes is cheap and changes nothing but registers.
fn is_harmless(node: &Node) -> bool {
    let opcode = node.inst.opcode;
    let ignores_exec =
        opcode.has_scalar_result() || opcode == v_writelane_b32 || opcode.is_matrix();
    let is_vector = node.unit.is_vector_alu() && !ignores_exec;
    let is_scalar = node.unit == super::node::Unit::ScalarAlu && !node.writes.is_empty();
    (is_vector || is_scalar) && !matches!(node.note, Note::Verbatim)
}

/// Removes an `s_cbranch_execz` over a short run of harmless instructions. The run may span several
/// blocks if each jumps forward to the next. The walk goes backwards, so that the inner skip of
/// `if a { if b { x } y }` is gone, and no longer ends the run, when the outer one is looked at.
fn drop_short_skips(code: &mut Code) {
    for id in code.blocks.keys().rev() {
        let Exit::Branch { test: s_cbranch_execz, taken, otherwise } = code.blocks[id].exit else {
            continue;
        };
        let join = match &code.blocks[taken] {
            edge if edge.is_edge => edge.exit.successors().next().unwrap_or(taken),
            _ => taken,
        };
        let (mut next, mut previous, mut length) = (otherwise, id, 0);
        for _ in 0..SKIP_THRESHOLD {
            if next == join {
                code.blocks[id].exit = Exit::Jump(otherwise);
                break;
            }
            length += code.ids(next).len();
            let Exit::Jump(after) = code.blocks[next].exit else { break };
            if next <= previous
                || after <= next
                || length > SKIP_THRESHOLD
                || !code.block_nodes(next).all(is_harmless)
            {
                break;
            }
            (previous, next) = (next, after);
        }
    }
}

pub fn inverse(test: Opcode) -> Opcode {
    match test {
        s_cbranch_scc0 => s_cbranch_scc1,
        s_cbranch_scc1 => s_cbranch_scc0,
        s_cbranch_vccz => s_cbranch_vccnz,
        s_cbranch_vccnz => s_cbranch_vccz,
        s_cbranch_execz => s_cbranch_execnz,
        _ => s_cbranch_execz,
    }
}

/// Ends each block with the branches that its exit needs, given the block that follows.
pub fn place(code: &mut Code, target: Target) {
    code.rewrite(|code, block, ids| {
        code.order.extend(ids);
        let exit = code.blocks[block].exit;
        let mut branch = |opcode, to| {
            if opcode != s_branch || to != block.next() {
                code.push(immediate(opcode, 0), target).note = Note::Branch(to);
            }
        };
        match exit {
            Exit::End | Exit::Epilog => {}
            Exit::Jump(to) => branch(s_branch, to),
            // A loop's back edge is the likelier one, so it gets the first branch.
            Exit::Branch { test, taken, otherwise }
                if taken == block.next() || otherwise <= block =>
            {
                branch(inverse(test), otherwise);
                branch(s_branch, taken);
            }
            Exit::Branch { test, taken, otherwise } => {
                branch(test, taken);
                branch(s_branch, otherwise);
            }
        }
    });
}
