; Before GFX10 a literal needs a register in a long instruction, which pays if it serves often.
; CHANGES gfx900 combine

define amdgpu_ps <3 x float> @scale_and_bias(<3 x float> %x) "denormal-fp-math-f32"="preserve-sign" {
  %scaled = fmul <3 x float> %x, splat (float 0.75)
  %r = fadd <3 x float> %scaled, splat (float 0.125)
  ret <3 x float> %r
}

define amdgpu_ps float @not_scale_and_bias(float %x) "denormal-fp-math-f32"="preserve-sign" {
  %scaled = fmul float %x, 0.75
  %r = fadd float %scaled, 0.125
  ret float %r
}

define amdgpu_ps <3 x float> @shift_and_add(<3 x i32> %x) {
  %shifted = shl <3 x i32> %x, splat (i32 2)
  %sum = add <3 x i32> %shifted, splat (i32 1000)
  %r = bitcast <3 x i32> %sum to <3 x float>
  ret <3 x float> %r
}
