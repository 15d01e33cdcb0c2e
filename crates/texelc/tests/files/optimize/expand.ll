; What has no instruction becomes a loop, or arithmetic on floats.
; PASSES expand

define amdgpu_cs void @a_copy_of_any_length(ptr addrspace(1) inreg %to, ptr addrspace(1) inreg %from, i8 inreg %bytes) {
  call void @llvm.memmove(ptr addrspace(1) align 4 %to, ptr addrspace(1) align 4 %from, i8 %bytes, i1 false)
  ret void
}

define amdgpu_cs void @a_long_fill(ptr addrspace(1) inreg %to, i8 inreg %byte) {
  call void @llvm.memset(ptr addrspace(1) %to, i8 %byte, i64 300, i1 false)
  ret void
}

define amdgpu_cs void @not_a_short_fill(ptr addrspace(1) inreg %to) {
  call void @llvm.memset(ptr addrspace(1) %to, i8 1, i64 24, i1 false)
  ret void
}

define amdgpu_cs i32 @the_greatest_in_the_wave(i32 %x) {
  %most = call i32 @llvm.amdgcn.wave.reduce.umax(i32 %x, i32 0)
  ret i32 %most
}

define amdgpu_cs float @a_bfloat_product(bfloat %x, i32 %n) {
  %y = sitofp i32 %n to bfloat
  %product = fmul bfloat %x, %y
  %wide = fpext bfloat %product to float
  ret float %wide
}
