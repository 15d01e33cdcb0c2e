//! Results of ALU and cross-lane instructions.

use super::*;
use crate::float::{self, FloatMode, Half};

/// Rows of a GPU, the hexadecimal value that lane 5 of v1 gets, and a program.
pub(super) fn check_rows(rows: &str) {
    for row in rows.lines().map(str::trim).filter(|row| !row.is_empty()) {
        let (gpu, rest) = row.split_once(' ').unwrap();
        let (expected, text) = rest.split_once(' ').unwrap();
        assert_eq!(format!("{:x}", run(gpu, text).vgprs[1][5]), expected, "{row}");
    }
}

#[test]
fn integers() {
    check_rows(
        "
        gfx1030 ffffffff v_add_nc_u32 v1, -2, v0 clamp
        gfx1030 0 v_sub_nc_u32 v1, 2, v0 clamp
        gfx1030 7fffffff v_add_nc_i32 v1, 0x7ffffffe, v0 clamp
        gfx1030 1 v_add_co_u32 v2, vcc_lo, -1, v0; v_add_co_ci_u32 v1, vcc_lo, 0, 0, vcc_lo
        gfx1030 ffffffff v_mul_hi_i32 v1, -1, v0
        gfx1030 4 v_mul_hi_u32 v1, -1, v0
        gfx1030 fffffffb v_mul_i32_i24 v1, 0xffffff, v0
        gfx1030 5 v_mad_u64_u32 v[0:1], s0, -1, v0, 5
        gfx1030 fffffffd v_bfe_i32 v1, v0, 0, 3
        gfx1030 1d v_ffbh_u32 v1, v0
        gfx1030 1c v_ffbh_i32 v1, -9
        gfx1030 3 v_mbcnt_lo_u32_b32 v1, 0x65, 1
        gfx1030 ff000500 v_perm_b32 v1, v0, 0, 0x0d0c0400
        gfx1030 50000000 v_alignbit_b32 v1, v0, 0, 4
        gfx1030 fffffffb v_dot4_i32_i8 v1, 0xff, v0, 0
        gfx1030 18 v_dot2_u32_u16 v1, 4, 0x10005, 0 op_sel_hi:[0,1,1]
        gfx1030 7 v_mov_b32 v2, 0; v_mov_b32 v1, 0; v_mov_b32 v4, 0; v_mov_b32 v5, 0; v_mov_b32 v6, 0; v_mov_b32 v7, 3; v_mov_b32 v0, 0x9000000; v_mqsad_u32_u8 v[8:11], v[0:1], 5, v[4:7]; v_mov_b32 v1, v11
        gfx1100 c500 v_mov_b32 v1, 0; v_mov_b32 v0, 0x42004000; v_dot2_f16_f16 v1, -v0, 0x3c003c00, 0
        gfx1100 40c0 v_mov_b32 v1, 0; v_mov_b32 v0, 0x40404000; v_dot2_bf16_bf16 v1, v0, 0x3f803f80, 1.0
        gfx1200 43e10000 v_mov_b32 v0, 0x7e38; v_dot4_f32_fp8_bf8 v1, v0, 0x3c40, 0
        gfx1100 3 v_maxmin_i32 v1, v0, -7, 3
        gfx600 a v_lshl_b64 v[0:1], v[0:1], 32; v_lshl_b32 v1, v1, 1
    ",
    );
}

