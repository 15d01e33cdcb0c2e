; gpu=gfx600 sgprs=64 seed=188
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps void @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, i32 inreg %primitive, <2 x float> %weights) "denormal-fp-math"="preserve-sign,ieee" "denormal-fp-math-f32"="positive-zero,ieee" "amdgpu-ieee"="false" "amdgpu-dx10-clamp"="false" {
block0:
  %lower = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %thread = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lower)
  %mine = shl i32 %thread, 6
  %own = getelementptr i8, ptr addrspace(1) %memory, i32 %mine
  %counter = getelementptr i8, ptr addrspace(1) %memory, i32 65536
  %at4 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 4
  %plane = load <8 x i32>, ptr addrspace(4) %at4
  %a0.0 = and i32 1, 48
  %b0.0 = getelementptr i8, ptr addrspace(1) %own, i32 %a0.0
  %r0.0 = load i16, ptr addrspace(1) %b0.0
  %r0.1 = load atomic i32, ptr addrspace(1) %own syncscope("one-as") acquire, align 8
  %r0.2 = atomicrmw max ptr addrspace(1) %own, i64 1 syncscope("agent") monotonic
  %a0.3 = call { <2 x float>, i32 } @llvm.amdgcn.image.load.2d.sl_v2f32i32s.i32(i32 3, i32 1, i32 1, <8 x i32> %plane, i32 1, i32 0)
  %b0.3 = extractvalue { <2 x float>, i32 } %a0.3, 0
  %c0.3 = extractelement <2 x float> %b0.3, i32 0
  %d0.3 = bitcast float %c0.3 to i32
  %e0.3 = extractvalue { <2 x float>, i32 } %a0.3, 1
  %r0.3 = xor i32 %d0.3, %e0.3
  %a0.4 = atomicrmw add ptr addrspace(1) %counter, i32 %r0.3 syncscope("agent") monotonic
  ret void
}
