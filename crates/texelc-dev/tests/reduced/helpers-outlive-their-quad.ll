; gpu=gfx1201 vgprs=32 sgprs=48 seed=4
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps void @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, ptr addrspace(7) inreg %fat, i32 inreg %primitive, <2 x float> %weights, { float, i32 } %argument0, double inreg %argument1, <4 x i32> %argument2, <4 x float> inreg %argument3) "denormal-fp-math-f32"="preserve-sign,preserve-sign" "target-features"="+wavefrontsize64" {
block0:
  %lower = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %thread = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lower)
  %row = shl i32 %thread, 12
  %at0 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 0
  %input = load <4 x i32>, ptr addrspace(4) %at0
  %at1 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 1
  %output = load <4 x i32>, ptr addrspace(4) %at1
  %at3 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 3
  %sampler = load <4 x i32>, ptr addrspace(4) %at3
  %at4 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 4
  %plane = load <8 x i32>, ptr addrspace(4) %at4
  %a0.0 = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %input, i32 %row, i32 12, i32 0)
  %b0.0 = and i32 %a0.0, 2
  %r0.0 = icmp eq i32 %b0.0, 0
  %a0.1 = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %input, i32 %row, i32 68, i32 0)
  %r0.1 = add i32 %a0.1, 1
  %a0.2 = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %input, i32 524368, i32 0)
  %r0.2 = mul i32 %a0.2, 65537
  br label %block8
block1:
  %p1.17 = phi i32 [ %r0.1, %block8 ], [ %r0.1, %block58 ], [ %r34.0, %block34 ]
  %p1.49 = phi <4 x float> [ zeroinitializer, %block8 ], [ %r58.0, %block58 ], [ zeroinitializer, %block34 ]
  %r1.0 = bitcast <4 x float> %p1.49 to <4 x i32>
  call void @llvm.amdgcn.raw.buffer.store(<4 x i32> %r1.0, <4 x i32> %output, i32 %row, i32 784, i32 0)
  call void @llvm.amdgcn.exp.i32(i32 0, i32 15, i32 %p1.17, i32 1, i32 1, i32 1, i1 true, i1 true)
  ret void
block8:
  %p8.50 = phi i32 [ 1, %block0 ], [ %r8.0, %block26 ]
  %r8.0 = add i32 %p8.50, -1
  br i1 %r0.0, label %block22, label %block1
block22:
  %a22.0 = and i32 %r0.1, 3
  %r22.0 = icmp eq i32 %a22.0, 1
  br i1 %r22.0, label %block31, label %block26
block26:
  %a26.0 = and i32 %r0.1, 7
  %b26.0 = icmp ne i32 %a26.0, 7
  call void @llvm.amdgcn.wqm.demote(i1 %b26.0)
  %r26.1 = icmp sgt i32 %r8.0, 0
  br i1 %r26.1, label %block8, label %block31
block31:
  %a31.0 = and i32 %r0.2, 7
  %r31.0 = icmp ne i32 %a31.0, 1
  br i1 %r31.0, label %block34, label %block58
block34:
  %a34.0 = call i32 @llvm.amdgcn.set.inactive.i32(i32 1, i32 0)
  %b34.0 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %a34.0, i32 273, i32 15, i32 15, i1 false)
  %c34.0 = add i32 %a34.0, %b34.0
  %d34.0 = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %c34.0, i32 274, i32 15, i32 15, i1 false)
  %e34.0 = add i32 %c34.0, %d34.0
  %f34.0 = call i32 @llvm.amdgcn.readlane.i32(i32 %e34.0, i32 15)
  %r34.0 = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %e34.0)
  br label %block1
block58:
  %r58.0 = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float 1.0, float 1.0, <8 x i32> %plane, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  br label %block1
}
