//! The compile API: what its results depend on, and what it refuses.

use texelc::{Compiler, Diagnostic, Gpu, Options, Os, Severity, compile};

pub fn options(gpu: &str) -> Options {
    Options::new(Gpu::from_name(gpu).unwrap())
}

const EMPTY: &str = "define amdgpu_cs void @main() {\n  ret void\n}\n";

fn chain(index: usize, length: usize) -> String {
    let step = |n| format!("  %v{} = fmul float %v{n}, {}.0\n", n + 1, index + n + 2);
    let body: String = (0..length).map(step).collect();
    format!("define amdgpu_ps float @f{index}(float %v0) {{\n{body}  ret float %v{length}\n}}\n")
}

/// Functions of different lengths, enough to be worth several threads.
fn many_functions() -> String {
    (0..40).map(|index| chain(index, 100 + 37 * (index % 7))).collect()
}

fn errors(source: &str, options: &Options) -> Vec<Diagnostic> {
    compile(source, options).unwrap_err()
}

#[test]
fn threads_and_earlier_inputs_do_not_change_the_bytes() {
    let (source, options) = (many_functions(), options("gfx1030"));
    let expected = compile(&source, &options).unwrap();
    assert!(
        expected.shaders.iter().enumerate().all(|(n, shader)| shader.name() == format!("f{n}"))
    );
    for threads in [0, 1, 3] {
        let mut compiler = Compiler::with_threads(threads);
        compiler.compile(EMPTY, &self::options("tahiti")).unwrap();
        compiler.compile(source.replace("amdgpu_ps", "amdgpu_gfx"), &options).unwrap_err();
        for _ in 0..2 {
            assert!(compiler.compile(&source, &options).unwrap().bytes == expected.bytes);
        }
    }
}

/// The front end and the optimizer leave their buffers to the next input, also when they fail.
#[test]
fn spirv_gives_the_same_code_after_other_modules() {
    let modules: [&[u8]; 3] = [
        include_bytes!("../../../../examples/blur/blur.frag.spv"),
        include_bytes!("../../../../examples/edges/edges.comp.spv"),
        include_bytes!("../../../../examples/plane/plane.frag.spv"),
    ];
    let (mut compiler, options) = (Compiler::new(), options("gfx1100"));
    let mut rng = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for module in modules.into_iter().cycle().take(60) {
        let mut damaged = module.to_vec();
        damaged[4 * rng.usize(module.len() / 8..module.len() / 4)] ^= 1;
        refused += u32::from(compiler.compile(damaged, &options).is_err());
        let again = compiler.compile(module, &options).unwrap();
        assert!(again.bytes == compile(module, &options).unwrap().bytes);
    }
    assert!(refused > 10);
}

/// One input fails in each step, and the others must get their own functions all the same.
#[test]
fn inputs_that_are_compiled_together_give_what_each_gives_alone() {
    // The long function frees the buffers that the others use after it.
    let many = many_functions() + &chain(40, 3500);
    let recursive = "define amdgpu_cs void @main() {\n  call void @f()\n  ret void\n}\n\
                     define void @f() {\n  call void @f()\n  ret void\n}\n";
    let half_refused = many.replacen("amdgpu_ps", "amdgpu_gfx", 20);
    let inputs =
        [EMPTY, "define", &many, recursive, "", &half_refused, &EMPTY.replace("main", "last")];
    let mut options = options("gfx1030");
    options.print_after = [texelc::Pass::Lower, texelc::Pass::Encode].into_iter().collect();
    let essence = |result: Result<texelc::Output, _>| result.map(|it| (it.bytes, it.warnings));

    let (mut compiler, mut traces) = (Compiler::new(), String::new());
    let alone = inputs.map(|input| {
        let result = essence(compiler.compile(input, &options));
        traces += compiler.trace();
        result
    });
    assert_eq!(alone.each_ref().map(Result::is_ok), [true, false, true, false, true, false, true]);
    let together = compiler.compile_together(&inputs.map(str::as_bytes), &options);
    assert!(together.into_iter().map(essence).eq(alone));
    assert!(compiler.trace() == traces);
}

