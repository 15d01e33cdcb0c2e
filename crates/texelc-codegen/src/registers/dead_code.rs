//! Deletes instructions that nothing depends on, cycles of phis included, and gives each of the
//! others its summary.

use super::summarize::{self, Occurring};
use super::traits::{traits_of, traits_of_opcode};
use crate::machine::{Condition, Exit, Function, Inst, Op, OperandKind, Register, Summary, Traits};
use texelc_isa::Target;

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
    pub fn run(&mut self, function: &mut Function, target: Target) {
        super::reset(&mut self.temps, function.temps.len(), UNSEEN);
        super::reset(&mut self.needed, function.insts.len(), true);
        let mut wants_scc = false;
        for block in (0..function.blocks.len()).rev() {
            let block = &function.blocks[block];
            wants_scc |= matches!(block.exit, Exit::Branch { condition: Condition::Scc, .. });
            for position in block.insts.clone().rev() {
                let inst = &function.insts[position as usize];
                let summary = self
                    .visit_ordinary(function, inst, target)
                    .or_else(|| self.visit(function, position, &mut wants_scc, target));
                function.insts[position as usize].summary = summary.unwrap_or_default();
                while let Some(position) = self.missed.pop() {
                    self.revive(function, position as usize, target);
                }
            }
        }
        retain(function, |position, _| self.needed[position]);
    }

    /// A short way for vector arithmetic that is needed.
    #[inline(always)]
    fn visit_ordinary(
        &mut self,
        function: &Function,
        inst: &Inst,
        target: Target,
    ) -> Option<Summary> {
        let Op::Real(opcode) = inst.op else { return None };
        let (traits, def) =
            (traits_of_opcode(opcode), *function.operands.get(inst.first as usize)?);
        if !summarize::is_ordinary(function, inst, traits, def)
            || self.temps[def.value as usize] != USED
        {
            return None;
        }
        summarize::ordinary(inst, traits, self.use_sources(function, inst), target)
    }

    /// Gives the summary of an instruction that is needed, as far as is known.
    #[inline(always)]
    fn visit(
        &mut self,
        function: &Function,
        position: u32,
        wants_scc: &mut bool,
        target: Target,
    ) -> Option<Summary> {
        let inst = &function.insts[position as usize];
        let traits = traits_of(inst);
        let is_needed = traits.intersects(Traits::SIDE_EFFECTS | Traits::WRITES_EXEC)
            || *wants_scc && traits.contains(Traits::WRITES_SCC)
            || function.defs(inst).iter().any(|def| match def.kind {
                OperandKind::Temp => self.temps[def.value as usize] == USED,
                kind => kind == OperandKind::Fixed && def.register != Register::NULL,
            });
        if !is_needed {
            self.needed[position as usize] = false;
            for temp in function.defs(inst).iter().filter_map(|def| def.temp()) {
                self.temps[temp.index()] = position;
            }
            return None;
        }
        *wants_scc = traits.contains(Traits::READS_SCC)
            || *wants_scc && !traits.contains(Traits::WRITES_SCC);
        Some(summarize::any(function, inst, traits, self.use_sources(function, inst), target))
    }

    #[inline(always)]
    fn use_sources(&mut self, function: &Function, inst: &Inst) -> Occurring {
        let (mut occurring, temps) = (Occurring::default(), &mut self.temps[..]);
        for &source in function.sources(inst) {
            occurring.add(source);
            if let Some(temp) = source.temp()
                && let definition @ ..UNSEEN = std::mem::replace(&mut temps[temp.index()], USED)
            {
                self.missed.push(definition);
            }
        }
        occurring
    }

    /// Keeps an instruction whose result reaches a phi along a back edge.
    #[inline(never)]
    fn revive(&mut self, function: &mut Function, position: usize, target: Target) {
        if std::mem::replace(&mut self.needed[position], true) {
            return;
        }
        let inst = &function.insts[position];
        for temp in function.defs(inst).iter().filter_map(|def| def.temp()) {
            self.temps[temp.index()] = USED;
        }
        let summary = self.visit_ordinary(function, inst, target).unwrap_or_else(|| {
            summarize::any(
                function,
                inst,
                traits_of(inst),
                self.use_sources(function, inst),
                target,
            )
        });
        function.insts[position].summary = summary;
        if summary.has(Traits::READS_SCC) {
            let writes_scc = |inst: &Inst| traits_of(inst).contains(Traits::WRITES_SCC);
            let writer = function.insts[..position].iter().rposition(writes_scc);
            self.missed.extend(writer.map(|writer| writer as u32));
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
