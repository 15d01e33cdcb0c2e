//! Branch simplification, and branches that need care when they are encoded.

use super::super::branches::{self, Branches};
use super::super::encode::Encoder;
use super::{check, lines, read, target};
use texelc_isa::{Inst, Opcode, Operand, decode};

#[track_caller]
fn simplifies(listing: &str) {
    check("gfx900", listing, |code, target| {
        Branches::default().simplify(code);
        branches::place(code, target);
    });
}

const STORE: &str = "ds_write_b32 v0, v1";

#[test]
fn a_branch_over_a_jump_is_inverted() {
    simplifies(&format!(
        "-s_cbranch_scc1 L2; -L1:; -s_branch L3; +s_cbranch_scc0 L2; L2:; {STORE}; L3:; s_endpgm"
    ));
}

#[test]
fn only_short_harmless_skips_are_dropped() {
    let moves = |count| "v_mov_b32 v0, 0;".repeat(count);
    simplifies(&format!("-s_cbranch_execz L2; L1:; {} L2:; s_endpgm", moves(12)));
    simplifies(&format!("s_cbranch_execz L2; L1:; {} L2:; s_endpgm", moves(13)));
    simplifies(&format!("s_cbranch_execz L2; L1:; {STORE}; L2:; s_endpgm"));
    simplifies(&format!("s_cbranch_scc1 L2; L1:; {} L2:; s_endpgm", moves(1)));
}

#[test]
fn an_empty_endless_loop_survives() {
    simplifies(&format!("{STORE}; L1:; s_branch L1"));
}

/// Each instruction with the offset of its end.
fn encoded(gpu: &str, listing: &str) -> Vec<(Inst, usize)> {
    let target = target(gpu);
    let mut code = read(lines(listing, '+'), target);
    branches::place(&mut code, target);
    let bytes =
        Encoder::default().run(&mut code, Some(Operand::sgprs(10, 2)), target).unwrap().code;
    let next =
        |end: usize| decode(&bytes[end..], target).ok().map(|(inst, length)| (inst, end + length));
    std::iter::successors(next(0), |&(_, end)| next(end)).collect()
}

fn filler(dwords: usize) -> String {
    "v_mov_b32 v0, 0;".repeat(dwords)
}

#[test]
fn no_branch_has_offset_0x3f_on_gfx10_1() {
    // Padding the inner branch brings the outer one to 0x3f.
    let listing = format!(
        "s_cbranch_scc1 L3; L1:; s_cbranch_scc0 L4; L2:; {} L3:; {} L4:; s_endpgm",
        filler(61),
        filler(2)
    );
    let offsets = |gpu| {
        let branches =
            encoded(gpu, &listing).into_iter().filter(|(inst, _)| inst.opcode.is_branch());
        branches.map(|(inst, _)| inst.mods.simm16()).collect::<Vec<_>>()
    };
    assert_eq!(offsets("gfx1030"), [0x3e, 0x3f]);
    assert_eq!(offsets("gfx1010"), [0x40, 0x40]);
}

#[test]
fn far_branches_go_through_the_program_counter() {
    let listing = format!(
        "s_cbranch_scc1 L2; L1:; v_mov_b32 v1, 0; {} s_cbranch_execnz L1; L2:; s_endpgm",
        filler(33_000)
    );
    for gpu in ["tahiti", "gfx1030", "gfx1200"] {
        let list = encoded(gpu, &listing);
        let all = |opcode| list.iter().filter(move |(inst, _)| inst.opcode == opcode);
        let sums = all(Opcode::s_getpc_b64).zip(all(Opcode::s_add_u32));
        let targets: Vec<u32> =
            sums.map(|(pc, add)| (pc.1 as u32).wrapping_add(add.0.srcs[1].value)).collect();
        let after_jumps: Vec<u32> = all(Opcode::s_setpc_b64).map(|&(_, end)| end as u32).collect();
        assert_eq!(targets, [after_jumps[1], after_jumps[0]]);
        let skips = all(Opcode::s_cbranch_scc0).chain(all(Opcode::s_cbranch_execz));
        let skipped: Vec<u32> =
            skips.map(|(inst, end)| *end as u32 + 4 * u32::from(inst.mods.simm16())).collect();
        assert_eq!(skipped, after_jumps);
        let carries: Vec<Operand> = all(Opcode::s_addc_u32).map(|(inst, _)| inst.srcs[1]).collect();
        assert_eq!(carries, [0, -1].map(Operand::int));
    }
}

#[test]
fn empty_blocks_are_threaded_and_unreachable_ones_dropped() {
    simplifies(&format!(
        "-s_cbranch_scc1 L2; L1:; L2:; -s_branch L4; L3:; -{STORE}; L4:; s_endpgm"
    ));
}

#[test]
fn nested_short_skips_go_together() {
    let step = "v_mov_b32 v0, 0";
    simplifies(&format!(
        "-s_cbranch_execz L4; L1:; -s_cbranch_execz L3; L2:; {step}; L3:; {step}; L4:; s_endpgm"
    ));
}
