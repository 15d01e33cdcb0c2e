//! Tidies the scalar code that handles exec, with the help of scalar liveness.

use super::branches::inverse;
use super::code::{BlockId, Code, Exit, NodeId};
use super::idle_moves::drop_idle_moves;
use super::node::{AND, MOV, Node, Note, Unit, exec, for_mask};
use super::registers::{EXEC, RegSet, SCC, Scalars, VCC};
use crate::table::Table;
use texelc_isa::Opcode::{self, *};
use texelc_isa::{Feature, Form, Generation, Inst, Operand, Target};

/// How far back a pattern's first instruction may be.
const WINDOW: usize = 12;
/// Liveness that has not settled after this many sweeps is given up, to keep the time linear.
const MAX_SWEEPS: usize = 8;
const DROPPED: NodeId = NodeId::DROPPED;

#[derive(Clone, Copy, Debug, Default)]
struct Liveness {
    read_first: Scalars,
    written: Scalars,
    live_in: Scalars,
    predecessors: u32,
}

#[derive(Debug, Default)]
pub struct Peephole {
    liveness: Table<BlockId, Liveness>,
}

impl Peephole {
    pub fn run(&mut self, code: &mut Code, target: Target) {
        self.find_liveness(code);
        for block in code.blocks.keys().rev() {
            let live = self.live_out(code, block);
            // A gate is a block of its own, though only the block before it leads there.
            let goes_on = block != BlockId::ENTRY
                && self.liveness[block].predecessors == 1
                && code.blocks[BlockId(block.0 - 1)].exit == Exit::Jump(block);
            let start = code.blocks[BlockId(block.0 - u32::from(goes_on))].span.start;
            self.liveness[block].live_in = tidy_block(code, block, start, live, target);
            if code.blocks[block].has_copies {
                drop_idle_moves(code, block);
            }
        }
        code.remove_dropped();
    }

    fn live_out(&self, code: &Code, block: BlockId) -> Scalars {
        let successors = code.blocks[block].exit.successors();
        successors.fold(0, |live, next| live | self.liveness[next].live_in)
    }

    fn find_liveness(&mut self, code: &Code) {
        self.liveness.reset(code.blocks.len(), Liveness::default());
        let mut has_loop = false;
        for (id, block) in code.blocks.iter() {
            for next in block.exit.successors() {
                self.liveness[next].predecessors += 1;
                has_loop |= next <= id;
            }
        }
        if !has_loop {
            // Tidying goes backwards, and so finds the liveness of code without loops itself.
            return;
        }
        for (liveness, block) in self.liveness.values_mut().zip(code.blocks.keys()) {
            liveness.read_first = tested(code.blocks[block].exit);
            for node in code.block_nodes(block).rev() {
                liveness.read_first =
                    liveness.read_first & !node.writes.scalars() | node.reads.scalars();
                liveness.written |= node.writes.scalars();
            }
        }
        for _ in 0..MAX_SWEEPS {
            let mut changed = false;
            for block in code.blocks.keys().rev() {
                let live_out = self.live_out(code, block);
                let liveness = &mut self.liveness[block];
                let live_in = live_out & !liveness.written | liveness.read_first;
                changed |= std::mem::replace(&mut liveness.live_in, live_in) != live_in;
            }
            if !changed {
                return;
            }
        }
        self.liveness.values_mut().for_each(|liveness| liveness.live_in = Scalars::MAX);
    }
}

fn tested(exit: Exit) -> Scalars {
    match exit {
        Exit::Branch { test: s_cbranch_scc0 | s_cbranch_scc1, .. } => SCC,
        Exit::Branch { test: s_cbranch_vccz | s_cbranch_vccnz, .. } => VCC,
        Exit::Branch { .. } => EXEC,
        _ => 0,
    }
}

