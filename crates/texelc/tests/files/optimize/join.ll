; Neighbouring bytes and halves are loaded and stored as words.
; PASSES join dead
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @swapped(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %in2 = getelementptr i8, ptr addrspace(1) %in, i64 2
  %in3 = getelementptr i8, ptr addrspace(1) %in, i64 3
  %c = load i8, ptr addrspace(1) %in3
  %a = load half, ptr addrspace(1) %in
  %b = load i8, ptr addrspace(1) %in2
  %out1 = getelementptr i8, ptr addrspace(1) %out, i64 1
  %out2 = getelementptr i8, ptr addrspace(1) %out, i64 2
  store i8 %c, ptr addrspace(1) %out
  store half %a, ptr addrspace(1) %out2
  store i8 %b, ptr addrspace(1) %out1
  ret void
}

define amdgpu_kernel void @not_across_each_other(ptr addrspace(1) %out, ptr addrspace(1) %in) "amdgpu-flat-work-group-size"="1,1" {
  %in2 = getelementptr i8, ptr addrspace(1) %in, i64 2
  %out2 = getelementptr i8, ptr addrspace(1) %out, i64 2
  %a = load i16, ptr addrspace(1) %in
  store i16 %a, ptr addrspace(1) %out
  %b = load i16, ptr addrspace(1) %in2
  store i16 %b, ptr addrspace(1) %out2
  ret void
}
