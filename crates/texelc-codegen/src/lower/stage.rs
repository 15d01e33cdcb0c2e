//! A graphics stage's inputs and outputs: interpolation and exports.

use super::{Inst, Lowerer, Words};
use crate::machine::{Effects, InstFlags};
use crate::scalar::Need::{M0, Tied, Vgpr};
use crate::scalar::{MachineOp, Marks, Value};
use crate::{Error, Result};
use texelc_ir::CallConv;
use texelc_ir::Intrinsic::{self, *};
use texelc_isa::Opcode::{self, *};
use texelc_isa::{Feature, Flags, Generation, Modifiers, encode};

/// *dual-source*: a lane's register holds its neighbour's colour, even if the lane does not run.
const DUAL_SOURCE_TARGETS: [u32; 2] = [21, 22];

impl Lowerer<'_> {
    /// The channel is operand number `at`, the attribute follows it, and M0 is the last.
    pub(super) fn interpolate(&mut self, inst: &Inst, opcode: Opcode, at: usize) -> Result<()> {
        self.require(opcode)?;
        let channel = self.immediate_up_to(inst, at, "channel", 3)?;
        let attribute = self.immediate_up_to(inst, at + 1, "attribute", 32)?;
        let count = inst.operands.len();
        let mut modifiers = Modifiers::NONE.with_attr(attribute).with_attr_chan(channel);
        modifiers.flags.set(Flags::HIGH, count == at + 4 && self.immediate(inst, at + 2) != 0);
        let [first, second, m0] = [0, 1, count - 1].map(|index| self.operand(inst, index));
        let has_few_banks = self.target.has(Feature::LdsBanks16);
        let (mut op, args) = match opcode {
            v_interp_p2_f32 => {
                (MachineOp::vector(opcode, &[Vgpr, Tied, M0]), &[second, first, m0][..])
            }
            v_interp_p2_f16 => {
                (MachineOp::vector(opcode, &[Vgpr, Vgpr, M0]), &[second, first, m0][..])
            }
            v_interp_p1ll_f16 if has_few_banks => {
                let vertex = Modifiers::NONE
                    .with_attr(attribute)
                    .with_attr_chan(channel)
                    .with_interp_param(2);
                let base =
                    self.machine(MachineOp::vector(v_interp_mov_f32, &[M0]).with(vertex), &[m0]);
                (MachineOp::vector(v_interp_p1lv_f16, &[Vgpr, Vgpr, M0]), &[first, base, m0][..])
            }
            v_interp_p1_f32 | v_interp_p1ll_f16 => {
                (MachineOp::vector(opcode, &[Vgpr, M0]), &[first, m0][..])
            }
            _ => (MachineOp::vector(opcode, &[M0]), &[m0][..]),
        };
        if opcode == v_interp_mov_f32 {
            let Some(vertex @ ..=2) = self.module.bits_of(inst.operands[0]) else {
                return Err(Error::invalid("the parameter must be the constant 0, 1 or 2")
                    .with_remedy("pass 0 for P10, 1 for P20, or 2 for P0"));
            };
            modifiers = modifiers.with_interp_param(vertex as u8);
        }
        op.flags.set(InstFlags::EARLY_CLOBBER, opcode == v_interp_p1_f32 && has_few_banks);
        let result = self.machine(op.with(modifiers), args);
        if opcode == lds_param_load {
            self.b.graph[result].marks |= Marks::QUAD_DATA;
            self.b.graph.has_quad_data = true;
        }
        self.define(inst, &[result]);
        Ok(())
    }

    /// `halves` has a bit for each operand whose high half the `high` flag picks.
    pub(super) fn interpolate_registers(
        &mut self,
        inst: &Inst,
        opcode: Opcode,
        halves: u8,
    ) -> Result<()> {
        let mut op = MachineOp::vector(self.require(opcode)?, &[Vgpr; 3]);
        if halves != 0 && self.immediate(inst, 3) != 0 {
            op.high_halves = halves;
        }
        let result = self.machine(op, &[0, 1, 2].map(|index| self.operand(inst, index)));
        self.define(inst, &[result]);
        Ok(())
    }

    pub(super) fn export(&mut self, inst: &Inst, intrinsic: Intrinsic) -> Result<()> {
        let has_old_flags = self.target.generation() < Generation::Gfx11;
        let (count, is_row) =
            (if intrinsic == ExportCompressed { 2 } else { 4 }, intrinsic == ExportRow);
        match intrinsic {
            _ if !self.target.has(Feature::Export) => return Err(self.lacks("export instruction")),
            ExportCompressed if !has_old_flags => {
                return Err(
                    self.lacks("compressed export; pass the packed words to llvm.amdgcn.exp")
                );
            }
            ExportRow if has_old_flags => return Err(self.lacks("row export")),
            _ => {}
        }
        let (enabled, bits) = (self.immediate(inst, 1), 4 / count);
        let is_enabled = |channel: usize| enabled >> (channel * bits) & ((1 << bits) - 1) != 0;
        let channel = |channel| {
            if channel < count && is_enabled(channel) {
                self.operand(inst, 2 + channel)
            } else {
                Value::ABSENT
            }
        };
        let mut args: Words = (0..4).map(channel).collect();
        let to = self.immediate(inst, 0);
        let mut modifiers = Modifiers::NONE.with_export_target(to.min(u8::MAX.into()) as u8);
        if encode(&texelc_isa::Inst::new(exp, &[], &[]).with_mods(modifiers), self.target).is_err()
        {
            return Err(self.lacks(format_args!("export target {to}")));
        }
        if DUAL_SOURCE_TARGETS.contains(&to) && self.abi.info.call_conv == CallConv::Ps {
            self.dual_source_words(&mut args);
        }
        modifiers.flags.set(Flags::DONE, self.immediate(inst, 2 + count) != 0);
        modifiers.flags.set(Flags::VM, has_old_flags && self.immediate(inst, 3 + count) != 0);
        if count == 2 {
            modifiers = modifiers.with(Flags::COMPR).with_export_gaps(!enabled as u8 & 0xf);
        }
        modifiers.flags.set(Flags::ROW_EN, is_row);
        args.extend(is_row.then(|| self.operand(inst, 7)));
        let op = MachineOp {
            results: 0,
            effects: Effects::ORDERED,
            exact: true,
            ..MachineOp::vector(exp, &[Vgpr, Vgpr, Vgpr, Vgpr, M0])
        };
        let before = self.b.position();
        let export = self.machine(op.with(modifiers), &args);
        if to == DUAL_SOURCE_TARGETS[0] {
            self.first_source = Some([before, export]);
        }
        Ok(())
    }

    /// Copies the words in all lanes of each running quad. The two exports belong together, so the
    /// second's copies come before the first.
    fn dual_source_words(&mut self, words: &mut [Value]) {
        let first = self.first_source.take().filter(|&[_, export]| export == self.b.position());
        if let Some([before, _]) = first {
            self.b.move_after(before);
        }
        for word in words.iter_mut().filter(|word| **word != Value::ABSENT) {
            *word = self.machine(MachineOp::vector(v_mov_b32, &[Vgpr]), &[*word]);
            self.b.graph[*word].marks |= Marks::WHOLE_WAVE | Marks::IN_QUADS | Marks::CONVERGENT;
            self.b.graph.dual_source_words.push(*word);
            self.needs_whole_quads(*word);
        }
        if let Some([_, export]) = first {
            self.b.move_after(export);
        }
    }
}
