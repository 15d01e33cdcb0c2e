; gpu=gfx1010 seed=4
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps void @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, i32 inreg %primitive, <2 x float> %weights) "target-features"="+wavefrontsize64" {
block0:
  %lower = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %thread = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lower)
  %row = shl i32 %thread, 12
  %at1 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 1
  %output = load <4 x i32>, ptr addrspace(4) %at1
  %a0.0 = call float @llvm.fabs.f32(float 2.0)
  %b0.0 = fadd float %a0.0, 0.25
  %r0.0 = fdiv float 1.0, %b0.0
  %r0.1 = bitcast float %r0.0 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r0.1, <4 x i32> %output, i32 %row, i32 144, i32 0)
  ret void
}
