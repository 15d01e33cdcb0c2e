; Functions from the hardware's approximations. Kept denormals need scaling.
; RUN gfx1030 prune

define amdgpu_ps float @exp2_of_denormals(float %a) {
  %r = call float @llvm.exp2.f32(float %a)
  ret float %r
}

define amdgpu_ps float @exp2_flushed(float %a) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %r = call float @llvm.exp2.f32(float %a)
  ret float %r
}

define amdgpu_ps float @sine(float %a) {
  %r = call float @llvm.sin.f32(float %a)
  ret float %r
}

define amdgpu_ps float @minimum_passes_nan_on(float %a, float %b) {
  %r = call float @llvm.minimum.f32(float %a, float %b)
  ret float %r
}
