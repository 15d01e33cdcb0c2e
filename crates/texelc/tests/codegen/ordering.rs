//! Volatile accesses, cache hints and atomics: the bits and waits that no emulated result shows.

use crate::assembly;

const VOLATILE: &str = "i32 -2147483648";

fn shader(body: &str) -> String {
    format!(
        r#"define amdgpu_cs void @main(<8 x i32> inreg %image, <4 x i32> inreg %buffer,
             ptr addrspace(1) inreg %uniform, ptr addrspace(1) %global, ptr addrspace(3) %lds,
             ptr %flat, i32 %x) {{
           {body}
           ret void
         }}
         !0 = !{{}}
         !1 = !{{i32 1}}
         !2 = !{{!"amdgpu-synchronize-as", !"local"}}"#
    )
}

/// The accesses with their cache bits, and the waits, separated by semicolons.
fn trace(gpu: &str, body: &str) -> String {
    let is_policy = |word: &&str| {
        ["glc", "slc", "dlc", "sc0", "sc1", "nt"].contains(word)
            || word.contains(":SCOPE_")
            || word.starts_with("th:")
    };
    let entry = |line: &String| {
        let name = line.split(' ').next().unwrap();
        let is_access = !name.starts_with("v_") && !name.starts_with("s_");
        if name.starts_with("s_wait") && !name.ends_with("_alu") && !name.ends_with("depctr") {
            Some(line.clone())
        } else if is_access
            || name.contains("load")
            || name.starts_with("s_barrier")
            || name == "s_sendmsg"
        {
            Some(
                [name]
                    .into_iter()
                    .chain(line.split(' ').filter(is_policy))
                    .collect::<Vec<_>>()
                    .join(" "),
            )
        } else {
            None
        }
    };
    assembly(gpu, &shader(body)).unwrap().iter().filter_map(entry).collect::<Vec<_>>().join("; ")
}

#[test]
fn volatile_loads_of_every_sort_pass_the_caches_and_are_awaited() {
    let buffer = format!(
        "call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %buffer, i32 0, i32 0, {VOLATILE})"
    );
    let scalar =
        format!("call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %buffer, i32 0, {VOLATILE})");
    let image = format!(
        "call float @llvm.amdgcn.image.load.1d.f32.i32(i32 1, i32 %x, <8 x i32> %image, i32 0, {VOLATILE})"
    );
    for (load, name) in [
        ("load volatile i32, ptr addrspace(1) %uniform, !invariant.load !0", "global_load_dword"),
        ("load volatile i32, ptr addrspace(5) %slot", "buffer_load_dword"),
        (&buffer, "buffer_load_dword"),
        (&scalar, "buffer_load_dword"),
        (&image, "image_load"),
    ] {
        let body = format!("%slot = alloca i32, addrspace(5)\n %a = {load}\n %b = {load}");
        let once = format!("{name} glc dlc; s_waitcnt vmcnt(0)");
        assert_eq!(trace("gfx1030", &body), format!("{once}; {once}"), "{load}");
    }
}

#[test]
fn volatile_stores_are_not_joined_and_each_is_awaited() {
    let body = "%next = getelementptr i32, ptr addrspace(1) %global, i32 1
                store volatile i32 %x, ptr addrspace(1) %global
                store volatile i32 %x, ptr addrspace(1) %next";
    for (gpu, once) in [
        ("gfx900", "global_store_dword; s_waitcnt vmcnt(0)"),
        ("gfx942", "global_store_dword sc0 sc1; s_waitcnt vmcnt(0)"),
        ("gfx1100", "global_store_b32 dlc; s_waitcnt_vscnt null, 0x0"),
        ("gfx1200", "global_store_b32 scope:SCOPE_SYS; s_wait_storecnt 0x0"),
    ] {
        assert_eq!(trace(gpu, body), format!("{once}; {once}"));
    }
}

