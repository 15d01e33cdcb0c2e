//! What cannot be compiled is named, with its line.

use crate::assembly;

#[test]
fn unsupported_operations_are_refused_at_their_line() {
    let cases = [
        ("gfx900", "%r = mul <2 x i65> poison, poison", "s65"),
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
        (
            "gfx900",
            "call float @llvm.amdgcn.interp.p1(float 0.0, i32 0, i32 33, i32 0)",
            "attribute 33",
        ),
        ("gfx900", "call float @llvm.amdgcn.interp.mov(i32 3, i32 0, i32 0, i32 0)", "0, 1 or 2"),
        ("gfx1100", "call float @llvm.amdgcn.lds.param.load(i32 4, i32 0, i32 0)", "channel 4"),
        (
            "gfx1100",
            "call void @llvm.amdgcn.exp.f32(i32 32, i32 1, float 0.0, float 0.0, float 0.0, float 0.0, i1 0, i1 0)",
            "export target 32",
        ),
        (
            "gfx900",
            "call float @llvm.amdgcn.raw.tbuffer.load.f32(<4 x i32> undef, i32 0, i32 0, i32 278, i32 0)",
            "format 278",
        ),
        (
            "gfx900",
            "call <4 x float> @llvm.amdgcn.image.gather4.2d.v4f32.f32(i32 3, float 0.0, float 0.0, <8 x i32> undef, <4 x i32> undef, i1 0, i32 0, i32 0)",
            "dmask is 0x3",
        ),
        ("gfx900", "call {float, i1} @llvm.frexp.f32.i1(float 3.0)", "exponent"),
        ("gfx900", "call i8 @llvm.bswap.i8(i8 3)", "even number"),
        (
            "gfx900",
            "call double @llvm.amdgcn.fmad.ftz.f64(double 1.0, double 1.0, double 1.0)",
            "multiply-add",
        ),
        (
            "gfx900",
            "call ptr @llvm.amdgcn.make.buffer.rsrc.p0.p0(ptr null, i16 0, i64 0, i32 0)",
            "buffer resource",
        ),
        ("gfx1100", "call i32 @llvm.amdgcn.s.sendmsg.rtn.i32(i32 256)", "message 256"),
        ("gfx1200", "call void @llvm.amdgcn.s.barrier.signal(i32 65)", "barrier 65"),
    ];
    for (gpu, instruction, cause) in cases {
        let source =
            format!("define amdgpu_ps void @main(i128 %wide) {{\n  {instruction}\n  ret void\n}}");
        let error = assembly(gpu, &source).unwrap_err();
        assert!(error.contains(cause) && error.contains("2:3"), "{instruction}: {error}");
    }
}

#[test]
fn an_error_says_whose_fault_it_is() {
    use texelc::ErrorKind::{Invalid, Limit, Unsupported};
    let cases = [
        ("call float @llvm.amdgcn.interp.mov(i32 3, i32 0, i32 0, i32 0)", Invalid),
        ("store i32 0, ptr addrspace(3) @set", Unsupported),
        ("store i32 0, ptr addrspace(3) @large", Limit),
    ];
    for (line, kind) in cases {
        let source = format!(
            "@set = internal addrspace(3) global i32 1
             @large = internal addrspace(3) global [65537 x i8] poison
             define amdgpu_ps void @f() {{\n{line}\nret void\n}}"
        );
        let options = texelc::Options::new(texelc::Gpu::from_name("gfx900").unwrap());
        assert_eq!(texelc::compile(source, &options).unwrap_err()[0].kind, Some(kind), "{line}");
    }
}
