//! Memory, images and workgroups.

use super::arithmetic::check_rows;
use super::*;

#[test]
fn loads_stores_and_atomics() {
    check_rows("
        gfx900 ffffff85 buffer_load_sbyte v1, v0, s[0:3], 0 offen offset:128
        gfx900 5352ffff v_mov_b32 v1, -1; buffer_load_short_d16_hi v1, v0, s[0:3], 2 idxen
        gfx900 40003 buffer_load_format_d16_xyzw v[0:1], off, s[0:3], 0
        gfx803 2 buffer_load_format_d16_xy v[0:1], off, s[0:3], 0
        gfx700 11 s_mov_b64 s[0:1], 12; v_mov_b32 v1, 0; buffer_load_ubyte v1, v[0:1], s[0:3], 0 addr64
        gfx1030 11 s_mov_b64 s[0:1], 16; global_load_ubyte v1, v0, s[0:1] offset:-4
        gfx1030 b0a0908 s_mov_b64 s[0:1], 4; s_load_dwordx2 s[0:1], s[0:1], 0; v_mov_b32 v1, s1
        gfx1030 302010a v_mov_b32 v1, 2; buffer_atomic_add v1, off, s[0:3], 0 glc
        gfx1100 5 v_mov_b32 v2, 8; scratch_store_b32 v2, v0, off; scratch_load_b32 v1, off, off offset:8
        gfx900 7 v_lshlrev_b32 v2, 2, v0; ds_write_b32 v2, v0; ds_read2_b32 v[0:1], v2 offset1:2
        gfx803 0 v_lshlrev_b32 v2, 2, v0; ds_write_b32 v2, v0; ds_read_b32 v1, v2
        gfx1030 9 v_lshlrev_b32 v2, 2, v0; v_mov_b32 v3, 9; ds_write_b32 v2, v0; ds_cmpst_b32 v2, v0, v3; ds_read_b32 v1, v2
        gfx1100 9 v_lshlrev_b32 v2, 2, v0; v_mov_b32 v3, 9; ds_store_b32 v2, v0; ds_cmpstore_b32 v2, v3, v0; ds_load_b32 v1, v2
        gfx1030 5 v_lshlrev_b32 v2, 2, v0; s_mov_b64 s[0:1], src_shared_base; v_mov_b32 v3, s1; flat_store_dword v[2:3], v0; ds_read_b32 v1, v2
    ");
}

#[test]
fn image_operands_arrive_by_name() {
    let text = "v_mov_b32 v1, 0x4000; v_mov_b32 v2, 0.5; v_mov_b32 v3, 0x44003c00; v_mov_b32 v6, 0
        ; image_sample_c_b v[4:6], [v1, v2, v3], s[0:7], s[8:11] dmask:0xd dim:SQ_RSRC_IMG_2D a16 tfe d16";
    let mut world = Plain::default();
    let vgprs = &program("gfx1030", text).run(&launch(), &mut world).waves[0].vgprs;
    let (access, lane) = world.images[0];
    assert_eq!((access.dim, access.dmask, lane.bias, lane.compare), (Dim::D2, 0xd, 2.0, 0.5));
    assert_eq!(lane.coords.map(f32::from_bits), [1.0, 4.0, 0.0, 0.0]);
    assert_eq!([vgprs[4][0], vgprs[5][0] & 0xffff, vgprs[6][0]], [0x2_0001, 3, 1]);
}

#[test]
fn a_ray_is_unpacked_from_halves() {
    let text =
        "v_mov_b32 v2, 1.0; v_mov_b32 v5, 2.0; v_mov_b32 v6, 0x38000000; v_mov_b32 v8, 0x4400
        ; image_bvh_intersect_ray v[10:13], [v1, v2, v[3:5], v[6:8]], s[0:3] a16";
    let vgprs = run("gfx1100", text).vgprs;
    assert_eq!([10, 11, 12, 13].map(|at| f32::from_bits(vgprs[at][0])), [1.0, 2.0, 4.0, 0.5]);
}

#[test]
fn a_test_of_two_nodes_rewrites_the_ray() {
    let text = "v_mov_b32 v3, 10; v_mov_b32 v11, 10
        ; image_bvh_dual_intersect_ray v[12:21], [v[0:1], v[2:3], v[4:6], v[7:9], v[10:11]], s[0:3]";
    let vgprs = run("gfx1200", text).vgprs;
    assert_eq!([12, 21, 4, 9].map(|at| vgprs[at][0]), [100, 109, 110, 115]);
}

#[test]
fn a_barrier_orders_the_waves() {
    let mut launch = Launch { lds: vec![0; 4], ..launch() };
    launch.waves = vec![launch.waves[0].clone(); 3];
    for (gpu, barrier) in
        [("gfx1100", "s_barrier"), ("gfx1200", "s_barrier_signal -1; s_barrier_wait -1")]
    {
        let seen = |barrier| {
            let text = format!(
                "v_mov_b32 v2, 0; v_mov_b32 v3, 1; ds_add_u32 v2, v3; {barrier}; ds_load_b32 v1, v2"
            );
            let waves = program(gpu, &text).run(&launch, &mut Plain::default()).waves;
            waves.iter().map(|wave| wave.vgprs[1][0]).collect::<Vec<_>>()
        };
        assert_eq!((seen(barrier), seen("")), (vec![96; 3], vec![32, 64, 96]));
    }
}
