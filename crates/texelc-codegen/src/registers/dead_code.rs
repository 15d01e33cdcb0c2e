//! Dead-code elimination: deletes instructions that nothing depends on, cycles of phis included.
//!
//! The same walk finds what liveness starts from: the blocks that use a temporary of another block.

use crate::machine::{
    BlockId, Condition, Exit, Function, Inst, Operand, OperandKind, Pseudo, Register, Temp, Traits,
    for_each_temp,
};
use crate::{Error, Result};

/// What the backward walk knows of a temporary.
#[derive(Clone, Copy)]
struct Origin {
    /// Until its definition is passed: [`UNUSED`], [`USED`], or the [`stamp`] of the earliest block
    /// that uses it.
    used_in: u32,
    /// From then on: its block, or [`SUSPECT`] plus its index among the suspects.
    definition: u32,
}

const UNUSED: u32 = 0;
const USED: u32 = 1;
const SUSPECT: u32 = 1 << 31;
const NOT_PASSED: u32 = u32::MAX;

fn stamp(block: BlockId) -> u32 {
    block.0 + 2
}

/// An instruction that seemed dead when the walk passed it.
#[derive(Clone, Copy)]
struct Suspect {
    position: u32,
    block: BlockId,
    is_dead: bool,
}

#[derive(Default)]
pub struct DeadCode {
    origins: Vec<Origin>,
    /// Every use of another block's temporary, but by a phi. Some repeat, or are of the block's own.
    uses: Vec<(BlockId, Temp)>,
    /// By falling position.
    suspects: Vec<Suspect>,
    /// The suspects that have turned out to be needed.
    missed: Vec<usize>,
    dead: Vec<u32>,
}

/// The state of the walk in one block.
struct Walk<'a> {
    origins: &'a mut [Origin],
    uses: &'a mut Vec<(BlockId, Temp)>,
    stamp: u32,
}

impl DeadCode {
    pub fn def_block(&self, temp: Temp) -> BlockId {
        BlockId(self.origins[temp.index()].definition)
    }

    /// The blocks that use a temporary of another block, other than by a phi. Some repeat.
    pub fn uses(&self) -> &[(BlockId, Temp)] {
        &self.uses
    }

    /// The instructions must have their summaries.
    ///
    /// One backward walk meets every use before its definition, but for a phi's source along a back
    /// edge. In `i = phi(0, next); next = i + 1; export i`, the walk takes `next` for dead. It then
    /// finds the phi needed, and revives `next` from there.
    #[inline(never)]
    pub fn run(&mut self, function: &mut Function) -> Result<()> {
        let blank = Origin { used_in: UNUSED, definition: NOT_PASSED };
        super::reset(&mut self.origins, function.temps.len(), blank);
        self.suspects.clear();
        self.uses.clear();
        let mut wants_scc = false;
        for (id, block) in function.blocks.iter().rev() {
            wants_scc |= matches!(block.exit, Exit::Branch { condition: Condition::Scc, .. });
            let mut rest = function.block_insts(block);
            while !rest.is_empty() {
                let mut walk =
                    Walk { origins: &mut self.origins, uses: &mut self.uses, stamp: stamp(id) };
                rest = walk.pass_needed(rest, &function.operands, &mut wants_scc);
                let Some(inst) = rest.split_off_last() else { break };
                let defs = function.defs(inst);
                if inst.is(Pseudo::Phi) && walk.is_needed(inst, defs, &mut false) {
                    for_each_temp(defs, |temp| walk.define(temp));
                    self.use_out_of_turn(function, inst, id);
                    while let Some(suspect) = self.missed.pop() {
                        self.revive(function, suspect);
                    }
                    continue;
                }
                let definition = SUSPECT + self.suspects.len() as u32;
                for_each_temp(defs, |temp| self.origins[temp.index()].definition = definition);
                let position = block.insts.start + rest.len() as u32;
                self.suspects.push(Suspect { position, block: id, is_dead: true });
            }
        }
        if self.origins.iter().fold(UNUSED, |all, origin| all | origin.used_in) != UNUSED {
            return Err(Error::internal("a temporary is used where it is not defined"));
        }
        self.uses.retain(|&(block, temp)| self.origins[temp.index()].definition != block.0);
        self.dead.clear();
        self.dead.extend(self.suspects.iter().rev().filter(|it| it.is_dead).map(|it| it.position));
        function.remove(&self.dead);
        Ok(())
    }

