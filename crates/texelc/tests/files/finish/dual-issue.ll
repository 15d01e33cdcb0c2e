; CHANGES gfx1100 dual-issue
define amdgpu_cs <2 x float> @independent(float %a, float %b, float %c, float %d) {
  %x = fadd float %a, %c
  %y = fmul float %b, %d
  %low = insertelement <2 x float> poison, float %x, i32 0
  %both = insertelement <2 x float> %low, float %y, i32 1
  ret <2 x float> %both
}

define amdgpu_cs float @not_dependent(float %a, float %b, float %c) {
  %x = fadd float %a, %b
  %y = fmul float %x, %c
  ret float %y
}
