//! `texelc llc`: llc's flags, names and statuses.

use std::fs::File;

use crate::sandbox::{Run, SHADER, Sandbox};

#[test]
fn outputs_get_llcs_default_names() {
    let sandbox = Sandbox::new();
    sandbox.write("b.txt", SHADER);
    sandbox.run("llc -mcpu=gfx900 -filetype=null a.ll").ok();
    assert_eq!(sandbox.list(""), ["a.ll", "b.txt"]);
    for arguments in ["a.ll", "-filetype obj a.ll", "b.txt"] {
        sandbox.run(&format!("llc -mcpu=gfx900 {arguments}")).ok();
    }
    assert_eq!(sandbox.list(""), ["a.ll", "a.o", "a.s", "b.txt", "b.txt.s"]);
    let piped = Run::of(
        sandbox.command("llc -mcpu=gfx900").stdin(File::open(sandbox.path("a.ll")).unwrap()),
    );
    assert_eq!(piped.ok().into_bytes(), sandbox.read("a.s"));
}

#[test]
fn flags_take_llcs_spellings() {
    let flags = "-march=amdgcn --mtriple amdgcn-mesa-mesa3d -mcpu=tonga -mcpu=gfx1030 -mattr -nsa-encoding \
                 -mattr=+wavefrontsize64 -O3 -global-isel=0 -global-isel-abort=1 -verify-machineinstrs -show-mc-encoding";
    let assembly = Sandbox::new().run(&format!("llc {flags} a.ll -o -")).ok();
    assert!(assembly.contains("; encoding: [0x00,0x01,0x00,0x06]"), "{assembly}");
}

#[test]
fn the_dialect_comes_from_a_flag_or_the_environment() {
    let sandbox = Sandbox::new();
    let is_recent = |flag: &str, variable| {
        let mut command = sandbox.command(&format!(
            "llc -mcpu=tonga -global-isel -stop-after=legalizer -o - {flag}a.ll"
        ));
        Run::of(command.env("TEXELC_LLVM_COMPAT", variable)).ok().contains("psInputAddr")
    };
    assert_eq!(
        [is_recent("", ""), is_recent("", "14"), is_recent("-llvm-compat=19 ", "14")],
        [true, false, true]
    );
}

#[test]
fn every_error_has_status_one() {
    let sandbox = Sandbox::new();
    sandbox.write("bad.ll", SHADER.replace("%x, %x", "%x, %z"));
    sandbox.run("llc -mcpu=gfx900 bad.ll").fails(1, "bad.ll:3:23: error: ");
    sandbox.run("llc a.ll").fails(1, "no GPU");
    sandbox.run("llc -mcpu=gfx900 -filetyp=obj a.ll").fails(1, "filetype");
    sandbox.run("llc -mcpu=gfx900 -stop-after=isel a.ll").fails(1, "legalizer");
    sandbox.run("llc -mcpu=gfx900 -mtriple=r600 a.ll").fails(1, "r600");
    assert_eq!(sandbox.list(""), ["a.ll", "bad.ll"]);
}

#[cfg(unix)]
#[test]
fn a_link_named_llc_is_llc() {
    let sandbox = Sandbox::new();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_texelc"), sandbox.path("llc")).unwrap();
    Run::of(
        std::process::Command::new(sandbox.path("llc"))
            .arg("-mcpu=verde")
            .arg(sandbox.path("a.ll")),
    )
    .ok();
    assert!(String::from_utf8(sandbox.read("a.s")).unwrap().contains("v_add_f32"));
}
