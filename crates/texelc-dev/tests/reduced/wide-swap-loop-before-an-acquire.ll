; gpu=gfx600 seed=284
target triple = "amdgcn-amd-amdhsa"

@lds = addrspace(3) global [8192 x i8] poison, align 16

define amdgpu_kernel void @main(ptr addrspace(4)  %table, ptr addrspace(4)  %constants, ptr addrspace(1)  %memory, i32 %count, ptr addrspace(1) noalias %source) "amdgpu-flat-work-group-size"="64,64" "denormal-fp-math"="ieee,ieee" "denormal-fp-math-f32"="preserve-sign,preserve-sign" "amdgpu-ieee"="false" "amdgpu-dx10-clamp"="true" {
block0:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = shl i32 %thread, 6
  %own = getelementptr i8, ptr addrspace(1) %memory, i32 %mine
  %r0.0 = atomicrmw sub ptr addrspace(1) %own, i64 1 syncscope("agent") monotonic
  %a0.1 = and i32 1, 1
  %r0.1 = add i32 %a0.1, 3
  br label %block16
block16:
  %p16.25 = phi i32 [ %r0.1, %block0 ], [ %r16.0, %block25 ]
  %r16.0 = add i32 %p16.25, -1
  %r16.1 = icmp sgt i32 %r16.0, 0
  br i1 %r16.1, label %block25, label %block27
block25:
  %r25.0 = atomicrmw sub ptr addrspace(1) %own, i32 1 syncscope("agent") seq_cst
  br label %block16
block27:
  %a27.0 = getelementptr i32, ptr addrspace(1) %own, i32 0
  %b27.0 = getelementptr i32, ptr addrspace(1) %a27.0, i32 1
  %c27.0 = and i32 1, 3
  %d27.0 = getelementptr i32, ptr addrspace(1) %own, i32 %c27.0
  %e27.0 = load i32, ptr addrspace(1) %a27.0
  store i32 1, ptr addrspace(1) %d27.0
  %f27.0 = load i32, ptr addrspace(1) %b27.0
  store i32 -17, ptr addrspace(1) %a27.0
  %r27.0 = sub i32 %e27.0, %f27.0
  ret void
}
