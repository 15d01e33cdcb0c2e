//! Folds a move between lanes (DPP) into the one instruction that reads it.
//!
//! A DPP instruction leaves a lane unwritten if its masks leave that lane out, or, without
//! `bound_ctrl`, if the lane that it reads is inactive. Such a lane keeps the *old* operand.

use super::{BlockId, Graph, MachineOp, Marks, Need, Op, Value};
use crate::flow::masks::Masks;
use crate::machine::InstFlags;
use rustc_hash::FxHashMap;
use texelc_isa::Opcode::{self, *};
use texelc_isa::{Flags, Form, Modifiers, Target};

/// The controls up to this one stay within a quad.
const LAST_QUAD_CONTROL: u16 = 0xff;
/// The marks that say in which lanes a node runs.
const LANES: Marks = Marks::WHOLE_WAVE.union(Marks::IN_QUADS);

/// `whole_quad_end` is the node after which helper lanes stop.
pub fn fold_moves(graph: &mut Graph, masks: &Masks, whole_quad_end: Option<Value>, target: Target) {
    if graph.lane_moves.is_empty() {
        return;
    }
    let moves = graph.lane_moves.iter().map(|&exchange| &graph[exchange]);
    let mut blocks: Vec<_> = moves.filter(|it| it.uses > 0).map(|it| it.block).collect();
    blocks.sort_unstable();
    blocks.dedup();
    let last_whole = whole_quad_end.map(|end| last_in_whole_quads(graph, end));
    // A move reads what its user would read only if exec is the same for both. Each has the first
    // node of the stretch in which exec stays.
    let mut stretches = FxHashMap::default();
    for id in blocks {
        let mut quads_are_whole = last_whole.is_some_and(|last| id <= last);
        let mut stretch = graph.blocks[id].start;
        let (mut next, mut has_move) = (Some(stretch), false);
        while let Some(value) = next {
            next = graph.next(value);
            match graph[value].op {
                _ if graph[value].uses == 0 => {}
                Op::Machine(record) if graph.machine_ops[record].flags.contains(InstFlags::DPP) => {
                    let has_all_quad = quads_are_whole
                        && masks.blocks[id].top_level
                        && !graph[value].marks.intersects(LANES);
                    drop_old_operand(graph, value, has_all_quad);
                    stretches.insert(value, stretch);
                    has_move = true;
                }
                Op::Alu(opcode) if has_move => {
                    let is_near = |arg| stretches.get(&arg) == Some(&stretch);
                    fold_into(graph, value, opcode, is_near, target);
                }
                _ => {}
            }
            if graph[value].op.changes_exec() || whole_quad_end == Some(value) {
                (stretch, quads_are_whole) = (value, false);
            }
        }
    }
}

/// The last block that starts with whole quads: where the mode ends, or where exec first changes.
fn last_in_whole_quads(graph: &Graph, end: Value) -> BlockId {
    let has_change = |id| match id {
        BlockId::ENTRY => graph.order(id).any(|value| graph[value].op.changes_exec()),
        _ => graph.blocks[id].kills,
    };
    let last = graph[end].block;
    BlockId::ENTRY.through(last).find(|&id| has_change(id)).unwrap_or(last)
}

fn has_full_masks(modifiers: Modifiers) -> bool {
    modifiers.row_mask() == 15 && modifiers.bank_mask() == 15
}

fn writes_all_lanes(modifiers: Modifiers) -> bool {
    has_full_masks(modifiers) && modifiers.has(Flags::BOUND_CTRL)
}

/// Saves the copy of the old operand, where no lane keeps it.
fn drop_old_operand(graph: &mut Graph, exchange: Value, has_all_quad: bool) {
    let (Op::Machine(record), old) = (graph[exchange].op, graph.arg(exchange, 1)) else { return };
    // What dies here could be the node that keeps the helper lanes running.
    let stays_alive = graph[old].uses > 1 || graph[old].op.is_constant();
    let modifiers = &mut graph.machine_ops[record].modifiers;
    if has_all_quad && has_full_masks(*modifiers) && modifiers.dpp_ctrl() <= LAST_QUAD_CONTROL {
        modifiers.flags.insert(Flags::BOUND_CTRL);
    }
    if writes_all_lanes(*modifiers) && stays_alive {
        graph.args_mut(exchange)[1] = Value::UNDEFINED;
        graph[old].uses -= 1;
        graph[Value::UNDEFINED].uses += 1;
    }
}

/// The opcode that has the operand at `position` first, and the value of that operand which leaves
/// the other as it is. An integer `subrev` is missing since it would permute its second operand.
fn with_first(opcode: Opcode, position: usize) -> Option<(Opcode, Option<u32>)> {
    Some(match opcode {
        v_sub_f32 if position == 1 => (v_subrev_f32, None),
        v_sub_nc_u32 if position == 1 => return None,
        v_add_f32 | v_sub_f32 | v_mul_f32 | v_min_f32 | v_max_f32 | v_sub_nc_u32 => (opcode, None),
        v_add_nc_u32 | v_or_b32 | v_xor_b32 | v_max_u32 => (opcode, Some(0)),
        v_and_b32 | v_min_u32 => (opcode, Some(u32::MAX)),
        v_min_i32 => (opcode, Some(i32::MAX as u32)),
        v_max_i32 => (opcode, Some(i32::MIN as u32)),
        _ => return None,
    })
}

fn fold_into(
    graph: &mut Graph,
    user: Value,
    opcode: Opcode,
    is_near: impl Fn(Value) -> bool,
    target: Target,
) -> Option<()> {
    let (args, own_marks) = (graph.plain::<2>(user, opcode)?, graph[user].marks);
    let position = args.iter().position(|&arg| {
        let marks = own_marks & LANES | Marks::CONVERGENT;
        graph[arg].uses == 1 && graph[arg].marks == marks && is_near(arg)
    })?;
    let (exchange, other) = (args[position], args[1 - position]);
    let (opcode, identity) = with_first(opcode, position)?;
    let Op::Machine(record) = graph[exchange].op else { return None };
    let (source, old) = (graph.arg(exchange, 0), graph.arg(exchange, 1));
    let is_neutral = |identity| old == Value::UNDEFINED || graph.constant(old) == Some(identity);
    let unwritten = match writes_all_lanes(graph.machine_ops[record].modifiers) {
        _ if !opcode.has_form(Form::Dpp16, target) => return None,
        true if old == Value::UNDEFINED => old,
        false if identity.is_some_and(is_neutral) => other,
        _ => return None,
    };
    let needs = &[Need::Vgpr, Need::Vgpr, Need::Tied];
    graph.machine_ops[record] = MachineOp { op: opcode.into(), needs, ..graph.machine_ops[record] };
    graph.set_args(user, &[source, other, unwritten]);
    (graph[user].op, graph[user].marks) = (Op::Machine(record), own_marks | Marks::CONVERGENT);
    graph[exchange].uses = 0;
    graph[old].uses -= 1;
    graph[unwritten].uses += 1;
    Some(())
}
