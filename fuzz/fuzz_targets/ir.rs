//! LLVM IR, as text or bitcode, gives an error or a module whose printed text is accepted too.
//! Seed it with `.ll` files to try the text reader, and with `.bc` files to try the bitcode reader.
#![no_main]

use texelc_isa::image::Dim;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let hints = [(None, Dim::D2), (None, Dim::D2Array)];
    let Ok(module) = texelc_ir::read_upgraded(input, &hints) else { return };
    let text = module.display(str::from_utf8(input).unwrap_or_default()).to_string();
    if let Err(error) = texelc_ir::read(text.as_bytes()) {
        panic!("{error:?} in\n{text}");
    }
});
