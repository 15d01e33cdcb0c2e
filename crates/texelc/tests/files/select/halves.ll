; High halves are read where they lie, and a multiply-add widens halves itself.
; RUN gfx803 code
; RUN gfx1030 code
; RUN gfx1100 code

define amdgpu_ps half @high_halves(<2 x half> %a, <2 x half> %b) {
  %x = extractelement <2 x half> %a, i32 1
  %y = extractelement <2 x half> %b, i32 0
  %r = fmul half %x, %y
  ret half %r
}

define amdgpu_ps float @mixed(<2 x half> %a, float %b, half %c) {
  %high = extractelement <2 x half> %a, i32 1
  %x = fpext half %high to float
  %z = fpext half %c to float
  %r = call float @llvm.fma.f32(float %x, float %b, float %z)
  ret float %r
}
