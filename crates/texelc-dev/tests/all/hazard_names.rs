//! A hazard has one name, in the compiler, the emulator and the docs of both.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// The sources in a folder, without its tests.
fn sources(folder: &Path) -> String {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match path.is_dir() {
        true => sources(&path),
        false => std::fs::read_to_string(path).unwrap(),
    };
    entries.filter(|path| !path.ends_with("tests")).map(read).collect()
}

/// The hyphenated words between backquotes in the table whose header starts as given.
fn names(page: &str, header: &str) -> BTreeSet<String> {
    let text = std::fs::read_to_string(root().join("docs").join(page)).unwrap();
    let rows = text.lines().skip_while(|line| !line.starts_with(header));
    let rows = rows.take_while(|line| line.starts_with('|'));
    let words = rows.flat_map(|row| row.split('`').skip(1).step_by(2));
    let names: BTreeSet<_> = words.filter(|word| word.contains('-')).map(String::from).collect();
    assert!(!names.is_empty(), "{page} has no table {header}");
    names
}

#[test]
fn compiler_emulator_and_docs_agree() {
    let cured = names("output.md", "| GPUs | name | trigger");
    let all = &cured | &names("output.md", "| GPUs | name | avoided");
    assert_eq!(all, names("emulator.md", "| GPUs | hazards"));
    let compiler = sources(&root().join("crates/texelc-codegen/src/finish"));
    let emulator = sources(&root().join("crates/texelc-emu/src/wave"));
    for name in &all {
        assert!(emulator.contains(&format!("\"{name}\"")), "the emulator lacks {name}");
        assert!(
            compiler.contains(&format!("*{name}*")) || !cured.contains(name),
            "the compiler lacks {name}"
        );
    }
    let back_end = sources(&root().join("crates/texelc-codegen/src"));
    for name in names("output.md", "| GPUs | name | kept") {
        assert!(back_end.contains(&format!("*{name}*")), "the compiler lacks {name}");
        assert!(!all.contains(&name), "the emulator checks {name}");
    }
}
