//! GFX6 to GFX9, where software counts wait states between a write and certain readers.

use super::super::dataflow::State;
use super::super::node::{Node, Unit};
use super::super::registers::{EXEC, M0, RegSet, Scalars, VCC};
use super::replay::Run;
use super::{Cure, update};
use texelc_isa::Opcode::*;
use texelc_isa::{Feature, Flags, Form, Generation, OperandFlags, Target};

/// The longest hazard, in wait states.
const DEPTH: usize = 5;
const RING: usize = DEPTH.next_power_of_two();

/// What happened in one wait state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Slot {
    vector_writes: RegSet,
    scalar_writes: Scalars,
    /// The vector result cannot be forwarded at once.
    slow_result: bool,
    set_register: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Recent {
    ring: [Slot; RING],
    newest: usize,
    /// The data of the last stores of more than 64 bits, and the wait states until it is read.
    store_data: RegSet,
    store_shadow: u8,
    run: Run,
}

impl Recent {
    fn position(&self, age: usize) -> usize {
        (self.newest + age) % RING
    }

    #[inline(always)]
    fn advance(&mut self) -> &mut Slot {
        self.store_shadow = self.store_shadow.saturating_sub(1);
        self.newest = self.position(RING - 1);
        self.ring[self.newest] = Slot::default();
        &mut self.ring[self.newest]
    }

    /// The wait states that are missing if `states` must follow a slot that `matches`.
    #[inline]
    fn missing(&self, states: usize, matches: impl Fn(&Slot) -> bool) -> u8 {
        let age = (0..states).find(|&age| matches(&self.ring[self.position(age)]));
        age.map_or(0, |age| (states - age) as u8)
    }

    fn after_vector_write(&self, states: usize, registers: Scalars) -> u8 {
        self.missing(states, |slot| slot.vector_writes.scalars() & registers != 0)
    }

    fn before_vector_alu(&self, node: &Node, target: Target) -> u8 {
        let inst = &node.inst;
        let gfx940 = target.has(Feature::Gfx940Insts);
        let sources = node.reads.vectors();
        let source_written = |slot: &Slot| slot.vector_writes.overlaps(&sources);
        // *store-data-overwrite*
        let mut states = if self.store_shadow > 0 && self.store_data.overlaps(&node.writes) {
            self.store_shadow
        } else {
            0
        };
        let mut need = |missing: u8| states = states.max(missing);
        let reads_lane = matches!(inst.opcode, v_readlane_b32 | v_readfirstlane_b32);
        match inst.opcode {
            // *valu-sgpr-lane-select*
            v_readlane_b32 | v_writelane_b32 => {
                need(self.after_vector_write(4, RegSet::of(inst.srcs[1]).scalars()));
            }
            // *valu-vcc-div-fmas*
            v_div_fmas_f32 | v_div_fmas_f64 => need(self.after_vector_write(4, VCC)),
            // *valu-vgpr-dpp* and *valu-exec-dpp*
            _ if inst.form == Form::Dpp16 => {
                need(self.missing(2, source_written).max(self.after_vector_write(5, EXEC)));
            }
            _ => {}
        }
        // *interp-readlane* (GFX6); *trans-forwarding* and *partial-write-forwarding* (gfx942).
        if gfx940 || reads_lane && target.generation() == Generation::Gfx6 {
            let used = sources | node.writes;
            need(self.missing(1, |slot| slot.slow_result && slot.vector_writes.overlaps(&used)));
        }
        if gfx940 {
            // *valu-sgpr-valu*
            need(self.after_vector_write(2, node.reads.scalars() & !EXEC));
            if reads_lane || inst.opcode == v_writelane_b32 {
                need(self.missing(1, source_written).max(self.after_vector_write(4, EXEC)));
            }
        }
        states
    }

    #[inline(never)]
    fn any_step(&mut self, node: &Node, target: Target) -> Cure {
        let mut wait_states = self.needed(node, target);
        if self.run.step(node, wait_states > 0, target) {
            wait_states = 1;
        }
        for _ in 0..wait_states {
            self.advance();
        }
        // A jump may follow a conditional branch, whose taken path then does not pass it.
        if node.inst.opcode != s_branch {
            let slot = self.advance();
            match node.unit {
                Unit::VectorAlu | Unit::Transcendental => {
                    slot.vector_writes = node.writes;
                    slot.slow_result = has_slow_result(node, target);
                }
                Unit::ScalarAlu | Unit::Control => {
                    slot.scalar_writes = node.writes.scalars();
                    slot.set_register = is_setreg(node);
                }
                _ if reads_data_late(node, target) => {
                    let earlier =
                        if self.store_shadow > 0 { self.store_data } else { RegSet::EMPTY };
                    self.store_data = earlier | RegSet::of(node.stored_data());
                    self.store_shadow = 1 + u8::from(target.has(Feature::Gfx940Insts));
                }
                _ => {}
            }
        }
        Cure { wait_states, ..Cure::default() }
    }

