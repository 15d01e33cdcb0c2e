//! Each finding is shown by a program, and its cure is accepted.

use super::*;
use FindingKind::*;

fn findings(program: &Program, launch: &Launch) -> Vec<FindingKind> {
    let outcome = program.run(launch, &mut Plain::default());
    assert_eq!(outcome.end, End::Finished);
    outcome.findings.iter().map(|finding| finding.kind).collect()
}

/// `{wrong|right}` marks the place where the two versions of `text` differ.
fn check_in(launch: &Launch, gpu: &str, kind: FindingKind, text: &str) {
    let (before, rest) = text.split_once('{').unwrap();
    let (choices, after) = rest.split_once('}').unwrap();
    let (wrong, right) = choices.split_once('|').unwrap();
    let found =
        |choice| findings(&program(gpu, &format!("{before}{choice}{after}; s_endpgm")), launch);
    assert_eq!(found(wrong), [kind], "{gpu}: {text}");
    assert_eq!(found(right), [], "{gpu}: {text}");
    // Without running, the same is found, unless it depends on values.
    if matches!(kind, MissingWait | Hazard(_))
        && !["lds-misaligned", "flat-scratch-base", "flat-scratch-width"]
            .map(Hazard)
            .contains(&kind)
    {
        let breaches =
            |choice| program(gpu, &format!("{before}{choice}{after}; s_endpgm")).survey().breaches;
        assert_eq!(
            breaches(wrong).iter().map(|breach| breach.kind).collect::<Vec<_>>(),
            [kind],
            "{gpu}: {text}"
        );
        assert_eq!(breaches(right), [], "{gpu}: {text}");
        #[rustfmt::skip]
        let alone = ["sgpr-init", "negative-scratch-offset", "shift64-high-register", "branch-offset-3f", "instruction-prefetch",
            "mad64-overlap", "dual-parity", "free-vgprs", "export-priority", "scalar-trans-vcc", "wmma-overlap"];
        assert!(
            breaches(wrong)[0].cause.is_some() || alone.map(Hazard).contains(&kind),
            "{gpu}: {text}"
        );
    }
}

/// Rows of a GPU, a hazard's name (`-` for a missing wait) and a program.
fn check_rows(rows: &'static str) {
    for row in rows.lines().map(str::trim).filter(|row| !row.is_empty()) {
        let (gpu, rest) = row.split_once(' ').unwrap();
        let (name, text) = rest.split_once(' ').unwrap();
        check_in(&launch(), gpu, if name == "-" { MissingWait } else { Hazard(name) }, text);
    }
}

#[test]
fn a_shift_count_may_be_the_last_register_before_the_accumulators() {
    let code = assemble("v_lshlrev_b64 v[0:1], v19, v[0:1]; s_endpgm", target("gfx90a"));
    let program =
        Program::from_code(&code, target("gfx90a"), Config { vgprs: 20, ..Config::default() });
    assert_eq!(findings(&program, &launch()), []);
}

