; The flag may not show before its data.
; EXPECT gfx1030 caught
target triple = "amdgcn-amd-amdpal"
define amdgpu_cs void @main(ptr addrspace(1) %data, ptr addrspace(1) %flag) {
  store volatile i32 42, ptr addrspace(1) %data
  store volatile i32 1, ptr addrspace(1) %flag
  ret void
}
