//! Dual issue (VOPD, wave32 on GFX11 and later): joins pairs of independent short instructions.

use super::code::{Code, NodeId};
use super::node::{Node, Note, Unit};
use super::registers::RegSet;
use super::shrink::commute;
use texelc_isa::{Form, Generation, Inst, Opcode, Operand, Target, encode};

/// How far an instruction may move up to meet its partner.
const WINDOW: usize = 8;
const TAKEN: NodeId = NodeId::DROPPED;

fn can_pair(node: &Node, target: Target) -> bool {
    node.unit == Unit::VectorAlu
        && node.inst.form == Form::E32
        && node.note == Note::None
        && node.inst.opcode.is_dual_second(target)
        // *dual-select*
        && !(node.inst.opcode == Opcode::v_cndmask_b32 && RegSet::of(node.inst.srcs[0]).scalars() != 0)
}

/// A legal pair of the two, in either order and with either's sources swapped.
fn join(a: &Inst, b: &Inst, target: Target) -> Option<Inst> {
    // *dual-parity* (GFX11): like sources of one parity may lose their interlock, although the
    // encoding only needs them in different ones of four banks.
    let banks: u32 = if target.generation() == Generation::Gfx11 { 2 } else { 4 };
    let shares_bank = |x: Operand, y: Operand| {
        x.is_vgpr() && y.is_vgpr() && (x.value ^ y.value).is_multiple_of(banks)
    };
    let arranged = |inst: &Inst, swaps: bool| {
        let mut copy = *inst;
        (!swaps || inst.srcs[0].is_vgpr() && commute(&mut copy, target)).then_some(copy)
    };
    [[false, false], [false, true], [true, false], [true, true]].into_iter().find_map(|swaps| {
        let [x, y] = swaps.map(usize::from);
        if shares_bank(a.srcs[x], b.srcs[y]) || shares_bank(a.srcs[1 - x], b.srcs[1 - y]) {
            return None;
        }
        let (a, b) = (arranged(a, swaps[0])?, arranged(b, swaps[1])?);
        let pair =
            if a.opcode.is_dual_first(target) { Inst::dual(&a, &b) } else { Inst::dual(&b, &a) };
        (!overwrites_partner(&pair, target) && encode(&pair, target).is_ok()).then_some(pair)
    })
}

/// *dual-overwrite* (GFX12): the first half of a pair may not write a source of the second.
pub fn overwrites_partner(pair: &Inst, target: Target) -> bool {
    target.generation() >= Generation::Gfx12
        && pair.halves().is_some_and(|[x, y]| y.sources().any(|source| source == x.defs[0]))
}

pub fn pair(code: &mut Code, target: Target) {
    for block in code.blocks.keys() {
        let span = code.blocks[block].span.clone();
        for position in span.clone() {
            let id = code.order[position];
            if id == TAKEN || !can_pair(&code[id], target) {
                continue;
            }
            let later = &code.order[position + 1..span.end.min(position + 1 + WINDOW)];
            if let Some((distance, pair)) = find_partner(code, &code[id], later, target) {
                code.order[position + 1 + distance] = TAKEN;
                code.nodes[id].inst = pair;
                code.nodes[id].describe(target);
            }
        }
    }
    code.remove_dropped();
}

fn find_partner(
    code: &Code,
    first: &Node,
    later: &[NodeId],
    target: Target,
) -> Option<(usize, Inst)> {
    // What the partner would pass. Both halves read before either writes.
    let (mut written, mut read) = (first.writes, RegSet::EMPTY);
    for (distance, &id) in later.iter().enumerate().filter(|&(_, &id)| id != TAKEN) {
        let node = &code[id];
        if !node.unit.is_alu() {
            break;
        }
        if can_pair(node, target)
            && (node.inst.defs[0].value ^ first.inst.defs[0].value) & 1 != 0
            && !written.overlaps(&(node.reads | node.writes))
            && !read.overlaps(&node.writes)
            && let Some(pair) = join(&first.inst, &node.inst, target)
        {
            return Some((distance, pair));
        }
        written |= node.writes;
        read |= node.reads;
    }
    None
}
