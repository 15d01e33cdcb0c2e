; A kernel's load is marked if the kernel never writes there, or only later.
; PASSES unwritten
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @never(ptr addrspace(1) %out, ptr addrspace(1) noalias %in) {
  store i32 1, ptr addrspace(1) %out
  %x = load i32, ptr addrspace(1) %in
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %x, ptr addrspace(1) %second
  ret void
}

define amdgpu_kernel void @only_later(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %x = load i32, ptr addrspace(1) %in
  store i32 %x, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @not_after_a_store_that_may_alias(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  store i32 1, ptr addrspace(1) %out
  %x = load i32, ptr addrspace(1) %in
  %second = getelementptr i32, ptr addrspace(1) %out, i64 1
  store i32 %x, ptr addrspace(1) %second
  ret void
}

define amdgpu_kernel void @not_before_a_store_in_the_same_loop(ptr addrspace(1) noalias %p) {
entry:
  br label %loop
loop:
  %x = load i32, ptr addrspace(1) %p
  store i32 5, ptr addrspace(1) %p
  %more = icmp ne i32 %x, 5
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @not_after_meeting_other_workgroups(ptr addrspace(1) noalias %out, ptr addrspace(1) %in) {
  fence syncscope("agent") acquire
  %x = load i32, ptr addrspace(1) %in
  store i32 %x, ptr addrspace(1) %out
  ret void
}
