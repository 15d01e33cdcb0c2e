//! Checks the rules of scalar SSA, after each pass that works on it.

use super::{BlockId, Class, End, Graph, Kind, Marks, Op, Value};
use crate::flow::dominators::Dominators;
use crate::table::Table;
use crate::{Error, Result};
use texelc_isa::OperandType;

/// What the passes so far have worked out. Each step includes those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Known {
    Nothing,
    Uses,
    Classes,
}

type Verdict = std::result::Result<(), &'static str>;

fn require(condition: bool, cause: &'static str) -> Verdict {
    if condition { Ok(()) } else { Err(cause) }
}

struct Checker<'a> {
    graph: &'a Graph,
    known: Known,
    dominators: Dominators,
    /// Each placed node's position in its block, from 1; phis have 1 too.
    positions: Table<Value, u32>,
    uses: Table<Value, u32>,
}

pub fn check(graph: &Graph, known: Known) -> Result<()> {
    let mut dominators = Dominators::default();
    dominators.compute_for(graph);
    let blocks = dominators.order.clone();
    let positions = Table::filled(graph.nodes.len(), 0);
    let mut checker = Checker { graph, known, dominators, uses: positions.clone(), positions };
    let failure =
        |place: String, cause| Error::internal(format_args!("scalar SSA, {place}: {cause}"));
    let of_node = |value: Value| format!("{:?} in {}", graph[value].op, graph[value].block);
    for &id in &blocks {
        checker
            .place_nodes(id)
            .and_then(|()| checker.edges(id))
            .map_err(|cause| failure(id.to_string(), cause))?;
    }
    for &id in &blocks {
        let is_alive = |value: &Value| known < Known::Uses || graph[*value].uses > 0;
        for value in graph.blocks[id].phis.iter().copied().chain(graph.order(id).filter(is_alive)) {
            checker.node(value).map_err(|cause| failure(of_node(value), cause))?;
        }
        if let End::Branch { condition, .. } = graph.blocks[id].end {
            require(graph[condition].kind == Kind::Bool, "it branches on no boolean")
                .and_then(|()| checker.read(condition, id, u32::MAX))
                .map_err(|cause| failure(id.to_string(), cause))?;
        }
    }
    let is_miscounted =
        |&value: &Value| value != Value::ABSENT && graph[value].uses != checker.uses[value];
    match graph.nodes.keys().find(is_miscounted).filter(|_| known >= Known::Uses) {
        Some(value) => Err(failure(of_node(value), "its uses are miscounted")),
        None => Ok(()),
    }
}

