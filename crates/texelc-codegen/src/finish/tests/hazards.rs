//! Each hazard of `docs/output.md`, with its cure and where it ends.

use super::super::{branches, hazards::Hazards};

#[track_caller]
fn check(gpu: &str, listing: &str) {
    super::check(gpu, listing, |code, target| {
        branches::place(code, target);
        Hazards::default().insert(code, target, false);
    });
}

const LOAD: &str = "buffer_load_dword v1, off, s[0:3], 0";
const TO_S0: &str = "v_readfirstlane_b32 s0, v0";
const WAVE64: &str = "gfx1100 +wavefrontsize64";
const VA_VDST: &str = "+s_waitcnt_depctr depctr_va_vdst(0)";
const SA_SDST: &str = "+s_waitcnt_depctr depctr_sa_sdst(0)";

fn valu(count: usize) -> String {
    "v_mov_b32 v20, 0;".repeat(count)
}

#[test]
fn valu_sgpr_vmem() {
    for gpu in ["tahiti", "gfx900"] {
        check(gpu, &format!("{TO_S0}; s_mov_b32 s9, 0; +s_nop 3; {LOAD}"));
    }
    check("gfx900", &format!("{TO_S0}; {} {LOAD}", valu(5)));
    check("gfx1030", &format!("{TO_S0}; {LOAD}"));
}

#[test]
fn dot_result() {
    const DOT: &str = "v_dot4_u32_u8 v1, v0, v0, 0";
    check("gfx90a", &format!("{DOT}; s_mov_b32 s9, 0; +s_nop 1; v_mov_b32 v2, v1"));
    check("gfx942", &format!("{DOT}; +s_nop 2; global_store_dword v0, v1, s[0:1]"));
    check("gfx90a", &format!("{DOT}; +s_nop 2; v_mov_b32 v1, 0"));
    check("gfx90a", &format!("{DOT}; +s_nop 2; v_dot4_u32_u8 v2, v0, v1, 0"));
    check("gfx90a", &format!("{DOT}; +s_nop 2; v_dot8_u32_u4 v2, v0, v0, v1"));
    check("gfx90a", &format!("{DOT}; v_dot4_u32_u8 v1, v0, v0, v1"));
    check(
        "gfx90a",
        &format!(
            "L1:; +s_nop 1; v_mov_b32 v2, v1; {} {DOT}; s_cbranch_scc1 L1; L2:; s_endpgm",
            valu(1)
        ),
    );
    check("gfx908", &format!("{DOT}; v_mov_b32 v2, v1"));
}

#[test]
fn hazards_follow_branches_and_back_edges() {
    check("tonga", &format!("{TO_S0}; s_cbranch_scc1 L2; L1:; {} L2:; +s_nop 3; {LOAD}", valu(9)));
    check("tonga", &format!("L1:; +s_nop 3; {LOAD}; {TO_S0}; s_cbranch_scc1 L1; L2:; s_endpgm"));
}

#[test]
fn valu_sgpr_lane_select_and_valu_vcc_div_fmas() {
    check("tonga", &format!("{TO_S0}; +s_nop 3; v_readlane_b32 s1, v0, s0"));
    check("tonga", "v_cmp_eq_u32 vcc, 0, v0; +s_nop 3; v_div_fmas_f32 v0, v0, v1, v2");
}

#[test]
fn valu_vgpr_dpp_and_valu_exec_dpp() {
    let dpp = "v_mov_b32_dpp v1, v0 row_shl:1";
    check("tonga", &format!("v_mov_b32 v0, 0; +s_nop 1; {dpp}"));
    check("tonga", "v_mov_b32 v2, 0; +s_nop 1; v_add_f32_dpp v1, v0, v2 row_shl:1");
    check("tonga", &format!("v_cmpx_eq_u32 vcc, 0, v2; +s_nop 4; {dpp}"));
}

#[test]
fn setreg_getreg() {
    check(
        "tonga",
        "s_setreg_b32 hwreg(HW_REG_MODE), s0; +s_nop 1; s_getreg_b32 s1, hwreg(HW_REG_MODE)",
    );
}

#[test]
fn salu_m0() {
    let interpolate = "v_interp_p1_f32 v1, v0, attr0.x";
    check("tonga", "s_mov_b32 m0, s0; +s_nop 0; s_sendmsg sendmsg(MSG_INTERRUPT)");
    check("tahiti", "s_mov_b32 m0, s0; +s_nop 0; s_ttracedata");
    check("gfx900", &format!("s_mov_b32 m0, s0; +s_nop 0; {interpolate}"));
    check("tonga", &format!("s_mov_b32 m0, s0; {interpolate}"));
}

