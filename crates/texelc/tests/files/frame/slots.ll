; A slot that nothing uses takes no memory, and addresses fold once they are known.
; RUN gfx1030 prune
; RUN gfx1030 frame

define amdgpu_ps float @slots(i32 %i, float %x) {
  %unused = alloca [100 x float], addrspace(5)
  %first = alloca float, addrspace(5)
  %array = alloca [4 x float], align 16, addrspace(5)
  store volatile float %x, ptr addrspace(5) %first
  %index = and i32 %i, 1
  %p = getelementptr [2 x float], ptr addrspace(5) %array, i32 %index, i32 1
  store volatile float %x, ptr addrspace(5) %p
  %r = load volatile float, ptr addrspace(5) %p
  ret float %r
}
