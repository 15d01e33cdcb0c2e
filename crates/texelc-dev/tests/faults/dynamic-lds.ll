; Dynamic LDS lies after all static LDS.
; EXPECT gfx1030 caught
target triple = "amdgcn-amd-amdpal"
@dynamic = external addrspace(3) global [0 x i32], align 4
@fixed = internal addrspace(3) global [64 x i32] poison, align 4
define amdgpu_cs void @main(ptr addrspace(1) %out) {
  %size = call i32 @llvm.amdgcn.groupstaticsize()
  store volatile i32 1, ptr addrspace(3) @dynamic
  store volatile i32 2, ptr addrspace(3) @fixed
  store i32 %size, ptr addrspace(1) %out
  ret void
}
