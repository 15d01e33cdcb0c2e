; Bit fields, bytes and narrow products.
; The pass must change each function but those whose name starts with `not_`.
; CHANGES gfx1030 combine

define amdgpu_ps float @field(i32 %a, i32 %b, i32 %c) {
  %x = lshr i32 %a, 5
  %r = and i32 %x, 63
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @not_a_mask_with_a_hole(i32 %a, i32 %b, i32 %c) {
  %x = lshr i32 %a, 5
  %r = and i32 %x, 61
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @lowest_byte(i32 %a) {
  %x = and i32 %a, 255
  %r = uitofp i32 %x to float
  ret float %r
}

define amdgpu_ps float @second_byte(i32 %a) {
  %y = lshr i32 %a, 8
  %x = and i32 %y, 255
  %r = uitofp i32 %x to float
  ret float %r
}

define amdgpu_ps float @highest_byte(i32 %a) {
  %x = lshr i32 %a, 24
  %r = uitofp i32 %x to float
  ret float %r
}

define amdgpu_ps float @narrow_product(i32 %a, i32 %b, i32 %c) {
  %x = lshr i32 %a, 8
  %r = mul i32 %x, 1000
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @not_a_wide_product(i32 %a, i32 %b, i32 %c) {
  %x = lshr i32 %a, 7
  %r = mul i32 %x, 1000
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @signed_field(i32 %a) {
  %x = shl i32 %a, 12
  %y = ashr i32 %x, 20
  %r = bitcast i32 %y to float
  ret float %r
}

define amdgpu_ps float @not_signed_field(i32 %a) {
  %x = shl i32 %a, 20
  %y = ashr i32 %x, 12
  %r = bitcast i32 %y to float
  ret float %r
}

define amdgpu_ps float @funnel(i32 %a, i32 %b) {
  %high = shl i32 %a, 7
  %low = lshr i32 %b, 25
  %y = or i32 %high, %low
  %r = bitcast i32 %y to float
  ret float %r
}

define amdgpu_ps i32 @masked_amount(i32 inreg %x, i32 inreg %n) {
  %low = and i32 %n, 31
  %r = lshr i32 %x, %low
  ret i32 %r
}

define amdgpu_ps i32 @not_masked_amount(i32 inreg %x, i32 inreg %n) {
  %low = and i32 %n, 15
  %r = lshr i32 %x, %low
  ret i32 %r
}
