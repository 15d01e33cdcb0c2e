//! Tests of the compiler's middle: lowering, control flow and selection. The emulator is the judge
//! of meaning; the assembly is read only where a test is about the choice of instructions.
#![cfg(feature = "emulator")]

mod abi;
mod control_flow;
mod drivers;
mod files;
mod growth;
mod hardware_rules;
mod inline_assembly;
mod memory;
mod modes;
mod operations;
mod optimizer;
mod ordering;
mod refusals;
mod selection;

use texelc::{Emit, Options, Verdict, VerifyOptions};
use texelc_isa::Gpu;

/// One GPU of each generation, with both wave sizes where there are two.
const TARGETS: &[(&str, &str)] = &[
    ("gfx600", ""),
    ("gfx700", ""),
    ("gfx803", ""),
    ("gfx900", ""),
    ("gfx1010", ""),
    ("gfx1030", "+wavefrontsize64"),
    ("gfx1100", "+wavefrontsize64"),
    ("gfx1150", ""),
    ("gfx1200", ""),
];

/// Panics unless every function of `source` verifies on every target.
fn assert_verifies(source: &str, trials: u32) {
    assert_verifies_on(TARGETS, source, trials);
}

fn assert_verifies_on(targets: &[(&str, &str)], source: &str, trials: u32) {
    let mut failures = Vec::new();
    for &(gpu, features) in targets {
        let mut options = VerifyOptions::new(Gpu::from_name(gpu).unwrap());
        options.compile.features = features.into();
        options.compile.self_check = true;
        options.trials = Some(trials);
        let results = texelc::verify(source.as_bytes(), None, &options)
            .unwrap_or_else(|error| panic!("{gpu}: {error:?}"));
        assert!(!results.is_empty());
        let failed = results.iter().filter(|result| !matches!(result.verdict, Verdict::Agrees));
        failures.extend(
            failed.map(|result| format!("{gpu} {}: {:?}", result.function, result.verdict)),
        );
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// The instructions, one to a line, or the error's text.
fn assembly(gpu: &str, source: &str) -> Result<Vec<String>, String> {
    let mut options = Options::new(Gpu::from_name(gpu).unwrap());
    options.emit = Emit::Assembly;
    options.self_check = true;
    let output =
        texelc::compile(source.as_bytes(), &options).map_err(|errors| errors[0].to_string())?;
    let text = String::from_utf8(output.bytes).unwrap();
    let lines = text.lines().filter_map(|line| line.strip_prefix('\t'));
    Ok(lines.filter(|line| line.starts_with(char::is_lowercase)).map(Into::into).collect())
}