#[test]
fn floats_and_their_modes() {
    check_rows("
        gfx1030 2 v_add_f32 v1, 1, 1
        gfx1030 0 s_denorm_mode 12; v_add_f32 v1, 1, 1
        gfx1030 c0800000 s_denorm_mode 0; v_mul_f32 v1, -|-2.0|, 1.0 mul:2
        gfx1030 0 v_mov_b32 v2, -1; v_max_f32 v1, v2, v2 clamp
        gfx1030 40000000 s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 6), 0x30; v_mul_f32 v1, 2.0, 1.0 mul:2
        gfx1030 7fc00000 s_setreg_imm32_b32 hwreg(HW_REG_MODE, 9, 1), 1; v_max_f32 v1, 0x7f800001, 1.0
        gfx1030 3f800000 v_max_f32 v1, 0x7f800001, 1.0
        gfx1200 3f800000 s_setreg_imm32_b32 hwreg(HW_REG_MODE, 9, 1), 1; v_max_num_f32 v1, 0x7f800001, 1.0
        gfx700 0 v_cvt_f32_f16 v1, 1.0
        gfx803 3f800000 v_cvt_f32_f16 v1, 1.0
        gfx1100 1 v_div_scale_f32 v2, s0, 0, 1.0, 0; v_cndmask_b32 v1, 0, 1, s0
        gfx1100 1 v_div_scale_f32 v2, s0, 0x800000, 1.0, 0x800000; v_cndmask_b32 v1, 0, 1, s0
        gfx1100 0 v_div_scale_f32 v2, s0, 1.0, 1.0, 2.0; v_cndmask_b32 v1, 0, 1, s0
        gfx1100 7fc00000 s_denorm_mode 12; v_div_scale_f32 v1, s0, 1.0, 1, 1.0
        gfx1100 20000000 s_mov_b32 vcc_lo, -1; v_div_fmas_f32 v1, 1.0, 1.0, 1.0
        gfx1100 60400000 s_mov_b32 vcc_lo, -1; v_div_fmas_f32 v1, 1.0, 1.0, 2.0
        gfx1030 0 v_mul_legacy_f32 v1, 0x7f800000, 0
        gfx1030 7fffffff v_cvt_i32_f32 v1, 0x7f000000
        gfx1030 3c007bff v_cvt_pkrtz_f16_f32 v1, 0x7f000000, 1.0
        gfx1030 3f7fffff v_fract_f32 v1, 0x80800000
        gfx1030 3f800000 v_sin_f32 v1, 0.25
        gfx1030 40400000 v_cubeid_f32 v1, 1.0, -4.0, 2.0
        gfx1030 40c00000 v_mov_b32 v2, 0x42000000; v_fma_mix_f32 v1, v2, 2.0, 0 op_sel:[1,0,0] op_sel_hi:[1,0,0]
        gfx1150 40c00000 s_mov_b32 s0, 2.0; s_fmac_f32 s0, s0, s0; v_mov_b32 v1, s0
        gfx1200 3e800000 v_s_rcp_f32 s0, 4.0; v_mov_b32 v1, s0
        gfx900 43530000 v_mov_b32 v2, 1.0; v_mov_b32 v3, 2.0; v_interp_p1_f32 v1, v2, attr0.x; v_interp_p2_f32 v1, v3, attr0.x
        gfx1100 43530000 v_mov_b32 v2, 1.0; v_mov_b32 v3, 2.0; lds_param_load v4, attr0.x; v_interp_p10_f32 v1, v4, v2, v4; v_interp_p2_f32 v1, v4, v3, v1
    ");
}