/// Whether it only computes its result, and sets SCC to whether that is not zero.
fn is_logic(opcode: Opcode) -> bool {
    matches!(
        opcode,
        s_and_b32
            | s_and_b64
            | s_or_b32
            | s_or_b64
            | s_xor_b32
            | s_xor_b64
            | s_andn2_b32
            | s_andn2_b64
            | s_orn2_b32
            | s_orn2_b64
            | s_not_b32
            | s_not_b64
            | s_wqm_b32
            | s_wqm_b64
            | s_bfe_u32
            | s_lshl_b32
            | s_lshr_b32
    )
}

fn has_no_side_effect(opcode: Opcode) -> bool {
    is_logic(opcode)
        || matches!(
            opcode,
            s_mov_b32 | s_mov_b64 | s_movk_i32 | s_and_saveexec_b32 | s_and_saveexec_b64
        )
}

/// Works backwards through a block, and gives what is live at its start. Patterns may reach back
/// to the position `start`.
fn tidy_block(
    code: &mut Code,
    block: BlockId,
    start: usize,
    mut live: Scalars,
    target: Target,
) -> Scalars {
    let span = code.blocks[block].span.clone();
    if branches_on_vcc(code, block, live, target) {
        code.order[span.end - 1] = DROPPED;
    }
    test_for_nonzero(code, block, live, target);
    live |= tested(code.blocks[block].exit);
    let mut end = span.end;
    loop {
        // Most instructions only change what is live.
        let (nodes, mut ids) = (code.nodes.as_slice(), code.order[span.start..end].iter());
        let (id, is_identity) = loop {
            let Some(&id) = ids.next_back() else { return live };
            let Some(node) = nodes.get(id.as_u32() as usize) else { continue };
            if node.unit == Unit::ScalarAlu && !matches!(node.note, Note::Verbatim) {
                let inst = &node.inst;
                break (id, MOV.contains(&inst.opcode) && inst.defs[0] == inst.srcs[0]);
            }
            live = live & !node.writes.scalars() | node.reads.scalars();
        };
        end = span.start + ids.len();
        let mut site = Site { code, start, position: end, live, target };
        if is_identity || site.is_dead() || site.fold_into_previous() {
            code.order[end] = DROPPED;
            continue;
        }
        if !site.form_cmpx() {
            site.form_saveexec();
        }
        live = live & !code[id].writes.scalars() | code[id].reads.scalars();
    }
}

/// Turns a branch on the SCC of `vcc & exec` into one on VCC, where a compare under the same exec
/// has cleared the other lanes already. On GFX6 and GFX7 scalar loads corrupt that test
/// (*smem-vccz*).
fn branches_on_vcc(code: &mut Code, block: BlockId, live: Scalars, target: Target) -> bool {
    let mut nodes = code.block_nodes(block).rev().take(WINDOW);
    let (vcc, exec) = (Operand::vcc(target), exec(target));
    let applies = target.generation() >= Generation::Gfx8
        && tested(code.blocks[block].exit) == SCC
        && nodes.next().is_some_and(|last| {
            last.inst.opcode == for_mask(AND, target)
                && [[vcc, exec], [exec, vcc]].iter().any(|pair| last.inst.srcs[..2] == *pair)
                && last.writes.scalars() & live == 0
        })
        && (nodes.find(|node| node.writes.scalars() & (VCC | EXEC) != 0)).is_some_and(|node| {
            node.inst.opcode.is_compare() && !node.writes_exec() && node.inst.defs[0] == vcc
        });
    drop(nodes);
    match &mut code.blocks[block].exit {
        Exit::Branch { test: test @ s_cbranch_scc1, .. } if applies => *test = s_cbranch_vccnz,
        Exit::Branch { test: test @ s_cbranch_scc0, .. } if applies => *test = s_cbranch_vccz,
        _ => return false,
    }
    true
}

