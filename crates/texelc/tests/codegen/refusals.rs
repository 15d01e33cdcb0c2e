//! What cannot be compiled is named, with its line.

use crate::assembly;

#[test]
fn unsupported_operations_are_refused_at_their_line() {
    let cases = [
        ("gfx900", "%r = mul i128 %wide, %wide", "s128"),
        ("gfx900", "%r = call double @llvm.sin.f64(double 1.0)", "doubles"),
        ("gfx900", "%r = frem double 1.0, 3.0", "frem"),
        (
            "gfx900",
            "%r = atomicrmw add ptr addrspace(1) null, i32 1 monotonic, align 2",
            "alignment 2",
        ),
        ("gfx600", "%r = load i32, ptr null", "flat addressing"),
        (
            "gfx700",
            "%r = call i32 @llvm.amdgcn.mov.dpp.i32(i32 1, i32 1, i32 15, i32 15, i1 true)",
            "DPP",
        ),
        (
            "gfx1030",
            "%r = call i32 @llvm.amdgcn.mov.dpp.i32(i32 1, i32 322, i32 15, i32 15, i1 true)",
            "0x142",
        ),
        (
            "gfx1100",
            "%r = call float @llvm.amdgcn.interp.p1(float 0.0, i32 0, i32 0, i32 0)",
            "v_interp_p1_f32",
        ),
    ];
    for (gpu, instruction, cause) in cases {
        let source =
            format!("define amdgpu_ps void @main(i128 %wide) {{\n  {instruction}\n  ret void\n}}");
        let error = assembly(gpu, &source).unwrap_err();
        assert!(error.contains(cause) && error.contains("2:3"), "{instruction}: {error}");
    }
}
