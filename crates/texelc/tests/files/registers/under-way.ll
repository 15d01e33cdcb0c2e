; The level has arrived, so it may move. The gather's results are under way and stay where they are:
; the sample starts without a wait for them.
; RUN gfx900 code

define amdgpu_ps float @main(<4 x i32> inreg %buffer, <8 x i32> inreg %image, <4 x i32> inreg %sampler, i32 %at, float %s, float %t) {
  %tile = call <4 x float> @llvm.amdgcn.raw.buffer.load.v4f32(<4 x i32> %buffer, i32 %at, i32 0, i32 0)
  %x = extractelement <4 x float> %tile, i32 0
  %y = extractelement <4 x float> %tile, i32 1
  %scale = extractelement <4 x float> %tile, i32 2
  %level = extractelement <4 x float> %tile, i32 3
  %u = call float @llvm.fma.f32(float %s, float %scale, float %x)
  %v = call float @llvm.fma.f32(float %t, float %scale, float %y)
  %four = call <4 x float> @llvm.amdgcn.image.gather4.lz.2d.v4f32.f32(i32 1, float %u, float %v, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %height = call float @llvm.amdgcn.image.sample.l.2d.f32.f32(i32 1, float %u, float %v, float %level, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %first = extractelement <4 x float> %four, i32 0
  %last = extractelement <4 x float> %four, i32 3
  %r = call float @llvm.fma.f32(float %first, float %last, float %height)
  ret float %r
}
