//! Drops a move to a register that holds the value already. Without scattered addresses, a
//! coordinate goes back and forth between the tuples of several samples.

use super::code::{BlockId, Code, NodeId};
use super::node::{Node, Note};
use super::registers::RegSet;
use texelc_isa::{Form, Modifiers, Opcode, Operand};

/// The most pairs of equal registers that are kept in mind.
const REMEMBERED: usize = 16;

/// The result and the source of a move of one register.
fn moved(node: &Node) -> Option<[Operand; 2]> {
    let inst = &node.inst;
    let is_plain = matches!(inst.opcode, Opcode::v_mov_b32 | Opcode::s_mov_b32)
        && matches!(inst.form, Form::E32)
        && (node.note, inst.mods) == (Note::None, Modifiers::NONE)
        && (inst.defs[0].is_vgpr() || RegSet::of(inst.defs[0]).sgpr_end() > 0)
        && (inst.srcs[0].is_constant()
            || inst.srcs[0].is_vgpr()
            || RegSet::of(inst.srcs[0]).sgpr_end() > 0);
    is_plain.then(|| [inst.defs[0], inst.srcs[0]])
}

/// Marks the moves as [`NodeId::DROPPED`].
pub fn drop_idle_moves(code: &mut Code, block: BlockId) {
    let (mut equal, mut named) =
        (smallvec::SmallVec::<[[Operand; 2]; REMEMBERED]>::new(), RegSet::EMPTY);
    for position in code.blocks[block].span.clone() {
        let Some(node) = code.nodes.get(code.order[position]) else { continue };
        let pair = moved(node);
        if equal.is_empty() && pair.is_none() {
            continue;
        }
        if let Some([to, from]) = pair {
            let partners = |of: Operand| {
                equal.iter().filter_map(
                    move |&[a, b]| if a == of { Some(b) } else { (b == of).then_some(a) },
                )
            };
            // A scalar is equal to a VGPR only in the active lanes, which is all that a vector move needs.
            let holds = |other: Operand| {
                other == from || to.is_vgpr() && partners(from).any(|it| it == other)
            };
            if partners(to).any(holds) {
                code.order[position] = NodeId::DROPPED;
                continue;
            }
        }
        if node.writes_exec() || node.note == Note::Verbatim {
            equal.clear();
        } else if node.writes.overlaps(&named) {
            named = RegSet::EMPTY;
            equal.retain(|&mut [a, b]| {
                let both = RegSet::of(a) | RegSet::of(b);
                let stays = !both.overlaps(&node.writes);
                named |= if stays { both } else { RegSet::EMPTY };
                stays
            });
        }
        if let Some(pair) = pair {
            if equal.len() == REMEMBERED {
                equal.remove(0);
            }
            equal.push(pair);
            named |= node.writes | RegSet::of(pair[1]);
        }
    }
}
