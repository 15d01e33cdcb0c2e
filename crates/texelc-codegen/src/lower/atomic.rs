//! Atomics and fences.

use super::memory::Place;

use super::{Inst, Lowerer, Words};
use crate::machine::Pseudo;
use crate::scalar::{Access, AccessFlags, Action, MachineOp, Need, Space, Value, VectorMemory};
use crate::types::Type;
use crate::{Error, Result};
use texelc_ir::{self as ir, AtomicOp, Flags, IntPredicate, Ordering, Scope};
use texelc_isa::Feature;
use texelc_isa::Opcode::{self, *};

/// For 32 and then 64 bits: the buffer, global and flat opcodes, then those for LDS with and
/// without a result. `None` is compare-and-swap.
#[rustfmt::skip]
const ATOMICS: &[(Option<AtomicOp>, &[[Opcode; 5]])] = &[
    (None, &[[buffer_atomic_cmpswap, global_atomic_cmpswap, flat_atomic_cmpswap, ds_cmpst_rtn_b32, ds_cmpst_b32], [buffer_atomic_cmpswap_x2, global_atomic_cmpswap_x2, flat_atomic_cmpswap_x2, ds_cmpst_rtn_b64, ds_cmpst_b64]]),
    (Some(AtomicOp::Xchg), &[[buffer_atomic_swap, global_atomic_swap, flat_atomic_swap, ds_wrxchg_rtn_b32, ds_write_b32], [buffer_atomic_swap_x2, global_atomic_swap_x2, flat_atomic_swap_x2, ds_wrxchg_rtn_b64, ds_write_b64]]),
    (Some(AtomicOp::Add), &[[buffer_atomic_add, global_atomic_add, flat_atomic_add, ds_add_rtn_u32, ds_add_u32], [buffer_atomic_add_x2, global_atomic_add_x2, flat_atomic_add_x2, ds_add_rtn_u64, ds_add_u64]]),
    (Some(AtomicOp::Sub), &[[buffer_atomic_sub, global_atomic_sub, flat_atomic_sub, ds_sub_rtn_u32, ds_sub_u32], [buffer_atomic_sub_x2, global_atomic_sub_x2, flat_atomic_sub_x2, ds_sub_rtn_u64, ds_sub_u64]]),
    (Some(AtomicOp::And), &[[buffer_atomic_and, global_atomic_and, flat_atomic_and, ds_and_rtn_b32, ds_and_b32], [buffer_atomic_and_x2, global_atomic_and_x2, flat_atomic_and_x2, ds_and_rtn_b64, ds_and_b64]]),
    (Some(AtomicOp::Or), &[[buffer_atomic_or, global_atomic_or, flat_atomic_or, ds_or_rtn_b32, ds_or_b32], [buffer_atomic_or_x2, global_atomic_or_x2, flat_atomic_or_x2, ds_or_rtn_b64, ds_or_b64]]),
    (Some(AtomicOp::Xor), &[[buffer_atomic_xor, global_atomic_xor, flat_atomic_xor, ds_xor_rtn_b32, ds_xor_b32], [buffer_atomic_xor_x2, global_atomic_xor_x2, flat_atomic_xor_x2, ds_xor_rtn_b64, ds_xor_b64]]),
    (Some(AtomicOp::SMax), &[[buffer_atomic_smax, global_atomic_smax, flat_atomic_smax, ds_max_rtn_i32, ds_max_i32], [buffer_atomic_smax_x2, global_atomic_smax_x2, flat_atomic_smax_x2, ds_max_rtn_i64, ds_max_i64]]),
    (Some(AtomicOp::SMin), &[[buffer_atomic_smin, global_atomic_smin, flat_atomic_smin, ds_min_rtn_i32, ds_min_i32], [buffer_atomic_smin_x2, global_atomic_smin_x2, flat_atomic_smin_x2, ds_min_rtn_i64, ds_min_i64]]),
    (Some(AtomicOp::UMax), &[[buffer_atomic_umax, global_atomic_umax, flat_atomic_umax, ds_max_rtn_u32, ds_max_u32], [buffer_atomic_umax_x2, global_atomic_umax_x2, flat_atomic_umax_x2, ds_max_rtn_u64, ds_max_u64]]),
    (Some(AtomicOp::UMin), &[[buffer_atomic_umin, global_atomic_umin, flat_atomic_umin, ds_min_rtn_u32, ds_min_u32], [buffer_atomic_umin_x2, global_atomic_umin_x2, flat_atomic_umin_x2, ds_min_rtn_u64, ds_min_u64]]),
    (Some(AtomicOp::IncWrap), &[[buffer_atomic_inc, global_atomic_inc, flat_atomic_inc, ds_inc_rtn_u32, ds_inc_u32], [buffer_atomic_inc_x2, global_atomic_inc_x2, flat_atomic_inc_x2, ds_inc_rtn_u64, ds_inc_u64]]),
    (Some(AtomicOp::DecWrap), &[[buffer_atomic_dec, global_atomic_dec, flat_atomic_dec, ds_dec_rtn_u32, ds_dec_u32], [buffer_atomic_dec_x2, global_atomic_dec_x2, flat_atomic_dec_x2, ds_dec_rtn_u64, ds_dec_u64]]),
    (Some(AtomicOp::FMax), &[[buffer_atomic_fmax, global_atomic_fmax, flat_atomic_fmax, ds_max_rtn_f32, ds_max_f32], [buffer_atomic_fmax_x2, global_atomic_fmax_x2, flat_atomic_fmax_x2, ds_max_rtn_f64, ds_max_f64]]),
    (Some(AtomicOp::FMin), &[[buffer_atomic_fmin, global_atomic_fmin, flat_atomic_fmin, ds_min_rtn_f32, ds_min_f32], [buffer_atomic_fmin_x2, global_atomic_fmin_x2, flat_atomic_fmin_x2, ds_min_rtn_f64, ds_min_f64]]),
    (Some(AtomicOp::FAdd), &[[buffer_atomic_add_f32, global_atomic_add_f32, flat_atomic_add_f32, ds_add_rtn_f32, ds_add_f32], [buffer_atomic_add_f64, global_atomic_add_f64, flat_atomic_add_f64, ds_add_rtn_f64, ds_add_f64]]),
    (Some(AtomicOp::SubCond), &[[buffer_atomic_cond_sub_u32, global_atomic_cond_sub_u32, flat_atomic_cond_sub_u32, ds_cond_sub_rtn_u32, ds_cond_sub_u32]]),
    (Some(AtomicOp::SubSat), &[[buffer_atomic_csub, global_atomic_csub, flat_atomic_sub_clamp_u32, ds_sub_clamp_rtn_u32, ds_sub_clamp_u32]]),
];

