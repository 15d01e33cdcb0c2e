//! File tests. Each `tests/files/*/NAME.ll` says what to list, and `NAME.out` beside it is the result:
//!
//! ```text
//! ; RUN gfx1030 prune        the functions after that pass; `code` for the assembly
//! ; CHANGES gfx1030 combine  the same, and the pass must change all functions but `@not_...`
//! ```
//!
//! The emulator judges each function too, so that a wrong listing cannot become the expectation.
//! `TEXELC_BLESS=1` rewrites the `.out` files; read their diff before you commit it.

use std::path::Path;
use texelc::{Compiler, Emit, Gpu, Options, Pass, Verdict, VerifyOptions};

/// Each function's name, and its listing after `pass`.
fn listings(source: &str, gpu: Gpu, pass: Pass) -> Vec<(String, String)> {
    let (mut compiler, mut options) = (Compiler::new(), Options::new(gpu));
    options.print_after = [pass].into_iter().collect();
    compiler.compile(source, &options).unwrap();
    let split = |listing: &str| {
        let (heading, body) = listing.split_once('\n').unwrap();
        (heading.split(' ').next().unwrap().to_owned(), body.to_owned())
    };
    compiler.trace().split("== ").skip(1).map(split).collect()
}

fn code(source: &str, gpu: Gpu) -> String {
    let mut options = Options::new(gpu);
    options.emit = Emit::Assembly;
    let text = String::from_utf8(texelc::compile(source, &options).unwrap().bytes).unwrap();
    let is_code = |line: &&str| {
        let is_instruction =
            line.strip_prefix('\t').is_some_and(|rest| rest.starts_with(char::is_lowercase));
        is_instruction
            || line.ends_with(':') && !line.starts_with([';', '\t']) && !line.starts_with(".Lfunc")
    };
    text.lines().filter(is_code).map(|line| line.replace('\t', "  ") + "\n").collect::<String>()
        + "\n"
}

fn run(source: &str, command: &str, gpu: Gpu, stage: &str) -> String {
    for result in texelc::verify(source.as_bytes(), None, &VerifyOptions::new(gpu)).unwrap() {
        assert!(
            matches!(result.verdict, Verdict::Agrees),
            "{}: {:?}",
            result.function,
            result.verdict
        );
    }
    if stage == "code" {
        return code(source, gpu);
    }
    let pass = Pass::from_name(stage).unwrap();
    let after = listings(source, gpu, pass);
    if command == "CHANGES" {
        // Some passes do not run on every function.
        let mut earlier =
            Pass::ALL[..pass as usize].iter().rev().map(|&pass| listings(source, gpu, pass));
        let before = earlier.find(|listed| listed.len() == after.len()).unwrap();
        for ((name, old), (_, new)) in before.iter().zip(&after) {
            assert_eq!(old == new, name.starts_with("@not_"), "{name} after {stage}:\n{new}");
        }
    }
    after.iter().map(|(name, body)| format!("{name}\n{body}")).collect()
}

fn check_folder(name: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files").join(name);
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let inputs: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|end| end == "ll")).collect();
    assert!(!inputs.is_empty());
    for path in inputs {
        println!("{}", path.display());
        let (source, mut actual) = (std::fs::read_to_string(&path).unwrap(), String::new());
        for line in source.lines() {
            if let [";", command @ ("RUN" | "CHANGES"), gpu, stage] =
                line.split(' ').collect::<Vec<_>>()[..]
            {
                actual += &format!("== {gpu} {stage}\n\n");
                actual += &run(&source, command, Gpu::from_name(gpu).unwrap(), stage);
            }
        }
        assert!(!actual.is_empty(), "it runs nothing");
        expect(&path.with_extension("out"), &actual);
    }
}

pub fn expect(expectation: &Path, actual: &str) {
    let actual = actual.trim_end().to_owned() + "\n";
    if std::env::var_os("TEXELC_BLESS").is_some() {
        std::fs::write(expectation, &actual).unwrap();
    }
    let expected = std::fs::read_to_string(expectation).unwrap();
    let first_change = expected.lines().zip(actual.lines()).find(|(old, new)| old != new);
    assert!(expected.lines().eq(actual.lines()), "first change: {first_change:#?}\n{actual}");
}

macro_rules! folders {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check_folder(stringify!($name));
        }
    )*};
}

folders!(lower flow frame number combine motion merge select registers finish drivers);
