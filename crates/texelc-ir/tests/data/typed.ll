; Every instruction, in the syntax of LLVM 14. typed.14.bc is this file through llvm-as 14.
source_filename = "typed"
target datalayout = "e-p2:32:32-p3:32:32-p5:32:32-p6:32:32-i64:64-A5-G1"
target triple = "amdgcn--amdpal"

%light = type { i8, %colour, [2 x i16], %light addrspace(1)* }
%colour = type { <3 x float> }

@tile = internal addrspace(3) global [64 x i32] undef, align 16
@"lookup table" = hidden addrspace(4) constant { [3 x i8], <{ i8, half }>, [2 x double] } { [3 x i8] c"a\22\00", <{ i8, half }> <{ i8 -1, half 0xH3C00 }>, [2 x double] [double 1.0e-1, double -2.5] }
@shared = external addrspace(1) global i64

define amdgpu_cs { float, i32 } @"every thing"(%light addrspace(1)* inreg noalias align 16 dereferenceable(64) %lights, i32 %id, <2 x half> %h, i16 signext %small) #0 {
entry:
  %spill = alloca [3 x float], i32 2, align 8, addrspace(5)
  %field = getelementptr inbounds %light, %light addrspace(1)* %lights, i32 %id, i32 2, i64 1
  %short = load volatile i16, i16 addrspace(1)* %field, align 2, !range !0, !nontemporal !1
  %wide = zext i16 %short to i32
  %sum = add nuw nsw i32 %wide, -7
  %half = lshr exact i32 %sum, 1
  %x = sitofp i32 %half to float
  %q = fdiv arcp contract float %x, 0x7FF4000000000000, !fpmath !2
  %n = fneg fast float %q
  %lanes = shufflevector <2 x half> %h, <2 x half> <half 1.0, half undef>, <3 x i32> <i32 2, i32 undef, i32 0>
  %lane = extractelement <3 x half> %lanes, i32 %id
  %back = insertelement <2 x half> zeroinitializer, half %lane, i64 1
  %old = atomicrmw umax i32 addrspace(3)* getelementptr inbounds ([64 x i32], [64 x i32] addrspace(3)* @tile, i32 0, i32 3), i32 %id syncscope("workgroup-one-as") acq_rel, align 4
  %swap = cmpxchg volatile i64 addrspace(1)* @shared, i64 0, i64 -9223372036854775808 syncscope("agent") seq_cst monotonic, align 8
  fence syncscope("wavefront") release
  %won = extractvalue { i64, i1 } %swap, 1
  store atomic i64 5, i64 addrspace(1)* @shared unordered, align 8
  %big = add i128 -2, 18446744073709551616
  %pinned = call i32 asm sideeffect "; pin", "=v,0"(i32 %old)
  switch i32 %pinned, label %loop [ i32 1, label %done
                                    i32 -2, label %done ]
done:
  %out = phi nnan float [ %n, %entry ], [ %n, %entry ], [ %next, %loop ]
  %nest = insertvalue { i8, [2 x float] } poison, float %out, 1, 1
  %again = extractvalue { i8, [2 x float] } %nest, 1, 1
  %result = insertvalue { float, i32 } { float undef, i32 3 }, float %again, 0
  ret { float, i32 } %result
loop:
  %at = phi i32 [ mul (i32 ptrtoint ([64 x i32] addrspace(3)* @tile to i32), i32 3), %entry ], [ %frozen, %loop ]
  %acc = phi float [ 0.0, %entry ], [ %next, %loop ]
  %frozen = freeze i32 %at
  %fused = tail call nsz float @llvm.fma.f32(float %acc, float %x, float 5.0e-1)
  %next = select i1 %won, float %fused, float %acc
  %more = fcmp ninf ult float %next, 1.0e+3
  %null = icmp eq i16 addrspace(1)* %field, null
  br i1 %more, label %loop, label %done
dead:
  unreachable
}

declare float @llvm.fma.f32(float, float, float) nounwind readnone

attributes #0 = { nounwind "amdgpu-flat-work-group-size"="64,64" "key only" }

!amdgpu.pal.metadata = !{!3}
!0 = !{i16 1, i16 -3}
!1 = !{i32 1}
!2 = !{float 2.5}
!3 = !{i32 11274, i32 -1}
