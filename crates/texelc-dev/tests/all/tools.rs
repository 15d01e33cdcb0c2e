//! The tools as commands.

use std::process::{Command, Output, Stdio};

const BLUR: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/blur");

fn benchmark_spirv(stdout: Stdio) -> Output {
    Command::new(env!("CARGO_BIN_EXE_benchmark"))
        .args([BLUR, "--gpu", "gfx1030", "--runs", "1", "--llc", "no-such-llc"])
        .stdout(stdout)
        .output()
        .unwrap()
}

#[test]
fn spirv_is_timed_without_llc() {
    let output = benchmark_spirv(Stdio::piped());
    assert!(output.status.success(), "{output:?}");
    assert!(String::from_utf8(output.stdout).unwrap().contains("one call, wall time"));
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = benchmark_spirv(writer.into());
    assert!(output.status.success(), "{output:?}");
}
