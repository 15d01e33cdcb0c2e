//! Shorter encodings, merged scalar instructions, dual issue, clauses, delays and the estimate.

use super::super::peephole::Peephole;
use super::super::{branches, clauses, delays, dual, measure, shrink};
use super::{check, lines, target};
use texelc_isa::{Form, Inst, Opcode, Operand, encode, parse};

#[track_caller]
fn shortens(gpu: &str, long: &str, short: &str) {
    check(gpu, &format!("-{long}; +{short}"), |code, target| {
        shrink::shorten(&mut code.nodes[code.order[0]].inst, target)
    });
}

#[test]
fn short_forms_are_chosen_where_registers_allow() {
    shortens("gfx1030", "v_sub_f32_e64 v0, v1, s2", "v_subrev_f32_e32 v0, s2, v1");
    shortens("gfx1030", "v_cmp_lt_f32_e64 vcc_lo, v1, 1.0", "v_cmp_gt_f32_e32 vcc_lo, 1.0, v1");
    shortens("gfx1030", "v_fma_f32 v0, v1, s2, v0", "v_fmac_f32_e32 v0, s2, v1");
    shortens("gfx1030", "v_fma_f32 v0, v1, v2, 0x1234", "v_fmaak_f32 v0, v1, v2, 0x1234");
    shortens("gfx1030", "v_fma_f32 v0, v1, 0x1234, v2", "v_fmamk_f32 v0, v1, 0x1234, v2");
    shortens("gfx900", "v_mad_f32 v0, v1, v2, v0", "v_mac_f32_e32 v0, v1, v2");
    shortens("gfx900", "s_mov_b32 s0, 0xffff8000", "s_movk_i32 s0, 0x8000");
    shortens("gfx900", "s_add_i32 s0, 0x100, s0", "s_addk_i32 s0, 0x100");
    shortens("gfx900", "s_cmp_lt_u32 s0, 0xffff", "s_cmpk_lt_u32 s0, 0xffff");
}

#[test]
fn long_forms_stay_where_they_must() {
    for (gpu, line) in [
        ("gfx900", "v_fma_f32 v0, v1, v2, v0"),
        ("gfx900", "v_add_f32_e64 v0, -v1, v2"),
        ("gfx900", "v_cndmask_b32_e64 v0, v1, v2, s[0:1]"),
        ("gfx900", "v_add_co_u32_e64 v0, s[0:1], v1, v2"),
        ("gfx900", "s_mov_b32 s0, 0x8000"),
        ("gfx900", "s_cmp_lt_i32 s0, 0xffff"),
        ("gfx1200", "s_cmp_lt_u32 s0, 0xffff"),
        ("gfx1200", "v_add_f16_e64 v0, v1, v128"),
    ] {
        shortens(gpu, line, line);
    }
}

#[track_caller]
fn tidies(gpu: &str, listing: &str) {
    check(gpu, listing, |code, target| {
        Peephole::default().run(code, target);
        branches::place(code, target);
    });
}

const STORE: &str = "ds_write_b32 v0, v1";

#[test]
fn exec_is_saved_and_narrowed_at_once() {
    tidies(
        "gfx900",
        &format!(
            "-s_mov_b64 s[0:1], exec; v_cmp_eq_u32 vcc, 0, v0; -s_and_b64 s[2:3], exec, vcc; -s_mov_b64 exec, s[2:3]
            +s_and_saveexec_b64 s[0:1], vcc; {STORE}; s_mov_b64 exec, s[0:1]; {STORE}"
        ),
    );
}

#[test]
fn a_save_that_is_read_in_between_stays() {
    tidies(
        "gfx900",
        &format!("s_mov_b64 s[0:1], exec; v_mov_b32 v0, s0; s_and_b64 exec, exec, vcc; {STORE}"),
    );
}

#[test]
fn unread_exec_writes_go_with_their_saves() {
    tidies(
        "gfx900",
        &format!(
            "-s_mov_b64 s[0:1], exec; {STORE}; -s_mov_b64 exec, s[4:5]; L1:; -s_mov_b64 exec, s[0:1]; s_endpgm"
        ),
    );
}

#[test]
fn a_write_that_a_loop_reads_stays() {
    tidies("gfx900", "L1:; v_mov_b32 v0, s0; s_mov_b32 s0, s1; s_cbranch_execnz L1; L2:; s_endpgm");
}