/// A compiler remembers the lines and the callees of earlier inputs, where the same words may have
/// meant other types, attributes or globals.
#[test]
fn a_line_of_an_earlier_input_is_read_with_todays_meaning() {
    let source = |pair: &str, denormals: &str, table: &str| {
        format!(
            "%pair = type {pair}
@table = addrspace(4) constant [2 x float] {table}
define amdgpu_ps float @main(ptr addrspace(4) inreg %p, i32 %i, float %x) #0 {{
  %a = getelementptr %pair, ptr addrspace(4) %p, i32 %i, i32 1
  %b = getelementptr float, ptr addrspace(4) @table, i32 %i
  %c = load float, ptr addrspace(4) %a, align 4
  %d = load float, ptr addrspace(4) %b, align 4
  %e = call float @llvm.sqrt.f32(float %c)
  %f = call float @llvm.fmuladd.f32(float %e, float %d, float %x)
  ret float %f
}}
attributes #0 = {{ \"denormal-fp-math-f32\"=\"{denormals}\" }}
"
        )
    };
    let mut inputs = vec![
        source("{ i32, float }", "ieee", "[float 1.0, float 2.0]").into_bytes(),
        source("{ <4 x i32>, float }", "preserve-sign", "[float 3.0, float 4.0]").into_bytes(),
        many_functions().into_bytes(),
    ];
    let examples = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples");
    for name in ["sample.ll", "packed.ll", "shadow.ll", "fade.ll"] {
        inputs.push(std::fs::read(examples.join(name)).unwrap());
    }
    let (mut compiler, options) = (Compiler::new(), options("gfx1030"));
    let alone: Vec<_> =
        inputs.iter().map(|input| compile(input, &options).unwrap().bytes).collect();
    assert!(alone[0] != alone[1]);
    for index in (0..inputs.len()).chain((0..inputs.len()).rev()) {
        compiler.compile(&inputs[0][..inputs[0].len() / 2], &options).unwrap_err();
        assert!(
            compiler.compile(&inputs[index], &options).unwrap().bytes == alone[index],
            "{index}"
        );
    }
}

#[test]
fn every_function_that_fails_is_reported_at_its_line() {
    let source = format!(
        "define void @a() {{ ret void }}\n{EMPTY}define amdgpu_gfx void @b() {{ ret void }}"
    );
    let errors = errors(&source, &options("gfx900"));
    let lines: Vec<_> = errors.iter().map(|error| error.location.as_ref().unwrap().line).collect();
    assert_eq!(lines, [1, 5]);
    assert!(errors[1].message.contains("\"b\" is a callable function"));
}

#[test]
fn a_missing_gpu_is_reported_with_what_else_is_unsupported() {
    let errors = errors("define i32 @f() { ret i32 0 }", &Options::default());
    assert!(errors[0].help.as_ref().unwrap().contains("gfx1030"));
    assert!(errors[1].message.contains("callable function"));
}

#[test]
fn the_caller_overrides_the_input() {
    let source = r#"target triple = "amdgcn-amd-amdpal"
        define amdgpu_cs void @f() "target-cpu"="gfx1100" "target-features"="+wavefrontsize64" { ret void }"#;
    let summary = |options: &Options| {
        let output = compile(source, options).unwrap();
        let target = output.shaders[0].target();
        (target.gpu().name(), target.wave_size(), output.bytes[7], output.warnings.len())
    };
    assert_eq!(summary(&Options::default()), ("gfx1100", 64, 65, 0));
    let mut options = options("gfx1030");
    (options.features, options.os) = ("+wavefrontsize32".into(), Some(Os::Mesa3d));
    assert_eq!(summary(&options), ("gfx1030", 32, 66, 1));
}

#[test]
fn a_misspelt_feature_gets_a_suggestion() {
    let mut options = options("gfx1030");
    options.features = "+wavefrontsize46".into();
    let warning = &compile(EMPTY, &options).unwrap().warnings[0];
    assert_eq!(warning.severity, Severity::Warning);
    assert_eq!(warning.help.as_deref(), Some("did you mean wavefrontsize64?"));
}

