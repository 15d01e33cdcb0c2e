; gpu=gfx1200 seed=12
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps void @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, i32 inreg %primitive, <2 x float> %weights) "denormal-fp-math-f32"="preserve-sign,preserve-sign" "target-features"="+wavefrontsize64" {
block0:
  %lower = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %thread = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lower)
  %row = shl i32 %thread, 12
  %at0 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 0
  %input = load <4 x i32>, ptr addrspace(4) %at0
  %at1 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 1
  %output = load <4 x i32>, ptr addrspace(4) %at1
  %a0.0 = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %input, i32 %row, i32 12, i32 0)
  %r0.0 = xor i32 %a0.0, -1640531527
  br label %block33
block33:
  %r33.0 = call i1 @llvm.amdgcn.live.mask()
  %a33.1 = and i32 %r0.0, 1
  %r33.1 = icmp ne i32 %a33.1, 1
  br i1 %r33.1, label %block33, label %block42
block42:
  %r42.0 = zext i1 %r33.0 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r42.0, <4 x i32> %output, i32 %row, i32 0, i32 0)
  ret void
}
