; gpu=gfx810 seed=0
target triple = "amdgcn-amd-amdpal"

define amdgpu_ps void @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, ptr inreg %anywhere, ptr addrspace(7) inreg %fat, i32 inreg %primitive, <2 x float> %weights) "denormal-fp-math"="preserve-sign,preserve-sign" "denormal-fp-math-f32"="preserve-sign,preserve-sign" "amdgpu-ieee"="false" "amdgpu-dx10-clamp"="false" {
block0:
  %lower = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %thread = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lower)
  %mine = shl i32 %thread, 6
  %row = shl i32 %thread, 12
  %mapped = getelementptr i8, ptr %anywhere, i32 %mine
  %at0 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 0
  %input = load <4 x i32>, ptr addrspace(4) %at0
  %at2 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 2
  %shared = load <4 x i32>, ptr addrspace(4) %at2
  %at3 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 3
  %sampler = load <4 x i32>, ptr addrspace(4) %at3
  %at4 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 4
  %plane = load <8 x i32>, ptr addrspace(4) %at4
  %a0.0 = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %input, i32 %row, i32 0, i32 0)
  %b0.0 = and i32 %a0.0, 2
  %r0.0 = icmp ne i32 %b0.0, 0
  %r0.1 = call i32 @llvm.amdgcn.raw.buffer.atomic.cmpswap.i32(i32 1, i32 1, <4 x i32> %shared, i32 %mine, i32 0, i32 0)
  br i1 %r0.0, label %block10, label %block3
block1:
  %p1.8 = phi float [ 1.0, %block3 ], [ %r33.0, %block33 ]
  %p1.20 = phi <4 x float> [ zeroinitializer, %block3 ], [ %r10.0, %block33 ]
  %r1.0 = bitcast float %p1.8 to i32
  %h1.1 = bitcast <4 x float> %p1.20 to <4 x i32>
  %r1.1 = extractelement <4 x i32> %h1.1, i32 1
  call void @llvm.amdgcn.exp.i32(i32 2, i32 15, i32 1, i32 1, i32 1, i32 %r1.0, i1 false, i1 false)
  call void @llvm.amdgcn.exp.i32(i32 3, i32 15, i32 1, i32 %r1.1, i32 1, i32 1, i1 false, i1 false)
  ret void
block3:
  %a3.0 = and i32 1, 48
  %b3.0 = getelementptr inbounds i8, ptr %mapped, i32 0
  store  i16 1, ptr %b3.0
  %r3.1 = xor i32 %r0.1, 1
  %a3.2 = and i32 %r3.1, 7
  %b3.2 = icmp ne i32 %a3.2, 2
  call void @llvm.amdgcn.wqm.demote(i1 %b3.2)
  %a3.3 = and i32 1, 48
  %b3.3 = getelementptr  i8, ptr %mapped, i32 0
  %r3.3 = load  i32, ptr %b3.3
  br label %block1
block10:
  %r10.0 = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float 1.0, float 1.0, <8 x i32> %plane, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %a10.1 = and i32 1, 1
  %r10.1 = add i32 %a10.1, 2
  br label %block33
block33:
  %p33.4 = phi i32 [ 1, %block10 ], [ %r33.1, %block33 ]
  %p33.39 = phi i32 [ %r10.1, %block10 ], [ %r33.2, %block33 ]
  %a33.0 = uitofp i32 %p33.4 to float
  %r33.0 = fmul float %a33.0, 0x3DF0000000000000
  %a33.1 = call i32 @llvm.amdgcn.update.dpp.i32(i32 1, i32 1, i32 177, i32 15, i32 14, i1 true)
  %r33.1 = add i32 %a33.1, 1
  %r33.2 = add i32 %p33.39, -1
  %r33.3 = icmp sgt i32 %r33.2, 0
  br i1 %r33.3, label %block33, label %block1
}