#[test]
fn a_uniform_compare_branches_on_vcc() {
    let (compare, mask) = ("v_cmp_eq_u32 vcc, 0, v0", "s_and_b64 s[0:1], vcc, exec");
    let rest = format!("L1:; {STORE}; L2:; s_endpgm");
    tidies(
        "gfx900",
        &format!("{compare}; -{mask}; -s_cbranch_scc1 L2; +s_cbranch_vccnz L2; {rest}"),
    );
    tidies("bonaire", &format!("{compare}; {mask}; s_cbranch_scc1 L2; {rest}"));
    tidies(
        "gfx900",
        &format!("{compare}; s_mov_b64 exec, s[2:3]; {mask}; s_cbranch_scc1 L2; {rest}"),
    );
}

#[test]
fn independent_instructions_issue_together() {
    check(
        "gfx1100",
        "-v_mul_f32 v0, v4, v5; +v_dual_mul_f32 v0, v4, v5 :: v_dual_add_f32 v3, v9, v8
        v_add_f32 v1, v0, v6; -v_add_f32 v3, v8, v9",
        dual::pair,
    );
    check("gfx1100", "v_mov_b32 v0, v4; v_rcp_f32 v8, v1; v_mov_b32 v1, v5", dual::pair);
    check("gfx1100", "v_mov_b32 v0, v4; v_mov_b32 v2, v5", dual::pair);
    let (first, second) = ("v_mov_b32 v0, v4", "v_add_f32 v1, v6, v8");
    check("gfx1100", &format!("{first}; {second}"), dual::pair);
    check(
        "gfx1200",
        &format!("-{first}; -{second}; +v_dual_mov_b32 v0, v4 :: v_dual_add_f32 v1, v6, v8"),
        dual::pair,
    );
    let mode = "s_setreg_b32 hwreg(HW_REG_MODE), s0";
    check("gfx1100", &format!("v_mov_b32 v0, v4; {mode}; v_add_f32 v1, v5, v6"), dual::pair);
}

#[test]
fn runs_of_like_loads_form_clauses() {
    let scattered = "image_load v0, [v3, v1], s[4:11] dmask:0x1 dim:SQ_RSRC_IMG_2D";
    let loads = "s_load_dword s4, s[0:1], 0; s_load_dword s5, s[0:1], 8";
    check(
        "gfx1030",
        &format!("+s_clause 1; {loads}; +s_clause 1; {scattered}; {scattered}"),
        clauses::insert,
    );
    check("gfx1010", &format!("{scattered}; {scattered}"), clauses::insert);
}

#[test]
fn one_delay_serves_two_dependencies() {
    check(
        "gfx1100",
        "v_mov_b32 v0, 0; v_mov_b32 v1, 0
        +s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_1)
        v_add_f32 v2, v0, v0; v_rcp_f32 v3, v2
        +s_delay_alu instid0(TRANS32_DEP_1) | instskip(SKIP_1) | instid1(SALU_CYCLE_1)
        v_add_f32 v4, v3, v1; s_mov_b32 s0, 0; s_mov_b32 s1, s0",
        delays::insert,
    );
}

#[test]
fn the_estimate_rewards_hidden_latency() {
    let target = target("gfx900");
    let measured = |listing: &str| {
        let words = lines(listing, '+')
            .flat_map(|line| encode(&parse(line, target).unwrap(), target).unwrap().to_vec());
        measure(&words.flat_map(u32::to_le_bytes).collect::<Vec<u8>>(), target)
    };
    let (load, wait, other) =
        ("buffer_load_dword v7, off, s[0:3], 0", "s_waitcnt vmcnt(0)", "v_rcp_f32 v0, v0");
    let hidden = measured(&format!("{load}; {other}; {wait}"));
    assert_eq!((hidden.instructions, hidden.vgprs, hidden.cycles), (3, 8, 320 + 4));
    assert_eq!(measured(&format!("{load}; {wait}; {other}")).cycles, 320 + 4 + 16);
}

#[test]
fn every_literal_and_lane_form_is_chosen() {
    let shortens_built = |gpu, built: Inst, short: &str| {
        let (target, mut inst) = (target(gpu), built);
        shrink::shorten(&mut inst, target);
        assert_eq!(
            encode(&inst, target),
            encode(&parse(short, target).unwrap(), target),
            "{short}"
        );
    };
    let ([v0, v1, v2], constant) = ([0, 1, 2].map(Operand::vgpr), Operand::literal(0x1234));
    let mad = |sources: [Operand; 3]| Inst::new(Opcode::v_mad_f32, &[v0], &sources);
    shortens_built("gfx900", mad([v1, v2, constant]), "v_madak_f32 v0, v1, v2, 0x1234");
    shortens_built("gfx900", mad([constant, v1, v2]), "v_madmk_f32 v0, v1, 0x1234, v2");
    let inline = Inst::new(Opcode::v_madak_f32, &[v0], &[v1, v2, Operand::int(2)]);
    shortens_built("gfx900", inline, "v_madak_f32 v0, v1, v2, 0x2");
    let lanes = "row_shl:1 row_mask:0xf bank_mask:0xf";
    let dpp = |line: &str| {
        parse(&format!("{line} {lanes}"), target("gfx1100")).unwrap().with_form(Form::Dpp16)
    };
    shortens_built(
        "gfx1100",
        dpp("v_add_f32_e64_dpp v0, -v1, v2"),
        &format!("v_add_f32_dpp v0, -v1, v2 {lanes}"),
    );
    let clamped = "v_add_f32_e64_dpp v0, v1, v2 clamp";
    shortens_built("gfx1100", dpp(clamped), &format!("{clamped} {lanes}"));
    shortens("gfx900", "s_mul_i32 s0, s0, 0x100", "s_mulk_i32 s0, 0x100");
    for test in ["eq", "lg", "gt", "ge", "lt", "le"] {
        for sign in ["i32", "u32"] {
            let operands = format!("{test}_{sign} s0, 0x100");
            shortens("gfx900", &format!("s_cmp_{operands}"), &format!("s_cmpk_{operands}"));
        }
    }
}

