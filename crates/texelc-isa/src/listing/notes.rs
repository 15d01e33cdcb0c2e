//! The comments that say why bytes are no instruction, and which of their bits the text omits.

use crate::codec::anatomy::{Anatomy, padded_words};
use crate::image::BitField;
use crate::{DecodeError, Target, decode};

fn mask(field: &BitField) -> u32 {
    ((1 << field.width) - 1) << (field.first_bit % 32)
}

/// Why `code` does not start with an instruction.
pub(super) fn refusal(code: &[u8], error: DecodeError, target: Target) -> String {
    let (words, gpu) = (padded_words(code), target.gpu());
    let Some(anatomy) = Anatomy::of(&words, target) else {
        return format!("no encoding of {gpu} starts with these bits");
    };
    let Some(mnemonic) = anatomy.mnemonic else {
        return format!("texelc knows no {} opcode {} on {gpu}", anatomy.name, anatomy.number);
    };
    if error == DecodeError::Truncated {
        return format!("{mnemonic} is cut short");
    }
    // The fields at fault are those that must change for it to decode.
    let decodes_without = |fields: &[&BitField], neutral: u32| {
        let mut words = words;
        for field in fields {
            let word = &mut words[field.first_bit as usize / 32];
            *word = *word & !mask(field) | neutral << (field.first_bit % 32) & mask(field);
        }
        decode(words.map(u32::to_le_bytes).as_flattened(), target).is_ok()
    };
    let mut faulty: Vec<&BitField> = anatomy.fields.iter().collect();
    let is_alone = |field: &&BitField| [0, 1, 256].iter().any(|&to| decodes_without(&[field], to));
    if let Some(field) = faulty.iter().copied().find(is_alone) {
        faulty = vec![field];
    } else if decodes_without(&faulty, 0) {
        for at in (0..faulty.len()).rev() {
            let field = faulty.remove(at);
            if !decodes_without(&faulty, 0) {
                faulty.insert(at, field);
            }
        }
    } else {
        return format!("{mnemonic} has no {} form with these operands on {gpu}", anatomy.name);
    }
    let values: Vec<_> =
        faulty.iter().map(|field| format!("{}={}", field.name, field.value)).collect();
    format!("{mnemonic} cannot have {} on {gpu}", values.join(" or "))
}

/// What is set in `code`, and not in `again`, which its text assembles to.
pub(super) fn omissions(code: &[u8], again: &[u32], target: Target) -> Option<String> {
    let words = padded_words(code);
    let mut lost: [u32; 5] = std::array::from_fn(|at| words[at] & !again.get(at).unwrap_or(&0));
    if 4 * again.len() != code.len() {
        return Some(format!("the text assembles to {} bytes", 4 * again.len()));
    } else if lost == [0; 5] {
        return None;
    }
    let mut parts = Vec::new();
    for field in Anatomy::of(&words, target).map(|anatomy| anatomy.fields).unwrap_or_default() {
        let Some(word) = lost.get_mut(field.first_bit as usize / 32) else { continue };
        match (*word & mask(&field)) >> (field.first_bit % 32) {
            0 => {}
            _ if field.width == 1 => parts.push(field.name.to_owned()),
            bits => parts.push(format!("{}={bits:#x}", field.name)),
        }
        *word &= !mask(&field);
    }
    let unnamed = lost.iter().enumerate().filter(|(_, bits)| **bits != 0);
    parts.extend(unnamed.map(|(at, bits)| format!("{bits:#x} in dword {at}")));
    Some(format!("also set: {}", parts.join(", ")))
}

#[cfg(test)]
mod tests {
    use crate::{Listing, Target};

    #[test]
    fn refused_and_odd_instructions_are_explained() {
        for (gpu, words, text) in [
            (
                "tahiti",
                &[0xf100_fb00, 0x02d5_9d79][..],
                ".long 0xf100fb00, 0x02d59d79 ; image_gather4 v[157:160], v[121:123], s[84:87], \
                 s[88:91] dmask:0xb unorm glc r128 da (the operation cannot take this dmask)",
            ),
            (
                "tahiti",
                &[0x8595_3d04],
                ".long 0x85953d04 ; s_cselect_b64 cannot have sdst=21 or ssrc1=61 on gfx600",
            ),
            (
                "tahiti",
                &[0xd302_0837, 0x2000_011b],
                "v_mov_b32_e64 v55, v27 ; also set: neg=0x1, clamp",
            ),
            (
                "tahiti",
                &[0xea88_77d4, 0x23f4_3d12],
                "tbuffer_load_format_x v61, v[18:19], s[80:83], s35 format:[BUF_NUM_FORMAT_SINT] \
                 idxen offen offset:2004 glc slc ; also set: tfe, 0x200000 in dword 1",
            ),
            (
                "tahiti",
                &[0xbe80_7fff, 0xbf81_0000],
                ".long 0xbe807fff, 0xbf810000 ; texelc knows no SOP1 opcode 127 on gfx600",
            ),
            ("gfx900", &[0xd1cb_0000], ".long 0xd1cb0000 ; v_fma_f32 is cut short"),
            (
                "gfx900",
                &[u32::MAX],
                ".long 0xffffffff ; no encoding of gfx900 starts with these bits",
            ),
        ] {
            let code: Vec<u8> = words.iter().flat_map(|word: &u32| word.to_le_bytes()).collect();
            let listing = Listing::new(&code, Target::from_name(gpu).unwrap());
            assert_eq!(listing.to_string().trim(), text);
        }
    }

    #[test]
    fn a_line_without_a_comment_keeps_every_set_bit() {
        let mut random = fastrand::Rng::with_seed(6);
        for gpu in
            ["gfx600", "gfx700", "gfx803", "gfx900", "gfx90a", "gfx1030", "gfx1100", "gfx1200"]
        {
            let target = Target::from_name(gpu).unwrap();
            let words = (0..6000).map(|_| random.u32(..) & (random.u32(..) | 0xff80_0000));
            let code: Vec<u8> = words.flat_map(u32::to_le_bytes).collect();
            for line in Listing::new(&code, target).lines().filter(|line| !line.text.contains(';'))
            {
                assert!(!line.is_data, "{gpu}: {}", line.text);
                let again =
                    crate::encode(&crate::parse(line.text, target).unwrap(), target).unwrap();
                let again = again.iter().flat_map(|word| word.to_le_bytes());
                assert!(
                    line.bytes.iter().zip(again).all(|(old, new)| old & !new == 0),
                    "{gpu}: {}",
                    line.text
                );
            }
        }
    }
}
