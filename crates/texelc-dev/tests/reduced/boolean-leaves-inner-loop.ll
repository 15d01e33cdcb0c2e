; gpu=gfx1200 seed=4
target triple = "amdgcn-mesa-mesa3d"

@lds = addrspace(3) global [8192 x i8] poison, align 16

define amdgpu_cs void @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, i32 %id) "amdgpu-flat-work-group-size"="32,32" "target-features"="+wavefrontsize32" {
block0:
  %thread = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %row = shl i32 %thread, 12
  %at0 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 0
  %input = load <4 x i32>, ptr addrspace(4) %at0
  %at1 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 1
  %output = load <4 x i32>, ptr addrspace(4) %at1
  %a0.0 = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %input, i32 %row, i32 24, i32 0)
  %r0.0 = mul i32 %a0.0, 1
  %a0.1 = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %input, i32 %row, i32 52, i32 0)
  %b0.1 = mul i32 %a0.1, 1
  %r0.1 = trunc i32 %b0.1 to i8
  %a0.2 = and i32 1, 1
  %r0.2 = add i32 %a0.2, 3
  br label %block4
block4:
  %p4.0 = phi i1 [ true, %block0 ], [ %p8.0, %block8 ]
  %p4.19 = phi i32 [ %r0.2, %block0 ], [ %r4.0, %block8 ]
  %r4.0 = add i32 %p4.19, -1
  %r4.1 = icmp sgt i32 %r4.0, 0
  br i1 %r4.1, label %block7, label %block6
block6:
  %r6.0 = sext i1 %p4.0 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r6.0, <4 x i32> %output, i32 %row, i32 0, i32 0)
  ret void
block7:
  %a7.0 = and i32 %r0.0, 1
  %r7.0 = add i32 %a7.0, 3
  br label %block8
block8:
  %p8.0 = phi i1 [ %p4.0, %block7 ], [ %r16.0, %block16 ]
  %p8.21 = phi i32 [ %r7.0, %block7 ], [ %r8.0, %block16 ]
  %r8.0 = add i32 %p8.21, -1
  %r8.1 = icmp sgt i32 %r8.0, 0
  br i1 %r8.1, label %block16, label %block4
block16:
  %r16.0 = icmp ule i8 1, %r0.1
  br label %block8
}
