; Images, as their plan lays them out.
; RUN gfx900 prune
; RUN gfx1100 prune

define amdgpu_ps float @level_zero(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %u) {
  %r = call float @llvm.amdgcn.image.sample.l.1d.f32.f32(i32 1, float %u, float 0.0, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  ret float %r
}

define amdgpu_ps float @widened_coordinates(<8 x i32> inreg %image, <4 x i32> inreg %sampler, half %u, half %v) {
  %s = fpext half %u to float
  %t = fpext half %v to float
  %r = call float @llvm.amdgcn.image.sample.lz.2d.f32.f32(i32 1, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  ret float %r
}

define amdgpu_ps float @half_gradients_are_padded(<8 x i32> inreg %image, <4 x i32> inreg %sampler, half %d, half %u) {
  %r = call float @llvm.amdgcn.image.sample.d.1d.f32.f16.f16(i32 1, half %d, half %d, half %u, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  ret float %r
}

define amdgpu_cs void @halves_and_status(ptr addrspace(1) inreg %out, <8 x i32> inreg %image, i32 %x) {
  %r = call {<2 x half>, i32} @llvm.amdgcn.image.load.1d(i32 5, i32 %x, <8 x i32> %image, i32 1, i32 0)
  store {<2 x half>, i32} %r, ptr addrspace(1) %out
  ret void
}

define amdgpu_ps float @no_channel(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %u) {
  %r = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 0, float %u, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  ret float %r
}
