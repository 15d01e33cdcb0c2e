//! The vector compares, by operand type and by the outcomes for which they hold.

use texelc_isa::Opcode::{self, *};

/// Outcomes: 1 less, 2 equal, 4 greater, and for floats 8 unordered.
pub type Outcomes = u8;
pub const LESS: Outcomes = 1;
pub const EQUAL: Outcomes = 2;
pub const GREATER: Outcomes = 4;
pub const UNORDERED: Outcomes = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compared {
    U32,
    I32,
    U64,
    I64,
    F16,
    F32,
    F64,
}

/// Each row starts at outcomes 1, and leaves out "never" and "always".
#[rustfmt::skip]
const ROWS: [(Compared, &[Opcode]); 7] = [
    (Compared::U32, &[v_cmp_lt_u32, v_cmp_eq_u32, v_cmp_le_u32, v_cmp_gt_u32, v_cmp_ne_u32, v_cmp_ge_u32]),
    (Compared::I32, &[v_cmp_lt_i32, v_cmp_eq_u32, v_cmp_le_i32, v_cmp_gt_i32, v_cmp_ne_u32, v_cmp_ge_i32]),
    (Compared::U64, &[v_cmp_lt_u64, v_cmp_eq_u64, v_cmp_le_u64, v_cmp_gt_u64, v_cmp_ne_u64, v_cmp_ge_u64]),
    (Compared::I64, &[v_cmp_lt_i64, v_cmp_eq_u64, v_cmp_le_i64, v_cmp_gt_i64, v_cmp_ne_u64, v_cmp_ge_i64]),
    (Compared::F16, &[
        v_cmp_lt_f16, v_cmp_eq_f16, v_cmp_le_f16, v_cmp_gt_f16, v_cmp_lg_f16, v_cmp_ge_f16, v_cmp_o_f16,
        v_cmp_u_f16, v_cmp_nge_f16, v_cmp_nlg_f16, v_cmp_ngt_f16, v_cmp_nle_f16, v_cmp_neq_f16, v_cmp_nlt_f16,
    ]),
    (Compared::F32, &[
        v_cmp_lt_f32, v_cmp_eq_f32, v_cmp_le_f32, v_cmp_gt_f32, v_cmp_lg_f32, v_cmp_ge_f32, v_cmp_o_f32,
        v_cmp_u_f32, v_cmp_nge_f32, v_cmp_nlg_f32, v_cmp_ngt_f32, v_cmp_nle_f32, v_cmp_neq_f32, v_cmp_nlt_f32,
    ]),
    (Compared::F64, &[
        v_cmp_lt_f64, v_cmp_eq_f64, v_cmp_le_f64, v_cmp_gt_f64, v_cmp_lg_f64, v_cmp_ge_f64, v_cmp_o_f64,
        v_cmp_u_f64, v_cmp_nge_f64, v_cmp_nlg_f64, v_cmp_ngt_f64, v_cmp_nle_f64, v_cmp_neq_f64, v_cmp_nlt_f64,
    ]),
];

impl Compared {
    /// The compare for these outcomes, unless it would never or always hold.
    pub fn opcode(self, outcomes: Outcomes) -> Option<Opcode> {
        ROWS[self as usize].1.get(usize::from(outcomes).checked_sub(1)?).copied()
    }
}

pub fn describe(opcode: Opcode) -> Option<(Compared, Outcomes)> {
    ROWS.iter().find_map(|&(compared, row)| {
        Some((compared, row.iter().position(|&other| other == opcode)? as Outcomes + 1))
    })
}

/// The compare that holds exactly when `opcode` does not.
pub fn inverse(opcode: Opcode) -> Option<Opcode> {
    let (compared, outcomes) = describe(opcode)?;
    compared.opcode(ROWS[compared as usize].1.len() as Outcomes + 1 - outcomes)
}