#[test]
fn store_data_overwrite() {
    let store = "buffer_store_dwordx4 v[0:3], off, s[0:3], 0";
    check("bonaire", &format!("{store}; +s_nop 0; v_mov_b32 v2, 0"));
    check("gfx942", &format!("{store}; +s_nop 1; v_mov_b32 v2, 0"));
    check("tonga", "buffer_store_dwordx2 v[2:3], off, s[0:3], 0; v_mov_b32 v2, 0");
}

#[test]
fn gfx6_scalar_memory_and_interpolation() {
    check("tahiti", &format!("{TO_S0}; +s_nop 3; s_load_dword s4, s[0:1], 0"));
    check("tahiti", "s_mov_b32 s3, 0; +s_nop 3; s_buffer_load_dword s4, s[0:3], 0");
    check("tahiti", &format!("v_interp_p1_f32 v0, v1, attr0.x; +s_nop 0; {TO_S0}"));
    check("bonaire", &format!("{TO_S0}; s_load_dword s4, s[0:1], 0"));
}

#[test]
fn gfx942_forwarding() {
    check("gfx942", "v_rcp_f32 v0, v1; +s_nop 0; v_mov_b32 v2, v0");
    check("gfx942", "v_mov_b32_sdwa v0, v1 dst_sel:WORD_1; +s_nop 0; v_mov_b32 v2, v0");
    check("gfx942", &format!("{TO_S0}; +s_nop 1; v_mov_b32 v2, s0"));
}

#[test]
fn xnack_clause() {
    let (first, second) = ("s_load_dword s4, s[0:1], 0", "s_load_dwordx2 s[0:1], s[0:1], 8");
    for gpu in ["gfx900", "gfx1010"] {
        check(gpu, &format!("{first}; +s_nop 0; {second}"));
    }
    check("gfx900 -xnack", &format!("{first}; {second}"));
    check("gfx900", &format!("{LOAD}; +s_nop 0; buffer_store_dword v2, off, s[0:3], 0"));
}

#[test]
fn gfx10_writes_that_overtake_reads() {
    check("gfx1010", &format!("{LOAD}; +s_waitcnt_depctr depctr_vm_vsrc(0); s_mov_b32 s1, 0"));
    check("gfx1010", &format!("{LOAD}; {} s_mov_b32 s1, 0", valu(1)));
    check("gfx1030", &format!("{LOAD}; s_mov_b32 s1, 0"));
    check("gfx1010", &format!("s_load_dword s4, s[0:1], 0; +s_mov_b32 null, 0; {TO_S0}"));
    check("gfx1010", &format!("s_mov_b32 s0, exec_lo; {SA_SDST}; v_cmpx_eq_u32 0, v0"));
}

#[test]
fn vcmpx_permlane() {
    let listing = "v_cmpx_eq_u32 0, v0; v_nop; +v_mov_b32 v2, v2; v_permlane16_b32 v1, v2, s0, s1";
    check("gfx1010", listing);
    check("gfx1200", listing);
    check("gfx1100", &listing.replace("; v_perm", &format!("; {VA_VDST}; v_perm")));
}

#[test]
fn lds_branch_vmem() {
    check(
        "gfx1010",
        &format!(
            "ds_read_b32 v2, v0; s_cbranch_scc1 L2; L1:; +s_waitcnt_vscnt null, 0; {LOAD}; L2:; s_endpgm"
        ),
    );
}

#[test]
fn writelane_nsa_nsa_buffer_and_exec_nsa() {
    let short = "image_load v0, [v3, v1], s[4:11] dmask:0x1 dim:SQ_RSRC_IMG_2D";
    let long =
        "image_sample_d v0, [v9, v8, v7, v6, v5, v4], s[4:11], s[0:3] dmask:0x1 dim:SQ_RSRC_IMG_2D";
    check("gfx1010", &format!("v_writelane_b32 v20, s0, 0; +s_nop 0; {short}"));
    check("gfx1010 -xnack", &format!("{long}; +s_nop 0; {LOAD} offset:4"));
    check(
        "gfx1030",
        &format!("s_mov_b32 exec_lo, s20; +s_nop 0; {long}; s_mov_b32 exec_lo, s20; {short}"),
    );
}

#[test]
fn float_atomic_denorm_mode() {
    check("gfx1030", "buffer_atomic_fmax v0, off, s[0:3], 0; +s_nop 2; s_denorm_mode 0");
}

#[test]
fn trans_use() {
    let (rcp, read) = ("v_rcp_f32 v0, v1", "v_mov_b32 v2, v0");
    check("gfx1100", &format!("{rcp}; {} {VA_VDST}; {read}", valu(5)));
    check("gfx1100", &format!("{rcp}; {} {read}", valu(6)));
    check("gfx1100", &format!("{rcp}; v_rcp_f32 v3, v1; v_rcp_f32 v4, v1; {read}"));
    check("gfx1100", &format!("{rcp}; s_cbranch_scc1 L2; L1:; {} L2:; {VA_VDST}; {read}", valu(9)));
    check("gfx1150", &format!("{rcp}; {read}"));
}

