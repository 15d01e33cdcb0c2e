//! Deletes instructions that nothing depends on, cycles of phis included.

use super::traits::Traits;
use crate::machine::{Condition, Exit, Function, Inst, OperandKind, Register};

#[derive(Default)]
pub struct DeadCode {
    /// The instruction that defines each temporary.
    definer: Vec<u32>,
    traits: Vec<Traits>,
    needed: Vec<bool>,
    /// Needed instructions that the backward walk has already passed.
    missed: Vec<u32>,
}

impl DeadCode {
    pub fn run(&mut self, function: &mut Function) {
        self.find_roots(function);
        for cursor in (0..function.insts.len() as u32).rev() {
            if self.needed[cursor as usize] {
                self.need_inputs(function, cursor, cursor);
                while let Some(position) = self.missed.pop() {
                    self.need_inputs(function, position, cursor);
                }
            }
        }
        retain(function, |position, _| self.needed[position]);
    }

    fn find_roots(&mut self, function: &Function) {
        super::reset(&mut self.definer, function.temps.len(), 0);
        self.traits.clear();
        self.needed.clear();
        for (position, inst) in function.insts.iter().enumerate() {
            let traits = Traits::of(inst);
            let mut needed = traits.intersects(Traits::SIDE_EFFECTS | Traits::WRITES_EXEC);
            for def in function.defs(inst) {
                match def.kind {
                    OperandKind::Temp => self.definer[def.value as usize] = position as u32,
                    OperandKind::Fixed => needed |= def.register != Register::NULL,
                    _ => {}
                }
            }
            self.traits.push(traits);
            self.needed.push(needed);
        }
        for block in &function.blocks {
            if matches!(block.exit, Exit::Branch { condition: Condition::Scc, .. }) {
                self.need_scc(block.insts.end, u32::MAX);
            }
        }
    }

    #[inline(always)]
    fn need_inputs(&mut self, function: &Function, position: u32, cursor: u32) {
        for source in function.sources(&function.insts[position as usize]) {
            if let Some(temp) = source.temp() {
                self.need(self.definer[temp.index()], cursor);
            }
        }
        if self.traits[position as usize].contains(Traits::READS_SCC) {
            self.need_scc(position, cursor);
        }
    }

    fn need_scc(&mut self, reader: u32, cursor: u32) {
        let earlier = &self.traits[..reader as usize];
        if let Some(writer) = earlier.iter().rposition(|traits| traits.contains(Traits::WRITES_SCC))
        {
            self.need(writer as u32, cursor);
        }
    }

    fn need(&mut self, position: u32, cursor: u32) {
        let known = std::mem::replace(&mut self.needed[position as usize], true);
        if position > cursor && !known {
            self.missed.push(position);
        }
    }
}

/// Keeps the instructions that `keep` accepts, given their position.
pub fn retain(function: &mut Function, mut keep: impl FnMut(usize, &Inst) -> bool) {
    let mut kept = 0;
    for block in &mut function.blocks {
        let start = kept;
        for position in block.insts.start as usize..block.insts.end as usize {
            if keep(position, &function.insts[position]) {
                if kept != position {
                    function.insts[kept] = function.insts[position];
                }
                kept += 1;
            }
        }
        block.insts = start as u32..kept as u32;
    }
    function.insts.truncate(kept);
}
