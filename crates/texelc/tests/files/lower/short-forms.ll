; Operations whose operands or flags allow a shorter sequence than the general one.
; RUN gfx1030 prune

define amdgpu_ps float @inverse_within_one_ulp(float %x) {
  %inverse = fdiv float 1.0, %x, !fpmath !{float 1.0}
  ret float %inverse
}

define amdgpu_ps <2 x float> @fused_doubles(double %a, double %b, double %c) {
  %product = fmul contract double %a, %b
  %difference = fsub contract double %c, %product
  %words = bitcast double %difference to <2 x float>
  ret <2 x float> %words
}

define amdgpu_ps float @one_word_by_two(i32 %a, i64 %b) {
  %wide = zext i32 %a to i64
  %divisor = or i64 %b, 1
  %rest = urem i64 %wide, %divisor
  %low = trunc i64 %rest to i32
  %float = bitcast i32 %low to float
  ret float %float
}

define amdgpu_ps float @a_byte_of_eight_swapped_into_a_half(<8 x i8> %bytes, i32 %i) {
  %index = and i32 %i, 7
  %byte = extractelement <8 x i8> %bytes, i32 %index
  %half = zext i8 %byte to i16
  %swapped = call i16 @llvm.bswap(i16 %half)
  %float = uitofp i16 %swapped to float
  ret float %float
}
