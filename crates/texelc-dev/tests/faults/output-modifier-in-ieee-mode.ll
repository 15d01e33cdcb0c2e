; In IEEE mode the hardware ignores output modifiers.
; EXPECT gfx1030 caught
target triple = "amdgcn-amd-amdpal"
define amdgpu_ps float @main(float %x, float %y) "amdgpu-ieee"="true" "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %a = fadd nsz float %x, %y
  %b = fmul nsz float %a, 2.0
  ret float %b
}
