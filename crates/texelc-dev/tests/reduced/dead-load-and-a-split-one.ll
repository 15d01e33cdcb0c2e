; gpu=gfx900 opt=0 seed=4
target triple = "amdgcn-amd-amdhsa"

@lds = internal addrspace(3) global [8192 x i8] poison, align 16

define amdgpu_kernel void @main(ptr addrspace(4) noalias %table, ptr addrspace(4) noalias %constants, ptr addrspace(1) noalias %memory, ptr noalias %anywhere, ptr addrspace(1) %source, i32 %count) "amdgpu-flat-work-group-size"="64,64" "denormal-fp-math"="ieee,preserve-sign" "denormal-fp-math-f32"="preserve-sign,ieee" "amdgpu-ieee"="false" "amdgpu-dx10-clamp"="false" {
block0:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = shl i32 %thread, 6
  %own = getelementptr i8, ptr addrspace(1) %memory, i32 %mine
  %at5 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 5
  %volume = load <8 x i32>, ptr addrspace(4) %at5
  %a0.0 = getelementptr i32, ptr addrspace(1) %own, i32 0
  %b0.0 = getelementptr i32, ptr addrspace(1) %a0.0, i32 1
  %c0.0 = and i32 1, 3
  %d0.0 = getelementptr i32, ptr addrspace(1) %own, i32 %c0.0
  %e0.0 = load i32, ptr addrspace(1) %a0.0
  store i32 3, ptr addrspace(1) %a0.0
  %f0.0 = load i32, ptr addrspace(1) %b0.0
  store i32 1, ptr addrspace(1) %b0.0
  %r0.0 = sub i32 %e0.0, %f0.0
  %a0.1 = and i32 1, 3
  %r0.1 = add i32 %a0.1, 3
  br label %block7
block7:
  %p7.6 = phi float [ 1.0, %block0 ], [ %r10.2, %block10 ]
  %p7.11 = phi i32 [ %r0.1, %block0 ], [ %r7.0, %block10 ]
  %r7.0 = add i32 %p7.11, -1
  %r7.1 = icmp sgt i32 %r7.0, 0
  br i1 %r7.1, label %block10, label %block31
block10:
  %a10.0 = call float @llvm.maxnum.f32(float %p7.6, float -100.0)
  %b10.0 = call float @llvm.minnum.f32(float %a10.0, float 100.0)
  %r10.0 = fptosi float %b10.0 to i32
  %a10.1 = and i32 1, 7
  call void @smear(ptr addrspace(1) %own, i32 %r10.0, i32 4)
  %a10.2 = call <4 x float> @llvm.amdgcn.image.load.mip.3d.v4f32.i32(i32 15, i32 1, i32 1, i32 1, i32 1, <8 x i32> %volume, i32 0, i32 0)
  %b10.2 = extractelement <4 x float> %a10.2, i32 1
  %c10.2 = extractelement <4 x float> %a10.2, i32 1
  %r10.2 = fadd float %b10.2, %c10.2
  %r10.3 = load atomic i32, ptr addrspace(1) %own syncscope("agent") acquire, align 8
  br label %block7
block31:
  %a31.0 = getelementptr i8, ptr addrspace(1) %own, i32 32
  call void @llvm.memcpy.p1.p1.i32(ptr addrspace(1) align 4 %a31.0, ptr addrspace(1) align 4 %own, i32 3, i1 true)
  ret void
}

define internal void @smear(ptr addrspace(1) %array, i32 %value, i32 %last) { 
entry:
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %next = add nsw i32 %i, 1
  %at = getelementptr  i32, ptr addrspace(1) %array, i32 0
  %after = getelementptr  i32, ptr addrspace(1) %array, i32 %next
  %old = load i32, ptr addrspace(1) %at
  %new = add i32 %old, %value
  store i32 %new, ptr addrspace(1) %after
  %goes = icmp ne i32 %i, %last
  br i1 %goes, label %body, label %done
done:
  ret void
 }