/// Turns a branch on `x == 0` round, where the instruction that makes `x` has set SCC for `x != 0`.
fn test_for_nonzero(code: &mut Code, block: BlockId, live: Scalars, target: Target) {
    let &[.., maker, compare] = code.ids(block) else { return };
    if compare == DROPPED {
        return;
    }
    let Exit::Branch { test: test @ (s_cbranch_scc0 | s_cbranch_scc1), taken, otherwise } =
        code.blocks[block].exit
    else {
        return;
    };
    let Inst { opcode, srcs: [x, zero, ..], .. } = code[compare].inst;
    let is_made = is_logic(code[maker].inst.opcode) && code[maker].inst.defs[0] == x;
    if opcode == s_cmp_eq_u32 && zero == Operand::int(0) && is_made && live & SCC == 0 {
        code.blocks[block].exit = Exit::Branch { test: inverse(test), taken, otherwise };
        code.nodes[compare].inst.opcode = s_cmp_lg_u32;
        code.nodes[compare].describe(target);
    }
}

/// The form of a compare that narrows exec.
fn narrowing(compare: Opcode) -> Option<Opcode> {
    let relation = compare.name().strip_prefix("v_cmp_").filter(|name| name.ends_with("32"))?;
    // The table has the two forms in neighbouring groups of sixteen, or side by side.
    let rows = [16, -16, 1].map(|distance| (compare as usize).wrapping_add_signed(distance));
    let mut near = rows.into_iter().filter_map(|row| Opcode::ALL.get(row).copied());
    near.find(|other| other.name().strip_prefix("v_cmpx_") == Some(relation))
}

/// A scalar instruction, with what is live after it.
struct Site<'a> {
    code: &'a mut Code,
    start: usize,
    position: usize,
    live: Scalars,
    target: Target,
}

