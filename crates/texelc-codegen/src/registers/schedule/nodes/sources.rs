//! Follows the sources of a block's instructions to their nodes.

use super::{Input, Node};
use crate::machine::{Bank, Inst, Op, Operand, OperandFlags, TempInfo};
use crate::registers::liveness::Spans;
use texelc_isa::Opcode;

pub struct Sources<'a> {
    pub spans: Spans<'a>,
    pub temps: &'a [TempInfo],
    pub readers: &'a mut [u32],
    /// The block's first position, and what `readers` calls its first node.
    pub start: u32,
    pub first: u32,
}

impl Sources<'_> {
    /// Nodes from `outside` on do not count as earlier readers.
    #[inline(always)]
    fn read(&mut self, source: &Operand, node: &mut Node, index: u32, outside: u32) -> Input {
        let Some(temp) = source.temp() else { return 0 };
        let input = (self.spans.of(temp).start + 1).saturating_sub(self.start);
        let reader = std::mem::replace(&mut self.readers[temp.index()], self.first + index);
        let reader = reader.wrapping_sub(self.first);
        if (reader < outside) & source.has(OperandFlags::LAST)
            && self.temps[temp.index()].bank == Bank::Vector
        {
            (node.shared, node.sharer) = (node.shared + 1, node.sharer.max(reader));
        }
        input
    }

    #[inline(always)]
    pub fn read_few(&mut self, sources: &[Operand], node: &mut Node, index: u32) {
        let mut latest = 0;
        for (at, source) in sources.iter().enumerate() {
            node.inputs[at] = self.read(source, node, index, index);
            latest = latest.max(node.inputs[at]);
        }
        node.latest_input = latest;
    }

    /// Describes unconstrained instructions other than moves, from the node `first` on, and gives their
    /// number.
    #[inline(never)]
    pub fn plain_run(
        &mut self,
        insts: &[Inst],
        operands: &[Operand],
        nodes: &mut [Node],
        first: u32,
        floor: u32,
    ) -> u32 {
        let count = self.spans.len();
        let mut own =
            Sources { temps: &self.temps[..count], readers: &mut self.readers[..count], ..*self };
        let mut index = first;
        for (inst, node) in insts.iter().zip(nodes) {
            let Some((_, sources)) = inst.unconstrained(operands) else { break };
            if inst.op == Op::Real(Opcode::v_mov_b32) {
                break;
            }
            (node.traits, node.floor) = (inst.summary.traits, floor);
            own.read_few(sources, node, index);
            index += 1;
        }
        index - first
    }

    /// Leaves out the nodes from `outside` on.
    #[inline(never)]
    pub fn read_many(
        &mut self,
        sources: &[Operand],
        node: &mut Node,
        (index, outside): (u32, u32),
        inputs: &mut Vec<Input>,
    ) {
        let (first, mut previous) = (inputs.len() as u32, 0);
        for source in sources {
            let input = self.read(source, node, index, outside);
            if (1..=outside).contains(&input) && std::mem::replace(&mut previous, input) != input {
                inputs.push(input);
                node.latest_input = node.latest_input.max(input);
            }
        }
        (node.inputs, node.has_many_inputs) = ([first, inputs.len() as u32, 0], true);
    }
}
