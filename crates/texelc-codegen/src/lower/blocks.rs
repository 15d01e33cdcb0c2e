//! Lowers the blocks, each after those that dominate it, with their terminators and phis.

use super::{Inst, Lowerer, Words};
use crate::Result;
use crate::flow::dominators::Dominators;
use crate::scalar::{BlockId, End, Kind, Marks, Op, Value};
use crate::table::Table;
use texelc_ir::{self as ir, EntityRef, Flags};

#[derive(Default)]
pub(super) struct State {
    /// The IR block that each block was made for. An IR block keeps its number.
    origins: Table<BlockId, ir::BlockId>,
    /// The blocks that dominate the current one.
    path: Vec<BlockId>,
    /// For each IR block, which operand the current block's phis take from it.
    incoming: Table<ir::BlockId, u32>,
    /// The same for each predecessor in turn.
    positions: Vec<u32>,
    phi_args: Vec<Value>,
    /// The blocks that return, and their results, one block after the other.
    returning: Vec<BlockId>,
    returned: Vec<Value>,
    /// Each block's position in the IR's reverse postorder, once a switch has asked.
    pub ranks: Table<BlockId, u32>,
}

pub(super) fn counterpart(block: ir::BlockId) -> BlockId {
    BlockId::new(block.index())
}

