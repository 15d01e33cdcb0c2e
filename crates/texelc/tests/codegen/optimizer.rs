//! File tests of texelc-opt. Each `tests/files/optimize/NAME.ll` has a line such as
//!
//! ```text
//! ; PASSES promote dead
//! ```
//!
//! and `NAME.out` is the IR after inlining and those passes. The first pass must change every
//! function but `@not_...`, and code from the result must do what the input says.

use std::path::Path;
use texelc::{Gpu, OptLevel, Source, Verdict, VerifyOptions};
use texelc_opt::Pass;

fn pass(name: &str) -> Pass {
    match name {
        "promote" => Pass::Promote,
        "promote-arrays" => Pass::PromoteArrays,
        "simplify" => Pass::Simplify,
        "dead" => Pass::Dead,
        "branches" => Pass::Branches,
        "unroll" => Pass::Unroll,
        "sink" => Pass::Sink,
        "widen" => Pass::Widen,
        "join" => Pass::Join,
        "spaces" => Pass::Spaces,
        "expand" => Pass::Expand,
        "rotate" => Pass::Rotate,
        "unwritten" => Pass::Unwritten,
        "addresses" => Pass::Addresses,
        _ => panic!("no pass is called {name}"),
    }
}

fn after(source: &str, passes: &[Pass]) -> String {
    let mut module = Source::new(source.as_bytes()).unwrap().read().unwrap();
    let options =
        texelc_opt::Options { is_raw: true, checks: true, offset_bits: 12, ..Default::default() };
    texelc_opt::run_passes(&mut module, passes, options).unwrap();
    module.display(source).to_string()
}

fn functions(ir: &str) -> impl Iterator<Item = &str> {
    ir.split("define ").skip(1).map(|rest| rest.split_inclusive("\n}\n").next().unwrap())
}

#[test]
fn each_pass_does_what_its_file_shows() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/files/optimize");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|end| end == "ll")) {
        println!("{}", path.display());
        let source = std::fs::read_to_string(&path).unwrap();
        let names = source.lines().find_map(|line| line.strip_prefix("; PASSES")).unwrap();
        let passes: Vec<Pass> = names.split_whitespace().map(pass).collect();
        let result = after(&source, &passes);
        if let Some(others) = passes.get(1..) {
            for (old, new) in functions(&after(&source, others)).zip(functions(&result)) {
                assert_eq!(old == new, old.contains(" @not_"), "{new}");
            }
        }

        let mut options = VerifyOptions::new(Gpu::from_name("gfx900").unwrap());
        (options.compile.opt_level, options.trials) = (OptLevel::O0, Some(6));
        let object = texelc::compile(&result, &options.compile).unwrap().bytes;
        for found in texelc::verify(&source, Some(&object), &options).unwrap() {
            assert!(matches!(found.verdict, Verdict::Agrees), "{found:?}");
        }
        let listing: Vec<_> = functions(&result).collect();
        crate::files::expect(&path.with_extension("out"), &listing.join("\n"));
    }
}

#[test]
fn recursion_and_endless_inlining_are_refused_by_name() {
    let call = |name: &str| format!("call void @{name}()\n");
    let define =
        |name: &str, body: String| format!("define void @{name}() {{\n{body}ret void\n}}\n");
    let main = format!("define amdgpu_cs void @main() {{\n{}ret void\n}}\n", call("f0"));
    let refusal = |rest: String| crate::assembly("gfx900", &(rest + &main)).unwrap_err();
    assert!(
        refusal(define("f0", call("f1")) + &define("f1", call("f0")))
            .contains("\"f0\" is recursive")
    );
    let doubling =
        (0..40).map(|n| define(&format!("f{n}"), call(&format!("f{}", n + 1)).repeat(2)));
    let message = refusal(doubling.collect::<String>() + &define("f40", String::new()));
    assert!(message.contains("the calls of \"main\" passes the limit"), "{message}");
}
