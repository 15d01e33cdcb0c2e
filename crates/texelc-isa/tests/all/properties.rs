//! Properties that hold for any bytes and any text.

use texelc_isa::{Gpu, Opcode, Target, decode, encode, parse};

use crate::instructions::{bytes_of, known_encodings, text_of};

/// Words that are often sparse, so that reserved bits are clear, and often of a rare class.
fn random_words(rng: &mut fastrand::Rng) -> [u32; 5] {
    let mut words = [0; 5].map(|_| (0..rng.u8(1..4)).fold(u32::MAX, |word, _| word & rng.u32(..)));
    let (prefix, free) = rng
        .choice([
            (0, !0),
            (0xbe80_0000, 0x01ff_ffff),
            (0x7c00_0000, 0x03ff_ffff),
            (0xc000_0000, !0),
        ])
        .unwrap();
    words[0] = prefix | (words[0] | rng.u32(..) << 18) & free;
    if rng.u8(..8) == 0 {
        let at = rng.usize(..2);
        words[at] = words[at] & !0x1ff | rng.choice([0xe9, 0xf9, 0xfa, 0xff]).unwrap();
    }
    words
}

#[test]
fn decode_print_parse_encode_is_stable() {
    let mut rng = fastrand::Rng::with_seed(1);
    for gpu in Gpu::all() {
        let mut encodable = 0;
        for _ in 0..3000 {
            let target = Target::new(gpu);
            let target = target.with_wave_size(if rng.bool() { 32 } else { 64 }).unwrap_or(target);
            let Ok((inst, length)) = decode(&bytes_of(&random_words(&mut rng)), target) else {
                continue;
            };
            let text = text_of(&inst, target);
            let Some(words) = encode(&inst, target).ok().filter(|_| inst.opcode != Opcode::image)
            else {
                continue;
            };
            encodable += 1;
            let parsed =
                parse(&text, target).unwrap_or_else(|error| panic!("{gpu:?} {text}: {error}"));
            assert_eq!(encode(&parsed, target), Ok(words), "{gpu:?} {text}");
            let (again, new_length) = decode(&bytes_of(&words), target).unwrap();
            assert_eq!(text_of(&again, target), text, "{gpu:?}");
            assert!(new_length == 4 * words.len() && new_length <= length, "{gpu:?} {text}");
        }
        assert!(encodable > 500, "only {encodable} on {gpu:?}");
    }
}

#[test]
fn edited_text_is_refused_with_a_span_or_means_what_it_prints() {
    let pieces = [
        ",",
        " ",
        "-",
        "|",
        "[",
        "]",
        "(",
        ")",
        ":",
        ".",
        "0x",
        "9",
        "99999999999",
        "é",
        "v1",
        "s[2:3]",
        "off",
    ];
    let mut rng = fastrand::Rng::with_seed(2);
    for (target, original, _) in known_encodings() {
        for _ in 0..80 {
            let start = rng.usize(..original.len());
            let end = (start + rng.usize(..4)).min(original.len());
            let text = [&original[..start], rng.choice(pieces).unwrap(), &original[end..]].concat();
            match parse(&text, target) {
                Err(error) => assert!(text.get(error.span).is_some(), "{text}"),
                Ok(inst) => {
                    let again = parse(&text_of(&inst, target), target);
                    assert_eq!(
                        again.map(|inst| encode(&inst, target)),
                        Ok(encode(&inst, target)),
                        "{text}"
                    );
                }
            }
        }
    }
}