impl Lowerer<'_> {
    pub(super) fn blocks(&mut self, dominators: &mut Dominators) -> Result<()> {
        let (function, count) = (self.function, self.function.blocks.len());
        // No edge that lowering adds or drops gives a cycle another entry.
        self.b.graph.is_reducible =
            dominators.compute(count, |block| function.successors(ir::BlockId::new(block.index())));
        self.state.path.clear();
        self.state.returning.clear();
        self.state.returned.clear();
        self.state.ranks.clear();
        self.state.origins.refill((0..count).map(ir::BlockId::new));
        self.b.graph.blocks.reserve(count + count / 2 + 1);
        for _ in 0..count {
            self.b.graph.add_block(End::Return);
        }
        for &block in &dominators.preorder {
            let State { origins, path, .. } = &mut *self.state;
            while let Some(done) =
                path.pop_if(|top| !dominators.dominates(counterpart(origins[*top]), block))
            {
                self.b.hide_block(done);
            }
            path.push(block);
            self.b.start_block(block);
            self.block(self.state.origins[block])?;
        }
        self.state.path.drain(..).for_each(|done| self.b.hide_block(done));
        self.state.incoming.grow(count, 0);
        dominators.preorder.iter().for_each(|&block| self.finish_phis(block));
        self.exit(dominators.has_cycles());
        self.b.graph.settle_plain_loads();
        Ok(())
    }

    fn block(&mut self, block: ir::BlockId) -> Result<()> {
        if block == ir::BlockId::ENTRY {
            self.prologue()?;
        }
        let mut insts = self.function.block_insts(block);
        insts.next_back();
        self.body(self.function, insts)?;
        self.set_flags(Flags::empty());
        self.b.graph.origins.mark(self.b.graph.nodes.len(), || None);
        let last = self.function.terminator(block);
        self.terminator(block, last).map_err(|error| error.or_at(self.function[last].offset))
    }

    pub(super) fn is_in_entry(&self) -> bool {
        self.state.origins[self.b.block()] == ir::BlockId::ENTRY
    }

    /// Values that come along a back edge do not exist yet, so the arguments come last.
    pub(super) fn start_phi(&mut self, inst: &Inst) {
        let block = self.b.block();
        if inst.whole.words() == 1 && inst.whole == inst.ty {
            let phi = self.b.graph.add_phi(block, inst.ty.kind(), &[]);
            return self.define(inst, &[phi]);
        }
        let kinds = self.kinds(self.function[inst.id].ty);
        let phis: Words =
            kinds.into_iter().map(|kind| self.b.graph.add_phi(block, kind, &[])).collect();
        self.define(inst, &phis);
    }

    fn finish_phis(&mut self, block: BlockId) {
        let (function, graph) = (self.function, &mut *self.b.graph);
        let State { origins, incoming, positions, phi_args, .. } = &mut *self.state;
        let (insts, mut last_sources) = (function.block_insts(origins[block]), &[][..]);
        for id in insts.take_while(|&id| matches!(function[id].op, ir::Op::Phi(_))) {
            // The phis of a block seldom name its predecessors in different orders.
            let (sources, operands) = (function.incoming(id), function.args(id));
            if !sources.iter().eq(last_sources) {
                (0..).zip(sources).for_each(|(index, &pred)| incoming[pred] = index);
                positions.clear();
                positions
                    .extend(graph.blocks[block].preds.iter().map(|&pred| incoming[origins[pred]]));
                last_sources = sources;
            }
            for (word, &phi) in self.homes.words(id.into()).iter().enumerate() {
                phi_args.clear();
                phi_args.extend(
                    positions.iter().map(|&at| self.homes.word_at(operands[at as usize], word)),
                );
                graph.set_args(phi, phi_args);
            }
        }
    }

    /// A further block for the current IR block.
    pub(super) fn add_block(&mut self) -> BlockId {
        self.state.origins.push(self.state.origins[self.b.block()]);
        self.b.graph.add_block(End::Return)
    }

    /// The same, for one that dominates all that follows.
    pub(super) fn add_continuation(&mut self) -> BlockId {
        let block = self.add_block();
        self.state.path.push(block);
        block
    }

    pub(super) fn end_block(&mut self, end: End) {
        let (id, graph) = (self.b.block(), &mut *self.b.graph);
        let end = match end {
            End::Branch { condition, targets: [taken, otherwise] }
                if taken == otherwise || graph.constant(condition).is_some() =>
            {
                End::Jump(if condition == Value::FALSE { otherwise } else { taken })
            }
            _ => end,
        };
        end.targets().iter().for_each(|&target| graph.blocks[target].preds.push(id));
        graph.blocks[id].end = end;
    }

    fn terminator(&mut self, block: ir::BlockId, id: ir::InstId) -> Result<()> {
        let operands = self.function.args(id);
        let end = match (self.function[id].op, self.function.successors(block)) {
            (ir::Op::Switch, successors) => return self.switch(operands, successors),
            (_, &[target]) => End::Jump(counterpart(target)),
            (_, &[taken, otherwise]) => End::Branch {
                condition: self.homes.of(operands[0]).first,
                targets: [taken, otherwise].map(counterpart),
            },
            _ => {
                let mut results =
                    operands.first().map_or(Ok(Words::new()), |&value| self.results(value))?;
                results.resize(self.abi.signature.result_registers.len(), Value::UNDEFINED);
                self.state.returned.extend(results);
                self.state.returning.push(self.b.block());
                return Ok(());
            }
        };
        self.end_block(end);
        Ok(())
    }

    /// All returns meet in one block.
    fn exit(&mut self, has_cycles: bool) {
        let (graph, count) = (&mut *self.b.graph, self.abi.signature.result_registers.len());
        // Without a loop, every path leads to the only return.
        if let (&[only], 0, false) =
            (&self.state.returning[..], count, has_cycles || self.abi.settings.wqm_outputs)
        {
            graph.exit = only;
            return;
        }
        let exit = graph.add_block(End::Return);
        for &block in &self.state.returning {
            graph.blocks[block].end = End::Jump(exit);
            graph.blocks[exit].preds.push(block);
        }
        graph.exit = exit;
        self.b.start_block(exit);
        let mut results = Words::new();
        for index in 0..count {
            let args: Words =
                self.state.returned.iter().copied().skip(index).step_by(count).collect();
            results.push(self.b.graph.add_phi(exit, Kind::Word, &args));
        }
        if self.abi.settings.wqm_outputs {
            let marker = self.b.root(Op::Copy, &[Value::ZERO]);
            self.needs_whole_quads(marker);
        }
        if !results.is_empty() {
            self.b.root(Op::Return, &results);
        }
    }

    /// Only a pixel shader has helper lanes.
    pub(super) fn needs_whole_quads(&mut self, value: Value) {
        if self.abi.info.call_conv == ir::CallConv::Ps {
            self.b.graph[value].marks |= Marks::WHOLE_QUAD | Marks::CONVERGENT;
            self.b.graph.whole_quad_users.push(value);
        }
    }
}
