//! Retired intrinsics, from old IR to machine code.

use texelc::{Dim, DimHint, Emit, Gpu, Options};

const SAMPLE: &str = r#"
define void @main(<32 x i8> addrspace(2)* byval %image, <4 x i32> inreg %sampler, <16 x i32> %at) #0 {
  %bytes = load <32 x i8>, <32 x i8> addrspace(2)* %image
  %texel = call <4 x float> @llvm.SI.image.sample.v16i32(<16 x i32> %at, <32 x i8> %bytes,
      <4 x i32> %sampler, i32 15, i32 1, i32 0, i32 1, i32 0, i32 0, i32 0, i32 0)
  %green = extractelement <4 x float> %texel, i32 1
  call void @llvm.SI.export(i32 1, i32 1, i32 1, i32 0, i32 0,
      float %green, float undef, float undef, float undef)
  ret void
}
attributes #0 = { "ShaderType"="0" }"#;

/// The image instruction that `source` compiles to, or the first message.
fn image_instruction(source: &str, gpu: &str, hints: &[DimHint]) -> String {
    let gpu = Gpu::from_name(gpu).unwrap();
    let mut options = Options::new(gpu);
    (options.emit, options.dim_hints, options.self_check) = (Emit::Assembly, hints.to_vec(), true);
    let text = match texelc::compile(source, &options) {
        Ok(output) => String::from_utf8(output.bytes).unwrap(),
        Err(errors) => return errors[0].message.clone(),
    };
    texelc::assemble(&text, gpu.into()).expect("the assembly reassembles");
    text.lines().map(str::trim).find(|line| line.starts_with("image_")).unwrap().into()
}

#[test]
fn a_padded_call_keeps_its_bits_and_loses_unused_channels() {
    let line = image_instruction(SAMPLE, "tonga", &[]);
    assert!(line.starts_with("image_sample ") && line.ends_with("dmask:0x2 unorm da"), "{line}");
}

#[test]
fn every_value_of_a_compressed_export_counts_as_used() {
    let compressed = SAMPLE
        .replace("  %green =", "  %red = extractelement <4 x float> %texel, i32 0\n  %green =")
        .replace("i32 0,\n      float %green, float undef,", "i32 1, float %green, float 1.0,")
        .replace("float undef, float undef)", "float %red, float undef)");
    let line = image_instruction(&compressed, "tonga", &[]);
    assert!(line.ends_with("dmask:0xf unorm da"), "{line}");
}

#[test]
fn later_gpus_need_the_dimension() {
    let message = image_instruction(SAMPLE, "gfx1030", &[]);
    assert!(message.ends_with("the choices are cube, 1darray, 2darray"), "{message}");
    let line = image_instruction(SAMPLE, "gfx1030", &[DimHint::new(None, Dim::D2Array)]);
    assert!(line.ends_with("dmask:0x2 dim:SQ_RSRC_IMG_2D_ARRAY unorm"), "{line}");
}

#[test]
fn a_query_can_have_half_results() {
    let source = "define amdgpu_ps half @main(<8 x i32> inreg %image, i32 %level) {
      %width = call half @llvm.amdgcn.image.getresinfo.f16.i32.v8i32(
          i32 %level, <8 x i32> %image, i32 1, i1 0, i1 0, i1 0, i1 0)
      ret half %width
    }";
    let line = image_instruction(source, "gfx900", &[]);
    assert!(line.ends_with("dmask:0x1 unorm query_d16"), "{line}");
}

#[test]
fn an_odd_dmask_is_taken_with_a_warning() {
    let compiled = |operation: &str, dmask: &str, gpu: &str| {
        let source = format!(
            "define amdgpu_ps <4 x float> @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, <2 x float> %at, i32 %x) {{
               %r = call <4 x float> @llvm.amdgcn.image.{operation}.v4f32.v2f32.v8i32(<2 x float> %at, <8 x i32> %image,
                   <4 x i32> %sampler, i32 {dmask}, i1 false, i1 false, i1 false, i1 false, i1 false)
               ret <4 x float> %r
             }}"
        );
        let mut options = Options::new(Gpu::from_name(gpu).unwrap());
        (options.emit, options.dim_hints) = (Emit::Assembly, vec![DimHint::new(None, Dim::D2)]);
        let output = texelc::compile(source, &options).unwrap();
        assert_eq!(output.warnings.len(), 1);
        assert_eq!(output.warnings[0].location.as_ref().unwrap().line, 2);
        String::from_utf8(output.bytes).unwrap()
    };
    assert!(compiled("gather4", "15", "tonga").contains("dmask:0xf"));
    assert!(compiled("gather4", "6", "gfx1030").contains("dmask:0x2"));
    for dmask in ["%x", "undef"] {
        assert!(!compiled("sample", dmask, "tonga").contains("image_"));
    }
}
