; Basic float arithmetic. Halves are computed as floats before GFX8, and in pairs from GFX9.
; RUN gfx700 prune
; RUN gfx900 prune

define amdgpu_cs void @halves(ptr addrspace(1) inreg %out, <2 x half> %a, <2 x half> %b) {
  %r = fmul <2 x half> %a, %b
  store <2 x half> %r, ptr addrspace(1) %out
  ret void
}

define amdgpu_cs void @double_difference(ptr addrspace(1) inreg %out, double %a, double %b) {
  %r = fsub double %a, %b
  store double %r, ptr addrspace(1) %out
  ret void
}

define amdgpu_ps float @signs_become_modifiers(float %a, float %b) {
  %size = call float @llvm.fabs.f32(float %a)
  %negated = fneg float %size
  %r = fmul float %negated, %b
  ret float %r
}

define amdgpu_ps float @unordered_compare(float %a, float %b) {
  %less = fcmp ult float %a, %b
  %r = select i1 %less, float %a, float 2.0
  ret float %r
}

define amdgpu_ps float @sum_is_canonical(float %a, float %b) {
  %sum = fadd float %a, %b
  %r = call float @llvm.canonicalize.f32(float %sum)
  ret float %r
}
