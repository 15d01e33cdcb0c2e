; Two integer operations in one instruction.
; The pass must change each function but those whose name starts with `not_`.
; CHANGES gfx1100 combine

define amdgpu_ps float @shift_add(i32 %a, i32 %b, i32 %c) {
  %x = shl i32 %a, 3
  %r = add i32 %x, %c
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @add_shift(i32 %a, i32 %b, i32 %c) {
  %x = add i32 %a, %b
  %r = shl i32 %x, 3
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @narrow_product_add(i32 %a, i32 %b, i32 %c) {
  %x = and i32 %a, 255
  %y = and i32 %b, 255
  %p = mul i32 %x, %y
  %r = add i32 %p, %c
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @add_add(i32 %a, i32 %b, i32 %c) {
  %x = add i32 %a, %b
  %r = add i32 %c, %x
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @xor_add(i32 %a, i32 %b, i32 %c) {
  %x = xor i32 %a, %b
  %r = add i32 %x, %c
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @shift_or(i32 %a, i32 %b, i32 %c) {
  %x = shl i32 %a, 3
  %r = or i32 %x, %c
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @and_or(i32 %a, i32 %b, i32 %c) {
  %x = and i32 %a, %b
  %r = or i32 %x, %c
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @or_or(i32 %a, i32 %b, i32 %c) {
  %x = or i32 %a, %b
  %r = or i32 %x, %c
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @xor_xor(i32 %a, i32 %b, i32 %c) {
  %x = xor i32 %a, %b
  %r = xor i32 %x, %c
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @not_with_a_second_use(i32 %a, i32 %b, i32 %c) {
  %x = xor i32 %a, %b
  %y = add i32 %x, %c
  %r = mul i32 %x, %y
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @not_on_the_scalar_unit(i32 inreg %a, i32 inreg %b, i32 inreg %c) {
  %x = add i32 %a, %b
  %r = add i32 %x, %c
  %f = bitcast i32 %r to float
  ret float %f
}
