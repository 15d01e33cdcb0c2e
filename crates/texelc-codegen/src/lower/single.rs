//! Intrinsics that are one instruction of the vector or the scalar unit, or a known value.

use super::{Inst, Lowerer, Words};
use crate::abi::SystemValue;
use crate::machine::{InstFlags, Pseudo};
use crate::scalar::{MachineOp, Marks, Mods, Need};
use crate::{Error, Result};
use texelc_isa::Opcode::{self, *};
use texelc_isa::{Flags, Modifiers, Waitcnt};

impl Lowerer<'_> {
    /// An instruction that takes the same operands as the intrinsic, but for a last `clamp`.
    pub(super) fn one_instruction(&mut self, inst: &Inst, opcode: Opcode) -> Result<()> {
        let count = self.require(opcode)?.src_types().len();
        let clamp = inst.operands.len() > count && self.immediate(inst, count) != 0;
        let args = [0, 1, 2].map(|index| self.operand(inst, index.min(count - 1)));
        let low = self.b.alu_with(opcode, &args[..count], Mods { clamp, ..Mods::NONE });
        match (inst.ty.bits(), opcode) {
            (32, _) => self.define(inst, &[low]),
            (64, v_mul_u32_u24 | v_mul_i32_i24) => {
                let high =
                    if opcode == v_mul_u32_u24 { v_mul_hi_u32_u24 } else { v_mul_hi_i32_i24 };
                let high = self.b.alu(high, &args[..2]);
                self.define(inst, &[low, high]);
            }
            _ => {
                return Err(Error::unsupported("this intrinsic is supported only on 32 bits")
                    .with_remedy("use i32, or shifts and masks"));
            }
        }
        Ok(())
    }

    /// From GFX11 on, the instruction for mixed signs takes the place of the signed one.
    pub(super) fn signed_dot(&mut self, inst: &Inst, signed: Opcode, mixed: Opcode) -> Result<()> {
        match signed.is_available(self.target) {
            true => self.one_instruction(inst, signed),
            false => self.dot(inst, mixed, [0, 1, 2, 3], 0b11),
        }
    }

    pub(super) fn mixed_dot(&mut self, inst: &Inst, opcode: Opcode) -> Result<()> {
        self.dot(
            inst,
            opcode,
            [1, 3, 4, 5],
            (self.immediate(inst, 0) | self.immediate(inst, 2) << 1) as u8,
        )
    }

    /// `positions` are those of both factors, the addend and `clamp`; `signed` has a bit per factor.
    fn dot(
        &mut self,
        inst: &Inst,
        opcode: Opcode,
        positions: [usize; 4],
        signed: u8,
    ) -> Result<()> {
        let args = [0, 1, 2].map(|index| self.operand(inst, positions[index]));
        let mods =
            Mods { neg: signed, clamp: self.immediate(inst, positions[3]) != 0, ..Mods::NONE };
        let sum = self.b.alu_with(self.require(opcode)?, &args, mods);
        self.define(inst, &[sum]);
        Ok(())
    }

    /// Of narrow floats. Their inline constants differ between GPUs, so all come in VGPRs.
    pub(super) fn float_dot(&mut self, inst: &Inst, opcode: Opcode) -> Result<()> {
        let mut op = MachineOp::vector(self.require(opcode)?, &[Need::Vgpr; 3]);
        op.modifiers
            .flags
            .set(Flags::CLAMP, inst.operands.len() > 3 && self.immediate(inst, 3) != 0);
        let sum = self.machine(op, &[0, 1, 2].map(|index| self.operand(inst, index)));
        self.define(inst, &[sum]);
        Ok(())
    }

    /// Four sums of absolute differences, each one byte further along the first operand.
    pub(super) fn sliding_differences(&mut self, inst: &Inst, opcode: Opcode) -> Result<()> {
        let results = inst.ty.words() as u8;
        let needs: &[Need] = match results {
            2 => &[Need::Vgprs(2), Need::Vgpr, Need::Vgprs(2)],
            _ => &[Need::Vgprs(2), Need::Vgpr, Need::Vgprs(4)],
        };
        let op = MachineOp::vector(self.require(opcode)?, needs);
        let args: Words = inst.operands.iter().flat_map(|&value| self.words(value)).collect();
        let sums =
            self.machine(MachineOp { results, flags: InstFlags::EARLY_CLOBBER, ..op }, &args);
        self.define(inst, &(0..results.into()).map(|index| sums.part(index)).collect::<Words>());
        Ok(())
    }

    pub(super) fn known_word(&mut self, inst: &Inst, bits: u32) -> Result<()> {
        let word = self.b.word(bits);
        self.define(inst, &[word]);
        Ok(())
    }

    /// A system value that lies in a field of a trap temporary.
    pub(super) fn architected(&mut self, inst: &Inst, value: SystemValue) -> Result<()> {
        let Some((index, bits)) = self.abi.architected(value) else {
            return Err(Error::invalid(
                "this id is an intrinsic only in a compute shader for GFX12",
            )
            .with_remedy(
                "take it as an `inreg` parameter, from the register in which the driver puts it",
            ));
        };
        let index = self.b.word(index);
        let op = MachineOp::scalar(s_mov_b32, &[Need::TrapTemporary], 1);
        let word = self.machine(op, &[index]);
        let field = self.b.shift(v_lshrrev_b32, word, bits.start);
        let field = self.b.zero_extend(field, bits.end - bits.start);
        self.define(inst, &[field]);
        Ok(())
    }

    pub(super) fn implicit_buffer(&mut self, inst: &Inst) -> Result<()> {
        let words = [0, 1].map(|index| self.entry_sgpr(index));
        self.define(inst, &words);
        Ok(())
    }

    /// An instruction that stays in its place. A first operand is its immediate, and the others
    /// have these needs.
    pub(super) fn scalar_instruction(
        &mut self,
        inst: &Inst,
        opcode: Opcode,
        needs: &'static [Need],
    ) -> Result<()> {
        let immediate = if inst.operands.is_empty() { 0 } else { self.immediate(inst, 0) };
        let op = MachineOp {
            results: inst.whole.words() as u8,
            ..MachineOp::barrier(self.require(opcode)?, needs)
        };
        let args: Words = (1..=needs.len()).map(|index| self.operand(inst, index)).collect();
        let node = self.machine(op.with(Modifiers::NONE.with_simm16(immediate as u16)), &args);
        self.b.graph[node].marks |= Marks::ROOT;
        match op.results {
            0 => {}
            1 => self.define(inst, &[node]),
            _ => self.define(inst, &node.pair()),
        }
        Ok(())
    }

    pub(super) fn returning_message(&mut self, inst: &Inst) -> Result<()> {
        self.immediate_up_to(inst, 0, "message", u8::MAX)?;
        let opcode = if inst.ty.words() == 1 { s_sendmsg_rtn_b32 } else { s_sendmsg_rtn_b64 };
        self.scalar_instruction(inst, opcode, &[])
    }

    pub(super) fn wait(&mut self, inst: &Inst) -> Result<()> {
        let counts = Waitcnt::unpack(self.immediate(inst, 0) as u16, self.target);
        let args = [counts.vm, counts.exp, counts.lgkm].map(|count| self.b.word(count.into()));
        self.machine(MachineOp::barrier(Pseudo::Wait, &[Need::Constant; 3]), &args);
        Ok(())
    }

    /// A workgroup of one wave has nothing to wait for.
    pub(super) fn barrier(&mut self) -> Result<()> {
        let info = &self.abi.info;
        if info.call_conv != texelc_ir::CallConv::Cs
            || info.workgroup_size.1 > self.target.wave_size()
        {
            self.machine(MachineOp::barrier(Pseudo::Barrier, &[]), &[]);
        }
        Ok(())
    }

    pub(super) fn signal_barrier(&mut self, inst: &Inst) -> Result<()> {
        let op = MachineOp::barrier(self.require(s_barrier_signal)?, &[Need::Constant]);
        let barrier = self.immediate(inst, 0) as i32;
        if !(-16..=64).contains(&barrier) {
            return Err(Error::invalid(format!("there is no barrier {barrier}"))
                .with_remedy("pass -1 for the workgroup's barrier"));
        }
        self.machine(op, &[self.operand(inst, 0)]);
        Ok(())
    }
}
