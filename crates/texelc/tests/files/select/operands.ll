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

; A scalar field that only an address needs is cut out by the vector unit.
define amdgpu_ps float @scalar_layer(<8 x i32> inreg %image, i32 inreg %layers, i32 %x, i32 %y) {
  %layer = and i32 %layers, 8191
  %r = call float @llvm.amdgcn.image.load.2darray.f32.i32(i32 1, i32 %x, i32 %y, i32 %layer, <8 x i32> %image, i32 0, i32 0)
  ret float %r
}
