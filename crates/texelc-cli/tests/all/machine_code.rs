//! `texelc asm`, `disasm`, `mc` and `explain`.

use crate::sandbox::{Run, Sandbox};

const LOOP: &str = "; größe\n.globl main\nmain:\n\timage_sample v[4:7], v0, s[8:15], s[4:7] dmask:0xf\n\
    .Lagain:\n\ts_cbranch_scc1 .Lagain\n\ts_endpgm\n";
const LOOP_HEX: &str = "f0800f00 00220400 bf85ffff bf810000\n";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.s", LOOP);
    sandbox
}

#[test]
fn gfx6_code_round_trips_in_every_format() {
    let sandbox = sandbox();
    for (emit, file, flags) in [
        ("obj", "a.o", ""),
        ("raw", "a.bin", " --gpu TAHITI"),
        ("hex -o a.hex", "a.hex", " --gpu tahiti"),
    ] {
        sandbox.run(&format!("asm a.s --gpu tahiti --emit {emit}")).ok();
        let listing = sandbox.run(&format!("disasm {file}{flags}")).ok();
        assert!(
            listing.contains(".L8:\n\ts_cbranch_scc1 .L8 ")
                && listing.contains("; 000008: bf85ffff\n"),
            "{listing}"
        );
        sandbox.write("b.s", listing);
        assert_eq!(sandbox.run("asm b.s --gpu tahiti --emit hex").ok(), LOOP_HEX);
    }
}

#[test]
fn files_as_people_bring_them_give_the_same_code() {
    let sandbox = sandbox();
    let variants = |text: &str| -> [Vec<u8>; 4] {
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        [
            format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
            utf16,
            text.replace(' ', "\u{a0}").into(),
            text.trim_end().into(),
        ]
    };
    for source in variants(LOOP) {
        sandbox.write("ü.s", source);
        assert_eq!(sandbox.run("asm ü.s --gpu tahiti --emit hex").ok(), LOOP_HEX);
    }
    for hex in variants(LOOP_HEX) {
        sandbox.write("a.hex", hex);
        assert!(
            sandbox.run("disasm a.hex --gpu tahiti --no-bytes").ok().ends_with(".L8\n\ts_endpgm\n")
        );
    }
}

#[test]
fn json_describes_each_line() {
    let sandbox = sandbox();
    sandbox.write("a.s", "\"a\\\"b\": s_branch \"a\\\"b\"\n.long -1");
    sandbox.run("asm a.s --gpu gfx1100").ok();
    let document: serde_json::Value =
        serde_json::from_str(&sandbox.run("disasm a.o --json").ok()).unwrap();
    let expected = serde_json::json!({"version": 1, "gpu": "gfx1100", "wave_size": 32, "sections": [{"name": ".text", "lines": [
        {"offset": 0, "bytes": "ffffa0bf", "text": "s_branch 65535", "mnemonic": "s_branch", "labels": ["a\"b"], "branch_target": 0,
         "results": [], "sources": []},
        {"offset": 4, "bytes": "ffffffff", "text": ".long 0xffffffff ; no encoding of gfx1100 starts with these bits",
         "mnemonic": null, "labels": [], "branch_target": null, "results": null, "sources": null},
    ]}]});
    assert_eq!(document, expected);
}

#[test]
fn a_failure_reports_every_line_and_keeps_the_old_file() {
    let sandbox = sandbox();
    sandbox.write("a.s", "s_endpmg\ns_nop 0\ns_branch nowhere\n");
    sandbox.write("a.o", "old");
    for command in ["asm a.s --gpu gfx900", "mc -mcpu=gfx900 a.s -o a.o"] {
        let run = sandbox.run(command);
        run.fails(1, "a.s:1:1");
        run.fails(1, "a.s:3:10");
        assert_eq!(sandbox.read("a.o"), b"old");
    }
    assert!(sandbox.run("mc -mcpu=gfx900 a.s").stdout.contains("\ts_nop 0\n"));
}

#[test]
fn the_wrong_kind_of_file_is_named() {
    let sandbox = sandbox();
    sandbox.run("asm a.s --gpu tahiti").ok();
    sandbox.write("a.spv", [3, 2, 0x23, 7, 0, 0, 1, 0]);
    sandbox.write("cut.o", &sandbox.read("a.o")[..100]);
    sandbox.write("lds.s", "s_mov_b32 s0, lds@abs32@lo");
    sandbox.run("asm a.ll --gpu tahiti").fails(1, "this is LLVM IR");
    sandbox.run("asm a.o --gpu tahiti -o b.o").fails(1, "texelc disasm");
    sandbox.run("disasm a.spv --gpu tahiti").fails(1, "this is SPIR-V");
    sandbox.run("disasm a.s --gpu tahiti").fails(1, "texelc asm");
    sandbox.run("disasm - --gpu tahiti").fails(1, "holds no code");
    sandbox.run("disasm cut.o").fails(1, "cut short");
    sandbox.run("asm lds.s --gpu tahiti --emit raw").fails(1, "--emit obj");
}

#[test]
fn mc_prints_as_llvm_mc_does() {
    let sandbox = sandbox();
    let text = sandbox.run("mc -triple=amdgcn -mcpu=bonaire -show-encoding a.s").ok();
    assert!(
        text.contains("\ts_cbranch_scc1 .Lagain          ; encoding: [A,A,0x85,0xbf]\n"),
        "{text}"
    );

    sandbox.write("a.txt", "# a comment\n0xff,0xff,0xff,0xff\n0x00 0x00\n0x81 191\n");
    let run = sandbox.run("mc -arch=amdgcn -mcpu=gfx900 -disassemble a.txt");
    run.fails(0, "a.txt:2:1: warning: invalid instruction encoding");
    assert_eq!(run.stdout, "\ts_endpgm\n");
    sandbox.run("mc -triple=x86_64 -mcpu=gfx900 a.s").fails(1, "-triple=amdgcn");
}

fn explain(what: &str, flags: &str) -> Run {
    Run::of(Sandbox::new().command(&format!("explain {flags}")).arg(what))
}

#[test]
fn explain_draws_halves_and_says_what_a_gpu_lacks() {
    let text = explain("llvm.amdgcn.image.sample.l.2d.v3f16.f16", "--gpu tonga,gfx1030").ok();
    for part in [
        "gfx802 has no 16-bit image addresses",
        "gfx1030: image_sample_l v[2:3], v[0:1], s[0:7], s[8:11] dmask:0x7 dim:SQ_RSRC_IMG_2D a16 d16\n",
        "v0    |       t       |       s       |\n    v1    |       -       |      lod      |",
        "v3    |       -       |       z       |",
        "dword 0: f0900708",
    ] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    assert_eq!(explain("load.2d", "--gpu gfx90a --tfe").status, 1);
    explain("sampel.lz.2d", "--gpu gfx900").fails(1, "did you mean sample.lz.2d?");
    explain("gather4.3d", "--gpu gfx900").fails(1, "2d, cube, 2darray");
}

#[test]
fn explain_reads_a_line_and_its_bytes_alike() {
    let line =
        explain("image_sample v[4:7], v0, s[8:15], s[4:7] dmask:0xf", "--gpu tahiti --dim cube")
            .ok();
    assert!(line.contains("v2    |             face "), "{line}");
    assert_eq!(explain("f0800f00 00220400", "--gpu tahiti --dim cube").ok(), line);
}
