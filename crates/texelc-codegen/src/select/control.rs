//! Builds the machine blocks, their two sets of edges, and the phis.
//!
//! A masked block is preceded by a *gate*: a block on the linear graph alone that sets exec, and
//! skips to the next waiting block if no lane is left. An empty side of a branch is its own gate.

use super::masks::{NO_LANES, NOWHERE};
use super::variables::{LIVE, RUNNING, Snapshot, Variable};
use super::{Operands, Selection, Selector};
use crate::flow::masks::Mask;
use crate::machine::{self, Condition, Exit, InstFlags, Operand, OperandKind, Pseudo};
use crate::scalar::{BlockId, Class, End, Graph, Kind, Marks, Value};
use crate::table::Table;
use crate::{Error, Result};
use smallvec::SmallVec;
use texelc_isa::Opcode::v_cmp_ne_u32;

/// Ends a list of [`Arrival`]s.
const NO_ARRIVAL: u32 = u32::MAX;

/// A linear edge into a block that is yet to be selected.
#[derive(Clone, Copy)]
struct Arrival {
    from: machine::BlockId,
    /// The edge's position among the logical predecessors, if it is one.
    pred_index: u32,
    variables: Snapshot,
    /// The one before it into the same block.
    earlier: u32,
}

#[derive(Clone, Copy)]
struct BlockState {
    last_arrival: u32,
    /// The first and the last logical machine block.
    body: machine::BlockId,
    last: machine::BlockId,
    /// Exec at the end, if a later block needs it.
    saved: Option<Operand>,
    condition: Option<Operand>,
    /// Where its part of [`State::incoming`] starts.
    first_incoming: u32,
    pred_count: u32,
    /// For a header, where its part of [`State::carried`] starts.
    first_carried: u32,
}

#[derive(Default)]
pub(super) struct State {
    blocks: Table<BlockId, BlockState>,
    arrivals: Vec<Arrival>,
    /// Those of the current block.
    arrived: Vec<Arrival>,
    /// For each block, for each of its phis, the source from each predecessor.
    incoming: Vec<Option<Operand>>,
    /// For each open loop, the variables whose phis follow those of the values.
    carried: Vec<Variable>,
    /// The size of the variables' snapshots from which on the old ones go.
    snapshot_limit: usize,
}

