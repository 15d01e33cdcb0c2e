//! A fault of rustc 1.95.0 that this project's code must avoid. `.ci/rustc-miscompile` looks for it.

use std::process::Command;

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/rustc-miscompile.rs");

/// How far each of the source's two cursors moves when it eats a colon.
fn steps(optimization: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    let mut rustc = Command::new("rustc");
    assert!(rustc.args([SOURCE, optimization, "-o"]).arg(&program).status().unwrap().success());
    String::from_utf8(Command::new(program).output().unwrap().stdout).unwrap()
}

#[test]
fn a_comparison_that_is_added_and_branched_on_is_lost_but_the_work_around_holds() {
    let version = Command::new("rustc").arg("-V").output().unwrap().stdout;
    let optimized = steps("-Copt-level=3");
    assert!(optimized.ends_with("branching 1\n"), "{optimized}");
    if version.starts_with(b"rustc 1.95.0 ") {
        assert_eq!(steps("-Copt-level=0"), "adding 1\nbranching 1\n");
        assert_eq!(optimized, "adding 0\nbranching 1\n");
    }
}
