; Whole-quad mode ends where all lanes pass again after the last derivative.
; RUN gfx1030 masks

define amdgpu_ps float @sample_in_a_branch(<8 x i32> inreg %image, <4 x i32> inreg %sampler, i32 inreg %flag, float %u) {
entry:
  %set = icmp ne i32 %flag, 0
  br i1 %set, label %then, label %join
then:
  %t = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %u, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  br label %join
join:
  %r = phi float [ %t, %then ], [ 0.0, %entry ]
  ret float %r
}
