//! `texelc compile`, `gpus` and `completions`.

use serde_json::Value;

use crate::sandbox::{Run, SHADER, Sandbox};

#[test]
fn the_examples_compile_and_verify_on_old_and_new_gpus() {
    let sandbox = Sandbox::new();
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");
    let examples = [
        ("sample", "image_sample "),
        ("shadow", "image_gather4_c_lz"),
        ("row-sum", "image_store"),
        ("packed", "image_sample_d"),
    ];
    for (name, instruction) in examples {
        for gpu in ["gfx900", "gfx1201"] {
            let run = |command| {
                Run::of(sandbox.command(command).args([
                    &format!("{folder}/{name}.ll"),
                    "--gpu",
                    gpu,
                ]))
                .ok()
            };
            assert!(run("compile").contains(instruction), "{name} on {gpu}");
            run("verify");
        }
    }
}

#[test]
fn verify_takes_the_wave_size_as_compile_does() {
    let sandbox = Sandbox::new();
    let source = "define amdgpu_ps i32 @size() {
        %size = call i32 @llvm.amdgcn.wavefrontsize()
        ret i32 %size
    }";
    sandbox.write("size.ll", source);
    sandbox.run("compile size.ll --gpu gfx1030 --wave-size 64 -o size.o").ok();
    let verify = |size| sandbox.run(&format!("verify size.ll --object size.o --wave-size {size}"));
    assert!(verify(64).ok().contains("ok"));
    assert!(verify(32).stdout.contains("wrong"));
}

#[test]
fn the_extension_of_the_output_picks_its_form() {
    let sandbox = Sandbox::new();
    for (name, start) in [("x.o", "\x7fELF"), ("x.mir", "--- |"), ("x.s", "\t.")] {
        sandbox.run(&format!("compile a.ll --gpu GFX1030 -o {name}")).ok();
        assert!(sandbox.read(name).starts_with(start.as_bytes()), "{name}");
    }
}

#[test]
fn files_as_people_bring_them_give_the_same_code() {
    let sandbox = Sandbox::new();
    let expected = sandbox.run("compile a.ll --gpu tonga").ok();
    let windows = format!("\u{feff}{}", SHADER.replace('\n', "\r\n"));
    let variants = [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into_bytes(),
        SHADER.replace(' ', "\u{a0}").replace("doubles", "удваивает").into_bytes(),
        SHADER.replace(' ', "\t").trim_end().into(),
    ];
    for bytes in variants {
        sandbox.write("шейдер.ll", bytes);
        assert_eq!(sandbox.run("compile шейдер.ll --gpu Tonga").ok(), expected);
    }
}

#[test]
fn a_bad_file_does_not_stop_a_batch() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.ll", SHADER.replace("fadd", "fodd"));
    sandbox.write("z.ll", SHADER);
    for jobs in [1, 3] {
        let run = sandbox.run(&format!(
            "compile a.ll bad.ll absent.ll z.ll --gpu gfx900 --emit obj -j{jobs} -o out{jobs}"
        ));
        run.fails(1, "2 of 4 files");
        assert!(
            run.stderr.find("bad.ll:3:8").unwrap()
                < run.stderr.find("cannot read absent.ll").unwrap()
        );
        assert_eq!(sandbox.list(&format!("out{jobs}")), ["a.o", "z.o"]);
    }
    assert_eq!(sandbox.read("out1/a.o"), sandbox.read("out3/z.o"));
}

#[test]
fn no_output_replaces_an_input_or_another_output() {
    let sandbox = Sandbox::new();
    sandbox.run("compile a.ll --gpu gfx900 -o ./a.ll").fails(1, "would replace the input");
    sandbox.run("compile a.ll sub/a.ll --gpu gfx900 -o out").fails(1, "would both be written");
    assert_eq!((sandbox.read("a.ll"), sandbox.list("")), (SHADER.into(), vec!["a.ll".into()]));
}

