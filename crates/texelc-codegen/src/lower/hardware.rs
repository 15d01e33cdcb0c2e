//! Intrinsics for the steps of a division, for lane masks, and for the state of a wave.

use super::{Inst, Lowerer, Words};
use crate::machine::Pseudo;
use crate::scalar::Need::{Constant, M0, Sgprs};
use crate::scalar::{MachineOp, Value};
use crate::{Error, Os, Result};
use texelc_isa::Opcode::{self, *};
use texelc_isa::{Generation, Modifiers};

impl Lowerer<'_> {
    /// The one of two opcodes, for floats and doubles, that gives the result.
    fn by_width(&self, inst: &Inst, opcodes: [Opcode; 2]) -> Result<Opcode> {
        match inst.ty.bits() {
            32 | 64 => Ok(opcodes[inst.ty.words() - 1]),
            _ => Err(Error::invalid("this intrinsic has no 16-bit form")
                .with_remedy("use float or double")),
        }
    }

    fn words_at(&self, inst: &Inst, positions: &[usize]) -> Words {
        positions.iter().flat_map(|&position| self.words(inst.operands[position])).collect()
    }

    pub(super) fn scale_for_division(&mut self, inst: &Inst) -> Result<()> {
        let opcode = self.by_width(inst, [v_div_scale_f32, v_div_scale_f64])?;
        let scaled = usize::from(self.immediate(inst, 2) == 0);
        let tuple = self.b.alu(opcode, &self.words_at(inst, &[scaled, 1, 0]));
        let parts: Words = (0..=inst.ty.words() as u32).map(|index| tuple.part(index)).collect();
        self.define(inst, &parts);
        Ok(())
    }

    pub(super) fn rescaling_multiply_add(&mut self, inst: &Inst) -> Result<()> {
        let opcode = self.by_width(inst, [v_div_fmas_f32, v_div_fmas_f64])?;
        let result = self.b.alu(opcode, &self.words_at(inst, &[0, 1, 2, 3]));
        self.define(inst, [&[result][..], &result.pair()][inst.ty.words() - 1]);
        Ok(())
    }

    pub(super) fn fix_quotient(&mut self, inst: &Inst) -> Result<()> {
        if inst.ty.bits() == 16 {
            self.require(v_div_fixup_f16)?;
        }
        self.map_float::<3>(inst, [v_div_fixup_f16, v_div_fixup_f32, v_div_fixup_f64], None)
    }

    pub(super) fn segment_of_two_over_pi(&mut self, inst: &Inst) -> Result<()> {
        if inst.ty.bits() != 64 {
            return Err(Error::invalid("llvm.amdgcn.trig.preop works only on doubles")
                .with_remedy("extend the value"));
        }
        let result = self.b.alu(v_trig_preop_f64, &self.words_at(inst, &[0, 1]));
        self.define(inst, &result.pair());
        Ok(())
    }

    /// An instruction of the scalar unit, on the first active lane's operand. `opcodes` are for an
    /// operand of one word and of two.
    pub(super) fn mask_instruction(&mut self, inst: &Inst, opcodes: [Opcode; 2]) -> Result<()> {
        let (args, results) = (self.words(inst.operands[0]), inst.ty.words() as u8);
        let needs = [&[Sgprs(1)], &[Sgprs(2)]][args.len() - 1];
        let node = self.machine(
            MachineOp::scalar(self.require(opcodes[args.len() - 1])?, needs, results),
            &args,
        );
        self.define(inst, [&[node][..], &node.pair()][inst.ty.words() - 1]);
        Ok(())
    }

    pub(super) fn program_counter(&mut self, inst: &Inst) -> Result<()> {
        let [low, mut high] = self.machine(MachineOp::scalar(s_getpc_b64, &[], 2), &[]).pair();
        // GFX12 gives only the 48 bits that an address has.
        if self.target.generation() >= Generation::Gfx12 {
            high = self.b.sign_extend(high, 16);
        }
        self.define(inst, &[low, high]);
        Ok(())
    }

    pub(super) fn named_register(&mut self, inst: &Inst) -> Result<()> {
        let name = self.module.text_of(inst.operands[0]);
        let first = match (name, inst.ty.bits()) {
            ("exec", 64) | ("exec_lo", 32) => 0,
            ("exec_hi", 32) => 1,
            _ => {
                return Err(Error::unsupported(format!(
                    "the register {name:?} cannot be read as {}",
                    inst.ty
                ))
                .with_remedy("read exec as i64, or exec_lo or exec_hi as i32"));
            }
        };
        let mut words = self.lanes_where(Value::TRUE);
        words.resize(2, Value::ZERO);
        self.define(inst, &words[first..][..inst.ty.words()]);
        Ok(())
    }

    pub(super) fn loader_constant(&mut self, inst: &Inst) -> Result<()> {
        if self.module.text_of(inst.operands[0]).is_empty() {
            return Err(Error::invalid("the constant has no name")
                .with_remedy("pass a node such as `!{!\"name\"}`"));
        }
        let word = self.machine(
            MachineOp::scalar(Pseudo::LoaderConstant, &[Constant], 1),
            &[self.operand(inst, 0)],
        );
        self.define(inst, &[word]);
        Ok(())
    }

    /// Whether a trap reaches a handler. Before GFX9, HSA's handler would need the queue's address.
    fn has_trap_handler(&self) -> bool {
        self.options.os == Os::AmdHsa && self.target.generation() >= Generation::Gfx9
    }

    pub(super) fn end_wave(&mut self, is_trap: bool) -> Result<()> {
        let calls_handler = self.b.word((is_trap && self.has_trap_handler()).into());
        self.machine(MachineOp::barrier(Pseudo::EndWave, &[Constant]), &[calls_handler]);
        Ok(())
    }

    pub(super) fn breakpoint(&mut self, inst: &Inst) -> Result<()> {
        const DEBUGGER: u16 = 3;
        if self.has_trap_handler() {
            return self.with_immediate(s_trap, DEBUGGER);
        }
        let warning =
            Error::unsupported("there is no trap handler, so llvm.debugtrap does nothing");
        self.warnings.push(warning.or_at(self.function[inst.id].offset));
        Ok(())
    }

    pub(super) fn with_immediate(&mut self, opcode: Opcode, immediate: u16) -> Result<()> {
        self.machine(
            MachineOp::barrier(self.require(opcode)?, &[])
                .with(Modifiers::NONE.with_simm16(immediate)),
            &[],
        );
        Ok(())
    }

    pub(super) fn trace_data(&mut self, inst: &Inst) -> Result<()> {
        self.machine(MachineOp::barrier(s_ttracedata, &[M0]), &[self.operand(inst, 0)]);
        Ok(())
    }
}
