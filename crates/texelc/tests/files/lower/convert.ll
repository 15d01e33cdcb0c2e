; Conversions.
; RUN gfx900 prune

define amdgpu_cs void @wide_integer_to_float(ptr addrspace(1) inreg %out, i64 %a) {
  %r = uitofp i64 %a to float
  store float %r, ptr addrspace(1) %out
  ret void
}

define amdgpu_cs void @double_to_half_rounds_once(ptr addrspace(1) inreg %out, double %a) {
  %r = fptrunc double %a to half
  store half %r, ptr addrspace(1) %out
  ret void
}

define amdgpu_cs void @saturating(ptr addrspace(1) inreg %out, float %a) {
  %r = call i8 @llvm.fptosi.sat.i8.f32(float %a)
  store i8 %r, ptr addrspace(1) %out
  ret void
}

define amdgpu_cs void @boolean_to_wide(ptr addrspace(1) inreg %out, i1 %a) {
  %r = sext i1 %a to i64
  store i64 %r, ptr addrspace(1) %out
  ret void
}
