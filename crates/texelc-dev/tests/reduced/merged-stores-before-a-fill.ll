; gpu=gfx1200 seed=4
target triple = "amdgcn-amd-amdhsa"

@lds = addrspace(3) global [8192 x i8] poison, align 16

define amdgpu_kernel void @main(ptr addrspace(4)  %table, ptr addrspace(4)  %constants, ptr addrspace(1)  %memory, ptr addrspace(1) %source, i32 %count) "amdgpu-flat-work-group-size"="128,128" "denormal-fp-math"="preserve-sign,preserve-sign" "denormal-fp-math-f32"="preserve-sign,preserve-sign" "amdgpu-ieee"="false" "amdgpu-dx10-clamp"="false" "target-features"="+wavefrontsize32" {
block0:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = shl i32 %thread, 6
  %own = getelementptr i8, ptr addrspace(1) %memory, i32 %mine
  %local = getelementptr i8, ptr addrspace(3) @lds, i32 %mine
  %a0.0 = getelementptr i32, ptr addrspace(1) %own, i32 0
  %b0.0 = getelementptr i32, ptr addrspace(1) %a0.0, i32 1
  %c0.0 = and i32 1, 3
  %d0.0 = getelementptr i32, ptr addrspace(1) %own, i32 %c0.0
  %e0.0 = load i32, ptr addrspace(1) %a0.0
  store i32 1, ptr addrspace(1) %b0.0
  %f0.0 = load i32, ptr addrspace(1) %b0.0
  store i32 1, ptr addrspace(1) %b0.0
  %r0.0 = sub i32 %e0.0, %f0.0
  store i32 1, ptr addrspace(3) %local
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a0.1 = and i32 1, 127
  %b0.1 = getelementptr [16 x i32], ptr addrspace(3) @lds, i32 %a0.1
  %r0.1 = load i32, ptr addrspace(3) %b0.1
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a0.2 = and i32 1, 31
  %b0.2 = getelementptr i8, ptr addrspace(1) %own, i32 0
  %c0.2 = getelementptr i8, ptr addrspace(1) %own, i32 8
  call void @llvm.memset.p1.i32(ptr addrspace(1) align 4 %b0.2, i8 60, i32 9, i1 false)
  ret void
}
