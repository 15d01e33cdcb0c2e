//! Lowers the blocks, each after those that dominate it, with their terminators and phis.

use super::values::{NOT_LOWERED, kind_of};
use super::{Lowerer, Words};
use crate::flow::NONE;
use crate::flow::dominators::Dominators;
use crate::generic::{self, Inst, Reg};
use crate::scalar::{BlockId, End, Kind, Marks, Op, Value};
use crate::{Error, Result};
use texelc_ir::{IntPredicate, Intrinsic};

#[derive(Default)]
pub(super) struct State {
    /// For each generic block, the operand that the current phi takes from it.
    incoming: Vec<Reg>,
    cases: Vec<(BlockId, Reg)>,
}

impl Lowerer<'_> {
    /// A generic block keeps its number, and the exit follows them.
    pub(super) fn blocks(&mut self, state: &mut State, dominators: &mut Dominators) -> Result<()> {
        let function = self.function;
        let count = function.blocks.len();
        dominators.compute(count, |block, n| function.successors(block).get(n).copied());
        self.origins.clear();
        self.path.clear();
        for _ in 0..=count {
            self.b.graph.exit = self.b.add_block();
            self.origins.push(self.b.graph.exit);
        }
        for &block in &dominators.preorder {
            while let Some(done) =
                self.path.pop_if(|top| !dominators.dominates(self.origins[*top as usize], block))
            {
                self.b.hide_block(done);
            }
            self.path.push(block);
            self.b.start_block(block);
            if block == 0 {
                self.prologue()?;
            }
            for inst in function.block_insts(block) {
                match inst.op {
                    generic::Op::Phi(_) => self.start_phi(inst),
                    _ => self.instruction(inst)?,
                }
            }
            self.terminator(state, block)?;
        }
        self.path.drain(..).for_each(|done| self.b.hide_block(done));
        state.incoming.resize(count, Reg(0));
        (0..count as BlockId).for_each(|block| self.finish_phis(state, block));
        self.exit();
        Ok(())
    }

    /// Exec is set before anything else runs, wherever in the first block the call stands.
    fn prologue(&mut self) -> Result<()> {
        let function = self.function;
        let sets_exec = |inst: &&Inst| {
            matches!(
                inst.op,
                generic::Op::Intrinsic(Intrinsic::InitExec | Intrinsic::InitExecFromInput)
            )
        };
        for inst in function.block_insts(0).iter().filter(sets_exec) {
            let input = function.def(function.operands(inst)[0]);
            if !matches!(
                input.op,
                generic::Op::Argument(generic::PhysReg::Sgpr(_)) | generic::Op::Constant(_)
            ) {
                return Err(Error::at(
                    inst.offset,
                    "the lane count must come straight from an `inreg` parameter",
                )
                .with_remedy("pass the parameter itself, and its bit position"));
            }
            if self.homes[input.def.index()] == NOT_LOWERED {
                self.operation(input)?;
            }
            self.init_exec(inst);
        }
        for inst in &function.prologue {
            if inst.def_count == 0 || self.homes[inst.def.index()] == NOT_LOWERED {
                self.operation(inst).map_err(|error| error.or_at(inst.offset))?;
            }
        }
        Ok(())
    }

    fn start_phi(&mut self, inst: &Inst) {
        let kind = kind_of(self.function.ty(inst.def));
        let phis: Words =
            (0..self.word_count(inst.def)).map(|_| self.b.unique(Op::Phi, kind, 0, &[])).collect();
        let next = self.b.graph.nodes.len() as u32;
        let block = &mut self.b.graph.blocks[self.b.block as usize];
        block.phis.extend_from_slice(&phis);
        block.nodes = next..next;
        self.define(inst.def, &phis);
    }

    fn finish_phis(&mut self, state: &mut State, block: BlockId) {
        let function = self.function;
        for inst in function
            .block_insts(block)
            .iter()
            .take_while(|inst| matches!(inst.op, generic::Op::Phi(_)))
        {
            for (&pred, &reg) in function.incoming(inst).iter().zip(function.operands(inst)) {
                state.incoming[pred as usize] = reg;
            }
            for index in 0..self.word_count(inst.def) {
                let preds = self.b.graph.blocks[block as usize].preds.iter();
                let source = |&pred: &BlockId| {
                    self.word_at(state.incoming[self.origins[pred as usize] as usize], index)
                };
                let args: Words = preds.map(source).collect();
                self.b.graph.set_args(self.word_at(inst.def, index), &args);
            }
        }
    }

    /// A further block for the current generic one. It must dominate all that follows.
    pub(super) fn add_continuation(&mut self) -> BlockId {
        let block = self.b.add_block();
        self.origins.push(self.origins[self.b.block as usize]);
        self.path.push(block);
        block
    }

    pub(super) fn end_block(&mut self, end: End) {
        let (id, graph) = (self.b.block, &mut *self.b.graph);
        let end = match end {
            End::Branch { condition, targets: [taken, otherwise] }
                if taken == otherwise || graph.constant(condition).is_some() =>
            {
                End::Jump(if condition == Value::FALSE { otherwise } else { taken })
            }
            _ => end,
        };
        end.targets().iter().for_each(|&target| graph.blocks[target as usize].preds.push(id));
        let block = &mut graph.blocks[id as usize];
        block.end = end;
        let made = &graph.nodes[block.nodes.start as usize..];
        if !made.iter().all(|node| node.op.is_constant()) {
            block.nodes.end = graph.nodes.len() as u32;
        }
    }

    fn terminator(&mut self, state: &mut State, block: generic::BlockId) -> Result<()> {
        let Some(inst) = self.function.block_insts(block).last() else { return Ok(()) };
        match (inst.op, self.function.successors(block)) {
            (generic::Op::Switch, _) => {
                return self.switch(state, inst).map_err(|error| error.or_at(inst.offset));
            }
            (_, &[target]) => self.end_block(End::Jump(target)),
            (_, &[taken, otherwise]) => self.end_block(End::Branch {
                condition: self.operand(inst, 0),
                targets: [taken, otherwise],
            }),
            _ => self.end_block(End::Jump(self.b.graph.exit)),
        }
        Ok(())
    }

    /// One test for each target.
    fn switch(&mut self, state: &mut State, inst: &Inst) -> Result<()> {
        let (first_test, operands) = (self.b.block, self.function.operands(inst));
        let origin = self.origins[first_test as usize];
        let successors = self.function.successors(origin);
        let (default, bits) = (successors[0], self.function.ty(operands[0]).bits());
        let tested = self.lanes(operands[0])?[0];
        state.cases.clear();
        state.cases.extend(
            successors
                .iter()
                .copied()
                .zip(operands.iter().copied())
                .filter(|case| case.0 != default),
        );
        state.cases.sort_by_key(|case| case.0);
        if state.cases.is_empty() {
            self.end_block(End::Jump(default));
        }
        let mut groups = state.cases.chunk_by(|a, b| a.0 == b.0).peekable();
        let mut next = NONE;
        while let Some(group) = groups.next() {
            if next != NONE {
                self.b.start_block(next);
            }
            let mut condition = Value::FALSE;
            for &(_, case) in group {
                let case = self.lane(case, 0);
                let is_equal = self.compare_integers(IntPredicate::Eq, bits, tested, case);
                condition = self.b.or(condition, is_equal);
            }
            next = if groups.peek().is_some() { self.b.add_block() } else { default };
            self.origins.resize(self.b.graph.blocks.len(), origin);
            self.end_block(End::Branch { condition, targets: [group[0].0, next] });
            if self.b.block != first_test {
                self.b.hide_block(self.b.block);
            }
        }
        Ok(())
    }

    /// All returns meet in one block.
    fn exit(&mut self) {
        let exit = self.b.graph.exit;
        self.b.start_block(exit);
        let mut results = Words::new();
        for index in 0..self.abi.signature.result_registers.len() {
            let returned = |&pred: &BlockId| {
                let last = self.function.block_insts(self.origins[pred as usize]).last();
                let reg = last.and_then(|inst| self.function.operands(inst).get(index));
                reg.map_or(Value::UNDEFINED, |&reg| self.word_at(reg, 0))
            };
            let args: Words =
                self.b.graph.blocks[exit as usize].preds.iter().map(returned).collect();
            results.push(self.b.unique(Op::Phi, Kind::Word, 0, &args));
        }
        self.b.graph.blocks[exit as usize].phis.extend_from_slice(&results);
        self.b.start_block(exit);
        if self.abi.settings.wqm_outputs {
            let marker = self.b.root(Op::Copy, 0, &[Value::ZERO]);
            self.needs_whole_quads(marker);
        }
        if !results.is_empty() {
            self.b.root(Op::Return, 0, &results);
        }
        self.end_block(End::Return);
    }

    /// Only a pixel shader has helper lanes.
    pub(super) fn needs_whole_quads(&mut self, value: Value) {
        if self.info.call_conv == texelc_ir::CallConv::Ps {
            self.b.graph[value].marks |= Marks::WHOLE_QUAD;
            self.b.graph.may_need_whole_quads = true;
        }
    }
}