    fn needed(&self, node: &Node, target: Target) -> u8 {
        let generation = target.generation();
        let scalars = node.reads.scalars();
        let states = match node.unit {
            Unit::VectorAlu | Unit::Transcendental => self.before_vector_alu(node, target),
            // *valu-sgpr-vmem*
            Unit::Buffer | Unit::Image | Unit::Flat => self.after_vector_write(5, scalars),
            // *valu-sgpr-smem* and *salu-descriptor-smem*
            Unit::ScalarMemory if generation == Generation::Gfx6 => {
                let is_buffer = node.inst.srcs[0].dwords == 4;
                let by_scalar =
                    self.missing(4, |slot| is_buffer && slot.scalar_writes & scalars != 0);
                self.after_vector_write(4, scalars).max(by_scalar)
            }
            // *setreg-getreg*
            _ if is_setreg(node) || node.inst.opcode == s_getreg_b32 => {
                self.missing(2, |slot| slot.set_register)
            }
            _ => 0,
        };
        let too_early = scalars & M0 != 0
            && self.ring[self.newest].scalar_writes & M0 != 0
            && reads_m0_early(node, generation);
        states.max(too_early.into())
    }
}

fn is_setreg(node: &Node) -> bool {
    matches!(node.inst.opcode, s_setreg_b32 | s_setreg_imm32_b32)
}

/// *salu-m0*: M0 into a message, the thread trace, GDS, a relative move or interpolation.
fn reads_m0_early(node: &Node, generation: Generation) -> bool {
    let is_gds = node.unit == Unit::Lds && node.inst.mods.has(Flags::GDS);
    let is_implied = !node.inst.srcs.contains(&texelc_isa::Operand::M0);
    node.is_message()
        || node.inst.opcode == s_ttracedata
        || is_gds
        || generation == Generation::Gfx9 && is_implied
}

/// A store of more than 64 bits; of the image stores, only those with a short descriptor.
fn reads_data_late(node: &Node, target: Target) -> bool {
    target.generation() >= Generation::Gfx7
        && node.stored_data().dwords > 2
        && (node.unit != Unit::Image || node.inst.srcs[1].dwords == 4)
}

fn has_slow_result(node: &Node, target: Target) -> bool {
    let inst = &node.inst;
    if !target.has(Feature::Gfx940Insts) {
        return node.reads.scalars() & M0 != 0;
    }
    node.unit == Unit::Transcendental
        || inst.form == Form::Sdwa && inst.mods.dst_sel() != 6
        || inst.defs[0].has(OperandFlags::HI)
        || inst.opcode == v_fma_mixhi_f16
}

impl State for Recent {
    type Need = Cure;

    #[inline(always)]
    fn step(&mut self, node: &Node, target: Target) -> Cure {
        self.any_step(node, target)
    }

    #[inline(always)]
    fn step_quickly(&mut self, node: &Node, target: Target) -> bool {
        // The rules that are left concern lanes, VCC and M0.
        let is_harmless = node.unit.is_vector_alu()
            & (node.reads.scalars() & (VCC | M0) == 0)
            & (self.store_shadow == 0)
            & (node.inst.form != Form::Dpp16)
            & !matches!(node.inst.opcode, v_readlane_b32 | v_readfirstlane_b32 | v_writelane_b32)
            & !target.has(Feature::Gfx940Insts);
        if is_harmless {
            self.run.end();
            self.advance().vector_writes = node.writes;
        }
        is_harmless
    }

    fn merge(&mut self, other: &Recent) -> bool {
        let run = self.run.merged(other.run);
        let mut changed = update(&mut self.run, run);
        if other.store_shadow > 0 {
            let data = if self.store_shadow > 0 {
                self.store_data | other.store_data
            } else {
                other.store_data
            };
            let shadow = self.store_shadow.max(other.store_shadow);
            changed |= update(&mut self.store_data, data) | update(&mut self.store_shadow, shadow);
        }
        (0..DEPTH).fold(changed, |changed, age| {
            let (position, new) = (self.position(age), other.ring[other.position(age)]);
            let old = &mut self.ring[position];
            let merged = Slot {
                vector_writes: old.vector_writes | new.vector_writes,
                scalar_writes: old.scalar_writes | new.scalar_writes,
                slow_result: old.slow_result | new.slow_result,
                set_register: old.set_register | new.set_register,
            };
            changed | update(old, merged)
        })
    }

    fn worst() -> Recent {
        let slot = Slot {
            vector_writes: RegSet::ALL,
            scalar_writes: Scalars::MAX,
            slow_result: true,
            set_register: true,
        };
        Recent {
            ring: [slot; RING],
            newest: 0,
            store_data: RegSet::ALL,
            store_shadow: 2,
            run: Run::WORST,
        }
    }
}
