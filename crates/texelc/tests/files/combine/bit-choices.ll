; Bits from one of two words, as hash functions choose them.
; The pass must change each function but those whose name starts with `not_`.
; CHANGES gfx1030 combine

define amdgpu_ps float @by_difference(i32 %m, i32 %a, i32 %b) {
  %d = xor i32 %b, %a
  %t = and i32 %d, %m
  %r = xor i32 %b, %t
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @not_by_difference_with_a_fourth(i32 %m, i32 %a, i32 %b, i32 %c) {
  %d = xor i32 %a, %b
  %t = and i32 %d, %m
  %r = xor i32 %t, %c
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @by_complement(i32 %m, i32 %a, i32 %b) {
  %n = xor i32 %m, -1
  %s = and i32 %b, %n
  %t = and i32 %a, %m
  %r = add i32 %s, %t
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @by_constants(i32 %a, i32 %b) {
  %s = and i32 %a, 16711935
  %t = and i32 %b, -16711936
  %r = or i32 %s, %t
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @not_by_constants_that_overlap(i32 %a, i32 %b) {
  %s = and i32 %a, 16711935
  %t = and i32 %b, -16711935
  %r = xor i32 %s, %t
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @majority(i32 %a, i32 %b, i32 %c) {
  %d = xor i32 %a, %b
  %s = and i32 %d, %c
  %t = and i32 %b, %a
  %r = xor i32 %s, %t
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @and_with_complement(i32 %a, i32 %b) {
  %n = xor i32 %a, -1
  %r = and i32 %b, %n
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @or_with_complement(i32 %a, i32 %b) {
  %n = xor i32 %a, -1
  %r = or i32 %n, %b
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @not_with_a_scalar_complement(i32 inreg %a, i32 %b) {
  %n = xor i32 %a, -1
  %r = and i32 %b, %n
  %f = bitcast i32 %r to float
  ret float %f
}
