; Neighbouring accesses become one, unless another may touch their memory in between.
; The pass must change each function but those whose name starts with `not_`.
; CHANGES gfx1030 merge

define amdgpu_ps float @loads(<4 x i32> inreg %buffer, float %x) {
  %a = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 8, i32 0, i32 0)
  %b = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 12, i32 0, i32 0)
  %c = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 4, i32 0, i32 0)
  %s = fsub float %a, %b
  %r = fmul float %s, %c
  ret float %r
}

define amdgpu_cs void @stores_with_a_gap(<4 x i32> inreg %buffer, float %x) {
  call void @llvm.amdgcn.raw.buffer.store.f32(float %x, <4 x i32> %buffer, i32 16, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.f32(float 1.0, <4 x i32> %buffer, i32 24, i32 0, i32 0)
  ret void
}

define amdgpu_ps float @not_across_a_store(<4 x i32> inreg %buffer, float %x) {
  %a = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 8, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.f32(float %x, <4 x i32> %buffer, i32 12, i32 0, i32 0)
  %b = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 12, i32 0, i32 0)
  %r = fsub float %a, %b
  ret float %r
}

define amdgpu_ps float @not_far_apart(<4 x i32> inreg %buffer, float %x) {
  %a = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 0, i32 0, i32 0)
  %b = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 256, i32 0, i32 0)
  %r = fsub float %a, %b
  ret float %r
}
