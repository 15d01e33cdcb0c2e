//! The instructions chosen where a cheaper form exists, or where LLVM's choice is wrong.

use crate::assembly;

const DESCRIPTORS: &str = "<8 x i32> inreg %image, <4 x i32> inreg %sampler";
const SAMPLED: &str = "<8 x i32> %image, <4 x i32> %sampler, i1 false";

/// The code of a pixel shader that returns `%r`.
fn pixel(gpu: &str, parameters: &str, result: &str, body: &str) -> Vec<String> {
    let source =
        format!("define amdgpu_ps {result} @main({parameters}) {{\n{body}\nret {result} %r\n}}");
    assembly(gpu, &source).unwrap()
}

fn line<'a>(code: &'a [String], start: &str) -> &'a str {
    code.iter()
        .find(|line| line.starts_with(start))
        .unwrap_or_else(|| panic!("no {start} in {code:#?}"))
}

#[test]
fn the_dmask_keeps_only_the_channels_in_use() {
    let body = format!(
        "%t = call <3 x float> @llvm.amdgcn.image.sample.lz.1d.v3f32.f32(i32 13, float %u, {SAMPLED}, i32 0, i32 0)
         %r = extractelement <3 x float> %t, i32 1"
    );
    let code = pixel("gfx900", &format!("{DESCRIPTORS}, float %u"), "float", &body);
    assert!(line(&code, "image_sample_lz").ends_with("dmask:0x4"), "{code:#?}");
}

#[test]
fn level_zero_and_widened_coordinates_take_one_register() {
    let body = format!(
        "%s = fpext half %u to float
         %t = fpext half %v to float
         %r = call float @llvm.amdgcn.image.sample.l.2d.f32.f32(i32 1, float %s, float %t, float 0.0, {SAMPLED}, i32 0, i32 0)"
    );
    let code = pixel("gfx1030", &format!("{DESCRIPTORS}, half %u, half %v"), "float", &body);
    assert!(line(&code, "image_sample_lz ").ends_with(" a16"), "{code:#?}");
    assert!(!code.iter().any(|line| line.starts_with("v_cvt")), "{code:#?}");
}

#[test]
fn a_float_bias_beside_half_coordinates_is_converted() {
    let body = format!(
        "%r = call float @llvm.amdgcn.image.sample.b.1d.f32.f32.f16(i32 1, float %bias, half %u, {SAMPLED}, i32 0, i32 0)"
    );
    let code = pixel("gfx900", &format!("{DESCRIPTORS}, float %bias, half %u"), "float", &body);
    assert!(line(&code, "v_cvt_f16_f32").ends_with(", v0"), "{code:#?}");
}

#[test]
fn a_biased_clamped_offset_gather_runs_in_whole_quads() {
    let body = format!(
        "%r = call <4 x float> @llvm.amdgcn.image.gather4.b.cl.o.2d.v4f32.f32.f32(i32 1, i32 1, float %u, float %u, float %u, float %u, {SAMPLED}, i32 0, i32 0)"
    );
    let code = pixel("gfx900", &format!("{DESCRIPTORS}, float %u"), "<4 x float>", &body);
    assert_eq!(line(&code, "s_wqm"), "s_wqm_b64 exec, exec");
}

#[test]
fn a_half_gather_with_a_status_has_three_result_registers() {
    let body = format!(
        "%g = call {{<4 x half>, i32}} @llvm.amdgcn.image.gather4.lz.2d(i32 2, float %u, float %u, {SAMPLED}, i32 1, i32 0)
         %s = extractvalue {{<4 x half>, i32}} %g, 1
         %r = bitcast i32 %s to float"
    );
    let code = pixel("gfx1030", &format!("{DESCRIPTORS}, float %u"), "float", &body);
    let data = line(&code, "image_gather4_lz").split(['[', ']']).nth(1).unwrap();
    let (first, last) = data.split_once(':').unwrap();
    assert_eq!(last.parse::<u32>().unwrap() - first.parse::<u32>().unwrap(), 2, "{code:#?}");
}

#[test]
fn neighbouring_scalar_loads_become_one() {
    let load = |n| {
        format!(
            "%l{n} = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 {}, i32 0)\n",
            4 * n
        )
    };
    let body = [6, 4, 7, 5].map(load).concat()
        + "%a = fmul float %l4, %l5\n%b = fmul float %l6, %l7\n%r = fsub float %a, %b";
    let code = pixel("gfx1030", "<4 x i32> inreg %buffer", "float", &body);
    assert_eq!(code.iter().filter(|line| line.starts_with("s_buffer_load")).count(), 1);
    assert!(line(&code, "s_buffer_load_dwordx4").ends_with("0x10"), "{code:#?}");
}

#[test]
fn signs_and_a_clamp_cost_no_instruction() {
    let body = "%size = call float @llvm.fabs.f32(float %a)
        %negative = fneg float %size
        %product = fmul float %negative, %b
        %floor = call float @llvm.maxnum.f32(float %product, float 0.0)
        %r = call float @llvm.minnum.f32(float %floor, float 1.0)";
    assert_eq!(
        pixel("gfx900", "float %a, float %b", "float", body),
        ["v_mul_f32_e64 v0, -|v0|, v1 clamp"]
    );
}

#[test]
fn a_multiply_and_an_add_fuse_only_when_allowed() {
    let body = |flag| format!("%p = fmul {flag} float %a, %b\n%r = fadd {flag} float %p, %a");
    assert_eq!(pixel("gfx1030", "float %a, float %b", "float", &body("")).len(), 2);
    assert_eq!(pixel("gfx1030", "float %a, float %b", "float", &body("contract")).len(), 1);
}

#[test]
fn a_unary_operation_may_feed_one_that_has_a_three_way_form() {
    let source = "define amdgpu_ps float @main(i32 %x) {
        %byte = and i32 %x, 255
        %float = uitofp i32 %byte to float
        %most = call float @llvm.maxnum.f32(float %float, float 16.0)
        ret float %most
      }";
    crate::assert_verifies(source, 1);
}
