; The buffer intrinsics.
; RUN gfx1030 prune

define amdgpu_ps float @scalar_load(<4 x i32> inreg %buffer) {
  %r = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 32, i32 0)
  ret float %r
}

define amdgpu_ps <2 x float> @indexed(<4 x i32> inreg %buffer, i32 %i, i32 %at) {
  %further = add i32 %at, 8
  %r = call <2 x float> @llvm.amdgcn.struct.buffer.load.v2f32(<4 x i32> %buffer, i32 %i, i32 %further, i32 0, i32 0)
  ret <2 x float> %r
}

define amdgpu_cs void @formatted_halves(<4 x i32> inreg %buffer, <4 x half> %v, i32 %i) {
  call void @llvm.amdgcn.struct.buffer.store.format.v4f16(<4 x half> %v, <4 x i32> %buffer, i32 %i, i32 0, i32 0, i32 0)
  ret void
}