#[test]
fn a_copy_keeps_its_alignment_and_its_volatility() {
    let copy = |volatile| {
        let pointers = "ptr addrspace(1) align 4 %global, ptr addrspace(1) align 8 %uniform";
        trace(
            "gfx900",
            &format!("call void @llvm.memcpy.p1.p1.i32({pointers}, i32 8, i1 {volatile})"),
        )
    };
    assert_eq!(copy(false), "global_load_dwordx2; s_waitcnt vmcnt(0); global_store_dwordx2");
    assert_eq!(
        copy(true),
        "global_load_dwordx2 glc; s_waitcnt vmcnt(0); global_store_dwordx2; s_waitcnt vmcnt(0)"
    );
}

#[test]
fn nontemporal_accesses_stream() {
    let body = "%v = load i32, ptr addrspace(1) %global, !nontemporal !1
                store i32 %v, ptr addrspace(1) %uniform, !nontemporal !1";
    for (gpu, expected) in [
        ("gfx900", "global_load_dword glc slc; s_waitcnt vmcnt(0); global_store_dword glc slc"),
        ("gfx1030", "global_load_dword slc; s_waitcnt vmcnt(0); global_store_dword glc slc"),
        ("gfx1100", "global_load_b32 slc dlc; s_waitcnt vmcnt(0); global_store_b32 glc slc dlc"),
    ] {
        assert_eq!(trace(gpu, body), expected);
    }
}

#[test]
fn only_a_flat_pointer_is_awaited_on_the_lds_counter() {
    let load = |from| {
        trace(
            "gfx803",
            &format!(
                "%v = load i32, {from}, !invariant.load !0\n %w = add i32 %v, 1\n store i32 %w, ptr %flat"
            ),
        )
    };
    assert_eq!(
        load("ptr %flat"),
        "flat_load_dword; s_waitcnt vmcnt(0) lgkmcnt(0); flat_store_dword"
    );
    assert_eq!(
        load("ptr addrspace(1) %global"),
        "flat_load_dword; s_waitcnt vmcnt(0); flat_store_dword"
    );
}

#[test]
fn a_scalar_load_ends_before_its_memory_may_change() {
    let around = |gpu, note, between| {
        let load = format!("%v = load i32, ptr addrspace(1) %uniform, !{note} !0");
        trace(gpu, &format!("{load}\n {between}\n store i32 %v, ptr addrspace(3) %lds"))
    };
    let (store, barrier) =
        ("store i32 %x, ptr addrspace(1) %global", "call void @llvm.amdgcn.s.barrier()");
    assert!(around("gfx1030", "amdgpu.noclobber", store).contains("lgkmcnt(0); global_store"));
    assert!(around("gfx1030", "invariant.load", store).contains("s_load_dword; global_store"));
    assert!(around("gfx1200", "amdgpu.noclobber", barrier).contains("kmcnt 0x0; s_barrier_signal"));
}

#[test]
fn a_divergent_scalar_load_keeps_its_policy() {
    let body = "%v = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %buffer, i32 %x, i32 3)
                store i32 %v, ptr addrspace(3) %lds";
    assert!(trace("gfx700", body).starts_with("buffer_load_dword glc slc;"));
}

