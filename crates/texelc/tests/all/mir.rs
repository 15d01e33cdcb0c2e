//! The legalizer and the MIR printer.

use texelc::{Diagnostic, Dialect, Emit, Os};

use crate::compile::options;

/// The MIR without the numbers of its virtual registers, and the warnings.
pub fn mir_with(gpu: &str, os: Os, dialect: Dialect, source: &str) -> (String, Vec<Diagnostic>) {
    let mut options = options(gpu);
    (options.os, options.emit) = (Some(os), Emit::Mir(dialect));
    let output = texelc::compile(source, &options).unwrap();
    let text = String::from_utf8(output.bytes).unwrap();
    let parts: Vec<&str> =
        text.split('%').map(|part| part.trim_start_matches(char::is_numeric)).collect();
    (parts.join("%"), output.warnings)
}

fn mir(gpu: &str, source: &str) -> String {
    let (text, warnings) = mir_with(gpu, Os::None, Dialect::Llvm22, source);
    assert_eq!(warnings, []);
    text
}

#[track_caller]
pub fn assert_lines(text: &str, expected: &[&str]) {
    let mut rest = text;
    for part in expected {
        rest = rest
            .split_once(part)
            .unwrap_or_else(|| panic!("{part:?} is not in its place in\n{text}"))
            .1;
    }
}

/// A shader that stores the result of one sample.
fn sample(name: &str, result: &str, dmask: u32, address: &[&str], status: u32) -> String {
    let address: Vec<String> =
        address.iter().enumerate().map(|(n, ty)| format!("{ty} %a{n}")).collect();
    let address = address.join(", ");
    format!(
        "define amdgpu_ps void @f(<8 x i32> inreg %i, <4 x i32> inreg %s, {address}, ptr addrspace(1) %out) {{
           %r = call {result} @llvm.amdgcn.image.{name}(i32 {dmask}, {address}, <8 x i32> %i, <4 x i32> %s, i1 0, i32 {status}, i32 0)
           store {result} %r, ptr addrspace(1) %out
           ret void
         }}"
    )
}

#[test]
fn addresses_are_contiguous_scattered_or_partly_scattered() {
    let source = sample("sample.d.2d", "float", 1, &["float"; 6], 0);
    let address = |gpu| {
        mir(gpu, &source)
            .split_once("2d), 1, ")
            .unwrap()
            .1
            .split_once(", %(<8")
            .unwrap()
            .0
            .to_owned()
    };
    let contiguous = "%(<6 x s32>), $noreg, $noreg, $noreg, $noreg, $noreg";
    assert_eq!([address("gfx900"), address("gfx1010")], [contiguous; 2]);
    assert_eq!(address("gfx1030"), ["%(s32)"; 6].join(", "));
    assert_eq!(address("gfx1100"), "%(s32), %(s32), %(s32), %(s32), %(<2 x s32>), $noreg");
    assert_eq!(address("gfx1200"), "%(s32), %(s32), %(s32), %(<3 x s32>), $noreg, $noreg");
}

#[test]
fn each_direction_of_16_bit_gradients_starts_a_dword() {
    let text = mir("gfx1030", &sample("sample.d.1d", "float", 1, &["half", "half", "float"], 0));
    assert_lines(
        &text,
        &[
            "G_IMPLICIT_DEF",
            "G_BUILD_VECTOR %(s16)",
            "G_BUILD_VECTOR %(s16)",
            "G_BITCAST %(s32)",
            "0, 0, 0, 2 ::",
        ],
    );
}

#[test]
fn results_are_as_wide_as_the_hardware_writes() {
    let cases = [
        ("gfx900", "<4 x float>", 0b0101, 0, "(<2 x s32>) = G_AMDGPU_INTRIN_IMAGE_LOAD "),
        ("gfx900", "<4 x half>", 0b0111, 0, "(<4 x s16>) = G_AMDGPU_INTRIN_IMAGE_LOAD_D16"),
        ("tonga", "<4 x half>", 0b0111, 0, "(<3 x s32>) = G_AMDGPU_INTRIN_IMAGE_LOAD_D16"),
        ("gfx900", "{ <4 x half>, i32 }", 15, 2, "(<3 x s32>) = G_AMDGPU_INTRIN_IMAGE_LOAD_D16"),
        (
            "gfx900",
            "{ <4 x float>, i32 }",
            0,
            1,
            "(<2 x s32>) = G_AMDGPU_INTRIN_IMAGE_LOAD intrinsic(@llvm.amdgcn.image.sample.1d), 1,",
        ),
    ];
    for (gpu, result, dmask, status, expected) in cases {
        assert_lines(
            &mir(gpu, &sample("sample.1d", result, dmask, &["float"], status)),
            &[expected],
        );
    }
    assert!(!mir("gfx900", &sample("sample.1d", "float", 0, &["float"], 0)).contains("IMAGE"));
}

