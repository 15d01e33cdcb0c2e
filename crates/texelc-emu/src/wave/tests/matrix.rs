//! WMMA, with matrices whose product shows where each element lies.

use super::*;

/// Runs an instruction on A in v8, B in v16 and C in v24. Each is given by lane and register.
fn product(gpu: &str, text: &str, matrices: [fn(u32, u32) -> u32; 3]) -> Vec<Lanes> {
    let mut launch = launch();
    for (first, word) in [8, 16, 24].into_iter().zip(matrices) {
        let register =
            |at: u16| (first + at, std::array::from_fn(|lane| word(lane as u32, at.into())));
        launch.waves[0].vgprs.extend((0..8).map(register));
    }
    let mut outcome = program(gpu, text).run(&launch, &mut Plain::default());
    assert_eq!((outcome.end, outcome.findings), (End::Finished, Vec::new()));
    outcome.waves.remove(0).vgprs
}

#[test]
fn each_lane_gets_its_rows_of_its_column() {
    // With only one column of A and one row of B, D[i][j] is (i + 1) * (j + 17).
    let a = |lane, register| if register == 0 { lane % 16 + 1 } else { 0 };
    let b = |lane, register| if register == 0 { lane % 16 + 17 } else { 0 };
    type Row = fn(usize, usize) -> usize;
    let cases: [(_, _, usize, u32, Row); 4] = [
        ("gfx1100", "v[0:7], v[8:11], v[16:19], 0", 32, 1, |group, at| 2 * at + group),
        ("gfx1100/64", "v[0:3], v[8:11], v[16:19], 0", 64, 1, |group, at| 4 * at + group),
        // Every group of lanes has other columns of A, so the product counts once for each.
        ("gfx1200", "v[0:7], v[8:9], v[16:17], 0", 32, 2, |group, at| 8 * group + at),
        ("gfx1200/64", "v[0:3], v8, v16, 0", 64, 4, |group, at| [0, 8, 4, 12][group] + at),
    ];
    for (gpu, operands, size, times, row) in cases {
        let d = product(gpu, &format!("v_wmma_i32_16x16x16_iu8 {operands}"), [a, b, a]);
        for (lane, at) in (0..size).flat_map(|lane| (0..256 / size).map(move |at| (lane, at))) {
            let wanted = (row(lane / 16, at) + 1) * (lane % 16 + 17);
            assert_eq!(d[at][lane], times * wanted as u32, "{gpu}: lane {lane}, v{at}");
        }
    }
}

#[test]
fn types_and_modifiers() {
    // Pairs of the halves 1 and 2, of the halves 0.5 and 0.25, and the float 3.
    let halves: [fn(u32, u32) -> u32; 3] =
        [|_, _| 0x4000_3c00, |_, _| 0x3400_3800, |_, _| 0x4040_0000];
    let bytes: [fn(u32, u32) -> u32; 3] = [|_, _| !0, |_, _| 0x0202_0202, |_, _| 0x7fff_ff00];
    let (wide, narrow) = ("v[24:31], v[8:15], v[16:23]", "v[24:31], v[8:11], v[16:19], v[24:31]");
    for (text, matrices, wanted) in [
        (format!("f32_16x16x16_f16 {wide}, v[24:31]"), halves, 11f32.to_bits()),
        (format!("f32_16x16x16_f16 {wide}, 1.0"), halves, 9f32.to_bits()),
        (format!("f32_16x16x16_f16 {wide}, v[24:31] neg_lo:[1,0,1]"), halves, (-3f32).to_bits()),
        (format!("f16_16x16x16_f16 {wide}, v[24:31]"), halves, 0x4040_4800),
        (format!("f16_16x16x16_f16 {wide}, v[24:31] op_sel:[0,0,1]"), halves, 0x4910_0000),
        (format!("i32_16x16x16_iu8 {narrow}"), bytes, 0x7fff_ff00 + 16 * 510),
        (format!("i32_16x16x16_iu8 {narrow} clamp"), bytes, 0x7fff_ffff),
        (format!("i32_16x16x16_iu8 {narrow} neg_lo:[1,0,0]"), bytes, 0x7fff_ff00 - 32),
    ] {
        assert_eq!(
            product("gfx1100", &format!("v_wmma_{text}"), matrices)[27][21],
            wanted,
            "{text}"
        );
    }
}
