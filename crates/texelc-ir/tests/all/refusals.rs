//! Wrong input gets a message that points at its cause.

use crate::{OPAQUE, TYPED, refusal, shader};

/// `^` marks where the message must point.
#[track_caller]
fn check(marked: &str, wanted: &str) {
    let error = refusal(&marked.replace('^', ""));
    let said = format!("{} / {}", error.message, error.help.as_deref().unwrap_or_default());
    assert!(said.contains(wanted), "{said:?} for\n{marked}");
    assert_eq!(
        error.offset,
        marked.find('^').map(|offset| offset as u32),
        "{said:?} for\n{marked}"
    );
}

#[test]
fn wrong_instructions() {
    let cases = [
        ("%r = ^fadf float %x, %x", "did you mean `fadd`?"),
        ("^%r = add float %x, %x", "`add` takes integers"),
        ("%r = add i32 %i, ^%x", "`%x` is `float`, but is used as `i32`"),
        ("%r = add i32 %i, ^%nowhere", "`%nowhere` is not defined"),
        ("%r = fadd ^nuw float %x, %x", "expected a type"),
        ("%r = fadd float %x, ^0.1", "0x3FB99999A0000000"),
        ("%r = fadd float %x, ^1", "expected a value of type `float`"),
        ("^%i = add i32 1, 2", "`%i` is defined twice"),
        ("%5 = add i32 1, 2\n^%3 = add i32 1, 2", "numbers must increase"),
        ("^%r = zext i32 %i to i16", "`zext` cannot turn `i32` into `i16`"),
        ("^%r = bitcast ptr addrspace(1) %p to i64", "`bitcast` cannot"),
        ("^%r = select i32 %i, float %x, float %x", "the condition must be `i1`"),
        ("^%r = shufflevector <2 x i32> %at, <2 x i32> %at, <1 x i32> <i32 4>", "below 4"),
        ("^%r = extractvalue { i32 } undef, 1", "with a member 1"),
        (
            "^%r = getelementptr { i32 }, ptr addrspace(1) %p, i32 0, i32 %i",
            "does not name a field",
        ),
        ("^%r = load i32, ptr addrspace(1) %p, align 3", "power of two"),
        ("^%r = load atomic i32, ptr addrspace(1) %p release, align 4", "cannot be `release`"),
        ("^%r = store i32 %i, ptr addrspace(1) %p", "no result to name"),
        ("^%r = alloca i32, i32 %i, addrspace(5)", "must be a constant"),
        ("fence ^syncscope(\"group\") acquire", "unknown synchronization scope"),
        ("%r = load i32, ptr addrspace(3) ^@missing", "no global variable is named `@missing`"),
        ("^ret float %x\nnext:", "returns `void`, not `float`"),
        ("%r = add i32 1, 2\n^next:", "has no terminator"),
        (
            "^switch i32 %i, label %a [ i32 1, label %a i32 1, label %a ]\na:",
            "case 1 appears twice",
        ),
    ];
    for (body, wanted) in cases {
        check(&shader(body), wanted);
    }
}

#[test]
fn wrong_calls() {
    let cases = [
        (
            "%r = call float ^@llvm.amdgcn.tanh.f32(float 0.0)",
            "texelc does not support the intrinsic",
        ),
        ("%r = call float ^@llvm.amdgcn.rpc.f32(float %x)", "did you mean `llvm.amdgcn.rcp`?"),
        (
            "%r = call float ^@llvm.amdgcn.image.sampel.2d.f32.f32(float %x)",
            "did you mean `llvm.amdgcn.image.sample.2d`?",
        ),
        ("^%r = call float @helper(float %x)", "link the callee"),
        ("^call void @main()", "not those that \"main\" is defined with"),
        ("^%r = call float @llvm.fma.f32(float %x, float %x)", "takes 3 arguments, not 2"),
        ("^%r = call float @llvm.minnum.f32(float %x, half 1.0)", "takes `float` as argument 2"),
        (
            "%r = call float @llvm.fabs(float %x)\n^%s = call i32 @llvm.fabs(float %x)",
            "returns `float`, not `i32`",
        ),
        (
            "%r = call float @llvm.amdgcn.image.load.1d(i32 ^%i, i32 %i, <8 x i32> %image, i32 0, i32 0)",
            "(`dmask`) of `llvm.amdgcn.image.load.1d` must be a constant",
        ),
        (
            "^%r = call float @llvm.amdgcn.image.load.2d(i32 1, i32 %i, i16 0, <8 x i32> %image, i32 0, i32 0)",
            "`i32` as argument 3 (`t`)",
        ),
        ("^call void asm \"s_nop 0\", \"=*m\"(ptr null)", "is not supported"),
        ("^%r = call float asm \"\", \"=v,0\"(i32 %i)", "tied to an output"),
    ];
    for (body, wanted) in cases {
        check(&shader(body), wanted);
    }
}

#[test]
fn wrong_control_flow() {
    let diamond = |join: &str| {
        shader(&format!(
            "top:\nbr i1 true, label %a, label %b\na:\n%in = add i32 1, 2\nbr label %b\nb:\n{join}"
        ))
    };
    check(&diamond("^%r = add i32 1, %in"), "operand 2 is not defined on every path");
    check(&diamond("^%r = add i32 %r, 1"), "operand 1 is not defined");
    check(&diamond("^%r = phi i32 [ 1, %a ]"), "1 entries, but 2 edges");
    check(&diamond("^%r = phi i32 [ 1, %a ], [ 2, %a ]"), "no further edge");
    check(&diamond("^%r = phi i32 [ 1, %a ], [ %in, %top ]"), "entry 2 of this phi is not defined");
    check(
        &diamond("%s = add i32 1, 2\n^%r = phi i32 [ 1, %a ], [ 2, %top ]"),
        "phis must come first",
    );
    check(&diamond("^br label %top\nend:"), "nothing may branch to the entry");
    check(
        &shader("top:\nbr i1 true, label %b, label %b\nb:\n^%r = phi i32 [ 1, %top ], [ 2, %top ]"),
        "another value",
    );
}

#[test]
fn wrong_files() {
    check("^target triple = \"x86_64-pc-linux-gnu\"", "LLVM IR for \"x86_64\"");
    check("#version 450\nvoid main() {}", "this is GLSL source");
    check("@fragment fn main() {}", "`naga shader.wgsl shader.spv`");
    check("\x03\x02\x23\x07\0\0\x01\0", "this is SPIR-V");
    check("main:\n  s_endpgm", "texelc asm");
    check("define ^amdgpu_fs void @f() { ret void }", "unknown calling convention");
    check("define void @f() { ret void }\n^define void @f() { ret void }", "`@f` is defined twice");
    check("source_filename = ^\"open", "no closing quote");
}

#[test]
fn a_file_cut_inside_a_function_is_refused() {
    for source in [TYPED, OPAQUE] {
        for end in source.find("define").unwrap() + 1..=source.find("\n}\n").unwrap() + 1 {
            assert!(refusal(&source[..end]).offset.is_some_and(|offset| offset as usize <= end));
        }
    }
}
