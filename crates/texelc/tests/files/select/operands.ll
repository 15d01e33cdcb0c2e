; Operands beyond the constant bus are moved to registers, and addresses scatter where they can.
; RUN gfx900 code
; RUN gfx1100 code

define amdgpu_ps float @three_scalars(float inreg %a, float inreg %b, float inreg %c) {
  %r = call float @llvm.fma.f32(float %a, float %b, float %c)
  ret float %r
}

define amdgpu_ps float @one_channel_of_three(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %u, float %v) {
  %t = call <3 x float> @llvm.amdgcn.image.sample.lz.2d.v3f32.f32(i32 13, float %v, float %u, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %r = extractelement <3 x float> %t, i32 1
  ret float %r
}
