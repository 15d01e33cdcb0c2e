; gpu=gfx1100 seed=4
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps void @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, i32 inreg %primitive, <2 x float> %weights) "denormal-fp-math-f32"="preserve-sign,preserve-sign" "target-features"="+wavefrontsize32" {
block0:
  %thread = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %row = shl i32 %thread, 12
  %at0 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 0
  %input = load <4 x i32>, ptr addrspace(4) %at0
  %a0.0 = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %input, i32 %row, i32 0, i32 0)
  %b0.0 = and i32 %a0.0, 2
  %r0.0 = icmp eq i32 %b0.0, 0
  %a0.1 = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %input, i32 %row, i32 8, i32 0)
  %r0.1 = add i32 %a0.1, 1
  %a0.2 = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %input, i32 524308, i32 0)
  %r0.2 = add i32 %a0.2, 1
  br label %block2
block2:
  %p2.0 = phi i1 [ %r0.0, %block0 ], [ %r7.1, %block7 ]
  %p2.5 = phi i32 [ %r0.2, %block0 ], [ %r7.0, %block7 ]
  br i1 %p2.0, label %block23, label %block5
block5:
  %a5.0 = and i32 %r0.1, 3
  %r5.0 = add i32 %a5.0, 1
  br label %block7
block7:
  %p7.5 = phi i32 [ %p2.5, %block5 ], [ %r7.0, %block7 ]
  %p7.18 = phi i32 [ %r5.0, %block5 ], [ %r7.2, %block7 ]
  %r7.0 = xor i32 %p7.5, 1
  %r7.1 = icmp ult i32 1, %r7.0
  %r7.2 = add i32 %p7.18, -1
  %r7.3 = icmp sgt i32 %r7.2, 0
  br i1 %r7.3, label %block7, label %block2
block23:
  call void @llvm.amdgcn.exp.i32(i32 3, i32 15, i32 1, i32 1, i32 %p2.5, i32 1, i1 true, i1 true)
  ret void
}
