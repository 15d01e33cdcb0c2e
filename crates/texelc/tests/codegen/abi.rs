//! Calling conventions, LDS, attributes and features.

use crate::{assembly, assert_verifies};
use texelc::{Gpu, Options, Output};

const PAL: &str = "target triple = \"amdgcn-amd-amdpal\"\n";

fn compiled(gpu: &str, source: &str) -> Output {
    texelc::compile(source, &Options::new(Gpu::from_name(gpu).unwrap())).unwrap()
}

/// A compute shader that has these attributes and stores to scratch memory.
fn with_attributes(attributes: &str) -> String {
    format!(
        "define amdgpu_cs void @main(i32 %x) {attributes} {{
           %slot = alloca i32, addrspace(5)
           store volatile i32 %x, ptr addrspace(5) %slot
           ret void
         }}"
    )
}

#[test]
fn a_fat_pointer_is_its_descriptor_and_then_its_offset() {
    let source = "define amdgpu_ps float @main(ptr addrspace(7) inreg %p) {
        %v = load float, ptr addrspace(7) %p
        ret float %v
    }";
    let code = assembly("gfx1030", source).unwrap();
    assert_eq!(code[0], "v_mov_b32_e32 v0, s4");
    assert!(code[1].contains("v0, s[0:3]"), "{code:#?}");

    let source = "define amdgpu_cs <2 x ptr addrspace(7)> @main(<2 x ptr addrspace(7)> inreg %p) {
        ret <2 x ptr addrspace(7)> %p
    }";
    assert_eq!(assembly("gfx1030", source).unwrap(), [""; 0]);
}

#[test]
fn a_structure_that_lacks_an_input_takes_no_register() {
    let source = "define amdgpu_ps float @main({float, float} %unused, float %x) \"InitialPSInputAddr\"=\"2\" {
        ret float %x
    }";
    assert_eq!(assembly("gfx1030", source).unwrap(), [""; 0]);
}

#[test]
fn a_result_is_extended_as_it_is_marked() {
    for (mark, extension) in
        [("signext", "s_bfe_i32 s0, s0, 0x80000"), ("zeroext", "s_and_b32 s0, s0, 0xff")]
    {
        let source = format!("define amdgpu_ps {mark} i8 @main(i8 inreg %x) {{ ret i8 %x }}");
        assert_eq!(assembly("gfx1030", &source).unwrap(), [extension]);
    }
}

#[test]
fn a_byref_argument_lies_among_the_others() {
    let source = "define amdgpu_kernel void @main(i8 %pad, ptr addrspace(4) byref([4 x i32]) align 16 %in, ptr addrspace(1) %out) {
        %second = getelementptr i32, ptr addrspace(4) %in, i32 1
        %v = load i32, ptr addrspace(4) %second
        store i32 %v, ptr addrspace(1) %out
        ret void
    }";
    let code = assembly("gfx900", source).unwrap();
    let offsets = code
        .iter()
        .filter(|line| line.starts_with("s_load"))
        .filter_map(|line| line.rsplit(' ').next());
    // 36 + 32 for the pointer, and 36 + 16 + 4 for the value.
    assert_eq!(offsets.collect::<Vec<_>>(), ["0x44", "0x38"], "{code:#?}");
}

#[test]
fn a_merged_stage_reads_its_scratch_offset_first() {
    for triple in ["amdgcn", "amdgcn-mesa-mesa3d", "amdgcn-amd-amdpal"] {
        let shader = |stage| {
            format!(
                "define amdgpu_{stage} float @{stage}(float %x) {{
                   %slot = alloca float, addrspace(5)
                   store volatile float %x, ptr addrspace(5) %slot
                   %r = load volatile float, ptr addrspace(5) %slot
                   ret float %r
                 }}\n"
            )
        };
        assert_verifies(
            &format!("target triple = \"{triple}\"\n{}{}", shader("gs"), shader("hs")),
            2,
        );
    }
}

#[test]
fn lds_variables_lie_after_what_is_reserved_and_before_what_is_dynamic() {
    let source = format!(
        "{PAL}
        @dynamic = external addrspace(3) global [0 x i32], align 64
        @fixed = internal addrspace(3) global i32 poison, align 4, !absolute_symbol !{{i32 16, i32 17}}
        @plain = internal addrspace(3) global [3 x i32] poison, align 4
        define amdgpu_cs {{i32, i32, i32, i32}} @main() \"amdgpu-lds-size\"=\"32\" {{
          %size = call i32 @llvm.amdgcn.groupstaticsize()
          %a = insertvalue {{i32, i32, i32, i32}} poison, i32 ptrtoint (ptr addrspace(3) @dynamic to i32), 0
          %b = insertvalue {{i32, i32, i32, i32}} %a, i32 ptrtoint (ptr addrspace(3) @fixed to i32), 1
          %c = insertvalue {{i32, i32, i32, i32}} %b, i32 ptrtoint (ptr addrspace(3) @plain to i32), 2
          %d = insertvalue {{i32, i32, i32, i32}} %c, i32 %size, 3
          ret {{i32, i32, i32, i32}} %d
        }}"
    );
    let mut code = assembly("gfx1030", &source).unwrap();
    code.sort();
    assert_eq!(
        code,
        ["s_mov_b32 s0, 64", "s_mov_b32 s1, 16", "s_mov_b32 s2, 32", "s_mov_b32 s3, 64"]
    );
    assert_eq!(compiled("gfx1030", &source).shaders[0].statistics().lds_bytes, 64);
}

