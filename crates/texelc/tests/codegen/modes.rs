//! Float modes, and the lanes that an instruction runs in.

use crate::{assembly, assert_verifies};

fn pixel(gpu: &str, attributes: &str, body: &str) -> Vec<String> {
    let source = format!(
        "define amdgpu_ps float @main(float %x, float %y) {attributes} {{\n{body}\nret float %r\n}}"
    );
    assembly(gpu, &source).unwrap()
}

#[test]
fn the_clamp_bit_needs_dx10_clamping() {
    for body in [
        "%low = call float @llvm.maxnum.f32(float %x, float 0.0)
         %r = call float @llvm.minnum.f32(float %low, float 1.0)",
        "%r = call float @llvm.amdgcn.fmed3.f32(float %x, float 0.0, float 1.0)",
    ] {
        let clamps = |gpu, attributes| pixel(gpu, attributes, body).concat().contains("clamp");
        let off = "\"amdgpu-dx10-clamp\"=\"false\"";
        assert_eq!(
            [clamps("gfx1030", ""), clamps("gfx1030", off), clamps("gfx1200", off)],
            [true, false, true]
        );
    }
}

#[test]
fn fmad_ftz_flushes_where_the_mode_keeps_denormals() {
    assert_verifies(
        "define amdgpu_ps float @main(float %x, float %y, float %z) {
           %r = call float @llvm.amdgcn.fmad.ftz.f32(float %x, float %y, float %z)
           ret float %r
         }",
        48,
    );
}

#[test]
fn an_output_modifier_needs_flushing_outside_ieee_mode() {
    let body = "%sum = fadd nsz float %x, %y\n%r = fmul nsz float %sum, 2.0";
    let scales = |denormals: &str, ieee: bool| {
        let attributes =
            format!("\"denormal-fp-math-f32\"=\"{denormals}\" \"amdgpu-ieee\"=\"{ieee}\"");
        pixel("gfx1030", &attributes, body).concat().contains("mul:2")
    };
    assert!(scales("preserve-sign", false));
    assert!(
        !scales("preserve-sign", true) && !scales("positive-zero", false) && !scales("ieee", false)
    );
}

#[test]
fn ieee_mode_quiets_what_a_minimum_reads() {
    let body =
        "%sum = fadd float %x, %y\n%r = call float @llvm.minimumnum.f32(float %sum, float %y)";
    assert_eq!(
        pixel("gfx900", "\"amdgpu-ieee\"=\"true\"", body),
        ["v_add_f32_e32 v0, v0, v1", "v_mul_f32_e32 v1, 1.0, v1", "v_min_f32_e32 v0, v0, v1"]
    );
}

#[test]
fn a_half_constant_is_no_inline_float_before_gfx8() {
    let source = "define amdgpu_ps half @main(half %x) { %r = fadd half %x, 1.0 ret half %r }";
    let code = assembly("gfx700", source).unwrap();
    assert!(
        code.iter().any(|line| line.ends_with(", 0x3c00") && line.starts_with("s_mov")),
        "{code:#?}"
    );
    assert_verifies(source, 2);
}

#[test]
fn a_bound_may_follow_an_operation_of_one_operand() {
    let source = "define amdgpu_ps float @main(i32 %x) {
        %byte = and i32 %x, 255
        %f = uitofp i32 %byte to float
        %r = call float @llvm.maxnum.f32(float %f, float 16.0)
        ret float %r
    }";
    assert_verifies(source, 2);
}

#[test]
fn a_wave_of_32_has_no_other_half() {
    let body = "%r = call float @llvm.amdgcn.permlane64.f32(float %x)";
    assert_eq!(pixel("gfx1100", "", body), [""; 0]);
    let wide = pixel("gfx1100", "\"target-features\"=\"+wavefrontsize64\"", body);
    assert_eq!(wide, ["v_permlane64_b32 v0, v0"]);
}

#[test]
fn a_load_that_feeds_a_strict_section_runs_in_its_lanes() {
    for (section, widening) in
        [("wqm", "s_wqm_b32 exec_lo, exec_lo"), ("wwm", "s_or_saveexec_b32 s4, -1")]
    {
        let source = format!(
            "define amdgpu_cs float @main(<4 x i32> inreg %buffer, i32 %at) {{
               %word = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %at, i32 0, i32 0)
               %r = call float @llvm.amdgcn.strict.{section}.f32(float %word)
               ret float %r
             }}"
        );
        let code = assembly("gfx1030", &source).unwrap();
        let load = code.iter().position(|line| line.starts_with("buffer_load")).unwrap();
        assert_eq!(code[load - 1], widening, "{code:#?}");
    }
}

#[test]
fn helper_lanes_store_to_lds_but_take_no_part_in_atomics() {
    for (access, is_exact) in [
        ("store float %v, ptr addrspace(3) %own", false),
        ("%old = atomicrmw add ptr addrspace(3) %own, i32 1 monotonic", true),
    ] {
        let source = format!(
            "define amdgpu_ps float @main(ptr addrspace(3) %own, ptr addrspace(3) %left, float %v) {{
               {access}
               %n = load float, ptr addrspace(3) %left
               %r = call float @llvm.amdgcn.wqm.f32(float %n)
               ret float %r
             }}"
        );
        let code = assembly("gfx700", &source).unwrap();
        assert_eq!(code.concat().contains("s_and_saveexec"), is_exact, "{code:#?}");
    }
}
