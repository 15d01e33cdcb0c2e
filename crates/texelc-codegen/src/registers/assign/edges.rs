//! Carries the registers across edges, and gives phis theirs.

use super::file::NOWHERE;
use super::{Full, Move, Walk, located, make_copy};
use crate::machine::{
    Block, BlockId, Exit, Function, Inst, Operand, OperandFlags, OperandKind, Register, Temp,
};
use crate::registers::bit_set::BitSet;
use crate::registers::graph::{Graph, PhiInput};
use crate::registers::slot::width;

#[derive(Default)]
struct Edge {
    inputs: Vec<PhiInput>,
    moves: Vec<Move>,
    /// Whether the edge is the first into its block, and so decides the block's registers.
    decides: bool,
}

#[derive(Default)]
pub struct Edges {
    /// The edges that leave the current block on one graph.
    leaving: Vec<Edge>,
    /// Copies that need a block of their own, with their edge.
    pub detours: Vec<(BlockId, BlockId, Inst)>,
}

impl Edges {
    pub fn append_blocks(&self, function: &mut Function) {
        for &(from, to, copy) in &self.detours {
            let (id, position) = (function.blocks.next_key(), function.insts.len() as u32);
            if let Exit::Branch { taken, otherwise, .. } = &mut function.blocks[from].exit {
                *(if *taken == to { taken } else { otherwise }) = id;
            }
            let target = &mut function.blocks[to];
            target
                .linear_preds
                .iter_mut()
                .filter(|pred| **pred == from)
                .for_each(|pred| *pred = id);
            let loop_depth = target.loop_depth.min(function.blocks[from].loop_depth);
            function.insts.push(copy);
            function.blocks.push(Block {
                insts: position..position + 1,
                exit: Exit::Jump(to),
                linear_preds: [from].into_iter().collect(),
                loop_depth,
                ..Block::default()
            });
        }
    }
}

