//! Inserts the stores and reloads of a plan. Constants are made again instead.

use super::evict::{NEVER, Plan};
use super::layout::positions;
use super::{Slots, head_len, load, new_like, rebuild, store};
use crate::machine::{Bank, BlockId, Function, Inst, Op, Operand, OperandKind, Pseudo, Temp};
use crate::registers::graph::Outputs;
use texelc_isa::Opcode;

/// Where a spilled temporary can be had again.
#[derive(Clone, Copy)]
enum Backing {
    Slot(u32),
    Constant(u32),
}

struct Rewriter<'a> {
    plan: &'a Plan,
    slots: &'a mut Slots,
    backings: Vec<Backing>,
    /// The newest reload of each temporary, and its block.
    reloaded: Vec<Option<(BlockId, Temp)>>,
    reloads_done: usize,
}

pub fn apply(
    function: &mut Function,
    outputs: &Outputs,
    bank: Bank,
    plan: &Plan,
    slots: &mut Slots,
) {
    let count = function.temps.len();
    let (backings, reloaded) = (vec![Backing::Constant(0); count], vec![None; count]);
    let mut rewriter = Rewriter { plan, slots, backings, reloaded, reloads_done: 0 };
    let mut stores = Vec::new();
    rebuild(function, |function, block, old, insts| {
        let own = positions(function, block);
        let head = head_len(function, old, bank);
        // Most instructions are left alone, and are copied in runs.
        let mut copied = 0;
        for (index, (position, inst)) in (*own.start()..).zip(old).enumerate() {
            let operands = &function.operands[inst.first as usize..inst.source_range().end];
            let is_spilled = |it: &Operand| {
                it.temp().and_then(|it| plan.cut.get(it.index())).is_some_and(|&cut| cut != NEVER)
            };
            if !operands.iter().any(is_spilled) && stores.is_empty() {
                continue;
            }
            insts.extend_from_slice(&old[std::mem::replace(&mut copied, index + 1)..index]);
            if !inst.is(Pseudo::Phi) {
                rewriter.reload(function, (block, position), inst.source_range(), insts);
            }
            insts.push(*inst);
            rewriter.back_up(function, inst, &mut stores);
            if index + 1 >= head {
                insts.append(&mut stores);
            }
        }
        insts.extend_from_slice(&old[copied..]);
        let sources = outputs.of(block).iter().map(|output| output.source());
        rewriter.reload(function, (block, *own.end()), sources, insts);
    });
}

impl Rewriter<'_> {
    fn back_up(&mut self, function: &mut Function, inst: &Inst, stores: &mut Vec<Inst>) {
        for def in inst.def_range() {
            let spilled = |temp: &Temp| self.plan.cut[temp.index()] != NEVER;
            let Some(temp) = function.operands[def].temp().filter(spilled) else { continue };
            self.backings[temp.index()] = match constant_source(function, inst, def) {
                Some(bits) => Backing::Constant(bits),
                None => {
                    let slot = self.slots.add(function.temp(temp).size);
                    stores.push(store(function, temp.into(), slot));
                    Backing::Slot(slot)
                }
            };
        }
    }

    fn reload(
        &mut self,
        function: &mut Function,
        (block, position): (BlockId, u32),
        sources: impl Iterator<Item = usize>,
        insts: &mut Vec<Inst>,
    ) {
        while let Some(&(_, temp)) =
            self.plan.reloads.get(self.reloads_done).filter(|it| it.0 <= position)
        {
            self.reloaded[temp.index()] = None;
            self.reloads_done += 1;
        }
        for source in sources {
            let spilled = |temp: &Temp| self.plan.cut[temp.index()] <= position;
            let Some(temp) = function.operands[source].temp().filter(spilled) else { continue };
            let name = match self.reloaded[temp.index()] {
                Some((reloaded_in, name)) if reloaded_in == block => name,
                _ => {
                    let name = new_like(function, temp);
                    insts.push(match self.backings[temp.index()] {
                        Backing::Slot(slot) => load(function, name.into(), slot),
                        Backing::Constant(bits) => {
                            function.make(Pseudo::Copy, &[name.into()], &[Operand::constant(bits)])
                        }
                    });
                    self.reloaded[temp.index()] = Some((block, name));
                    name
                }
            };
            function.operands[source].value = name.0;
        }
    }
}

/// The constant that an instruction moves into the definition at `def`.
fn constant_source(function: &Function, inst: &Inst, def: usize) -> Option<u32> {
    let moves = match inst.op {
        Op::Real(Opcode::s_mov_b32 | Opcode::v_mov_b32) => inst.flags.is_empty(),
        _ => inst.is(Pseudo::Copy),
    };
    let source = moves.then(|| function.operands[def + inst.def_count as usize])?;
    (source.kind == OperandKind::Constant).then_some(source.value)
}
