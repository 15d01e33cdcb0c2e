; The ring must be written before the shader says that it is done.
; EXPECT gfx803 caught
target triple = "amdgcn-amd-amdpal"
define amdgpu_gs void @main(<4 x i32> inreg %ring, i32 inreg %offset, i32 inreg %wave, float %v) {
  call void @llvm.amdgcn.raw.buffer.store.f32(float %v, <4 x i32> %ring, i32 0, i32 %offset, i32 11)
  call void @llvm.amdgcn.s.sendmsg(i32 34, i32 %wave)
  call void @llvm.amdgcn.s.sendmsg(i32 3, i32 %wave)
  ret void
}
