; gpu=gfx802 opt=0 seed=4
target triple = "amdgcn-amd-amdhsa"

@lds = internal addrspace(3) global [8192 x i8] poison, align 16

define amdgpu_kernel void @main(ptr addrspace(4)  %table, ptr addrspace(4)  %constants, ptr addrspace(1)  %memory, ptr addrspace(1) %source, i32 %count, { float, <2 x half> } %argument0, i64 %argument1) "amdgpu-flat-work-group-size"="128,128" "denormal-fp-math"="preserve-sign,preserve-sign" "denormal-fp-math-f32"="ieee,ieee" "amdgpu-ieee"="false" "amdgpu-dx10-clamp"="true" {
block0:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = shl i32 %thread, 6
  %row = shl i32 %thread, 12
  %own = getelementptr i8, ptr addrspace(1) %memory, i32 %mine
  %at1 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 1
  %output = load <4 x i32>, ptr addrspace(4) %at1
  %a0.0 = and i32 1, 3
  %r0.0 = add i32 %a0.0, 2
  br label %block4
block4:
  %p4.20 = phi <4 x i32> [ zeroinitializer, %block0 ], [ %r41.0, %block41 ]
  %p4.24 = phi i32 [ %r0.0, %block0 ], [ %r4.0, %block41 ]
  %r4.0 = add i32 %p4.24, -1
  %r4.1 = icmp sgt i32 %r4.0, 0
  br i1 %r4.1, label %block41, label %block91
block41:
  %a41.0 = and i32 %count, 7
  %b41.0 = sub nsw i32 %a41.0, 5
  %c41.0 = sub nsw i32 %b41.0, -5
  %d41.0 = sext i32 %c41.0 to i64
  %e41.0 = getelementptr  <4 x i32>, ptr addrspace(1) %source, i64 %d41.0
  %f41.0 = getelementptr inbounds <4 x i32>, ptr addrspace(1) %e41.0, i32 2
  %g41.0 = load <4 x i32>, ptr addrspace(1) %e41.0
  %h41.0 = load <4 x i32>, ptr addrspace(1) %f41.0
  %r41.0 = sub <4 x i32> %g41.0, %h41.0
  %r41.1 = atomicrmw uinc_wrap ptr addrspace(1) %own, i64 1 syncscope("agent") seq_cst
  br label %block4
block91:
  %a91.0 = and i32 1, 7
  %r91.0 = call i32 @gather(ptr addrspace(1) %source, i32 %thread, i32 3)
  %r91.1 = bitcast <4 x i32> %p4.20 to <4 x i32>
  call void @llvm.amdgcn.raw.buffer.store(<4 x i32> %r91.1, <4 x i32> %output, i32 %row, i32 320, i32 0)
  ret void
}

define internal i32 @gather(ptr addrspace(1) %array, i32 %first, i32 %count) { 
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %more, %body ]
  %goes = icmp ult i32 %i, %count
  br i1 %goes, label %body, label %done
body:
  %scaled = shl nsw i32 %i, 3
  %index = sub nsw i32 %first, %scaled
  %wide = sext i32 %index to i64
  %at = getelementptr inbounds i32, ptr addrspace(1) %array, i64 %wide
  %beside = getelementptr inbounds i32, ptr addrspace(1) %at, i32 5000
  %one = load i32, ptr addrspace(1) %at
  %other = load i32, ptr addrspace(1) %beside
  %both = sub i32 %one, %other
  %tripled = mul i32 %sum, 3
  %more = add i32 %tripled, %both
  %next = add nuw i32 %i, 1
  br label %head
done:
  ret i32 %sum
 }
