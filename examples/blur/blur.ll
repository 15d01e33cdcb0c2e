; A pixel shader that sums 5 by 5 taps, with weights from a buffer. In the left half of the picture
; all taps fall on one point, so that half stays sharp.
define amdgpu_ps void @main(<8 x i32> inreg %texture, <4 x i32> inreg %sampler,
                            <4 x i32> inreg %weights, float inreg %distance, <2 x float> %uv) {
entry:
  %u = extractelement <2 x float> %uv, i32 0
  %v = extractelement <2 x float> %uv, i32 1
  %is_left = fcmp olt float %u, 0.5
  %step = select i1 %is_left, float 0.0, float %distance
  br label %tap

tap:
  %index = phi i32 [ 0, %entry ], [ %next, %tap ]
  %sum = phi <3 x float> [ zeroinitializer, %entry ], [ %new_sum, %tap ]
  %column = urem i32 %index, 5
  %row = udiv i32 %index, 5

  %column_at = shl i32 %column, 2
  %row_at = shl i32 %row, 2
  %column_weight = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %weights, i32 %column_at, i32 0)
  %row_weight = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %weights, i32 %row_at, i32 0)
  %weight = fmul float %column_weight, %row_weight

  %right = sub i32 %column, 2
  %down = sub i32 %row, 2
  %right_steps = sitofp i32 %right to float
  %down_steps = sitofp i32 %down to float
  %s = call float @llvm.fma.f32(float %right_steps, float %step, float %u)
  %t = call float @llvm.fma.f32(float %down_steps, float %step, float %v)
  %texel = call <3 x float> @llvm.amdgcn.image.sample.lz.2d.v3f32.f32(
      i32 7, float %s, float %t, <8 x i32> %texture, <4 x i32> %sampler, i1 false, i32 0, i32 0)

  %one_weight = insertelement <3 x float> poison, float %weight, i32 0
  %three_weights = shufflevector <3 x float> %one_weight, <3 x float> poison, <3 x i32> zeroinitializer
  %new_sum = call <3 x float> @llvm.fma.v3f32(<3 x float> %texel, <3 x float> %three_weights, <3 x float> %sum)
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, 25
  br i1 %more, label %tap, label %done

done:
  %r = extractelement <3 x float> %new_sum, i32 0
  %g = extractelement <3 x float> %new_sum, i32 1
  %b = extractelement <3 x float> %new_sum, i32 2
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %r, float %g, float %b, float 1.0, i1 true, i1 true)
  ret void
}
