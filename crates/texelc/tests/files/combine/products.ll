; Products of 24 and of 64 bits, and the scalar unit's scaled sum.
; The pass must change each function but those whose name starts with `not_`.
; CHANGES gfx1030 combine

define amdgpu_ps float @signed_mad24(i32 %a, i32 inreg %b, i32 %c) {
  %a.up = shl i32 %a, 8
  %x = ashr i32 %a.up, 8
  %b.up = shl i32 %b, 8
  %y = ashr i32 %b.up, 8
  %p = mul i32 %x, %y
  %r = add i32 %p, %c
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @unsigned_mul24(i32 %a, i32 %b) {
  %x = and i32 %a, 16777215
  %y = and i32 %b, 16777215
  %r = mul i32 %x, %y
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @least_factor(i32 %a) {
  %x = ashr i32 %a, 8
  %r = mul i32 %x, -8388608
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @not_below_the_least_factor(i32 %a) {
  %x = ashr i32 %a, 8
  %r = mul i32 %x, -8388609
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @not_with_25_signed_bits(i32 %a) {
  %x = ashr i32 %a, 7
  %r = mul i32 %x, 3
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @not_signed_times_24_unsigned_bits(i32 %a, i32 %b) {
  %x = ashr i32 %a, 8
  %y = lshr i32 %b, 8
  %r = mul i32 %x, %y
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps <2 x float> @wide_unsigned(i32 %a, i32 %b, i64 %c) {
  %x = zext i32 %a to i64
  %y = zext i32 %b to i64
  %p = mul i64 %x, %y
  %r = add i64 %p, %c
  %f = bitcast i64 %r to <2 x float>
  ret <2 x float> %f
}

define amdgpu_ps <2 x float> @wide_signed(i32 %a, i64 inreg %c) {
  %x = sext i32 %a to i64
  %p = mul i64 %x, -260
  %r = add i64 %c, %p
  %f = bitcast i64 %r to <2 x float>
  ret <2 x float> %f
}

define amdgpu_ps <2 x float> @wide_with_a_long_factor(i64 %a, i64 %c) {
  %p = mul i64 %a, 260
  %r = add i64 %c, %p
  %f = bitcast i64 %r to <2 x float>
  ret <2 x float> %f
}

define amdgpu_ps float @not_wide_for_the_low_word(i64 %a, i64 %c) {
  %p = mul i64 %a, 260
  %s = add i64 %c, %p
  %r = trunc i64 %s to i32
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps i32 @scaled_scalar_sum(i32 inreg %a, i32 inreg %b) {
  %x = shl i32 %a, 4
  %r = add i32 %b, %x
  ret i32 %r
}

define amdgpu_ps i32 @not_scaled_by_32(i32 inreg %a, i32 inreg %b) {
  %x = shl i32 %a, 5
  %r = add i32 %b, %x
  ret i32 %r
}