impl Checker<'_> {
    fn place_nodes(&mut self, id: BlockId) -> Verdict {
        let phis = self.graph.blocks[id].phis.iter().map(|&phi| (1, phi));
        for (position, value) in phis.chain((2..).zip(self.graph.order(id))) {
            let node = &self.graph[value];
            require(
                std::mem::replace(&mut self.positions[value], position) == 0,
                "a node stands twice",
            )?;
            require(node.block == id, "a node names another block")?;
            require((node.op == Op::Phi) == (position == 1), "a phi stands among other nodes")?;
            require(!node.op.is_constant(), "a constant stands in it")?;
        }
        Ok(())
    }

    fn edges(&self, id: BlockId) -> Verdict {
        let (blocks, block) = (&self.graph.blocks, &self.graph.blocks[id]);
        require(
            matches!(block.end, End::Return) == (id == self.graph.exit),
            "only the exit returns",
        )?;
        if let &[a, b] = block.end.targets() {
            require(a != b, "both sides of its branch are one block")?;
        }
        // Each edge is looked up from its target, so that a join of many costs no square.
        let leads_here = |&pred: &BlockId| blocks[pred].end.targets().contains(&id);
        require(block.preds.iter().all(leads_here), "a predecessor does not lead to it")?;
        require(id == BlockId::ENTRY || !block.preds.is_empty(), "it lists no predecessor")
    }

    fn node(&mut self, value: Value) -> Verdict {
        let (graph, node) = (self.graph, &self.graph[value]);
        self.operands(value)?;
        let is_marked = node.marks.contains(Marks::CONVERGENT);
        require(is_marked || !graph.is_convergent(node.op), "it is not marked convergent")?;
        self.uses[value] += u32::from(node.marks.contains(Marks::ROOT));
        for (index, &arg) in graph.args(value).iter().enumerate() {
            let (block, position) = match node.op {
                Op::Phi => (graph.blocks[node.block].preds[index], u32::MAX),
                _ => (node.block, self.positions[value]),
            };
            if self.dominators.is_reachable(block) {
                self.read(arg, block, position)?;
            }
            let inherits =
                node.op.is_arithmetic() || matches!(node.op, Op::Phi | Op::Copy | Op::Part(_));
            require(
                self.known < Known::Classes || !inherits || node.class >= graph[arg].class,
                "it is more uniform than its argument",
            )?;
        }
        Ok(())
    }

    /// Notes that `value` is read at a position of `block`, which its definition must dominate.
    fn read(&mut self, mut value: Value, block: BlockId, position: u32) -> Verdict {
        self.uses[value] += 1;
        if self.graph[value].op == Op::Escape {
            require(self.graph[value].class == Class::Divergent, "an escape is uniform")?;
            // An escape is one use of its value, however many read it.
            let is_first = self.uses[value] == 1;
            value = self.graph.arg(value, 0);
            self.uses[value] += u32::from(is_first);
        }
        let (node, own) = (&self.graph[value], self.positions[value]);
        if node.op.is_constant() {
            return Ok(());
        }
        require(own > 0, "it reads a node that stands nowhere")?;
        let is_before = if node.block == block {
            own < position
        } else {
            self.dominators.dominates(node.block, block)
        };
        require(is_before, "it reads a node that does not dominate it")
    }

    /// The number and the kinds of the arguments.
    fn operands(&self, value: Value) -> Verdict {
        let (graph, node) = (self.graph, &self.graph[value]);
        let kinds: Vec<Kind> = graph.args(value).iter().map(|&arg| graph[arg].kind).collect();
        let (word, boolean) = (Kind::Word, Kind::Bool);
        let wanted = match node.op {
            Op::Alu(opcode) => {
                let kinds = opcode.src_types().iter().flat_map(|ty| match ty {
                    OperandType::LaneMask => vec![boolean],
                    OperandType::B64 | OperandType::I64 | OperandType::F64 => vec![word; 2],
                    _ => vec![word],
                });
                let names_mask = opcode.src_types().contains(&OperandType::LaneMask);
                kinds.chain((opcode.reads_vcc() && !names_mask).then_some(boolean)).collect()
            }
            Op::Phi => vec![node.kind; graph.blocks[node.block].preds.len()],
            Op::Part(index) => {
                let is_listed = graph[graph.arg(value, 0)].used_parts >> index & 1 != 0;
                require(self.known < Known::Uses || is_listed, "its tuple does not list it")?;
                vec![Kind::Tuple]
            }
            Op::Copy if node.kind != Kind::Tuple => vec![node.kind],
            Op::Argument(_) | Op::StackSlot(_) | Op::IsLive => vec![],
            Op::Copy | Op::Neg(_) | Op::Abs(_) | Op::ReadFirstLane | Op::FromWholeWave => {
                vec![word]
            }
            Op::Pack | Op::SetInactive => vec![word; 2],
            Op::Add64 | Op::Sub64 => vec![word; 4],
            Op::And | Op::Or | Op::Xor | Op::AndNot => vec![boolean; 2],
            Op::Not | Op::Ballot | Op::QuadAny | Op::Kill | Op::Demote => vec![boolean],
            Op::FromMask
            | Op::InitExec
            | Op::Return
            | Op::Machine(_)
            | Op::Memory(_)
            | Op::Image(_) => {
                vec![word; kinds.len()]
            }
            Op::Const(_) | Op::Undefined | Op::LdsSymbol { .. } | Op::Start | Op::Escape => {
                return Err("it may not stand in a block");
            }
        };
        require(kinds == wanted, "its arguments are not of the kinds that it takes")
    }
}

#[cfg(test)]
mod tests {
    use super::super::prune::Pruner;
    use super::super::{Builder, Numbering};
    use super::*;
    use crate::machine::Register;
    use texelc_isa::Opcode::{v_add_f32, v_mul_f32};

    /// A pruned graph that returns `x * x + x`, with `x`, the product and the sum.
    fn sample() -> (Graph, [Value; 3]) {
        let (mut graph, mut numbering) = (Graph::default(), Numbering::default());
        graph.clear();
        graph.exit = graph.add_block(End::Return);
        let mut b = Builder::new(&mut graph, &mut numbering, 0);
        b.start_block(BlockId::ENTRY);
        let x = b.unique(Op::Argument(Register::vgpr(0)), Kind::Word, &[]);
        let product = b.alu(v_mul_f32, &[x, x]);
        let sum = b.alu(v_add_f32, &[product, x]);
        b.root(Op::Return, &[sum]);
        Pruner::default().run(&mut graph);
        (graph, [x, product, sum])
    }

    #[test]
    fn each_planted_fault_is_found() {
        type Fault = fn(&mut Graph, [Value; 3]);
        let faults: [(Fault, &str); 7] = [
            (
                |graph, [x, product, sum]| {
                    graph.remove_after(x);
                    graph.insert_after(sum, product);
                },
                "does not dominate",
            ),
            (|graph, [x, ..]| graph.remove_after(x), "stands nowhere"),
            (|graph, [x, ..]| graph[x].uses = 2, "miscounted"),
            (|graph, [x, ..]| graph[x].class = Class::Divergent, "more uniform"),
            (|graph, [.., sum]| graph.args_mut(sum)[1] = Value::TRUE, "not of the kinds"),
            (|graph, [_, product, _]| graph[product].op = Op::SetInactive, "not marked convergent"),
            (
                |graph, _| graph.blocks[BlockId::ENTRY].preds.push(BlockId::ENTRY),
                "does not lead to it",
            ),
        ];
        assert_eq!(check(&sample().0, Known::Classes), Ok(()));
        for (plant, cause) in faults {
            let (mut graph, values) = sample();
            plant(&mut graph, values);
            let error = check(&graph, Known::Classes).unwrap_err();
            assert!(error.cause().contains(cause), "{error}");
        }
    }
}
