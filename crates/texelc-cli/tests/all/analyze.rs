//! `texelc analyze`, and what serves it in the other commands.

use serde_json::{Value, json};

use crate::sandbox::Sandbox;

const EARLY: &str =
    "top: buffer_load_dword v1, off, s[0:3], 0\ns_cbranch_scc0 use\ns_waitcnt vmcnt(0)
    use: v_add_f32 v0, v0, v1\ns_cbranch_scc1 top\ns_endpgm";

fn functions(stdout: &str) -> Vec<Value> {
    serde_json::from_str::<Value>(stdout).unwrap()["functions"].as_array().unwrap().clone()
}

fn example(sandbox: &Sandbox, name: &str) {
    let path = format!("{}/../../examples/{name}", env!("CARGO_MANIFEST_DIR"));
    sandbox.write(name.rsplit('/').next().unwrap(), std::fs::read(path).unwrap());
}

#[test]
fn every_form_of_the_code_gives_the_same_finding() {
    let sandbox = Sandbox::new();
    sandbox.write("e.s", EARLY);
    for (form, file) in [("obj", "e.o"), ("raw", "e.bin"), ("hex", "e.txt")] {
        sandbox.run(&format!("asm e.s --gpu vega --emit {form} -o {file}")).ok();
    }
    for arguments in ["e.s --gpu vega", "e.o", "e.bin --gpu vega", "e.txt --gpu vega"] {
        let run = sandbox.run(&format!("analyze {arguments} --json"));
        run.fails(1, "findings: 1");
        let function = &functions(&run.stdout)[0];
        let finding = &function["findings"][0];
        assert_eq!(
            [&finding["rule"], &finding["cause"], &finding["instruction"]],
            [&json!("missing-wait"), &json!(0), &json!(3)]
        );
        assert_eq!(function["loops"], json!([{ "header": 0, "parent": null, "depth": 1 }]));
        assert_eq!(function["blocks"][0]["successors"], json!([1, 2]));
        assert_eq!(function["listing"][1]["text"], "s_cbranch_scc0 B2");
        assert_eq!(function["listing"][1]["live"], "s0-3 v0-1");
    }
    let text = sandbox.run("analyze e.o").stdout;
    for part in [
        "000000  buffer_load_dword",
        "000010  v_add_f32",
        "wait for vmcnt(0)",
        "B0: starts a loop",
        "<- missing-wait",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    assert!(sandbox.run("analyze e.o --emit dot").stdout.contains("f0b2 -> f0b0"));
}

#[test]
fn an_object_has_the_figures_of_its_compilation() {
    let sandbox = Sandbox::new();
    example(&sandbox, "blur/blur.frag.spv");
    for gpu in ["gfx900", "gfx1030 --wave-size 64", "gfx1100", "gfx1200 --wave-size 64"] {
        let stats = sandbox.run(&format!("compile blur.frag.spv --gpu {gpu} -o b.o --json")).ok();
        let stats = &serde_json::from_str::<Value>(&stats).unwrap()["shaders"][0];
        for input in [format!("blur.frag.spv --gpu {gpu}"), "b.o".into()] {
            let found = &functions(&sandbox.run(&format!("analyze {input} --json")).ok())[0];
            for key in ["wave_size", "instructions", "code_bytes", "occupancy", "cycles", "vgprs"] {
                assert_eq!(found[key], stats[key], "{key} of {input} on {gpu}");
            }
            assert!(found["most_live_vgprs"].as_u64() <= stats["vgprs"].as_u64());
        }
    }
}

#[test]
fn occupancy_names_its_limit() {
    let sandbox = Sandbox::new();
    sandbox.write("v.s", "v_mov_b32 v99, 0\ns_endpgm");
    sandbox.write("s.s", "s_mov_b32 s99, 0\ns_endpgm");
    sandbox.write(
        "k.ll",
        "@tile = addrspace(3) global [8192 x i32] undef
         define amdgpu_kernel void @k(i32 %at) \"amdgpu-flat-work-group-size\"=\"64,64\" {
           %place = getelementptr i32, ptr addrspace(3) @tile, i32 %at
           store volatile i32 1, ptr addrspace(3) %place
           ret void
         }",
    );
    sandbox.run("compile k.ll --gpu gfx900 --os amdhsa -o k.hsaco").ok();
    let found = functions(&sandbox.run("analyze v.s s.s k.hsaco a.ll --gpu gfx900 --json").ok());
    let limits: Vec<_> =
        found.iter().map(|each| json!([each["occupancy"], each["limited_by"]])).collect();
    assert_eq!(json!(limits), json!([[2, "vgprs"], [7, "sgprs"], [1, "lds"], [10, null]]));
    assert_eq!(found[0]["vgprs_for_more_waves"], 84);
}

