//! Cache bits, waits for ordering, and the layout of LDS.

use crate::judge::judge;

/// Stores a word, sets a flag with a release, reads another with an acquire, and loads a word.
const MESSAGE: &str = r#"define amdgpu_cs float @main(ptr addrspace(1) %data, ptr addrspace(1) %flag, ptr addrspace(1) %other, ptr addrspace(1) %answer, i32 %x) {
    store i32 %x, ptr addrspace(1) %data
    store atomic i32 %x, ptr addrspace(1) %flag release, align 4
    %seen = load atomic i32, ptr addrspace(1) %other acquire, align 4
    %r = load float, ptr addrspace(1) %answer; ret float %r }"#;

#[test]
fn a_release_waits_and_an_acquire_invalidates() {
    let code = "global_store_dword v[0:1], v8, off; s_waitcnt_vscnt null, 0; global_store_dword v[2:3], v8, off
        global_load_dword v9, v[4:5], off glc dlc; s_waitcnt vmcnt(0); buffer_gl1_inv; buffer_gl0_inv
        global_load_dword v0, v[6:7], off; s_waitcnt vmcnt(0)";
    judge(
        "gfx1030",
        MESSAGE,
        code,
        &[
            ("s_waitcnt_vscnt null, 0", "", "a release comes first"),
            ("glc dlc", "glc", "`glc dlc`"),
            ("buffer_gl1_inv", "", "buffer_gl1_inv"),
            ("dlc; s_waitcnt vmcnt(0)", "dlc", "an acquire comes first"),
        ],
    );
}

#[test]
fn scopes_and_write_backs_are_checked() {
    let code = "global_store_b32 v[0:1], v8, off; global_wb scope:SCOPE_SYS; s_wait_storecnt 0; global_store_b32 v[2:3], v8, off scope:SCOPE_SYS
        global_load_b32 v9, v[4:5], off scope:SCOPE_SYS; s_wait_loadcnt 0; global_inv scope:SCOPE_SYS
        global_load_b32 v0, v[6:7], off; s_wait_loadcnt 0";
    judge(
        "gfx1200",
        MESSAGE,
        code,
        &[
            ("global_wb scope:SCOPE_SYS", "", "global_wb"),
            ("v8, off scope:SCOPE_SYS", "v8, off scope:SCOPE_DEV", "SCOPE_SYS"),
            ("global_inv scope:SCOPE_SYS", "global_inv scope:SCOPE_SE", "global_inv"),
        ],
    );
    let code = "global_store_dword v[0:1], v8, off; buffer_wbl2 sc0 sc1; s_waitcnt vmcnt(0); global_store_dword v[2:3], v8, off sc0 sc1
        global_load_dword v9, v[4:5], off sc0 sc1; s_waitcnt vmcnt(0); buffer_inv sc0 sc1
        global_load_dword v0, v[6:7], off; s_waitcnt vmcnt(0)";
    judge(
        "gfx942",
        MESSAGE,
        code,
        &[
            ("wbl2 sc0 sc1", "wbl2 sc1", "buffer_wbl2"),
            ("v[4:5], off sc0 sc1", "v[4:5], off sc1", "`sc0 sc1`"),
        ],
    );
}

#[test]
fn a_barrier_comes_after_what_its_fence_released() {
    let ir = r#"define amdgpu_cs void @main(<3 x i32> %id, ptr addrspace(1) %flag, ptr addrspace(3) %tile) {
        store i32 1, ptr addrspace(3) %tile
        %seen = load atomic i32, ptr addrspace(1) %flag syncscope("agent") acquire, align 4
        fence syncscope("workgroup") release; call void @llvm.amdgcn.s.barrier(); ret void }"#;
    let code = "v_mov_b32 v0, 1; ds_store_b32 v5, v0; global_load_b32 v1, v[3:4], off scope:SCOPE_DEV; s_wait_loadcnt 0
        global_inv scope:SCOPE_DEV; s_wait_loadcnt_dscnt 0; s_barrier_signal -1; s_barrier_wait -1; s_endpgm";
    let late = "a release comes first";
    judge(
        "gfx1200",
        ir,
        code,
        &[
            ("s_wait_loadcnt_dscnt", "s_wait_dscnt", late),
            ("s_wait_loadcnt_dscnt", "s_wait_loadcnt", late),
        ],
    );
}

