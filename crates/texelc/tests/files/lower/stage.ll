; Interpolation and exports.
; RUN gfx1030 prune

define amdgpu_ps void @pixel(i32 inreg %m0, <2 x float> %at) {
  %i = extractelement <2 x float> %at, i32 0
  %j = extractelement <2 x float> %at, i32 1
  %p = call float @llvm.amdgcn.interp.p1(float %i, i32 1, i32 2, i32 %m0)
  %v = call float @llvm.amdgcn.interp.p2(float %p, float %j, i32 1, i32 2, i32 %m0)
  call void @llvm.amdgcn.exp.f32(i32 1, i32 9, float %v, float poison, float poison, float 1.0, i1 true, i1 true)
  ret void
}
