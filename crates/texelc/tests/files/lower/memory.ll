; Addresses give their constant part to the access.
; RUN gfx1030 prune

define amdgpu_ps float @global_element(ptr addrspace(1) inreg %p, i32 %i) {
  %small = and i32 %i, 255
  %index = zext i32 %small to i64
  %row = getelementptr [4 x float], ptr addrspace(1) %p, i64 %index, i32 2
  %r = load float, ptr addrspace(1) %row
  ret float %r
}

define amdgpu_cs void @lds_element(i32 %i) {
  %small = and i32 %i, 15
  %next = add i32 %small, 1
  %p = getelementptr float, ptr addrspace(3) @shared, i32 %next
  store float 1.0, ptr addrspace(3) %p
  ret void
}

define amdgpu_ps float @misaligned(ptr addrspace(1) inreg %p) {
  %r = load float, ptr addrspace(1) %p, align 2
  ret float %r
}

define amdgpu_ps float @volatile(ptr addrspace(1) inreg %p) {
  %r = load volatile float, ptr addrspace(1) %p
  ret float %r
}

define amdgpu_cs void @copy(ptr addrspace(1) inreg %to, ptr addrspace(1) inreg %from) {
  call void @llvm.memcpy.p1.p1.i32(ptr addrspace(1) align 4 %to, ptr addrspace(1) align 4 %from, i32 10, i1 false)
  ret void
}

@shared = internal addrspace(3) global [32 x float] poison
