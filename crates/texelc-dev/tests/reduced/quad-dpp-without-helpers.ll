; gpu=gfx900 seed=12
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps void @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, i32 inreg %primitive, <2 x float> %weights) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
block0:
  %a0.0 = bitcast float 1.0 to i32
  %b0.0 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %a0.0, i32 %a0.0, i32 0, i32 15, i32 15, i1 false)
  %c0.0 = call i32 @llvm.amdgcn.update.dpp.i32(i32 %a0.0, i32 %a0.0, i32 85, i32 15, i32 15, i1 false)
  %d0.0 = bitcast i32 %b0.0 to float
  %e0.0 = bitcast i32 %c0.0 to float
  %f0.0 = fsub float %e0.0, %d0.0
  %r0.0 = call float @llvm.amdgcn.wqm.f32(float %f0.0)
  %a0.1 = call i32 @llvm.amdgcn.update.dpp.i32(i32 1, i32 1, i32 27, i32 5, i32 14, i1 false)
  %r0.1 = add i32 %a0.1, 64
  call void @llvm.amdgcn.exp.i32(i32 0, i32 15, i32 1, i32 1, i32 %r0.1, i32 1, i1 true, i1 true)
  ret void
}