#[test]
fn a_fence_for_lds_leaves_memory_alone() {
    let body = "store i32 %x, ptr addrspace(1) %global
                store i32 %x, ptr addrspace(3) %lds
                fence syncscope(\"agent\") acq_rel, !mmra !2";
    assert_eq!(trace("gfx1030", body), "global_store_dword; ds_write_b32; s_waitcnt lgkmcnt(0)");
}

#[test]
fn an_atomic_loops_unless_its_instruction_works_on_the_memory() {
    let [fine, remote, denormal] =
        ["no.fine.grained.memory", "no.remote.memory", "ignore.denormal.mode"]
            .map(|name| format!(", !amdgpu.{name} !0"));
    let both = format!("{fine}{denormal}");
    for (gpu, op, scope, notes, loops) in [
        ("gfx1030", "add", "", "", false),
        ("gfx1030", "or", "agent", "", true),
        ("gfx1030", "or", "", &remote, false),
        ("gfx1030", "fmax", "agent", &remote, true),
        ("gfx1030", "fmax", "", &fine, false),
        ("gfx90a", "fadd", "agent", &fine, true),
        ("gfx90a", "fadd", "agent", &both, false),
        ("gfx1100", "fadd", "agent", "", true),
        ("gfx1100", "fadd", "", &fine, false),
        ("gfx942", "fadd", "agent", "", false),
        ("gfx1200", "fadd", "", "", true),
        ("gfx1200", "fadd", "", &remote, false),
    ] {
        let value = if op.starts_with('f') { "float 1.0" } else { "i32 1" };
        let body = format!(
            "%v = atomicrmw {op} ptr addrspace(1) %global, {value} syncscope(\"{scope}\") monotonic{notes}"
        );
        assert_eq!(trace(gpu, &body).contains("cmpswap"), loops, "{gpu} {body}");
    }
}

#[test]
fn an_atomic_takes_only_a_form_that_the_gpu_has() {
    let notes = "monotonic, !amdgpu.no.fine.grained.memory !0, !amdgpu.ignore.denormal.mode !0";
    let add = format!("%v = atomicrmw fadd ptr addrspace(1) %global, float 1.0 {notes}");
    let used = "\n store float %v, ptr addrspace(3) %lds";
    assert_eq!(trace("gfx908", &add), "global_atomic_add_f32");
    assert!(trace("gfx908", &(add + used)).contains("cmpswap"));
    let subtract = format!("%v = atomicrmw usub_sat ptr addrspace(1) %global, i32 1 {notes}");
    assert_eq!(trace("gfx1030", &subtract), "global_atomic_csub glc");
    let call = "%v = call float @llvm.amdgcn.raw.buffer.atomic.fadd.f32(float 1.0, <4 x i32> %buffer, i32 0, i32 0, i32 0)";
    let refusal = assembly("gfx908", &shader(&format!("{call}{used}"))).unwrap_err();
    assert!(refusal.contains("that returns the old value"), "{refusal}");
}

#[test]
fn lwe_that_gfx12_lacks_is_dropped_with_a_warning() {
    let source = shader(
        "%r = call { float, i32 } @llvm.amdgcn.image.load.1d.sl_f32i32s.i32(i32 1, i32 %x, <8 x i32> %image, i32 2, i32 0)
         store { float, i32 } %r, ptr addrspace(1) %global",
    );
    let warnings = |gpu| {
        let options = texelc::Options::new(texelc::Gpu::from_name(gpu).unwrap());
        texelc::compile(&source, &options).unwrap().warnings
    };
    assert_eq!(warnings("gfx1100"), []);
    assert_eq!(
        warnings("gfx1200")[0].message,
        "gfx1200 has no LWE for image_load, so it is ignored"
    );
    assert_eq!(warnings("gfx1200")[0].location.as_ref().unwrap().line, 4);
    let code = assembly("gfx1200", &source).unwrap().join("\n");
    assert!(code.contains("image_load v") && !code.contains("image_load v["), "{code}");
}

#[test]
fn registers_after_a_short_retired_address_are_declared() {
    let source = "define amdgpu_ps float @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, <4 x float> %at) {
        %r = call float @llvm.amdgcn.image.sample.c.d.f32.v4f32.v8i32(<4 x float> %at, <8 x i32> %image,
                 <4 x i32> %sampler, i32 1, i1 false, i1 false, i1 false, i1 false, i1 true)
        ret float %r
      }";
    let options = texelc::Options::new(texelc::Gpu::from_name("tonga").unwrap());
    // For a 3D image: the depth to compare with, six gradients and three coordinates.
    assert_eq!(texelc::compile(source, &options).unwrap().shaders[0].statistics().vgprs, 10);
}
