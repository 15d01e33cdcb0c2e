; Sums texels of a row. The wait is missing on one path, and this finds it:
;   texelc analyze examples/early.s --gpu gfx1030
    v_mov_b32 v2, 0
    s_mov_b32 s8, 4
again:
    image_load v1, v0, s[0:7] dmask:1 dim:1D
    v_add_nc_u32 v0, 1, v0
    s_cmp_eq_u32 s8, 1
    s_cbranch_scc1 add
    s_waitcnt vmcnt(0)
add:
    v_add_f32 v2, v2, v1
    s_add_i32 s8, s8, -1
    s_cmp_lg_u32 s8, 0
    s_cbranch_scc1 again
    exp mrt0 v2, v2, v2, v2 done
    s_endpgm