impl Site<'_> {
    fn node(&self) -> &Node {
        &self.code[self.code.order[self.position]]
    }

    fn is_dead(&self) -> bool {
        let Node { writes, inst, .. } = self.node();
        // Liveness does not follow registers such as the scratch base.
        let is_followed = || inst.defs[0] == Operand::NULL || !RegSet::of(inst.defs[0]).is_empty();
        writes.scalars() & self.live == 0 && has_no_side_effect(inst.opcode) && is_followed()
    }

    /// The positions and nodes before this one, nearest first.
    fn earlier(&self) -> impl Iterator<Item = (usize, &Node)> {
        let positions = (self.start..self.position).rev().take(WINDOW);
        positions
            .filter(|&at| self.code.order[at] != DROPPED)
            .map(|at| (at, &self.code[self.code.order[at]]))
    }

    fn replace(&mut self, position: usize, inst: Inst) {
        let node = &mut self.code.nodes[self.code.order[position]];
        node.inst = inst;
        node.describe(self.target);
    }

    /// Lets a logic instruction do the work of the move or the compare with zero that follows it.
    fn fold_into_previous(&mut self) -> bool {
        let Inst { opcode, defs: [def, _], srcs: [source, other, ..], .. } = self.node().inst;
        let Some((position, previous)) = self.earlier().next() else { return false };
        if !is_logic(previous.inst.opcode)
            || previous.inst.defs[0] != source
            || source == Operand::NULL
        {
            return false;
        }
        if MOV.contains(&opcode) && RegSet::of(source).scalars() & self.live == 0 {
            let mut inst = previous.inst;
            inst.defs[0] = def;
            self.replace(position, inst);
            return true;
        }
        matches!(opcode, s_cmp_lg_u32 | s_cmp_lg_u64) && other == Operand::int(0)
    }

    /// `v_cmp_lt_u32 vcc, a, b; ..; s_and_b64 exec, exec, vcc` becomes `..; v_cmpx_lt_u32 a, b`. Before
    /// GFX10.3 that has hazards whose cures cost as much as it saves.
    fn form_cmpx(&mut self) -> bool {
        let (exec, target) = (exec(self.target), self.target);
        let Inst { opcode, defs: [def, _], srcs: [first, mask, ..], .. } = self.node().inst;
        if (opcode, def, first) != (for_mask(AND, target), exec, exec)
            || target.generation() < Generation::Gfx10
            || target.has(Feature::VmemToScalarWriteHazard)
        {
            return false;
        }
        let (lanes, mut read, mut written) = (RegSet::of(mask), RegSet::EMPTY, RegSet::EMPTY);
        let found = self.earlier().take_while(|(_, node)| node.unit.is_alu()).find(|(_, node)| {
            let is_source = node.writes.overlaps(&lanes);
            if !is_source {
                (read, written) = (read | node.reads, written | node.writes);
            }
            is_source
        });
        let Some((position, compare)) = found else { return false };
        let is_free = compare.inst.defs[0] == mask
            && compare.note == Note::None
            && matches!(compare.inst.form, Form::E32 | Form::E64)
            && (lanes.scalars() | SCC) & self.live == 0
            && !read.overlaps(&lanes)
            && !written.overlaps(&compare.reads);
        let Some(opcode) = is_free.then(|| narrowing(compare.inst.opcode)).flatten() else {
            return false;
        };
        let mut inst = Inst::new(opcode, &[], &compare.inst.srcs[..2]).with_mods(compare.inst.mods);
        super::shrink::choose_form(&mut inst, target);
        self.replace(self.position, inst);
        self.code.order[position] = DROPPED;
        true
    }

    /// Merges a write of exec with the move that saved the old mask.
    ///
    /// `s_mov_b64 s[0:1], exec; ..; s_and_b64 exec, exec, vcc` becomes `..; s_and_saveexec_b64 s[0:1], vcc`.
    /// The save moves down, so nothing between may touch its registers or change exec.
    fn form_saveexec(&mut self) {
        let (exec, target) = (exec(self.target), self.target);
        let Inst { opcode, defs: [def, _], srcs: [first, second, ..], .. } = self.node().inst;
        if def != exec {
            return;
        }
        let mut between = 0;
        let found = self.earlier().take_while(|(_, node)| !node.writes_exec()).find(|(_, node)| {
            let is_save = node.inst.opcode == for_mask(MOV, target) && node.inst.srcs[0] == exec;
            let is_untouched = node.writes.scalars() & between == 0;
            between |= (node.reads | node.writes).scalars();
            is_save && is_untouched
        });
        let Some((position, saved)) = found.map(|(at, node)| (at, node.inst.defs[0])) else {
            return;
        };
        let is_old = |operand: Operand| operand == exec || operand == saved;
        let other = if is_old(first) { second } else { first };
        let reads_old = is_old(first) || is_old(second);
        let opcodes = match opcode {
            s_and_b32 | s_and_b64 if reads_old => super::node::AND_SAVEEXEC,
            s_or_b32 | s_or_b64 if reads_old => [s_or_saveexec_b32, s_or_saveexec_b64],
            s_xor_b32 | s_xor_b64 if reads_old => [s_xor_saveexec_b32, s_xor_saveexec_b64],
            s_andn2_b32 | s_andn2_b64 if is_old(first) => {
                [s_andn1_saveexec_b32, s_andn1_saveexec_b64]
            }
            s_andn2_b32 | s_andn2_b64 if reads_old => [s_andn2_saveexec_b32, s_andn2_saveexec_b64],
            s_mov_b32 | s_mov_b64 if first == Operand::int(-1) && self.live & SCC == 0 => {
                [s_or_saveexec_b32, s_or_saveexec_b64]
            }
            _ => return,
        };
        let merged = for_mask(opcodes, target);
        if merged.is_available(target) && !RegSet::of(other).overlaps(&RegSet::of(saved)) {
            self.replace(self.position, Inst::new(merged, &[saved], &[other]));
            self.code.order[position] = DROPPED;
        }
    }
}

#[test]
fn every_compare_of_words_has_its_narrowing_form() {
    let is_compare = |name: &str| name.starts_with("v_cmp_") && name.ends_with("32");
    for &compare in Opcode::ALL.iter().filter(|opcode| is_compare(opcode.name())) {
        let expected = compare.name().replace("v_cmp_", "v_cmpx_");
        assert_eq!(narrowing(compare).map(Opcode::name), Some(expected.as_str()));
    }
}
