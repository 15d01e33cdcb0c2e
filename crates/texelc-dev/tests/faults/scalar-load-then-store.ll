; `noclobber` speaks of earlier stores; the load must finish before this later one.
; EXPECT gfx1030 caught
target triple = "amdgcn-amd-amdpal"
define amdgpu_cs void @main(ptr addrspace(1) inreg %p, ptr addrspace(1) inreg %out) {
  %old = load i32, ptr addrspace(1) %p, align 4, !amdgpu.noclobber !0
  store i32 0, ptr addrspace(1) %p, align 4
  store i32 %old, ptr addrspace(1) %out, align 4
  ret void
}
!0 = !{}
