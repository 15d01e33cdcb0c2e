//! Builds the machine blocks, their two sets of edges, and the phis.
//!
//! A masked block is preceded by a *gate*: a block on the linear graph alone that sets exec, and
//! skips to the next waiting block if no lane is left.

use super::masks::{NO_LANES, NOWHERE};
use super::variables::{LIVE, RUNNING, Variable, Variables};
use super::{Operands, Selector};
use crate::flow::masks::Mask;
use crate::machine::{self, Condition, Exit, InstFlags, Operand, OperandKind, Pseudo};
use crate::scalar::{BlockId, Class, End, Graph, Kind, Marks, Value};
use crate::table::Table;
use crate::{Error, Result};
use smallvec::SmallVec;
use texelc_isa::Opcode::v_cmp_ne_u32;

/// A linear edge into a block that is yet to be selected.
struct Arrival {
    from: machine::BlockId,
    /// The edge's position among the logical predecessors, if it is one.
    pred_index: u32,
    variables: Variables,
}

#[derive(Default)]
struct BlockState {
    arrivals: SmallVec<[Arrival; 2]>,
    /// The first and the last logical machine block.
    body: machine::BlockId,
    last: machine::BlockId,
    /// Exec at the end, if a later block needs it.
    saved: Option<Operand>,
    condition: Option<Operand>,
    /// For a header, the variables whose phis follow those of the values.
    carried: SmallVec<[Variable; 4]>,
}

#[derive(Default)]
pub(super) struct State {
    blocks: Table<BlockId, BlockState>,
    /// The source of each phi argument, by its place in the graph's pool.
    incoming: Vec<Option<Operand>>,
}

impl State {
    pub fn reset(&mut self, graph: &Graph) {
        self.blocks.refill(graph.blocks.keys().map(|_| BlockState::default()));
        self.incoming.clear();
        if graph.blocks.len() > 1 {
            self.incoming.resize(graph.arg_pool.len(), None);
        }
    }
}

/// Stands in an exit for the entry of a block that has no machine block yet.
fn pending(block: BlockId) -> machine::BlockId {
    machine::BlockId(!block.as_u32())
}

