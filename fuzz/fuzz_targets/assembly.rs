//! Any text gives an object or errors that point into it. The first byte picks the GPU.
#![no_main]

use texelc_isa::Gpu;
use texelc_isa::assembler::{Echo, assemble};
use texelc_isa::elf::{OsAbi, is_elf};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&pick, text)) = input.split_first() else { return };
    let gpu = Gpu::all().cycle().nth(pick.into()).unwrap();
    let text = String::from_utf8_lossy(text);
    let assembled = assemble(&text, gpu.into(), OsAbi::Mesa3d, Echo::TextAndBytes);
    assert!(assembled.errors.iter().all(|error| error.span.start <= text.len()));
    assert!(is_elf(&assembled.object.write()));
});
