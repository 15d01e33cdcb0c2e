//! Sends each intrinsic to its lowering, and lowers those that are one instruction.

use super::{Lowerer, Words};
use crate::generic::{Inst, PhysReg};
use crate::machine::Pseudo;
use crate::scalar::{MachineOp, Marks, Mods, Need};
use crate::{Error, Os, Result};
use texelc_ir::Intrinsic::{self, *};
use texelc_isa::Opcode::{self, *};
use texelc_isa::{Generation, Modifiers, Waitcnt};

/// The instruction that takes the same operands as the intrinsic, but for a last `clamp`.
fn same_as(intrinsic: Intrinsic) -> Option<Opcode> {
    Some(match intrinsic {
        FMulLegacy => v_mul_legacy_f32,
        FmaLegacy => v_fma_legacy_f32,
        CubeId => v_cubeid_f32,
        CubeMa => v_cubema_f32,
        CubeSc => v_cubesc_f32,
        CubeTc => v_cubetc_f32,
        CvtPkRtz => v_cvt_pkrtz_f16_f32,
        CvtPkNormI16 => v_cvt_pknorm_i16_f32,
        CvtPkNormU16 => v_cvt_pknorm_u16_f32,
        CvtPkI16 => v_cvt_pk_i16_i32,
        CvtPkU16 => v_cvt_pk_u16_u32,
        CvtPkU8F32 => v_cvt_pk_u8_f32,
        Ubfe => v_bfe_u32,
        Sbfe => v_bfe_i32,
        Sffbh => v_ffbh_i32,
        MulU24 => v_mul_u32_u24,
        MulI24 => v_mul_i32_i24,
        MulHiU24 => v_mul_hi_u32_u24,
        MulHiI24 => v_mul_hi_i32_i24,
        AlignByte => v_alignbyte_b32,
        Perm => v_perm_b32,
        Lerp => v_lerp_u8,
        SadU8 => v_sad_u8,
        SadHiU8 => v_sad_hi_u8,
        SadU16 => v_sad_u16,
        MsadU8 => v_msad_u8,
        MbcntLo => v_mbcnt_lo_u32_b32,
        MbcntHi => v_mbcnt_hi_u32_b32,
        FDot2 => v_dot2_f32_f16,
        SDot2 => v_dot2_i32_i16,
        UDot2 => v_dot2_u32_u16,
        SDot4 => v_dot4_i32_i8,
        UDot4 => v_dot4_u32_u8,
        SDot8 => v_dot8_i32_i4,
        UDot8 => v_dot8_u32_u4,
        _ => return None,
    })
}

