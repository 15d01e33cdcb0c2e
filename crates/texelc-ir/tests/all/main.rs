//! Tests of the readers, the checker and the printer.

mod attributes;
mod bitcode;
mod builder;
mod dominance;
mod limits;
mod refusals;
mod retired;
mod text;

use texelc_ir::{Error, Module};

const TYPED: &str = include_str!("../data/typed.ll");
const OPAQUE: &str = include_str!("../data/opaque.ll");

fn read(source: &str) -> Module {
    texelc_ir::read(source.as_bytes()).unwrap_or_else(|error| panic!("{error:?} in\n{source}"))
}

/// The module as text, with its values numbered.
fn printed(module: &Module) -> String {
    module.display("").to_string()
}

fn refusal(source: &str) -> Error {
    texelc_ir::read(source.as_bytes()).err().unwrap_or_else(|| panic!("accepted:\n{source}"))
}

/// A pixel shader with this body before its `ret`.
fn shader(body: &str) -> String {
    format!(
        "define amdgpu_ps void @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, \
         ptr addrspace(1) %p, i32 %i, float %x, <4 x float> %v, <2 x i32> %at) {{\n{body}\nret void\n}}"
    )
}

#[track_caller]
fn assert_has(text: &str, wanted: &[&str]) {
    for line in wanted {
        assert!(text.contains(line), "no {line:?} in\n{text}");
    }
}
