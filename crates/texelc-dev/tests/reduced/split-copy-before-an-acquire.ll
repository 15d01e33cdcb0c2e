; gpu=gfx900 seed=0
target triple = "amdgcn-amd-amdhsa"

@lds = internal addrspace(3) global [8192 x i8] poison, align 16

define amdgpu_kernel void @main(ptr addrspace(4)  %table, ptr addrspace(4)  %constants, ptr addrspace(1)  %memory, i32 %count, ptr addrspace(1) noalias %source, <4 x float> %argument0, i1 %argument1, <4 x float> %argument2, i32 %argument3) "amdgpu-flat-work-group-size"="128,128" {
block0:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = shl i32 %thread, 6
  %own = getelementptr i8, ptr addrspace(1) %memory, i32 %mine
  %a0.0 = getelementptr i8, ptr addrspace(1) %own, i32 32
  call void @llvm.memcpy.p1.p1.i32(ptr addrspace(1) align 1 %a0.0, ptr addrspace(1) align 4 %own, i32 3, i1 false)
  fence syncscope("agent") acquire
  %a0.2 = getelementptr i32, ptr addrspace(1) %own, i32 0
  %b0.2 = getelementptr i32, ptr addrspace(1) %a0.2, i32 1
  %c0.2 = and i32 1, 3
  %d0.2 = getelementptr i32, ptr addrspace(1) %own, i32 2
  %e0.2 = load i32, ptr addrspace(1) %a0.2
  store i32 1, ptr addrspace(1) %b0.2
  %f0.2 = load i32, ptr addrspace(1) %b0.2
  store i32 1, ptr addrspace(1) %d0.2
  %r0.2 = sub i32 %e0.2, %f0.2
  ret void
}
