//! Which lanes run: the function's entry, whole-quad mode, kills and whole-wave sections.

use super::masks::{ALL_LANES, NOWHERE};
use super::variables::{LIVE, RUNNING};
use super::{Operands, Selector};
use crate::flow::masks::Mask;
use crate::machine::{self, Bank, Effects, InstFlags, Operand, OperandKind, Pseudo, Register};
use crate::scalar::{BlockId, Class, Kind, Marks, Node, Op, Value};
use crate::{Error, Result};
use texelc_isa::Opcode::{self, *};

impl Selector<'_> {
    /// `copy` is a temporary that equals the new exec.
    pub(super) fn exec_changed(&mut self, copy: Option<Operand>) {
        self.exec_epoch += 1;
        self.exec_copy = copy.filter(|copy| copy.kind == OperandKind::Temp);
    }

    #[inline(always)]
    pub(super) fn write_exec(&mut self, opcode: Opcode, sources: &[Operand]) {
        self.emit(opcode, &[self.exec()], sources);
        self.exec_changed(
            (opcode == self.mask_ops.mov && sources.len() == 1).then_some(sources[0]),
        );
    }

    pub(super) fn copy_of_exec(&mut self) -> Operand {
        let copy =
            self.exec_copy.unwrap_or_else(|| self.unary_mask_op(self.mask_ops.mov, self.exec()));
        *self.exec_copy.insert(copy)
    }

    /// What restores the lanes of `block`, which exec holds now.
    pub(super) fn saved_lanes(&mut self, block: BlockId) -> Operand {
        let is_full = self.is_full_wave && self.masks.blocks[block].top_level;
        if is_full { ALL_LANES } else { self.copy_of_exec() }
    }

    pub(super) fn enter_function(&mut self) {
        let mut defs = Operands::new();
        for &argument in &self.graph.arguments {
            if let Node { op: Op::Argument(register), class, uses: 1.., .. } = self.graph[argument]
            {
                let temp = if class == Class::Scalar { self.new_sgpr() } else { self.new_vgpr() };
                self.define(argument, temp);
                defs.push(temp.pinned(register));
            }
        }
        self.emit(Pseudo::Arguments, &defs, &[]);
        if let Some(value) = self.user_beside_pointer() {
            self.arithmetic(value);
            self.selected_early = value;
        }
        for &(_, high) in &self.graph.short_pointers {
            let high = self.fresh_sgpr(Operand::constant(high));
            self.state.address_highs.push(high);
        }
        for &argument in &self.graph.arguments {
            if self.graph[argument].marks.contains(Marks::WHOLE_WAVE) {
                // Its register is free for other values in the lanes that take another branch.
                self.in_whole_wave = true;
                let copy = self.fresh_vgpr(self.word(argument));
                self.in_whole_wave = false;
                self.define(argument, copy);
            }
        }
        if self.masks.blocks.values().any(|block| block.mask == Mask::Addressed) {
            (self.out.resources.has_destinations, self.out.resources.needs_exec_save) =
                (true, true);
            self.emit(Pseudo::SetDestination, &[], &[NOWHERE]).flags = InstFlags::WHOLE_WAVE;
        }
        self.track_lanes();
    }

    /// The only user of the argument next to a 32-bit pointer, if it can come first. The pointer's
    /// upper half then takes that register, and the lower one need not move.
    fn user_beside_pointer(&self) -> Option<Value> {
        const REACH: usize = 48;
        let graph = self.graph;
        let neighbour = graph.short_pointers.iter().find_map(|&(low, _)| {
            let Op::Argument(Register(index)) = graph[low].op else { return None };
            let is_next = |&&other: &&Value| matches!(graph[other].op, Op::Argument(Register(own)) if own == index | 1);
            let next = *graph.arguments.iter().find(is_next)?;
            (next != low && graph[next].uses == 1).then_some(next)
        })?;
        let early = graph.order(BlockId::ENTRY).filter(|&value| graph[value].uses > 0).take(REACH);
        let user = early
            .take_while(|&value| graph[value].op != Op::InitExec)
            .find(|&value| graph.args(value).contains(&neighbour))?;
        let node = &graph[user];
        let is_ready = |&arg: &Value| {
            matches!(graph[arg].op, Op::Argument(_) | Op::Const(_)) && graph[arg].marks.is_empty()
        };
        let can_lead = matches!(node.op, Op::Alu(_))
            && node.kind == Kind::Word
            && Marks::PROMISES.contains(node.marks)
            && self.whole_quad_end.is_none()
            && graph.args(user).iter().all(is_ready);
        can_lead.then_some(user)
    }

    /// Selects a node that runs in inactive lanes too. Arithmetic is harmless in all of them, but
    /// under strict whole-quad mode a load or an exchange keeps to its quads.
    pub(super) fn whole_wave_node(&mut self, value: Value) -> Result<()> {
        let (node, first) = (&self.graph[value], self.out.insts.len());
        self.node(value, node)?;
        if !matches!(node.op, Op::Memory(_) | Op::Image(_) | Op::Machine(_)) {
            return Ok(());
        }
        let mut flags = InstFlags::WHOLE_WAVE;
        flags.set(InstFlags::IN_QUADS, node.marks.contains(Marks::IN_QUADS));
        for inst in &mut self.out.insts[first..] {
            if inst.flags.contains(InstFlags::WATERFALL) {
                // A dual-source export does not need what a killed lane would load.
                if self.graph.whole_wave_results.is_empty() {
                    continue;
                }
                return Err(Error::unsupported(
                    "a descriptor that differs between lanes feeds strict.wwm or strict.wqm",
                )
                .with_remedy("pass it through llvm.amdgcn.readfirstlane"));
            }
            if !matches!(inst.op, machine::Op::Real(opcode) if !opcode.reads_exec()) {
                inst.flags |= flags;
            }
        }
        self.out.resources.needs_exec_save = true;
        Ok(())
    }

    /// Takes exec as the living lanes, and adds the helpers if they are needed.
    fn track_lanes(&mut self) {
        self.in_whole_quads = self.whole_quad_end.is_some();
        if self.in_whole_quads || self.out.resources.kills {
            let live = self.copy_of_exec();
            self.state.variables.set(LIVE, live);
        }
        if self.in_whole_quads {
            self.write_exec(self.mask_ops.whole_quads, &[self.exec()]);
            if self.out.resources.kills {
                let running = self.copy_of_exec();
                self.state.variables.set(RUNNING, running);
            }
        }
    }

    pub(super) fn init_exec(&mut self, value: Value) {
        let (args, mut mask) = (self.graph.args(value), Operands::new());
        match *args {
            [only] => mask.push(self.defined(only)),
            _ => self.push_scalar_pair(&mut mask, args),
        }
        self.write_exec(self.mask_ops.mov, &mask);
        self.track_lanes();
        self.is_full_wave =
            mask[..] == [ALL_LANES] && !self.in_whole_quads && !self.out.resources.kills;
    }

    pub(super) fn leave_whole_quads(&mut self) {
        self.in_whole_quads = false;
        self.state.variables.take(RUNNING);
        let live = if self.out.resources.kills {
            self.state.variables.get(LIVE)
        } else {
            self.state.variables.take(LIVE)
        };
        self.write_exec(self.mask_ops.mov, &[live]);
    }

    pub(super) fn running_lanes(&self) -> Operand {
        self.state.variables.get(if self.in_whole_quads { RUNNING } else { LIVE })
    }

    /// Keeps helper lanes out of the instruction that is about to be emitted with `sources`.
    pub(super) fn without_helpers(&mut self, sources: &mut Operands) -> InstFlags {
        match self.chosen_lanes.take() {
            Some(lanes) => sources.push(lanes),
            None if self.in_whole_quads => sources.push(self.state.variables.get(LIVE)),
            None => return InstFlags::empty(),
        }
        self.out.resources.needs_exec_save = true;
        InstFlags::EXACT
    }

    pub(super) fn kill(&mut self, value: Value) {
        let (keep, ops) = (self.graph.arg(value, 0), self.mask_ops);
        let is_top_level = self.masks.blocks[self.block].top_level;
        let kept = self.mask(keep);
        let (live, gone) = if is_top_level {
            (self.mask_op(ops.and, self.state.variables.get(LIVE), kept), None)
        } else {
            let gone = self.active_lanes_where(keep, false);
            (self.mask_op(ops.and_not, self.state.variables.get(LIVE), gone), Some(gone))
        };
        self.emit(Pseudo::ExitIfNoLanes, &[], &[]).effects = Effects::all();
        self.state.variables.set(LIVE, live);
        if self.in_whole_quads {
            let running = self.state.variables.get(RUNNING);
            let running = match (self.graph[value].op, gone) {
                (Op::Kill, Some(gone)) => self.mask_op(ops.and_not, running, gone),
                (Op::Kill, None) => self.mask_op(ops.and, running, kept),
                _ => {
                    let quads = self.unary_mask_op(ops.whole_quads, live);
                    self.mask_op(ops.and, running, quads)
                }
            };
            self.state.variables.set(RUNNING, running);
        }
        if is_top_level {
            self.write_exec(ops.mov, &[self.running_lanes()]);
        } else {
            self.write_exec(ops.and, &[self.exec(), self.running_lanes()]);
            self.skip_if_empty();
        }
    }

    pub(super) fn lane_transfer(&mut self, value: Value) {
        let x = self.defined(self.graph.arg(value, 0));
        let result = match self.graph[value].op {
            Op::ReadFirstLane if self.is_vgpr(x) => self.fresh_sgpr(x),
            Op::FromWholeWave
                if x.temp().is_some_and(|temp| self.out.temp(temp).bank == Bank::WholeWave) =>
            {
                self.fresh_vgpr(x)
            }
            Op::SetInactive => {
                let (inactive, active) =
                    (self.defined(self.graph.arg(value, 1)), self.copy_of_exec());
                self.in_whole_wave = true;
                self.vector(v_cndmask_b32, [inactive, x, active])
            }
            _ => x,
        };
        self.define(value, result);
    }
}
