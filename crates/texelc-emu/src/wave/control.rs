//! Branches, barriers, messages, hardware registers and relative scalar moves.

use super::alu::Ty;
use super::journal::Deed;
use super::machine::{Machine, Stop};
use super::memory::{PRIVATE_APERTURE, SHARED_APERTURE};
use super::program::Step;
use super::state::{M0, MODE_DENORMALS, Reach};
use texelc_isa::Opcode::{self, *};
use texelc_isa::{Generation, Inst, Operand};

/// The message that frees a wave's vector registers, from GFX11 on.
pub const FREE_VGPRS: u16 = 3;
/// The message that ends a geometry shader's output, up to GFX10.
pub(super) const GS_DONE: u16 = 3;
/// The message that reads a clock.
const GET_REALTIME: u16 = 131;
/// The trap after which a wave goes on, unless a debugger is there.
const DEBUG_TRAP: u16 = 3;
/// The number by which GFX12 names the workgroup's barrier.
const WORKGROUP_BARRIER: u32 = !0;
/// The mode register's bits that choose the rounding.
const MODE_ROUNDING: u32 = 15;

// The hardware registers.
const MODE: u16 = 1;
const MEMORY_BASES: u16 = 15;
const FLAT_SCRATCH_LO: u16 = 20;
const FLAT_SCRATCH_HI: u16 = 21;
const SHADER_CYCLES: u16 = 29;

#[rustfmt::skip]
pub(super) fn is_control(opcode: Opcode) -> bool {
    matches!(
        opcode,
        s_endpgm | s_endpgm_ordered_ps_done | s_branch | s_cbranch_scc0 | s_cbranch_scc1
            | s_cbranch_vccz | s_cbranch_vccnz | s_cbranch_execz | s_cbranch_execnz | s_getpc_b64
            | s_setpc_b64 | s_swappc_b64 | s_call_b64 | s_barrier | s_barrier_signal | s_barrier_wait
            | s_sleep | s_sleep_var | s_sendmsg | s_getreg_b32 | s_setreg_b32 | s_setreg_imm32_b32
            | s_denorm_mode | s_round_mode | s_memtime | s_memrealtime | s_movrels_b32 | s_movrels_b64
            | s_movreld_b32 | s_movreld_b64 | s_movrelsd_2_b32 | s_set_gpr_idx_on | s_set_gpr_idx_off
            | s_set_gpr_idx_idx | s_set_gpr_idx_mode | s_trap | s_sendmsg_rtn_b32 | s_sendmsg_rtn_b64
    )
}

/// Whether an instruction affects only caches and timing. The checks still see it.
#[rustfmt::skip]
pub(super) fn does_nothing(opcode: Opcode) -> bool {
    let parts = ["s_wait", "prefetch", "cache_", "_inv", "_wb", "perflevel", "ttracedata", "atc_probe"];
    parts.iter().any(|part| opcode.name().contains(part))
        || matches!(
            opcode,
            s_nop | v_nop | ds_nop | s_clause | s_delay_alu | s_setprio | s_version | s_wakeup
                | v_pipeflush | v_clrexcp
        )
}

/// The register, the lowest bit and the mask of the field that `s_getreg` or `s_setreg` names.
pub(super) fn register_field(inst: &Inst) -> (u16, u32, u32) {
    let field = inst.mods.simm16();
    let shift = u32::from(field >> 6 & 31);
    (field & 63, shift, u32::MAX >> (31 - (field >> 11)) << shift)
}

