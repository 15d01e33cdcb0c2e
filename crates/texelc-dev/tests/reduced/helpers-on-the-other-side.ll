; gpu=gfx810 seed=4
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps void @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, ptr inreg %anywhere, i32 inreg %primitive, <2 x float> %weights) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
block0:
  %lower = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %thread = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lower)
  %row = shl i32 %thread, 12
  %at0 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 0
  %input = load <4 x i32>, ptr addrspace(4) %at0
  %at3 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 3
  %sampler = load <4 x i32>, ptr addrspace(4) %at3
  %at4 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 4
  %plane = load <8 x i32>, ptr addrspace(4) %at4
  %at5 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 5
  %volume = load <8 x i32>, ptr addrspace(4) %at5
  %at7 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 7
  %tally = load <8 x i32>, ptr addrspace(4) %at7
  %a0.0 = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %input, i32 %row, i32 4, i32 0)
  %b0.0 = and i32 %a0.0, 2
  %r0.0 = icmp eq i32 %b0.0, 0
  br i1 %r0.0, label %block4, label %block5
block4:
  %p4.0 = phi i1 [ true, %block0 ], [ %r5.1, %block5 ]
  %p4.11 = phi float [ 1.0, %block0 ], [ %r5.2, %block5 ]
  %r4.0 = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float 1.0, float %p4.11, <8 x i32> %plane, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %r4.1 = sext i1 %p4.0 to i32
  %h4.2 = bitcast <4 x float> %r4.0 to <4 x i32>
  %r4.2 = extractelement <4 x i32> %h4.2, i32 1
  call void @llvm.amdgcn.exp.i32(i32 2, i32 15, i32 1, i32 %r4.1, i32 1, i32 1, i1 false, i1 false)
  call void @llvm.amdgcn.exp.i32(i32 3, i32 15, i32 1, i32 1, i32 %r4.2, i32 1, i1 true, i1 true)
  ret void
block5:
  %r5.0 = call i32 @llvm.amdgcn.image.atomic.umin.2d.i32.i32(i32 1, i32 %thread, i32 1, <8 x i32> %tally, i32 0, i32 0)
  %r5.1 = icmp sge i32 1, %r5.0
  %a5.2 = call <4 x float> @llvm.amdgcn.image.load.mip.3d.v4f32.i32(i32 15, i32 1, i32 1, i32 1, i32 65536, <8 x i32> %volume, i32 0, i32 0)
  %b5.2 = extractelement <4 x float> %a5.2, i32 0
  %c5.2 = extractelement <4 x float> %a5.2, i32 1
  %r5.2 = fadd float %b5.2, %c5.2
  br label %block4
}
