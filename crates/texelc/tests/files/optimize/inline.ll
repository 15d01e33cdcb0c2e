; PASSES

define internal float @pick(float %x, i1 %negates) {
entry:
  br i1 %negates, label %other, label %same
same:
  ret float %x
other:
  %negated = fneg float %x
  ret float %negated
}

define internal float @through_memory(float %x) {
  %slot = alloca float, addrspace(5)
  store float %x, ptr addrspace(5) %slot
  %back = load float, ptr addrspace(5) %slot
  %is_small = fcmp olt float %back, 1.0
  %result = call float @pick(float %back, i1 %is_small)
  ret float %result
}

; Two returns meet in a phi, and the callee's variable moves to the entry block.
define amdgpu_ps float @nested(float %x) {
  %first = call float @through_memory(float %x)
  %second = call float @pick(float %first, i1 true)
  ret float %second
}
