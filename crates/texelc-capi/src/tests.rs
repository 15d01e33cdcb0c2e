//! What the C example cannot show: a panic, and the header's currency. `.ci/c-api` runs the rest from C.

use std::ffi::CStr;
use std::path::Path;
use std::ptr::null;

use super::*;

fn first_message(result: &TexelcResult) -> &str {
    assert!(!result.ok && result.size == 0 && result.diagnostic_count > 0);
    // SAFETY: the result is alive, and has a diagnostic.
    unsafe { CStr::from_ptr((**result.diagnostics).message) }.to_str().unwrap()
}

#[test]
fn a_panic_becomes_an_error() {
    let result = guarded(|| panic!("a bug"));
    assert!(first_message(&result).starts_with("internal compiler error"));
}

#[test]
fn bad_arguments_become_errors() {
    let size = size_of::<TexelcOptions>();
    let good = || TexelcOptions {
        size,
        gpu: c"tonga".as_ptr(),
        features: null(),
        triple: null(),
        emit: 0,
        flags: 0,
    };
    let source = b"; empty".as_ptr();
    let cases = [
        (good(), null(), "NULL"),
        (TexelcOptions { size: 0, ..good() }, source, "size"),
        (TexelcOptions { gpu: c"tongo".as_ptr(), ..good() }, source, "did you mean tonga"),
        (TexelcOptions { gpu: null(), ..good() }, source, "no GPU"),
        (TexelcOptions { triple: c"x86_64".as_ptr(), ..good() }, source, "x86_64"),
        (TexelcOptions { emit: 9, ..good() }, source, "TEXELC_EMIT_"),
        (TexelcOptions { flags: 4, ..good() }, source, "TEXELC_FLAG_"),
    ];
    for (options, source, expected) in cases {
        // SAFETY: the pointers are NULL or valid, and the result is a box.
        let result = unsafe { Box::from_raw(texelc_compile(null(), &options, source, 7)) };
        assert!(first_message(&result).contains(expected), "{}", first_message(&result));
    }
}

#[test]
fn the_header_matches_the_source() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs"));
    let mut generated = Vec::new();
    bindings.generate().unwrap().write(&mut generated);
    if std::fs::read(root.join("include/texelc.h")).unwrap_or_default() != generated {
        let fresh = std::env::temp_dir().join("texelc.h");
        std::fs::write(&fresh, generated).unwrap();
        panic!("include/texelc.h is stale; review {} and copy it there", fresh.display());
    }
}