impl Selector<'_> {
    pub(super) fn function(&mut self) -> Result<()> {
        for id in self.graph.blocks.keys() {
            self.block = id;
            self.enter_block();
            self.nodes()?;
            self.leave_block();
            if let Some(what) = self.missing {
                return Err(Error::internal(format_args!("{id} lacks {what}")));
            }
        }
        Ok(())
    }

    /// An operand that must be there. Without it, selection fails at the end of the block.
    fn required(&mut self, operand: Option<Operand>, what: &'static str) -> Operand {
        operand.unwrap_or_else(|| {
            self.missing = Some(what);
            Operand::UNDEFINED
        })
    }

    fn current(&self) -> machine::BlockId {
        machine::BlockId(self.out.blocks.len() as u32 - 1)
    }

    fn block_state(&mut self, block: BlockId) -> &mut BlockState {
        &mut self.state.control.blocks[block]
    }

    fn open(&mut self, logical: bool, linear_preds: SmallVec<[machine::BlockId; 2]>) {
        let next = self.out.insts.len() as u32;
        let loop_depth = self.layout.places[self.block].loop_depth;
        self.out.blocks.push(machine::Block {
            insts: next..next,
            linear_preds,
            logical,
            loop_depth,
            ..Default::default()
        });
        self.state.copies.clear();
        self.scc = None;
    }

    fn close(&mut self, exit: Exit) {
        let current = self.current();
        self.out.blocks[current].exit = exit;
        self.out.blocks[current].insts.end = self.out.insts.len() as u32;
    }

    fn link_logical(&mut self, from: machine::BlockId, to: machine::BlockId) {
        self.out.blocks[from].logical_succs.push(to);
        self.out.blocks[to].logical_preds.push(from);
    }

    /// Records a linear edge from the current block, and returns what to name in its exit.
    fn depart(&mut self, target: BlockId) -> machine::BlockId {
        let pred_index = self.layout.places[self.block].pred_index;
        let arrival =
            Arrival { from: self.current(), pred_index, variables: self.variables.clone() };
        self.block_state(target).arrivals.push(arrival);
        pending(target)
    }

    /// Opens the block's first machine block and points its arrivals at it.
    fn receive(&mut self, arrivals: &[Arrival], logical: bool) {
        self.open(logical, arrivals.iter().map(|arrival| arrival.from).collect());
        let (placeholder, entry) = (pending(self.block), self.current());
        for arrival in arrivals {
            match &mut self.out.blocks[arrival.from].exit {
                Exit::Branch { taken, .. } if *taken == placeholder => *taken = entry,
                Exit::Branch { otherwise: target, .. } | Exit::Jump(target) => *target = entry,
                Exit::EndProgram | Exit::Epilog => {}
            }
        }
    }

    /// Ends the current machine block, and goes on in a new logical one. If `may_be_empty`, the
    /// wave skips ahead when it has no lanes.
    fn fall_into_body(&mut self, may_be_empty: bool) {
        let (from, waiting) = (self.current(), self.flow.blocks[self.block].next_waiting);
        let exit = match may_be_empty && waiting != BlockId::NONE {
            true => Exit::Branch {
                condition: Condition::ExecZero,
                taken: self.depart(waiting),
                otherwise: from.next(),
            },
            false => Exit::Jump(from.next()),
        };
        self.close(exit);
        self.open(true, [from].into_iter().collect());
    }

    /// For the middle of a block, after lanes have gone.
    pub(super) fn skip_if_empty(&mut self) {
        if self.flow.blocks[self.block].next_waiting != BlockId::NONE {
            let before = self.current();
            self.fall_into_body(true);
            self.link_logical(before, self.current());
        }
    }

    fn enter_block(&mut self) {
        let (id, block) = (self.block, &self.graph.blocks[self.block]);
        let is_masked = self.flow.blocks[id].masked;
        let is_header = self.layout.places[id].is_header();
        let mut arrivals = std::mem::take(&mut self.block_state(id).arrivals);
        if !is_masked {
            arrivals.sort_unstable_by_key(|arrival| arrival.pred_index);
        }
        self.receive(&arrivals, !is_masked);
        if arrivals.len() != 1 || is_header || arrivals[0].from.next() != self.current() {
            self.exec_changed(None);
        }
        if is_masked {
            self.join_variables(&mut arrivals);
            let may_be_empty = self.gate();
            self.fall_into_body(may_be_empty && !self.is_only_a_jump_to_a_gate());
        }
        self.block_state(id).body = self.current();
        for &pred in block.preds.iter().filter(|&&pred| pred < id) {
            let last = self.block_state(pred).last;
            self.link_logical(last, self.current());
        }
        block.phis.iter().for_each(|&phi| self.phi(phi));
        if self.masks.blocks[id].mask == Mask::Addressed {
            self.phis_as_masks();
        }
        if !is_masked {
            self.join_variables(&mut arrivals);
        }
        if is_header {
            self.carry_variables();
        }
        if id == BlockId::ENTRY {
            self.enter_function();
        }
        if self.whole_quad_end == Some(block.start) {
            self.leave_whole_quads();
        }
        for &phi in block.phis.iter().filter(|&&phi| self.graph[phi].marks.contains(Marks::ESCAPES))
        {
            self.keep_per_lane(phi);
        }
    }

    fn is_only_a_jump_to_a_gate(&self) -> bool {
        let (block, flow) = (&self.graph.blocks[self.block], &self.flow.blocks);
        let End::Jump(target) = block.end else { return false };
        self.graph.is_empty(self.block) && flow[target.min(flow[self.block].next_waiting)].masked
    }

    /// Sets exec for a masked block. Returns whether it may have no lanes.
    fn gate(&mut self) -> bool {
        let (id, ops, exec) = (self.block, self.mask_ops, self.exec());
        let saved = |this: &mut Self, block| {
            this.required(this.state.control.blocks[block].saved, "a saved mask")
        };
        let side_of = |this: &mut Self, pred: BlockId| {
            let is_taken = this.graph.blocks[pred].end.targets()[0] == id;
            let condition = this.required(this.state.control.blocks[pred].condition, "a condition");
            (if is_taken { ops.and } else { ops.and_not }, condition)
        };
        match self.masks.blocks[id].mask {
            Mask::FirstSide => {
                if self.masks.blocks[id.previous()].saved {
                    self.block_state(id.previous()).saved = Some(self.saved_lanes(id.previous()));
                }
                let (opcode, condition) = side_of(self, id.previous());
                self.write_exec(opcode, &[exec, condition]);
            }
            Mask::RestOf(pred) => {
                let lanes = saved(self, pred);
                self.write_exec(ops.and_not, &[lanes, exec]);
            }
            Mask::SecondSide(pred) => {
                let (lanes, (opcode, condition)) = (saved(self, pred), side_of(self, pred));
                self.write_exec(opcode, &[lanes, condition]);
            }
            Mask::SameAs(twin) if self.masks.kills_in(twin.next(), id) => {
                let lanes = saved(self, twin);
                self.write_exec(ops.and, &[lanes, self.running_lanes()]);
            }
            Mask::SameAs(twin) => {
                let lanes = saved(self, twin);
                self.write_exec(ops.mov, &[lanes]);
                return false;
            }
            Mask::Addressed => {
                let (lanes, number) =
                    (self.new_mask(), self.fresh_sgpr(Operand::constant(id.as_u32())));
                self.emit(Pseudo::LanesBoundFor, &[lanes], &[number]).flags = InstFlags::WHOLE_WAVE;
                self.write_exec(ops.mov, &[lanes]);
                self.emit(Pseudo::SetDestination, &[], &[NOWHERE]);
            }
            Mask::Collected | Mask::Unchanged => {
                let lanes = self.variables.take(Variable::arrived_at(id));
                self.write_exec(ops.mov, &[lanes]);
            }
        }
        true
    }

    fn join_variables(&mut self, arrivals: &mut [Arrival]) {
        if let [only] = arrivals {
            self.variables = std::mem::take(&mut only.variables);
            return;
        }
        let mut listed: SmallVec<[Variable; 16]> =
            arrivals.iter().flat_map(|arrival| arrival.variables.listed()).collect();
        listed.sort_unstable();
        listed.dedup();
        self.variables = Variables::default();
        for variable in listed {
            let sources: Operands =
                arrivals.iter().map(|arrival| arrival.variables.get(variable)).collect();
            let mut merged = sources[0];
            if sources.iter().any(|&source| source != merged) {
                merged = self.new_mask();
                self.emit(Pseudo::Phi, &[merged], &sources);
            }
            self.variables.set(variable, merged);
        }
    }

    /// Makes a header's phis for the variables that its loop changes.
    fn carry_variables(&mut self) {
        let (id, mut carried) = (self.block, SmallVec::<[Variable; 4]>::new());
        if self.masks.kills_in(id, self.layout.places[id].latch.next()) {
            carried.extend(
                self.variables.listed().filter(|&listed| listed == LIVE || listed == RUNNING),
            );
        }
        for exit in self.flow.exits(id).filter(|_| self.flow.blocks[id].divergent_loop) {
            if self.masks.blocks[exit].mask == Mask::Collected {
                carried.push(Variable::arrived_at(exit));
            }
            let phis = self.graph.blocks[exit].phis.iter().copied();
            carried.extend(phis.filter(|&phi| self.is_collected(phi)).map(Variable::true_in));
        }
        for &variable in &carried {
            let merged = self.new_mask();
            self.emit(Pseudo::Phi, &[merged], &[self.variables.get(variable), NO_LANES]);
            self.variables.set(variable, merged);
        }
        self.block_state(id).carried = carried;
    }

    /// Whether a phi is a boolean whose true lanes the edges collect.
    fn is_collected(&self, phi: Value) -> bool {
        let (kind, mask) = (self.graph[phi].kind, self.masks.blocks[self.graph[phi].block].mask);
        kind == Kind::Bool && !matches!(mask, Mask::Unchanged | Mask::Addressed)
    }

    /// The booleans of an addressed block arrive as numbers, so that they need no mask either.
    fn phis_as_masks(&mut self) {
        let phis = &self.graph.blocks[self.block].phis;
        for &phi in phis.iter().filter(|&&phi| self.graph[phi].kind == Kind::Bool) {
            let mask = self.new_mask();
            self.emit_vector(v_cmp_ne_u32, &[mask], &mut [Operand::constant(0), self.word(phi)]);
            self.define(phi, mask);
        }
    }

    fn phi(&mut self, phi: Value) {
        let is_masked = self.flow.blocks[self.block].masked;
        let node = &self.graph[phi];
        let result = match node.kind {
            Kind::Bool if self.is_collected(phi) => {
                let lanes = self.variables.take(Variable::true_in(phi));
                self.state.within_exec[phi] =
                    if self.out.resources.kills { 0 } else { self.exec_epoch };
                return self.define(phi, lanes);
            }
            Kind::Bool if !is_masked => self.new_mask(),
            _ if node.class == Class::Scalar => self.new_sgpr(),
            _ => self.new_vgpr(),
        };
        let edges = node.arg_range().zip(&self.graph.blocks[self.block].preds);
        let sources: Operands = edges
            .map(|(slot, &pred)| match pred < self.block {
                true => self.required(self.state.control.incoming[slot], "a source for a phi"),
                false => Operand::UNDEFINED, // Until the loop is closed.
            })
            .collect();
        self.emit(Pseudo::Phi, &[result], &sources);
        self.define(phi, result);
    }

    fn leave_block(&mut self) {
        let (id, flow) = (self.block, self.flow.blocks[self.block]);
        let end = self.graph.blocks[id].end;
        match end {
            End::Jump(target) => self.feed_phis(target),
            End::Branch { condition, targets } if flow.parts_lanes => {
                self.part_lanes(condition, targets)
            }
            _ => {}
        }
        // A gate saves exec next to its own write, where one instruction does both.
        if self.masks.blocks[id].saved && !flow.parts_lanes {
            self.block_state(id).saved = Some(self.saved_lanes(id));
        }
        self.block_state(id).last = self.current();
        let exit = match end {
            End::Return if self.abi.signature.result_registers.is_empty() => Exit::EndProgram,
            End::Return => Exit::Epilog,
            End::Jump(header) if header <= id => Exit::Jump(self.close_loop(header)),
            End::Jump(target) => Exit::Jump(self.depart(target.min(flow.next_waiting))),
            End::Branch { .. } if flow.parts_lanes => Exit::Jump(self.depart(id.next())),
            End::Branch { condition, targets } => {
                self.set_scc(condition);
                let [taken, otherwise] = targets.map(|target| self.depart(target));
                Exit::Branch { condition: Condition::Scc, taken, otherwise }
            }
        };
        self.close(exit);
    }

    fn collect(&mut self, variable: Variable, lanes: Operand) {
        let all = match self.variables.get(variable) {
            _ if lanes == NO_LANES => return,
            NO_LANES if lanes.kind == OperandKind::Fixed => self.copy_of_exec(),
            NO_LANES => lanes,
            earlier => self.mask_op(self.mask_ops.or, earlier, lanes),
        };
        self.variables.set(variable, all);
    }

    /// Hands the active lanes, with their values, to the block that this one jumps to.
    fn feed_phis(&mut self, target: BlockId) {
        let index = self.layout.places[self.block].pred_index as usize;
        for &phi in &self.graph.blocks[target].phis {
            let (arg, slot) =
                (self.graph.arg(phi, index), self.graph[phi].arg_range().start + index);
            let source = match self.graph[phi].kind {
                Kind::Bool if self.is_collected(phi) => {
                    let lanes = self.active_lanes_where(arg, true);
                    self.collect(Variable::true_in(phi), lanes);
                    continue;
                }
                Kind::Bool if self.flow.blocks[target].masked => self.as_number(arg),
                Kind::Bool => self.mask(arg),
                _ if self.state.control.incoming[slot].is_some() => continue,
                _ => match self.word(arg) {
                    word if self.is_vgpr(word) => self.own_vgpr(word),
                    word if word.kind != OperandKind::LdsSymbol => word,
                    symbol => self.in_sgpr(symbol),
                },
            };
            self.state.control.incoming[slot] = Some(source);
        }
        self.send(target, Value::TRUE, true);
    }

    /// Notes that the active lanes in which `condition` is `wanted` now wait for `target`.
    fn send(&mut self, target: BlockId, condition: Value, wanted: bool) {
        match self.masks.blocks[target].mask {
            Mask::Collected => {
                let lanes = self.active_lanes_where(condition, wanted);
                self.collect(Variable::arrived_at(target), lanes);
            }
            Mask::Addressed => match self.active_lanes_where(condition, wanted) {
                NO_LANES => {}
                lanes if lanes == self.exec() => {
                    self.emit(Pseudo::SetDestination, &[], &[Operand::constant(target.as_u32())]);
                }
                lanes => {
                    let sources = [Operand::constant(target.as_u32()), lanes];
                    self.emit(Pseudo::SetDestination, &[], &sources).flags = InstFlags::EXACT;
                }
            },
            _ => {}
        }
    }

    fn part_lanes(&mut self, condition: Value, targets: [BlockId; 2]) {
        for (target, is_taken) in targets.into_iter().zip([true, false]) {
            self.feed_phis_early(target);
            self.send(target, condition, is_taken);
        }
        self.block_state(self.block).condition = Some(self.mask(condition));
    }

    /// Moves constants and scalars for the phis behind an empty block before the branch to it. If
    /// no copy is then left in that block, exec need not be set for it.
    fn feed_phis_early(&mut self, edge: BlockId) {
        let block = &self.graph.blocks[edge];
        let (End::Jump(join), true) = (block.end, self.graph.is_empty(edge)) else { return };
        let (place, own) = (self.layout.places[edge], self.layout.places[self.block]);
        let phis = &self.graph.blocks[join].phis;
        if place.in_loop != own.in_loop || self.layout.places[join].in_loop != own.in_loop {
            return;
        }
        for &phi in phis.iter().filter(|&&phi| {
            self.graph[phi].kind == Kind::Word && self.graph[phi].class != Class::Scalar
        }) {
            let word = self.word(self.graph.arg(phi, place.pred_index as usize));
            let source = if self.is_vgpr(word) { continue } else { self.own_vgpr(word) };
            self.state.control.incoming
                [self.graph[phi].arg_range().start + place.pred_index as usize] = Some(source);
        }
    }

    /// Completes the header's edges and phis, and returns its machine block.
    fn close_loop(&mut self, header: BlockId) -> machine::BlockId {
        let (latch, body) = (self.current(), self.block_state(header).body);
        self.link_logical(latch, body);
        let block = &mut self.out.blocks[body];
        block.linear_preds.push(latch);
        block.loop_end = Some(latch);
        let (graph, first) = (self.graph, block.insts.start as usize);
        let mut sources: Operands = graph.blocks[header]
            .phis
            .iter()
            .map(|&phi| {
                let source = self.state.control.incoming[graph[phi].arg_range().start + 1];
                self.required(source, "a value for its loop's next turn")
            })
            .collect();
        let carried = &self.state.control.blocks[header].carried;
        sources.extend(carried.iter().map(|&variable| self.variables.get(variable)));
        for (phi, source) in self.out.insts[first..].iter().zip(sources) {
            self.out.operands[phi.source_range().end - 1] = source;
        }
        body
    }
}