impl Lowerer<'_> {
    pub(super) fn intrinsic(&mut self, inst: &Inst, intrinsic: Intrinsic) -> Result<()> {
        match intrinsic {
            SBufferLoad => self.scalar_buffer_load(inst),
            Buffer(buffer) => self.buffer(inst, buffer)?,
            MakeBufferRsrc => self.make_descriptor(inst)?,
            MemCpy | MemMove | MemSet => self.block_transfer(inst, intrinsic)?,
            FpToSiSat | FpToUiSat => self.saturating_to_integer(inst, intrinsic == FpToSiSat)?,
            SDot4 | SDot8 if !v_dot4_i32_i8.is_available(self.target) => {
                self.mixed_dot(inst, intrinsic == SDot4, [0, 1, 2, 3], 3)?
            }
            SuDot4 | SuDot8 => self.mixed_dot(
                inst,
                intrinsic == SuDot4,
                [1, 3, 4, 5],
                (self.immediate(inst, 0) | self.immediate(inst, 2) << 1) as u8,
            )?,
            _ => {
                let lowered = self
                    .float_intrinsic(inst, intrinsic)
                    .or_else(|| Some(self.one_instruction(inst, same_as(intrinsic)?)))
                    .or_else(|| self.stage_intrinsic(inst, intrinsic))
                    .or_else(|| self.integer_intrinsic(inst, intrinsic))
                    .or_else(|| self.lane_intrinsic(inst, intrinsic));
                return lowered.unwrap_or_else(|| self.scalar_unit_intrinsic(inst, intrinsic));
            }
        }
        Ok(())
    }

    fn one_instruction(&mut self, inst: &Inst, opcode: Opcode) -> Result<()> {
        let count = self.require(opcode)?.src_types().len();
        let clamp = self.function.operands(inst).len() > count && self.immediate(inst, count) != 0;
        let args: Words = (0..count).map(|index| self.operand(inst, index)).collect();
        let low = self.b.alu_with(opcode, &args, Mods { clamp, ..Mods::NONE });
        match (self.function.ty(inst.def).bits(), opcode) {
            (32, _) => self.define(inst.def, &[low]),
            (64, v_mul_u32_u24 | v_mul_i32_i24) => {
                let high = self.b.alu(
                    if opcode == v_mul_u32_u24 { v_mul_hi_u32_u24 } else { v_mul_hi_i32_i24 },
                    &args,
                );
                self.define(inst.def, &[low, high]);
            }
            _ => {
                return Err(Error::new("this intrinsic is supported only on 32 bits")
                    .with_remedy("use i32, or shifts and masks"));
            }
        }
        Ok(())
    }

    /// `positions` are those of both factors, the addend and `clamp`; `signed` has a bit per factor.
    fn mixed_dot(
        &mut self,
        inst: &Inst,
        of_bytes: bool,
        positions: [usize; 4],
        signed: u8,
    ) -> Result<()> {
        let opcode = self.require(if of_bytes { v_dot4_i32_iu8 } else { v_dot8_i32_iu4 })?;
        let args = [0, 1, 2].map(|index| self.operand(inst, positions[index]));
        let mods =
            Mods { neg: signed, clamp: self.immediate(inst, positions[3]) != 0, ..Mods::NONE };
        let sum = self.b.alu_with(opcode, &args, mods);
        self.define(inst.def, &[sum]);
        Ok(())
    }

    fn scalar_unit_intrinsic(&mut self, inst: &Inst, intrinsic: Intrinsic) -> Result<()> {
        let is_gfx12 = self.target.generation() >= Generation::Gfx12;
        let (opcode, needs, results): (_, &'static [Need], _) = match intrinsic {
            SBarrier => {
                self.barrier();
                return Ok(());
            }
            WaveBarrier => (s_nop, &[], 0),
            SWaitcnt => {
                let counts = Waitcnt::unpack(self.immediate(inst, 0) as u16, self.target);
                let args =
                    [counts.vm, counts.exp, counts.lgkm].map(|count| self.b.word(count.into()));
                self.machine(MachineOp::barrier(Pseudo::Wait, &[Need::Constant; 3]), &args);
                return Ok(());
            }
            WavefrontSize => {
                self.define_constant(inst.def, self.target.wave_size().into());
                return Ok(());
            }
            GroupStaticSize => {
                self.define_constant(inst.def, self.abi.lds.static_size()?.into());
                return Ok(());
            }
            ImplicitBufferPtr if self.options.os == Os::Mesa3d => {
                let words = [0, 1].map(|index| self.argument(PhysReg::Sgpr(index)));
                self.define(inst.def, &words);
                return Ok(());
            }
            SBarrierSignal => {
                let op = MachineOp::barrier(self.require(s_barrier_signal)?, &[Need::Constant]);
                let barrier = self.immediate(inst, 0) as i32;
                if !(-16..=64).contains(&barrier) {
                    return Err(Error::new(format!("there is no barrier {barrier}"))
                        .with_remedy("pass -1 for the workgroup's barrier"));
                }
                self.machine(op, &[self.operand(inst, 0)]);
                return Ok(());
            }
            SBarrierWait => (s_barrier_wait, &[], 0),
            SSendMsg => (s_sendmsg, &[Need::M0], 0),
            SSendMsgHalt => (s_sendmsghalt, &[Need::M0], 0),
            SSendMsgRtn => {
                self.immediate_up_to(inst, 0, "message", u8::MAX)?;
                match self.word_count(inst.def) {
                    1 => (s_sendmsg_rtn_b32, &[], 1),
                    _ => (s_sendmsg_rtn_b64, &[], 2),
                }
            }
            SSleep => (s_sleep, &[], 0),
            SNop => (s_nop, &[], 0),
            SSetPrio => (s_setprio, &[], 0),
            SGetReg => (s_getreg_b32, &[], 1),
            SSetReg => (s_setreg_b32, &[Need::Sgpr], 0),
            SGetPc if !is_gfx12 => (s_getpc_b64, &[], 2),
            SMemTime | ReadCycleCounter => (s_memtime, &[], 2),
            SMemRealTime => (s_memrealtime, &[], 2),
            _ => {
                return Err(Error::new(format!(
                    "llvm.{} is not supported in a shader for this target",
                    intrinsic.name()
                ))
                .with_remedy(
                    "a shader gets its system values as parameters, and ends with `ret`",
                ));
            }
        };
        let operands = self.function.operands(inst);
        let immediate = if operands.is_empty() { 0 } else { self.immediate(inst, 0) };
        let op = MachineOp { results, ..MachineOp::barrier(self.require(opcode)?, needs) };
        let args: Words = (1..=needs.len()).map(|index| self.operand(inst, index)).collect();
        let node = self.machine(op.with(Modifiers::NONE.with_simm16(immediate as u16)), &args);
        self.b.graph[node].marks |= Marks::ROOT;
        match results {
            0 => {}
            1 => self.define(inst.def, &[node]),
            _ => {
                let words = node.pair();
                self.define(inst.def, &words);
            }
        }
        Ok(())
    }

    /// A workgroup of one wave has nothing to wait for.
    fn barrier(&mut self) {
        let is_one_wave = self.info.call_conv == texelc_ir::CallConv::Cs
            && self.info.workgroup_size.1 <= self.target.wave_size();
        if !is_one_wave {
            self.machine(MachineOp::barrier(Pseudo::Barrier, &[]), &[]);
        }
    }
}