#[test]
fn partial_forwarding() {
    let listing = |between, after, cure| {
        format!(
            "v_mov_b32 v0, 0; s_mov_b64 exec, s[0:1]; {} v_mov_b32 v1, 0; {} {cure}; v_add_f32 v2, v0, v1",
            valu(between),
            valu(after)
        )
    };
    check(WAVE64, &listing(2, 4, VA_VDST));
    check(WAVE64, &listing(3, 0, ""));
    check(WAVE64, &listing(0, 5, ""));
}

#[test]
fn lane_mask_write() {
    let select = "v_cndmask_b32 v0, v1, v2, vcc";
    check(WAVE64, &format!("{select}; s_mov_b64 vcc, 0; {SA_SDST}; s_mov_b64 s[0:1], vcc"));
    check(
        WAVE64,
        &format!("{select}; v_cmp_eq_u32 vcc, 0, v3; +s_waitcnt_depctr depctr_va_vcc(0); {select}"),
    );
    let loaded = "s_load_b32 vcc_lo, s[2:3], 0; s_not_b32 vcc_lo, vcc_lo";
    check(WAVE64, &format!("{select}; {loaded}; {SA_SDST}; s_mov_b32 s0, vcc_lo"));
    check("gfx1100", "v_cndmask_b32 v0, v1, v2, vcc_lo; s_mov_b32 vcc_lo, 0; s_mov_b32 s0, vcc_lo");
}

#[test]
fn lds_direct_valu_and_lds_direct_vmem() {
    let load =
        |fields| format!("-lds_param_load v1, attr0.x; +lds_param_load v1, attr0.x {fields}");
    check("gfx1100", &load("wait_vdst:15"));
    check("gfx1100", &format!("v_mov_b32 v0, v1; {} {}", valu(2), load("wait_vdst:2")));
    check("gfx1100", &format!("v_mov_b32 v0, v1; v_rcp_f32 v2, v2; {}", load("wait_vdst:0")));
    let store = "ds_store_b32 v0, v1";
    check(
        "gfx1100",
        &format!("{store}; +s_waitcnt_depctr depctr_vm_vsrc(0); {}", load("wait_vdst:15")),
    );
    let load = |wait| {
        format!(
            "-ds_param_load v1, attr0.x; +ds_param_load v1, attr0.x wait_va_vdst:15 wait_vm_vsrc:{wait}"
        )
    };
    check("gfx1200", &format!("{}; {store}; {}", load(1), load(0)));
}

#[test]
fn export_priority() {
    let (export, pause) = ("exp mrt0 v0, v0, v0, v0", "+s_nop 0; +s_nop 0");
    check(
        "gfx1150",
        &format!(
            "+s_setprio 2; {export}; {export}; +s_setprio 0; +s_waitcnt_expcnt null, 0; {pause}; +s_setprio 2
            v_mov_b32 v1, 0; {export}; +s_setprio 0; {pause}; s_endpgm"
        ),
    );
}

#[test]
fn sgpr_read_write() {
    let read = "v_mov_b32 v1, s1";
    check(
        "gfx1200",
        &format!(
            "s_mov_b32 s1, 0; {read}; s_mov_b32 s0, 0; +s_wait_alu depctr_sa_sdst(0); s_mov_b32 s4, s0"
        ),
    );
    check("gfx1200", &format!("{read}; {TO_S0}; +s_wait_alu depctr_va_sdst(0); v_mov_b32 v1, s0"));
    check("gfx1200", &format!("{read}; s_mov_b32 s1, 0; s_load_b32 s8, s[4:5], 0; {read}"));
}

#[test]
fn the_programs_own_priorities_stay_above_the_exports() {
    check(
        "gfx1150",
        "+s_setprio 2; -s_setprio 0; +s_setprio 2; -s_setprio 1; +s_setprio 3; exp mrt0 v0, v0, v0, v0
        +s_setprio 0; +s_nop 0; +s_nop 0; s_endpgm",
    );
    check("gfx1150", "s_setprio 0; s_endpgm");
}

#[test]
fn free_vgprs() {
    for gpu in ["gfx1100", "gfx1200"] {
        check(gpu, "+s_nop 0; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS); s_endpgm");
    }
}

#[test]
fn wmma() {
    let first = "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]";
    let as_factor = "v_wmma_f32_16x16x16_f16 v[24:31], v[8:15], v[0:7], v[24:31]";
    check("gfx1100", &format!("{first}; s_mov_b32 s0, 0; +v_nop; {as_factor}"));
    check("gfx1100", &format!("{first}; v_mov_b32 v40, 0; {as_factor}"));
    check("gfx1100", &format!("{first}; {first}"));
}
