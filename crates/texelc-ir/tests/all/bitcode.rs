//! Bitcode gives the module that its text gives.

use crate::{OPAQUE, TYPED, printed, read};
use texelc_ir::Module;

const FILES: [(&[u8], &str); 2] = [
    (include_bytes!("../data/typed.14.bc"), TYPED),
    (include_bytes!("../data/opaque.22.bc"), OPAQUE),
];

#[test]
fn bitcode_equals_its_text() {
    for (bitcode, text) in FILES {
        assert_eq!(printed(&texelc_ir::read(bitcode).unwrap()), printed(&read(text)));
    }
}

#[test]
fn constants_of_more_than_128_bits_equal_their_text() {
    let bitcode = texelc_ir::read(include_bytes!("../data/wide.22.bc")).unwrap();
    assert_eq!(printed(&bitcode), printed(&read(include_str!("../data/wide.ll"))));
}

/// The two writers number their abbreviations and attachments differently, and damage may hit either.
#[test]
fn tables_remembered_from_other_files_change_no_result() {
    let (mut random, mut memory) = (fastrand::Rng::with_seed(2), texelc_ir::Memory::default());
    let shown = |result: Result<Module, texelc_ir::Error>| {
        result.map(|module| printed(&module)).map_err(|error| error.message)
    };
    for _ in 0..600 {
        let mut bitcode = FILES[random.usize(..FILES.len())].0.to_vec();
        let (byte, bit) = (random.usize(4..bitcode.len()), random.u8(..8));
        bitcode[byte] ^= u8::from(random.bool()) << bit;
        let remembering = texelc_ir::Input::Bytes(&bitcode).read_remembering(&mut memory);
        assert_eq!(shown(remembering), shown(texelc_ir::read(&bitcode)));
    }
}

#[test]
fn a_wrapper_is_looked_through() {
    let (bitcode, text) = FILES[0];
    let header = [0x0b17_c0de, 0, 20, bitcode.len() as u32, 0].map(u32::to_le_bytes);
    let wrapped = [header.as_flattened(), bitcode, &[0; 12]].concat();
    assert_eq!(printed(&texelc_ir::read(&wrapped).unwrap()), printed(&read(text)));
}

#[test]
fn a_file_cut_short_is_refused() {
    for (bitcode, _) in FILES {
        for end in (4..bitcode.len()).step_by(7) {
            let error = texelc_ir::read(&bitcode[..end]).expect_err("the names come last");
            assert!(
                error.offset.is_none() && error.message.starts_with("cannot read this bitcode"),
                "{error:?}"
            );
        }
    }
}

#[test]
fn flipped_bits_give_an_error_or_a_sound_module() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for (bitcode, _) in FILES.into_iter().cycle().take(4000) {
        let mut damaged = bitcode.to_vec();
        damaged[random.usize(4..bitcode.len())] ^= 1 << random.u8(..8);
        if let Ok(module) = texelc_ir::read(&damaged) {
            let sizes = |module: &Module| -> Vec<_> {
                module.functions.iter().map(|function| function.insts.len()).collect()
            };
            assert_eq!(sizes(&read(&printed(&module))), sizes(&module));
            accepted += 1;
        }
    }
    assert!((100..3900).contains(&accepted), "{accepted}");
}

/// One bit turns the `lshr exact` of this file into a `xor`, which has no such flag.
#[test]
fn a_flag_that_the_operation_lacks_is_dropped() {
    let mut found = 0;
    let bitcode = FILES[0].0;
    for bit in 32..8 * bitcode.len() {
        let mut damaged = bitcode.to_vec();
        damaged[bit / 8] ^= 1 << (bit % 8);
        let Ok(text) = texelc_ir::read(&damaged).map(|module| printed(&module)) else { continue };
        assert!(!text.contains("xor exact"), "bit {bit}");
        found += text
            .lines()
            .filter(|line| line.contains("= xor i32 ") && line.ends_with(", 1"))
            .count();
    }
    assert!(found > 0);
}

#[test]
fn what_bears_on_ordering_is_kept_from_text_and_bitcode() {
    let text = printed(&read(include_str!("../data/ordering.ll")));
    let bitcode = texelc_ir::read(include_bytes!("../data/ordering.22.bc")).unwrap();
    for text in [printed(&read(&text)), printed(&bitcode), text] {
        let line = |word: &str| text.lines().find(|line| line.contains(word)).unwrap();
        assert!(line(" or ").contains("no.remote") && !line(" or ").contains("fine.grained"));
        assert!(line(" fmax ").contains("no.fine.grained.memory"), "{text}");
        let aligned = |name, align| line(name).matches(align).count();
        assert_eq!(aligned("call void @llvm.memcpy", "align 2"), 2);
        assert_eq!(aligned("call void @llvm.memset", "align 4"), 1);
        assert_eq!(aligned("call void @llvm.memmove", "align"), 0);
        let fences = ["acquire", "release", "acq_rel"].map(|word| line(word).contains("!mmra"));
        assert_eq!(fences, [true, true, false]);
    }
}