#[test]
fn a_page_holds_every_gpu_and_keeps_names_as_text() {
    let sandbox = Sandbox::new();
    example(&sandbox, "sample.ll");
    let source = String::from_utf8(sandbox.read("sample.ll")).unwrap();
    sandbox.write("n.ll", source.replace("@main", "@\"<script>\\22&\""));
    sandbox.run("analyze n.ll --gpu rdna2,rdna4 -o page.html").ok();
    let page = String::from_utf8(sandbox.read("page.html")).unwrap();
    assert!(
        page.contains("n.ll:&lt;script&gt;&quot;&amp;</h1>")
            && page.contains("<summary>image_sample")
    );
    assert_eq!(["<script>", "<section", "<h1"].map(|tag| page.matches(tag).count()), [1, 2, 1]);
    assert!(sandbox.run("analyze n.ll --gpu rdna2 --emit dot").ok().contains(r#"<script>\"&amp;"#));
}

#[test]
fn bad_input_has_its_own_status_and_leaves_no_file() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.s", "s_endpmg");
    sandbox.write("g.frag", "#version 450\nvoid main() {}");
    sandbox.write("empty", "");
    sandbox.write("nul.s", format!("{EARLY}\0"));
    sandbox.run("compile a.ll --gpu gfx900 -o a.o").ok();
    for (arguments, message) in [
        ("bad.s a.ll --gpu gfx900", "s_endpgm"),
        ("bad.s", "--gpu"),
        ("nul.s --gpu gfx900", "nul.s:6"),
        ("g.frag", "glslangValidator"),
        ("empty --gpu gfx900", "no code"),
        ("a.o --gpu gfx1030", "is for gfx900"),
        ("a.o --function other", "choose from \"main\""),
    ] {
        sandbox.run(&format!("analyze {arguments} -o out.html")).fails(2, message);
    }
    assert!(!sandbox.path("out.html").exists());
    sandbox.write("odd", "ffffffff bf810000");
    sandbox.run("analyze odd --gpu gfx900").fails(0, "no known instruction");
}

#[test]
fn lines_mark_the_listing_and_leave_the_code_alone() {
    let sandbox = Sandbox::new();
    let marked = sandbox.run("compile a.ll --gpu gfx900 --lines").ok();
    assert!(marked.contains("; line 3: %y = fadd float %x, %x\n\tv_add_f32"), "{marked}");
    assert!(
        marked.contains("; SPI_SHADER_PGM_RSRC1_PS\n") && marked.contains("; SPI_PS_INPUT_ENA\n")
    );
    example(&sandbox, "blur/blur.frag.spv");
    sandbox.write("debug.ll", include_bytes!("../data/debug.ll"));
    sandbox.write("debug.bc", include_bytes!("../data/debug.bc"));
    for (file, mark) in [
        ("debug.ll", "; inner.h:7\n\tv_mul"),
        ("debug.bc", "; inner.h:7\n\tv_mul"),
        ("debug.bc", "; tint.c:3\n\tv_add"),
        ("blur.frag.spv", "; blur.frag:"),
    ] {
        let [plain, marked] = ["", " --lines"]
            .map(|flag| sandbox.run(&format!("compile {file} --gpu gfx1100{flag}")).ok());
        assert!(marked.contains(mark), "{marked}");
        let code =
            |text: &str| text.lines().filter(|line| !line.starts_with(';')).collect::<String>();
        assert_eq!(code(&plain), code(&marked));
    }
}

#[test]
fn a_part_of_a_dump_is_listed_with_its_operands() {
    let sandbox = Sandbox::new();
    // A branch leads past the first s_endpgm.
    sandbox.write("dump", "12345678 bf840001 bf810000 d5030001 200204f2 bf810000 12345678");
    let json = sandbox.run("disasm dump --gpu navi21 --offset 0x4 --until-end --json").ok();
    let lines = &serde_json::from_str::<Value>(&json).unwrap()["sections"][0]["lines"];
    assert_eq!((lines.as_array().unwrap().len(), &lines[0]["branch_target"]), (4, &json!(12)));
    assert_eq!(lines[2]["results"], json!([{ "kind": "vgpr", "first": 1, "count": 1 }]));
    assert_eq!(
        lines[2]["sources"][0],
        json!({ "kind": "inline", "bits": "0x3f800000", "modifiers": ["neg"] })
    );
    assert_eq!(
        sandbox.run("disasm dump --gpu navi21 --offset 8 --length 4 --no-bytes").ok(),
        "; gfx1030, wave32\n\ts_endpgm\n"
    );
    sandbox.run("disasm dump --gpu navi21 --offset 99").fails(1, "no code in that part");
}

#[test]
fn the_wave_size_is_told_from_the_code() {
    let sandbox = Sandbox::new();
    for (size, text) in [
        (64, "v_cmp_eq_u32 s[2:3], 0, v0\ns_and_b64 s[0:1], s[0:1], s[2:3]"),
        (64, "s_and_saveexec_b64 s[0:1], vcc"),
        (32, "v_cmp_eq_u32 s2, 0, v0\ns_and_b32 s0, s0, s2\ns_mov_b64 s[4:5], 0"),
    ] {
        sandbox.write("w.s", text);
        sandbox.run(&format!("asm w.s --gpu gfx1030 --wave-size {size} --emit raw")).ok();
        assert!(
            sandbox
                .run("disasm w.bin --gpu gfx1030")
                .ok()
                .starts_with(&format!("; gfx1030, wave{size}")),
            "{text}"
        );
        assert_eq!(
            functions(&sandbox.run("analyze w.s --gpu gfx1030 --json").ok())[0]["wave_size"],
            size
        );
    }
}

#[test]
fn assembly_includes_files_and_takes_symbols() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("lib")).unwrap();
    sandbox.write("lib/pause.inc", "\u{feff}.macro pause n\r\ns_nop \\n\r\n.endm\r\n");
    sandbox.write("m.s", ".include \"pause.inc\"\npause COUNT");
    assert_eq!(
        sandbox.run("asm m.s --gpu vega -I lib --defsym COUNT=0x3 --emit hex").ok(),
        "bf800003\n"
    );
    assert_eq!(sandbox.run("mc m.s -mcpu=gfx900 -Ilib -defsym=COUNT=3").ok(), "\ts_nop 3\n");
    sandbox.run("asm m.s --gpu vega").fails(1, "name one with -I");
    sandbox
        .run("asm m.s --gpu vega -I lib --defsym COUNT=1<<20")
        .fails(1, "at pause.inc:2, in the macro pause");
}
