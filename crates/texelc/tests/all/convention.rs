//! The calling conventions, as the MIR shows them.

use texelc::{Dialect, Os};

use crate::mir::{assert_lines, mir_with};

fn mir(gpu: &str, os: Os, source: &str) -> String {
    mir_with(gpu, os, Dialect::Llvm22, source).0
}

#[test]
fn mesa_keeps_two_sgprs_and_scratch_follows_the_arguments() {
    let source = "define amdgpu_vs i64 @f(i32 inreg %a, i64 inreg %b) { ret i64 %b }";
    assert_lines(
        &mir("tonga", Os::AmdPal, source),
        &["Offset: { reg: '$sgpr3' }", "COPY $sgpr1", "COPY $sgpr2", "$sgpr0 = COPY"],
    );
    assert_lines(
        &mir("tonga", Os::Mesa3d, source),
        &["Offset: { reg: '$sgpr5' }", "COPY $sgpr3", "COPY $sgpr4"],
    );
    assert_lines(
        &mir("gfx900", Os::None, &source.replace("_vs", "_gs")),
        &["Offset: { reg: '$sgpr5' }"],
    );
}

#[test]
fn pixel_inputs_get_registers_only_if_used_or_reserved() {
    let inputs = |os, used: usize, attributes: &str| {
        let params: Vec<String> = (0..13).map(|n| format!("float %a{n}")).collect();
        let source = format!(
            "define amdgpu_ps float @f({}) {attributes} {{ ret float %a{used} }}",
            params.join(",")
        );
        let text = mir("gfx900", os, &source);
        let number = |key: &str| {
            text.split_once(key)
                .unwrap()
                .1
                .split_whitespace()
                .next()
                .unwrap()
                .parse::<u32>()
                .unwrap()
        };
        [number("psInputAddr:"), number("psInputEnable:"), number("= COPY $vgpr")]
    };
    assert_eq!(inputs(Os::None, 2, ""), [4, 4, 0]);
    assert_eq!(inputs(Os::None, 2, r#""InitialPSInputAddr"="3""#), [7, 4, 2]);
    // Without an interpolation mode the first is turned on, and takes two registers.
    assert_eq!(inputs(Os::None, 12, ""), [0x1001, 0x1001, 2]);
    assert_eq!(inputs(Os::None, 11, r#""InitialPSInputAddr"="16""#), [0x811, 0x801, 3]);
    // Mesa completes the mask itself, and PAL does not.
    assert_eq!(inputs(Os::Mesa3d, 12, r#""InitialPSInputAddr"="2""#), [0x1002, 0x1000, 1]);
    assert_eq!(inputs(Os::AmdPal, 12, r#""InitialPSInputAddr"="2""#), [0x1002, 0x1002, 1]);
}

#[test]
fn halves_are_packed_from_gfx8_and_floats_before() {
    let source = "define amdgpu_vs <3 x half> @f(<3 x half> %a) { ret <3 x half> %a }";
    assert_lines(
        &mir("tonga", Os::None, source),
        &["liveins: $vgpr0, $vgpr1\n", "implicit $vgpr0, implicit $vgpr1\n"],
    );
    assert_lines(
        &mir("tahiti", Os::None, source),
        &["$vgpr1, $vgpr2\n", "G_FPTRUNC", "G_FPEXT", "implicit $vgpr2\n"],
    );
}

#[test]
fn a_kernel_loads_its_arguments_after_the_grid_sizes() {
    let source = "define amdgpu_kernel void @f(i32 %a, ptr addrspace(1) %p) { store i32 %a, ptr addrspace(1) %p ret void }";
    assert_lines(
        &mir("tonga", Os::None, source),
        &["COPY $sgpr0", "i64 36", "i64 44", "(invariant load (s32)"],
    );
}
