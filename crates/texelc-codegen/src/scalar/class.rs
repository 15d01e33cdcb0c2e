//! Where a value is computed, and the scalar unit's counterparts of vector operations.

use super::{AccessFlags, Action, Graph, Mods, Op, Space, Value};
use texelc_isa::{Feature, Generation, Opcode, Target};

/// Ordered so that an operation's class is at least that of its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    /// In an SGPR. A boolean's mask is all zeros or all ones.
    Scalar,
    /// The same in every active lane, but in a VGPR or a mask that is valid only in those lanes.
    Uniform,
    Divergent,
}

impl Graph {
    /// The class of `value`, given the highest class among its arguments.
    #[inline]
    pub fn class_of(&self, value: Value, args: Class, target: Target) -> Class {
        let node = &self[value];
        match node.op {
            Op::Alu(Opcode::v_mbcnt_lo_u32_b32 | Opcode::v_mbcnt_hi_u32_b32) => Class::Divergent,
            Op::Alu(_) if args == Class::Scalar => match scalar_opcode(self, value, target) {
                Some(_) => Class::Scalar,
                None => Class::Uniform,
            },
            Op::Argument(_) => node.class,
            Op::Ballot | Op::ReadFirstLane => Class::Scalar,
            Op::FromMask | Op::IsLive | Op::SetInactive => Class::Divergent,
            Op::QuadAny => args.max(Class::Uniform),
            Op::Machine(record) => self.machine_ops[record].class,
            Op::Memory(access) => {
                let access = &self.accesses[access];
                match (access.space, access.action) {
                    (Space::Scratch | Space::Flat, _) | (_, Action::Atomic { .. }) => {
                        Class::Divergent
                    }
                    _ if args == Class::Divergent => Class::Divergent,
                    (_, Action::Load) if access.flags.contains(AccessFlags::SCALAR) => {
                        Class::Scalar
                    }
                    _ => Class::Uniform,
                }
            }
            Op::Image(image) => match self.images[image].op {
                op if op.writes_memory() || op.takes_derivatives() => Class::Divergent,
                _ => args.max(Class::Uniform),
            },
            _ => args,
        }
    }
}

/// The scalar instruction for an [`Op::Alu`] node. It may take its operands in another order.
pub fn scalar_opcode(graph: &Graph, value: Value, target: Target) -> Option<Opcode> {
    use Opcode::*;
    let node = &graph[value];
    let Op::Alu(opcode) = node.op else { return None };
    let constant = |index: usize| graph.constant(node.args[index]);
    let scalar = match opcode {
        _ if node.mods != Mods::NONE => return None,
        v_add_nc_u32 => s_add_i32,
        v_sub_nc_u32 => s_sub_i32,
        v_lshl_add_u32 => *[s_lshl1_add_u32, s_lshl2_add_u32, s_lshl3_add_u32, s_lshl4_add_u32]
            .get(constant(1)?.checked_sub(1)? as usize)?,
        v_mul_lo_u32 => s_mul_i32,
        v_mul_hi_u32 => s_mul_hi_u32,
        v_mul_hi_i32 => s_mul_hi_i32,
        v_and_b32 => s_and_b32,
        v_or_b32 => s_or_b32,
        v_xor_b32 => s_xor_b32,
        v_not_b32 => s_not_b32,
        v_lshlrev_b32 => s_lshl_b32,
        v_lshrrev_b32 => s_lshr_b32,
        v_ashrrev_i32 => s_ashr_i32,
        v_lshlrev_b64 | v_lshl_b64 => s_lshl_b64,
        v_lshrrev_b64 | v_lshr_b64 => s_lshr_b64,
        v_ashrrev_i64 | v_ashr_i64 => s_ashr_i64,
        v_min_i32 => s_min_i32,
        v_min_u32 => s_min_u32,
        v_max_i32 => s_max_i32,
        v_max_u32 => s_max_u32,
        v_bfrev_b32 => s_brev_b32,
        v_ffbh_u32 => s_flbit_i32_b32,
        v_ffbh_i32 => s_flbit_i32,
        v_ffbl_b32 => s_ff1_i32_b32,
        v_bcnt_u32_b32 => s_bcnt1_i32_b32,
        v_bfe_u32 if constant(1).and(constant(2)).is_some() => s_bfe_u32,
        v_bfe_i32 if constant(1).and(constant(2)).is_some() => s_bfe_i32,
        v_cndmask_b32 => s_cselect_b32,
        v_cmp_eq_u32 => s_cmp_eq_u32,
        v_cmp_ne_u32 => s_cmp_lg_u32,
        v_cmp_lt_u32 => s_cmp_lt_u32,
        v_cmp_le_u32 => s_cmp_le_u32,
        v_cmp_gt_u32 => s_cmp_gt_u32,
        v_cmp_ge_u32 => s_cmp_ge_u32,
        v_cmp_lt_i32 => s_cmp_lt_i32,
        v_cmp_le_i32 => s_cmp_le_i32,
        v_cmp_gt_i32 => s_cmp_gt_i32,
        v_cmp_ge_i32 => s_cmp_ge_i32,
        v_cmp_eq_u64 if target.generation() >= Generation::Gfx8 => s_cmp_eq_u64,
        v_cmp_ne_u64 if target.generation() >= Generation::Gfx8 => s_cmp_lg_u64,
        _ if target.has(Feature::SaluFloat) => scalar_float_opcode(opcode)?,
        _ => return None,
    };
    scalar.is_available(target).then_some(scalar)
}

fn scalar_float_opcode(opcode: Opcode) -> Option<Opcode> {
    use Opcode::*;
    Some(match opcode {
        v_add_f32 => s_add_f32,
        v_sub_f32 => s_sub_f32,
        v_mul_f32 => s_mul_f32,
        v_min_f32 => s_min_f32,
        v_max_f32 => s_max_f32,
        v_floor_f32 => s_floor_f32,
        v_ceil_f32 => s_ceil_f32,
        v_trunc_f32 => s_trunc_f32,
        v_rndne_f32 => s_rndne_f32,
        v_cvt_f32_i32 => s_cvt_f32_i32,
        v_cvt_f32_u32 => s_cvt_f32_u32,
        v_cvt_i32_f32 => s_cvt_i32_f32,
        v_cvt_u32_f32 => s_cvt_u32_f32,
        v_cmp_lt_f32 => s_cmp_lt_f32,
        v_cmp_eq_f32 => s_cmp_eq_f32,
        v_cmp_le_f32 => s_cmp_le_f32,
        v_cmp_gt_f32 => s_cmp_gt_f32,
        v_cmp_lg_f32 => s_cmp_lg_f32,
        v_cmp_ge_f32 => s_cmp_ge_f32,
        v_cmp_o_f32 => s_cmp_o_f32,
        v_cmp_u_f32 => s_cmp_u_f32,
        v_cmp_nge_f32 => s_cmp_nge_f32,
        v_cmp_nlg_f32 => s_cmp_nlg_f32,
        v_cmp_ngt_f32 => s_cmp_ngt_f32,
        v_cmp_nle_f32 => s_cmp_nle_f32,
        v_cmp_neq_f32 => s_cmp_neq_f32,
        v_cmp_nlt_f32 => s_cmp_nlt_f32,
        _ => return None,
    })
}
