; A shader that writes no memory reads it with the scalar unit, at uniform and aligned addresses.
; RUN gfx1030 code

define amdgpu_ps float @only_reads(ptr addrspace(1) inreg %memory, float %x) {
  %scale = load float, ptr addrspace(1) %memory
  %r = fmul float %x, %scale
  ret float %r
}

define amdgpu_ps float @unaligned(ptr addrspace(1) inreg %memory) "target-features"="+unaligned-access-mode" {
  %r = load float, ptr addrspace(1) %memory, align 2
  ret float %r
}

define amdgpu_cs float @writes(ptr addrspace(1) inreg %memory, ptr addrspace(1) inreg %other) {
  store i8 1, ptr addrspace(1) %other
  %r = load float, ptr addrspace(1) %memory
  ret float %r
}

define amdgpu_cs float @waits(ptr addrspace(1) inreg %memory) {
  fence syncscope("agent") acquire
  %r = load float, ptr addrspace(1) %memory
  ret float %r
}