#[test]
fn statistics_come_as_text_and_as_json() {
    let sandbox = Sandbox::new();
    sandbox.write("b.ll", SHADER.replace("@main", "@\"x\\22\\0Ay\""));
    let text = sandbox.run("compile a.ll b.ll --gpu gfx1030 --stats").ok();
    assert_eq!(text.lines().count(), 3);
    let json = sandbox.run("compile b.ll --gpu gfx1030 --wave-size 64 --stats=json").ok();
    let shader = &serde_json::from_str::<Value>(&json).unwrap()["shaders"][0];
    assert_eq!(shader["function"], "x\"\ny");
    assert_eq!(
        ["wave_size", "instructions", "code_bytes", "vgprs"].map(|key| &shader[key]),
        [64, 1, 4, 1]
    );
    assert_eq!(sandbox.list(""), ["a.ll", "b.ll"]);
}

#[test]
fn misspellings_get_suggestions() {
    let sandbox = Sandbox::new();
    sandbox.run("compile a.ll --gpu tongo").fails(2, "did you mean tonga?");
    sandbox.run("compile a.ll --stast").fails(2, "'--stats'");
    sandbox.run("compiel").fails(2, "'compile'");
}

#[test]
fn other_languages_are_named() {
    let sandbox = Sandbox::new();
    let files: [(&[u8], &str); 3] = [
        (b"\x03\x02\x23\x07\0\0\x01\0", "SPIR-V"),
        (b"#version 450\nvoid main() {}\n", "GLSL"),
        (b"target triple = \"x86_64-pc-linux-gnu\"\n", "x86_64"),
    ];
    for (bytes, name) in files {
        sandbox.write("other", bytes);
        sandbox.run("compile other --gpu gfx900").fails(1, name);
    }
}

#[test]
fn gpus_are_listed_with_their_other_names() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox
            .run("gpus")
            .ok()
            .lines()
            .any(|line| line.starts_with("gfx802") && line.contains("tonga"))
    );
    let json: Value = serde_json::from_str(&sandbox.run("gpus --json").ok()).unwrap();
    assert_eq!(json["gpus"][0]["name"], "gfx600");
}

#[test]
fn every_command_has_examples_and_completions() {
    let sandbox = Sandbox::new();
    let (help, script) = (sandbox.run("--help").ok(), sandbox.run("completions bash").ok());
    let listed = help
        .split_once("Commands:\n")
        .unwrap()
        .1
        .lines()
        .map_while(|line| line.split_whitespace().next());
    let commands: Vec<&str> = listed.filter(|&command| command != "help").collect();
    assert!(commands.contains(&"compile"));
    for command in commands {
        assert!(sandbox.run(&format!("{command} --help")).ok().contains("Examples:"), "{command}");
        assert!(script.contains(&format!("texelc,{command})")), "{command}");
    }
}

#[test]
fn a_batch_sees_through_other_spellings_of_a_file() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("b")).unwrap();
    ["a.bc", "a.s"].iter().for_each(|name| sandbox.write(name, SHADER));
    sandbox.run("compile a.ll b/../a.bc --gpu gfx900 --emit obj").fails(1, "would both be written");
    sandbox.run("compile a.ll ./a.s --gpu gfx900").fails(1, "would replace the input ./a.s");
    assert_eq!(sandbox.list("."), ["a.bc", "a.ll", "a.s", "b"]);
}

#[test]
fn passes_can_be_listed_skipped_and_timed() {
    let sandbox = Sandbox::new();
    let body = "%p = fmul contract float %x, %y\n%s = fadd contract float %p, %y\nret float %s";
    sandbox.write("b.ll", format!("define amdgpu_ps float @f(float %x, float %y) {{\n{body}\n}}"));
    let run = |flags: &str| sandbox.run(&format!("compile b.ll --gpu gfx1030 {flags}"));

    let listed = run("--print-after=combine");
    assert_eq!(listed.stderr.matches("== ").count(), 1, "{}", listed.stderr);
    assert!(listed.stderr.starts_with("== @f after combine") && listed.stderr.contains("v_fma"));
    assert_eq!(listed.stdout, run("-O2").ok());
    assert!(run("--print-after=all").stderr.contains("== @f after select"));

    assert!(listed.stdout.contains("v_fma") && !run("--skip=combine").ok().contains("v_fma"));
    run("--skip=select").fails(2, "combine");
    assert!(run("--time-passes").stderr.contains("divergence"));
}
