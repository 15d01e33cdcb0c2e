//! Dead-code elimination: deletes instructions that nothing depends on, cycles of phis included.

use crate::machine::{
    Condition, Exit, Function, Inst, OperandKind, Register, Traits, for_each_temp,
};

const USED: u32 = u32::MAX;
const UNSEEN: u32 = u32::MAX - 1;

#[derive(Default)]
pub struct DeadCode {
    /// For each temporary [`USED`], [`UNSEEN`], or the position of a definition that seemed dead.
    temps: Vec<u32>,
    needed: Vec<bool>,
    /// Needed instructions that the backward walk has already passed.
    missed: Vec<u32>,
}

impl DeadCode {
    /// The instructions must have their summaries.
    ///
    /// One backward walk meets every use before its definition, but for a phi's source along a back
    /// edge. In `i = phi(0, next); next = i + 1; export i`, the walk takes `next` for dead. It then
    /// finds the phi needed, and revives `next` from there.
    pub fn run(&mut self, function: &mut Function) {
        super::reset(&mut self.temps, function.temps.len(), UNSEEN);
        super::reset(&mut self.needed, function.insts.len(), true);
        let (mut wants_scc, mut any_dead) = (false, false);
        for block in function.blocks.values().rev() {
            wants_scc |= matches!(block.exit, Exit::Branch { condition: Condition::Scc, .. });
            for (offset, inst) in function.block_insts(block).iter().enumerate().rev() {
                if !self.is_needed(function, inst, wants_scc) {
                    any_dead = true;
                    self.set_aside(function, block.insts.start + offset as u32);
                    continue;
                }
                wants_scc = inst.summary.has(Traits::READS_SCC)
                    || wants_scc && !inst.summary.has(Traits::WRITES_SCC);
                self.use_sources(function, inst);
                while let Some(position) = self.missed.pop() {
                    self.revive(function, position as usize);
                }
            }
        }
        if any_dead {
            function.retain(|position, _| self.needed[position]);
        }
    }

    #[inline(always)]
    fn is_needed(&self, function: &Function, inst: &Inst, wants_scc: bool) -> bool {
        if inst.summary.has(Traits::UNCONSTRAINED) {
            return self.temps[function.operands[inst.first as usize].value as usize] == USED;
        }
        function.defs(inst).iter().any(|def| match def.kind {
            OperandKind::Temp => self.temps[def.value as usize] == USED,
            kind => kind == OperandKind::Fixed && def.register != Register::NULL,
        }) || inst.summary.has(Traits::SIDE_EFFECTS | Traits::WRITES_EXEC)
            || wants_scc && inst.summary.has(Traits::WRITES_SCC)
    }

    fn set_aside(&mut self, function: &Function, position: u32) {
        self.needed[position as usize] = false;
        let defs = function.defs(&function.insts[position as usize]);
        for_each_temp(defs, |temp| self.temps[temp.index()] = position);
    }

    #[inline(always)]
    fn use_sources(&mut self, function: &Function, inst: &Inst) {
        let temps = &mut self.temps[..];
        for_each_temp(function.sources(inst), |temp| {
            if let definition @ ..UNSEEN = std::mem::replace(&mut temps[temp.index()], USED) {
                self.missed.push(definition);
            }
        });
    }

    /// Keeps an instruction whose result reaches a phi along a back edge.
    #[inline(never)]
    fn revive(&mut self, function: &Function, position: usize) {
        if std::mem::replace(&mut self.needed[position], true) {
            return;
        }
        let inst = &function.insts[position];
        for_each_temp(function.defs(inst), |temp| self.temps[temp.index()] = USED);
        self.use_sources(function, inst);
        if inst.summary.has(Traits::READS_SCC) {
            let writes_scc = |inst: &Inst| inst.summary.has(Traits::WRITES_SCC);
            let writer = function.insts[..position].iter().rposition(writes_scc);
            self.missed.extend(writer.map(|writer| writer as u32));
        }
    }
}