const PACKED_ADD: [Opcode; 5] = [
    buffer_atomic_pk_add_f16,
    global_atomic_pk_add_f16,
    flat_atomic_pk_add_f16,
    ds_pk_add_rtn_f16,
    ds_pk_add_f16,
];

fn acquires(ordering: Ordering) -> bool {
    matches!(ordering, Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst)
}

fn releases(ordering: Ordering) -> bool {
    ordering >= Ordering::Release
}

/// An ordering that covers both.
pub(super) fn strongest(a: Ordering, b: Ordering) -> Ordering {
    if acquires(a) != acquires(b) && releases(a) != releases(b) {
        Ordering::AcqRel.max(a).max(b)
    } else {
        a.max(b)
    }
}

impl Lowerer<'_> {
    pub(super) fn fence(&mut self, ordering: Ordering, scope: Scope) {
        let only_lds = self.flags.contains(Flags::ORDERS_ONLY_LDS);
        self.fence_of(acquires(ordering), releases(ordering), scope, only_lds);
    }

    fn fence_of(&mut self, acquire: bool, release: bool, scope: Scope, only_lds: bool) {
        // A wave's own accesses are in order already.
        let reach = (scope as u32).saturating_sub(Scope::Wavefront as u32);
        if reach > 0 && (acquire || release) {
            let reach = if only_lds { 0 } else { reach };
            let args =
                [acquire.into(), release.into(), reach].map(|constant| self.b.word(constant));
            self.machine(MachineOp::barrier(Pseudo::Fence, &[Need::Constant; 3]), &args);
        }
    }

    /// All waves see LDS accesses in one order, and no other lane sees scratch memory.
    fn orders_other_memory(&self, place: &Place) -> bool {
        match place.access.space {
            Space::Scratch => false,
            Space::Lds => !self.flags.contains(Flags::ONE_ADDRESS_SPACE),
            _ => true,
        }
    }

    fn fence_scope(place: &Place, access: ir::Access) -> Scope {
        if place.access.space == Space::Lds && !place.access.is_gds {
            access.scope.min(Scope::Workgroup)
        } else {
            access.scope
        }
    }

    #[inline]
    pub(super) fn before_ordered(&mut self, place: &Place, access: ir::Access, writes: bool) {
        let releases =
            if writes { releases(access.ordering) } else { access.ordering == Ordering::SeqCst };
        if releases && self.orders_other_memory(place) {
            self.fence_of(false, true, Self::fence_scope(place, access), false);
        }
    }

    #[inline]
    pub(super) fn after_ordered(&mut self, place: &Place, access: ir::Access) {
        if acquires(access.ordering) && self.orders_other_memory(place) {
            self.fence_of(true, false, Self::fence_scope(place, access), false);
        }
    }

    /// Whether the instruction for an atomic works wherever the memory may lie. PCIe carries only
    /// exchange, compare-and-swap and integer addition; any other may do nothing on the host's memory.
    fn instruction_is_sound(
        &self,
        op: Option<AtomicOp>,
        ty: Type,
        space: Space,
        scope: Scope,
    ) -> bool {
        use AtomicOp::*;
        let has = |flag| self.flags.contains(flag);
        let reaches_host = self.target.has(Feature::RemoteAtomics)
            && (scope < Scope::System || has(Flags::NO_REMOTE));
        let works = reaches_host || has(Flags::NO_FINE_GRAINED);
        match op {
            _ if space == Space::Lds => true,
            None | Some(Xchg | Add) => true,
            Some(FAdd | FSub) if ty.element_bits() == 32 => {
                works
                    && (self.target.has(Feature::AtomicFaddDenormals)
                        || has(Flags::IGNORES_DENORMALS)
                        || self.float_mode.flushes_f32())
            }
            Some(FAdd | FSub | FMax | FMin | FMaximum | FMinimum) => works,
            Some(_) => works || has(Flags::NO_REMOTE),
        }
    }

    /// `op` is `None` for `cmpxchg`.
    pub(super) fn atomic(
        &mut self,
        inst: &Inst,
        op: Option<AtomicOp>,
        access: ir::Access,
    ) -> Result<()> {
        let (operands, ty) = (inst.operands, inst.ty);
        if !matches!(ty.bits(), 8 | 16 | 32 | 64) || access.align() < ty.bits() / 8 {
            return Err(Error::unsupported(format!(
                "an atomic on {ty} with alignment {} is not supported",
                access.align()
            ))
            .with_remedy("use 8 to 64 bits, aligned to their size"));
        }
        // A shorter value is changed within its word.
        let mut pointer = self.words(operands[0]);
        let byte = if access.align() < 4 { self.b.zero_extend(pointer[0], 2) } else { Value::ZERO };
        pointer[0] = self.b.alu(v_xor_b32, &[pointer[0], byte]);
        let mut place = self.place(self.space_of(operands[0]), &pointer, access.align().max(4))?;
        if !matches!(place.access.space, Space::Lds | Space::Scratch) {
            place.access.cache = self.atomic_policy(access);
        }
        let mut data = Words::new();
        operands[1..].iter().rev().for_each(|&operand| self.push_words(&mut data, operand));
        // Programs read atomically with `or 0`. An addition does the same, and is sound in any memory.
        let op = match op {
            Some(AtomicOp::Or | AtomicOp::Xor | AtomicOp::Sub)
                if data.iter().all(|&word| word == Value::ZERO) =>
            {
                Some(AtomicOp::Add)
            }
            _ => op,
        };
        self.before_ordered(&place, access, true);
        let is_sound = self.instruction_is_sound(op, ty, place.access.space, access.scope);
        let direct = is_sound.then(|| self.atomic_instruction(&place, op, ty, data, inst));
        let mut old = match direct.flatten() {
            Some(old) => old,
            None => self.atomic_by_loop(inst, op, &place, byte)?,
        };
        self.after_ordered(&place, access);
        if op.is_none() {
            let (found, expected) = (self.split_lanes(ty, &old)?[0], self.lane(operands[1], 0));
            old.push(self.compare_integers(IntPredicate::Eq, ty.bits(), found, expected));
        }
        self.define(inst, &old);
        Ok(())
    }

    /// Gives the old value, if the target has the instruction. For compare-and-swap, `data` is the
    /// new value and then the expected one.
    pub(super) fn atomic_instruction(
        &mut self,
        place: &Place,
        mut op: Option<AtomicOp>,
        ty: Type,
        mut data: Words,
        inst: &Inst,
    ) -> Option<Words> {
        let (space, words) = (place.access.space, ty.words());
        if op == Some(AtomicOp::FSub) && !ty.is_vector() {
            data[words - 1] = self.b.neg(data[words - 1], 1 << 31);
            op = Some(AtomicOp::FAdd);
        }
        let row = match ty.bits() {
            _ if space == Space::Scratch => return None,
            32 if ty.element_bits() == 16 && op == Some(AtomicOp::FAdd) => &PACKED_ADD,
            32 | 64 if !ty.is_vector() => {
                ATOMICS.iter().find(|row| row.0 == op)?.1.get(words - 1)?
            }
            _ => return None,
        };
        let opcodes = match space {
            Space::Lds if op.is_none() && !ds_cmpst_b32.is_available(self.target) => {
                [[ds_cmpstore_rtn_b32, ds_cmpstore_b32], [ds_cmpstore_rtn_b64, ds_cmpstore_b64]]
                    [words - 1]
            }
            Space::Lds => {
                data.rotate_left(if op.is_none() { words } else { 0 });
                [row[3], row[4]]
            }
            _ => [row[VectorMemory::of(space, self.target) as usize]; 2],
        };
        // gfx908 adds floats only without a result, and the clamping subtractions always have one.
        let cannot_return = op == Some(AtomicOp::FAdd)
            && space != Space::Lds
            && !self.target.has(Feature::AtomicFaddReturn);
        if !opcodes[0].is_available(self.target) || cannot_return && self.use_count(inst) > 0 {
            return None;
        }
        let must_return = matches!(op, Some(AtomicOp::SubCond | AtomicOp::SubSat));
        let least_words = if must_return { words as u8 } else { 0 };
        let (action, flags) = (
            Action::Atomic { opcodes, results: words as u8 },
            AccessFlags::ALONE | AccessFlags::ORDERED,
        );
        let node = self.access(
            Access { action, flags, least_words, ..place.access },
            place.address(),
            &data,
        );
        Some(self.parts(node, words as u32))
    }
}
