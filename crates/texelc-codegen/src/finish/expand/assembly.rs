//! Inline assembly. Its instructions and branches become nodes and blocks like any others, so that
//! they get their waits and have their hazards cured.

use super::super::code::Exit;
use super::super::counters::{Counter, Counts};
use super::super::node::{Note, immediate};
use super::Expander;
use super::operands::hardware;
use crate::Result;
use crate::machine::assembly::{Run, Step};
use crate::machine::{self, slots};
use texelc_isa::Opcode::*;
use texelc_isa::{Feature, Generation, Inst, Modifiers, Operand};

impl Expander<'_> {
    pub(super) fn assembly(
        &mut self,
        defs: &[machine::Operand],
        sources: &[machine::Operand],
    ) -> Result<()> {
        let assembly = &self.function.assemblies[sources[0].value as usize];
        let run =
            |slot: &[machine::Operand]| Run { first: slot[0].register, count: slot.len() as u8 };
        let own: Vec<Run> =
            slots(defs).take(assembly.outputs).chain(slots(&sources[1..])).map(run).collect();
        for (input, &run) in own.iter().enumerate().skip(assembly.outputs) {
            self.move_run(assembly.seat(input, &own), run);
        }
        // An instruction may read more than it names, so all operands must be ready at the start.
        let seats = (0..own.len()).map(|operand| assembly.seat(operand, &own));
        let ready = self.push(immediate(s_nop, 0));
        ready.note = Note::Wait(Counts::NONE);
        seats.for_each(|run| ready.reads.insert(hardware(run.first, run.count)));

        self.steps(&assembly.assemble(&own, self.target)?);
        for (output, &run) in own[..assembly.outputs].iter().enumerate() {
            self.move_run(run, assembly.seat(output, &own));
        }
        Ok(())
    }

    fn move_run(&mut self, to: Run, from: Run) {
        for (to, from) in to.registers().zip(from.registers()).filter(|(to, from)| to != from) {
            let opcode = if to.vgpr_index().is_some() { v_mov_b32 } else { s_mov_b32 };
            self.emit(opcode, hardware(to, 1), &[hardware(from, 1)]);
        }
    }

    fn steps(&mut self, steps: &[Step]) {
        let mut labels = vec![None; steps.len() + 1];
        for to in steps.iter().filter_map(|step| step.1) {
            labels[to] = labels[to].or_else(|| Some(self.new_label()));
        }
        for (index, label) in labels.iter().copied().enumerate() {
            if let Some(label) = label {
                self.code.end_block(Exit::Jump(label));
                self.place(label);
            }
            let Some(&(inst, to)) = steps.get(index) else { break };
            match (inst.opcode, to.and_then(|to| labels[to])) {
                // They count the instructions around them, between which others may yet be put.
                (s_clause | s_delay_alu, _) => {}
                (s_branch, Some(to)) => _ = self.code.end_block(Exit::Jump(to)),
                (test, Some(to)) => {
                    if matches!(test, s_cbranch_vccz | s_cbranch_vccnz)
                        && self.target.generation() < Generation::Gfx8
                    {
                        // *smem-vccz*
                        self.request(Counts::zero(&[Counter::Scalar]));
                        self.push(Inst::new(s_mov_b64, &[Operand::VCC], &[Operand::VCC])).note =
                            Note::Verbatim;
                    }
                    self.branch(test, to);
                }
                (s_endpgm, _) => {
                    self.push(inst);
                    self.code.end_block(Exit::End);
                }
                _ => self.push(inst).note = Note::Verbatim,
            }
        }
    }

    /// Code may run with no lanes at all, and must then go on.
    pub(super) fn end_wave(&mut self, calls_handler: bool) {
        const ABORT: u16 = 2;
        let after = self.new_label();
        self.branch(s_cbranch_execz, after);
        if calls_handler {
            self.push(immediate(s_trap, ABORT));
            if self.target.has(Feature::PrivEnabledTrap2NopBug) {
                self.report_abort();
            }
        }
        self.push(immediate(s_endpgm, 0));
        self.code.end_block(Exit::End);
        self.place(after);
    }

    /// Does what the trap handler would: interrupts the host with the queue's number, and halts.
    fn report_abort(&mut self) {
        const GET_DOORBELL: u16 = 128;
        const INTERRUPT: u16 = 1;
        const QUEUE_BITS: u32 = 10;
        const FATAL_HALT: u16 = 5;
        // The wave never goes on, so any register will do.
        let queue = Operand::sgpr(0);
        let message = Modifiers::NONE.with_simm16(GET_DOORBELL);
        self.push(Inst::new(s_sendmsg_rtn_b32, &[queue], &[]).with_mods(message));
        self.emit(s_and_b32, queue, &[queue, Operand::literal((1 << QUEUE_BITS) - 1)]);
        // The bit above the number says that a wave has aborted.
        self.emit(s_or_b32, Operand::M0, &[queue, Operand::literal(1 << QUEUE_BITS)]);
        self.push(immediate(s_sendmsg, INTERRUPT));
        self.push(immediate(s_sethalt, FATAL_HALT));
    }
}
