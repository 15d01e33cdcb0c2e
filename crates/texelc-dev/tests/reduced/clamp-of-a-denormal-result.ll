; gpu=gfx1100 seed=220
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_cs void @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, ptr inreg %anywhere, i32 %id) "amdgpu-flat-work-group-size"="32,32" "denormal-fp-math"="preserve-sign,ieee" "denormal-fp-math-f32"="ieee,preserve-sign" "amdgpu-ieee"="false" "amdgpu-dx10-clamp"="true" "target-features"="+wavefrontsize32" {
block0:
  %thread = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %row = shl i32 %thread, 12
  %at0 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 0
  %input = load <4 x i32>, ptr addrspace(4) %at0
  %at1 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 1
  %output = load <4 x i32>, ptr addrspace(4) %at1
  %a0.0 = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %input, i32 %row, i32 40, i32 0)
  %r0.0 = bitcast i32 %a0.0 to float
  %r0.1 = fmul float %r0.0, 0.5
  %a0.2 = call float @llvm.canonicalize.f32(float %r0.1)
  %b0.2 = call float @llvm.maxnum.f32(float %a0.2, float 0.0)
  %r0.2 = call float @llvm.minnum.f32(float %b0.2, float 1.0)
  %r0.3 = bitcast float %r0.2 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r0.3, <4 x i32> %output, i32 %row, i32 160, i32 0)
  ret void
}
