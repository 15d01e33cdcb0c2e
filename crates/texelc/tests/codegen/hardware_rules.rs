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

fn starting<'a>(code: &'a [String], start: &str) -> &'a [String] {
    let position = code.iter().position(|line| line.starts_with(start));
    &code[position.unwrap_or_else(|| panic!("no {start} in {code:#?}"))..]
}

/// A lane's register holds its neighbour's colour, so a killed lane must still write it.
#[test]
fn dual_source_colours_are_made_in_whole_quads() {
    let source = "define amdgpu_ps void @main(float %a, i32 %b) {
        %stays = fcmp ogt float %a, 0.0
        call void @llvm.amdgcn.kill(i1 %stays)
        %swapped = call i32 @llvm.amdgcn.mov.dpp8.i32(i32 %b, i32 14570689)
        call void @llvm.amdgcn.exp.i32(i32 21, i32 1, i32 %swapped, i32 0, i32 0, i32 0, i1 false, i1 false)
        call void @llvm.amdgcn.exp.i32(i32 22, i32 1, i32 7, i32 0, i32 0, i32 0, i1 true, i1 true)
        ret void
      }";
    assert_verifies_on(&[("gfx1100", ""), ("gfx1200", "+wavefrontsize64")], source, 4);
    let code = assembly("gfx1100", source).unwrap();
    let exports = starting(&code, "exp dual_src_blend0");
    assert!(exports[1].starts_with("exp dual_src_blend1"), "{code:#?}");
    let before = code[..code.len() - exports.len()].iter().rev();
    let mut masks = before.skip_while(|line| !line.starts_with("v_"));
    let mask = masks.find(|line| line.contains("exec")).unwrap();
    assert!(mask.starts_with("s_wqm_b32"), "{code:#?}");
}

#[test]
fn an_ordered_count_runs_alone() {
    let source = "define amdgpu_gs void @main(ptr addrspace(2) inreg %counter, ptr addrspace(3) %p, i32 %x) {
        store i32 %x, ptr addrspace(3) %p
        call i32 @llvm.amdgcn.ds.ordered.add(ptr addrspace(2) %counter, i32 %x, i32 0, i32 0, i1 false, i32 16777216, i1 true, i1 true)
        ret void
      }";
    let code = assembly("gfx1100", source).unwrap();
    let lines = starting(&code, "ds_store").iter().flat_map(|line| line.split(' ').next());
    assert_eq!(
        lines.filter(|&name| name != "s_mov_b32").collect::<Vec<_>>(),
        ["ds_store_b32", "s_waitcnt", "ds_ordered_count", "s_waitcnt", "s_nop", "s_endpgm"]
    );
}

#[test]
fn a_scalar_buffer_load_reads_no_further_than_the_program_before_gfx8() {
    let source = "define amdgpu_ps <3 x i32> @main(<4 x i32> inreg %buffer) {
        %x = call <3 x i32> @llvm.amdgcn.s.buffer.load.v3i32(<4 x i32> %buffer, i32 0, i32 0)
        ret <3 x i32> %x
      }";
    let is_wide = |gpu| assembly(gpu, source).unwrap().concat().contains("dwordx4");
    assert_eq!(["gfx700", "gfx803"].map(is_wide), [false, true]);
}

#[test]
fn a_swizzled_offset_that_may_wrap_is_added_first_before_gfx9() {
    let source = "define amdgpu_ps float @main(<4 x i32> inreg %buffer, i32 %x) {
        %offset = add i32 %x, 16
        %y = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %offset, i32 0, i32 8)
        ret float %y
      }";
    let is_folded = |gpu| assembly(gpu, source).unwrap().concat().contains("offset:16");
    assert_eq!(["gfx803", "gfx900"].map(is_folded), [false, true]);
}

#[test]
fn a_kernel_of_gfx7_takes_addresses_of_the_host() {
    let kernel = "define amdgpu_kernel void @main(ptr addrspace(1) %p) {
        store i32 1, ptr addrspace(1) %p
        ret void
      }";
    let translates = |source: &str| {
        assembly("gfx700", source).unwrap().iter().any(|line| line.ends_with("0x100f000"))
    };
    assert!(translates(&format!("{HSA}{kernel}")));
    assert!(!translates(&kernel.replace("amdgpu_kernel", "amdgpu_ps")));
}

#[test]
fn a_select_of_a_scalar_is_in_no_pair() {
    let source =
        "define amdgpu_ps <2 x float> @main(float KIND %x, float %a, float %b, float %c, i32 %d) {
        %is_small = icmp ult i32 %d, 7
        %chosen = select i1 %is_small, float %a, float %x
        %product = fmul float %c, %b
        %one = insertelement <2 x float> poison, float %chosen, i32 0
        %both = insertelement <2 x float> %one, float %product, i32 1
        ret <2 x float> %both
      }";
    let is_paired = |kind| {
        assembly("gfx1200", &source.replace("KIND", kind))
            .unwrap()
            .concat()
            .contains("dual_cndmask")
    };
    assert_eq!(["inreg", ""].map(is_paired), [false, true]);
}

#[test]
fn an_interpolated_half_may_be_rounded_twice() {
    let source = "define amdgpu_ps half @main(float %i, float %j, i32 inreg %m0) {
        %p = call float @llvm.amdgcn.interp.p1.f16(float %i, i32 0, i32 0, i1 false, i32 %m0)
        %x = call half @llvm.amdgcn.interp.p2.f16(float %p, float %j, i32 0, i32 0, i1 false, i32 %m0)
        ret half %x
      }";
    assert_verifies_on(&[("gfx900", "")], source, 64);
}

#[test]
fn a_dual_source_colour_may_come_through_any_descriptor() {
    let source = "define amdgpu_ps void @main(<4 x i32> %buffer, i1 %stays) {
        call void @llvm.amdgcn.kill(i1 %stays)
        %x = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 0, i32 0, i32 0)
        call void @llvm.amdgcn.exp.f32(i32 21, i32 1, float %x, float 0.0, float 0.0, float 0.0, i1 false, i1 false)
        call void @llvm.amdgcn.exp.f32(i32 22, i32 1, float %x, float 0.0, float 0.0, float 0.0, i1 true, i1 true)
        ret void
      }";
    assert_verifies_on(&[("gfx1100", "")], source, 4);
}

#[test]
fn an_inactive_lane_holds_a_scalar_too() {
    let source =
        "define amdgpu_cs void @main(ptr addrspace(1) inreg %out, i32 inreg %x, i32 %own) {
        %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
        %is_first = icmp eq i32 %lane, 0
        br i1 %is_first, label %first, label %end
      first:
        %sum = add i32 %x, 7
        %read = call i32 @llvm.amdgcn.readlane.i32(i32 %sum, i32 5)
        %result = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %read)
        store i32 %result, ptr addrspace(1) %out
        br label %end
      end:
        ret void
      }";
    assert_verifies_on(&[("gfx900", ""), ("gfx1100", "")], source, 4);
}
