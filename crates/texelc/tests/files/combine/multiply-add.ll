; A product joins its sum under `contract`, or where flushing makes v_mad_f32 exact.
; The pass must change each function but those whose name starts with `not_`.
; CHANGES gfx906 combine

define amdgpu_ps float @fused(float %a, float %b, float %c) {
  %p = fmul contract float %a, %b
  %r = fadd contract float %p, %c
  ret float %r
}

define amdgpu_ps float @fused_difference(float %a, float %b, float %c) {
  %p = fmul contract float %a, %b
  %r = fsub contract float %c, %p
  ret float %r
}

define amdgpu_ps half @fused_halves(half %a, half %b, half %c) {
  %p = fmul contract half %a, %b
  %r = fadd contract half %p, %c
  ret half %r
}

define amdgpu_ps float @exact_when_flushing(float %a, float %b, float %c) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %p = fmul float %a, %b
  %r = fadd float %p, %c
  ret float %r
}

define amdgpu_ps float @product_with_two_sums(float %a, float %b, float %c) {
  %p = fmul contract float %a, %b
  %x = fadd contract float %p, %c
  %y = fsub contract float %p, %c
  %r = fmul float %x, %y
  ret float %r
}

define amdgpu_ps float @not_without_permission(float %a, float %b, float %c) {
  %p = fmul float %a, %b
  %r = fadd float %p, %c
  ret float %r
}

define amdgpu_ps float @not_of_an_absolute_product(float %a, float %b, float %c) {
  %p = fmul contract float %a, %b
  %size = call float @llvm.fabs.f32(float %p)
  %r = fadd contract float %size, %c
  ret float %r
}

define amdgpu_ps float @not_past_the_constant_bus(float inreg %a, float %b, float inreg %c) {
  %p = fmul contract float %a, %b
  %r = fadd contract float %p, %c
  ret float %r
}

; The product alone would need a move too.
define amdgpu_ps float @uniform_factors(float inreg %a, float inreg %b, float %c) {
  %x = fmul contract float %a, %b
  %r = fadd contract float %x, %c
  ret float %r
}

define amdgpu_ps float @negated_literal(float %a, float %c) {
  %x = fmul contract float %a, 3.0
  %r = fsub contract float %c, %x
  ret float %r
}
