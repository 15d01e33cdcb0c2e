; gpu=gfx810 vgprs=48 seed=0
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps void @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, i32 inreg %primitive, <2 x float> %weights) "denormal-fp-math"="ieee,ieee" "denormal-fp-math-f32"="preserve-sign,ieee" "amdgpu-ieee"="false" "amdgpu-dx10-clamp"="false" {
block0:
  %lower = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %thread = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lower)
  %row = shl i32 %thread, 12
  %at1 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 1
  %output = load <4 x i32>, ptr addrspace(4) %at1
  %at7 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 7
  %tally = load <8 x i32>, ptr addrspace(4) %at7
  %r0.0 = call i32 @llvm.amdgcn.image.atomic.umin.2d.i32.i32(i32 1, i32 %thread, i32 1, <8 x i32> %tally, i32 0, i32 0)
  %a0.1 = uitofp i32 %r0.0 to float
  %r0.1 = fmul float %a0.1, 0x3DF0000000000000
  %a0.2 = bitcast float %r0.1 to i32
  %b0.2 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %a0.2, i32 %a0.2, i32 0, i32 15, i32 15, i1 false)
  %c0.2 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %a0.2, i32 %a0.2, i32 170, i32 15, i32 15, i1 false)
  %d0.2 = bitcast i32 %b0.2 to float
  %e0.2 = bitcast i32 %c0.2 to float
  %f0.2 = fsub float %e0.2, %d0.2
  %r0.2 = call float @llvm.amdgcn.wqm.f32(float %f0.2)
  %r0.3 = bitcast float %r0.2 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r0.3, <4 x i32> %output, i32 %row, i32 384, i32 0)
  ret void
}