    /// For the sources of a phi or of a suspect, whose definitions the walk may have passed.
    #[inline(never)]
    fn use_out_of_turn(&mut self, function: &Function, inst: &Inst, block: BlockId) {
        for_each_temp(function.sources(inst), |temp| {
            let origin = &mut self.origins[temp.index()];
            match origin.definition {
                NOT_PASSED => origin.used_in = origin.used_in.max(USED),
                suspect @ SUSPECT.. => self.missed.push((suspect - SUSPECT) as usize),
                _ => {}
            }
            if !inst.is(Pseudo::Phi) {
                self.uses.push((block, temp));
            }
        });
    }

    /// Keeps an instruction whose result reaches a phi along a back edge.
    #[inline(never)]
    fn revive(&mut self, function: &Function, suspect: usize) {
        let Suspect { position, block, is_dead } = &mut self.suspects[suspect];
        if !std::mem::take(is_dead) {
            return;
        }
        let (earlier, inst, block) =
            (&function.insts[..*position as usize], &function.insts[*position as usize], *block);
        for_each_temp(function.defs(inst), |temp| self.origins[temp.index()].definition = block.0);
        self.use_out_of_turn(function, inst, block);
        if inst.summary.has(Traits::READS_SCC)
            && let Some(writer) = earlier.iter().rposition(|it| it.summary.has(Traits::WRITES_SCC))
        {
            let found = self.suspects.binary_search_by(|it| writer.cmp(&(it.position as usize)));
            self.missed.extend(found);
        }
    }
}

impl Walk<'_> {
    /// Goes back to a phi or to what seems dead, and gives the instructions up to that.
    #[inline(always)]
    fn pass_needed<'a>(
        &mut self,
        mut insts: &'a [Inst],
        operands: &[Operand],
        wants_scc: &mut bool,
    ) -> &'a [Inst] {
        while let [earlier @ .., inst] = insts {
            if let Some((def, sources)) = inst.unconstrained(operands) {
                if self.origins[def.value as usize].used_in == UNUSED {
                    break;
                }
                self.define(Temp(def.value));
                for_each_temp(sources, |temp| self.meet(temp, self.stamp));
            } else {
                let (defs, sources) = inst.split(operands);
                if inst.is(Pseudo::Phi) || !self.is_needed(inst, defs, wants_scc) {
                    break;
                }
                for_each_temp(defs, |temp| self.define(temp));
                for_each_temp(sources, |temp| self.meet(temp, self.stamp));
            }
            insts = earlier;
        }
        insts
    }

    /// If a later block has used the temporary, that was one of another block.
    #[inline(always)]
    fn meet(&mut self, temp: Temp, used_in: u32) {
        let later = std::mem::replace(&mut self.origins[temp.index()].used_in, used_in);
        if later > self.stamp {
            self.uses.push((BlockId(later - stamp(BlockId::ENTRY)), temp));
        }
    }

    #[inline(always)]
    fn define(&mut self, temp: Temp) {
        self.origins[temp.index()].definition = self.stamp - stamp(BlockId::ENTRY);
        self.meet(temp, UNUSED);
    }

    /// `wants_scc` is whether something needed reads SCC after the instruction, and then before it.
    #[inline(always)]
    fn is_needed(&self, inst: &Inst, defs: &[Operand], wants_scc: &mut bool) -> bool {
        let summary = inst.summary;
        let is_needed = summary.has(Traits::SIDE_EFFECTS | Traits::WRITES_EXEC)
            || *wants_scc && summary.has(Traits::WRITES_SCC)
            || defs.iter().any(|def| match def.kind {
                OperandKind::Temp => self.origins[def.value as usize].used_in != UNUSED,
                kind => kind == OperandKind::Fixed && def.register != Register::NULL,
            });
        if is_needed && summary.has(Traits::READS_SCC | Traits::WRITES_SCC) {
            *wants_scc = summary.has(Traits::READS_SCC);
        }
        is_needed
    }
}