#[test]
fn lds_that_cannot_be_as_written_is_refused() {
    for (variable, cause) in [
        ("internal addrspace(3) global i32 7", "has an initial value"),
        ("external addrspace(3) global i32", "the size of LDS is not known"),
        ("internal addrspace(3) global [20000 x i32] poison", "needs 80000 bytes of LDS"),
    ] {
        let source = format!(
            "@v = {variable}
            define amdgpu_cs void @main() {{
              %size = call i32 @llvm.amdgcn.groupstaticsize()
              store i32 %size, ptr addrspace(3) @v
              ret void
            }}"
        );
        let error = assembly("gfx1030", &source).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn what_cannot_be_honoured_is_refused() {
    let features = |list: &str| format!("\"target-features\"=\"{list}\"");
    for (gpu, attributes, cause) in [
        ("gfx1010", features("+architected-flat-scratch"), "cannot have the feature"),
        ("gfx1010", features("-vmem-to-scalar-write-hazard"), "cannot be made without"),
        ("gfx90a", features("+tgsplit"), "tgsplit is not supported"),
        ("gfx1030", features("+precise-memory"), "precise-memory is not supported"),
        ("gfx1200", features("+dynamic-vgpr"), "dynamic VGPR"),
        ("gfx1200", "\"amdgpu-dynamic-vgpr-block-size\"=\"16\"".into(), "dynamic VGPR"),
    ] {
        let error = assembly(gpu, &with_attributes(&attributes)).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    for (gpu, list) in [
        ("gfx1100", "+enable-flat-scratch"),
        ("gfx1030", "+enable-flat-scratch,-enable-flat-scratch"),
    ] {
        assert!(assembly(gpu, &with_attributes(&features(list))).is_ok());
    }
}

#[test]
fn what_is_passed_over_gets_a_warning_unless_it_is_a_hint() {
    for (attributes, warning) in [
        ("\"amdgpu-waves-per-eu\"=\"2,4\" \"amdgpu-no-queue-ptr\" \"frame-pointer\"=\"all\"", None),
        ("\"amdgpu-ieeee\"=\"true\"", Some("unknown attribute \"amdgpu-ieeee\"")),
        ("\"target-features\"=\"+dot7-insts\"", Some("gfx900 lacks the feature dot7-insts")),
        ("\"denormal-fp-math\"=\"positive-zero\"", Some("cannot read denormals as +0")),
    ] {
        let warnings = compiled("gfx900", &with_attributes(attributes)).warnings;
        assert_eq!(warnings.len(), usize::from(warning.is_some()), "{warnings:?}");
        assert!(warning.is_none_or(|text| warnings[0].message.contains(text)), "{warnings:?}");
    }
}

#[test]
fn a_compressed_export_keeps_its_enable_bits() {
    for enable in [1u8, 3, 5, 10, 15] {
        let source = format!(
            "define amdgpu_ps void @main(<2 x half> %a, <2 x half> %b) {{
               call void @llvm.amdgcn.exp.compr.v2f16(i32 0, i32 {enable}, <2 x half> %a, <2 x half> %b, i1 true, i1 true)
               ret void
             }}"
        );
        assert_eq!(compiled("gfx900", &source).shaders[0].code()[0] & 15, enable);
        let mut options = Options::new(Gpu::from_name("gfx900").unwrap());
        options.emit = texelc::Emit::Assembly;
        let text = String::from_utf8(texelc::compile(&source, &options).unwrap().bytes).unwrap();
        let word = format!(".long 0xc4001c0{enable:x}");
        assert_eq!(text.contains(&word), ![3, 15].contains(&enable), "{text}");
    }
}

#[test]
fn the_last_scratch_layout_in_a_feature_list_wins() {
    let compile = |features: &str| {
        let source = format!(
            r#"target triple = "amdgcn-amd-amdpal"
define amdgpu_ps void @main(i32 %index, float %x) "target-features"="{features}" {{
  %array = alloca [200 x float], addrspace(5)
  %place = getelementptr float, ptr addrspace(5) %array, i32 %index
  store volatile float %x, ptr addrspace(5) %place
  ret void
}}"#
        );
        let mut options = texelc::Options::new(texelc::Gpu::from_name("gfx1030").unwrap());
        options.emit = texelc::Emit::Assembly;
        texelc::compile(source, &options)
    };
    let flat = compile("+max-private-element-size-16,+enable-flat-scratch").unwrap();
    assert!(String::from_utf8(flat.bytes).unwrap().contains("scratch_store_dword"));
    let errors = compile("+enable-flat-scratch,+max-private-element-size-16").err().unwrap();
    assert!(errors[0].message.contains("+max-private-element-size-16"));
}
