; gpu=gfx1200 seed=4
target triple = "amdgcn-amd-amdhsa"

@lds = internal addrspace(3) global [8192 x i8] poison, align 16

define amdgpu_kernel void @main(ptr addrspace(4)  %table, ptr addrspace(4)  %constants, ptr addrspace(1)  %memory, i32 %count, ptr addrspace(1) noalias %source, i64 %argument0, double %argument1) "amdgpu-flat-work-group-size"="64,64" "target-features"="+wavefrontsize64" {
block0:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = shl i32 %thread, 6
  %own = getelementptr i8, ptr addrspace(1) %memory, i32 %mine
  %a0.0 = getelementptr i32, ptr addrspace(1) %own, i32 0
  %b0.0 = getelementptr i32, ptr addrspace(1) %a0.0, i32 1
  %c0.0 = and i32 1, 3
  %d0.0 = getelementptr i32, ptr addrspace(1) %own, i32 1
  %e0.0 = load i32, ptr addrspace(1) %a0.0
  store i32 1, ptr addrspace(1) %b0.0
  %f0.0 = load i32, ptr addrspace(1) %b0.0
  store i32 1, ptr addrspace(1) %d0.0
  %r0.0 = sub i32 %e0.0, %f0.0
  %r0.1 = atomicrmw sub ptr addrspace(1) %own, i32 1 syncscope("agent") seq_cst
  %a0.2 = cmpxchg ptr addrspace(1) %own, i64 1, i64 2147483647 syncscope("agent") monotonic monotonic
  %r0.2 = extractvalue { i64, i1 } %a0.2, 0
  ret void
}
