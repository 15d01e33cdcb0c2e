; A pixel shader that projects each pixel onto a floor. The hardware picks the mip level from the
; differences between neighbouring pixels. Each half of the picture has its own sampler.
define amdgpu_ps void @main(<8 x i32> inreg %texture, <4 x i32> inreg %left_sampler,
                            <4 x i32> inreg %right_sampler, <2 x float> %uv) {
entry:
  %u = extractelement <2 x float> %uv, i32 0
  %v = extractelement <2 x float> %uv, i32 1
  %across = fsub float %u, 0.5
  ; The horizon lies just above the picture.
  %below_horizon = fadd float %v, 0.03125
  %distance = call float @llvm.amdgcn.rcp.f32(float %below_horizon)
  %sideways = fmul float %across, %distance
  %s = fmul float %sideways, 2.0
  %t = fmul float %distance, 1.5
  %is_left = fcmp olt float %across, 0.0
  br i1 %is_left, label %left, label %right

left:
  %left_texel = call <3 x float> @llvm.amdgcn.image.sample.2d.v3f32.f32(
      i32 7, float %s, float %t, <8 x i32> %texture, <4 x i32> %left_sampler, i1 false, i32 0, i32 0)
  br label %done

right:
  %right_texel = call <3 x float> @llvm.amdgcn.image.sample.2d.v3f32.f32(
      i32 7, float %s, float %t, <8 x i32> %texture, <4 x i32> %right_sampler, i1 false, i32 0, i32 0)
  br label %done

done:
  %texel = phi <3 x float> [ %left_texel, %left ], [ %right_texel, %right ]
  %r = extractelement <3 x float> %texel, i32 0
  %g = extractelement <3 x float> %texel, i32 1
  %b = extractelement <3 x float> %texel, i32 2
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %r, float %g, float %b, float 1.0, i1 true, i1 true)
  ret void
}
