//! Single instructions: known encodings, other spellings, refusals, and the table's answers.

use texelc_isa::{
    DecodeError, Form, Gpu, Inst, Opcode, Operand, OperandType, Target, decode, encode, parse,
    print,
};

fn target(gpu: &str) -> Target {
    Target::from_name(gpu).unwrap()
}

pub fn text_of(inst: &Inst, target: Target) -> String {
    let mut text = String::new();
    print(inst, target, &mut text);
    text
}

pub fn bytes_of(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn known_encodings() -> impl Iterator<Item = (Target, &'static str, Vec<u32>)> {
    include_str!("encodings.txt").lines().skip(1).filter(|line| !line.is_empty()).map(|line| {
        let fields: Vec<_> = line.split(';').map(str::trim).collect();
        let words = fields[2].split(' ').map(|word| u32::from_str_radix(word, 16).unwrap());
        (target(fields[0]), fields[1], words.collect())
    })
}

#[test]
fn known_instructions_go_both_ways() {
    for (target, text, words) in known_encodings() {
        let parsed = parse(text, target).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(*encode(&parsed, target).unwrap(), *words, "{text}");
        let bytes = bytes_of(&words);
        assert_eq!(decode(&bytes, target), Ok((parsed, bytes.len())), "{text}");
        assert_eq!(text_of(&parsed, target), text);
        assert_eq!(
            decode(&bytes[..bytes.len() - 1], target),
            Err(DecodeError::Truncated),
            "{text}"
        );
    }
}

#[test]
fn other_spellings_mean_the_same() {
    #[rustfmt::skip]
    let cases = [
        ("gfx900", "V_ADD_F32 v1,v2 , v3", "v_add_f32_e32 v1, v2, v3"),
        ("gfx900", "v_add_f32 v1, abs(v2), s3", "v_add_f32_e64 v1, |v2|, s3"),
        ("gfx900", "v_add_f32 v1, 0x3f800000, v[3]", "v_add_f32_e32 v1, 1.0, v3"),
        ("gfx900", "v_add_f16 v1, 1.0004883, v3", "v_add_f16_e32 v1, 0x3c01, v3"),
        ("gfx900", "v_add_f16 v1, -1.5, v3", "v_add_f16_e32 v1, 0xbe00, v3"),
        ("gfx900", "v_cmp_lt_f32 v1, v2", "v_cmp_lt_f32_e32 vcc, v1, v2"),
        ("gfx900", "s_mov_b64 [s2, s3], 2 * (3 + 4)", "s_mov_b64 s[2:3], 14"),
        ("gfx900", "s_waitcnt lgkmcnt(0) & vmcnt_sat(99)", "s_waitcnt lgkmcnt(0)"),
        ("tonga", "tbuffer_load_format_x v1, off, s[4:7], dfmt:4, nfmt:0, s1",
            "tbuffer_load_format_x v1, off, s[4:7], s1 format:[BUF_DATA_FORMAT_32]"),
        ("gfx1030", "v_cndmask_b32 v1, v2, v3", "v_cndmask_b32_e32 v1, v2, v3, vcc_lo"),
        ("gfx1100", "ds_read_b32 v1, v2", "ds_load_b32 v1, v2"),
        ("gfx1200", "v_add_f16 v200, v1, v2", "v_add_f16_e64 v200, v1, v2"),
    ];
    for (gpu, written, printed) in cases {
        assert_eq!(text_of(&parse(written, target(gpu)).unwrap(), target(gpu)), printed);
    }
}

#[test]
fn refusals_point_at_the_mistake() {
    #[rustfmt::skip]
    let cases = [
        ("gfx900", "v_ad_f32 v1, v2, v3", "v_ad_f32", "did you mean `v_"),
        ("gfx900", "s_load_b32 s1, s[2:3], 0", "s_load_b32", "is called `s_load_dword`"),
        ("tahiti", "v_add_f16 v1, v2, v3", "v_add_f16", "does not have"),
        ("gfx90a", "v_mfma_f32_4x4x1f32 a[0:3], v1, v2, a[0:3]", "v_mfma_f32_4x4x1f32", "matrix"),
        ("gfx900", "v_add_f32 v1, v2", "v_add_f32 v1, v2", "needs 3 operands"),
        ("gfx900", "v_mov_b32 v1, v2, v3", "v3", "no more operands"),
        ("gfx900", "v_fma_f32 v1, s2, s3, v4", "s3", "only one scalar"),
        ("gfx900", "v_fma_f32 v1, v2, 0x1234, v4", "0x1234", "cannot have a literal"),
        ("gfx1030", "v_fma_f32 v1, 0x1234, 0x1235, v4", "0x1235", "only one literal"),
        ("gfx1030", "v_lshlrev_b64 v[0:1], s1, s[2:3]", "s[2:3]", "only one scalar"),
        ("gfx1030", "v_add_co_u32 v1, s[2:3], v2, v3", "s[2:3]", "one register"),
        ("gfx900", "v_and_b32 v1, -v2, v3", "-v2", "does not take the modifier"),
        ("gfx900", "v_add_f64 v[0:1], 0.1, v[2:3]", "0.1", "high 32 bits"),
        ("gfx900", "s_mov_b64 s[1:2], 0", "s[1:2]", "even register"),
        ("gfx900", "s_mov_b32 s102, 0", "s102", "does not have the register"),
        ("gfx90a", "ds_read_b64 v[1:2], v3", "v[1:2]", "even register"),
        ("gfx900", "s_waitcnt vmcnt(64)", "64", "from 0 to 63"),
        ("gfx1030", "global_load_dword v1, v[2:3], off offset:2048", "offset:2048", "out of range"),
        ("gfx900", "global_atomic_add v1, v[2:3], v4, off", "v1", "`glc`"),
        ("gfx900", "buffer_load_dword v1, v2, s[4:7], 0", "v2", "`offen`"),
        ("gfx1030", "v_mov_b32 v1, v2 wave_shl:1", "wave_shl", "no modifier"),
        ("gfx1100", "v_dual_mul_f32 v0, v1, v2 :: v_dual_add_f32 v3, v5, v7", "v5", "bank"),
    ];
    for (gpu, text, culprit, cause) in cases {
        let error = parse(text, target(gpu)).expect_err(text);
        assert_eq!(&text[error.span], culprit, "{text}");
        assert!(error.message.contains(cause), "{text}: {}", error.message);
    }
}

/// Operands that any plain vector instruction accepts.
fn with_plain_operands(opcode: Opcode, target: Target) -> Inst {
    let operand = |ty: OperandType, at: u32| match ty {
        OperandType::LaneMask => Operand::vcc(target),
        _ => Operand::vgprs(4 * at, ty.dwords(target)),
    };
    let mut defs: Vec<_> = opcode.def_type().map(|ty| operand(ty, 0)).into_iter().collect();
    defs.extend(opcode.has_carry_out().then(|| Operand::vcc(target)));
    let srcs: Vec<_> =
        opcode.src_types().iter().zip(1..).map(|(&ty, at)| operand(ty, at)).collect();
    Inst::new(opcode, &defs, &srcs)
}

#[test]
fn no_two_vector_instructions_share_an_encoding() {
    for target in Gpu::all().map(Target::new) {
        let mut count = 0;
        for &opcode in Opcode::ALL.iter().filter(|opcode| opcode.is_valu()) {
            for form in [Form::E32, Form::E64] {
                if let Ok(words) =
                    encode(&with_plain_operands(opcode, target).with_form(form), target)
                {
                    let decoded = decode(&bytes_of(&words), target).map(|(inst, _)| inst.opcode);
                    assert_eq!(decoded, Ok(opcode), "{}", target.gpu().name());
                    count += 1;
                }
            }
        }
        assert!(count > 500, "{count} on {}", target.gpu().name());
    }
}

#[test]
fn commuting_twice_gives_the_same_opcode() {
    assert_eq!(Opcode::v_cmp_le_f32.commuted(), Some(Opcode::v_cmp_ge_f32));
    assert_eq!(Opcode::v_sub_f32.commuted(), Some(Opcode::v_subrev_f32));
    assert_eq!(Opcode::v_ldexp_f32.commuted(), None);
    for &opcode in Opcode::ALL {
        if let Some(twin) = opcode.commuted() {
            assert_eq!(twin.commuted(), Some(opcode));
            assert_eq!(opcode.src_types()[0], twin.src_types()[1], "{opcode:?}");
        }
    }
}

#[test]
fn constants_read_back_as_their_value() {
    use OperandType::*;
    let (old, new) = (target("tahiti"), target("gfx1030"));
    for (bits, ty) in
        [(0x3c00, F16), (0xc080_0000, F32), (0x4059 << 48, F64), (u64::MAX, B64), (65, B32)]
    {
        assert_eq!(Operand::constant(bits, ty, new).unwrap().constant_value(ty), Some(bits));
    }
    assert_eq!(Operand::constant(0.1f64.to_bits(), F64, new), None);
    assert_eq!(Operand::inline(0x3c00, B16, new), None);
    assert_eq!(
        [old, new].map(|gpu| Operand::inline(0x3e22_f983, F32, gpu).is_some()),
        [false, true]
    );
}

#[test]
fn a_form_that_only_other_gpus_have_is_refused() {
    for (text, lacks, has) in [
        ("global_atomic_add_f32 v0, v0, v0, s[0:1] glc", "gfx908", "gfx90a"),
        ("buffer_atomic_pk_add_f16 v0, off, s[0:3], s0 glc", "gfx908", "gfx90a"),
        ("v_pk_fmac_f16 v0, v0, v0 row_shl:1", "gfx1100", "gfx1030"),
        ("v_alignbit_b32 v0, v0, v0, v0 clamp", "gfx803", "gfx900"),
    ] {
        assert!(parse(text, target(lacks)).is_err(), "{text}");
        assert!(parse(text, target(has)).is_ok(), "{text}");
    }
}

#[test]
fn the_room_on_the_bus_is_what_the_encoder_takes() {
    for gpu in ["gfx900", "gfx1030"].map(target) {
        for (opcode, widths) in
            [(Opcode::v_fma_f32, &[1, 1, 1][..]), (Opcode::v_lshlrev_b64, &[1, 2])]
        {
            for (registers, literals) in [(1, 0), (2, 0), (0, 1), (1, 1), (0, 2)] {
                let source = |(at, &dwords): (u32, &u8)| match at {
                    _ if at < literals => Operand::literal(1000 + at),
                    _ if at < literals + registers => Operand::sgprs(2 * at, dwords),
                    _ => Operand::vgprs(0, dwords),
                };
                let sources: Vec<_> = (0..).zip(widths).map(source).collect();
                let inst = Inst::new(opcode, &[Operand::vgprs(0, widths[1])], &sources);
                let holds = opcode.bus_room(Form::E64, gpu).holds(registers, literals);
                assert_eq!(encode(&inst, gpu).is_ok(), holds, "{inst:?}");
            }
        }
    }
}

#[test]
fn a_matrix_has_the_registers_of_its_generation_and_wave_size() {
    let cases = [
        ("gfx1100", 32, "v_wmma_f32_16x16x16_f16 v[16:23], v[0:7], v[8:15], v[16:23]", 0x40),
        ("gfx1100", 64, "v_wmma_i32_16x16x16_iu8 v[16:19], v[0:3], v[8:11], v[16:19]", 0x44),
        ("gfx1200", 32, "v_wmma_f16_16x16x16_f16 v[16:19], v[0:3], v[8:11], v[16:19]", 0x42),
        ("gfx1200", 64, "v_wmma_i32_16x16x32_iu4 v[16:19], v0, v8, v[16:19]", 0x4a),
    ];
    for (gpu, lanes, text, number) in cases {
        let target = target(gpu).with_wave_size(lanes).unwrap();
        let inst = parse(text, target).unwrap();
        let bytes = bytes_of(&encode(&inst, target).unwrap());
        assert_eq!(bytes, [0x10, 0x40, number, 0xcc, 0x00, 0x11, 0x42, 0x1c], "{text}");
        assert_eq!(decode(&bytes, target).unwrap().0, inst, "{text}");
    }
    assert!(parse(cases[0].2, target("gfx1200")).is_err());
}
