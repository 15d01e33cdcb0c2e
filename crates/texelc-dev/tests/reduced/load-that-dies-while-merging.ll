; gpu=gfx810 seed=4
target triple = "amdgcn-amd-amdhsa"

@lds = internal addrspace(3) global [8192 x i8] poison, align 16

define amdgpu_kernel void @main(ptr addrspace(4) noalias %table, ptr addrspace(4) noalias %constants, ptr addrspace(1) noalias %memory, ptr addrspace(1) %source, i32 %count) "amdgpu-flat-work-group-size"="1,1" "denormal-fp-math"="preserve-sign,preserve-sign" "denormal-fp-math-f32"="preserve-sign,ieee" "amdgpu-ieee"="false" "amdgpu-dx10-clamp"="true" {
block0:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = shl i32 %thread, 6
  %row = shl i32 %thread, 12
  %own = getelementptr i8, ptr addrspace(1) %memory, i32 %mine
  %at0 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 0
  %input = load <4 x i32>, ptr addrspace(4) %at0
  %at1 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 1
  %output = load <4 x i32>, ptr addrspace(4) %at1
  %a0.0 = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %input, i32 524324, i32 0)
  %r0.0 = mul i32 %a0.0, 1
  %a0.1 = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %input, i32 524336, i32 0)
  %r0.1 = bitcast i32 %a0.1 to float
  %a0.2 = and i32 1, 16777215
  %b0.2 = lshr i32 0, 9
  %c0.2 = mul i32 %a0.2, %b0.2
  %r0.2 = add i32 %c0.2, %r0.0
  %a0.3 = getelementptr i32, ptr addrspace(1) %own, i32 0
  %b0.3 = getelementptr i32, ptr addrspace(1) %a0.3, i32 1
  %c0.3 = and i32 1, 3
  %d0.3 = getelementptr i32, ptr addrspace(1) %own, i32 4
  %e0.3 = load i32, ptr addrspace(1) %a0.3
  store i32 %r0.2, ptr addrspace(1) %b0.3
  %f0.3 = load i32, ptr addrspace(1) %b0.3
  store i32 1, ptr addrspace(1) %b0.3
  %r0.3 = sub i32 %e0.3, %f0.3
  %r0.4 = bitcast float %r0.1 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r0.4, <4 x i32> %output, i32 %row, i32 192, i32 0)
  ret void
}
