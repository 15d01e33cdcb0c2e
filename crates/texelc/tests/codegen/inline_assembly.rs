//! Inline assembly. The interpreter does not run it, so its code is held against plain IR that means the same.

use crate::assembly;
use texelc::{Gpu, Options, Verdict, VerifyOptions};

/// `body` computes `%r`, while the arguments stay alive around it.
fn shader(body: &str) -> String {
    format!(
        "define amdgpu_cs <3 x float> @main(<4 x i32> inreg %buffer, i32 inreg %s, i32 inreg %t, i32 %a, i32 %b) {{
  {body}
  %u = sub i32 %s, %t
  %k = add i32 %b, %u
  %first = insertelement <3 x i32> poison, i32 %r, i32 0
  %second = insertelement <3 x i32> %first, i32 %a, i32 1
  %third = insertelement <3 x i32> %second, i32 %k, i32 2
  %all = bitcast <3 x i32> %third to <3 x float>
  ret <3 x float> %all
}}"
    )
}

fn assert_means(gpus: &[&str], assembly: &str, plain: &str) {
    for gpu in gpus {
        let gpu = Gpu::from_name(gpu).unwrap();
        let mut options = Options::new(gpu);
        options.self_check = true;
        let object = texelc::compile(shader(assembly), &options)
            .unwrap_or_else(|error| panic!("{assembly}: {error:?}"));
        let found =
            texelc::verify(shader(plain), Some(&object.bytes), &VerifyOptions::new(gpu)).unwrap();
        assert!(
            matches!(found[0].verdict, Verdict::Agrees),
            "{gpu} {assembly}: {:?}",
            found[0].verdict
        );
    }
}

const GPUS: &[&str] = &["gfx600", "gfx900", "gfx90a", "gfx1010", "gfx1100", "gfx1200"];

#[test]
fn operands_of_each_kind() {
    let xor = "%r = xor i32 %a, %s";
    for call in [
        r#""v_xor_b32 $0, $2, $1", "=v,v,s""#,
        r#""v_xor_b32 $0, $2, $0", "=v,0,s""#,
        r#""v_mov_b32 $0, $2\0Av_xor_b32 ${0}, $0, $1", "=&v,v,r""#,
        r#""v_xor_b32 v1, s5, v0", "={v1},{v0},{s5}""#,
        r#""v_xor_b32 v0, m0, v0", "={v0},{v0},{m0}""#,
        r#""s_mov_b32 s4, $2\0Av_mov_b32 v1, s4\0Av_xor_b32 $0, v1, $1", "=v,v,s,~{v[0:1]},~{s4},~{scc}""#,
        // What it overwrites without saying so is kept free too.
        r#""s_mov_b32 s5, $2\0Av_mov_b32 v1, s5\0Av_xor_b32 $0, v1, $1", "=v,v,s""#,
    ] {
        assert_means(GPUS, &format!("%r = call i32 asm {call}(i32 %a, i32 %s)"), xor);
    }
    assert_means(
        GPUS,
        r#"%r = call i32 asm "s_add_i32 $0, $1, $2\0As_add_i32 $0, $0, ${3:n}", "=s,s,i,n"(i32 %s, i32 -100, i16 7)"#,
        "%r = sub i32 %s, 107",
    );
}

#[test]
fn several_outputs_and_lane_masks() {
    assert_means(
        GPUS,
        r#"%is = icmp ugt i32 %a, 9
  %all.0 = call {i32, i32, i1} asm "v_cndmask_b32 $0, 0, 5, $3\0As_lshl_b32 $1, $4, 1\0Av_cmp_lt_u32 $2, $4, $5", "=v,=s,=s,s,s,v"(i1 %is, i32 %s, i32 %b)
  %x = extractvalue {i32, i32, i1} %all.0, 0
  %y = extractvalue {i32, i32, i1} %all.0, 1
  %less = extractvalue {i32, i32, i1} %all.0, 2
  %r = select i1 %less, i32 %x, i32 %y"#,
        "%is = icmp ugt i32 %a, 9\n%x = select i1 %is, i32 5, i32 0\n%y = shl i32 %s, 1
  %less = icmp ult i32 %s, %b\n%r = select i1 %less, i32 %x, i32 %y",
    );
}

