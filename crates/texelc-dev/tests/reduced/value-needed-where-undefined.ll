; gpu=gfx1010 seed=4
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps void @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, i32 inreg %primitive, <2 x float> %weights) "target-features"="+wavefrontsize64" {
block0:
  %lower = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %thread = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lower)
  %row = shl i32 %thread, 12
  %at0 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 0
  %input = load <4 x i32>, ptr addrspace(4) %at0
  %a0.0 = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %input, i32 %row, i32 16, i32 0)
  %r0.0 = add i32 %a0.0, -7
  br label %block2
block2:
  %p2.5 = phi i32 [ 1, %block0 ], [ %r17.2, %block17 ]
  %p2.7 = phi i32 [ 1, %block0 ], [ %r17.1, %block17 ]
  %p2.25 = phi i32 [ 1, %block0 ], [ %r17.3, %block17 ]
  br label %block15
block15:
  %p15.5 = phi i32 [ %p2.5, %block2 ], [ %r17.2, %block17 ]
  %p15.7 = phi i32 [ %p2.7, %block2 ], [ %r17.1, %block17 ]
  %p15.25 = phi i32 [ %p2.25, %block2 ], [ %r17.3, %block17 ]
  %a15.0 = and i32 %p15.7, 3
  %r15.0 = icmp ult i32 %a15.0, 0
  br i1 %r15.0, label %block17, label %block18
block17:
  %a17.0 = and i32 %r0.0, 3
  %r17.0 = add i32 %a17.0, 1
  %r17.1 = xor i32 1, %r17.0
  %a17.2 = and i32 1, 252
  %b17.2 = add nuw i32 %a17.2, 4
  %r17.2 = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %input, i32 2300, i32 0)
  %r17.3 = add i32 %p15.25, -1
  %r17.4 = icmp sgt i32 %r17.3, 0
  br i1 %r17.4, label %block15, label %block2
block18:
  %r18.0 = bitcast i32 %p15.5 to i32
  call void @llvm.amdgcn.exp.i32(i32 3, i32 15, i32 1, i32 1, i32 %r18.0, i32 1, i1 false, i1 false)
  ret void
}
