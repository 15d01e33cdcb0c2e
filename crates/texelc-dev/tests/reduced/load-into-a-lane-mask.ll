; gpu=gfx1100 seed=4
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_cs void @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, ptr inreg %anywhere, i32 %id) "amdgpu-flat-work-group-size"="64,64" "denormal-fp-math-f32"="preserve-sign,preserve-sign" "target-features"="+wavefrontsize64" {
block0:
  %lower = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %thread = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lower)
  %mine = shl i32 %thread, 6
  %row = shl i32 %thread, 12
  %own = getelementptr i8, ptr addrspace(1) %memory, i32 %mine
  %mapped = getelementptr i8, ptr %anywhere, i32 %mine
  %at0 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 0
  %input = load <4 x i32>, ptr addrspace(4) %at0
  %at1 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 1
  %output = load <4 x i32>, ptr addrspace(4) %at1
  %a0.0 = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %input, i32 524304, i32 0)
  %b0.0 = and i32 %a0.0, 1
  %r0.0 = icmp ne i32 %b0.0, 0
  br label %block7
block7:
  br i1 %r0.0, label %block7, label %block17
block17:
  %r17.0 = atomicrmw udec_wrap ptr addrspace(1) %own, i32 1 syncscope("agent") monotonic
  %a17.1 = and i32 1, 48
  %b17.1 = getelementptr  i8, ptr %mapped, i32 %a17.1
  store  i64 1, ptr %b17.1
  %r17.2 = sext i1 true to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r17.2, <4 x i32> %output, i32 %row, i32 16, i32 0)
  ret void
}
