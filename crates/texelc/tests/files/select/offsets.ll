; Negative offsets, and loads that take in a word of the arguments between two wanted ones.
; RUN gfx1030 code
; RUN tonga code

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @neighbours(ptr addrspace(1) %all, i32 %first) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %sum = add i32 %first, %lane
  %index = or i32 %sum, 1024
  %own = getelementptr [2 x float], ptr addrspace(1) %all, i32 %index
  %near = getelementptr i8, ptr addrspace(1) %own, i64 -4
  %last = getelementptr i8, ptr addrspace(1) %own, i64 -2048
  %far = getelementptr i8, ptr addrspace(1) %own, i64 -2052
  %a = load float, ptr addrspace(1) %near
  %b = load float, ptr addrspace(1) %own
  %c = load float, ptr addrspace(1) %last
  %d = load float, ptr addrspace(1) %far
  %ab = fsub float %a, %b
  %cd = fsub float %c, %d
  %r = fmul float %ab, %cd
  store float %r, ptr addrspace(1) %near
  ret void
}

define amdgpu_kernel void @before_a_scalar_address(ptr addrspace(1) %out, ptr addrspace(4) %table) {
  %row = load ptr addrspace(4), ptr addrspace(4) %table
  %before = getelementptr i8, ptr addrspace(4) %row, i64 -8
  %pair = load <2 x i32>, ptr addrspace(4) %before
  store <2 x i32> %pair, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @gap(ptr addrspace(3) %out, i32 %unused, i32 %x, i32 %also_unused) {
  store i32 %x, ptr addrspace(3) %out
  ret void
}

define amdgpu_kernel void @gap_at_the_end(ptr addrspace(3) %out, i32 %unused, i32 %x) {
  store i32 %x, ptr addrspace(3) %out
  ret void
}
