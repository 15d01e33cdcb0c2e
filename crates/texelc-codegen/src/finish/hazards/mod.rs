//! Hazards: sequences that the hardware gets wrong unless something separates them.
//!
//! Each generation has a state machine that runs over all paths. `docs/output.md` lists the
//! triggers and cures, under the names that stand in italics here and that the emulator reports.

mod dot;
mod gfx10;
mod gfx11;
mod gfx12;
mod gfx6;
mod matrix;
mod replay;

use super::code::{BlockId, Code, Exit, NodeId};
use super::counters::{Counter, Counts, Depctr};
use super::dataflow::{Solver, State};
use super::node::{Node, Unit, immediate};
use texelc_isa::{Feature, Generation, Inst, Opcode, Operand, Target};

/// What to put before an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cure {
    wait_states: u8,
    steps: Steps,
    depctr: Depctr,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    struct Steps: u8 {
        /// A vector move that changes nothing.
        const VECTOR_FILLER = 1;
        /// A scalar move that changes nothing.
        const SCALAR_FILLER = 2;
        const DRAIN_STORES = 4;
        /// The wait fields of a parameter load are to be set.
        const PARAMETER_WAITS = 8;
        const VECTOR_NOP = 16;
    }
}

#[derive(Debug, Default)]
pub struct Hazards {
    gfx6: Solver<gfx6::Recent>,
    gfx10: Solver<gfx10::Recent>,
    gfx11: Solver<gfx11::Recent>,
    gfx12: Solver<gfx12::Recent>,
    matrix: Solver<matrix::Recent>,
    dot: Solver<dot::Recent>,
}

impl Hazards {
    pub fn insert(&mut self, code: &mut Code, target: Target, general_paths: bool) {
        if target.has(Feature::RequiredExportPriority) {
            set_export_priority(code, target);
        }
        if target.generation() >= Generation::Gfx11
            && code.nodes.values().any(|node| node.inst.opcode.is_matrix())
        {
            cure_all(&mut self.matrix, code, target, general_paths);
        }
        if target.has(Feature::Gfx90aInsts)
            && code.nodes.values().any(|node| node.inst.opcode.is_dot_product())
        {
            cure_all(&mut self.dot, code, target, general_paths);
        }
        match target.generation() {
            Generation::Gfx12 => cure_all(&mut self.gfx12, code, target, general_paths),
            Generation::Gfx11 => cure_all(&mut self.gfx11, code, target, general_paths),
            Generation::Gfx10 if !general_paths && !gfx10::may_have_hazards(code, target) => {}
            Generation::Gfx10 => cure_all(&mut self.gfx10, code, target, general_paths),
            _ => cure_all(&mut self.gfx6, code, target, general_paths),
        }
    }
}

fn cure_all<S: State<Need = Cure>>(
    solver: &mut Solver<S>,
    code: &mut Code,
    target: Target,
    general_paths: bool,
) {
    solver.solve(code, target, general_paths);
    solver.meet_needs(code, |code, block, id, cure| {
        apply(cure, code, id, target);
        if cure.steps.contains(Steps::PARAMETER_WAITS) {
            let distance = vector_use_distance(
                code,
                code.blocks[block].span.start,
                &code[id],
                block == BlockId::ENTRY,
            );
            let mods = &mut code.nodes[id].inst.mods;
            *mods = mods.with_wait_vdst(distance);
            if target.generation() >= Generation::Gfx12 {
                *mods = mods.with_wait_vsrc((!cure.depctr.contains(Depctr::VM_VSRC)).into());
            }
        }
        true
    });
}

fn apply(mut cure: Cure, code: &mut Code, id: NodeId, target: Target) {
    let first_source = code[id].inst.srcs[0].plain();
    if code[id].unit == Unit::ParamLoad && target.generation() >= Generation::Gfx12 {
        cure.depctr -= Depctr::VM_VSRC;
    }
    let mut push = |inst| _ = code.push(inst, target);
    if !cure.depctr.is_empty() {
        push(cure.depctr.instruction(target));
    }
    if cure.steps.contains(Steps::VECTOR_FILLER) {
        push(Inst::new(Opcode::v_mov_b32, &[first_source], &[first_source]));
        if target.generation() == Generation::Gfx11 {
            // The filler's own write must not be half forwarded.
            push(Depctr::VA_VDST.instruction(target));
        }
    }
    if cure.steps.contains(Steps::VECTOR_NOP) {
        push(Inst::new(Opcode::v_nop, &[], &[]));
    }
    if cure.steps.contains(Steps::SCALAR_FILLER) {
        push(Inst::new(Opcode::s_mov_b32, &[Operand::NULL], &[Operand::int(0)]));
    }
    if cure.steps.contains(Steps::DRAIN_STORES) {
        Counts::zero(&[Counter::Store]).instructions(target, &mut push);
    }
    if cure.wait_states > 0 {
        push(immediate(Opcode::s_nop, u16::from(cure.wait_states) - 1));
    }
}

