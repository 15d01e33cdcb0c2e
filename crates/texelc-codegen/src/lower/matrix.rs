//! WMMA: products of matrices that the lanes of a wave share.

use super::{Inst, Lowerer, Words};
use crate::machine::InstFlags;
use crate::scalar::{MachineOp, Need};
use crate::{Error, Result};
use texelc_isa::{Flags, Generation, Opcode, Place};

/// The operand that holds the sum.
const SUM: u8 = 2;

impl Lowerer<'_> {
    /// Takes `a, b, c`, and for a 16-bit sum whether it lies in the registers' high halves.
    pub(super) fn float_matrices(&mut self, inst: &Inst, opcode: Opcode) -> Result<()> {
        let is_high = inst.operands.len() > 3 && self.immediate(inst, 3) != 0;
        if is_high && self.target.generation() >= Generation::Gfx12 {
            return Err(self.lacks("matrix sum in the high halves of registers"));
        }
        let op =
            MachineOp { high_halves: u8::from(is_high) << SUM, ..MachineOp::vector(opcode, &[]) };
        self.matrices(inst, opcode, op, [0, 1, 2])
    }

    /// Takes `a_signed, a, b_signed, b, c, clamp`.
    pub(super) fn integer_matrices(&mut self, inst: &Inst, opcode: Opcode) -> Result<()> {
        let negated = (self.immediate(inst, 0) | self.immediate(inst, 2) << 1) as u8;
        let mut op = MachineOp { negated, ..MachineOp::vector(opcode, &[]) };
        op.modifiers.flags.set(Flags::CLAMP, self.immediate(inst, 5) != 0);
        self.matrices(inst, opcode, op, [1, 3, 4])
    }

    fn matrices(
        &mut self,
        inst: &Inst,
        opcode: Opcode,
        op: MachineOp,
        positions: [usize; 3],
    ) -> Result<()> {
        let (opcode, mut args) = (self.require(opcode)?, Words::new());
        for (position, source) in positions.into_iter().zip(0..) {
            let bits = 32 * u32::from(opcode.matrix_dwords(Place::Src(source), self.target));
            let ty = self.ty(inst.operands[position]);
            if ty.bits() != bits || ty.element_bits() == 1 {
                let (gpu, lanes) = (self.target.gpu(), self.target.wave_size());
                let cause = format!(
                    "on {gpu} with {lanes} lanes, argument {} must have {bits} bits",
                    position + 1
                );
                return Err(Error::invalid(cause).with_remedy(
                    "a matrix's layout depends on the generation and the wave size; make the IR for these",
                ));
            }
            self.push_words(&mut args, inst.operands[position]);
        }
        let needs: &[Need] = match self.ty(inst.operands[positions[0]]).words() {
            1 => &[Need::Vgprs(1), Need::Vgprs(1), Need::TiedRest],
            2 => &[Need::Vgprs(2), Need::Vgprs(2), Need::TiedRest],
            4 => &[Need::Vgprs(4), Need::Vgprs(4), Need::TiedRest],
            _ => &[Need::Vgprs(8), Need::Vgprs(8), Need::TiedRest],
        };
        let results = inst.ty.words() as u8;
        let sum = self
            .machine(MachineOp { needs, results, flags: InstFlags::EARLY_CLOBBER, ..op }, &args);
        self.define(inst, &(0..results.into()).map(|index| sum.part(index)).collect::<Words>());
        Ok(())
    }
}