impl Machine<'_> {
    pub(super) fn control(&mut self, step: &Step) -> Result<(), Stop> {
        let inst = &step.inst;
        if matches!(inst.opcode, s_barrier | s_barrier_signal) {
            self.record(inst, Deed::Barrier);
        }
        let (wave, immediate, def, source) =
            (&mut *self.wave, inst.mods.simm16(), inst.defs[0], inst.srcs[0]);
        let next = self.program.address + u64::from(step.offset + step.size);
        let target = next.wrapping_add_signed(4 * i64::from(immediate as i16));
        let m0 = wave.sgprs[M0];
        match inst.opcode {
            s_endpgm | s_endpgm_ordered_ps_done => return Err(Stop::Ended),
            s_branch => self.jump(target)?,
            s_cbranch_scc0 if !wave.scc => self.jump(target)?,
            s_cbranch_scc1 if wave.scc => self.jump(target)?,
            s_cbranch_vccz if wave.vcc() == 0 => self.jump(target)?,
            s_cbranch_vccnz if wave.vcc() != 0 => self.jump(target)?,
            s_cbranch_execz if wave.exec() == 0 => self.jump(target)?,
            s_cbranch_execnz if wave.exec() != 0 => self.jump(target)?,
            s_getpc_b64 => wave.set_scalar(def, next, Reach::Unknown),
            s_setpc_b64 | s_swappc_b64 | s_call_b64 => {
                let target = if source.is_some() { wave.scalar(source, Ty::U64) } else { target };
                wave.set_scalar(def, next, Reach::Unknown);
                self.jump(target)?;
            }
            // Waiting at the second half of a split barrier is a legal schedule.
            s_barrier | s_barrier_wait => {
                if inst.opcode == s_barrier_wait && !std::mem::take(&mut wave.signalled) {
                    return Err(Stop::Fault("the wave waits at a barrier that it never signalled"));
                }
                return Err(Stop::Barrier);
            }
            s_barrier_signal if wave.word(source) == WORKGROUP_BARRIER => wave.signalled = true,
            s_barrier_signal => return Err(Stop::Unsupported),
            s_sleep | s_sleep_var => return Err(Stop::Yield),
            s_sendmsg
                if immediate == FREE_VGPRS
                    && self.program.target().generation() >= Generation::Gfx11 => {}
            s_sendmsg => self.world.message(self.wave.index, immediate, m0),
            s_trap => match immediate {
                _ if self.program.kernel_entry.is_none() => return Err(Stop::Unsupported),
                DEBUG_TRAP => {}
                _ if self.launch.is_strict => {
                    return Err(Stop::Fault("the kernel traps, as a failed assertion does"));
                }
                _ => return Err(Stop::Ended),
            },
            s_sendmsg_rtn_b32 | s_sendmsg_rtn_b64 if immediate == GET_REALTIME => {
                wave.set_scalar(def, self.group.steps, Reach::Unknown)
            }
            s_sendmsg_rtn_b32 | s_sendmsg_rtn_b64 => return Err(Stop::Unsupported),
            s_getreg_b32 => self.get_register(inst)?,
            s_setreg_b32 | s_setreg_imm32_b32 => {
                let (register, shift, mask) = register_field(inst);
                let value = wave.word(source) << shift;
                self.set_register(register, mask, value)?;
            }
            s_denorm_mode => self.set_register(
                MODE,
                15 << MODE_DENORMALS,
                u32::from(immediate) << MODE_DENORMALS,
            )?,
            s_round_mode => self.set_register(MODE, MODE_ROUNDING, immediate.into())?,
            s_memtime | s_memrealtime => wave.set_scalar(def, self.group.steps, Reach::Unknown),
            s_movrels_b32 | s_movrels_b64 => self.move_relative(inst, m0, 0),
            s_movreld_b32 | s_movreld_b64 => self.move_relative(inst, 0, m0),
            s_movrelsd_2_b32 => self.move_relative(inst, m0 & 0x3ff, m0 >> 16 & 0x3ff),
            s_set_gpr_idx_off => wave.indexed_operands = 0,
            s_set_gpr_idx_on | s_set_gpr_idx_idx | s_set_gpr_idx_mode => {
                let index = if source.is_some() { wave.word(source) } else { m0 } & 0xff;
                let operands =
                    if inst.opcode == s_set_gpr_idx_idx { m0 >> 12 } else { immediate.into() } & 15;
                wave.sgprs[M0] = m0 & !0xf0ff | operands << 12 | index;
                if inst.opcode == s_set_gpr_idx_on || wave.indexed_operands != 0 {
                    wave.indexed_operands = operands;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn jump(&mut self, address: u64) -> Result<(), Stop> {
        let step = self.program.step_at(address.wrapping_sub(self.program.address));
        if let (None, Some(unknown)) = (step, self.program.first_unknown()) {
            self.offset = unknown;
            return Err(Stop::Unsupported);
        }
        self.wave.next =
            step.ok_or(Stop::Fault("the jump's target is no instruction of the function"))?;
        Ok(())
    }

    fn get_register(&mut self, inst: &Inst) -> Result<(), Stop> {
        let (register, shift, mask) = register_field(inst);
        let value = match register {
            MODE => self.wave.mode_register,
            MEMORY_BASES => SHARED_APERTURE | PRIVATE_APERTURE >> 16,
            SHADER_CYCLES if self.generation() >= Generation::Gfx10 => self.group.steps as u32,
            _ if self.launch.is_strict => return Err(Stop::Unsupported),
            _ => self.group.junk.word(),
        };
        self.wave.set_scalar(inst.defs[0], ((value & mask) >> shift).into(), Reach::Unknown);
        Ok(())
    }

    fn set_register(&mut self, register: u16, mask: u32, value: u32) -> Result<(), Stop> {
        let replace = |old: u32| old & !mask | value & mask;
        match register {
            MODE if value & mask & MODE_ROUNDING == 0 => {
                self.wave.set_mode(replace(self.wave.mode_register))
            }
            FLAT_SCRATCH_LO | FLAT_SCRATCH_HI => {
                let half = &mut self.wave.flat_scratch[usize::from(register - FLAT_SCRATCH_LO)];
                *half = replace(*half);
            }
            _ => return Err(Stop::Unsupported),
        }
        Ok(())
    }

    /// A source past the last register reads s0, and such a result is dropped.
    fn move_relative(&mut self, inst: &Inst, from: u32, to: u32) {
        let limit = self.program.target().addressable_sgprs();
        let moved = |operand: Operand, by: u32| {
            let value = operand.value.wrapping_add(by);
            (by == 0 || value < limit).then_some(Operand { value, ..operand })
        };
        let value =
            self.wave.scalar(moved(inst.srcs[0], from).unwrap_or(Operand::sgpr(0)), Ty::U64);
        self.wave.set_scalar(
            moved(inst.defs[0], to).unwrap_or(Operand::NONE),
            value,
            Reach::Unknown,
        );
    }
}
