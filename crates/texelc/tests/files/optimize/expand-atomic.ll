; A flat atomic of 64 bits that may land in scratch memory is tested. `dead` must not hide the need.
; PASSES dead expand
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @either_memory(ptr %other, i1 %is_own) {
  %variable = alloca i64, addrspace(5)
  %own = addrspacecast ptr addrspace(5) %variable to ptr
  %at = select i1 %is_own, ptr %own, ptr %other
  %unused = xor i1 %is_own, true
  %old = atomicrmw add ptr %at, i64 1 monotonic
  ret void
}
