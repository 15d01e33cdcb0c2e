//! The loop that runs a memory instruction once for each descriptor that its lanes hold.

use super::super::code::Exit;
use super::super::node::{AND, AND_SAVEEXEC, MOV, exec};
use super::operands::result_count;
use super::{Expander, Lanes, part};
use crate::machine::{self, slots};
use crate::{Error, Result};
use smallvec::SmallVec;
use texelc_isa::{Inst, Opcode, Operand};

impl Expander<'_> {
    pub(super) fn waterfall(
        &mut self,
        opcode: Opcode,
        inst: &machine::Inst,
        defs: &[machine::Operand],
        sources: &[machine::Operand],
        lanes: Lanes,
    ) -> Result<()> {
        let mut access = Inst::new(opcode, &[], &[]);
        self.build(&mut access, inst, &[], sources)?;
        let divergent = access.srcs[1..3].iter().filter(|source| source.is_vgpr()).count();
        let defs: SmallVec<[Operand; 8]> = slots(defs).map(|slot| self.registers(slot)).collect();
        let (Some(real), &[.., entered, remaining, matching], 1..) =
            (defs.len().checked_sub(divergent + 3), &defs[..], divergent)
        else {
            return Err(Error::internal("a waterfall loop lacks its registers"));
        };
        access.defs[..result_count(opcode)]
            .iter_mut()
            .zip(&defs[..real])
            .for_each(|(def, &registers)| *def = registers);

        let exec = exec(self.target);
        self.set_lanes(Lanes::Own)?;
        self.emit_mask(MOV, entered, &[exec]);
        match lanes {
            Lanes::Own => {}
            Lanes::All | Lanes::Quads => self.emit_mask(MOV, exec, &[Operand::int(-1)]),
            Lanes::Within(mask) => self.emit_mask(AND, exec, &[exec, mask]),
        }
        let head = self.new_label();
        self.code.end_block(Exit::Jump(head));
        self.place(head);

        let mut is_first = true;
        let varying = access.srcs[1..3].iter_mut().filter(|source| source.is_vgpr());
        for (source, &uniform) in varying.zip(&defs[real..]) {
            let dwords = u32::from(uniform.dwords);
            for index in 0..dwords {
                self.emit(
                    Opcode::v_readfirstlane_b32,
                    part(uniform, index, 1),
                    &[part(*source, index, 1)],
                );
            }
            for index in (0..dwords).step_by(2) {
                let (compare, width) =
                    if dwords == 1 { (Opcode::v_cmp_eq_u32, 1) } else { (Opcode::v_cmp_eq_u64, 2) };
                let result = if is_first { matching } else { remaining };
                self.emit(
                    compare,
                    result,
                    &[part(uniform, index, width), part(*source, index, width)],
                );
                if !std::mem::take(&mut is_first) {
                    self.emit_mask(AND, matching, &[matching, remaining]);
                }
            }
            *source = uniform;
        }
        self.emit_mask(AND_SAVEEXEC, remaining, &[matching]);
        self.push(access);
        self.emit_mask([Opcode::s_xor_b32, Opcode::s_xor_b64], exec, &[exec, remaining]);
        self.branch(Opcode::s_cbranch_execnz, head);
        self.emit_mask(MOV, exec, &[entered]);
        Ok(())
    }
}
