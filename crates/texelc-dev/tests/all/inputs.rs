//! The default trials reach the values and the blocks at which mistakes hide.

use crate::judge::{assemble, check, judge};
use texelc::{Target, Verdict, VerifyOptions};

#[test]
fn a_uniform_input_takes_every_edge_value() {
    for class in [1, 2, 4, 16, 32, 128, 512] {
        let ir = format!("define amdgpu_vs float @main(double inreg %x) {{
            %is = call i1 @llvm.is.fpclass.f64(double %x, i32 {class}); %r = uitofp i1 %is to float; ret float %r }}");
        let code = format!(
            "v_mov_b32 v0, {class}; v_cmp_class_f64 vcc, s[0:1], v0; v_cndmask_b32 v0, 0, 1.0, vcc"
        );
        judge("gfx900", &ir, &code, &[("0, 1.0", "0, 0", "the result in v0")]);
    }
    let ir = "define amdgpu_vs i32 @main(i32 inreg %x) { %r = call i32 @llvm.ssub.sat.i32(i32 0, i32 %x); ret i32 %r }";
    judge(
        "gfx900",
        ir,
        "s_max_i32 s0, s0, 0x80000001; s_sub_i32 s0, 0, s0",
        &[("0x80000001", "s0", "the result in s0")],
    );
}

#[test]
fn the_search_passes_conditions_that_seeds_do_not_and_its_seed_repeats() {
    let ir = "define amdgpu_vs i32 @main(i32 inreg %a, i32 inreg %b, i32 inreg %c) { entry:
        %x = xor i32 %a, 1000; %first = icmp eq i32 %x, 0; br i1 %first, label %one, label %out
        one:; %y = sub i32 %b, 2000; %second = icmp eq i32 %y, 0; br i1 %second, label %two, label %out
        two:; %z = sub i32 %c, 3000; %third = icmp eq i32 %z, 0; br i1 %third, label %three, label %out
        three:; ret i32 1; out:; ret i32 0 }";
    let target = Target::from_name("gfx900").unwrap();
    let Verdict::Wrong { seed, mistake, .. } = check("gfx900", ir, "s_mov_b32 s0, 0").verdict
    else {
        panic!("the mistake is missed")
    };
    let mut options = VerifyOptions::new(target.gpu());
    (options.seed, options.trials) = (seed, Some(1));
    let again =
        texelc::verify(ir.replace(';', "\n"), Some(&assemble(target, "s_mov_b32 s0, 0")), &options)
            .unwrap();
    assert!(matches!(&again[0].verdict, Verdict::Wrong { mistake: same, .. } if *same == mistake));
}

#[test]
fn a_loop_over_a_buffers_size_ends() {
    let ir = "define amdgpu_vs i32 @main(<4 x i32> inreg %buffer) { entry:
        %size = extractelement <4 x i32> %buffer, i32 2; br label %loop
        loop:; %at = phi i32 [ 0, %entry ], [ %next, %loop ]
        %word = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %buffer, i32 %at, i32 0, i32 0)
        %next = add i32 %at, 16; %more = icmp ult i32 %next, %size; br i1 %more, label %loop, label %out
        out:; ret i32 %next }";
    let report = judge(
        "gfx900",
        ir,
        "s_max_u32 s2, s2, 1; s_add_u32 s2, s2, 15; s_and_b32 s0, s2, -16",
        &[],
    );
    assert!(report.agreed >= 8, "{report:?}");
}

#[test]
fn thousands_of_allocas_stay_apart() {
    let allocas: String = (0..6000)
        .map(|n| {
            format!("%a{n} = alloca i32, addrspace(5); store i32 {n}, ptr addrspace(5) %a{n};")
        })
        .collect();
    let ir = format!(
        "define amdgpu_vs i32 @main() \"amdgpu-flat-work-group-size\"=\"1,1\" {{ {allocas} %r = load i32, ptr addrspace(5) %a7; ret i32 %r }}"
    );
    judge("gfx900", &ir, "s_mov_b32 s0, 7", &[("7", "4103", "the result in s0")]);
}
