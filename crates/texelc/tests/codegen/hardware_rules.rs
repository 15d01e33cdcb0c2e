//! Rules of the hardware that only unusual inputs meet.

use crate::{assembly, assert_verifies_on};

const HSA: &str = "target triple = \"amdgcn-amd-amdhsa\"\n";

/// A kernel in which `%p` leads to 16 bytes of the lane's own in LDS or scratch memory, or else to
/// global memory.
fn through_flat_pointer(space: u32, body: &str) -> String {
    let own = match space {
        3 => "%own = getelementptr [5 x i32], ptr addrspace(3) @tile, i32 %lane",
        _ => "%own = alloca [4 x i32], align 8, addrspace(5)",
    };
    format!(
        "{HSA}@tile = addrspace(3) global [320 x i32] poison, align 16
         define amdgpu_kernel void @main(ptr addrspace(1) %out, i1 %is_global)
             \"amdgpu-flat-work-group-size\"=\"1,64\" {{
           %lane = call i32 @llvm.amdgcn.workitem.id.x()
           {own}
           store <4 x i32> zeroinitializer, ptr addrspace({space}) %own, align 4
           %row = getelementptr <4 x i32>, ptr addrspace(1) %out, i32 %lane
           %near = addrspacecast ptr addrspace({space}) %own to ptr
           %far = addrspacecast ptr addrspace(1) %row to ptr
           %p = select i1 %is_global, ptr %far, ptr %near
           {body}
           %all = load <4 x i32>, ptr %p, align 4
           store <4 x i32> %all, ptr addrspace(1) %row
           ret void
         }}"
    )
}

#[test]
fn a_flat_access_is_as_narrow_as_its_memory_needs() {
    let store = "store <4 x i32> <i32 1, i32 2, i32 3, i32 4>, ptr %p, align 4";
    let targets = [("gfx700", ""), ("gfx803", ""), ("gfx900", ""), ("gfx1010", "")];
    for space in [3, 5] {
        assert_verifies_on(&targets, &through_flat_pointer(space, store), 4);
    }
    let code = assembly("gfx900", &through_flat_pointer(5, store)).unwrap();
    assert!(code.iter().any(|line| line.starts_with("flat_store_dwordx4")));
}

#[test]
fn an_atomic_flat_access_stays_whole_and_out_of_scratch_memory() {
    let body = "%old = load atomic i64, ptr %p monotonic, align 8
                %new = add i64 %old, -5
                store atomic i64 %new, ptr %p monotonic, align 8";
    let source = through_flat_pointer(5, body);
    assert_verifies_on(&[("gfx803", ""), ("gfx1100", "")], &source, 4);
    let code = assembly("gfx803", &source).unwrap();
    for whole in ["flat_load_dwordx2", "flat_store_dwordx2"] {
        assert!(code.iter().any(|line| line.starts_with(whole)), "{code:#?}");
    }
}

/// A matrix product ignores exec.
#[test]
fn a_wave_without_lanes_skips_a_matrix_product() {
    let source = format!(
        "{HSA}define amdgpu_kernel void @main(ptr addrspace(1) %sums)
             \"amdgpu-flat-work-group-size\"=\"64,64\" {{
         entry:
           %lane = call i32 @llvm.amdgcn.workitem.id.x()
           %own = getelementptr <8 x i32>, ptr addrspace(1) %sums, i32 %lane
           %loaded = load <8 x i32>, ptr addrspace(1) %own
           %one = insertelement <4 x i32> poison, i32 16843009, i32 0
           %ones = shufflevector <4 x i32> %one, <4 x i32> poison, <4 x i32> zeroinitializer
           %start = PRODUCT %loaded, i1 false)
           %is_first_wave = icmp ult i32 %lane, 32
           br i1 %is_first_wave, label %more, label %done
         more:
           %raised = PRODUCT %start, i1 false)
           br label %done
         done:
           %end = phi <8 x i32> [ %start, %entry ], [ %raised, %more ]
           store <8 x i32> %end, ptr addrspace(1) %own
           ret void
         }}"
    );
    let product = "call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu8.v8i32.v4i32(\
                   i1 false, <4 x i32> %ones, i1 false, <4 x i32> %ones, <8 x i32>";
    let source = source.replace("PRODUCT", product);
    assert_verifies_on(&[("gfx1100", "")], &source, 2);
    let code = assembly("gfx1100", &source).unwrap();
    assert!(code.iter().any(|line| line.starts_with("s_cbranch_execz")), "{code:#?}");
}

#[test]
fn on_gfx12_the_first_half_of_a_pair_leaves_the_sources_of_the_second_alone() {
    // Only the multiplication can be a first half, and its result belongs in v0.
    let source = "define amdgpu_ps <2 x float> @main(i32 %n, float %a, float %b) {
           %low = and i32 %n, 255
           %second = bitcast i32 %low to float
           %first = fmul float %a, %b
           %half = insertelement <2 x float> poison, float %first, i32 0
           %both = insertelement <2 x float> %half, float %second, i32 1
           ret <2 x float> %both
         }";
    let code = assembly("gfx1200", source).unwrap();
    assert_eq!(code[0], "v_and_b32_e32 v3, 0xff, v0", "{code:#?}");
}

#[test]
fn a_mask_of_64_lanes_replaces_no_scalar_source() {
    let source = "define amdgpu_ps float @main(i32 inreg %first, i32 inreg %second, i32 %x, i32 %y)
             \"target-features\"=\"+wavefrontsize64\" {
           %c = icmp ult i32 %x, %second
           %d = icmp ult i32 %y, %first
           %e = xor i1 %c, %d
           %r = uitofp i1 %e to float
           ret float %r
         }";
    let code = assembly("gfx1030", source).unwrap();
    assert!(code.contains(&"v_cmp_lt_u32_e64 s[2:3], v1, s0".to_owned()), "{code:#?}");
}

#[test]
fn a_trap_reaches_the_host_where_the_instruction_does_nothing() {
    let source = format!(
        "{HSA}define amdgpu_kernel void @main() {{ call void @llvm.trap()\n unreachable }}"
    );
    let reports = |gpu| {
        assembly(gpu, &source).unwrap().contains(&"s_sendmsg sendmsg(MSG_INTERRUPT)".to_owned())
    };
    assert_eq!(["gfx1030", "gfx1100", "gfx1151"].map(reports), [false, true, false]);
}
