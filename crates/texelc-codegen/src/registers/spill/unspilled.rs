//! What spilling changes in a function, so that each attempt can start from the same code.

use crate::machine::{Function, Inst, Operand, Resources};

pub struct Unspilled {
    insts: Vec<Inst>,
    block_ends: Vec<u32>,
    operands: Vec<Operand>,
    temps: usize,
    resources: Resources,
}

impl Unspilled {
    pub fn of(function: &Function) -> Unspilled {
        Unspilled {
            insts: function.insts.clone(),
            block_ends: function.blocks.values().map(|block| block.insts.end).collect(),
            operands: function.operands.clone(),
            temps: function.temps.len(),
            resources: function.resources.clone(),
        }
    }

    pub fn restore(&self, function: &mut Function) {
        function.insts.clone_from(&self.insts);
        function.operands.clone_from(&self.operands);
        function.temps.truncate(self.temps);
        function.resources = self.resources.clone();
        let mut start = 0;
        for (block, &end) in function.blocks.values_mut().zip(&self.block_ends) {
            block.insts = std::mem::replace(&mut start, end)..end;
        }
    }
}
