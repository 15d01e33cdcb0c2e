; gpu=gfx1151 vgprs=24 sgprs=64 seed=4
target triple = "amdgcn-amd-amdhsa"

@lds = internal addrspace(3) global [8192 x i8] poison, align 16

define amdgpu_kernel void @main(ptr addrspace(4)  %table, ptr addrspace(4)  %constants, ptr addrspace(1)  %memory, ptr noalias %anywhere, i32 %count, ptr addrspace(1) noalias %source) "amdgpu-flat-work-group-size"="128,128" "target-features"="+wavefrontsize64" {
block0:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = shl i32 %thread, 6
  %row = shl i32 %thread, 12
  %local = getelementptr i8, ptr addrspace(3) @lds, i32 %mine
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %at0 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 0
  %input = load <4 x i32>, ptr addrspace(4) %at0
  %at1 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 1
  %output = load <4 x i32>, ptr addrspace(4) %at1
  %a0.0 = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %input, i32 %row, i32 68, i32 0)
  %r0.0 = xor i32 %a0.0, 1
  %a0.1 = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %input, i32 %row, i32 76, i32 0)
  %r0.1 = mul i32 %a0.1, 1
  %a0.2 = and i32 %r0.1, 7
  %r0.2 = call i32 @gather(ptr addrspace(1) %source, i32 %group, i32 %a0.2)
  store i32 1, ptr addrspace(3) %local
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a0.3 = and i32 %r0.2, 127
  %b0.3 = getelementptr [16 x i32], ptr addrspace(3) @lds, i32 %a0.3
  %r0.3 = load i32, ptr addrspace(3) %b0.3
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a0.4 = and i32 %r0.0, 7
  %r0.4 = call i32 @gather(ptr addrspace(1) %source, i32 %group, i32 %a0.4)
  %a0.5 = call i32 @llvm.amdgcn.update.dpp.i32(i32 2147483647, i32 %r0.4, i32 27, i32 15, i32 15, i1 true)
  %r0.5 = add i32 %a0.5, %r0.3
  store i32 1, ptr addrspace(3) %local
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a0.6 = and i32 %r0.5, 127
  %b0.6 = getelementptr [16 x i32], ptr addrspace(3) @lds, i32 %a0.6
  %r0.6 = load i32, ptr addrspace(3) %b0.6
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  %a0.7 = and i32 1, 7
  %r0.7 = call i32 @gather(ptr addrspace(1) %source, i32 %thread, i32 8)
  %r0.8 = bitcast i32 %r0.6 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r0.8, <4 x i32> %output, i32 %row, i32 320, i32 0)
  ret void
}

define internal i32 @gather(ptr addrspace(1) %array, i32 %first, i32 %count) { 
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %more, %body ]
  %goes = icmp ne i32 %i, %count
  br i1 %goes, label %body, label %done
body:
  %scaled = mul i32 %i, 3
  %index = sub i32 %first, %scaled
  %wide = zext i32 %index to i64
  %at = getelementptr inbounds i32, ptr addrspace(1) %array, i32 %index
  %beside = getelementptr  i32, ptr addrspace(1) %at, i32 -2
  %one = load i32, ptr addrspace(1) %at
  %other = load i32, ptr addrspace(1) %beside
  %both = sub i32 %one, %other
  %tripled = mul i32 %sum, 3
  %more = add i32 %tripled, %both
  %next = add i32 %i, 1
  br label %head
done:
  ret i32 %sum
 }
