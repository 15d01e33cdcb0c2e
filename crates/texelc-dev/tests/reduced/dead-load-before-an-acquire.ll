; gpu=gfx810 sgprs=40 seed=0
target triple = "amdgcn-amd-amdhsa"

@lds = addrspace(3) global [8192 x i8] poison, align 16

define amdgpu_kernel void @main(ptr addrspace(4)  %table, ptr addrspace(4)  %constants, ptr addrspace(1)  %memory, ptr addrspace(1) %source, i32 %count) "amdgpu-flat-work-group-size"="64,64" "denormal-fp-math"="ieee,ieee" "denormal-fp-math-f32"="ieee,ieee" "amdgpu-ieee"="false" "amdgpu-dx10-clamp"="true" {
block0:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = shl i32 %thread, 6
  %own = getelementptr i8, ptr addrspace(1) %memory, i32 %mine
  %a0.0 = getelementptr i32, ptr addrspace(1) %own, i32 0
  %b0.0 = getelementptr i32, ptr addrspace(1) %a0.0, i32 1
  %c0.0 = and i32 1, 3
  %d0.0 = getelementptr i32, ptr addrspace(1) %own, i32 %c0.0
  %e0.0 = load i32, ptr addrspace(1) %a0.0
  store i32 1, ptr addrspace(1) %d0.0
  %f0.0 = load i32, ptr addrspace(1) %b0.0
  store i32 1, ptr addrspace(1) %b0.0
  %r0.0 = sub i32 %e0.0, %f0.0
  %r0.1 = load atomic i32, ptr addrspace(1) %own  acquire, align 8
  %a0.2 = getelementptr i8, ptr addrspace(1) %own, i32 32
  call void @llvm.memcpy.p1.p1.i32(ptr addrspace(1) align 1 %a0.2, ptr addrspace(1) align 4 %own, i32 4, i1 true)
  %a0.3 = getelementptr i32, ptr addrspace(1) %own, i32 0
  %b0.3 = getelementptr i32, ptr addrspace(1) %a0.3, i32 1
  %c0.3 = and i32 1, 3
  %d0.3 = getelementptr i32, ptr addrspace(1) %own, i32 %c0.3
  %e0.3 = load i32, ptr addrspace(1) %a0.3
  store i32 1, ptr addrspace(1) %b0.3
  %f0.3 = load i32, ptr addrspace(1) %d0.3
  store i32 1, ptr addrspace(1) %b0.3
  %r0.3 = sub i32 %e0.3, %f0.3
  ret void
}
