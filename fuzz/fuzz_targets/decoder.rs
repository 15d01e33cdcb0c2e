//! Any bytes give a listing that covers them and assembles. Ignored bits may change on the way,
//! so it is an instruction's second round trip that must give the same bytes.
//! The first byte picks the GPU.
#![no_main]

use texelc_isa::assembler::{Echo, assemble};
use texelc_isa::elf::OsAbi;
use texelc_isa::listing::decode_like_llvm;
use texelc_isa::{Gpu, Listing, Target};

fn round_trip(code: &[u8], target: Target) -> Vec<u8> {
    let listing = Listing::new(code, target);
    assert_eq!(listing.lines().map(|line| line.bytes.len()).sum::<usize>(), code.len());
    let text = listing.to_string();
    let assembled = assemble(&text, target, OsAbi::None, Echo::Nothing);
    assert_eq!(assembled.errors, [], "{}\n{text}", target.gpu());
    assembled.object.sections[0].data.to_vec()
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((&pick, code)) = input.split_first() else { return };
    let target = Target::new(Gpu::all().cycle().nth(pick.into()).unwrap());
    if let Ok((inst, ..)) = decode_like_llvm(code, target) {
        texelc_isa::print(&inst, target, &mut String::new());
    }
    round_trip(code, target);
    for line in Listing::new(code, target).lines().filter(|line| !line.is_data) {
        let once = round_trip(line.bytes, target);
        assert_eq!(round_trip(&once, target), once, "{}: {}", target.gpu(), line.text);
    }
});
