; A kernel that scales one image to the size of another, a work-item for each texel of the result.
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @resize(ptr addrspace(4) %from, ptr addrspace(4) %how, ptr addrspace(4) %to,
                                  float %step) {
  %source = load <8 x i32>, ptr addrspace(4) %from
  %sampler = load <4 x i32>, ptr addrspace(4) %how
  %result = load <8 x i32>, ptr addrspace(4) %to
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workgroup.id.x()
  %u = call float @centre(i32 %x, float %step)
  %v = call float @centre(i32 %y, float %step)
  %texel = call <4 x float> @llvm.amdgcn.image.sample.lz.2d.v4f32.f32(
      i32 15, float %u, float %v, <8 x i32> %source, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  call void @llvm.amdgcn.image.store.2d.v4f32.i32(
      <4 x float> %texel, i32 15, i32 %x, i32 %y, <8 x i32> %result, i32 0, i32 0)
  ret void
}

define internal float @centre(i32 %index, float %step) {
  %corner = uitofp i32 %index to float
  %middle = fadd float %corner, 0.5
  %scaled = fmul float %middle, %step
  ret float %scaled
}
