; Without DX10 clamping the clamp bit passes a NaN on; this must give 0.
; EXPECT gfx900 verifies
; EXPECT gfx1030 caught
target triple = "amdgcn-mesa-mesa3d"
define amdgpu_cs void @main(<3 x i32> %id, float %x, ptr addrspace(1) %out) "amdgpu-dx10-clamp"="false" {
  %low = call float @llvm.maxnum.f32(float %x, float 0.0)
  %r = call float @llvm.minnum.f32(float %low, float 1.0)
  store float %r, ptr addrspace(1) %out
  ret void
}