#[test]
fn unsupported_forms_are_refused_with_their_cause() {
    let shader = |params: &str, attributes: &str, body: &str| {
        format!("define amdgpu_vs void @f({params}) {attributes} {{\n{body}\nret void }}")
    };
    let cases = [
        (shader("<45 x i32> inreg %a", "", ""), "more than 44 SGPRs"),
        (shader("", r#""amdgpu-flat-work-group-size"="9,3""#, ""), "cannot be \"9,3\""),
        (shader("bfloat %a", "", "%b = call bfloat @llvm.amdgcn.fract(bfloat %a)"), "bfloat"),
        (
            shader(
                "i1 %c",
                "",
                "br label %l\nl: %p = alloca i32, addrspace(5)\nstore volatile i32 0, ptr addrspace(5) %p\nbr i1 %c, label %l, label %e\ne:",
            ),
            "alloca inside a loop",
        ),
        (format!("target triple = \"amdgcn-amd-amdhsa\"\n{EMPTY}"), "HSA"),
        (
            shader(
                "",
                "",
                &(0..9000)
                    .map(|n| format!("%s{n} = insertvalue [1000 x i32] undef, i32 1, 0\n"))
                    .collect::<String>(),
            ),
            "structures are split",
        ),
    ];
    for (source, cause) in cases {
        let error = &errors(&source, &options("gfx900"))[0];
        assert!(error.message.contains(cause) && error.help.is_some(), "{error}");
    }
}

#[test]
fn a_retired_call_takes_its_dimension_from_a_hint() {
    let source = "define amdgpu_ps float @f(<8 x i32> inreg %image, <2 x i32> %at) {
        %t = call float @llvm.amdgcn.image.load.f32.v2i32.v8i32(<2 x i32> %at, <8 x i32> %image, i32 1, i1 0, i1 0, i1 0, i1 0)
        ret float %t
    }";
    assert!(compile(source, &options("gfx900")).is_ok());
    let mut options = options("gfx1030");
    options.emit = texelc::Emit::Assembly;
    assert!(errors(source, &options)[0].message.contains("2d"));
    options.dim_hints.push(texelc::DimHint::new(None, texelc::Dim::D2));
    let assembly = String::from_utf8(compile(source, &options).unwrap().bytes).unwrap();
    assert!(assembly.contains("dim:SQ_RSRC_IMG_2D"));
}

#[test]
fn occupancy_counts_lds_and_whole_workgroups() {
    // The figures are llc's, but for the last: llc leaves out a variable that the loader places.
    for (gpu, linkage, bytes, threads, waves) in [
        ("gfx1030", "internal", 32768, 64, 2),
        ("gfx1030", "internal", 4, 64, 16),
        ("gfx900", "internal", 16384, 256, 4),
        ("gfx900", "internal", 4, 1024, 8),
        ("gfx1030", "external", 32768, 64, 2),
    ] {
        let initializer = if linkage == "internal" { "poison" } else { "" };
        let source = format!(
            "@shared = {linkage} addrspace(3) global [{bytes} x i8] {initializer}
             define amdgpu_cs void @main(i8 %x) \"amdgpu-flat-work-group-size\"=\"{threads},{threads}\" {{
               store i8 %x, ptr addrspace(3) @shared
               ret void
             }}"
        );
        let shader = &compile(&source, &options(gpu)).unwrap().shaders[0];
        assert_eq!(shader.statistics().occupancy, waves, "{gpu} {source}");
    }
}

#[test]
fn a_listing_reassembles_whatever_its_symbols_are_called() {
    for name in ["v0", "exec", "s200", "vcc_lo", "ttmp1", "off", "lit", "scc", "v1.l", "v", "a b"] {
        let source = format!(
            "@\"{name}\" = external addrspace(4) constant i32
             define amdgpu_ps i32 @main() {{
               %v = load i32, ptr addrspace(4) @\"{name}\"
               ret i32 %v
             }}"
        );
        let mut options = options("gfx900");
        options.emit = texelc::Emit::Object;
        let output = compile(&source, &options).unwrap();
        let listed = texelc::disassemble(&output.bytes, texelc::CodeFormat::Elf, None).unwrap();
        options.emit = texelc::Emit::Assembly;
        for text in [listed[0].to_string().into_bytes(), compile(&source, &options).unwrap().bytes]
        {
            let target = output.shaders[0].target();
            let again = texelc::assemble(&text, target)
                .unwrap_or_else(|errors| panic!("{name}: {errors:?}"));
            assert!(again.needs_relocation(), "{name}");
            assert_eq!(again.code().len(), output.shaders[0].code().len(), "{name}");
        }
    }
}
