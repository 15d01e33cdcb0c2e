//! Any SPIR-V gives code that passes the compiler's own checkers, or an error that blames the input.
//! The header's word for the generator picks the GPU and the options.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use texelc::{Gpu, Options};

fuzz_target!(|input: &[u8]| {
    let Some(&[gpu, switches]) = input.get(8..10) else { return };
    let mut options = Options::new(Gpu::all().cycle().nth(gpu.into()).unwrap());
    (options.self_check, options.spirv.robust_buffer_access) = (true, switches & 1 != 0);
    for error in texelc::compile(input, &options).err().into_iter().flatten() {
        assert!(!error.message.contains("internal compiler error"), "{:?}: {error:?}", options.gpu);
    }
});

// Most changes of bytes break the chain of instructions, so three in four keep it: they put a
// small number, or the low half of a nearby word, into the low half of a word.
fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let (words, mut rng) = (size / 4, fastrand::Rng::with_seed(seed.into()));
    if words < 6 || rng.u8(..4) == 0 {
        return fuzzer_mutate(data, size, max_size);
    }
    let at = rng.usize(2..words);
    let near = 4 * rng.usize(at.saturating_sub(40)..words.min(at + 10));
    let half = if rng.bool() { [data[near], data[near + 1]] } else { rng.u16(..400).to_le_bytes() };
    data[4 * at..][..2].copy_from_slice(&half);
    size
});
