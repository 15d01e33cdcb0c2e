//! Retired intrinsics and the syntax of their age.

use crate::{assert_has, printed, read, shader};
use texelc_ir::{BlockId, CallConv, DimHint, Intrinsic, Op};
use texelc_isa::image::Dim;

const RESOURCE: &str = "<8 x i32> %image";
const BOTH: &str = "<8 x i32> %image, <4 x i32> %sampler";

/// The operation, address width, dmask and set bits of a shader's image call.
fn instruction(call: &str) -> String {
    let module = read(&shader(&format!("call {call}")));
    assert!(module.calls_retired_images);
    let function = &module.functions[0];
    let found = function.block_insts(BlockId::ENTRY).find_map(|id| match function[id].op {
        Op::Call(Intrinsic::Image(image)) => {
            Some((image.op, image.retired?, module.image_call(function, id, image)))
        }
        _ => None,
    });
    let (op, old, call) = found.unwrap();
    let bits = [
        (call.unorm, " unorm"),
        (call.cache_policy & 1 != 0, " glc"),
        (call.cache_policy & 2 != 0, " slc"),
        (old.r128, " r128"),
        (call.tfe, " tfe"),
        (call.lwe, " lwe"),
        (old.da, " da"),
    ];
    let set: String = bits.iter().filter(|bit| bit.0).map(|bit| bit.1).collect();
    format!("{op:?} {} {:#x}{set}", call.address.len(), call.dmask)
}

fn upgraded(call: &str, hints: &[DimHint]) -> Result<String, String> {
    let module = texelc_ir::read_upgraded(shader(&format!("call {call}")).as_bytes(), hints);
    // Reading it back checks the new calls against today's signatures.
    module.map(|module| printed(&read(&printed(&module)))).map_err(|error| error.message)
}

/// `count` flags of type `ty`, of which only number `set` is true.
fn flags(ty: &str, count: usize, set: usize) -> String {
    (0..count).map(|index| format!(", {ty} {}", u8::from(index == set))).collect()
}

#[test]
fn each_family_orders_its_flags_in_its_own_way() {
    let families: [(String, &str, &str, &[&str]); 5] = [
        (
            format!(
                "float @llvm.amdgcn.image.sample.l.f32.v4f32.v8i32(<4 x float> %v, {BOTH}, i32 2"
            ),
            "i1",
            "image_sample_l 4 0x2",
            &["unorm", "glc", "slc", "lwe", "da"],
        ),
        (
            format!(
                "float @llvm.amdgcn.image.load.f32.v2i32.v8i32(<2 x i32> %at, {RESOURCE}, i32 1"
            ),
            "i1",
            "image_load 2 0x1 unorm",
            &["glc", "slc", "lwe", "da"],
        ),
        (
            format!(
                "void @llvm.amdgcn.image.store.v2i32(<4 x float> %v, <2 x i32> %at, {RESOURCE}, i32 15"
            ),
            "i1",
            "image_store 2 0xf unorm",
            &["r128", "da", "glc", "slc"],
        ),
        (
            format!("i32 @llvm.amdgcn.image.atomic.cmpswap.i32(i32 1, i32 2, i32 %i, {RESOURCE}"),
            "i1",
            "image_atomic_cmpswap 1 0x3 unorm glc",
            &["r128", "da", "slc"],
        ),
        (
            format!("<4 x float> @llvm.SI.getresinfo.i32(i32 %i, {RESOURCE}, i32 7"),
            "i32",
            "image_get_resinfo 1 0x7",
            &["unorm", "r128", "da", "glc", "slc", "tfe", "lwe"],
        ),
    ];
    for (start, ty, always, names) in families {
        for (index, name) in names.iter().enumerate() {
            assert_eq!(
                instruction(&format!("{start}{})", flags(ty, names.len(), index))),
                format!("{always} {name}")
            );
        }
    }
}

