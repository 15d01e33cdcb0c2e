; A pixel shader that filters a shadow map: gather four depth comparisons, drop the pixel if it is
; wholly in shadow, and return their mean to the driver's epilog.
;
;   texelc compile examples/shadow.ll --gpu gfx1100

define amdgpu_ps float @main(<8 x i32> inreg %depths, <4 x i32> inreg %sampler,
                             <2 x float> %uv, float %depth) {
  %u = extractelement <2 x float> %uv, i32 0
  %v = extractelement <2 x float> %uv, i32 1
  %lit = call <4 x float> @llvm.amdgcn.image.gather4.c.lz.2d.v4f32.f32(
      i32 1, float %depth, float %u, float %v, <8 x i32> %depths, <4 x i32> %sampler,
      i1 false, i32 0, i32 0)
  %top = shufflevector <4 x float> %lit, <4 x float> poison, <2 x i32> <i32 0, i32 1>
  %bottom = shufflevector <4 x float> %lit, <4 x float> poison, <2 x i32> <i32 2, i32 3>
  %columns = fadd <2 x float> %top, %bottom
  %left = extractelement <2 x float> %columns, i32 0
  %right = extractelement <2 x float> %columns, i32 1
  %sum = fadd float %left, %right
  %visible = fcmp ogt float %sum, 0.0
  call void @llvm.amdgcn.kill(i1 %visible)
  %mean = fmul float %sum, 0.25
  ret float %mean
}