#[test]
fn a_scalar_load_does_not_see_an_earlier_store() {
    let ir = "define amdgpu_cs float @main(ptr addrspace(1) inreg %p) {
        store float 1.0, ptr addrspace(1) %p
        %r = load float, ptr addrspace(1) %p; ret float %r }";
    let load = "global_load_dword v0, v0, s[0:1]; s_waitcnt vmcnt(0)";
    let code =
        format!("v_mov_b32 v0, 0; v_mov_b32 v1, 1.0; global_store_dword v0, v1, s[0:1]; {load}");
    let scalar =
        "s_waitcnt vmcnt(0); s_load_dword s2, s[0:1], 0; s_waitcnt lgkmcnt(0); v_mov_b32 v0, s2";
    judge("gfx900", ir, &code, &[(load, scalar, "scalar cache")]);
}

#[test]
fn a_volatile_load_is_not_dropped_and_a_system_store_waits() {
    let ir = "define amdgpu_vs void @main(<4 x i32> inreg %buffer, ptr addrspace(1) %p) {
        %unused = load volatile i32, ptr addrspace(1) %p
        call void @llvm.amdgcn.raw.buffer.store.i32(i32 0, <4 x i32> %buffer, i32 0, i32 0, i32 24); ret void }";
    let load = "global_load_b32 v2, v[0:1], off scope:SCOPE_SYS";
    let code = format!(
        "{load}; v_mov_b32 v3, 0; s_wait_loadcnt 0; buffer_store_b32 v3, off, s[0:3], null scope:SCOPE_SYS; s_endpgm"
    );
    judge(
        "gfx1200",
        ir,
        &code,
        &[
            (load, "", "leaves out a volatile"),
            ("s_wait_loadcnt 0", "", "system scope"),
            ("null scope:SCOPE_SYS", "null", "SCOPE_SYS"),
        ],
    );
}

#[test]
fn lds_lies_within_its_declared_size_and_at_its_fixed_address() {
    let ir = "@a = internal addrspace(3) global i32 poison, !absolute_symbol !0
        define amdgpu_cs void @main() { store i32 7, ptr addrspace(3) @a; ret void }
        !0 = !{i32 1024, i32 1025}";
    let code = "v_mov_b32 v0, 0; v_mov_b32 v1, 7; ds_write_b32 v0, v1 offset:1024; s_endpgm .config 0xb848, 0x2f0000, 0xb84c, 0x18000";
    judge(
        "gfx900",
        ir,
        code,
        &[("offset:1024", "", "LDS address 0x400"), ("0x18000", "0x10000", "declares 1024 bytes")],
    );
    let reserved = ir.replace("@main()", r#"@main() "amdgpu-lds-size"="2048""#);
    judge(
        "gfx900",
        &reserved,
        &code.replace("0x18000", "0x20000"),
        &[("0x20000", "0x18000", "reserves 2048")],
    );
}

#[test]
fn lds_variables_may_lie_anywhere_but_not_on_each_other() {
    let ir = "@a = internal addrspace(3) global i32 poison; @b = internal addrspace(3) global i32 poison
        define amdgpu_cs void @main() { store i32 111111, ptr addrspace(3) @a; store i32 222222, ptr addrspace(3) @b; ret void }";
    let code = "v_mov_b32 v0, 0; v_mov_b32 v1, 111111; ds_write_b32 v0, v1 offset:64; v_mov_b32 v1, 222222; ds_write_b32 v0, v1; s_endpgm";
    judge("gfx900", ir, code, &[("offset:64", "", "the LDS variable \"a\"")]);
}

#[test]
fn a_flat_pointer_leads_into_lds_and_scratch_memory() {
    let ir = "define amdgpu_vs float @main(ptr addrspace(3) inreg %shared, i32 inreg %which, float inreg %x) {
        %slot = alloca float, addrspace(5); store float %x, ptr addrspace(5) %slot
        %a = addrspacecast ptr addrspace(3) %shared to ptr; %b = addrspacecast ptr addrspace(5) %slot to ptr
        %first = icmp eq i32 %which, 0; %p = select i1 %first, ptr %a, ptr %b; %r = load float, ptr %p; ret float %r }";
    let code = "v_mov_b32 v0, s2; scratch_store_b32 off, v0, off offset:8; s_mov_b64 s[4:5], src_shared_base; s_mov_b64 s[6:7], src_private_base
        s_cmp_eq_u32 s1, 0; s_cselect_b32 s0, s0, 8; s_cselect_b32 s1, s5, s7; v_mov_b32 v0, s0; v_mov_b32 v1, s1
        flat_load_b32 v0, v[0:1]; s_waitcnt vmcnt(0) lgkmcnt(0) .config 0xb128, 0, 0x286e8, 0x2000";
    judge(
        "gfx1100",
        ir,
        code,
        &[
            ("s0, 8", "s0, 4", "the result in v0"),
            ("s5, s7", "s7, s7", "the result in v0"),
            (" lgkmcnt(0)", "", "lgkmcnt"),
        ],
    );
}