#[test]
fn a_texture_target_picks_opcode_bits_and_dimension() {
    let cases = [
        ("sample", 2, "image_sample 4 0xf", "sample.2d."),
        ("sample", 5, "image_sample 4 0xf unorm", "sample.2d."),
        ("sampleb", 5, "image_sample_b 4 0xf", "sample.b.2d."),
        ("sample", 8, "image_sample_c 4 0xf", "sample.c.2d."),
        ("samplel", 10, "image_sample_l 4 0xf da", "sample.l.2darray."),
        ("sampled", 11, "image_sample_c_d 4 0xf da", "sample.c.d.1darray."),
        ("sample", 4, "image_sample 4 0xf", "sample.cube."),
    ];
    for (name, target, old, new) in cases {
        let call = format!(
            "<4 x float> @llvm.SI.{name}.(<4 x i32> %sampler, <32 x i8> undef, <16 x i8> undef, i32 {target})"
        );
        assert_eq!(instruction(&call), old);
        assert_has(&upgraded(&call, &[]).unwrap(), &[&format!("@llvm.amdgcn.image.{new}")]);
    }
}

#[test]
fn a_dimension_is_inferred_or_asked_for_but_never_guessed() {
    let call = |name: &str, address: &str, da: bool| {
        format!(
            "<4 x float> @llvm.amdgcn.image.{name}.v4f32({address}, {BOTH}, i32 1{})",
            flags("i1", 5, if da { 4 } else { 5 })
        )
    };
    let outcome =
        |call: String, hints: &[DimHint]| upgraded(&call, hints).unwrap_or_else(|message| message);
    let (wide, own) = ("<4 x float> %v", |dim| (Some("main".to_owned()), dim));
    assert_has(&outcome(call("sample", "float %x", false), &[]), &["sample.1d."]);
    assert_has(&outcome(call("gather4", wide, false), &[]), &["gather4.2d."]);
    assert_has(
        &outcome(call("sample", "<2 x i32> %at", true), &[(None, Dim::D2)]),
        &["sample.1darray."],
    );
    assert_has(
        &outcome(call("sample", wide, false), &[]),
        &["cannot tell", "the choices are 1d, 2d, 3d"],
    );
    assert_has(
        &outcome(call("sample", wide, true), &[(None, Dim::D2)]),
        &["no --dim given suits", "cube, 1darray, 2darray"],
    );
    assert_has(
        &outcome(call("sample", wide, true), &[(None, Dim::D2), (None, Dim::D2Array)]),
        &["sample.2darray."],
    );
    assert_has(
        &outcome(call("sample", wide, false), &[(None, Dim::D2), (None, Dim::D3)]),
        &["more than one --dim"],
    );
    assert_has(
        &outcome(call("sample", wide, false), &[(None, Dim::D2), own(Dim::Cube)]),
        &["sample.cube."],
    );
    assert_has(
        &outcome(call("sample", wide, false), &[(Some("mian".into()), Dim::D2)]),
        &["does not define"],
    );
    assert_has(&outcome(call("gather4", "float %x", false), &[]), &["too short"]);
}

#[test]
fn an_upgraded_call_has_room_for_all_that_the_hardware_writes() {
    let load = |set| {
        format!(
            "float @llvm.amdgcn.image.load.f32.i32.v8i32(i32 %i, {RESOURCE}, i32 11{})",
            flags("i1", 4, set)
        )
    };
    assert_has(
        &upgraded(&load(0), &[]).unwrap(),
        &["call <3 x float> @llvm.amdgcn.image.load.1d.", "i32 0, i32 1)"],
    );
    assert_has(
        &upgraded(&load(2), &[]).unwrap(),
        &["call { <3 x float>, i32 } @llvm.amdgcn.image.load.1d.", "i32 2, i32 0)"],
    );
    // LLVM's verifier refuses a structure as the result of a query.
    let size = format!(
        "float @llvm.amdgcn.image.getresinfo.f32.i32.v8i32(i32 %i, {RESOURCE}, i32 1{})",
        flags("i1", 4, 2)
    );
    assert_has(
        &upgraded(&size, &[(None, Dim::D2)]).unwrap(),
        &["call float @llvm.amdgcn.image.getresinfo.2d.", "i32 2, i32 0)"],
    );
}

