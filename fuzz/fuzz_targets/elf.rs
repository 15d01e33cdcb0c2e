//! Any bytes give an error, or an object whose code can be listed.
#![no_main]

use texelc_isa::Listing;
use texelc_isa::elf::Object;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(object) = Object::read(input) else { return };
    let Ok(gpu) = object.gpu() else { return };
    for listing in Listing::of_object(&object, gpu.into()) {
        listing.write_to(&mut String::new(), true);
    }
});
