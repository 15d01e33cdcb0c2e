; The first side's sample leaves the coordinates alone, so the second side need not wait for it.
; RUN gfx1030 code

define amdgpu_ps float @main(<8 x i32> inreg %day, <8 x i32> inreg %night, <4 x i32> inreg %sampler, float %s, float %t, <4 x float> %light) {
entry:
  %brightness = call float @llvm.vector.reduce.fmax.v4f32(<4 x float> %light)
  %is_day = fcmp ogt float %brightness, 0.5
  br i1 %is_day, label %first, label %second
first:
  %a = call <2 x float> @llvm.amdgcn.image.sample.lz.2d.v2f32.f32(i32 3, float %s, float %t, <8 x i32> %day, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  br label %done
second:
  %b = call <2 x float> @llvm.amdgcn.image.sample.lz.2d.v2f32.f32(i32 3, float %s, float %t, <8 x i32> %night, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  br label %done
done:
  %color = phi <2 x float> [ %a, %first ], [ %b, %second ]
  %x = extractelement <2 x float> %color, i32 0
  %y = extractelement <2 x float> %color, i32 1
  %r = fmul float %x, %y
  ret float %r
}