#[test]
fn missing_waits() {
    check_rows("
        gfx900 - buffer_load_dword v1, off, s[0:3], 0; {|s_waitcnt vmcnt(0)}; v_mov_b32 v2, v1
        gfx900 - buffer_load_dword v1, off, s[0:3], 0; {|s_waitcnt vmcnt(0)}; v_mov_b32 v1, 0
        gfx900 - ds_read_b32 v1, v0; ds_read_b32 v2, v0; s_waitcnt lgkmcnt({2|1}); v_mov_b32 v3, v1
        gfx803 - s_load_dword s4, s[0:1], 0; s_load_dword s5, s[0:1], 4; s_waitcnt lgkmcnt({1|0}); s_mov_b32 s6, s4
        gfx900 - ds_read_b32 v1, v0; s_load_dword s5, s[0:1], 4; s_waitcnt lgkmcnt({1|0}); v_mov_b32 v3, v1
        gfx1030 - buffer_load_dword v1, off, s[0:3], 0; buffer_store_dword v0, off, s[0:3], 0; s_waitcnt vmcnt({1|0}); v_mov_b32 v2, v1
        gfx1030 - image_sample_lz v1, v0, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D; {|s_waitcnt vmcnt(0)}; buffer_load_dword v1, off, s[0:3], 0
        gfx1200 - image_sample_lz v1, v0, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D; {s_wait_loadcnt|s_wait_samplecnt} 0; v_mov_b32 v2, v1
        gfx1200 - buffer_load_b32 v1, off, s[0:3], null; {|s_wait_loadcnt 0}; buffer_load_b32 v1, off, s[0:3], null
        gfx1200 - s_load_b32 s4, s[0:1], 0; {s_wait_dscnt|s_wait_kmcnt} 0; s_mov_b32 s5, s4
        gfx1100 - buffer_load_b32 v1, off, s[0:3], 0; s_mov_b32 exec_lo, 0; {|s_waitcnt vmcnt(0)}; v_mov_b32 v1, 0
        gfx1100 - lds_param_load v1, attr0.x; v_interp_p10_f32 v2, v1, v0, v1 wait_exp:{1|0}
        gfx900 - exp mrt0 v0, off, off, off; {|s_waitcnt expcnt(0)}; v_mov_b32 v0, 0
        gfx900 - exp mrt0 v0, off, off, off; {|s_waitcnt expcnt(0)}; s_mov_b64 exec, 1
        gfx1200 - global_load_b32 v1, v0, s[0:1]; global_inv; s_wait_loadcnt {2|1}; v_mov_b32 v2, v1
        gfx900 - s_mov_b64 s[0:1], src_shared_base; v_mov_b32 v1, s1; flat_load_dword v2, v[0:1]; s_waitcnt vmcnt(0) {|lgkmcnt(0)}; v_mov_b32 v3, v2
        gfx1030 - s_mov_b64 s[0:1], src_shared_base; v_mov_b32 v1, s1; flat_load_dword v2, v[0:1]; flat_load_dword v3, v[0:1]; s_waitcnt vmcnt(1) lgkmcnt({2|1}); v_mov_b32 v4, v2
        gfx600 - buffer_store_dword v0, off, s[0:3], 0; {|s_waitcnt expcnt(0)}; v_mov_b32 v0, 0
    ");
    let returns = program("gfx900", "ds_read_b32 v1, v0");
    assert_eq!(findings(&returns, &launch()), [MissingWait]);
}

#[test]
fn hazards_up_to_gfx9() {
    check_rows("
        gfx600 valu-sgpr-vmem v_readfirstlane_b32 s0, v0; s_nop {3|4}; buffer_load_dword v1, off, s[0:3], 0
        gfx803 valu-sgpr-lane-select v_readfirstlane_b32 s0, v0; s_nop {2|3}; v_readlane_b32 s1, v0, s0
        gfx803 valu-vcc-div-fmas v_cmp_eq_u32 vcc, 0, v0; s_nop {2|3}; v_div_fmas_f32 v1, v0, v0, v0
        gfx900 valu-vgpr-dpp v_mov_b32 v1, 0; s_nop {0|1}; v_mov_b32 v2, v1 row_shr:1
        gfx900 valu-exec-dpp v_cmpx_eq_u32 vcc, v0, v0; s_nop {3|4}; v_mov_b32 v2, v0 row_shr:1
        gfx900 setreg-getreg s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3; s_nop {0|1}; s_getreg_b32 s0, hwreg(HW_REG_MODE)
        gfx803 salu-m0 s_mov_b32 m0, 0; {|s_nop 0}; s_sendmsg sendmsg(MSG_INTERRUPT)
        gfx900 salu-m0 s_mov_b32 m0, 0; {|s_nop 0}; v_interp_p1_f32 v1, v0, attr0.x
        gfx900 salu-m0 s_mov_b32 m0, 0; {|s_nop 0}; s_movrels_b32 s0, s1
        gfx803 gs-done buffer_store_dword v0, off, s[0:3], 0; {|s_waitcnt vmcnt(0)}; s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)
        gfx700 store-data-overwrite buffer_store_dwordx4 v[0:3], off, s[0:3], 0; {|s_nop 0}; v_mov_b32 v3, 0
        gfx942 store-data-overwrite global_store_dwordx4 v0, v[0:3], s[0:1]; s_nop {0|1}; v_mov_b32 v3, 0
        gfx600 valu-sgpr-smem v_readfirstlane_b32 s0, v0; s_nop {2|3}; s_load_dword s2, s[0:1], 0
        gfx600 salu-descriptor-smem s_mov_b32 s3, 0; s_nop {2|3}; s_buffer_load_dword s4, s[0:3], 0
        gfx600 interp-readlane v_interp_p1_f32 v1, v0, attr0.x; {|s_nop 0}; v_readfirstlane_b32 s0, v1
        gfx600 div-scale-condition v_div_scale_f64 v[2:3], s[0:1], v[0:1], v[0:1], v[0:1]; s_mov_b64 vcc, {s[0:1]|0}
        gfx700 smem-vccz s_load_dword s2, s[0:1], 0; v_cmp_eq_u32 vcc, 0, v0; s_waitcnt lgkmcnt(0); {|s_mov_b64 vcc, vcc}; s_cbranch_vccz 0
        gfx902 xnack-clause s_load_dword s2, s[0:1], 0; {|s_nop 0}; s_load_dword s0, s[0:1], 4
        gfx902 xnack-clause global_load_dword v1, v0, s[0:1]; {|s_nop 0}; global_load_dword v0, v0, s[0:1]
        gfx900 flat-scratch-base s_mov_b32 flat_scratch_hi, 0x7e00; s_mov_b32 flat_scratch_lo, {0|0x40000}; scratch_load_dword v1, v0, off
        gfx900 negative-scratch-offset s_mov_b32 flat_scratch_hi, 0x7e00; s_mov_b32 flat_scratch_lo, 0x40000; scratch_load_dword v1, off, s0 offset:{-4|4}
        tonga flat-scratch-width s_mov_b32 flat_scratch_hi, 0x7e00; s_mov_b32 flat_scratch_lo, 0x40000; v_mov_b32 v0, 0; v_mov_b32 v1, 0x7e020000; {flat_load_dwordx2 v[2:3]|flat_load_dword v2}, v[0:1]
        gfx90a shift64-high-register v_lshlrev_b64 v[0:1], v{31|30}, v[0:1]
        gfx90a dot-result v_dot4_u32_u8 v1, v0, v0, 0; s_nop {1|2}; v_mov_b32 v2, v1
        gfx942 dot-result v_dot4_u32_u8 v1, v0, v0, 0; v_dot4_u32_u8 v1, v0, {v1|v0}, v1
        gfx942 trans-forwarding v_rcp_f32 v1, v0; {|s_nop 0}; v_mov_b32 v2, v1
        gfx942 partial-write-forwarding v_mov_b32_sdwa v1, v0 dst_sel:WORD_1; {|s_nop 0}; v_mov_b32 v2, v1
        gfx942 valu-sgpr-valu v_readfirstlane_b32 s0, v0; s_nop {0|1}; v_mov_b32 v1, s0
    ");
    for (sgprs, expected) in [(88, &[Hazard("sgpr-init")][..]), (96, &[])] {
        let (gpu, config) = (target("gfx802"), Config { sgprs, ..Config::default() });
        assert_eq!(
            findings(&Program::from_code(&assemble("s_endpgm", gpu), gpu, config), &launch()),
            expected
        );
    }
}

#[test]
fn hazards_of_gfx10() {
    check_rows("
        gfx1010 vmem-scalar-write buffer_load_dword v1, off, s[0:3], 0; {|v_nop}; s_mov_b32 s0, 0
        gfx1010 vmem-scalar-write ds_read_b32 v1, v0; {|s_waitcnt_depctr 0xffe3}; s_mov_b32 exec_lo, 1
        gfx1010 smem-vector-write s_load_dword s2, s[0:1], 0; {s_nop 0|s_mov_b32 null, 0}; v_readfirstlane_b32 s0, v0
        gfx1010 exec-read-vector-write s_mov_b32 s0, exec_lo; {|s_waitcnt_depctr 0xfffe}; v_cmpx_eq_u32 v0, v0
        gfx1010 vcmpx-permlane v_cmpx_eq_u32 v0, v0; {v_nop|v_mov_b32 v0, v0}; v_permlane16_b32 v1, v0, s0, s1
        gfx1010 lds-branch-vmem ds_read_b32 v1, v0; s_branch 0; {|s_waitcnt_vscnt null, 0}; buffer_load_dword v2, off, s[0:3], 0
        gfx1010 branch-offset-3f s_cbranch_execz {63|64}
        gfx1010 instruction-prefetch {s_inst_prefetch 1|}
        gfx1010 lds-misaligned v_mov_b32 v0, {4|8}; v_mov_b32 v1, 0x7e010000; flat_load_dwordx2 v[2:3], v[0:1]
        gfx1010 lds-misaligned v_mov_b32 v1, {4|8}; ds_read_b64 v[2:3], v1
        gfx1010 nsa-clause {s_clause 1|}; image_sample_lz v3, [v0, v2], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
        gfx1010 writelane-nsa v_writelane_b32 v9, s0, 0; {|s_nop 0}; image_sample_lz v3, [v0, v2], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
        gfx1010 nsa-buffer image_sample_d v9, [v0, v2, v4, v6, v1, v3], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D; {|s_nop 0}; buffer_load_dword v8, off, s[0:3], 0 offset:4
        gfx1030 gs-done buffer_store_dword v0, off, s[0:3], 0; {s_waitcnt vmcnt(0)|s_waitcnt_vscnt null, 0}; s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)
        gfx1030 exec-nsa s_mov_b32 exec_lo, 1; {|s_nop 0}; image_sample_d v9, [v0, v2, v4, v6, v1, v3], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
        gfx1030 float-atomic-denorm-mode global_atomic_fmin v0, v0, s[0:1]; s_nop {1|2}; s_denorm_mode 15
    ");
    let gpu = target("gfx1010");
    let mut code = assemble("flat_load_dword v2, v[0:1]; s_endpgm", gpu);
    assert_eq!(findings(&Program::from_code(&code, gpu, Config::default()), &launch()), []);
    code[0] = 4;
    assert_eq!(
        findings(&Program::from_code(&code, gpu, Config::default()), &launch()),
        [Hazard("flat-offset")]
    );
}

#[test]
fn hazards_of_gfx11_and_gfx12() {
    check_rows("
        gfx1100/64 partial-forwarding v_mov_b32 v1, 0; s_mov_b64 exec, -1; v_mov_b32 v2, 0; {|s_waitcnt_depctr 0xfff}; v_add_f32 v3, v1, v2
        gfx1100/64 partial-forwarding v_mov_b32 v1, 0; v_nop; v_nop; {|v_nop}; s_mov_b64 exec, -1; v_mov_b32 v2, 0; v_add_f32 v3, v1, v2
        gfx1100/64 partial-forwarding v_mov_b32 v1, 0; s_mov_b64 exec, -1; v_mov_b32 v2, 0; v_nop; v_nop; v_nop; v_nop; {|v_nop}; v_add_f32 v3, v1, v2
        gfx1100/64 partial-forwarding v_mov_b32 v1, 0; s_mov_b64 exec, -1; v_mov_b32 v2, 0; {v_nop|v_mov_b32 v1, 0}; v_add_f32 v3, v1, v2
        gfx1100/64 partial-forwarding v_mov_b32 v1, 0; s_mov_b64 exec, -1; v_mov_b32 v2, 0; v_nop; v_nop; {v_nop|v_mov_b32 v0, 0}; v_fma_f32 v3, v1, v2, v0
        gfx1100 trans-use v_rcp_f32 v1, v0; {|s_waitcnt_depctr 0xfff}; v_mov_b32 v2, v1
        gfx1100 trans-use v_rcp_f32 v1, v0; v_nop; v_nop; v_nop; v_nop; v_nop; {|v_nop}; v_mov_b32 v2, v1
        gfx1100 trans-use v_rcp_f32 v1, v0; v_rcp_f32 v3, v0; {|v_rcp_f32 v4, v0}; v_mov_b32 v2, v1
        gfx1100 mad64-overlap v_mad_u64_u32 {v[0:1]|v[2:3]}, null, v0, v0, 0
        gfx1100/64 lane-mask-write v_cndmask_b32 v1, 0, 1, s[0:1]; s_mov_b64 s[0:1], 0; {|s_waitcnt_depctr 0xfffe}; v_mov_b32 v1, s0
        gfx1100/64 lane-mask-write v_cndmask_b32 v1, 0, 1, s[0:1]; v_cmp_eq_u32 s[0:1], 0, v0; {|s_waitcnt_depctr 0xf1ff; s_not_b64 s[0:1], s[0:1]}; v_mov_b32 v1, s0
        gfx1100 trans-use v_rcp_f16 v1.l, v0.l; v_mov_b16 v2.l, {v1.l|v1.h}
        gfx1100 lds-direct-valu v_mov_b32 v2, v1; v_nop; lds_param_load v1, attr0.x wait_vdst:{2|1}
        gfx1100 lds-direct-vmem ds_store_b32 v0, v1; {|s_waitcnt_depctr 0xffe3}; lds_param_load v1, attr0.x
        gfx1200 lds-direct-vmem ds_store_b32 v0, v1; ds_param_load v1, attr0.x wait_va_vdst:0 wait_vm_vsrc:{1|0}
        gfx1100 vcmpx-permlane v_cmpx_eq_u32 v0, v0; {|v_mov_b32 v0, v0}; v_permlanex16_b32 v1, v0, s0, s1
        gfx1100 dual-parity v_dual_add_f32 v4, v0, v1 :: v_dual_add_f32 v5, {v2|v3}, v2
        gfx1100 dual-parity v_dual_add_f32 v4, v0, v1 :: v_dual_add_f32 v5, v1, {v3|v2}
        gfx1100 wmma v_wmma_f16_16x16x16_f16 v[8:15], v[0:7], v[0:7], 0; {s_nop 0|v_nop}; v_wmma_f32_16x16x16_f16 v[16:23], v[0:7], v[8:15], 0
        gfx1200 wmma v_wmma_f16_16x16x16_f16 v[4:7], v[0:3], v[0:3], 0; v_wmma_f16_16x16x16_f16 v[8:11], v[0:3], {v[4:7], 0|v[0:3], v[4:7]}
        gfx1200 wmma-overlap v_wmma_f16_16x16x16_f16 {v[2:5]|v[4:7]}, v[0:3], v[0:3], 0
        gfx1100 free-vgprs {|s_nop 0}; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
        gfx1150 export-priority {|s_setprio 2}; exp mrt0 v0, off, off, off done; s_setprio 0
        gfx1150 export-priority s_setprio 2; exp mrt0 v0, off, off, off done; {|s_setprio 0}
        gfx1200 sgpr-read-write v_mov_b32 v1, s0; s_mov_b32 s1, 0; {|s_wait_alu 0xfffe}; v_mov_b32 v1, s1
        gfx1200 sgpr-read-write v_mov_b32 v1, s0; v_readfirstlane_b32 s0, v0; s_wait_alu {0xfffe|0xf1ff}; v_mov_b32 v1, s0
        gfx1200 sgpr-read-write v_mov_b32 v1, vcc_lo; v_cmp_eq_u32 vcc_lo, 0, v0; s_wait_alu {0xf1ff|0xfffd}; v_cndmask_b32 v1, v0, v0, vcc_lo
        gfx1200 scalar-trans-vcc v_s_rcp_f32 {vcc_lo|s1}, s4
    ");
}

#[test]
fn a_wide_multiply_over_its_addend_spoils_only_the_high_half() {
    let text = "v_mov_b32 v1, 0; v_mad_u64_u32 v[1:2], null, 2, 3, v[0:1]";
    assert_eq!(findings(&program("gfx1100", text), &launch()), []);
    let halves = |gpu| [1, 2].map(|at| run(gpu, text).vgprs[at][5]);
    assert_eq!((halves("gfx1150"), halves("gfx1100")[0]), ([11, 0], 11));
    assert_ne!(halves("gfx1100")[1], 0);
}

#[test]
fn undeclared_registers_and_scratch() {
    let launch = launch();
    check_in(&launch, "gfx900", BeyondDeclared, "v_mov_b32 v{32|31}, 0");
    check_in(&launch, "gfx803", BeyondDeclared, "image_load v1, v{31|30}, s[0:7] dmask:1");
    check_in(
        &launch,
        "gfx900",
        BeyondDeclared,
        "image_gather4_lz {v[30:31]|v[28:29]}, v[0:1], s[0:7], s[8:11] dmask:1 d16",
    );
    check_in(
        &launch,
        "gfx1100",
        ScratchOverrun,
        "v_mov_b32 v1, {64|60}; scratch_store_b32 v1, v0, off",
    );
    let (gpu, config) = (target("gfx900"), Config { sgprs: 16, ..Config::default() });
    let found = |text| findings(&Program::from_code(&assemble(text, gpu), gpu, config), &launch);
    assert_eq!(found("s_mov_b32 s15, 0"), []);
    assert_eq!(found("s_mov_b32 s15, 0; s_mov_b64 vcc, 0"), [BeyondDeclared]);
}

#[test]
fn helper_lanes() {
    let mut launch = Launch { pixel_shader: true, ..launch() };
    launch.waves[0].exec = 0b0001;
    let (quads, exact) =
        ("s_mov_b32 s20, exec_lo; s_wqm_b32 exec_lo, exec_lo", "s_and_b32 exec_lo, exec_lo, s20");
    let sample = "image_sample v2, v1, s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D";
    for text in [
        format!("{{|{quads}}}; v_mov_b32 v1, v0; {sample}"),
        format!("{quads}; v_mov_b32 v1, 0; {{{exact}|}}; v_mov_b32 v1, v0; {sample}"),
        format!(
            "{{|{quads}}}; v_mov_b32 v1, 0; s_and_saveexec_b32 s21, 0; v_mov_b32 v1, 1; s_mov_b32 exec_lo, s21; {sample}"
        ),
        format!("{{|{quads}}}; v_mov_b32 v3, v0; {quads}; v_add_f32 v1, v3, v0; {sample}"),
        format!("{{|{quads}}}; v_mov_b32 v1, v0 quad_perm:[1,1,3,3] bound_ctrl:1"),
    ] {
        check_in(&launch, "gfx1030", UncomputedDerivative, &text);
    }
    for store in [
        "buffer_store_dword v0, off, s[0:3], 0",
        "global_atomic_add v0, v0, s[0:1]",
        "image_store v0, v0, s[0:7] dmask:1 dim:SQ_RSRC_IMG_1D",
    ] {
        check_in(&launch, "gfx1030", HelperStore, &format!("{quads}; {{|{exact}}}; {store}"));
    }
    launch.waves[0].exec = 0b0111;
    let kills = program("gfx1030", "s_mov_b32 exec_lo, 2; exp null off, off, off, off done vm");
    assert_eq!(kills.run(&launch, &mut Plain::default()).waves[0].killed, 0b0101);
}
