; gpu=gfx1030 vgprs=24 sgprs=64 seed=4
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps { i32, half, half, i32 } @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, ptr addrspace(7) inreg %fat, i32 inreg %primitive, <2 x float> %weights, <4 x float> %argument0, <4 x float> inreg %argument1, float %argument2) "target-features"="+wavefrontsize32" {
block0:
  %thread = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %row = shl i32 %thread, 12
  %at0 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 0
  %input = load <4 x i32>, ptr addrspace(4) %at0
  %at1 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 1
  %output = load <4 x i32>, ptr addrspace(4) %at1
  %a0.0 = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %input, i32 %row, i32 16, i32 0)
  %b0.0 = and i32 %a0.0, 1
  %r0.0 = icmp ne i32 %b0.0, 0
  br label %block5
block5:
  %p5.4 = phi i1 [ %r0.0, %block0 ], [ %r11.0, %block11 ]
  br i1 %p5.4, label %block11, label %block8
block8:
  %r8.0 = call i32 @llvm.amdgcn.ballot.i32(i1 true)
  %a8.1 = and i32 1, 1
  %r8.1 = icmp ult i32 %a8.1, 0
  br i1 %r8.1, label %block11, label %block20
block11:
  %r11.0 = icmp ne i1 true, true
  br label %block5
block20:
  %r20.0 = bitcast i32 %r8.0 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r20.0, <4 x i32> %output, i32 %row, i32 96, i32 0)
  %result20.0 = insertvalue { i32, half, half, i32 } poison, i32 1, 0
  %result20.1 = insertvalue { i32, half, half, i32 } %result20.0, half 1.0, 1
  %result20.2 = insertvalue { i32, half, half, i32 } %result20.1, half 1.0, 2
  %result20.3 = insertvalue { i32, half, half, i32 } %result20.2, i32 1, 3
  ret { i32, half, half, i32 } %result20.3
}
