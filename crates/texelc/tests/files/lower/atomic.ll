; Atomics: an instruction between fences, or a loop around compare-and-swap.
; RUN gfx1030 prune

define amdgpu_cs void @ordered_sum(ptr addrspace(1) inreg %p) {
  %old = atomicrmw add ptr addrspace(1) %p, i32 1 syncscope("agent") acq_rel
  ret void
}

define amdgpu_cs void @without_an_instruction(ptr addrspace(1) inreg %p) {
  %old = atomicrmw or ptr addrspace(1) %p, i16 3 monotonic, align 4
  ret void
}

define amdgpu_cs float @read_by_or(ptr addrspace(1) inreg %p) {
  %old = atomicrmw or ptr addrspace(1) %p, i32 0 monotonic
  %f = bitcast i32 %old to float
  ret float %f
}
