; An image read soon after the last derivative stays in whole-quad mode, and starts with the sample.
; RUN gfx1030 code

define amdgpu_ps float @main(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %s, float %t) {
  %near = call float @llvm.amdgcn.image.sample.2d.f32.f32(i32 1, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %square = fmul float %near, %near
  %far = call float @llvm.amdgcn.image.sample.lz.2d.f32.f32(i32 1, float %t, float %s, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %r = fadd float %square, %far
  ret float %r
}

; Interpolating its coordinate does not end the mode.
define amdgpu_ps float @interpolated(<8 x i32> inreg %image, <4 x i32> inreg %sampler, i32 inreg %primitive, float %s, float %t) {
  %near = call float @llvm.amdgcn.image.sample.2d.f32.f32(i32 1, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %square = fmul float %near, %near
  %u = call float @llvm.amdgcn.interp.mov(i32 2, i32 0, i32 0, i32 %primitive)
  %far = call float @llvm.amdgcn.image.sample.lz.1d.f32.f32(i32 1, float %u, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %r = fadd float %square, %far
  ret float %r
}
