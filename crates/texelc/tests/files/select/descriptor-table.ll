; A descriptor from a table is loaded in the loop, once for each distinct index.
; RUN tahiti code
; RUN tonga code
; RUN gfx1030 code

define amdgpu_ps <4 x float> @combined(ptr addrspace(4) inreg %table, i32 %index, float %u, float %v) {
  %slot = and i32 %index, 7
  %at = getelementptr <16 x i32>, ptr addrspace(4) %table, i32 %slot
  %image = load <8 x i32>, ptr addrspace(4) %at
  %beside = getelementptr i8, ptr addrspace(4) %at, i32 32
  %sampler = load <4 x i32>, ptr addrspace(4) %beside
  %texel = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float %u, float %v, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  ret <4 x float> %texel
}

define amdgpu_cs void @short_pointer(ptr addrspace(6) inreg %table, i32 %index, i32 %offset) {
  %slot = and i32 %index, 3
  %at = getelementptr inbounds <4 x i32>, ptr addrspace(6) %table, i32 %slot
  %buffer = load <4 x i32>, ptr addrspace(6) %at
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 7, <4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  ret void
}

; A signed offset makes the whole address differ between lanes.
define amdgpu_ps <4 x float> @heap(ptr addrspace(4) inreg %heap, i32 %index, float %u, float %v) {
  %slot = and i32 %index, 7
  %signed = sub i32 %slot, 2
  %at = getelementptr <16 x i32>, ptr addrspace(4) %heap, i32 %signed
  %image = load <8 x i32>, ptr addrspace(4) %at
  %beside = getelementptr i8, ptr addrspace(4) %at, i32 32
  %sampler = load <4 x i32>, ptr addrspace(4) %beside
  %texel = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float %u, float %v, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  ret <4 x float> %texel
}

; A descriptor that the shader changes is compared whole.
define amdgpu_cs float @patched(ptr addrspace(4) inreg %table, i32 %index) {
  %slot = and i32 %index, 3
  %at = getelementptr <4 x i32>, ptr addrspace(4) %table, i32 %slot
  %loaded = load <4 x i32>, ptr addrspace(4) %at
  %buffer = insertelement <4 x i32> %loaded, i32 64, i32 2
  %word = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 0, i32 0, i32 0)
  ret float %word
}
