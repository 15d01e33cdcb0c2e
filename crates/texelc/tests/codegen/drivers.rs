//! What drivers ask for beyond ordinary shaders. `files/drivers` has the code for most of it.

use crate::{assembly, assert_verifies};

const CONSTANT: &str = r#"
define amdgpu_ps half @main() {
  %offset = call i32 @llvm.amdgcn.reloc.constant(metadata !0)
  %x = uitofp i32 %offset to float
  %y = call half @llvm.fptrunc.round(float %x, metadata !"round.upward")
  ret half %y
}
!0 = !{!"descriptor_offset"}"#;

#[test]
fn the_loader_fills_in_a_constant() {
    assert_eq!(
        assembly("gfx1030", CONSTANT).unwrap()[0],
        "s_mov_b32 s0, descriptor_offset@abs32@lo"
    );
    assert_verifies(CONSTANT, 2);
}

#[test]
fn flat_scratch_is_set_up_for_each_driver() {
    let source = include_str!("../files/drivers/flat-scratch.ll");
    for triple in ["amdgcn", "amdgcn-mesa-mesa3d", "amdgcn-amd-amdpal"] {
        assert_verifies(&source.replace("amdgcn-mesa-mesa3d", triple), 2);
    }
}

#[test]
fn what_a_gpu_lacks_is_named() {
    let ordered = |counter| {
        format!(
            "%r = call i32 @llvm.amdgcn.ds.ordered.add(ptr addrspace(2) null, i32 1, i32 0, i32 0, i1 0, i32 {counter}, i1 1, i1 1)"
        )
    };
    for (gpu, instruction, cause) in [
        ("gfx1200", "store i32 0, ptr addrspace(2) null", "global data share"),
        ("gfx1030", &ordered(0), "not the operands of an ordered counter"),
        ("gfx900", &ordered(1 << 24), "not the operands of an ordered counter"),
        (
            "gfx1030",
            "%r = call i32 @llvm.amdgcn.ds.add.gs.reg.rtn.i32(i32 1, i32 0)",
            "ds_add_gs_reg_rtn",
        ),
        ("gfx1100", "call void @llvm.amdgcn.s.wait.loadcnt(i16 0)", "s_wait_loadcnt"),
        (
            "gfx1100",
            "call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) null, ptr addrspace(3) null, i32 4, i32 0, i32 0)",
            "into LDS",
        ),
        (
            "gfx900",
            "%r = call half @llvm.fptrunc.round(float 1.0, metadata !\"round.tonearestaway\")",
            "tonearestaway",
        ),
        ("gfx900", "%r = call half @llvm.fptrunc.round(float 1.0, i32 0)", "metadata"),
        ("gfx900", "%r = call i8 @llvm.vector.reduce.add(<2 x i32> poison)", "element type"),
    ] {
        let source = format!("define amdgpu_cs void @main() {{\n{instruction}\nret void\n}}");
        let error = assembly(gpu, &source).unwrap_err();
        assert!(error.contains(cause), "{instruction}: {error}");
    }
}

#[test]
fn metadata_arguments_are_printed_as_they_are_read() {
    let mut options = texelc::Options::new(texelc::Gpu::from_name("gfx1030").unwrap());
    let source = CONSTANT;
    let object = texelc::compile(source, &options).unwrap().bytes;
    options.emit = texelc::Emit::Ir;
    let printed = texelc::compile(source, &options).unwrap().bytes;
    options.emit = texelc::Emit::Object;
    assert_eq!(texelc::compile(printed, &options).unwrap().bytes, object);
}
