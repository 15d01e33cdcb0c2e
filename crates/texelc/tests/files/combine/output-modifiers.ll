; Clamping and scaling cost no instruction, where the float mode lets them work.
; The pass must change each function but those whose name starts with `not_`.
; CHANGES gfx1030 combine

define amdgpu_ps float @clamp_of_a_sum(float %a, float %b) {
  %s = fadd float %a, %b
  %low = call float @llvm.maxnum.f32(float %s, float 0.0)
  %r = call float @llvm.minnum.f32(float %low, float 1.0)
  ret float %r
}

define amdgpu_ps float @clamp_of_an_argument(float %a, float %b) {
  %low = call float @llvm.maxnum.f32(float %a, float 0.0)
  %r = call float @llvm.minnum.f32(float %low, float 1.0)
  ret float %r
}

define amdgpu_ps float @clamp_by_median(float %a, float %b) {
  %r = call float @llvm.amdgcn.fmed3.f32(float 0.0, float %a, float 1.0)
  ret float %r
}

define amdgpu_ps float @median_without_dx10_clamping(float %a, float %b) "amdgpu-dx10-clamp"="false" {
  %low = call float @llvm.maxnum.f32(float %a, float 0.0)
  %r = call float @llvm.minnum.f32(float %low, float 1.0)
  ret float %r
}

define amdgpu_ps float @not_with_the_minimum_inside(float %a, float %b) {
  %high = call float @llvm.minnum.f32(float %a, float 1.0)
  %r = call float @llvm.maxnum.f32(float %high, float 0.0)
  ret float %r
}

define amdgpu_ps float @twice(float %a, float %b) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %s = fadd float %a, %b
  %r = fmul nsz float %s, 2.0
  ret float %r
}

define amdgpu_ps float @four_times(float %a, float %b) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %s = fadd float %a, %b
  %r = fmul nsz float %s, 4.0
  ret float %r
}

define amdgpu_ps float @half(float %a, float %b) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %s = fadd float %a, %b
  %r = fmul nsz float %s, 0.5
  ret float %r
}

define amdgpu_ps float @not_with_signed_zeros(float %a, float %b) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %s = fadd float %a, %b
  %r = fmul float %s, 2.0
  ret float %r
}

define amdgpu_ps float @not_with_denormals(float %a, float %b) {
  %s = fadd float %a, %b
  %r = fmul nsz float %s, 2.0
  ret float %r
}

define amdgpu_ps float @not_in_ieee_mode(float %a, float %b) "denormal-fp-math-f32"="preserve-sign,preserve-sign" "amdgpu-ieee"="true" {
  %s = fadd float %a, %b
  %r = fmul nsz float %s, 2.0
  ret float %r
}

define amdgpu_ps half @clamp_of_halves(half %a, half %b) {
  %sum = fadd half %a, %b
  %x = call half @llvm.maxnum.f16(half %sum, half 0.0)
  %r = call half @llvm.minnum.f16(half %x, half 1.0)
  ret half %r
}

define amdgpu_ps <2 x half> @clamp_of_pairs(<2 x half> %a, <2 x half> %b) {
  %sum = fadd <2 x half> %a, %b
  %x = call <2 x half> @llvm.maxnum.v2f16(<2 x half> %sum, <2 x half> zeroinitializer)
  %r = call <2 x half> @llvm.minnum.v2f16(<2 x half> %x, <2 x half> <half 1.0, half 1.0>)
  ret <2 x half> %r
}
