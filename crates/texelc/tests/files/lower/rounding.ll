; Rounding, which GFX6 cannot do for doubles.
; RUN gfx600 prune
; RUN gfx700 prune

define amdgpu_cs void @to_even(ptr addrspace(1) inreg %out, double %a) {
  %r = call double @llvm.rint.f64(double %a)
  store double %r, ptr addrspace(1) %out
  ret void
}

define amdgpu_ps float @away_from_zero(float %a) {
  %r = call float @llvm.round.f32(float %a)
  ret float %r
}

define amdgpu_ps float @inverse_of_an_exact_root(float %x) {
  %root = call float @llvm.sqrt.f32(float %x)
  %r = fdiv afn float 1.0, %root
  ret float %r
}

define amdgpu_ps float @root_within_three_ulps(float %x) {
  %root = call float @llvm.sqrt.f32(float %x), !fpmath !{float 3.0}
  ret float %root
}
