; Sums of samples that would wait for one sample at a time get the VGPRs for more, and lose waves.
; RUN gfx900 code

define amdgpu_ps { <4 x float>, <12 x float> } @blur(<8 x i32> inreg %image, <4 x i32> inreg %sampler, <4 x float> %sum0, <12 x float> %kept, float %u0) {
  %u1 = fadd float %u0, 0.5
  %t0 = call <4 x float> @llvm.amdgcn.image.sample.lz.1d.v4f32.f32(i32 15, float %u1, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %sum1 = fadd <4 x float> %sum0, %t0
  %u2 = fadd float %u1, 0.5
  %t1 = call <4 x float> @llvm.amdgcn.image.sample.lz.1d.v4f32.f32(i32 15, float %u2, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %sum2 = fadd <4 x float> %sum1, %t1
  %u3 = fadd float %u2, 0.5
  %t2 = call <4 x float> @llvm.amdgcn.image.sample.lz.1d.v4f32.f32(i32 15, float %u3, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %sum3 = fadd <4 x float> %sum2, %t2
  %u4 = fadd float %u3, 0.5
  %t3 = call <4 x float> @llvm.amdgcn.image.sample.lz.1d.v4f32.f32(i32 15, float %u4, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %sum4 = fadd <4 x float> %sum3, %t3
  %u5 = fadd float %u4, 0.5
  %t4 = call <4 x float> @llvm.amdgcn.image.sample.lz.1d.v4f32.f32(i32 15, float %u5, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %sum5 = fadd <4 x float> %sum4, %t4
  %u6 = fadd float %u5, 0.5
  %t5 = call <4 x float> @llvm.amdgcn.image.sample.lz.1d.v4f32.f32(i32 15, float %u6, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %sum6 = fadd <4 x float> %sum5, %t5
  %u7 = fadd float %u6, 0.5
  %t6 = call <4 x float> @llvm.amdgcn.image.sample.lz.1d.v4f32.f32(i32 15, float %u7, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %sum7 = fadd <4 x float> %sum6, %t6
  %u8 = fadd float %u7, 0.5
  %t7 = call <4 x float> @llvm.amdgcn.image.sample.lz.1d.v4f32.f32(i32 15, float %u8, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %sum8 = fadd <4 x float> %sum7, %t7
  %u9 = fadd float %u8, 0.5
  %t8 = call <4 x float> @llvm.amdgcn.image.sample.lz.1d.v4f32.f32(i32 15, float %u9, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %sum9 = fadd <4 x float> %sum8, %t8
  %u10 = fadd float %u9, 0.5
  %t9 = call <4 x float> @llvm.amdgcn.image.sample.lz.1d.v4f32.f32(i32 15, float %u10, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %sum10 = fadd <4 x float> %sum9, %t9
  %u11 = fadd float %u10, 0.5
  %t10 = call <4 x float> @llvm.amdgcn.image.sample.lz.1d.v4f32.f32(i32 15, float %u11, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %sum11 = fadd <4 x float> %sum10, %t10
  %u12 = fadd float %u11, 0.5
  %t11 = call <4 x float> @llvm.amdgcn.image.sample.lz.1d.v4f32.f32(i32 15, float %u12, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %sum12 = fadd <4 x float> %sum11, %t11
  %first = insertvalue { <4 x float>, <12 x float> } poison, <4 x float> %sum12, 0
  %both = insertvalue { <4 x float>, <12 x float> } %first, <12 x float> %kept, 1
  ret { <4 x float>, <12 x float> } %both
}
