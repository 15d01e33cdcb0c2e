//! Which registers hold a value that may still be read (liveness), as one lane sees it.
//!
//! Code does not say all that it reads: what a function returns, the arguments of a call, an
//! indexed array, an image address up to GFX9, or whether the rest of a partly written register
//! matters. Such an instruction is taken to read those candidates that nothing has read since
//! they were written, for no compiler computes a value in vain.

use super::graph::{Block, is_call};
use crate::wave::program::{Program, Step};
use crate::wave::registers::{EXEC_BITS, Registers};
use crate::wave::state::VCC;
use std::collections::BTreeSet;
use texelc_isa::Opcode::*;
use texelc_isa::image::Dim;
use texelc_isa::{Flags, Form, Generation, Operand, OperandFlags, Target};

/// A set of registers, a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Live {
    /// `vcc` is 106 and 107.
    pub scalar: u128,
    /// The accumulation registers start at 256.
    pub vector: [u128; 4],
}

impl Live {
    pub fn scalars(&self) -> u32 {
        self.scalar.count_ones()
    }

    pub fn vectors(&self) -> u32 {
        self.vector.iter().map(|bits| bits.count_ones()).sum()
    }

    fn of(registers: Registers) -> Live {
        Live { scalar: registers.scalar & ((1 << (VCC + 2)) - 1), vector: registers.vector }
    }

    fn larger(self, other: Live) -> Live {
        Live {
            scalar: if other.scalars() > self.scalars() { other.scalar } else { self.scalar },
            vector: if other.vectors() > self.vectors() { other.vector } else { self.vector },
        }
    }
}

const ALL: Registers = Registers { scalar: !0, vector: [!0; 4] };

fn vgprs_from(first: u32, count: u32) -> Registers {
    Registers::of((first..(first + count).min(256)).map(Operand::vgpr))
}

/// What a step surely reads, and what it reads if nothing else has.
fn reads(step: &Step, target: Target) -> (Registers, Registers) {
    let (inst, generation) = (&step.inst, target.generation());
    let result = step.writes.vectors();
    let is_half = inst.opcode.def_type().is_some_and(|ty| ty.is_16_bit())
        && generation >= Generation::Gfx9
        || inst.defs[0].has(OperandFlags::HI);
    let keeps_part = !matches!(inst.form, Form::E32 | Form::E64 | Form::Dual)
        || inst.opcode.is_tied()
        || is_half
        || inst.mods.has(Flags::TFE | Flags::LWE);
    let mut candidates = if keeps_part { result } else { Registers::default() };
    match inst.opcode {
        v_writelane_b32 => return (step.reads.without(result), result),
        v_movrels_b32 | v_movrelsd_b32 => candidates = vgprs_from(inst.srcs[0].value, 256),
        v_movreld_b32 => candidates = result,
        s_set_gpr_idx_on => candidates = ALL.vectors(),
        s_movrels_b32 | s_movrels_b64 => candidates.scalar = !0 << (inst.srcs[0].value & 127),
        _ if is_call(step) => candidates = ALL,
        _ => {}
    }
    if let Some((view, address)) =
        inst.image().zip(inst.addresses.iter().next()).filter(|_| generation < Generation::Gfx10)
    {
        let (op, packing) = (view.op(), view.op().packing(inst.mods.has(Flags::A16), &target));
        let lengths = Dim::ALL
            .into_iter()
            .filter(|&dim| op.takes_dim(dim))
            .map(|dim| op.address_layout(dim, packing).dwords());
        candidates = candidates | vgprs_from(address.value, lengths.max().unwrap_or(0));
    }
    (step.reads, candidates)
}

/// All that each step reads, and for each block what is handed on where it leaves the function.
fn guess_reads(program: &Program, blocks: &[Block]) -> (Vec<Registers>, Vec<Registers>) {
    let own: Vec<_> = program.steps.iter().map(|step| reads(step, program.target())).collect();
    let mut all: Vec<Registers> = own.iter().map(|pair| pair.0).collect();
    let none = vec![Registers::default(); blocks.len()];
    let (mut at_entry, mut handed_on) = (none.clone(), none);
    let mut work: BTreeSet<usize> = (0..blocks.len()).filter(|&at| blocks[at].is_reached).collect();
    while let Some(index) = work.pop_first() {
        let (block, mut unread) = (&blocks[index], at_entry[index]);
        for at in block.steps.clone() {
            all[at] = all[at] | own[at].1.common(unread);
            // One lane is not the whole register.
            if program.steps[at].inst.opcode != v_readlane_b32 {
                unread = unread.without(own[at].0 | own[at].1);
            }
            unread = unread | program.steps[at].writes;
        }
        if block.returns || block.escapes {
            // Unused carries and masks are common, so scalars are left out.
            handed_on[index] = unread.vectors();
        }
        for next in block.successors() {
            if !unread.without(at_entry[next]).is_empty() {
                at_entry[next] = at_entry[next] | unread;
                work.insert(next);
            }
        }
    }
    (all, handed_on)
}

/// Whether the block turns to the lanes of an `else`, and skips that if there are none.
fn starts_else(steps: &[Step]) -> bool {
    let flips = |step: &Step| match step.inst.opcode {
        s_or_saveexec_b32 | s_or_saveexec_b64 | s_andn2_saveexec_b32 | s_andn2_saveexec_b64 => {
            !step.inst.srcs[0].is_constant()
        }
        s_andn2_b32 | s_andn2_b64 => {
            Registers::of([step.inst.srcs[1]]).scalar & step.writes.scalar & EXEC_BITS != 0
        }
        s_xor_b32 | s_xor_b64 => step.writes.scalar & EXEC_BITS != 0,
        _ => false,
    };
    skips(steps) && steps.iter().any(flips)
}

fn skips(steps: &[Step]) -> bool {
    steps.last().is_some_and(|last| last.inst.opcode == s_cbranch_execz)
}

pub(super) fn at_each_step(program: &Program, blocks: &[Block]) -> Vec<Live> {
    let (reads, handed_on) = guess_reads(program, blocks);
    let steps = |block: &Block| &program.steps[block.steps.clone()];
    let is_else: Vec<bool> = blocks.iter().map(|block| starts_else(steps(block))).collect();
    let mut live = vec![Live::default(); program.steps.len()];
    // At each block's start: for any lane, and for one that does not jump at its end.
    let mut at_entry = vec![[Registers::default(); 2]; blocks.len()];
    let mut work: BTreeSet<usize> = (0..blocks.len()).collect();
    while let Some(index) = work.pop_last() {
        let block = &blocks[index];
        let staying =
            block.next.map(|next| at_entry[next][0]).unwrap_or_default() | handed_on[index];
        let jumping = block.taken.map(|taken| {
            // No lane skips both arms of an `if`.
            let [any, entering] = at_entry[taken];
            if is_else[taken] && skips(steps(block)) {
                Registers { scalar: any.scalar, ..entering }
            } else {
                any
            }
        });
        let mut sets = [staying | jumping.unwrap_or_default(), staying];
        for at in block.steps.clone().rev() {
            let writes = program.steps[at].writes;
            let after = Live::of(sets[0] | writes);
            sets = sets.map(|set| set.without(writes) | reads[at]);
            live[at] = Live::of(sets[0]).larger(after);
        }
        if std::mem::replace(&mut at_entry[index], sets) != sets {
            work.extend(&block.predecessors);
        }
    }
    live
}
