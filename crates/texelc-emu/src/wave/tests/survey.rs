//! Control flow, live registers and findings, without running.

use super::*;

fn survey(gpu: &str, text: &str) -> Survey {
    let target = target(gpu);
    let (os, echo) = (Default::default(), texelc_isa::assembler::Echo::Nothing);
    let assembled = texelc_isa::assembler::assemble(&text.replace(';', "\n"), target, os, echo);
    assert_eq!(assembled.errors, []);
    Program::from_code(&assembled.object.sections[0].data, target, Config::default()).survey()
}

/// The later and the earlier step of each finding.
fn pairs(gpu: &str, text: &str) -> Vec<(usize, usize)> {
    let survey = survey(gpu, text);
    assert!(survey.is_complete);
    survey.breaches.iter().map(|breach| (breach.step, breach.cause.unwrap())).collect()
}

fn live_vectors(gpu: &str, text: &str) -> Vec<u32> {
    survey(gpu, text).steps.iter().map(|step| step.live.vectors()).collect()
}

#[test]
fn a_wait_must_be_enough_on_every_path() {
    let text = |count| {
        format!(
            "ds_read_b32 v1, v0; s_cbranch_scc0 a; ds_read_b32 v2, v0; a: s_waitcnt lgkmcnt({count}); v_mov_b32 v3, v1; v_mov_b32 v4, v1; s_endpgm"
        )
    };
    assert_eq!(pairs("gfx900", &text(1)), [(4, 0)]);
    assert!(survey("gfx900", &text(1)).breaches[0].message.ends_with("wait for lgkmcnt(0) first"));
    assert_eq!(pairs("gfx900", &text(0)), []);
    let looping =
        "a: v_mov_b32 v2, v1; global_load_dword v1, v0, s[0:1]; s_cbranch_scc0 a; s_endpgm";
    assert_eq!(pairs("gfx1030", looping), [(0, 1)]);
    assert_eq!(pairs("gfx900", "ds_read_b32 v1, v0; s_endpgm; v_mov_b32 v3, v1"), []);
}

#[test]
fn a_hazard_shows_on_the_short_path_and_round_a_loop() {
    let skipping = "v_readfirstlane_b32 s0, v0; s_cbranch_scc0 a; s_nop 7; a: buffer_load_dword v1, off, s[0:3], 0; s_endpgm";
    assert_eq!(pairs("gfx803", skipping), [(3, 0)]);
    assert_eq!(
        pairs("gfx1100", "a: v_mov_b32 v2, v1; v_rcp_f32 v1, v0; s_cbranch_scc0 a; s_endpgm"),
        [(0, 1)]
    );
    let rewriting =
        "s_cbranch_scc0 a; v_mov_b32 v1, s0; a: s_mov_b32 s0, 0; v_mov_b32 v1, s0; s_endpgm";
    assert_eq!(pairs("gfx1200", rewriting), [(3, 2)]);
}

#[test]
fn many_branches_in_a_row_do_not_multiply() {
    let text = ".rept 300; v_cmp_eq_u32 vcc, 0, v0; s_and_saveexec_b64 s[4:5], vcc; s_cbranch_execz 1f; v_mov_b32 v1, 0; global_store_b32 v0, v1, s[0:1]; 1: s_or_b64 exec, exec, s[4:5]; .endr; s_endpgm";
    assert_eq!(pairs("gfx1100/64", text), []);
    // Any eight of these moves can be the last ones, and any two can meet.
    let skips =
        ".rept 60; s_mov_b64 exec, s[0:1]; s_cbranch_execz 1f; v_mov_b32 v\\+, 0; 1:; .endr";
    assert_eq!(pairs("gfx1100/64", &format!("{skips}; v_add_f32 v99, v3, v50")), [(180, 11)]);
}

#[test]
fn loops_nest_and_may_have_two_entries() {
    let nest =
        survey("gfx900", "s_nop 0; a: s_nop 0; b: s_cbranch_scc0 b; s_cbranch_scc1 a; s_endpgm");
    let expected =
        [Loop { header: 1, parent: None, depth: 1 }, Loop { header: 2, parent: Some(0), depth: 2 }];
    assert_eq!(nest.loops, expected);
    let loops =
        |survey: Survey| survey.blocks.iter().map(|block| block.in_loop).collect::<Vec<_>>();
    assert_eq!(loops(nest), [None, Some(0), Some(1), Some(0), None]);
    let twice = survey("gfx900", "s_cbranch_scc0 b; a: s_nop 0; b: s_cbranch_scc1 a; s_endpgm");
    assert_eq!(loops(twice), [None, Some(0), Some(0), None]);
    let long = "a: s_getpc_b64 s[0:1]; b: s_add_u32 s0, s0, a-b; s_addc_u32 s1, s1, -1; s_setpc_b64 s[0:1]";
    assert_eq!(loops(survey("gfx900", long)), [Some(0)]);
}

#[test]
fn a_register_lives_from_its_write_to_its_last_read() {
    let straight = "v_mov_b32 v1, 1; v_add_f32 v2, v0, v1; exp mrt0 v2, off, off, off; s_endpgm";
    assert_eq!(live_vectors("gfx900", straight), [2, 2, 1, 0]);
    let looping = "a: v_add_f32 v1, v0, v1; v_mov_b32 v2, 0; s_cbranch_scc0 a; s_endpgm";
    assert_eq!(live_vectors("gfx900", looping), [2, 3, 2, 0]);
    let scalars = survey("gfx900", "s_mov_b64 vcc, s[2:3]; v_cndmask_b32 v0, 0, v0, vcc; s_endpgm");
    assert_eq!(scalars.steps.iter().map(|step| step.live.scalars()).collect::<Vec<_>>(), [2, 2, 0]);
}

#[test]
fn reads_that_the_code_does_not_state_are_guessed() {
    assert_eq!(live_vectors("gfx900", "v_mov_b32 v0, 0; v_mov_b32 v1, 0; s_nop 0"), [1, 2, 2]);
    let address = "v_mov_b32 v1, 0; s_nop 0; image_load v2, v0, s[0:7] dmask:1; s_endpgm";
    assert_eq!(live_vectors("gfx803", address), [2, 2, 2, 0]);
    let lanes = "s_nop 0; v_writelane_b32 v1, s0, 0; v_writelane_b32 v1, s1, 1; v_readlane_b32 s0, v1, 0; s_endpgm";
    assert_eq!(live_vectors("gfx900", lanes), [0, 1, 1, 1, 0]);
}

#[test]
fn no_lane_skips_both_arms() {
    let text = "s_cbranch_execz a; v_mov_b32 v1, 1; a: s_andn2_saveexec_b64 s[0:1], s[0:1]; s_cbranch_execz b; v_mov_b32 v1, 2; b: exp mrt0 v1, off, off, off; s_endpgm";
    assert_eq!(live_vectors("gfx900", text), [0, 1, 1, 1, 1, 1, 0]);
}
