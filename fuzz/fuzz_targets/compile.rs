//! Any IR gives code that passes the compiler's own checkers, or an error that blames the input.
//! The last byte picks the GPU.
#![no_main]

use texelc::{Gpu, Options};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&pick, source)) = input.split_last() else { return };
    let mut options = Options::new(Gpu::all().cycle().nth(pick.into()).unwrap());
    options.self_check = true;
    for error in texelc::compile(source, &options).err().into_iter().flatten() {
        assert!(!error.message.contains("internal compiler error"), "{:?}: {error:?}", options.gpu);
    }
});
