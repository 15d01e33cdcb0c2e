; Integers of any width, in one word or two.
; RUN gfx900 prune

define amdgpu_cs void @byte_compare(ptr addrspace(1) inreg %out, i8 %a, i8 %b) {
  %r = icmp slt i8 %a, %b
  store i1 %r, ptr addrspace(1) %out
  ret void
}

define amdgpu_cs void @wide_product(ptr addrspace(1) inreg %out, i64 %a, i64 %b) {
  %r = mul i64 %a, %b
  store i64 %r, ptr addrspace(1) %out
  ret void
}

define amdgpu_cs void @wide_shift_by_40(ptr addrspace(1) inreg %out, i64 %a) {
  %r = ashr i64 %a, 40
  store i64 %r, ptr addrspace(1) %out
  ret void
}

define amdgpu_ps float @saturating_sum(i32 %a, i32 %b, i32 %c) {
  %r = call i32 @llvm.uadd.sat.i32(i32 %a, i32 %b)
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @leading_zeros(i32 %a, i32 %b, i32 %c) {
  %r = call i32 @llvm.ctlz.i32(i32 %a, i1 false)
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_cs void @overflow(ptr addrspace(1) inreg %out, i32 %a, i32 %b) {
  %r = call {i32, i1} @llvm.uadd.with.overflow.i32(i32 %a, i32 %b)
  store {i32, i1} %r, ptr addrspace(1) %out
  ret void
}
