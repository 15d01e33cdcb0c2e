; A flat pointer may point into LDS, whose results come back on another counter.
; EXPECT gfx900 caught
target triple = "amdgcn-amd-amdpal"
define amdgpu_cs void @main(ptr %p, ptr addrspace(1) %out) {
  %v = load i32, ptr %p
  store i32 %v, ptr addrspace(1) %out
  ret void
}
