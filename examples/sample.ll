; A pixel shader: sample a texture, tint the colour and export it.
;
;   texelc compile examples/sample.ll --gpu gfx1030

define amdgpu_ps void @main(<8 x i32> inreg %texture, <4 x i32> inreg %sampler, float inreg %tint,
                            <2 x float> %uv) {
  %u = extractelement <2 x float> %uv, i32 0
  %v = extractelement <2 x float> %uv, i32 1
  %texel = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(
      i32 15, float %u, float %v, <8 x i32> %texture, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %r = extractelement <4 x float> %texel, i32 0
  %g = extractelement <4 x float> %texel, i32 1
  %b = extractelement <4 x float> %texel, i32 2
  %a = extractelement <4 x float> %texel, i32 3
  %red = fmul float %r, %tint
  %green = fmul float %g, %tint
  %blue = fmul float %b, %tint
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %red, float %green, float %blue, float %a,
                                 i1 true, i1 true)
  ret void
}
