//! Image instructions through the parser, the encoder, the decoder and the printer.

use crate::listing::decode_like_llvm;
use crate::{Gpu, Inst, Target, decode, encode, parse, print};

fn target(gpu: &str) -> Target {
    Target::from_name(gpu).unwrap()
}

fn text(inst: &Inst, target: Target) -> String {
    let mut text = String::new();
    print(inst, target, &mut text);
    text
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn assembled(line: &str, target: Target) -> Vec<u8> {
    bytes(
        &encode(&parse(line, target).unwrap_or_else(|error| panic!("{line}: {error}")), target)
            .unwrap(),
    )
}

/// The dwords are those that llvm-mc 22 gives.
#[test]
fn each_encoding_round_trips() {
    #[rustfmt::skip]
    let cases: &[(&str, &str, &[u32])] = &[
        ("tahiti", "image_atomic_rsub v4, v9, s[12:19] dmask:0x1 unorm glc", &[0xf04c_3100, 0x0003_0409]),
        ("bonaire", "image_sample_c_lz v[4:6], v[1:3], s[8:15], s[4:7] dmask:0x5 slc tfe da", &[0xf2bd_4500, 0x0022_0401]),
        ("tonga", "image_store v[4:6], v2, ttmp[4:11] dmask:0x7 unorm d16", &[0xf020_1700, 0x801d_0402]),
        ("gfx900", "image_gather4_b v[4:5], v[2:3], s[8:15], s[20:23] dmask:0x8 a16 d16", &[0xf114_8800, 0x80a2_0402]),
        ("gfx90a", "image_load a[2:3], v6, s[8:15] dmask:0x3 scc", &[0xf001_0380, 0x0002_0206]),
        ("gfx90a", "image_load_pck v49, v161, s[4:11] lwe da", &[0xf00a_4000, 0x0001_31a1]),
        ("gfx1010", "image_sample_d_g16 v[0:3], [v9, v7, v5, v3], s[8:15], s[4:7] dmask:0xf dim:SQ_RSRC_IMG_2D dlc", &[0xf088_0f8b, 0x0022_0009, 0x0003_0507]),
        ("gfx1030", "image_bvh64_intersect_ray v[0:3], v[20:28], s[8:11] a16", &[0xf19c_9f01, 0x4002_0014]),
        ("gfx1100", "image_sample_c_d v1, [v9, v7, v5, v3, v[10:15]], s[8:15], s[4:7] dmask:0x2 dim:SQ_RSRC_IMG_3D lwe", &[0xf084_0209, 0x0442_0109, 0x0a03_0507]),
        ("gfx1100", "image_msaa_load v[0:3], v[5:7], s[8:15] dmask:0x4 dim:SQ_RSRC_IMG_2D_MSAA", &[0xf060_0418, 0x0002_0005]),
        ("gfx1200", "image_atomic_max_int v[2:3], [v8, v6], s[8:15] dmask:0x3 dim:SQ_RSRC_IMG_2D th:TH_ATOMIC_RETURN scope:SCOPE_DEV", &[0xd0c4_0001, 0x0018_1002, 0x0000_0608]),
        ("gfx1200", "image_atomic_max_flt v2, v29, s[16:23] dmask:0x1 dim:SQ_RSRC_IMG_1D nv", &[0xd061_4080, 0x0000_2002, 0x0000_001d]),
        ("gfx1200", "image_sample_b_cl v7, [v1, v2, v3, v[4:5]], s[8:15], s[4:7] dmask:0x1 dim:SQ_RSRC_IMG_CUBE unorm", &[0xe450_a003, 0x0200_1007, 0x0403_0201]),
        ("gfx1200", "image_bvh_dual_intersect_ray v[0:9], [v[20:21], v[11:12], v[13:15], v[16:18], v[30:31]], s[4:7]", &[0xd3e0_0010, 0x1e00_0800, 0x100d_0b14]),
    ];
    for &(gpu, line, words) in cases {
        let target = target(gpu);
        assert_eq!(assembled(line, target), bytes(words), "{line}");
        let (inst, length) = decode(&bytes(words), target).unwrap();
        assert_eq!((text(&inst, target).as_str(), length), (line, 4 * words.len()));
    }
}

#[test]
fn refusals_point_at_the_operand_and_say_what_is_right() {
    #[rustfmt::skip]
    let cases = [
        ("gfx900", "image_load v[0:2], v4, s[0:7] dmask:0x7 tfe", "v[0:2]", "dmask 0x7 with tfe needs 4 registers, not 3"),
        ("tonga", "image_load v0, v4, s[0:7] dmask:0x3 d16", "v0", "does not pack"),
        ("gfx1030", "image_sample_l v0, v[2:4], s[0:7], s[8:11] dmask:1 dim:2D a16", "v[2:4]", "2 registers (s|t, lod), not 3"),
        ("gfx1200", "image_load v0, v[2:3], s[0:7] dmask:1 dim:2D", "v[2:3]", "single registers"),
        ("gfx1030", "image_load v0, v1, s[0:7] dmask:1", "image_load", "dim:2D"),
        ("gfx1030", "image_load v0, v1, s[2:9] dmask:1 dim:1D", "s[2:9]", "multiple of 4"),
        ("gfx1030", "image_lod v0, v1, s[0:7]", "image_lod", "`image_load`"),
        ("gfx900", "image_load v[0:1], v1, s[0:7] dmask:1 d16 tfe", "tfe", "before d16"),
        ("gfx900", "image_gather4 v[0:3], v1, s[0:7], s[8:11] dmask:3", "dmask:3", "one channel"),
        ("gfx90a", "image_load v[0:1], v1, s[0:7] dmask:1 tfe", "tfe", "gfx90a has no TFE"),
        ("gfx90a", "image_load v[1:2], v1, s[0:7] dmask:3", "v[1:2]", "even"),
        ("bonaire", "image_load v2, v0, s[4:7] dmask:1", "s[4:7]", "4 with r128"),
    ];
    for (gpu, line, place, part) in cases {
        let error = parse(line, target(gpu)).unwrap_err();
        assert!(
            &line[error.span.clone()] == place && error.message.contains(part),
            "{line}: {error:?}"
        );
    }
}

#[test]
fn r128_takes_a_descriptor_of_either_width() {
    let [short, long] = ["s[4:7]", "s[4:11]"].map(|descriptor| {
        assembled(&format!("image_load v2, v0, {descriptor} dmask:1 r128"), target("bonaire"))
    });
    assert_eq!(short, long);
    assert_eq!(decode(&short, target("bonaire")).unwrap().0.image().unwrap().resource().dwords, 4);
}

#[test]
fn decoding_gives_the_registers_that_the_hardware_touches() {
    let target = target("gfx900");
    let code = assembled("image_gather4_cl v[8:11], v2, s[16:23], s[4:7] dmask:0x2 lwe", target);
    let (inst, _) = decode(&code, target).unwrap();
    assert_eq!(inst.defs[0].dwords, 5);
    assert_eq!(
        text(&inst, target),
        "image_gather4_cl v[8:11], v[2:4], s[16:23], s[4:7] dmask:0x2 lwe"
    );
    assert!(text(&decode_like_llvm(&code, target).unwrap().0, target).contains(" v2, "));
}

#[test]
fn d16_on_a_query_has_its_own_name() {
    let (line, target) = ("image_get_resinfo v0, v1, s[0:7] dmask:0x3 query_d16", target("gfx900"));
    let code = assembled(line, target);
    assert_eq!(code, bytes(&[0xf038_0300, 0x8000_0001]));
    assert_eq!(text(&decode(&code, target).unwrap().0, target), line);
    assert!(decode_like_llvm(&code, target).is_err());
    assert!(parse(&line.replace("query_", ""), target).is_err());
}

#[test]
fn a_half_gather_can_end_at_the_last_register() {
    let (line, target) =
        ("image_gather4 v[254:255], v1, s[8:15], s[12:15] dmask:0x4 lwe d16", target("gfx900"));
    assert_eq!(text(&decode_like_llvm(&assembled(line, target), target).unwrap().0, target), line);
}

#[test]
fn whatever_decodes_survives_printing_and_parsing() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut decoded = 0;
    for target in Gpu::all().map(Target::new) {
        for _ in 0..4000 {
            let mut words = [(); 5].map(|()| random.u32(..) & random.u32(..));
            words[0] = words[0] & 0x03ff_ffff | random.choice([0x3c, 0x34, 0x39]).unwrap() << 26;
            if !super::is_image(words[0], target) {
                continue;
            }
            // LLVM's view has no rules to keep, but it must not panic.
            let _ = decode_like_llvm(&bytes(&words), target).map(|(inst, ..)| text(&inst, target));
            let Ok((inst, _)) = decode(&bytes(&words), target) else { continue };
            let line = text(&inst, target);
            if inst.image().unwrap().op().gathers() && !inst.mods.dmask().is_power_of_two() {
                // Only old compilers wrote these, and a listing shows them as data.
                assert!(crate::encode(&inst, target).is_err(), "{line}");
                continue;
            }
            assert_eq!(decode(&assembled(&line, target), target).unwrap().0, inst, "{line}");
            decoded += 1;
        }
    }
    assert!(decoded > 3000, "only {decoded} cases decoded");
}
