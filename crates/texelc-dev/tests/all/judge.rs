//! The verifier accepts what a compiler may do and refuses what it may not. The code here is written
//! as assembly, so that these tests do not depend on the compiler.

use texelc::{Target, Verdict, Verification, VerifyOptions};

/// `code` may end with `.config` and the words of the section `.AMDGPU.config`.
pub fn assemble(target: Target, code: &str) -> Vec<u8> {
    let (code, config) = code.split_once(".config").unwrap_or((code, ""));
    let mut text =
        format!(".globl main; .type main,@function; main:; {code}; end:; .size main, end-main;");
    if !config.is_empty() {
        text += &format!(".section .AMDGPU.config,\"\",@progbits; .long {config};");
    }
    texelc::assemble(text.replace(';', "\n"), target).unwrap().to_elf()
}

pub fn check(gpu: &str, ir: &str, code: &str) -> Verification {
    let target = Target::from_name(gpu).unwrap();
    let object = assemble(target, code);
    texelc::verify(ir.replace(';', "\n"), Some(&object), &VerifyOptions::new(target.gpu()))
        .unwrap()
        .remove(0)
}

/// `code` must pass, and must fail with this message after each change of one text to another.
#[track_caller]
pub fn judge(gpu: &str, ir: &str, code: &str, mutations: &[(&str, &str, &str)]) -> Verification {
    let right = check(gpu, ir, code);
    assert!(matches!(right.verdict, Verdict::Agrees), "{:?}", right.verdict);
    for (old, new, message) in mutations {
        assert!(code.contains(old), "{old}");
        match check(gpu, ir, &code.replace(old, new)).verdict {
            Verdict::Wrong { mistake, .. } => assert!(mistake.contains(message), "{mistake}"),
            verdict => panic!("`{new}` in place of `{old}`: {verdict:?}"),
        }
    }
    right
}

#[test]
fn results_are_compared_bit_for_bit() {
    let ir = "define amdgpu_ps float @main(float inreg %a, float %x, float %y) {
        %product = fmul float %a, %x; %sum = fadd float %product, %y; ret float %sum }";
    let code = "v_mul_f32 v0, s0, v0; v_add_f32 v0, v0, v1";
    judge("gfx900", ir, code, &[(code, "v_fma_f32 v0, s0, v0, v1", "the result in v0")]);
}

#[test]
fn contraction_is_allowed_where_the_flags_say_so() {
    let ir = "define amdgpu_vs float @main(float inreg %a, float %x, float %y) {
        %product = fmul contract float %a, %x; %sum = fadd contract float %product, %y; ret float %sum }";
    assert!(judge("gfx900", ir, "v_fma_f32 v0, s0, v0, v1", &[]).discounted > 0);
    let other = check("gfx900", ir, "v_fma_f32 v0, s0, v1, v0");
    assert!(!matches!(other.verdict, Verdict::Agrees), "{:?}", other.verdict);
}

#[test]
fn a_narrower_dmask_and_a_dropped_zero_level_pass() {
    let ir = "define amdgpu_ps float @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %s, float %t) {
        %texel = call <4 x float> @llvm.amdgcn.image.sample.l.2d.v4f32.f32(i32 15, float %s, float %t, float 0.0, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
        %blue = extractelement <4 x float> %texel, i32 2; ret float %blue }";
    let code = "image_sample_lz v0, [v0, v1], s[0:7], s[8:11] dmask:0x4 dim:SQ_RSRC_IMG_2D; s_waitcnt vmcnt(0)";
    let differs = "the result in v0";
    judge(
        "gfx1030",
        ir,
        code,
        &[
            ("0x4", "0x2", differs),
            ("[v0, v1]", "[v1, v0]", differs),
            ("_lz", "", ""),
            ("s[8:11]", "s[4:7]", differs),
        ],
    );
}

#[test]
fn derivatives_need_helper_lanes() {
    let ir = "define amdgpu_ps float @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %x) {
        %s = fmul float %x, %x
        %texel = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %s, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
        ret float %texel }";
    let code = "s_mov_b64 s[12:13], exec; s_wqm_b64 exec, exec; v_mul_f32 v0, v0, v0; s_and_b64 exec, exec, s[12:13]
        image_sample v0, v0, s[0:7], s[8:11] dmask:0x1; s_waitcnt vmcnt(0)";
    judge("gfx900", ir, code, &[("s_wqm_b64 exec, exec", "s_nop 0", "derivative")]);
}

