//! Reading and writing when things go wrong.

use std::fs::File;

use crate::sandbox::{Run, Sandbox};

#[test]
fn a_failure_keeps_the_old_output() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ll", "define");
    sandbox.write("a.o", "old");
    sandbox.run("compile a.ll --gpu gfx900 -o a.o").fails(1, "a.ll:1:");
    assert_eq!(sandbox.read("a.o"), b"old");
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    Run::of(Sandbox::new().command("compile a.ll --gpu gfx900").stdout(writer)).ok();
}

#[test]
fn an_oversized_file_is_refused_unread() {
    let sandbox = Sandbox::new();
    File::create(sandbox.path("huge.ll")).unwrap().set_len(1 << 30).unwrap();
    sandbox.run("compile huge.ll --gpu gfx900").fails(1, "limit of 256 MiB");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.run("compile a.ll --gpu gfx900 -o /dev/full").fails(1, "free some space");
    let full = File::create("/dev/full").unwrap();
    Run::of(sandbox.command("compile a.ll --gpu gfx900").stdout(full))
        .fails(1, "cannot write standard output");
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_midway_leaves_the_old_file_and_no_draft() {
    let sandbox = Sandbox::new();
    sandbox.write("a.o", "old");
    let script = "trap '' XFSZ; ulimit -f 0; exec \"$0\" compile a.ll --gpu gfx900 -o a.o";
    let mut shell = std::process::Command::new("sh");
    Run::of(shell.args(["-c", script, env!("CARGO_BIN_EXE_texelc")]).current_dir(sandbox.path("")))
        .fails(1, "cannot write a.o");
    assert_eq!(sandbox.read("a.o"), b"old");
    assert_eq!(sandbox.list(""), ["a.ll", "a.o"]);
}

#[cfg(unix)]
#[test]
fn a_linked_output_stays_a_link() {
    let sandbox = Sandbox::new();
    sandbox.write("real.o", "old");
    std::os::unix::fs::symlink("real.o", sandbox.path("link.o")).unwrap();
    sandbox.run("compile a.ll --gpu gfx900 -o link.o").ok();
    assert!(sandbox.path("link.o").is_symlink() && sandbox.read("real.o").starts_with(b"\x7fELF"));
}