#[test]
fn parts_of_registers() {
    check_rows("
        gfx900 6 v_mov_b32 v1, -1; v_add_u16 v1, 1, v0
        gfx900 ffff000b v_mov_b32 v1, -1; v_mad_u16 v1, 2, v0, 1
        gfx803 b v_mov_b32 v1, -1; v_mad_u16 v1, 2, v0, 1
        gfx1030 ffff0006 v_mov_b32 v1, -1; v_add_nc_u16 v1, 1, v0
        gfx1100 5ffff v_mov_b32 v1, -1; v_mov_b16 v1.h, v0.l
        gfx900 ffff05ff v_mov_b32 v1, -1; v_mov_b32_sdwa v1, v0 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE
        gfx900 ffffff80 v_mov_b32 v2, 0x8000; v_mov_b32_sdwa v1, sext(v2) src0_sel:BYTE_1
        gfx900 3c00c200 v_mov_b32 v2, 0x40003c00; v_pk_add_f16 v1, v2, v2 op_sel:[0,1] op_sel_hi:[1,0] neg_lo:[1,1] neg_hi:[0,1]
        gfx900 70007 v_pk_add_u16 v1, v0, 2 op_sel_hi:[0,0]
    ");
}

#[test]
fn lanes_and_registers_chosen_at_run_time() {
    check_rows("
        gfx900 3 v_mov_b32 v1, v0 row_shr:2
        gfx900 9 v_mov_b32 v1, 9; v_mov_b32 v1, v0 row_shr:6
        gfx900 0 v_mov_b32 v1, 9; v_mov_b32 v1, v0 row_shr:6 bound_ctrl:1
        gfx900 9 v_mov_b32 v1, 9; v_mov_b32 v1, v0 row_mirror bank_mask:0xd
        gfx1030 2 v_mov_b32 v1, v0 dpp8:[7,6,5,4,3,2,1,0]
        gfx1030 17 v_permlanex16_b32 v1, v0, 0x700000, 0
        gfx1100/64 25 v_permlane64_b32 v1, v0
        gfx900 28 v_mov_b32 v2, 160; ds_bpermute_b32 v1, v2, v0
        gfx1030/64 8 v_mov_b32 v2, 160; ds_bpermute_b32 v1, v2, v0
        gfx600 4 ds_swizzle_b32 v1, v0 offset:0x41f
        gfx1100 7 v_mov_b32 v2, 7; v_dual_mov_b32 v2, v1 :: v_dual_mov_b32 v1, v2
        gfx1030 7 v_mov_b32 v4, 7; s_mov_b32 m0, 2; v_movrels_b32 v1, v2
        gfx900 7 v_mov_b32 v4, 7; s_set_gpr_idx_on 2, gpr_idx(SRC0); v_mov_b32 v1, v2; s_set_gpr_idx_off
    ");
}

#[test]
fn scalar_results_and_conditions() {
    for (text, result, scc) in [
        ("s_add_u32 s0, -1, 2", 1, 1),
        ("s_add_i32 s0, -1, 2", 1, 0),
        ("s_sub_i32 s0, 0x80000000, 1", 0x7fff_ffff, 1),
        ("s_sub_u32 s0, 1, 2; s_subb_u32 s0, 5, 0", 4, 0),
        ("s_min_i32 s0, -1, 2", !0, 1),
        ("s_bfe_i32 s0, 12, 0x20002", !0, 1),
        ("s_lshl_b32 s0, 2, 63", 0, 0),
        ("s_movk_i32 s0, 0xfffe; s_cmpk_lt_u32 s0, 0xffff", !1, 0),
        ("s_wqm_b32 s0, 0x102", 0xf0f, 1),
        ("s_flbit_i32_b64 s0, 1; s_bitcmp1_b32 s0, 5", 63, 1),
        ("s_mov_b32 exec_lo, 6; s_andn2_saveexec_b32 s0, 6", 6, 0),
    ] {
        let sgprs = run("gfx1030", &format!("{text}; s_cselect_b32 s1, 1, 0")).sgprs;
        assert_eq!((sgprs[0], sgprs[1]), (result, scc), "{text}");
    }
}

#[test]
fn the_division_sequence_rounds_correctly() {
    let divide = program(
        "gfx1030/64",
        "
        v_div_scale_f32 v2, s[0:1], v1, v1, v0; v_div_scale_f32 v3, vcc, v0, v1, v0
        ; v_rcp_f32 v4, v2; v_fma_f32 v5, -v2, v4, 1.0; v_fmac_f32 v4, v5, v4; v_mul_f32 v5, v3, v4
        ; v_fma_f32 v6, -v2, v5, v3; v_fmac_f32 v5, v6, v4; v_fma_f32 v2, -v2, v5, v3
        ; v_div_fmas_f32 v2, v2, v4, v5; v_div_fixup_f32 v2, v2, v1, v0",
    );
    let (mut random, mut launch) = (fastrand::Rng::with_seed(3), launch());
    for _ in 0..500 {
        let [above, below]: [Lanes; 2] = [(); 2].map(|()| std::array::from_fn(|_| random.u32(..)));
        launch.waves[0].vgprs = vec![(0, above), (1, below)];
        let quotients = divide.run(&launch, &mut Plain::default()).waves[0].vgprs[2];
        for lane in 0..64 {
            let [a, b, got] = [above, below, quotients].map(|lanes| f32::from_bits(lanes[lane]));
            assert!(
                got.to_bits() == (a / b).to_bits() || got.is_nan() && (a / b).is_nan(),
                "{a:e} / {b:e} = {got:e}"
            );
        }
    }
}

#[test]
fn the_segments_of_two_over_pi_follow_each_other() {
    let segment = |angle: f64, index: u32| {
        let high = angle.to_bits() >> 32;
        let vgprs = run("gfx1030", &format!("v_trig_preop_f64 v[0:1], {high:#x}, {index}")).vgprs;
        f64::from_bits(u64::from(vgprs[1][0]) << 32 | u64::from(vgprs[0][0]))
    };
    assert_eq!(segment(3.0, 0) + segment(3.0, 1), std::f64::consts::FRAC_2_PI);
    assert!(segment(3.0, 1) > 0.0 && segment(3.0, 1) < 2f64.powi(-53));
    // For an angle 2^53 times the first that skips bits, the first segment is the second one.
    assert_eq!(segment(2f64.powi(54 + 53), 0), segment(3.0, 1));
}

#[test]
fn fused_operations_round_once() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..100_000 {
        let [a, b, c] =
            [(); 3].map(|()| f32::from_bits(random.u32(..) & 0x87ff_f801 | 0x3800_0000));
        assert_eq!(float::fma(FloatMode::IEEE, a, b, c), a.mul_add(b, c));
    }
    // Just above a tie between two halves, by less than a float can hold.
    let above_tie: Half = float::convert(FloatMode::IEEE, 1.0 + 2f64.powi(-11) + 2f64.powi(-40));
    assert_eq!(above_tie, Half(0x3c01));
}
