//! Checks the rules of [`Code`].

use super::code::{BlockId, Code, Exit};
use super::dual::overwrites_partner;
use super::node::{Node, Note};
use super::registers::{EXEC, RegSet};
use crate::table::Table;
use crate::{Error, Result};
use texelc_isa::{Generation, Opcode, OperandType, Target};

pub fn check(code: &Code, has_branches: bool, target: Target) -> Result<()> {
    let (mut is_placed, mut end) = (Table::filled(code.nodes.len(), false), 0);
    for (id, block) in code.blocks.iter() {
        let cause = if std::mem::replace(&mut end, block.span.end) != block.span.start {
            "does not start where the one before ends"
        } else if code.ids(id).iter().any(|&node| {
            is_placed.get_mut(node).is_none_or(|is_placed| std::mem::replace(is_placed, true))
        }) {
            "has a node that was dropped, or that stands twice"
        } else if !code.block_nodes(id).all(|node| node.has_right_bits(target)) {
            "has an instruction whose bits are not the encoder's"
        } else if code.block_nodes(id).any(|node| overwrites_own_source(node, target)) {
            "has an instruction that writes a register before it has read it"
        } else if block.exit.successors().any(|next| next >= code.blocks.next_key()) {
            "leads nowhere"
        } else if block.exit == Exit::Epilog && id.next() != code.blocks.next_key() {
            "runs off the end, but is not the last"
        } else if has_branches && !carries_out_exit(code, id) {
            "has branches that differ from its exit"
        } else {
            continue;
        };
        return Err(Error::internal(format_args!("{id} {cause}")));
    }
    Ok(())
}

/// *dual-overwrite* and *wave64-mask-overlap*, which the emulator lets pass because llc's code has them.
fn overwrites_own_source(node: &Node, target: Target) -> bool {
    let runs_twice = target.generation() >= Generation::Gfx10 && !target.is_wave32();
    let opcode = node.inst.opcode;
    let loses_scalar = || {
        let data = node.inst.srcs.iter().zip(opcode.src_types());
        let mut data = data.filter(|&(_, &ty)| ty != OperandType::LaneMask);
        data.any(|(&source, _)| RegSet::of(source).scalars() & node.writes.scalars() & !EXEC != 0)
    };
    node.note != Note::Verbatim
        && (overwrites_partner(&node.inst, target)
            || runs_twice && (opcode.is_compare() || opcode.has_carry_out()) && loses_scalar())
}

/// Whether the branches, and running on, reach the block's successors and nothing else.
fn carries_out_exit(code: &Code, block: BlockId) -> bool {
    let exit = code.blocks[block].exit;
    let (mut reached, mut runs_on) = (Vec::new(), exit.successors().next().is_some());
    for node in code.block_nodes(block) {
        if let Note::Branch(to) = node.note {
            reached.push(to);
            runs_on &= node.inst.opcode != Opcode::s_branch;
        }
    }
    reached.extend(runs_on.then(|| block.next()));
    exit.successors().all(|next| reached.contains(&next))
        && reached.iter().all(|&to| exit.successors().any(|next| next == to))
}
