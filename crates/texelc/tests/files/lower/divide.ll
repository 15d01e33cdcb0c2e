; Division, from reciprocals and products.
; RUN gfx1030 prune

define amdgpu_ps float @by_seven(i32 %a, i32 %b, i32 %c) {
  %r = udiv i32 %a, 7
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @remainder_of_sixteen(i32 %a, i32 %b, i32 %c) {
  %r = urem i32 %a, 16
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @by_a_variable(i32 %a, i32 %b, i32 %c) {
  %r = udiv i32 %a, %b
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @rounded(float %a, float %b) {
  %r = fdiv float %a, %b
  ret float %r
}

define amdgpu_ps float @approximate(float %a, float %b) {
  %r = fdiv afn float %a, %b
  ret float %r
}

define amdgpu_ps float @by_four(float %a) {
  %r = fdiv float %a, 4.0
  ret float %r
}

define amdgpu_ps float @signed_by_seven(i32 %a) {
  %r = sdiv i32 %a, 7
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @signed_remainder_of_sixteen(i32 %a) {
  %r = srem i32 %a, 16
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @roughly_by_a_constant(float %a) {
  %r = fdiv float %a, 25.0, !fpmath !{float 2.5}
  ret float %r
}

define amdgpu_ps float @roughly_of_a_constant(float %a) {
  %r = fdiv float -25.0, %a, !fpmath !{float 2.5}
  ret float %r
}