#[test]
fn merged_loads_and_folded_offsets_pass() {
    let ir = "define amdgpu_cs void @main(ptr addrspace(1) inreg %from, ptr addrspace(1) inreg %to) {
        %next = getelementptr i32, ptr addrspace(1) %from, i32 1
        %a = load i32, ptr addrspace(1) %from; %b = load i32, ptr addrspace(1) %next; %d = sub i32 %a, %b
        %at = getelementptr i32, ptr addrspace(1) %to, i32 4; store i32 %d, ptr addrspace(1) %at; ret void }";
    let store = "global_store_dword v0, v1, s[2:3] offset:16";
    let code = format!(
        "s_load_dwordx2 s[4:5], s[0:1], 0; v_mov_b32 v0, 0; s_waitcnt lgkmcnt(0); s_sub_i32 s4, s4, s5; v_mov_b32 v1, s4; {store}; s_endpgm"
    );
    let stray = format!("{store}; global_store_dword v0, v1, s[2:3] offset:64");
    judge(
        "gfx900",
        ir,
        &code,
        &[
            ("s4, s5;", "s5, s4;", "address"),
            (store, "", "only the IR stores"),
            (store, &stray, "only the code stores"),
        ],
    );
}

#[test]
fn killed_lanes_are_compared() {
    let ir = "define amdgpu_ps void @main(float %x) {
        %keep = fcmp olt float %x, 0.5; call void @llvm.amdgcn.kill(i1 %keep)
        call void @llvm.amdgcn.exp.f32(i32 0, i32 3, float %x, float undef, float undef, float undef, i1 true, i1 true); ret void }";
    let code = "v_cmp_gt_f32 vcc, 0.5, v0; s_and_b64 exec, exec, vcc; exp mrt0 v0, v0, off, off done vm; s_endpgm";
    let mutations = [
        ("s_and_b64 exec, exec, vcc", "", "the IR gives killed"),
        ("v0, v0, off", "off, v0, off", "word 0"),
        ("mrt0", "mrt1", "count"),
    ];
    judge("gfx900", ir, code, &mutations);
}

#[test]
fn lanes_leave_a_loop_with_their_own_values() {
    let ir = "define amdgpu_vs float @main(i32 %n) { entry:; %limit = and i32 %n, 7; br label %loop
        loop:; %i = phi i32 [ 0, %entry ], [ %next, %loop ]; %next = add i32 %i, 1
        %again = icmp ult i32 %i, %limit; br i1 %again, label %loop, label %exit
        exit:; %result = bitcast i32 %next to float; ret float %result }";
    let code = "v_and_b32 v0, 7, v0; v_add_u32 v0, 1, v0";
    let report = judge(
        "gfx900",
        ir,
        code,
        &[("v_add_u32 v0, 1, v0", "v_mov_b32 v0, 8", "the result in v0")],
    );
    assert_eq!((report.blocks_reached, report.blocks), (3, 3));
}

#[test]
fn a_race_excuses_only_the_words_that_it_touches() {
    let ir = "define amdgpu_cs void @main(<4 x i32> inreg %buffer, float %x) {
        call void @llvm.amdgcn.raw.buffer.store.f32(float %x, <4 x i32> %buffer, i32 0, i32 0, i32 0)
        call void @llvm.amdgcn.raw.buffer.store.f32(float 1.0, <4 x i32> %buffer, i32 4, i32 0, i32 0); ret void }";
    // The first lane wins the race, where the interpreter lets the last one win.
    let code = "v_readfirstlane_b32 s4, v0; v_mov_b32 v0, s4; v_mov_b32 v1, 1.0; buffer_store_dwordx2 v[0:1], off, s[0:3], 0; s_endpgm";
    assert!(judge("gfx900", ir, code, &[("1.0", "2.0", "offset 0x4")]).discounted > 0);
}

#[test]
fn poison_may_have_any_value() {
    let ir = "define amdgpu_vs float @main(i32 %x) {
        %far = or i32 %x, 32; %count = select i1 false, i32 0, i32 %far; %poison = shl i32 1, %count
        %result = bitcast i32 %poison to float; ret float %result }";
    let verdict = check("gfx900", ir, "v_mov_b32 v0, 0").verdict;
    assert!(
        matches!(&verdict, Verdict::Undecided(reason) if reason.message.contains("undefined")),
        "{verdict:?}"
    );
}

#[test]
fn endless_runs_prove_nothing() {
    let endless = "define amdgpu_vs void @main() { entry:; br label %loop; loop:; br label %loop }";
    let empty = "define amdgpu_vs void @main() { ret void }";
    for (ir, code, cause) in [
        (endless, "s_endpgm", "the IR runs out"),
        (empty, "again: s_branch again", "the code runs out"),
    ] {
        let verdict = check("gfx900", ir, code).verdict;
        assert!(
            matches!(&verdict, Verdict::Undecided(reason) if reason.message.contains(cause)),
            "{verdict:?}"
        );
    }
}

#[test]
fn what_the_interpreter_lacks_is_named_with_its_line() {
    let verdict = check(
        "gfx900",
        "define amdgpu_vs void @main() {; call void @llvm.amdgcn.s.setreg(i32 1, i32 0); ret void }",
        "s_endpgm",
    )
    .verdict;
    let Verdict::Undecided(reason) = verdict else { panic!("{verdict:?}") };
    assert!(reason.message.contains("llvm.amdgcn.s.setreg"));
    assert_eq!(reason.location.unwrap().line, 2);
}

