//! Wait counts.

use super::super::{branches, waits::Waits};

#[track_caller]
fn check(gpu: &str, listing: &str) {
    super::check(gpu, listing, |code, target| {
        branches::place(code, target);
        Waits::default().insert(
            code,
            target,
            target.generation() >= texelc_isa::Generation::Gfx11,
            false,
        );
    });
}

const SAMPLE: &str = "image_sample v1, [v9, v8], s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_2D";

fn load(register: u32) -> String {
    format!("buffer_load_dword v{register}, off, s[0:3], 0")
}

#[test]
fn later_loads_stay_outstanding() {
    let (a, b, c) = (load(1), load(2), load(3));
    let far = ["v_mov_b32 v4, v1"; 16].join(";");
    check(
        "gfx900",
        &format!(
            "{a}; {b}; {c}; +s_waitcnt vmcnt(1); v_mov_b32 v4, v2; {far}; +s_waitcnt vmcnt(0); v_mov_b32 v3, 0"
        ),
    );
}

#[test]
fn one_wait_serves_near_readers_of_one_counter() {
    let (a, b) = (load(1), load(2));
    check("gfx900", &format!("{a}; {b}; +s_waitcnt vmcnt(0); v_mov_b32 v4, v1; v_mov_b32 v5, v2"));
}

#[test]
fn a_count_never_reaches_the_fields_limit() {
    let loads: Vec<String> = (1..20).map(load).collect();
    check("tonga", &format!("{}; +s_waitcnt vmcnt(14); v_mov_b32 v0, v1", loads.join(";")));
}

#[test]
fn stores_share_the_counter_only_before_gfx10() {
    let start = format!("{}; buffer_store_dword v0, off, s[0:3], 0", load(1));
    check("gfx900", &format!("{start}; +s_waitcnt vmcnt(1); v_mov_b32 v0, v1"));
    check("gfx1030", &format!("{start}; +s_waitcnt vmcnt(0); v_mov_b32 v0, v1"));
}

#[test]
fn scalar_loads_finish_in_any_order_and_lds_in_its_own() {
    check(
        "gfx1030",
        "s_load_dword s4, s[0:1], 0; ds_read_b32 v1, v0; s_load_dword s5, s[0:1], 4; ds_read_b32 v2, v0
        +s_waitcnt lgkmcnt(1); ds_write_b32 v0, v1; +s_waitcnt lgkmcnt(0); v_mov_b32 v3, s4",
    );
}

#[test]
fn only_loads_of_one_kind_overwrite_in_order() {
    let load = load(1);
    check("gfx1030", &format!("{load}; {load}; +s_waitcnt vmcnt(0); {SAMPLE}; {SAMPLE}"));
    check("gfx1150", &format!("{SAMPLE}; +s_waitcnt vmcnt(0); {SAMPLE}"));
    check("gfx1200", &format!("{SAMPLE}; +s_wait_samplecnt 0; {SAMPLE}"));
}

#[test]
fn gfx12_counts_each_unit_apart() {
    check(
        "gfx1200",
        &format!(
            "{SAMPLE}; buffer_load_b32 v2, off, s[0:3], null; ds_load_b32 v3, v0; s_load_b32 s20, s[0:1], 0
            +s_wait_loadcnt_dscnt 0; v_add_f32 v4, v2, v3; +s_wait_samplecnt 0; +s_wait_kmcnt 0; v_add_f32 v4, s20, v1"
        ),
    );
}

#[test]
fn exports_and_gfx6_stores_read_their_data_late() {
    let export = "exp param0 v0, v1, v2, v3";
    check("gfx900", &format!("{export}; v_mov_b32 v4, v1; +s_waitcnt expcnt(0); v_mov_b32 v1, 0"));
    check("gfx900", &format!("{export}; +s_waitcnt expcnt(0); s_mov_b64 exec, 0"));
    check("tahiti", "buffer_store_dword v0, off, s[0:3], 0; +s_waitcnt expcnt(0); v_mov_b32 v0, 0");
    check("bonaire", "buffer_store_dword v0, off, s[0:3], 0; v_mov_b32 v0, 0");
}

#[test]
fn interpolation_waits_by_itself() {
    check(
        "gfx1100",
        "lds_param_load v1, attr0.x; lds_param_load v2, attr0.y
        -v_interp_p10_f32 v3, v1, v0, v1; +v_interp_p10_f32 v3, v1, v0, v1 wait_exp:1
        v_interp_p2_f32 v3, v1, v0, v3 wait_exp:7
        +s_waitcnt expcnt(0); v_mov_b32 v4, v2",
    );
}

#[test]
fn a_join_takes_the_lowest_count() {
    let (a, b, c) = (load(1), load(2), load(3));
    check(
        "gfx900",
        &format!(
            "{a}; {b}; s_cbranch_scc1 L2; L1:; {c}; L2:; +s_waitcnt vmcnt(1); v_mov_b32 v0, v1"
        ),
    );
}

#[test]
fn a_load_is_awaited_across_a_back_edge() {
    let (a, b) = (load(1), load(2));
    check(
        "gfx900",
        &format!(
            "L1:; +s_waitcnt vmcnt(1); v_mov_b32 v0, v1; {a}; {b}; s_cbranch_scc1 L1; L2:; s_endpgm"
        ),
    );
}

#[test]
fn vgprs_are_freed_while_stores_are_outstanding() {
    let store = "buffer_store_b32 v0, off, s[0:3], 0";
    check("gfx1100", &format!("{store}; +s_sendmsg sendmsg(MSG_DEALLOC_VGPRS); s_endpgm"));
    check("gfx1100", &format!("{}; s_endpgm", load(1)));
}

#[test]
fn a_flat_load_counts_twice_and_ages_nothing() {
    check(
        "gfx900",
        "ds_read_b32 v2, v0; global_load_dword v3, v[0:1], off; flat_load_dword v4, v[0:1]
        +s_waitcnt lgkmcnt(0); v_mov_b32 v5, v2; global_load_dword v6, v[0:1], off
        +s_waitcnt vmcnt(0); v_mov_b32 v5, v4",
    );
}

#[test]
fn a_geometry_shader_is_done_only_when_its_stores_are() {
    let start = "buffer_store_dword v0, off, s[0:3], 0; s_sendmsg 0x22";
    check("gfx803", &format!("{start}; +s_waitcnt vmcnt(0); s_sendmsg 3"));
    check("gfx1030", &format!("{start}; +s_waitcnt_vscnt null, 0; s_sendmsg 3"));
}

#[test]
fn a_store_at_system_scope_waits_for_accesses_and_invalidations() {
    let store = "global_store_b32 v[0:1], v2, off";
    check(
        "gfx1200",
        &format!(
            "global_inv scope:SCOPE_DEV; {store}; {store} scope:SCOPE_DEV
            +s_wait_loadcnt 0; +s_wait_storecnt 0; {store} scope:SCOPE_SYS"
        ),
    );
}