#[test]
fn stored_halves_are_laid_out_for_the_gpu() {
    let source = "define amdgpu_ps void @f(<8 x i32> inreg %i, <3 x half> %d, i32 %x) {
        call void @llvm.amdgcn.image.store.1d(<3 x half> %d, i32 7, i32 %x, <8 x i32> %i, i32 0, i32 0)
        ret void
    }";
    for (gpu, data) in [("tonga", "<3 x s32>"), ("gfx810", "<3 x s32>"), ("gfx900", "<4 x s16>")] {
        assert_lines(&mir(gpu, source), &[&format!("store.1d), %({data}), 7,")]);
    }
}

#[test]
fn a_float_bias_becomes_a_half_except_in_llvm_14_which_is_warned_of() {
    let source = sample("sample.b.1d", "float", 1, &["float", "half"], 0);
    assert_lines(&mir("gfx900", &source), &["(s16) = G_FPTRUNC", "G_BUILD_VECTOR %(s16)"]);
    let (text, warnings) = mir_with("gfx900", Os::None, Dialect::Llvm14, &source);
    assert_lines(
        &text,
        &["G_BITCAST %(s32)", "G_BUILD_VECTOR_TRUNC", "from custom \"ImageResource\""],
    );
    assert!(warnings[0].message.contains("bias"));
}

#[test]
fn llvm_19_scatters_only_from_three_dwords() {
    let source = sample("sample.2d", "float", 1, &["float"; 2], 0);
    assert_lines(&mir("gfx1030", &source), &["2d), 1, %(s32), %(s32),"]);
    assert_lines(
        &mir_with("gfx1030", Os::None, Dialect::Llvm19, &source).0,
        &["2d), 1, %(<2 x s32>), $noreg,"],
    );
}

#[test]
fn what_llc_cannot_finish_is_marked_and_explained() {
    let cases = [
        ("br label %next\nnext: %r = add i64 %a, 1", "a branch"),
        ("%r = udiv i64 %a, 3", "G_UDIV on s64"),
    ];
    for (body, cause) in cases {
        let source = format!("define amdgpu_vs i64 @f(i64 %a) {{\n{body}\nret i64 %r }}");
        let (text, warnings) = mir_with("gfx900", Os::None, Dialect::Llvm22, &source);
        assert_lines(&text, &["legalized:       false", "failedISel:      true"]);
        assert!(warnings[0].message.ends_with(cause), "{}", warnings[0]);
        assert_eq!(warnings[0].location.as_ref().unwrap().line, 2);
    }
    let unused = "define amdgpu_vs void @f(i64 %a) { %r = udiv i64 %a, 3 ret void }";
    assert_lines(&mir("gfx900", unused), &["failedISel:      false"]);
}

#[test]
fn aggregates_are_split_and_indices_scaled() {
    let source = "define amdgpu_vs float @f(ptr addrspace(1) %p, i32 %i) {
        %q = getelementptr { i32, [2 x float] }, ptr addrspace(1) %p, i32 %i
        %s = load { i32, [2 x float] }, ptr addrspace(1) %q, align 16
        %r = extractvalue { i32, [2 x float] } %s, 1, 1
        ret float %r
    }";
    let text = mir("gfx900", source);
    assert_lines(
        &text,
        &[
            "i64 12",
            "i64 8",
            "G_SEXT",
            "G_MUL",
            "G_PTR_ADD",
            "G_PTR_ADD",
            "(load (s32), align 8, addrspace 1)",
        ],
    );
    assert_eq!(text.matches("G_LOAD").count(), 1);
}

#[test]
fn names_stay_text() {
    let text = mir(
        "gfx900",
        r#"define amdgpu_cs void @"a\0A...\22: b"() "k\0A"="\22" { "x y": ret void }"#,
    );
    assert_lines(
        &text,
        &[
            r#"@"a\0A...\22: b"() "k\0A"="\22""#,
            r#"name:            "a\U0000000A...\U00000022: b""#,
            "bb.1 (",
        ],
    );
}

#[test]
fn a_memory_operand_names_its_pointer_and_the_module_defines_it() {
    let source = "define amdgpu_ps void @main(ptr addrspace(1) %out, <8 x i32> %data) {
                    store <8 x i32> %data, ptr addrspace(1) %out
                    ret void
                  }";
    let expected = ["%out = load ptr addrspace(1)", "into %ir.out, align 32", "into %ir.out + 16,"];
    assert_lines(&mir("gfx900", source), &expected);
}

#[test]
fn three_halves_are_stored_as_each_gpu_wants_them() {
    let source = "define amdgpu_ps void @main(<8 x i32> inreg %image, i32 %x, <3 x half> %texel) {
        call void @llvm.amdgcn.image.store.1d.v3f16.i32(<3 x half> %texel, i32 7, i32 %x, <8 x i32> %image, i32 0, i32 0)
        ret void
      }";
    for (gpu, data) in [
        ("tonga", "(<3 x s32>) = G_BUILD_VECTOR"),
        ("gfx810", "(<3 x s32>) = G_BITCAST %(<6 x s16>)"),
        ("gfx900", "(<2 x s16>) = COPY $vgpr2\n    %:_(<4 x s16>) = G_CONCAT_VECTORS"),
    ] {
        assert_lines(&mir(gpu, source), &[data, "IMAGE_STORE_D16"]);
    }
}
