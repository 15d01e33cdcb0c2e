; gpu=gfx810 seed=0
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps void @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, i32 inreg %primitive, <2 x float> %weights) "denormal-fp-math"="preserve-sign,preserve-sign" "denormal-fp-math-f32"="ieee,preserve-sign" "amdgpu-ieee"="false" "amdgpu-dx10-clamp"="false" {
block0:
  %lower = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %thread = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lower)
  %mine = shl i32 %thread, 6
  %row = shl i32 %thread, 12
  %buffers = getelementptr i8, ptr addrspace(4) %table, i32 512
  %at1 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 1
  %output = load <4 x i32>, ptr addrspace(4) %at1
  %a0.0 = and i32 1, 3
  %b0.0 = getelementptr <4 x i32>, ptr addrspace(4) %buffers, i32 %a0.0
  %c0.0 = load <4 x i32>, ptr addrspace(4) %b0.0
  %r0.0 = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %c0.0, i32 %mine, i32 0, i32 0)
  %a0.1 = call float @llvm.fabs.f32(float %r0.0)
  %b0.1 = fadd float %a0.1, 0.25
  %r0.1 = fdiv float 0x3810000000000000, %b0.1
  %r0.2 = bitcast float %r0.1 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r0.2, <4 x i32> %output, i32 %row, i32 144, i32 0)
  ret void
}