#[test]
fn an_unknown_instruction_is_undecided() {
    let ir = "define amdgpu_vs void @main() { ret void }";
    // The second program jumps into what follows the unknown word, which may be a part of it.
    for code in
        [".long 0xd3ff0000, 0; s_endpgm", "s_branch 1; .long 0xd3ff0000, 0xbf810000; s_endpgm"]
    {
        let verdict = check("gfx950", ir, code).verdict;
        assert!(
            matches!(&verdict, Verdict::Undecided(reason) if reason.message.contains(".long 0xd3ff0000")),
            "{verdict:?}"
        );
    }
}

#[test]
fn the_declared_float_mode_must_be_the_irs() {
    let ir = r#"define amdgpu_cs float @main(float %x) "denormal-fp-math-f32"="positive-zero" { %y = fadd float %x, %x; ret float %y }"#;
    let mutations = [
        ("0x2f0000", "0x2c0000", "denormals flushed"),
        ("0x2f0000", "0xf0000", "DX10 clamping off"),
        ("0x2f0000", "0xaf0000", "IEEE mode on"),
    ];
    judge("gfx900", ir, "v_add_f32 v0, v0, v0 .config 0xb848, 0x2f0000", &mutations);
}

#[test]
fn a_branch_on_the_live_mask_may_leave_helpers_as_they_are() {
    let ir = "define amdgpu_ps float @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %x) { entry:
        %live = call i1 @llvm.amdgcn.live.mask(); br i1 %live, label %then, label %join
        then:; %twice = fadd float %x, %x; br label %join
        join:; %s = phi float [ %x, %entry ], [ %twice, %then ]
        %texel = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %s, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
        ret float %texel }";
    let code =
        "v_add_f32 v0, v0, v0; image_sample v0, v0, s[0:7], s[8:11] dmask:0x1; s_waitcnt vmcnt(0)";
    judge(
        "gfx900",
        ir,
        code,
        &[(
            "v_add_f32 v0, v0, v0",
            "s_mov_b64 s[12:13], exec; s_wqm_b64 exec, exec; v_add_f32 v0, v0, v0; s_mov_b64 exec, s[12:13]",
            "derivative",
        )],
    );
}

#[test]
fn an_unused_derivative_needs_no_helpers() {
    let ir = "define amdgpu_ps float @main(float %x) {
        %left = call float @llvm.amdgcn.update.dpp.f32(float %x, float %x, i32 0, i32 15, i32 15, i1 false)
        %unused = call float @llvm.amdgcn.wqm.f32(float %left); ret float %left }";
    let code = "v_mov_b32 v0, v0 quad_perm:[0,0,0,0]";
    judge("gfx900", ir, code, &[("[0,0,0,0]", "[1,1,1,1]", "the result in v0")]);
    let derivative = check("gfx900", &ir.replace("ret float %left", "ret float %unused"), code);
    assert!(matches!(derivative.verdict, Verdict::Wrong { .. }), "{:?}", derivative.verdict);
}

#[test]
fn a_promise_that_the_inputs_break_excuses_the_code() {
    let ir = "define amdgpu_vs float @main(ptr addrspace(1) %p) {
        %small = load i32, ptr addrspace(1) %p, !range !0; %low = and i32 %small, 3; %r = bitcast i32 %low to float; ret float %r }
        !0 = !{i32 0, i32 4}";
    judge(
        "gfx900",
        ir,
        "global_load_dword v0, v[0:1], off; s_waitcnt vmcnt(0)",
        &[("vmcnt(0)", "vmcnt(0); v_and_b32 v0, 1, v0", "the result in v0")],
    );
    let ir = "define amdgpu_vs float @main(float %a, float %b) {
        %less = fcmp olt float %a, %b; %r = select nnan nsz i1 %less, float %a, float %b; ret float %r }";
    judge("gfx900", ir, "v_min_f32 v0, v0, v1", &[("v_min", "v_max", "the result in v0")]);
}

#[test]
fn calls_are_followed() {
    let ir = "define internal float @least(float %a, float %b) { entry:; %less = fcmp olt float %a, %b; br i1 %less, label %first, label %second
          first:; ret float %a; second:; ret float %b }
        define amdgpu_vs float @main(float %x, float %y, float %z) {
          %p = call float @least(float %x, float %y); %q = call float @least(float %p, float %z); ret float %q }";
    let code = "v_cmp_lt_f32 vcc, v0, v1; v_cndmask_b32 v0, v1, v0, vcc; v_cmp_lt_f32 vcc, v0, v2; v_cndmask_b32 v0, v2, v0, vcc";
    let report = judge("gfx900", ir, code, &[("vcc, v0, v2", "vcc, v1, v2", "the result in v0")]);
    assert_eq!((report.function.as_str(), report.blocks_reached, report.blocks), ("main", 9, 9));
}