/// *lds-direct-valu* (GFX11 and later): a parameter load may overtake a vector instruction
/// that uses its destination. Gives how many of those since `start` may still be outstanding.
fn vector_use_distance(code: &Code, start: usize, load: &Node, is_entry: bool) -> u8 {
    const UNLIMITED: u8 = 15;
    const WINDOW: usize = 64;
    let earlier = &code.order[start..];
    let (mut distance, mut in_order) = (0, true);
    for node in earlier.iter().rev().take(WINDOW).map(|&id| &code[id]) {
        if node.waits_for_vector_alu() || distance == UNLIMITED {
            return UNLIMITED;
        }
        if node.unit.is_vector_alu() {
            // Transcendentals finish out of order, which makes any count but 0 meaningless.
            in_order &= node.unit != Unit::Transcendental;
            if (node.reads | node.writes).overlaps(&load.writes) {
                return if in_order { distance } else { 0 };
            }
            distance += 1;
        }
    }
    if is_entry && earlier.len() <= WINDOW { UNLIMITED } else { 0 }
}

/// *export-priority* (GFX11.5): a shader that exports runs at raised priority, and drops it after
/// each run of exports until they are done. The program's own priorities rise with it.
fn set_export_priority(code: &mut Code, target: Target) {
    const NORMAL: u16 = 2;
    const HIGHEST: u16 = 3;
    if !code.order.iter().any(|&id| code[id].unit == Unit::Export) {
        return;
    }
    code.rewrite(|code, block, ids| {
        if block == BlockId::ENTRY {
            code.push(immediate(Opcode::s_setprio, NORMAL), target);
        }
        for (position, &id) in ids.iter().enumerate() {
            code.order.push(id);
            let inst = &mut code.nodes[id].inst;
            if inst.opcode == Opcode::s_setprio {
                inst.mods =
                    inst.mods.with_simm16(((inst.mods.simm16() & HIGHEST) + NORMAL).min(HIGHEST));
            }
            let rest = &ids[position + 1..];
            if code[id].unit != Unit::Export
                || rest.first().is_some_and(|&next| code[next].unit == Unit::Export)
            {
                continue;
            }
            let ends = code.blocks[block].exit == Exit::End && rest.len() == 1;
            code.push(immediate(Opcode::s_setprio, 0), target);
            if !ends {
                code.push(immediate(Opcode::s_waitcnt_expcnt, 0), target).inst.srcs[0] =
                    Operand::NULL;
            }
            code.push(immediate(Opcode::s_nop, 0), target);
            code.push(immediate(Opcode::s_nop, 0), target);
            if !ends {
                code.push(immediate(Opcode::s_setprio, NORMAL), target);
            }
        }
    });
}

/// *vcmpx-permlane* (GFX10.1, GFX11, GFX12): the permutation may see the old exec mask.
/// `exposed` is whether the last vector instruction wrote exec. Gives whether to put another between.
#[inline(always)]
fn permlane_follows_cmpx(exposed: &mut bool, node: &Node, target: Target) -> bool {
    use Opcode::*;
    if !node.unit.is_vector_alu() || node.inst.opcode == v_nop {
        return false;
    }
    let was_exposed = std::mem::replace(exposed, node.writes_exec());
    was_exposed
        && target.has(Feature::VcmpxPermlaneHazard)
        && matches!(node.inst.opcode, v_permlane16_b32 | v_permlanex16_b32 | v_permlane64_b32)
}

/// Sets `into` to `merged`, and says whether that changed it.
fn update<T: PartialEq>(into: &mut T, merged: T) -> bool {
    let changed = *into != merged;
    *into = merged;
    changed
}