impl Walk<'_> {
    pub(super) fn leave(&mut self, block: BlockId) -> Result<(), Full> {
        self.carrier.leave(self.file, self.liveness, block);
        let outputs = self.liveness.outputs.of(block);
        if !outputs.is_empty() || self.carrier.unsettled(self.liveness, block) != 0 {
            return self.leave_with_moves(block);
        }
        let from = &self.function.blocks[block];
        from.logical_succs.iter().for_each(|&to| self.carrier.decide_as_usual(Graph::Logical, to));
        from.exit.successors().for_each(|to| self.carrier.decide_as_usual(Graph::Linear, to));
        Ok(())
    }

    /// The logical graph goes first: its phis may read SGPRs that the linear copies overwrite.
    #[inline(never)]
    fn leave_with_moves(&mut self, block: BlockId) -> Result<(), Full> {
        let mut leaving = std::mem::take(&mut self.edges.leaving);
        for graph in Graph::BOTH {
            let succs = graph.succs(&self.function.blocks[block]);
            if self.liveness.outputs.of(block).iter().all(|output| output.graph != graph)
                && self.carrier.unsettled(self.liveness, block) & graph.half() == 0
            {
                succs.iter().for_each(|&to| self.carrier.decide_as_usual(graph, to));
                continue;
            }
            if leaving.len() < succs.len() {
                leaving.resize_with(succs.len(), Edge::default);
            }
            // Placing phis disturbs the registers, so all edges read them first.
            for (edge, &to) in leaving.iter_mut().zip(&succs) {
                self.read_exit(edge, graph, block, to);
            }
            for (edge, &to) in leaving.iter_mut().zip(&succs) {
                if edge.decides && !edge.inputs.is_empty() {
                    self.place_phis(edge, graph, to)?;
                }
                self.add_phi_moves(edge);
            }
            for (index, (edge, &to)) in leaving.iter().zip(&succs).enumerate() {
                if edge.moves.is_empty() {
                    continue;
                }
                let copy = make_copy(self.function, &edge.moves);
                let is_critical = graph == Graph::Linear && succs.len() == 2;
                if is_critical && self.disturbs(edge, &leaving[1 - index], succs[1 - index]) {
                    self.edges.detours.push((block, to, copy));
                } else {
                    self.copy_up_to(self.block.end);
                    self.insts.push(copy);
                }
            }
        }
        self.edges.leaving = leaving;
        Ok(())
    }

    fn read_exit(&mut self, edge: &mut Edge, graph: Graph, from: BlockId, to: BlockId) {
        edge.moves.clear();
        edge.decides = !self.carrier.is_decided(graph, to);
        if edge.decides {
            self.carrier.decide(self.file, self.liveness, graph, to);
        } else {
            self.carrier.for_each_entering(self.liveness, (graph, to), true, |temp, register| {
                let at = self.file.values[temp.index()].at;
                if at != register {
                    edge.moves
                        .push(Move { def: located(temp, register), source: located(temp, at) });
                }
            });
        }
        edge.inputs.clear();
        let outputs = self.liveness.outputs.of(from).iter();
        edge.inputs.extend(outputs.filter(|output| output.graph == graph && output.to == to));
        for input in &edge.inputs {
            let source = &mut self.function.operands[input.source()];
            if let Some(temp) = source.temp() {
                source.register = Register(self.file.values[temp.index()].at);
            }
        }
    }

    fn place_phis(&mut self, edge: &mut Edge, graph: Graph, to: BlockId) -> Result<(), Full> {
        self.carrier.switch(self.file, self.liveness, graph.half(), to);
        self.file.begin_instruction();
        // Phis that can stay in a source's register go first, then pairs, then the rest.
        for turn in 0..4 {
            for input in &edge.inputs {
                let temp = Temp(self.function.operands[input.def()].value);
                let value = self.file.values[temp.index()];
                if value.home != NOWHERE {
                    continue;
                }
                let shape = self.alignment.of(value.bank, value.size.into());
                let (source, slot) =
                    (self.function.operands[input.source()], input.def()..input.def() + 1);
                let register = match turn {
                    0 => {
                        source.temp().map(|_| source.register.0).filter(|&r| self.is_free(r, shape))
                    }
                    1 => self.phi_source_register(temp, shape),
                    2 if value.size == 1 => None,
                    _ => Some(self.choose(slot.clone(), shape, None)?),
                };
                if let Some(register) = register {
                    self.take(slot, register, shape);
                    self.file.values[temp.index()].home = register;
                }
            }
        }
        if !self.file.moved.is_empty() {
            self.rehome(0..0)?;
            self.collect_moves();
            edge.moves.append(self.moves);
            self.carrier.decide(self.file, self.liveness, graph, to);
        }
        for input in &edge.inputs {
            let def = self.function.operands[input.def()];
            self.file.after.remove(def.register.0, width(self.function, def) as u8);
        }
        Ok(())
    }

    fn add_phi_moves(&mut self, edge: &mut Edge) {
        for input in &edge.inputs {
            let plain = |operand| Operand { flags: OperandFlags::empty(), ..operand };
            let def = plain(self.function.operands[input.def()]);
            let source = plain(self.function.operands[input.source()]);
            let in_place = source.kind == OperandKind::Temp && source.register == def.register;
            if !in_place && source.kind != OperandKind::Undefined {
                edge.moves.push(Move { def, source });
            }
            if input.has_next()
                && let Some(next) = self.function.operands[input.source() + 1].temp()
            {
                self.reserve(def.register.0, next);
            }
        }
    }

    /// Whether the moves of `edge`, made before the branch, would harm its sibling.
    fn disturbs(&self, edge: &Edge, sibling: &Edge, sibling_to: BlockId) -> bool {
        let add = |set: &mut BitSet, operand: Operand| {
            if operand.kind == OperandKind::Temp {
                set.insert(operand.register.0, width(self.function, operand) as u8);
            }
        };
        let (mut written, mut needed) = (BitSet::default(), BitSet::default());
        edge.moves.iter().for_each(|element| add(&mut written, element.def));
        sibling.moves.iter().for_each(|element| add(&mut needed, element.source));
        sibling
            .inputs
            .iter()
            .for_each(|input| add(&mut needed, self.function.operands[input.def()]));
        self.carrier.for_each_entering(
            self.liveness,
            (Graph::Linear, sibling_to),
            false,
            |temp, register| add(&mut needed, located(temp, register)),
        );
        !written.intersection(&needed).is_empty()
    }
}