impl State {
    pub fn reset(&mut self, graph: &Graph) {
        let mut sources = 0;
        self.blocks.refill(graph.blocks.values().map(|block| {
            let first_incoming = sources as u32;
            sources += block.phis.len() * block.preds.len();
            let (body, last) = Default::default();
            BlockState {
                last_arrival: NO_ARRIVAL,
                body,
                last,
                saved: None,
                condition: None,
                first_incoming,
                pred_count: block.preds.len() as u32,
                first_carried: 0,
            }
        }));
        self.incoming.clear();
        self.incoming.resize(sources, None);
        self.arrivals.clear();
        self.carried.clear();
        self.snapshot_limit = 4 * graph.blocks.len();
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
            if self.state.variables.size() > self.state.control.snapshot_limit {
                self.drop_old_snapshots();
            }
            if let Some(what) = self.missing {
                return Err(Error::internal(format_args!("{id} lacks {what}")));
            }
        }
        Ok(())
    }

    /// Keeps memory in step with the edges that are still open, whatever has passed.
    #[cold]
    fn drop_old_snapshots(&mut self) {
        let Selection { variables, control, .. } = &mut self.state;
        variables.keep_only(|keep| {
            for block in control.blocks.values().skip(self.block.next().as_u32() as usize) {
                let mut link = block.last_arrival;
                while let Some(arrival) = control.arrivals.get_mut(link as usize) {
                    keep(&mut arrival.variables);
                    link = arrival.earlier;
                }
            }
        });
        control.snapshot_limit = 2 * variables.size() + 4 * control.blocks.len();
    }

    /// An operand that must be there. Without it, selection fails at the end of the block.
    #[inline(always)]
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

    /// The source that a block's phi number `n` takes from its predecessor number `index`.
    #[inline(always)]
    fn incoming(&mut self, block: BlockId, n: usize, index: usize) -> &mut Option<Operand> {
        let BlockState { first_incoming, pred_count, .. } = *self.block_state(block);
        &mut self.state.control.incoming[first_incoming as usize + n * pred_count as usize + index]
    }

    /// Starts a machine block, which has no predecessors yet.
    #[inline(always)]
    fn open(&mut self, logical: bool) {
        let next = self.out.insts.len() as u32;
        let loop_depth = self.layout.places[self.block].loop_depth;
        self.out.blocks.push_with(|| machine::Block {
            insts: next..next,
            logical,
            loop_depth,
            ..Default::default()
        });
        self.state.copies.clear();
        (self.scc, self.m0) = (None, None);
    }

    #[inline(always)]
    fn close(&mut self, exit: Exit) {
        let current = self.current();
        self.out.blocks[current].exit = exit;
        self.out.blocks[current].insts.end = self.out.insts.len() as u32;
    }

    #[inline(always)]
    fn link_logical(&mut self, from: machine::BlockId, to: machine::BlockId) {
        self.out.blocks[from].logical_succs.push(to);
        self.out.blocks[to].logical_preds.push(from);
    }

    /// Records a linear edge from the current block, and returns what to name in its exit.
    #[inline(always)]
    fn depart(&mut self, target: BlockId) -> machine::BlockId {
        let (from, pred_index) = (self.current(), self.layout.places[self.block].pred_index);
        let (variables, control) = (self.state.variables.snapshot(), &mut self.state.control);
        let last = &mut control.blocks[target].last_arrival;
        let earlier = std::mem::replace(last, control.arrivals.len() as u32);
        control.arrivals.push(Arrival { from, pred_index, variables, earlier });
        pending(target)
    }

    /// Opens the block's first machine block and points its arrivals at it.
    fn receive(&mut self, logical: bool) {
        self.open(logical);
        let (placeholder, entry) = (pending(self.block), self.current());
        let State { blocks, arrivals, arrived, .. } = &mut self.state.control;
        let mut link = blocks[self.block].last_arrival;
        arrived.clear();
        while let Some(&arrival) = arrivals.get(link as usize) {
            arrived.push(arrival);
            link = arrival.earlier;
        }
        match arrived.len() {
            ..=1 => {}
            _ if logical => arrived.sort_unstable_by_key(|arrival| arrival.pred_index),
            _ => arrived.reverse(),
        }
        for arrival in arrived {
            self.out.blocks[entry].linear_preds.push(arrival.from);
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
        self.open(true);
        self.out.blocks[from.next()].linear_preds.push(from);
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
        self.receive(!is_masked);
        let follows =
            matches!(self.state.control.arrived[..], [only] if only.from.next() == self.current());
        if is_header || !follows {
            self.exec_changed(None);
        }
        if is_masked {
            self.join_variables();
            let may_be_empty = self.gate();
            let is_only_a_jump = self.is_only_a_jump_to_a_gate();
            if is_only_a_jump && block.phis.is_empty() && !is_header {
                // All that touches a VGPR here is a copy for a phi, at the end.
                let current = self.current();
                self.out.blocks[current].logical = true;
            } else {
                self.fall_into_body(may_be_empty && !is_only_a_jump);
            }
        }
        self.block_state(id).body = self.current();
        for &pred in block.preds.iter().filter(|&&pred| pred < id) {
            let last = self.block_state(pred).last;
            self.link_logical(last, self.current());
        }
        block.phis.iter().enumerate().for_each(|(n, &phi)| self.phi(n, phi));
        if self.masks.blocks[id].mask == Mask::Addressed {
            self.phis_as_masks();
        }
        if !is_masked {
            self.join_variables();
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
                // It becomes a compare, whose mask must not replace its scalar source.
                self.emit(Pseudo::LanesBoundFor, &[lanes], &[number]).flags =
                    InstFlags::WHOLE_WAVE | InstFlags::EARLY_CLOBBER;
                self.write_exec(ops.mov, &[lanes]);
                self.emit(Pseudo::SetDestination, &[], &[NOWHERE]);
            }
            Mask::Collected | Mask::Unchanged => {
                let lanes = self.state.variables.take(Variable::arrived_at(id));
                self.write_exec(ops.mov, &[lanes]);
            }
        }
        true
    }

    #[inline(always)]
    fn join_variables(&mut self) {
        let Selection { variables, control, .. } = &mut self.state;
        let Some((first, others)) = control.arrived.split_first() else { return };
        if others.iter().all(|other| variables.agree(first.variables, other.variables)) {
            variables.restore(first.variables);
        } else {
            self.merge_variables();
        }
    }

    /// Makes phis for the variables that arrive with different masks.
    fn merge_variables(&mut self) {
        let arrived = std::mem::take(&mut self.state.control.arrived);
        let mut listed = SmallVec::<[Variable; 16]>::new();
        arrived
            .iter()
            .for_each(|arrival| listed.extend(self.state.variables.listed_in(arrival.variables)));
        listed.sort_unstable();
        listed.dedup();
        self.state.variables.restore(Snapshot::default());
        for &variable in &listed {
            let mut sources = Operands::new();
            arrived.iter().for_each(|arrival| {
                sources.push(self.state.variables.get_in(arrival.variables, variable))
            });
            let mut merged = sources[0];
            if sources.iter().any(|&source| source != merged) {
                merged = self.new_mask();
                self.emit(Pseudo::Phi, &[merged], &sources);
            }
            self.state.variables.set(variable, merged);
        }
        self.state.control.arrived = arrived;
    }

    /// Makes a header's phis for the variables that its loop changes.
    fn carry_variables(&mut self) {
        let (id, mut carried) = (self.block, SmallVec::<[Variable; 4]>::new());
        if self.masks.kills_in(id, self.layout.places[id].latch.next()) {
            carried.extend(
                self.state.variables.listed().filter(|&listed| listed == LIVE || listed == RUNNING),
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
            self.emit(Pseudo::Phi, &[merged], &[self.state.variables.get(variable), NO_LANES]);
            self.state.variables.set(variable, merged);
        }
        self.block_state(id).first_carried = self.state.control.carried.len() as u32;
        self.state.control.carried.extend_from_slice(&carried);
    }

    /// Whether a phi is a boolean whose true lanes the edges collect.
    #[inline(always)]
    fn is_collected(&self, phi: Value) -> bool {
        let node = &self.graph[phi];
        node.kind == Kind::Bool
            && !matches!(self.masks.blocks[node.block].mask, Mask::Unchanged | Mask::Addressed)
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

    /// Selects the block's phi number `n`.
    fn phi(&mut self, n: usize, phi: Value) {
        let is_masked = self.flow.blocks[self.block].masked;
        let node = &self.graph[phi];
        let result = match node.kind {
            Kind::Bool if self.is_collected(phi) => {
                let lanes = self.state.variables.take(Variable::true_in(phi));
                self.state.places[phi].within_exec =
                    if self.out.resources.kills { 0 } else { self.exec_epoch };
                return self.define(phi, lanes);
            }
            Kind::Bool if !is_masked => self.new_mask(),
            _ if node.class == Class::Scalar => self.new_sgpr(),
            _ => self.new_vgpr(),
        };
        let first = self.out.operands.len();
        self.out.operands.push(result);
        for (index, &pred) in self.graph.blocks[self.block].preds.iter().enumerate() {
            let source = *self.incoming(self.block, n, index);
            let source = match pred < self.block {
                true => self.required(source, "a source for a phi"),
                false => Operand::UNDEFINED, // Until the loop is closed.
            };
            self.out.operands.push(source);
        }
        self.emit_pushed(Pseudo::Phi.into(), first, 1);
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
        let all = match self.state.variables.get(variable) {
            _ if lanes == NO_LANES => return,
            NO_LANES if lanes.kind == OperandKind::Fixed => self.copy_of_exec(),
            NO_LANES => lanes,
            earlier => self.mask_op(self.mask_ops.or, earlier, lanes),
        };
        self.state.variables.set(variable, all);
    }

    /// Hands the active lanes, with their values, to the block that this one jumps to.
    fn feed_phis(&mut self, target: BlockId) {
        let index = self.layout.places[self.block].pred_index as usize;
        for (n, &phi) in self.graph.blocks[target].phis.iter().enumerate() {
            let arg = self.graph.arg(phi, index);
            let source = match self.graph[phi].kind {
                Kind::Bool if self.is_collected(phi) => {
                    let lanes = self.active_lanes_where(arg, true);
                    self.collect(Variable::true_in(phi), lanes);
                    continue;
                }
                Kind::Bool if self.flow.blocks[target].masked => self.as_number(arg),
                Kind::Bool => self.mask(arg),
                _ if self.incoming(target, n, index).is_some() => continue,
                _ => match self.word(arg) {
                    word if self.is_vgpr(word) => self.own_vgpr(word),
                    word if word.kind != OperandKind::LdsSymbol => word,
                    symbol => self.in_sgpr(symbol),
                },
            };
            *self.incoming(target, n, index) = Some(source);
        }
        self.send(target, Value::TRUE, true);
    }

    /// Notes that the active lanes in which `condition` is `wanted` now wait for `target`.
    #[inline(always)]
    fn send(&mut self, target: BlockId, condition: Value, wanted: bool) {
        if matches!(self.masks.blocks[target].mask, Mask::Collected | Mask::Addressed) {
            self.note_waiting(target, condition, wanted);
        }
    }

    fn note_waiting(&mut self, target: BlockId, condition: Value, wanted: bool) {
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
        for (n, &phi) in phis.iter().enumerate().filter(|&(_, &phi)| {
            self.graph[phi].kind == Kind::Word && self.graph[phi].class != Class::Scalar
        }) {
            let word = self.word(self.graph.arg(phi, place.pred_index as usize));
            let source = if self.is_vgpr(word) { continue } else { self.own_vgpr(word) };
            *self.incoming(join, n, place.pred_index as usize) = Some(source);
        }
    }

    /// Completes the header's edges and phis, and returns its machine block.
    fn close_loop(&mut self, header: BlockId) -> machine::BlockId {
        let (latch, body) = (self.current(), self.block_state(header).body);
        self.link_logical(latch, body);
        let block = &mut self.out.blocks[body];
        block.linear_preds.push(latch);
        block.loop_end = Some(latch);
        let (first, mut sources) = (block.insts.start as usize, Operands::new());
        for n in 0..self.graph.blocks[header].phis.len() {
            let source = *self.incoming(header, n, 1);
            sources.push(self.required(source, "a value for its loop's next turn"));
        }
        let first_carried = self.block_state(header).first_carried as usize;
        for variable in self.state.control.carried.drain(first_carried..) {
            sources.push(self.state.variables.get(variable));
        }
        for (phi, &source) in self.out.insts[first..].iter().zip(&sources) {
            self.out.operands[phi.source_range().end - 1] = source;
        }
        body
    }
}
