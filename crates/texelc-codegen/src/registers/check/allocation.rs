//! Proves that every use finds its value, by running the allocated code on symbols.
//!
//! Each register holds the name of a temporary or a constant, or nothing known. The allocator's
//! copies move contents without regard to the names on their operands. Where edges meet, a register
//! keeps only what all agree on, and blocks are visited again until nothing changes. The idea is that
//! of Cranelift's checker. No result of liveness is trusted.

use super::placement::placement;
use super::refuse;
use crate::Result;
use crate::machine::{Bank, BlockId, Function, Inst, Operand, OperandKind, Pseudo};
use crate::registers::Pressure;
use crate::registers::graph::{Graph, phi_copies};
use crate::registers::slot::{Alignment, REGISTERS, bank_of, width};
use std::collections::BTreeSet;
use texelc_isa::Target;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    Unknown,
    /// A temporary, or a source that is no register, and which of its words.
    Word(OperandKind, u32, u8),
}

impl Content {
    fn of(operand: Operand, word: u16) -> Content {
        let name = if operand.kind == OperandKind::Fixed {
            operand.register.0.into()
        } else {
            operand.value
        };
        Content::Word(operand.kind, name, word as u8)
    }
}

type Registers = [Content; REGISTERS];

struct Checker<'a> {
    function: &'a Function,
    first_move: u32,
    /// The registers that each graph carries.
    carried: [Vec<u16>; 2],
    /// Their contents at the start of each node that has been reached.
    entries: Vec<Option<Vec<Content>>>,
    pending: BTreeSet<(BlockId, BlockId)>,
}

/// Copies whose operands start at `first_move` or later are the allocator's own.
pub fn allocation(
    function: &Function,
    target: Target,
    used: Pressure,
    first_move: u32,
) -> Result<()> {
    for (id, block) in function.blocks.iter() {
        for inst in function.block_insts(block) {
            let writes_vectors = function.defs(inst).iter().any(|def| {
                def.kind == OperandKind::Temp && bank_of(def.register.0) == Bank::Vector
            });
            let verdict = match writes_vectors && !block.logical {
                true => Err("a linear block writes a VGPR"),
                false => placement(function, inst, Alignment::new(target), used),
            };
            verdict.map_err(|cause| refuse(function, id, Some(inst), cause))?;
        }
    }
    let carried = Graph::BOTH.map(|graph| {
        let is_carried = |&register: &u16| {
            let bank = bank_of(register);
            Graph::of(bank) == graph
                && (u32::from(register % 256) < used[bank] || (106..108).contains(&register))
        };
        (0..REGISTERS as u16).filter(is_carried).collect()
    });
    let entries = vec![None; function.blocks.len() * 2];
    let mut checker = Checker {
        function,
        first_move,
        carried,
        entries,
        pending: BTreeSet::from([Default::default()]),
    };
    let mut registers = [Content::Unknown; REGISTERS];
    while let Some((_, block)) = checker.pending.pop_first() {
        checker.visit(block, &mut registers)?;
    }
    Ok(())
}

impl Checker<'_> {
    fn visit(&mut self, id: BlockId, registers: &mut Registers) -> Result<()> {
        let function = self.function;
        let block = &function.blocks[id];
        for graph in Graph::BOTH {
            let entry = self.entries[graph.node(id)].as_ref();
            if entry.is_none() && !graph.preds(block).is_empty() {
                return Ok(());
            }
            for (index, &register) in self.carried[graph as usize].iter().enumerate() {
                registers[usize::from(register)] =
                    entry.map_or(Content::Unknown, |entry| entry[index]);
            }
        }
        for inst in function.block_insts(block) {
            if !self.execute(inst, registers) {
                return Err(refuse(function, id, Some(inst), "a source is not in its register"));
            }
        }
        for graph in Graph::BOTH {
            for to in graph.succs(block) {
                let unserved = phi_copies(function, graph, (id, to)).find(|&(def, source)| {
                    !self.holds(registers, def, source) && source.kind != OperandKind::Undefined
                });
                if let Some((Operand { value: phi, .. }, _)) = unserved {
                    let cause = format!("phi %{phi} of {to} does not get its source");
                    return Err(refuse(function, id, None, &cause));
                }
                self.merge(graph, to, registers);
            }
        }
        Ok(())
    }

    /// Whether the registers of `place` hold `value`.
    fn holds(&self, registers: &Registers, place: Operand, value: Operand) -> bool {
        (0..width(self.function, place))
            .all(|word| registers[usize::from(place.register.0 + word)] == Content::of(value, word))
    }

    fn execute(&self, inst: &Inst, registers: &mut Registers) -> bool {
        let (defs, sources) = (self.function.defs(inst), self.function.sources(inst));
        let words = |operand: Operand| 0..width(self.function, operand);
        if inst.is(Pseudo::Copy) && inst.first >= self.first_move {
            let mut moved = Vec::new();
            for (&def, &source) in defs.iter().zip(sources) {
                moved.extend(words(def).map(|word| match source.kind {
                    OperandKind::Temp => {
                        (def.register.0 + word, registers[usize::from(source.register.0 + word)])
                    }
                    _ => (def.register.0 + word, Content::of(source, word)),
                }));
            }
            moved
                .into_iter()
                .for_each(|(register, content)| registers[usize::from(register)] = content);
            return true;
        }
        let mut read = sources.iter().filter(|source| source.kind == OperandKind::Temp);
        let found =
            inst.is(Pseudo::Phi) || read.all(|&source| self.holds(registers, source, source));
        for &def in defs {
            for word in words(def) {
                registers[usize::from(def.register.0 + word)] = Content::of(def, word);
            }
        }
        found
    }

    fn merge(&mut self, graph: Graph, to: BlockId, registers: &Registers) {
        let arriving =
            self.carried[graph as usize].iter().map(|&register| registers[usize::from(register)]);
        let mut changed = false;
        match &mut self.entries[graph.node(to)] {
            Some(entry) => {
                for (known, content) in entry.iter_mut().zip(arriving) {
                    if *known != content && *known != Content::Unknown {
                        (*known, changed) = (Content::Unknown, true);
                    }
                }
            }
            entry => (*entry, changed) = (Some(arriving.collect()), true),
        }
        if changed {
            // A block that was added on an edge is visited right after its predecessor.
            let block = &self.function.blocks[to];
            let insts = self.function.block_insts(block);
            let is_detour = !block.logical && insts.len() == 1 && insts[0].first >= self.first_move;
            let rank = block.linear_preds.first().filter(|_| is_detour).map_or(to, |&pred| pred);
            self.pending.insert((rank, to));
        }
    }
}
