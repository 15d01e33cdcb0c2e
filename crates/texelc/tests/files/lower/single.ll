; Intrinsics that are one instruction. GFX11 has a signed dot product only with mixed signs.
; RUN gfx1030 prune
; RUN gfx1100 prune

define amdgpu_ps float @dot(i32 %a, i32 %b, i32 %c) {
  %r = call i32 @llvm.amdgcn.sdot4(i32 %a, i32 %b, i32 %c, i1 true)
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_cs void @barrier() "amdgpu-flat-work-group-size"="64,64" {
  call void @llvm.amdgcn.s.barrier()
  call void @llvm.amdgcn.s.sleep(i32 2)
  ret void
}

define amdgpu_cs void @barrier_of_one_wave() "amdgpu-flat-work-group-size"="32,32" {
  call void @llvm.amdgcn.s.barrier()
  ret void
}