#[test]
fn every_operation_on_exec_takes_its_save_along() {
    for (write, merged) in [
        ("s_and_b64 exec, vcc, s[0:1]", "s_and_saveexec_b64 s[0:1], vcc"),
        ("s_or_b64 exec, exec, vcc", "s_or_saveexec_b64 s[0:1], vcc"),
        ("s_xor_b64 exec, exec, vcc", "s_xor_saveexec_b64 s[0:1], vcc"),
        ("s_andn2_b64 exec, exec, vcc", "s_andn1_saveexec_b64 s[0:1], vcc"),
        ("s_andn2_b64 exec, vcc, exec", "s_andn2_saveexec_b64 s[0:1], vcc"),
        ("s_mov_b64 exec, -1", "s_or_saveexec_b64 s[0:1], -1"),
    ] {
        tidies(
            "gfx900",
            &format!("-s_mov_b64 s[0:1], exec; -{write}; +{merged}; v_mov_b32 v0, s0"),
        );
    }
    // GFX8 has no `s_andn1`, and a move that becomes an `or` would overwrite SCC.
    tidies("tonga", "s_mov_b64 s[0:1], exec; s_andn2_b64 exec, exec, vcc; v_mov_b32 v0, s0");
    tidies(
        "gfx900",
        "s_mov_b64 s[0:1], exec; s_mov_b64 exec, -1; s_cselect_b32 s2, s0, 0; v_mov_b32 v0, s2",
    );
}

#[test]
fn a_logic_instruction_does_the_work_of_the_next() {
    let (logic, read) = ("s_or_b32 s2, s0, s1", "v_mov_b32 v0, s3");
    tidies("gfx900", &format!("-{logic}; -s_mov_b32 s3, s2; +s_or_b32 s3, s0, s1; {read}"));
    tidies("gfx900", &format!("{logic}; s_mov_b32 s3, s2; {read}; v_mov_b32 v1, s2"));
    let select = format!("s_cselect_b32 s3, 1, 2; {read}");
    tidies("gfx900", &format!("{logic}; -s_cmp_lg_u32 s2, 0; {select}"));
    tidies("gfx900", &format!("{logic}; s_cmp_lg_u32 s2, 1; {select}"));
    tidies("gfx900", &format!("s_add_u32 s2, s0, s1; s_cmp_lg_u32 s2, 0; {select}"));
}

#[test]
fn a_move_of_what_the_register_holds_goes() {
    let tidies = |listing: &str| {
        check("gfx900", listing, |code, target| {
            code.blocks.values_mut().for_each(|block| block.has_copies = true);
            Peephole::default().run(code, target);
            branches::place(code, target);
        })
    };
    tidies(&format!("v_mov_b32 v1, v2; {STORE}; -v_mov_b32 v2, v1; -v_mov_b32 v1, v2; {STORE}"));
    for change in ["v_add_f32 v2, v2, v2", "v_add_f32 v1, v1, v1", "s_mov_b64 exec, -1"] {
        tidies(&format!("v_mov_b32 v1, v2; {change}; v_mov_b32 v1, v2; {STORE}"));
    }
}

#[test]
fn a_move_onto_itself_goes() {
    tidies("gfx900", "-s_mov_b32 s0, s0; v_mov_b32 v0, s0");
}

#[test]
fn a_branch_on_no_lane_tests_vcc_too() {
    tidies(
        "gfx1030",
        &format!(
            "v_cmp_eq_u32 vcc_lo, 0, v0; -s_and_b32 s0, exec_lo, vcc_lo; -s_cbranch_scc0 L2; +s_cbranch_vccz L2
            L1:; {STORE}; L2:; s_endpgm"
        ),
    );
}
