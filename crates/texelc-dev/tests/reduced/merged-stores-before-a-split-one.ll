; gpu=gfx90a seed=0
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @main(ptr addrspace(4)  %table, ptr addrspace(4)  %constants, ptr addrspace(1)  %memory, i32 %count, ptr addrspace(1) noalias %source, <2 x i16> %argument0, <2 x i16> %argument1) "amdgpu-flat-work-group-size"="64,64" "denormal-fp-math"="preserve-sign,preserve-sign" "denormal-fp-math-f32"="ieee,ieee" "amdgpu-ieee"="true" "amdgpu-dx10-clamp"="false" {
block0:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = shl i32 %thread, 6
  %own = getelementptr i8, ptr addrspace(1) %memory, i32 %mine
  %a0.0 = getelementptr i32, ptr addrspace(1) %own, i32 2
  %b0.0 = getelementptr i32, ptr addrspace(1) %a0.0, i32 1
  %c0.0 = and i32 1, 3
  %d0.0 = getelementptr i32, ptr addrspace(1) %own, i32 4
  %e0.0 = load i32, ptr addrspace(1) %a0.0
  store i32 1, ptr addrspace(1) %b0.0
  %f0.0 = load i32, ptr addrspace(1) %b0.0
  store i32 2, ptr addrspace(1) %d0.0
  %r0.0 = sub i32 %e0.0, %f0.0
  %a0.1 = and i32 1, 48
  %b0.1 = getelementptr i8, ptr addrspace(1) %own, i32 16
  store <4 x float> zeroinitializer, ptr addrspace(1) %b0.1
  %r0.2 = atomicrmw udec_wrap ptr addrspace(1) %own, i32 1 syncscope("agent") seq_cst
  %a0.3 = and i32 1, 31
  %b0.3 = getelementptr i8, ptr addrspace(1) %own, i32 12
  %c0.3 = getelementptr i8, ptr addrspace(1) %own, i32 8
  call void @llvm.memset.p1.i32(ptr addrspace(1)  %b0.3, i8 115, i32 7, i1 false)
  ret void
}