#[test]
fn what_llvm_cannot_express_is_refused() {
    let cases = [
        (
            format!(
                "<4 x float> @llvm.amdgcn.image.load.i32(i32 %i, {RESOURCE}, i32 15{})",
                flags("i1", 4, 0)
            ),
            "with r128",
        ),
        (
            format!(
                "half @llvm.amdgcn.image.getlod.f16.f32.v8i32(float %x, {BOTH}, i32 1{})",
                flags("i1", 5, 5)
            ),
            "with a 16-bit result",
        ),
        (
            format!(
                "void @llvm.amdgcn.image.store.f32.i32.v8i32(float %x, i32 %i, {RESOURCE}, i32 1{})",
                flags("i1", 4, 2)
            ),
            "with lwe",
        ),
        (
            format!("<4 x float> @llvm.SI.sample.v2i32(<2 x i32> %at, {BOTH}, i32 14)"),
            "multisampled",
        ),
    ];
    for (call, wanted) in cases {
        assert_has(&upgraded(&call, &[]).unwrap_err(), &[wanted]);
    }
}

#[test]
fn helpers_become_todays_intrinsics() {
    let source = shader(
        "%u = call float @llvm.SI.fs.interp(i32 1, i32 2, i32 %i, <2 x i32> %at)
         %k = call float @llvm.SI.load.const(<16 x i8> undef, i32 8)
         %packed = call i32 @llvm.SI.packf16(float %u, float %k)
         %plain = call float @llvm.amdgcn.buffer.load.f32(<4 x i32> %sampler, i32 0, i32 4, i1 1, i1 0)
         %indexed = call i32 @llvm.amdgcn.buffer.atomic.add(i32 9, <4 x i32> %sampler, i32 %i, i32 4, i1 1)
         call void @llvm.AMDGPU.kill(float %u)
         %least = call float @llvm.amdgcn.global.atomic.fmin.f32.p1.f32(ptr addrspace(1) %p, float %x)
         %bits = call i16 @llvm.convert.to.fp16.f32(float %x)
         call void @llvm.SI.export(i32 15, i32 0, i32 1, i32 12, i32 0, float %u, float %k, float %x, float 1.0)",
    );
    assert_has(
        &read(&source).display(&source).to_string(),
        &[
            "%4 = call float @llvm.amdgcn.interp.p1(float %2, i32 1, i32 2, i32 %i)",
            "%u = call float @llvm.amdgcn.interp.p2(float %4, float %3, i32 1, i32 2, i32 %i)",
            "%k = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %5, i32 8, i32 0)",
            "@llvm.amdgcn.cvt.pkrtz(float %u, float %k)",
            "@llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %sampler, i32 4, i32 0, i32 1)",
            "@llvm.amdgcn.struct.buffer.atomic.add.i32(i32 9, <4 x i32> %sampler, i32 %i, i32 4, i32 0, i32 2)",
            "fcmp oge float %u, 0.0",
            "atomicrmw fmin ptr addrspace(1) %p, float %x syncscope(\"agent\") seq_cst",
            "fptrunc float %x to half",
            "@llvm.amdgcn.exp.f32(i32 12, i32 15, float %u, float %k, float %x, float 1.0, i1 true, i1 false)",
        ],
    );
}

#[test]
fn old_stages_and_address_spaces_are_renumbered() {
    let old = "define void @main([4 x <16 x i8>] addrspace(2)* byval) #0 {\n%local = alloca float\nstore float 1.0, float* %local\nret void }\nattributes #0 = { \"ShaderType\"=\"1\" }";
    let module = read(old);
    assert_eq!(module.functions[0].call_conv, CallConv::Vs);
    assert_has(
        &printed(&module),
        &["(ptr addrspace(4) inreg %0) {", "store float 1.0, ptr addrspace(5) %2"],
    );
    let function = "define amdgpu_ps void @main(i8 addrspace(2)*, i8 addrspace(4)*) { ret void }";
    assert_has(&printed(&read(function)), &["(ptr addrspace(2) %0, ptr addrspace(4) %1)"]);
    assert_has(
        &printed(&read(&format!("target datalayout = \"e-p:32:32-p1:64:64-p2:64:64\" {function}"))),
        &["(ptr addrspace(4) %0, ptr %1)"],
    );
}
