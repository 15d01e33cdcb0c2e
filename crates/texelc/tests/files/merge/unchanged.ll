; A word that goes back where it was just loaded from is not stored.
; The pass must change each function but those whose name starts with `not_`.
; CHANGES gfx1030 merge

define amdgpu_cs void @one_element(<4 x i32> inreg %buffer, i32 %at, float %x) {
  %old = call <3 x float> @llvm.amdgcn.raw.buffer.load.v3f32(<4 x i32> %buffer, i32 %at, i32 0, i32 0)
  %new = insertelement <3 x float> %old, float %x, i32 1
  call void @llvm.amdgcn.raw.buffer.store.v3f32(<3 x float> %new, <4 x i32> %buffer, i32 %at, i32 0, i32 0)
  ret void
}

define amdgpu_ps float @whole_store(<4 x i32> inreg %buffer, i32 %at) {
  %old = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %at, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.f32(float %old, <4 x i32> %buffer, i32 %at, i32 0, i32 0)
  ret float %old
}

define amdgpu_cs void @not_swapped(<4 x i32> inreg %buffer) {
  %old = call <2 x float> @llvm.amdgcn.raw.buffer.load.v2f32(<4 x i32> %buffer, i32 8, i32 0, i32 0)
  %new = shufflevector <2 x float> %old, <2 x float> poison, <2 x i32> <i32 1, i32 0>
  call void @llvm.amdgcn.raw.buffer.store.v2f32(<2 x float> %new, <4 x i32> %buffer, i32 8, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @not_to_another_buffer(<4 x i32> inreg %from, <4 x i32> inreg %to) {
  %old = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %from, i32 8, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.f32(float %old, <4 x i32> %to, i32 8, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @not_after_a_write(<4 x i32> inreg %buffer) {
  %old = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 8, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.i8(i8 7, <4 x i32> %buffer, i32 9, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.f32(float %old, <4 x i32> %buffer, i32 8, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @not_volatile(<4 x i32> inreg %buffer) {
  %old = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 8, i32 0, i32 0)
  call void @llvm.amdgcn.raw.buffer.store.f32(float %old, <4 x i32> %buffer, i32 8, i32 0, i32 -2147483648)
  ret void
}

define amdgpu_ps i32 @not_widened(i32 %index, i32 %x) {
  %array = alloca [4 x i32], addrspace(5)
  %wrapped = and i32 %index, 3
  %place = getelementptr i32, ptr addrspace(5) %array, i32 %wrapped
  store volatile i32 %x, ptr addrspace(5) %place
  %byte = load i8, ptr addrspace(5) %place
  %word = zext i8 %byte to i32
  store i32 %word, ptr addrspace(5) %place
  %r = load volatile i32, ptr addrspace(5) %place
  ret i32 %r
}
