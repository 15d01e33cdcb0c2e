//! Dead-code elimination: deletes instructions that nothing depends on, cycles of phis included.

use crate::machine::{
    Condition, Exit, Function, Inst, Operand, OperandKind, Pseudo, Register, Traits, for_each_temp,
};

const USED: u32 = u32::MAX;
const UNSEEN: u32 = u32::MAX - 1;

#[derive(Default)]
pub struct DeadCode {
    /// For each temporary [`USED`], [`UNSEEN`], or the position of a definition that seemed dead.
    temps: Vec<u32>,
    /// The positions that seemed dead, falling, each with whether it still does.
    suspects: Vec<(u32, bool)>,
    /// Needed instructions that the backward walk has already passed.
    missed: Vec<u32>,
    dead: Vec<u32>,
}

impl DeadCode {
    /// The instructions must have their summaries.
    ///
    /// One backward walk meets every use before its definition, but for a phi's source along a back
    /// edge. In `i = phi(0, next); next = i + 1; export i`, the walk takes `next` for dead. It then
    /// finds the phi needed, and revives `next` from there.
    pub fn run(&mut self, function: &mut Function) {
        super::reset(&mut self.temps, function.temps.len(), UNSEEN);
        self.suspects.clear();
        let (operands, mut wants_scc) = (&function.operands[..], false);
        for block in function.blocks.values().rev() {
            wants_scc |= matches!(block.exit, Exit::Branch { condition: Condition::Scc, .. });
            let (temps, mut rest) = (&mut self.temps[..], function.block_insts(block));
            while let [earlier @ .., inst] = rest
                && !(block.loop_end.is_some() && inst.is(Pseudo::Phi))
            {
                rest = earlier;
                let (defs, sources) = inst.split(operands);
                if is_needed(inst, defs, temps, &mut wants_scc) {
                    for_each_temp(sources, |temp| temps[temp.index()] = USED);
                } else {
                    let position = block.insts.start + rest.len() as u32;
                    set_aside(position, defs, temps, &mut self.suspects);
                }
            }
            if !rest.is_empty() {
                self.loop_phis(function, block.insts.start, rest);
            }
        }
        self.dead.clear();
        self.dead.extend(self.suspects.iter().rev().filter(|it| it.1).map(|it| it.0));
        function.remove(&self.dead);
    }

    #[inline(never)]
    fn loop_phis(&mut self, function: &Function, start: u32, phis: &[Inst]) {
        for (offset, phi) in phis.iter().enumerate().rev() {
            let defs = function.defs(phi);
            if !is_needed(phi, defs, &self.temps, &mut false) {
                set_aside(start + offset as u32, defs, &mut self.temps, &mut self.suspects);
                continue;
            }
            self.use_sources(function, phi);
            while let Some(position) = self.missed.pop() {
                self.revive(function, position);
            }
        }
    }

    fn use_sources(&mut self, function: &Function, inst: &Inst) {
        for_each_temp(function.sources(inst), |temp| {
            if let definition @ ..UNSEEN = std::mem::replace(&mut self.temps[temp.index()], USED) {
                self.missed.push(definition);
            }
        });
    }

    /// Keeps an instruction whose result reaches a phi along a back edge.
    fn revive(&mut self, function: &Function, position: u32) {
        let found = self.suspects.binary_search_by(|suspect| position.cmp(&suspect.0));
        if !found.is_ok_and(|index| std::mem::take(&mut self.suspects[index].1)) {
            return;
        }
        let inst = &function.insts[position as usize];
        for_each_temp(function.defs(inst), |temp| self.temps[temp.index()] = USED);
        self.use_sources(function, inst);
        if inst.summary.has(Traits::READS_SCC) {
            let writes_scc = |inst: &Inst| inst.summary.has(Traits::WRITES_SCC);
            let writer = function.insts[..position as usize].iter().rposition(writes_scc);
            self.missed.extend(writer.map(|writer| writer as u32));
        }
    }
}

/// `wants_scc` is whether something needed reads SCC after the instruction, and then before it.
#[inline(always)]
fn is_needed(inst: &Inst, defs: &[Operand], temps: &[u32], wants_scc: &mut bool) -> bool {
    let summary = inst.summary;
    if let ([def], true) = (defs, summary.has(Traits::UNCONSTRAINED)) {
        return temps[def.value as usize] == USED;
    }
    let is_needed = defs.iter().any(|def| match def.kind {
        OperandKind::Temp => temps[def.value as usize] == USED,
        kind => kind == OperandKind::Fixed && def.register != Register::NULL,
    }) || summary.has(Traits::SIDE_EFFECTS | Traits::WRITES_EXEC)
        || *wants_scc && summary.has(Traits::WRITES_SCC);
    if is_needed && summary.has(Traits::READS_SCC | Traits::WRITES_SCC) {
        *wants_scc = summary.has(Traits::READS_SCC);
    }
    is_needed
}

#[inline(never)]
fn set_aside(position: u32, defs: &[Operand], temps: &mut [u32], suspects: &mut Vec<(u32, bool)>) {
    suspects.push((position, true));
    for_each_temp(defs, |temp| temps[temp.index()] = position);
}