#[test]
fn loops_on_local_labels() {
    let call = r#"asm sideeffect "s_mov_b32 $1, 5\0Aagain:\0Av_lshlrev_b32 $0, 1, $0\0As_sub_u32 $1, $1, 1\0As_cmp_eq_u32 $1, 0\0As_cbranch_scc1 done\0As_branch again\0Adone:", "=v,=s,0""#;
    assert_means(
        GPUS,
        &format!(
            "%p = call {{i32, i32}} {call}(i32 %a)\n%x = extractvalue {{i32, i32}} %p, 0
  %q = call {{i32, i32}} {call}(i32 %x)\n%r = extractvalue {{i32, i32}} %q, 0"
        ),
        "%r = shl i32 %a, 10",
    );
}

/// The emulator finds a missing wait or cure.
#[test]
fn waits_and_hazards_are_the_compilers_business() {
    assert_means(
        GPUS,
        r#"%r = call i32 asm "v_readfirstlane_b32 s9, $1\0Abuffer_load_dword $0, off, $2, s9\0Av_not_b32 $0, $0", "=v,v,s,~{s9}"(i32 64, <4 x i32> %buffer)"#,
        "%x = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %buffer, i32 0, i32 64, i32 0)\n%r = xor i32 %x, -1",
    );
    assert_means(
        &GPUS[1..],
        r#"%x = xor i32 %a, %b
  %r = call i32 asm "v_mov_b32_dpp $0, $1 quad_perm:[0,1,2,3] row_mask:0xf bank_mask:0xf", "=v,v"(i32 %x)"#,
        "%r = xor i32 %a, %b",
    );
}

#[test]
fn it_is_never_called_wrong_unseen() {
    let source = shader(r#"%r = call i32 asm "v_not_b32 $0, $1", "=v,v"(i32 %a)"#);
    let found =
        texelc::verify(source, None, &VerifyOptions::new(Gpu::from_name("gfx900").unwrap()))
            .unwrap();
    assert!(matches!(found[0].verdict, Verdict::Undecided(_)));
}

#[test]
fn an_error_points_into_the_string() {
    let options = Options::new(Gpu::from_name("gfx900").unwrap());
    for (marked, cause) in [
        (r#"s_nop 0\0A^v_mvo_b32 $0, $1"#, "v_mvo_b32"),
        (r#"v_mov_b32 $0, $1\0A\09s_mov_b32 s0, ^$1"#, "inline assembly"),
        (r#"v_mov_b32 $0, ^$2"#, "none of the 2 operands"),
    ] {
        let line = format!(r#"%r = call i32 asm "{marked}", "=v,v"(i32 %a)"#);
        let error =
            texelc::compile(shader(&line.replace('^', "")), &options).unwrap_err().remove(0);
        let location = error.location.as_ref().unwrap();
        assert_eq!((location.line, location.column), (2, 3 + line.find('^').unwrap()), "{error}");
        assert!(error.message.contains(cause), "{error}");
    }
}

#[test]
fn what_the_compiler_cannot_follow_is_refused() {
    for (text, constraints, cause) in [
        ("s_setpc_b64 s[0:1]", "=v,v", "computed address"),
        ("s_branch elsewhere", "=v,v", "elsewhere"),
        ("s_branch 100", "=v,v", "no instruction of its own"),
        ("s_mov_b32 s0, far@abs32@lo", "=v,v", "symbol"),
        (".byte 1", "=v,v", "no instruction"),
        ("s_nop 0", "=a,v", "accumulation"),
        ("s_nop 0", "={scc},v", "scc"),
        ("s_nop 0", "=v,{exec_lo}", "exec"),
        ("s_nop 0", "=v,i", "no number"),
    ] {
        let source = shader(&format!(r#"%r = call i32 asm "{text}", "{constraints}"(i32 %a)"#));
        let error = assembly("gfx900", &source).unwrap_err();
        assert!(error.contains(cause), "{text}: {error}");
    }
}
